#include "cli/command.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <getopt.h>

/* getopt's code for an operand, and ours for the option at an index. */
#define OPERAND 1
#define LONG_OPTION 256

struct grammar {
	LIST(struct option) long_options;
	struct buffer letters;
};

static void grammar_release(struct grammar *grammar)
{
	free(grammar->long_options.at);
	buffer_release(&grammar->letters);
}

static void grammar_build(struct grammar *grammar, const struct command_option *options)
{
	buffer_add_text(&grammar->letters, "-:h");
	*list_push(&grammar->long_options) = (struct option){ .name = "help", .val = 'h' };
	for (int i = 0; options && options[i].name; i++) {
		*list_push(&grammar->long_options) = (struct option){
			.name = options[i].name,
			.has_arg = options[i].value ? required_argument : no_argument,
			.val = LONG_OPTION + i,
		};
		if (options[i].letter)
			buffer_format(&grammar->letters, "%c%s", options[i].letter,
				      options[i].value ? ":" : "");
	}
}

static const struct command_option *option_for(const struct command *command, int code)
{
	for (int i = 0; command->options && command->options[i].name; i++)
		if (code == LONG_OPTION + i || (code && code == command->options[i].letter))
			return &command->options[i];
	return NULL;
}

/* getopt would read "--all" as "--allow", so a long option is known only by its whole name. */
static int check_long_option(const struct command *command, const char *word, struct error *err)
{
	AUTO_FREE char *given = xstrndup(word, strcspn(word, "="));
	AUTO(strings) names = { 0 };
	const char *nearest;

	strings_add(&names, "--help");
	for (const struct command_option *option = command->options; option && option->name;
	     option++)
		strings_adopt(&names, format("--%s", option->name));
	if (strings_contain(&names, given))
		return 0;
	nearest = nearest_word(given, (const char *const *)names.at, names.len);
	misuse(err, "'%s' has no option %s", command->name, quote(given));
	return nearest ? hint(err, "did you mean %s?", nearest) : error_result(err);
}

static int bad_option(const struct command *command, struct error *err)
{
	const struct command_option *known = option_for(command, optopt);

	if (!known)
		return misuse(err, "'%s' has no option -%c", command->name, optopt);
	if (known->value)
		return misuse(err, "--%s needs %s", known->name, known->value);
	return misuse(err, "--%s takes no value", known->name);
}

static int check_operands(const struct arguments *args, const struct command *command,
			  struct error *err)
{
	if (args->names.len < command->min_names)
		return misuse(err, "usage: session %s %s", command->name, command->operands);
	if (args->names.len <= command->max_names)
		return 0;
	misuse(err, "unexpected argument '%s'", quote(args->names.at[command->max_names]));
	if (command->trailing == TRAILING_PATHS)
		return hint(err, "paths go after '--': session %s %s", command->name,
			    command->operands);
	return error_result(err);
}

int arguments_parse(struct arguments *args, const struct command *command, int argc, char **argv,
		    struct error *err)
{
	AUTO(grammar) grammar = { 0 };

	grammar_build(&grammar, command->options);
	optind = 0;
	for (;;) {
		const char *word = argv[optind ?: 1];
		int code = getopt_long(argc, argv, grammar.letters.data, grammar.long_options.at,
				       NULL);

		if (code == -1)
			break;
		if (skip_prefix(word, "--") && check_long_option(command, word, err) < 0)
			return error_result(err);
		if (code == 'h')
			return 1;
		if (code == '?' || code == ':')
			return bad_option(command, err);
		if (code != OPERAND) {
			*list_push(&args->options) =
				(struct given_option){ option_for(command, code), optarg };
		} else if (command->trailing == TRAILING_COMMAND &&
			   args->names.len == command->max_names) {
			optind--;
			break;
		} else {
			strings_add(&args->names, optarg);
		}
	}
	while (optind < argc)
		strings_add(command->trailing ? &args->trailing : &args->names, argv[optind++]);
	return check_operands(args, command, err);
}

void arguments_release(struct arguments *args)
{
	free(args->options.at);
	strings_release(&args->names);
	strings_release(&args->trailing);
}

static const struct given_option *last_given(const struct arguments *args, const char *option)
{
	list_each_reverse (given, &args->options)
		if (streq(given->option->name, option))
			return given;
	return NULL;
}

bool arg_given(const struct arguments *args, const char *option)
{
	return last_given(args, option);
}

const char *arg_value(const struct arguments *args, const char *option)
{
	const struct given_option *given = last_given(args, option);

	return given ? given->value : NULL;
}

void arg_values(const struct arguments *args, const char *option, struct strings *values)
{
	list_each (given, &args->options)
		if (streq(given->option->name, option))
			strings_add(values, given->value);
}

const char *arg_name(const struct arguments *args, size_t index)
{
	return index < args->names.len ? args->names.at[index] : NULL;
}

int arg_exclusive(const struct arguments *args, const char *const *options, struct error *err)
{
	const char *first = NULL;

	for (; *options; options++) {
		if (!arg_given(args, *options))
			continue;
		if (first)
			return misuse(err, "--%s and --%s cannot be used together", first,
				      *options);
		first = *options;
	}
	return 0;
}
