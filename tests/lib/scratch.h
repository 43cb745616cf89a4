/* Files for unit tests of diffing and merging, in a directory that the runner removes. */
#pragma once

#include "unit.h"

#include "session/fs/version.h"
#include "session/util/text.h"

static inline struct version scratch_bytes(const char *bytes, size_t len)
{
	static struct strings names;
	static int dir;
	struct version version;

	if (!dir) {
		AUTO_FREE char *path = path_join(getenv("TMPDIR") ?: "/tmp", "unit-XXXXXX");

		assert_non_null(mkdtemp(path));
		dir = open_or_make_dir(AT_FDCWD, path);
	}
	strings_adopt(&names, format("%zu", names.len));
	assert_int_equal(replace_file(dir, names.at[names.len - 1], bytes, len, VOLATILE), 0);
	assert_int_equal(version_find(dir, names.at[names.len - 1], &version), 0);
	return version;
}

static inline struct version scratch_file(const char *text)
{
	return scratch_bytes(text, strlen(text));
}

/* Adds the lines "WORD first" to "WORD last". */
static inline void add_numbered(struct buffer *out, const char *word, int first, int last)
{
	for (int i = first; i <= last; i++)
		buffer_format(out, "%s %d\n", word, i);
}
