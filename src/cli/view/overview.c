#include "cli/view/overview.h"

#include "session/util/quote.h"
#include "session/util/text.h"

const char *show_activity(const struct activity *activity, const struct usage *usage)
{
	return usage->paused ? "paused" : activity_name(activity->state);
}

char *show_lines(const struct summary *summary)
{
	if (!summary->added && !summary->removed)
		return xstrdup("");
	return format("+%zu -%zu", summary->added, summary->removed);
}

char *show_cpu(const struct usage *usage)
{
	return usage->pids ? format("%d%%", (int)usage->cpus) : xstrdup("");
}

char *show_command(const struct session *session)
{
	struct buffer out = { 0 };

	list_each (word, &session->command) {
		buffer_add_text(&out, out.len ? " " : "");
		buffer_add_shell_word(&out, *word);
	}
	return out.data ?: xstrdup("");
}

char *show_task(const struct session *session, const struct summary *summary)
{
	struct buffer out = { 0 };

	if (!summary->task)
		return show_command(session);
	buffer_add_visible(&out, summary->task, strlen(summary->task));
	for (char *space = out.data; (space = strpbrk(space, "\n\t"));)
		*space = ' ';
	return out.data;
}
