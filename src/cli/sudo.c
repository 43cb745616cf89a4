#include "cli/sudo.h"

#include "session/sandbox/sudo.h"
#include "session/util/environment.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <getopt.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>

static const char usage[] =
	"usage: sudo [-bEHins] [-u USER] [-g GROUP] [-D DIR] [NAME=VALUE...] [COMMAND...]\n"
	"\n"
	"This is the sudo of a session. It can install packages and change the system's files, for\n"
	"this session alone. It needs no password, and gives no rights on the user's machine.\n";

static const struct option options[] = {
	{ "askpass", no_argument, NULL, 'A' },
	{ "background", no_argument, NULL, 'b' },
	{ "bell", no_argument, NULL, 'B' },
	{ "chdir", required_argument, NULL, 'D' },
	{ "group", required_argument, NULL, 'g' },
	{ "help", no_argument, NULL, 'h' },
	{ "list", no_argument, NULL, 'l' },
	{ "login", no_argument, NULL, 'i' },
	{ "non-interactive", no_argument, NULL, 'n' },
	{ "preserve-env", optional_argument, NULL, 'E' },
	{ "preserve-groups", no_argument, NULL, 'P' },
	{ "prompt", required_argument, NULL, 'p' },
	{ "remove-timestamp", no_argument, NULL, 'K' },
	{ "reset-timestamp", no_argument, NULL, 'k' },
	{ "set-home", no_argument, NULL, 'H' },
	{ "shell", no_argument, NULL, 's' },
	{ "stdin", no_argument, NULL, 'S' },
	{ "user", required_argument, NULL, 'u' },
	{ "validate", no_argument, NULL, 'v' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

struct request {
	const char *user, *group, *dir;
	bool shell, login, background, list;
	bool needs_no_command;
	struct strings assignments;
	char **command;
};

static void request_release(struct request *request)
{
	strings_release(&request->assignments);
}

/* Assignments may come before, between and after the options. */
static void take_assignments(struct request *request, char **argv)
{
	for (const char *word; (word = argv[optind]); optind++) {
		if (*word == '-' || word[strcspn(word, "=/")] != '=')
			return;
		strings_add(&request->assignments, word);
	}
}

/*
 * Returns 1 if there is nothing more to do. Options about passwords and variables change nothing.
 */
static int parse(struct request *request, int argc, char **argv, struct error *err)
{
	for (;;) {
		int key;

		take_assignments(request, argv);
		key = getopt_long(argc, argv, "+:AbBD:Eg:hHikKlnNPp:sSu:vV", options, NULL);
		if (key == -1)
			break;
		if (key == ':')
			return misuse(err, "%s needs a value", quote(argv[optind - 1]));
		if (key == '?' && optopt)
			return misuse(err, "the sudo of a session has no option -%c", optopt);
		if (key == '?')
			return misuse(err, "the sudo of a session has no option %s",
				      quote(argv[optind - 1]));
		if (key == 'h' || key == 'V') {
			fputs(key == 'h' ? usage : "sudo of session " SESSION_VERSION "\n", stdout);
			return 1;
		}
		request->user = key == 'u' ? optarg : request->user;
		request->group = key == 'g' ? optarg : request->group;
		request->dir = key == 'D' ? optarg : request->dir;
		request->shell |= key == 's' || key == 'i';
		request->login |= key == 'i';
		request->background |= key == 'b';
		request->list |= key == 'l';
		request->needs_no_command |= !!strchr("kKlvsi", key);
	}
	take_assignments(request, argv);
	request->command = argv + optind;
	if (*request->command || request->needs_no_command)
		return 0;
	return misuse(err, "no command");
}

/* "#33" is the id 33. */
static bool parse_id(const char *name, unsigned int *id)
{
	char *end;

	if (*name != '#' || !name[1])
		return false;
	*id = strtoul(name + 1, &end, 10);
	return !*end;
}

static void set_number(const char *name, unsigned int number)
{
	AUTO_FREE char *text = format("%u", number);

	setenv(name, text, 1);
}

static void describe_caller(void)
{
	const struct passwd *caller = getpwuid(getuid());

	setenv("SUDO_USER", caller ? caller->pw_name : "", 1);
	set_number("SUDO_UID", getuid());
	set_number("SUDO_GID", getgid());
}

/*
 * The environment is the caller's, since there is nobody to protect from it. Root keeps the
 * session's home, and so the settings and caches of tools such as npm.
 */
static void set_environment(const struct request *request, const struct passwd *user)
{
	AUTO_FREE char *path =
		format("%s:/usr/local/sbin:/usr/sbin:/sbin", getenv("PATH") ?: DEFAULT_PATH);

	setenv("PATH", path, 1);
	setenv("USER", user->pw_name, 1);
	setenv("LOGNAME", user->pw_name, 1);
	if (user->pw_uid != 0)
		setenv("HOME", user->pw_dir, 1);
	if (!isatty(STDIN_FILENO))
		setenv("DEBIAN_FRONTEND", "noninteractive", 0);
	list_each (assignment, &request->assignments)
		putenv(*assignment);
}

/* With only a group, the caller stays who they are. */
static const struct passwd *find_user(const struct request *request)
{
	unsigned int id;

	if (!request->user)
		return getpwuid(request->group ? getuid() : 0);
	return parse_id(request->user, &id) ? getpwuid(id) : getpwnam(request->user);
}

static int become_user(const struct request *request, struct error *err)
{
	const struct passwd *user;
	const struct group *group = NULL;
	unsigned int id;

	describe_caller();
	user = find_user(request);
	if (!user)
		return refuse(err, ENOENT, "unknown user %s", quote(request->user ?: "root"));
	if (request->group)
		group = parse_id(request->group, &id) ? getgrgid(id) : getgrnam(request->group);
	if (request->group && !group)
		return refuse(err, ENOENT, "unknown group %s", quote(request->group));
	if (request->login)
		setenv("SHELL", user->pw_shell, 1);
	set_environment(request, user);
	return sudo_pretend(user->pw_uid, group ? group->gr_gid : user->pw_gid, err);
}

/* A directory that was entered before the system became writable is still the read-only one. */
static int enter_directory(const struct request *request, struct error *err)
{
	AUTO_FREE char *present = getcwd(NULL, 0);
	const char *usual = request->login ? getenv("HOME") : present;

	if (usual && chdir(usual) < 0 && request->login)
		fprintf(stderr, "sudo: cannot change to '%s': %m\n", quote(usual));
	if (request->dir && chdir(request->dir) < 0)
		return fail(err, errno, "cannot change to '%s'", quote(request->dir));
	return 0;
}

/* As with the real sudo, the shell gets the words as they are, but expands variables in them. */
static void add_shell(const struct request *request, struct strings *argv)
{
	AUTO(buffer) script = { 0 };

	strings_add(argv, getenv("SHELL") ?: "/bin/sh");
	if (request->login)
		strings_add(argv, "-l");
	for (char **word = request->command; *word; word++) {
		buffer_add_text(&script, " \"");
		for (const char *c = *word; *c; c++)
			buffer_format(&script, "%s%c", strchr("\"\\`", *c) ? "\\" : "", *c);
		buffer_add_text(&script, "\"");
	}
	if (script.len) {
		strings_add(argv, "-c");
		strings_add(argv, script.data);
	}
}

static int refuse_unknown(const char *command, struct error *err)
{
	return refuse(err, ENOENT, "%s: command not found", quote(command));
}

/* Scripts use "sudo -l COMMAND" to learn whether root has that program, and where. */
static int list(char **command, struct error *err)
{
	AUTO_FREE char *path =
		*command ? host_program(*command) : xstrdup("(ALL : ALL) NOPASSWD: ALL");

	if (!path)
		return refuse_unknown(*command, err);
	fputs(path, stdout);
	while (*command && *++command)
		printf(" %s", *command);
	putchar('\n');
	return 0;
}

static int execute(const struct request *request, struct error *err)
{
	AUTO(strings) shell = { 0 };
	char **argv = request->command;
	pid_t child = request->background ? fork() : 0;

	if (child != 0)
		return child < 0 ? fail(err, errno, "cannot start a process") : 0;
	if (request->shell) {
		add_shell(request, &shell);
		argv = shell.at;
	}
	execvp(argv[0], argv);
	if (errno == ENOENT)
		return refuse_unknown(argv[0], err);
	return fail(err, errno, "cannot run '%s'", quote(argv[0]));
}

static int run(int argc, char **argv, struct error *err)
{
	AUTO(request) request = { .command = argv + argc };
	int r = parse(&request, argc, argv, err);

	if (r != 0)
		return r < 0 ? hint(err, "'sudo --help' shows its use") : 0;
	r = sudo_request_system(err);
	if (r < 0)
		return r;
	if (!*request.command && !request.shell && !request.list)
		return 0;
	r = become_user(&request, err);
	if (r < 0)
		return r;
	r = enter_directory(&request, err);
	if (r < 0)
		return r;
	return request.list ? list(request.command, err) : execute(&request, err);
}

/* It skips the exit handlers, since a leak checker cannot work in a process that is traced. */
void sudo_main(int argc, char **argv)
{
	struct error err = { 0 };
	int r = run(argc, argv, &err);

	if (r < 0)
		fprintf(stderr, "sudo: %s\n", err.message);
	if (r < 0 && err.hint)
		fprintf(stderr, "hint: %s\n", err.hint);
	fflush(stdout);
	_exit(r < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}
