#include "session/sandbox/job.h"

#include "sandbox/tty/streams.h"
#include "session/util/units.h"

#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>

/* How long typed input is left for others, such as a pager, in milliseconds. */
#define COURTESY 500

#define ONGOING 256

struct relay {
	struct job *job;
	int channel, signals;
	struct streams streams;
	/*
	 * In a pipeline, or in the background, the terminal is not ours to take. The command then
	 * starts in the background of its pty, and the kernel tells when it wants more.
	 */
	bool wants_terminal;
	int64_t input_since; /* when input was seen that we left alone, or 0 */
	bool typed_suspend, told_to_suspend, lingering;
};

static const int handled_signals[] = {
	SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT, SIGWINCH, SIGPIPE,
};

static int catch_signals(sigset_t *before)
{
	sigset_t caught;

	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_SIZE(handled_signals); i++) {
		struct sigaction now;

		/* What nohup ignores stays ignored. */
		if (sigaction(handled_signals[i], NULL, &now) == 0 && now.sa_handler != SIG_IGN)
			sigaddset(&caught, handled_signals[i]);
	}
	sigprocmask(SIG_BLOCK, &caught, before);
	return or_errno(signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC));
}

static void claim_terminal(struct relay *relay)
{
	if (!relay->wants_terminal)
		return;
	terminal_take(&relay->streams.terminal);
	if (relay->streams.terminal.taken)
		channel_tell(relay->channel, PACKET_FOREGROUND, 0);
}

/* Returns when we are continued. */
static void stop_with(pid_t whom, int number)
{
	sigset_t only, before;

	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, &before);
	kill(whom, number);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

/* Only the user's own key stops the rest of our process group, as the terminal would have. */
static void suspend(struct relay *relay)
{
	if (!take(&relay->told_to_suspend) && !relay->streams.terminal.taken)
		return;
	terminal_give_back(&relay->streams.terminal);
	stop_with(take(&relay->typed_suspend) ? 0 : getpid(), SIGTSTP);
	claim_terminal(relay);
	channel_tell(relay->channel, PACKET_SIGNAL, SIGCONT);
}

static void pass_signal(struct relay *relay, int number)
{
	relay->told_to_suspend |= number == SIGTSTP;
	relay->job->dismissed |= number == SIGHUP || number == SIGTERM;
	if (relay->lingering && number != SIGTSTP)
		channel_tell(relay->channel, PACKET_STOP, 0);
	else
		channel_tell(relay->channel, PACKET_SIGNAL, number);
}

static void handle_signals(struct relay *relay)
{
	struct signalfd_siginfo info;

	while (read(relay->signals, &info, sizeof(info)) > 0) {
		if (info.ssi_signo == SIGWINCH)
			terminal_resize(&relay->streams.terminal);
		else if (info.ssi_signo == SIGCONT)
			claim_terminal(relay);
		else if (info.ssi_signo != SIGPIPE)
			pass_signal(relay, info.ssi_signo);
	}
}

static void notify(const struct job *job, enum job_event event)
{
	if (job->notify)
		job->notify(event, job->context);
}

static int read_exit(struct job *job, struct packet *packet)
{
	AUTO(record) record = { 0 };

	if (record_parse(&record, &packet->body) == 0 && record_next(&record))
		record_get_rest(&record, &job->missing);
	return (int)packet->value;
}

/* Returns the command's status, or ONGOING. */
static int hear(struct relay *relay, struct error *err)
{
	AUTO(packet) packet = PACKET();
	int r = channel_reply(relay->channel, &packet, err);

	if (r == -EPIPE) {
		error_release(err);
		return 128 + SIGKILL;
	}
	if (r < 0 || packet.type == PACKET_EXITED)
		return r ?: read_exit(relay->job, &packet);
	if (packet.type == PACKET_SUSPENDED)
		suspend(relay);
	if (packet.type == PACKET_WANTS_TERMINAL) {
		relay->wants_terminal = true;
		if (!terminal_is_foreground(relay->streams.terminal.keyboard))
			stop_with(getpid(), SIGTTIN);
		claim_terminal(relay);
	}
	if (packet.type == PACKET_LINGERING) {
		relay->lingering = true;
		terminal_release(&relay->streams.terminal);
		notify(relay->job, JOB_LINGERING);
	}
	return ONGOING;
}

