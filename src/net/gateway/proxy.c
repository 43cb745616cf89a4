#include "session/net/proxy.h"

#include "net/wire/socks.h"
#include "session/util/text.h"

#include <ctype.h>

/* What curl assumes. */
#define DEFAULT_PROXY_PORT 1080

static const char *const replaced_fields[] = { "Host", "Connection", "Keep-Alive",
					       "Proxy-Connection", "Proxy-Authorization" };

static const char *const schemes[] = {
	[PROXY_HTTP] = "http://",
	[PROXY_SOCKS5] = "socks5://",
	[PROXY_SOCKS5H] = "socks5h://",
};

static const char *parse_login(const char *user, const char *end, struct proxy *proxy)
{
	const char *colon = memchr(user, ':', end - user);

	proxy->user = url_unescape(user, colon ?: end);
	proxy->password = url_unescape(colon ? colon + 1 : end, end);
	if (proxy->kind != PROXY_HTTP &&
	    (strlen(proxy->user) > SOCKS_FIELD_MAX || strlen(proxy->password) > SOCKS_FIELD_MAX))
		return "its user name or password is too long for SOCKS";
	return NULL;
}

static bool parse_scheme(const char *url, enum proxy_kind *kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(schemes); i++) {
		if (strncasecmp(url, schemes[i], strlen(schemes[i])) == 0) {
			*kind = i;
			return true;
		}
	}
	return false;
}

const char *proxy_parse(const char *url, struct proxy *proxy)
{
	const char *scheme_end = strstr(url, "://"), *problem;
	const char *user = scheme_end ? scheme_end + strlen("://") : url, *at = strrchr(user, '@');
	const char *host = at ? at + 1 : user;
	AUTO_FREE char *authority = xstrndup(host, strcspn(host, "/"));
	enum proxy_kind kind = PROXY_HTTP;
	struct rule rule;

	if (scheme_end && !parse_scheme(url, &kind))
		return "only http://, socks5:// and socks5h:// proxies are supported";
	problem = rule_parse(authority, &rule);
	if (problem || rule.kind == RULE_SUFFIX)
		return problem ?: "it names no single host";
	*proxy = (struct proxy){ .kind = kind,
				 .host = rule_host(&rule),
				 .port = rule.port ?: DEFAULT_PROXY_PORT };
	return at ? parse_login(user, at, proxy) : NULL;
}

/* The first of the variables that is set. */
static const char *first_set(const char *const *names)
{
	for (; *names; names++) {
		const char *value = getenv(*names);

		if (value && *value)
			return *names;
	}
	return NULL;
}

static int load_proxy(struct proxy *proxy, const char *lower, const char *upper, struct error *err)
{
	const char *name =
		first_set((const char *[]){ lower, upper, "all_proxy", "ALL_PROXY", NULL });
	const char *problem = name ? proxy_parse(getenv(name) ?: "", proxy) : NULL;

	if (!problem)
		return 0;
	refuse(err, EINVAL, "cannot use the proxy in $%s: %s", name, problem);
	return hint(err, "set $%s to an http:// proxy, or share the host's network with --net host",
		    lower);
}

/* A name covers those below it too. Programs differ on the rest, and skip what they do not know. */
static void add_bypass(struct rules *bypass, const char *entry)
{
	struct rule rule;

	if (rule_parse(entry + strspn(entry, "*."), &rule))
		return;
	*list_push(bypass) = rule;
	if (rule.kind == RULE_NAME) {
		rule.kind = RULE_SUFFIX;
		*list_push(bypass) = rule;
	}
}

