#include "cli/view/hint.h"

#include "session/history/history.h"
#include "session/run/resume.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static struct buffer directory_options;

void hints_add_directory(const char *dir)
{
	buffer_add_text(&directory_options, "-C ");
	buffer_add_shell_word(&directory_options, dir);
	buffer_add_text(&directory_options, " ");
}

/* The length of the words at `text` that begin a command with no -C, or 0. */
static size_t command_start(const char *text)
{
	static const char *const starts[] = { "'session ", "&& session ", "'git ", "&& git " };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		const char *rest = skip_prefix(text, starts[i]);

		if (rest && !skip_prefix(rest, "-C "))
			return rest - text;
	}
	return 0;
}

char *with_directory(const char *text)
{
	struct buffer out = { 0 };

	while (*text) {
		size_t len = command_start(text);

		buffer_add(&out, text, len ?: 1);
		text += len ?: 1;
		if (len)
			buffer_add_text(&out, buffer_text(&directory_options));
	}
	return out.data ?: xstrdup("");
}

void print_hint(FILE *out, const char *template, ...)
{
	AUTO(buffer) text = { 0 };
	AUTO_FREE char *shown = NULL;
	va_list args;

	va_start(args, template);
	buffer_vformat(&text, template, args);
	va_end(args);
	shown = with_directory(buffer_text(&text));
	fputs(shown, out);
}

const char *command_to_enter(const struct session *session, const struct settings *settings)
{
	return resume_takes_prompt(session, settings) ? "resume" : "exec";
}

int hint_at_entering(const struct session *session, const struct settings *settings,
		     struct error *err)
{
	AUTO_FREE char *task = NULL;

	if (err->code != ERROR_FIX_INSIDE || err->status != EXIT_STOPPED)
		return error_result(err);
	task = take(&err->hint);
	err->code = ECANCELED;
	return hint(err, "%s inside, with 'session %s %s'", task,
		    command_to_enter(session, settings), session->name);
}
