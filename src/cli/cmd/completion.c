#include "cli/completion.h"
#include "cli/command.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <stdio.h>

static const struct script {
	const char *shell, *text;
} scripts[] = {
#include "completions.inc"
};

static int cmd_completion(struct workspace *workspace, const struct arguments *args,
			  struct error *err)
{
	const char *shell = arg_name(args, 0);

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
		if (!streq(scripts[i].shell, shell))
			continue;
		if (args->trailing.len)
			complete(workspace, &args->trailing);
		else
			fputs(scripts[i].text, stdout);
		return 0;
	}
	misuse(err, "there is no completion for '%s'", quote(shell));
	return hint(err, "the shells are bash, zsh and fish");
}

const struct command completion_command = {
	.name = "completion",
	.group = GROUP_SETUP,
	.summary = "print a shell's script for tab completion",
	.operands = "bash|zsh|fish [-- WORD...]",
	.example = "source <(session completion bash)",
	.min_names = 1,
	.max_names = 1,
	.trailing = TRAILING_COMMAND,
	.run = cmd_completion,
};
