#include "cli/command.h"
#include "session/ops/shed.h"
#include "session/ops/workspace.h"
#include "session/sandbox/writable-system.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/units.h"

/* A trash that is smaller is not worth a word. */
#define NOTABLE_SIZE (1 << 20)

struct totals {
	uint64_t freed, trash;
};

static int collect(struct workspace *workspace, const char *path, bool with_trash,
		   struct totals *totals, struct error *err)
{
	AUTO(project) project = { 0 };
	AUTO(trash_usage) measured = { 0 };
	size_t removed = 0;
	int r = project_open(&project, &workspace->store, path, err);

	if (r < 0)
		return r;
	r = project_lock_and_recover(&project, err);
	if (r < 0)
		return r;
	if (with_trash) {
		r = maintenance_empty_trash(&project, &removed, err);
		if (r < 0)
			return r;
	}
	project_unlock(&project);
	if (removed)
		say("emptied the trash of '%s'", quote(project.path));
	r = maintenance_now(&project, workspace_trash_limits(workspace), &totals->freed, err);
	if (r < 0)
		return r;
	r = project_pin(&project, err);
	if (r < 0)
		return r;
	r = trash_measure(&measured, &project, err);
	totals->trash += measured.total.size;
	return r;
}

static int cmd_gc(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(strings) paths = { 0 };
	struct totals totals = { 0 };
	int status = 0;
	int r = workspace_find(workspace, err);

	if (r < 0)
		return r;
	r = workspace_store(workspace, err);
	if (r < 0)
		return r;
	r = store_projects(&workspace->store, &paths, err);
	if (r < 0)
		return r;
	list_each (path, &paths) {
		if (collect(workspace, *path, arg_given(args, "trash"), &totals, err) >= 0)
			continue;
		say_error(err);
		status = EXIT_FAILED;
	}
	if (system_bases_remove_idle(&workspace->store, INT64_MAX, &totals.freed, err) < 0) {
		say_error(err);
		status = EXIT_FAILED;
	}
	say("freed %s", show_size(totals.freed).text);
	if (totals.trash >= NOTABLE_SIZE)
		say_hint(
			"the trash holds %s; 'session list --trash --all' shows it, and 'session gc --trash' empties it",
			show_size(totals.trash).text);
	return status;
}

const struct command gc_command = {
	.name = "gc",
	.group = GROUP_SETUP,
	.summary = "free the space that no session and no undo needs, in all projects",
	.operands = "",
	.example = "session gc",
	.options =
		(const struct command_option[]){
			{ "trash", 0, NULL, "empty the trash too, so that nothing can be undone" },
			{ 0 },
		},
	.run = cmd_gc,
};
