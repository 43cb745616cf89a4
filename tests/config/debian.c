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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_side_keeps_its_changes_and_the_session_wins),
		cmocka_unit_test(only_plain_names_reach_a_command),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
