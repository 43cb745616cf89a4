#include "run/resume/command.h"

#include "session/util/text.h"

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1];
}

/* The agent's own arguments come after a launcher's, as in "npx -y @openai/codex exec". */
static size_t first_argument(const struct profile *profile, const struct strings *words)
{
	for (size_t i = 0; i < words->len; i++)
		if (strings_contain(&profile->commands, path_name(words->at[i])))
			return i + 1;
	return 1;
}

/* "--model" for "--model=big", and "-m" for "-mbig". */
static char *option_name(const char *word)
{
	return xstrndup(word, word[1] == '-' ? strcspn(word, "=") : 2);
}

/* The index after the option at `start` and its values. */
static size_t option_end(const struct agent_resume *resume, const struct strings *words,
			 size_t start, const char *name)
{
	size_t end = start + 1, most = strings_contain(&resume->lists, name) ? words->len : 1;

	if (!streq(words->at[start], name) || strings_contain(&resume->switches, name))
		return end;
	while (end < words->len && end - start <= most && !is_option(words->at[end]))
		end++;
	return end;
}

static void keep(struct agent_command *command, const struct strings *words, size_t from, size_t to)
{
	for (size_t i = from; i < to; i++)
		strings_add(&command->words, words->at[i]);
}

void agent_command_parse(struct agent_command *command, const struct profile *profile,
			 const struct strings *words)
{
	const struct agent_resume *resume = &profile->resume;
	size_t i = first_argument(profile, words), operands = 0;

	keep(command, words, 0, i);
	while (i < words->len && !streq(words->at[i], "--")) {
		const char *word = words->at[i];
		AUTO_FREE char *name = is_option(word) ? option_name(word) : NULL;
		size_t end = name ? option_end(resume, words, i, name) : i + 1;
		/* Only the first operand can be a subcommand, such as "exec". */
		bool headless =
			(name || !operands++) && strings_contain(&resume->headless, name ?: word);

		command->headless |= headless;
		if (name ? !strings_contain(&resume->dropped, name) : headless)
			keep(command, words, i, end);
		i = end;
	}
}

void agent_command_add(struct agent_command *command, const struct strings *template,
		       const char *placeholder, const char *value)
{
	list_each (word, template) {
		const char *place = strstr(*word, placeholder);

		if (place)
			strings_adopt(&command->words,
				      format("%.*s%s%s", (int)(place - *word), *word, value,
					     place + strlen(placeholder)));
		else
			strings_add(&command->words, *word);
	}
}

void agent_command_release(struct agent_command *command)
{
	strings_release(&command->words);
}
