/*
 * Attaching a terminal to a run. The client makes its terminal raw, and passes the descriptor to
 * the supervisor, over a socket in the session's directory. The supervisor reads and writes the
 * terminal itself, so a key takes no longer than on the run's first terminal. The client only
 * reports changes of size, and waits to be told why it has its terminal back.
 */
#pragma once

#include "session/store/session.h"

#define MAX_TERMINALS 8

struct attach_outcome {
	bool ended; /* the run has; otherwise the user detached */
	int status; /* to exit with */
	bool asks;  /* the closing question is ours to ask */
};

/* Whether the session runs with a terminal. */
bool attach_is_possible(const struct session *session);
/* Lends our terminal to the session until the user detaches, or until the run has ended. */
int attach_terminal(const struct session *session, char detach_key, struct attach_outcome *outcome,
		    struct error *err);

/* The supervisor's side: the clients that saw the command end, and wait for the run's status. */
struct attached {
	int links[MAX_TERMINALS]; /* first that of the one who typed last */
	size_t len;
	bool typed_last; /* the first one did, and not the supervisor's own terminal */
	bool asks;	 /* set it to have the first one ask the closing question */
};

/* The links stay open until we exit, which tells the clients that the log is complete. */
void attached_finish(struct attached *attached, int status);
/* Removes from a session's directory the files that last only while it runs with a terminal. */
void attach_remove_files(int dir);
