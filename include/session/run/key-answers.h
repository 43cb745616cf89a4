/*
 * An agent may ask whether to use an API key, and list the key's last characters, its tail, under
 * the answer. In a session it sees a placeholder, so the lists are translated both ways. The host
 * and the store have the tails of keys, and the sandbox has those of their placeholders.
 *
 * Errors are ignored, since the agent then only asks again.
 */
#pragma once

#include "session/net/keeper.h"
#include "session/run/provision.h"

#include <jansson.h>

/* All zeroes is an empty one. */
struct key_answers {
	json_t *tails; /* each key's, under the one that the agent sees */
	json_t *given; /* the lists that the run began with, under their members */
};

/*
 * Writes what the user has answered, on the host or in a session, into the agent's JSON file. Call
 * it before the sandbox is built, while `env` still has the keys.
 */
void key_answers_give(struct key_answers *answers, const struct provision *provision,
		      const struct session *session, const struct kept_keys *kept,
		      const struct strings *env);
/* After that run, saves what it changed for later sessions. */
void key_answers_collect(const struct key_answers *answers, const struct provision *provision,
			 const struct session *session);
void key_answers_release(struct key_answers *answers);
