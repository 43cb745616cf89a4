#include "ops/task.h"

#include "session/config/profile.h"
#include "session/util/text.h"

#include <jansson.h>

#define TASK_MAX 500
/* How far into the session's part of a history or a transcript we look. */
#define HISTORY_MAX (256 << 10)

static char *cut_short(const char *text)
{
	size_t len = strnlen(text, TASK_MAX);

	while (len && (text[len] & 0xc0) == 0x80)
		len--;
	return xstrndup(text, len);
}

/* Histories and transcripts have a JSON object on each line. These find what the user typed. */
typedef const char *prompt_finder(json_t *entry);

static const char *history_prompt(json_t *entry)
{
	return json_string_value(json_object_get(entry, "display")
					 ?: json_object_get(entry, "text"));
}

/* Claude Code wraps the user's turn in "message", Codex in "payload.item", and Gemini in nothing.
 */
static const char *transcript_prompt(json_t *entry)
{
	json_t *turn = json_object_get(json_object_get(entry, "payload"), "item") ?: entry;
	const char *type = json_string_value(json_object_get(turn, "type")) ?: "";
	json_t *content = json_object_get(json_object_get(turn, "message") ?: turn, "content");

	if (!streq(type, "user") && !streq(type, "UserMessage"))
		return NULL;
	return json_string_value(json_object_get(json_array_get(content, 0), "text") ?: content);
}

static char *prompt_in_line(const char *line, prompt_finder *find)
{
	json_auto_t *entry = json_loads(line, 0, NULL);
	const char *text = find(entry);

	/* "/model" and "!ls" are commands to the agent's program, and "<context>" is from it. */
	return text && !strchr("/!<", *text) ? cut_short(text) : NULL;
}

static char *prompt_in_file(const struct change *change, prompt_finder *find)
{
	AUTO_FD int fd = tree_open_file(change->new.root, change->new.path);
	AUTO_FREE char *added = xcalloc(HISTORY_MAX + 1, 1);
	char *prompt = NULL;

	if (fd < 0 || pread(fd, added, HISTORY_MAX, change->old.size) < 0)
		return NULL;
	for (char *rest = added, *line; !prompt && (line = strsep(&rest, "\n"));)
		prompt = prompt_in_line(line, find);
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

static char *prompt_in_class(const struct changeset *changeset, enum change_class class,
			     prompt_finder *find)
{
	list_each (tree, &changeset->trees) {
		list_each (change, &tree->changes) {
			bool has_entries = change->class == class && S_ISREG(change->new.mode) &&
					   has_suffix(change->path, ".jsonl");
			char *prompt = has_entries ? prompt_in_file(change, find) : NULL;

			if (prompt)
				return prompt;
		}
	}
	return NULL;
}

/* Transcripts come last, since they are long. */
char *session_task(const struct changeset *changeset)
{
	char *task = prompt_in_command(&changeset->session->command, changeset->settings);

	if (!task)
		task = prompt_in_class(changeset, CHANGE_APPEND, history_prompt);
	return task ?: prompt_in_class(changeset, CHANGE_STATE, transcript_prompt);
}
