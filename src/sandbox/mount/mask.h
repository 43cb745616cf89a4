/* What stays hidden even where a directory that holds it is shown: the store, and sockets. */
#pragma once

#include "session/sandbox/mounts.h"

/* Appends the paths of this network namespace's sockets. */
int mask_find_sockets(struct strings *paths, struct error *err);

/*
 * Adds a MOUNT_HIDE wherever a mount would reveal the store, and wherever a writable bind would
 * reveal one of `sockets`. Read-only directories are overlays, through which no socket works. A
 * socket that is itself the source of a bind stays visible. Binding the store, or a session in it,
 * is an error.
 */
int mask_secrets(struct mounts *mounts, const struct strings *sockets, const char *store,
		 struct error *err);

/* Inside the finished sandbox: fails if the store, whose status is `real`, is at its path. */
int mask_verify(const char *store, const struct stat *real, struct error *err);
