#include "cli/completion.h"

#include "cli/help.h"
#include "cli/view/outside.h"
#include "session/config/keys.h"
#include "session/util/io.h"
#include "session/util/text.h"

#include <glob.h>

struct line {
	struct workspace *workspace;
	const struct strings *words;
	size_t next;
	const char *typed;
	int kept; /* how much of it is "--option=", which goes before each candidate */
};

static bool at_last(const struct line *line)
{
	return line->next + 1 == line->words->len;
}

static void offer(const struct line *line, const char *candidate, const char *description)
{
	if (skip_prefix(candidate, line->typed + line->kept))
		printf("%.*s%s%s%s\n", line->kept, line->typed, candidate, description ? "\t" : "",
		       description ?: "");
}

static void offer_commands(const struct line *line)
{
	for (const struct command *const *command = commands; *command; command++)
		offer(line, (*command)->name, (*command)->summary);
}

static void offer_option(const struct line *line, const struct command_option *option)
{
	AUTO_FREE char *word = format("--%s", option->name);

	offer(line, word, option->help);
}

/* Not workspace_open(): a commit that is recovered must be reported, and here nobody would see it.
 */
static void find_sessions(struct workspace *workspace, struct strings *names)
{
	AUTO(error) err = { 0 };

	if (workspace_find(workspace, &err) >= 0 && store_open(&workspace->store, &err) >= 0 &&
	    project_open(&workspace->project, &workspace->store, workspace->root, &err) >= 0)
		session_names(&workspace->project, names, &err);
}

static void offer_sessions(const struct line *line)
{
	AUTO(strings) names = { 0 };

	find_sessions(line->workspace, &names);
	list_each (name, &names)
		offer(line, *name, NULL);
}

/* The shells insert a candidate as it is, so one that would need quotes is left out. */
static void offer_session_path(const struct line *line, const char *name, const char *path)
{
	AUTO(buffer) word = { 0 };

	buffer_add_session_path(&word, name, path);
	if (!strchr(word.data, '\''))
		offer(line, word.data, NULL);
}

/* What the session has written: outside the project, and below the current directory. */
static void offer_written(const struct line *line, const char *name)
{
	struct workspace *workspace = line->workspace;
	AUTO(session) session = { 0 };
	AUTO(outside) outside = { 0 };
	AUTO(error) err = { 0 };
	AUTO(changeset) changeset = { 0 };

	if (session_open(&session, &workspace->project, name, &err) < 0 ||
	    changeset_load(&changeset, &session, workspace->settings, &err) < 0 ||
	    outside_list(&outside, &session, workspace->settings, &err) < 0)
		return;
	list_each (row, &outside)
		offer_session_path(line, name, row->path);
	list_each (tree, &changeset.trees) {
		list_each (change, &tree->changes) {
			AUTO_FREE char *path = path_join(tree->tree->path, change->path);
			const char *near = path_within(path, workspace->cwd);

			if (near && has_content(&change->new) && !change->ignored_dir)
				offer_session_path(line, name, near);
		}
	}
}

/* An operand of cp is taken for a path of the host, unless it begins as a session's name does. */
static void offer_sources(const struct line *line)
{
	AUTO_FREE char *pattern = format("%s*", line->typed);
	AUTO(strings) names = { 0 };
	bool in_session = false;
	glob_t files;

	if (*line->typed && glob(pattern, GLOB_NOSORT, NULL, &files) == 0)
		globfree(&files);
	else if (*line->typed)
		find_sessions(line->workspace, &names);
	list_each (name, &names) {
		AUTO_FREE char *start = format("%s:", *name);

		if (!skip_prefix(start, line->typed) && !skip_prefix(line->typed, start))
			continue;
		in_session = true;
		offer_written(line, *name);
	}
	if (!in_session)
		puts(":files");
}

