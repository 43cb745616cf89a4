#include "../lib/unit.h"

#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/record.h"
#include "session/util/text.h"
#include "session/util/units.h"

TEST(records_keep_every_byte)
{
	AUTO(buffer) out = { 0 };
	AUTO(record) record = { 0 };
	char bytes[256] = "";

	for (int i = 1; i < 256; i++)
		bytes[i - 1] = (char)i;
	record_row(&out, "row");
	record_text(&out, bytes);
	record_text(&out, "");
	record_text(&out, "%");
	record_number(&out, INT64_MIN);
	record_end(&out);
	assert_int_equal(record_parse(&record, &out), 0);
	assert_string_equal(record_next(&record), "row");
	assert_string_equal(record_get_text(&record), bytes);
	assert_string_equal(record_get_text(&record), "");
	assert_string_equal(record_get_text(&record), "%");
	assert_true(record_get_number(&record) == INT64_MIN);
	assert_false(record.damaged);
	record_get_text(&record);
	assert_true(record.damaged);
	assert_null(record_next(&record));
}

TEST(a_record_cut_anywhere_is_refused)
{
	static const char whole[] = "first weekend\nsecond 2\nend\n";

	for (size_t len = 0; len <= strlen(whole); len++) {
		AUTO(buffer) bytes = { 0 };
		AUTO(record) record = { 0 };

		buffer_add(&bytes, whole, len);
		assert_int_equal(record_parse(&record, &bytes),
				 len == strlen(whole) ? 0 : -EBADMSG);
	}
}

TEST(names_are_quoted_when_a_terminal_would_not_show_them)
{
	assert_string_equal(quote("caf\xc3\xa9 au lait"), "caf\xc3\xa9 au lait");
	assert_string_equal(quote("a\n\"b\\"), "\"a\\n\\\"b\\\\\"");
	assert_string_equal(quote("\x7f\xc2\x9b"), "\"\\177\\302\\233\"");
	assert_string_equal(quote("\xc0\xaf"), "\"\\300\\257\"");
	assert_string_equal(quote("\xed\xa0\x80"), "\"\\355\\240\\200\"");
	assert_string_equal(quote("\xe2\x82"), "\"\\342\\202\"");
}

TEST(a_directory_sorts_before_its_content_and_that_before_its_neighbours)
{
	static const char *const sorted[] = { "a",   "a/b", "a/b/c", "a/c", "a\001",
					      "a-b", "a.c", "b",     "\xff" };

	for (size_t i = 1; i < ARRAY_SIZE(sorted); i++)
		assert_true(path_compare(sorted[i - 1], sorted[i]) < 0);
}

TEST(paths_are_normalized_and_nested_by_whole_components)
{
	AUTO_FREE char *inside = path_normalize("/a/b", "../c//./d/");
	AUTO_FREE char *above = path_normalize("/a", "../../..");

	assert_string_equal(inside, "/a/c/d");
	assert_string_equal(above, "/");
	assert_string_equal(path_within("/a/b", "/a"), "b");
	assert_string_equal(path_within("/a", "/"), "a");
	assert_string_equal(path_within("a", "a"), "");
	assert_null(path_within("/ab", "/a"));
}

TEST(amounts_are_read_as_people_write_them)
{
	uint64_t amount;

	assert_int_equal(parse_size("1.5 gb", &amount), 0);
	assert_int_equal(amount, 3U << 29);
	assert_int_equal(parse_duration("2 Hours", &amount), 0);
	assert_int_equal(amount, 7200000);
	assert_int_equal(parse_size("1,5 GB", &amount), -EINVAL);
	assert_int_equal(parse_size("0x10", &amount), -EINVAL);
	assert_int_equal(parse_duration("-1", &amount), -EINVAL);
	assert_int_equal(parse_size("99999999999 TB", &amount), -ERANGE);
	assert_string_equal(show_size(1536).text, "1.5 KB");
	assert_string_equal(show_age(7300).text, "2h");
}

static int count_visit(size_t index, void *context, struct error *err)
{
	((char *)context)[index]++;
	return index == 5000 ? refuse(err, EDOM, "at %zu", index) : 0;
}

TEST(a_parallel_loop_visits_each_index_once_and_reports_a_failure)
{
	static char visits[6000];
	AUTO(error) err = { 0 };

	assert_int_equal(parallel_for(5000, count_visit, visits, &err), 0);
	for (size_t i = 0; i < ARRAY_SIZE(visits); i++)
		assert_int_equal(visits[i], i < 5000);
	assert_int_equal(parallel_for(6000, count_visit, visits, &err), -EDOM);
	assert_string_equal(err.message, "at 5000");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_keep_every_byte),
		cmocka_unit_test(a_record_cut_anywhere_is_refused),
		cmocka_unit_test(names_are_quoted_when_a_terminal_would_not_show_them),
		cmocka_unit_test(
			a_directory_sorts_before_its_content_and_that_before_its_neighbours),
		cmocka_unit_test(paths_are_normalized_and_nested_by_whole_components),
		cmocka_unit_test(amounts_are_read_as_people_write_them),
		cmocka_unit_test(a_parallel_loop_visits_each_index_once_and_reports_a_failure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
