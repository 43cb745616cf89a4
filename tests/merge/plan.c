/* The planner on its own: changes and a target go in, edits and conflicts come out. */
#include "../lib/unit.h"

#include "session/diff/rename.h"
#include "session/merge/plan.h"
#include "session/util/text.h"

/* A tree, as "PATH=CONTENT" for each file. A "*" before the path makes the file executable. */
#define FILES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define NO_FILES ((const char *const[]){ NULL })

struct scenario {
	const char *const *base, *const *session, *const *target;
	enum strategy strategy;
	const char *unselected; /* the path of a change to leave out */
	const char *edits;	/* "A dir; M file=CONTENT; " */
	const char *conflicts;	/* "PATH: REASON; " */
	const char *error;
};

static void add_file(int root, const char *description)
{
	bool executable = *description == '*';
	AUTO_FREE char *path =
		xstrndup(description + executable, strcspn(description + executable, "="));
	AUTO_FREE char *parent = path_parent(path);
	AUTO_FD int dir = open_or_make_dir(root, *parent ? parent : ".");
	const char *content = strchr(description, '=') + 1;

	assert_int_equal(replace_file(dir, path_name(path), content, strlen(content), VOLATILE), 0);
	assert_int_equal(fchmodat(root, path, executable ? 0755 : 0644, 0), 0);
}

static int make_tree(const char *top, const char *name, const char *const *files)
{
	AUTO_FREE char *path = path_join(top, name);
	int root = open_or_make_dir(AT_FDCWD, path);

	assert_true(root >= 0);
	while (*files)
		add_file(root, *files++);
	return root;
}

static void check_plan(const struct plan *plan, const struct scenario *scenario)
{
	AUTO(buffer) edits = { 0 }, conflicts = { 0 };

	list_each (edit, &plan->edits) {
		AUTO(buffer) content = { 0 };

		buffer_format(&edits, "%c %s%s", change_letter(edit),
			      S_ISREG(edit->new.mode) && edit->new.mode &S_IXUSR ? "*" : "",
			      edit->path);
		if (S_ISREG(edit->new.mode)) {
			assert_int_equal(version_read(&edit->new, 4096, &content), 0);
			buffer_format(&edits, "=%s", buffer_text(&content));
		}
		buffer_add_text(&edits, "; ");
	}
	list_each (conflict, &plan->conflicts)
		buffer_format(&conflicts, "%s: %s; ", conflict->path, conflict->reason);
	assert_string_equal(buffer_text(&edits), scenario->edits ?: "");
	assert_string_equal(buffer_text(&conflicts), scenario->conflicts ?: "");
}

static void check(const struct scenario *scenario)
{
	AUTO_FREE char *top = format("%s/plan-%s", getenv("TMPDIR") ?: "/tmp", id_generate().text);
	AUTO_FD int base = make_tree(top, "base", scenario->base);
	AUTO_FD int own = make_tree(top, "session", scenario->session);
	AUTO_FD int target = make_tree(top, "target", scenario->target);
	AUTO_FD int layers = make_tree(top, "layers", NO_FILES);
	struct project project = { .path = top, .state_path = top, .dir = -1, .layers = layers };
	struct session session = { .name = (char *)"s" };
	/* Of any other kind than the project's, so that no repository is asked for attributes. */
	struct tree tree = { .kind = TREE_STATE };
	AUTO(changeset) changeset = { .project = &project, .session = &session };
	struct tree_changes *changed = list_push(&changeset.trees);
	AUTO(selection) selection = { 0 };
	AUTO(plan) plan = { 0 };
	AUTO(error) err = { 0 };
	int r;

	*changed = (struct tree_changes){ .tree = &tree, .prefix = xstrdup("") };
	*list_push(&changed->base) = base;
	*list_push(&changed->own) = own;
	assert_int_equal(changes_between(&changed->changes, &changed->base, &changed->own, &err),
			 0);
	assert_int_equal(renames_find(&changed->changes, &err), 0);
	list_each (change, &changed->changes)
		selection_set(&selection, &changed->changes, change,
			      !streq(change->path, scenario->unselected ?: ""));

	r = plan_onto(&plan, &changeset, changed, &selection,
		      &(struct view){ .at = &target, .len = 1 },
		      &(struct plan_options){ .strategy = scenario->strategy }, &err);
	assert_int_equal(r < 0, scenario->error != NULL);
	if (scenario->error)
		assert_non_null(strstr(err.message, scenario->error));
	else
		check_plan(&plan, scenario);
	list_each (layer, &project.open_layers)
		close(layer->dir);
	free(project.open_layers.at);
}

