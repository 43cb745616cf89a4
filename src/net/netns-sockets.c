#include "session/net/netns-sockets.h"

#include "session/util/error.h"
#include "session/util/local.h"

#include <string.h>

#define SLOTS (sizeof(struct netns_sockets) / sizeof(int))

_Static_assert(SLOTS <= LOCAL_MAX_FDS, "they cross in one message");

union slots {
	struct netns_sockets sockets;
	int at[SLOTS];
};

void netns_sockets_init(struct netns_sockets *sockets)
{
	memset(sockets, -1, sizeof(*sockets));
}

void netns_sockets_release(struct netns_sockets *sockets)
{
	union slots slots = { *sockets };

	for (size_t i = 0; i < SLOTS; i++)
		close_fd(&slots.at[i]);
	*sockets = slots.sockets;
}

int netns_sockets_send(int link, const struct netns_sockets *sockets)
{
	return local_send(link, sockets, sizeof(*sockets), SLOTS, 0);
}

int netns_sockets_receive(int link, struct netns_sockets *sockets)
{
	return local_receive(link, sockets, sizeof(*sockets), SLOTS);
}
