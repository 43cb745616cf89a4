#include "cli/top/pane.h"

#include "cli/top/screen.h"
#include "cli/view/network-log.h"
#include "session/run/recent-output.h"
#include "session/sandbox/command-log.h"
#include "session/util/text.h"

#include <sys/param.h>

#define OUTPUT_LINES 500
#define COMMANDS_TAIL (64 << 10)

void page_adopt(struct page *page, char *text, int style)
{
	*list_push(page) = (struct screen_line){ text, style };
}

void page_add(struct page *page, const char *text, int style)
{
	AUTO(buffer) clean = { 0 };
	const char *rest;

	screen_clean(&clean, text, strlen(text));
	rest = buffer_text(&clean);
	do {
		size_t len = screen_fit(rest, &(int){ MAX(screen_columns(), 2) });
		const char *space = rest[len] ? memrchr(rest + len / 2, ' ', len - len / 2) : NULL;

		if (space)
			len = space + 1 - rest;
		page_adopt(page, xstrndup(rest, len), style);
		rest += len;
	} while (*rest);
}

void page_add_text(struct page *page, const char *text, int style)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy; rest && *rest;)
		page_add(page, strsep(&rest, "\n"), style);
}

void page_release(struct page *page)
{
	list_each (line, page)
		free(line->text);
	free(take(page).at);
}

/* `diff` has escaped the agent's text, so each colour in a line is its own. The first one counts.
 */
static void add_diff_line(struct page *page, const char *line)
{
	static const char *const colors[] = {
		[STYLE_RED] = "\033[31m",  [STYLE_GREEN] = "\033[32m", [STYLE_YELLOW] = "\033[33m",
		[STYLE_CYAN] = "\033[36m", [STYLE_BOLD] = "\033[1m",
	};
	AUTO(buffer) plain = { 0 };
	int style = STYLE_PLAIN;

	for (size_t i = 0; i < ARRAY_SIZE(colors); i++)
		if (colors[i] && skip_prefix(line, colors[i]))
			style = (int)i;
	while (*line) {
		size_t len = strcspn(line, "\033");

		buffer_add(&plain, line, len);
		line = line[len] ? strchrnul(line + len, 'm') : "";
		line += *line == 'm';
	}
	page_add(page, buffer_text(&plain), style);
}

static void load_output(struct page *page, const struct session *session)
{
	AUTO(strings) lines = { 0 };

	recent_output(session, OUTPUT_LINES, &lines);
	/* An agent pads its screen with empty lines, which would fill a small pane. */
	list_each (line, &lines)
		if (**line || (line > lines.at && *line[-1]))
			page_add(page, *line, STYLE_PLAIN);
}

static void add_clock(struct buffer *line, int64_t milliseconds)
{
	const struct short_text when = show_time(milliseconds);

	buffer_format(line, "%s ", when.text + strlen("YYYY-MM-DD "));
}

static void add_connection(const struct log_entry *entry, void *page)
{
	const char *outcome = verdict_texts[entry->verdict].outcome;
	AUTO(buffer) text = { 0 };

	add_clock(&text, entry->time);
	buffer_format(&text, "%-7s ", outcome);
	describe_connection(&text, entry);
	page_add(page, text.data, streq(outcome, "denied") ? STYLE_RED : STYLE_PLAIN);
}

static void load_network(struct page *page, const struct session *session)
{
	net_log_read(session->dir, &(off_t){ network_log_tail(session) }, add_connection, page);
}

/* Agents pass whole scripts as arguments, so a command gets one line and no more. */
static void add_command(const struct command_entry *entry, void *page)
{
	struct buffer text = { 0 };

	add_clock(&text, entry->time);
	if (entry->outcome == COMMAND_DENIED)
		buffer_add_text(&text, "denied: ");
	command_describe(entry, &text);
	page_adopt(page, text.data, entry->outcome == COMMAND_STARTED ? STYLE_PLAIN : STYLE_RED);
}

