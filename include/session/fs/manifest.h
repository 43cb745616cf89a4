/*
 * What a directory looked like when it was frozen: a tree of listings, kept in one file that is
 * mapped, not parsed. A manifest is only a cache. One that cannot be read costs a new freeze.
 */
#pragma once

#include "session/fs/access.h"

enum entry_flags {
	ENTRY_LINKED = 1 << 0,	/* one of git's objects, whose frozen copy is the same inode */
	ENTRY_RACY = 1 << 1,	/* changed so near the freeze that its times prove nothing */
	ENTRY_OMITTED = 1 << 2, /* absent from the base: unreadable, busy, or too large to copy */
	ENTRY_FOREIGN = 1 << 3, /* of an owner or group that a sandbox cannot map */
	ENTRY_SPARSE = 1 << 4,
	ENTRY_BUSY = 1 << 5,	 /* omitted because it would not hold still */
	ENTRY_DATABASE = 1 << 6, /* SQLite's main file */
	ENTRY_THINNED = 1 << 7,	 /* a directory whose ignored entries are omitted */
};

#define ENTRY_PAGE_SIZE 4096

struct manifest_entry {
	/* The original. Times are in nanoseconds. */
	int64_t size; /* of a directory, only what is omitted of it */
	int64_t mtime, ctime;
	uint64_t inode;
	/* The frozen copy of a file or symlink, which has the same size and mtime. */
	int64_t frozen_ctime;
	uint64_t frozen_inode;
	uint32_t mode;
	uint16_t flags, action; /* an enum freeze_action */
	uint32_t name;		/* offset into the listing's names */
	union {
		uint32_t child; /* of a directory: its index among the listing's children */
		uint32_t pages; /* of a sparse file: how many hold data */
	};
};

struct listing {
	struct manifest_entry *entries; /* sorted by name */
	char *names;
	struct listing *children;
	uint32_t count, names_size, child_count;
	bool owned; /* entries and names are allocated, not mapped */
	bool stale; /* during a freeze: the new layer needs this directory */
};

struct manifest_header {
	uint64_t magic;
	uint64_t rules;	 /* a fingerprint of the rules that it was frozen by */
	uint64_t weight; /* what its own layer cost to write */
	struct manifest_entry root;
};

struct manifest {
	struct manifest_header header;
	struct listing root;
	void *map;
	size_t map_size;
};

/* -EBADMSG if it is damaged. */
int manifest_load(struct manifest *manifest, int dir, const char *name);
/* Reads only the weight in its header, or 0. */
uint64_t manifest_weight(int dir, const char *name);
/* manifest_load() on bytes that outlast the manifest, aligned as malloc() aligns. */
int manifest_parse(struct manifest *manifest, void *bytes, size_t size);
int manifest_save(const struct manifest *manifest, int dir, const char *name);
void manifest_release(struct manifest *manifest);

/* Both find omitted entries too. */
const struct manifest_entry *manifest_find(const struct manifest *manifest, const char *path);
const struct manifest_entry *listing_find(const struct listing *listing, const char *name);
/* The listing of a directory that the base has. NULL for any other entry, and for none. */
struct listing *listing_child(const struct listing *listing, const struct manifest_entry *entry);
/* Makes its entries writable. */
void listing_own(struct listing *listing);
void listing_release(struct listing *listing);

static inline const char *entry_name(const struct listing *listing,
				     const struct manifest_entry *entry)
{
	return listing->names + entry->name;
}
