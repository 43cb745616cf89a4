#include "cli/term/output.h"
#include "cli/top/screen.h"
#include "cli/top/top.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <poll.h>
#include <signal.h>
#include <sys/param.h>

#define MINUTE 60

enum source {
	SOURCE_TERMINAL,
	SOURCE_INOTIFY,
	SOURCE_SUMMARIZER,
	SOURCE_PANE,
	SOURCE_ACTIONS,
};

struct table_row *top_selected(const struct top *top)
{
	return top->selected < top->table.len ? &top->table.at[top->selected] : NULL;
}

void top_select(struct top *top, size_t index)
{
	if (index >= top->table.len)
		return;
	top->selected = index;
	row_attend(top_selected(top));
}

void top_update(struct top *top)
{
	int watch = top_selected(top) ? top_selected(top)->watch : -1;

	if (table_update(&top->table, top->err) < 0)
		top->is_done = true;
	top->selected = MIN(top->selected, MAX(top->table.len, 1) - 1);
	for (size_t i = 0; i < top->table.len; i++)
		if (top->table.at[i].watch == watch)
			top->selected = i;
}

/* When the column of ages next changes. */
static int64_t ages_due(const struct table *table)
{
	list_each (row, table)
		if (time(NULL) - row->session.created <= MINUTE)
			return roundup(top_now() + 1, 1000);
	return table->len ? top_now() + INT64_C(1000) * MINUTE : NEVER;
}

static struct pollfd poll_child(const struct child *child)
{
	return (struct pollfd){ child->pid ? child->pipe : -1, POLLIN };
}

static void read_action(struct top *top, struct child *action)
{
	if (!child_read(action))
		return;
	if (action->output.len)
		page_release(&top->message);
	page_add_text(&top->message, buffer_text(&action->output),
		      action->status ? STYLE_RED : STYLE_PLAIN);
	child_release(action);
	*action = top->actions.at[--top->actions.len];
}

/* SIGWINCH is blocked at other times, so that none is lost just before we sleep. */
static void wait_for_news(struct top *top, int64_t deadline)
{
	size_t count = SOURCE_ACTIONS + top->actions.len;
	AUTO_FREE struct pollfd *sources = xcalloc(count, sizeof(*sources));
	int64_t patience = deadline == NEVER ? 0 : MAX(deadline - top_now(), 0);
	struct timespec timeout = from_nanoseconds(patience * 1000000);
	sigset_t none;

	sigemptyset(&none);
	sources[SOURCE_TERMINAL] = (struct pollfd){ STDIN_FILENO, POLLIN };
	/* While events gather, a busy agent does not wake us for each line that it prints. */
	sources[SOURCE_INOTIFY] =
		(struct pollfd){ top->table.news_due == NEVER ? top->table.inotify : -1, POLLIN };
	sources[SOURCE_SUMMARIZER] = poll_child(&top->table.summarizer);
	sources[SOURCE_PANE] = poll_child(&top->pane.loader);
	for (size_t i = 0; i < top->actions.len; i++)
		sources[SOURCE_ACTIONS + i] = poll_child(&top->actions.at[i]);
	if (ppoll(sources, count, deadline == NEVER ? NULL : &timeout, &none) <= 0)
		return;
	if (sources[SOURCE_TERMINAL].revents & ~POLLIN)
		top->is_done = true;
	if (sources[SOURCE_INOTIFY].revents)
		table_read_events(&top->table);
	if (sources[SOURCE_SUMMARIZER].revents)
		child_read(&top->table.summarizer);
	if (sources[SOURCE_PANE].revents)
		pane_read(&top->pane);
	for (size_t i = top->actions.len; i--;)
		if (sources[SOURCE_ACTIONS + i].revents)
			read_action(top, &top->actions.at[i]);
}

int top_wait_for_key(struct top *top)
{
	/* A paste is drawn once, and not for each character. */
	int key = screen_is_pasting() ? screen_key() : PRESSED_NOTHING;

	if (key != PRESSED_NOTHING)
		return key;
	while (!top->is_done) {
		int64_t deadline;

		top_update(top);
		deadline = pane_update(&top->pane, top_selected(top));
		deadline = MIN(deadline, MIN(table_deadline(&top->table), ages_due(&top->table)));
		top_draw(top);
		key = screen_key();
		if (key == PRESSED_RESIZE)
			top->pane.is_loaded = false;
		else if (key != PRESSED_NOTHING)
			return key;
		else if (!top->is_done)
			wait_for_news(top, deadline);
	}
	return PRESSED_ESCAPE;
}

static void top_release(struct top *top)
{
	screen_leave();
	/* They change sessions, so they finish, and the user hears how. */
	list_each (action, &top->actions) {
		while (!child_read(action))
			continue;
		print_visible(buffer_text(&action->output), stderr);
		child_release(action);
	}
	free(top->actions.at);
	buffer_release(&top->draft.agent);
	buffer_release(&top->draft.task);
	buffer_release(&top->draft.name);
	page_release(&top->message);
	pane_release(&top->pane);
	table_release(&top->table);
}

int top_run(struct workspace *workspace, bool all, struct error *err)
{
	AUTO(top) top = { .err = err };
	sigset_t resize;
	int r;

	signal(SIGCHLD, SIG_DFL);
	r = table_open(&top.table, workspace, all, err);
	if (r < 0)
		return r;
	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	sigprocmask(SIG_BLOCK, &resize, NULL);
	r = screen_open(err);
	if (r < 0)
		return r;
	while (!top.is_done)
		top_press(&top, top_wait_for_key(&top));
	return err->message ? error_result(err) : 0;
}
