#include "session/sandbox/host-view.h"

#include "sandbox/namespaces.h"
#include "session/util/quote.h"

#include <sched.h>

static int open_path(const char *path)
{
	return or_errno(open(path, O_PATH | O_CLOEXEC));
}

static int new_mount_namespace(struct error *err)
{
	int fd, r = namespaces_enter(CLONE_NEWNS, err);

	if (r < 0)
		return r;
	fd = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	return fd < 0 ? fail(err, errno, "cannot open a mount namespace") : fd;
}

/* Returns the root of the new mount. */
static int mount_tree_at(const struct host_view *host_view, const struct mount *overlay,
			 const char *path)
{
	AUTO_FD int mountpoint = open_path(path);
	int r;

	if (mountpoint < 0)
		return mountpoint;
	r = mount_overlay(mountpoint, overlay, host_view->rootfs.empty);
	return r < 0 ? r : open_path(path);
}

/* The two mounts are peers (MS_SHARED), so a mount made below one appears below the other. */
static int show_twice(struct host_view *host_view, const struct host_view_plan *plan)
{
	struct mount_attr shared = { .propagation = MS_SHARED };
	AUTO_FD int project = open_path(plan->overlay->target);
	int r;

	if (project < 0)
		return project;
	host_view->tree = mount_tree_at(host_view, plan->overlay, plan->place);
	if (host_view->tree < 0)
		return host_view->tree;
	if (mount_setattr(host_view->tree, "", AT_EMPTY_PATH, &shared, sizeof(shared)) < 0)
		return or_errno(-1);
	host_view->twin = mount_clone(host_view->tree, "", 0);
	if (host_view->twin < 0)
		return host_view->twin;
	r = mount_attach(host_view->twin, project);
	if (r < 0)
		return r;
	return mount_distrust(&host_view->rootfs, host_view->twin, false);
}

int host_view_begin(struct host_view *host_view, const struct host_view_plan *plan,
		    struct error *err)
{
	const struct identity user = { geteuid(), getegid() };
	int r;

	r = namespaces_enter(CLONE_NEWUSER, err);
	if (r < 0)
		return r;
	r = namespaces_map(user, err);
	if (r < 0)
		return r;
	/* There is no way back into the host's mount namespace, so we keep a copy of it. */
	host_view->ours = new_mount_namespace(err);
	if (host_view->ours < 0)
		return host_view->ours;
	host_view->theirs = new_mount_namespace(err);
	if (host_view->theirs < 0)
		return host_view->theirs;
	r = rootfs_adopt(&host_view->rootfs, err);
	if (r < 0)
		return r;
	r = show_twice(host_view, plan);
	if (r < 0)
		return fail(err, -r, "cannot show the session's files at '%s'", quote(plan->place));
	r = rootfs_apply(&host_view->rootfs, plan->mounts, err);
	if (r < 0)
		return r;
	r = host_view_leave(host_view);
	return r < 0 ? fail(err, -r, "cannot leave the editor's mount namespace") : 0;
}

int host_view_enter(const struct host_view *host_view)
{
	return or_errno(setns(host_view->theirs, CLONE_NEWNS));
}

int host_view_leave(const struct host_view *host_view)
{
	return or_errno(setns(host_view->ours, CLONE_NEWNS));
}

static int bind_read_only(const char *path)
{
	AUTO_FD int file = open_path(path), copy = -1;

	if (file < 0)
		return file;
	copy = mount_clone(file, "", MOUNT_ATTR_RDONLY);
	return copy < 0 ? copy : mount_attach(copy, file);
}

int host_view_protect(const struct host_view *host_view, const char *path)
{
	int left, r = host_view_enter(host_view);

	if (r < 0)
		return r;
	r = bind_read_only(path);
	left = host_view_leave(host_view);
	return r < 0 ? r : left;
}

/* Any directory will do to mount on, since the mount is detached at once. */
int host_view_open_tree(const struct host_view *host_view, const struct mount *overlay)
{
	AUTO_FD int root = mount_tree_at(host_view, overlay, overlay->target);

	if (root >= 0 && umount2(overlay->target, MNT_DETACH) < 0)
		return or_errno(-1);
	return take_fd(&root);
}

static int make_read_only(int mount)
{
	struct mount_attr sealed = { .attr_set = MOUNT_ATTR_RDONLY };

	return or_errno(mount_setattr(mount, "", AT_EMPTY_PATH, &sealed, sizeof(sealed)));
}

int host_view_seal(const struct host_view *host_view)
{
	int left, r = host_view_enter(host_view);

	if (r < 0)
		return r;
	r = make_read_only(host_view->tree);
	if (r == 0)
		r = make_read_only(host_view->twin);
	left = host_view_leave(host_view);
	return r < 0 ? r : left;
}
