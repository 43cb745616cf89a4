#include "sandbox/init/seccomp-notify.h"

#include "sandbox/init/dir-copy-up.h"
#include "session/sandbox/privileges.h"
#include "session/sandbox/rootfs.h"
#include "session/util/links.h"
#include "session/util/text.h"

#include <limits.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#define MAX_MISSING 100000

/* Since Linux 6.6: the caller and our thread hand the processor straight to each other. */
#define NOTIFY_SET_FLAGS SECCOMP_IOW(4, __u64)
#define NOTIFY_SYNC_WAKE_UP 1UL

static struct {
	int listener;
	sem_t installed;
	pthread_mutex_t busy;
	struct strings missing;
} notifier = { .busy = PTHREAD_MUTEX_INITIALIZER };

/* A file as a call names it. */
struct operand {
	char path[PATH_MAX];
	char start[64]; /* where the caller's lookup starts, as a path for us */
};

static bool read_operand(struct operand *operand, const struct seccomp_notif *call,
			 struct argument argument)
{
	int start = argument.dir < 0 ? AT_FDCWD : (int)call->data.args[argument.dir];
	struct iovec ours = { operand->path, PATH_MAX };
	struct iovec theirs = { (void *)(uintptr_t)call->data.args[argument.path], PATH_MAX };
	ssize_t len = process_vm_readv(call->pid, &ours, 1, &theirs, 1, 0);

	if (len <= 0 || !memchr(operand->path, '\0', len) || !*operand->path)
		return false;
	if (*operand->path == '/' || start == AT_FDCWD)
		snprintf(operand->start, sizeof(operand->start), "/proc/%u/%s", call->pid,
			 *operand->path == '/' ? "root" : "cwd");
	else
		snprintf(operand->start, sizeof(operand->start), "/proc/%u/fd/%d", call->pid,
			 start);
	return true;
}

/* No link in /proc is followed: "self" would be init, with descriptors that the agent lacks. */
static int open_as_caller(const struct operand *operand, const char *path)
{
	AUTO_FD int start = open(operand->start, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = RESOLVE_NO_MAGICLINKS | (*operand->path == '/' ? RESOLVE_IN_ROOT : 0),
	};

	return or_errno(syscall(SYS_openat2, start, *path ? path : ".", &how, sizeof(how)));
}

static int open_parent(struct operand *operand)
{
	AUTO_FREE char *parent = NULL;

	for (size_t len = strlen(operand->path); len > 1 && operand->path[len - 1] == '/';)
		operand->path[--len] = '\0';
	parent = path_parent(operand->path);
	return open_as_caller(operand, parent);
}

static bool same_mount(int a, int b)
{
	uint64_t first, second;

	return mount_id(a, &first) == 0 && mount_id(b, &second) == 0 && first == second;
}

/* A move to another mount fails whatever we do, so nothing is copied up for it. */
static void prepare_rename(const struct seccomp_notif *call, struct argument from,
			   struct argument to)
{
	AUTO_FD int parent = -1, destination = -1;
	struct operand source, target;
	struct statfs fs;
	struct stat st;

	if (!read_operand(&source, call, from))
		return;
	parent = open_parent(&source);
	if (fstatat(parent, path_name(source.path), &st, AT_SYMLINK_NOFOLLOW) < 0 ||
	    !S_ISDIR(st.st_mode) || fstatfs(parent, &fs) < 0 ||
	    fs.f_type != OVERLAYFS_SUPER_MAGIC || !read_operand(&target, call, to))
		return;
	destination = open_parent(&target);
	if (!same_mount(parent, destination))
		return;
	seccomp_notify_lock();
	dir_copy_up(parent, path_name(source.path));
	seccomp_notify_unlock();
}

/* Notes where the path ends by the sandbox's symlinks, since that is the place to be shown. */
static void note_lookup(const struct operand *operand)
{
	AUTO_FD int found = open_as_caller(operand, operand->path);
	AUTO_FREE char *path = NULL;
	AUTO(strings) steps = { 0 };
	char start[PATH_MAX] = "";

	if (found != -ENOENT || readlink(operand->start, start, sizeof(start) - 1) < 0)
		return;
	path = format("%s/%s", start, operand->path);
	links_trace(path, &steps);
	seccomp_notify_lock();
	if (notifier.missing.len < MAX_MISSING)
		strings_add(&notifier.missing, steps.at[steps.len - 1]);
	/* Repeats are dropped whenever the list is about to grow. */
	if (notifier.missing.len + 2 == notifier.missing.capacity)
		strings_sort(&notifier.missing);
	seccomp_notify_unlock();
}

static void handle(const struct seccomp_notif *call)
{
	const struct notified_call *known = privileges_reported_call(call->data.nr);
	struct operand operand;

	if (known && call_renames(known)) {
		prepare_rename(call, known->file, known->new_name);
		if (call->data.nr == SYS_renameat2 && call->data.args[4] & RENAME_EXCHANGE)
			prepare_rename(call, known->new_name, known->file);
	} else if (known && read_operand(&operand, call, known->file)) {
		note_lookup(&operand);
	}
}

static void *run_notifier(UNUSED void *nothing)
{
	TEMP_FAILURE_RETRY(sem_wait(&notifier.installed));
	while (notifier.listener >= 0) {
		struct seccomp_notif call = { 0 };
		struct seccomp_notif_resp answer = { .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };

		if (ioctl(notifier.listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
			continue;
		handle(&call);
		answer.id = call.id;
		ioctl(notifier.listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
	}
	return NULL;
}

/* The thread starts first, so that the filter is not on it, and its own calls go through. */
int seccomp_notify_start(enum seccomp_notify seccomp_notify, struct error *err)
{
	pthread_t thread;
	int r;

	if (seccomp_notify == NOTIFY_NOTHING)
		return 0;
	sem_init(&notifier.installed, 0, 0);
	r = pthread_create(&thread, NULL, run_notifier, NULL);
	if (r != 0)
		return fail(err, r, "cannot watch the sandbox's system calls");
	r = notifier.listener = privileges_report(seccomp_notify);
	if (r >= 0)
		ioctl(notifier.listener, NOTIFY_SET_FLAGS, NOTIFY_SYNC_WAKE_UP);
	sem_post(&notifier.installed);
	if (r == -EBUSY && seccomp_notify == NOTIFY_LOOKUPS)
		return refuse(err, EBUSY,
			      "cannot trace: an outer sandbox watches system calls already");
	return r < 0 && r != -EBUSY ? fail(err, -r, "cannot watch the sandbox's system calls") : 0;
}

void seccomp_notify_lock(void)
{
	pthread_mutex_lock(&notifier.busy);
}

void seccomp_notify_unlock(void)
{
	pthread_mutex_unlock(&notifier.busy);
}

void seccomp_notify_write_missing(struct buffer *out)
{
	if (!notifier.missing.len)
		return;
	record_row(out, "missing");
	list_each (path, &notifier.missing)
		record_text(out, *path);
	record_end(out);
}
