#include "session/sandbox/job.h"

#include "sandbox/tty/streams.h"
#include "session/util/notice.h"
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
	bool told_to_suspend, suspended, lingering;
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

static void notify(const struct job *job, enum job_event event)
{
	if (job->notify)
		job->notify(event, job->context);
}

static void take_terminal(struct streams *streams)
{
	AUTO(buffer) typed = { 0 };

	terminal_take(&streams->terminal, &typed);
	if (streams->terminal.taken)
		console_listen(&streams->console, &typed);
}

static void take_terminal_if_wanted(struct supervisor *supervisor)
{
	if (!supervisor->wants_terminal)
		return;
	take_terminal(&supervisor->streams);
	if (supervisor->streams.terminal.taken)
		channel_tell(supervisor->channel, PACKET_FOREGROUND, 0);
}

static void let_go_of_terminal(struct supervisor *supervisor)
{
	terminal_give_back(&supervisor->streams.terminal);
	supervisor->streams.terminal = (struct terminal){ -1, -1 };
}

static void end_console(struct supervisor *supervisor)
{
	struct job *job = supervisor->job;
	bool stalled = !console_finish(&supervisor->streams.console, &job->attached);

	console_release(&supervisor->streams.console);
	let_go_of_terminal(supervisor);
	job->detached |= stalled;
	if (stalled)
		notify(job, JOB_HUNG_UP);
}

static void continue_command(struct supervisor *supervisor)
{
	if (!supervisor->streams.console.paused && take(&supervisor->suspended))
		channel_tell(supervisor->channel, PACKET_SIGNAL, SIGCONT);
}

/* Only the user's own key stops the rest of our process group, as the terminal would have. */
static void suspend(struct supervisor *supervisor)
{
	struct streams *streams = &supervisor->streams;
	struct viewer *typist = streams->console.typist;
	bool told = take(&supervisor->told_to_suspend);

	/* The watchdog has stopped it, and will continue it. */
	if (streams->console.paused)
		return;
	supervisor->suspended = true;
	if (!told && (console_suspend_client(&streams->console) || !streams->terminal.taken))
		return;
	console_listen(&streams->console, NULL);
	terminal_give_back(&streams->terminal);
	stop_with(typist && take(&typist->typed_suspend) ? 0 : getpid(), SIGTSTP);
	take_terminal_if_wanted(supervisor);
	continue_command(supervisor);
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
			console_resize(&supervisor->streams.console);
		else if (info.ssi_signo == SIGCONT)
			take_terminal_if_wanted(supervisor);
		else if (info.ssi_signo == SIGHUP && supervisor->job->attachable)
			console_hang_up(&supervisor->streams.console);
		else if (info.ssi_signo != SIGPIPE)
			pass_signal(supervisor, info.ssi_signo);
	}
}

