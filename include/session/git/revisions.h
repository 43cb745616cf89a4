/* Commits, read on the host from objects that have been checked. */
#pragma once

#include "session/git/diff.h"

struct revision {
	struct oid id, tree;
	struct oids parents;
	const char *author, *committer; /* "NAME <EMAIL> TIME ZONE" */
	const char *encoding;		/* or NULL */
	const char *message;
	struct deltas deltas; /* of a merge: where it differs from every parent */
	bool landed;	      /* the branch that it is meant for has it, or a replay of it */
	bool published;	      /* others know it by this id */
	bool emptied;	      /* a replay has left it out, since it changed nothing any more */
	struct oid replayed, replayed_tree;
};

struct revision_key;

struct revisions {
	LIST_OF(struct revision); /* parents first */
	struct revision_key *keys;
	struct buffer text;
};

/* A range is input for `git rev-list --stdin`. These pass over null ids. */
void range_include(struct buffer *range, const struct oid *id);
void range_include_all(struct buffer *range, const struct oids *ids);
/* The new side of each, unless it is a submodule. */
void range_include_blobs(struct buffer *range, const struct deltas *deltas);
void range_exclude(struct buffer *range, const struct oid *id);
void range_exclude_all(struct buffer *range, const struct oids *ids);
/* Whether it excludes each id that it includes, so that git need not be asked. */
bool range_is_empty(const struct buffer *range);

/* Fails, in bounded time and memory, on trees that expand to more paths than any project has. */
int revisions_read(struct revisions *revisions, const struct git *git, const struct buffer *range,
		   struct error *err);
struct revision *revisions_find(const struct revisions *revisions, const struct oid *id);
void revisions_release(struct revisions *revisions);

/*
 * Appends the patch between two commits, within the same bounds. A null `old` is the empty tree,
 * and a NULL `path` is all of them.
 */
int write_patch_between(const struct git *git, enum hash_kind hash, const struct oid *old,
			const struct oid *new, const char *path, struct buffer *out,
			struct error *err);

ALLOCATOR char *revision_subject(const struct revision *revision);
/* The NAME of an author or a committer. */
ALLOCATOR char *person_name(const char *person);

/* The commits in a range, sorted. */
int list_commits(const struct git *git, const struct buffer *range, struct oids *ids,
		 struct error *err);
/* Drops the ids of objects that the repository lacks. */
int keep_present(const struct git *git, struct oids *ids, struct error *err);
/* 1 or 0. A commit is its own ancestor, and the null id is everyone's. */
int is_ancestor(const struct git *git, const struct oid *old, const struct oid *new,
		struct error *err);
