#include "cli/command.h"
#include "cli/term/output.h"
#include "cli/view/command-log.h"
#include "cli/view/network-log.h"
#include "cli/view/terminal-log.h"
#include "session/ops/named-sessions.h"
#include "session/run/detach.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <poll.h>
#include <sys/inotify.h>

/* In milliseconds. The run lock is released a moment after its last write, which we do hear of. */
#define RECHECK 100

struct log {
	const struct session *session;
	bool output, network, commands, json;
	off_t output_position, network_position, commands_position;
	struct terminal_log terminal;
};

static void log_release(struct log *log)
{
	terminal_log_release(&log->terminal);
}

/* The length of a sequence at `text` that only sets a colour or a style, or 0. */
static size_t style_length(const char *text)
{
	size_t len;

	if (!skip_prefix(text, "\033["))
		return 0;
	len = 2 + strspn(text + 2, "0123456789;:");
	return text[len] == 'm' ? len + 1 : 0;
}

/* The agent wrote it, so a terminal gets it as text. Colours would only be noise that way. */
static void show_text(const char *text, size_t len)
{
	AUTO(buffer) plain = { 0 };
	AUTO(buffer) visible = { 0 };

	if (!output_is_terminal(stdout)) {
		fwrite(text, 1, len, stdout);
		return;
	}
	for (size_t i = 0; i < len;) {
		size_t skipped = style_length(text + i) ?: !strncmp(text + i, "\r\n", 2);

		if (!skipped)
			buffer_add(&plain, text + i, 1);
		i += skipped ?: 1;
	}
	buffer_add_visible(&visible, buffer_text(&plain), plain.len);
	fputs(buffer_text(&visible), stdout);
}

static int show_output(struct log *log, struct error *err)
{
	AUTO_FD int fd = tree_open_file(log->session->dir, OUTPUT_LOG);
	char block[65536];
	int len = fd;

	while (fd >= 0 && !ferror(stdout) &&
	       (len = or_errno(pread(fd, block, sizeof(block) - 1, log->output_position))) > 0) {
		const char *last = memrchr(block, '\n', len);

		/* Whole lines where there are any, so that no character is cut in two. */
		len = last ? last + 1 - block : len;
		block[len] = '\0';
		show_text(block, len);
		log->output_position += len;
	}
	if (len < 0 && len != -ENOENT)
		return fail(err, -len, "cannot read the log of '%s'", log->session->name);
	return 0;
}

static int show_news(struct log *log, bool is_last, struct error *err)
{
	int r = log->output ? show_output(log, err) : 0;

	if (r < 0)
		return r;
	if (log->output)
		terminal_log_show(&log->terminal, log->session, is_last);
	if (log->network)
		r = network_show_log(log->session, &log->network_position, log->json, stdout, err);
	if (log->commands)
		r = commands_show_log(log->session, &log->commands_position, log->json, err);
	fflush(stdout);
	return r;
}

static int follow(struct log *log, struct error *err)
{
	AUTO_FD int changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	char discarded[4096];

	inotify_add_watch(changes, fd_path(log->session->dir).text, IN_MODIFY | IN_CLOSE_WRITE);
	for (;;) {
		bool running = session_is_running(log->session) || detach_is_at_work(log->session);
		int r = show_news(log, !running, err);

		if (r < 0 || !running || ferror(stdout))
			return r;
		poll(&(struct pollfd){ changes, POLLIN, 0 }, 1, RECHECK);
		while (read(changes, discarded, sizeof(discarded)) > 0)
			continue;
	}
}

static int cmd_log(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(named_sessions) sessions = { 0 };
	bool programs = arg_given(args, "commands");
	AUTO(log)
	log = {
		.output = !programs && !arg_given(args, "network") && !arg_given(args, "json"),
		.network = !programs && !arg_given(args, "output"),
		.commands = programs,
		.json = arg_given(args, "json"),
	};
	int r = arg_exclusive(args, (const char *[]){ "output", "network", "commands", NULL }, err);

	if (r < 0)
		return r;
	r = arg_exclusive(args, (const char *[]){ "output", "json", NULL }, err);
	if (r < 0)
		return r;
	r = named_sessions_open(&sessions, workspace, &args->names, err);
	if (r < 0)
		return r;
	log.session = sessions.at;
	return arg_given(args, "follow") ? follow(&log, err) : show_news(&log, true, err);
}

const struct command log_command = {
	.name = "log",
	.group = GROUP_RUNNING,
	.summary = "show a detached session's output, and any session's connections or commands",
	.operands = "[NAME]",
	.example = "session log fix-login -f",
	.options =
		(const struct command_option[]){
			{ "follow", 'f', NULL, "go on until the session ends" },
			{ "output", 0, NULL, "show only the output" },
			{ "network", 0, NULL, "show only the connections" },
			{ "commands", 0, NULL, "show the programs that ran instead" },
			{ "json", 0, NULL, "show connections or programs as an object a line" },
			{ 0 },
		},
	.max_names = 1,
	.run = cmd_log,
};
