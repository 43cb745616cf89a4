/* Addresses, rules and verdicts. Nothing here opens a socket. */
#include "../lib/unit.h"

#include "session/net/policy.h"
#include "session/net/registry.h"
#include "session/util/text.h"

static struct address parsed(const char *text)
{
	struct address address;

	assert_true(address_parse(text, &address));
	return address;
}

static void assert_places(enum place place, const char *words)
{
	AUTO_FREE char *copy = xstrdup(words);

	for (char *rest = copy, *word; (word = strsep(&rest, " "));)
		assert_string_equal(address_place(parsed(word)) == place ? word : "elsewhere",
				    word);
}

TEST(the_cloud_metadata_address_is_link_local_in_every_form)
{
	assert_places(PLACE_LINK_LOCAL, "169.254.169.254 ::ffff:169.254.169.254 ::ffff:a9fe:a9fe "
					"64:ff9b::169.254.169.254 2002:a9fe:a9fe::1 fd00:ec2::254 "
					"100.100.100.200 168.63.129.16 fe80::1 febf::1");
}

TEST(ranges_end_where_they_should)
{
	assert_places(PLACE_PRIVATE,
		      "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.1 100.64.0.0 "
		      "100.127.255.255 198.18.0.1 198.19.255.255 240.0.0.1 fc00:: fdff::1 fec0::1 "
		      "::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:c0a8:1::");
	assert_places(PLACE_PUBLIC,
		      "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.63.255.255 "
		      "100.128.0.0 169.253.255.255 169.255.0.0 223.255.255.255 "
		      "2001:db8::1 ::ffff:203.0.113.1 64:ff9b::203.0.113.1");
	assert_places(PLACE_HOST, "127.0.0.1 127.255.255.254 ::1 ::ffff:127.0.0.1 64:ff9b::7f00:1");
	assert_places(PLACE_RESERVED, "0.0.0.0 0.1.2.3 224.0.0.1 :: ::127.0.0.1 ::ffff:0.0.0.0 "
				      "::ffff:0:10.0.0.1 ff02::1 2001::1 4000::1");
}

TEST(rules_read_as_people_write_them)
{
	static const char *const forms[][2] = {
		{ "Example.COM.", "example.com" },
		{ "*.example.com:443", "*.example.com:443" },
		{ "HTTPS://me:p@ss@example.com/a@b?c", "example.com:443" },
		{ "http://[::1]:8080/v1", "[::1]:8080" },
		{ "10.0.0.0/8:5432", "10.0.0.0/8:5432" },
		{ "::ffff:10.0.0.0/104", "10.0.0.0/8" },
		{ "fd00::/8", "fd00::/8" },
		{ "[fd00::/8]:22", "[fd00::/8]:22" },
	};
	static const char *const wrong[] = { "",	 ".",	    "*",       "*.",   "a..b",
					     "-a",	 "a:",	    "a:65536", "a:-1", "a/8",
					     "1.2.3",	 "[::1",    "::/129",  "a b",  "a\033",
					     "\xc3\xa9", "1.2.3.4/" };
	struct rule rule;

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		AUTO_FREE char *shown = rule_parse(forms[i][0], &rule) ? NULL : rule_show(&rule);

		assert_string_equal(shown ?: "refused", forms[i][1]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_string_equal(rule_parse(wrong[i], &rule) ? wrong[i] : "accepted", wrong[i]);
}

/* The verdict on port 80 under one rule of the user's. */
static enum net_verdict judge(bool open, const char *text, const char *name, const char *address)
{
	struct rule rule;
	struct net_policy policy = { open, { &rule, 1, 1 } };

	assert_null(rule_parse(text, &rule));
	rule.users = true;
	return net_policy_judge(&policy, name, parsed(address), address_place(parsed(address)), 80);
}

TEST(only_its_own_address_opens_the_cloud_metadata_address)
{
	static const char *const rules[] = { "a.test", "a.test:80", "*.test", "0.0.0.0/0",
					     "169.254.0.0/16" };

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		assert_int_equal(judge(true, rules[i], "a.test", "169.254.169.254"),
				 DENIED_LINK_LOCAL);
	assert_int_equal(judge(true, "169.254.169.254", "", "169.254.169.254"), ALLOWED);
}

TEST(a_suffix_matches_whole_labels_below_it)
{
	assert_int_equal(judge(false, "*.a.test", "b.c.a.test", "203.0.113.1"), ALLOWED);
	assert_int_equal(judge(false, "*.a.test", "a.test", "203.0.113.1"), DENIED_UNLISTED);
	assert_int_equal(judge(false, "*.a.test", "ba.test", "203.0.113.1"), DENIED_UNLISTED);
	assert_int_equal(judge(false, "a.test", "a.test.b", "203.0.113.1"), DENIED_UNLISTED);
}

TEST(a_range_keeps_to_its_family_and_its_bits)
{
	assert_int_equal(judge(false, "::/0", "", "203.0.113.1"), DENIED_UNLISTED);
	assert_int_equal(judge(false, "10.0.0.0/9", "", "10.127.0.1"), ALLOWED);
	assert_int_equal(judge(false, "10.0.0.0/9", "", "10.128.0.1"), DENIED_PRIVATE);
	assert_int_equal(judge(false, "0.0.0.0", "", "0.0.0.0"), DENIED_RESERVED);
}

TEST(registries_are_found_in_ini_toml_and_json)
{
	AUTO(rules) rules = { 0 };
	AUTO(buffer) found = { 0 };

	registry_scan("registry = \"https://a.test/\"\r\n"
		      "; registry = \"https://overridden.test/\"\n"
		      "@ours:registry=http://b.test:4873\n"
		      "proxy = http://proxy.test\n"
		      "x = { registry = 'sparse+https://c.test/' } # registry = http://old.test\n"
		      "registry = file:///srv/index\n"
		      "{\"home\": \"https://no.test\", \"dl\": \"https://d.test/{crate}\"}",
		      (const char *[]){ "registry", "dl", NULL }, &rules);
	list_each (rule, &rules)
		buffer_format(&found, "%s:%u ", rule->name.text, rule->port);
	assert_string_equal(buffer_text(&found), "a.test:443 b.test:4873 c.test:443 d.test:443 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_cloud_metadata_address_is_link_local_in_every_form),
		cmocka_unit_test(ranges_end_where_they_should),
		cmocka_unit_test(rules_read_as_people_write_them),
		cmocka_unit_test(only_its_own_address_opens_the_cloud_metadata_address),
		cmocka_unit_test(a_suffix_matches_whole_labels_below_it),
		cmocka_unit_test(a_range_keeps_to_its_family_and_its_bits),
		cmocka_unit_test(registries_are_found_in_ini_toml_and_json),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
