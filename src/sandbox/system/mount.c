/*
 * Init has given up the right to mount, but whoever made its user namespace has every capability in
 * it. We assemble the new directories in a namespace of our own, with clones of all that the
 * sandbox has mounted below them, and then put each in place with one call.
 */
#include "sandbox/system/parts.h"

#include "sandbox/mount/superuser.h"
#include "sandbox/mount/system.h"
#include "sandbox/namespaces.h"
#include "session/fs/entry.h"
#include "session/sandbox/channel.h"
#include "session/sandbox/control.h"
#include "session/sandbox/rootfs.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sched.h>
#include <sys/statvfs.h>

struct assembly {
	const struct system_base *base;
	const struct session *session;
	struct system_layout layout;
	int host;	       /* its root */
	int proc;	       /* the host's; the sandbox's does not show us */
	int ours, sandbox;     /* mount namespaces */
	struct strings kept;   /* the sandbox's mounts that must stay visible */
	struct mounts bottoms; /* see restrict_bottoms() */
	struct buffer hosts;   /* this run's /etc/hosts, which scripts like to add to */
	struct mounts mounts;
	struct rootfs rootfs;
};

static bool is_within_any(const char *path, const struct strings *dirs)
{
	list_each (dir, dirs)
		if (path_within(path, *dir))
			return true;
	return false;
}

static bool is_covered(const struct system_layout *layout, const char *path)
{
	return is_within_any(path, &layout->over_host) || is_within_any(path, &layout->split) ||
	       is_within_any(path, &layout->copied);
}

/* Whether init has mounted the host's own `path` there, for which the overlays now stand. */
static bool is_replaced(const struct system_layout *layout, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);

	list_each (mount, &layout->settings)
		if (streq(mount->target, path))
			return mount->kind == MOUNT_READ_ONLY;
	if (streq(parent, "/"))
		return !strings_contain(&layout->copied, path);
	return strings_contain(&layout->split, parent) && !strings_contain(&layout->split, path) &&
	       !strings_search(&layout->mountpoints, path);
}

static int compare_paths(const void *a, const void *b)
{
	return path_compare(*(char *const *)a, *(char *const *)b);
}

/* Root's sandbox may have masks over private files, such as dpkg's locks, that the base lacks. */
static bool masks_nothing(const struct assembly *assembly, const char *path)
{
	struct stat st;

	list_each (mount, &assembly->layout.settings)
		if (path_within(path, mount->target))
			return tree_stat(assembly->host, path + 1, &st) == 0 &&
			       superuser_withholds(st.st_mode);
	return false;
}

/* Every mount is kept but the first at a path that is replaced. A clone has the mounts below it. */
static int find_kept_mounts(struct assembly *assembly)
{
	AUTO(strings) all = { 0 };
	int r = read_mountpoints(assembly->proc, &all);

	list_sort(&all, compare_paths);
	list_each (path, &all) {
		bool is_first = path == all.at || !streq(path[-1], *path);

		if (is_covered(&assembly->layout, *path) &&
		    !is_within_any(*path, &assembly->kept) &&
		    !(is_first && is_replaced(&assembly->layout, *path)) &&
		    !masks_nothing(assembly, *path))
			strings_add(&assembly->kept, *path);
	}
	return r;
}

static bool base_has(const struct assembly *assembly, const char *path)
{
	struct stat st;

	return streq(path, "/etc/passwd") || streq(path, "/etc/group") ||
	       tree_stat(assembly->base->dir, path + 1, &st) == 0;
}

/* Init writes files such as /etc/resolv.conf straight into the root. They belong to this run. */
static void find_generated(struct assembly *assembly, int root, const char *dir)
{
	AUTO(strings) names = { 0 };

	tree_list_path(root, dir + 1, &names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(dir, *name);
		AUTO(buffer) target = { 0 };
		struct stat st;

		if (is_within_any(path, &assembly->kept) || is_replaced(&assembly->layout, path) ||
		    tree_stat(root, path + 1, &st) < 0)
			continue;
		if (S_ISDIR(st.st_mode))
			find_generated(assembly, root, path);
		else if (streq(path, "/etc/hosts"))
			tree_read(root, path + 1, SIZE_MAX, &assembly->hosts);
		else if (base_has(assembly, path))
			continue;
		else if (tree_readlink(root, path + 1, &target) == 0)
			mounts_add(&assembly->mounts, MOUNT_SYMLINK, path, target.data, "as before")
				->optional = true;
		else
			strings_add(&assembly->kept, path);
	}
}

static int enter(int namespace, struct error *err)
{
	return setns(namespace, CLONE_NEWNS) < 0 ? fail(err, errno, "cannot enter the sandbox") : 0;
}

