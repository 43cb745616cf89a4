#include "session/run/recent-output.h"

#include "session/run/detach.h"
#include "session/sandbox/transcript.h"

#define OUTPUT_TAIL 65536

static int read_tail(const struct session *session, const char *name, off_t limit,
		     struct buffer *out)
{
	AUTO_FD int fd = tree_open_file(session->dir, name);
	int len;

	if (fd < 0)
		return fd;
	/* In a shorter file this fails, and so we read from the start. */
	lseek(fd, -limit, SEEK_END);
	len = or_errno(read(fd, buffer_reserve(out, limit), limit));
	if (len >= 0)
		buffer_resize(out, len);
	return len;
}

void recent_output(const struct session *session, size_t max_lines, struct strings *lines)
{
	AUTO(buffer) bytes = { 0 };

	if (read_tail(session, TERMINAL_LOG, TERMINAL_LOG_MAX, &bytes) < 0)
		read_tail(session, OUTPUT_LOG, OUTPUT_TAIL, &bytes);
	transcript_lines(buffer_text(&bytes), bytes.len, max_lines, lines);
}
