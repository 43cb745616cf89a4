#pragma once

/*
 * What settings name. A script that git's config runs as a filter belongs to that config, and so do
 * the symlinks on the way to it, its interpreter, and the scripts that it runs in turn.
 *
 * Set `root`, add each source with the calls below, and then read the list. The calls only read the
 * host's files. They err towards finding too much, and a path that they find need not exist.
 */

#include "session/util/list.h"

enum reference_kind {
	REFERENCE_FILE,	     /* this entry alone: a file, or a step on the way to one */
	REFERENCE_DIRECTORY, /* all that lies below it */
	REFERENCE_PROGRAMS,  /* a directory that is searched for programs */
	REFERENCE_MODULES,   /* one that is searched for libraries, or for Python's modules */
};

struct reference {
	enum reference_kind kind;
	char *path;   /* absolute, with no symlink above it */
	char *reason; /* a phrase, safe for a terminal */
};

struct references {
	LIST_OF(struct reference);
	const char *root;	     /* the project's real path */
	struct strings inputs;	     /* the files that were read, or would be if they existed */
	struct strings program_dirs; /* those that a script has put on PATH */
	void *seen;		     /* a tsearch() tree of what has been added */
};

/* Adds each step on the way to the absolute `path`, and its end as that kind. */
void references_add_path(struct references *references, enum reference_kind kind, const char *path,
			 const char *reason);

/* Adds what a shell command names, if it is run in the directory `cwd`. */
void references_add_command(struct references *references, const char *command, const char *cwd,
			    const char *reason);

/* Adds a script or a file of settings, and what its commands name. */
void references_add_file(struct references *references, const char *path, const char *cwd,
			 const char *reason);

/* Adds what such a file would name if it had this text. */
void references_add_text(struct references *references, const char *path, const char *text,
			 const char *cwd);

/* Adds what the values of one key in a file of settings name. */
void references_add_key(struct references *references, const char *path, const char *key,
			const char *cwd);

void references_release(struct references *references);

/* Whether a shell command would run a file that the project has now. Its ".git" does not count. */
bool command_runs_project(const char *command, const char *cwd, const char *root);
