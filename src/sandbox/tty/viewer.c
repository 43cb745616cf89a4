#include "sandbox/tty/viewer.h"

#include "session/util/io.h"

#include <string.h>

/* Room for the longest token, or for a replay. */
#define MAX_BACKLOG (2 * (size_t)ESCAPE_MAX_STRING)

static const char plain_drawing[] = "\033[m"		/* colours */
				    "\033(B\017"	/* letters, not lines */
				    "\0337\033[r\0338"; /* the whole screen scrolls */

size_t viewer_backlog(const struct viewer *viewer)
{
	return viewer->backlog.len - viewer->sent;
}

void viewer_queue(struct viewer *viewer, const char *bytes, size_t len, int64_t now)
{
	if (viewer->state != VIEWER_SHOWING || viewer->behind)
		return;
	if (!viewer_backlog(viewer))
		viewer->progress_at = now;
	buffer_add(&viewer->backlog, bytes, len);
	if (viewer_backlog(viewer) > MAX_BACKLOG) {
		buffer_release(&viewer->backlog);
		viewer->sent = 0;
		viewer->behind = true;
	}
}

void viewer_write(struct viewer *viewer, int64_t now)
{
	struct buffer *backlog = &viewer->backlog;
	size_t left = viewer_backlog(viewer);
	int r = left ? or_errno(write(viewer->screen, backlog->data + viewer->sent, left)) : 0;

	if (r < 0 && r != -EAGAIN && r != -EINTR)
		viewer->broken = true;
	if (r <= 0)
		return;
	viewer->progress_at = now;
	viewer->sent += r;
	left -= r;
	if (viewer->sent >= left) {
		memmove(backlog->data, backlog->data + take(&viewer->sent), left);
		buffer_resize(backlog, left);
	}
}

void viewer_replay(struct viewer *viewer, const struct recording *recording, int64_t now)
{
	struct buffer *out = &viewer->backlog;
	struct winsize size = { 0 };

	if (take(&viewer->behind))
		modes_add_reset(NULL, out);
	buffer_add_text(out, plain_drawing);
	ioctl(viewer->screen, TIOCGWINSZ, &size);
	for (unsigned row = 0; row < size.ws_row; row++)
		buffer_add_text(out, "\n");
	buffer_add_text(out, "\033[H\033[J");
	recording_replay(recording, out);
	viewer->progress_at = now;
}

void viewer_leave(struct viewer *viewer, const struct recording *recording, enum attach_type why)
{
	modes_add_reset(take(&viewer->behind) ? NULL : &recording->modes, &viewer->backlog);
	/* The agent is in the midst of its work, and may have drawn below the cursor. */
	if (why == ATTACH_DETACHED) {
		buffer_add_text(&viewer->backlog, plain_drawing);
		buffer_add_text(&viewer->backlog, "\r\n\033[J");
	}
	viewer->state = VIEWER_LEAVING;
	viewer->listens = false;
	viewer->farewell = why;
}

void viewer_release(struct viewer *viewer)
{
	close_fd(&viewer->link);
	close_fd(&viewer->tty);
	buffer_release(&viewer->backlog);
	*viewer = VIEWER();
}
