#include "session/ops/list.h"
#include "cli/command.h"
#include "cli/term/json.h"
#include "cli/term/output.h"
#include "cli/view/overview.h"
#include "cli/view/status.h"
#include "session/journal/journal.h"
#include "session/ops/shed.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/param.h>

/* In a pipe, and the least for which other columns give way on a terminal. */
#define TASK_WIDTH 43
#define TASK_WIDTH_MIN 20
#define GAP 2
#define OVERLAPS_SHOWN 3

static const char *const session_headings[] = {
	"NAME", "STATE",  "ACTIVITY", "AGE",	  "BRANCH",  "CHANGES", "LINES",
	"SIZE", "MEMORY", "CPU",      "OVERLAPS", "SERVERS", "TASK",
};

/* The first to go from a narrow terminal comes first. */
static const char *const dispensable[] = { "MEMORY", "SIZE",	"CPU",	    "AGE",
					   "BRANCH", "SERVERS", "OVERLAPS", "STATE" };

static const char *const trash_headings[] = { "NAME", "ACTION", "AGE", "SIZE", "COMMAND" };

static char *changes_cell(const struct overview_item *item)
{
	struct buffer out = { 0 };

	if (item->session.direct)
		buffer_add_text(&out, "direct");
	else
		buffer_format(&out, "%zu", item->summary.changes);
	if (item->summary.in_worktrees)
		buffer_format(&out, " (%zu in worktrees)", item->summary.in_worktrees);
	if (item->summary.outside)
		buffer_format(&out, " (+%zu outside)", item->summary.outside);
	return out.data;
}

static char *overlaps_cell(const struct overview_item *item)
{
	struct buffer out = { 0 };

	buffer_add_text(&out, item->overlaps_project ? "(project)" : "");
	for (size_t i = 0; i < MIN(item->overlaps.len, OVERLAPS_SHOWN); i++)
		buffer_format(&out, "%s%s", out.len ? "," : "", item->overlaps.at[i]);
	if (item->overlaps.len > OVERLAPS_SHOWN)
		buffer_format(&out, ",+%zu", item->overlaps.len - OVERLAPS_SHOWN);
	return out.data;
}

static char *servers_cell(const struct overview_item *item)
{
	struct buffer out = { 0 };

	list_each (server, &item->servers)
		buffer_format(&out, "%s%u=%s", out.len ? "," : "", server->port, server->address);
	return out.data ?: xstrdup("");
}

static void add_cells(struct strings *cells, const struct overview_item *item)
{
	strings_add(cells, item->name);
	strings_adopt(cells,
		      item->problem ? xstrdup("unreadable") : describe_state(&item->session));
	strings_add(cells, item->problem ? "" : show_activity(&item->activity, &item->usage));
	strings_add(cells, item->problem ? "" : show_age(time(NULL) - item->session.created).text);
	strings_add(cells, item->summary.branch ? quote(item->summary.branch) : "");
	strings_adopt(cells, changes_cell(item));
	strings_adopt(cells, show_lines(&item->summary));
	strings_add(cells, show_size(item->size).text);
	strings_add(cells, item->usage.pids ? show_size(item->usage.memory).text : "");
	strings_adopt(cells, show_cpu(&item->usage));
	strings_adopt(cells, overlaps_cell(item));
	strings_adopt(cells, servers_cell(item));
	strings_adopt(cells, show_task(&item->session, &item->summary));
}

/* The last cell of a row. `text` is safe for a terminal. */
static void print_shortened(const char *text, size_t width)
{
	size_t len = strlen(text), cut = width - strlen("...");

	if (len <= width) {
		fputs(text, stdout);
		return;
	}
	while (cut && !printable_length(text + cut, len - cut))
		cut--;
	printf("%.*s...", (int)cut, text);
}

/* Takes columns out until a row fits the terminal. Returns the room for the last one. */
static size_t fit_terminal(const char *const *headings, size_t columns, size_t *widths)
{
	size_t used = 0, wanted = MIN(widths[columns - 1], TASK_WIDTH_MIN), room = output_columns();

	for (size_t i = 0; i + 1 < columns; i++)
		used += widths[i] ? widths[i] + GAP : 0;
	for (size_t next = 0; next < ARRAY_SIZE(dispensable) && used + wanted > room; next++)
		for (size_t i = 0; i < columns; i++)
			if (widths[i] && streq(headings[i], dispensable[next]))
				used -= take(&widths[i]) + GAP;
	return used + wanted > room ? TASK_WIDTH_MIN : MAX(room - used, strlen("COMMAND"));
}

