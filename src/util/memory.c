#include "session/util/memory.h"

#include "session/util/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void out_of_memory(void)
{
	fputs("session: out of memory\n", stderr);
	_exit(EXIT_FAILED);
}

static void *or_die(void *allocation)
{
	if (!allocation)
		out_of_memory();
	return allocation;
}

void close_fd(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(take_fd(fd));
	errno = saved;
}

void *xcalloc(size_t count, size_t size)
{
	return or_die(calloc(count ?: 1, size));
}

void *xrealloc(void *old, size_t count, size_t size)
{
	return or_die(reallocarray(old, count ?: 1, size));
}

void *xmemdup(const void *bytes, size_t size)
{
	void *copy = xrealloc(NULL, size, 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *xstrdup(const char *text)
{
	return or_die(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return or_die(strndup(text, length));
}

char *format(const char *template, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, template);
	len = vasprintf(&text, template, args);
	va_end(args);
	return or_die(len < 0 ? NULL : text);
}