/* A mount can only be cloned from inside its namespace. */
static int clone_kept_mounts(struct assembly *assembly, struct error *err)
{
	AUTO_FD int root = open("/", O_PATH | O_CLOEXEC);
	int r = find_kept_mounts(assembly);

	if (r < 0)
		return fail(err, -r, "cannot list the sandbox's mounts");
	list_each (dir, &assembly->layout.copied)
		find_generated(assembly, root, *dir);
	list_each (path, &assembly->kept) {
		AUTO_FD int mounted = tree_open(root, *path + 1, O_PATH);
		int clone = mounted < 0 ? mounted : mount_clone(mounted, "", 0);

		if (clone < 0)
			return fail(err, -clone, "cannot keep the mount at '%s'", quote(*path));
		/* Of the binds, this kind takes a prepared mount as it is, read-only or not. */
		mounts_add(&assembly->mounts, MOUNT_WRITABLE, *path, "/", "as before")->prepared =
			clone;
	}
	return 0;
}

/*
 * Adds the directory that a layer has for `path`, unless the agent has put something else there.
 * Overlayfs takes it by a descriptor of this namespace, which therefore stays open.
 */
static void add_layer(struct strings *layers, const char *layer, const char *path, bool create)
{
	AUTO_FD int top = open(layer, O_PATH | O_CLOEXEC);
	AUTO_FD int parent = tree_open_parent(top, path + 1);
	int dir;

	if (create)
		mkdirat(parent, path_name(path), 0755);
	dir = tree_open(parent, path_name(path), O_PATH | O_DIRECTORY);
	if (dir >= 0)
		strings_add(layers, fd_path(dir).text);
}

static void add_overlay(struct assembly *assembly, const char *path)
{
	const struct session *session = assembly->session;
	const struct stack *own = &session_tree(session, SYSTEM_TREE)->own;
	AUTO_FREE char *work = format(SYSTEM_TREE WORK_SUFFIX "/%zu", assembly->mounts.len);
	AUTO(strings) layers = { 0 };
	struct mount *mount;

	list_each (id, own) {
		AUTO_FREE char *layer = layer_path(session->project, *id);

		add_layer(&layers, layer, path, id == own->at);
		if (!layers.len)
			return;
	}
	add_layer(&layers, assembly->base->path, path, false);
	if (strings_contain(&assembly->layout.over_host, path))
		strings_add(&layers, path);
	mount = mounts_add(&assembly->mounts, MOUNT_TREE, path, NULL, "the session's system");
	mount->layers = take(&layers);
	mount->work = session_path(session, work);
	mount->disposable = true;
}

/* Where the user has mounted something else, such as a project at /opt, that stays. */
static void add_overlays(struct assembly *assembly, const struct strings *paths)
{
	list_each (path, paths)
		if (!is_within_any(*path, &assembly->kept))
			add_overlay(assembly, *path);
}

static int write_hosts(const struct assembly *assembly, struct error *err)
{
	AUTO_FD int etc = tree_open(assembly->rootfs.root, "etc", O_PATH | O_DIRECTORY);
	int r = assembly->hosts.len ? entry_replace(etc, "hosts", &assembly->hosts) : 0;

	return r < 0 ? fail(err, -r, "cannot write the session's '/etc/hosts'") : 0;
}

static int assemble(struct assembly *assembly, struct error *err)
{
	const struct system_layout *layout = &assembly->layout;
	const struct session *session = assembly->session;
	AUTO(strings) scaffold = { 0 };
	AUTO(view) layers = { 0 };
	int r;

	add_overlays(assembly, &layout->split);
	add_overlays(assembly, &layout->over_host);
	add_overlays(assembly, &layout->copied);
	mounts_sort(&assembly->mounts);
	r = stack_view(session->project, &session_tree(session, SYSTEM_TREE)->own, &layers, err);
	if (r < 0)
		return r;
	scaffold_find(&layers, &assembly->mounts, &scaffold);
	r = rootfs_begin(&assembly->rootfs, err);
	if (r < 0)
		return r;
	r = rootfs_apply(&assembly->rootfs, &assembly->mounts, err);
	if (r < 0)
		return r;
	r = write_hosts(assembly, err);
	if (r < 0)
		return r;
	r = system_refresh(assembly->rootfs.root, &layers, assembly->base->dir, err);
	if (r < 0)
		return r;
	return scaffold_stamp(&layers, &scaffold, err);
}

static int attach_at(int mount, const char *path)
{
	AUTO_FD int root = open("/", O_PATH | O_CLOEXEC);
	AUTO_FD int mountpoint = tree_open(root, path + 1, O_PATH);

	return mountpoint < 0 ? mountpoint : mount_attach(mount, mountpoint);
}

/*
 * A process may have its directory in a mount such as /var/tmp, and no file can be renamed from
 * there into a clone. So the original moves on top of its clone. That uncovers nothing where the
 * top was an empty directory of ours.
 */
