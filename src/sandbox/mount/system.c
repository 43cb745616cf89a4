/* The filesystem that every sandbox starts from. */
#include "sandbox/mount/system.h"

#include "session/util/text.h"

#include <limits.h>

static const char *const system_dirs[] = {
	"/usr",
	"/bin",
	"/sbin",
	"/lib",
	"/lib32",
	"/lib64",
	"/libx32",
	"/opt",
	"/nix/store",
	"/nix/var/nix/profiles",
	"/gnu/store",
	"/snap",
	"/home/linuxbrew/.linuxbrew",
};

/* Programs read these, and they say nothing of the user. */
static const char *const system_data[] = {
	"/run/current-system", "/run/opengl-driver",	"/var/lib/ca-certificates",
	"/var/lib/dpkg",       "/var/cache/fontconfig",
};

/* What programs size themselves by. Root gets only these: /sys is too large to search. */
static const char *const public_sys[] = {
	"/sys/devices/system/cpu",
	"/sys/kernel/mm/transparent_hugepage",
};

static const char *const devices[] = {
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty",
};

static const char *const scratch_dirs[] = { "/tmp", "/var/tmp", "/run", "/dev/shm" };

static const struct {
	const char *path, *target;
} links[] = {
	{ "/dev/fd", "/proc/self/fd" },
	{ "/dev/stdin", "/proc/self/fd/0" },
	{ "/dev/stdout", "/proc/self/fd/1" },
	{ "/dev/stderr", "/proc/self/fd/2" },
	{ "/dev/ptmx", "pts/ptmx" },
	{ "/var/run", "../run" },
	{ "/etc/mtab", "../proc/self/mounts" },
};

bool path_is_system(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(system_dirs); i++)
		if (path_within(path, system_dirs[i]))
			return true;
	return false;
}

const char *scratch_dir_of(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(scratch_dirs); i++)
		if (path_within(path, scratch_dirs[i]))
			return scratch_dirs[i];
	return NULL;
}

/* In a user namespace that someone made to play root, /proc belongs to nobody. */
bool system_is_ours(void)
{
	struct stat st;

	return geteuid() == 0 && (stat("/proc", &st) < 0 || st.st_uid == 0);
}

static bool leads_into_system(const char *path, const char *target)
{
	AUTO_FREE char *parent = path_parent(path);
	AUTO_FREE char *destination = path_normalize(parent, target);

	return path_is_system(destination);
}

void system_add_path(struct mounts *mounts, const char *path, const char *reason)
{
	char target[PATH_MAX] = "";

	if (readlink(path, target, sizeof(target) - 1) < 0 && errno != EINVAL)
		return;
	if (*target && leads_into_system(path, target))
		mounts_add(mounts, MOUNT_SYMLINK, path, target, reason);
	else
		mounts_add(mounts, MOUNT_READ_ONLY, path, NULL, reason)->optional = true;
}

/*
 * Root needs no capability to write to /proc/sys, or to read the kernel's private files. Others
 * get /proc whole, since with any part covered they could not mount one for a sandbox of their own.
 */
static void cover_proc(struct mounts *mounts)
{
	static const char reason[] = "kept from root";
	AUTO_FD int proc = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO(strings) names = { 0 };

	tree_list(proc, &names);
	strings_add(&names, "sys");
	strings_sort(&names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join("/proc", *name);
		struct stat st;

		if (strspn(*name, "0123456789") || lstat(path, &st) < 0 || S_ISLNK(st.st_mode))
			continue;
		if (S_ISDIR(st.st_mode) ? streq(*name, "sys") : st.st_mode & S_IROTH)
			mounts_add(mounts, MOUNT_READ_ONLY, path, NULL, reason);
		else
			mounts_add(mounts, MOUNT_HIDE, path, NULL, reason);
	}
}

static void add_kernel(struct mounts *mounts)
{
	mounts_add(mounts, MOUNT_PROC, "/proc", NULL, "the sandbox's processes");
	if (!system_is_ours()) {
		system_add_path(mounts, "/sys", "the hardware");
		return;
	}
	cover_proc(mounts);
	for (size_t i = 0; i < ARRAY_SIZE(public_sys); i++)
		system_add_path(mounts, public_sys[i], "the hardware");
}

void mounts_add_system(struct mounts *mounts)
{
	for (size_t i = 0; i < ARRAY_SIZE(system_dirs); i++)
		system_add_path(mounts, system_dirs[i], "the system");
	for (size_t i = 0; i < ARRAY_SIZE(system_data); i++)
		system_add_path(mounts, system_data[i], "the system");
	for (size_t i = 0; i < ARRAY_SIZE(scratch_dirs); i++)
		mounts_add(mounts, MOUNT_TMPFS, scratch_dirs[i], NULL, "scratch space");
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++)
		mounts_add(mounts, MOUNT_DEVICE, devices[i], NULL, "a basic device");
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		mounts_add(mounts, MOUNT_SYMLINK, links[i].path, links[i].target, "the system");
	mounts_add(mounts, MOUNT_PTYS, "/dev/pts", NULL, "the sandbox's terminals");
	add_kernel(mounts);
	system_add_etc(mounts);
}
