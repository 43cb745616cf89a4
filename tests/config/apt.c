#include "../lib/unit.h"

#include "session/config/apt.h"

#include <string.h>

#define BEGINS "-----BEGIN PGP PUBLIC KEY BLOCK-----\n"
#define ENDS "-----END PGP PUBLIC KEY BLOCK-----\n"

static void keeps(apt_filter *filter, const char *text, const char *expected)
{
	AUTO(buffer) kept = { 0 };

	filter(&(struct buffer){ (char *)text, strlen(text) }, &kept);
	assert_string_equal(buffer_text(&kept), expected);
}

static void keeps_all(apt_filter *filter, const char *text)
{
	keeps(filter, text, text);
}

TEST(common_sources_stay_as_they_are)
{
	keeps_all(
		apt_filter_list,
		"deb [arch=amd64,i386 signed-by=/etc/apt/keyrings/a.gpg] https://a.test:8443/apt stable main\n"
		"deb-src [signed-by=B8B80B5B623EAB6AD8775C45B7C5D7D6350947F8] http://[fd00::1]:80 a/updates b\n"
		"deb [arch-=i386 trusted=yes] http://b.test/home:/me/group%2Fapp/ $(ARCH)/\n"
		"deb file:///srv/debs ./\n");
	keeps_all(
		apt_filter_sources,
		"Types: deb\nURIs: mirror+file:/etc/apt/mirrors/a.list\n http://a.test\nSuites: a b\n"
		"Signed-By:\n " BEGINS " .\n mQINBGPL0BUBEADmW5NdOOHwPI\n " ENDS "\n");
	keeps_all(apt_filter_mirrors, "https://a.test/debian\tpriority:1\n");
	keeps_all(apt_filter_preferences,
		  "Package: /^a/ b*\nPin: release o=A B\nPin-Priority: -1\n\n");
	keeps_all(apt_filter_dpkg_options, "force-unsafe-io\npath-exclude=/usr/share/doc/*\n");
}

TEST(a_source_with_a_credential_is_left_out_whole)
{
	static const char *const addresses[] = {
		"http://word@a.test",
		"http://me:word%40a.test",
		"http://word%40a.test/",
		"http://me:1/word%40a.test",
		"ssh:me:word@a.test:/",
		"http://a.test/a;token=word",
		"http://a.test/?word",
		"http://a.test/%3Fword",
		"s3://me:word/a",
		"http://me:word/",
		"http://a.test/aB3dEfGh1jKlMn0p/",
		"word",
	};

	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		AUTO_FREE char *line = format("deb %s ./", addresses[i]);
		AUTO_FREE char *paragraph =
			format("Types: deb\nURIs: http://b.test\n %s", addresses[i]);

		keeps(apt_filter_list, line, "");
		keeps(apt_filter_sources, paragraph, "");
		keeps(apt_filter_mirrors, addresses[i], "");
	}
}

TEST(what_is_unknown_is_left_out)
{
	keeps(apt_filter_list,
	      "# word\nword\ndeb [ key=word arch=all word ] http://a.test ./ # word\r\ndeb [\ndeb",
	      "deb [arch=all] http://a.test ./\n");
	keeps(apt_filter_sources,
	      "# word\r\nURIs: http://a.test\r\n  # word\nX-Login: me\n word\nword\nSuites: a# word\n \n"
	      "Password: word\n",
	      "URIs: http://a.test\nSuites: a\n\n");
	keeps(apt_filter_mirrors, "http://a.test\tkey:word word # word", "http://a.test\n");
	keeps(apt_filter_preferences, "Explanation: word\nPackage: a\n\nword", "Package: a\n\n");
	keeps(apt_filter_dpkg_options, "# word\npost-invoke=notify word\nno-debsig word\n", "");
}

TEST(only_public_keys_are_kept_of_a_keyring)
{
	keeps(apt_filter_keyring,
	      "word\n" BEGINS "Comment: word\n\nmQ+/\n=abcd\n" ENDS
	      "word\n-----BEGIN PRIVATE KEY-----\nword\n",
	      BEGINS "\nmQ+/\n=abcd\n" ENDS);
	keeps(apt_filter_keyring, "\x98\x03key\xcd\x02me\x94\x04word", "\x98\x03key\xcd\x02me");
	keeps(apt_filter_keyring, "\x99\x02\x0dword", "");
	keeps(apt_filter_keyring, "\xc6\xff\x01", "");
	keeps(apt_filter_keyring, "machine a.test password word", "");
	keeps(apt_filter_keyring, "", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(common_sources_stay_as_they_are),
		cmocka_unit_test(a_source_with_a_credential_is_left_out_whole),
		cmocka_unit_test(what_is_unknown_is_left_out),
		cmocka_unit_test(only_public_keys_are_kept_of_a_keyring),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
