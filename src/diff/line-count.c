#include "session/diff/line-count.h"

#include "session/diff/patch.h"
#include "session/util/parallel.h"
#include "session/util/text.h"

/* Files above this are counted one at a time, to bound the memory. */
#define PARALLEL_SIZE (1 << 20)

struct counting {
	struct line_count *counts;
	bool as_text;
};

static bool is_large(const struct change *change)
{
	return change && (change->renamed ?: change)->old.size + change->new.size > PARALLEL_SIZE;
}

static int count_change(struct line_count *count, bool as_text, struct error *err)
{
	AUTO(patches) patches = { 0 };
	int r = count->change ? patches_load(&patches, count->change, "", as_text, err) : 0;

	if (tree_absent(r)) {
		error_release(err);
		return 0;
	}
	if (r < 0)
		return r;
	r = count->ignores_space ? patches_ignore_space(&patches, err) : 0;
	if (r < 0)
		return r;
	for (size_t i = 0; i < patches.len; i++) {
		count->is_binary |= patches.at[i].kind >= PATCH_BINARY;
		list_each (replacement, &patches.at[i].diff.replacements) {
			count->added += range_length(replacement->new);
			count->removed += range_length(replacement->old);
		}
	}
	return 0;
}

static int count_if_small(size_t index, void *context, struct error *err)
{
	const struct counting *counting = context;
	struct line_count *count = &counting->counts[index];

	return is_large(count->change) ? 0 : count_change(count, counting->as_text, err);
}

int changes_count_lines(struct line_count *counts, size_t len, bool as_text, struct error *err)
{
	int r = parallel_for(len, count_if_small, &(struct counting){ counts, as_text }, err);

	if (r < 0)
		return r;
	for (size_t i = 0; i < len; i++)
		if (is_large(counts[i].change) && count_change(&counts[i], as_text, err) < 0)
			return error_result(err);
	return 0;
}

void patch_count_lines(const struct buffer *patch, struct line_count *count)
{
	bool in_hunk = false;

	for (const char *line = buffer_text(patch), *end = line + patch->len; line < end;) {
		const char *newline = memchr(line, '\n', end - line);

		in_hunk = *line == '@' || (in_hunk && !skip_prefix(line, "diff "));
		count->added += in_hunk && *line == '+';
		count->removed += in_hunk && *line == '-';
		count->is_binary |= skip_prefix(line, "Binary files ") != NULL;
		line = newline ? newline + 1 : end;
	}
}
