#include "cli/cp.h"
#include "cli/command.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* What follows "NAME:", or NULL for a path of the host. As for scp, "./a:b" is one of those. */
static const char *path_in_session(const char *operand)
{
	const char *end = operand + strcspn(operand, ":/");

	return *end == ':' ? end + 1 : NULL;
}

static bool same_side(const char *a, const char *b)
{
	const char *in_a = path_in_session(a), *in_b = path_in_session(b);

	return in_a && in_b ? strncmp(a, b, in_a - a) == 0 : in_a == in_b;
}

static int check_operands(const struct strings *operands, struct error *err)
{
	const char *first = operands->at[0], *target = operands->at[operands->len - 1];

	if (!path_in_session(first) == !path_in_session(target)) {
		misuse(err, "either the source or the target must be in a session, as NAME:PATH");
		return hint(err,
			    "a file of the host with a colon in its name needs './' before it");
	}
	for (size_t i = 0; i < operands->len; i++) {
		if (!*operands->at[i])
			return misuse(err, "a path cannot be empty");
		if (i + 1 < operands->len && !same_side(first, operands->at[i]))
			return misuse(err, "'%s' and '%s' cannot be copied at once", quote(first),
				      quote(operands->at[i]));
	}
	return 0;
}

static int cmd_cp(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	const struct strings *operands = &args->names;
	const char *target = operands->at[operands->len - 1];
	const char *remote = path_in_session(target) ? target : operands->at[0];
	AUTO_FREE char *name = xstrndup(remote, strcspn(remote, ":"));
	AUTO(cp_request)
	request = {
		.workspace = workspace,
		.name = *name ? name : NULL,
		.target = path_in_session(target) ?: target,
		.force = arg_given(args, "force"),
		.no_target_directory = arg_given(args, "no-target-directory"),
	};
	int r = check_operands(operands, err);

	if (r < 0)
		return r;
	for (size_t i = 0; i + 1 < operands->len; i++)
		strings_add(&request.sources, path_in_session(operands->at[i]) ?: operands->at[i]);
	arg_values(args, "allow", &request.allowed);
	return remote == target ? cp_send(&request, err) : cp_fetch(&request, err);
}

const struct command cp_command = {
	.name = "cp",
	.group = GROUP_RUNNING,
	.summary = "copy files out of a session or into it; one side is NAME:PATH",
	.operands = "SOURCE... TARGET",
	.example = "session cp fix-login:~/report.md .",
	.options =
		(const struct command_option[]){
			{ "force", 'f', NULL, "replace files of the host that differ" },
			{ "allow", 0, "PATH", "copy the held paths at or below this target" },
			{ "no-target-directory", 'T', NULL,
			  "copy to TARGET itself, never into it" },
			{ "recursive", 'r', NULL, "accepted; directories are always copied whole" },
			{ 0 },
		},
	.min_names = 2,
	.max_names = SIZE_MAX,
	.run = cmd_cp,
};
