/* A session's changes as a patch, or in one of its shorter forms. */
#pragma once

#include "cli/view/patch.h"
#include "cli/view/worktree.h"
#include "session/git/object.h"
#include "session/ops/workspace.h"

enum diff_form {
	DIFF_PATCH,
	DIFF_STAT,
	DIFF_NUMSTAT,
	DIFF_NAME_STATUS,
	DIFF_NAME_ONLY,
	DIFF_TOOL,
};

struct diff_options {
	enum diff_form form;
	const char *tool;
	/* The old side is that other session, or that checkpoint. With neither, the merge base. */
	const char *other, *since;
	struct strings paths; /* absolute, and may be globs */
	bool ignored;	      /* ignored files are shown as the others are */
	struct reading reading;
	size_t context; /* lines */
	bool by_word;
	bool for_people; /* the output is for a terminal, though it goes elsewhere first */
};

void diff_options_release(struct diff_options *options);

/* Returns 1 if anything differs, else 0. The pager has ended by then. */
int diff_show(struct workspace *workspace, const char *name, const struct diff_options *options,
	      struct error *err);
/* `session diff NAME`. Returns 0, or an error. */
int diff_session(struct workspace *workspace, const char *name, struct error *err);

/* The rest is for the files that make the forms. */
struct diff {
	const struct diff_options *options;
	struct strings paths;	       /* as for changeset_matches() */
	LIST(const struct row *) rows; /* those to show one by one */
	struct strings remarks;	       /* what the reader must know, so as not to be misled */
	enum hash_kind hash;
	const struct history *history;
	struct worktree_files in_worktrees;
};

int diff_print_stat(const struct diff *diff, struct error *err);
void diff_print_names(const struct diff *diff);
int diff_run_tool(const struct diff *diff, struct error *err);
