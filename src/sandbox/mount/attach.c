/* Single mounts: new filesystems, and binds by descriptor. */
#include "session/sandbox/rootfs.h"

#include "session/util/text.h"

/* The newer fsconfig() takes no value over 255 bytes, and a list of layers is longer. */
int mount_filesystem(int mountpoint, const char *type, unsigned long flags, const char *options)
{
	return or_errno(mount(type, fd_path(mountpoint).text, type, flags | MS_NOSUID, options));
}

struct open_dirs {
	LIST_OF(int);
};

static void open_dirs_release(struct open_dirs *dirs)
{
	list_each (dir, dirs)
		close_fd(dir);
	free(dirs->at);
}

/* Names the directory by descriptor, because overlayfs would split its path at ':' and ','. */
static int add_dir(struct buffer *options, const char *lead, int dir, struct open_dirs *dirs)
{
	if (dir < 0)
		return dir;
	*list_push(dirs) = dir;
	buffer_format(options, "%s%s", lead, fd_path(dir).text);
	return 0;
}

static int open_dir(const char *path)
{
	return or_errno(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

/* A volatile overlay leaves a marker in its work directory, which would forbid the next mount. */
static int open_work(const char *path)
{
	AUTO_FD int work = open_or_make_dir(AT_FDCWD, path);
	int r;

	if (work < 0)
		return work;
	r = tree_remove(work, "work");
	if (r < 0)
		return r;
	return take_fd(&work);
}

int mount_overlay(int mountpoint, const struct mount *mount, int empty)
{
	bool writable = mount->kind == MOUNT_TREE;
	AUTO(open_dirs) dirs = { 0 };
	AUTO(buffer) options = { 0 };
	const char *lead = ",lowerdir=";
	bool over_host = writable && *mount->source;
	int r;

	buffer_add_text(&options, "userxattr,index=off");
	if (writable) {
		r = add_dir(&options, ",volatile,upperdir=", open_dir(mount->layers.at[0]), &dirs);
		if (r < 0)
			return r;
		r = add_dir(&options, ",workdir=", open_work(mount->work), &dirs);
		if (r < 0)
			return r;
	}
	for (size_t i = writable; i < mount->layers.len; i++, lead = ":") {
		r = add_dir(&options, lead, open_dir(mount->layers.at[i]), &dirs);
		if (r < 0)
			return r;
	}
	if (over_host) {
		r = add_dir(&options, lead, open_dir(mount->source), &dirs);
		if (r < 0)
			return r;
	} else if (mount->layers.len == 1) {
		/* Overlayfs wants two layers at least. */
		buffer_format(&options, "%s%s", lead, fd_path(empty).text);
	}
	return mount_filesystem(mountpoint, "overlay", MS_NODEV, options.data);
}

int mount_clone(int dir, const char *path, uint64_t attributes)
{
	struct mount_attr change = { .attr_set = attributes };
	AUTO_FD int tree = or_errno(open_tree(
		dir, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH));

	if (tree < 0)
		return tree;
	if (attributes &&
	    mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof(change)) < 0)
		return or_errno(-1);
	return take_fd(&tree);
}

int mount_attach(int detached, int mountpoint)
{
	return or_errno(move_mount(detached, "", mountpoint, "",
				   MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH));
}
