/* One terminal that shows a console, with the output that it has not taken yet. */
#pragma once

#include "sandbox/tty/keys.h"
#include "sandbox/tty/protocol.h"
#include "sandbox/tty/recording.h"

#include <poll.h>

enum viewer_state {
	VIEWER_UNUSED,
	VIEWER_JOINING, /* a client has connected, and its terminal is to come */
	VIEWER_SHOWING,
	VIEWER_LEAVING, /* its last output is on its way */
	VIEWER_LEFT,	/* the terminal is the client's again, and the link is still open */
};

struct viewer {
	enum viewer_state state;
	int link;	      /* to the client; -1 for the supervisor's own terminal */
	pid_t client;	      /* or 0 */
	int keyboard, screen; /* borrowed, unless they are `tty` */
	int tty;	      /* non-blocking; or -1 */
	bool listens;	      /* to the keyboard */
	bool broken;	      /* the terminal has hung up */
	char detach_key;
	struct key_filter keys;
	bool typed_suspend; /* in its latest input */
	enum attach_type farewell;

	struct buffer backlog;
	size_t sent;
	int64_t progress_at; /* when it last took output, or had none to take; in milliseconds */
	bool stalled;	     /* it has taken none for a while */
	bool behind;	     /* output was dropped, so it needs a replay */
};

#define VIEWER(...) \
	((struct viewer){ .link = -1, .keyboard = -1, .screen = -1, .tty = -1, __VA_ARGS__ })

/* Whether it shows the console, and has not stalled. */
bool viewer_is_live(const struct viewer *viewer);
size_t viewer_backlog(const struct viewer *viewer);
/* Whether there is output that it has not taken. */
bool viewer_lags(const struct viewer *viewer);
/* For its keyboard, its screen and its link. */
void viewer_events(const struct viewer *viewer, bool wants_keys, struct pollfd events[3]);
/* Takes a client's terminal over. */
void viewer_join(struct viewer *viewer, int tty, char detach_key);
/* Queues output. Past a limit, all is dropped and the viewer is `behind`. */
void viewer_queue(struct viewer *viewer, const char *bytes, size_t len, int64_t now);
/* Writes what the terminal takes. */
void viewer_write(struct viewer *viewer, int64_t now);
/* Queues the recording, after scrolling away what the terminal shows now. */
void viewer_replay(struct viewer *viewer, const struct recording *recording, int64_t now);
/* Queues what resets the terminal. No more output follows. */
void viewer_leave(struct viewer *viewer, const struct recording *recording, enum attach_type why);
/* Gives the client its terminal back, and tells it why. */
void viewer_see_off(struct viewer *viewer);
/* Whether the client's shell has taken the terminal back, as it does from a job that is stopped. */
bool viewer_is_in_background(const struct viewer *viewer);
/* Resets a terminal that is cut off but may still be there, if that takes no waiting. */
void viewer_abandon(struct viewer *viewer, const struct recording *recording);
void viewer_release(struct viewer *viewer);

/* Of those that are live. All zeroes if none has a size. */
struct winsize viewers_smallest_size(const struct viewer *viewers, size_t count);
/* Whether output should wait, because even the fastest that is live has enough to do. */
bool viewers_are_busy(const struct viewer *viewers, size_t count);