#define CHECK(...) check(&(struct scenario){ __VA_ARGS__ })

TEST(an_untouched_target_gets_each_selected_change)
{
	CHECK(.base = FILES("a=1", "b=2"), .session = FILES("a=3", "d/c=4", "e=5"),
	      .target = FILES("a=1", "b=2"), .unselected = "e",
	      .edits = "M a=3; D b; A d; A d/c=4; ");
}

TEST(the_same_change_on_both_sides_needs_no_edit)
{
	CHECK(.base = FILES("a=1", "b=2"), .session = FILES("a=3"), .target = FILES("a=3"));
}

TEST(lines_and_permissions_merge)
{
	CHECK(.base = FILES("a=1\n2\n3\n"), .session = FILES("a=S\n2\n3\n"),
	      .target = FILES("*a=1\n2\nT\n"), .edits = "M *a=S\n2\nT\n; ");
}

TEST(the_strategy_settles_a_conflict_which_is_still_listed)
{
	struct scenario scenario = { .base = FILES("a=1\n"),
				     .session = FILES("a=S\n"),
				     .target = FILES("a=T\n"),
				     .conflicts = "a: both changed line 1; " };

	check(&scenario);
	scenario.strategy = STRATEGY_PROJECT;
	check(&scenario);
	scenario.strategy = STRATEGY_SESSION;
	scenario.edits = "M a=S\n; ";
	check(&scenario);
	scenario.strategy = STRATEGY_MARKERS;
	scenario.edits = "M a=<<<<<<< project\nT\n=======\nS\n>>>>>>> session\n; ";
	check(&scenario);
}

TEST(a_deletion_conflicts_with_an_edit)
{
	CHECK(.base = FILES("a=1", "b=2"), .session = FILES("b=S"), .target = FILES("a=T"),
	      .conflicts = "a: changed in the project, deleted in the session; "
			   "b: deleted in the project, changed in the session; ");
}

TEST(an_edit_follows_the_sessions_rename)
{
	CHECK(.base = FILES("a=1\n2\n"), .session = FILES("b=1\n2\n"), .target = FILES("a=1\nT\n"),
	      .edits = "D a; A b=1\nT\n; ");
}

TEST(a_deleted_directory_stays_for_a_file_that_the_session_never_saw)
{
	CHECK(.base = FILES("d/a=1"), .session = NO_FILES, .target = FILES("d/a=1", "d/new=T"),
	      .edits = "D d/a; ");
}

TEST(a_file_never_replaces_a_directory_that_the_session_never_saw)
{
	CHECK(.base = NO_FILES, .session = FILES("a=S"), .target = FILES("a/b=T"),
	      .strategy = STRATEGY_MARKERS, .edits = "A a~session=S; ",
	      .conflicts = "a: a directory in the project, a file in the session; ");
	CHECK(.base = NO_FILES, .session = FILES("a=S"), .target = FILES("a/b=T"),
	      .strategy = STRATEGY_SESSION, .error = "would destroy what the session never saw");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_untouched_target_gets_each_selected_change),
		cmocka_unit_test(the_same_change_on_both_sides_needs_no_edit),
		cmocka_unit_test(lines_and_permissions_merge),
		cmocka_unit_test(the_strategy_settles_a_conflict_which_is_still_listed),
		cmocka_unit_test(a_deletion_conflicts_with_an_edit),
		cmocka_unit_test(an_edit_follows_the_sessions_rename),
		cmocka_unit_test(a_deleted_directory_stays_for_a_file_that_the_session_never_saw),
		cmocka_unit_test(a_file_never_replaces_a_directory_that_the_session_never_saw),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
