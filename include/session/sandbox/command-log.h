/*
 * The command log: a line for each program that a session has started. Init writes it, through a
 * descriptor that no command has. Secrets are masked before they reach the file.
 */
#pragma once

#include "session/util/buffer.h"
#include "session/util/list.h"

#include <sys/types.h>

#define COMMAND_LOG "commands.log"
/* The log keeps its first bytes and its last. What lay between them becomes a hole in the file. */
#define COMMAND_LOG_HEAD (64 << 20)
#define COMMAND_LOG_TAIL (16 << 20)
/* The bytes of one command's arguments that are kept. */
#define COMMAND_ARGUMENTS_MAX (16 << 10)

enum command_outcome {
	COMMAND_STARTED,
	COMMAND_DENIED,	    /* by the setting 'deny-program' */
	COMMAND_UNREADABLE, /* the caller's memory is closed to others; `program` is the caller */
	/* These stand for programs that are not on record, and have only a time. */
	COMMAND_LOG_FULL,
	COMMAND_UNWATCHED, /* a run in which the log was off, or an outer sandbox prevented it */
	COMMAND_LOST,	   /* the log could not be written, as on a full disk */
	COMMAND_OUTCOME_COUNT,
};

/* The agent chose the texts, so quote them. */
struct command_entry {
	int64_t time; /* milliseconds since 1970 */
	enum command_outcome outcome;
	pid_t pid; /* in the sandbox */
	const char *directory, *program;
	struct strings arguments; /* from argv[0] on */
	bool truncated;		  /* there were more */
};

/* "started", "denied" and so on. */
const char *command_outcome_name(enum command_outcome outcome);
/* Adds the arguments as a shell would read them, or what the outcome means. It is safe to show. */
void command_describe(const struct command_entry *entry, struct buffer *out);

/* Opens the log in a session's directory for command_log_add(). */
int command_log_open(int dir);
/* Sets the time itself. Several processes may add at once. */
void command_log_add(int log, const struct command_entry *entry);

/*
 * Visits the whole lines from `*position` on, and advances it. A missing log is empty. An entry
 * lasts only for its visit.
 */
int command_log_read(int dir, off_t *position,
		     void (*visit)(const struct command_entry *, void *context), void *context);
/* A position from which command_log_read() gives the entries in about the last `bytes`. */
off_t command_log_tail(int dir, off_t bytes);
