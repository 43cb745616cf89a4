/* The gateway: a confined process on the host that carries a session's connections. */
#pragma once

#include "session/util/error.h"

#include <sys/types.h>

/* Its files in the session's directory. */
#define NET_LOG "network.log"
#define NET_CONTROL "network.socket"

struct gateway {
	pid_t pid; /* 0 if there is none */
	int link;  /* for net_enter() */
};
