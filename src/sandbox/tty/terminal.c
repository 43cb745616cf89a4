#include "session/sandbox/terminal.h"

#include "session/util/io.h"

#include <poll.h>
#include <signal.h>

#define MAX_LINE 4096
#define MAX_TYPED_AHEAD 65536

/* A terminal that does not control us has no job control to obey. */
bool terminal_is_foreground(int fd)
{
	pid_t group = tcgetpgrp(fd);

	return group < 0 ? isatty(fd) : group == getpgrp();
}

bool terminal_is_interactive(void)
{
	for (int stream = 0; stream < 3; stream++)
		if (tcgetsid(stream) != getsid(0))
			return false;
	return true;
}

bool terminal_has_input(const struct terminal *terminal)
{
	struct pollfd input = { terminal->keyboard, POLLIN, 0 };

	return poll(&input, 1, 0) > 0 && input.revents == POLLIN;
}

int terminal_open(void)
{
	return or_errno(open("/dev/tty", O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

/* An end of file that was typed ahead would turn into a NUL with the change to raw mode. */
static void read_typed_lines(const struct terminal *terminal, struct buffer *typed)
{
	char line[MAX_LINE];

	while (typed->len < MAX_TYPED_AHEAD && terminal_has_input(terminal)) {
		ssize_t len = read(terminal->keyboard, line, sizeof(line));

		if (len < 0)
			return;
		if (len == 0)
			*line = (char)terminal->saved.c_cc[VEOF];
		buffer_add(typed, line, len ?: 1);
	}
}

void terminal_take(struct terminal *terminal, struct buffer *typed)
{
	struct termios raw;

	if (terminal->taken || !terminal_is_foreground(terminal->keyboard) ||
	    tcgetattr(terminal->keyboard, &terminal->saved) < 0)
		return;
	if (typed && terminal->saved.c_lflag & ICANON)
		read_typed_lines(terminal, typed);
	raw = terminal->saved;
	cfmakeraw(&raw);
	if (!terminal->exclusive)
		raw.c_oflag = terminal->saved.c_oflag;
	tcsetattr(terminal->keyboard, TCSANOW, &raw);
	terminal->taken = true;
}

void terminal_give_back(struct terminal *terminal)
{
	if (take(&terminal->taken) && terminal_is_foreground(terminal->keyboard))
		tcsetattr(terminal->keyboard, TCSANOW, &terminal->saved);
}

void stop_with(pid_t whom, int number)
{
	sigset_t only, before;

	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, &before);
	kill(whom, number);
	sigprocmask(SIG_SETMASK, &before, NULL);
}
