#include "session/git/queries.h"

#include "git/checkout.h"
#include "session/config/rebuildable.h"
#include "session/git/command.h"
#include "session/git/layout.h"
#include "session/util/text.h"

struct git_queries {
	struct project *project;
	struct repository *repository; /* as the host has it now; or NULL */
	char *git_path;
	struct git_config config;
	struct checkout base, own;
	struct layout layout;
	struct inventory inventory;
	bool has_inventory;
};

bool git_owns_path(const struct git_queries *queries, const char *path)
{
	return path_in_git_dir(path) || layout_in_checkout(&queries->layout, path);
}

static int open_side(struct git_queries *queries, struct checkout *side, const struct stack *files,
		     const struct stack *git, struct error *err)
{
	int r;

	checkout_begin(side, queries->project->path, queries->git_path, &queries->config);
	r = stack_view(queries->project, files, &side->files, err);
	if (r < 0)
		return r;
	return stack_view(queries->project, git, &side->git, err);
}

static int open_sides(struct git_queries *queries, struct session *session, struct error *err)
{
	static const struct tree none;
	const struct tree *files = session_tree(session, "project") ?: &none;
	const struct tree *git = session_tree(session, "git") ?: &none;
	int r;

	queries->base.is_base = true;
	queries->project = session->project;
	queries->repository = repository_at(queries->project->path);
	queries->git_path = git->source ? xstrdup(git->source) : NULL;
	r = git_config_load(&queries->config, queries->project,
			    queries->repository ? queries->repository->git_dir : NULL, err);
	if (r < 0)
		return r;
	r = open_side(queries, &queries->base, &files->base, &git->base, err);
	if (r < 0)
		return r;
	return open_side(queries, &queries->own, &files->own, &git->own, err);
}

/*
 * People keep their repositories inside one that ignores them. Package managers and builds keep
 * clones in ignored directories too, and those are nobody's work.
 */
static void unignore_repositories(struct git_queries *queries)
{
	AUTO(patterns) rebuildable = { 0 };

	if (queries->layout.repos.len > 1)
		rebuildable_load(&rebuildable, &(struct strings){ 0 });
	list_each (repo, &queries->layout.repos) {
		if (repo->is_new || (repo->tree == TREE_PROJECT &&
				     rebuildable_kind(&rebuildable, repo->work_tree, true)))
			continue;
		ignore_add_work_tree(queries->base.ignore, repo->work_tree);
		ignore_add_work_tree(queries->own.ignore, repo->work_tree);
	}
}

int git_queries_open(struct git_queries **queries, struct session *session, struct error *err)
{
	int r;

	*queries = xcalloc(1, sizeof(**queries));
	r = open_sides(*queries, session, err);
	if (r >= 0)
		r = layout_read(&(*queries)->layout, session, err);
	if (r < 0) {
		git_queries_free(take(queries));
		return r;
	}
	unignore_repositories(*queries);
	return 0;
}

void git_queries_free(struct git_queries *queries)
{
	if (!queries)
		return;
	checkout_release(&queries->base);
	checkout_release(&queries->own);
	layout_release(&queries->layout);
	inventory_release(&queries->inventory);
	git_config_release(&queries->config);
	repository_free(queries->repository);
	free(queries->git_path);
	free(queries);
}

static const struct inventory *get_inventory(struct git_queries *queries)
{
	if (queries->has_inventory)
		return &queries->inventory;
	if (queries->git_path)
		inventory_load(&queries->inventory, &queries->base.git, "");
	list_each (repo, &queries->layout.repos)
		if (repo->tree == TREE_PROJECT && !repo->is_new)
			inventory_load(&queries->inventory, &queries->base.files, repo->git_dir);
	queries->has_inventory = true;
	return &queries->inventory;
}

const struct project *git_queries_project(const struct git_queries *queries)
{
	return queries->project;
}

void git_queries_work_trees(struct git_queries *queries, struct strings *paths)
{
	strings_add(paths, "");
	list_each (repo, &queries->layout.repos)
		strings_add(paths, repo->work_tree);
	strings_extend(paths, &queries->layout.removed);
	strings_sort(paths);
}

bool git_ignores(struct git_queries *queries, const char *path, bool is_dir, size_t *dir_len)
{
	size_t len = checkout_ignores(&queries->own, path, is_dir);

	*dir_len = is_dir || len < strlen(path) ? len : 0;
	return len && !checkout_tracking(&queries->base, path, is_dir).tracked;
}

static bool side_skips(struct checkout *side, const char *path)
{
	const struct tracking tracking = checkout_tracking(side, path, false);

	if (tracking.entry)
		return tracking.entry->extended_flags & INDEX_SKIP_WORKTREE;
	return tracking.index && index_sparse_directory(tracking.index, path);
}

bool git_skips(struct git_queries *queries, const char *path)
{
	return side_skips(&queries->base, path) || side_skips(&queries->own, path);
}