/* `kind` is a word of the usage text, such as NAME or a|b. */
static void offer_values(const struct line *line, const char *kind)
{
	AUTO_FREE char *copy = xstrdup(kind);

	if (streq(kind, "NAME"))
		offer_sessions(line);
	else if (streq(kind, "COMMAND"))
		offer_commands(line);
	else if (streq(kind, "SOURCE"))
		offer_sources(line);
	else if (streq(kind, "PATH"))
		puts(":files");
	else if (streq(kind, "CMD") && !line->kept)
		printf(":command %zu\n", line->words->len);
	else if (strchr(kind, '|'))
		for (char *rest = copy; rest;)
			offer(line, strsep(&rest, "|"), NULL);
}

/* Only the first operand names something that exists, unless it may be repeated. */
static void offer_operands(const struct line *line, const struct command *command, size_t given)
{
	const char *first = (command->operands ?: "") + strspn(command->operands ?: "", "[");
	AUTO_FREE char *kind = xstrndup(first, strcspn(first, ".] "));

	if (given < command->max_names && (!given || first[strlen(kind)] == '.'))
		offer_values(line, kind);
}

/* The option that `word` names, if it takes a value. */
static const struct command_option *valued_option(const struct command *command, const char *word,
						  size_t len)
{
	for (const struct command_option *option = command->options; option && option->name;
	     option++) {
		bool is_long = word[1] == '-' && len == strlen(option->name) + 2 &&
			       skip_prefix(word + 2, option->name);

		if (option->value &&
		    (is_long || (word[1] != '-' && word[len - 1] == option->letter)))
			return option;
	}
	return NULL;
}

static void complete_option(struct line *line, const struct command *command)
{
	size_t len = strcspn(line->typed, "=");
	const struct command_option *option = valued_option(command, line->typed, len);

	if (line->typed[len] && option) {
		line->kept = len + 1;
		offer_values(line, option->value);
		return;
	}
	for (option = command->options; option && option->name; option++)
		offer_option(line, option);
	offer_option(line, &help_option);
}

static void complete_trailing(const struct line *line, const struct command *command)
{
	if (command->trailing == TRAILING_PATHS)
		puts(":files");
	else
		printf(":command %zu\n", line->next + 1);
}

/* Follows arguments_parse(), which cannot be asked about a line that is unfinished. */
static void complete_arguments(struct line *line, const struct command *command)
{
	const struct command_option *pending = NULL;
	size_t names = 0;

	for (;; line->next++) {
		const char *word = line->words->at[line->next];
		bool is_operand = !pending && *word != '-';

		if (is_operand && command->trailing == TRAILING_COMMAND &&
		    names == command->max_names)
			return complete_trailing(line, command);
		if (at_last(line))
			break;
		if (!pending && streq(word, "--") && command->trailing) {
			line->next++;
			return complete_trailing(line, command);
		}
		names += is_operand;
		pending = pending || is_operand ? NULL : valued_option(command, word, strlen(word));
	}
	if (pending)
		offer_values(line, pending->value);
	else if (*line->typed == '-')
		complete_option(line, command);
	else
		offer_operands(line, command, names);
}

/* The shell has expanded nothing yet. */
static int change_directory(const char *word, struct error *err)
{
	AUTO_FREE char *cwd = getcwd(NULL, 0), *path = NULL;
	int r = expand_path(word, cwd ?: "/", &path, err);

	if (r < 0)
		return r;
	return chdir(path);
}

void complete(struct workspace *workspace, const struct strings *words)
{
	struct line line = { workspace, words, .typed = words->at[words->len - 1] };
	const struct command *command;
	AUTO(error) err = { 0 };

	for (; !at_last(&line) && streq(words->at[line.next], "-C"); line.next++) {
		line.next++;
		if (at_last(&line))
			puts(":directories");
		if (at_last(&line) || change_directory(words->at[line.next], &err) < 0)
			return;
	}
	if (at_last(&line) && *line.typed == '-') {
		offer(&line, "-C", "work as if started in that directory");
		offer(&line, "--version", "show the version");
		offer_option(&line, &help_option);
	} else if (at_last(&line)) {
		offer_commands(&line);
	} else if ((command = command_find(words->at[line.next++], &err))) {
		complete_arguments(&line, command);
	}
}
