/*
 * A command's pty, and the terminals that show it. All output passes the escape reader, and goes
 * where route.h says. All input passes keys.h.
 *
 * The supervisor's own terminal is the first viewer. If the console is attachable, others come and
 * go, and the own terminal may go too. Output then waits for the fastest terminal, but not for one
 * that has stalled, which catches up when it recovers. The pty has the size of the smallest
 * terminal that has not stalled.
 *
 *	console_open(), then in a loop console_events(), poll() and console_step()
 *	console_finish() and console_release()
 */
#pragma once

#include "sandbox/tty/monitor.h"
#include "sandbox/tty/viewer.h"
#include "session/sandbox/attach.h"
#include "session/sandbox/terminal.h"

#include <poll.h>

/* The pty and the listener, and for each viewer its keyboard, its screen and its link. */
#define CONSOLE_EVENTS (2 + 3 * MAX_TERMINALS)

/* What console_step() asks of the supervisor, which clears each flag. */
struct console_news {
	bool hung_up, detached; /* the own terminal has, and is no viewer any more */
	bool woken;		/* a user wants the command to go on, if it is suspended */
	bool interrupted;	/* a user has typed Ctrl-C during a pause */
	bool needs_user;
};

struct console {
	int master, slave; /* -1 if there is no pty */
	int dir;	   /* the session's if the console is attachable, else -1; borrowed */
	int listener;
	struct viewer viewers[MAX_TERMINALS];
	struct viewer *typist; /* who typed or attached last, and so answers queries; or NULL */
	struct buffer input;   /* that the pty has not taken yet */
	struct escape_reader reader;
	struct recording recording;
	struct monitor monitor;
	int64_t redraw_until; /* the pty is a column too narrow until then, or 0 */
	bool paused;
	struct console_news news;
};

/* No pty. */
void console_init(struct console *console);
/* Takes `master` over. `own` may have no screen. Given a `dir`, it must be our controlling one. */
int console_open(struct console *console, int master, const struct terminal *own, int dir,
		 char detach_key);
/* Starts to read the own keyboard, after `typed`. NULL stops that, and writes out all output. */
void console_listen(struct console *console, const struct buffer *typed);
void console_resize(struct console *console);
bool console_is_attended(const struct console *console);
/*
 * Shows a line of ours, as a notification if it would disturb what the command has drawn. Returns
 * false if there is no terminal to show it on.
 */
bool console_tell(struct console *console, const char *text);
/* During a pause at a limit, each client is shown why nothing moves. */
void console_set_paused(struct console *console, bool paused);
/* Gives the typist its terminal back if it is a client, and returns whether it is. */
bool console_suspend_client(struct console *console);
/* Drops the own terminal, which has hung up. */
void console_hang_up(struct console *console);

/* Returns the timeout for poll(). */
int console_events(const struct console *console, struct pollfd events[CONSOLE_EVENTS]);
void console_step(struct console *console, const struct pollfd events[CONSOLE_EVENTS]);

/*
 * Writes out the last output, resets each terminal, and moves the clients to `attached`.
 * Returns false if the own terminal has stalled, and the user has turned to another.
 */
bool console_finish(struct console *console, struct attached *attached);
/* Closes the pty, and leaves the console as console_init() does. */
void console_release(struct console *console);
