/* No content of a clipboard report gets through, however the bytes arrive. */
#include "fuzz.h"

#include "sandbox/tty/keys.h"

#include <ctype.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char report[] = "\033]52;";
	struct key_filter filter = { 0 };
	AUTO(buffer) out = { 0 };
	const char *at, *end;

	keys_filter(&filter, (const char *)data, size / 2, '\034', &out);
	keys_filter(&filter, (const char *)data + size / 2, size - size / 2, '\034', &out);
	require(out.len <= size);
	end = buffer_text(&out) + out.len;
	for (at = buffer_text(&out); (at = memmem(at, end - at, report, strlen(report)));) {
		at += strlen(report);
		require(!isprint((unsigned char)*at));
	}
	return 0;
}
