#include "session/net/rule.h"

#include "session/util/text.h"

#include <ctype.h>

#define LABEL_MAX 63

static const struct {
	const char *name;
	uint16_t port;
} schemes[] = { { "http", 80 }, { "https", 443 }, { "ws", 80 }, { "wss", 443 }, { "ssh", 22 } };

static bool is_name_byte(unsigned char byte)
{
	return byte < 0x80 && (isalnum(byte) || byte == '-' || byte == '_');
}

bool hostname_parse(const char *text, size_t len, struct hostname *name)
{
	size_t label = 0;

	if (len && text[len - 1] == '.')
		len--;
	if (!len || len >= sizeof(name->text) || *text == '-')
		return false;
	for (size_t i = 0; i < len; i++) {
		if (text[i] == '.' && label)
			label = 0;
		else if (!is_name_byte(text[i]) || ++label > LABEL_MAX)
			return false;
		name->text[i] = (char)tolower(text[i]);
	}
	name->text[len] = '\0';
	return label > 0;
}

bool hostname_is_loopback(const char *name)
{
	return streq(name, "localhost") || has_suffix(name, ".localhost");
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

/* Negative unless it is a number up to `max`. */
static long parse_number(const char *text, long max)
{
	long number = is_number(text) ? strtol(text, NULL, 10) : -1;

	return number <= max ? number : -1;
}

/* Cuts a URL down to its host and port, and notes its scheme's port. */
static char *cut_url(char *text, struct rule *rule)
{
	char *host = strstr(text, "://"), *user_end;

	if (!host)
		return text;
	*host = '\0';
	host += strlen("://");
	for (size_t i = 0; i < ARRAY_SIZE(schemes); i++)
		if (strcasecmp(text, schemes[i].name) == 0)
			rule->port = schemes[i].port;
	host[strcspn(host, "/?#")] = '\0';
	user_end = strrchr(host, '@');
	return user_end ? user_end + 1 : host;
}

/* Ends `*host` before its port, which it returns, and drops its brackets. */
static const char *cut_port(char **host)
{
	char *colon = strchr(*host, ':'), *bracket = strchr(*host, ']');

	if (**host == '[' && bracket && (!bracket[1] || bracket[1] == ':')) {
		++*host;
		*bracket = '\0';
		return bracket[1] ? bracket + 2 : NULL;
	}
	if (!colon || strchr(colon + 1, ':'))
		return NULL;
	*colon = '\0';
	return colon + 1;
}

static const char *parse_prefix(const char *bits, bool written_as_ipv4, struct subnet *range)
{
	unsigned int start = written_as_ipv4 ? IPV4_PREFIX : 0;
	long number = parse_number(bits, 128 - start);

	if (number < 0 || (address_family(range->first) == AF_INET && start + number < IPV4_PREFIX))
		return "its prefix length does not fit its address";
	range->bits = start + number;
	return NULL;
}

static const char *parse_host(char *host, struct rule *rule)
{
	char *bits = host;
	const char *name = strsep(&bits, "/"), *suffix = skip_prefix(name, "*."), *dot;

	if (address_parse(name, &rule->range.first)) {
		rule->kind = RULE_RANGE;
		rule->range.bits = 128;
		return bits ? parse_prefix(bits, !strchr(name, ':'), &rule->range) : NULL;
	}
	if (bits)
		return "only an address can have a '/' after it";
	rule->kind = suffix ? RULE_SUFFIX : RULE_NAME;
	name = suffix ?: name;
	if (strchr(name, '*'))
		return "a '*' can only come first, as in '*.example.com'";
	if (!hostname_parse(name, strlen(name), &rule->name))
		return "it is neither a host name in ASCII nor an address";
	dot = strrchr(rule->name.text, '.');
	return is_number(dot ? dot + 1 : rule->name.text) ? "it is not a valid address" : NULL;
}

const char *rule_parse(const char *text, struct rule *rule)
{
	AUTO_FREE char *copy = xstrdup(text);
	const char *port;
	char *host;

	*rule = (struct rule){ 0 };
	host = cut_url(copy, rule);
	port = cut_port(&host);
	if (port) {
		long number = parse_number(port, UINT16_MAX);

		if (number <= 0)
			return "its port is not a number from 1 to 65535";
		rule->port = number;
	}
	return parse_host(host, rule);
}

char *show_host_and_port(const char *host, uint16_t port)
{
	if (!port)
		return xstrdup(host);
	return strchr(host, ':') ? format("[%s]:%u", host, port) : format("%s:%u", host, port);
}

char *rule_show(const struct rule *rule)
{
	unsigned int start = address_family(rule->range.first) == AF_INET ? IPV4_PREFIX : 0;
	AUTO(buffer) host = { 0 };

	if (rule->kind != RULE_RANGE)
		buffer_format(&host, "%s%s", rule->kind == RULE_SUFFIX ? "*." : "",
			      rule->name.text);
	else if (rule->range.bits == 128)
		buffer_add_text(&host, address_show(rule->range.first).text);
	else
		buffer_format(&host, "%s/%u", address_show(rule->range.first).text,
			      rule->range.bits - start);
	return show_host_and_port(host.data, rule->port);
}

bool rule_is_loopback(const struct rule *rule)
{
	if (rule->kind == RULE_RANGE)
		return address_is_loopback(rule->range.first);
	return hostname_is_loopback(rule->name.text);
}

bool rule_has_name(const struct rule *rule, const char *name)
{
	size_t len = strlen(name), suffix_len = strlen(rule->name.text);

	if (rule->kind == RULE_SUFFIX)
		return len > suffix_len && name[len - suffix_len - 1] == '.' &&
		       has_suffix(name, rule->name.text);
	return rule->kind == RULE_NAME && streq(name, rule->name.text);
}

bool rule_has_address(const struct rule *rule, struct address address)
{
	return rule->kind == RULE_RANGE && range_holds(rule->range, address);
}

bool rule_has_port(const struct rule *rule, uint16_t port)
{
	return !rule->port || !port || rule->port == port;
}

bool rule_has_server(const struct rule *rule, const char *host, uint16_t port)
{
	struct address address;
	bool numeric = address_parse(host, &address);

	if (!rule_has_port(rule, port))
		return false;
	if (rule_is_loopback(rule))
		return numeric ? address_is_loopback(address) : hostname_is_loopback(host);
	return numeric ? rule_has_address(rule, address) : rule_has_name(rule, host);
}

struct hostname rule_host(const struct rule *rule)
{
	struct hostname host = rule->name;

	if (rule->kind == RULE_RANGE)
		memcpy(host.text, address_show(rule->range.first).text, INET6_ADDRSTRLEN);
	return host;
}

bool rule_equal(const struct rule *a, const struct rule *b)
{
	return a->kind == b->kind && a->port == b->port && a->range.bits == b->range.bits &&
	       streq(rule_host(a).text, rule_host(b).text);
}

void rules_release(struct rules *rules)
{
	free(take(rules).at);
}
