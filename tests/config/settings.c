#include "../lib/unit.h"

#include "session/config/profile.h"
#include "session/config/tools.h"
#include "session/util/text.h"

#define ROOT "/work/app"

static struct settings *settings;
static struct error err;

static int parse(const char *text, enum settings_source source)
{
	const struct buffer bytes = { .data = (char *)text, .len = strlen(text) };

	settings_free(settings);
	error_release(&err);
	settings = settings_new(ROOT);
	return settings_parse(settings, &bytes, "f.ini", source, &err);
}

static void accepts(const char *text)
{
	if (parse(text, SOURCE_USER) < 0)
		assert_string_equal(err.message, "");
}

static void rejects(const char *text, const char *message)
{
	assert_true(parse(text, SOURCE_USER) < 0);
	assert_string_equal(err.message, message);
}

TEST(defaults_are_safe)
{
	accepts("");
	assert_int_equal(settings->net, NET_PUBLIC);
	assert_false(settings->ssh_agent || settings->gpu);
	assert_int_equal(settings->copy_limit, UINT64_C(2) << 30);
}

TEST(files_read_as_people_save_them)
{
	static const char *const forms[] = {
		"net = none\nhide = .env\n",
		"\xef\xbb\xbfnet = none\r\nhide = .env",
		"net = none\rhide = .env\r",
		"[Session]\n\n  NET=None  \n\t\thide\t:\t.env\n",
		"; a\n# b\nnet = none ; why\nhide = .env # secrets\n",
		"net = \"none\" # why\nhide = '.env'\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		accepts(forms[i]);
		assert_int_equal(settings->net, NET_NONE);
		assert_int_equal(settings->hide.len, 1);
		assert_string_equal(settings->hide.at[0], ".env");
	}
}

TEST(no_line_is_cut)
{
	for (int width = 180; width < 5000; width += width < 220 ? 1 : 997) {
		AUTO_FREE char *command = format("echo %0*d ; true # x", width, 7);
		AUTO_FREE char *text = format("pre-run = %s\nnet = none\n", command);

		accepts(text);
		assert_string_equal(settings->hooks[HOOK_PRE_RUN].at[0], command);
		assert_int_equal(settings->net, NET_NONE);
	}
}

TEST(a_long_section_name_is_compared_whole)
{
	AUTO_FREE char *text = format("[project /%0300d/.." ROOT "-other]\ngpu = yes\n"
				      "[project /%0300d/.." ROOT "]\nnet = none\n",
				      0, 0);

	accepts(text);
	assert_false(settings->gpu);
	assert_int_equal(settings->net, NET_NONE);
}

TEST(a_projects_section_wins_wherever_it_stands)
{
	accepts("[project /work]\nnet = allow\n[session]\nnet = host\n");
	assert_int_equal(settings->net, NET_ALLOW);
	assert_string_equal(settings_origin(settings, "net", "allow"), "f.ini:2");
}

TEST(errors_give_the_file_the_line_and_the_cause)
{
	rejects("\n\nalow-host = a", "f.ini:3: unknown key 'alow-host'");
	assert_string_equal(err.hint, "did you mean 'allow-host'?");
	rejects("gpu\nnet = x", "f.ini:1: expected 'KEY = VALUE', not 'gpu'");
	rejects("net = none\ngpu", "f.ini:2: expected 'KEY = VALUE', not 'gpu'");
	rejects("[session", "f.ini:1: a section's line must end with ']'");
	rejects("[sandbox]", "f.ini:1: unknown section [sandbox]");
	rejects("ro =", "f.ini:1: ro: the value is missing");
	rejects("gpu = maybe", "f.ini:1: gpu: 'maybe' is not 'yes' or 'no'");
	rejects("publish = 80 65536", "f.ini:1: publish: '65536' is not a port from 1 to 65535");
	rejects("[project /other]\nnett = none", "f.ini:2: unknown key 'nett'");
}

TEST(what_could_be_read_two_ways_is_refused)
{
	rejects("hide = .env, *.pem", "f.ini:1: hide: is '.env, *.pem' one value or several?");
	rejects("hide =\u00a0.env",
		"f.ini:1: hide: '\u00a0.env' has a no-break space or a curly quote");
	rejects("env = A=b #c", "f.ini:1: env: is '#c' a comment or a part of the value?");
	rejects("trash-age = 30",
		"f.ini:1: trash-age: '30' is not a time such as '12h' or '30 days'");
	accepts("hide = \"my notes\"\nenv = \"A=b #c\"\nenv = \"X, Y_* Z\"");
	assert_string_equal(settings->hide.at[0], "my notes");
	assert_string_equal(settings->env.at[0], "A=b #c");
	assert_int_equal(settings->env.len, 4);
}

