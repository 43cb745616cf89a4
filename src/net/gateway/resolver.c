/* The sandbox's name server. Only a name that the policy allows is ever passed on. */
#include "net/gateway/answers.h"
#include "net/gateway/dns-server.h"
#include "net/gateway/fake-ip.h"
#include "net/gateway/workers.h"
#include "net/route.h"

#include <netdb.h>
#include <resolv.h>
#include <string.h>

/* Behind a proxy the host's resolver may never answer, and the client must not give up first. */
#define PROXIED_LOOKUP_MS 1000

/* Records that hold no address, and that clients such as database drivers need. */
static const uint16_t forwarded_types[] = { ns_t_srv, ns_t_txt,	  ns_t_mx,
					    ns_t_ns,  ns_t_cname, ns_t_soa };

/* A request that waits for the host's resolver. */
struct pending {
	struct dns_request request;

	/* For an address. */
	struct lookup lookup;
	struct event *deadline; /* only behind a proxy */
	bool replied;

	/* For any other record. */
	struct worker_task task;
	struct buffer reply;
	int code; /* if there is no reply */
};

static struct pending *pending_new(const struct dns_request *request)
{
	struct pending *pending = xcalloc(1, sizeof(*pending));

	pending->request = *request;
	request->loop->queries++;
	return pending;
}

static void pending_free(struct pending *pending)
{
	pending->request.loop->queries--;
	event_drop(&pending->deadline);
	buffer_release(&pending->reply);
	free(pending);
}

static void send_addresses(const struct dns_request *request, const struct addresses *addresses)
{
	struct dns_message reply = dns_reply(&request->query, ns_r_noerror);

	list_each (address, addresses)
		dns_add_address(&reply, *address);
	dns_server_send(request, reply.bytes, reply.len);
}

static void send_fake_ip(const struct dns_request *request)
{
	struct address fake_ip = names_fake_ip(request->loop, &request->query.name);

	send_addresses(request, &(struct addresses){ 1, { fake_ip } });
}

/* The agent learns no address of the host's own networks. */
static void send_public_addresses(const struct dns_request *request, const struct addresses *found)
{
	struct addresses shown = { 0 };

	list_each (address, found) {
		if (address_family(*address) != AF_INET ||
		    route_place_or_guess(request->loop->routes, *address) != PLACE_PUBLIC)
			continue;
		shown.at[shown.len++] = *address;
		answers_add(request->loop, &request->query.name, *address);
	}
	if (shown.len)
		send_addresses(request, &shown);
	else
		send_fake_ip(request);
}

static void send_failure(const struct dns_request *request, int code)
{
	bool absent = code == EAI_NONAME || code == EAI_NODATA;

	net_log_add(&request->loop->log, FAILED_UNRESOLVED, request->query.name.text, 0, NULL);
	dns_server_send_code(request, absent ? ns_r_nxdomain : ns_r_servfail);
}

static void on_deadline(int fd UNUSED, short what UNUSED, void *context)
{
	struct pending *pending = context;

	send_fake_ip(&pending->request);
	pending->replied = true;
}

/* A proxy may know a name that the host does not. */
static void on_looked_up(void *context, int code, const struct addresses *addresses)
{
	struct pending *pending = context;
	bool proxied = pending->deadline;

	if (code && !proxied)
		send_failure(&pending->request, code);
	else if (!pending->replied)
		send_public_addresses(&pending->request, addresses);
	pending_free(pending);
}

/*
 * A name that is not allowed gets a fake IP without being looked up. Its connection is what is
 * refused, which shows the user its port, and leaves no failure in the client's cache.
 */
static void answer_address(const struct dns_request *request)
{
	struct gateway_loop *loop = request->loop;
	const struct hostname *name = &request->query.name;
	struct pending *pending;

	if (!net_policy_has_name(&loop->plan->policy, name->text, 0)) {
		send_fake_ip(request);
		return;
	}
	pending = pending_new(request);
	if (proxy_for(&loop->plan->proxies, name->text, 0)) {
		pending->deadline = loop_event(loop, -1, 0, on_deadline, pending);
		event_add_ms(pending->deadline, PROXIED_LOOKUP_MS);
	}
	pending->lookup = (struct lookup){ .done = on_looked_up, .context = pending };
	names_look_up(loop, name, &pending->lookup);
}

/* The query is built afresh, so the agent cannot leak data even through its letter case. */
static void forward_query(void *context)
{
	struct pending *pending = context;
	const struct dns_query *query = &pending->request.query;
	const struct dns_message *asked = &query->asked;
	uint8_t reply[NS_MAXMSG];
	int len = res_query(query->name.text, ns_c_in, query->type, reply, sizeof(reply));

	if (len < (int)asked->len || len > NS_MAXMSG) {
		int code = h_errno == HOST_NOT_FOUND ? ns_r_nxdomain : ns_r_servfail;

		pending->code = h_errno == NO_DATA ? ns_r_noerror : code;
		return;
	}
	memcpy(reply, asked->bytes, NS_INT16SZ);
	memcpy(reply + NS_HFIXEDSZ, asked->bytes + NS_HFIXEDSZ, asked->len - NS_HFIXEDSZ);
	buffer_add(&pending->reply, reply, len);
}

static void on_forwarded(void *context)
{
	struct pending *pending = context;

	if (pending->reply.len)
		dns_server_send(&pending->request, pending->reply.data, pending->reply.len);
	else
		dns_server_send_code(&pending->request, pending->code);
	pending_free(pending);
}

static bool is_forwarded(uint16_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(forwarded_types); i++)
		if (type == forwarded_types[i])
			return true;
	return false;
}

static void answer(const struct dns_request *request)
{
	struct gateway_loop *loop = request->loop;
	const char *name = request->query.name.text;
	uint16_t type = request->query.type;
	bool loopback = hostname_is_loopback(name);

	if (loop->queries >= QUERIES_MAX) {
		dns_server_send_code(request, ns_r_servfail);
	} else if (type == ns_t_a && loopback) {
		send_addresses(request, &(struct addresses){ 1, { LOOPBACK4 } });
	} else if (type == ns_t_a) {
		answer_address(request);
	} else if (loopback || !is_forwarded(type)) {
		dns_server_send_code(request, ns_r_noerror);
	} else if (!net_policy_has_name(&loop->plan->policy, name, 0)) {
		net_log_add(&loop->log, DENIED_UNLISTED, name, 0, NULL);
		dns_server_send_code(request, ns_r_nxdomain);
	} else {
		struct pending *pending = pending_new(request);

		pending->task = (struct worker_task){ .work = forward_query,
						      .done = on_forwarded,
						      .context = pending };
		workers_add(loop, &pending->task);
	}
}

void resolver_start(struct gateway_loop *loop)
{
	dns_server_start(loop, answer);
}
