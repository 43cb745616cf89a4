/* The user's terminal, which is raw while a command's pty stands in its place. */
#pragma once

#include "session/util/buffer.h"

#include <sys/types.h>
#include <termios.h>

struct terminal {
	int keyboard, screen; /* borrowed; -1 if there is no terminal */
	/* Whether output is all ours. In a pipeline, others write to the screen too. */
	bool exclusive;
	bool taken; /* it is raw, and what is typed goes to the pty */
	struct termios saved;
};

/* Whether we may read it and change its modes without being stopped. */
bool terminal_is_foreground(int fd);
/* Whether all three standard streams are our controlling terminal. */
bool terminal_is_interactive(void);
bool terminal_has_input(const struct terminal *terminal);
/* Opens the controlling terminal anew, so that it is non-blocking for us and not for the shell. */
int terminal_open(void);

/* Makes it raw, except in the background. Lines that were typed ahead go to `typed`, if given. */
void terminal_take(struct terminal *terminal, struct buffer *typed);
void terminal_give_back(struct terminal *terminal);

/* Sends a stop signal that we may have blocked, and returns when we are continued. */
void stop_with(pid_t whom, int number);