TEST(a_no_break_space_separates_the_words_of_a_list)
{
	static const char *const forms[] = {
		"allow-host = a.example\u00a0b.example",
		"allow-host =\u00a0a.example,\u202fb.example\u00a0",
		"allow-host =\u00a0\"a.example\u3000b.example\"",
		"allow-host = a.example b.example\u00a0# why",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		accepts(forms[i]);
		assert_int_equal(settings->allow_hosts.len, 2);
		assert_string_equal(settings->allow_hosts.at[0], "a.example");
		assert_string_equal(settings->allow_hosts.at[1], "b.example");
	}
	accepts("env =\u00a0A=b\u00a0c");
	assert_string_equal(settings->env.at[0], "A=b\u00a0c");
}

TEST(patterns_have_a_limit)
{
	AUTO(buffer) text = { 0 };

	for (int i = 0; i < 1000; i++)
		buffer_format(&text, "hide = %d\n", i);
	accepts(text.data);
	buffer_add_text(&text, "hide = more");
	rejects(text.data, "f.ini:1001: hide: there are more than 1000 patterns");
}

TEST(paths_become_absolute)
{
	setenv("HOME", "/home/u", 1);
	accepts("ro = ~/a b\nro = ../lib\nro = $HOME/c\nro = ${NOT_SET:-~/d}/e\nenv-file = K = ~/k");
	assert_string_equal(settings->ro.at[0], "/home/u/a b");
	assert_string_equal(settings->ro.at[1], "/work/lib");
	assert_string_equal(settings->ro.at[2], "/home/u/c");
	assert_string_equal(settings->ro.at[3], "/home/u/d/e");
	assert_string_equal(settings->env_files.at[0], "K=/home/u/k");
	rejects("rw = $NOT_SET/", "f.ini:1: rw: '$NOT_SET/' needs NOT_SET to be set");
}

TEST(an_untrusted_project_only_tightens)
{
	static const char *const loose[] = {
		"net = host",	    "ro = /",	       "rw = /",
		"env = A",	    "env-file = A=/a", "env-command = A=a",
		"ssh-agent = on",   "gpu = on",	       "hide = !.env",
		"hold = !.envrc",   "packages = src",  "include = x",
		"copy-limit = 0",   "trash-size = 0",  "trash-age = 0",
		"allow-host = a",   "host-port = 22",  "publish = 80",
		"profile = claude", "pre-run = a",     "post-run = a",
		"pre-commit = a",   "post-commit = a", "post-discard = a",
		"toolchains = yes", "toolchains = no", "directory-renames = no",
		"command-log = no", "keys = inside",
	};

	for (size_t i = 0; i < ARRAY_SIZE(loose); i++) {
		assert_int_equal(parse(loose[i], SOURCE_PROJECT), 0);
		assert_true(settings->assignments.at[settings->assignments.len - 1].ignored);
		assert_int_equal(parse(loose[i], SOURCE_TRUSTED_PROJECT), 0);
		assert_false(settings->assignments.at[settings->assignments.len - 1].ignored);
	}
	assert_int_equal(parse("net = none\nnet = allow\nhide = a\nhold = b", SOURCE_PROJECT), 0);
	assert_int_equal(settings->net, NET_NONE);
	assert_int_equal(settings->hide.len + settings->hold.len, 2);
}

TEST(a_bad_flag_is_a_usage_error)
{
	accepts("");
	assert_true(settings_set(settings, "publish", "x", "/", &err) < 0);
	assert_int_equal(err.status, EXIT_USAGE);
	assert_string_equal(err.message, "--publish: 'x' is not a port from 1 to 65535");
	assert_int_equal(settings_set(settings, "env", "A=b #c, d", "/", &err), 0);
	assert_string_equal(settings->env.at[0], "A=b #c, d");
}

TEST(what_we_ship_parses)
{
	AUTO(profiles) profiles = { 0 };
	AUTO(tools) tools = { 0 };
	const struct profile *profile;

	accepts("");
	assert_int_equal(tools_load(&tools, settings, &err), 0);
	assert_int_equal(profiles_load(&profiles, &err), 0);
	assert_int_equal(profiles_choose(&profiles, settings, "/opt/codex", &profile, &err), 0);
	assert_string_equal(profile->name, "codex");
	assert_int_equal(profiles_choose(&profiles, settings, "bash", &profile, &err), 0);
	assert_null(profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(defaults_are_safe),
		cmocka_unit_test(files_read_as_people_save_them),
		cmocka_unit_test(no_line_is_cut),
		cmocka_unit_test(a_long_section_name_is_compared_whole),
		cmocka_unit_test(a_projects_section_wins_wherever_it_stands),
		cmocka_unit_test(errors_give_the_file_the_line_and_the_cause),
		cmocka_unit_test(what_could_be_read_two_ways_is_refused),
		cmocka_unit_test(a_no_break_space_separates_the_words_of_a_list),
		cmocka_unit_test(patterns_have_a_limit),
		cmocka_unit_test(paths_become_absolute),
		cmocka_unit_test(an_untrusted_project_only_tightens),
		cmocka_unit_test(a_bad_flag_is_a_usage_error),
		cmocka_unit_test(what_we_ship_parses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
