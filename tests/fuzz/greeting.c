/* A name found in a client's first bytes is plain, and how the bytes arrive cannot change it. */
#include "fuzz.h"

#include "net/wire/sniff-host.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hostname name, early;
	enum sniff_result whole = sniff_host(data, size, &name);

	if (whole == SNIFF_NAMED)
		require(!name.text[strspn(name.text, "abcdefghijklmnopqrstuvwxyz0123456789.-_")]);
	if (sniff_host(data, size / 2, &early) == SNIFF_NAMED)
		require(whole == SNIFF_NAMED && strcmp(name.text, early.text) == 0);
	return 0;
}
