/* A write that fails for lack of room can lose work, so a session is paused before that. */
#include "sandbox/init/watchdog.h"

#include "sandbox/init/btrfs.h"
#include "sandbox/init/census.h"
#include "sandbox/init/seccomp-notify.h"
#include "session/util/text.h"

#include <linux/magic.h>
#include <sys/param.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#define LARGEST_RESERVE (UINT64_C(2) << 30)
#define LARGEST_INODE_RESERVE 100000

/* What a guest may write while it cleans up, beyond the limit 'disk'. */
#define SLACK (1 << 20)

/* In order of gravity. */
enum level {
	LEVEL_AMPLE,
	LEVEL_SHORT,   /* too little to go on after a pause */
	LEVEL_FALLING, /* below the floor, and less than at the last pause */
};

/* On a disk that is nearly full at the start, a session may still take half of what is left. */
static struct supply measure_supply(uint64_t total, uint64_t left, uint64_t largest_reserve)
{
	uint64_t floor = MIN(MIN(total / 10, largest_reserve), left / 2);

	return (struct supply){ floor, floor };
}

static enum level check_supply(struct supply *supply, uint64_t left)
{
	if (left < supply->next_pause) {
		supply->next_pause = left - left / 8;
		return LEVEL_FALLING;
	}
	if (left < supply->floor + supply->floor / 2)
		return LEVEL_SHORT;
	supply->next_pause = supply->floor;
	return LEVEL_AMPLE;
}

static uint64_t bytes_left(const struct disk *disk, const struct statvfs *fs)
{
	uint64_t left = fs->f_bavail * fs->f_frsize;
	uint64_t pending = btrfs_pending_bytes(disk->btrfs_counters);

	return left - MIN(left, pending);
}

/* Takes `file` over. */
static void add_disk(struct disk_watch *watch, int file)
{
	AUTO_FD int owned = file;
	struct statvfs fs;
	struct disk *disk;
	struct stat st;

	if (fstat(owned, &st) < 0 || fstatvfs(owned, &fs) < 0)
		return;
	list_each (known, &watch->disks)
		if (known->device == st.st_dev)
			return;
	disk = list_push(&watch->disks);
	disk->file = take_fd(&owned);
	disk->btrfs_counters = btrfs_open_counters(disk->file);
	disk->device = st.st_dev;
	disk->size = fs.f_blocks * fs.f_frsize;
	disk->bytes = measure_supply(disk->size, bytes_left(disk, &fs), LARGEST_RESERVE);
	disk->inodes = measure_supply(fs.f_files, fs.f_favail, LARGEST_INODE_RESERVE);
}

void disk_watch_start(struct disk_watch *watch, int store, const struct mounts *mounts,
		      uint64_t limit, uint64_t used)
{
	watch->limit = limit;
	watch->used = used;
	watch->next_pause = used > limit ? used + SLACK : limit;
	add_disk(watch, fcntl(store, F_DUPFD_CLOEXEC, 0));
	list_each (mount, mounts)
		if (mount->kind == MOUNT_WRITABLE)
			add_disk(watch, open(mount->target, O_PATH | O_CLOEXEC));
}

static enum level check_limit(struct disk_watch *watch)
{
	if (!watch->limit || watch->used <= watch->limit) {
		watch->next_pause = watch->limit;
		return LEVEL_AMPLE;
	}
	if (watch->used <= watch->next_pause)
		return LEVEL_SHORT;
	watch->next_pause = watch->used + SLACK;
	return LEVEL_FALLING;
}

/*
 * Unlike the pause of a commit, this one lets init go on answering, so that the user can stop the
 * session or join it. The alarm goes first, so the supervisor knows why its command has stopped.
 */
static void pause_session(struct disk_watch *watch, int kind, uint64_t amount)
{
	AUTO(error) ignored = { 0 };

	watchdog_alarm(&(struct alarm){ kind, amount });
	watch->paused = true;
	seccomp_notify_lock();
	pause_processes(&watch->stopped, &ignored);
	seccomp_notify_unlock();
}

static void resume_session(struct disk_watch *watch)
{
	seccomp_notify_lock();
	watchdog_alarm(&(struct alarm){ .kind = ALARM_RESUMED });
	watch->paused = false;
	resume_processes(&watch->stopped);
	seccomp_notify_unlock();
}

/*
 * If others have filled the disk, a session goes on until it has written as much as is left. The
 * kernel counts no write to a tmpfs, and can miss others, so a quarter of the floor always stays.
 */
static bool is_bystander(const struct disk_watch *watch, const struct disk *disk, uint64_t left)
{
	AUTO(census) census = { 0 };
	struct statfs fs;

	if (watch->paused || left >= disk->bytes.floor || left < disk->bytes.floor / 4 ||
	    fstatfs(disk->file, &fs) < 0 || fs.f_type == TMPFS_MAGIC)
		return false;
	census_take(&census);
	return census_written(&census) < left - MIN(left, watch->allocated);
}

