#include "run/provision/parts.h"

#include "run/provision/confs.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/text.h"

static void mention_untrusted(const struct settings *settings)
{
	AUTO(strings) keys = { 0 };
	AUTO(buffer) list = { 0 };

	list_each (assignment, &settings->assignments) {
		if (assignment->ignored && !strings_contain(&keys, assignment->key)) {
			strings_add(&keys, assignment->key);
			buffer_format(&list, "%s%s", list.len ? ", " : "", assignment->key);
		}
	}
	if (!keys.len)
		return;
	say("ignoring what would loosen the sandbox in " PROJECT_SETTINGS ": %s", list.data);
	say_hint("read the file; 'session trust' then accepts it");
}

int provision_open(struct provision *provision, struct workspace *workspace,
		   const struct strings *command, struct error *err)
{
	const struct settings *settings = workspace->settings;
	const char *home = home_directory();
	AUTO_FREE char *store = store_location();
	int r;

	*provision = (struct provision){ .workspace = workspace, .command = command };
	provision->missing = xcalloc(1, sizeof(*provision->missing));
	if (!home || streq(home, "/"))
		return refuse(err, EINVAL,
			      "HOME must be the absolute path of a directory below '/'");
	provision->home = realpath(home, NULL) ?: path_normalize("/", home);
	provision->store = realpath(store, NULL) ?: under_real_home(provision, store);
	r = tools_load(&provision->tools, settings, err);
	if (r < 0)
		return r;
	confs_read(provision);
	r = profiles_load(&provision->profiles, err);
	if (r < 0)
		return r;
	workspace->settings->profiles = &provision->profiles;
	r = profiles_choose(&provision->profiles, settings, command->len ? command->at[0] : "",
			    &provision->profile, err);
	if (r < 0)
		return r;
	agents_find(provision);
	mention_untrusted(settings);
	return 0;
}

void provision_release(struct provision *provision)
{
	list_each (agent, &provision->agents) {
		state_policy_free(agent->policy);
		strings_release(&agent->links);
	}
	free(provision->agents.at);
	if (provision->profiles.len)
		provision->workspace->settings->profiles = NULL;
	profiles_release(&provision->profiles);
	list_each (conf, &provision->confs)
		conf_release(conf);
	free(provision->confs.at);
	tools_release(&provision->tools);
	missing_free(provision->missing);
	free(provision->home);
	free(provision->store);
	*provision = (struct provision){ 0 };
}
