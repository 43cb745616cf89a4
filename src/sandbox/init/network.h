/* Making the sandbox's network namespace, which takes as long as its mounts, beside them. */
#pragma once

#include "session/util/error.h"

#include <pthread.h>

struct network_setup {
	pthread_t thread;
	int gateway; /* see net_enter() */
	int result;  /* a descriptor of the namespace, or an error */
	struct error err;
};

/* Starts a thread that makes the namespace. It needs the host's /proc until it is joined. */
int network_setup_start(struct network_setup *setup, int gateway, struct error *err);
/* Waits for the thread, and moves the caller into the namespace. */
int network_setup_join(struct network_setup *setup, struct error *err);
