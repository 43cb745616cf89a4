/* A query is refused, or names a plain host and gets a reply that the C library can read. */
#include "fuzz.h"

#include "net/wire/dns.h"
#include "session/net/socket.h"

#include <resolv.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct dns_message reply;
	struct dns_query query;
	char name[NS_MAXDNAME];
	int code = dns_parse_query(data, size, &query);

	require(dns_frame_size(data, size) <= NS_INT16SZ + NS_MAXMSG);
	if (code < 0)
		return 0;
	reply = dns_reply(&query, code);
	for (size_t i = 0; !code && i < size; i++)
		dns_add_address(&reply, family_loopback(data[i] % FAMILIES));
	require(reply.len <= sizeof(reply.bytes) && memcmp(reply.bytes, data, 2) == 0);
	if (code)
		return 0;
	require(dn_expand(reply.bytes, reply.bytes + reply.len, reply.bytes + NS_HFIXEDSZ, name,
			  sizeof(name)) > 0);
	require(strcasecmp(name, query.name.text) == 0);
	return 0;
}
