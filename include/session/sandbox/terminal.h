/* The user's terminal, and the pty that the command gets in its place. */
#pragma once

#include "session/sandbox/pump.h"

#include <termios.h>

struct terminal {
	int keyboard, screen; /* the user's, borrowed */
	int master, slave;    /* -1 if there is no terminal */
	/* Whether output is all ours. In a pipeline, others write to the screen too. */
	bool exclusive;
	bool taken; /* it is raw, and what is typed goes to the pty */
	struct termios saved;
	struct pump typed, shown;
};

/* Takes `master` over, and gives the pty the modes and size of the user's terminal. */
int terminal_attach(struct terminal *terminal, int master);
void terminal_resize(const struct terminal *terminal);
/* Whether we may read it and change its modes without being stopped. */
bool terminal_is_foreground(int fd);
bool terminal_has_input(const struct terminal *terminal);

/* Puts the user's terminal in raw mode and starts to copy input. Does nothing in the background. */
void terminal_take(struct terminal *terminal);
void terminal_give_back(struct terminal *terminal);
/* Flushes the remaining output, restores the user's terminal, and closes the pty. */
void terminal_release(struct terminal *terminal);
