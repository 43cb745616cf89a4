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

/* All zeroes is no questions. It has the copies that a selection's approvals point to. */
struct questions {
	struct session session;
	struct changeset changeset;
	struct history history;
	enum hash_kind hash;
	struct strings in_history; /* approved paths that only git commits have */
};

/* Adds the answers to `selection`. Stops if the user quits. */
int ask_about_held(struct questions *questions, struct workspace *workspace, const char *name,
		   struct selection *selection, struct error *err);

/* Under the lock: adds `in_history` too, unless the session has run since it was asked about. */
void questions_allow_history(const struct questions *questions, const struct session *session,
			     struct selection *selection);

void questions_release(struct questions *questions);
