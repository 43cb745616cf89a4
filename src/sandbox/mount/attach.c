/* Single mounts: new filesystems through libmount, and binds by descriptor. */
#include "session/sandbox/rootfs.h"

#include "session/util/text.h"

#include <libmount.h>

int mount_filesystem(int point, const char *type, const char *options)
{
	struct libmnt_context *context;
	int r;

	/* The newer interface takes no value over 255 bytes, and a list of layers is longer. */
	setenv("LIBMOUNT_FORCE_MOUNT2", "always", 1);
	context = mnt_new_context();
	if (!context)
		return -ENOMEM;
	mnt_context_force_unrestricted(context);
	mnt_context_set_optsmode(context, MNT_OMODE_NOTAB);
	mnt_context_disable_mtab(context, true);
	mnt_context_disable_helpers(context, true);
	mnt_context_disable_canonicalize(context, true);
	r = mnt_context_set_source(context, type) ?: mnt_context_set_fstype(context, type)
		?: mnt_context_set_target(context, fd_path(point).text)
		?: mnt_context_set_options(context, options) ?: mnt_context_mount(context);
	if (r && mnt_context_syscall_called(context))
		r = mnt_context_get_syscall_errno(context);
	mnt_free_context(context);
	return -abs(r);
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

/* Descriptors stand for the paths, in which overlayfs would take ':' and ',' for its own. */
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

/* A volatile mount leaves a mark there, which forbids the next one. */
static int open_work(const char *path)
{
	AUTO_FD int work = open_or_make_dir(AT_FDCWD, path);

	return work < 0 ? work : tree_remove(work, "work") ?: take_fd(&work);
}

int mount_overlay(int point, const struct mount *mount, int empty)
{
	bool writable = mount->kind == MOUNT_TREE;
	AUTO(open_dirs) dirs = { 0 };
	AUTO(buffer) options = { 0 };
	const char *lead = ",lowerdir=";
	int r = 0;

	buffer_add_text(&options, "nosuid,nodev,userxattr,index=off");
	if (writable)
		r = add_dir(&options, ",volatile,upperdir=", open_dir(mount->layers.at[0]), &dirs)
			    ?: add_dir(&options, ",workdir=", open_work(mount->work), &dirs);
	for (size_t i = writable; r == 0 && i < mount->layers.len; i++, lead = ":")
		r = add_dir(&options, lead, open_dir(mount->layers.at[i]), &dirs);
	if (r == 0 && writable && *mount->source)
		r = add_dir(&options, lead, open_dir(mount->source), &dirs);
	/* Overlayfs wants two layers at least. */
	if (r == 0 && mount->layers.len == 1 && !(writable && *mount->source))
		buffer_format(&options, "%s%s", lead, fd_path(empty).text);
	return r < 0 ? r : mount_filesystem(point, "overlay", options.data);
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

int mount_attach(int detached, int point)
{
	return or_errno(move_mount(detached, "", point, "",
				   MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH));
}
