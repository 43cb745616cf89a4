#include "session/fs/content.h"

#include "session/util/io.h"

#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/sendfile.h>

#define BLOCK (32 << 10)

/* Where the next data or hole begins, at most `size`. */
static off_t seek_next(int fd, off_t offset, int whence, off_t size)
{
	off_t found = lseek(fd, offset, whence);

	if (found < 0)
		return errno == ENXIO || whence == SEEK_HOLE ? size : offset;
	return MIN(found, size);
}

static int copy_range(int from, int to, off_t offset, off_t end)
{
	while (offset < end) {
		ssize_t sent = TEMP_FAILURE_RETRY(sendfile(to, from, &offset, end - offset));

		if (sent <= 0)
			return or_errno(sent);
	}
	return 0;
}

static int copy_sparse(int from, int to, off_t size)
{
	int r = or_errno(ftruncate(to, size));

	if (r < 0)
		return r;
	for (off_t end = 0; end < size;) {
		off_t start = seek_next(from, end, SEEK_DATA, size);

		end = seek_next(from, start, SEEK_HOLE, size);
		if (lseek(to, start, SEEK_SET) < 0)
			return or_errno(-1);
		r = copy_range(from, to, start, end);
		if (r < 0)
			return r;
	}
	return 0;
}

int content_copy(int from, const struct stat *st, int to)
{
	if (st->st_size == 0 || ioctl(to, FICLONE, from) == 0)
		return 0;
	if (st->st_blocks < st->st_size / 512)
		return copy_sparse(from, to, st->st_size);
	return copy_range(from, to, 0, st->st_size);
}

int content_equal(int a, int b, off_t size)
{
	char from_a[BLOCK], from_b[BLOCK];

	for (off_t offset = 0; offset < size;) {
		int len = or_errno(pread(a, from_a, MIN(BLOCK, size - offset), offset));
		int other = len <= 0 ? len : or_errno(pread(b, from_b, len, offset));

		if (other <= 0)
			return other;
		if (memcmp(from_a, from_b, other) != 0)
			return 0;
		offset += other;
		if (offset < size && !from_a[other - 1]) {
			off_t next = seek_next(a, offset, SEEK_DATA, size);

			offset = seek_next(b, offset, SEEK_DATA, next);
		}
	}
	return 1;
}
