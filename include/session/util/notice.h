/*
 * Messages for people that are no failure, such as a warning. Any module may have something to say,
 * but only cli prints: main() sets the handler that does.
 */
#pragma once

#include "session/util/buffer.h"
#include "session/util/error.h"

/* `label` is "session" or "hint". `text` may hold any bytes. */
typedef void notice_handler(const char *label, const struct buffer *text);

/* Until this is called, notices are dropped. */
void set_notice_handler(notice_handler *handler);

PRINTF(1, 2) void say(const char *template, ...);
/* The next step, as a command that works as it is printed. */
PRINTF(1, 2) void say_hint(const char *template, ...);
/* The error's message, and then its hint. */
void say_error(const struct error *err);
