#include "session/cli/command.h"
#include "session/cli/json.h"
#include "session/cli/message.h"
#include "session/cli/output.h"
#include "session/cli/overview.h"
#include "session/cli/status.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/param.h>

#define COMMAND_WIDTH 40
#define OVERLAPS_SHOWN 3

enum column {
	NAME,
	STATE,
	AGE,
	CHANGES,
	SIZE,
	OVERLAPS,
	SERVERS,
	COMMAND,
	COLUMNS
};

static const char *const headings[COLUMNS] = {
	"NAME", "STATE", "AGE", "CHANGES", "SIZE", "OVERLAPS", "SERVERS", "COMMAND",
};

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

static char *command_cell(const struct overview_item *item)
{
	struct buffer out = { 0 };
	size_t cut = COMMAND_WIDTH;

	list_each (word, &item->session.command) {
		buffer_add_text(&out, out.len ? " " : "");
		buffer_add_shell_word(&out, *word);
	}
	if (out.len <= COMMAND_WIDTH + strlen("..."))
		return out.data ?: xstrdup("");
	while (!printable_length(out.data + cut, out.len - cut))
		cut--;
	buffer_resize(&out, cut);
	buffer_add_text(&out, "...");
	return out.data;
}

static void add_cells(struct strings *cells, const struct overview_item *item)
{
	strings_add(cells, item->name);
	strings_adopt(cells,
		      item->problem ? xstrdup("unreadable") : describe_state(&item->session));
	strings_add(cells, item->problem ? "" : show_age(time(NULL) - item->session.created).text);
	strings_adopt(cells,
		      item->session.direct ? xstrdup("direct") : format("%zu", item->changes));
	strings_add(cells, show_size(item->size).text);
	strings_adopt(cells, overlaps_cell(item));
	strings_adopt(cells, servers_cell(item));
	strings_adopt(cells, command_cell(item));
}

/* A column with nothing in it is left out. */
static void print_table(const struct overview *overview)
{
	size_t widths[COLUMNS] = { 0 };
	AUTO(strings) cells = { 0 };

	for (enum column column = NAME; column < COLUMNS; column++)
		strings_add(&cells, headings[column]);
	list_each (item, overview)
		add_cells(&cells, item);
	for (size_t i = COLUMNS; i < cells.len; i++)
		if (*cells.at[i])
			widths[i % COLUMNS] =
				MAX(widths[i % COLUMNS],
				    MAX(strlen(cells.at[i]), strlen(headings[i % COLUMNS])));
	for (size_t i = 0; i < cells.len; i++) {
		fputs(i == 0 ? color(stdout, COLOR_BOLD) : "", stdout);
		if (i % COLUMNS == COMMAND)
			printf("%s%s\n", cells.at[i],
			       i == COMMAND ? color(stdout, COLOR_RESET) : "");
		else if (widths[i % COLUMNS])
			printf("%-*s  ", (int)widths[i % COLUMNS],
			       *cells.at[i] ? cells.at[i] : "-");
	}
	list_each (item, overview)
		if (item->problem)
			say("%s", item->problem);
}

static json_t *item_json(const struct overview_item *item, const struct project *project)
{
	json_t *object, *servers;

	if (item->problem)
		return json_pack("{s:s, s:o, s:o}", "name", item->name, "project",
				 json_from_text(project->path), "error",
				 json_from_text(item->problem));
	object = json_from_session(&item->session);
	servers = json_array();
	list_each (server, &item->servers)
		json_array_append_new(servers, json_pack("{s:i, s:s}", "port", server->port,
							 "address", server->address));
	json_object_update_new(
		object,
		json_pack("{s:I, s:I, s:o, s:b, s:o}", "changes", (json_int_t)item->changes, "size",
			  (json_int_t)item->size, "overlaps", json_from_strings(&item->overlaps),
			  "overlaps_project", item->overlaps_project, "servers", servers));
	return object;
}

struct listing_state {
	json_t *sessions; /* or NULL for a table */
	bool all;
	size_t shown;
};

static int list_project(struct project *project, const struct settings *settings,
			struct listing_state *state, struct error *err)
{
	AUTO(overview) overview = { 0 };
	int r = overview_load(&overview, project, settings, err);

	if (r < 0 || !overview.len)
		return r;
	if (state->sessions) {
		list_each (item, &overview)
			json_array_append_new(state->sessions, item_json(item, project));
		return 0;
	}
	if (state->all)
		printf("%s%s%s\n", state->shown ? "\n" : "", quote(project->path),
		       access(project->path, F_OK) < 0 ? " (gone)" : "");
	print_table(&overview);
	state->shown += overview.len;
	return 0;
}

static int list_other(const struct store *store, const char *path, struct listing_state *state,
		      struct error *err)
{
	AUTO(project) project = { 0 };
	struct settings *settings = NULL;
	int r = project_open(&project, store, path, err);

	/* One project's bad settings must not hide the sessions of all. */
	if (r >= 0 && settings_load(&settings, path, err) < 0) {
		say_error(err);
		settings = settings_new(path);
	}
	if (r >= 0)
		r = list_project(&project, settings, state, err);
	settings_free(settings);
	return r;
}

static int run(struct context *context, const struct arguments *args, struct error *err)
{
	json_auto_t *sessions = arg_given(args, "json") ? json_array() : NULL;
	struct listing_state state = { .sessions = sessions, .all = arg_given(args, "all") };
	AUTO(strings) paths = { 0 };
	int r;

	if (state.all)
		r = context_store(context, err) ?: store_projects(&context->store, &paths, err);
	else
		r = context_open(context, err)
			    ?: list_project(&context->project, context->settings, &state, err);
	for (size_t i = 0; r >= 0 && i < paths.len; i++)
		r = list_other(&context->store, paths.at[i], &state, err);
	if (r >= 0 && sessions)
		json_print(json_pack("{s:O}", "sessions", sessions));
	else if (r >= 0 && !state.shown && output_is_terminal(stdout))
		say("no sessions; 'session run COMMAND' starts one");
	return r;
}

const struct command list_command = {
	.name = "list",
	.group = GROUP_MAIN,
	.summary = "list the project's sessions, and where they overlap",
	.operands = "",
	.example = "session list --all",
	.options =
		(const struct command_option[]){
			{ "all", 'a', NULL, "those of every project" },
			{ "json", 0, NULL, "print JSON" },
			{ 0 },
		},
	.run = run,
};
