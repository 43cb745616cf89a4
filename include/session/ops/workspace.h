/*
 * The module ops does what the commands do to a session: commit, undo, discard, sync, checkpoint,
 * fork, cp and list. It parses no arguments and asks no questions. Each operation returns its
 * result in a struct, which the caller shows as it likes.
 *
 * A workspace is what they all work on: the project around the current directory, its settings and
 * the store. Start from all zeroes. Call workspace_session() to read a session, or
 * workspace_locked_session() to change one. Both first recover an interrupted commit, so no
 * operation sees half of one. At the end, call maintenance_in_background() if `wrote` is set.
 */
#pragma once

#include "session/config/hooks.h"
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
	bool wrote; /* the store was written to, so maintenance is due */
};

/* Finds the project and loads the settings. Does not touch the store. May be called again. */
int workspace_find(struct workspace *workspace, struct error *err);
/* Opens the store alone. */
int workspace_store(struct workspace *workspace, struct error *err);
/* After workspace_find(): refuses a project that holds the home, or overlaps the store. */
int workspace_check_root(const struct workspace *workspace, const char *store, struct error *err);
/* All three, then opens the project in the store and recovers an interrupted commit. */
int workspace_open(struct workspace *workspace, struct error *err);
/* Takes the project lock, and recovers what its last holder left. Sets `wrote`. */
int workspace_lock(struct workspace *workspace, struct error *err);
/* workspace_open(), then session_open(). */
int workspace_session(struct workspace *workspace, const char *name, struct session *session,
		      struct error *err);
/* The same under the project lock. */
int workspace_locked_session(struct workspace *workspace, const char *name, struct session *session,
			     struct error *err);
/* After a session was not found: hints at the trash, or at a project above. Returns the error. */
int workspace_hint_missing(const struct workspace *workspace, const char *name, struct error *err);
/* Appends the user's paths as absolute ones, for a struct commit_request. */
void workspace_paths(const struct workspace *workspace, const struct strings *given,
		     struct strings *paths);
/* Runs the user's hook, without the project lock. A failing post-* hook is only a warning. */
int workspace_hook(struct workspace *workspace, const struct hook_event *event, struct error *err);
struct trash_limits workspace_trash_limits(const struct workspace *workspace);
void workspace_release(struct workspace *workspace);

/* workspace_lock() for any project. */
int project_lock_and_recover(struct project *project, struct error *err);
/* Tells of the files that a rollback set aside. */
void say_set_aside(const struct strings *kept);
