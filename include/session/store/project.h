/*
 * The store keeps sessions and their layers on disk, in one directory for each project. paths.h
 * shows the layout.
 *
 * Every change is one rename or one replaced record, so a killed process leaves either the old
 * state or the new one. No layer is deleted while a record names it or a process has its project
 * open.
 *
 * The order of calls is store_open(), project_open(), and then session_open() or session_create().
 * To change a session, take the project lock, call session_reload(), make the change, and call
 * session_save(). Commands take the lock with workspace_lock(), which also recovers a commit.
 * Release sessions before their project, and the project before the store.
 */
#pragma once

#include "session/fs/view.h"
#include "session/store/paths.h"

#define ID_SIZE 37

/* A UUID, as text. */
struct id {
	char text[ID_SIZE];
};

struct id id_generate(void);
bool id_parse(const char *text, struct id *id);

#define STORE_FORMAT 2

struct store {
	char *path; /* a real path */
	int dir;
};

/* Where the store is or would be, or NULL without a home. Creates nothing. */
char *store_location(void);
/*
 * Makes the store if it is missing, and migrates one of an earlier format. Refuses one of a later
 * format, or on an unfit filesystem.
 */
int store_open(struct store *store, struct error *err);
void store_release(struct store *store);
/* Whether its filesystem has little room left. */
bool store_is_nearly_full(const struct store *store);
/* The real paths of all projects that the store knows, whether or not they still exist. */
int store_projects(const struct store *store, struct strings *paths, struct error *err);

struct open_layer {
	struct id id;
	int dir;
};

struct project {
	const struct store *store;
	char *path;	  /* the project's real path */
	char *state_path; /* of `dir`, for code that must open it again in another namespace */
	int dir, layers, sessions;
	int64_t opened, locked_at; /* when, in nanoseconds */
	bool locked;
	LIST(struct open_layer) open_layers;
};

/*
 * An open project is pinned: no layer of it is reclaimed, whether or not a record names it yet.
 * All zeroes is a closed project. `path` need not exist.
 */
int project_open(struct project *project, const struct store *store, const char *path,
		 struct error *err);
void project_release(struct project *project);

/*
 * Removes a project's whole directory from the store. No other process may have the project
 * pinned. A process that is waiting to pin the project creates the directory again.
 */
void project_state_remove(const struct store *store, const char *state);

/* Moves a file or directory to the project's garbage at once, for maintenance to delete. */
int project_dispose(const struct project *project, int dir, const char *name);

/* A command that waits for long, as `run` does, unpins meanwhile and then reloads its sessions. */
void project_unpin(struct project *project);
int project_pin(struct project *project, struct error *err);

/*
 * Freezes, commits and every change to a session's record take turns under this lock. Commands
 * take it through workspace_lock(), which also recovers an interrupted commit.
 */
int project_lock(struct project *project, struct error *err);
void project_unlock(struct project *project);
