#include "cli/command.h"
#include "session/net/control.h"
#include "session/run/network.h"
#include "session/run/saved-flags.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* What a later run would refuse must not be remembered. */
static int check_rules(const struct rules *rules, const char *host, const struct settings *settings,
		       struct error *err)
{
	AUTO(gateway_plan) plan = { .publish = &settings->publish };

	list_each (rule, rules) {
		const char *problem = gateway_plan_add(&plan, rule);

		if (problem)
			return misuse(err, "cannot allow '%s': %s", quote(host), problem);
	}
	return 0;
}

static int remember(struct session *session, const char *host, struct error *err)
{
	AUTO(strings) hosts = { 0 };

	strings_extend(&hosts, session_note(session, NOTE_ALLOWED_HOSTS));
	strings_add(&hosts, host);
	strings_sort(&hosts);
	session_set_note(session, NOTE_ALLOWED_HOSTS, &hosts);
	return session_save(session, DURABLE, err);
}

static int refuse_offline(const struct session *session, const char *host, struct error *err)
{
	AUTO(buffer) word = { 0 };

	buffer_add_shell_word(&word, host);
	refuse(err, ENETDOWN, "'%s' cannot connect to %s: its network is 'none'", session->name,
	       host);
	if (session_is_running(session))
		return hint(err, "'session stop %s' ends it; its next run can have another '--net'",
			    session->name);
	return hint(err,
		    "'session run -n %s%s --net allow --allow-host %s' resumes it with that host",
		    session->name, session->direct ? " --direct" : "", word.data);
}

static int allow_in_session(struct workspace *workspace, const char *name, const char *host,
			    const struct rules *rules, struct error *err)
{
	AUTO(session) session = { 0 };
	bool has_gateway = false;
	int r;

	r = workspace_locked_session(workspace, name, &session, err);
	if (r < 0)
		return r;
	if (!name && streq(host, session.name))
		return misuse(err, "'%s' is the session's name; a host must follow it", host);
	list_each (rule, rules) {
		r = net_control_allow(session.dir, rule, err);
		if (r < 0)
			return r;
		has_gateway = r > 0;
	}
	if (!has_gateway && session_is_offline(&session, workspace->settings))
		return refuse_offline(&session, host, err);
	r = remember(&session, host, err);
	if (r < 0)
		return r;
	if (!has_gateway && session_is_running(&session))
		say("'%s' runs without a gateway, so nothing changes until its next run",
		    session.name);
	else
		say("'%s' may now connect to %s", session.name, host);
	return 0;
}

/* With --save and no name, the sessions that run get the host too, however many there are. */
static int allow_in_running(struct workspace *workspace, const char *host,
			    const struct rules *rules, struct error *err)
{
	AUTO(strings) names = { 0 };
	int r;

	r = workspace_open(workspace, err);
	if (r < 0)
		return r;
	r = session_names(&workspace->project, &names, err);
	if (r < 0)
		return r;
	list_each (name, &names) {
		if (!session_name_is_running(&workspace->project, *name))
			continue;
		r = allow_in_session(workspace, *name, host, rules, err);
		/* One session without a network does not keep the host from the others. */
		if (r == -ENETDOWN) {
			say("%s", err->message);
			error_release(err);
		} else if (r < 0) {
			return r;
		}
	}
	return 0;
}

static int cmd_allow(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	const char *name = args->names.len > 1 ? arg_name(args, 0) : NULL;
	const char *given = arg_name(args, args->names.len - 1);
	bool save = arg_given(args, "save");
	AUTO(rules) rules = { 0 };
	AUTO_FREE char *host = NULL;
	int r;

	r = workspace_find(workspace, err);
	if (r < 0)
		return r;
	r = network_parse_host(given, &rules, err);
	if (r < 0)
		return r;
	r = check_rules(&rules, given, workspace->settings, err);
	if (r < 0)
		return r;
	/* A URL may hold a password. */
	host = *given == '@' ? xstrdup(given) : rule_show(rules.at);
	r = save && !name ? allow_in_running(workspace, host, &rules, err)
			  : allow_in_session(workspace, name, host, &rules, err);
	if (r < 0 || !save)
		return r;
	r = settings_save(workspace->settings, "allow-host", host, err);
	if (r < 0)
		return r;
	if (workspace->settings->net == NET_NONE)
		say("saved %s, but it does nothing while the setting 'net' is 'none'", host);
	else
		say("this project's sessions may connect to %s from now on", host);
	return 0;
}

static const struct command_option options[] = {
	{ "save", 0, NULL, "allow it in all sessions of this project, from now on" },
	{ 0 },
};

const struct command allow_command = {
	.name = "allow",
	.group = GROUP_RUNNING,
	.summary = "let a session connect to a host, at once",
	.operands = "[NAME] HOST",
	.example = "session allow fix-login db.example.com:5432",
	.options = options,
	.min_names = 1,
	.max_names = 2,
	.run = cmd_allow,
};
