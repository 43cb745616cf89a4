#include "../lib/unit.h"

#include "session/config/scrub.h"

/* A NULL `clean` means that the text stays as it is. */
static void check(bool (*scrub)(const char *, struct buffer *), const char *text, const char *clean)
{
	AUTO(buffer) out = { 0 };
	bool withheld = scrub(text, &out);

	assert_string_equal(buffer_text(&out), clean ?: text);
	assert_true(clean || !withheld);
}

static bool scrub_tool(const char *text, struct buffer *out)
{
	return scrub_conf(SETTING_TOOL, text, out);
}

static bool scrub_fish(const char *text, struct buffer *out)
{
	AUTO(strings) names = { 0 };

	return scrub_shell(text, true, out, &names);
}

static bool scrub_agent(const char *text, struct buffer *out)
{
	return scrub_conf(SETTING_AGENT, text, out);
}

TEST(a_script_keeps_only_values_that_are_known_to_be_harmless)
{
	check(scrub_script, "export DB=hunter2 A=1 PIN=1234\n", "export DB A=1 PIN\n");
	check(scrub_script, "if x; then db='a b'; fi", "if x; then db=$db; fi");
	check(scrub_script, "function f { a=b1; } C='!@#%'", "function f { a=$a; } C=$C");
	check(scrub_script, ": ${DB:=abc} ${EDITOR:-vi}", ": ${DB:=} ${EDITOR:-vi}");
	check(scrub_script, "A=\"a\nb\"\nnext", "A=$A\nnext");
	check(scrub_script, "A=$'a\\'b' B+=abc c[k]=abc", "A=$A B+= c[k]=");
	check(scrub_script, "a=(abc ~/bin # it's\n)", "a=( ~/bin \n)");
	check(scrub_script, "SECRET=$(cat \"a b\") run", "SECRET=$SECRET run");
	check(scrub_script, "A=$(echo YWJj | base64 -d)", "A=$A");
	check(scrub_script, "A=\"$(B=abc run)\" C=`D=abc run`", "A=\"$(B=$B run)\" C=`D= run`");
	check(scrub_script, "A=/no0such/dir B=https://host/abc", "A=$A B=$B");
	check(scrub_script, "JAVA_OPTS='-Dproxy.password=abc'", "JAVA_OPTS=$JAVA_OPTS");
	check(scrub_script, "a # it's my old key: abc\nb", "a \nb");
	check(scrub_script, "cat <<E\nit's\npassword = abc\nE\nA=b", "cat <<E\nit's\n\nE\nA=$A");
}

TEST(a_function_keeps_its_plain_words)
{
	check(scrub_script, "f() { local ext=ts OUT=dist port=8080; glob=\"*.$ext.map\"; }", NULL);
	check(scrub_script, "f() { git diff ${1:-main} ${to:-upstream/HEAD}; }; f", NULL);
	check(scrub_script, "f() { local flags=(--oneline -5) note='Work to do'; }", NULL);
	check(scrub_fish, "function f; if a; end; set -l ext ts; end", NULL);

	check(scrub_script, "f() { local a=hunter2 b=swordfish pw=abc; DB=abc; }; db=abc",
	      "f() { local a=$a b=$b pw=$pw; DB=$DB; }; db=$db");
	check(scrub_script, "f() { local a=letmein; }", "f() { local a=$a; }");
	check(scrub_script, "f() { run ${1:-hunter2}; }", "f() { run ${1:-}; }");
	check(scrub_fish, "function f; end; set db abc", "function f; end; set db $db");
}

TEST(what_loses_a_value_is_named)
{
	AUTO(strings) names = { 0 };
	AUTO(buffer) out = { 0 };

	assert_true(scrub_shell("A=1 DB=abc; alias m='mysql -pabc'", false, &out, &names));
	assert_int_equal(names.len, 2);
	assert_string_equal(names.at[0], "DB");
	assert_string_equal(names.at[1], "mysql");
}

TEST(mavens_settings_keep_their_mirrors)
{
	check(scrub_xml, "<mirror>\n <id>a</id><mirrorOf>*,!b</mirrorOf>\n <url>http://h/a</url>",
	      NULL);
	check(scrub_xml, "<a><servers><id>a</id></servers><!-- abc --></a>", "<a></a>");
	check(scrub_xml, "<password>1</password><db><![CDATA[a<b]]></db>",
	      "<password></password><db></db>");
	check(scrub_xml, "<url>https://me:abc@host/</url>", "<url>https://host/</url>");
}

TEST(quoted_code_is_scrubbed_too)
{
	check(scrub_script, "alias m='PG=abc sql --password=a' x",
	      "alias m='PG= sql --password=' x");
	check(scrub_script, "alias m=\"pw=\\\"a b\\\" sql\"", "alias m='pw= sql'");
	check(scrub_script, "alias m='mysql -u me -pabc db'", "alias m='mysql -u me -p db'");
	check(scrub_script, "run --token abc -v", "run --token '' -v");
	check(scrub_script, "curl -H \"Authorization: abc\"",
	      "curl -H 'Authorization: '\\'''\\'''");
	check(scrub_script, "export \"A=abc\"; eval 'b=abc'", "export 'A='; eval 'b='");
}

