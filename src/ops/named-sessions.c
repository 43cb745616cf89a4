#include "session/ops/named-sessions.h"

#include "session/sandbox/control.h"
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

int named_sessions_open(struct named_sessions *sessions, struct workspace *workspace,
			const struct strings *names, struct error *err)
{
	int r = workspace_open(workspace, err);

	if (r < 0)
		return r;
	for (size_t i = 0; i < (names->len ?: 1); i++) {
		const char *name = names->len ? names->at[i] : NULL;

		if (open_live_or_trashed(list_push(sessions), &workspace->project, name, err) < 0)
			return workspace_hint_missing(workspace, name, err);
	}
	project_unpin(&workspace->project);
	return 0;
}

int named_sessions_open_all(struct named_sessions *sessions, struct workspace *workspace,
			    struct error *err)
{
	AUTO(strings) names = { 0 };
	int r = workspace_open(workspace, err);

	if (r < 0)
		return r;
	r = session_names(&workspace->project, &names, err);
	if (r < 0)
		return r;
	list_each (name, &names) {
		AUTO(session) session = { 0 };

		r = open_live_or_trashed(&session, &workspace->project, *name, err);
		if (r == -ENOENT)
			error_release(err);
		else if (r < 0)
			return r;
		else
			*list_push(sessions) = take(&session);
	}
	project_unpin(&workspace->project);
	return 0;
}

int named_sessions_stop(const struct named_sessions *sessions, struct error *err)
{
	int r;

	list_each (session, sessions) {
		r = sandbox_stop(session, err);
		if (r < 0)
			return r;
	}
	list_each (session, sessions) {
		r = session_wait(session, err);
		if (r < 0)
			return r;
	}
	return 0;
}

void named_sessions_release(struct named_sessions *sessions)
{
	list_each (session, sessions)
		session_release(session);
	free(take(sessions).at);
}
