/* Running a program on files that an agent wrote, where it can do no harm. */
#pragma once

#include "session/sandbox/mounts.h"
#include "session/util/process.h"

/*
 * process_run(), but in a sandbox of its own that has the system's mounts, `mounts`, and no
 * network. A NULL environment is an empty one, and a NULL directory is "/". The descriptors in
 * `process` are handed over as they are, so they should be pipes or files in memory; a stream with
 * neither a descriptor nor a buffer leads nowhere. Every process is dead when it returns.
 */
int sandbox_run(const struct store *store, const struct mounts *mounts,
		const struct process *process, const struct buffer *input, struct buffer *output,
		struct buffer *errors, struct error *err);
