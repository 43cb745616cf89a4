#include "run/open/mirror.h"

#include "run/open/leftovers.h"
#include "run/open/mirrored.h"
#include "run/open/saves.h"
#include "session/git/freeze.h"
#include "session/store/editors.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <search.h>
#include <sys/file.h>
#include <sys/inotify.h>

/* In nanoseconds. */
#define RETRY_INTERVAL 1000000000

#define SAVE_EVENTS (IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_ONLYDIR)

static const struct tree *project_tree(const struct mirror *mirror)
{
	return session_tree(mirror->session, "project");
}

/* The editor's git gets the frozen directory: the agent's could make it run anything. */
static void add_frozen_git(struct mounts *mounts, const struct session *session)
{
	const struct tree *git = session_tree(session, "git");
	AUTO(mounts) needed = { 0 };

	mounts_add_git(&needed, session);
	list_each (mount, &needed) {
		struct mount *view;

		if (!git || !streq(mount->target, FROZEN_GIT_PATH))
			continue;
		view = mounts_add(mounts, MOUNT_VIEW, git->path, mount->source, mount->reason);
		strings_extend(&view->layers, &mount->layers);
	}
}

/* A sync gives the session new layers, and the record keeps the old ones from being swept. */
static int make_directory(struct mirror *mirror, int top_layer)
{
	const struct tree *git = session_tree(mirror->session, "git");
	AUTO(buffer) record = { 0 };
	struct stat st;
	int r;

	mirror->dir = open_or_make_dir(AT_FDCWD, mirror->path);
	if (mirror->dir < 0)
		return mirror->dir;
	if (fstat(top_layer, &st) < 0 || mkdirat(mirror->dir, MIRROR_FILES, S_IRWXU) < 0 ||
	    fchmodat(mirror->dir, MIRROR_FILES, st.st_mode & ALLPERMS, 0) < 0)
		return or_errno(-1);
	stack_write(&mirror->lower, &record);
	if (git)
		stack_write(&git->own, &record);
	r = record_save(&record, mirror->dir, MIRROR_RECORD, VOLATILE);
	if (r < 0)
		return r;
	mirror->record = tree_open_file(mirror->dir, MIRROR_RECORD);
	return mirror->record < 0 ? mirror->record : lock_fd(mirror->record, LOCK_EX);
}

int mirror_create(struct mirror *mirror, struct error *err)
{
	AUTO_FREE char *name = path_join(SESSION_MIRRORS, id_generate().text);
	int r, top;

	leftovers_clear_abandoned(mirror->session);
	mirror->path = session_path(mirror->session, name);
	mirror->lower = stack_copy(&project_tree(mirror)->base);
	top = layer_open(mirror->session->project, mirror->lower.at[0], err);
	if (top < 0)
		return top;
	r = make_directory(mirror, top);
	return r < 0 ? fail(err, -r, "cannot make '%s'", quote(mirror->path)) : 0;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct mirrored *)a)->path, ((const struct mirrored *)b)->path);
}

static int parents_first(const void *a, const void *b)
{
	return path_compare((*(struct mirrored *const *)a)->path,
			    (*(struct mirrored *const *)b)->path);
}

/* A FIFO or a socket counts as nothing. */
static struct version version_at(const struct mirrored *file, const struct version *version)
{
	struct version copy = version_is_copyable(version) ? *version : (struct version){ 0 };

	copy.path = file->path;
	return copy;
}

static struct mirrored *track(struct mirror *mirror, const char *path, const struct version *lower)
{
	struct mirrored **found =
		tfind(&(struct mirrored){ .path = (char *)path }, &mirror->index, compare_paths);
	struct mirrored *file;

	if (found)
		return *found;
	file = *list_push(&mirror->paths) = xcalloc(1, sizeof(*file));
	file->path = xstrdup(path);
	file->lower = version_at(file, lower);
	file->editor = file->agent = (struct side){ file->lower, file->lower };
	if (!tsearch(file, &mirror->index, compare_paths))
		out_of_memory();
	return file;
}

static void untrack(struct mirror *mirror, struct mirrored *file)
{
	tdelete(file, &mirror->index, compare_paths);
	free(file->set_aside);
	free(file->path);
	free(file);
}

/* Editors and builds make many files that last for a moment. */
static void forget_settled(struct mirror *mirror)
{
	size_t kept = 0;

	list_each (file, &mirror->paths) {
		if ((*file)->editor.scanned || (*file)->agent.scanned || needs_pull(*file) ||
		    !is_unchanged(&(*file)->editor.copied, &(*file)->lower))
			mirror->paths.at[kept++] = *file;
		else
			untrack(mirror, *file);
	}
	mirror->paths.len = kept;
}

static bool skip(const char *path, bool is_dir, void *mirror)
{
	return filter_skips(((struct mirror *)mirror)->filter, path, is_dir);
}

