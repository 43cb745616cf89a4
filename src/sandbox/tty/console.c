#include "sandbox/tty/console.h"

#include "session/util/quote.h"
#include "session/util/units.h"

#include <string.h>
#include <sys/param.h>

#define BLOCK_SIZE 65536
#define MAX_PENDING_INPUT (1 << 20)
#define DRAIN_ROUNDS 128 /* together they carry more than a pty holds */
#define STALL_MS 1000	 /* a terminal that takes nothing for this long is not waited for */
#define REDRAW_MS 1500	 /* Codex ignores a change of size that is undone sooner */

#define each_viewer(viewer, console)                                         \
	for (__typeof__(&(console)->viewers[0]) viewer = (console)->viewers; \
	     viewer < (console)->viewers + MAX_TERMINALS; viewer++)

static int64_t now(void)
{
	return clock_now(CLOCK_MONOTONIC) / 1000000;
}

static struct viewer *own_viewer(struct console *console)
{
	return console->viewers[0].state && console->viewers[0].link < 0 ? console->viewers : NULL;
}

/* The viewer that gets the queries, or NULL. */
static const struct viewer *answering_viewer(const struct console *console)
{
	const struct viewer *found = NULL;

	each_viewer (viewer, console)
		if (viewer_is_live(viewer) && !viewer->behind &&
		    (!found || viewer == console->typist))
			found = viewer;
	return found;
}

bool console_is_attended(const struct console *console)
{
	return answering_viewer(console);
}

void console_resize(struct console *console)
{
	struct winsize size = viewers_smallest_size(console->viewers, MAX_TERMINALS);
	const struct winsize *old = &console->recording.size;

	if (!size.ws_row)
		size = old->ws_row ? *old : (struct winsize){ .ws_row = 24, .ws_col = 80 };
	if (size.ws_row != old->ws_row || size.ws_col != old->ws_col) {
		recording_resize(&console->recording, size);
		console->redraw_until = 0;
	}
	size.ws_col -= console->redraw_until && size.ws_col > 1;
	ioctl(console->master, TIOCSWINSZ, &size);
}

/* The supervisor says more on its own terminal. */
static void show_pause(const struct console *console, struct viewer *viewer)
{
	static const char line[] =
		"\r\nsession: paused at a limit until there is room; the log tells more\r\n";

	if (console->paused && viewer->link >= 0)
		viewer_queue(viewer, line, strlen(line), now());
}

void console_set_paused(struct console *console, bool paused)
{
	if (console->paused == paused)
		return;
	console->paused = paused;
	each_viewer (viewer, console) {
		show_pause(console, viewer);
		/* A replay takes that line away again. */
		viewer->behind |= !paused && viewer->link >= 0 && viewer->state == VIEWER_SHOWING;
	}
}

/* Agents ignore a bare SIGWINCH. If a replay is not enough, only a change of size has them draw. */
static void bring_up_to_date(struct console *console, struct viewer *viewer)
{
	viewer_replay(viewer, &console->recording, now());
	show_pause(console, viewer);
	if (console->recording.inexact)
		console->redraw_until = now() + REDRAW_MS;
	console_resize(console);
}

void console_init(struct console *console)
{
	*console = (struct console){ .master = -1, .slave = -1, .dir = -1, .listener = -1 };
	each_viewer (viewer, console)
		*viewer = VIEWER();
	recording_begin(&console->recording, -1);
}

static int add_own_viewer(struct console *console, const struct terminal *own, char detach_key)
{
	struct viewer *viewer = console->typist = console->viewers;
	struct termios modes;
	int tty;

	/* In the background, the modes are those of whatever has the terminal now. */
	if (terminal_is_foreground(own->keyboard) && tcgetattr(own->keyboard, &modes) == 0)
		tcsetattr(console->slave, TCSANOW, &modes);
	*viewer = VIEWER(.state = VIEWER_SHOWING, .keyboard = own->keyboard, .screen = own->screen);
	if (console->dir < 0)
		return 0;
	viewer->detach_key = detach_key;
	tty = terminal_open();
	if (tty >= 0)
		viewer->keyboard = viewer->screen = viewer->tty = tty;
	else if (tty == -ENXIO || tty == -EIO) /* it was closed during the start */
		console_hang_up(console);
	else
		return tty;
	return 0;
}

