/* What an editor on the host may see of an agent's work. */
#pragma once

#include "session/config/policy.h"
#include "session/run/request.h"
#include "session/run/spec.h"
#include "session/sandbox/host-view.h"

/* All zeroes is an empty one. */
struct filter {
	const char *project; /* its path */
	struct policy *policy;
	struct run_spec sandbox; /* for what it shows of the host */
	bool superuser;
	struct strings protected; /* the files of the host that links lead to */
};

int filter_open(struct filter *filter, struct workspace *workspace, struct session *session,
		struct error *err);
void filter_release(struct filter *filter);

/* Whether the path is copied neither way: git's directories, and caches. */
bool filter_skips(const struct filter *filter, const char *path, bool is_dir);
/*
 * How a change of the agent's between two modes is judged. Only PATH_ORDINARY may be shown, and
 * only if its content passes the verdict's check.
 */
struct verdict filter_judge(const struct filter *filter, const char *path, mode_t old, mode_t new);

/*
 * The target to show for the symlink at `path`. Whatever other links there are, it leads into the
 * project, or to a file that the sandbox shows, or nowhere. Such a file is made read-only.
 */
ALLOCATOR char *filter_link(struct filter *filter, const struct host_view *host_view,
			    const char *path, const char *target);
/* The reverse, for a link that leads nowhere. Points into `target`. */
const char *filter_original_link(const char *target);
