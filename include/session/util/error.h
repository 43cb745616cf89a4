/*
 * Errors are made where they happen, and printed once, by cli.
 *
 * A function that takes a struct error fills it in and returns -errno. Make the error with fail(),
 * refuse(), stop() or misuse(); callers may add to it with hint() and wrap(). A function that takes
 * no struct error returns only -errno, and its caller writes the message.
 */
#pragma once

#include "session/util/memory.h"

#include <errno.h>

enum exit_status {
	EXIT_STOPPED = 1, /* nothing was changed */
	EXIT_USAGE = 2,
	EXIT_FAILED = 125,
};

struct error {
	int code;
	enum exit_status status;
	char *message; /* lower case, no full stop; details go on indented lines */
	char *hint;    /* the next step, or NULL */
};

PRINTF(5, 6)
void error_set(struct error *err, int code, enum exit_status status, bool with_cause,
	       const char *template, ...);
PRINTF(2, 3) void error_add_hint(struct error *err, const char *template, ...);
PRINTF(2, 3) void error_add_context(struct error *err, const char *template, ...);
void error_release(struct error *err);

/* Inline, so that compilers and analysers can see that a failure is negative. */
static inline int error_result(const struct error *err)
{
	return err->code > 0 ? -err->code : -EIO;
}

#define error_make(err, code, status, with_cause, ...)                  \
	({                                                              \
		int code_ = (code);                                     \
		error_set(err, code_, status, with_cause, __VA_ARGS__); \
		error_result(err);                                      \
	})

/* A failure whose cause strerror(code) tells. */
#define fail(err, code, ...) error_make(err, code, EXIT_FAILED, true, __VA_ARGS__)
/* A failure whose message is the whole cause. */
#define refuse(err, code, ...) error_make(err, code, EXIT_FAILED, false, __VA_ARGS__)
/* Something for the user to decide, such as a conflict. Nothing was changed. */
#define stop(err, ...) error_make(err, ECANCELED, EXIT_STOPPED, false, __VA_ARGS__)
/* A wrong command line. */
#define misuse(err, ...) error_make(err, EINVAL, EXIT_USAGE, false, __VA_ARGS__)

/* These add to an error already made, and return it again. */
#define hint(err, ...) (error_add_hint(err, __VA_ARGS__), error_result(err))
#define wrap(err, ...) (error_add_context(err, __VA_ARGS__), error_result(err))

/* A system call's result in our convention. */
static inline int or_errno(long result)
{
	if (result >= 0)
		return (int)result;
	return errno > 0 ? -errno : -EIO;
}
