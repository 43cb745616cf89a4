#include "sandbox/tty/viewer.h"

#include "session/util/io.h"
#include "session/util/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* Room for the longest token, or for a replay. */
#define MAX_BACKLOG (2 * (size_t)ESCAPE_MAX_STRING)
/* Far more than an agent draws before a terminal counts as stalled, so only a flood ever waits. */
#define AMPLE_BACKLOG (512 << 10)

bool viewer_is_live(const struct viewer *viewer)
{
	return viewer->state == VIEWER_SHOWING && !viewer->stalled;
}

size_t viewer_backlog(const struct viewer *viewer)
{
	return viewer->backlog.len - viewer->sent;
}

bool viewer_lags(const struct viewer *viewer)
{
	return viewer->behind || viewer_backlog(viewer);
}

void viewer_events(const struct viewer *viewer, bool wants_keys, struct pollfd events[3])
{
	bool writes = viewer_lags(viewer) || viewer->state == VIEWER_LEAVING;

	/* With no events, poll() still reports a hang-up. */
	events[0] = (struct pollfd){ viewer->listens ? viewer->keyboard : viewer->tty,
				     viewer->listens && wants_keys ? POLLIN : 0 };
	events[1] = (struct pollfd){ writes ? viewer->screen : -1, POLLOUT };
	events[2] = (struct pollfd){ viewer->link, POLLIN };
}

void viewer_join(struct viewer *viewer, int tty, char detach_key)
{
	viewer->state = VIEWER_SHOWING;
	viewer->keyboard = viewer->screen = viewer->tty = tty;
	viewer->client = attach_peer(viewer->link);
	viewer->detach_key = detach_key;
	viewer->listens = true;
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
	else
		modes_add_plain(out);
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
	if (why == ATTACH_DETACHED)
		buffer_add_text(&viewer->backlog, "\r\n\033[J");
	viewer->state = VIEWER_LEAVING;
	viewer->listens = false;
	viewer->farewell = why;
}

void viewer_see_off(struct viewer *viewer)
{
	bool value = viewer->farewell == ATTACH_ENDED ? viewer_lags(viewer) : viewer->typed_suspend;

	viewer->state = VIEWER_LEFT;
	viewer->keyboard = viewer->screen = -1;
	close_fd(&viewer->tty);
	attach_send(viewer->link, viewer->farewell, value, -1);
}

/* We are outside the terminal's session, so job control does not keep us from reading it. */
bool viewer_is_in_background(const struct viewer *viewer)
{
	AUTO_FREE char *path = format("/proc/%d/stat", viewer->client);
	AUTO(buffer) text = { 0 };
	char group[16], foreground[16];

	if (!viewer->client || read_file(AT_FDCWD, path, 4096, &text) < 0)
		return false;
	return sscanf(strrchr(buffer_text(&text), ')') ?: "", ") %*s %*s %15s %*s %*s %15s", group,
		      foreground) == 2 &&
	       !streq(group, foreground);
}

void viewer_abandon(struct viewer *viewer, const struct recording *recording)
{
	AUTO(buffer) reset = { 0 };

	modes_add_reset(viewer_lags(viewer) ? NULL : &recording->modes, &reset);
	write_all(viewer->tty, reset.data, reset.len);
}

struct winsize viewers_smallest_size(const struct viewer *viewers, size_t count)
{
	struct winsize smallest = { 0 }, size;

	for (const struct viewer *viewer = viewers; viewer < viewers + count; viewer++) {
		if (!viewer_is_live(viewer) || ioctl(viewer->screen, TIOCGWINSZ, &size) < 0 ||
		    !size.ws_row || !size.ws_col)
			continue;
		if (!smallest.ws_row)
			smallest = size;
		smallest.ws_row = MIN(smallest.ws_row, size.ws_row);
		smallest.ws_col = MIN(smallest.ws_col, size.ws_col);
	}
	return smallest;
}

bool viewers_are_busy(const struct viewer *viewers, size_t count)
{
	bool busy = false;

	for (const struct viewer *viewer = viewers; viewer < viewers + count; viewer++) {
		if (!viewer_is_live(viewer) || viewer->behind)
			continue;
		if (viewer_backlog(viewer) < AMPLE_BACKLOG)
			return false;
		busy = true;
	}
	return busy;
}

void viewer_release(struct viewer *viewer)
{
	close_fd(&viewer->link);
	close_fd(&viewer->tty);
	buffer_release(&viewer->backlog);
	*viewer = VIEWER();
}
