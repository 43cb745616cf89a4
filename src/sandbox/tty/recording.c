#include "sandbox/tty/recording.h"

#include "session/sandbox/transcript.h"
#include "session/util/io.h"

#include <string.h>

/* For each screen. Both fit in the log, with room to grow before it is written anew. */
#define RECORDING_MAX (TERMINAL_LOG_MAX * 3 / 8)

void recording_begin(struct recording *recording, int dir)
{
	*recording = (struct recording){ .dir = dir, .log = -1, .log_is_stale = true };
}

/* Keeps the newer half, from the start of a line, of a sequence or of a character. */
static void trim(struct buffer *screen)
{
	const char *end = screen->data + screen->len, *half = end - RECORDING_MAX / 2;
	const char *start = memchr(half, '\n', end - half) ?: memchr(half, '\033', end - half);

	if (!start || end - start < RECORDING_MAX / 4)
		start = memchr(half, '\033', end - half) ?: half;
	while (start < end && (*start & 0xc0) == 0x80)
		start++;
	memmove(screen->data, start, end - start);
	buffer_resize(screen, end - start);
}

void recording_add(struct recording *recording, const struct token *token, enum route route)
{
	bool was_alternate = recording->modes.alternate;
	bool resets = token->kind == TOKEN_ESCAPE && !token->intermediate && token->final == 'c';
	struct buffer *screen = &recording->screens[was_alternate];

	modes_follow(&recording->modes, token);
	if (resets)
		buffer_resize(&recording->screens[0], 0);
	if (resets || recording->modes.alternate != was_alternate) {
		buffer_resize(&recording->screens[1], 0);
		recording->log_is_stale = true;
	}
	if (route != ROUTE_RECORDING || recording->dir < 0)
		return;
	buffer_add(screen, token->bytes, token->len);
	buffer_add(&recording->unlogged, token->bytes, token->len);
	if (screen->len > RECORDING_MAX) {
		trim(screen);
		recording->inexact = true;
	}
}

static void add_size(const struct recording *recording, struct buffer *out)
{
	buffer_format(out, "\033[8;%u;%ut", recording->size.ws_row, recording->size.ws_col);
}

void recording_resize(struct recording *recording, struct winsize size)
{
	recording->inexact |= recording->screens[0].len || recording->screens[1].len;
	recording->size = size;
	if (recording->dir >= 0)
		add_size(recording, &recording->unlogged);
}

/* A new file, because ext4 writes one out at once that is truncated or renamed over another. */
static void restart_log(struct recording *recording)
{
	close_fd(&recording->log);
	unlinkat(recording->dir, TERMINAL_LOG, 0);
	recording->log =
		openat(recording->dir, TERMINAL_LOG, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	recording->logged = 0;
	buffer_resize(&recording->unlogged, 0);
	add_size(recording, &recording->unlogged);
	recording_replay(recording, &recording->unlogged);
}

void recording_save(struct recording *recording)
{
	struct buffer *unlogged = &recording->unlogged;

	if (recording->dir < 0)
		return;
	if (take(&recording->log_is_stale) || recording->logged + unlogged->len > TERMINAL_LOG_MAX)
		restart_log(recording);
	write_all(recording->log, unlogged->data, unlogged->len);
	recording->logged += unlogged->len;
	buffer_resize(unlogged, 0);
}

void recording_replay(const struct recording *recording, struct buffer *out)
{
	buffer_add(out, recording->screens[0].data, recording->screens[0].len);
	modes_add_set(&recording->modes, out);
	buffer_add(out, recording->screens[1].data, recording->screens[1].len);
}

void recording_release(struct recording *recording)
{
	close_fd(&recording->log);
	buffer_release(&recording->screens[0]);
	buffer_release(&recording->screens[1]);
	buffer_release(&recording->unlogged);
}
