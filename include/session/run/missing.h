/*
 * The parts of the user's set-up that a sandbox lacks. Whoever leaves one out records it here, and
 * prints nothing: a session names them once, tells the agent, and `session config` lists them all.
 */
#pragma once

#include "session/util/list.h"

struct provision;
struct session;

struct missing_part {
	char *what;
	char *fix;	/* NULL if nothing brings it in */
	bool is_urgent; /* named before the others, and at every run */
};

struct missing {
	LIST_OF(struct missing_part);
};

/*
 * Records one part, unless it is recorded already. The template makes a clause that stands alone,
 * such as "the MCP server 'github' lacks GITHUB_TOKEN", and holds no secret. `fix` is a whole
 * command, or a line for the user's settings such as "env = GITHUB_TOKEN", without quotes around
 * it. The result lasts until the next call.
 */
PRINTF(3, 4)
struct missing_part *missing_add(const struct provision *provision, const char *fix,
				 const char *template, ...);

/* Whether the part's fix is a line for the settings, and not a command. */
bool missing_fix_is_setting(const struct missing_part *part);

/* Of the parts that are news in this session, names one with its fix, and counts the others. */
void missing_announce(const struct provision *provision, const struct session *session);

void missing_free(struct missing *missing);
