/* One frame: the title, the table, the pane's tabs, the pane, and a message or the keys. */
#include "cli/top/screen.h"
#include "cli/top/top.h"
#include "cli/view/overview.h"
#include "session/ops/outside.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/param.h>

/* The title, the headings, the tabs and the keys. */
#define FIXED_ROWS 4
#define GAP 2
/* The other columns give way until the task has this much. */
#define TASK_WIDTH 24

enum column {
	COLUMN_PROJECT,
	COLUMN_NAME,
	COLUMN_ACTIVITY,
	COLUMN_AGE,
	COLUMN_BRANCH,
	COLUMN_CHANGES,
	COLUMN_LINES,
	COLUMN_CPU,
	COLUMN_MEMORY,
	COLUMN_SIZE,
	COLUMN_TASK,
	COLUMN_COUNT,
};

static const struct {
	const char *heading;
	int max_width;
} columns[] = {
	{ "PROJECT", 16 }, { "NAME", 24 }, { "ACTIVITY", 10 }, { "AGE", 4 },
	{ "BRANCH", 20 },  { "FILES", 7 }, { "LINES", 16 },    { "CPU", 6 },
	{ "MEMORY", 9 },   { "SIZE", 9 },  { "TASK" },
};

/* The first to go from a narrow screen comes first. */
static const enum column dispensable[] = { COLUMN_SIZE, COLUMN_MEMORY, COLUMN_CPU, COLUMN_AGE,
					   COLUMN_BRANCH };

static const char *activity_of(const struct table_row *row)
{
	if (row->problem || row->summary.problem)
		return "unreadable";
	return row->session.torn && !row->running ? "torn"
						  : show_activity(&row->activity, &row->usage);
}

static int activity_style(const struct table_row *row)
{
	if (row->problem || row->summary.problem || row->activity.state == ACTIVITY_FAILED)
		return STYLE_RED;
	if (row->usage.paused || row->activity.state == ACTIVITY_WAITING)
		return STYLE_YELLOW | STYLE_BOLD;
	return row->activity.state == ACTIVITY_DONE ? STYLE_GREEN : STYLE_PLAIN;
}

static void add_cells(struct strings *cells, const struct table_row *row, bool all)
{
	const struct summary *summary = &row->summary;
	const struct usage *usage = &row->usage;
	bool counted = row->has_summary && !summary->problem && !row->session.direct;

	strings_add(cells, all ? path_name(row->project->path) : "");
	strings_add(cells, row->name);
	strings_adopt(cells, format("%s%s", activity_of(row), row->denied.len ? " !" : ""));
	strings_add(cells, row->problem ? "" : show_age(time(NULL) - row->session.created).text);
	strings_add(cells, summary->branch ?: "");
	strings_adopt(cells, counted ? format("%zu", summary->changes)
				     : xstrdup(row->session.direct ? "direct" : ""));
	strings_adopt(cells, show_lines(summary));
	strings_adopt(cells, show_cpu(usage));
	strings_add(cells, usage->pids ? show_size(usage->memory).text : "");
	strings_add(cells, row->has_summary ? show_size(row->size).text : "");
	strings_adopt(cells, show_task(&row->session, summary));
}

/* A column with nothing in it gets no width. */
static void lay_out(int *widths, const struct strings *cells)
{
	int room = screen_columns() - GAP;

	for (size_t i = 0; i < cells->len; i++) {
		enum column column = i % COLUMN_COUNT;

		if (column != COLUMN_TASK && *cells->at[i])
			widths[column] = MAX(widths[column], screen_width(cells->at[i]));
	}
	for (enum column column = 0; column < COLUMN_TASK; column++) {
		if (!widths[column])
			continue;
		widths[column] = MAX(MIN(widths[column], columns[column].max_width),
				     (int)strlen(columns[column].heading));
		room -= widths[column] + GAP;
	}
	for (size_t i = 0; i < ARRAY_SIZE(dispensable) && room < TASK_WIDTH; i++)
		if (widths[dispensable[i]])
			room += take(&widths[dispensable[i]]) + GAP;
	widths[COLUMN_TASK] = room;
}

