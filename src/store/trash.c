#include "session/store/trash.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <inttypes.h>
#include <stdio.h>

static int newest_first(const void *a, const void *b)
{
	const struct trash_entry *left = a, *right = b;

	if (left->number == right->number)
		return strcmp(left->session, right->session);
	return left->number < right->number ? 1 : -1;
}

int trash_list(struct trash *trash, const struct project *project, struct error *err)
{
	AUTO(strings) names = { 0 };
	int r;

	trash->dir = tree_open(project->dir, PROJECT_TRASH, O_RDONLY | O_DIRECTORY);
	trash->listed = true;
	if (trash->dir == -ENOENT)
		return 0;
	r = trash->dir < 0 ? trash->dir : tree_list(trash->dir, &names);
	if (r < 0)
		return fail(err, -r, "cannot use '%s/trash'", quote(project->state_path));
	list_each (name, &names) {
		char *rest;
		uint64_t number = strtoull(*name, &rest, 10);

		if (*rest == '-')
			*list_push(trash) = (struct trash_entry){ take(name), number, rest + 1 };
	}
	list_sort(trash, newest_first);
	return 0;
}

void trash_release(struct trash *trash)
{
	list_each (entry, trash)
		free(entry->name);
	free(trash->at);
	if (trash->listed)
		close_fd(&trash->dir);
	*trash = (struct trash){ 0 };
}

bool trash_has(const struct trash *trash, const struct trash_entry *entry, const char *name)
{
	AUTO_FREE char *path = path_join(entry->name, name);
	struct stat st;

	return tree_stat(trash->dir, path, &st) == 0;
}

const struct trash_entry *trash_find(const struct trash *trash, const char *session)
{
	list_each (entry, trash)
		if (streq(entry->session, session) && trash_has(trash, entry, ENTRY_SESSION))
			return entry;
	return NULL;
}

int trash_open_session(struct session *session, struct project *project, const struct trash *trash,
		       const struct trash_entry *entry)
{
	AUTO_FREE char *path = path_join(entry->name, ENTRY_SESSION);
	int dir = tree_open(trash->dir, path, O_RDONLY | O_DIRECTORY);

	if (dir < 0)
		return dir;
	*session = (struct session){ project, xstrdup(entry->session), dir, .run_lock = -1 };
	return session_load_record(session);
}

char *trash_next_name(const struct trash *trash, const char *session)
{
	return format("%" PRIu64 "-%s", trash->len ? trash->at[0].number + 1 : 1, session);
}

int trash_add(const struct project *project, const struct trash *trash, const char *session)
{
	AUTO_FREE char *name = trash_next_name(trash, session);
	AUTO_FREE char *path = path_join(PROJECT_TRASH, name);

	return open_or_make_dir(project->dir, path);
}

int trash_session(struct project *project, const struct trash *trash, const char *name,
		  struct error *err)
{
	AUTO_FD int dir = trash_add(project, trash, name);
	int r = dir < 0 ? dir
			: tree_rename(project->sessions, name, dir, ENTRY_SESSION,
				      RENAME_NOREPLACE);

	if (r >= 0)
		return 0;
	fail(err, -r, "cannot move '%s' to the trash", name);
	return hint(err, "'session discard --purge %s' removes it for good", name);
}

int trash_remove(const struct project *project, const struct trash *trash,
		 const struct trash_entry *entry, struct error *err)
{
	int r = project_dispose(project, trash->dir, entry->name);

	return r < 0 ? fail(err, -r, "cannot remove '%s' from the trash", quote(entry->session))
		     : 0;
}

int trash_restore(struct project *project, int entry, const char *name, char **restored,
		  struct error *err)
{
	int r;

	*restored = session_free_name(project, name);
	r = project_dispose(project, project->sessions, *restored);
	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot bring '%s' back from the trash", name);
	r = tree_rename(entry, ENTRY_SESSION, project->sessions, *restored, RENAME_NOREPLACE);
	return r < 0 ? fail(err, -r, "cannot bring '%s' back from the trash", name) : 0;
}
