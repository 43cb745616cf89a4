/* Whatever apt's settings hold, no source that a session gets has a login or a comment. */
#include "fuzz.h"

#include "session/config/apt.h"

#include <string.h>

static bool passes_any(apt_filter *filter, const struct buffer *content, const char *characters)
{
	AUTO(buffer) out = { 0 };

	filter(content, &out);
	return strpbrk(buffer_text(&out), characters);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(buffer) content = { 0 }, keys = { 0 };

	buffer_add(&content, data, size);
	require(!passes_any(apt_filter_list, &content, "@#"));
	require(!passes_any(apt_filter_sources, &content, "@#"));
	require(!passes_any(apt_filter_mirrors, &content, "@#"));
	require(!passes_any(apt_filter_preferences, &content, "@#"));
	require(!passes_any(apt_filter_dpkg_options, &content, "#"));
	apt_filter_keyring(&content, &keys);
	return 0;
}
