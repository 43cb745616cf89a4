#include "session/fs/access.h"

#include "session/fs/owner.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <dirent.h>
#include <limits.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

static int open_beneath(int dir, const char *path, int flags)
{
	struct open_how how = {
		.flags = flags | O_CLOEXEC | O_NOFOLLOW |
			 (flags & O_PATH ? 0 : O_NONBLOCK | O_NOCTTY),
		.mode = flags & O_CREAT ? 0600 : 0,
		.resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS,
	};

	return as_owner(SYS_openat2, dir, (long)(*path ? path : "."), (long)&how, sizeof(how));
}

int tree_open(int dir, const char *path, int flags)
{
	AUTO_FD int reached = -1;

	while (strnlen(path, PATH_MAX) == PATH_MAX) {
		const char *slash = memrchr(path, '/', PATH_MAX - 1);
		AUTO_FREE char *part = slash ? xstrndup(path, slash - path) : NULL;

		dir = slash ? open_beneath(dir, part, O_PATH | O_DIRECTORY) : -ENAMETOOLONG;
		if (dir < 0)
			return dir;
		close_fd(&reached);
		reached = dir;
		path = slash + 1;
	}
	return open_beneath(dir, path, flags);
}

int tree_open_parent(int dir, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);

	return tree_open(dir, parent, O_PATH | O_DIRECTORY);
}

int tree_open_regular(int dir, const char *path, struct stat *st)
{
	AUTO_FD int fd = tree_open(dir, path, O_RDONLY);
	int r = fd < 0 ? fd : or_errno(fstat(fd, st));

	if (r < 0)
		return r;
	return S_ISREG(st->st_mode) ? take_fd(&fd) : -EINVAL;
}

int tree_open_file(int dir, const char *path)
{
	struct stat st;

	return tree_open_regular(dir, path, &st);
}

int tree_read(int dir, const char *path, size_t limit, struct buffer *out)
{
	struct stat st;
	AUTO_FD int fd = tree_open_regular(dir, path, &st);
	ssize_t len;

	if (fd < 0)
		return fd;
	if ((uint64_t)st.st_size > limit)
		return -EFBIG;
	/* Asking for a byte too many tells, in the one call, whether the file has grown. */
	len = read(fd, buffer_reserve(out, st.st_size + 1), st.st_size + 1);
	if (len < 0)
		return or_errno(len);
	buffer_resize(out, out->len + len);
	if (len == st.st_size)
		return 0;
	return (size_t)len > limit ? -EFBIG : read_all(fd, limit - len, out);
}

int tree_stat(int dir, const char *path, struct stat *st)
{
	AUTO_FD int fd = -1;

	if (strchr(path, '/') || streq(path, "..")) {
		dir = fd = tree_open(dir, path, O_PATH);
		if (fd < 0)
			return fd;
		path = "";
	}
	return as_owner(SYS_newfstatat, dir, (long)path, (long)st,
			*path ? AT_SYMLINK_NOFOLLOW : AT_EMPTY_PATH);
}

int tree_readlink(int dir, const char *path, struct buffer *target)
{
	AUTO_FD int fd = tree_open(dir, path, O_PATH);
	char text[PATH_MAX];
	int len = fd < 0 ? fd : or_errno(readlinkat(fd, "", text, sizeof(text)));

	if (len < 0)
		return len;
	buffer_add(target, text, len);
	return 0;
}

int tree_list(int dir, struct strings *names)
{
	_Alignas(struct dirent64) char block[32768];
	int len;

	if (lseek(dir, 0, SEEK_SET) < 0)
		return or_errno(-1);
	while ((len = or_errno(getdents64(dir, block, sizeof(block)))) > 0) {
		for (int offset = 0; offset < len;) {
			const struct dirent64 *entry = (void *)(block + offset);

			if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
				strings_add(names, entry->d_name);
			offset += entry->d_reclen;
		}
	}
	return len == -ENOENT ? 0 : len;
}

int tree_list_path(int dir, const char *path, struct strings *names)
{
	AUTO_FD int fd = tree_open(dir, path, O_RDONLY | O_DIRECTORY);

	return fd < 0 ? fd : tree_list(fd, names);
}

bool tree_is_empty(int dir, const char *path)
{
	AUTO(strings) names = { 0 };
	int r = tree_list_path(dir, path, &names);

	return r == -ENOENT || (r == 0 && !names.len);
}

bool tree_absent(int result)
{
	return result == -ENOENT || result == -ENOTDIR || result == -ELOOP;
}

int tree_mkdir(int dir, const char *name, mode_t mode)
{
	return as_owner(SYS_mkdirat, dir, (long)name, mode);
}

int tree_symlink(const char *target, int dir, const char *name)
{
	return as_owner(SYS_symlinkat, (long)target, dir, (long)name);
}

int tree_whiteout(int dir, const char *name)
{
	return as_owner(SYS_mknodat, dir, (long)name, S_IFCHR, 0);
}

int tree_link(int from_dir, const char *from, int to_dir, const char *to)
{
	return as_owner(SYS_linkat, from_dir, (long)from, to_dir, (long)to, 0);
}

int tree_rename(int from_dir, const char *from, int to_dir, const char *to, unsigned int flags)
{
	return as_owner(SYS_renameat2, from_dir, (long)from, to_dir, (long)to, flags);
}

int tree_unlink(int dir, const char *name, int flags)
{
	return as_owner(SYS_unlinkat, dir, (long)name, flags);
}

/* chmod() has no way not to follow a symlink, but a descriptor's path leads no further. */
int tree_chmod(int dir, const char *name, mode_t mode)
{
	AUTO_FD int fd = tree_open(dir, name, O_PATH);

	return fd < 0 ? fd : or_errno(chmod(fd_path(fd).text, mode));
}

int tree_set_mtime(int dir, const char *name, int64_t mtime)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, from_nanoseconds(mtime) };

	return as_owner(SYS_utimensat, dir, (long)name, (long)times, AT_SYMLINK_NOFOLLOW);
}
