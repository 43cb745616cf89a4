#include "ops/unmerged.h"

#include "session/git/locks.h"
#include "session/git/update.h"
#include "session/git/work-tree.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <limits.h>

/* One repository's index, while it is locked. */
struct staging {
	struct update *update;
	struct git git;
	struct index index;
	struct deltas staged; /* from HEAD to the index */
};

static void staging_release(struct staging *staging)
{
	git_release(&staging->git);
	index_release(&staging->index);
	deltas_release(&staging->staged);
}

static bool fits_index(const struct version *version)
{
	return !version->mode || (has_content(version) && version->size <= HASH_MAX_SIZE);
}

/* A conflict about a database, or a file in a directory's way, has only the project's side. */
static bool is_between_files(const struct conflict *conflict)
{
	return fits_index(&conflict->target) && fits_index(&conflict->session) &&
	       fits_index(&conflict->base) && conflict->change->class != CHANGE_IGNORED &&
	       (conflict->session.mode || conflict->base.mode || !conflict->keeps_project);
}

/* Git only hashes these bytes. With the path, it converts their line ends as `git add` would. */
static int write_blob(const struct git *git, const char *path, const struct version *version,
		      struct blob *blob, struct error *err)
{
	AUTO(buffer) target = { 0 };
	AUTO_FD int fd = -1;
	int r = 0;

	if (S_ISLNK(version->mode))
		r = version_read(version, PATH_MAX, &target);
	else if (version->mode)
		r = fd = tree_open_file(version->root, version->path);
	if (r < 0)
		return fail(err, -r, "cannot read '%s'", quote(version->path));
	if (!version->mode)
		return 0;
	if (S_ISLNK(version->mode)) {
		blob->mode = S_IFLNK;
		return git_id(git, GIT_IO(.input = &target), &blob->id, err, "hash-object", "-w",
			      "--stdin");
	}
	blob->mode = S_IFREG | (version->mode & S_IXUSR ? 0755 : 0644);
	return git_id(git, GIT_IO(.in = fd), &blob->id, err, "-c", "core.safecrlf=false",
		      "hash-object", "-w", "--stdin", "--path", path);
}

/*
 * An ignored file may be a secret that must stay out of the repository. Git also refuses a path
 * that it could not track, such as one beyond a symlink.
 */
static bool git_would_add(const struct git *git, const char *path)
{
	AUTO_FREE char *literal = format("./%s", path);
	AUTO(error) refusal = { 0 };

	return git_run(git, GIT_IO(.may_say_no = true), &refusal, "check-ignore", "-q", literal) ==
	       1;
}

static int add_conflict(struct staging *staging, const struct conflict *conflict, struct error *err)
{
	const char *path = path_within(conflict->path, staging->update->work_tree);
	const struct version *sides[] = { &conflict->base, &conflict->target, &conflict->session };
	const struct index_entry *entry = index_find(&staging->index, path);
	const struct delta *staged = deltas_find(&staging->staged, path);
	struct unmerged unmerged = { 0 };

	if ((staged && staged->unmerged) || (!entry && !git_would_add(&staging->git, path)))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++)
		if (write_blob(&staging->git, path, sides[i], &unmerged.stages[i + 1], err) < 0)
			return error_result(err);
	/* The stages are about to replace what may be the only copy of what the user staged. */
	if (staged && staged->new.mode && !oid_equal(&staged->new.id, &unmerged.stages[1].id) &&
	    !oid_equal(&staged->new.id, &unmerged.stages[2].id))
		return 0;
	unmerged.stages[0] = entry_blob(&staging->index, entry);
	unmerged.path = xstrdup(path);
	*list_push(&staging->update->unmerged) = unmerged;
	return 0;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct unmerged *)a)->path, ((const struct unmerged *)b)->path);
}

/* Where the session's commits change the entry too, the conflict takes that change's place. */
static void drop_replaced_entries(struct update *update)
{
	AUTO(deltas) entries = take(&update->entries);

	list_sort(&update->unmerged, compare_paths);
	list_each (entry, &entries)
		if (!list_search(&update->unmerged, &(struct unmerged){ .path = entry->path },
				 compare_paths))
			deltas_add(&update->entries, entry->path, entry->old, entry->new);
}

static int begin_staging(struct staging *staging, const struct repository *repository,
			 const struct project *project, struct error *err)
{
	AUTO_FD int git_dir = open(repository->git_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct update *update = staging->update;
	AUTO(refs) refs = { 0 };
	int r = index_lock(repository, project->path, err);

	if (r < 0)
		return r;
	r = index_load(&staging->index, &(struct view){ &git_dir, 1, 1 }, "");
	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot read the index in '%s'", quote(repository->git_dir));
	staging->git.dir = repository->work_tree;
	r = refs_read(&refs, &staging->git, err);
	if (r < 0)
		return r;
	update->hash = repository_hash(repository);
	if (!update->checkout)
		update->checkout = xstrdup(refs.branch ?: "HEAD");
	if (oid_is_null(&refs.head))
		refs.head = empty_tree(update->hash);
	return diff_index(&staging->git, refs.head.hex, &staging->staged, err);
}

/* `work_trees` has one for each conflict, or NULL for a conflict that gets no entries. */
static int stage_repository(struct update *update, const struct plan *plan,
			    const struct strings *work_trees, const struct project *project,
			    struct error *err)
{
	AUTO_REPOSITORY *repository = update_repository(update, project->path);
	AUTO(staging) staging = { .update = update, .git.unfiltered = true };
	int r;

	for (size_t i = 0; repository && i < work_trees->len; i++) {
		if (!work_trees->at[i] || !streq(work_trees->at[i], update->work_tree))
			continue;
		if (!staging.git.dir) {
			r = begin_staging(&staging, repository, project, err);
			if (r < 0)
				return r;
		}
		r = add_conflict(&staging, &plan->conflicts.at[i], err);
		if (r < 0)
			return r;
	}
	drop_replaced_entries(update);
	return 0;
}

static void need_update(struct updates *updates, const char *work_tree)
{
	list_each (update, updates)
		if (streq(update->work_tree, work_tree))
			return;
	list_push(updates)->work_tree = xstrdup(work_tree);
}

int unmerged_stage(const struct plan *plan, const struct project *project, int journal,
		   struct error *err)
{
	AUTO(strings) work_trees = { 0 };
	AUTO(updates) updates = { 0 };
	int r;

	if (!plan->unmerged || !plan->conflicts.len)
		return 0;
	r = updates_load(&updates, journal, err);
	if (r < 0)
		return r;
	list_each (conflict, &plan->conflicts) {
		char *work_tree = is_between_files(conflict)
					  ? work_tree_of(plan->root, project->path, conflict->path)
					  : NULL;

		strings_adopt(&work_trees, work_tree);
		if (work_tree)
			need_update(&updates, work_tree);
	}
	if (!updates.len)
		return 0;
	/* Recovery must know where to look for a lock before there is one. */
	r = updates_save(&updates, journal, err);
	if (r < 0)
		return r;
	list_each (update, &updates) {
		r = stage_repository(update, plan, &work_trees, project, err);
		if (r < 0)
			return r;
	}
	return updates_save(&updates, journal, err);
}
