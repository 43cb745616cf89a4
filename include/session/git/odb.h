/*
 * A repository's object database, for reading and writing trees one directory at a time. Work on a
 * tree then costs as much as the change does, however large the project is.
 *
 * One `git cat-file` answers every question, and starts at the first. It also finds the objects
 * that are added later.
 */
#pragma once

#include "session/git/diff.h"

/* New trees go into "objects" in `scratch`, where `git` must find them. NULL is for reading. */
struct odb *odb_open(const struct git *git, enum hash_kind hash, const char *scratch);
void odb_free(struct odb *odb);

/* The tree of a commit or a tree; the empty one for the null id. */
int tree_of(struct odb *odb, const struct oid *commit, struct oid *tree, struct error *err);
/* Lists a directory, each entry as a delta that adds its name. The null id has no entries. */
int odb_read_tree(struct odb *odb, const struct oid *tree, struct deltas *entries,
		  struct error *err);
/* The reverse, which reorders `entries`. Those with no new side are passed over. */
int odb_write_tree(struct odb *odb, struct deltas *entries, struct oid *tree, struct error *err);
/* Fails if a directory is nested more deeply than git allows. */
int odb_check_depth(int depth, struct error *err);
