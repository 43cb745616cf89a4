#pragma once

#include "session/git/object.h"
#include "session/ops/summary.h"

/*
 * The key of a summary of the stopped `session` as it is now. Of `summary`, only `repositories` is
 * read. Empty if the host's rules cannot be read.
 */
struct oid summary_key(const struct summary *summary, struct session *session,
		       struct summary_rules *rules);
