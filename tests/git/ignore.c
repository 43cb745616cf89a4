/* Random rules in a random tree, against `git check-ignore`. */
#include "../lib/unit.h"

#include "session/git/command.h"
#include "session/git/gitdir-overlay.h"
#include "session/git/ignore.h"
#include "session/util/text.h"

#define ROUNDS 150
#define PICK(array) ((array)[random() % ARRAY_SIZE(array)])

static const char *const dirs[] = { "a", "ab", "b.o" };
static const char *const files[] = { "x", "a.o", "Ab", "b c", "[x]", "!x" };
static const char *const pieces[] = { "a",    "ab",	      "b.o",	 "x",	"*",	 "*",
				      "**",   "**",	      "*.o",	 "a*",	"?",	 "??",
				      "[ab]", "[!a]*",	      "[a-c].o", "*b*", "b\\ c", "\\[x]",
				      "\\!x", "[[:upper:]]*", "A?",	 "[x" };

static void add_rules(struct buffer *text)
{
	for (long lines = random() % 4; lines; lines--) {
		buffer_format(text, "%s%s%s", random() % 4 ? "" : "!", random() % 4 ? "" : "/",
			      PICK(pieces));
		while (random() % 5 < 2)
			buffer_format(text, "/%s", PICK(pieces));
		buffer_format(text, "%s%s\n", random() % 4 ? "" : "/", random() % 8 ? "" : " ");
	}
}

static void write_rules(int root, const char *dir, const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);
	AUTO(buffer) text = { 0 };

	add_rules(&text);
	unlinkat(root, path, 0);
	assert_int_equal(layer_put(root, path, text.data, text.len), 0);
}

static void make_tree(int root, const char *dir, int depth, struct strings *paths)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		strings_adopt(paths, path_join(dir, files[i]));
		assert_int_equal(layer_put(root, paths->at[paths->len - 1], "", 0), 0);
	}
	for (size_t i = 0; depth && i < ARRAY_SIZE(dirs); i++) {
		strings_adopt(paths, path_join(dir, dirs[i]));
		make_tree(root, paths->at[paths->len - 1], depth - 1, paths);
	}
}

static void ask_git(const char *root, const struct strings *paths, struct strings *ignored)
{
	const struct git git = { .dir = root };
	AUTO(buffer) input = { 0 }, output = { 0 };
	AUTO(error) err = { 0 };
	struct fields fields;

	list_each (path, paths)
		buffer_add(&input, *path, strlen(*path) + 1);
	assert_true(git_run(&git, GIT_IO(.input = &input, .output = &output, .may_say_no = true),
			    &err, "-c", "core.excludesFile=.git/users", "check-ignore", "-z",
			    "--stdin") >= 0);
	fields = fields_of(&output);
	for (const char *path; (path = fields_take(&fields, '\0'));)
		strings_add(ignored, path);
}

static size_t topmost(const struct strings *ignored, const char *path)
{
	list_each (entry, ignored)
		if (path_within(path, *entry))
			return strlen(*entry);
	return 0;
}

static char *make_root(int *dir)
{
	char *root = path_join(getenv("TMPDIR") ?: "/tmp", "ignore-XXXXXX");

	assert_non_null(mkdtemp(root));
	*dir = open_or_make_dir(AT_FDCWD, root);
	return root;
}

static void git_init(const char *root, const char *dir)
{
	AUTO(error) err = { 0 };

	assert_int_equal(git_run(&(struct git){ .dir = root }, GIT_IO(), &err, "init", dir), 0);
}

TEST(random_rules_ignore_what_git_ignores)
{
	AUTO_FD int dir = -1;
	AUTO_FREE char *root = make_root(&dir), *users = path_join(root, ".git/users");
	const struct view view = { &dir, 1, 1 };
	AUTO(strings) paths = { 0 };
	size_t found = 0;

	srandom(1);
	git_init(root, ".");
	make_tree(dir, "", 3, &paths);
	for (int round = 0; round < ROUNDS; round++) {
		struct ignore *ignore = ignore_new(&view, root, users, false);
		AUTO(strings) ignored = { 0 };

		write_rules(dir, ".git", "users");
		write_rules(dir, ".git", "info/exclude");
		write_rules(dir, "", ".gitignore");
		write_rules(dir, "a", ".gitignore");
		write_rules(dir, "a/ab", ".gitignore");
		ask_git(root, &paths, &ignored);
		list_each (path, &paths) {
			struct stat st;

			assert_int_equal(tree_stat(dir, *path, &st), 0);
			assert_int_equal(ignore_check(ignore, *path, S_ISDIR(st.st_mode)).len,
					 topmost(&ignored, *path));
		}
		found += ignored.len;
		ignore_free(ignore);
	}
	assert_in_range(found, ROUNDS * paths.len / 10, ROUNDS * paths.len * 9 / 10);
}

TEST(each_repository_has_its_own_rules_and_there_are_none_outside)
{
	AUTO_FD int dir = -1;
	AUTO_FREE char *root = make_root(&dir);
	const struct view view = { &dir, 1, 1 };
	struct ignore *ignore = ignore_new(&view, root, NULL, false);

	git_init(root, "outer");
	git_init(root, "outer/inner");
	layer_put(dir, ".gitignore", "*\n", 2);
	layer_put(dir, "outer/.gitignore", "*.o\n", 4);
	layer_put(dir, "outer/inner/.gitignore", "/out\n", 5);
	assert_false(ignore_check(ignore, "a.o", false).in_repository);
	assert_int_equal(ignore_check(ignore, "a.o", false).len, 0);
	assert_int_equal(ignore_check(ignore, "outer/a.o", false).len, strlen("outer/a.o"));
	assert_int_equal(ignore_check(ignore, "outer/inner/a.o", false).len, 0);
	assert_int_equal(ignore_check(ignore, "outer/inner/out/x", false).len,
			 strlen("outer/inner/out"));
	assert_int_equal(ignore_check(ignore, "outer/inner/x", false).work_tree,
			 strlen("outer/inner"));
	ignore_free(ignore);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_rules_ignore_what_git_ignores),
		cmocka_unit_test(each_repository_has_its_own_rules_and_there_are_none_outside),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
