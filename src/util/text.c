#include "session/util/text.h"

#include <sys/param.h>

const char *skip_prefix(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) == 0 ? text + len : NULL;
}

bool has_suffix(const char *text, const char *suffix)
{
	size_t len = strlen(text), tail = strlen(suffix);

	return len >= tail && streq(text + len - tail, suffix);
}

uint64_t number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

bool is_one_of(const char *word, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (streq(word, words[i]))
			return true;
	return false;
}

const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* The fewest insertions, deletions, replacements and swaps of neighbours from `a` to `b`. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strlen(a) + 1, width = strlen(b) + 1;
	AUTO_FREE size_t *cost = xcalloc(rows * width, sizeof(*cost));

	for (size_t i = 0; i < rows; i++) {
		for (size_t j = 0; j < width; j++) {
			size_t *cell = &cost[i * width + j];

			if (!i || !j) {
				*cell = i + j;
				continue;
			}
			*cell = MIN(*(cell - 1), *(cell - width)) + 1;
			*cell = MIN(*cell, *(cell - width - 1) + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				*cell = MIN(*cell, *(cell - 2 * width - 2) + 1);
		}
	}
	return cost[rows * width - 1];
}

const char *nearest_word(const char *word, const char *const *candidates, size_t count)
{
	size_t best = MIN(strlen(word) / 2, 4) + 1;
	const char *nearest = NULL;

	for (size_t i = 0; i < count; i++) {
		size_t distance = edit_distance(word, candidates[i]);

		if (distance < best) {
			best = distance;
			nearest = candidates[i];
		}
	}
	return nearest;
}

size_t path_push(struct buffer *path, const char *name)
{
	size_t len = path->len;

	if (len && *name && path->data[len - 1] != '/')
		buffer_add(path, "/", 1);
	buffer_add_text(path, name);
	return len;
}

char *path_join(const char *dir, const char *name)
{
	size_t len = strlen(dir), tail = strlen(name) + 1;
	char *path = xrealloc(NULL, len + 1 + tail, 1);
	char *end = mempcpy(path, dir, len);

	if (len && *name && dir[len - 1] != '/')
		*end++ = '/';
	memcpy(end, name, tail);
	return path;
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_parent(const char *path)
{
	size_t len = path_name(path) - path;

	return xstrndup(path, len > 1 ? len - 1 : len);
}

bool same_parent(const char *a, const char *b)
{
	size_t len = path_name(a) - a;

	return len == (size_t)(path_name(b) - b) && memcmp(a, b, len) == 0;
}

const char *path_within(const char *path, const char *dir)
{
	const char *rest = skip_prefix(path, dir);

	if (!rest || !*rest || !*dir || rest[-1] == '/')
		return rest;
	return *rest == '/' ? rest + 1 : NULL;
}

char *path_normalize(const char *cwd, const char *path)
{
	AUTO_FREE char *whole = *path == '/' ? xstrdup(path) : path_join(cwd, path);
	struct buffer out = { 0 };

	buffer_add_text(&out, "/");
	for (char *rest = whole, *name; (name = strsep(&rest, "/"));) {
		if (streq(name, ".."))
			buffer_resize(&out, MAX(path_name(out.data) - out.data - 1, 1));
		else if (!streq(name, "."))
			path_push(&out, name);
	}
	return out.data;
}

static int path_rank(unsigned char byte)
{
	if (byte == '/')
		return 1;
	return byte ? byte + 1 : 0;
}

int path_compare(const char *a, const char *b)
{
	while (*a && *a == *b) {
		a++;
		b++;
	}
	return path_rank(*a) - path_rank(*b);
}

void buffer_add_glob_literal(struct buffer *glob, const char *path)
{
	for (; *path; path++)
		buffer_format(glob, "%s%c", strchr("*?[\\ ", *path) ? "\\" : "", *path);
}
