/* The command log as people and programs read it. */
#pragma once

#include "session/store/session.h"

/* Prints the entries from `*position` on, and advances it. */
int commands_show_log(const struct session *session, off_t *position, bool json, struct error *err);
