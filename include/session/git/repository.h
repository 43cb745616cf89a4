/* Where a git repository's parts lie. Nothing here starts a process. */
#pragma once

#include "session/git/object.h"

/* Real paths. */
struct repository {
	char *work_tree;
	char *git_dir;	  /* has HEAD and the index */
	char *common_dir; /* has the objects and refs; differs only for a linked work tree */
};

/*
 * The repository whose work tree holds `dir`, a real path; or NULL, which is no error. GIT_DIR is
 * not obeyed, since the agent's git would not know of it. GIT_CEILING_DIRECTORIES is.
 */
int repository_find(struct repository **repository, const char *dir, struct error *err);
/* The one whose work tree is `dir` itself, or NULL. */
struct repository *repository_at(const char *dir);
/* Accepts NULL. */
void repository_free(struct repository *repository);

#define AUTO_REPOSITORY __attribute__((cleanup(repository_free_pointer))) struct repository
static inline void repository_free_pointer(struct repository **repository)
{
	repository_free(*repository);
}

/* Whether `path` below `dir` is a git directory, a linked work tree's included. */
bool is_git_directory(int dir, const char *path);

/* Whether a relative path is a ".git", or lies in one. */
bool path_in_git_dir(const char *path);

#define CONFIG_MAX_SIZE (16 << 20)

/* How a repository stores things. It is read from the lines that `git init` writes. */
struct repository_format {
	enum hash_kind hash;
	bool reftable;
};

struct repository_format parse_format(const char *config);
/* SHA-1 for NULL. */
enum hash_kind repository_hash(const struct repository *repository);
