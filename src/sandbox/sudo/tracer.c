/*
 * The tracer of `sudo`. The kernel allows one seccomp listener, whose filter would be on every
 * process of every session, and a preloaded library would miss static programs. So this uses
 * ptrace, and a filter that stops only the calls in calls.c.
 *
 * The tracer is no parent of the command. The command takes the place of `sudo`, with its terminal,
 * signals and exit status, and the tracer stays for as long as any daemon that the command started.
 */
#include "session/sandbox/sudo.h"

#include "sandbox/sudo/calls.h"
#include "session/util/library.h"
#include "session/util/process.h"
#include "sonames.h"

#include <elf.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

/* Where a call's result is among the general registers. */
#if defined(__x86_64__)
#define RESULT_REGISTER (int)(offsetof(struct user_regs_struct, rax) / sizeof(long))
#elif defined(__aarch64__)
#define RESULT_REGISTER 0
#else
#define RESULT_REGISTER (-1)
#endif

#define OPTIONS                                                               \
	(PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | \
	 PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL)

struct tracer {
	struct identity user;
	LIST(struct call) pending; /* the calls that the kernel is carrying out */
};

/* Removes the pending call of that thread, and returns it. Without one, `known` is NULL. */
static struct call take_pending(struct tracer *tracer, pid_t pid)
{
	list_each (call, &tracer->pending) {
		struct call found = *call;

		if (call->pid == pid) {
			*call = tracer->pending.at[--tracer->pending.len];
			return found;
		}
	}
	return (struct call){ 0 };
}

/* Returns whether we want to see the call's end. */
static bool enter_call(struct tracer *tracer, pid_t pid)
{
	struct call call = { .pid = pid, .user = tracer->user };
	struct __ptrace_syscall_info info;

	if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(info), &info) < 0 ||
	    info.seccomp.ret_data >= traced_call_count)
		return false;
	call.known = &traced_calls[info.seccomp.ret_data];
	for (size_t i = 0; i < ARRAY_SIZE(call.args); i++)
		call.args[i] = info.seccomp.args[i];
	call_prepare(&call);
	if (call.known->correct)
		*list_push(&tracer->pending) = call;
	return call.known->correct;
}

static void leave_call(const struct call *call)
{
	long registers[64], *result = registers + RESULT_REGISTER, corrected;
	struct iovec set = { registers, sizeof(registers) };

	if (!call->known || ptrace(PTRACE_GETREGSET, call->pid, NT_PRSTATUS, &set) < 0)
		return;
	corrected = call->known->correct(call, *result);
	if (corrected == *result)
		return;
	*result = corrected;
	ptrace(PTRACE_SETREGSET, call->pid, NT_PRSTATUS, &set);
}

static void handle_stop(struct tracer *tracer, pid_t pid, int status)
{
	struct call call = take_pending(tracer, pid);
	long number = WSTOPSIG(status), event = status >> 16;

	if (!WIFSTOPPED(status))
		return;
	if (event == PTRACE_EVENT_SECCOMP) {
		ptrace(enter_call(tracer, pid) ? PTRACE_SYSCALL : PTRACE_CONT, pid, 0L, 0L);
	} else if (number == (SIGTRAP | 0x80)) {
		leave_call(&call);
		ptrace(PTRACE_CONT, pid, 0L, 0L);
	} else if (event == PTRACE_EVENT_STOP && number != SIGTRAP) {
		/* As after Ctrl-Z: it stays stopped until it gets SIGCONT. */
		ptrace(PTRACE_LISTEN, pid, 0L, 0L);
	} else {
		ptrace(PTRACE_CONT, pid, 0L, event ? 0L : number);
	}
}

/* Writes the result of attaching to `report`. Holds no terminal, pipe or directory open. */
static _Noreturn void tracer_main(pid_t command, struct identity user, int report)
{
	struct tracer tracer = { user };
	int r = or_errno(ptrace(PTRACE_SEIZE, command, 0L, (long)OPTIONS)), status;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_NAME, "sudo-tracer");
	setsid();
	if (write_all(report, &r, sizeof(r)) < 0 || chdir("/") < 0)
		_exit(EXIT_FAILED);
	close_other_fds(NULL, 0);
	for (int stream = 0; stream < 3; stream++)
		close(stream);
	for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;)
		handle_stop(&tracer, pid, status);
	_exit(0);
}

