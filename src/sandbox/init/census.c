#include "sandbox/init/census.h"

#include "session/fs/access.h"
#include "session/util/text.h"

#include <limits.h>
#include <linux/kcmp.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#define KILOBYTE 1024
#define SECTOR 512

/* Fields of /proc/PID/stat, counted from the state. */
#define PARENT_FIELD 1
#define FIRST_TIME_FIELD 11
#define LAST_TIME_FIELD 14

void census_take(struct census *census)
{
	AUTO_FD int proc = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO(strings) names = { 0 };

	tree_list(proc, &names);
	list_each (name, &names) {
		pid_t pid = strtol(*name, NULL, 10);

		if (pid > 1)
			*list_push(census) = (struct member){ pid, getpgid(pid) };
	}
}

uint64_t census_count_threads(const struct census *census)
{
	uint64_t count = 0;

	list_each (member, census) {
		AUTO_FREE char *path = format("/proc/%d/task", member->pid);
		struct stat st;

		if (stat(path, &st) == 0)
			count += st.st_nlink - 2;
	}
	return count;
}

static bool read_about(pid_t pid, const char *name, struct buffer *text)
{
	AUTO_FREE char *path = format("/proc/%d/%s", pid, name);

	return read_file(AT_FDCWD, path, 1 << 20, text) == 0 && text->len;
}

/* "PID (NAME) STATE PARENT ...", where the name may hold anything. Returns its clock ticks. */
static uint64_t read_stat(struct member *member)
{
	AUTO(buffer) text = { 0 };
	uint64_t ticks = 0;
	char *rest;

	if (!read_about(member->pid, "stat", &text) || !(rest = strrchr(text.data, ')')))
		return 0;
	*rest = '\0';
	rest += strlen(") ");
	snprintf(member->name, sizeof(member->name), "%s", strchr(text.data, '(') + 1);
	for (int field = 0; rest && field <= LAST_TIME_FIELD; field++) {
		uint64_t number = strtoull(strsep(&rest, " "), NULL, 10);

		if (field == PARENT_FIELD)
			member->parent = number;
		if (field >= FIRST_TIME_FIELD)
			ticks += number;
	}
	return ticks;
}

static void read_memory(struct member *member)
{
	AUTO(buffer) text = { 0 };

	if (!read_about(member->pid, "status", &text))
		return;
	member->memory = KILOBYTE * (number_after(text.data, "\nRssAnon:") +
				     number_after(text.data, "\nVmSwap:"));
	member->shared = KILOBYTE * number_after(text.data, "\nRssShmem:");
}

struct identities {
	LIST_OF(uint64_t);
};

static void identities_release(struct identities *identities)
{
	free(identities->at);
}

static bool is_new(struct identities *seen, uint64_t identity)
{
	list_each (known, seen)
		if (*known == identity)
			return false;
	*list_push(seen) = identity;
	return true;
}

static uint64_t measure_tmpfs(const char *path, struct identities *devices)
{
	AUTO_FD int fd = open(path, O_PATH | O_CLOEXEC);
	struct statfs fs;
	struct stat st;

	if (fstat(fd, &st) < 0 || fstatfs(fd, &fs) < 0 || fs.f_type != TMPFS_MAGIC ||
	    !is_new(devices, st.st_dev))
		return 0;
	return (fs.f_blocks - fs.f_bfree) * fs.f_bsize;
}

/* The bytes in the tmpfs mounts of a process that are not among `devices` yet. */
static uint64_t measure_mounts(pid_t pid, struct identities *devices)
{
	AUTO_FREE char *list = format("/proc/%d/mounts", pid);
	FILE *mounts = setmntent(list, "re");
	char line[2 * PATH_MAX];
	struct mntent mount;
	uint64_t bytes = 0;

	while (mounts && getmntent_r(mounts, &mount, line, sizeof(line))) {
		AUTO_FREE char *path = format("/proc/%d/root%s", pid, mount.mnt_dir);

		if (streq(mount.mnt_type, "tmpfs"))
			bytes += measure_tmpfs(path, devices);
	}
	if (mounts)
		endmntent(mounts);
	return bytes;
}

static ino_t namespace_of(pid_t pid)
{
	AUTO_FREE char *path = format("/proc/%d/ns/mnt", pid);
	struct stat st;

	return stat(path, &st) == 0 ? st.st_ino : 0;
}

/* A nested sandbox, such as Codex's, mounts a /tmp of its own, which we cannot bound. */
static void measure_nested_sandboxes(struct census *census)
{
	AUTO(identities) namespaces = { 0 };
	AUTO(identities) devices = { 0 };

	is_new(&namespaces, namespace_of(1));
	list_each (member, census) {
		member->namespace = namespace_of(member->pid);
		if (!member->namespace || !is_new(&namespaces, member->namespace))
			continue;
		/* It may see our own mounts too, of which some are the host's. */
		if (!devices.len)
			measure_mounts(1, &devices);
		member->mounted = measure_mounts(member->pid, &devices);
	}
}

static bool is_job_leader(const struct member *member, const struct member *init)
{
	return member->parent == init->pid && streq(member->name, init->name);
}

void census_measure(struct census *census)
{
	struct member init = { .pid = 1 };
	uint64_t ticks = read_stat(&init);

	list_each (member, census) {
		ticks += read_stat(member);
		if (!is_job_leader(member, &init))
			read_memory(member);
	}
	measure_nested_sandboxes(census);
	census->cpu_time = ticks * 1000 / sysconf(_SC_CLK_TCK);
}

/* Until its exec, the child of a vfork() shows all the memory of its parent as its own. */
void census_refine(struct census *census)
{
	list_each (member, census) {
		AUTO(buffer) text = { 0 };

		if (syscall(SYS_kcmp, member->pid, member->parent, KCMP_VM, 0, 0) == 0) {
			member->memory = member->shared = 0;
		} else if (member->memory && read_about(member->pid, "smaps_rollup", &text)) {
			member->memory = KILOBYTE * (number_after(text.data, "\nPss_Anon:") +
						     number_after(text.data, "\nSwapPss:"));
			member->shared = KILOBYTE * number_after(text.data, "\nPss_Shmem:");
		}
	}
}

/* A file in /tmp may be mapped too, so the two kinds of shared pages are not added up. */
uint64_t census_memory(const struct census *census)
{
	uint64_t own = 0, shared = 0, scratch = 0;
	struct statfs root;

	list_each (member, census) {
		own += member->memory;
		shared += member->shared;
		scratch += member->mounted;
	}
	/* The root is on the same tmpfs as the scratch directories, and cannot be covered. */
	if (statfs("/", &root) == 0)
		scratch += (root.f_blocks - root.f_bfree) * root.f_bsize;
	return own + MAX(shared, scratch);
}

/* Whoever reaps a process inherits its count. A zombie's cannot be read until then. */
uint64_t census_written(const struct census *census)
{
	struct member init = { .pid = 1 };
	struct rusage reaped = { 0 };
	uint64_t bytes = 0;

	read_stat(&init);
	list_each (member, census) {
		AUTO(buffer) text = { 0 };
		struct member closed = *member;

		if (read_about(member->pid, "io", &text)) {
			bytes += number_after(text.data, "\nwrite_bytes:");
			continue;
		}
		read_stat(&closed);
		if (!is_job_leader(&closed, &init) && read_about(member->pid, "cmdline", &text))
			return UINT64_MAX;
	}
	getrusage(RUSAGE_CHILDREN, &reaped);
	return bytes + (uint64_t)reaped.ru_oublock * SECTOR;
}

void census_release(struct census *census)
{
	free(take(census).at);
}
