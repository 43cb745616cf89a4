#include "cli/help.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>
#include <sys/param.h>

#define PAGE_WIDTH 80
/* An option that is longer gets its help on the next line. */
#define MAX_LABEL 26

static const char *const group_titles[] = {
	[GROUP_MAIN] = "Run an agent, then decide on its work",
	[GROUP_RUNNING] = "Look after running sessions",
	[GROUP_HISTORY] = "Move sessions through time",
	[GROUP_SETUP] = "Set up and maintain",
};

const struct command_option help_option = { "help", 'h', NULL, "show this help" };

/* Continues a line that has reached the column `indent`. */
static void print_wrapped(FILE *out, const char *text, int indent)
{
	for (int column = indent; *text; text += strspn(text, " ")) {
		int word = strcspn(text, " ");

		if (column > indent && column + 1 + word > PAGE_WIDTH)
			column = fprintf(out, "\n%*s", indent, "") - 1;
		column += fprintf(out, "%s%.*s", column > indent ? " " : "", word, text);
		text += word;
	}
	fputc('\n', out);
}

static void print_row(FILE *out, const char *label, int width, const char *text)
{
	if ((int)strlen(label) > width)
		fprintf(out, "  %s\n  %*s  ", label, width, "");
	else
		fprintf(out, "  %-*s  ", width, label);
	print_wrapped(out, text, width + 4);
}

void help_overview(FILE *out)
{
	int width = 0;

	for (const struct command *const *command = commands; *command; command++)
		width = MAX(width, (int)strlen((*command)->name));
	fputs("usage: session [-C DIR] COMMAND [ARGUMENT...]\n"
	      "       session --version | --help\n\n"
	      "Runs coding agents in a copy-on-write sandbox. The project changes only when\n"
	      "you commit.\n",
	      out);
	for (enum command_group group = 0; group < ARRAY_SIZE(group_titles); group++) {
		fprintf(out, "\n%s:\n", group_titles[group]);
		for (const struct command *const *command = commands; *command; command++)
			if ((*command)->group == group)
				print_row(out, (*command)->name, width, (*command)->summary);
	}
	fputs("\nStart with 'session run claude'. 'session help COMMAND' lists a command's\n"
	      "options, and 'man session' is the manual.\n",
	      out);
}

static char *option_label(const struct command_option *option)
{
	char letter[] = { '-', option->letter, ',', '\0' };

	return format("%3s --%s%s%s", option->letter ? letter : "", option->name,
		      option->value ? " " : "", option->value ?: "");
}

static void print_options(FILE *out, const struct command_option *options)
{
	AUTO(strings) labels = { 0 };
	size_t count = 0, width = 0;

	for (; options && options[count].name; count++)
		strings_adopt(&labels, option_label(&options[count]));
	strings_adopt(&labels, option_label(&help_option));
	list_each (label, &labels)
		if (strlen(*label) <= MAX_LABEL)
			width = MAX(width, strlen(*label));
	for (size_t i = 0; i <= count; i++)
		print_row(out, labels.at[i], width, i < count ? options[i].help : help_option.help);
}

static void print_examples(FILE *out, const char *lines)
{
	fprintf(out, "\nExample%s:\n", strchr(lines, '\n') ? "s" : "");
	for (const char *end; *lines; lines = end + !!*end) {
		end = strchrnul(lines, '\n');
		fprintf(out, "  %.*s\n", (int)(end - lines), lines);
	}
}

void help_usage(FILE *out, const struct command *command)
{
	AUTO_FREE char *sentence =
		format("%c%s.", toupper(command->summary[0]), command->summary + 1);
	const char *operands = command->operands ?: "";

	fprintf(out, "usage: session %s%s%s%s\n\n", command->name,
		command->options ? " [OPTION...]" : "", *operands ? " " : "", operands);
	print_wrapped(out, sentence, 0);
	fputs("\nOptions:\n", out);
	print_options(out, command->options);
	if (command->example)
		print_examples(out, command->example);
}

/* What other tools call our commands. No comparison of spellings would find these. */
static const struct {
	const char *word, *command;
} synonyms[] = {
	{ "apply", "commit" }, { "delete", "discard" }, { "kill", "stop" },
	{ "ls", "list" },      { "merge", "commit" },	{ "ps", "list" },
	{ "rebase", "sync" },  { "remove", "discard" }, { "revert", "undo" },
	{ "rm", "discard" },   { "show", "diff" },
};

static const char *synonym_of(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (streq(synonyms[i].word, word))
			return synonyms[i].command;
	return NULL;
}

const struct command *command_find(const char *name, struct error *err)
{
	AUTO(strings) names = { 0 };
	const char *nearest;

	for (const struct command *const *command = commands; *command; command++) {
		if (streq((*command)->name, name))
			return *command;
		strings_add(&names, (*command)->name);
	}
	nearest = synonym_of(name) ?: nearest_word(name, (const char *const *)names.at, names.len);
	misuse(err, "'%s' is not a command", quote(name));
	if (nearest)
		error_add_hint(err, "did you mean 'session %s'?", nearest);
	else
		error_add_hint(err,
			       "'session help' lists the commands; 'session run %s' runs a program",
			       quote(name));
	return NULL;
}
