/* The end of what a session's command has printed, whether or not it still runs. */
#pragma once

#include "session/store/session.h"

/*
 * Appends at most `max_lines` printable lines, from TERMINAL_LOG if the last run had a terminal,
 * else from OUTPUT_LOG. A run whose output was piped has neither.
 */
void recent_output(const struct session *session, size_t max_lines, struct strings *lines);
