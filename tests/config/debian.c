#include "../lib/unit.h"

#include "session/config/debian.h"

#include <string.h>

#define PACKAGE(name, version)                                                                  \
	"Package: " name "\nStatus: install ok installed\nArchitecture: all\nVersion: " version \
	"\n\n"

TEST(each_side_keeps_its_changes_and_the_session_wins)
{
	static const char base[] = PACKAGE("both", "1") PACKAGE("host-drops", "1")
		PACKAGE("host-upgrades", "1") PACKAGE("session-drops", "1");
	static const char session[] = PACKAGE("both", "2") PACKAGE("host-drops", "1")
		PACKAGE("host-upgrades", "1") PACKAGE("session-adds", "1");
	static const char host[] = PACKAGE("both", "3") PACKAGE("host-adds", "1")
		PACKAGE("host-upgrades", "2") PACKAGE("session-drops", "2");
	AUTO(buffer) merged = { 0 };

	dpkg_merge(base, session, host, &merged);
	assert_string_equal(merged.data, PACKAGE("host-adds", "1") PACKAGE("host-upgrades", "2")
						 PACKAGE("both", "2") PACKAGE("session-adds", "1"));
}

TEST(only_plain_names_reach_a_command)
{
	static const char status[] = PACKAGE("g++", "1") PACKAGE("old", "2") PACKAGE(
		"libc6-", "1") PACKAGE("-oDPkg::Pre-Invoke::=id", "1") PACKAGE("a;id", "1")
		PACKAGE("a b", "1") PACKAGE("./file.deb", "1") PACKAGE("", "1") PACKAGE(
			"needed",
			"1") "Package: removed\nStatus: deinstall ok config-files\n\n\n\nnonsense";
	AUTO(strings) names = { 0 };

	dpkg_added(PACKAGE("old", "1"), status,
		   "Package: needed\nArchitecture: amd64\nAuto-Installed: 1\n", &names);
	assert_int_equal(names.len, 1);
	assert_string_equal(names.at[0], "g++");
}

TEST(a_source_with_a_credential_is_left_out_whole)
{
	AUTO(buffer) kept = { 0 };

	apt_add_public_sources(
		"# note\nURIs: http://a.test\nSigned-By:\n mQINBGPL0BUBEADmW5NdOOHwPI\n\n"
		"Types: deb\nURIs: http://b.test https://me:word@c.test\nSuites: ./",
		true, &kept);
	apt_add_public_sources("deb http://token@d.test ./\ndeb http://e.test ./ # word", false,
			       &kept);
	apt_add_public_sources("deb ssh:me:word@f.test:/ ./\ndeb http://g.test/a;token=word ./",
			       false, &kept);
	assert_string_equal(kept.data,
			    "URIs: http://a.test\nSigned-By:\n mQINBGPL0BUBEADmW5NdOOHwPI\n\n"
			    "deb http://e.test ./ \n");
}

static bool is_keyring(const char *text)
{
	return apt_is_public_keyring(&(struct buffer){ (char *)text, strlen(text) });
}

TEST(only_public_keys_are_a_keyring)
{
	assert_true(is_keyring("\x99\x02\x0d"));
	assert_true(is_keyring("-----BEGIN PGP PUBLIC KEY BLOCK-----\n"));
	assert_false(is_keyring("\x95\x02\x0d"));
	assert_false(is_keyring("-----BEGIN PGP PUBLIC KEY BLOCK-----\n"
				"-----BEGIN PGP PRIVATE KEY BLOCK-----\n"));
	assert_false(is_keyring("machine a.test password word"));
	assert_false(is_keyring(""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_side_keeps_its_changes_and_the_session_wins),
		cmocka_unit_test(only_plain_names_reach_a_command),
		cmocka_unit_test(a_source_with_a_credential_is_left_out_whole),
		cmocka_unit_test(only_public_keys_are_a_keyring),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
