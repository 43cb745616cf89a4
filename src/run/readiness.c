#include "run/readiness.h"

#include "session/git/trees.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <linux/magic.h>
#include <stdio.h>
#include <sys/statfs.h>

/* These have had RENAME_EXCHANGE for longer than any kernel that we run on. */
static const uint32_t exchanging_filesystems[] = {
	EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, TMPFS_MAGIC,
};

static bool is_known_to_exchange(const char *path)
{
	struct statfs fs;

	if (statfs(path, &fs) < 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(exchanging_filesystems); i++)
		if ((uint32_t)fs.f_type == exchanging_filesystems[i])
			return true;
	return false;
}

static int exchange_in(int dir)
{
	if (mkdirat(dir, "a", S_IRWXU) < 0 || mkdirat(dir, "b", S_IRWXU) < 0)
		return or_errno(-1);
	return or_errno(renameat2(dir, "a", dir, "b", RENAME_EXCHANGE));
}

/* Tries it in a scratch directory in `place`. -EXDEV if that is not on the project's filesystem. */
static int try_exchange(const char *place, const char *root)
{
	AUTO_FREE char *name = format(".session-trial-%s", id_generate().text);
	AUTO_FD int parent = open(place, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_FD int dir = -1;
	struct stat here, project;
	int r;

	if (fstat(parent, &here) < 0 || stat(root, &project) < 0)
		return or_errno(-1);
	if (here.st_dev != project.st_dev)
		return -EXDEV;
	dir = open_or_make_dir(parent, name);
	if (dir < 0)
		return dir;
	r = exchange_in(dir);
	close_fd(&dir);
	tree_remove(parent, name);
	return r;
}

int readiness_check_filesystem(const struct workspace *workspace, struct error *err)
{
	AUTO_FREE char *parent = path_parent(workspace->root);
	int r = is_known_to_exchange(workspace->root) ? 0 : try_exchange(parent, workspace->root);

	if (r == 0)
		return 0;
	if (r == -EINVAL || r == -EOPNOTSUPP)
		refuse(err, -r,
		       "commits to '%s' will fail: its filesystem cannot exchange two names",
		       quote(workspace->root));
	else
		refuse(err, -r,
		       "commits to '%s' may fail: they need a filesystem that can exchange two "
		       "names, and there is no place beside the project to try that",
		       quote(workspace->root));
	return hint(err, "keep the project on ext4, btrfs or xfs, or take the work as a patch");
}

void readiness_warn_once(const struct workspace *workspace)
{
	AUTO(error) filesystem = { 0 };
	AUTO(error) git = { 0 };
	int dir = workspace->project.dir;

	if (faccessat(dir, PROJECT_CHECKED, F_OK, 0) == 0)
		return;
	if (readiness_check_filesystem(workspace, &filesystem) < 0)
		say_error(&filesystem);
	if (workspace->repository && trees_check_git(&git) < 0)
		say_error(&git);
	mknodat(dir, PROJECT_CHECKED, S_IFREG | S_IRUSR | S_IWUSR, 0);
}
