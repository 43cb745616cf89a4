/* The layer that turns a frozen git directory into a private one. See freeze.h. */
#pragma once

#include "session/git/diff.h"
#include "session/git/freeze.h"

struct policy;

/* Everything of a seed but its indexes: cheap to gather, and so the key to its cache. */
struct seed_file {
	char *path, *text;
	bool lists_alternates;
};

struct seed {
	struct project *project;
	const struct repository *repository;
	const struct policy *policy;
	LIST(struct seed_file) files;
	struct strings alternates;
};

int seed_gather(struct seed *seed, struct error *err);
/* If there is a seed for these two stacks, puts it on top of `frozen->git`. */
bool seed_recall(const struct seed *seed, struct frozen *frozen);
int seed_write(const struct seed *seed, struct frozen *frozen, struct error *err);
void seed_release(struct seed *seed);

/* The project's repository or a submodule. */
struct module {
	char *work_tree;	    /* below the project */
	char *git_dir, *common_dir; /* below the tree "git" */
};

/* What a seed records of the moment when it was made. */
struct inventory {
	LIST(struct module) modules; /* those that are checked out, each after its submodules */
	struct deltas staged;	     /* from HEAD to the index, by paths in the project */
};

#define INVENTORY_FILE "session-inventory"

/* Restamps the index of each module into the layer, and leaves an inventory there. */
int seed_indexes(const struct seed *seed, const struct frozen *frozen, int layer,
		 struct error *err);
/* From the merge base of the tree "git", where the agent cannot alter it. */
int inventory_load(struct inventory *inventory, const struct view *base);
void inventory_release(struct inventory *inventory);

/* Makes a file, and the directories above it, in a layer that nobody else sees yet. */
int layer_put(int layer, const char *path, const void *bytes, size_t len);