static int put_in_place(const struct assembly *assembly, int tree, const char *top)
{
	bool was_empty = strings_contain(&assembly->layout.copied, top);
	AUTO_FD int root = open("/", O_PATH | O_CLOEXEC);
	AUTO(mounts) originals = { 0 };
	int r;

	list_each (path, &assembly->kept) {
		struct statvfs fs;

		if (was_empty && path_within(*path, top) && statvfs(*path, &fs) == 0 &&
		    !(fs.f_flag & ST_RDONLY))
			mounts_add(&originals, MOUNT_WRITABLE, *path, NULL, "")->prepared =
				tree_open(root, *path + 1, O_PATH);
	}
	r = attach_at(tree, top);
	if (r < 0)
		return r;
	/* If one cannot be moved, its clone serves. */
	list_each (original, &originals)
		attach_at(original->prepared, original->target);
	return 0;
}

static int install(struct assembly *assembly, const char *top, struct error *err)
{
	AUTO_FD int tree = -1;
	int r = enter(assembly->ours, err);

	if (r < 0)
		return r;
	tree = mount_clone(assembly->rootfs.root, top + 1, 0);
	r = enter(assembly->sandbox, err);
	if (r < 0)
		return r;
	r = tree < 0 ? tree : put_in_place(assembly, tree, top);
	return r < 0 ? fail(err, -r, "cannot mount '%s' in the sandbox", top) : 0;
}

/*
 * If root owns the system, each bottom layer must be a mount on which it owns nothing, as in the
 * sandbox. Where there can be no such mount, its private files are hidden.
 */
static int restrict_bottoms(struct assembly *assembly, struct error *err)
{
	if (!system_is_ours())
		return 0;
	list_each (path, &assembly->layout.over_host)
		mounts_add(&assembly->bottoms, MOUNT_READ_ONLY, *path, NULL, "the system");
	return superuser_restrict_layers(&assembly->bottoms, err);
}

/* In our own namespace, the restricted mounts take the place of the host's directories. */
static int cover_bottoms(struct assembly *assembly, struct error *err)
{
	list_each (bottom, &assembly->bottoms) {
		int r = bottom->prepared < 0 ? 0 : attach_at(bottom->prepared, bottom->target);

		if (r < 0)
			return fail(err, -r, "cannot mount '%s'", quote(bottom->target));
		if (bottom->kind == MOUNT_HIDE)
			mounts_add(&assembly->mounts, MOUNT_HIDE, bottom->target, NULL,
				   bottom->reason);
	}
	return 0;
}

static int join_namespaces(struct assembly *assembly, struct error *err)
{
	AUTO(packet) reply = PACKET();
	AUTO_FD int channel = -1;
	int r = sandbox_join(assembly->session, &channel, err);

	if (r < 0)
		return r;
	if (channel < 0)
		return refuse(err, EPIPE, "the sandbox has ended");
	r = channel_ask(channel, &PACKET(.type = PACKET_HOST_VIEW), &reply, err);
	if (r < 0)
		return r;
	if (setns(reply.fds[0], CLONE_NEWUSER) < 0)
		return fail(err, errno, "cannot join the session's namespace");
	r = namespaces_enter(CLONE_NEWNS, err);
	if (r < 0)
		return r;
	assembly->sandbox = take_fd(&reply.fds[1]);
	assembly->host = open("/", O_PATH | O_CLOEXEC);
	assembly->proc = open("/proc", O_PATH | O_CLOEXEC);
	assembly->ours = openat(assembly->proc, "self/ns/mnt", O_RDONLY | O_CLOEXEC);
	return assembly->ours < 0 ? fail(err, errno, "cannot open our mount namespace") : 0;
}

int writable_system_mount(const struct system_base *base, const struct session *session,
			  struct error *err)
{
	struct assembly assembly = { base, session };
	int r;

	r = system_layout_load(&assembly.layout, session->project->store, err);
	if (r < 0)
		return r;
	r = restrict_bottoms(&assembly, err);
	if (r < 0)
		return r;
	r = join_namespaces(&assembly, err);
	if (r < 0)
		return r;
	r = cover_bottoms(&assembly, err);
	if (r < 0)
		return r;
	r = enter(assembly.sandbox, err);
	if (r < 0)
		return r;
	r = clone_kept_mounts(&assembly, err);
	if (r < 0)
		return r;
	r = enter(assembly.ours, err);
	if (r < 0)
		return r;
	r = assemble(&assembly, err);
	if (r < 0)
		return r;
	list_each (mount, &assembly.mounts)
		if (mount->kind == MOUNT_TREE && !strchr(mount->target + 1, '/') &&
		    install(&assembly, mount->target, err) < 0)
			return error_result(err);
	return 0;
}
