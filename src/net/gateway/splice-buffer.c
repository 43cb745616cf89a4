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

void passage_release(struct passage *passage)
{
	struct passage old = take(passage);

	if (!old.pipe)
		return;
	old.pipe->lent = false;
	if (old.len) {
		close_fd(&old.pipe->ends[0]);
		close_fd(&old.pipe->ends[1]);
		old.pipe->open = false;
	}
}

int passage_fill(struct passage *passage, int from)
{
	int len = 0;

	if (passage->pipe)
		return passage->len;
	passage->pipe = borrow_pipe();
	if (passage->pipe)
		len = or_errno(splice(from, NULL, passage->pipe->ends[1], NULL, SPLICE_MAX,
				      SPLICE_F_NONBLOCK));
	/* splice() finds nothing at urgent data too, which only recv() steps over. */
	if (len <= 0)
		passage_release(passage);
	if (len == 0 || len == -EAGAIN)
		len = or_errno(recv(from, chunk, sizeof(chunk), MSG_PEEK));
	passage->len = len > 0 ? len : 0;
	return len;
}

int passage_flush(struct passage *passage, int from, int to)
{
	int sent = or_errno(passage->pipe ? splice(passage->pipe->ends[0], NULL, to, NULL,
						   passage->len, SPLICE_F_NONBLOCK)
					  : send(to, chunk, passage->len, MSG_NOSIGNAL));

	if (sent < 0)
		return sent;
	if (!passage->pipe)
		passage_skip(from, sent);
	passage->len -= sent;
	if (passage->len)
		return -EAGAIN;
	passage_release(passage);
	return 0;
}

struct span passage_peek(int from)
{
	ssize_t len = recv(from, chunk, HEAD_MAX, MSG_PEEK);

	return (struct span){ chunk, len < 0 ? 0 : len };
}

void passage_skip(int from, size_t len)
{
	recv(from, chunk, len, MSG_TRUNC);
}
