#include "unit.h"

#include "session/config/policy.h"
#include "session/util/text.h"

static struct settings *settings;
static struct policy *policy;

static void use(const char *text, const char *tree)
{
	const struct buffer bytes = { .data = (char *)text, .len = strlen(text) };
	AUTO(error) err = { 0 };

	policy_free(policy);
	settings_free(settings);
	settings = settings_new("/work/my_app");
	assert_int_equal(settings_parse(settings, &bytes, "f", SOURCE_USER, &err), 0);
	if (tree)
		assert_int_equal(policy_for_state(&policy, settings, tree, &err), 0);
	else
		policy = policy_for_project(settings);
}

/* `paths` are separated by spaces, and a directory ends with a slash. */
static void expect(enum path_class class, const char *paths)
{
	AUTO_FREE char *list = xstrdup(paths);

	for (char *rest = list, *path; (path = strsep(&rest, " "));) {
		bool is_dir = has_suffix(path, "/");
		struct verdict verdict;

		path[strlen(path) - is_dir] = '\0';
		verdict = policy_judge(policy, path, is_dir);
		if (verdict.class != class)
			assert_string_equal(path, "a path of another class");
		assert_true(class != PATH_HELD || verdict.reason);
	}
}

TEST(what_runs_unasked_is_held_at_any_depth_and_in_any_case)
{
	use("", NULL);
	expect(PATH_HELD, ".claude/statusline.sh .lintstagedrc.js .windsurf/hooks.json");
	expect(PATH_HELD, ".envrc a/b/.envrc .EnvRC .mcp.json .session.ini .GIT/hooks/pre-commit "
			  "lib/.git lib/.git/config .claude/settings.local.json web/mise.toml "
			  "web/.Claude/hooks/x.sh .vscode/tasks.json a.code-workspace bare/HEAD");
	expect(PATH_ORDINARY,
	       "src/a.c envrc .gitignore .github/workflows/ci.yml CLAUDE.md "
	       ".claude/ .claude/notes.md .vscode/ .vscode/extensions.json src/head");
}

TEST(a_link_in_the_place_of_a_parent_is_held)
{
	use("hold = deploy/keys/*.pem", NULL);
	expect(PATH_HELD, ".claude a/.CLAUDE .vscode deploy x/deploy/keys");
	expect(PATH_ORDINARY, "deploy/ deploy/keys/ deploy/keys/README");
}

TEST(settings_hold_release_and_hide)
{
	use("hold = Makefile\nhold = /ci\nhold = !.vscode/settings.json\nhide = .env*\n"
	    "hide = !.env.example\nhide = secrets/",
	    NULL);
	expect(PATH_HELD, "a/makefile ci/run .vscode/tasks.json");
	expect(PATH_ORDINARY, "a/ci/run .vscode/settings.json .env.example secrets");
	expect(PATH_HIDDEN, ".env a/.env.local .envrc secrets/ a/secrets/key");
}

TEST(an_added_path_is_no_pattern)
{
	use("", NULL);
	policy_hold(policy, "tools/h[o]*", "a hook");
	expect(PATH_HELD, "tools/h[o]*/pre-commit tools");
	expect(PATH_ORDINARY, "tools/hooks a/tools");
}

TEST(packages_leave_out_their_caches)
{
	use("packages = /third_party/", NULL);
	assert_true(policy_is_packages(policy, "a/node_modules", true));
	assert_true(policy_is_packages(policy, "node_modules/.pnpm/x/node_modules/x/i.js", false));
	assert_true(policy_is_packages(policy, ".venv/lib/a.py", false));
	assert_true(policy_is_packages(policy, "third_party/a", false));
	assert_false(policy_is_packages(policy, "node_modules/.cache/a", false));
	assert_false(policy_is_packages(policy, "a/node_modules/.package-lock.json", false));
	assert_false(policy_is_packages(policy, "target/a", false));
}

TEST(the_fingerprint_follows_what_freezing_asks)
{
	uint64_t hidden;

	use("hide = a", NULL);
	hidden = policy_fingerprint(policy);
	use("hide = a\nhold = b", NULL);
	assert_true(policy_fingerprint(policy) == hidden);
	use("include = a", NULL);
	assert_true(policy_fingerprint(policy) != hidden);
}

TEST(claudes_state_comes_home_by_meaning)
{
	use("", "claude");
	expect(PATH_KEEP, "projects/ projects/-work-my-app/ projects/-work-my-app/1.jsonl "
			  "file-history/1/a plans/a.md");
	expect(PATH_APPEND, "history.jsonl");
	expect(PATH_ORDINARY, "projects/-work-my-app/memory/MEMORY.md");
	expect(PATH_HELD, "CLAUDE.md settings.json hooks/a skills/a/SKILL.md plugins/cache/a "
			  "projects plans projects/-work-my-app");
	expect(PATH_DROP,
	       ".credentials.json .claude.json shell-snapshots/a unknown plugins/store/a "
	       "projects/-work-my-app-secret/1.jsonl projects/{project}/1.jsonl "
	       "projects/-work/memory/MEMORY.md");
	assert_true(policy_judge(policy, "projects/-work-my-app/1.jsonl", false).drops_deletions);
}

TEST(a_linked_directorys_tree_is_judged_as_its_place)
{
	use("", "claude@projects");
	expect(PATH_KEEP, "-work-my-app/1.jsonl");
	expect(PATH_DROP, "-other/1.jsonl");
}

TEST(codexs_state_comes_home_by_meaning)
{
	use("", "codex");
	expect(PATH_KEEP, "sessions/2027/01/01/rollout-1.jsonl");
	expect(PATH_HELD, "config.toml AGENTS.md rules/a skills/mine/SKILL.md");
	expect(PATH_DROP, "auth.json state_5.sqlite skills/.system/a");
}

TEST(without_its_profile_all_is_held)
{
	use("", "gone");
	expect(PATH_HELD, "a b/");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_runs_unasked_is_held_at_any_depth_and_in_any_case),
		cmocka_unit_test(a_link_in_the_place_of_a_parent_is_held),
		cmocka_unit_test(settings_hold_release_and_hide),
		cmocka_unit_test(an_added_path_is_no_pattern),
		cmocka_unit_test(packages_leave_out_their_caches),
		cmocka_unit_test(the_fingerprint_follows_what_freezing_asks),
		cmocka_unit_test(claudes_state_comes_home_by_meaning),
		cmocka_unit_test(a_linked_directorys_tree_is_judged_as_its_place),
		cmocka_unit_test(codexs_state_comes_home_by_meaning),
		cmocka_unit_test(without_its_profile_all_is_held),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
