#include "session/util/notice.h"

static notice_handler *current_handler;

void set_notice_handler(notice_handler *handler)
{
	current_handler = handler;
}

PRINTF(2, 0) static void say_line(const char *label, const char *template, va_list args)
{
	AUTO(buffer) text = { 0 };

	buffer_vformat(&text, template, args);
	if (current_handler)
		current_handler(label, &text);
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
