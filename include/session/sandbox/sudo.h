/*
 * The sandbox's `sudo`, which is this program under another name.
 *
 * It is a pretence. Its command runs in a user namespace below the sandbox's, which any process of
 * the agent could make too, and which owns none of the sandbox's mounts or its network. A tracer
 * with the same rights corrects what the command would notice: that there is only one user, and
 * that the host's files are not its own. No confinement rests on any of this.
 *
 * The one thing that `sudo` asks of the host is a writable system (system.h). To connect to
 * SUDO_SOCKET is the whole request, so the host parses nothing that an agent chose.
 */
#pragma once

#include "session/sandbox/rootfs.h"

/* On the sandbox's read-only root, where no agent can change them. */
#define SUDO_DIR "/.session"
#define SUDO_PROGRAM SUDO_DIR "/sudo"
#define SUDO_SOCKET "socket"
#define PRISTINE_ENV SUDO_DIR "/env"

/* For init, between rootfs_begin() and the system's mounts. Returns the listener of the socket. */
int sudo_offer(struct rootfs *rootfs, struct error *err);
/* Makes the symlinks that put `sudo` on every PATH, in a layer that stands for "/". */
int sudo_add_links(int layer);

/* Inside the sandbox: returns once the system is writable. */
int sudo_request_system(struct error *err);
/* From now on, this process and its descendants seem to run as that user and group. */
int sudo_pretend(uid_t uid, gid_t gid, struct error *err);
