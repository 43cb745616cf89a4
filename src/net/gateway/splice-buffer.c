/*
 * Bytes are spliced through one of a few pipes, which copies nothing. When stalled connections
 * hold them all, bytes are peeked at, and taken off their socket only as far as they were sent.
 */
#include "net/gateway/splice-buffer.h"

#include "session/util/io.h"

#include <sys/socket.h>

#define PIPES 16
#define SPLICE_MAX (1 << 20)

struct pipe {
	int ends[2];
	bool open, lent;
};

static struct pipe pipes[PIPES];
static char chunk[128 << 10];

static struct pipe *borrow_pipe(void)
{
	for (struct pipe *pipe = pipes; pipe < pipes + PIPES; pipe++) {
		if (pipe->lent)
			continue;
		pipe->open = pipe->open || pipe2(pipe->ends, O_NONBLOCK | O_CLOEXEC) == 0;
		pipe->lent = pipe->open;
		return pipe->open ? pipe : NULL;
	}
	return NULL;
}

void splice_buffer_release(struct splice_buffer *buffer)
{
	struct splice_buffer old = take(buffer);

	if (!old.pipe)
		return;
	old.pipe->lent = false;
	if (old.len) {
		close_fd(&old.pipe->ends[0]);
		close_fd(&old.pipe->ends[1]);
		old.pipe->open = false;
	}
}

int splice_buffer_fill(struct splice_buffer *buffer, int from)
{
	int len = 0;

	if (buffer->pipe)
		return buffer->len;
	buffer->pipe = borrow_pipe();
	if (buffer->pipe)
		len = or_errno(splice(from, NULL, buffer->pipe->ends[1], NULL, SPLICE_MAX,
				      SPLICE_F_NONBLOCK));
	/* splice() finds nothing at urgent data too, which only recv() steps over. */
	if (len <= 0)
		splice_buffer_release(buffer);
	if (len == 0 || len == -EAGAIN)
		len = or_errno(recv(from, chunk, sizeof(chunk), MSG_PEEK));
	buffer->len = len > 0 ? len : 0;
	return len;
}

int splice_buffer_flush(struct splice_buffer *buffer, int from, int to)
{
	int sent = or_errno(buffer->pipe ? splice(buffer->pipe->ends[0], NULL, to, NULL,
						  buffer->len, SPLICE_F_NONBLOCK)
					 : send(to, chunk, buffer->len, MSG_NOSIGNAL));

	if (sent < 0)
		return sent;
	if (!buffer->pipe)
		splice_buffer_skip(from, sent);
	buffer->len -= sent;
	if (buffer->len)
		return -EAGAIN;
	splice_buffer_release(buffer);
	return 0;
}

struct span splice_buffer_peek(int from)
{
	ssize_t len = recv(from, chunk, HEAD_MAX, MSG_PEEK);

	return (struct span){ chunk, len < 0 ? 0 : len };
}

void splice_buffer_skip(int from, size_t len)
{
	recv(from, chunk, len, MSG_TRUNC);
}
