/* What `git config` says of one git directory, remembered for as long as its files stand still. */
#pragma once

#include "session/git/object.h"
#include "session/store/project.h"

struct git_config {
	/* What a session gets for "config" and "config.worktree": includes resolved, no secrets. */
	struct buffer local, worktree;
	struct strings files;	 /* all that it is read from, or would be if they existed */
	struct strings commands; /* the values, of every level, that may name a program */
	char *excludes_file;	 /* or NULL */
	char *hooks_path;	 /* or NULL; may be relative to the work tree */
	enum hash_kind hash;
	bool fold_case, signs, sparse;
};

/* A NULL `git_dir` gives the defaults. */
int git_config_load(struct git_config *config, const struct project *project, const char *git_dir,
		    struct error *err);
void git_config_release(struct git_config *config);

/* Opens the directory where the store has what it remembers of the project's repositories. */
int open_git_memory(const struct project *project);