static void watch(const struct mirror *mirror, const char *path)
{
	AUTO_FREE char *dir = format("%s/" MIRROR_FILES "/%s", mirror->path, path);

	if (!policy_rebuildable(mirror->filter->policy, path, true))
		inotify_add_watch(mirror->saved, dir, SAVE_EVENTS | IN_DONT_FOLLOW);
}

static int found_in_mirror(const char *path, const struct version *old, const struct version *new,
			   void *mirror)
{
	struct mirrored *file = track(mirror, path, old);

	if (S_ISDIR(new->mode))
		watch(mirror, path);
	file->editor.now = version_at(file, new);
	file->editor.scanned = true;
	return 0;
}

static int found_in_session(const char *path, const struct version *old, const struct version *new,
			    void *mirror)
{
	struct mirrored *file = track(mirror, path, old);

	file->agent.now = version_at(file, new);
	file->agent.scanned = true;
	return 0;
}

static int found_in_lower(const char *path, UNUSED const struct version *old,
			  const struct version *new, void *mirror)
{
	if (S_ISLNK(new->mode))
		track(mirror, path, new)->stale = true;
	return 0;
}

enum whose {
	EDITORS,
	AGENTS
};

static struct side *side_of(struct mirrored *file, enum whose whose)
{
	return whose == EDITORS ? &file->editor : &file->agent;
}

/* If the walk fails, as when a directory is removed under it, what it missed stays as it was. */
static int scan(struct mirror *mirror, const struct views *views, enum whose whose,
		struct error *err)
{
	const struct view_visitor visitor = { skip,
					      whose == EDITORS ? found_in_mirror : found_in_session,
					      mirror };
	size_t known = mirror->paths.len;
	int r;

	list_each (file, &mirror->paths)
		side_of(*file, whose)->scanned = false;
	r = view_compare(&views->lower, whose == EDITORS ? &views->mirror : &views->own, &visitor,
			 err);
	list_each (file, &mirror->paths) {
		struct side *side = side_of(*file, whose);

		if (r == 0 && !side->scanned)
			side->now = (*file)->lower;
	}
	if (mirror->paths.len > known)
		list_sort(&mirror->paths, parents_first);
	return r;
}

/* Each try takes the lock, so a save that has failed waits for another, or for room on the disk. */
static bool has_new_saves(const struct mirror *mirror)
{
	bool is_due = clock_now(CLOCK_MONOTONIC) - mirror->last_push > RETRY_INTERVAL;

	list_each (entry, &mirror->paths) {
		const struct mirrored *file = *entry;

		if (needs_push(file) &&
		    (!file->failure || !is_unchanged(&file->editor.now, &file->tried) ||
		     (is_due && (file->failure == -ENOSPC || file->failure == -EDQUOT))))
			return true;
	}
	return false;
}

static int push(struct mirror *mirror, struct error *err)
{
	AUTO(saves) saves = SAVES_INIT(mirror->session);
	int r = saves_begin(&saves, &mirror->host_view, err);

	mirror->last_push = clock_now(CLOCK_MONOTONIC);
	if (r < 0)
		return r;
	list_each_reverse (file, &mirror->paths)
		if (needs_push(*file))
			mirrored_push(*file, PASS_REMOVE, mirror, saves.root);
	list_each (file, &mirror->paths)
		if (needs_push(*file))
			mirrored_push(*file, PASS_WRITE, mirror, saves.root);
	return 0;
}

static void forget_events(const struct mirror *mirror)
{
	char events[4096];

	while (read(mirror->saved, events, sizeof(events)) > 0)
		continue;
}

/* What fails is tried again at the next update. */
static void pull(struct mirror *mirror, const struct views *views)
{
	bool has_written = false;

	list_each_reverse (file, &mirror->paths)
		if (needs_pull(*file))
			mirrored_pull(*file, PASS_REMOVE, mirror, views);
	list_each (file, &mirror->paths) {
		if (!needs_pull(*file))
			continue;
		mirrored_pull(*file, PASS_WRITE, mirror, views);
		has_written = true;
	}
	/* Or a busy agent would keep us from ever pausing. */
	if (has_written)
		forget_events(mirror);
}

static void views_release(struct views *views)
{
	if (views->mirror.len)
		close(views->mirror.at[0]);
	view_release(&views->lower);
	view_release(&views->mirror);
	view_release(&views->base);
	view_release(&views->own);
}

static int open_mirror_views(const struct mirror *mirror, struct views *views, struct error *err)
{
	int upper, r = stack_view(mirror->session->project, &mirror->lower, &views->lower, err);

	if (r < 0)
		return r;
	upper = tree_open(mirror->dir, MIRROR_FILES, O_RDONLY | O_DIRECTORY);
	if (upper < 0)
		return fail(err, -upper, "cannot open '%s'", quote(mirror->path));
	*list_push(&views->mirror) = upper;
	list_each (layer, &views->lower)
		*list_push(&views->mirror) = *layer;
	return 0;
}

