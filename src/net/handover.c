#include "session/net/handover.h"

#include "session/util/error.h"

#include <string.h>

#define SLOTS (sizeof(struct inner_sockets) / sizeof(int))

/* The message is the struct itself, which tells the receiver which slots the descriptors fill. */
union slots {
	struct inner_sockets sockets;
	int at[SLOTS];
};

union rights {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(union slots))];
};

void inner_sockets_init(struct inner_sockets *sockets)
{
	memset(sockets, -1, sizeof(*sockets));
}

void inner_sockets_release(struct inner_sockets *sockets)
{
	union slots slots = { *sockets };

	for (size_t i = 0; i < SLOTS; i++)
		close_fd(&slots.at[i]);
	*sockets = slots.sockets;
}

static struct msghdr envelope(struct iovec *content, union rights *rights, size_t len)
{
	return (struct msghdr){
		.msg_iov = content, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = len
	};
}

int inner_sockets_send(int link, const struct inner_sockets *sockets)
{
	union slots slots = { *sockets };
	struct iovec content = { &slots, sizeof(slots) };
	union rights rights = { .space = "" };
	struct msghdr message;
	size_t len = 0;

	for (size_t i = 0; i < SLOTS; i++) {
		if (slots.at[i] < 0)
			continue;
		memcpy(CMSG_DATA(&rights.header) + len, &slots.at[i], sizeof(int));
		len += sizeof(int);
	}
	rights.header.cmsg_level = SOL_SOCKET;
	rights.header.cmsg_type = SCM_RIGHTS;
	rights.header.cmsg_len = CMSG_LEN(len);
	message = envelope(&content, &rights, CMSG_SPACE(len));
	return or_errno(sendmsg(link, &message, MSG_NOSIGNAL));
}

int inner_sockets_receive(int link, struct inner_sockets *sockets)
{
	union slots slots;
	struct iovec content = { &slots, sizeof(slots) };
	union rights rights = { .space = "" };
	struct msghdr message = envelope(&content, &rights, sizeof(rights));
	size_t len = 0;

	if (recvmsg(link, &message, MSG_CMSG_CLOEXEC) != sizeof(slots))
		return -EPIPE;
	for (size_t i = 0; i < SLOTS; i++) {
		if (slots.at[i] < 0)
			continue;
		memcpy(&slots.at[i], CMSG_DATA(&rights.header) + len, sizeof(int));
		len += sizeof(int);
	}
	*sockets = slots.sockets;
	return rights.header.cmsg_len == CMSG_LEN(len) ? 0 : -EMFILE;
}
