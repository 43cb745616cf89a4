/*
 * The names that /etc/hosts gives to loopback, as in "127.0.0.1 myapp.test". In a sandbox they
 * stand for its own loopback. The gateway resolves all other names of that file.
 */
#pragma once

#include "session/net/rule.h"

struct host_alias {
	struct address address;
	char *name; /* as in a struct hostname */
};

struct host_aliases {
	LIST_OF(struct host_alias);
};

/* Appends those of /etc/hosts. A file that cannot be read has none. */
void host_aliases_load(struct host_aliases *aliases);
/* Appends those of a text in that format, and cuts the text up. */
void host_aliases_parse(char *text, struct host_aliases *aliases);
void host_aliases_release(struct host_aliases *aliases);
