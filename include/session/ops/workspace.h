/* What commands work on: the project around the current directory, and its settings. */
#pragma once

#include "session/config/settings.h"
#include "session/merge/changeset.h"
#include "session/ops/maintenance.h"

struct repository;

struct workspace {
	char *cwd;		       /* a real path */
	bool gone;		       /* -C named a directory that does not exist */
	char *root;		       /* the project's */
	struct repository *repository; /* NULL outside git */
	struct settings *settings;
	struct store store;
	struct project project;
	bool wrote; /* set it, and upkeep follows the command */
};

/* Finds the project and loads the settings. Does not touch the store. May be called again. */
int workspace_find(struct workspace *workspace, struct error *err);
/* Opens the store alone. */
int workspace_store(struct workspace *workspace, struct error *err);
/* Both, then opens the project in the store and recovers an interrupted commit. */
int workspace_open(struct workspace *workspace, struct error *err);
/* Takes the project lock, and recovers what its last holder left. Sets `wrote`. */
int workspace_lock(struct workspace *workspace, struct error *err);
/* workspace_open(), then session_open(). */
int workspace_session(struct workspace *workspace, const char *name, struct session *session,
		      struct error *err);
/* The same under the project lock. */
int workspace_locked_session(struct workspace *workspace, const char *name, struct session *session,
			     struct error *err);
/* Appends the user's paths as absolute ones, for a struct commit_request. */
void workspace_paths(const struct workspace *workspace, const struct strings *given,
		     struct strings *paths);
/* Runs the user's hook, without the project lock. One that follows the deed only warns. */
int workspace_hook(struct workspace *workspace, enum hook hook, const char *session,
		   struct error *err);
struct trash_limits workspace_trash_limits(const struct workspace *workspace);
void workspace_release(struct workspace *workspace);

/* workspace_lock() for any project. */
int project_lock_and_recover(struct project *project, struct error *err);
/* Tells of the files that a rollback set aside. */
void say_set_aside(const struct strings *kept);
