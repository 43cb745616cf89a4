#include "sandbox/init/seccomp-notify.h"

#include "sandbox/init/commands.h"
#include "sandbox/init/rename.h"
#include "sandbox/init/watchdog.h"
#include "session/sandbox/privileges.h"
#include "session/util/links.h"
#include "session/util/text.h"

#include <limits.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#define MAX_MISSING 100000

/* Since Linux 6.6: the caller and our thread hand the processor straight to each other. */
#define NOTIFY_SET_FLAGS SECCOMP_IOW(4, __u64)
#define NOTIFY_SYNC_WAKE_UP 1UL

static struct {
	int listener;
	enum seccomp_notify kinds;
	sem_t installed;
	pthread_mutex_t busy;
	pthread_mutex_t lists; /* guards the two below, and is never held for long */
	LIST(pid_t) held;
	struct strings missing;
} notifier = { .busy = PTHREAD_MUTEX_INITIALIZER, .lists = PTHREAD_MUTEX_INITIALIZER };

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

/* With a result of 0, the kernel goes on with the call. */
static void answer(const struct seccomp_notif *call, int result)
{
	struct seccomp_notif_resp response = {
		.id = call->id,
		.error = result,
		.flags = result < 0 ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE,
	};

	ioctl(notifier.listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static void hold(pid_t thread)
{
	pthread_mutex_lock(&notifier.lists);
	*list_push(&notifier.held) = thread;
	pthread_mutex_unlock(&notifier.lists);
}

static void unhold(pid_t thread)
{
	pthread_mutex_lock(&notifier.lists);
	for (size_t i = 0; i < notifier.held.len; i++) {
		if (notifier.held.at[i] == thread) {
			notifier.held.at[i] = notifier.held.at[--notifier.held.len];
			break;
		}
	}
	pthread_mutex_unlock(&notifier.lists);
}

static unsigned int rename_flags(const struct seccomp_notif *call)
{
	return call->data.nr == SYS_renameat2 ? call->data.args[4] : 0;
}

/* The name points into `operand`. Close the parent. */
static struct rename_side open_side(struct operand *operand, const struct seccomp_notif *call,
				    struct argument argument)
{
	struct rename_side side = { -1, "" };

	if (read_operand(operand, call, argument)) {
		side.parent = open_parent(operand);
		side.name = path_name(operand->path);
	}
	return side;
}

static bool is_directory(const struct seccomp_notif *call, struct argument argument)
{
	struct operand operand;
	struct rename_side side = open_side(&operand, call, argument);
	bool found = rename_may_need_copy_up(side);

	close_fd(&side.parent);
	return found;
}

/* Takes the call over. It is answered under the lock, so that a pause never misses its thread. */
static void *prepare_rename(void *argument)
{
	AUTO_FREE struct seccomp_notif *call = argument;
	const struct notified_call *known = privileges_reported_call(call->data.nr);
	struct operand source, target;
	struct rename_side from, to;
	int r = 0;

	seccomp_notify_lock();
	from = open_side(&source, call, known->file);
	to = open_side(&target, call, known->new_name);
	/* While we waited, the caller may have gone, and another got its id. */
	if (ioctl(notifier.listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0)
		r = rename_prepare(from, to, rename_flags(call));
	close_fd(&from.parent);
	close_fd(&to.parent);
	unhold(call->pid);
	answer(call, r);
	seccomp_notify_unlock();
	return NULL;
}

/*
 * Until we receive a call, any signal makes it fail with EINTR. So the thread that receives never
 * waits, and a copy, which can take seconds, gets a thread of its own.
 */
static void prepare_rename_in_background(const struct seccomp_notif *call)
{
	struct seccomp_notif *copy = xcalloc(1, sizeof(*copy));
	pthread_t thread;

	*copy = *call;
	hold(call->pid);
	if (pthread_create(&thread, NULL, prepare_rename, copy) == 0)
		pthread_detach(thread);
	else
		prepare_rename(copy);
}

static bool renames_directory(const struct seccomp_notif *call, const struct notified_call *known)
{
	return is_directory(call, known->file) ||
	       (rename_flags(call) & RENAME_EXCHANGE && is_directory(call, known->new_name));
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
	pthread_mutex_lock(&notifier.lists);
	if (notifier.missing.len < MAX_MISSING)
		strings_add(&notifier.missing, steps.at[steps.len - 1]);
	/* Repeats are dropped whenever the list is about to grow. */
	if (notifier.missing.len + 2 == notifier.missing.capacity)
		strings_sort(&notifier.missing);
	pthread_mutex_unlock(&notifier.lists);
}

static int observe_command(const struct seccomp_notif *call, const struct notified_call *known)
{
	struct operand operand;
	AUTO_FD int found = -1;

	if (!read_operand(&operand, call, known->file))
		return commands_observe_pathless(call);
	found = open_as_caller(&operand, operand.path);
	return commands_observe(call, operand.path, found);
}

static void handle(const struct seccomp_notif *call)
{
	const struct notified_call *known = privileges_reported_call(call->data.nr);
	enum seccomp_notify kinds = known ? known->kinds & notifier.kinds : NOTIFY_NOTHING;
	struct operand operand;

	if (call->data.nr == SYS_fallocate) {
		answer(call, watchdog_admit_allocation(call));
		return;
	}
	if (kinds & NOTIFY_RENAMES && renames_directory(call, known)) {
		prepare_rename_in_background(call);
		return;
	}
	if (kinds & NOTIFY_LOOKUPS && read_operand(&operand, call, known->file))
		note_lookup(&operand);
	answer(call, kinds & NOTIFY_COMMANDS ? observe_command(call, known) : 0);
}

static void *run_notifier(UNUSED void *nothing)
{
	TEMP_FAILURE_RETRY(sem_wait(&notifier.installed));
	while (notifier.listener >= 0) {
		struct seccomp_notif call = { 0 };

		if (ioctl(notifier.listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
			continue;
		privileges_make_native(&call.data);
		handle(&call);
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
	notifier.kinds = seccomp_notify;
	sem_init(&notifier.installed, 0, 0);
	r = pthread_create(&thread, NULL, run_notifier, NULL);
	if (r != 0)
		return fail(err, r, "cannot watch the sandbox's system calls");
	r = notifier.listener = privileges_report(seccomp_notify);
	if (r >= 0)
		ioctl(notifier.listener, NOTIFY_SET_FLAGS, NOTIFY_SYNC_WAKE_UP);
	sem_post(&notifier.installed);
	if (r == -EBUSY && seccomp_notify & NOTIFY_LOOKUPS)
		return refuse(err, EBUSY,
			      "cannot trace: an outer sandbox watches system calls already");
	if (r == -EBUSY)
		return commands_give_up(err);
	return r < 0 ? fail(err, -r, "cannot watch the sandbox's system calls") : 0;
}

void seccomp_notify_lock(void)
{
	pthread_mutex_lock(&notifier.busy);
}

void seccomp_notify_unlock(void)
{
	pthread_mutex_unlock(&notifier.busy);
}

bool seccomp_notify_holds(pid_t thread)
{
	bool found = false;

	pthread_mutex_lock(&notifier.lists);
	list_each (held, &notifier.held)
		found |= *held == thread;
	pthread_mutex_unlock(&notifier.lists);
	return found;
}

void seccomp_notify_write_missing(struct buffer *out)
{
	pthread_mutex_lock(&notifier.lists);
	if (notifier.missing.len) {
		record_row(out, "missing");
		list_each (path, &notifier.missing)
			record_text(out, *path);
		record_end(out);
	}
	pthread_mutex_unlock(&notifier.lists);
}
