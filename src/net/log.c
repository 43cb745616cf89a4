/* A line is "TIME VERDICT HOST PORT ADDRESS", with "-" for no address. */
#include "session/net/log.h"

#include "session/net/gateway.h"
#include "session/util/io.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <inttypes.h>
#include <sys/eventfd.h>

const struct verdict_text verdict_texts[VERDICT_COUNT] = {
	[ALLOWED] = { "allowed", "allowed", "" },
	[DENIED_UNLISTED] = { "denied", "unlisted", "not on the list" },
	[DENIED_PRIVATE] = { "denied", "private", "a private network" },
	[DENIED_LINK_LOCAL] = { "denied", "link-local", "a link-local or metadata address" },
	[DENIED_HOST] = { "denied", "host", "this machine" },
	[DENIED_RESERVED] = { "denied", "reserved", "a reserved address" },
	[DENIED_GREETING] = { "denied", "greeting", "an unreadable TLS or HTTP greeting" },
	[DENIED_REQUEST] = { "denied", "request", "a request that its key may not be used for" },
	[DENIED_CERTIFICATE] = { "denied", "certificate",
				 "its certificate is not trusted with a key" },
	[DENIED_ECHO] = { "denied", "echo", "it sent a key back, which was overwritten" },
	[FAILED_KEEPER] = { "failed", "keeper",
			    "the keeper of its key has ended, or is overloaded" },
	[FAILED_UNRESOLVED] = { "failed", "unresolved", "the name does not resolve" },
	[FAILED_UNREACHABLE] = { "failed", "unreachable", "refused or unreachable" },
	[FAILED_PROXY] = { "failed", "proxy", "the proxy refused, or is unreachable" },
	[FAILED_LIMIT] = { "failed", "limit", "too many connections" },
	[LOG_FULL] = { "failed", "log-full", "the log is full, and records no more" },
};

int net_log_open(struct net_log *log, int dir)
{
	log->fd =
		openat(dir, NET_LOG, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
	log->news = -1;
	log->size = log->fd < 0 ? -1 : lseek(log->fd, 0, SEEK_END);
	return log->size < 0 ? or_errno(-1) : 0;
}

static void add_line(struct net_log *log, enum net_verdict verdict, const char *host, uint16_t port,
		     const char *address)
{
	AUTO_FREE char *line =
		format("%" PRId64 " %s %s %u %s\n", clock_now(CLOCK_REALTIME) / 1000000,
		       verdict_texts[verdict].word, host, port, address);

	if (write_all(log->fd, line, strlen(line)) == 0)
		log->size += strlen(line);
}

void net_log_add(struct net_log *log, enum net_verdict verdict, const char *host, uint16_t port,
		 const struct address *address)
{
	if (log->size >= NET_LOG_MAX)
		return;
	add_line(log, verdict, host, port, address ? address_show(*address).text : "-");
	if (log->size >= NET_LOG_MAX)
		add_line(log, LOG_FULL, "log", 0, "-");
	if (streq(verdict_texts[verdict].outcome, "denied"))
		eventfd_write(log->news, NEWS_DENIAL);
}

static bool parse_verdict(const char *word, enum net_verdict *verdict)
{
	for (*verdict = 0; *verdict < VERDICT_COUNT; ++*verdict)
		if (streq(word, verdict_texts[*verdict].word))
			return true;
	return false;
}

static bool parse_address(const char *text, char shown[static INET6_ADDRSTRLEN])
{
	struct address address;

	if (!address_parse(text, &address))
		return false;
	memcpy(shown, address_show(address).text, INET6_ADDRSTRLEN);
	return true;
}

bool net_log_parse(char *line, struct log_entry *entry)
{
	const char *time = strsep(&line, " "), *verdict = strsep(&line, " ");
	const char *host = strsep(&line, " "), *port = strsep(&line, " "), *address = line;

	if (!address)
		return false;
	*entry = (struct log_entry){ .time = strtoll(time, NULL, 10),
				     .port = strtoul(port, NULL, 10) };
	return parse_verdict(verdict, &entry->verdict) &&
	       (streq(address, "-") || parse_address(address, entry->address.text)) &&
	       (parse_address(host, entry->host.text) ||
		hostname_parse(host, strlen(host), &entry->host));
}

int net_log_read(int dir, off_t *position, void (*visit)(const struct log_entry *, void *context),
		 void *context)
{
	AUTO_FD int fd = or_errno(openat(dir, NET_LOG, O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
	char block[16 << 10];

	if (fd < 0)
		return fd == -ENOENT ? 0 : fd;
	for (;;) {
		int len = or_errno(pread(fd, block, sizeof(block), *position));
		char *line = block, *end;

		if (len <= 0)
			return len;
		for (; (end = memchr(line, '\n', block + len - line)); line = end + 1) {
			struct log_entry entry;

			*end = '\0';
			if (net_log_parse(line, &entry))
				visit(&entry, context);
		}
		/* A line is still being written, or else a power cut has left a block of zeroes. */
		if (line == block && len < (int)sizeof(block))
			return 0;
		*position += line == block ? len : line - block;
	}
}
