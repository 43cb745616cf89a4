/* "@npm", "@pip", "@cargo" and "@apt": the registries that the user's own tools are set to use. */
#pragma once

#include "session/net/rule.h"
#include "session/util/error.h"

/*
 * Appends a rule for each of that tool's registries. It may run the tool, outside the project:
 * a project's own settings for it must not widen the policy.
 */
int registry_rules(const char *tool, struct rules *rules, struct error *err);
/* Appends a rule for each URL in `text` that follows one of `keys`, which end with NULL. */
void registry_scan(const char *text, const char *const *keys, struct rules *rules);
