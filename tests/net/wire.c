/* What the gateway reads off the wire, and its log. Nothing here opens a socket. */
#include "../lib/unit.h"

#include "net/wire/dns.h"
#include "net/wire/sniff-host.h"
#include "session/net/gateway.h"
#include "session/net/log.h"
#include "session/util/io.h"
#include "session/util/text.h"

#define ASKING(labels) "\x12\x34\1\0\0\1\0\0\0\0\0\0" labels "\0\0\1\0\1"
#define PARSE(literal, query) dns_parse_query(literal, sizeof(literal) - 1, query)

TEST(a_query_names_one_plain_host_or_none)
{
	struct dns_query query;

	assert_int_equal(PARSE(ASKING("\3WwW\4test") "trailer", &query), ns_r_noerror);
	assert_string_equal(query.name.text, "www.test");
	assert_int_equal(query.asked.len, sizeof(ASKING("\3WwW\4test")) - 1);
	assert_int_equal(PARSE(ASKING("\3w.w\4test"), &query), ns_r_nxdomain);
	assert_int_equal(PARSE(ASKING("\3w\0w\4test"), &query), ns_r_nxdomain);
	assert_int_equal(PARSE(ASKING("\xc0\x0c"), &query), ns_r_formerr);
	assert_int_equal(PARSE("\x12\x34\x81\0\0\1\0\0\0\0\0\0", &query), -1);
}

static void add_counted(struct buffer *out, size_t size, const void *bytes, size_t len)
{
	while (size--)
		buffer_add(out, &(uint8_t){ len >> 8 * size }, 1);
	buffer_add(out, bytes, len);
}

/* A ClientHello with `count` server names, in records of `piece` bytes. */
static void add_hello(struct buffer *out, size_t count, size_t piece)
{
	static const char server_name[] = "\0\0\0\x0b\0\x09\0\0\6N.test";
	static const char start[2 + 32 + 1 + 2 + 1] = "\3\3";
	AUTO(buffer) extensions = { 0 }, hello = { 0 }, message = { 0 };

	buffer_add(&extensions, "\0\x17\0\0", 4);
	while (count--)
		buffer_add(&extensions, server_name, sizeof(server_name) - 1);
	buffer_add(&hello, start, sizeof(start));
	add_counted(&hello, 2, extensions.data, extensions.len);
	buffer_add_text(&message, "\1");
	add_counted(&message, 3, hello.data, hello.len);
	for (size_t at = 0; at < message.len; at += piece) {
		buffer_add_text(out, "\x16\3\1");
		add_counted(out, 2, message.data + at,
			    piece < message.len - at ? piece : message.len - at);
	}
}

TEST(a_server_name_is_found_however_the_hello_is_cut)
{
	static const enum sniff_result by_count[] = { SNIFF_NAMELESS, SNIFF_NAMED, SNIFF_BAD };

	for (size_t count = 0; count < ARRAY_SIZE(by_count); count++) {
		for (size_t piece = 1; piece < 100; piece += 7) {
			AUTO(buffer) bytes = { 0 };
			struct hostname name = { "" };

			add_hello(&bytes, count, piece);
			for (size_t len = 0; len < bytes.len; len++)
				assert_int_equal(sniff_host(bytes.data, len, &name), SNIFF_PARTIAL);
			assert_int_equal(sniff_host(bytes.data, bytes.len, &name), by_count[count]);
			assert_string_equal(name.text, count ? "n.test" : "");
		}
	}
}

