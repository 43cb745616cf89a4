/*
 * The diff module finds what differs between two views, and prints it. Status, diff, review and
 * commit all use the same change list, so a commit applies what the user was shown.
 *
 * Call changes_between() to make the list, changes_filter() to drop changes from it, and then
 * renames_find() (rename.h). After that the list must not be reordered, since the halves of a
 * rename point to each other. patch.h prints a change, and selection.h picks some of them.
 */
#pragma once

#include "session/config/rebuildable.h"
#include "session/store/session.h"

/* Of one tree. They keep a list under 1 GB of memory. */
#define CHANGES_MAX 2000000
#define CHANGES_MAX_NAMES (256 << 20)

/* What a commit does with a change. */
enum change_class {
	CHANGE_ORDINARY,
	CHANGE_HELD,	/* applied only when approved */
	CHANGE_IGNORED, /* applied only with --ignored */
	CHANGE_STATE,	/* an agent's own records: applied, and only counted when shown */
	CHANGE_APPEND,	/* the same, but its new lines are added to the host's file */
	CHANGE_SKIPPED, /* never applied, and said so: a FIFO, a socket, a hidden path */
};

/* The user's own answer to a conflict. It holds for as long as the project still has `target`. */
struct resolution {
	struct version target, result;
};

/*
 * Directories have changes of their own, when they come, go or change mode, and every entry below
 * an added or deleted directory has one too.
 */
struct change {
	char *path; /* below the tree's root */
	struct version old, new;
	/* Owned, or NULL. The user's edit of `new`: it is applied, and `new` counts as accepted. */
	struct version *amended;
	enum change_class class;
	const char *reason;		  /* why it is held or skipped, as a phrase; borrowed */
	bool held_by_default;		  /* only because no list knows its dot-path */
	bool torn;			  /* held only because a power cut may have damaged it */
	enum change_class class_if_whole; /* of a torn one */
	/* The length of the ignored directory at the start of `path`; 0 for a single file. */
	size_t ignored_dir;
	enum rebuildable rebuildable; /* only ever set for a path that git ignores */
	/* A rename is a deletion and an addition that point to each other. */
	struct change *renamed;
	unsigned char similarity;      /* of a rename, in percent */
	struct resolution *resolution; /* owned; or NULL */
	bool same_content;	       /* only the permissions differ */
	bool stripped;		       /* had a setuid or setgid bit, which `new` lacks */
};

/* Of one tree, in path_compare() order. */
struct changes {
	LIST_OF(struct change);
};

/* Everything that differs in type, permissions or content. All are ordinary. */
int changes_between(struct changes *changes, const struct view *old, const struct view *new,
		    struct error *err);
/*
 * An ordinary change that owns a copy of `path`. The versions are copied as they are, so they go on
 * borrowing their own paths, which may differ from `path`.
 */
struct change change_make(const char *path, const struct version *old, const struct version *new);
/* Appends such a change, but one whose versions are both at `path`. The caller keeps the order. */
struct change *changes_add(struct changes *changes, const char *path, const struct version *old,
			   const struct version *new);
struct change *changes_find(const struct changes *changes, const char *path);
/* Keeps those that `keep` accepts. Call it before renames are paired. */
void changes_filter(struct changes *changes, bool (*keep)(struct change *change, void *context),
		    void *context);
void changes_release(struct changes *changes);
/* By path, for sorting and searching. */
int change_compare(const void *a, const void *b);

/* The number of changes that follow `change` and lie below it. */
size_t changes_below(const struct changes *changes, const struct change *change);
/* Makes each change its opposite. */
void changes_reverse(struct changes *changes);

struct selection;

enum layer_times {
	KEEP_TIMES,
	FRESH_TIMES, /* so that builds notice */
};

/* Fills an empty layer so that, on top of `below`, it shows the selected changes. */
int changes_write_layer(const struct changes *changes, const struct selection *selection,
			enum layer_times times, const struct view *below, int layer,
			struct error *err);
/* Writes the selected changes to a new layer, and puts that layer on top of `stack`. */
int changes_push_layer(const struct changes *changes, const struct selection *selection,
		       enum layer_times times, struct project *project, struct stack *stack,
		       struct error *err);

/* 'A', 'D', 'M', 'T' or 'R', as in git. Both halves of a rename are 'R'. */
char change_letter(const struct change *change);
/*
 * Whether a list for people can do without it: the deleted half of a rename, and a directory
 * that only comes or goes with what it holds. `change` is an item of `changes`.
 */
bool change_is_implied(const struct changes *changes, const struct change *change);
