/* The names of git's objects. */
#pragma once

#include "session/fs/version.h"

#include <nettle/sha1.h>
#include <nettle/sha2.h>

/* Each is its size in bytes. */
enum hash_kind {
	HASH_SHA1 = SHA1_DIGEST_SIZE,
	HASH_SHA256 = SHA256_DIGEST_SIZE,
};

/* The mode of a submodule in a tree or an index. */
#define MODE_GITLINK 0160000

/* A larger file of the agent's is not read to see whether git has it: it may be all holes. */
#define HASH_MAX_SIZE (256 << 20)

/* In hexadecimal. The empty string is the null id. */
struct oid {
	char hex[2 * HASH_SHA256 + 1];
};

struct oid oid_from_bytes(const unsigned char *bytes, enum hash_kind hash);
/* Takes a whole id from the start of `text`, and returns what follows; or NULL. */
const char *oid_parse(const char *text, struct oid *oid);
/* For git's input, where the null id is all zeroes. */
const char *oid_or_zeroes(const struct oid *oid, enum hash_kind hash);
bool oid_equal(const struct oid *a, const struct oid *b);

static inline bool oid_is_null(const struct oid *oid)
{
	return !*oid->hex;
}

struct oids {
	LIST_OF(struct oid);
};

/* Sorts them, and drops repeats and null ids. */
void oids_sort(struct oids *oids);
/* Whether a sorted list has it. */
bool oids_have(const struct oids *oids, const struct oid *oid);
/* Appends those lines that are ids. */
void oids_parse(struct oids *oids, const char *lines);
void oids_release(struct oids *oids);
/* For sorting and searching what begins with a struct oid. */
int oid_compare(const void *a, const void *b);

/* Writes as many bytes as the kind says. */
void hash_bytes(enum hash_kind hash, const void *bytes, size_t len, unsigned char *digest);
struct oid hash_text(const char *text);
struct oid hash_blob_bytes(enum hash_kind hash, const void *bytes, size_t len);
struct oid empty_tree(enum hash_kind hash);
/* The SHA-256 of the rest of a file. */
int hash_file(int fd, struct oid *oid);
/* The id of a file's bytes or a symlink's target, unfiltered; null for anything else. */
int hash_blob(enum hash_kind hash, const struct version *version, struct oid *oid);
