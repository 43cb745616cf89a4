#include "session/run/sudo.h"

#include "session/ops/packages.h"
#include "session/sandbox/channel.h"
#include "session/sandbox/control.h"
#include "session/sandbox/sudo.h"
#include "session/sandbox/writable-system.h"
#include "session/util/notice.h"
#include "session/util/process.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

struct server {
	const struct workspace *workspace;
	const struct session *session;
	struct system_base base;
	/* Mounting is tried only once, since a second overlay on one layer would break the first.
	 */
	bool tried;
	struct error failure;
};

int sudo_check(const struct settings *settings, struct error *err)
{
	if (settings->sudo)
		return writable_system_check(err);
	refuse(err, EPERM, "the user has turned sudo off for this session");
	return hint(err, "the user can install the package outside the session");
}

static int mount_system(const struct server *server, struct project *project, struct error *err)
{
	AUTO(session) session = { 0 };
	int r;

	r = project_lock_and_recover(project, err);
	if (r < 0)
		return r;
	r = session_open(&session, project, server->session->name, err);
	if (r < 0)
		return r;
	if (!session_tree(&session, SYSTEM_TREE)) {
		r = session_add_tree(&session, TREE_SYSTEM, SYSTEM_TREE, SUDO_DIR "/" SYSTEM_TREE,
				     NULL, NULL, err);
		if (r < 0)
			return r;
		r = session_save(&session, VOLATILE, err);
		if (r < 0)
			return r;
	}
	return writable_system_mount(&server->base, &session, err);
}

/* In a child, which can neither leave the sandbox's namespaces nor keep them alive. */
static int mount_in_child(const struct server *server, struct project *project, struct error *err)
{
	AUTO_FD int ours = -1, theirs = -1;
	AUTO(packet) reply = PACKET();
	int ends[2], r;
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return fail(err, errno, "cannot start a process");
	ours = ends[0];
	theirs = ends[1];
	child = fork();
	if (child < 0)
		return fail(err, errno, "cannot start a process");
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (mount_system(server, project, err) < 0)
			channel_send_error(theirs, err);
		else
			channel_tell(theirs, PACKET_DONE, 0);
		_exit(0);
	}
	close_fd(&theirs);
	r = channel_reply(ours, &reply, err);
	process_wait(child);
	return r;
}

/* Opens the project anew: a lock that we took through the supervisor's descriptor would be its. */
static int prepare(struct server *server, struct error *err)
{
	AUTO(project) project = { 0 };
	int r = sudo_check(server->workspace->settings, err);

	if (r < 0)
		return r;
	r = project_open(&project, &server->workspace->store, server->workspace->root, err);
	if (r < 0)
		return r;
	system_base_release(&server->base);
	r = system_base_open(&server->base, &project, err);
	if (r < 0)
		return r;
	server->tried = true;
	return mount_in_child(server, &project, err);
}

/* Takes the connection over. */
static void answer(struct server *server, int client)
{
	if (!server->tried) {
		error_release(&server->failure);
		server->failure = (struct error){ 0 };
		prepare(server, &server->failure);
	}
	if (server->failure.message)
		channel_send_error(client, &server->failure);
	else
		channel_tell(client, PACKET_DONE, 0);
	close(client);
}

/* It must not keep the supervisor's locks, pipes or terminal open, or get its signals. */
static void detach(const struct server *server, int first_client)
{
	int null = open("/dev/null", O_RDWR);
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	umask(022);
	prctl(PR_SET_NAME, "session-sudo");
	for (int stream = 0; stream < 3; stream++)
		dup2(null, stream);
	close_other_fds((int[]){ server->workspace->store.dir, server->session->dir, first_client },
			3);
}

static _Noreturn void serve(struct server *server, int first_client)
{
	AUTO(error) ended = { 0 };
	struct pollfd listener = { .events = POLLIN };

	detach(server, first_client);
	if (first_client >= 0)
		answer(server, first_client);
	listener.fd = control_sudo_listener(server->session, &ended);
	while (listener.fd >= 0 && poll(&listener, 1, -1) > 0) {
		int client = accept4(listener.fd, NULL, NULL, SOCK_CLOEXEC);

		if (client >= 0)
			answer(server, client);
	}
	_exit(0);
}

static int fork_helper(struct sudo_helper *helper, struct server *server, int first_client,
		       struct error *err)
{
	pid_t supervisor = getpid(), pid = fork();

	if (pid < 0)
		return fail(err, errno, "cannot start a process");
	if (pid == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != supervisor))
		_exit(EXIT_FAILED);
	if (pid == 0)
		serve(server, first_client);
	helper->pid = pid;
	return 0;
}

/* The supervisor is the helper's first client. */
static int restore_system(struct sudo_helper *helper, struct server *server, int channel,
			  struct error *err)
{
	AUTO_FD int ours = -1, theirs = -1;
	AUTO(packet) built = PACKET();
	AUTO(packet) mounted = PACKET();
	int ends[2], r;

	/* If init could not build the sandbox, only this channel says so. */
	r = channel_ask(channel, &PACKET(.type = PACKET_JOIN), &built, err);
	if (r < 0)
		return r;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return fail(err, errno, "cannot start a process");
	ours = ends[0];
	theirs = ends[1];
	r = fork_helper(helper, server, theirs, err);
	if (r < 0)
		return r;
	close_fd(&theirs);
	if (channel_reply(ours, &mounted, err) < 0)
		return wrap(err, "cannot restore the system of '%s'", server->session->name);
	return 0;
}

int sudo_helper_start(struct sudo_helper *helper, const struct workspace *workspace,
		      const struct session *session, int channel, struct error *err)
{
	struct server server = { workspace, session, SYSTEM_BASE_INIT };
	AUTO(error) refusal = { 0 };

	if (session_has_system(session)) {
		if (sudo_check(workspace->settings, &refusal) == 0)
			return restore_system(helper, &server, channel, err);
		say("'%s' runs without the changes to its system: %s", session->name,
		    refusal.message);
	}
	return fork_helper(helper, &server, -1, err);
}

void sudo_helper_release(struct sudo_helper *helper)
{
	if (!helper->pid)
		return;
	kill(helper->pid, SIGKILL);
	waitpid(take(&helper->pid), NULL, WNOHANG);
}
