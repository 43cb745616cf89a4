/* Init's main loop, once the sandbox is built: it answers requests and reaps processes. */
#include "sandbox/init/init.h"

#include "sandbox/init/commands.h"
#include "sandbox/init/pause.h"
#include "sandbox/init/seccomp-notify.h"
#include "sandbox/init/watchdog.h"
#include "session/sandbox/spawn.h"
#include "session/util/process.h"
#include "session/util/units.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* From SIGTERM to SIGKILL, in milliseconds. */
#define GRACE_MS 5000

enum role {
	ROLE_NEW,
	ROLE_JOINED,  /* is about to ask for a command or a host view */
	ROLE_COMMAND, /* its job leader reads the channel */
	ROLE_HOST_VIEW,
	ROLE_PAUSER,
};

struct client {
	int channel; /* -1 once it has left */
	enum role role;
	pid_t job_leader;
};

struct server {
	const struct service *service;
	int signals, sudo;
	LIST(struct client) clients; /* the supervisor first */
	struct stopped_processes stopped;
	int64_t deadline; /* of the timeout or of the grace, in milliseconds; 0 for none */
	bool stopping, stopped_by_user, timed_out, grace_expired;
	bool finished;	/* the supervisor's command has ended, with `status` */
	bool abandoned; /* the supervisor has closed its channel */
	int status;
};

static int64_t now(void)
{
	return clock_now(CLOCK_MONOTONIC) / 1000000;
}

static bool has_client(const struct server *server, enum role role)
{
	list_each (client, &server->clients)
		if (client->channel >= 0 && client->role == role)
			return true;
	return false;
}

static void drop_client(struct server *server, struct client *client)
{
	close_fd(&client->channel);
	if (client->role == ROLE_PAUSER && !has_client(server, ROLE_PAUSER)) {
		resume_processes(&server->stopped);
		seccomp_notify_unlock();
	}
}

/* The session must count as running while such a client uses its files. */
static bool has_joined_clients(const struct server *server)
{
	list_each (client, &server->clients)
		if (client != server->clients.at && client->channel >= 0 &&
		    client->role != ROLE_NEW && client->role != ROLE_PAUSER)
			return true;
	return false;
}

static struct client *client_of(const struct server *server, pid_t job_leader)
{
	list_each (client, &server->clients)
		if (client->job_leader == job_leader && client->role == ROLE_COMMAND)
			return client;
	return NULL;
}

static void report_exit(struct server *server, struct client *client, int status)
{
	if (!client || client == server->clients.at)
		return;
	channel_tell(client->channel, PACKET_EXITED, status);
	drop_client(server, client);
}

static void kill_all(struct server *server)
{
	int status;

	watchdog_finish();
	/* One signal is enough: no fork() succeeds in a process that has it pending. */
	kill(-1, SIGKILL);
	for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;)
		report_exit(server, client_of(server, pid), shell_status(status));
}

static void finish(struct server *server, int status)
{
	if (server->finished)
		return;
	server->finished = true;
	server->status = server->timed_out ? EXIT_TIMEOUT : status;
	server->clients.at[0].role = ROLE_NEW;
	if (!server->service->shared)
		kill_all(server);
	if (server->stopping)
		return;
	server->deadline = 0;
	if (has_joined_clients(server))
		channel_tell(server->clients.at[0].channel, PACKET_LINGERING, 0);
}

static void begin_stop(struct server *server)
{
	if (server->stopping)
		return;
	server->stopping = true;
	server->deadline = now() + GRACE_MS;
	list_each (client, &server->clients)
		if (client->role == ROLE_HOST_VIEW)
			channel_tell(client->channel, PACKET_STOP, 0);
	kill(-1, SIGTERM);
	if (!has_client(server, ROLE_PAUSER))
		kill(-1, SIGCONT);
	if (server->clients.at[0].role != ROLE_COMMAND)
		finish(server, 128 + SIGTERM);
}

