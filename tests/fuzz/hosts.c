/* Whatever /etc/hosts holds, its aliases are plain names of loopback. */
#include "fuzz.h"

#include "session/net/hosts.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	AUTO(host_aliases) aliases = { 0 };

	host_aliases_parse(text, &aliases);
	list_each (alias, &aliases) {
		require(address_is_loopback(alias->address));
		require(*alias->name && !strpbrk(alias->name, " \t\r\n#"));
	}
	return 0;
}
