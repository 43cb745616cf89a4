#include "session/net/policy.h"

static const enum net_verdict refusals[] = {
	[PLACE_PUBLIC] = DENIED_UNLISTED,	[PLACE_PRIVATE] = DENIED_PRIVATE,
	[PLACE_LINK_LOCAL] = DENIED_LINK_LOCAL, [PLACE_HOST] = DENIED_HOST,
	[PLACE_RESERVED] = DENIED_RESERVED,
};

bool net_policy_has_name(const struct net_policy *policy, const char *name, uint16_t port)
{
	list_each (rule, &policy->rules)
		if (rule_has_port(rule, port) && rule_has_name(rule, name))
			return true;
	return policy->open;
}

/* Whether a rule that matches is precise enough for the place. */
static bool reaches(const struct rule *rule, enum place place)
{
	bool exact_name = rule->users && rule->kind == RULE_NAME;
	bool range = rule->users && rule->kind == RULE_RANGE;
	bool exact_address = range && rule->range.bits == 128;

	switch (place) {
	case PLACE_PUBLIC:
		return true;
	case PLACE_PRIVATE:
		return exact_name || range;
	case PLACE_HOST:
		return (exact_name || exact_address) && rule->port;
	case PLACE_LINK_LOCAL:
		return exact_address;
	default:
		return false;
	}
}

enum net_verdict net_policy_judge(const struct net_policy *policy, const char *name,
				  struct address address, enum place place, uint16_t port)
{
	if (policy->open && place == PLACE_PUBLIC)
		return ALLOWED;
	list_each (rule, &policy->rules)
		if (rule_has_port(rule, port) && reaches(rule, place) &&
		    (rule_has_name(rule, name) || rule_has_address(rule, address)))
			return ALLOWED;
	return refusals[place];
}
