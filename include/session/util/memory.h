/* Allocation, and cleanup that belongs to the scope. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(string, first) __attribute__((format(printf, string, first)))
#define UNUSED __attribute__((unused))

/* AUTO(buffer) text = { 0 }; declares a struct buffer that buffer_release() ends. */
#define AUTO(type) __attribute__((cleanup(type##_release))) struct type
#define AUTO_FD __attribute__((cleanup(close_fd)))
#define AUTO_FREE __attribute__((cleanup(free_pointer)))

/* Closes *fd unless it is negative, and leaves -1 there. Keeps errno. */
void close_fd(int *fd);

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/* Moves a pointer or a struct out of a variable, and leaves zeroes behind. */
#define take(variable)                                        \
	({                                                    \
		__typeof__(*(variable)) taken = *(variable);  \
		__builtin_memset(variable, 0, sizeof(taken)); \
		taken;                                        \
	})

#define swap(a, b)                               \
	({                                       \
		__typeof__(*(a)) swapped = *(a); \
		*(a) = *(b);                     \
		*(b) = swapped;                  \
	})

/* These never return NULL. Out of memory ends the program, which is as safe as a kill. */
#define ALLOCATOR __attribute__((returns_nonnull, warn_unused_result))
ALLOCATOR void *xcalloc(size_t count, size_t size);
ALLOCATOR void *xrealloc(void *old, size_t count, size_t size);
ALLOCATOR void *xmemdup(const void *bytes, size_t size);
ALLOCATOR char *xstrdup(const char *text);
ALLOCATOR char *xstrndup(const char *text, size_t length);
ALLOCATOR PRINTF(1, 2) char *format(const char *template, ...);
_Noreturn void out_of_memory(void);
