/* The few netlink requests that we make. A library for them would be loaded at every start. */
#pragma once

#include "session/util/buffer.h"

#include <linux/netlink.h>

/* Messages that are sent together. All zeroes is none. */
struct netlink {
	struct buffer bytes;
	size_t last; /* where the newest starts */
};

int netlink_open(int protocol);

void netlink_message(struct netlink *request, int type, int flags, const void *header, size_t len);
/* These add an attribute to the newest message. */
void netlink_put(struct netlink *request, int type, const void *value, size_t len);
void netlink_put_text(struct netlink *request, int type, const char *text);
void netlink_put_be32(struct netlink *request, int type, uint32_t value);
size_t netlink_begin_nest(struct netlink *request, int type);
void netlink_end_nest(struct netlink *request, size_t nest);

/* Sends them, passes each answer's content to `read` unless NULL, and returns the first error. */
typedef void netlink_reader(const void *content, size_t len, void *context);
int netlink_talk(int fd, const struct netlink *request, netlink_reader *read, void *context);
void netlink_release(struct netlink *request);
