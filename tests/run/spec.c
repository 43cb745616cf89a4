/* The spec of a new session, for a project in a scratch home. No sandbox is started. */
#include "../lib/unit.h"

#include "session/git/freeze.h"
#include "session/git/repository.h"
#include "session/run/login.h"
#include "session/run/spec.h"
#include "session/util/text.h"

static char *home;
static struct workspace workspace;
static struct strings command;
static struct provision provision;
static struct run_spec spec;
static struct error err;

static void make_dir(const char *name)
{
	AUTO_FREE char *path = path_join(home, name);
	AUTO_FD int dir = open_or_make_dir(AT_FDCWD, path);

	assert_true(dir >= 0);
}

static void make_file(const char *name, const char *text)
{
	AUTO_FREE char *path = path_join(home, name), *parent = path_parent(path);
	AUTO_FD int dir = open_or_make_dir(AT_FDCWD, parent);

	assert_int_equal(replace_file(dir, path_name(path), text, strlen(text), VOLATILE), 0);
}

static int set_up(UNUSED void **state)
{
	AUTO_FREE char *path = path_join(getenv("TMPDIR") ?: "/tmp", "unit-XXXXXX");
	AUTO_FREE char *parent = path_parent(path);

	assert_non_null(mkdtemp(path));
	home = realpath(path, NULL);
	clearenv();
	setenv("CMOCKA_MESSAGE_OUTPUT", "TAP", 1);
	setenv("TMPDIR", parent, 1);
	setenv("HOME", home, 1);
	make_dir("app");
	workspace.root = path_join(home, "app");
	workspace.cwd = xstrdup(workspace.root);
	workspace.settings = settings_new(workspace.root);
	return 0;
}

static int tear_down(UNUSED void **state)
{
	run_spec_release(&spec);
	provision_release(&provision);
	strings_release(&command);
	workspace_release(&workspace);
	workspace = (struct workspace){ 0 };
	error_release(&err);
	free(home);
	return 0;
}

static void flag(const char *name, const char *value)
{
	assert_int_equal(settings_set(workspace.settings, name, value, workspace.cwd, &err), 0);
}

static int build(const char *program)
{
	strings_add(&command, program);
	assert_int_equal(provision_open(&provision, &workspace, &command, &err), 0);
	return run_spec_preview(&spec, &provision, &err);
}

/* The mount that takes effect at a path, which is absolute or relative to the home; or NULL. */
static const struct mount *mount_at(const char *name)
{
	AUTO_FREE char *path = path_normalize(home, name);

	list_each_reverse (mount, &spec.mounts)
		if (streq(mount->target, path))
			return mount;
	return NULL;
}

static void assert_mount(const char *name, enum mount_kind kind)
{
	assert_non_null(mount_at(name));
	assert_int_equal(mount_at(name)->kind, kind);
}

static const char *variable(const char *name)
{
	return variable_given(&spec.env, name);
}

TEST(a_shell_gets_the_project_and_a_home_but_no_login)
{
	assert_int_equal(build("sh"), 0);
	assert_mount("app", MOUNT_TREE);
	assert_mount(".", MOUNT_TREE);
	assert_null(mount_at(LOGIN_MOUNT));
	assert_null(mount_at(FROZEN_GIT_PATH));
	assert_string_equal(variable("HOME"), home);
}

