/* A shell's start-up file. Whatever follows it, a secret on the first line is withheld. */
#include "fuzz.h"
#include "session/config/scrub.h"

#include <string.h>

#define SECRET "hunter2"

static void check(bool is_fish, const char *assign, const char *text)
{
	AUTO_FREE char *script = format("%s" SECRET "\n%s", assign, text);
	AUTO(buffer) copy = { 0 };
	AUTO(strings) names = { 0 };

	require(scrub_shell(script, is_fish, &copy, &names));
	require(!memmem(buffer_text(&copy), strcspn(buffer_text(&copy), "\n"), SECRET,
			strlen(SECRET)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);

	check(false, "export DB=", text);
	check(true, "set -gx DB ", text);
	return 0;
}
