#include "net/keeper/site.h"

#include "net/keeper/exchange.h"
#include "net/link.h"
#include "session/net/socket.h"
#include "session/util/local.h"

#include <netinet/tcp.h>
#include <poll.h>

#define CONNECTIONS_MAX 512
/* For a request's head, and the pieces in which its body is read. */
#define CONNECTION_MEMORY (128 << 10)

static struct MHD_Daemon *start_daemon(struct site *site, struct MHD_OptionItem *tls)
{
	unsigned int flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD |
			     MHD_USE_POLL | MHD_USE_ITC | MHD_USE_NO_LISTEN_SOCKET |
			     MHD_ALLOW_UPGRADE | (site->origin.plain ? 0 : MHD_USE_TLS);

	return microhttpd.MHD_start_daemon(
		flags, 0, NULL, NULL, exchange_continue, site, MHD_OPTION_URI_LOG_CALLBACK,
		exchange_begin, site, MHD_OPTION_NOTIFY_COMPLETED, exchange_end, site,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned int)CONNECTIONS_MAX,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY, MHD_OPTION_ARRAY,
		tls, MHD_OPTION_END);
}

static struct MHD_Daemon *start_tls_daemon(struct site *site)
{
	AUTO(buffer) key = { 0 };
	AUTO(buffer) certificate = { 0 };

	if (authorities_issue(&site->keeper->authorities, &site->origin, &key, &certificate) < 0)
		return NULL;
	return start_daemon(
		site, (struct MHD_OptionItem[]){ { MHD_OPTION_HTTPS_MEM_KEY, 0, key.data },
						 { MHD_OPTION_HTTPS_MEM_CERT, 0, certificate.data },
						 { MHD_OPTION_END, 0, NULL } });
}

struct site *site_start(const struct keeper *keeper, const struct hostname *host, uint16_t port)
{
	const struct scope_rule *rule = NULL;
	AUTO_FREE struct site *site = NULL;

	list_each (key, &keeper->keys)
		rule = rule ?: scope_find(&key->scope, host->text, port);
	if (!rule)
		return NULL;
	site = xcalloc(1, sizeof(*site));
	*site = (struct site){ .keeper = keeper,
			       .origin = { *host, port, rule->plain },
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	if (rule->plain)
		site->daemon = start_daemon(site, &(struct MHD_OptionItem){ MHD_OPTION_END });
	else
		site->daemon = start_tls_daemon(site);
	return site->daemon ? take(&site) : NULL;
}

void site_serve(struct site *site, int fd)
{
	struct sockaddr_in unused = { .sin_family = AF_INET };

	if (!microhttpd.MHD_add_connection(site->daemon, fd, (struct sockaddr *)&unused,
					   sizeof(unused)))
		site_log(site, FAILED_LIMIT);
}

static int tell_gateway(const struct site *site, struct link_message message)
{
	message.host = site->origin.host;
	message.port = site->origin.port;
	return local_send(site->keeper->link, &message, sizeof(message), 1, 0);
}

int site_dial(const struct site *site)
{
	AUTO_FD int ours = -1, theirs = -1;
	struct link_dialled dialled;
	int pair[2], r;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) < 0)
		return or_errno(-1);
	ours = pair[0];
	theirs = pair[1];
	r = tell_gateway(site, (struct link_message){ .fd = theirs, .kind = LINK_DIAL });
	if (r < 0)
		return r;
	close_fd(&theirs);
	poll(&(struct pollfd){ ours, POLLIN, 0 }, 1, -1);
	r = local_receive(ours, &dialled, sizeof(dialled), 1);
	if (r < 0)
		return r;
	if (dialled.fd < 0)
		return take_fd(&ours);
	socket_set(dialled.fd, SOL_TCP, TCP_NODELAY, 1);
	socket_set(dialled.fd, SOL_SOCKET, SO_KEEPALIVE, 1);
	socket_set(dialled.fd, SOL_TCP, TCP_KEEPIDLE, 60);
	return dialled.fd;
}

void site_log(const struct site *site, enum net_verdict verdict)
{
	tell_gateway(site, (struct link_message){ .fd = -1, .kind = LINK_LOG, .verdict = verdict });
}