/* `row` is NULL for the headings. */
static void draw_row(int y, const int *widths, char *const *cells, const struct table_row *row,
		     bool is_selected)
{
	int style = is_selected ? STYLE_REVERSE : row ? STYLE_PLAIN : STYLE_BOLD;
	const char margin[] = { is_selected ? '>' : ' ', row && row->is_marked ? '*' : ' ', '\0' };
	int x = GAP;

	if (row && !row->running && !is_selected)
		style |= STYLE_DIM;
	screen_put(y, 0, screen_columns(), margin, style);
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		bool is_tinted = row && column == COLUMN_ACTIVITY && !is_selected;

		if (widths[column] <= 0)
			continue;
		screen_put(y, x, widths[column], row ? cells[column] : columns[column].heading,
			   is_tinted ? activity_style(row) : style);
		x += widths[column] + GAP;
	}
}

static void draw_table(struct top *top, size_t height)
{
	const struct table *table = &top->table;
	int widths[COLUMN_COUNT] = { 0 };
	AUTO(strings) cells = { 0 };

	top->first_shown = MIN(top->first_shown, MIN(top->selected, table->len - height));
	if (top->selected >= top->first_shown + height)
		top->first_shown = top->selected + 1 - height;
	for (size_t i = 0; i < height; i++)
		add_cells(&cells, &table->at[top->first_shown + i], table->all);
	lay_out(widths, &cells);
	draw_row(1, widths, NULL, NULL, false);
	for (size_t i = 0; i < height; i++)
		draw_row(2 + (int)i, widths, &cells.at[i * COLUMN_COUNT],
			 &table->at[top->first_shown + i], top->first_shown + i == top->selected);
}

static void draw_title(const struct table *table)
{
	AUTO_FREE char *place =
		table->all ? xstrdup("All projects") : path_with_tilde(table->workspace->root);
	AUTO(buffer) counts = { 0 };
	int x;

	buffer_format(&counts, "%zu session%s", table->len, plural(table->len));
	for (enum activity_state state = ACTIVITY_WORKING; state <= ACTIVITY_STOPPED; state++) {
		size_t count = 0;

		list_each (row, table)
			count += !row->problem && row->activity.state == state;
		if (count)
			buffer_format(&counts, ", %zu %s", count, activity_name(state));
	}
	x = MAX(screen_columns() - (int)counts.len, 0);
	screen_put(0, 0, x - GAP, place, STYLE_BOLD);
	screen_put(0, x, (int)counts.len, counts.data, STYLE_PLAIN);
}

static void draw_tabs(int y, const struct pane *pane, int height)
{
	AUTO(buffer) rule = { 0 };
	int x = 1;

	while ((int)rule.len < screen_columns())
		buffer_add_text(&rule, "-");
	screen_put(y, 0, screen_columns(), buffer_text(&rule), STYLE_DIM);
	for (enum pane_kind kind = 0; kind < PANE_COUNT; kind++) {
		bool is_shown = kind == pane->kind;
		AUTO_FREE char *tab = format("%c%d %s%c", is_shown ? '[' : ' ', kind + 1,
					     pane_title(kind), is_shown ? ']' : ' ');

		screen_put(y, x, (int)strlen(tab), tab, is_shown ? STYLE_BOLD : STYLE_PLAIN);
		x += (int)strlen(tab);
	}
	if (height > 0 && pane->page.len > (size_t)height) {
		AUTO_FREE char *place =
			format(" %zu/%zu ", pane_top(pane, height) + height, pane->page.len);

		screen_put(y, MAX(screen_columns() - (int)strlen(place) - 1, x), (int)strlen(place),
			   place, STYLE_DIM);
	}
}

