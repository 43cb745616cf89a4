#include "sandbox/init/erase.h"

#include "session/util/io.h"

#include <string.h>
#include <sys/mman.h>

#define MAPS_LIMIT (1 << 20)
/* Only a sanitizer's shadow is larger. */
#define RANGE_MAX ((size_t)32 << 20)

/* This is shared memory, which the search passes over. */
struct scratch {
	char range[RANGE_MAX];
	char text[];
};

/* It goes through /proc, since no pointer may lead into freed memory. */
static int erase_in_range(int memory, off_t start, size_t size, struct scratch *scratch, size_t len)
{
	ssize_t got = size <= RANGE_MAX ? pread(memory, scratch->range, size, start) : 0;
	char *end = scratch->range + (got < 0 ? 0 : got);

	for (char *at = scratch->range; (at = memmem(at, end - at, scratch->text, len));
	     at += len) {
		memset(at, '*', len);
		if (pwrite(memory, at, len, start + (at - scratch->range)) < 0)
			return or_errno(-1);
	}
	return 0;
}

static int erase_text(int memory, const char *maps, const char *text)
{
	size_t len = strlen(text), size = sizeof(struct scratch) + len;
	struct scratch *scratch = mmap(NULL, size, PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int r = 0;

	if (scratch == MAP_FAILED)
		return or_errno(-1);
	memcpy(scratch->text, text, len);
	for (const char *line = maps; r == 0 && *line; line += strcspn(line, "\n") + 1) {
		char *rest;
		uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);

		if (strncmp(rest, " rw-p", strlen(" rw-p")) == 0)
			r = erase_in_range(memory, (off_t)start, end - start, scratch, len);
	}
	munmap(scratch, size);
	return r;
}

int erase_from_memory(const struct strings *texts)
{
	AUTO_FD int memory = -1;
	AUTO(buffer) maps = { 0 };
	int r;

	if (!texts->len)
		return 0;
	memory = or_errno(open("/proc/self/mem", O_RDWR | O_CLOEXEC));
	if (memory < 0)
		return memory;
	r = read_file(AT_FDCWD, "/proc/self/maps", MAPS_LIMIT, &maps);
	if (r < 0)
		return r;
	list_each (text, texts) {
		r = erase_text(memory, buffer_text(&maps), *text);
		if (r < 0)
			return r;
	}
	return 0;
}
