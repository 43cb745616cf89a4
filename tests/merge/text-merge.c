#include "../lib/scratch.h"

#include "session/diff/lines.h"
#include "session/merge/text.h"

static struct text_merge merge_texts(const char *base, const char *project, const char *session,
				     enum strategy strategy)
{
	const struct version sides[] = { base ? scratch_file(base) : (struct version){ 0 },
					 scratch_file(project), scratch_file(session) };
	struct text_merge merge = { 0 };
	AUTO(error) err = { 0 };

	assert_int_equal(text_merge(&merge, &sides[0], &sides[1], &sides[2], strategy, &err), 0);
	return merge;
}

static void expect(const char *base, const char *project, const char *session,
		   enum strategy strategy, enum text_outcome outcome, const char *content)
{
	AUTO(text_merge) merge = merge_texts(base, project, session, strategy);

	assert_int_equal(merge.outcome, outcome);
	assert_string_equal(buffer_text(&merge.content), content);
}

static void expect_range(const char *base, const char *project, const char *session, size_t first,
			 size_t last)
{
	AUTO(text_merge) merge = merge_texts(base, project, session, STRATEGY_STOP);

	assert_int_equal(merge.first_line, first);
	assert_int_equal(merge.last_line, last);
}

TEST(different_lines_merge_byte_for_byte)
{
	expect("a\r\nb\n\xff\r\nd", "A\r\nb\n\xff\r\nd", "a\r\nb\n\xff\r\nD", STRATEGY_STOP,
	       TEXT_CLEAN, "A\r\nb\n\xff\r\nD");
	expect("a\n", "", "", STRATEGY_STOP, TEXT_CLEAN, "");
	expect(NULL, "same\n", "same\n", STRATEGY_STOP, TEXT_CLEAN, "same\n");
}

TEST(each_strategy_settles_only_the_conflict)
{
	const char *base = "1\n2\n3\n4\n5\n", *project = "p\n2\nP\n4\n5\n",
		   *session = "1\n2\nS\n4\ns\n";

	expect(base, project, session, STRATEGY_STOP, TEXT_CONFLICT, "");
	expect(base, project, session, STRATEGY_PROJECT, TEXT_CONFLICT, "p\n2\nP\n4\ns\n");
	expect(base, project, session, STRATEGY_SESSION, TEXT_CONFLICT, "p\n2\nS\n4\ns\n");
	expect(base, project, session, STRATEGY_MARKERS, TEXT_CONFLICT,
	       "p\n2\n<<<<<<< project\nP\n=======\nS\n>>>>>>> session\n4\ns\n");
}

TEST(a_conflict_is_located_in_the_projects_file)
{
	expect_range("1\n2\n3\n4\n5\n6\n", "p\n1\n2\n3\nP\nQ\n6\n", "1\ns\ns\ns\n2\n3\nS\n6\n", 5,
		     6);
	expect_range("1\n2\n3\n", "1\n3\n", "1\nS\n3\n", 2, 2);
	expect_range("1\n2", "1\nP", "1\nS", 2, 2);
	expect_range("1\n", "", "S\n", 1, 1);
}

TEST(binary_and_large_files_are_not_merged)
{
	const struct version text = scratch_file("a\n"), binary = scratch_bytes("a\0", 2);
	AUTO(text_merge) merge = { 0 };
	AUTO(buffer) lines = { 0 };
	AUTO(error) err = { 0 };

	assert_int_equal(text_merge(&merge, &text, &text, &binary, STRATEGY_SESSION, &err), 0);
	assert_int_equal(merge.outcome, TEXT_BINARY);
	add_numbered(&lines, "line", 1, TEXT_MAX_LINES);
	expect("", "", lines.data, STRATEGY_STOP, TEXT_CLEAN, lines.data);
	buffer_add_text(&lines, "one more");
	expect("", "", lines.data, STRATEGY_STOP, TEXT_TOO_LARGE, "");
}

static int has_markers(const char *text)
{
	const struct version version = scratch_file(text);

	return text_has_markers(&version);
}

TEST(only_our_own_markers_count)
{
	AUTO(text_merge) crlf = merge_texts("a\r\n", "p\r\n", "s\r\n", STRATEGY_MARKERS);

	assert_int_equal(has_markers(crlf.content.data), 1);
	assert_int_equal(has_markers("half done\n>>>>>>> session"), 1);
	assert_int_equal(has_markers("Title\n=======\n<<<<<<< HEAD\n<<<<<<< projects\n"), 0);
	assert_int_equal(has_markers("it writes <<<<<<< project\n"), 0);
}

static void add_random_lines(struct buffer *out, unsigned int *seed)
{
	for (int left = rand_r(seed) % 12; left > 0; left--)
		buffer_format(out, "%c%s", 'a' + rand_r(seed) % 3, rand_r(seed) % 20 ? "\n" : "");
}

static void expect_round_trip(const struct buffer *old, const struct buffer *new)
{
	AUTO(line_diff) diff = { 0 };
	AUTO(buffer) made = { 0 };
	AUTO(error) err = { 0 };
	size_t next = 0;

	assert_int_equal(line_diff_make(&diff, old, new, &err), 0);
	list_each (replacement, &diff.replacements) {
		assert_true(replacement == diff.replacements.at || replacement->old.start > next);
		lines_copy(&diff.old, (struct range){ next, replacement->old.start }, &made);
		lines_copy(&diff.new, replacement->new, &made);
		next = replacement->old.end;
	}
	lines_copy(&diff.old, (struct range){ next, diff.old.count }, &made);
	assert_string_equal(made.data, buffer_text(new));
}

TEST(replacements_turn_the_old_text_into_the_new)
{
	for (unsigned int round = 0, seed = 1; round < 5000; round++) {
		AUTO(buffer) old = { 0 };
		AUTO(buffer) new = { 0 };

		for (int part = 0; part < 20; part++) {
			unsigned int again = seed;

			add_random_lines(&old, &seed);
			add_random_lines(&new, rand_r(&seed) % 6 ? &again : &seed);
		}
		expect_round_trip(&old, &new);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(different_lines_merge_byte_for_byte),
		cmocka_unit_test(each_strategy_settles_only_the_conflict),
		cmocka_unit_test(a_conflict_is_located_in_the_projects_file),
		cmocka_unit_test(binary_and_large_files_are_not_merged),
		cmocka_unit_test(only_our_own_markers_count),
		cmocka_unit_test(replacements_turn_the_old_text_into_the_new),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