TEST(fish_has_its_own_syntax)
{
	check(scrub_fish, "set -gx DB abc def\n", "set -gx DB $DB \n");
	check(scrub_fish, "if true; set -l a 'it\\'s'; end", "if true; set -l a $a; end");
	check(scrub_fish, "alias m 'DB=abc sql'", "alias m 'DB= sql'");
	check(scrub_fish, "set -q A B; or set -x PATH (go env GOPATH)/bin $PATH", NULL);
}

TEST(keys_are_known_by_their_shape)
{
	check(scrub_script, "run https://host/x9Kq2LmZ7vB4nR8tW1yC/me", "run https://host//me");
	check(scrub_script, "run ghp_abcdefghijklmnopqrstuvwxyz", "run ");
	check(scrub_script, "EDITOR='0123456789abcdef0123456789abcdef'", "EDITOR=$EDITOR");
	check(scrub_script, "http_proxy=http://me:p@ss@proxy/", "http_proxy=http://proxy/");
	check(scrub_tool, "registry=https://host/0123456789abcdef0123456789abcdef/\n",
	      "registry=https://host//\n");
	check(scrub_tool, "url = \"https://host/a?token=abc\"\n", "url = \"https://host/a\"\n");
	check(add_without_logins, "ssh://me:abc@host/", "ssh://me@host/");
}

TEST(ordinary_set_up_is_untouched)
{
	check(scrub_script, "[ -n \"$TOKEN\" ] && . \"$HOME/.cargo/env\"\n", NULL);
	check(scrub_script, "PATH=/nix/store/0123456789abcdef0123456789abcdef-x/bin:$PATH", NULL);
	check(scrub_script, "export SDK=\"$HOME/my sdk\" A=~/a B=/data/b EDITOR='code -w'", NULL);
	check(scrub_script, "local key=\"${line%%=*}\" pass=$1 top=$(git rev-parse HEAD)", NULL);
	check(scrub_script, "echo ${#a} $# \"a # b\" \\# '\\'\n", NULL);
	check(scrub_script, "alias g=git ls='ls --color=auto' dd='dd status=progress'", NULL);
	check(scrub_script, "for ((i=1000; i<<2; i++)); do :; done; set -o vi -o notify", NULL);
	check(scrub_script, "a=\"$(case $1 in --token=*) b;; esac)\"; plugins=(git z)", NULL);
	check(scrub_tool, "default_toolchain = \"nightly-2026-01-01-x86_64-unknown-linux\"", NULL);
	check(scrub_tool, "[global]\nextra-index-url =\n  https://a/b\n  https://c/d\n", NULL);
	check(scrub_tool, "[build]\nrustflags = [\n\"-C\", \"lto\",\n]\n", NULL);
	check(scrub_tool, "@a:registry=https://a/b\nregistry \"https://c/\"\nsave=true\n", NULL);
}

TEST(a_conf_loses_whole_settings)
{
	check(scrub_tool, "//host/:_authToken=abc\r\nfund=false\r\n", "fund=false\r\n");
	check(scrub_tool, "jobs = 2 # was [abc\nword = abc\n", "jobs = 2\n");
	check(scrub_tool, "_auth = abc\nunknown=abc\nabc\n# abc\n", "");
	check(scrub_tool, "[env]\nDB = [\n\"abc\"]\nCC = \"cc\"\n", "[env]\nCC = \"cc\"\n");
	check(scrub_tool, "a:\n  npmAuthToken: abc\n\"//h/:_authToken\" \"abc\"\n", "a:\n");
	check(scrub_tool, "token = \"\"\"\nabc\n\"\"\"\njobs = 2", "jobs = 2");
	check(scrub_tool, "index-url = https://me:abc@host/\n", "index-url = https://host/\n");
}

TEST(an_agents_settings_lose_what_they_hand_to_programs)
{
	check(scrub_agent, "model = \"m\"\n[a.env]\nDB = \"abc\"\n", "model = \"m\"\n[a.env]\n");
	check(scrub_agent, "[a]\nenv = { DB = \"abc\" }\n", "[a]\n");
	check(scrub_agent, "env_key = \"MY_KEY\"\nmax_output_tokens = 4096\n", NULL);
	check(scrub_json, "{\"env\": {\"DB\": \"abc\"}}", "{\n  \"env\": {}\n}\n");
	check(scrub_json, "[\"--token\", \"abc\"]", "[\n  \"--token\"\n]\n");
	check(scrub_json, "// a comment\n{\"apiKey\": \"abc\"}", "{}\n");
	check(scrub_json, "{\"deny\": [\"Read(./secrets/**)\"], \"env\": {\"A\": \"1\"}}", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_script_keeps_only_values_that_are_known_to_be_harmless),
		cmocka_unit_test(a_function_keeps_its_plain_words),
		cmocka_unit_test(what_loses_a_value_is_named),
		cmocka_unit_test(mavens_settings_keep_their_mirrors),
		cmocka_unit_test(quoted_code_is_scrubbed_too),
		cmocka_unit_test(fish_has_its_own_syntax),
		cmocka_unit_test(keys_are_known_by_their_shape),
		cmocka_unit_test(ordinary_set_up_is_untouched),
		cmocka_unit_test(a_conf_loses_whole_settings),
		cmocka_unit_test(an_agents_settings_lose_what_they_hand_to_programs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
