/*
 * Attempts are the sessions that one `run --count` starts. They share one base, and each records
 * the ids of all. So a later session with the name of an attempt is never taken for that attempt.
 */
#pragma once

#include "session/store/session.h"

#define ATTEMPTS_MAX 100

/* Lists "STEM-1" to "STEM-COUNT", and refuses a name that is taken. A NULL stem is made up. */
int attempts_name(const struct project *project, const char *stem, size_t count,
		  struct strings *names, struct error *err);
/*
 * Copies `first`, a new session with the first of the names, under each other name, and saves them
 * all. The caller holds the project lock.
 */
int attempts_create(struct session *first, const struct strings *names, struct error *err);
/* The names of the other attempts that still exist. Refuses a session that is no attempt. */
int attempts_find_others(const struct session *session, struct strings *names, struct error *err);
