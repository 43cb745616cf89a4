/* From the settings, the profile and the session's own additions to a running gateway. */
#include "session/run/network.h"

#include "run/provision/mirrors.h"
#include "session/config/profile.h"
#include "session/net/registry.h"
#include "session/net/scope.h"
#include "session/run/spec.h"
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

/*
 * The user chose these URLs, so they may lead to private addresses. A malformed URL is left for
 * the program that uses it to report.
 */
static void add_urls(struct gateway_plan *plan, const struct strings *urls)
{
	list_each (url, urls) {
		struct rule rule;

		if (rule_parse(*url, &rule) || !rule.port)
			continue;
		rule.users = true;
		gateway_plan_add(plan, &rule);
	}
}

/* To grant a token for a host is to allow that host. keys_begin() reports a malformed rule. */
static void add_token(struct gateway_plan *plan, const struct token *token)
{
	AUTO(scope) scope = { 0 };

	list_each (text, &token->rules)
		scope_add(&scope, *text);
	list_each (rule, &scope) {
		rule->host.users = true;
		if (!rule->deny)
			gateway_plan_add(plan, &rule->host);
	}
}

static int add_profile(struct gateway_plan *plan, const struct profile *profile,
		       const struct settings *settings, struct error *err)
{
	AUTO(strings) urls = { 0 };

	plan->callbacks = &profile->publish;
	list_each (host, &profile->hosts)
		if (add_host(plan, *host, false, err) < 0)
			return wrap(err, "profile '%s'", quote(profile->name));
	profile_urls(profile, settings, &urls);
	add_urls(plan, &urls);
	return 0;
}

static bool has_gateway(enum net_mode mode)
{
	return mode == NET_PUBLIC || mode == NET_ALLOW;
}

int run_spec_add_network(struct run_spec *spec, const struct provision *provision,
			 const struct session *session, struct error *err)
{
	const struct settings *settings = provision->workspace->settings;
	AUTO(strings) mirrors = { 0 };
	int r;

	spec->net = settings->net;
	if (!has_gateway(spec->net))
		return 0;
	r = network_plan(&spec->gateway, settings, provision->profile, session, err);
	if (r < 0)
		return r;
	/* A mirror stands in for a public registry, so it is open whenever those are. */
	if (spec->net == NET_PUBLIC)
		mirrors_urls(provision, &mirrors);
	add_urls(&spec->gateway, &mirrors);
	return 0;
}

int network_plan(struct gateway_plan *plan, const struct settings *settings,
		 const struct profile *profile, const struct session *session, struct error *err)
{
	static const struct ports none;
	int r;

	*plan = (struct gateway_plan){ .policy.open = settings->net == NET_PUBLIC,
				       .publish = &settings->publish,
				       .callbacks = &none,
				       .seed = strtoul(session->id.text, NULL, 16) };
	list_each (host, session_note(session, NOTE_ALLOWED_HOSTS))
		if (add_host(plan, *host, true, err) < 0)
			return wrap(err, "session '%s'", session->name);
	r = add_settings(plan, settings, err);
	if (r < 0)
		return r;
	list_each (token, &settings->tokens)
		add_token(plan, token);
	r = profile ? add_profile(plan, profile, settings, err) : 0;
	if (r < 0)
		return r;
	return proxies_load(&plan->proxies, err);
}

int network_start(struct network *network, enum net_mode mode, struct gateway_plan *plan, int dir,
		  struct error *err)
{
	struct stat log;

	if (!has_gateway(mode))
		return 0;
	network->log_start = fstatat(dir, NET_LOG, &log, 0) == 0 ? log.st_size : 0;
	return gateway_start(&network->gateway, plan, dir, err);
}

void network_release(struct network *network)
{
	gateway_stop(&network->gateway);
}