int console_open(struct console *console, int master, const struct terminal *own, int dir,
		 char detach_key)
{
	struct termios modes;
	int r;

	console->master = master;
	console->dir = dir;
	console->slave = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (console->slave < 0 || tcgetattr(console->slave, &modes) < 0)
		return or_errno(-1);
	modes.c_iflag |= IUTF8;
	tcsetattr(console->slave, TCSANOW, &modes);
	recording_begin(&console->recording, dir);
	r = own->screen < 0 ? 0 : add_own_viewer(console, own, detach_key);
	if (r < 0)
		return r;
	console_resize(console);
	if (dir < 0)
		return 0;
	console->listener = local_listen(dir, ATTACH_SOCKET);
	return MIN(console->listener, 0);
}

static void write_input(struct console *console)
{
	struct buffer *input = &console->input;
	ssize_t len = input->len ? write(console->master, input->data, input->len) : 0;

	if (len <= 0)
		return;
	memmove(input->data, input->data + len, input->len - len);
	buffer_resize(input, input->len - len);
}

static void pass_token(struct console *console, const struct token *token,
		       const struct viewer *answering, int64_t time)
{
	const char *answer = answer_to(token, answering);
	enum route route = route_of(token);

	if (answer && console->input.len < MAX_PENDING_INPUT)
		buffer_add_text(&console->input, answer);
	if (route == ROUTE_NOWHERE)
		return;
	recording_add(&console->recording, token, route);
	if (console->dir >= 0)
		monitor_output(&console->monitor, token, time);
	each_viewer (viewer, console)
		if (route != ROUTE_ONE || viewer == answering)
			viewer_queue(viewer, token->bytes, token->len, time);
}

/* Returns whether there was any. */
static bool read_output(struct console *console)
{
	const struct viewer *answering = answering_viewer(console);
	char block[BLOCK_SIZE];
	ssize_t len = read(console->master, block, sizeof(block));
	int64_t time = now();
	struct token token;

	if (len <= 0)
		return false;
	for (const char *at = block; escape_next(&console->reader, &at, block + len, &token);)
		pass_token(console, &token, answering, time);
	write_input(console);
	each_viewer (viewer, console)
		viewer_write(viewer, time);
	recording_save(&console->recording);
	return true;
}

static void pass_keys(struct console *console, struct viewer *viewer, const char *bytes, size_t len)
{
	struct keys_seen seen =
		keys_filter(&viewer->keys, bytes, len, viewer->detach_key, &console->input);

	write_input(console);
	viewer->typed_suspend = seen.suspend;
	console->news.interrupted |= seen.interrupt && console->paused;
	console->typist = viewer;
	console->monitor.typed_at = now();
	console->news.woken = true;
	if (seen.detach)
		viewer_leave(viewer, &console->recording, ATTACH_DETACHED);
}

static void read_keys(struct console *console, struct viewer *viewer)
{
	char block[BLOCK_SIZE];
	int len;

	if (viewer->listens && viewer_is_in_background(viewer)) {
		viewer_leave(viewer, &console->recording, ATTACH_DETACHED);
		return;
	}
	len = viewer->listens ? or_errno(read(viewer->keyboard, block, sizeof(block))) : 0;
	if (len > 0)
		pass_keys(console, viewer, block, len);
	else if (len != -EAGAIN && len != -EINTR)
		viewer->broken = true;
}

static void drop(struct console *console, struct viewer *viewer)
{
	if (viewer == own_viewer(console)) {
		console->news.hung_up = viewer->broken;
		console->news.detached = !viewer->broken;
	}
	if (viewer == console->typist)
		console->typist = NULL;
	if (viewer->broken && viewer->tty >= 0)
		viewer_abandon(viewer, &console->recording);
	console->news.woken = true;
	viewer_release(viewer);
	console_resize(console);
}

void console_hang_up(struct console *console)
{
	struct viewer *own = own_viewer(console);

	if (!own)
		return;
	own->broken = true;
	drop(console, own);
}

