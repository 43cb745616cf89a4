/* Whatever the log holds, what is read from it is safe on a terminal. */
#include "fuzz.h"

#include "session/net/log.h"

#include <string.h>

static bool is_plain(const char *text)
{
	return !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789.-_:")];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *line = xstrndup((const char *)data, size);
	struct log_entry entry;

	if (net_log_parse(line, &entry))
		require(entry.verdict < VERDICT_COUNT && is_plain(entry.host.text) &&
			is_plain(entry.address.text));
	return 0;
}
