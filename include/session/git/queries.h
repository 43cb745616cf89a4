/*
 * What git knows about a session's paths, for classifying its changes. Everything is read on first
 * need, and no process is started unless the user's git config has changed. One thread at a time.
 */
#pragma once

#include "session/git/object.h"
#include "session/store/session.h"

struct git_queries;

/* For any session, in git or not. Of a direct one, only git_sensitive_paths() tells anything. */
int git_queries_open(struct git_queries **queries, struct session *session, struct error *err);
/* Accepts NULL. */
void git_queries_free(struct git_queries *queries);

const struct project *git_queries_project(const struct git_queries *queries);

/*
 * Appends the work trees of the session's repositories, submodules and nested ones included, as
 * paths below the project. The project need not have a repository at each.
 */
void git_queries_work_trees(struct git_queries *queries, struct strings *paths);

/*
 * Whether the session ignores the path, and neither its index nor the base's tracks it or anything
 * below it. `dir_len` gets the length of the topmost ignored directory, which may be the path
 * itself, or 0 for a single file.
 */
bool git_ignores(struct git_queries *queries, const char *path, bool is_dir, size_t *dir_len);

/* Whether an index says that git is not to look for this file: it is hidden, or sparse. */
bool git_skips(struct git_queries *queries, const char *path);

/* Whether the session ignores a file and its index, if readable, lacks it. The base has no say. */
bool git_leaves_out(struct git_queries *queries, const char *path);

/*
 * 1 if a change throws away work that the user had not committed, else 0, or -errno. That is to
 * delete an untracked, dirty or staged file, or to put one back to what the index or HEAD has.
 * An ignored file counts as untracked.
 */
int git_discards_work(struct git_queries *queries, const char *path, const struct version *old,
		      const struct version *new);

/* Whether the merge base has a file there, or has one staged, that is not as its HEAD has it. */
bool git_was_uncommitted(struct git_queries *queries, const char *path);

/*
 * Whether `old` is the user's uncommitted edit of a file, and if so gives what HEAD has: at `path`,
 * or else at `renamed`, which may be NULL. Only then does it start a process.
 */
bool git_committed_text(struct git_queries *queries, const char *path, const char *renamed,
			const struct version *old, struct buffer *text);

/* The blob that the merge base has at `path`: a null id for anything but a file or a symlink. */
int git_base_blob(struct git_queries *queries, const char *path, enum hash_kind hash,
		  struct oid *oid);

/* Whether changes at the path come back through git, and never as files. Any thread may ask. */
bool git_owns_path(const struct git_queries *queries, const char *path);
