/*
 * The parent of one command. Without a parent in its own session, the command's process group
 * would be orphaned, and the kernel would ignore Ctrl-Z.
 */
#include "session/sandbox/spawn.h"

#include "sandbox/init/commands.h"
#include "sandbox/init/program.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

struct job_leader {
	int channel;
	int terminal; /* or -1 */
	bool foreground;
	const char *cwd;
	struct strings argv, env;
	pid_t command;
};

static int read_request(struct job_leader *job_leader, struct record *record,
			struct packet *request)
{
	if (record_parse(record, &request->body) < 0 || !record_next(record))
		return -EBADMSG;
	job_leader->cwd = record_get_text(record);
	job_leader->foreground = record_get_number(record);
	if (record_next(record))
		record_get_rest(record, &job_leader->argv);
	if (record_next(record))
		record_get_rest(record, &job_leader->env);
	return record->damaged || !job_leader->argv.len ? -EBADMSG : 0;
}

static int take_streams(struct job_leader *job_leader, const struct packet *request)
{
	if (setsid() < 0)
		return or_errno(-1);
	for (int stream = 0; stream < 3; stream++) {
		if (request->fds[stream] >= 0 && dup2(request->fds[stream], stream) < 0)
			return or_errno(-1);
		if (job_leader->terminal < 0 && isatty(stream))
			job_leader->terminal = fcntl(stream, F_DUPFD_CLOEXEC, 3);
	}
	close_other_fds((int[]){ job_leader->channel, job_leader->terminal, commands_log() }, 3);
	return job_leader->terminal < 0 ? 0 : or_errno(ioctl(job_leader->terminal, TIOCSCTTY, 0));
}

/* NOLINTBEGIN(clang-analyzer-*fork): the child only makes system calls, and reports in `code`. */
static int start_command(struct job_leader *job_leader, const struct program *program,
			 struct error *err)
{
	static volatile int code;
	sigset_t none;

	sigemptyset(&none);
	restore_file_limit();
	job_leader->command = vfork();
	if (job_leader->command == 0) {
		setpgid(0, 0);
		if (job_leader->foreground)
			tcsetpgrp(job_leader->terminal, getpgrp());
		sigprocmask(SIG_SETMASK, &none, NULL);
		execvp(program->path, program->argv.at);
		code = errno;
		_exit(EXIT_CANNOT_RUN);
	}
	if (job_leader->command < 0)
		return fail(err, errno, "cannot start a process in the sandbox");
	return code ? program_failure(job_leader->argv.at[0], code, err) : 0;
}
/* NOLINTEND(clang-analyzer-*fork) */

static int start(struct job_leader *job_leader, struct packet *request, struct error *err)
{
	static char *no_variables[] = { NULL };
	AUTO(program) program = { 0 };
	AUTO(record) record = { 0 };
	int r = read_request(job_leader, &record, request);

	if (r < 0)
		return fail(err, -r, "cannot start a process in the sandbox");
	r = take_streams(job_leader, request);
	if (r < 0)
		return fail(err, -r, "cannot start a process in the sandbox");
	if (chdir(job_leader->cwd) < 0) {
		fail(err, errno, "cannot enter '%s' in the session", quote(job_leader->cwd));
		return hint(
			err,
			"start from a directory that the session has, such as the project's top");
	}
	environ = job_leader->env.at ?: no_variables;
	r = program_find(&program, &job_leader->argv, err);
	if (r < 0)
		return r;
	/* If another program executes it for us, init sees that call. */
	if (program.argv.len == job_leader->argv.len)
		r = commands_admit(program.path, &program.argv, err);
	if (r < 0)
		return r;
	r = start_command(job_leader, &program, err);
	if (r < 0)
		return r;
	/* A pipe must close when the command closes it. */
	for (int stream = 0; stream < 3; stream++)
		close(stream);
	return 0;
}

static void check_command(const struct job_leader *job_leader)
{
	int status, number;

	if (waitpid(job_leader->command, &status, WNOHANG | WUNTRACED) <= 0)
		return;
	if (!WIFSTOPPED(status))
		_exit(shell_status(status));
	number = WSTOPSIG(status);
	if (!job_leader->foreground && (number == SIGTTIN || number == SIGTTOU))
		channel_tell(job_leader->channel, PACKET_WANTS_TERMINAL, 0);
	else
		channel_tell(job_leader->channel, PACKET_SUSPENDED, number);
}

static void send_signal(const struct job_leader *job_leader, int number)
{
	if (kill(-job_leader->command, number) < 0)
		kill(job_leader->command, number);
}

static bool asks_to_end(int64_t number)
{
	return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

static void handle_packet(struct job_leader *job_leader)
{
	AUTO(packet) packet = PACKET();

	if (channel_receive(job_leader->channel, &packet) < 0) {
		send_signal(job_leader, SIGKILL);
		_exit(128 + SIGKILL);
	}
	if (packet.type == PACKET_SIGNAL)
		send_signal(job_leader, packet.value);
	/* As a shell does. A command that the watchdog has paused could not act on these. */
	if (packet.type == PACKET_SIGNAL && asks_to_end(packet.value))
		send_signal(job_leader, SIGCONT);
	if (packet.type == PACKET_FOREGROUND && !job_leader->foreground) {
		job_leader->foreground = true;
		tcsetpgrp(job_leader->terminal, job_leader->command);
		send_signal(job_leader, SIGCONT);
	}
}

/* All signals are blocked, as in init, so only SIGKILL and SIGSTOP have an effect on a job leader.
 */
void job_leader_main(int channel, struct packet *request)
{
	struct job_leader job_leader = { .channel = channel, .terminal = -1 };
	struct pollfd events[] = { { channel, POLLIN, 0 }, { -1, POLLIN, 0 } };
	struct signalfd_siginfo info;
	struct error err = { 0 };
	sigset_t children;

	if (start(&job_leader, request, &err) < 0) {
		channel_send_error(channel, &err);
		_exit(err.status);
	}
	channel_tell(channel, PACKET_DONE, 0);
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	events[1].fd = signalfd(-1, &children, SFD_NONBLOCK);
	while (events[1].fd >= 0) {
		poll(events, ARRAY_SIZE(events), -1);
		if (read(events[1].fd, &info, sizeof(info)) > 0)
			check_command(&job_leader);
		if (events[0].revents)
			handle_packet(&job_leader);
	}
	_exit(EXIT_FAILED);
}
