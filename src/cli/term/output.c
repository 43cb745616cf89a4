#include "cli/term/output.h"

#include "cli/term/pager.h"
#include "session/util/io.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <signal.h>
#include <sys/ioctl.h>

static const char *const escapes[] = {
	[COLOR_RESET] = "\033[m",  [COLOR_BOLD] = "\033[1m",   [COLOR_DIM] = "\033[2m",
	[COLOR_RED] = "\033[31m",  [COLOR_GREEN] = "\033[32m", [COLOR_YELLOW] = "\033[33m",
	[COLOR_BLUE] = "\033[34m", [COLOR_CYAN] = "\033[36m",  [COLOR_REVERSE] = "\033[7m",
};

/* Of the standard streams, before any pager. */
static bool is_terminal[3];
static bool is_colored[3];
static struct pager pager;
static FILE *stand_in;

static bool color_is_wanted(void)
{
	const char *term = getenv("TERM"), *refusal = getenv("NO_COLOR");

	return term && !streq(term, "dumb") && !(refusal && *refusal);
}

void output_begin(void)
{
	sigset_t broken_pipe;

	for (int fd = 0; fd < 3; fd++) {
		is_terminal[fd] = isatty(fd);
		is_colored[fd] = is_terminal[fd] && color_is_wanted();
	}
	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	sigprocmask(SIG_UNBLOCK, &broken_pipe, NULL);
	signal(SIGPIPE, SIG_DFL);
}

int output_finish(int status)
{
	output_end_pager();
	if (fflush(stdout) != 0)
		say("cannot write to standard output: %s", strerror(errno));
	else if (ferror(stdout))
		say("cannot write to standard output");
	else
		return status;
	return EXIT_FAILED;
}

bool output_is_terminal(FILE *stream)
{
	return fileno(stream) >= 0 && fileno(stream) < 3 && is_terminal[fileno(stream)];
}

static struct winsize terminal_size(void)
{
	struct winsize size = { 0 };

	ioctl(pager.pid ? pager.terminal : STDOUT_FILENO, TIOCGWINSZ, &size);
	return size;
}

size_t output_columns(void)
{
	long given = strtol(getenv("COLUMNS") ?: "", NULL, 10);

	return given > 0 && given <= UINT16_MAX ? given : terminal_size().ws_col ?: 80;
}

size_t output_rows(void)
{
	return terminal_size().ws_row ?: 24;
}

void print_visible(const char *text, FILE *out)
{
	AUTO(buffer) visible = { 0 };

	buffer_add_visible(&visible, text, strlen(text));
	fputs(buffer_text(&visible), out);
}

const char *color(FILE *stream, enum color which)
{
	int fd = stream == stand_in ? STDOUT_FILENO : fileno(stream);

	return fd >= 0 && fd < 3 && is_colored[fd] ? escapes[which] : "";
}

void output_set_color(bool on)
{
	is_colored[STDOUT_FILENO] = on;
}

void output_color_as_stdout(FILE *stream)
{
	stand_in = stream;
}

void output_start_pager(void)
{
	if (is_terminal[STDOUT_FILENO] && !pager.pid)
		pager_start(&pager);
}

void output_end_pager(void)
{
	if (pager.pid)
		pager_end(&pager);
}

bool output_is_closed(void)
{
	return ferror(stdout);
}
