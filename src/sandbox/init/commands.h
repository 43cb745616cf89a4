/*
 * What init does when a program is about to start: it adds a line to the command log, and refuses
 * the programs that the user has denied. No confinement rests on either, since the caller can
 * change its arguments after we have read them.
 */
#pragma once

#include "session/sandbox/channel.h"

#include <linux/seccomp.h>

/* Takes `log` over, which is -1 if there is none to keep. Borrows `denied`, a list of names. */
void commands_start(int log, const struct strings *denied);
/* The descriptor that a job leader must keep for commands_admit(), or -1. */
int commands_log(void);
/* Says in the log that an outer sandbox keeps us from seeing calls. Fails if programs are denied.
 */
int commands_give_up(struct error *err);

/* Notes the secrets in the environment of a PACKET_SPAWN, to be masked from now on. */
void commands_learn_secrets(const struct packet *request);

/*
 * For an execve() or execveat() of `path`. `found` is that file as the caller would find it, or
 * -errno. Returns 0 if the kernel should go on with the call, or else the -errno to answer with.
 */
int commands_observe(const struct seccomp_notif *call, const char *path, int found);
/* The same for a call that names a descriptor, or whose memory cannot be read. */
int commands_observe_pathless(const struct seccomp_notif *call);
/* Init cannot read a job leader's memory, so the job leader reports its command itself. */
int commands_admit(const char *path, const struct strings *argv, struct error *err);
