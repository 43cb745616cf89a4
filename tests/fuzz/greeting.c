/* A name found in a greeting is plain, and how the bytes arrive cannot change it. */
#include "fuzz.h"

#include "net/wire/sniff-host.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hostname name, early;
	enum greeting whole = greeting_parse(data, size, &name);

	if (whole == GREETING_NAMED)
		require(!name.text[strspn(name.text, "abcdefghijklmnopqrstuvwxyz0123456789.-_")]);
	if (greeting_parse(data, size / 2, &early) == GREETING_NAMED)
		require(whole == GREETING_NAMED && strcmp(name.text, early.text) == 0);
	return 0;
}
