/*
 * Freezing a project, and giving it a private git directory. That is the frozen common directory
 * under a gitdir overlay: a layer that empties the object store and borrows the frozen one, and
 * that has a config without credentials and an index that fits the frozen files. The git
 * directories of nested repositories are frozen with the files, and get a gitdir overlay in the
 * same way.
 */
#pragma once

#include "session/git/repository.h"
#include "session/sandbox/mounts.h"
#include "session/store/base.h"

struct settings;

/* Where a sandbox has the frozen git directory, read-only, so that no pack is ever copied up. */
#define FROZEN_GIT_PATH "/run/session/git"
/* The same for nested repositories. Each object store is there under the hash of its path. */
#define FROZEN_STORES_PATH "/run/session/objects"

struct frozen {
	struct base project;	   /* the frozen files, and what they lack */
	struct stack files;	   /* the tree "project", with a gitdir overlay if it needs one */
	struct stack git;	   /* the tree "git", with its gitdir overlay; empty outside git */
	struct strings work_trees; /* "", and each directory of the project that has a ".git" */
	struct strings stores;	   /* the object stores among the files */
	bool from_commit;	   /* both stacks have one more layer on top; see from.h */
	bool fsmonitor;		   /* see fsmonitor.h */
	char *git_path;
	struct strings alternates; /* object stores on the host that the project borrows from */
};

/* `repository` and `progress` may be NULL. The caller holds the project lock. */
int freeze_project(struct frozen *frozen, struct project *project,
		   const struct repository *repository, const struct settings *settings,
		   void (*progress)(uint64_t done, uint64_t total), struct error *err);
void frozen_release(struct frozen *frozen);

/* Gives a new session the trees "project" and "git". */
int frozen_add_trees(const struct frozen *frozen, struct session *session, struct error *err);
/*
 * Gives a session "git" alone, with an empty upper layer, in place of any that it had, and records
 * where the nested repositories are.
 */
int frozen_set_git_tree(const struct frozen *frozen, struct session *session, struct error *err);

/* `work_trees` of a session's base. Empty for a session from before that was recorded. */
const struct strings *frozen_work_trees(const struct session *session);

/* What git needs in a sandbox besides the session's trees. */
void mounts_add_git(struct mounts *mounts, const struct session *session);
