/* The gateway reads what the agent sends, so it is left as little as name resolution permits. */
#pragma once

#include "session/util/list.h"

#include <sys/types.h>

/*
 * For a fresh fork of `parent`: leaves its terminal, forgets its arguments, its environment and
 * `secrets`, and gives up all privileges and, where there is Landlock, all files but the system's.
 */
int confine_gateway(pid_t parent, const struct strings *secrets);
/* Then this leaves only the system calls of an event loop and a resolver. */
int confine_gateway_calls(void);
