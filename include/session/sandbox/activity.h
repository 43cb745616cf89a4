/*
 * What a session's agent is doing. The supervisor learns that from the agent's terminal, and keeps
 * it in a small file of the session's directory, which it replaces when the activity changes.
 */
#pragma once

#include "session/store/session.h"

#define ACTIVITY_FILE "activity"

enum activity_state {
	ACTIVITY_WORKING,
	ACTIVITY_WAITING, /* for input */
	ACTIVITY_DONE,	  /* with its turn, or for good */
	ACTIVITY_FAILED,
	ACTIVITY_STOPPED, /* by the user, whatever the status */
};

struct activity {
	enum activity_state state;
	int64_t since;	   /* in seconds; 0 if that is not known */
	char message[256]; /* the agent's question, as one printable line; often empty */
};

/*
 * A session that ended by itself is done or has failed, by its status. One that runs without a
 * terminal cannot ask anything, so it is working.
 */
struct activity activity_read(const struct session *session);
/* Done or failed, for a session that does not run. */
enum activity_state activity_by_status(const struct session *session);
const char *activity_name(enum activity_state state);
void activity_write(const struct activity *activity, int dir);
