#include "cli/command.h"
#include "session/run/login.h"
#include "session/util/notice.h"

static int cmd_logout(UNUSED struct workspace *workspace, const struct arguments *args,
		      struct error *err)
{
	AUTO(profiles) profiles = { 0 };
	AUTO(store) store = { 0 };
	const struct profile *only = NULL;
	size_t cleared = 0;
	int r;

	r = profiles_load(&profiles, err);
	if (r < 0)
		return r;
	r = store_open(&store, err);
	if (r < 0)
		return r;
	r = arg_name(args, 0) ? profiles_get(&profiles, arg_name(args, 0), &only, err) : 0;
	if (r < 0)
		return r;
	list_each (profile, &profiles) {
		if (!profile->login.file || (only && profile != only))
			continue;
		r = login_clear(&store, profile, err);
		if (r < 0)
			return r;
		if (r > 0)
			say("cleared the %s login that sessions shared", profile->name);
		cleared += r;
	}
	if (!cleared)
		say("there was no login to clear");
	return 0;
}

const struct command logout_command = {
	.name = "logout",
	.group = GROUP_SETUP,
	.summary = "clear the logins that sessions share; the host's own stay",
	.operands = "[PROFILE]",
	.example = "session logout claude",
	.max_names = 1,
	.run = cmd_logout,
};
