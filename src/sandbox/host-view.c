#include "session/sandbox/host-view.h"

#include "sandbox/namespaces.h"
#include "session/sandbox/channel.h"
#include "session/util/quote.h"

#include <sched.h>

/*
 * Clones the sandbox's own mount of the project, because a second overlay on the same layers would
 * break the first. A mount can only be cloned from inside its namespace, so we enter that namespace
 * and return.
 */
static int fetch_tree(int sandbox, int project)
{
	AUTO_FD int ours = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC), tree = -1;

	if (ours < 0 || setns(sandbox, CLONE_NEWNS) < 0)
		return or_errno(-1);
	/* Without what is mounted below it, such as the agent's git directory. */
	tree = or_errno(
		open_tree(project, "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH));
	if (tree >= 0 && setns(ours, CLONE_NEWNS) < 0)
		return or_errno(-1);
	return take_fd(&tree);
}

static int attach_at(int detached, const char *path)
{
	AUTO_FD int mountpoint = or_errno(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));

	if (mountpoint < 0)
		return mountpoint;
	return mount_attach(detached, mountpoint);
}

/* The two mounts are peers (MS_SHARED), so a mount made below one appears below the other. */
static int show_twice(struct host_view *host_view, const struct host_view_plan *plan)
{
	struct mount_attr shared = { .attr_set = MOUNT_ATTR_NOSYMFOLLOW, .propagation = MS_SHARED };
	int r;

	if (host_view->tree < 0)
		return host_view->tree;
	r = attach_at(host_view->tree, plan->place);
	if (r < 0)
		return r;
	if (mount_setattr(host_view->tree, "", AT_EMPTY_PATH, &shared, sizeof(shared)) < 0)
		return or_errno(-1);
	r = mount_id(host_view->tree, &host_view->tree_id);
	if (r < 0)
		return r;
	host_view->twin = mount_clone(host_view->tree, "", 0);
	if (host_view->twin < 0)
		return host_view->twin;
	r = attach_at(host_view->twin, plan->project);
	if (r < 0)
		return r;
	return mount_distrust(&host_view->rootfs, host_view->twin, false);
}

int host_view_begin(struct host_view *host_view, int channel, const struct host_view_plan *plan,
		    struct error *err)
{
	AUTO(packet) reply = PACKET();
	int r = channel_ask(channel, &PACKET(.type = PACKET_HOST_VIEW), &reply, err);

	if (r < 0)
		return r;
	if (setns(reply.fds[0], CLONE_NEWUSER) < 0)
		return fail(err, errno, "cannot join the session's namespace");
	r = namespaces_enter(CLONE_NEWNS, err);
	if (r < 0)
		return r;
	host_view->tree = fetch_tree(reply.fds[1], reply.fds[2]);
	r = show_twice(host_view, plan);
	if (r < 0)
		return fail(err, -r, "cannot show the session's files at '%s'", quote(plan->place));
	r = rootfs_adopt(&host_view->rootfs, err);
	if (r < 0)
		return r;
	r = rootfs_apply(&host_view->rootfs, plan->mounts, err);
	if (r < 0)
		return r;
	host_view->base = open(plan->base, O_PATH | O_CLOEXEC);
	if (host_view->base < 0)
		return fail(err, errno, "cannot open '%s'", quote(plan->base));
	return 0;
}

static bool is_type(int fd, mode_t type)
{
	struct stat st;

	return fstat(fd, &st) == 0 && (st.st_mode & S_IFMT) == type;
}

int host_view_cover(struct host_view *host_view, const char *path, struct error *err)
{
	AUTO_FD int mountpoint = tree_open(host_view->tree, path, O_PATH), original = -1,
		    cover = -1;
	bool is_dir = is_type(mountpoint, S_IFDIR);
	uint64_t id;
	int r;

	if (tree_absent(mountpoint) || (mount_id(mountpoint, &id) == 0 && id != host_view->tree_id))
		return 0;
	if (mountpoint < 0)
		return fail(err, -mountpoint, "cannot cover '%s'", quote(path));
	original = tree_open(host_view->base, path, O_PATH);
	if (is_type(original, is_dir ? S_IFDIR : S_IFREG))
		cover = mount_clone(original, "", MOUNT_ATTR_NOSYMFOLLOW);
	else
		cover = rootfs_blank(&host_view->rootfs, is_dir);
	r = cover < 0 ? cover : mount_attach(cover, mountpoint);
	return r < 0 && r != -ENOENT ? fail(err, -r, "cannot cover '%s'", quote(path)) : 0;
}

int host_view_seal(const struct host_view *host_view)
{
	struct mount_attr sealed = { .attr_set = MOUNT_ATTR_RDONLY };

	if (mount_setattr(host_view->tree, "", AT_EMPTY_PATH, &sealed, sizeof(sealed)) < 0)
		return or_errno(-1);
	return or_errno(mount_setattr(host_view->twin, "", AT_EMPTY_PATH, &sealed, sizeof(sealed)));
}
