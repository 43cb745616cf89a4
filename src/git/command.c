#include "session/git/command.h"

#include "git/overrides.h"
#include "session/util/text.h"

/* Of git's variables, only these are passed on. They say nothing of which repository is meant. */
static const char *const passed_on[] = {
	"GIT_CONFIG_", "GIT_COMMITTER_", "GIT_EXEC_PATH=", "GIT_SSH", "GIT_TEMPLATE_DIR=",
};

static const char *const passed_on_online[] = {
	"GIT_ASKPASS=",		"GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ALLOW_PROTOCOL=",
	"GIT_TERMINAL_PROMPT=",
};

static const char for_project[] = NOTHING_RUNS "'core.fsync=reference,index'";
static const char for_scratch[] =
	NOTHING_RUNS "'core.fsync=none' 'core.splitIndex=false' 'core.sparseCheckout=false'";

static const char *const fixed[] = {
	"GIT_NO_REPLACE_OBJECTS=1",
	"GIT_OPTIONAL_LOCKS=0",
	/* For a signing program in Python, which would load modules from the work tree. */
	"PYTHONSAFEPATH=1",
};

void git_set(struct git *git, const char *name, const char *value)
{
	strings_adopt(&git->env, format("%s=%s", name, value));
}

struct git git_copy(const struct git *git)
{
	struct git copy = { .dir = git->dir,
			    .scratch = git->scratch,
			    .unfiltered = git->unfiltered,
			    .online = git->online };

	strings_extend(&copy.env, &git->env);
	return copy;
}

void git_release(struct git *git)
{
	strings_release(&git->env);
}

static bool is_passed_on(const struct git *git, const char *variable)
{
	if (skip_prefix(variable, "GIT_CONFIG_PARAMETERS="))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++)
		if (skip_prefix(variable, passed_on[i]))
			return true;
	for (size_t i = 0; git->online && i < ARRAY_SIZE(passed_on_online); i++)
		if (skip_prefix(variable, passed_on_online[i]))
			return true;
	return !skip_prefix(variable, "GIT_");
}

static bool is_set(const struct git *git, const char *variable)
{
	list_each (own, &git->env)
		if (strncmp(*own, variable, strcspn(variable, "=") + 1) == 0)
			return true;
	return false;
}

int git_failure(const char *what, const struct buffer *complaints, struct error *err)
{
	AUTO_FREE char *lines = xstrndup(buffer_text(complaints), 1000);
	AUTO(buffer) details = { 0 };

	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
		if (*line)
			buffer_format(&details, "\n  %s", line);
	return refuse(err, EIO, "%s failed%s", what, buffer_text(&details));
}

static void make_environment(const struct git *git, const char *const *argv, struct strings *env)
{
	AUTO(strings) inherited = { 0 };

	strings_extend(env, &git->env);
	host_environment(&inherited);
	list_each (variable, &inherited)
		if (is_passed_on(git, *variable) && !is_set(git, *variable))
			strings_add(env, *variable);
	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		strings_add(env, fixed[i]);
	if (!git->online)
		strings_add(env, "GIT_TERMINAL_PROMPT=0");
	strings_adopt(
		env,
		format("%s%s", git->scratch ? for_scratch : for_project,
		       streq(argv[1], "config") ? "" : git_overrides(git->dir, git->unfiltered)));
}

pid_t git_start(const struct git *git, struct process process, struct error *err)
{
	AUTO(strings) env = { 0 };

	make_environment(git, process.argv, &env);
	process.env = (const char *const *)env.at;
	process.cwd = git->dir;
	process.is_helper = true;
	return process_start(&process, err);
}

static int run(const struct git *git, struct git_io io, const char *const *argv, const char *what,
	       struct error *err)
{
	struct process process = PROCESS(.argv = argv, .cwd = git->dir, .in = io.in, .out = io.out);
	AUTO(buffer) dropped = { 0 }, complaints = { 0 };
	AUTO(strings) env = { 0 };
	int status;

	make_environment(git, argv, &env);
	process.env = (const char *const *)env.at;
	status = process_run(&process, io.input, io.out >= 0 ? NULL : io.output ?: &dropped, &complaints,
			     err);
	if (io.errors)
		buffer_add_text(io.errors, buffer_text(&complaints));
	if (status == 0 && io.minds_locks && strstr(buffer_text(&complaints), ".lock"))
		return git_failure(what, &complaints, err);
	if (status <= 0 || (status == 1 && io.may_say_no))
		return status;
	return git_failure(what, &complaints, err);
}

int git_runv(const struct git *git, struct git_io io, const char *const *args, struct error *err)
{
	AUTO_FREE char *what = format("'git %s'", args[streq(args[0], "-c") ? 2 : 0]);
	AUTO(strings) argv = { 0 };

	strings_add(&argv, "git");
	while (*args)
		strings_add(&argv, *args++);
	return run(git, io, (const char *const *)argv.at, what, err);
}

int git_script(const struct git *git, struct git_io io, const char *script, struct error *err)
{
	/* The shell's own search would take a symlink on PATH that leads into the project. */
	AUTO_FREE char *program = host_program("git");
	AUTO_FREE char *whole = format("git() { \"$0\" \"$@\"; }\n%s", script);
	const char *const argv[] = { "/bin/sh", "-ec", whole, program ?: "/usr/bin/git", NULL };

	return run(git, io, argv, "git", err);
}

int git_run_program(const struct git *git, struct git_io io, const char *const *argv,
		    struct error *err)
{
	AUTO_FREE char *what = format("'%s'", argv[0]);

	return run(git, io, argv, what, err);
}

int git_idv(const struct git *git, struct git_io io, const char *const *args, struct oid *id,
	    struct error *err)
{
	AUTO(buffer) output = { 0 };
	int r;

	io.output = &output;
	r = git_runv(git, io, args, err);
	oid_parse(buffer_text(&output), id);
	return r;
}

struct fields fields_of(struct buffer *output)
{
	char *limit = buffer_reserve(output, 0);

	return (struct fields){ output->data, limit };
}

char *fields_take(struct fields *fields, char end)
{
	char *field = fields->next, *stop = memchr(field, end, fields->limit - field);

	if (!stop)
		return NULL;
	*stop = '\0';
	fields->next = stop + 1;
	return field;
}
