#include "session/util/error.h"

#include "session/util/buffer.h"

#include <string.h>

/* Arguments may point into the error that they replace, so the text is made first. */
#define FORMAT_ARGUMENTS(buffer, template)              \
	do {                                            \
		va_list args;                           \
		va_start(args, template);               \
		buffer_vformat(buffer, template, args); \
		va_end(args);                           \
	} while (0)

void error_set(struct error *err, int code, enum exit_status status, bool with_cause,
	       const char *template, ...)
{
	struct buffer message = { 0 };

	FORMAT_ARGUMENTS(&message, template);
	if (with_cause)
		buffer_format(&message, ": %s", strerror(code));
	error_release(err);
	*err = (struct error){ .code = code, .status = status, .message = message.data };
}

void error_add_hint(struct error *err, const char *template, ...)
{
	struct buffer text = { 0 };

	FORMAT_ARGUMENTS(&text, template);
	free(err->hint);
	err->hint = text.data;
}

void error_add_context(struct error *err, const char *template, ...)
{
	struct buffer message = { 0 };

	FORMAT_ARGUMENTS(&message, template);
	buffer_format(&message, ": %s", err->message);
	free(err->message);
	err->message = message.data;
}

void error_release(struct error *err)
{
	free(err->message);
	free(err->hint);
	*err = (struct error){ 0 };
}
