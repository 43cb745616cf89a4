/* Who listens on TCP in the sandbox. The kernel announces nothing of it, so it has to be asked. */
#pragma once

#include "session/net/address.h"

/* Visits each listener that loopback reaches, with the address that does. */
typedef void census_visitor(struct address address, uint16_t port, void *context);
int census_take(int census, census_visitor *visit, void *context);
