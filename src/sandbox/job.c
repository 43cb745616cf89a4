#include "session/sandbox/job.h"

#include "sandbox/tty/streams.h"
#include "session/util/units.h"

#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>

/* How long typed input is left for others, such as a pager, in milliseconds. */
#define INPUT_DELAY_MS 500

/* In place of an exit status: the command is still running. */
#define ONGOING 256

struct supervisor {
	struct job *job;
	int channel, signals;
	struct streams streams;
	/*
	 * In a pipeline, or in the background, the terminal is not ours to take. The command then
	 * starts in the background of its pty, and the kernel tells when it wants more.
	 */
	bool wants_terminal;
	int64_t input_since; /* when input was seen that we left alone, or 0 */
	bool typed_suspend, told_to_suspend, lingering, paused;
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

static void take_terminal_if_wanted(struct supervisor *supervisor)
{
	if (!supervisor->wants_terminal || supervisor->paused)
		return;
	terminal_take(&supervisor->streams.terminal);
	if (supervisor->streams.terminal.taken)
		channel_tell(supervisor->channel, PACKET_FOREGROUND, 0);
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
static void suspend(struct supervisor *supervisor)
{
	if (!take(&supervisor->told_to_suspend) && !supervisor->streams.terminal.taken)
		return;
	terminal_give_back(&supervisor->streams.terminal);
	stop_with(take(&supervisor->typed_suspend) ? 0 : getpid(), SIGTSTP);
	take_terminal_if_wanted(supervisor);
	channel_tell(supervisor->channel, PACKET_SIGNAL, SIGCONT);
}

static void pass_signal(struct supervisor *supervisor, int number)
{
	supervisor->told_to_suspend |= number == SIGTSTP;
	supervisor->job->dismissed |= number == SIGHUP || number == SIGTERM;
	if (supervisor->lingering && number != SIGTSTP)
		channel_tell(supervisor->channel, PACKET_STOP, 0);
	else
		channel_tell(supervisor->channel, PACKET_SIGNAL, number);
}

static void handle_signals(struct supervisor *supervisor)
{
	struct signalfd_siginfo info;

	while (read(supervisor->signals, &info, sizeof(info)) > 0) {
		if (info.ssi_signo == SIGWINCH)
			terminal_resize(&supervisor->streams.terminal);
		else if (info.ssi_signo == SIGCONT)
			take_terminal_if_wanted(supervisor);
		else if (info.ssi_signo != SIGPIPE)
			pass_signal(supervisor, info.ssi_signo);
	}
}

static void notify(const struct job *job, enum job_event event)
{
	if (job->notify)
		job->notify(event, job->context);
}

/* During a pause the terminal is the user's, to read the reason on and to type Ctrl-C. */
static void handle_alarms(struct supervisor *supervisor)
{
	const struct alarm_listener *listener = supervisor->job->alarms;
	struct alarm alarm;
	int r;

	while ((r = watch_receive(listener->link, &alarm)) == 0) {
		if (alarm_pauses(&alarm)) {
			supervisor->paused = true;
			terminal_give_back(&supervisor->streams.terminal);
		}
		listener->hear(&alarm, listener->context);
		if (alarm.kind == ALARM_RESUMED) {
			supervisor->paused = false;
			take_terminal_if_wanted(supervisor);
		}
	}
	if (r != -EAGAIN)
		supervisor->job->alarms = NULL;
}

static int read_exit(struct job *job, struct packet *packet)
{
	AUTO(record) record = { 0 };

	if (record_parse(&record, &packet->body) == 0 && record_next(&record))
		record_get_rest(&record, &job->missing);
	return (int)packet->value;
}

/* Returns the command's status, or ONGOING. */
static int handle_packet(struct supervisor *supervisor, struct error *err)
{
	AUTO(packet) packet = PACKET();
	int r = channel_reply(supervisor->channel, &packet, err);

	if (r == -EPIPE) {
		error_release(err);
		return 128 + SIGKILL;
	}
	if (r < 0)
		return r;
	if (packet.type == PACKET_EXITED)
		return read_exit(supervisor->job, &packet);
	if (packet.type == PACKET_SUSPENDED)
		suspend(supervisor);
	if (packet.type == PACKET_WANTS_TERMINAL) {
		supervisor->wants_terminal = true;
		if (!terminal_is_foreground(supervisor->streams.terminal.keyboard))
			stop_with(getpid(), SIGTTIN);
		take_terminal_if_wanted(supervisor);
	}
	if (packet.type == PACKET_LINGERING) {
		supervisor->lingering = true;
		terminal_release(&supervisor->streams.terminal);
		notify(supervisor->job, JOB_LINGERING);
	}
	return ONGOING;
}

static bool awaits_input(const struct supervisor *supervisor)
{
	const struct terminal *terminal = &supervisor->streams.terminal;

	return terminal->master >= 0 && !terminal->taken &&
	       (supervisor->streams.keyboard_input || supervisor->wants_terminal);
}

/* A command that polls its input never asks for the terminal, and `fg` need not signal us. */
static void notice_input(struct supervisor *supervisor, short events)
{
	struct terminal *terminal = &supervisor->streams.terminal;
	int64_t now = clock_now(CLOCK_MONOTONIC) / 1000000;

	if (events & ~POLLIN || (terminal->taken && pump_is_done(&terminal->typed))) {
		terminal_release(terminal);
		pass_signal(supervisor, SIGHUP);
	} else if (events) {
		supervisor->input_since = now;
	} else if (supervisor->input_since && now - supervisor->input_since >= INPUT_DELAY_MS) {
		supervisor->input_since = 0;
		supervisor->wants_terminal |=
			terminal_has_input(terminal) && terminal_is_foreground(terminal->keyboard);
		take_terminal_if_wanted(supervisor);
	}
}

static void notice_suspend_key(struct supervisor *supervisor)
{
	const struct terminal *terminal = &supervisor->streams.terminal;

	supervisor->typed_suspend =
		memchr(terminal->typed.bytes, terminal->saved.c_cc[VSUSP], terminal->typed.end);
}

static int supervise_once(struct supervisor *supervisor, struct error *err)
{
	struct streams *streams = &supervisor->streams;
	struct pump *pumps[] = { &streams->terminal.typed, &streams->terminal.shown,
				 &streams->pumps[0], &streams->pumps[1], &streams->pumps[2] };
	enum {
		KEYBOARD = ARRAY_SIZE(pumps),
		SIGNALS,
		ALARMS,
		CHANNEL
	};
	bool poll_keyboard = awaits_input(supervisor) && !supervisor->input_since;
	struct pollfd events[] = {
		[KEYBOARD] = { poll_keyboard ? streams->terminal.keyboard : -1, POLLIN, 0 },
		[SIGNALS] = { supervisor->signals, POLLIN, 0 },
		[ALARMS] = { supervisor->job->alarms ? supervisor->job->alarms->link : -1, POLLIN,
			     0 },
		[CHANNEL] = { supervisor->channel, POLLIN, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pumps); i++)
		events[i] = pump_event(pumps[i]);
	poll(events, ARRAY_SIZE(events), supervisor->input_since ? INPUT_DELAY_MS : -1);
	if (events[SIGNALS].revents) {
		handle_signals(supervisor);
		return ONGOING;
	}
	for (size_t i = 0; i < ARRAY_SIZE(pumps); i++)
		if (events[i].revents)
			pump_step(pumps[i]);
	if (events[0].revents)
		notice_suspend_key(supervisor);
	streams_close_finished(streams);
	notice_input(supervisor, events[KEYBOARD].revents);
	if (events[ALARMS].revents)
		handle_alarms(supervisor);
	return events[CHANNEL].revents ? handle_packet(supervisor, err) : ONGOING;
}

static int start(struct supervisor *supervisor, struct error *err)
{
	struct streams *streams = &supervisor->streams;
	struct spawn spawn = supervisor->job->spawn;
	int r = streams_open(streams, spawn.streams, supervisor->channel, err);

	if (r < 0)
		return r;
	memcpy(spawn.streams, streams->inner, sizeof(spawn.streams));
	supervisor->wants_terminal = streams->keyboard_input && streams->terminal.exclusive;
	if (supervisor->wants_terminal)
		terminal_take(&streams->terminal);
	spawn.foreground = streams->terminal.taken;
	r = spawn_request(supervisor->channel, &spawn, err);
	if (r < 0)
		return r;
	streams_started(streams);
	supervisor->job->started = true;
	notify(supervisor->job, JOB_STARTED);
	return ONGOING;
}

int job_run(struct job *job, int channel, struct error *err)
{
	AUTO_FREE struct supervisor *supervisor = xcalloc(1, sizeof(*supervisor));
	sigset_t before;
	AUTO_FD int signals = catch_signals(&before);
	int r;

	if (signals < 0)
		return fail(err, -signals, "cannot catch signals");
	supervisor->job = job;
	supervisor->channel = channel;
	supervisor->signals = signals;
	for (r = start(supervisor, err); r == ONGOING;)
		r = supervise_once(supervisor, err);
	if (r >= 0 && streams_finish(&supervisor->streams, err) < 0)
		r = error_result(err);
	streams_release(&supervisor->streams);
	supervisor->wants_terminal = false;
	handle_signals(supervisor);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return r;
}
