#include "cli/view/terminal-log.h"

#include "session/run/detach.h"
#include "session/run/recent-output.h"
#include "session/sandbox/transcript.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <stdio.h>

#define TERMINAL_LINES 1000
/* Lines further up have left any screen. */
#define SCREEN_LINES 100
#define LOOK_INTERVAL_NS 500000000

/* The longest start of `new` that `old` has too, perhaps further down, since lines scroll away. */
struct overlap {
	size_t old_end, len;
};

static struct overlap find_overlap(const struct strings *old, const struct strings *new)
{
	struct overlap best = { 0 };

	for (size_t start = 0; start + best.len < old->len; start++) {
		size_t len = 0;

		while (start + len < old->len &&
		       len < new->len &&streq(old->at[start + len], new->at[len]))
			len++;
		if (len > best.len)
			best = (struct overlap){ start + len, len };
	}
	return best;
}

/* A line that has moved is not new, but a second copy of it is. */
static bool take_line(struct strings *lines, size_t from, const char *line)
{
	for (size_t i = from; i < lines->len; i++) {
		if (!streq(lines->at[i], line))
			continue;
		free(lines->at[i]);
		lines->at[i] = lines->at[--lines->len];
		lines->at[lines->len] = NULL;
		return true;
	}
	return false;
}

static void show_new_lines(struct terminal_log *log, const struct strings *lines, bool is_last)
{
	struct overlap known = find_overlap(&log->shown, lines);
	struct overlap unchanged = find_overlap(&log->seen, lines);
	bool is_redrawn = unchanged.old_end < log->seen.len;
	struct strings shown = { 0 };

	for (size_t i = 0; i < lines->len; i++) {
		const char *line = lines->at[i];
		bool is_new = i >= known.len && !take_line(&log->shown, known.old_end, line);
		bool may_change = is_redrawn && !is_last && lines->len - i <= SCREEN_LINES;

		if (is_new && may_change && !strings_contain(&log->seen, line))
			continue;
		if (is_new)
			puts(line);
		strings_add(&shown, line);
	}
	strings_release(&log->shown);
	log->shown = shown;
}

void terminal_log_show(struct terminal_log *log, const struct session *session, bool is_last)
{
	int64_t now = clock_now(CLOCK_MONOTONIC);
	struct strings lines = { 0 };

	/* Only a run that has been detached has OUTPUT_LOG, though a terminal writes nothing to it.
	 */
	if ((now < log->next_look && !is_last) ||
	    faccessat(session->dir, OUTPUT_LOG, F_OK, 0) < 0 ||
	    faccessat(session->dir, TERMINAL_LOG, F_OK, 0) < 0)
		return;
	log->next_look = now + LOOK_INTERVAL_NS;
	recent_output(session, TERMINAL_LINES, &lines);
	show_new_lines(log, &lines, is_last);
	strings_release(&log->seen);
	log->seen = lines;
}

void terminal_log_release(struct terminal_log *log)
{
	strings_release(&log->seen);
	strings_release(&log->shown);
}
