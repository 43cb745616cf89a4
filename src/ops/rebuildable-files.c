#include "ops/rebuildable-files.h"

#include "session/config/policy.h"
#include "session/config/settings.h"
#include "session/git/queries.h"
#include "session/journal/journal.h"
#include "session/ops/outside.h"
#include "session/util/text.h"

struct search {
	struct rebuildable_files *files;
	struct settings *settings;
	struct policy *policy;
	struct git_queries *git;
	struct id layer;
	struct buffer path;
};

static void search_release(struct search *search)
{
	git_queries_free(search->git);
	policy_free(search->policy);
	settings_free(search->settings);
	buffer_release(&search->path);
}

void rebuildable_files_release(struct rebuildable_files *files)
{
	list_each (file, files)
		free(file->path);
	free(files->at);
}

static bool is_rebuildable(const struct search *search, const char *path, bool is_dir)
{
	size_t dir_len;

	return policy_rebuildable(search->policy, path, is_dir) != NOT_REBUILDABLE &&
	       git_ignores(search->git, path, is_dir, &dir_len);
}

/* Adds `path` in the place of the files after the first `known`, which it holds. */
static void add_file(const struct search *search, const char *path, const struct stat *st,
		     size_t known)
{
	struct rebuildable_files *files = search->files;
	uint64_t size = (uint64_t)st->st_blocks * 512;

	if (!S_ISDIR(st->st_mode) && st->st_nlink > 1)
		size /= st->st_nlink;
	for (; files->len > known; files->len--) {
		size += files->at[files->len - 1].size;
		free(files->at[files->len - 1].path);
	}
	*list_push(files) = (struct rebuildable_file){ search->layer, xstrdup(path), size };
}

/* `inside` says that the directory is rebuildable. Returns whether all that it holds is. */
static bool search_directory(struct search *search, int parent, const char *name, bool inside,
			     int depth)
{
	AUTO_FD int dir = tree_open(parent, name, O_RDONLY | O_DIRECTORY);
	AUTO(strings) names = { 0 };
	bool all = inside;

	if (dir < 0 || depth > TREE_MAX_DEPTH || tree_list(dir, &names) < 0)
		return false;
	if (streq(name, ".git") || (inside && strings_contain(&names, ".git")))
		return false;
	list_each (child, &names) {
		size_t len = path_push(&search->path, *child), known = search->files->len;
		struct stat st;
		bool whole = tree_stat(dir, *child, &st) == 0;

		if (whole) {
			whole = inside ||
				is_rebuildable(search, search->path.data, S_ISDIR(st.st_mode));
			if (S_ISDIR(st.st_mode))
				whole = search_directory(search, dir, *child, whole, depth + 1);
		}
		if (whole)
			add_file(search, search->path.data, &st, known);
		all &= whole;
		buffer_resize(&search->path, len);
	}
	return all;
}

static bool has_layer(const struct snapshot *snapshot, enum tree_kind kind, struct id layer)
{
	list_each (tree, &snapshot->trees)
		if (tree->kind == kind &&
		    (stack_contains(&tree->own, layer) || stack_contains(&tree->base, layer)))
			return true;
	return false;
}

static bool is_project_layer(const struct session *session, struct id layer)
{
	list_each (checkpoint, &session->checkpoints)
		if (has_layer(&checkpoint->snapshot, TREE_PROJECT, layer))
			return true;
	return has_layer(&session->now, TREE_PROJECT, layer);
}

/* What a commit with --ignored replaced is kept under the numbers of its steps. */
static int search_displaced(struct search *search, struct project *project, int dir,
			    struct error *err)
{
	AUTO(steps) steps = { 0 };
	int displaced = layer_open(project, search->layer, err);

	if (displaced < 0 || steps_load(&steps, project, dir, err) < 0)
		return error_result(err);
	list_each (step, &steps) {
		const struct step_name name = step_displaced(&steps, step);
		struct stat st;

		if (streq(steps.roots.at[step->root].path, project->path) &&
		    is_rebuildable(search, step->path, false) &&
		    tree_stat(displaced, name.text, &st) == 0)
			add_file(search, name.text, &st, search->files->len);
	}
	return 0;
}

int rebuildable_files_find(struct rebuildable_files *files, struct project *project,
			   const struct trash *trash, const struct trash_entry *listed,
			   const struct stack *layers, struct error *err)
{
	AUTO_FD int dir = tree_open(trash->dir, listed->name, O_PATH | O_DIRECTORY);
	AUTO(session) session = { 0 };
	AUTO(search) search = { .files = files };
	AUTO(entry) entry = { 0 };
	bool caches_only;
	int r;

	if (dir < 0 || trash_open_session(&session, project, trash, listed) < 0)
		return 0;
	r = settings_load(&search.settings, project->path, err);
	if (r < 0)
		return r;
	r = git_queries_open(&search.git, &session, err);
	if (r < 0)
		return r;
	search.policy = policy_for_project(search.settings);
	/* An agent may have left a file of its own in a cache. */
	caches_only = !outside_has_files(&session, search.settings);
	/* A plain discard has no such record, and displaced nothing. */
	entry_load(&entry, dir);
	list_each (layer, layers) {
		bool is_cache = caches_only && has_layer(&session.now, TREE_CACHE, *layer);

		search.layer = *layer;
		if (is_cache || is_project_layer(&session, *layer))
			search_directory(&search, project->layers, layer->text, is_cache, 0);
		else if (streq(layer->text, entry.displaced.text))
			r = search_displaced(&search, project, dir, err);
	}
	return r;
}
