#include "unit.h"

#include "session/config/scrub.h"

static void check(void (*scrub)(const char *, struct buffer *), const char *text, const char *clean)
{
	AUTO(buffer) out = { 0 };

	scrub(text, &out);
	assert_string_equal(buffer_text(&out), clean ?: text);
}

TEST(a_script_loses_values_and_stays_valid)
{
	check(scrub_script, "export GH_TOKEN=abc A=1\n", "export GH_TOKEN=$GH_TOKEN A=1\n");
	check(scrub_script, "if x; then db_pass='a b'; fi", "if x; then db_pass=$db_pass; fi");
	check(scrub_script, "TOKEN=${TOKEN:-abc}", "TOKEN=$TOKEN");
	check(scrub_script, "API_KEY=\"a\nb\"\nnext", "API_KEY=$API_KEY\nnext");
	check(scrub_script, "SECRET=$(cat \"a b\") run", "SECRET=$SECRET run");
	check(scrub_script, "alias m='sql --password=a' x", "alias m='sql --password=$password' x");
	check(scrub_script, "set -gx NPM_TOKEN abc\n", "set -gx NPM_TOKEN $NPM_TOKEN\n");
	check(scrub_script, "a # it's my old key: abc\nb", "a \nb");
}

TEST(keys_are_known_by_their_shape)
{
	check(scrub_script, "X=ghp_abcdefghijklmnopqrstuvwxyz", "X=");
	check(scrub_script, "X='0123456789abcdef0123456789abcdef'", "X=''");
	check(scrub_script, "DB=postgres://me:p@ss@db/x", "DB=postgres://db/x");
	check(scrub_conf, "[url \"https://abc@host/\"]\n", "[url \"https://host/\"]\n");
}

TEST(ordinary_set_up_is_untouched)
{
	check(scrub_script, "[ -n \"$TOKEN\" ] && . \"$HOME/.cargo/env\"\n", NULL);
	check(scrub_script, "PATH=/nix/store/0123456789abcdef0123456789abcdef-x/bin:$PATH", NULL);
	check(scrub_script, "local key=\"${line%%=*}\" pass=$1", NULL);
	check(scrub_script, "echo ${#a} $# \"a # b\" \\# '\\'\n", NULL);
	check(scrub_conf, "default = \"nightly-2026-01-01-x86_64-unknown-linux-gnu\"", NULL);
	check(scrub_conf, "[user]\n\tname = A B\n[url \"ssh://git@host/\"]\n", NULL);
}

TEST(a_conf_loses_whole_lines)
{
	check(scrub_conf, "//host/:_authToken=abc\r\nfund=false\r\n", "fund=false\r\n");
	check(scrub_conf, "_auth = abc\n_password=abc\n", "");
	check(scrub_conf, "[http]\n\textraHeader = \"A: \\\n b\"\n[a]", "[http]\n[a]");
	check(scrub_conf, "npmAuthToken: abc\n\"//h/:_authToken\" \"abc\"\n", "");
	check(scrub_conf, "helper = \"!f() { echo password=abc; }; f\"\n", "");
	check(scrub_conf, "token = \"\"\"\nabc\n\"\"\"\njobs = 2", "jobs = 2");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_script_loses_values_and_stays_valid),
		cmocka_unit_test(keys_are_known_by_their_shape),
		cmocka_unit_test(ordinary_set_up_is_untouched),
		cmocka_unit_test(a_conf_loses_whole_lines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