TEST(http_is_told_from_other_protocols)
{
	static const struct {
		const char *text;
		enum sniff_result result;
	} cases[] = {
		{ "GET / HTTP/1.1\r\nhOsT: \tn.test:80 \r\n\r\n", SNIFF_NAMED },
		{ "PROPFIND / HTTP/1.1\nHost: n.test\n\n", SNIFF_NAMED },
		{ "GET / HTTP/1.1\r\nHost: n.test\r\n", SNIFF_PARTIAL },
		{ "GET / HTTP/1.1\r\nHost: n.test\r\nHost: m.test\r\n\r\n", SNIFF_BAD },
		{ "GET http://m.test/ HTTP/1.1\r\nHost: n.test\r\n\r\n", SNIFF_BAD },
		{ "GET / HTTP/1.0\r\n\r\nHost: n.test\r\n", SNIFF_NAMELESS },
		{ "SSH-2.0-OpenSSH\r\n", SNIFF_NAMELESS },
		{ "GET key\r\n", SNIFF_NAMELESS },
		{ "ping", SNIFF_NAMELESS },
	};
	struct hostname name;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(sniff_host(cases[i].text, strlen(cases[i].text), &name),
				 cases[i].result);
}

static void assert_forwarded(const char *request, const char *expected)
{
	AUTO(buffer) out = { 0 };
	bool taken = proxy_forward(&(struct proxy){ 0 }, "n.test",
				   http_head(request, strlen(request)), &out);

	assert_string_equal(taken ? out.data : "refused", expected);
}

TEST(a_request_for_the_proxy_can_name_no_other_host)
{
	assert_forwarded("GET /@m.test HTTP/1.1\nHost: m.test\nConnection: keep-alive\nA: b\n\n",
			 "GET http://n.test/@m.test HTTP/1.1\r\nHost: n.test\r\n"
			 "Connection: close\r\nA: b\r\n\r\n");
	assert_forwarded("GET @m.test/ HTTP/1.1\r\n\r\n", "refused");
	assert_forwarded("GET http://m.test/ HTTP/1.1\r\n\r\n", "refused");
	assert_forwarded("GET / HTTP/1.1\r\nA: b\rHost: m.test\r\n\r\n", "refused");
	assert_forwarded("GET / HTTP/1.1\r\n folded\r\n\r\n", "refused");
	assert_forwarded("TRACE / HTTP/1.1\r\n\r\n", "refused");
}

static void note_entry(const struct log_entry *entry, void *seen)
{
	buffer_format(seen, "%s %s;", verdict_texts[entry->verdict].word, entry->host.text);
}

TEST(the_log_skips_damage_and_says_when_it_is_full)
{
	static const char damage[] = "1 allowed \033[2J 80 -\n1 unknown a.test 80 -\n\n";
	AUTO_FD int dir = open(getenv("TMPDIR") ?: "/tmp", O_DIRECTORY);
	AUTO(buffer) seen = { 0 };
	struct net_log log;
	off_t position = 0;

	assert_int_equal(net_log_open(&log, dir), 0);
	assert_int_equal(write_all(log.fd, damage, strlen(damage)), 0);
	net_log_add(&log, DENIED_PRIVATE, "fd00::1", 80, NULL);
	log.size = NET_LOG_MAX - 1;
	net_log_add(&log, ALLOWED, "last.test", 80, &LOOPBACK4);
	net_log_add(&log, ALLOWED, "late.test", 80, &LOOPBACK4);
	assert_int_equal(write_all(log.fd, "1 allowed half", 14), 0);
	assert_int_equal(net_log_read(dir, &position, note_entry, &seen), 0);
	assert_int_equal(write_all(log.fd, ".test 80 -\n", 11), 0);
	assert_int_equal(net_log_read(dir, &position, note_entry, &seen), 0);
	assert_string_equal(seen.data,
			    "private fd00::1;allowed last.test;log-full log;allowed half.test;");
	close_fd(&log.fd);
	unlinkat(dir, NET_LOG, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_query_names_one_plain_host_or_none),
		cmocka_unit_test(a_server_name_is_found_however_the_hello_is_cut),
		cmocka_unit_test(http_is_told_from_other_protocols),
		cmocka_unit_test(a_request_for_the_proxy_can_name_no_other_host),
		cmocka_unit_test(the_log_skips_damage_and_says_when_it_is_full),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
