/* A gitdir overlay's indexes: the user's, with the inode data of the frozen files, so git hashes
 * nothing. */
#include "session/config/policy.h"
#include "session/git/fsmonitor.h"
#include "session/git/index.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#define INVENTORY_MAX_SIZE (1 << 30)

struct restamp {
	const struct gitdir_overlay *overlay;
	const struct stack *files;
	struct manifest manifest;
	struct view git;
	int layer;
	char *layer_path;
	uid_t uid;
	gid_t gid;
	struct buffer inventory;
};

static void restamp_release(struct restamp *restamp)
{
	manifest_release(&restamp->manifest);
	view_release(&restamp->git);
	free(restamp->layer_path);
	buffer_release(&restamp->inventory);
}

/* Whether git would take the original as clean, without reading it. */
static bool was_clean(const struct index *index, const struct index_entry *entry,
		      const struct manifest_entry *file)
{
	return file && file->frozen_inode && !(file->flags & ENTRY_RACY) &&
	       index_describes(entry, file->size, file->mtime, file->ctime) &&
	       index_get(entry, INDEX_INODE) == (uint32_t)file->inode && file->mtime < index->mtime;
}

void index_set_frozen(struct index_entry *entry, const struct manifest_entry *file, uid_t uid,
		      gid_t gid)
{
	index_set(entry, INDEX_CTIME, file->frozen_ctime / NANOSECONDS);
	index_set(entry, INDEX_CTIME_NANOSECONDS, file->frozen_ctime % NANOSECONDS);
	index_set(entry, INDEX_INODE, file->frozen_inode);
	index_set(entry, INDEX_UID, uid);
	index_set(entry, INDEX_GID, gid);
}

int index_put(const struct index *index, int layer, const char *git_dir)
{
	AUTO_FREE char *file = path_join(git_dir, "index");
	AUTO_FREE char *offsets_file = path_join(git_dir, INDEX_OFFSETS);
	AUTO(buffer) out = { 0 }, offsets = { 0 };
	int r;

	index_write(index, &out, &offsets);
	r = layer_put(layer, file, out.data, out.len);
	if (r < 0)
		return r;
	return layer_put(layer, offsets_file, offsets.data, offsets.len);
}

void inventory_add_repo(struct buffer *rows, const char *work_tree, const char *git_dir,
			const char *common_dir)
{
	record_row(rows, "module");
	record_text(rows, work_tree);
	record_text(rows, git_dir);
	record_text(rows, common_dir);
}

static void restamp_entry(const struct restamp *restamp, const struct index *index,
			  struct index_entry *entry, const char *path)
{
	const struct manifest_entry *file = manifest_find(&restamp->manifest, path);

	if (was_clean(index, entry, file)) {
		index_set_frozen(entry, file, restamp->uid, restamp->gid);
		return;
	}
	/* Under the new file's later time, an entry that was racy would pass for clean. */
	index_set(entry, INDEX_MTIME, 0);
	index_set(entry, INDEX_CTIME, 0);
	if (file ? file->flags & ENTRY_OMITTED && file->inode
		 : policy_hides(restamp->overlay->policy, path, false))
		entry->extended_flags |= INDEX_SKIP_WORKTREE;
}

/* A repository too damaged to answer has nothing staged, and an agent may be asked to mend it. */
static void list_staged(struct restamp *restamp, const struct repository *repository,
			const char *work_tree, const char *index, enum hash_kind hash)
{
	AUTO_FREE char *file = path_join(restamp->layer_path, index);
	AUTO(git) git = { .dir = repository->work_tree };
	AUTO(deltas) staged = { 0 };
	AUTO(error) ignored = { 0 };

	git_set(&git, "GIT_DIR", repository->git_dir);
	git_set(&git, "GIT_INDEX_FILE", file);
	git_set(&git, "GIT_ALLOW_PROTOCOL", "");
	if (diff_index(&git, "HEAD", &staged, &ignored) < 0)
		diff_index(&git, empty_tree(hash).hex, &staged, &ignored);
	list_each (delta, &staged) {
		AUTO_FREE char *path = path_join(work_tree, delta->path);

		record_row(&restamp->inventory, "staged");
		record_text(&restamp->inventory, path);
		record_text(&restamp->inventory, delta->old.id.hex);
		record_text(&restamp->inventory, delta->new.id.hex);
	}
}

static int restamp_repo(struct restamp *restamp, const struct repository *repository,
			const char *work_tree);

static int restamp_submodule(struct restamp *restamp, const char *work_tree)
{
	AUTO_FREE char *real = path_join(restamp->overlay->project->path, work_tree);
	AUTO_REPOSITORY *repository = repository_at(real);

	return repository ? restamp_repo(restamp, repository, work_tree) : 0;
}

static int restamp_index(struct restamp *restamp, struct index *index, const char *work_tree,
			 const char *git_dir)
{
	AUTO(buffer) path = { 0 };
	int r = 0;

	buffer_add_text(&path, work_tree);
	for (size_t i = 0; i < index->len; i++) {
		struct index_entry *entry = &index->at[i];
		size_t len = path_push(&path, entry->path);

		if (index_get(entry, INDEX_MODE) != MODE_GITLINK)
			restamp_entry(restamp, index, entry, path.data);
		else if (!restamp->overlay->nested && *entry->path &&
			 manifest_find(&restamp->manifest, path.data) &&
			 index_find(index, entry->path) == entry)
			r = restamp_submodule(restamp, path.data);
		if (r < 0)
			return r;
		buffer_resize(&path, len);
	}
	if (restamp->overlay->fsmonitor && !*work_tree)
		fsmonitor_seed_index(index, restamp->overlay, restamp->files, &restamp->manifest);
	return index_put(index, restamp->layer, git_dir);
}