int check_disks(struct disk_watch *watch)
{
	enum level worst = check_limit(watch);
	uint64_t headroom = UINT64_MAX;

	if (worst == LEVEL_FALLING)
		pause_session(watch, RESOURCE_DISK, watch->used);
	list_each (disk, &watch->disks) {
		enum level bytes, inodes;
		struct statvfs fs;
		uint64_t left;

		if (fstatvfs(disk->file, &fs) < 0 || !fs.f_blocks)
			continue;
		left = bytes_left(disk, &fs);
		bytes = is_bystander(watch, disk, left) ? LEVEL_SHORT
							: check_supply(&disk->bytes, left);
		inodes = check_supply(&disk->inodes, fs.f_favail);
		if (bytes == LEVEL_FALLING || inodes == LEVEL_FALLING)
			pause_session(watch, ALARM_DISK_LOW, left);
		worst = MAX(worst, MAX(bytes, inodes));
		headroom = MIN(headroom, left - MIN(left, disk->bytes.floor));
	}
	if (watch->paused && worst == LEVEL_AMPLE)
		resume_session(watch);
	return watch_interval(headroom);
}

static uint64_t bytes_taken(const struct stat *st)
{
	return (uint64_t)st->st_blocks * S_BLKSIZE;
}

/* Takes the blocks that the file has for its first ones, as they are unless it is sparse. */
static uint64_t bytes_needed(const struct stat *st, uint64_t offset, uint64_t len)
{
	uint64_t has = bytes_taken(st);

	return len - MIN(len, has - MIN(has, offset));
}

static int open_file_of(pid_t thread, int fd)
{
	AUTO_FREE char *path = format("/proc/%d/fd/%d", thread, fd);

	return open(path, O_PATH | O_CLOEXEC);
}

/* The kernel names the call of a thread that sleeps. Of any other, it says only "running". */
static bool may_be_allocating(pid_t thread)
{
	AUTO_FREE char *path = format("/proc/%d/syscall", thread);
	AUTO(buffer) text = { 0 };

	return read_file(AT_FDCWD, path, 256, &text) < 0 ||
	       skip_prefix(buffer_text(&text), "running") ||
	       strtol(buffer_text(&text), NULL, 10) == SYS_fallocate;
}

/* Seccomp does not tell when a call ends, so this looks at its file and its thread. */
static uint64_t bytes_to_come(const struct allocation *allocation)
{
	AUTO_FD int file = open_file_of(allocation->thread, allocation->fd);
	struct stat st;

	if (fstat(file, &st) < 0 || st.st_dev != allocation->device ||
	    st.st_ino != allocation->inode || bytes_taken(&st) >= allocation->goal ||
	    !may_be_allocating(allocation->thread))
		return 0;
	return MIN(allocation->needed, allocation->goal - bytes_taken(&st));
}

/*
 * Forgets the allocations that have ended, and returns what the others have yet to take. If one is
 * for the file of `next`, then `next` is complete only after it.
 */
static uint64_t review_allocations(struct disk *disk, struct allocation *next)
{
	uint64_t sum = 0;
	size_t kept = 0;

	list_each (earlier, &disk->allocations) {
		uint64_t bytes = earlier->thread == next->thread ? 0 : bytes_to_come(earlier);

		if (!bytes)
			continue;
		if (earlier->device == next->device && earlier->inode == next->inode)
			next->goal = MAX(next->goal, earlier->goal + next->needed);
		disk->allocations.at[kept++] = *earlier;
		sum += bytes;
	}
	disk->allocations.len = kept;
	return sum;
}

/*
 * A call that asks for too much keeps all that it could get, so it must not begin. Between the
 * floor and half of it, there is still time for a pause.
 */
static int admit(struct disk_watch *watch, struct disk *disk, struct allocation allocation)
{
	/* Before the disk is measured, so that what is taken meanwhile cannot go uncounted. */
	uint64_t promised = review_allocations(disk, &allocation), left;
	struct statvfs fs;

	if (fstatvfs(disk->file, &fs) < 0)
		return 0;
	left = bytes_left(disk, &fs);
	left -= MIN(left, promised);
	left -= MIN(left, allocation.needed);
	if (left < MIN(disk->bytes.floor / 2, watch->allocated + allocation.needed))
		return -ENOSPC;
	watch->allocated += allocation.needed;
	*list_push(&disk->allocations) = allocation;
	return 0;
}

int check_allocation(struct disk_watch *watch, const struct seccomp_notif *call)
{
	struct allocation allocation = { (pid_t)call->pid, (int)call->data.args[0] };
	AUTO_FD int file = open_file_of(allocation.thread, allocation.fd);
	const __u64 mode = call->data.args[1], offset = call->data.args[2],
		    len = call->data.args[3];
	struct statvfs fs;
	struct stat st;

	if (mode & (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_COLLAPSE_RANGE | FALLOC_FL_INSERT_RANGE) ||
	    fstat(file, &st) < 0 || !S_ISREG(st.st_mode) || fstatvfs(file, &fs) < 0)
		return 0;
	allocation.device = st.st_dev;
	allocation.inode = st.st_ino;
	allocation.needed = bytes_needed(&st, offset, len);
	allocation.goal = bytes_taken(&st) + allocation.needed;
	/* An overlay has a device of its own, but the size of the disk beneath. */
	list_each (disk, &watch->disks)
		if (allocation.needed && disk->size == fs.f_blocks * fs.f_frsize)
			return admit(watch, disk, allocation);
	return 0;
}
