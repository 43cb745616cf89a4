#include "cli/term/progress.h"

#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <stdio.h>

#define BAR_WIDTH 20
#define UNNOTICED (NANOSECONDS / 4)
#define MAX_NAMED 5

void show_progress(uint64_t done, uint64_t total)
{
	static const char full[] = "####################";
	static int64_t began;
	static int shown = -1;
	int64_t now = clock_now(CLOCK_MONOTONIC);
	int percent = done < total ? (int)(100.0 * (double)done / (double)total) : 100;

	began = began ?: now;
	if (percent == 100 && shown >= 0) {
		fputs("\r\033[K", stderr);
		shown = -1;
	}
	if (percent == 100 || percent == shown || now - began < UNNOTICED || !isatty(STDERR_FILENO))
		return;
	fprintf(stderr, "\rsession: freezing the project [%-*.*s] %d%%", BAR_WIDTH,
		percent * BAR_WIDTH / 100, full, percent);
	shown = percent;
}

static void show_omission(const struct omission *omission)
{
	const char *path = quote(omission->path);

	switch (omission->cause) {
	case OMITTED_UNREADABLE:
		say("left out '%s': you cannot read it", path);
		break;
	case OMITTED_BUSY:
		say("left out '%s': a program kept writing to it, so no copy was whole", path);
		break;
	case OMITTED_LARGE:
		say("left out '%s': it is ignored, and has over %s to copy", path,
		    show_size(omission->size).text);
		break;
	case OMITTED_IGNORED:
		say("left out the ignored files in '%s': they have over %s to copy", path,
		    show_size(omission->size).text);
		break;
	}
}

void show_omissions(const struct omissions *omissions)
{
	size_t unreadable = 0;
	AUTO(buffer) large = { 0 };

	list_each (omission, omissions) {
		if (omission->cause != OMITTED_UNREADABLE || unreadable++ < MAX_NAMED)
			show_omission(omission);
		if (omission->cause == OMITTED_LARGE || omission->cause == OMITTED_IGNORED) {
			AUTO_FREE char *path = path_join(omissions->root, omission->path);

			buffer_add_text(&large, large.len ? " --ro " : "--ro ");
			buffer_add_shell_word(&large, path);
		}
	}
	if (unreadable > MAX_NAMED)
		say("left out %zu more that you cannot read", unreadable - MAX_NAMED);
	if (large.len)
		say_hint(
			"'%s' shows it as it is on the host; the settings 'include' and 'copy-limit' have it copied",
			large.data);
}
