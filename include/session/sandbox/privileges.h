/* Dropping privileges. Each call is irreversible, and child processes inherit its effect. */
#pragma once

#include "session/sandbox/calls.h"
#include "session/sandbox/sandbox.h"

#include <linux/seccomp.h>

/* Sets no_new_privs, and installs the filter that refuses dangerous system calls. */
int privileges_filter(struct error *err);
/* Drops every capability. No other process can then inspect this one, even as the same user. */
int privileges_drop(struct error *err);
/* Asks the kernel whether both took effect. */
int privileges_verify(struct error *err);

/* Installs the filter that reports the calls in calls.h. Returns its listener, or -errno. */
int privileges_report(enum seccomp_notify seccomp_notify);
/* Gives a 32-bit program's reported call the number and arguments that a native one would have. */
void privileges_make_native(struct seccomp_data *call);
/* The row of calls.h for a system call's number, or NULL. */
const struct notified_call *privileges_reported_call(int number);
