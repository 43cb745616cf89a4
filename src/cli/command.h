/*
 * The module cli parses arguments, asks questions and prints. The work is done in run and ops.
 *
 * Each src/cli/cmd/NAME.c is a command. It defines NAME_command, which is all that parsing, help
 * and completion know of it. main() calls command_find(), arguments_parse() and then the command's
 * function cmd_NAME(). A command returns its error, and main() prints it.
 */
#pragma once

#include "session/util/error.h"
#include "session/util/list.h"

struct workspace;

struct command_option {
	const char *name;  /* without dashes */
	char letter;	   /* or 0 */
	const char *value; /* "PATH", or choices as "a|b"; NULL if it takes none */
	const char *help;
};

/* What may follow the names. */
enum trailing {
	TRAILING_NOTHING,
	TRAILING_PATHS,	  /* after "--" */
	TRAILING_COMMAND, /* after "--", or from the first word that is no option or name */
};

enum command_group {
	GROUP_MAIN,
	GROUP_RUNNING,
	GROUP_HISTORY,
	GROUP_SETUP,
};

struct given_option {
	const struct command_option *option;
	const char *value;
};

struct arguments {
	LIST(struct given_option) options; /* in the order given */
	struct strings names, trailing;
};

struct command {
	const char *name;
	enum command_group group;
	const char *summary;  /* a phrase in lower case */
	const char *operands; /* for the usage line: "[NAME] [-- PATH...]" */
	const char *example;
	const struct command_option *options; /* ends with a NULL name; may be NULL */
	size_t min_names, max_names;
	enum trailing trailing;
	/* Its exit status is another program's, so all its own errors exit with 125. */
	bool passes_status;
	/* Returns the exit status, or an error. */
	int (*run)(struct workspace *workspace, const struct arguments *args, struct error *err);
};

#define COMMAND(name) extern const struct command name##_command;
#include "commands.inc"
#undef COMMAND

/* All of them, by name, and then NULL. */
extern const struct command *const commands[];

/* `argv` starts at the command's name. Returns 1 if help was asked for. */
int arguments_parse(struct arguments *args, const struct command *command, int argc, char **argv,
		    struct error *err);
void arguments_release(struct arguments *args);

bool arg_given(const struct arguments *args, const char *option);
/* The last value, or NULL. */
const char *arg_value(const struct arguments *args, const char *option);
void arg_values(const struct arguments *args, const char *option, struct strings *values);
/* The name at `index`, or NULL. */
const char *arg_name(const struct arguments *args, size_t index);
/* Refuses more than one of the options, which end with NULL. */
int arg_exclusive(const struct arguments *args, const char *const *options, struct error *err);
