#include "session/fs/entry.h"

#include "session/fs/owner.h"
#include "session/util/text.h"

#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

int entry_copy(const struct version *version, int dir, const char *name)
{
	int r = version_copy(version, dir, name);

	if (r < 0)
		return r;
	return tree_set_mtime(dir, name, version->mtime);
}

static char *temporary_name(void)
{
	return format(".session-new-%d", gettid());
}

/* `made` is the result of making `temporary`. */
static int put_in_place(int made, int dir, const char *temporary, const char *name)
{
	int r = made < 0 ? made : tree_rename(dir, temporary, dir, name, 0);

	if (r < 0)
		tree_remove(dir, temporary);
	return r;
}

static int create(int dir, const char *name, const struct buffer *content)
{
	AUTO_FD int fd = tree_open(dir, name, O_WRONLY | O_CREAT | O_EXCL);

	if (fd < 0)
		return fd;
	if (fchmod(fd, 0644) < 0)
		return or_errno(-1);
	return write_all(fd, content->data, content->len);
}

int entry_replace(int dir, const char *name, const struct buffer *content)
{
	AUTO_FREE char *temporary = temporary_name();
	struct stat st;

	if (tree_stat(dir, name, &st) == 0 && S_ISDIR(st.st_mode))
		tree_remove(dir, name);
	tree_remove(dir, temporary);
	return put_in_place(create(dir, temporary, content), dir, temporary, name);
}

bool entry_is_foreign(int dir, const char *name)
{
	struct statfs fs;
	struct stat st;

	return fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
	       (S_ISREG(st.st_mode) || S_ISLNK(st.st_mode)) && st.st_uid != geteuid() &&
	       fstatfs(dir, &fs) == 0 && fs.f_type == OVERLAYFS_SUPER_MAGIC &&
	       faccessat(dir, ".", W_OK, 0) == 0;
}

int entry_adopt(int dir, const char *name)
{
	AUTO_FREE char *temporary = NULL;
	struct version version;
	int r;

	if (!entry_is_foreign(dir, name))
		return 0;
	r = version_find(dir, name, &version);
	if (r < 0)
		return r;
	temporary = temporary_name();
	return put_in_place(entry_copy(&version, dir, temporary), dir, temporary, name);
}

static int copy_attributes(int from, int to)
{
	ssize_t len = flistxattr(from, NULL, 0);
	AUTO_FREE char *names = NULL, *value = NULL;

	if (len <= 0)
		return or_errno(len);
	names = xcalloc(len, 1);
	value = xcalloc(XATTR_SIZE_MAX, 1);
	len = flistxattr(from, names, len);
	for (const char *name = names; name < names + len; name += strlen(name) + 1) {
		int r;

		if (!skip_prefix(name, "user."))
			continue;
		r = as_owner(SYS_fgetxattr, from, (long)name, (long)value, XATTR_SIZE_MAX);
		if (r < 0)
			return r;
		r = as_owner(SYS_fsetxattr, to, (long)name, (long)value, r, 0);
		if (r < 0)
			return r;
	}
	return or_errno(len);
}

static int duplicate_below(int from, int to, int depth);

static int duplicate(int from, int to, const char *name, int depth)
{
	AUTO_FD int source = -1, copy = -1;
	struct version version;
	int r = version_find(from, name, &version);

	if (r < 0)
		return r;
	if (S_ISCHR(version.mode))
		return tree_whiteout(to, name);
	if (!version.mode || !version_is_copyable(&version))
		return 0;
	r = entry_copy(&version, to, name);
	if (r < 0 || S_ISLNK(version.mode))
		return r;
	source = tree_open(from, name, O_RDONLY);
	copy = tree_open(to, name, O_RDONLY);
	if (source < 0 || copy < 0)
		return source < 0 ? source : copy;
	r = copy_attributes(source, copy);
	if (r < 0)
		return r;
	return S_ISDIR(version.mode) ? duplicate_below(source, copy, depth + 1) : 0;
}

static int duplicate_below(int from, int to, int depth)
{
	AUTO(strings) names = { 0 };
	int r = depth < TREE_MAX_DEPTH ? tree_list_path(from, "", &names) : -ELOOP;

	for (size_t i = 0; r >= 0 && i < names.len; i++)
		r = duplicate(from, to, names.at[i], depth);
	return r;
}

int entries_duplicate(int from, int to)
{
	return duplicate_below(from, to, 0);
}
