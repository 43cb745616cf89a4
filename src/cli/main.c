#include "cli/help.h"
#include "cli/sudo.h"
#include "cli/term/output.h"
#include "cli/view/hint.h"
#include "session/git/fsmonitor.h"
#include "session/ops/workspace.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* Whatever a terminal would obey is escaped. */
static void print_notice(const char *label, const struct buffer *text)
{
	AUTO(buffer) visible = { 0 };
	AUTO_FREE char *pasteable = with_directory(buffer_text(text));

	buffer_add_visible(&visible, pasteable, strlen(pasteable));
	fflush(stdout);
	fprintf(stderr, "%s: %s\n", label, buffer_text(&visible));
}

/* A descriptor that we open must never be taken for a standard stream. */
static void fill_standard_streams(void)
{
	for (int stream = 0; stream < 3; stream++)
		if (fcntl(stream, F_GETFD) < 0 &&
		    open("/dev/null", stream ? O_RDONLY : O_WRONLY) < 0)
			_exit(EXIT_FAILED);
}

/* A directory that is gone may still have sessions, so only its name is required. */
static int change_directory(struct workspace *workspace, const char *dir, struct error *err)
{
	AUTO_FREE char *cwd = take(&workspace->cwd) ?: getcwd(NULL, 0);

	if (!dir)
		return misuse(err, "-C needs DIR");
	hints_add_directory(dir);
	if (chdir(dir) == 0)
		return 0;
	if (errno != ENOENT || (!cwd && *dir != '/'))
		return fail(err, errno, "cannot change to '%s'", quote(dir));
	workspace->cwd = path_normalize(cwd, dir);
	workspace->gone = true;
	return 0;
}

static int dispatch(struct workspace *workspace, const struct command *command, int argc,
		    char **argv, struct error *err)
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
		r = command->run(workspace, &args, err);
	if (r < 0 && command->passes_status)
		err->status = EXIT_FAILED;
	return r;
}

static int run_command_line(struct workspace *workspace, int argc, char **argv, struct error *err)
{
	const struct command *command = NULL;
	int first = 1;

	for (; first < argc && streq(argv[first], "-C"); first += 2)
		if (change_directory(workspace, argv[first + 1], err) < 0)
			return error_result(err);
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
	return command ? dispatch(workspace, command, argc - first, argv + first, err)
		       : error_result(err);
}

int main(int argc, char **argv)
{
	AUTO(workspace) workspace = { 0 };
	AUTO(error) err = { 0 };
	int status;

	if (argc && streq(path_name(argv[0]), FSMONITOR_NAME))
		return fsmonitor_main(argc, argv);
	if (argc && streq(path_name(argv[0]), "sudo"))
		sudo_main(argc, argv);
	fill_standard_streams();
	set_notice_handler(print_notice);
	raise_file_limit();
	output_begin();
	status = run_command_line(&workspace, argc, argv, &err);
	if (status < 0) {
		say_error(&err);
		status = (int)err.status;
	}
	status = output_finish(status);
	if (workspace.wrote)
		maintenance_in_background(&workspace.project, workspace_trash_limits(&workspace));
	return status;
}
