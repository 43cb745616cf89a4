/* The system calls that the tracer of `sudo` steps into, and what it does about each. */
#pragma once

#include "sandbox/namespaces.h"
#include "sandbox/sudo/ids.h"
#include "session/sandbox/calls.h"

struct traced_call;

/* A call at which a process is stopped. */
struct call {
	const struct traced_call *known;
	pid_t pid;
	uint64_t args[6];
	struct identity user; /* who runs the session, by the ids outside of `sudo` */
};

struct traced_call {
	const char *name;
	/* Runs once the kernel has answered, and returns the result to give. May be NULL. */
	int64_t (*correct)(const struct call *call, int64_t result);
	/* The file that it names. `path` is -1 where a descriptor alone does. */
	struct argument file;
	bool changes_file, no_follow;
	/* The positions of arguments, or 0 for none: the AT_* flags, and what `correct` works on.
	 */
	int at_flags, operand;
	enum id_kind kind;
	/* If `mask` is set, only calls that have one of its bits in `operand` are traced. */
	unsigned int mask;
};

extern const struct traced_call traced_calls[];
extern const size_t traced_call_count;

/* Runs before the kernel sees the call. */
void call_prepare(const struct call *call);
