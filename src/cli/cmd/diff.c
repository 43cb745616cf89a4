#include "cli/view/diff.h"
#include "cli/command.h"
#include "cli/term/output.h"
#include "cli/view/pathspec.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/param.h>

/* Whoever asks for colour means it for a terminal, however many pipes lie between. */
static int read_color(struct diff_options *options, const char *when, struct error *err)
{
	if (!when || streq(when, "auto"))
		return 0;
	options->for_people = streq(when, "always");
	if (!options->for_people && !streq(when, "never"))
		return misuse(err, "--color is always, never or auto, not '%s'", quote(when));
	output_set_color(options->for_people);
	return 0;
}

static int read_context(struct diff_options *options, const char *text, struct error *err)
{
	if (text && (!*text || text[strspn(text, "0123456789")]))
		return misuse(err, "--unified takes a number of lines, not '%s'", quote(text));
	options->context = text ? MIN(strtoul(text, NULL, 10), PATCH_MAX_LINES) : PATCH_CONTEXT;
	return 0;
}

static enum diff_form read_form(const struct arguments *args)
{
	if (arg_given(args, "stat"))
		return DIFF_STAT;
	if (arg_given(args, "numstat"))
		return DIFF_NUMSTAT;
	if (arg_given(args, "name-status"))
		return DIFF_NAME_STATUS;
	if (arg_given(args, "name-only"))
		return DIFF_NAME_ONLY;
	return arg_given(args, "tool") ? DIFF_TOOL : DIFF_PATCH;
}

static int cmd_diff(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	static const char *const forms[] = { "stat",	  "numstat", "name-status", "name-only",
					     "word-diff", "tool",    NULL };
	AUTO(diff_options) options = { .form = read_form(args) };
	int r = arg_exclusive(args, forms, err);

	if (r < 0)
		return r;
	r = read_color(&options, arg_given(args, "no-color") ? "never" : arg_value(args, "color"),
		       err);
	if (r < 0)
		return r;
	r = read_context(&options, arg_value(args, "unified"), err);
	if (r < 0)
		return r;
	options.tool = arg_value(args, "tool");
	options.ignored = arg_given(args, "ignored");
	options.reading.as_text = arg_given(args, "text");
	options.reading.ignores_space = arg_given(args, "ignore-all-space");
	options.by_word = arg_given(args, "word-diff");
	/* The shell would take the first file for the command. */
	if (options.tool && !options.tool[strspn(options.tool, " \t\n")])
		return misuse(err, "--tool needs a command");
	options.since = arg_value(args, "since");
	options.other = args->names.len == 2 ? arg_name(args, 0) : NULL;
	if (options.since && options.other)
		return misuse(err, "--since compares one session with itself, so name only one");
	r = workspace_find(workspace, err);
	if (r < 0)
		return r;
	pathspec_parse(workspace, &args->trailing, &options.paths);
	r = diff_show(workspace, arg_name(args, options.other ? 1 : 0), &options, err);
	return r > 0 ? arg_given(args, "exit-code") : r;
}

static const struct command_option options[] = {
	{ "since", 0, "CHECKPOINT", "show only what has changed since that checkpoint" },
	{ "stat", 0, NULL, "count the changed lines of each file" },
	{ "numstat", 0, NULL, "the same, as two numbers and a path on each line" },
	{ "name-only", 0, NULL, "list each path" },
	{ "name-status", 0, NULL, "list each path, after a letter for how it changed" },
	{ "tool", 0, "CMD", "run CMD on copies of the old and the new side of each file" },
	{ "unified", 'U', "LINES", "show so many unchanged lines around each change" },
	{ "ignore-all-space", 'w', NULL, "hide changes of white space, and say where" },
	{ "word-diff", 0, NULL, "mark the changed words, and not whole lines" },
	{ "ignored", 0, NULL, "show git-ignored files as the others are shown" },
	{ "text", 'a', NULL, "show files that look binary as text" },
	{ "color", 0, "always|never|auto", "when to use colour; auto means on a terminal" },
	{ "no-color", 0, NULL, "the same as --color never" },
	{ "exit-code", 0, NULL, "exit with 1 if anything differs" },
	{ 0 },
};

const struct command diff_command = {
	.name = "diff",
	.group = GROUP_MAIN,
	.summary = "show a session's changes as a patch, or compare two sessions",
	.operands = "[NAME [OTHER]] [-- PATH...]",
	.example = "session diff fix-login -- src",
	.options = options,
	.max_names = 2,
	.trailing = TRAILING_PATHS,
	.run = cmd_diff,
};
