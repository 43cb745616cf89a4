/* The sandbox's name server. Only a name that the policy allows is ever passed on. */
#include "net/gateway/fake-ip.h"
#include "net/gateway/workers.h"
#include "net/wire/dns.h"

#include <netdb.h>
#include <resolv.h>
#include <string.h>

#define ANSWER_MAX 4096

/* Records that hold no address, and that clients such as database drivers need. */
static const uint16_t forwarded_types[] = { ns_t_srv, ns_t_txt,	  ns_t_mx,
					    ns_t_ns,  ns_t_cname, ns_t_soa };

struct query {
	struct gateway_loop *loop;
	struct sockaddr_in sender;
	struct dns_query dns;
	struct lookup lookup;
	struct worker_task task;
};

static void send_answer(const struct query *query, const void *bytes, size_t len)
{
	sendto(query->loop->inner.resolver, bytes, len, 0, (const struct sockaddr *)&query->sender,
	       sizeof(query->sender));
}

static void send_reply(const struct query *query, int code, const struct address *address)
{
	struct dns_message reply = dns_reply(&query->dns, code, address);

	send_answer(query, reply.bytes, reply.len);
}

static void send_fake_ip(const struct query *query)
{
	struct address fake_ip = names_fake_ip(query->loop, &query->dns.name);

	send_reply(query, ns_r_noerror, &fake_ip);
}

static struct query *keep_query(const struct query *query)
{
	query->loop->queries++;
	return xmemdup(query, sizeof(*query));
}

static void free_query(void *context)
{
	struct query *query = context;

	query->loop->queries--;
	free(query);
}

static void on_looked_up(void *context, int code, const struct addresses *addresses UNUSED)
{
	struct query *query = context;
	bool absent = code == EAI_NONAME || code == EAI_NODATA;

	if (code) {
		net_log_add(&query->loop->log, FAILED_UNRESOLVED, query->dns.name.text, 0, NULL);
		send_reply(query, absent ? ns_r_nxdomain : ns_r_servfail, NULL);
	} else {
		send_fake_ip(query);
	}
	free_query(query);
}

/*
 * A name that is not allowed gets a fake IP without being looked up. Its connection is what is
 * refused, which shows the user its port, and leaves no failure in the client's cache.
 */
static void answer_address(const struct query *query)
{
	const struct gateway_plan *plan = query->loop->plan;
	const char *name = query->dns.name.text;
	struct query *kept;

	if (!net_policy_has_name(&plan->policy, name, 0) || proxy_for(&plan->proxies, name, 0)) {
		send_fake_ip(query);
		return;
	}
	kept = keep_query(query);
	kept->lookup = (struct lookup){ .done = on_looked_up, .context = kept };
	names_look_up(kept->loop, &kept->dns.name, &kept->lookup);
}

/* The query is built afresh, so the agent cannot leak data even through its letter case. */
static void forward_query(void *context)
{
	const struct query *query = context;
	const struct dns_message *asked = &query->dns.asked;
	uint8_t answer[ANSWER_MAX];
	int len = res_query(query->dns.name.text, ns_c_in, query->dns.type, answer, sizeof(answer));

	if (len < (int)asked->len || len > ANSWER_MAX) {
		int code = h_errno == HOST_NOT_FOUND ? ns_r_nxdomain : ns_r_servfail;

		send_reply(query, h_errno == NO_DATA ? ns_r_noerror : code, NULL);
		return;
	}
	memcpy(answer, asked->bytes, NS_INT16SZ);
	memcpy(answer + NS_HFIXEDSZ, asked->bytes + NS_HFIXEDSZ, asked->len - NS_HFIXEDSZ);
	send_answer(query, answer, len);
}

static bool is_forwarded(uint16_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(forwarded_types); i++)
		if (type == forwarded_types[i])
			return true;
	return false;
}

static void answer(const struct query *query)
{
	struct gateway_loop *loop = query->loop;
	const char *name = query->dns.name.text;
	uint16_t type = query->dns.type;

	if (hostname_is_loopback(name)) {
		send_reply(query, ns_r_noerror, type == ns_t_a ? &LOOPBACK4 : NULL);
	} else if (type == ns_t_a) {
		answer_address(query);
	} else if (!is_forwarded(type)) {
		send_reply(query, ns_r_noerror, NULL);
	} else if (!net_policy_has_name(&loop->plan->policy, name, 0)) {
		net_log_add(&loop->log, DENIED_UNLISTED, name, 0, NULL);
		send_reply(query, ns_r_nxdomain, NULL);
	} else {
		struct query *kept = keep_query(query);

		kept->task = (struct worker_task){ .work = forward_query,
						   .done = free_query,
						   .context = kept };
		workers_add(loop, &kept->task);
	}
}

static void on_packet(int fd, short what UNUSED, void *context)
{
	struct query query = { .loop = context };
	uint8_t packet[NS_PACKETSZ];
	ssize_t len = recvfrom(fd, packet, sizeof(packet), 0, (struct sockaddr *)&query.sender,
			       &(socklen_t){ sizeof(query.sender) });
	int code = len < 0 ? -1 : dns_parse_query(packet, len, &query.dns);

	if (code == ns_r_noerror && query.loop->queries >= QUERIES_MAX)
		code = ns_r_servfail;
	if (code == ns_r_noerror)
		answer(&query);
	else if (code > 0)
		send_reply(&query, code, NULL);
}

void resolver_start(struct gateway_loop *loop)
{
	event_add(loop_event(loop, loop->inner.resolver, EV_READ | EV_PERSIST, on_packet, loop),
		  NULL);
}
