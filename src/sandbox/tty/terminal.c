#include "session/sandbox/terminal.h"

#include "session/util/io.h"

#include <sys/ioctl.h>

int terminal_attach(struct terminal *terminal, int master)
{
	struct termios modes;

	terminal->master = master;
	terminal->slave = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (terminal->slave < 0)
		return or_errno(-1);
	/* In the background, the modes are those of whatever has the terminal now. */
	if (terminal_is_foreground(terminal->keyboard) &&
	    tcgetattr(terminal->keyboard, &modes) == 0)
		tcsetattr(terminal->slave, TCSANOW, &modes);
	terminal_resize(terminal);
	pump_begin(&terminal->shown, master, terminal->screen);
	return 0;
}

void terminal_resize(const struct terminal *terminal)
{
	struct winsize size;

	if (terminal->master >= 0 && ioctl(terminal->screen, TIOCGWINSZ, &size) == 0)
		ioctl(terminal->master, TIOCSWINSZ, &size);
}

/* A terminal that does not control us has no job control to obey. */
bool terminal_is_foreground(int fd)
{
	pid_t group = tcgetpgrp(fd);

	return group < 0 ? isatty(fd) : group == getpgrp();
}

bool terminal_has_input(const struct terminal *terminal)
{
	struct pollfd input = { terminal->keyboard, POLLIN, 0 };

	return poll(&input, 1, 0) > 0 && input.revents == POLLIN;
}

/* An end of file that was typed ahead would turn into a NUL with the change to raw mode. */
static void pass_typed_lines(struct terminal *terminal)
{
	struct pump *typed = &terminal->typed;

	while (typed->end < sizeof(typed->bytes) && terminal_has_input(terminal)) {
		char *line = typed->bytes + typed->end;
		ssize_t len = read(terminal->keyboard, line, sizeof(typed->bytes) - typed->end);

		if (len < 0)
			return;
		if (len == 0)
			*line = (char)terminal->saved.c_cc[VEOF];
		typed->end += len ?: 1;
	}
}

void terminal_take(struct terminal *terminal)
{
	struct termios raw;

	if (terminal->taken || terminal->master < 0 ||
	    !terminal_is_foreground(terminal->keyboard) ||
	    tcgetattr(terminal->keyboard, &terminal->saved) < 0)
		return;
	pump_begin(&terminal->typed, terminal->keyboard, terminal->master);
	if (terminal->saved.c_lflag & ICANON)
		pass_typed_lines(terminal);
	raw = terminal->saved;
	cfmakeraw(&raw);
	if (!terminal->exclusive)
		raw.c_oflag = terminal->saved.c_oflag;
	tcsetattr(terminal->keyboard, TCSANOW, &raw);
	terminal->taken = true;
	terminal_resize(terminal);
}

void terminal_give_back(struct terminal *terminal)
{
	pump_drain(&terminal->shown);
	pump_begin(&terminal->typed, -1, -1);
	if (take(&terminal->taken) && terminal_is_foreground(terminal->keyboard))
		tcsetattr(terminal->keyboard, TCSANOW, &terminal->saved);
}

void terminal_release(struct terminal *terminal)
{
	terminal_give_back(terminal);
	pump_begin(&terminal->shown, -1, -1);
	close_fd(&terminal->master);
	close_fd(&terminal->slave);
}
