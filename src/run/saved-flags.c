/* Flags belong to one run, but nothing that enters the session later may get more by default. */
#include "session/run/run.h"

#include "session/config/settings.h"
#include "session/ops/checkpoint.h"
#include "session/util/notice.h"
#include "session/util/text.h"

static const struct command_option confinement[] = { CONFINEMENT_OPTIONS };

static bool confines(const char *option)
{
	for (size_t i = 0; i < ARRAY_SIZE(confinement); i++)
		if (streq(confinement[i].name, option))
			return true;
	return false;
}

static bool is_path(const char *option)
{
	return streq(option, "ro") || streq(option, "rw");
}

/* A value may be a key, and is never stored. A profile and its ports are the agent's alone. */
static bool is_remembered(const char *option, const char *value)
{
	return confines(option) && !streq(option, "profile") && !streq(option, "publish") &&
	       !(streq(option, "env") && strchr(value, '='));
}

static bool is_inherited(const struct launch *launch, const char *option, const char *value)
{
	if (launch->mode == LAUNCH_GUEST)
		return !is_path(option) || access(value, F_OK) == 0;
	/* A closed network stays closed until --net says otherwise. */
	return !arg_given(launch->args, "net") &&
	       (streq(option, "allow-host") ||
		(streq(option, "net") && (streq(value, "none") || streq(value, "allow"))));
}

/* Each option is followed by its value. */
static void collect(const struct launch *launch, struct strings *flags)
{
	const struct strings *old = session_note(&launch->session, FLAGS_NOTE);

	for (size_t i = 0; i + 1 < old->len; i += 2) {
		if (!is_inherited(launch, old->at[i], old->at[i + 1]))
			continue;
		strings_add(flags, old->at[i]);
		strings_add(flags, old->at[i + 1]);
	}
	list_each (given, &launch->args->options) {
		if (!confines(given->option->name))
			continue;
		strings_add(flags, given->option->name);
		strings_add(flags, given->value);
	}
}

static void mention_void_flags(const struct arguments *args)
{
	static const char *const openings[] = { "allow-host", "host-port", "publish" };

	for (size_t i = 0; i < ARRAY_SIZE(openings); i++)
		if (arg_given(args, openings[i]))
			say("--%s does nothing, since the network is 'none'", openings[i]);
}

int launch_apply_flags(struct launch *launch, struct error *err)
{
	const struct workspace *workspace = launch->workspace;
	AUTO(strings) flags = { 0 };
	int r = 0;

	collect(launch, &flags);
	for (size_t i = 0; r >= 0 && i < flags.len; i += 2)
		r = settings_set(workspace->settings, flags.at[i], flags.at[i + 1], workspace->cwd,
				 err);
	if (r >= 0 && workspace->settings->net == NET_NONE)
		mention_void_flags(launch->args);
	return r;
}

void launch_remember_flags(struct launch *launch)
{
	AUTO(strings) flags = { 0 };
	AUTO(strings) kept = { 0 };

	collect(launch, &flags);
	for (size_t i = 0; i < flags.len; i += 2) {
		const char *option = flags.at[i], *value = flags.at[i + 1];

		if (!is_remembered(option, value))
			continue;
		strings_add(&kept, option);
		strings_adopt(&kept, is_path(option) && *value != '~'
					     ? path_normalize(launch->workspace->cwd, value)
					     : xstrdup(value));
	}
	session_set_note(&launch->session, FLAGS_NOTE, &kept);
}
