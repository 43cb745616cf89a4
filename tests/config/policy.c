#include "../lib/unit.h"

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
	expect(PATH_HELD, "mise/config.toml hk.pkl rust-analyzer.toml Jenkinsfile");
	expect(PATH_ORDINARY, "src/a.c envrc CLAUDE.md src/head Makefile package.json");
}

TEST(a_dot_path_is_held_unless_it_is_known_to_be_inert)
{
	use("", NULL);
	expect(PATH_HELD,
	       ".newtool a/b/.newtool/ .newtool/config.json .npmrc .env .prettierrc.js "
	       ".claude/scheduled_tasks.json .claude/workflows/w.md .claude/skills/a/b.md "
	       ".github/workflows/ci.yml .github/workflows/a.md .gitignore/ .gitignore/x "
	       ".github/ISSUE_TEMPLATE/.envrc .claude/rules/x.sh .claude/.hidden.md");
	expect(PATH_ORDINARY,
	       ".gitignore a/.dockerignore .editorconfig .clang-format .env.example .prettierrc "
	       ".claude/notes.md .claude/rules/a/b.md .claude/.gitignore .cursor/rules/a.mdc "
	       ".changeset/one.md .vscode/extensions.json .github/ISSUE_TEMPLATE/bug.yml");
}

TEST(only_a_new_program_on_path_is_held)
{
	use("", NULL);
	policy_hold(policy, REFERENCE_PROGRAMS, "bin", "on PATH");
	assert_int_equal(policy_judge_change(policy, "bin/x", 0, 0100755).class, PATH_HELD);
	assert_int_equal(policy_judge_change(policy, "bin/x", 0, 0120777).class, PATH_HELD);
	assert_int_equal(policy_judge_change(policy, "bin/x", 0100644, 0100755).class, PATH_HELD);
	assert_int_equal(policy_judge_change(policy, "bin/sh", 0100755, 0100755).class, PATH_HELD);
	assert_int_equal(policy_judge_change(policy, "bin", 040755, 0120777).class, PATH_HELD);
	assert_int_equal(policy_judge_change(policy, "bin/x", 0100755, 0100755).class,
			 PATH_ORDINARY);
	assert_int_equal(policy_judge_change(policy, "bin/x", 0, 0100644).class, PATH_ORDINARY);
	assert_int_equal(policy_judge_change(policy, "bin/a/x", 0, 0100755).class, PATH_ORDINARY);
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
	policy_hold(policy, REFERENCE_DIRECTORY, "tools/h[o]*", "a hook");
	expect(PATH_HELD, "tools/h[o]*/pre-commit tools/h[o]*");
	expect(PATH_ORDINARY, "tools/hooks a/tools");
}

TEST(the_topmost_known_directory_tells_what_can_be_rebuilt)
{
	use("packages = /third_party/", NULL);
	assert_int_equal(policy_rebuildable(policy, "a/node_modules/x/dist/i.js", false),
			 REBUILDABLE_PACKAGES);
	assert_int_equal(policy_rebuildable(policy, "third_party/a", false), REBUILDABLE_PACKAGES);
	assert_int_equal(policy_rebuildable(policy, "target/a", false), REBUILDABLE_OUTPUT);
	assert_int_equal(policy_rebuildable(policy, "a/__pycache__", true), REBUILDABLE_CACHE);
	assert_int_equal(policy_rebuildable(policy, "data/labels", false), NOT_REBUILDABLE);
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
		cmocka_unit_test(the_topmost_known_directory_tells_what_can_be_rebuilt),
		cmocka_unit_test(a_dot_path_is_held_unless_it_is_known_to_be_inert),
		cmocka_unit_test(only_a_new_program_on_path_is_held),
		cmocka_unit_test(the_fingerprint_follows_what_freezing_asks),
		cmocka_unit_test(claudes_state_comes_home_by_meaning),
		cmocka_unit_test(a_linked_directorys_tree_is_judged_as_its_place),
		cmocka_unit_test(codexs_state_comes_home_by_meaning),
		cmocka_unit_test(without_its_profile_all_is_held),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
