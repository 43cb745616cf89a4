#include "sandbox/tty/streams.h"

#include "session/sandbox/spawn.h"

#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

static bool same_file(int a, int b)
{
	struct stat first, second;

	return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static bool is_nothing(int fd)
{
	struct stat st;

	return fstat(fd, &st) < 0 || (S_ISCHR(st.st_mode) && st.st_rdev == makedev(1, 3));
}

static bool is_unnamed_pipe(int fd)
{
	struct statfs fs;

	return fstatfs(fd, &fs) == 0 && fs.f_type == PIPEFS_MAGIC;
}

static void find_terminal(struct streams *streams, bool attachable)
{
	struct terminal *terminal = &streams->terminal;
	const int *outer = streams->outer;
	int screen = isatty(outer[1]) ? outer[1] : isatty(outer[2]) ? outer[2] : outer[0];

	/* EIO is from a terminal that was closed during the start, and the console sees to that. */
	if (!isatty(screen) && !(attachable && errno == EIO))
		return;
	streams->keyboard_input = isatty(outer[0]);
	terminal->exclusive = screen == outer[1];
	terminal->screen = screen;
	terminal->keyboard = streams->keyboard_input ? outer[0] : screen;
}

static int open_console(struct streams *streams, const struct job *job, int channel,
			struct error *err)
{
	int r = spawn_terminal(channel, err);

	if (r < 0)
		return r;
	r = console_open(&streams->console, r, &streams->terminal,
			 job->attachable ? job->session_dir : -1, job->detach_key);
	return r < 0 ? fail(err, -r, "cannot open the sandbox's terminal") : 0;
}

static int open_pipe(struct streams *streams, int i)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return or_errno(-1);
	streams->ends[i] = ends[i == 0];
	streams->inner[i] = ends[i != 0];
	if (i == 0)
		pump_begin(&streams->pumps[i], streams->outer[i], streams->ends[i]);
	else
		pump_begin(&streams->pumps[i], streams->ends[i], streams->outer[i]);
	return or_errno(fcntl(streams->ends[i], F_SETFL, O_NONBLOCK));
}

static int open_stream(struct streams *streams, int i)
{
	int outer = streams->outer[i], shared;

	if (streams->console.dir >= 0 || isatty(outer))
		shared = streams->console.slave;
	else if (is_nothing(outer))
		return 0;
	else if (is_unnamed_pipe(outer))
		shared = outer;
	else if (i == 2 && same_file(outer, streams->outer[1]))
		shared = streams->inner[1]; /* which keeps the two in order */
	else
		return open_pipe(streams, i);
	streams->inner[i] = fcntl(shared, F_DUPFD_CLOEXEC, 3);
	return or_errno(streams->inner[i]);
}

int streams_open(struct streams *streams, const struct job *job, int channel, struct error *err)
{
	int r;

	streams->terminal = (struct terminal){ -1, -1 };
	console_init(&streams->console);
	for (int i = 0; i < 3; i++) {
		streams->outer[i] = job->spawn.streams[i];
		streams->inner[i] = streams->ends[i] = -1;
		pump_begin(&streams->pumps[i], -1, -1);
	}
	find_terminal(streams, job->attachable);
	r = job->attachable || streams->terminal.screen >= 0
		    ? open_console(streams, job, channel, err)
		    : 0;
	if (r < 0)
		return r;
	for (int i = 0; i < 3; i++) {
		r = open_stream(streams, i);
		if (r < 0)
			return fail(err, -r, "cannot make a pipe to the sandbox");
	}
	return 0;
}

/* The input's pipe stays open, to tell at the end how much was never read. */
void streams_started(struct streams *streams)
{
	for (int i = streams->ends[0] >= 0; i < 3; i++)
		close_fd(&streams->inner[i]);
}

void streams_close_finished(struct streams *streams)
{
	for (int i = 0; i < 3; i++)
		if (pump_is_done(&streams->pumps[i]))
			close_fd(&streams->ends[i]);
}

int streams_finish(struct streams *streams, struct error *err)
{
	const struct pump *input = &streams->pumps[0];
	int unread, failure = 0;

	if (ioctl(streams->inner[0], FIONREAD, &unread) == 0)
		lseek(streams->outer[0], -(off_t)(unread + input->end - input->start), SEEK_CUR);
	for (int i = 1; i < 3; i++) {
		pump_drain(&streams->pumps[i]);
		if (!failure && streams->pumps[i].failure != EPIPE)
			failure = streams->pumps[i].failure;
	}
	return failure ? fail(err, failure, "cannot write the command's output") : 0;
}

void streams_release(struct streams *streams)
{
	for (int i = 0; i < 3; i++) {
		close_fd(&streams->inner[i]);
		close_fd(&streams->ends[i]);
	}
}
