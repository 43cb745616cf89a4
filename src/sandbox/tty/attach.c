#include "session/sandbox/attach.h"

#include "sandbox/tty/modes.h"
#include "sandbox/tty/protocol.h"
#include "session/sandbox/activity.h"
#include "session/sandbox/terminal.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

/* How long we wait for the supervisor to reset the terminal, once a signal has told us to end. */
#define LEAVE_MS 1000

struct client {
	const struct session *session;
	char detach_key;
	int link;
	int fatal_signal;
	struct attach_message last; /* from the supervisor */
};

bool attach_is_possible(const struct session *session)
{
	return session_is_running(session) && faccessat(session->dir, ATTACH_SOCKET, F_OK, 0) == 0;
}

void attach_remove_files(int dir)
{
	unlinkat(dir, ATTACH_SOCKET, 0);
	unlinkat(dir, ACTIVITY_FILE, 0);
}

static int refuse_absent(const struct session *session, struct error *err)
{
	if (!session_is_running(session)) {
		refuse(err, ESRCH, "'%s' is not running", session->name);
		return hint(err, "'session resume %s' starts it again", session->name);
	}
	refuse(err, ENOTTY, "'%s' runs without a terminal to attach to", session->name);
	return hint(err, "'session exec %s' opens a shell in it", session->name);
}

/* Replaces the link. The old one stays open until now, since its end continues a stopped agent. */
static int connect_to_run(struct client *client, struct error *err)
{
	AUTO_FD int link = local_connect(client->session->dir, ATTACH_SOCKET);
	pid_t supervisor = attach_peer(link);

	if (link == -ENOENT || link == -ECONNREFUSED)
		return refuse_absent(client->session, err);
	if (link < 0)
		return fail(err, -link, "cannot reach '%s'", client->session->name);
	/* Ctrl-Z on the run's first terminal has stopped the supervisor too. */
	if (supervisor)
		kill(supervisor, SIGCONT);
	swap(&client->link, &link);
	return 0;
}

static void pass_signals(struct client *client, int signals)
{
	struct signalfd_siginfo info;

	while (read(signals, &info, sizeof(info)) > 0) {
		if (info.ssi_signo != SIGWINCH)
			client->fatal_signal = (int)info.ssi_signo;
		attach_send(client->link, client->fatal_signal ? ATTACH_LEAVE : ATTACH_RESIZED, 0,
			    -1);
	}
}

static int await_message(struct client *client, int signals)
{
	struct pollfd events[] = { { client->link, POLLIN, 0 }, { signals, POLLIN, 0 } };

	while (poll(events, ARRAY_SIZE(events), client->fatal_signal ? LEAVE_MS : -1) != 0) {
		pass_signals(client, signals);
		if (events[0].revents)
			return attach_receive(client->link, &client->last);
	}
	return -ETIMEDOUT;
}

/* Returns with the supervisor's next message in `last`, and the terminal as it was. */
static int lend_terminal(struct client *client, int tty)
{
	static const int numbers[] = { SIGWINCH, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP };
	struct terminal terminal = { tty, tty, .exclusive = true };
	AUTO(buffer) reset = { 0 };
	AUTO_FD int signals = -1;
	sigset_t caught, before;
	int r;

	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(&caught, numbers[i]);
	signals = or_errno(signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC));
	if (signals < 0)
		return signals;
	sigprocmask(SIG_BLOCK, &caught, &before);
	terminal_take(&terminal, NULL);
	attach_send(client->link, ATTACH_HELLO, client->detach_key, tty);
	r = await_message(client, signals);
	terminal_give_back(&terminal);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (r < 0 || (client->last.type == ATTACH_ENDED && client->last.value)) {
		modes_add_reset(NULL, &reset);
		write_all(client->fatal_signal ? tty : STDOUT_FILENO, reset.data, reset.len);
	}
	return r;
}

static int attend(struct client *client, struct error *err)
{
	AUTO_FD int tty = terminal_open();
	int r;

	if (tty < 0)
		return fail(err, -tty, "cannot open the terminal");
	for (;;) {
		/* In the background, this stops us until the shell's `fg`. */
		if (tcdrain(tty) < 0)
			return fail(err, errno, "cannot use the terminal");
		r = connect_to_run(client, err);
		if (r < 0)
			return r;
		r = lend_terminal(client, tty);
		if (client->fatal_signal)
			return 0;
		if (r < 0)
			return fail(err, -r, "lost '%s'", client->session->name);
		if (client->last.type != ATTACH_SUSPENDED)
			return 0;
		stop_with(client->last.value ? 0 : getpid(), SIGTSTP);
	}
}

int attach_terminal(const struct session *session, char detach_key, struct attach_outcome *outcome,
		    struct error *err)
{
	struct client client = { session, detach_key, .link = -1 };
	int r = attend(&client, err);
	AUTO_FD int link = client.link;

	*outcome = (struct attach_outcome){ 0 };
	if (r < 0)
		return r;
	if (client.fatal_signal)
		outcome->status = 128 + client.fatal_signal;
	if (client.fatal_signal || client.last.type == ATTACH_DETACHED)
		return 0;
	if (client.last.type == ATTACH_FULL)
		return refuse(err, EBUSY, "'%s' has %d terminals already", session->name,
			      MAX_TERMINALS);
	r = attach_receive(link, &client.last);
	if (r < 0)
		return fail(err, -r, "lost '%s'", session->name);
	*outcome = (struct attach_outcome){ true, client.last.value,
					    client.last.type == ATTACH_STATUS_AND_ASK };
	attach_receive(link, &client.last); /* returns when the supervisor exits */
	return 0;
}

void attached_finish(struct attached *attached, int status)
{
	for (size_t i = 0; i < attached->len; i++) {
		enum attach_type type = attached->asks ? ATTACH_STATUS_AND_ASK : ATTACH_STATUS;

		if (attach_send(attached->links[i], type, status, -1) == 0)
			attached->asks = false;
	}
}
