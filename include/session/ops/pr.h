/*
 * Proposing a session's branch: pushing it, and opening a pull request for it.
 *
 * The push is the user's own git on the host, with the user's credentials. Neither it nor the
 * forge's program runs a hook, or any other file of the project. Nothing is ever forced, and a
 * failure leaves the branch and the session as they are.
 *
 * Call pr_begin(), then commit the work to a branch, then call pr_prepare(), pr_push() and
 * pr_open().
 */
#pragma once

#include "session/config/gitconfig.h"
#include "session/git/refs.h"
#include "session/ops/workspace.h"

struct pr {
	/* Set by the caller. */
	const char *message; /* for the title and the description; NULL takes the commits' */
	bool draft;

	struct git git;
	struct gitconfig config; /* read by pr_begin(), and again by pr_prepare() */
	struct strings remotes;
	struct oid start;     /* the commit that the session is based on */
	bool began_on_branch; /* that commit is of the branch which has got its work */
	char *base; /* the remote's branch that is to get the work; NULL for its default */
	char *base_remote;

	/* After pr_prepare() and pr_push(). */
	char *branch, *remote;
	struct buffer messages; /* of the branch's commits, each ended by a NUL */
	struct buffer reply;	/* what the remote said */
	size_t unpushed;	/* the user's own commits that go along */
	bool was_pushed;	/* the remote had the branch already */
	bool was_current;	/* and all of its commits */
	bool is_behind;		/* the push failed, since the remote's branch has other commits */

	/* After pr_open(). */
	enum {
		PR_UNOPENED,
		PR_OPENED,
		PR_UPDATED
	} outcome;
	char *url; /* of the request, or of the page that opens one; or NULL */
};

/* Refuses a project that has no remote. `base` overrides the branch that the work began on. */
int pr_begin(struct pr *pr, const struct workspace *workspace, const struct session *session,
	     const char *base, struct error *err);
/*
 * For the branch of an earlier push, before the commit: takes in what others have pushed to it, or
 * what an undo has taken back only here. Returns whether the branch moved.
 */
bool pr_catch_up(const struct pr *pr, const char *branch);
/* Stops if `branch` is NULL, or has no commit beyond the session's start. */
int pr_prepare(struct pr *pr, const char *branch, struct error *err);
int pr_push(struct pr *pr, const struct workspace *workspace, struct error *err);
/* A forge's program that is missing is no error. After a failure, `url` may be set too. */
int pr_open(struct pr *pr, struct error *err);
void pr_release(struct pr *pr);
