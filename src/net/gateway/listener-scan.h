/* Lists the sandbox's TCP listeners. The kernel announces no new ones, so the gateway polls. */
#pragma once

#include "session/net/address.h"

/* Visits each listener that loopback reaches, with the address that does. */
typedef void listener_scan_fn(struct address address, uint16_t port, void *context);
int listener_scan(int sock_diag, listener_scan_fn *visit, void *context);
