/* A session's changes as people are shown them: grouped, and checked against the project. */
#pragma once

#include "session/history/history.h"
#include "session/merge/plan.h"

#include <stdio.h>

struct tally {
	size_t added, changed, deleted;
};

void tally_add(struct tally *tally, const struct change *change);
/* Appends "2 added, 1 deleted", or nothing. */
void tally_describe(const struct tally *tally, struct buffer *out);

/*
 * A headline, such as "3 added, 1 held, 2 in worktrees". `outside` counts the files outside the
 * project, and `system` those that `sudo` changed.
 */
ALLOCATOR char *summarize_changes(const struct changeset *changeset, const struct history *history,
				  size_t outside, size_t system);

/* One change, or all of them in an ignored directory or in an agent's records. */
struct row {
	const struct tree_changes *tree;
	const struct change *change; /* the first */
	char *path;		     /* with its tree's prefix, and "/" after a directory */
	enum change_class class;     /* CHANGE_APPEND counts as CHANGE_STATE */
	char letter;
	bool is_group;
	struct tally tally;
	char *conflict; /* why a commit would stop here, or NULL */
	bool merges;	/* with a change that the project has */
};

struct report {
	LIST_OF(struct row);   /* by tree, then by path */
	bool for_pull_request; /* held changes are applied with `pr` */
};

enum report_scope {
	REPORT_ALL,
	REPORT_UNSELECTED,
	REPORT_RELEASED, /* held, and selected all the same */
};

/* `paths` is as for changeset_matches(). REPORT_ALL needs no selection. */
void report_build(struct report *report, const struct changeset *changeset,
		  const struct strings *paths, const struct selection *selection,
		  enum report_scope scope);
/* Whether an earlier commit has put this held change on the session's branch. */
bool is_on_branch(const struct history *history, const struct tree_changes *tree,
		  const struct change *change);
/* Makes ordinary the held rows that the session's branch has already. */
void report_follow_branch(struct report *report, const struct history *history);
/* Does that too, and sets `conflict` and `merges` by a dry run and by what a sync has left. */
int report_check(struct report *report, struct changeset *changeset, struct error *err);
/* The row of a change that has one to itself, or NULL. */
struct row *report_find(const struct report *report, const struct tree_changes *tree,
			const struct change *change);
void report_release(struct report *report);

/* "  M path  remark", as a line. */
void row_print(const struct row *row, FILE *out);
/* The rows of one class, if any, under a heading that says how to apply them. */
void report_print(const struct report *report, enum change_class class, const char *session,
		  FILE *out);