int proxies_load(struct proxies *proxies, struct error *err)
{
	const char *name = first_set((const char *[]){ "no_proxy", "NO_PROXY", NULL });
	AUTO_FREE char *entries = xstrdup(name ? getenv(name) ?: "" : "");
	int r;

	for (char *rest = entries, *entry; (entry = strsep(&rest, ", \t"));) {
		if (streq(entry, "*"))
			return 0;
		add_bypass(&proxies->bypass, entry);
	}
	r = load_proxy(&proxies->https, "https_proxy", "HTTPS_PROXY", err);
	if (r < 0)
		return r;
	return load_proxy(&proxies->http, "http_proxy", "HTTP_PROXY", err);
}

void proxies_release(struct proxies *proxies)
{
	free(proxies->http.user);
	free(proxies->http.password);
	free(proxies->https.user);
	free(proxies->https.password);
	rules_release(&proxies->bypass);
	*proxies = (struct proxies){ 0 };
}

const struct proxy *proxy_for(const struct proxies *proxies, const char *host, uint16_t port)
{
	bool plain = port == HTTP_PORT || (!port && !*proxies->https.host.text);
	const struct proxy *proxy = plain ? &proxies->http : &proxies->https;
	struct address address;
	bool numeric = address_parse(host, &address);

	list_each (rule, &proxies->bypass)
		if (rule_has_port(rule, port) &&
		    (numeric ? rule_has_address(rule, address) : rule_has_name(rule, host)))
			return NULL;
	return *proxy->host.text ? proxy : NULL;
}

static void add_authorization(const struct proxy *proxy, struct buffer *out)
{
	AUTO_FREE char *plain = NULL;
	AUTO_FREE char *encoded = NULL;

	if (!proxy->user)
		return;
	plain = format("%s:%s", proxy->user, proxy->password);
	encoded = encode_basic(plain);
	buffer_format(out, "Proxy-Authorization: Basic %s\r\n", encoded);
}

void proxy_connect(const struct proxy *proxy, const char *host, uint16_t port, struct buffer *out)
{
	AUTO_FREE char *target = show_host_and_port(host, port);

	buffer_format(out, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n", target, target);
	add_authorization(proxy, out);
	buffer_add_text(out, "\r\n");
}

bool proxy_granted(struct span head)
{
	return span_starts_with(head, "HTTP/1.1 2") || span_starts_with(head, "HTTP/1.0 2");
}

/* What one proxy takes for part of a line, another may take for its end. */
static bool is_plain_line(struct span line)
{
	for (size_t i = 0; i < line.len; i++)
		if ((unsigned char)line.at[i] < ' ' && line.at[i] != '\t')
			return false;
	return !isblank((unsigned char)line.at[0]);
}

static bool is_replaced(struct span line)
{
	for (size_t i = 0; i < ARRAY_SIZE(replaced_fields); i++)
		if (http_field(line, replaced_fields[i], NULL))
			return true;
	return false;
}

static size_t method_length(struct span line)
{
	size_t len = 0;

	while (len < line.len && (isupper((unsigned char)line.at[len]) || line.at[len] == '-'))
		len++;
	return len;
}

bool proxy_forward(const struct proxy *proxy, const char *host, struct span head,
		   struct buffer *out)
{
	AUTO_FREE char *authority = strchr(host, ':') ? format("[%s]", host) : xstrdup(host);
	struct span line = http_next_line(&head);
	size_t method = method_length(line);
	struct span rest = { line.at + method, line.len - method };

	/* TRACE would echo the proxy's password. */
	if (!span_starts_with(rest, " /") || !is_plain_line(line) ||
	    span_starts_with(line, "TRACE ") || span_starts_with(line, "CONNECT "))
		return false;
	buffer_format(out, "%.*s http://%s%.*s\r\nHost: %s\r\nConnection: close\r\n", (int)method,
		      line.at, authority, (int)rest.len - 1, rest.at + 1, authority);
	add_authorization(proxy, out);
	while ((line = http_next_line(&head)).len) {
		if (!is_plain_line(line))
			return false;
		if (!is_replaced(line))
			buffer_format(out, "%.*s\r\n", (int)line.len, line.at);
	}
	buffer_add_text(out, "\r\n");
	return true;
}