static void handle_alarms(struct supervisor *supervisor)
{
	const struct alarm_listener *listener = supervisor->job->alarms;
	struct alarm alarm;
	int r;

	while ((r = watch_receive(listener->link, &alarm)) == 0) {
		/* The listener speaks of these, and needs a terminal that is not raw. */
		bool spoken = alarm_pauses(&alarm) || alarm.kind == ALARM_RESUMED;

		if (spoken) {
			console_listen(&supervisor->streams.console, NULL);
			terminal_give_back(&supervisor->streams.terminal);
			console_set_paused(&supervisor->streams.console, alarm_pauses(&alarm));
		}
		listener->hear(&alarm, listener->context);
		if (spoken)
			take_terminal_if_wanted(supervisor);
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
	if (packet.type == PACKET_TIMED_OUT)
		supervisor->job->timed_out = true;
	if (packet.type == PACKET_STOPPED)
		supervisor->job->stopped_by_user = true;
	if (packet.type == PACKET_SUSPENDED)
		suspend(supervisor);
	if (packet.type == PACKET_WANTS_TERMINAL) {
		supervisor->wants_terminal = true;
		if (!supervisor->job->detached &&
		    !terminal_is_foreground(supervisor->streams.terminal.keyboard))
			stop_with(getpid(), SIGTTIN);
		take_terminal_if_wanted(supervisor);
	}
	if (packet.type == PACKET_LINGERING) {
		supervisor->lingering = true;
		end_console(supervisor);
		notify(supervisor->job, JOB_LINGERING);
	}
	return ONGOING;
}

static bool awaits_input(const struct supervisor *supervisor)
{
	const struct terminal *terminal = &supervisor->streams.terminal;

	return terminal->keyboard >= 0 && !terminal->taken &&
	       (supervisor->streams.keyboard_input || supervisor->wants_terminal);
}

/* A command that polls its input never asks for the terminal, and `fg` need not signal us. */
static void notice_input(struct supervisor *supervisor, short events)
{
	struct terminal *terminal = &supervisor->streams.terminal;
	int64_t now = clock_now(CLOCK_MONOTONIC) / 1000000;

	if (events & ~POLLIN) {
		console_hang_up(&supervisor->streams.console);
	} else if (events) {
		supervisor->input_since = now;
	} else if (supervisor->input_since && now - supervisor->input_since >= INPUT_DELAY_MS) {
		supervisor->input_since = 0;
		supervisor->wants_terminal |=
			terminal_has_input(terminal) && terminal_is_foreground(terminal->keyboard);
		take_terminal_if_wanted(supervisor);
	}
}

static void act_on_news(struct supervisor *supervisor)
{
	struct console *console = &supervisor->streams.console;
	struct console_news news = take(&console->news);
	struct job *job = supervisor->job;

	if (news.woken)
		continue_command(supervisor);
	if (news.interrupted)
		pass_signal(supervisor, SIGINT);
	if (news.hung_up && !job->attachable) {
		end_console(supervisor);
		pass_signal(supervisor, SIGHUP);
	} else if (news.hung_up || news.detached) {
		channel_tell(supervisor->channel, PACKET_FOREGROUND, 0);
		let_go_of_terminal(supervisor);
		job->detached = true;
		notify(job, news.hung_up ? JOB_HUNG_UP : JOB_DETACHED);
	}
	if (news.needs_user) {
		job->activity = console->monitor.activity;
		notify(job, JOB_NEEDS_USER);
	}
}

static int supervise_once(struct supervisor *supervisor, struct error *err)
{
	struct streams *streams = &supervisor->streams;
	const struct job *job = supervisor->job;
	enum {
		KEYBOARD = ARRAY_SIZE(streams->pumps),
		SIGNALS,
		ALARMS,
		CHANNEL,
		WATCHED,
		CONSOLE,
	};
	bool poll_keyboard = awaits_input(supervisor) && !supervisor->input_since;
	struct pollfd events[CONSOLE + CONSOLE_EVENTS] = {
		[KEYBOARD] = { poll_keyboard ? streams->terminal.keyboard : -1, POLLIN, 0 },
		[SIGNALS] = { supervisor->signals, POLLIN, 0 },
		[ALARMS] = { job->alarms ? job->alarms->link : -1, POLLIN, 0 },
		[CHANNEL] = { supervisor->channel, POLLIN, 0 },
		[WATCHED] = { job->on_readable ? job->watched : -1, POLLIN, 0 },
	};
	int timeout = console_events(&streams->console, events + CONSOLE);

	if (supervisor->input_since && (timeout < 0 || timeout > INPUT_DELAY_MS))
		timeout = INPUT_DELAY_MS;
	for (size_t i = 0; i < ARRAY_SIZE(streams->pumps); i++)
		events[i] = pump_event(&streams->pumps[i]);
	poll(events, ARRAY_SIZE(events), timeout);
	if (events[SIGNALS].revents) {
		handle_signals(supervisor);
		act_on_news(supervisor);
		return ONGOING;
	}
	console_step(&streams->console, events + CONSOLE);
	for (size_t i = 0; i < ARRAY_SIZE(streams->pumps); i++)
		if (events[i].revents)
			pump_step(&streams->pumps[i]);
	streams_close_finished(streams);
	notice_input(supervisor, events[KEYBOARD].revents);
	act_on_news(supervisor);
	if (events[ALARMS].revents)
		handle_alarms(supervisor);
	if (job->on_readable && events[WATCHED].revents)
		job->on_readable(job->context);
	return events[CHANNEL].revents ? handle_packet(supervisor, err) : ONGOING;
}

static int start(struct supervisor *supervisor, struct error *err)
{
	struct streams *streams = &supervisor->streams;
	struct spawn spawn = supervisor->job->spawn;
	int r = streams_open(streams, supervisor->job, supervisor->channel, err);

	if (r < 0)
		return r;
	memcpy(spawn.streams, streams->inner, sizeof(spawn.streams));
	supervisor->wants_terminal = streams->keyboard_input && streams->terminal.exclusive;
	if (supervisor->wants_terminal)
		take_terminal(streams);
	spawn.foreground = streams->terminal.taken ||
			   (supervisor->job->attachable && streams->terminal.screen < 0);
	r = spawn_request(supervisor->channel, &spawn, err);
	if (r < 0)
		return r;
	streams_started(streams);
	supervisor->job->started = true;
	notify(supervisor->job, JOB_STARTED);
	act_on_news(supervisor);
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
	job->console = &supervisor->streams.console;
	for (r = start(supervisor, err); r == ONGOING;)
		r = supervise_once(supervisor, err);
	if (r >= 0 && streams_finish(&supervisor->streams, err) < 0)
		r = error_result(err);
	end_console(supervisor);
	streams_release(&supervisor->streams);
	job->console = NULL;
	supervisor->wants_terminal = false;
	handle_signals(supervisor);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return r;
}

bool job_is_attended(const struct job *job)
{
	return job->console && console_is_attended(job->console);
}

void job_tell(const struct job *job, const char *text)
{
	if (!job->console || !console_tell(job->console, text))
		say("%s", text);
}
