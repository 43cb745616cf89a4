#include "cli/fleet.h"

#include "session/store/trash.h"
#include "session/util/text.h"

/* A detached run may commit its session before anyone has asked for its status or its log. */
static bool open_in_trash(struct session *session, struct project *project, const char *name)
{
	AUTO(error) unreadable = { 0 };
	AUTO(trash) trash = { 0 };

	trash_list(&trash, project, &unreadable);
	list_each (entry, &trash) {
		AUTO_FREE char *path = path_join(entry->name, ENTRY_SESSION);
		int dir = streq(entry->session, name)
				  ? tree_open(trash.dir, path, O_RDONLY | O_DIRECTORY)
				  : -ENOENT;

		if (dir < 0)
			continue;
		session_release(session);
		*session = (struct session){ project, xstrdup(name), dir, .run_lock = -1 };
		return true;
	}
	return false;
}

static int open_live_or_trashed(struct session *session, struct project *project, const char *name,
				struct error *err)
{
	int r = session_open(session, project, name, err);

	if (r != -ENOENT || !name || !open_in_trash(session, project, name))
		return r;
	error_release(err);
	return 0;
}

int fleet_open(struct fleet *fleet, struct workspace *workspace, const struct arguments *args,
	       struct error *err)
{
	int r = workspace_open(workspace, err);

	if (r < 0)
		return r;
	for (size_t i = 0; i < (args->names.len ?: 1); i++)
		if (open_live_or_trashed(list_push(fleet), &workspace->project, arg_name(args, i),
					 err) < 0)
			return workspace_hint_missing(workspace, arg_name(args, i), err);
	project_unpin(&workspace->project);
	return 0;
}

void fleet_release(struct fleet *fleet)
{
	list_each (session, fleet)
		session_release(session);
	free(take(fleet).at);
}
