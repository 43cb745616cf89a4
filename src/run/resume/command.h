/* Rewriting an agent's command line, so that it goes on with a conversation. */
#pragma once

#include "session/config/profile.h"

/* An earlier command line, without its prompt and without its choice of a conversation. */
struct agent_command {
	struct strings words;
	bool headless; /* it answers one prompt and exits */
};

void agent_command_parse(struct agent_command *command, const struct profile *profile,
			 const struct strings *words);
/* Appends a template of the profile, with `value` in place of `placeholder`. */
void agent_command_add(struct agent_command *command, const struct strings *template,
		       const char *placeholder, const char *value);
void agent_command_release(struct agent_command *command);
