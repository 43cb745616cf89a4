#include "session/util/local.h"

#include "session/util/io.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

/* The directory's own path may be too long for an address. */
static int open_for(int dir, const char *name, int type, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	snprintf(address->sun_path, sizeof(address->sun_path), "%s/%s", fd_path(dir).text, name);
	return or_errno(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
}

int local_listen(int dir, const char *name)
{
	struct sockaddr_un address;
	AUTO_FD int fd = open_for(dir, name, SOCK_SEQPACKET | SOCK_NONBLOCK, &address);

	if (fd < 0)
		return fd;
	unlinkat(dir, name, 0);
	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0)
		return or_errno(-1);
	return take_fd(&fd);
}

static int connect_as(int dir, const char *name, int type)
{
	struct sockaddr_un address;
	AUTO_FD int fd = open_for(dir, name, type, &address);

	if (fd < 0)
		return fd;
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		return or_errno(-1);
	return take_fd(&fd);
}

int local_connect(int dir, const char *name)
{
	return connect_as(dir, name, SOCK_SEQPACKET);
}

int local_connect_stream(int dir, const char *name)
{
	return connect_as(dir, name, SOCK_STREAM);
}

union rights {
	struct cmsghdr header;
	char space[CMSG_SPACE(LOCAL_MAX_FDS * sizeof(int))];
};

static struct msghdr envelope(struct iovec *content, union rights *rights, size_t len)
{
	return (struct msghdr){
		.msg_iov = content,
		.msg_iovlen = 1,
		.msg_control = rights,
		.msg_controllen = len,
	};
}

int local_send(int socket, const void *message, size_t size, size_t slots, int flags)
{
	struct iovec content = { (void *)message, size };
	union rights rights = { .space = "" };
	const int *fds = message;
	struct msghdr header;
	size_t len = 0;

	for (size_t i = 0; i < slots; i++) {
		if (fds[i] < 0)
			continue;
		memcpy(CMSG_DATA(&rights.header) + len, &fds[i], sizeof(int));
		len += sizeof(int);
	}
	rights.header.cmsg_level = SOL_SOCKET;
	rights.header.cmsg_type = SCM_RIGHTS;
	rights.header.cmsg_len = CMSG_LEN(len);
	header = envelope(&content, &rights, len ? CMSG_SPACE(len) : 0);
	return sendmsg(socket, &header, flags | MSG_NOSIGNAL) < 0 ? or_errno(-1) : 0;
}

int local_receive(int socket, void *message, size_t size, size_t slots)
{
	struct iovec content = { message, size };
	union rights rights = { .space = "" };
	struct msghdr header = envelope(&content, &rights, CMSG_LEN(slots * sizeof(int)));
	int *fds = message;
	size_t len = 0;
	int r;

	/* A peer that left something unread causes one reset, ahead of its last words. */
	do
		r = or_errno(recvmsg(socket, &header, MSG_CMSG_CLOEXEC));
	while (r == -EINTR || r == -ECONNRESET);
	if (r < (int)size)
		return r < 0 ? r : -EPIPE;
	r = 0;
	for (size_t i = 0; i < slots; i++) {
		if (fds[i] < 0)
			continue;
		if (CMSG_LEN(len) < rights.header.cmsg_len)
			memcpy(&fds[i], CMSG_DATA(&rights.header) + len, sizeof(int));
		else
			fds[i] = r = -EMFILE;
		len += sizeof(int);
	}
	return r;
}
