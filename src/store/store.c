#include "session/store/project.h"

#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <linux/magic.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

/* This is room enough on a disk of any size. */
#define AMPLE_ROOM (1 << 30)

static int unfit(const struct store *store, const char *problem, struct error *err)
{
	refuse(err, EOPNOTSUPP, "the store '%s' is on %s, which overlayfs cannot write to",
	       quote(store->path), problem);
	return hint(err, "set XDG_STATE_HOME to a directory on ext4, xfs or btrfs");
}

static int check_filesystem(const struct store *store, struct error *err)
{
	static const char probe[] = "user.session.probe";
	struct statfs fs;

	if (fstatfs(store->dir, &fs) < 0)
		return fail(err, errno, "cannot use the store '%s'", quote(store->path));
	if (fs.f_type == OVERLAYFS_SUPER_MAGIC)
		return unfit(store, "an overlayfs, such as a container's root", err);
	if (fs.f_type == NFS_SUPER_MAGIC)
		return unfit(store, "NFS", err);
	if (fsetxattr(store->dir, probe, "", 0, 0) == 0)
		fremovexattr(store->dir, probe);
	else if (errno == EOPNOTSUPP)
		return unfit(store, "a filesystem without user extended attributes", err);
	else
		return fail(err, errno, "cannot write to the store '%s'", quote(store->path));
	return 0;
}

/* Returns the version. */
static int read_format(const struct store *store, struct error *err)
{
	AUTO(buffer) text = { 0 };
	int r = read_file(store->dir, STORE_FORMAT_FILE, 32, &text);
	long version;
	char *end;

	if (r < 0 && r != -EFBIG)
		return fail(err, -r, "cannot read '%s/format'", quote(store->path));
	version = strtol(text.data, &end, 10);
	if (version < 1 || !streq(end, "\n")) {
		refuse(err, EBADMSG, "the store is damaged: '%s/format' holds no version",
		       quote(store->path));
		return hint(err, "nothing was changed; this program's format is %d", STORE_FORMAT);
	}
	if (version <= STORE_FORMAT)
		return (int)version;
	refuse(err, EPROTO, "the store '%s' has format %ld, from a newer version of session",
	       quote(store->path), version);
	return hint(err, "upgrade session, or set XDG_STATE_HOME to use another store");
}

/*
 * Format 2 only adds the kind of tree "system", which earlier releases would take for damage. So to
 * migrate a store is to write its new version, as for a new one. The file is left alone if another
 * process has just done so.
 */
static int write_format(const struct store *store, struct error *err)
{
	AUTO_FREE char *version = format("%d\n", STORE_FORMAT);
	AUTO(error) unread = { 0 };
	int r = lock_fd(store->dir, LOCK_EX);

	if (r == 0 && read_format(store, &unread) < STORE_FORMAT && unread.code != EPROTO)
		r = replace_file(store->dir, STORE_FORMAT_FILE, version, strlen(version), DURABLE);
	lock_fd(store->dir, LOCK_UN);
	if (r < 0)
		return fail(err, -r, "cannot set up the store '%s'", quote(store->path));
	r = read_format(store, err);
	return r < 0 ? r : 0;
}

static int initialize(const struct store *store, struct error *err)
{
	int r = check_filesystem(store, err);

	if (r < 0)
		return r;
	if (fchmod(store->dir, S_IRWXU) < 0)
		return fail(err, errno, "cannot set up the store '%s'", quote(store->path));
	return write_format(store, err);
}

char *store_location(void)
{
	return xdg_path("XDG_STATE_HOME", ".local/state", "session");
}

int store_open(struct store *store, struct error *err)
{
	AUTO_FREE char *path = store_location();
	AUTO_FD int dir = path ? open_or_make_dir(AT_FDCWD, path) : -1;
	struct stat st;
	int r;

	if (!path)
		return refuse(err, EINVAL, "neither HOME nor XDG_STATE_HOME is an absolute path");
	if (dir < 0 || fstat(dir, &st) < 0 || !(store->path = realpath(path, NULL))) {
		fail(err, dir < 0 ? -dir : errno, "cannot use the store '%s'", quote(path));
		return hint(err, "set XDG_STATE_HOME to a directory that you can write to");
	}
	store->dir = take_fd(&dir);
	if (st.st_uid != geteuid()) {
		refuse(err, EPERM, "the store '%s' belongs to another user", quote(store->path));
		return hint(err, "set HOME or XDG_STATE_HOME to a directory of your own");
	}
	r = read_format(store, err);
	if (r == -ENOENT) {
		error_release(err);
		return initialize(store, err);
	}
	if (r < 0)
		return r;
	return r < STORE_FORMAT ? write_format(store, err) : 0;
}

bool store_is_nearly_full(const struct store *store)
{
	struct statfs fs;

	return fstatfs(store->dir, &fs) == 0 && fs.f_bavail < fs.f_blocks / 10 &&
	       (uint64_t)fs.f_bavail * fs.f_frsize < AMPLE_ROOM;
}

void store_release(struct store *store)
{
	if (store->path)
		close(store->dir);
	free(store->path);
	*store = (struct store){ 0 };
}
