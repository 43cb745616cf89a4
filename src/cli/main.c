#include "cli/help.h"
#include "cli/term/output.h"
#include "session/cli/message.h"
#include "session/ops/workspace.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* A descriptor that we open must never be taken for a standard stream. */
static void fill_standard_streams(void)
{
	for (int stream = 0; stream < 3; stream++)
		if (fcntl(stream, F_GETFD) < 0 &&
		    open("/dev/null", stream ? O_RDONLY : O_WRONLY) < 0)
			_exit(EXIT_FAILED);
}

/* A directory that is gone may still have sessions, so only its name is required. */
static int change_directory(struct context *context, const char *dir, struct error *err)
{
	AUTO_FREE char *cwd = take(&context->cwd) ?: getcwd(NULL, 0);

	if (!dir)
		return misuse(err, "-C needs DIR");
	if (chdir(dir) == 0)
		return 0;
	if (errno != ENOENT || (!cwd && *dir != '/'))
		return fail(err, errno, "cannot change to '%s'", quote(dir));
	context->cwd = path_normalize(cwd, dir);
	context->gone = true;
	return 0;
}

static int dispatch(struct context *context, const struct command *command, int argc, char **argv,
		    struct error *err)
{
	AUTO(arguments) args = { 0 };
	int r = arguments_parse(&args, command, argc, argv, err);

	if (r > 0) {
		help_usage(stdout, command);
		return 0;
	}
	if (r < 0 && !err->hint)
		hint(err, "'session %s --help' shows its use", command->name);
	if (r == 0)
		r = command->run(context, &args, err);
	if (r < 0 && command->passes_status)
		err->status = EXIT_FAILED;
	return r;
}

static int run(struct context *context, int argc, char **argv, struct error *err)
{
	const struct command *command = NULL;
	int first = 1, r = 0;

	for (; r >= 0 && first < argc && streq(argv[first], "-C"); first += 2)
		r = change_directory(context, argv[first + 1], err);
	if (r < 0)
		return r;
	if (first == argc) {
		help_overview(stderr);
		return EXIT_USAGE;
	}
	if (streq(argv[first], "--help") || streq(argv[first], "-h")) {
		help_overview(stdout);
		return 0;
	}
	if (streq(argv[first], "--version")) {
		puts("session " SESSION_VERSION);
		return 0;
	}
	command = command_find(argv[first], err);
	return command ? dispatch(context, command, argc - first, argv + first, err)
		       : error_result(err);
}

int main(int argc, char **argv)
{
	AUTO(context) context = { 0 };
	AUTO(error) err = { 0 };
	int status;

	fill_standard_streams();
	raise_file_limit();
	output_begin();
	status = run(&context, argc, argv, &err);
	if (status < 0) {
		say_error(&err);
		status = (int)err.status;
	}
	status = output_finish(status);
	if (context.wrote)
		upkeep_in_background(&context.project, context_trash_limits(&context));
	return status;
}
