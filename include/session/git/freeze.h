/*
 * Freezing a project, and giving it a private git directory. That is the frozen common directory
 * under a seed: a layer that empties the object store and borrows the frozen one, and that has a
 * config without credentials and an index that fits the frozen files.
 */
#pragma once

#include "session/git/repository.h"
#include "session/sandbox/mounts.h"
#include "session/store/base.h"

struct settings;

/* Where a sandbox has the frozen git directory, read-only, so that no pack is ever copied up. */
#define FROZEN_GIT_PATH "/run/session/git"

struct frozen {
	struct base project; /* the stack of the tree "project", and what it lacks */
	struct stack git;    /* that of "git", with the seed on top; empty outside git */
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
/* Gives a session "git" alone, with an empty upper layer, in place of any that it had. */
int frozen_set_git_tree(const struct frozen *frozen, struct session *session, struct error *err);

/* What git needs in a sandbox besides the session's trees. Nothing, if it has no "git". */
void mounts_add_git(struct mounts *mounts, const struct session *session);
