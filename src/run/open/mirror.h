/*
 * The files that an editor on the host works on: an overlay of its own, on the session's base.
 *
 * No process of the agent's can reach the mirror. Its changes get there only by being copied, after
 * the filter has judged them, so there is no moment at which the editor could see a held path. The
 * editor's saves are copied the other way. If both change a file at once, the editor's version
 * takes its place, and the agent's is set aside under another name.
 *
 * Call mirror_create(), mirror_mount(), mirror_update() again and again, and mirror_finish().
 */
#pragma once

#include "run/open/filter.h"

/* In the mirror's directory: the overlay's work directory. */
#define MIRROR_WORK "work"

struct mirror {
	struct session *session;
	struct filter *filter;
	bool orphaned; /* an update has failed because the session is gone */

	char *path; /* of its directory in the session's */
	int dir, record;
	struct stack lower; /* the session's base when the mirror was made */
	struct host_view host_view;
	int saved; /* an inotify descriptor, which is readable after most saves */

	int64_t last_push;	  /* on the monotonic clock */
	struct strings set_aside; /* the paths that were given to the agent's versions */

	struct id top_of_base;	       /* the session's, at the last update */
	LIST(struct mirrored *) paths; /* those that may differ from `lower`, parents first */
	void *index;		       /* the same, for tsearch() */
};

#define MIRROR_INIT(session_, filter_) \
	((struct mirror){ (session_), (filter_), .dir = -1, .record = -1, .saved = -1 })

/* The caller holds the project lock. */
int mirror_create(struct mirror *mirror, struct error *err);
/*
 * Begins the host view, with the mirror at `place` and over the project, and brings it up to date.
 * Like the calls below, it takes the project's pin and lock only while it needs them.
 */
int mirror_mount(struct mirror *mirror, const char *place, struct error *err);
/* Copies what has changed, both ways. */
int mirror_update(struct mirror *mirror, struct error *err);
/* A last update. Removes the mirror, or keeps it and names the saves that the session lacks. */
int mirror_finish(struct mirror *mirror, struct error *err);
void mirror_release(struct mirror *mirror);
