/* Merging logs, whose lines stand alone and are only ever added. */
#pragma once

#include "session/fs/version.h"

#define APPEND_MAX_SIZE (256 << 20)

/*
 * Gives `target`, and after it the lines of `session` that neither it nor `base` has. Returns
 * whether there are any, or -errno.
 */
int append_new_lines(const struct version *base, const struct version *target,
		     const struct version *session, struct buffer *merged);
