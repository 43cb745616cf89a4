/* What commands work on: the project around the current directory, and its settings. */
#pragma once

#include "session/config/settings.h"
#include "session/merge/changeset.h"
#include "session/ops/maintenance.h"

struct repository;

struct context {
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
int context_find(struct context *context, struct error *err);
/* Opens the store alone. */
int context_store(struct context *context, struct error *err);
/* Both, then opens the project in the store and recovers an interrupted commit. */
int context_open(struct context *context, struct error *err);
/* Takes the project lock, and recovers what its last holder left. Sets `wrote`. */
int context_lock(struct context *context, struct error *err);
/* context_open(), then session_open(). */
int context_session(struct context *context, const char *name, struct session *session,
		    struct error *err);
/* The same under the project lock. */
int context_locked_session(struct context *context, const char *name, struct session *session,
			   struct error *err);
/* Appends the user's paths as absolute ones, for a struct selection. */
void context_paths(const struct context *context, const struct strings *given,
		   struct strings *paths);
/* Runs the user's hook, without the project lock. One that follows the deed only warns. */
int context_hook(struct context *context, enum hook hook, const char *session, struct error *err);
struct trash_limits context_trash_limits(const struct context *context);
void context_release(struct context *context);

/* context_lock() for any project. */
int project_lock_and_recover(struct project *project, struct error *err);
/* Tells of the files that a rollback set aside. */
void say_set_aside(const struct strings *kept);
