/*
 * The journal makes a commit or an undo all or nothing, even across a crash. The project's files,
 * git's refs and index, and the sessions' records change together or not at all.
 *
 * Call journal_begin(), then steps_add() for each plan and journal_save_session() for each session
 * that changes, then journal_run(). After a crash, the next command calls journal_recover().
 *
 * The directory "journal" gains its files in this order:
 *
 *   git                  the refs and index entries to change, if there are any
 *   entry, states/NAME   what it is about, and the sessions' next records
 *   accepted             the next record of a session that the commit ends, kept for undo
 *   steps                durable before anything is staged
 *   staged               durable, with all staged files, before anything is exchanged
 *   done                 made once every exchange is durable: the point of no return
 *
 * Recovery rolls back without "done", and finishes with it. A finished commit's directory
 * becomes its entry in the trash. The caller holds the project lock throughout.
 */
#pragma once

#include "session/journal/steps.h"

enum action {
	ACTION_COMMIT,
	ACTION_UNDO,
	ACTION_DISCARD, /* of some paths; it has an entry, but needs no journal */
};

const char *action_name(enum action action);

/* A tree's stack after a discard of paths. Its top layer is the one that put the paths back. */
struct revert {
	char *tree;
	struct stack stack;
};

/* A layer of a merge base that a commit put in the place of several. */
struct squash {
	struct id layer;
	struct stack parts;
};

/* The record "entry". */
struct entry {
	enum action action;
	char *session;
	struct id owner; /* the session's id, since it may come back under another name */
	bool ends_session;
	LIST(struct revert) reverts;
	char *undoes;	      /* an undo's entry in the trash */
	struct id displaced;  /* the layer that has what the steps replaced */
	struct stack stacked; /* the layers that it put on merge bases, for undo to take off */
	struct stack needed;  /* the other layers that undo reads */
	LIST(struct squash) squashes;
};

int entry_decode(struct entry *entry, struct record *record);
int entry_load(struct entry *entry, int dir);
int entry_save(const struct entry *entry, int dir, enum durability durability);
void entry_release(struct entry *entry);

struct journal {
	struct project *project;
	int dir;
	struct entry entry;
	struct steps steps;
	bool pending;	     /* begun, and not yet run */
	struct strings kept; /* after a failure; see steps_revert() */
	char *restored;	     /* the name under which an undo brought a session back */
};

int journal_begin(struct journal *journal, struct project *project, enum action action,
		  const char *session, struct error *err);
/*
 * Has the session's record replaced by what is in memory now, if the transaction succeeds. For a
 * session that the transaction ends, the record is only kept, for undo_reopen().
 */
int journal_save_session(struct journal *journal, const struct session *session, struct error *err);
/*
 * On failure all is rolled back. If even that fails, or the last steps do, the journal stays for
 * journal_recover(). -ESTALE means that the project changed since it was planned.
 */
int journal_run(struct journal *journal, struct error *err);
/* Rolls back one that was begun and not run. */
void journal_release(struct journal *journal);

struct recovery {
	bool needed, finished;
	enum action action;
	char *session;	     /* NULL if the journal did not get far enough to say */
	struct strings kept; /* see steps_revert() */
};

/* Needs no lock. */
bool journal_exists(const struct project *project);
int journal_recover(struct project *project, struct recovery *recovery, struct error *err);
void recovery_release(struct recovery *recovery);