/* What the user should see of the selected session in any pane, on a line each. */
static void take_notes(struct page *notes, const struct table_row *row, const struct pane *pane)
{
	const struct usage *usage = &row->usage;
	AUTO(buffer) servers = { 0 };

	if (row->problem || row->summary.problem)
		page_adopt(notes, xstrdup(row->problem ?: row->summary.problem), STYLE_RED);
	if (usage->paused)
		page_adopt(notes, xstrdup("Paused, for lack of disk space."), STYLE_YELLOW);
	if (row->running && *row->activity.message)
		page_adopt(notes, format("The agent says: %s", row->activity.message),
			   STYLE_YELLOW);
	if (row->denied.len)
		page_adopt(notes,
			   format("Denied (h allows): %s%s", row->denied.at[row->denied.len - 1],
				  row->denied.len > 1 ? ", and others" : ""),
			   STYLE_RED);
	list_each (server, &pane->servers)
		buffer_format(&servers, "%s port %u at %s", servers.len ? "," : "Serves",
			      server->port, server->address);
	if (servers.len)
		page_adopt(notes, take(&servers).data, STYLE_CYAN);
}

/* Returns the rows that it took. */
static int draw_page(int y, int height, const struct page *page, size_t first)
{
	int used = 0;

	for (; used < height && first + used < page->len; used++)
		screen_put(y + used, 0, screen_columns(), page->at[first + used].text,
			   page->at[first + used].style);
	return used;
}

static void draw_sessions(struct top *top)
{
	size_t room = MAX((screen_rows() - FIXED_ROWS) * 2 / 5, 1);
	size_t height = MIN(top->table.len, room);
	int tabs = 2 + (int)height, y = tabs + 1;
	AUTO(page) notes = { 0 };

	draw_table(top, height);
	take_notes(&notes, top_selected(top), &top->pane);
	y += draw_page(y, screen_rows() - 1 - y, &notes, 0);
	top->pane_height = screen_rows() - 1 - y;
	draw_tabs(tabs, &top->pane, top->pane_height);
	draw_page(y, top->pane_height, &top->pane.page, pane_top(&top->pane, top->pane_height));
}

/* Over the foot of the pane, and from its end if it is taller than the screen. */
static void draw_above(int bottom, const struct page *page)
{
	int height = MIN((int)page->len, bottom);

	draw_page(bottom - height, height, page, page->len - height);
}

/* A long answer shows the part with the cursor. */
static void draw_question(const struct question *question)
{
	const char *answer = question->answer ? buffer_text(question->answer) : NULL;
	AUTO_FREE char *text =
		answer ? format("%s: %s ", question->text, answer) : xstrdup(question->text);
	AUTO_FREE char *left = NULL;
	AUTO(buffer) before = { 0 };
	AUTO(page) page = { 0 };
	size_t line = 0, first;
	int height, y;

	page_add(&page, text, STYLE_BOLD);
	screen_clean(&before, text,
		     answer ? strlen(question->text) + strlen(": ") + question->cursor : 0);
	while (line + 1 < page.len && before.len >= strlen(page.at[line].text))
		buffer_resize(&before, before.len - strlen(page.at[line++].text));
	height = (int)MIN(page.len, (size_t)screen_rows());
	first = MIN(page.len - height, line);
	y = screen_rows() - height;
	draw_page(y, height, &page, first);
	left = xstrndup(page.at[line].text, before.len);
	if (answer)
		screen_put_cursor(y + (int)(line - first), screen_width(left));
}

/* However narrow the screen is, it has the way to the other keys. */
static void draw_keys(int y, const struct table_row *row)
{
	static const char always[] = " ? keys  q quit";
	int x = MAX(screen_columns() - (int)strlen(always), 0);

	screen_put(y, 0, x, likely_keys(row), STYLE_REVERSE);
	screen_put(y, x, (int)strlen(always), always, STYLE_REVERSE);
}

void top_draw(struct top *top)
{
	int last = screen_rows() - 1;
	AUTO(page) help = { 0 };

	screen_begin();
	draw_title(&top->table);
	if (top->shows_help) {
		describe_keys(&help);
		draw_page(1, last - 1, &help, 0);
	} else if (top->table.len) {
		draw_sessions(top);
	} else {
		screen_put(2, 0, screen_columns(), "No sessions. The key n starts one.",
			   STYLE_PLAIN);
	}
	draw_above(last, &top->message);
	if (top->shows_help)
		screen_put(last, 0, screen_columns(), "Press any key.", STYLE_REVERSE);
	else
		draw_keys(last, top_selected(top));
	if (top->question.text)
		draw_question(&top->question);
	screen_show();
}
