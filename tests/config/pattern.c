#include "../lib/unit.h"

#include "session/config/pattern.h"
#include "session/util/text.h"
#include "session/util/units.h"

static struct patterns parse(const char *text)
{
	struct patterns patterns = { 0 };

	patterns_parse(&patterns, text, strlen(text));
	return patterns;
}

/* A path that ends with a slash is a directory. */
static bool covers(const struct patterns *patterns, const char *path)
{
	AUTO_FREE char *name = xstrndup(path, strlen(path) - has_suffix(path, "/"));

	return patterns_cover(patterns, name, has_suffix(path, "/"));
}

TEST(each_piece_of_syntax_takes_in_what_it_should)
{
	static const struct {
		const char *text, *in, *out;
	} cases[] = {
		{ "*.o", "src/a.o", "a.c" },
		{ "/top", "top/below", "dir/top" },
		{ "a/*", "a/b", "a/" },
		{ "out/", "x/out/file", "x/out" },
		{ "**/deep/x", "deep/x", "deep/y/x" },
		{ "a/**", "a/b/c", "a/" },
		{ "a/**/z", "a/z", "az" },
		{ "a**z", "a-z", "a/z" },
		{ "[!a-c]?", "dx", "bx" },
		{ "[]x][[:digit:]]", "]1", "]a" },
		{ "\\!keep\\ ", "!keep ", "!keep" },
		{ "name  \n#name2", "name", "#name2" },
		{ "*.log\n!keep.log", "a.log", "keep.log" },
		{ "dir\n!dir/file", "dir/file", "file" },
		{ "\xef\xbb\xbf"
		  "first\r\nsecond\r\n",
		  "first", "second\r" },
		{ "[never\nfine", "fine", "[never" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO(patterns) patterns = parse(cases[i].text);

		assert_string_equal(covers(&patterns, cases[i].in) ? cases[i].in : "", cases[i].in);
		assert_string_equal(covers(&patterns, cases[i].out) ? cases[i].out : "", "");
	}
}

TEST(case_matters_unless_it_is_folded)
{
	AUTO(patterns) patterns = parse(".git/[a-h]ooks");

	assert_false(covers(&patterns, ".GIT/Hooks"));
	patterns.fold_case = true;
	assert_true(covers(&patterns, ".GIT/Hooks"));
}

TEST(directories_that_lead_to_a_match_are_known)
{
	AUTO(patterns) patterns = parse("a/*/c\nname\n!x/y");

	assert_true(patterns_lead_below(&patterns, "a"));
	assert_true(patterns_lead_below(&patterns, "a/b"));
	assert_false(patterns_lead_below(&patterns, "a/b/c"));
	assert_false(patterns_lead_below(&patterns, "x"));
}

TEST(patterns_that_make_others_backtrack_for_ever_are_quick)
{
	AUTO(buffer) stars = { 0 }, levels = { 0 }, name = { 0 }, path = { 0 };
	int64_t began = clock_now(CLOCK_PROCESS_CPUTIME_ID);
	AUTO(patterns) patterns = { 0 };

	for (int i = 0; i < 100; i++) {
		buffer_add_text(&stars, "*a");
		buffer_add_text(&levels, "**/a/");
		buffer_add_text(&name, "aa");
		buffer_add_text(&path, "a/a/");
	}
	buffer_add_text(&stars, "b");
	buffer_add_text(&levels, "b");
	patterns_add(&patterns, stars.data);
	patterns_add(&patterns, levels.data);
	assert_false(covers(&patterns, name.data));
	assert_false(covers(&patterns, path.data));
	assert_true(clock_now(CLOCK_PROCESS_CPUTIME_ID) - began < 2 * NANOSECONDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_piece_of_syntax_takes_in_what_it_should),
		cmocka_unit_test(case_matters_unless_it_is_folded),
		cmocka_unit_test(directories_that_lead_to_a_match_are_known),
		cmocka_unit_test(patterns_that_make_others_backtrack_for_ever_are_quick),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
