/* A rule that is accepted can be shown, and reads back the same. Registries' settings feed rules.
 */
#include "fuzz.h"

#include "session/net/registry.h"
#include "session/util/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	AUTO(rules) rules = { 0 };
	struct rule parsed;

	if (!rule_parse(text, &parsed))
		*list_push(&rules) = parsed;
	registry_scan(text, (const char *[]){ "registry", NULL }, &rules);
	list_each (rule, &rules) {
		AUTO_FREE char *shown = rule_show(rule);

		require(!rule_parse(shown, &parsed));
		require(parsed.kind == rule->kind && parsed.port == rule->port);
		require(streq(parsed.name.text, rule->name.text));
		require(parsed.range.bits == rule->range.bits);
		require(address_equal(parsed.range.first, rule->range.first));
	}
	return 0;
}