/* `cells` has the rows, one after the other. A column with nothing in it is left out. */
static void print_table(const char *const *headings, size_t columns, const struct strings *cells)
{
	AUTO_FREE size_t *widths = xcalloc(columns, sizeof(*widths));
	size_t room;

	for (size_t i = 0; i < cells->len; i++)
		if (*cells->at[i])
			widths[i % columns] =
				MAX(widths[i % columns],
				    MAX(strlen(cells->at[i]), strlen(headings[i % columns])));
	room = output_is_terminal(stdout) ? fit_terminal(headings, columns, widths) : TASK_WIDTH;
	fputs(color(stdout, COLOR_BOLD), stdout);
	for (size_t i = 0; i < columns + cells->len; i++) {
		const char *cell = i < columns ? headings[i] : cells->at[i - columns];

		if (i % columns == columns - 1) {
			print_shortened(cell, room);
			puts(i < columns ? color(stdout, COLOR_RESET) : "");
		} else if (widths[i % columns]) {
			printf("%-*s", (int)widths[i % columns] + GAP, *cell ? cell : "-");
		}
	}
}

static json_t *usage_json(const struct usage *usage)
{
	if (!usage->pids)
		return json_null();
	return json_pack("{s:I, s:I, s:I}", "memory", (json_int_t)usage->memory, "cpu_percent",
			 (json_int_t)usage->cpus, "pids", (json_int_t)usage->pids);
}

/* The values of "activity" are a closed set, on which scripts rely. */
static json_t *progress_json(const struct overview_item *item)
{
	struct activity activity = item->activity;
	bool stopped = activity.state == ACTIVITY_STOPPED;

	if (stopped)
		activity.state = activity_by_status(&item->session);
	return json_pack("{s:s, s:b, s:o, s:o, s:I, s:I, s:o}", "activity",
			 show_activity(&activity, &item->usage), "stopped_by_user", stopped,
			 "message", json_from_text(*activity.message ? activity.message : NULL),
			 "task", json_from_text(item->summary.task), "lines_added",
			 (json_int_t)item->summary.added, "lines_removed",
			 (json_int_t)item->summary.removed, "usage", usage_json(&item->usage));
}

static json_t *item_json(const struct overview_item *item, const struct project *project)
{
	json_t *object, *servers;

	if (item->problem)
		return json_pack("{s:s, s:o, s:o}", "name", item->name, "project",
				 json_from_text(project->path), "error",
				 json_from_text(item->problem));
	object = json_from_session(&item->session, item->summary.branch);
	json_object_update_new(object, progress_json(item));
	servers = json_array();
	list_each (server, &item->servers)
		json_array_append_new(servers, json_pack("{s:i, s:s}", "port", server->port,
							 "address", server->address));
	json_object_update_new(
		object, json_pack("{s:I, s:I, s:I, s:I, s:o, s:b, s:o}", "changes",
				  (json_int_t)item->summary.changes, "in_worktrees",
				  (json_int_t)item->summary.in_worktrees, "outside",
				  (json_int_t)item->summary.outside, "size", (json_int_t)item->size,
				  "overlaps", json_from_strings(&item->overlaps),
				  "overlaps_project", item->overlaps_project, "servers", servers));
	return object;
}

struct listing_state {
	json_t *items; /* or NULL for a table */
	bool all, trash;
	size_t shown;
};

static void print_project(const struct project *project, struct listing_state *state)
{
	if (state->all)
		printf("%s%s%s\n", state->shown ? "\n" : "", quote(project->path),
		       access(project->path, F_OK) < 0 ? " (gone)" : "");
	state->shown++;
}

static int list_sessions(struct project *project, const struct settings *settings,
			 struct listing_state *state, struct error *err)
{
	AUTO(overview) overview = { 0 };
	AUTO(strings) cells = { 0 };
	int r = overview_load(&overview, project, settings, err);

	if (r < 0 || !overview.len)
		return r;
	if (state->items) {
		list_each (item, &overview)
			json_array_append_new(state->items, item_json(item, project));
		return 0;
	}
	list_each (item, &overview)
		add_cells(&cells, item);
	print_project(project, state);
	print_table(session_headings, ARRAY_SIZE(session_headings), &cells);
	list_each (item, &overview)
		if (item->problem)
			say("%s", item->problem);
	return 0;
}

