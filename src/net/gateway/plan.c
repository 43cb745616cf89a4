#include "session/net/gateway.h"

#include "session/net/hosts.h"
#include "session/util/text.h"

static bool is_localhost(const struct rule *rule)
{
	if (rule->kind != RULE_RANGE)
		return true;
	return rule->range.bits == 128 && (address_equal(rule->range.first, LOOPBACK4) ||
					   address_equal(rule->range.first, LOOPBACK6));
}

static const char *add_host_port(struct gateway_plan *plan, uint16_t port)
{
	struct host_ports *ports = &plan->host_ports;

	if (port <= FACTORY_PORT)
		return "the host's loopback is opened by port, as in 'localhost:5432'";
	list_each (published, plan->publish)
		if (*published == port)
			return "that port is published, and would lead back into the session";
	list_each (known, ports)
		if (*known == port)
			return NULL;
	if (ports->len == HOST_PORTS_MAX)
		return "a session can have no more host ports";
	ports->at[ports->len++] = port;
	return NULL;
}

struct rule gateway_resolve_alias(struct rule rule)
{
	AUTO(host_aliases) aliases = { 0 };

	if (rule.kind != RULE_NAME || !rule.users || !rule.port || rule_is_loopback(&rule))
		return rule;
	host_aliases_load(&aliases);
	list_each (alias, &aliases) {
		if (streq(alias->name, rule.name.text)) {
			rule.kind = RULE_RANGE;
			rule.range = (struct subnet){ alias->address, 128 };
			break;
		}
	}
	return rule;
}

const char *gateway_plan_add(struct gateway_plan *plan, const struct rule *rule)
{
	struct rule resolved = gateway_resolve_alias(*rule);

	if (!rule_is_loopback(&resolved)) {
		*list_push(&plan->policy.rules) = *rule;
		return NULL;
	}
	if (!is_localhost(&resolved))
		return "of the host's loopback, only 127.0.0.1 and ::1 can be reached";
	return add_host_port(plan, rule->port);
}

void gateway_plan_release(struct gateway_plan *plan)
{
	rules_release(&plan->policy.rules);
	proxies_release(&plan->proxies);
}
