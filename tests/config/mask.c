#include "../lib/unit.h"

#include "session/config/mask.h"
#include "session/util/text.h"

/* "|" separates the arguments. A NULL `masked` means that they stay as they are. */
static void check(const char *command, const char *masked)
{
	AUTO_FREE char *words = xstrdup(command);
	AUTO(strings) arguments = { 0 };
	AUTO(strings) known = { 0 };
	AUTO(buffer) joined = { 0 };

	strings_add(&known, "opensesame");
	for (char *rest = words, *word; (word = strsep(&rest, "|"));)
		strings_add(&arguments, word);
	mask_arguments(&arguments, &known);
	list_each (argument, &arguments)
		buffer_format(&joined, "|%s", *argument);
	assert_string_equal(joined.data + 1, masked ?: command);
}

static void what_is_given_to_a_secrets_name_is_masked(UNUSED void **state)
{
	check("gh|--token|two words|x", "gh|--token|***|x");
	check("env|DB_PASSWORD=two words|make", "env|DB_PASSWORD=***|make");
	check("npm|--api-key=abc|i", "npm|--api-key=***|i");
	check("curl|-H|Authorization: Bearer abc|x", "curl|-H|Authorization: Bearer ***|x");
	check("curl|-H|Cookie: a=b; c=d|x", "curl|-H|Cookie: ***|x");
	check("curl|-d|{\"password\": \"a b\"}", "curl|-d|{\"password\": \"***\"}");
	check("curl|http://h/?token=abc&page=2", "curl|http://h/?token=***&page=2");
	check("curl|-u|me:abc", "curl|-u|me:***");
	check("/usr/bin/mysql|-pabc|db", "/usr/bin/mysql|-p***|db");
	check("mariadb-dump|-pabc|db", "mariadb-dump|-p***|db");
	check("mongorestore|-p|abc", "mongorestore|-p|***");
	check("docker|login|-p|abc", "docker|login|-p|***");
	check("npm|config|set|//h/:_authToken|abc", "npm|config|set|//h/:_authToken|***");
}

static void a_script_keeps_all_but_its_secrets(UNUSED void **state)
{
	check("sh|-c|TOKEN=abc rm x; TOKEN='a b' rm y", "sh|-c|TOKEN=*** rm x; TOKEN='***' rm y");
	check("sh|-c|TOKEN='a'\\''b' rm x", "sh|-c|TOKEN='***' rm x");
	check("sh|-c|gh --token abc; rm x", "sh|-c|gh --token ***; rm x");
	check("sh|-c|curl -H 'X-Api-Key: abc' x", "sh|-c|curl -H 'X-Api-Key: ***' x");
	check("sh|-c|curl -d \"{\\\"api_key\\\":\\\"a b\\\"}\" x",
	      "sh|-c|curl -d \"{\\\"api_key\\\":\\\"***\\\"}\" x");
	check("git|commit|-m|auth: fix the login", "git|commit|-m|auth: *** the login");
	check("sh|-c|gh --token \"$TOKEN\" && A_KEY=$B make", NULL);
}

static void known_values_logins_and_keys_are_masked_anywhere(UNUSED void **state)
{
	check("echo|aopensesameopensesameb", "echo|a******b");
	check("git|clone|https://me:abc@h/x", "git|clone|https://***@h/x");
	check("echo|is ghp_madeupmadeupmadeupmadeup.", "echo|is ***.");
	check("echo|-----BEGIN EC PRIVATE KEY-----\nab/c+\nd=\n-----END EC PRIVATE KEY----- x",
	      "echo|-----BEGIN EC PRIVATE KEY-----***-----END EC PRIVATE KEY----- x");
	check("echo|-----BEGIN PRIVATE KEY-----\nab/c", "echo|-----BEGIN PRIVATE KEY-----***");
}

static void ordinary_commands_stay_whole(UNUSED void **state)
{
	check("git|show|4c7e3110a9f0a0cbe774442614c7fc339f5bf612", NULL);
	check("git|clone|ssh://git@h/x", NULL);
	check("cargo|test|auth::login|--no-auth|--release|", NULL);
	check("serve|--no-auth|public", NULL);
	check("grep|-----BEGIN PRIVATE KEY-----|x", NULL);
	check("npm|config|set|registry|x", NULL);
	check("mkdir|-p|src/tokens|token.c", NULL);
}

static void only_a_variable_that_is_a_secret_is_known(UNUSED void **state)
{
	assert_string_equal(secret_of_variable("MY_TOKEN=opensesame"), "opensesame");
	assert_null(secret_of_variable("MY_TOKEN=short"));
	assert_null(secret_of_variable("GIT_CONFIG_KEY_0=core.fsmonitor"));
	assert_null(secret_of_variable("EDITOR=opensesame"));
	assert_null(secret_of_variable("SSH_AUTH_SOCK=/run/agent/socket"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_given_to_a_secrets_name_is_masked),
		cmocka_unit_test(a_script_keeps_all_but_its_secrets),
		cmocka_unit_test(known_values_logins_and_keys_are_masked_anywhere),
		cmocka_unit_test(ordinary_commands_stay_whole),
		cmocka_unit_test(only_a_variable_that_is_a_secret_is_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
