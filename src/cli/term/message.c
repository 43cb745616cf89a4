#include "session/cli/message.h"

#include "session/util/quote.h"

#include <stdio.h>

PRINTF(2, 0) static void say_line(const char *label, const char *template, va_list args)
{
	AUTO(buffer) text = { 0 };
	AUTO(buffer) visible = { 0 };

	buffer_vformat(&text, template, args);
	buffer_add_visible(&visible, text.data, text.len);
	fflush(stdout);
	fprintf(stderr, "%s: %s\n", label, visible.data);
}

void say(const char *template, ...)
{
	va_list args;

	va_start(args, template);
	say_line("session", template, args);
	va_end(args);
}

void say_hint(const char *template, ...)
{
	va_list args;

	va_start(args, template);
	say_line("hint", template, args);
	va_end(args);
}

void say_error(const struct error *err)
{
	say("%s", err->message);
	if (err->hint)
		say_hint("%s", err->hint);
}
