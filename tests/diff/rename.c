#include "../lib/scratch.h"

#include "session/diff/rename.h"

static struct change *deleted(struct changes *changes, const char *path, const char *text)
{
	struct change *change = list_push(changes);

	*change = (struct change){ .path = xstrdup(path), .old = scratch_file(text) };
	return change;
}

static struct change *added(struct changes *changes, const char *path, const char *text)
{
	struct change *change = deleted(changes, path, text);

	change->new = take(&change->old);
	return change;
}

static void expect_pairs(struct changes *changes, const char *expected)
{
	AUTO(buffer) pairs = { 0 };
	AUTO(error) err = { 0 };

	assert_int_equal(renames_find(changes, &err), 0);
	list_each (change, changes) {
		if (!change->renamed || change->new.mode)
			continue;
		assert_ptr_equal(change->renamed->renamed, change);
		buffer_format(&pairs, "%s>%s:%d ", change->path, change->renamed->path,
			      change->similarity);
	}
	assert_string_equal(buffer_text(&pairs), expected);
}

TEST(exact_copies_pair_by_name_first)
{
	AUTO(changes) changes = { 0 };

	deleted(&changes, "old/a", "same\n");
	deleted(&changes, "old/b", "same\n");
	deleted(&changes, "old/c", "same\n");
	added(&changes, "new/b", "same\n");
	added(&changes, "new/z", "same\n");
	added(&changes, "new/c", "sane\n");
	expect_pairs(&changes, "old/a>new/z:100 old/b>new/b:100 ");
}

TEST(half_alike_is_enough)
{
	AUTO(changes) changes = { 0 };

	deleted(&changes, "a", "a1\na2\na3\na4\n");
	deleted(&changes, "b", "b1\nb2\nb3\nb4\n");
	added(&changes, "half", "a1\na2\nx3\nx4\n");
	added(&changes, "less", "b1\nb2\ny3\ny4\n5\n");
	expect_pairs(&changes, "a>half:50 ");
}

TEST(the_most_alike_wins)
{
	AUTO(changes) changes = { 0 };

	deleted(&changes, "a", "1\n2\n3\n4\n5\n");
	added(&changes, "far", "1\n2\n3\nx\ny\n");
	added(&changes, "near", "1\n2\n3\n4\nz\n");
	expect_pairs(&changes, "a>near:80 ");
}

TEST(classes_and_empty_files_stay_apart)
{
	AUTO(changes) changes = { 0 };

	deleted(&changes, "plain", "text\n");
	added(&changes, "held", "text\n")->class = CHANGE_HELD;
	added(&changes, "ignored", "text\n")->class = CHANGE_IGNORED;
	deleted(&changes, "empty", "");
	added(&changes, "void", "");
	expect_pairs(&changes, "");
}

/* Git gives up at a thousand. */
TEST(thousands_of_edited_files_with_one_licence_all_pair)
{
	AUTO(changes) changes = { 0 };
	AUTO(buffer) expected = { 0 };

	for (int i = 0; i < 2000; i++) {
		AUTO_FREE char *from = format("a%04d", i);
		AUTO_FREE char *to = format("b%04d", i * 7 % 2000);
		AUTO(buffer) text = { 0 };

		add_numbered(&text, "legal", 10, 29);
		add_numbered(&text, from, 10, 29);
		deleted(&changes, from, text.data);
		add_numbered(&text, "added", 10, 19);
		added(&changes, to, text.data);
		buffer_format(&expected, "%s>%s:80 ", from, to);
	}
	expect_pairs(&changes, expected.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(exact_copies_pair_by_name_first),
		cmocka_unit_test(half_alike_is_enough),
		cmocka_unit_test(the_most_alike_wins),
		cmocka_unit_test(classes_and_empty_files_stay_apart),
		cmocka_unit_test(thousands_of_edited_files_with_one_licence_all_pair),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
