/* Other programs, and this one's place among them. */
#pragma once

#include "session/util/environment.h"
#include "session/util/io.h"

struct process {
	const char *const *argv; /* argv[0] is looked for by host_program() */
	const char *const *env;	 /* NULL for host_environment() */
	const char *cwd;	 /* NULL for ours */
	int in, out, errors;	 /* descriptors for its standard streams; -1 for ours */
	bool is_helper; /* it does a part of our work, so it has SIGHUP blocked if we have */
};

/* A struct process with these members. Its streams are -1 unless they are given. */
#define PROCESS(...) ((struct process){ .in = -1, .out = -1, .errors = -1, __VA_ARGS__ })

/* Returns its id. */
pid_t process_start(const struct process *process, struct error *err);
/* Returns the status as a shell would: the exit code, or 128 and the signal. */
int process_wait(pid_t pid);
int shell_status(int wait_status);

/*
 * Runs it to the end on `input`, which may be NULL for none, and returns its status. Its output
 * and its errors are appended to those buffers that are not NULL.
 */
int process_run(const struct process *process, const struct buffer *input, struct buffer *output,
		struct buffer *errors, struct error *err);

/* An unnamed file in memory that holds `bytes`, positioned at its start. */
int memory_file(const void *bytes, size_t len);

/* Closes every descriptor above 2 but those listed. */
void close_other_fds(const int *keep, size_t count);

/* For a fork that never execs: erases both from its memory, and takes that name in their place. */
void forget_arguments_and_environment(const char *title);

/* Deep trees need many descriptors. Programs that we start get the user's limit back. */
void raise_file_limit(void);
void restore_file_limit(void);

/* The path of this program. NULL if the file is gone, as after an upgrade. */
char *own_program(void);
/* $HOME, which must be absolute. NULL if it is not. */
const char *home_directory(void);
/* `name` under the directory in an XDG variable, or under its default below $HOME; or NULL. */
char *xdg_path(const char *variable, const char *fallback, const char *name);