static void load_commands(struct page *page, const struct session *session)
{
	command_log_read(session->dir, &(off_t){ command_log_tail(session->dir, COMMANDS_TAIL) },
			 add_command, page);
}

/* A pane shows the end of a log, or else the output of a command. */
static const struct {
	const char *title, *if_empty;
	void (*load)(struct page *page, const struct session *session);
	const char *command, *option;
} kinds[] = {
	[PANE_OUTPUT] = { "Output", "No output is on record.", load_output },
	[PANE_CHANGES] = { "Changes", "No changes.", NULL, "status" },
	[PANE_DIFF] = { "Diff", "No changes.", NULL, "diff", "--color=always" },
	[PANE_NETWORK] = { "Network", "No connections.", load_network },
	[PANE_COMMANDS] = { "Commands", "No commands are on record.", load_commands },
};

const char *pane_title(enum pane_kind kind)
{
	return kinds[kind].title;
}

void pane_reset(struct pane *pane, enum pane_kind kind)
{
	pane_release(pane);
	*pane = (struct pane){ .kind = kind, .top = kinds[kind].load ? SIZE_MAX : 0 };
}

static void finish_page(struct pane *pane)
{
	if (!pane->page.len)
		page_add(&pane->page, kinds[pane->kind].if_empty, STYLE_DIM);
}

void pane_read(struct pane *pane)
{
	struct child *loader = &pane->loader;

	if (!child_read(loader))
		return;
	page_release(&pane->page);
	for (char *rest = loader->output.data; rest && *rest;) {
		const char *line = strsep(&rest, "\n");

		if (pane->kind == PANE_DIFF)
			add_diff_line(&pane->page, line);
		else
			page_add(&pane->page, line, STYLE_PLAIN);
	}
	if (loader->is_cut)
		page_add(&pane->page, "There is more. The key d shows the whole diff.",
			 STYLE_YELLOW);
	finish_page(pane);
}

static void load(struct pane *pane, const struct table_row *row)
{
	const char *const words[] = { kinds[pane->kind].command, row->name,
				      kinds[pane->kind].option, NULL };
	AUTO(error) err = { 0 };

	if (words[0] && child_start(&pane->loader, row->project->path, words, &err) >= 0)
		return;
	page_release(&pane->page);
	if (err.message)
		page_add_text(&pane->page, err.message, STYLE_RED);
	else if (!row->problem)
		kinds[pane->kind].load(&pane->page, &row->session);
	finish_page(pane);
}

int64_t pane_update(struct pane *pane, const struct table_row *row)
{
	unsigned int version;

	if (!row || row->watch != pane->watch)
		pane_reset(pane, pane->kind);
	if (!row)
		return NEVER;
	pane->watch = row->watch;
	if (!pane->is_loaded || pane->servers_version != row->files_version) {
		pane->servers_version = row->files_version;
		servers_release(&pane->servers);
		if (row->running)
			servers_list(row->session.dir, &pane->servers);
	}
	version = kinds[pane->kind].load ? row->logs_version : row->files_version;
	if (pane->loader.pid || (pane->is_loaded && pane->version == version))
		return NEVER;
	if (pane->loader.rest_until > top_now())
		return pane->loader.rest_until;
	pane->version = version;
	pane->is_loaded = true;
	load(pane, row);
	return NEVER;
}

size_t pane_top(const struct pane *pane, int height)
{
	return MIN(pane->top, pane->page.len - MIN(pane->page.len, (size_t)MAX(height, 1)));
}

void pane_scroll(struct pane *pane, long lines, int height)
{
	size_t wanted = pane->top = MAX((long)pane_top(pane, height) + lines, 0);

	pane->top = pane_top(pane, height);
	if (kinds[pane->kind].load && lines > 0 && wanted + height >= pane->page.len)
		pane->top = SIZE_MAX;
}

void pane_release(struct pane *pane)
{
	page_release(&pane->page);
	servers_release(&pane->servers);
	child_release(&pane->loader);
}
