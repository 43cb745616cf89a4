#include "session/util/io.h"

#include "session/util/text.h"
#include "session/util/units.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

int write_all(int fd, const void *bytes, size_t len)
{
	for (const char *next = bytes; len;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, len));

		if (written < 0)
			return or_errno(written);
		next += written;
		len -= written;
	}
	return 0;
}

int read_all(int fd, size_t limit, struct buffer *out)
{
	for (size_t start = out->len;;) {
		char *end = buffer_reserve(out, out->capacity > out->len + 1 ? 1 : 4096);
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, end, out->capacity - out->len - 1));

		if (got <= 0)
			return or_errno(got);
		out->len += got;
		end[got] = '\0';
		if (out->len - start > limit)
			return -EFBIG;
	}
}

int read_file(int dir, const char *path, size_t limit, struct buffer *out)
{
	AUTO_FD int fd = or_errno(openat(dir, path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));

	return fd < 0 ? fd : read_all(fd, limit, out);
}

char *file_stamp(const char *path, int64_t *ctime)
{
	struct stat st = { 0 };

	stat(path, &st);
	if (ctime)
		*ctime = to_nanoseconds(st.st_ctim);
	return format("%" PRIu64 ":%" PRId64, (uint64_t)st.st_ino, to_nanoseconds(st.st_ctim));
}

int create_file(int dir, const char *name, const void *bytes, size_t len)
{
	AUTO_FD int fd = or_errno(openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));

	return fd < 0 ? fd : write_all(fd, bytes, len);
}

int write_file(int dir, const char *path, const char *text)
{
	AUTO_FD int fd = or_errno(openat(dir, path, O_WRONLY | O_CLOEXEC));

	return fd < 0 ? fd : write_all(fd, text, strlen(text));
}

int draft_open(struct draft *draft, int dir, const char *name)
{
	*draft = (struct draft){ .dir = dir, .name = name, .temporary = format("%s.new", name) };
	draft->fd = or_errno(openat(dir, draft->temporary,
				    O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
	return draft->fd < 0 ? draft->fd : 0;
}

int draft_publish(struct draft *draft, enum durability durability)
{
	if (durability == DURABLE && fsync(draft->fd) < 0)
		return or_errno(-1);
	if (renameat(draft->dir, draft->temporary, draft->dir, draft->name) < 0)
		return or_errno(-1);
	close_fd(&draft->fd);
	free(take(&draft->temporary));
	return durability == DURABLE ? or_errno(fsync(draft->dir)) : 0;
}

void draft_release(struct draft *draft)
{
	if (!draft->temporary)
		return;
	unlinkat(draft->dir, draft->temporary, 0);
	close_fd(&draft->fd);
	free(take(&draft->temporary));
}

int replace_file(int dir, const char *name, const void *bytes, size_t len,
		 enum durability durability)
{
	AUTO(draft) draft = { 0 };
	int r = draft_open(&draft, dir, name);

	if (r < 0)
		return r;
	r = write_all(draft.fd, bytes, len);
	if (r < 0)
		return r;
	return draft_publish(&draft, durability);
}

int open_or_make_dir(int dir, const char *path)
{
	int fd = or_errno(openat(dir, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));

	if (fd != -ENOENT)
		return fd;
	if (path_name(path) != path) {
		AUTO_FREE char *parent = path_parent(path);
		AUTO_FD int made = open_or_make_dir(dir, parent);

		if (made < 0)
			return made;
	}
	if (mkdirat(dir, path, 0700) < 0 && errno != EEXIST)
		return or_errno(-1);
	return or_errno(openat(dir, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

int lock_fd(int fd, int operation)
{
	return or_errno(TEMP_FAILURE_RETRY(flock(fd, operation)));
}

struct fd_path fd_path(int fd)
{
	struct fd_path path;

	snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d", fd);
	return path;
}

int lease_fd(int fd, int type)
{
	if (fcntl(fd, F_SETSIG, SIGURG) < 0)
		return or_errno(-1);
	return or_errno(fcntl(fd, F_SETLEASE, type));
}