static int restamp_repo(struct restamp *restamp, const struct repository *repository,
			const char *work_tree)
{
	const char *top = gitdir_overlay_source(restamp->overlay);
	const char *git_dir = path_within(repository->git_dir, top);
	const char *common_dir = path_within(repository->common_dir, top);
	AUTO_FREE char *file = path_join(git_dir ?: "", "index");
	AUTO(index) index = { 0 };
	int r = 0;

	if (!git_dir || !common_dir)
		return 0;
	/* One that we cannot read is left as it is, for git to read or to complain of. */
	if (index_load(&index, &restamp->git, git_dir) == 0)
		r = restamp_index(restamp, &index, work_tree, git_dir);
	if (r >= 0 && index.hash)
		list_staged(restamp, repository, work_tree, file, index.hash);
	inventory_add_repo(&restamp->inventory, work_tree, git_dir, common_dir);
	return r;
}

static int restamp_top(struct restamp *restamp)
{
	int r = restamp_repo(restamp, restamp->overlay->repository, "");

	if (r < 0)
		return r;
	return record_save(&restamp->inventory, restamp->layer, INVENTORY_FILE, VOLATILE);
}

static bool is_seeded(const struct gitdir_overlay *overlay, const char *git_dir)
{
	list_each (seeded, &overlay->git_dirs)
		if (path_within(git_dir, *seeded))
			return true;
	return false;
}

/* The root of this layer is the project's, so each git directory gets an inventory of its own. */
static int restamp_nested(struct restamp *restamp, const char *work_tree)
{
	const char *project = restamp->overlay->project->path;
	AUTO_FREE char *real = path_join(project, work_tree);
	AUTO_REPOSITORY *repository = repository_at(real);
	const char *git_dir = repository ? path_within(repository->git_dir, project) : NULL;
	AUTO_FREE char *file = NULL;
	struct stat st;
	int r;

	if (!git_dir || !is_seeded(restamp->overlay, git_dir))
		return 0;
	/* A copy of a submodule's checkout leads to the same git directory. */
	file = path_join(git_dir, INVENTORY_FILE);
	if (tree_stat(restamp->layer, file, &st) == 0)
		return 0;
	buffer_release(&restamp->inventory);
	r = restamp_repo(restamp, repository, work_tree);
	if (r < 0)
		return r;
	record_end(&restamp->inventory);
	return layer_put(restamp->layer, file, restamp->inventory.data, restamp->inventory.len);
}

static int restamp_all_nested(struct restamp *restamp, const struct strings *work_trees)
{
	list_each (work_tree, work_trees) {
		int r = restamp_nested(restamp, *work_tree);

		if (r < 0)
			return r;
	}
	return 0;
}

int gitdir_overlay_indexes(const struct gitdir_overlay *overlay, const struct frozen *frozen,
			   int layer, struct error *err)
{
	struct project *project = overlay->project;
	AUTO(restamp)
	restamp = { .overlay = overlay, .layer = layer, .uid = geteuid(), .gid = getegid() };
	int r = base_manifest(&frozen->project, project, &restamp.manifest, err);

	if (r < 0)
		return r;
	r = stack_view(project, overlay->nested ? &frozen->files : &frozen->git, &restamp.git, err);
	if (r < 0)
		return r;
	restamp.files = &frozen->project.stack;
	restamp.layer_path = layer_path(project, *layer_id(project, layer));
	r = overlay->nested ? restamp_all_nested(&restamp, &frozen->work_trees)
			    : restamp_top(&restamp);
	return r < 0 ? fail(err, -r, "cannot write its index") : 0;
}

static void read_row(struct inventory *inventory, const char *row, struct record *record)
{
	const char *path = record_get_text(record), *first = record_get_text(record);
	const char *second = record_get_text(record);
	struct blob old = { 0 }, new = { 0 };

	if (streq(row, "module")) {
		*list_push(&inventory->repos) =
			(struct repo){ xstrdup(path), TREE_GIT, xstrdup(first), xstrdup(second),
				       false };
		return;
	}
	oid_parse(first, &old.id);
	oid_parse(second, &new.id);
	deltas_add(&inventory->staged, path, old, new);
}

int inventory_load(struct inventory *inventory, const struct view *base, const char *dir)
{
	AUTO_FREE char *path = path_join(dir, INVENTORY_FILE);
	AUTO(record) record = { 0 };
	AUTO(buffer) bytes = { 0 };
	struct version file;
	int r = view_find(base, path, &file);

	if (r < 0)
		return r;
	r = version_read(&file, INVENTORY_MAX_SIZE, &bytes);
	if (r < 0)
		return r;
	r = record_parse(&record, &bytes);
	if (r < 0)
		return r;
	for (const char *row; (row = record_next(&record));)
		read_row(inventory, row, &record);
	deltas_sort(&inventory->staged);
	return record.damaged ? -EBADMSG : 0;
}

void inventory_release(struct inventory *inventory)
{
	repos_release(&inventory->repos);
	deltas_release(&inventory->staged);
}

bool repo_is_linked(const struct repo *repo)
{
	return *repo->work_tree && !streq(repo->git_dir, repo->common_dir);
}

const char *repo_tree_name(const struct repo *repo)
{
	return repo->tree == TREE_GIT ? "git" : "project";
}

const struct repo *repos_find(const struct repos *repos, const char *work_tree)
{
	list_each (repo, repos)
		if (streq(repo->work_tree, work_tree))
			return repo;
	return NULL;
}

void repos_release(struct repos *repos)
{
	list_each (repo, repos) {
		free(repo->work_tree);
		free(repo->git_dir);
		free(repo->common_dir);
	}
	free(take(repos).at);
}
