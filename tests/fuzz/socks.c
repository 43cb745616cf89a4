/* A SOCKS proxy's replies are read within their bounds, and alike however they are cut. */
#include "fuzz.h"

#include "net/wire/socks.h"

static void shake_hands(const struct proxy *proxy, struct span bytes)
{
	for (enum socks_step step = SOCKS_METHOD; step != SOCKS_CONNECTED;) {
		AUTO(buffer) request = { 0 };
		enum socks_step before = step;
		int len;

		socks_request(step, proxy, "n.test", HTTPS_PORT, &request);
		len = socks_read(&step, proxy, bytes);
		require((len > 0) == (step > before));
		if (len <= 0)
			return;
		require((size_t)len <= bytes.len);
		for (int cut = 0; cut < len; cut++)
			require(socks_read(&before, proxy, (struct span){ bytes.at, cut }) == 0);
		bytes = (struct span){ bytes.at + len, bytes.len - len };
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span bytes = { (const char *)data, size };
	char word[] = "word";

	shake_hands(&(struct proxy){ 0 }, bytes);
	shake_hands(&(struct proxy){ .user = word, .password = word }, bytes);
	return 0;
}
