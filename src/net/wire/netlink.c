#include "net/wire/netlink.h"

#include "session/util/error.h"

#include <string.h>
#include <sys/socket.h>

int netlink_open(int protocol)
{
	return or_errno(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, protocol));
}

static void add_padded(struct netlink *request, const void *bytes, size_t len)
{
	struct nlmsghdr *message;

	buffer_add(&request->bytes, bytes, len);
	buffer_add(&request->bytes, "\0\0\0", NLMSG_ALIGN(len) - len);
	message = (void *)(request->bytes.data + request->last);
	message->nlmsg_len = request->bytes.len - request->last;
}

void netlink_message(struct netlink *request, int type, int flags, const void *header, size_t len)
{
	struct nlmsghdr message = { .nlmsg_type = type, .nlmsg_flags = NLM_F_REQUEST | flags };

	request->last = request->bytes.len;
	add_padded(request, &message, sizeof(message));
	add_padded(request, header, len);
}

void netlink_put(struct netlink *request, int type, const void *value, size_t len)
{
	struct nlattr attribute = { .nla_len = NLA_HDRLEN + len, .nla_type = type };

	add_padded(request, &attribute, sizeof(attribute));
	add_padded(request, value, len);
}

void netlink_put_text(struct netlink *request, int type, const char *text)
{
	netlink_put(request, type, text, strlen(text) + 1);
}

void netlink_put_be32(struct netlink *request, int type, uint32_t value)
{
	netlink_put(request, type, &(uint32_t){ htobe32(value) }, sizeof(value));
}

size_t netlink_begin_nest(struct netlink *request, int type)
{
	size_t nest = request->bytes.len;

	netlink_put(request, NLA_F_NESTED | type, "", 0);
	return nest;
}

void netlink_end_nest(struct netlink *request, size_t nest)
{
	struct nlattr *attribute = (void *)(request->bytes.data + nest);

	attribute->nla_len = request->bytes.len - nest;
}

/* Keeps the first error in `*error`. */
static void read_answers(const struct nlmsghdr *answer, ssize_t len, netlink_reader *read,
			 void *context, int *error)
{
	for (; NLMSG_OK(answer, len); answer = NLMSG_NEXT(answer, len)) {
		bool is_status =
			answer->nlmsg_type == NLMSG_ERROR || answer->nlmsg_type == NLMSG_DONE;

		if (is_status && !*error)
			*error = *(const int *)NLMSG_DATA(answer);
		else if (!is_status && read)
			read(NLMSG_DATA(answer), answer->nlmsg_len - NLMSG_HDRLEN, context);
	}
}

/* The kernel answers before send() returns, and refills a dump within recv(): nothing waits. */
int netlink_talk(int fd, const struct netlink *request, netlink_reader *read, void *context)
{
	struct nlmsghdr answers[8192 / sizeof(struct nlmsghdr)];
	int error = 0, len = or_errno(send(fd, request->bytes.data, request->bytes.len, 0));

	/* Read on after an error, or the next request would get the rest of these answers. */
	while (len > 0) {
		len = or_errno(recv(fd, answers, sizeof(answers), 0));
		if (len > 0)
			read_answers(answers, len, read, context, &error);
	}
	if (error)
		return error;
	return len == -EAGAIN ? 0 : len;
}

void netlink_release(struct netlink *request)
{
	buffer_release(&request->bytes);
}