static void add_trash_entry(struct project *project, const struct trash_usage *measured,
			    size_t index, json_t *items, struct strings *cells)
{
	const struct trash *trash = &measured->trash;
	const struct trash_entry *listed = &trash->at[index];
	const struct measured_entry *figures = &measured->entries[index];
	AUTO_FD int dir = tree_open(trash->dir, listed->name, O_PATH | O_DIRECTORY);
	bool whole = trash_has(trash, listed, ENTRY_SESSION),
	     shed = trash_has(trash, listed, "shed");
	AUTO(session) session = { 0 };
	AUTO(entry) entry = { 0 };
	const char *action =
		action_name(entry_load(&entry, dir) < 0 ? ACTION_DISCARD : entry.action);

	trash_open_session(&session, project, trash, listed);
	if (items) {
		json_array_append_new(items,
				      json_pack("{s:o, s:o, s:s, s:I, s:I, s:b, s:b, s:o}", "name",
						json_from_text(listed->session), "project",
						json_from_text(project->path), "action", action,
						"created", (json_int_t)figures->created, "size",
						(json_int_t)figures->usage.size, "has_session",
						whole, "shed", shed, "command",
						json_from_strings(&session.command)));
		return;
	}
	strings_add(cells, quote(listed->session));
	strings_adopt(cells, format("%s%s", action, whole ? "" : " (part)"));
	strings_add(cells, show_age(time(NULL) - figures->created).text);
	strings_adopt(cells,
		      format("%s%s", show_size(figures->usage.size).text, shed ? " (shed)" : ""));
	strings_adopt(cells, show_command(&session));
}

static int list_trash(struct project *project, struct listing_state *state, struct error *err)
{
	AUTO(trash_usage) measured = { 0 };
	AUTO(strings) cells = { 0 };
	int r = trash_measure(&measured, project, err);

	if (r < 0)
		return r;
	for (size_t i = 0; i < measured.trash.len; i++)
		add_trash_entry(project, &measured, i, state->items, &cells);
	if (cells.len) {
		print_project(project, state);
		print_table(trash_headings, ARRAY_SIZE(trash_headings), &cells);
	}
	return 0;
}

static int list_project(struct project *project, const struct settings *settings,
			struct listing_state *state, struct error *err)
{
	return state->trash ? list_trash(project, state, err)
			    : list_sessions(project, settings, state, err);
}

static int list_other(const struct store *store, const char *path, struct listing_state *state,
		      struct error *err)
{
	AUTO(project) project = { 0 };
	struct settings *settings = NULL;
	int r = project_open(&project, store, path, err);

	if (r < 0)
		return r;
	/* One project's bad settings must not hide the sessions of all. */
	if (settings_load(&settings, path, err) < 0) {
		say_error(err);
		settings = settings_new(path);
	}
	r = list_project(&project, settings, state, err);
	settings_free(settings);
	return r;
}

static int cmd_list(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	json_auto_t *items = arg_given(args, "json") ? json_array() : NULL;
	struct listing_state state = { .items = items,
				       .all = arg_given(args, "all"),
				       .trash = arg_given(args, "trash") };
	AUTO(strings) paths = { 0 };
	int r;

	if (state.all) {
		r = workspace_store(workspace, err);
		if (r < 0)
			return r;
		r = store_projects(&workspace->store, &paths, err);
		if (r < 0)
			return r;
		list_each (path, &paths) {
			r = list_other(&workspace->store, *path, &state, err);
			if (r < 0)
				return r;
		}
	} else {
		r = workspace_open(workspace, err);
		if (r < 0)
			return r;
		r = list_project(&workspace->project, workspace->settings, &state, err);
		if (r < 0)
			return r;
	}
	if (items)
		json_print(json_pack("{s:O}", state.trash ? "trash" : "sessions", items));
	else if (!state.shown && output_is_terminal(stdout))
		say("%s",
		    state.trash ? "the trash is empty" : "no sessions; 'session run' starts one");
	return 0;
}

const struct command list_command = {
	.name = "list",
	.group = GROUP_MAIN,
	.summary = "list the sessions, what each is doing, and where they overlap",
	.operands = "",
	.example = "session list --all",
	.options =
		(const struct command_option[]){
			{ "all", 'a', NULL, "those of every project" },
			{ "trash", 0, NULL, "list what undo can bring back, the newest first" },
			{ "json", 0, NULL, "print JSON" },
			{ 0 },
		},
	.run = cmd_list,
};
