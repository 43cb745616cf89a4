/*
 * Testing what a commit would make of the project, so that only bytes which have passed land.
 *
 * A test takes long, so it runs without the project lock, and anything may change meanwhile. The
 * commit is therefore planned again afterwards, and goes on only if the result is the same:
 *
 *	merge_test_check()	as the commit's `check`; -EINPROGRESS leaves a session in `name`
 *				the caller runs the test in that session, without the lock
 *	merge_test_end()	removes that session; then load and apply the commit again
 *
 * The project must stay pinned throughout.
 */
#pragma once

#include "session/ops/commit.h"
#include "session/ops/workspace.h"

struct merge_test {
	struct workspace *workspace;

	char *name;	    /* of the throwaway session that has the result, or NULL */
	int owner;	    /* a lock, which shows that this session is not abandoned */
	struct stack files; /* the latest result */
	bool has_packages;  /* the test gets packages that the agent installed, too */
	bool passed;
	int runs;
	char *moved; /* a path at which the latest result differs from the one before */
};

#define MERGE_TEST_INIT(in) ((struct merge_test){ .workspace = (in), .owner = -1 })

/*
 * `context` is the struct merge_test. Returns 0 if no test is set, if the commit changes no file of
 * the project, or if this very result has passed. Stops if the result keeps changing.
 */
int merge_test_check(struct commit *commit, void *context, struct error *err);
/* Takes the project lock. */
int merge_test_end(struct merge_test *test, bool passed, struct error *err);
/* Removes the sessions of tests whose commit was killed. The caller does not hold the lock. */
void merge_test_remove_abandoned(struct project *project);
void merge_test_release(struct merge_test *test);