static bool awaits_input(const struct relay *relay)
{
	const struct terminal *terminal = &relay->streams.terminal;

	return terminal->master >= 0 && !terminal->taken &&
	       (relay->streams.keyboard_input || relay->wants_terminal);
}

/* A command that polls its input never asks for the terminal, and `fg` need not signal us. */
static void notice_input(struct relay *relay, short events)
{
	struct terminal *terminal = &relay->streams.terminal;
	int64_t now = clock_now(CLOCK_MONOTONIC) / 1000000;

	if (events & ~POLLIN || (terminal->taken && pump_is_done(&terminal->typed))) {
		terminal_release(terminal);
		pass_signal(relay, SIGHUP);
	} else if (events) {
		relay->input_since = now;
	} else if (relay->input_since && now - relay->input_since >= COURTESY) {
		relay->input_since = 0;
		relay->wants_terminal |=
			terminal_has_input(terminal) && terminal_is_foreground(terminal->keyboard);
		claim_terminal(relay);
	}
}

static void notice_suspend_key(struct relay *relay)
{
	const struct terminal *terminal = &relay->streams.terminal;

	relay->typed_suspend =
		memchr(terminal->typed.bytes, terminal->saved.c_cc[VSUSP], terminal->typed.end);
}

static int relay_once(struct relay *relay, struct error *err)
{
	struct streams *streams = &relay->streams;
	struct pump *pumps[] = { &streams->terminal.typed, &streams->terminal.shown,
				 &streams->pumps[0], &streams->pumps[1], &streams->pumps[2] };
	enum {
		KEYBOARD = ARRAY_SIZE(pumps),
		SIGNALS,
		CHANNEL
	};
	bool watching = awaits_input(relay) && !relay->input_since;
	struct pollfd events[] = {
		[KEYBOARD] = { watching ? streams->terminal.keyboard : -1, POLLIN, 0 },
		[SIGNALS] = { relay->signals, POLLIN, 0 },
		[CHANNEL] = { relay->channel, POLLIN, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pumps); i++)
		events[i] = pump_event(pumps[i]);
	poll(events, ARRAY_SIZE(events), relay->input_since ? COURTESY : -1);
	if (events[SIGNALS].revents) {
		handle_signals(relay);
		return ONGOING;
	}
	for (size_t i = 0; i < ARRAY_SIZE(pumps); i++)
		if (events[i].revents)
			pump_step(pumps[i]);
	if (events[0].revents)
		notice_suspend_key(relay);
	streams_settle(streams);
	notice_input(relay, events[KEYBOARD].revents);
	return events[CHANNEL].revents ? hear(relay, err) : ONGOING;
}

static int start(struct relay *relay, struct error *err)
{
	struct streams *streams = &relay->streams;
	struct spawn spawn = relay->job->spawn;
	int r = streams_open(streams, spawn.streams, relay->channel, err);

	if (r < 0)
		return r;
	memcpy(spawn.streams, streams->inner, sizeof(spawn.streams));
	relay->wants_terminal = streams->keyboard_input && streams->terminal.exclusive;
	if (relay->wants_terminal)
		terminal_take(&streams->terminal);
	spawn.foreground = streams->terminal.taken;
	r = spawn_request(relay->channel, &spawn, err);
	if (r < 0)
		return r;
	streams_started(streams);
	relay->job->started = true;
	notify(relay->job, JOB_STARTED);
	return ONGOING;
}

int job_run(struct job *job, int channel, struct error *err)
{
	AUTO_FREE struct relay *relay = xcalloc(1, sizeof(*relay));
	sigset_t before;
	AUTO_FD int signals = catch_signals(&before);
	int r;

	if (signals < 0)
		return fail(err, -signals, "cannot catch signals");
	relay->job = job;
	relay->channel = channel;
	relay->signals = signals;
	for (r = start(relay, err); r == ONGOING;)
		r = relay_once(relay, err);
	if (r >= 0)
		r = streams_finish(&relay->streams, err) ?: r;
	streams_release(&relay->streams);
	relay->wants_terminal = false;
	handle_signals(relay);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return r;
}
