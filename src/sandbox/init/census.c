#include "sandbox/init/census.h"

#include "session/fs/access.h"
#include "session/util/text.h"

#include <linux/kcmp.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#define KILOBYTE 1024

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

void census_measure(struct census *census)
{
	struct member init = { .pid = 1 };
	uint64_t ticks = read_stat(&init);

	list_each (member, census) {
		ticks += read_stat(member);
		if (member->parent != init.pid || !streq(member->name, init.name))
			read_memory(member);
	}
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
	struct statvfs root;

	list_each (member, census) {
		own += member->memory;
		shared += member->shared;
	}
	/* The root is on the same tmpfs as the scratch directories, and cannot be covered. */
	if (statvfs("/", &root) == 0)
		scratch = (root.f_blocks - root.f_bfree) * root.f_frsize;
	return own + MAX(shared, scratch);
}

void census_release(struct census *census)
{
	free(take(census).at);
}
