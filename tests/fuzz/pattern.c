/* An agent's .gitignore, whose first line is also the path to match. */
#include "session/config/pattern.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *path = xstrndup((const char *)data, size);
	AUTO(patterns) patterns = { .fold_case = size % 2 };
	const struct pattern *found;

	path[strcspn(path, "\n")] = '\0';
	patterns_parse(&patterns, (const char *)data, size);
	found = patterns_cover(&patterns, path, true);
	require(!found || !found->negated);
	patterns_lead_below(&patterns, path);
	return 0;
}
