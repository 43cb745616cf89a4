/*
 * The names that the agent asks for. Each gets a stand-in address of its own, so a connection
 * tells exactly which name it is for, and the agent never chooses among a name's real addresses.
 */
#pragma once

#include "net/gateway/dial.h"

struct address names_stand_in(struct gate *gate, const struct hostname *name);
/* NULL if the address stands for none. Valid until the next call here. */
const struct hostname *names_find(struct gate *gate, struct address stand_in);

/* `code` is getaddrinfo()'s, and the addresses are empty unless it is 0. */
struct lookup {
	void (*done)(void *context, int code, const struct addresses *addresses);
	void *context;
	struct lookup *next;
};

/* Resolves a name or an address as the host does. `done` may be called before this returns. */
void names_look_up(struct gate *gate, const struct hostname *name, struct lookup *lookup);
