/* The one change list behind status, diff, review and commit. */
#pragma once

#include "session/store/session.h"

/* What a commit does with a change. */
enum change_class {
	CHANGE_ORDINARY,
	CHANGE_HELD,	/* applied only when approved */
	CHANGE_IGNORED, /* applied only with --ignored */
	CHANGE_STATE,	/* an agent's own records: applied, and only counted when shown */
	CHANGE_APPEND,	/* the same, but its new lines are added to the host's file */
	CHANGE_SKIPPED, /* never applied, and said so: a FIFO, a socket, a hidden path */
};

/*
 * Directories have changes of their own, when they come, go or change mode, and every entry below
 * an added or deleted directory has one too.
 */
struct change {
	char *path; /* below the tree's root */
	struct version old, new;
	enum change_class class;
	const char *reason; /* why it is held or skipped, as a phrase; static */
	/* The length of the ignored directory at the start of `path`; 0 for a single file. */
	size_t ignored_dir;
	/* A rename is a deletion and an addition that point to each other. */
	struct change *renamed;
	unsigned char similarity; /* of a rename, in percent */
	bool same_content;	  /* only the permissions differ */
	bool stripped;		  /* had a setuid or setgid bit, which `new` lacks */
	bool selected;		  /* to be applied */
};

/* Of one tree, in path_compare() order. */
struct changes {
	LIST_OF(struct change);
};

/* Everything that differs in type, permissions or content. All are ordinary and unselected. */
int changes_between(struct changes *changes, const struct view *old, const struct view *new,
		    struct error *err);
struct change *changes_find(const struct changes *changes, const char *path);
void changes_release(struct changes *changes);

/* 'A', 'D', 'M', 'T' or 'R', as in git. Both halves of a rename are 'R'. */
char change_letter(const struct change *change);
/*
 * Whether a list for people can do without it: the deleted half of a rename, and a directory
 * that only comes or goes with what it holds. `change` is an item of `changes`.
 */
bool change_is_implied(const struct changes *changes, const struct change *change);
