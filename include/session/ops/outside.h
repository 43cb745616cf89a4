/*
 * The files that an agent wrote where no commit reaches: in its home, beside the project, in a
 * cache, or under an unknown name in its state directory or in git's. They may be the only copy
 * of someone's work, so they keep the session, and are named.
 *
 * A file does not count if it is known to be harmless (see harmless.h), or while the host has a
 * copy of it: a dotfile that the session was given, or a file that `cp` has carried either way.
 */
#pragma once

#include "session/merge/changeset.h"

/* One file, or a directory that stands for many. */
struct outside_row {
	char *path;  /* like "~/report.md", with "/" after a directory */
	mode_t mode; /* 0 for a directory */
	size_t files;
};

struct outside {
	LIST_OF(struct outside_row);
};

int outside_list(struct outside *outside, struct session *session, const struct settings *settings,
		 struct error *err);
/* The number of files in all rows. */
size_t outside_count(const struct outside *outside);
void outside_release(struct outside *outside);
/* A real path as the rows have it, with "~" for the home. */
ALLOCATOR char *path_with_tilde(const char *path);

/*
 * Loads the files as a changeset, whose trees have no prefix and no classifier. Its changes are
 * files and symlinks, and the directories that hold nothing else. It cannot be committed.
 */
int outside_load(struct changeset *outside, struct session *session,
		 const struct settings *settings, struct error *err);
/* Appends those trees to a loaded changeset, so that paths in them can be discarded too. */
int outside_add(struct changeset *changeset, struct error *err);
/* Whether there are any. What cannot be read counts as some. */
bool outside_has_files(struct session *session, const struct settings *settings);

/* A sync makes git's directory anew. These take such files out of the old one, and into that. */
int outside_find_in_git(struct changes *files, struct session *session,
			const struct settings *settings, struct error *err);
int outside_restore_in_git(struct changes *files, struct session *session, struct error *err);

/* Appends a stamp for the session's file at an absolute path, which holds until it changes. */
void outside_stamp(struct strings *stamps, const char *path, const struct version *version);
/* Notes that the host has copies of the stamped files. The caller saves the session. */
void outside_note_copies(struct session *session, const struct strings *stamps);
/* The same for all that a new home has, before anything runs in it. */
int outside_note_dotfiles(struct session *session, struct error *err);
