/*
 * Copying a file or a directory from a view into a real directory, for `session cp`. No symlink is
 * followed on either side. Call copy_plan(), look at the entries, and then call copy_apply().
 */
#pragma once

#include "session/store/session.h"

struct policy;
struct settings;

enum copy_action {
	COPY_CREATE,
	COPY_REPLACE, /* a file or symlink with other content is there */
	COPY_NOTHING, /* the same content, or a directory, is there */
	COPY_CLASH,   /* only one of the two is a directory */
	COPY_SPECIAL, /* a FIFO, a socket or a device, which is left out */
	COPY_REFUSED, /* by the filter, with all below it */
};

struct copy_entry {
	char *source, *target; /* below `from` and `to` */
	struct version new, old;
	enum copy_action action;
	const char *reason; /* why it is refused */
};

struct copy {
	/* The caller sets these, which are borrowed. Either path may be "". */
	struct view from;
	const char *source;
	int to; /* a root directory */
	const char *target;
	/* Returns why an entry must be left out, as a phrase that outlasts the copy; or NULL. */
	const char *(*filter)(const struct copy *copy, const struct copy_entry *entry,
			      void *context);
	void *context;

	LIST(struct copy_entry) entries; /* parents first */
};

/* Changes nothing. The source must exist. */
int copy_plan(struct copy *copy, struct error *err);
/*
 * Creates and replaces. As with cp(1), a new file has the source's permissions less the umask, and
 * a replaced one keeps its own. None gets a setuid bit, and none is left half written by an error.
 */
int copy_apply(const struct copy *copy, struct error *err);
void copy_release(struct copy *copy);

/* Tells what a commit would hold, for files that reach the host by a copy. */
struct copy_guard {
	struct policy *policy;
	const char *root;
};

int copy_guard_open(struct copy_guard *guard, struct session *session,
		    const struct settings *settings, struct error *err);
/*
 * Why an entry of a copy to the host is held, or NULL. Outside the project, its path is judged from
 * the copy's target down. The reason lasts as long as the guard.
 */
const char *copy_guard_holds(const struct copy_guard *guard, const struct copy *copy,
			     const struct copy_entry *entry);
/* Why something new at an absolute path may be held, whatever is in it; or NULL. */
const char *copy_guard_holds_name(const struct copy_guard *guard, const char *path, mode_t mode);
void copy_guard_release(struct copy_guard *guard);
