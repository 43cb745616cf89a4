/* Where a repository's refs point. Git is asked, since only it knows every way to store them. */
#pragma once

#include "session/git/command.h"

#define BRANCHES "refs/heads/"
#define NOTES "refs/notes/"

struct ref {
	char *name;
	struct oid id;
};

struct refs {
	LIST_OF(struct ref); /* those that LIST_REFS names, sorted */
	char *branch;	     /* the whole name of HEAD's; NULL if it is detached */
	struct oid head;     /* null on a branch with no commit yet */
	struct oids stashes; /* the newest first */
};

/*
 * Shell commands, whose output refs_take() reads. A star marks HEAD's branch, and no name has one.
 */
#define LIST_REFS                                                                                             \
	"refs=$(git for-each-ref --format='ref%(HEAD)%(objectname) %(refname)' "                              \
	"refs/heads refs/tags refs/remotes refs/notes refs/sessions refs/stash)\n"                            \
	"echo \"$refs\"\n"                                                                                    \
	"case $refs in *'*'*) ;; *) git symbolic-ref -q HEAD || git rev-parse -q --verify HEAD || :;; esac\n" \
	"echo stashes\n"                                                                                      \
	"case $refs in *' refs/stash'*) git rev-list --ignore-missing --walk-reflogs refs/stash --;; esac\n"  \
	"echo end\n"

void refs_take(struct refs *refs, struct fields *lines);
/* Replaces `refs` with those of a repository on the host. */
int refs_read(struct refs *refs, const struct git *git, struct error *err);
struct refs refs_copy(const struct refs *refs);
void refs_release(struct refs *refs);

/* The null id if there is no such ref. "HEAD" is one. */
struct oid refs_find(const struct refs *refs, const char *name);
/* Whether a ref of this name would need a directory where one is, or the reverse. */
bool refs_clash(const struct refs *refs, const char *name);
/* Whether both are on the same branch, or both on none. */
bool refs_same_branch(const struct refs *a, const struct refs *b);
/* Appends all that they point to. */
void refs_tips(const struct refs *refs, struct oids *tips);
/* A branch's name as people say it, quoted for a message. NULL is "HEAD". */
const char *branch_name(const char *ref);

/* 1 if some work tree of the repository is on this branch, else 0. */
int branch_is_checked_out(const struct git *git, const char *branch, struct error *err);

/* Appends "git COMMAND ARGUMENT" as a user would type it. `dir` is for -C, or NULL. */
void add_git_command(struct buffer *out, const char *dir, const char *command,
		     const char *argument);