bool git_leaves_out(struct git_queries *queries, const char *path)
{
	const struct index *index;

	if (!checkout_ignores(&queries->own, path, false))
		return false;
	index = checkout_tracking(&queries->own, path, false).index;
	return index && index->size && !git_skips(queries, path);
}

/* An index that has the file's status knows its id, even where filters stand between the two. */
static int find_blob(const struct tracking *tracking, enum hash_kind hash,
		     const struct version *version, struct oid *oid)
{
	if (!tracking->entry || version->mtime >= tracking->index->mtime ||
	    !index_describes(tracking->entry, version->size, version->mtime, version->ctime))
		return hash_blob(hash, version, oid);
	*oid = index_oid(tracking->index, tracking->entry);
	return 0;
}

int git_base_blob(struct git_queries *queries, const char *path, enum hash_kind hash,
		  struct oid *oid)
{
	const struct tracking tracking = checkout_tracking(&queries->base, path, false);
	struct version version;
	int r = view_find(&queries->base.files, path, &version);

	if (r < 0)
		return r;
	return find_blob(&tracking, hash, &version, oid);
}

/* Whether the session has put back one of the two blobs. */
static int is_put_back(struct git_queries *queries, const char *path, const struct version *new,
		       enum hash_kind hash, const struct oid *staged, const struct oid *committed)
{
	const struct tracking now = checkout_tracking(&queries->own, path, false);
	struct oid id;
	int r;

	/*
	 * The agent's index sees through filters, but is believed only when it tells on the agent.
	 */
	if (now.entry && index_describes(now.entry, new->size, new->mtime, new->ctime)) {
		id = index_oid(now.index, now.entry);
		if (oid_equal(&id, staged) || oid_equal(&id, committed))
			return 1;
	}
	r = new->size > HASH_MAX_SIZE ? 0 : hash_blob(hash, new, &id) ?: 1;
	return r <= 0 ? r : oid_equal(&id, staged) || oid_equal(&id, committed);
}

/* What HEAD has at a path, whatever is staged. */
static struct oid committed_blob(struct git_queries *queries, const struct tracking *tracking,
				 const char *path)
{
	const struct oid staged =
		tracking->entry ? index_oid(tracking->index, tracking->entry) : (struct oid){ 0 };
	const struct delta *delta = deltas_find(&get_inventory(queries)->staged, path);

	return delta && oid_equal(&delta->new.id, &staged) ? delta->old.id : staged;
}

static struct oid committed_at(struct git_queries *queries, const char *path)
{
	const struct tracking tracking = checkout_tracking(&queries->base, path, false);

	return tracking.index ? committed_blob(queries, &tracking, path) : (struct oid){ 0 };
}

bool git_was_uncommitted(struct git_queries *queries, const char *path)
{
	const struct tracking before = checkout_tracking(&queries->base, path, false);
	struct oid committed, had;

	if (!before.index)
		return false;
	committed = committed_blob(queries, &before, path);
	if (before.entry) {
		had = index_oid(before.index, before.entry);
		if (!oid_equal(&had, &committed))
			return true;
	}
	return git_base_blob(queries, path, before.index->hash ?: queries->config.hash, &had) ==
		       0 &&
	       !oid_is_null(&had) && !oid_equal(&had, &committed);
}

bool git_committed_text(struct git_queries *queries, const char *path, const char *renamed,
			const struct version *old, struct buffer *text)
{
	const struct tracking before = checkout_tracking(&queries->base, path, false);
	AUTO_FREE char *whole = path_join(queries->project->path, path);
	AUTO_FREE char *dir = path_parent(whole);
	struct oid had, committed = committed_at(queries, path);
	AUTO(error) gone = { 0 };

	if (oid_is_null(&committed) && renamed)
		committed = committed_at(queries, renamed);
	if (oid_is_null(&committed) || !before.index ||
	    find_blob(&before, before.index->hash, old, &had) < 0 || oid_equal(&had, &committed))
		return false;
	/* From the file's own directory, git finds a submodule's objects too. */
	return git_run(&(struct git){ .dir = access(dir, X_OK) == 0 ? dir
								    : queries->project->path },
		       GIT_IO(.output = text), &gone, "cat-file", "blob", committed.hex) == 0;
}

int git_discards_work(struct git_queries *queries, const char *path, const struct version *old,
		      const struct version *new)
{
	struct oid had, staged = { 0 }, committed;
	struct tracking before;
	int r;

	if (!has_content(old))
		return 0;
	before = checkout_tracking(&queries->base, path, false);
	if (!before.index || (!before.entry && !has_content(new)))
		return before.index != NULL;
	if (before.entry)
		staged = index_oid(before.index, before.entry);
	committed = committed_blob(queries, &before, path);
	if (!before.entry && oid_is_null(&committed))
		return 0;
	r = find_blob(&before, before.index->hash, old, &had);
	if (r < 0 || oid_equal(&had, &committed))
		return r;
	if (!has_content(new))
		return 1;
	/* To end with what one began with is to throw nothing away. */
	if (oid_equal(&had, &staged))
		staged = committed;
	return is_put_back(queries, path, new, before.index->hash, &staged, &committed);
}
