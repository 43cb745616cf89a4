#include "ops/task.h"

#include "session/config/profile.h"
#include "session/util/text.h"

#include <jansson.h>

#define TASK_MAX 500
/* How far into the session's part of a history we look. */
#define HISTORY_MAX (256 << 10)

/* A history has a JSON object on each line. These members hold what the user typed. */
static const char *const prompt_members[] = { "display", "text" };

static char *cut_short(const char *text)
{
	size_t len = strnlen(text, TASK_MAX);

	while (len && (text[len] & 0xc0) == 0x80)
		len--;
	return xstrndup(text, len);
}

static char *prompt_in_line(const char *line)
{
	json_auto_t *entry = json_loads(line, 0, NULL);

	for (size_t i = 0; i < ARRAY_SIZE(prompt_members); i++) {
		const char *text = json_string_value(json_object_get(entry, prompt_members[i]));

		/* "/model" and "!ls" are commands to the agent's program. */
		if (text && !strchr("/!", *text))
			return cut_short(text);
	}
	return NULL;
}

static char *prompt_in_history(const struct change *change)
{
	AUTO_FD int fd = tree_open_file(change->new.root, change->new.path);
	AUTO_FREE char *added = xcalloc(HISTORY_MAX + 1, 1);
	char *prompt = NULL;

	if (fd < 0 || pread(fd, added, HISTORY_MAX, change->old.size) < 0)
		return NULL;
	for (char *rest = added, *line; !prompt && (line = strsep(&rest, "\n"));)
		prompt = prompt_in_line(line);
	return prompt;
}

/* Whether the word after this one is a value for it, and no prompt. */
static bool takes_value(const struct agent_resume *resume, const char *word)
{
	return *word == '-' && !streq(word, "--") && !strchr(word, '=') &&
	       !strings_contain(&resume->switches, word) &&
	       !strings_contain(&resume->dropped, word);
}

/* A single word may be a subcommand, so only a phrase counts as a prompt. */
static char *prompt_in_command(const struct strings *command, const struct settings *settings)
{
	const struct profile *profile = NULL;
	AUTO(error) unreadable = { 0 };

	if (command->len > 1 && settings->profiles)
		profiles_choose(settings->profiles, settings, command->at[0], &profile,
				&unreadable);
	for (size_t i = 1; profile && i < command->len; i++)
		if (strchr(command->at[i], ' ') && *command->at[i] != '-' &&
		    !takes_value(&profile->resume, command->at[i - 1]))
			return cut_short(command->at[i]);
	return NULL;
}

char *session_task(const struct changeset *changeset)
{
	list_each (tree, &changeset->trees) {
		list_each (change, &tree->changes) {
			bool is_history =
				change->class == CHANGE_APPEND && S_ISREG(change->new.mode);
			char *prompt = is_history ? prompt_in_history(change) : NULL;

			if (prompt)
				return prompt;
		}
	}
	return prompt_in_command(&changeset->session->command, changeset->settings);
}
