#include "cli/view/command-log.h"

#include "cli/term/json.h"
#include "session/sandbox/command-log.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <stdio.h>

/* A directory in the project is shown from the project's top. */
static void print_text(const struct command_entry *entry, void *project)
{
	const char *inside = path_within(entry->directory, project);
	AUTO(buffer) text = { 0 };

	if (*entry->directory) {
		buffer_add_quoted(&text, inside ? (*inside ? inside : ".") : entry->directory);
		buffer_add_text(&text, " $ ");
	}
	command_describe(entry, &text);
	printf("%s %s\n", show_time(entry->time).text, buffer_text(&text));
}

static json_t *text_or_null(const char *text)
{
	return json_from_text(*text ? text : NULL);
}

static void print_json(const struct command_entry *entry, UNUSED void *project)
{
	json_print(json_pack("{sI ss so so so sb}", "time_ms", (json_int_t)entry->time, "outcome",
			     command_outcome_name(entry->outcome), "directory",
			     text_or_null(entry->directory), "program",
			     text_or_null(entry->program), "arguments",
			     json_from_strings(&entry->arguments), "truncated", entry->truncated));
}

int commands_show_log(const struct session *session, off_t *position, bool json, struct error *err)
{
	int r = command_log_read(session->dir, position, json ? print_json : print_text,
				 (void *)session->project->path);

	return r < 0 ? fail(err, -r, "cannot read the command log of '%s'", session->name) : 0;
}
