#include "session/util/list.h"

#include "session/util/text.h"

/* Keeps a second zeroed item spare, which is the NULL at the end of a struct strings. */
void *list_grow(void *items, size_t len, size_t *capacity, size_t size)
{
	if (!items || len + 2 > *capacity) {
		*capacity = len + len / 2 + 4;
		items = xrealloc(items, *capacity, size);
	}
	memset((char *)items + len * size, 0, 2 * size);
	return items;
}

void strings_adopt(struct strings *strings, char *text)
{
	*list_push(strings) = text;
}

void strings_add(struct strings *strings, const char *text)
{
	strings_adopt(strings, xstrdup(text));
}

void strings_extend(struct strings *strings, const struct strings *more)
{
	list_each (text, more)
		strings_add(strings, *text);
}

bool strings_contain(const struct strings *strings, const char *text)
{
	list_each (item, strings)
		if (streq(*item, text))
			return true;
	return false;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(struct strings *strings)
{
	size_t kept = 0;

	list_sort(strings, compare_strings);
	list_each (item, strings) {
		char *text = take(item);

		if (kept && streq(strings->at[kept - 1], text))
			free(text);
		else
			strings->at[kept++] = text;
	}
	strings->len = kept;
}

bool strings_search(const struct strings *strings, const char *text)
{
	return list_search(strings, &text, compare_strings);
}

void strings_release(struct strings *strings)
{
	list_each (text, strings)
		free(*text);
	free(strings->at);
	*strings = (struct strings){ 0 };
}