TEST(an_agent_gets_its_state_and_login_and_nothing_is_created)
{
	AUTO_FREE char *login = path_join(home, ".local/state/session/logins/claude");
	AUTO_FD int dir = open(home, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO(strings) names = { 0 };

	assert_int_equal(build("claude"), 0);
	assert_mount(".claude", MOUNT_TREE);
	assert_mount(LOGIN_MOUNT, MOUNT_WRITABLE);
	assert_string_equal(mount_at(LOGIN_MOUNT)->source, login);
	assert_string_equal(variable("CLAUDE_SECURESTORAGE_CONFIG_DIR"), LOGIN_MOUNT);
	assert_int_equal(tree_list(dir, &names), 0);
	assert_int_equal(names.len, 1);
}

TEST(a_repository_gets_its_git_directory_and_objects)
{
	make_file("app/.git/HEAD", "ref: refs/heads/main\n");
	make_dir("app/.git/objects");
	make_dir("app/.git/refs");
	assert_true(repository_find(&workspace.repository, workspace.root, &err) >= 0);
	assert_int_equal(build("sh"), 0);
	assert_mount("app/.git", MOUNT_TREE);
	assert_mount(FROZEN_GIT_PATH, MOUNT_VIEW);
}

TEST(a_cache_gets_one_tree)
{
	size_t caches = 0;

	make_dir(".npm/_cacache");
	make_file("app/package.json", "{}");
	assert_int_equal(build("sh"), 0);
	list_each (tree, &spec.trees)
		caches += tree->kind == TREE_CACHE;
	assert_int_equal(caches, 1);
}

TEST(flags_show_paths_of_the_host)
{
	make_dir("data");
	make_dir("out");
	flag("ro", "../data");
	flag("rw", "../out");
	assert_int_equal(build("sh"), 0);
	assert_mount("data", MOUNT_READ_ONLY);
	assert_mount("out", MOUNT_WRITABLE);
}

TEST(the_project_cannot_be_made_writable)
{
	flag("rw", ".");
	assert_int_equal(build("sh"), -EINVAL);
	assert_non_null(strstr(err.message, "changes only at a commit"));
}

TEST(only_named_variables_pass)
{
	setenv("ANTHROPIC_API_KEY", "made-up", 1);
	setenv("OPENAI_API_KEY", "made-up", 1);
	setenv("WANTED", "1", 1);
	setenv("UNWANTED", "1", 1);
	flag("env", "WANTED");
	assert_int_equal(build("claude"), 0);
	assert_string_equal(variable("ANTHROPIC_API_KEY"), "made-up");
	assert_string_equal(variable("WANTED"), "1");
	assert_null(variable("OPENAI_API_KEY"));
	assert_null(variable("UNWANTED"));
}

TEST(another_agents_secrets_are_covered)
{
	make_file(".claude/settings.json", "{\"env\": {\"ANTHROPIC_API_KEY\": \"made-up\"}}");
	assert_int_equal(build("sh"), 0);
	assert_mount(".claude/settings.json", MOUNT_FILE);
	assert_null(strstr(mount_at(".claude/settings.json")->source, "made-up"));
}

TEST(an_allow_list_has_the_agents_hosts_and_the_users)
{
	flag("net", "allow");
	flag("allow-host", "db.example.com:5432");
	assert_int_equal(build("claude"), 0);
	assert_false(spec.gateway.policy.open);
	assert_true(net_policy_has_name(&spec.gateway.policy, "db.example.com", 5432));
	assert_true(net_policy_has_name(&spec.gateway.policy, "api.anthropic.com", 443));
	assert_false(net_policy_has_name(&spec.gateway.policy, "example.com", 443));
}

TEST(no_network_means_no_hosts)
{
	flag("net", "none");
	assert_int_equal(build("claude"), 0);
	assert_int_equal(spec.net, NET_NONE);
	assert_int_equal(spec.gateway.policy.rules.len, 0);
}

#define IN_SCRATCH_HOME(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_SCRATCH_HOME(a_shell_gets_the_project_and_a_home_but_no_login),
		IN_SCRATCH_HOME(an_agent_gets_its_state_and_login_and_nothing_is_created),
		IN_SCRATCH_HOME(a_repository_gets_its_git_directory_and_objects),
		IN_SCRATCH_HOME(a_cache_gets_one_tree),
		IN_SCRATCH_HOME(flags_show_paths_of_the_host),
		IN_SCRATCH_HOME(the_project_cannot_be_made_writable),
		IN_SCRATCH_HOME(only_named_variables_pass),
		IN_SCRATCH_HOME(another_agents_secrets_are_covered),
		IN_SCRATCH_HOME(an_allow_list_has_the_agents_hosts_and_the_users),
		IN_SCRATCH_HOME(no_network_means_no_hosts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
