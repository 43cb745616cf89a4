#include "sandbox/init/btrfs.h"

#include "session/util/io.h"
#include "session/util/text.h"

#include <linux/btrfs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>
#include <uuid.h>

int btrfs_open_counters(int file)
{
	struct btrfs_ioctl_fs_info_args info = { 0 };
	AUTO_FREE char *path = NULL;
	AUTO_FD int opened = -1;
	char id[UUID_STR_LEN];
	struct statfs fs;

	if (fstatfs(file, &fs) < 0 || (uint32_t)fs.f_type != BTRFS_SUPER_MAGIC)
		return -ENOTTY;
	/* A descriptor with O_PATH takes no ioctl. */
	opened = open(fd_path(file).text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (opened < 0 || ioctl(opened, BTRFS_IOC_FS_INFO, &info) < 0)
		return or_errno(-1);
	uuid_unparse_lower(info.fsid, id);
	path = format("/sys/fs/btrfs/%s/allocation/data", id);
	return or_errno(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

static uint64_t read_counter(int counters, const char *name)
{
	AUTO(buffer) text = { 0 };

	return read_file(counters, name, 64, &text) < 0 ? 0
							: strtoull(buffer_text(&text), NULL, 10);
}

/* Data is first promised room, and then given a place. */
uint64_t btrfs_pending_bytes(int counters)
{
	if (counters < 0)
		return 0;
	return read_counter(counters, "bytes_may_use") + read_counter(counters, "bytes_reserved");
}
