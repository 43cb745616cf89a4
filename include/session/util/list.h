/* Growing arrays. All zeroes is an empty one; adding to a list may move its items. */
#pragma once

#include "session/util/memory.h"

#define LIST_OF(type) \
	type *at;     \
	size_t len, capacity
#define LIST(type)             \
	struct {               \
		LIST_OF(type); \
	}

ALLOCATOR void *list_grow(void *items, size_t len, size_t *capacity, size_t size);

/* Appends a zeroed item, and returns its address. */
#define list_push(list)                                                                         \
	({                                                                                      \
		__typeof__(list) list_ = (list);                                                \
		list_->at =                                                                     \
			list_grow(list_->at, list_->len, &list_->capacity, sizeof(*list_->at)); \
		&list_->at[list_->len++];                                                       \
	})

#define list_each(item, list)                                                                     \
	for (__typeof__(*(list)->at) *item = (list)->at; item && item < (list)->at + (list)->len; \
	     item++)

#define list_each_reverse(item, list)                                                           \
	for (__typeof__(*(list)->at) *item = (list)->len ? (list)->at + (list)->len - 1 : NULL; \
	     item; item = item == (list)->at ? NULL : item - 1)

#define list_sort(list, compare) \
	((list)->len ? qsort((list)->at, (list)->len, sizeof(*(list)->at), compare) : (void)0)

#define list_search(list, key, compare) \
	((list)->len ? bsearch(key, (list)->at, (list)->len, sizeof(*(list)->at), compare) : NULL)

/* Owned strings. Once it has one, `at` ends with NULL, and so serves as argv or envp. */
struct strings {
	LIST_OF(char *);
};

void strings_add(struct strings *strings, const char *text);
void strings_adopt(struct strings *strings, char *text);
void strings_extend(struct strings *strings, const struct strings *more);
bool strings_contain(const struct strings *strings, const char *text);
/* Sorts by bytes, and drops repeats. */
void strings_sort(struct strings *strings);
/* strings_contain() for a list that is sorted. */
bool strings_search(const struct strings *strings, const char *text);
void strings_release(struct strings *strings);
