#include "cli/network-news.h"

#include "cli/view/network-log.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/eventfd.h>
#include <sys/param.h>

/* Of the hosts, and of the servers, in one run. */
#define TOLD_MAX 10
/* From here on, Linux picks the ports. Tests and debuggers listen on them by the dozen. */
#define FIRST_EPHEMERAL_PORT 32768

struct telling {
	struct network_news *news;
	const struct run *run;
};

static bool is_news(struct strings *told, const char *what)
{
	if (told->len == TOLD_MAX || strings_contain(told, what))
		return false;
	strings_add(told, what);
	return true;
}

static void tell(const struct run *run, const char *reason, const char *message)
{
	const struct hook_event event = {
		.hook = HOOK_ATTENTION,
		.session = run->session.name,
		.detached = !job_is_attended(&run->job),
		.reason = reason,
		.message = message,
	};

	job_tell(&run->job, message);
	hooks_start(run->workspace->settings, &event);
}

static void tell_denial(const struct log_entry *entry, void *context)
{
	const struct telling *telling = context;
	AUTO_FREE char *host = show_host_and_port(entry->host.text, entry->port);
	AUTO(buffer) message = { 0 };

	if (!streq(verdict_texts[entry->verdict].outcome, "denied") ||
	    !is_news(&telling->news->hosts, host))
		return;
	buffer_add_text(&message, "denied ");
	describe_connection(&message, entry);
	if (can_be_allowed(entry)) {
		buffer_format(&message, "; to allow it: session allow %s ",
			      telling->run->session.name);
		buffer_add_shell_word(&message, host);
	}
	tell(telling->run, "denied", message.data);
}

static void tell_servers(struct network_news *news, const struct run *run)
{
	AUTO(servers) servers = { 0 };

	servers_list(run->session.dir, &servers);
	list_each (server, &servers) {
		AUTO_FREE char *message =
			format("the server on port %u is at %s", server->port, server->address);

		if (server->port < FIRST_EPHEMERAL_PORT && is_news(&news->servers, message))
			tell(run, "server", message);
	}
}

void network_news_tell(struct network_news *news, const struct run *run)
{
	eventfd_t events = 0;

	eventfd_read(run->network.gateway.news, &events);
	news->position = MAX(news->position, run->network.log_start);
	if (events % NEWS_SERVER && news->hosts.len < TOLD_MAX)
		net_log_read(run->session.dir, &news->position, tell_denial,
			     &(struct telling){ news, run });
	if (events / NEWS_SERVER && news->servers.len < TOLD_MAX)
		tell_servers(news, run);
}

void network_news_release(struct network_news *news)
{
	strings_release(&news->hosts);
	strings_release(&news->servers);
}