/* If a rename has paused the sandbox, the job leader must not wake before its children. */
static void continue_job_leader(pid_t pid)
{
	seccomp_notify_lock();
	kill(pid, SIGCONT);
	seccomp_notify_unlock();
}

static void reap(struct server *server)
{
	struct signalfd_siginfo info;
	int status;

	while (read(server->signals, &info, sizeof(info)) > 0)
		continue;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0;) {
		struct client *client = client_of(server, pid);

		/* An agent that stopped its job leader would be deaf to the user's signals. */
		if (client && WIFSTOPPED(status) && !has_client(server, ROLE_PAUSER))
			continue_job_leader(pid);
		if (WIFSTOPPED(status))
			continue;
		if (client && client == server->clients.at)
			finish(server, shell_status(status));
		report_exit(server, client, shell_status(status));
	}
}

static int open_terminal(const struct client *client, struct error *err)
{
	AUTO_FD int master = open("/dev/pts/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);

	if (master < 0 || unlockpt(master) < 0)
		return fail(err, errno, "cannot make a terminal in the sandbox");
	channel_send(client->channel, &PACKET(.type = PACKET_DONE, .fds[0] = master));
	return 0;
}

static int spawn(struct server *server, struct client *client, struct packet *request,
		 struct error *err)
{
	commands_learn_secrets(request);
	client->job_leader = watchdog_fork();
	if (client->job_leader == 0)
		job_leader_main(client->channel, request);
	if (client->job_leader < 0)
		return fail(err, errno, "cannot start a process in the sandbox");
	client->role = ROLE_COMMAND;
	if (request->value)
		server->deadline = now() + request->value;
	return 0;
}

static int pause_all(struct server *server, struct client *client, struct error *err)
{
	int r;

	if (!has_client(server, ROLE_PAUSER))
		seccomp_notify_lock();
	client->role = ROLE_PAUSER;
	r = pause_processes(&server->stopped, err);
	if (r < 0)
		return r;
	channel_tell(client->channel, PACKET_DONE, 0);
	return 0;
}

static int send_host_view(const struct server *server, struct client *client, struct error *err)
{
	AUTO(packet) reply = PACKET(.type = PACKET_DONE);

	reply.fds[0] = open("/proc/self/ns/user", O_RDONLY | O_CLOEXEC);
	reply.fds[1] = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	if (server->service->project >= 0)
		reply.fds[2] = dup(server->service->project);
	if (reply.fds[0] < 0 || reply.fds[1] < 0)
		return fail(err, errno, "cannot open the sandbox's namespaces");
	client->role = ROLE_HOST_VIEW;
	channel_send(client->channel, &reply);
	return 0;
}

/* Such a packet can arrive just after the job leader has gone. */
static bool is_for_job_leader(const struct packet *packet)
{
	return packet->type == PACKET_SIGNAL || packet->type == PACKET_FOREGROUND;
}

static bool may_ask(const struct client *client)
{
	return client->role == ROLE_NEW || client->role == ROLE_JOINED;
}

static int answer(struct server *server, struct client *client, struct packet *request,
		  struct error *err)
{
	if (server->stopping && request->type != PACKET_STOP && request->type != PACKET_PAUSE &&
	    !is_for_job_leader(request))
		return refuse(err, EPIPE, "the session is stopping");
	switch (request->type) {
	case PACKET_JOIN:
		client->role = ROLE_JOINED;
		channel_tell(client->channel, PACKET_DONE, 0);
		return 0;
	case PACKET_TERMINAL:
		return open_terminal(client, err);
	case PACKET_SPAWN:
		return spawn(server, client, request, err);
	case PACKET_PAUSE:
		return pause_all(server, client, err);
	case PACKET_HOST_VIEW:
		return send_host_view(server, client, err);
	case PACKET_SUDO_LISTENER:
		channel_send(client->channel, &PACKET(.type = PACKET_DONE, .fds[0] = server->sudo));
		close_fd(&server->sudo);
		return 0;
	case PACKET_STOP:
		server->stopped_by_user |= !server->stopping && !server->finished;
		begin_stop(server);
		channel_tell(client->channel, PACKET_DONE, 0);
		return 0;
	default:
		return is_for_job_leader(request)
			       ? 0
			       : refuse(err, EPROTO, "the session was started by another version");
	}
}

static void handle_client(struct server *server, struct client *client)
{
	AUTO(packet) request = PACKET();
	AUTO(error) err = { 0 };

	if (may_ask(client) && channel_receive(client->channel, &request) == 0) {
		if (answer(server, client, &request, &err) < 0)
			channel_send_error(client->channel, &err);
	} else if (client == server->clients.at) {
		server->abandoned = true;
		finish(server, 128 + SIGKILL);
	} else {
		drop_client(server, client);
	}
}

static void accept_client(struct server *server)
{
	int channel = accept4(server->service->listener, NULL, NULL, SOCK_CLOEXEC);
	struct client *vacant = NULL;

	list_each (client, &server->clients)
		if (client->channel < 0)
			vacant = client;
	if (channel >= 0)
		*(vacant ?: list_push(&server->clients)) = (struct client){ .channel = channel };
}

static void check_deadline(struct server *server)
{
	if (!server->deadline || now() < server->deadline)
		return;
	if (server->stopping) {
		server->grace_expired = true;
		finish(server, 128 + SIGKILL);
		return;
	}
	server->timed_out = true;
	begin_stop(server);
}

/* The timeout for poll(). */
static int time_left(const struct server *server)
{
	int64_t left = server->deadline - now();

	if (!server->deadline)
		return -1;
	if (left < 0)
		return 0;
	return left > INT_MAX ? INT_MAX : (int)left;
}

static void serve_once(struct server *server)
{
	size_t count = server->clients.len;
	AUTO_FREE struct pollfd *events = xcalloc(count + 2, sizeof(*events));
	bool paused = has_client(server, ROLE_PAUSER);

	/* During a pause, a client that asks for a new process must wait. */
	for (size_t i = 0; i < count; i++) {
		const struct client *client = &server->clients.at[i];
		bool readable = may_ask(client) && !paused;

		events[i] =
			(struct pollfd){ client->channel, POLLRDHUP | (readable ? POLLIN : 0), 0 };
	}
	if (server->abandoned)
		events[0].fd = -1;
	events[count] = (struct pollfd){ server->signals, POLLIN, 0 };
	events[count + 1] = (struct pollfd){ server->service->listener, POLLIN, 0 };
	poll(events, count + 2, time_left(server));
	if (events[count].revents)
		reap(server);
	for (size_t i = 0; i < count; i++)
		if (events[i].revents && server->clients.at[i].channel >= 0)
			handle_client(server, &server->clients.at[i]);
	if (events[count + 1].revents)
		accept_client(server);
	check_deadline(server);
}

static void shut_down(struct server *server)
{
	AUTO(packet) last = PACKET(.type = PACKET_EXITED, .value = server->status);

	kill_all(server);
	if (!has_client(server, ROLE_PAUSER))
		seccomp_notify_lock();
	seccomp_notify_write_missing(&last.body);
	if (server->service->listener >= 0)
		close(server->service->listener);
	if (server->timed_out)
		channel_tell(server->clients.at[0].channel, PACKET_TIMED_OUT, 0);
	if (server->stopped_by_user)
		channel_tell(server->clients.at[0].channel, PACKET_STOPPED, 0);
	channel_send(server->clients.at[0].channel, &last);
	shutdown(server->clients.at[0].channel, SHUT_RDWR);
}

void init_serve(const struct service *service)
{
	struct server server = { service, .sudo = service->sudo, .status = EXIT_FAILED };
	sigset_t children;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	server.signals = signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC);
	list_push(&server.clients)->channel = service->supervisor;
	while (server.signals >= 0 &&
	       (!server.finished || (has_joined_clients(&server) && !server.grace_expired)))
		serve_once(&server);
	shut_down(&server);
}
