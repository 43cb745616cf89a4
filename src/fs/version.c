#include "session/fs/version.h"

#include "session/fs/content.h"
#include "session/util/text.h"
#include "session/util/units.h"

struct version version_of(int root, const char *path, const struct stat *st)
{
	return (struct version){
		.mode = st->st_mode,
		.root = root,
		.path = path,
		.size = S_ISDIR(st->st_mode) ? 0 : st->st_size,
		.mtime = to_nanoseconds(st->st_mtim),
		.ctime = to_nanoseconds(st->st_ctim),
		.inode = st->st_ino,
		.has_links = st->st_nlink > 1,
	};
}

int version_find(int root, const char *path, struct version *version)
{
	struct stat st;
	int r = tree_stat(root, path, &st);

	*version = r < 0 ? (struct version){ .path = path } : version_of(root, path, &st);
	return tree_absent(r) ? 0 : r;
}

int version_read(const struct version *version, size_t limit, struct buffer *out)
{
	if (S_ISLNK(version->mode))
		return tree_readlink(version->root, version->path, out);
	return S_ISREG(version->mode) ? tree_read(version->root, version->path, limit, out) : 0;
}

static int same_target(const struct version *a, const struct version *b)
{
	AUTO(buffer) from_a = { 0 };
	AUTO(buffer) from_b = { 0 };
	int r = version_read(a, SIZE_MAX, &from_a);

	if (r < 0)
		return r;
	r = version_read(b, SIZE_MAX, &from_b);
	return r < 0 ? r : streq(buffer_text(&from_a), buffer_text(&from_b));
}

static int same_bytes(const struct version *a, const struct version *b)
{
	AUTO_FD int from_a = tree_open(a->root, a->path, O_RDONLY);
	AUTO_FD int from_b = from_a < 0 ? from_a : tree_open(b->root, b->path, O_RDONLY);

	return from_b < 0 ? from_b : content_equal(from_a, from_b, a->size);
}

bool version_looks_frozen(const struct version *live, const struct version *frozen, int64_t when)
{
	return S_ISREG(live->mode) && S_ISREG(frozen->mode) && live->size == frozen->size &&
	       live->mtime == frozen->mtime && live->ctime < when;
}

bool version_changed_since_freeze(const struct version *frozen, int64_t when)
{
	AUTO_FREE char *parent = NULL;
	struct version dir;

	if (!S_ISREG(frozen->mode) || (!frozen->has_links && frozen->mtime <= when))
		return false;
	if (frozen->has_links && frozen->mtime > when)
		return true;
	/* A freeze stamps a directory after the last of its files. */
	parent = path_parent(frozen->path);
	return version_find(frozen->root, parent, &dir) == 0 && frozen->ctime > dir.ctime;
}

int version_same_content(const struct version *a, const struct version *b)
{
	if ((a->mode & S_IFMT) != (b->mode & S_IFMT))
		return 0;
	if (!has_content(a))
		return 1;
	if (a->size != b->size)
		return 0;
	if (a->size == 0)
		return 1;
	return S_ISLNK(a->mode) ? same_target(a, b) : same_bytes(a, b);
}

bool version_is_copyable(const struct version *version)
{
	mode_t mode = version->mode;

	return !mode || S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode);
}

int version_create_file(const struct version *version, int dir, const char *name)
{
	struct stat st;
	AUTO_FD int from = tree_open_regular(version->root, version->path, &st);
	AUTO_FD int to = -1;
	int r;

	if (from < 0)
		return from;
	to = tree_open(dir, name, O_WRONLY | O_CREAT | O_EXCL);
	if (to < 0)
		return to;
	r = content_copy(from, &st, to);
	return r < 0 ? r : take_fd(&to);
}

int version_copy(const struct version *version, int dir, const char *name)
{
	AUTO(buffer) target = { 0 };
	AUTO_FD int fd = -1;
	int r;

	if (S_ISDIR(version->mode)) {
		r = tree_mkdir(dir, name, S_IRWXU);
		if (r < 0)
			return r;
		return tree_chmod(dir, name, version->mode & ALLPERMS);
	}
	if (S_ISLNK(version->mode)) {
		r = version_read(version, SIZE_MAX, &target);
		if (r < 0)
			return r;
		return tree_symlink(target.data, dir, name);
	}
	fd = version_create_file(version, dir, name);
	return fd < 0 ? fd : or_errno(fchmod(fd, version->mode & ALLPERMS));
}
