/*
 * How a repository on the host wants its files merged. Git is asked, so macros, nested files and
 * info/attributes all count. It reads the user's work tree, and never what a session wrote.
 */
#pragma once

#include "session/git/command.h"

/* merge.directoryRenames: what becomes of a file added to a directory that was renamed. */
enum directory_renames {
	DIRECTORY_RENAMES_CONFLICT,
	DIRECTORY_RENAMES_FOLLOW,
	DIRECTORY_RENAMES_IGNORE,
};

/* merge.NAME.driver */
struct merge_driver {
	char *name, *command;
};

/* All zeroes is git's defaults. */
struct merge_config {
	LIST(struct merge_driver) drivers;
	char *default_driver; /* or NULL */
	enum directory_renames directory_renames;
	bool shows_base; /* between conflict markers */
};

int merge_config_read(struct merge_config *config, const struct git *git, struct error *err);
void merge_config_release(struct merge_config *config);

enum merge_method {
	MERGE_TEXT,
	MERGE_UNION,
	MERGE_BINARY,
	MERGE_DRIVER,
};

#define DEFAULT_MARKER_SIZE 7

/* What the attributes "merge" and "conflict-marker-size" say. All zeroes is git's defaults. */
struct merge_rule {
	enum merge_method method;
	const struct merge_driver *driver; /* for MERGE_DRIVER; borrowed from the config */
	unsigned int marker_size;
	bool shows_base;
};

/* Fills in one rule for each path, with a single process. Paths are below the work tree. */
int merge_rules_read(struct merge_rule *rules, const struct strings *paths, const struct git *git,
		     const struct merge_config *config, struct error *err);
