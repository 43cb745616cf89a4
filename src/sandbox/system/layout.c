#include "sandbox/system/parts.h"

#include "sandbox/mount/system.h"
#include "session/config/debian.h"
#include "session/sandbox/rootfs.h"
#include "session/util/text.h"

/* Where packages put programs. On most systems, all but the first two are symlinks. */
static const char *const program_dirs[] = {
	"/usr", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32",
};

void writable_system_list_own(struct strings *dirs)
{
	static const char *const own[] = { "/etc", "/home", "/root", "/srv", "/var" };
	struct stat st;

	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		if (lstat(own[i], &st) == 0 && S_ISDIR(st.st_mode))
			strings_add(dirs, own[i]);
}

int writable_system_check(struct error *err)
{
	if (access(DPKG_STATUS, R_OK) < 0 || access("/etc/debian_version", F_OK) < 0) {
		refuse(err, EOPNOTSUPP,
		       "a session can change its system only on Debian, Ubuntu and their kin, "
		       "and this machine is none of them");
		return hint(err, "the user can install the package outside the session");
	}
	return 0;
}

static void add_program_dir(struct system_layout *layout, const char *path)
{
	AUTO(strings) names = { 0 };
	AUTO_FD int dir = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (dir < 0)
		return;
	if (!has_mount_below(&layout->mountpoints, path)) {
		strings_add(&layout->over_host, path);
		return;
	}
	strings_add(&layout->split, path);
	tree_list(dir, &names);
	strings_sort(&names);
	list_each (name, &names) {
		AUTO_FREE char *below = path_join(path, *name);

		if (!strings_search(&layout->mountpoints, below))
			add_program_dir(layout, below);
	}
}

static bool is_copied(const struct system_layout *layout, const struct mount *mount)
{
	if (mount->kind != MOUNT_READ_ONLY && mount->kind != MOUNT_FILE &&
	    mount->kind != MOUNT_SYMLINK)
		return false;
	list_each (dir, &layout->copied)
		if (path_within(mount->target, *dir))
			return !system_is_policy(mount->target);
	return false;
}

int system_layout_load(struct system_layout *layout, const struct store *store, struct error *err)
{
	AUTO(mounts) system = { 0 };
	int r = list_mountpoints(&layout->mountpoints);

	if (r < 0)
		return fail(err, -r, "cannot list the host's mounts");
	strings_sort(&layout->mountpoints);
	/* Overlayfs refuses a layer that holds another. */
	for (size_t i = 0; i < ARRAY_SIZE(program_dirs); i++)
		if (!path_within(store->path, program_dirs[i]))
			add_program_dir(layout, program_dirs[i]);
	writable_system_list_own(&layout->copied);
	mounts_add_system(&system);
	list_each (mount, &system)
		if (is_copied(layout, mount))
			mounts_add(&layout->settings, mount->kind, mount->target, mount->source,
				   mount->reason);
	return 0;
}

void system_layout_release(struct system_layout *layout)
{
	strings_release(&layout->over_host);
	strings_release(&layout->split);
	strings_release(&layout->copied);
	strings_release(&layout->mountpoints);
	mounts_release(&layout->settings);
}
