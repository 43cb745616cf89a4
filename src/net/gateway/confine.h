/* The gateway parses what the agent sends, so it keeps only the rights that a resolver needs. */
#pragma once

#include <sys/types.h>

/*
 * For a fresh fork of `parent`: leaves its terminal, erases its arguments and its environment, and
 * gives up all privileges and, where there is Landlock, all files but the system's. What the
 * parent had copied or read before the fork stays in memory.
 */
int confine_gateway(pid_t parent);
/* Call this second. It allows only the system calls of an event loop and a resolver. */
int confine_gateway_calls(void);

/* Both steps for the keeper, which can open no socket, and outlives its parent. */
int confine_keeper(void);
