/* The connection log: a line for each address that is dialled, and for each refusal or failure. */
#pragma once

#include "session/net/policy.h"

#include <sys/types.h>

/* About a million lines. The last then says that the log is full. */
#define NET_LOG_MAX (64 << 20)

struct log_entry {
	int64_t time; /* milliseconds since 1970 */
	enum net_verdict verdict;
	struct hostname host;	     /* the name, or else the address, that the agent asked for */
	uint16_t port;		     /* 0 for a lookup */
	struct address_text address; /* what was dialled or refused; "" if it came to none */
};

struct verdict_text {
	const char *outcome; /* "allowed", "denied" or "failed" */
	const char *word, *phrase;
};

extern const struct verdict_text verdict_texts[VERDICT_COUNT];

struct net_log {
	int fd;
	off_t size;
	int news; /* see struct gateway */
};

int net_log_open(struct net_log *log, int dir);
/* `address` may be NULL. */
void net_log_add(struct net_log *log, enum net_verdict verdict, const char *host, uint16_t port,
		 const struct address *address);

/* Whatever the line holds, an entry's texts are safe to show. Cuts the line up. */
bool net_log_parse(char *line, struct log_entry *entry);
/* Visits the whole lines from `*position` on, and advances it. A missing log is empty. */
int net_log_read(int dir, off_t *position, void (*visit)(const struct log_entry *, void *context),
		 void *context);
