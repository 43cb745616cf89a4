/* A proxy's URL, its answer, and a request that is readdressed to it. */
#include "fuzz.h"

#include "session/net/proxy.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *url = xstrndup((const char *)data, size);
	AUTO(proxies) proxies = { 0 };
	AUTO(buffer) out = { 0 };
	struct span head = http_head(data, size);

	proxy_parse(url, &proxies.http);
	proxy_granted(head);
	if (!proxy_forward(&proxies.http, "n.test", head, &out))
		return 0;
	require(strlen(out.data) == out.len && http_head(out.data, out.len).len == out.len);
	require(strstr(out.data, " http://n.test/") == strchr(out.data, ' '));
	return 0;
}