static void read_message(struct console *console, struct viewer *viewer)
{
	struct attach_message message;
	int r = attach_receive(viewer->link, &message);
	AUTO_FD int tty = r < 0 ? -1 : message.terminal;

	if (r < 0) {
		viewer->broken = true;
	} else if (message.type == ATTACH_HELLO && viewer->state == VIEWER_JOINING) {
		viewer_join(viewer, take_fd(&tty), (char)message.value);
		console->typist = viewer;
		console->news.woken = true;
		bring_up_to_date(console, viewer);
	} else if (message.type == ATTACH_LEAVE && viewer->state == VIEWER_SHOWING) {
		viewer_leave(viewer, &console->recording, ATTACH_DETACHED);
	} else {
		console_resize(console);
	}
}

static void accept_client(struct console *console)
{
	AUTO_FD int link = accept4(console->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	struct viewer *own = own_viewer(console);

	if (link < 0)
		return;
	/* The own terminal is the shell's now, and the user has come back by another way. */
	if (own && own->state == VIEWER_SHOWING && !own->listens)
		drop(console, own);
	each_viewer (viewer, console) {
		if (viewer->state == VIEWER_UNUSED) {
			*viewer = VIEWER(.state = VIEWER_JOINING, .link = take_fd(&link),
					 .farewell = ATTACH_ENDED);
			return;
		}
	}
	attach_send(link, ATTACH_FULL, 0, -1);
}

/* Lets go of a terminal that has had its last output. */
static void see_off(struct console *console, struct viewer *viewer)
{
	if (viewer->link < 0) {
		drop(console, viewer);
		return;
	}
	viewer_see_off(viewer);
	console_resize(console);
}

/* When it will count as stalled, or INT64_MAX. A terminal that cannot be left is waited for. */
static int64_t stalls_at(const struct console *console, const struct viewer *viewer)
{
	bool owes = viewer->state == VIEWER_SHOWING && viewer_lags(viewer);

	return owes && console->dir >= 0 ? viewer->progress_at + STALL_MS : INT64_MAX;
}

int console_events(const struct console *console, struct pollfd events[CONSOLE_EVENTS])
{
	bool waits = viewers_are_busy(console->viewers, MAX_TERMINALS);
	int64_t deadline = monitor_deadline(&console->monitor);

	*events++ = (struct pollfd){ console->master, (short)((waits ? 0 : POLLIN) |
							      (console->input.len ? POLLOUT : 0)) };
	*events++ = (struct pollfd){ console->listener, POLLIN };
	each_viewer (viewer, console) {
		viewer_events(viewer, console->input.len < MAX_PENDING_INPUT, events);
		events += 3;
		if (!viewer->stalled)
			deadline = MIN(deadline, stalls_at(console, viewer));
	}
	if (console->redraw_until)
		deadline = MIN(deadline, console->redraw_until);
	return deadline == INT64_MAX ? -1 : (int)MAX(deadline - now(), 0);
}

static void step_viewer(struct console *console, struct viewer *viewer,
			const struct pollfd events[3])
{
	if (events[2].revents)
		read_message(console, viewer);
	else if (events[0].revents)
		read_keys(console, viewer);
	if (events[1].revents && viewer->behind)
		bring_up_to_date(console, viewer);
	if (events[1].revents)
		viewer_write(viewer, now());
	if (viewer->stalled != (now() >= stalls_at(console, viewer))) {
		viewer->stalled = !viewer->stalled;
		console_resize(console);
	}
	if (viewer->broken)
		drop(console, viewer);
	else if (viewer->state == VIEWER_LEAVING && !viewer_backlog(viewer))
		see_off(console, viewer);
}

void console_step(struct console *console, const struct pollfd events[CONSOLE_EVENTS])
{
	for (size_t i = 0; i < MAX_TERMINALS; i++)
		step_viewer(console, &console->viewers[i], events + 2 + 3 * i);
	if (events[1].revents)
		accept_client(console);
	if (events[0].revents & POLLOUT)
		write_input(console);
	if (events[0].revents & POLLIN)
		read_output(console);
	if (console->redraw_until && now() >= console->redraw_until) {
		console->redraw_until = 0;
		console_resize(console);
	}
	if (console->dir >= 0 &&
	    monitor_step(&console->monitor, console->dir, console->slave, now()))
		console->news.needs_user = true;
}

/* A writer that never stops cannot prolong this. */
static void drain(struct console *console)
{
	for (int i = 0; i < DRAIN_ROUNDS && read_output(console); i++)
		continue;
}

static bool client_typed_last(const struct console *console)
{
	return console->typist && console->typist->link >= 0;
}

/*
 * Returns whether all was written. A client that has stalled is given up. Our own terminal is
 * waited for, as any program would, unless the user has turned to another.
 */
static bool flush(struct console *console, struct viewer *viewer)
{
	bool patient = viewer->link < 0 && !client_typed_last(console);
	struct pollfd events[] = { { viewer->screen, POLLOUT, 0 },
				   { patient ? console->listener : -1, POLLIN, 0 } };

	while (viewer_lags(viewer) && !viewer->broken) {
		if (poll(events, ARRAY_SIZE(events), patient ? -1 : STALL_MS) >= 0 &&
		    !events[0].revents)
			return false;
		if (viewer->behind)
			viewer_replay(viewer, &console->recording, now());
		viewer_write(viewer, now());
	}
	return true;
}

void console_listen(struct console *console, const struct buffer *typed)
{
	struct viewer *own = own_viewer(console);

	if (!own || own->state != VIEWER_SHOWING)
		return;
	own->listens = typed;
	if (!typed) {
		drain(console);
		flush(console, own);
		return;
	}
	console_resize(console);
	if (typed->len)
		pass_keys(console, own, typed->data, typed->len);
}

bool console_suspend_client(struct console *console)
{
	struct viewer *typist = console->typist;

	if (!client_typed_last(console) || typist->state != VIEWER_SHOWING)
		return false;
	drain(console);
	viewer_leave(typist, &console->recording, ATTACH_SUSPENDED);
	return true;
}

bool console_tell(struct console *console, const char *text)
{
	AUTO(buffer) visible = { 0 };
	AUTO(buffer) line = { 0 };
	struct termios modes;
	bool prints_lines = tcgetattr(console->slave, &modes) == 0 && modes.c_lflag & ICANON;
	bool shown = false;

	buffer_add_visible(&visible, text, strlen(text));
	buffer_format(&line, prints_lines ? "session: %s\r\n" : "\033]9;session: %s\a",
		      buffer_text(&visible));
	each_viewer (viewer, console) {
		viewer_queue(viewer, line.data, line.len, now());
		shown |= viewer->state == VIEWER_SHOWING;
	}
	return shown;
}

static bool show_end(struct console *console, struct viewer *viewer)
{
	bool shown = flush(console, viewer);

	if (viewer->state == VIEWER_SHOWING)
		viewer_leave(viewer, &console->recording, ATTACH_ENDED);
	return shown && flush(console, viewer);
}

bool console_finish(struct console *console, struct attached *attached)
{
	struct viewer *own = own_viewer(console);
	bool own_is_alive;

	if (console->master < 0)
		return true;
	drain(console);
	own_is_alive = !own || show_end(console, own);
	attached->typed_last = client_typed_last(console);
	accept_client(console);
	each_viewer (viewer, console) {
		if (viewer->link < 0 || viewer->state == VIEWER_LEFT)
			continue;
		show_end(console, viewer);
		see_off(console, viewer);
		if (viewer->farewell != ATTACH_ENDED || viewer->broken)
			continue;
		attached->links[attached->len++] = take_fd(&viewer->link);
		if (viewer == console->typist)
			swap(&attached->links[0], &attached->links[attached->len - 1]);
	}
	return own_is_alive;
}

void console_release(struct console *console)
{
	if (console->dir >= 0)
		attach_remove_files(console->dir);
	each_viewer (viewer, console)
		viewer_release(viewer);
	close_fd(&console->listener);
	close_fd(&console->master);
	close_fd(&console->slave);
	buffer_release(&console->input);
	escape_reader_release(&console->reader);
	recording_release(&console->recording);
	console_init(console);
}
