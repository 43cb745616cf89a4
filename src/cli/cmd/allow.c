#include "cli/command.h"
#include "session/net/control.h"
#include "session/ops/checkpoint.h"
#include "session/run/network.h"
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

	strings_extend(&hosts, session_note(session, ALLOWED_HOSTS_NOTE));
	strings_add(&hosts, host);
	strings_sort(&hosts);
	session_set_note(session, ALLOWED_HOSTS_NOTE, &hosts);
	return session_save(session, DURABLE, err);
}

static int allow_in_session(struct workspace *workspace, const char *name, const char *host,
			    const struct rules *rules, struct error *err)
{
	AUTO(session) session = { 0 };
	int r = workspace_locked_session(workspace, name, &session, err);

	if (r >= 0 && !name && streq(host, session.name))
		return misuse(err, "'%s' is the session's name; a host must follow it", host);
	list_each (rule, rules)
		if (r >= 0)
			r = net_control_allow(session.dir, rule, err);
	if (r < 0 || remember(&session, host, err) < 0)
		return error_result(err);
	if (r == 0 && session_is_running(&session))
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
	int r = workspace_open(workspace, err) ?: session_names(&workspace->project, &names, err);

	list_each (name, &names)
		if (r == 0 && session_name_is_running(&workspace->project, *name))
			r = allow_in_session(workspace, *name, host, rules, err);
	return r;
}

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	const char *name = args->names.len > 1 ? arg_name(args, 0) : NULL;
	const char *given = arg_name(args, args->names.len - 1);
	bool save = arg_given(args, "save");
	AUTO(rules) rules = { 0 };
	AUTO_FREE char *host = NULL;
	int r = workspace_find(workspace, err) ?: network_parse_host(given, &rules, err);

	if (r < 0 || check_rules(&rules, given, workspace->settings, err) < 0)
		return error_result(err);
	/* A URL may hold a password. */
	host = *given == '@' ? xstrdup(given) : rule_show(rules.at);
	r = save && !name ? allow_in_running(workspace, host, &rules, err)
			  : allow_in_session(workspace, name, host, &rules, err);
	if (r < 0 || !save)
		return r;
	r = settings_save(workspace->settings, "allow-host", host, err);
	if (r >= 0)
		say("this project's sessions may connect to %s from now on", host);
	return r < 0 ? r : 0;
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
	.run = run,
};
