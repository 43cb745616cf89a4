/*
 * `session cp`, which follows the rules of cp(1). Every source is planned before any is copied, so
 * a copy that is refused has changed nothing.
 *
 * To copy out of a session, call fetch_plan(), fetch_apply() and fetch_release(). A copy into a
 * session needs a sandbox, so its caller starts one and uses the transfers below directly.
 */
#pragma once

#include "session/ops/copy.h"
#include "session/ops/workspace.h"

/* The command line, without the session's name before any path. */
struct cp_request {
	struct workspace *workspace;

	const char *name; /* NULL for the only session */
	struct strings sources;
	const char *target;
	struct strings allowed;	  /* held targets that may be copied, as the user gave them */
	bool force;		  /* replace files of the host that differ */
	bool no_target_directory; /* copy to the target itself, never into it */
};

void cp_request_release(struct cp_request *request);

/* The copy of one source. Paths are absolute, each on its own side. */
struct transfer {
	char *source, *target;
	char *top;	  /* the directory that `view` shows */
	struct view view; /* may borrow `dir` */
	int dir;	  /* or -1 */
	struct copy copy;
};

struct transfers {
	LIST_OF(struct transfer);
};

/* Adds an empty one for the source at this absolute path. */
struct transfer *transfers_add(struct transfers *transfers, const char *source);
void transfers_release(struct transfers *transfers);

/*
 * Works out the target as cp(1) does, for the source that the user gave as `given`, and plans the
 * copy. `target` is the request's, as an absolute path below `root`. The caller has set the view,
 * its top, and the copy's filter.
 */
int transfer_plan(struct transfer *transfer, const struct cp_request *request, const char *given,
		  int root, const char *target, struct error *err);
/* Stops if something is in the way, or if a file would be replaced and that is not allowed. */
int transfers_check(const struct transfers *transfers, bool may_replace, struct error *err);
/* Copies, and names the FIFOs and setuid bits that do not arrive. */
int transfers_apply(const struct transfers *transfers, struct error *err);

/* A path that the user gave, as the session has it. No symlink is resolved but the home's own. */
ALLOCATOR char *cp_session_path(const struct workspace *workspace, const struct session *session,
				const char *given);
/* A target as people are shown it: from the current directory, or else from the home. */
ALLOCATOR char *cp_shown_path(const char *path);
/* Whether a file at this absolute path of the session could keep the session. */
bool cp_is_outside(const struct session *session, const char *path);
/* Saves the stamps of such files in the session, if there are any. Takes the project lock. */
int cp_note_copies(struct workspace *workspace, struct session *session,
		   const struct strings *stamps, struct error *err);

/* A copy from a session to the host. */
struct fetch {
	const struct cp_request *request;
	struct session session;
	struct copy_guard guard;
	struct strings allowed;	    /* absolute paths */
	struct transfers transfers; /* one for each source; COPY_REFUSED marks what is held */
	int host;		    /* the host's root directory */
	int channel, sandbox; /* to a running sandbox, and its root, once a source needs them */
};

#define FETCH_INIT ((struct fetch){ .host = -1, .channel = -1, .sandbox = -1 })

/* Opens the session and plans each source. Changes nothing. Borrows `request`. */
int fetch_plan(struct fetch *fetch, const struct cp_request *request, struct error *err);
/* Copies all that is not held, and notes which files outside the project the host now has. */
int fetch_apply(struct fetch *fetch, struct error *err);
void fetch_release(struct fetch *fetch);
