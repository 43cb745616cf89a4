#include "session/config/hooks.h"

#include "session/util/process.h"
#include "session/util/text.h"

static void describe_event(const struct settings *settings, const struct hook_event *event,
			   struct strings *env)
{
	AUTO_FREE char *program = own_program();

	strings_adopt(env, format("SESSION_HOOK=%s", hook_name(event->hook)));
	strings_adopt(env, format("SESSION_HOOK_NAME=%s", event->session));
	strings_adopt(env, format("SESSION_HOOK_PROJECT=%s", settings->root));
	if (program)
		strings_adopt(env, format("SESSION_HOOK_PROGRAM=%s", program));
	if (event->hook == HOOK_POST_RUN)
		strings_adopt(env, format("SESSION_HOOK_STATUS=%d", event->status));
	if (event->hook == HOOK_ATTENTION) {
		strings_adopt(env, format("SESSION_HOOK_REASON=%s", event->reason));
		strings_adopt(env, format("SESSION_HOOK_MESSAGE=%s", event->message ?: ""));
	}
	if (event->detached)
		strings_add(env, "SESSION_HOOK_DETACHED=1");
}

static int run_command(const struct settings *settings, const struct hook_event *event,
		       const char *command, const struct strings *env, struct error *err)
{
	const char *const argv[] = { "/bin/sh", "-c", command, NULL };
	const struct process process = PROCESS(.argv = argv, .env = (const char *const *)env->at,
					       .cwd = settings->root, .out = STDERR_FILENO);
	int status = process_run(&process, NULL, NULL, NULL, err);

	if (status <= 0)
		return status;
	stop(err, "a %s hook failed with status %d: %s", hook_name(event->hook), status, command);
	return hint(err, "it is set at %s",
		    settings_origin(settings, hook_name(event->hook), command));
}

int hooks_run(const struct settings *settings, const struct hook_event *event, struct error *err)
{
	const struct strings *commands = &settings->hooks[event->hook];
	AUTO(strings) env = { 0 }, inherited = { 0 };

	/* What a hook itself asks of `session` runs no hooks, or it might never end. */
	if (!commands->len || getenv("SESSION_HOOK"))
		return 0;
	describe_event(settings, event, &env);
	host_environment(&inherited);
	list_each (variable, &inherited)
		if (!skip_prefix(*variable, "SESSION_HOOK"))
			strings_add(&env, *variable);
	list_each (command, commands) {
		int r = run_command(settings, event, *command, &env, err);

		if (r < 0)
			return r;
	}
	return 0;
}

void hooks_start(const struct settings *settings, const struct hook_event *event)
{
	pid_t child = settings->hooks[event->hook].len ? fork() : -1;
	struct error ignored = { 0 };
	int null;

	if (child > 0)
		process_wait(child);
	if (child != 0)
		return;
	/* The hook must not hold the run lock, nor become a zombie of ours. */
	null = open("/dev/null", O_RDWR);
	for (int stream = 0; stream < 3; stream++)
		dup2(null, stream);
	close_other_fds(NULL, 0);
	if (setsid() >= 0 && fork() == 0)
		hooks_run(settings, event, &ignored);
	_exit(0);
}
