#pragma once

/*
 * What `commit` asks on a terminal: whether to apply each held change.
 *
 * The questions come before the project is locked, since people take their time. An agent may go on
 * writing meanwhile, so a yes holds only for the bytes that were shown.
 */

#include "session/history/history.h"
#include "session/merge/changeset.h"
#include "session/ops/workspace.h"

/* All zeroes is no questions. It has the copies that a request's approvals point to. */
struct questions {
	struct session session;
	struct changeset changeset;
	struct selection selection; /* what would be applied without a question */
	struct history history;
	enum hash_kind hash;
	struct strings in_history; /* approved paths that only git commits have */
};

/* Adds the answers to `request`. Stops if the user quits. */
int ask_about_held(struct questions *questions, struct workspace *workspace, const char *name,
		   struct commit_request *request, struct error *err);

/* Under the lock: adds `in_history` too, unless the session has run since it was asked about. */
void questions_allow_history(const struct questions *questions, const struct session *session,
			     struct commit_request *request);

void questions_release(struct questions *questions);
