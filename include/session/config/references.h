#pragma once

/*
 * What settings name. A script that git's config runs as a filter belongs to that config, and so do
 * the symlinks on the way to it, its interpreter, and the scripts that it runs in turn.
 *
 * Set `root`, add each source with the calls below, and then read the list. The calls only read the
 * host's files. They err towards finding too much, and a path that they find need not exist.
 *
 * That suits a commit, which holds what is found. A start shows what is found, and so must err the
 * other way. It sets `may_show`, and then gets only what a command needs in order to run:
 * code, and the data that this code is seen to read. A path that a guard script merely mentions is
 * not among that. Each path is then listed as it was named, without the steps on its way.
 */

#include "session/util/list.h"

#include <sys/types.h>

enum reference_kind {
	REFERENCE_FILE,	     /* this entry alone: a file, or a step on the way to one */
	REFERENCE_DIRECTORY, /* all that lies below it */
	REFERENCE_PROGRAMS,  /* a directory that is searched for programs */
	REFERENCE_MODULES,   /* one that is searched for libraries, or for Python's modules */
};

struct reference {
	enum reference_kind kind;
	char *path;   /* absolute; without `may_show`, no symlink is above it */
	char *reason; /* a phrase, safe for a terminal */
};

struct references {
	LIST_OF(struct reference);
	const char *root;	     /* the project's real path */
	struct strings inputs;	     /* the files that were read, or would be if they existed */
	struct strings program_dirs; /* those that a script has put on PATH */
	void *seen;		     /* a tsearch() tree of what has been added */
	/* If set, a path that it refuses is neither listed nor read. */
	bool (*may_show)(const void *context, const char *path);
	/* If set, says whether the instructions in `file` may import `path`. */
	bool (*may_import)(const void *context, const char *file, const char *path);
	const void *context;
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

/* The same for settings that have been read already. */
void references_add_values(struct references *references, const char *text, const char *key,
			   const char *cwd, const char *reason);

/* Adds a file such as CLAUDE.md, and those that it imports with "@PATH". */
void references_add_instructions(struct references *references, const char *path,
				 const char *reason);

/* The same for those that agents read in the directories above the project. */
void references_add_inherited_instructions(struct references *references);

/* The same for those that an agent's settings name, as Codex's "model_instructions_file" does. */
void references_add_named_instructions(struct references *references, const char *settings,
				       const char *reason);

/* Adds a directory of git's hooks, and what they name. */
void references_add_hooks(struct references *references, const char *hooks, const char *cwd,
			  const char *reason);

/* A reason such as "~/.gitconfig names it". */
ALLOCATOR char *reason_for(const char *root, const char *path);
/* Appends the names in a directory of the host, if it can be read. */
void list_directory(const char *dir, struct strings *names);
/* Appends the absolute paths among the values of a key in the text of settings. */
void paths_of_key(const char *text, const char *key, struct strings *paths);
bool has_script_suffix(const char *path);
/* The S_IFMT bits of what `path` leads to, or 0 if there is nothing. */
mode_t file_type(const char *path);

void references_release(struct references *references);

/* Whether a shell command would run a file that the project has now. Its ".git" does not count. */
bool command_runs_project(const char *command, const char *cwd, const char *root);
