/* The layer that turns frozen git directories into private ones. See freeze.h. */
#pragma once

#include "session/git/diff.h"
#include "session/git/freeze.h"
#include "session/git/index.h"

struct policy;

/* Everything of a gitdir overlay but its indexes: cheap to gather, and so the key to its cache. */
struct gitdir_overlay_file {
	char *path, *text;
	bool lists_alternates;
};

/* One is for the tree "git". Another is for the nested repositories in the tree "project". */
struct gitdir_overlay {
	struct project *project;
	const struct repository *repository; /* the project's own, or NULL */
	const struct policy *policy;
	bool nested;
	bool fsmonitor;		 /* its config names our hook */
	char *excludes_file;	 /* or NULL */
	struct strings git_dirs; /* of nested repositories, below the project */
	LIST(struct gitdir_overlay_file) files;
	struct strings stores;	   /* object stores that it borrows from the frozen project */
	struct strings alternates; /* and those that it borrows from the host */
};

/* The directory on the host that the gitdir overlay's layer stands for. */
const char *gitdir_overlay_source(const struct gitdir_overlay *overlay);
int gitdir_overlay_gather(struct gitdir_overlay *overlay, struct error *err);
/* If the store has this gitdir overlay, puts it on top of `frozen->git` or `frozen->files`. */
bool gitdir_overlay_recall(const struct gitdir_overlay *overlay, struct frozen *frozen);
int gitdir_overlay_write(const struct gitdir_overlay *overlay, struct frozen *frozen,
			 struct error *err);
void gitdir_overlay_release(struct gitdir_overlay *overlay);

/* A repository: the project's own, a submodule, a nested one, or a worktree of the user's. */
struct repo {
	char *work_tree;	    /* below the project */
	enum tree_kind tree;	    /* TREE_GIT or TREE_PROJECT */
	char *git_dir, *common_dir; /* below that tree */
	bool is_new;		    /* the agent made it */
};

struct repos {
	LIST_OF(struct repo);
};

/* Whether it is a linked worktree inside the project, which shares another module's refs. */
bool repo_is_linked(const struct repo *repo);
const char *repo_tree_name(const struct repo *repo);
const struct repo *repos_find(const struct repos *repos, const char *work_tree);
void repos_release(struct repos *repos);

/* What a gitdir overlay records of the moment when it was made. */
struct inventory {
	struct repos repos;   /* those that are checked out, each after its submodules */
	struct deltas staged; /* from HEAD to the index, by paths in the project */
};

#define INVENTORY_FILE "session-inventory"

/* Gives an entry the inode data of a file's frozen copy. */
void index_set_frozen(struct index_entry *entry, const struct manifest_entry *file, uid_t uid,
		      gid_t gid);
/* Writes an index and its offsets into a git directory of a layer that nobody else sees yet. */
int index_put(const struct index *index, int layer, const char *git_dir);
/* Restamps the index of each module into the layer, and leaves an inventory there. */
int gitdir_overlay_indexes(const struct gitdir_overlay *overlay, const struct frozen *frozen,
			   int layer, struct error *err);
/*
 * Adds what a merge base records, where the agent cannot alter it. `dir` is "" in the tree "git",
 * and the git directory of a nested repository in the tree "project".
 */
int inventory_load(struct inventory *inventory, const struct view *base, const char *dir);
/* Appends the row for a repository to the record INVENTORY_FILE. */
void inventory_add_repo(struct buffer *rows, const char *work_tree, const char *git_dir,
			const char *common_dir);
void inventory_release(struct inventory *inventory);

/* Makes a file, and the directories above it, in a layer that nobody else sees yet. */
int layer_put(int layer, const char *path, const void *bytes, size_t len);
/* Opens a directory of a layer. What is missing on the way is made with its mode in `like`. */
int layer_open_dir(int layer, const struct view *like, const char *path);
