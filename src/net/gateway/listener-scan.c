#include "net/gateway/listener-scan.h"

#include "net/wire/netlink.h"

#include <linux/inet_diag.h>
#include <netinet/tcp.h>

struct visit {
	listener_scan_fn *visit;
	void *context;
};

static void read_listener(const void *content, size_t len UNUSED, void *context)
{
	const struct inet_diag_msg *found = content;
	const struct visit *visit = context;
	struct address address = address_from_bytes(found->idiag_family, found->id.idiag_src);

	if (address_equal(address, (struct address)IPV4(0, 0, 0, 0)))
		address = LOOPBACK4;
	else if (address_equal(address, (struct address){ 0 }))
		address = LOOPBACK6;
	if (address_is_loopback(address))
		visit->visit(address, ntohs(found->id.idiag_sport), visit->context);
}

/* The older form of the request covers both families in one walk of the kernel's table. */
int listener_scan(int sock_diag, listener_scan_fn *visit, void *context)
{
	struct inet_diag_req header = { .idiag_states = 1 << TCP_LISTEN };
	AUTO(netlink) request = { 0 };

	netlink_message(&request, TCPDIAG_GETSOCK, NLM_F_DUMP, &header, sizeof(header));
	return netlink_talk(sock_diag, &request, read_listener, &(struct visit){ visit, context });
}
