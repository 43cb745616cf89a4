/*
 * A freeze writes the layer that brings a base up to date with a live directory.
 *
 * Fill in the first fields of struct freeze, and call freeze_scan(). If that sets `needs_layer`,
 * call freeze_write() on an empty layer. If it sets `needs_manifest`, save the manifest `new`.
 */
#pragma once

#include "session/fs/manifest.h"

enum freeze_action {
	FREEZE_COPY,
	FREEZE_SKIP,	 /* leave it out */
	FREEZE_HOLLOW,	 /* a directory to mount on: leave out what it holds */
	FREEZE_LINK,	 /* written once and never changed, as git's objects are */
	FREEZE_PACKAGES, /* copy it, whatever the limit: nothing runs without them */
};

struct freeze_rules {
	/*
	 * What to do with a path; NULL copies everything. `inherited` is its directory's action,
	 * and the usual answer. Only new paths, and those in changed directories, are asked
	 * about. Called from several threads at once.
	 */
	enum freeze_action (*action)(const char *path, bool is_dir, enum freeze_action inherited,
				     void *context);
	/*
	 * Whether a path may be left out, if a directory has more than `copy_limit` bytes to copy.
	 * A directory that may not, but in which a file named "*" may, loses only such entries.
	 * May be NULL.
	 */
	bool (*expendable)(const char *path, bool is_dir, void *context);
	uint64_t copy_limit;
	/* Must change whenever the answers above do. */
	uint64_t fingerprint;
	/* Called now and then while copying, one call at a time, and last with done == total. */
	void (*progress)(uint64_t done, uint64_t total);
	void *context;
};

enum omission_cause {
	OMITTED_UNREADABLE,
	OMITTED_BUSY,	 /* a program kept writing to it */
	OMITTED_LARGE,	 /* an ignored directory */
	OMITTED_IGNORED, /* only the ignored entries of this directory, which are as large */
};

/* A path that the base lacks, though no rule asked for that. */
struct omission {
	char *path;
	enum omission_cause cause;
	uint64_t size; /* of what was too large to copy */
};

struct omissions {
	LIST_OF(struct omission);
	char *root; /* the directory that their paths start from */
};

void manifest_omissions(const struct manifest *manifest, struct omissions *omissions);
void omissions_release(struct omissions *omissions);

struct freeze {
	int source;
	int scratch; /* a directory on the layers' filesystem */
	const struct freeze_rules *rules;
	const struct manifest *old; /* all zeroes if there is no base yet */
	/* If not 0, files that changed after this time are left to the next freeze. */
	int64_t until;

	struct manifest new; /* may borrow from `old` */
	bool needs_layer, needs_manifest;
	bool reflinks, links; /* what works between `source` and `scratch` */
};

/* Compares the source with the old manifest, and sets what is needed. Writes nothing. */
int freeze_scan(struct freeze *freeze, struct error *err);
/* Fills an empty layer, and completes the new manifest. */
int freeze_write(struct freeze *freeze, int layer, struct error *err);
void freeze_release(struct freeze *freeze);

/* After freeze_scan(): the cost of the files that are frozen already, but not in `base`. */
uint64_t freeze_weight_above(const struct freeze *freeze, const struct manifest *base);

/* Whether a file gets a link in place of a copy. */
bool freeze_links(const struct freeze *freeze, const struct manifest_entry *entry);
/* The bytes that freezing an entry counts for. */
uint64_t freeze_cost(const struct freeze *freeze, const struct manifest_entry *entry);
