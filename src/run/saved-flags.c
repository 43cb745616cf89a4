#include "session/run/saved-flags.h"

#include "session/config/profile.h"
#include "session/run/resume.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* The value in "--env NAME=VALUE" may be a key, so only the name is saved, as this flag. */
#define UNSAVED_ENV "unsaved-env"

static void run_flags_release(struct run_flags *flags)
{
	free(flags->at);
}

/* The value of the last flag with this name, or NULL. */
static const char *last_value(const struct run_flags *flags, const char *name)
{
	list_each_reverse (flag, flags)
		if (streq(flag->name, name))
			return flag->value;
	return NULL;
}

/* In the session's note, each name is followed by its value. The flags borrow those strings. */
static void read_saved(const struct strings *note, struct run_flags *flags)
{
	for (size_t i = 0; i + 1 < note->len; i += 2)
		*list_push(flags) = (struct run_flag){ note->at[i], note->at[i + 1] };
}

static bool names_path(const struct run_flag *flag)
{
	return streq(flag->name, "ro") || streq(flag->name, "rw");
}

/* The shell leaves the tilde in "--ro=~/data" to us. */
static char *flag_path(const struct run_flag *flag, const char *cwd)
{
	const char *in_home = path_within(flag->value, "~");

	return in_home ? path_normalize(home_directory() ?: "/", in_home + strspn(in_home, "/"))
		       : path_normalize(cwd, flag->value);
}

static bool path_exists(const struct run_flag *flag)
{
	AUTO_FREE char *path = flag_path(flag, "/");

	return access(path, F_OK) == 0;
}

/*
 * `resume` inherits every saved flag, but for a path that is gone. So does a guest, but for
 * --profile and --publish, which are meant for one command. Any other run inherits only its
 * limits and a restricted network, which stay until the same flag says otherwise.
 */
static bool is_inherited(const struct run_request *request, const struct run_flag *flag)
{
	if (streq(flag->name, UNSAVED_ENV) || (names_path(flag) && !path_exists(flag)))
		return false;
	if (request->resumption)
		return true;
	if (request->mode == RUN_GUEST)
		return !streq(flag->name, "profile") && !streq(flag->name, "publish");
	for (size_t i = 0; i < RESOURCE_COUNT; i++)
		if (streq(flag->name, resource_name(i)))
			return !last_value(&request->flags, flag->name);
	if (last_value(&request->flags, "net"))
		return false;
	if (streq(flag->name, "net"))
		return streq(flag->value, "none") || streq(flag->value, "allow");
	return streq(flag->name, "allow-host");
}

static void collect(const struct session *session, const struct run_request *request,
		    struct run_flags *flags)
{
	AUTO(run_flags) saved = { 0 };

	read_saved(request->resumption ? &request->resumption->flags
				       : session_note(session, NOTE_FLAGS),
		   &saved);
	list_each (flag, &saved)
		if (is_inherited(request, flag))
			*list_push(flags) = *flag;
	list_each (flag, &request->flags)
		*list_push(flags) = *flag;
}

int flags_apply(struct workspace *workspace, const struct session *session,
		const struct run_request *request, struct error *err)
{
	static const char *const need_network[] = { "allow-host", "host-port", "publish" };
	AUTO(run_flags) flags = { 0 };

	collect(session, request, &flags);
	list_each (flag, &flags) {
		int r = settings_set(workspace->settings, flag->name, flag->value, workspace->cwd,
				     err);

		if (r < 0)
			return r;
	}
	for (size_t i = 0; i < ARRAY_SIZE(need_network); i++)
		if (workspace->settings->net == NET_NONE &&
		    last_value(&request->flags, need_network[i]))
			say("--%s does nothing, since the network is 'none'", need_network[i]);
	return 0;
}

static bool sets_variable(const struct run_flag *flag)
{
	return streq(flag->name, "env") && strchr(flag->value, '=');
}

void flags_save(const struct workspace *workspace, struct session *session,
		const struct run_request *request)
{
	AUTO(run_flags) flags = { 0 };
	AUTO(strings) note = { 0 };

	collect(session, request, &flags);
	list_each (flag, &flags) {
		AUTO_FREE char *path = names_path(flag) ? flag_path(flag, workspace->cwd) : NULL;

		if (sets_variable(flag)) {
			strings_add(&note, UNSAVED_ENV);
			strings_adopt(&note, xstrndup(flag->value, strcspn(flag->value, "=")));
		} else {
			strings_add(&note, flag->name);
			strings_add(&note, path ?: flag->value);
		}
	}
	session_set_note(session, NOTE_FLAGS, &note);
}

const char *flags_saved_value(const struct session *session, const char *name)
{
	AUTO(run_flags) saved = { 0 };

	read_saved(session_note(session, NOTE_FLAGS), &saved);
	return last_value(&saved, name);
}

void flags_say_unsaved(const struct run_request *request, const struct strings *env)
{
	AUTO(run_flags) saved = { 0 };
	AUTO(strings) given = { 0 };

	list_each (flag, &request->flags)
		if (streq(flag->name, "env"))
			strings_adopt(&given, xstrndup(flag->value, strcspn(flag->value, "=")));
	read_saved(&request->resumption->flags, &saved);
	list_each (flag, &saved)
		if (streq(flag->name, UNSAVED_ENV) && !strings_contain(&given, flag->value))
			say("%s %s this time, since the values of --env are never stored",
			    quote(flag->value),
			    variable_given(env, flag->value)
				    ? "comes from your settings or your environment"
				    : "is not set");
}

void flags_make_absolute(struct run_flags *flags, const char *cwd, struct strings *paths)
{
	list_each (flag, flags) {
		if (!names_path(flag))
			continue;
		strings_adopt(paths, flag_path(flag, cwd));
		flag->value = paths->at[paths->len - 1];
	}
}

bool session_is_offline(const struct session *session, const struct settings *settings)
{
	const char *net = flags_saved_value(session, "net");

	return net ? streq(net, "none") : settings->net == NET_NONE;
}
