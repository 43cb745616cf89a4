/* From the settings, the profile and the session's own additions to a running gateway. */
#include "session/run/network.h"

#include "session/config/profile.h"
#include "session/net/registry.h"
#include "session/ops/checkpoint.h"
#include "session/util/quote.h"

#include <sys/stat.h>

int network_parse_host(const char *text, struct rules *rules, struct error *err)
{
	const char *problem;

	if (*text == '@')
		return registry_rules(text + 1, rules, err);
	problem = rule_parse(text, list_push(rules));
	return problem ? misuse(err, "cannot allow '%s': %s", quote(text), problem) : 0;
}

static int add_host(struct gateway_plan *plan, const char *text, bool users, struct error *err)
{
	AUTO(rules) rules = { 0 };
	int r = network_parse_host(text, &rules, err);

	if (r < 0)
		return r;
	list_each (rule, &rules) {
		const char *problem;

		rule->users = users;
		problem = gateway_plan_add(plan, rule);
		if (problem)
			return misuse(err, "cannot allow '%s': %s", quote(text), problem);
	}
	return 0;
}

static int add_settings(struct gateway_plan *plan, const struct settings *settings,
			struct error *err)
{
	list_each (host, &settings->allow_hosts)
		if (add_host(plan, *host, true, err) < 0)
			return wrap(err, "%s", settings_origin(settings, "allow-host", *host));
	list_each (port, &settings->host_ports) {
		AUTO_FREE char *host = show_host_and_port("localhost", *port);

		if (add_host(plan, host, true, err) < 0)
			return error_result(err);
	}
	return 0;
}

/* The user chose the base URLs, so those may be private. The agent reports one that is no URL. */
static int add_profile(struct gateway_plan *plan, const struct profile *profile,
		       const struct settings *settings, struct error *err)
{
	AUTO(strings) urls = { 0 };

	plan->callbacks = &profile->publish;
	list_each (host, &profile->hosts)
		if (add_host(plan, *host, false, err) < 0)
			return wrap(err, "profile '%s'", quote(profile->name));
	profile_urls(profile, settings, &urls);
	list_each (url, &urls) {
		struct rule rule;

		if (rule_parse(*url, &rule) || !rule.port)
			continue;
		rule.users = true;
		gateway_plan_add(plan, &rule);
	}
	return 0;
}

static int make_plan(struct gateway_plan *plan, const struct settings *settings,
		     const struct profile *profile, const struct session *session,
		     struct error *err)
{
	static const struct ports none;

	*plan = (struct gateway_plan){ .policy.open = settings->net == NET_PUBLIC,
				       .publish = &settings->publish,
				       .callbacks = &none,
				       .seed = strtoul(session->id.text, NULL, 16) };
	list_each (host, session_note(session, ALLOWED_HOSTS_NOTE))
		if (add_host(plan, *host, true, err) < 0)
			return wrap(err, "session '%s'", session->name);
	if (add_settings(plan, settings, err) < 0 ||
	    (profile && add_profile(plan, profile, settings, err) < 0))
		return error_result(err);
	return proxies_load(&plan->proxies, err);
}

int network_start(struct network *network, const struct settings *settings,
		  const struct profile *profile, const struct session *session, struct error *err)
{
	AUTO(gateway_plan) plan = { 0 };
	struct stat log;

	*network = (struct network){ .gateway.link = -1, .log_start = -1 };
	if (settings->net != NET_PUBLIC && settings->net != NET_ALLOW)
		return 0;
	network->log_start = fstatat(session->dir, NET_LOG, &log, 0) == 0 ? log.st_size : 0;
	return make_plan(&plan, settings, profile, session, err)
		       ?: gateway_start(&network->gateway, &plan, session->dir, err);
}

void network_release(struct network *network)
{
	gateway_stop(&network->gateway);
}
