/*
 * The git module reads and updates repositories, and gives each session a private git directory. A
 * run calls freeze.h. A status asks queries.h. A commit reads commits with revisions.h, moves them
 * with replay.h, copies their objects with import.h, and changes refs and the index with update.h.
 *
 * This file runs the user's git on the host, with hooks and the file system monitor turned off.
 * Never run git on files that an agent wrote: a repository's config can run any program.
 */
#pragma once

#include "session/git/object.h"
#include "session/util/process.h"

/*
 * The start of a variable that turns hooks and the monitor off. Newer gits take hooks from the
 * config too, and these are the events that our commands have.
 */
#define NOTHING_RUNS                                                          \
	"GIT_CONFIG_PARAMETERS='core.hooksPath=/dev/null' 'core.fsmonitor=' " \
	"'hook.reference-transaction.enabled=false' 'hook.post-index-change.enabled=false' "

struct git {
	const char *dir; /* where it runs */
	/* NAME=VALUE. Our own variables that would lead git elsewhere are not passed on. */
	struct strings env;
	bool scratch;	 /* it writes only to objects and an index of ours, which need not last */
	bool unfiltered; /* it takes files as they are, whatever filter their attributes name */
	bool online;	 /* it talks to the user's remotes, and may ask for a password */
};

struct git git_copy(const struct git *git);
void git_set(struct git *git, const char *name, const char *value);
void git_release(struct git *git);

/* Make it with GIT_IO(). An empty one gives git no input, and drops its output. */
struct git_io {
	const struct buffer *input;
	struct buffer *output, *errors;
	int in, out;	  /* descriptors in place of the buffers, or -1 */
	bool minds_locks; /* a warning about a lock is an error: git could not remove it */
	bool may_say_no;  /* the status 1 is an answer, and is returned */
};

/* Any other status than 0 is an error, in git's words. */
int git_runv(const struct git *git, struct git_io io, const char *const *args, struct error *err);
#define git_run(git, io, err, ...) \
	git_runv(git, io, (const char *const[]){ __VA_ARGS__, NULL }, err)
#define GIT_IO(...) ((struct git_io){ .in = -1, .out = -1, __VA_ARGS__ })

/* Like git_run(), for a command that prints an object's id. */
int git_idv(const struct git *git, struct git_io io, const char *const *args, struct oid *id,
	    struct error *err);
#define git_id(git, io, id, err, ...) \
	git_idv(git, io, (const char *const[]){ __VA_ARGS__, NULL }, id, err)

/* Starts git with the arguments and streams of `process`, and returns its id. */
pid_t git_start(const struct git *git, struct process process, struct error *err);
/* Runs a shell script of ours, in which git behaves as above. */
int git_script(const struct git *git, struct git_io io, const char *script, struct error *err);
/* Runs a program of the user's, such as gh, for which git behaves as above. */
int git_run_program(const struct git *git, struct git_io io, const char *const *argv,
		    struct error *err);
/* Makes an error of what git wrote when it failed. */
int git_failure(const char *what, const struct buffer *complaints, struct error *err);

/* Takes the next field of git's output, which `end` ends, and which then ends with a NUL. */
struct fields {
	char *next, *limit;
};

struct fields fields_of(struct buffer *output);
char *fields_take(struct fields *fields, char end);