/* A commit or a sync changes the base, and with it what held paths show. */
static int open_session_views(struct mirror *mirror, struct views *views, struct error *err)
{
	struct project *project = mirror->session->project;
	const struct tree *tree;
	int r;

	r = session_reload(mirror->session, err);
	if (r < 0)
		return r;
	tree = project_tree(mirror);
	if (!streq(mirror->top_of_base.text, tree->base.at[0].text))
		list_each (file, &mirror->paths)
			(*file)->stale |= (*file)->concealed;
	mirror->top_of_base = tree->base.at[0];
	r = stack_view(project, &tree->base, &views->base, err);
	if (r < 0)
		return r;
	return stack_view(project, &tree->own, &views->own, err);
}

static int exchange(struct mirror *mirror, struct error *err)
{
	struct project *project = mirror->session->project;
	AUTO(views) views = { 0 };
	AUTO(error) interrupted = { 0 };
	int64_t began = clock_now(CLOCK_REALTIME_COARSE);
	bool has_saves, has_seen_all;
	int r;

	r = open_mirror_views(mirror, &views, err);
	if (r < 0)
		return r;
	has_seen_all = scan(mirror, &views, EDITORS, &interrupted) == 0;
	has_saves = has_new_saves(mirror);
	r = has_saves ? project_lock_and_recover(project, err) : 0;
	if (r < 0)
		return r;
	r = open_session_views(mirror, &views, err);
	if (r < 0)
		return r;
	error_release(&interrupted);
	scan(mirror, &views, AGENTS, &interrupted);
	r = has_saves ? push(mirror, err) : 0;
	if (r < 0)
		return r;
	project_unlock(project);
	if (leftovers_report(mirror) == 0 && has_seen_all)
		tree_set_mtime(mirror->dir, MIRROR_RECORD, began);
	pull(mirror, &views);
	forget_settled(mirror);
	return 0;
}

int mirror_update(struct mirror *mirror, struct error *err)
{
	struct project *project = mirror->session->project;
	AUTO(error) unused = { 0 };
	int r;

	forget_events(mirror);
	r = project_pin(project, err);
	if (r < 0)
		return r;
	r = exchange(mirror, err);
	mirror->orphaned = r < 0 && session_reload(mirror->session, &unused) == -ENOENT;
	project_unlock(project);
	project_unpin(project);
	return r;
}

/* The user's own links are filtered too, since the agent's can lead through them. */
static int filter_lower_links(struct mirror *mirror, struct error *err)
{
	AUTO(views) views = { 0 };
	int r;

	r = open_mirror_views(mirror, &views, err);
	if (r < 0)
		return r;
	r = view_compare(&(struct view){ 0 }, &views.lower,
			 &(struct view_visitor){ NULL, found_in_lower, mirror }, err);
	if (r < 0)
		return r;
	r = open_session_views(mirror, &views, err);
	if (r < 0)
		return r;
	list_each (file, &mirror->paths) {
		r = mirrored_pull(*file, PASS_WRITE, mirror, &views);
		if (r < 0)
			return fail(err, -r, "cannot show '%s'", quote((*file)->path));
		/* No scan comes across such a path, so it must not look changed. */
		if (filter_skips(mirror->filter, (*file)->path, false))
			(*file)->editor.copied = (*file)->lower;
	}
	return 0;
}

int mirror_mount(struct mirror *mirror, const char *place, struct error *err)
{
	const struct project *project = mirror->session->project;
	AUTO(mounts) overlay = { 0 }, git = { 0 };
	struct mount *tree = mounts_add(&overlay, MOUNT_TREE, project->path, "", "the mirror");
	int r;

	strings_adopt(&tree->layers, path_join(mirror->path, MIRROR_FILES));
	list_each (layer, &mirror->lower)
		strings_adopt(&tree->layers, layer_path(project, *layer));
	tree->work = path_join(mirror->path, MIRROR_WORK);
	add_frozen_git(&git, mirror->session);
	r = host_view_begin(&mirror->host_view, &(struct host_view_plan){ tree, place, &git }, err);
	if (r < 0)
		return r;
	mirror->saved = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	watch(mirror, "");
	r = filter_lower_links(mirror, err);
	if (r < 0)
		return r;
	return mirror_update(mirror, err);
}

int mirror_finish(struct mirror *mirror, struct error *err)
{
	int r;

	list_each (file, &mirror->paths)
		(*file)->tried = (struct version){ 0 };
	r = mirror_update(mirror, err);
	leftovers_say_set_aside(mirror);
	if (mirror->orphaned) {
		error_release(err);
		r = 0;
	}
	return leftovers_keep(mirror, r, err);
}

void mirror_release(struct mirror *mirror)
{
	list_each (file, &mirror->paths)
		untrack(mirror, *file);
	free(mirror->paths.at);
	stack_release(&mirror->lower);
	close_fd(&mirror->saved);
	close_fd(&mirror->record);
	close_fd(&mirror->dir);
	strings_release(&mirror->set_aside);
	free(mirror->path);
}