static int start_tracer(struct identity user)
{
	AUTO_FD int ours = -1, theirs = -1;
	pid_t command = getpid(), child;
	int ends[2], r = -ECHILD;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return or_errno(-1);
	ours = ends[0];
	theirs = ends[1];
	child = fork();
	if (child < 0)
		return or_errno(-1);
	if (child == 0 && fork() == 0)
		tracer_main(command, user, theirs);
	if (child == 0)
		_exit(0);
	close_fd(&theirs);
	process_wait(child);
	return TEMP_FAILURE_RETRY(read(ours, &r, sizeof(r))) < 0 ? or_errno(-1) : r;
}

#define FUNCTIONS(each)                                                                     \
	each(seccomp_init) each(seccomp_attr_set) each(seccomp_rule_add) each(seccomp_load) \
		each(seccomp_release) each(seccomp_syscall_resolve_name)
#define SYMBOL(name) { #name, (void **)&library.name },

/* Every other filter is made when we are built, so only sudo loads libseccomp. */
static struct {
	FUNCTIONS(FUNCTION_POINTER)
} library;

static const struct symbol symbols[] = { FUNCTIONS(SYMBOL) };

static int add_rules(scmp_filter_ctx filter, size_t index)
{
	const struct traced_call *call = &traced_calls[index];
	int number = library.seccomp_syscall_resolve_name(call->name), r = 0;

	if (!call->mask)
		return library.seccomp_rule_add(filter, SCMP_ACT_TRACE(index), number, 0);
	for (unsigned int bit = 1; r == 0 && bit <= call->mask; bit <<= 1)
		if (call->mask & bit)
			r = library.seccomp_rule_add(
				filter, SCMP_ACT_TRACE(index), number, 1,
				SCMP_CMP(call->operand, SCMP_CMP_MASKED_EQ, bit, bit));
	return r;
}

/* The filter confines nothing, so calls of other architectures are simply allowed. */
static int install_filter(void)
{
	scmp_filter_ctx filter = library.seccomp_init(SCMP_ACT_ALLOW);
	int r = library.seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);

	library.seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
	for (size_t i = 0; r == 0 && i < traced_call_count; i++)
		r = add_rules(filter, i);
	if (r == 0)
		r = library.seccomp_load(filter);
	library.seccomp_release(filter);
	return r;
}

/*
 * Root without capabilities may not map itself into a namespace, and need not. The tracer then has
 * no capability over us, so Yama must be told to allow it.
 */
static int become_root(struct identity user, struct error *err)
{
	int r;

	if (user.uid == 0) {
		prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
		return 0;
	}
	r = namespaces_enter(CLONE_NEWUSER, err);
	if (r < 0)
		return r;
	return namespaces_map_as((struct identity){ 0 }, user, err);
}

static int begin_pretence(struct error *err)
{
	struct identity user = { geteuid(), getegid() };
	int r;

	if (RESULT_REGISTER < 0)
		return refuse(err, ENOSYS, "a session has sudo only on x86-64 and arm64");
	r = library_load(SONAME_libseccomp, symbols, ARRAY_SIZE(symbols), err);
	if (r < 0)
		return r;
	r = become_root(user, err);
	if (r < 0)
		return r;
	r = start_tracer(user);
	if (r < 0) {
		fail(err, -r, "cannot trace the command");
		return hint(err, "sudo needs ptrace, so it cannot run under a debugger, "
				 "or where kernel.yama.ptrace_scope is 3");
	}
	r = install_filter();
	return r < 0 ? fail(err, -r, "cannot install the seccomp filter") : 0;
}

int sudo_pretend(uid_t uid, gid_t gid, struct error *err)
{
	struct ids present;
	/* Under sudo already, only the ids change. */
	int r = ids_get(0, ID_USER, &present) ? 0 : begin_pretence(err);

	if (r < 0)
		return r;
	r = ids_set(0, ID_USER, (struct ids){ uid, uid, uid });
	if (r == 0)
		r = ids_set(0, ID_GROUP, (struct ids){ gid, gid, gid });
	return r < 0 ? fail(err, -r, "sudo needs 'ulimit -Hx' and 'ulimit -Hm' to be unlimited")
		     : 0;
}
