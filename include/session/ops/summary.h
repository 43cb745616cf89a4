/*
 * A session's work in a few numbers, for `list` and `top`. Making a summary reads all of the
 * session's changes, so the last one is stored in the session's directory, under a key.
 *
 * The key covers what the summary was made from: the session's record, and the rules by which
 * the host classifies changes. Only a run writes to a layer that a record names, and each run
 * starts by replacing the record. So the summary of a stopped session is true while its key
 * matches. That of a running session has no key.
 */
#pragma once

#include "session/config/profile.h"
#include "session/store/session.h"

#define SESSION_SUMMARY "summary"

/* A file or symlink that the session has changed. */
struct summary_file {
	const char *tree, *path; /* the tree's name, and the path below it */
	struct version old;	 /* only its mode, size and mtime */
};

struct summary {
	struct record record; /* owns the strings */
	const char *key;      /* "" if it is true only of the moment at which it was made */
	const char *problem;  /* why the changes cannot be read, or NULL; the rest is then empty */
	const char *branch;   /* or NULL */
	const char *task; /* what the agent was first asked to do, or NULL; may hold any bytes */
	size_t changes;	  /* ordinary, held and in worktrees */
	size_t in_worktrees;
	size_t outside;	       /* its files outside the project */
	size_t added, removed; /* lines, in all those changes */
	uint64_t size;	       /* of the layers that it does not share with its base */
	LIST(struct summary_file) files;
	LIST(const char *) repositories; /* their work trees, whose ignore rules count */
};

/* The host's rules, which are read once for all sessions of a project. Start with `settings`. */
struct summary_rules {
	const struct settings *settings;
	struct profiles profiles;
	bool is_read;
	uint64_t fingerprint;
	LIST(struct excludes) excludes;
};

void summary_rules_release(struct summary_rules *rules);

/* The true summary, which is made and stored if need be. */
void summary_load(struct summary *summary, struct session *session, struct summary_rules *rules);
/* The summary that was stored last, true or not. Returns whether there is one. */
bool summary_recall(struct summary *summary, const struct session *session);
void summary_release(struct summary *summary);
