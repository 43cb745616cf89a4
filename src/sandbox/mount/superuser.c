#include "sandbox/mount/superuser.h"

#include "session/sandbox/rootfs.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <fts.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>

static int map_and_open(pid_t child, const char *map)
{
	AUTO_FREE char *path = format("/proc/%d", child);
	AUTO_FD int process = open(path, O_PATH | O_CLOEXEC);
	int r = write_file(process, "uid_map", map);

	if (r < 0)
		return r;
	r = write_file(process, "gid_map", map);
	if (r < 0)
		return r;
	return or_errno(openat(process, "ns/user", O_RDONLY | O_CLOEXEC));
}

static int open_namespace(const char *map)
{
	pid_t child = syscall(SYS_clone, CLONE_NEWUSER | CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
	int r;

	if (child == 0) {
		sleep(60);
		_exit(0);
	}
	if (child < 0)
		return or_errno(-1);
	r = map_and_open(child, map);
	kill(child, SIGKILL);
	process_wait(child);
	return r;
}

static int idmap_mount(struct mount *mount, int namespace)
{
	struct mount_attr change = { .attr_set = MOUNT_ATTR_IDMAP, .userns_fd = namespace };
	AUTO_FD int tree =
		namespace < 0 ? namespace : mount_clone(AT_FDCWD, mount->source, MOUNT_SEALED);

	if (tree < 0)
		return tree;
	if (mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof(change)) < 0)
		return or_errno(-1);
	mount->prepared = take_fd(&tree);
	return 0;
}

static bool is_private(mode_t mode)
{
	mode_t needed = S_ISDIR(mode) ? S_IROTH | S_IXOTH : S_IROTH;

	return !S_ISLNK(mode) && mode & (S_IRUSR | S_IRGRP | S_IXUSR | S_IXGRP) &&
	       (mode & needed) != needed;
}

bool superuser_withholds(mode_t mode)
{
	return !S_ISLNK(mode) && (!(mode & S_IROTH) || is_private(mode)) && geteuid() == 0;
}

static int find_private(const struct mount *mount, struct strings *found, struct error *err)
{
	FTS *walk = fts_open((char *[]){ mount->source, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	FTSENT *entry;
	int code;

	while (walk && (entry = fts_read(walk))) {
		if (entry->fts_info == FTS_DP || entry->fts_info == FTS_NS ||
		    !is_private(entry->fts_statp->st_mode))
			continue;
		strings_adopt(found, path_join(mount->target,
					       path_within(entry->fts_path, mount->source)));
		fts_set(walk, entry, FTS_SKIP);
	}
	code = errno;
	if (walk)
		fts_close(walk);
	return code ? fail(err, code, "cannot search '%s'", quote(mount->source)) : 0;
}

static int restrict_with(const char *map, struct mounts *mounts, struct error *err)
{
	AUTO_FD int namespace = open_namespace(map);
	AUTO(strings) private = { 0 };
	int r;

	list_each (mount, mounts) {
		if (mount->kind != MOUNT_READ_ONLY || idmap_mount(mount, namespace) == 0)
			continue;
		r = find_private(mount, &private, err);
		if (r < 0)
			return r;
	}
	list_each (path, &private)
		mounts_add(mounts, MOUNT_HIDE, *path, NULL, "only root may read it");
	return 0;
}

/* Root has no id. The map must have someone, so that is nobody. */
int superuser_restrict(struct mounts *mounts, struct error *err)
{
	return restrict_with("65534 65534 1", mounts, err);
}

/* The kernel lets nothing replace a file whose owner has no id, so all get ids that nobody uses. */
int superuser_restrict_layers(struct mounts *mounts, struct error *err)
{
	return restrict_with("0 2147352576 65536", mounts, err);
}
