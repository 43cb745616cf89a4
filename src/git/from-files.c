/*
 * The manifest and the index together say which frozen files are as git has them, so no file is
 * looked at unless it differs. Git itself then checks out those that do, with the user's filters.
 */
#include "git/from-files.h"

#include "session/config/policy.h"
#include "session/git/ignore.h"
#include "session/git/odb.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

/* The index for the files that git checks out, in the top of the git directory's new layer. */
#define SMALL_INDEX "session-from-index"

struct from_checkout {
	const struct from_layers *layers;
	const struct repo *repo;
	struct git git;
	struct index *index;
	struct deltas deltas; /* from the commit to the index */
	/* For each entry of the index: the frozen file that has its content, or NULL. */
	const struct manifest_entry **files;
	struct strings
		untracked; /* below the project; the topmost directory stands for all in it */
};

static void from_checkout_release(struct from_checkout *checkout)
{
	git_release(&checkout->git);
	deltas_release(&checkout->deltas);
	free(checkout->files);
	strings_release(&checkout->untracked);
}

static mode_t mode_at(const struct view *view, const char *path)
{
	struct version version;

	return view_find(view, path, &version) < 0 ? 0 : version.mode;
}

int view_remove(const struct view *view, const char *path)
{
	AUTO_FREE char *parent_path = path_parent(path);
	AUTO_FD int parent = -1;
	int r;

	if (!mode_at(view, path))
		return 0;
	parent = layer_open_dir(view->at[0], view, parent_path);
	if (parent < 0)
		return parent;
	r = tree_remove(parent, path_name(path));
	if (r < 0)
		return r;
	return tree_whiteout(parent, path_name(path));
}

static bool is_sparse(const struct index *index)
{
	list_each (entry, index)
		if (S_ISDIR(index_get(entry, INDEX_MODE)))
			return true;
	return false;
}

/* Lets git read a copy of the frozen index, with an entry for every file. */
static int load_index(struct from_checkout *checkout, struct error *err)
{
	const struct from_layers *layers = checkout->layers;
	const struct view *git = &layers->git;
	AUTO_FREE char *file = path_join(checkout->repo->git_dir, "index");
	AUTO_FREE char *layer = NULL;
	AUTO(buffer) bytes = { 0 }, offsets = { 0 };
	AUTO_FREE char *copy = path_join(layers->git_path, file);
	struct version index;
	int r = index_load(checkout->index, git, checkout->repo->git_dir);

	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot read the index");
	checkout->index->hash = layers->config->hash;
	if (view_find(git, file, &index) == 0 && index.mode && !is_sparse(checkout->index)) {
		layer = layer_path(layers->project, *layer_id(layers->project, index.root));
		strings_adopt(&checkout->git.env, format("GIT_INDEX_FILE=%s/%s", layer, file));
		return 0;
	}
	index_write(checkout->index, &bytes, &offsets);
	index_release(checkout->index);
	r = layer_put(git->at[0], file, bytes.data, bytes.len);
	if (r < 0)
		return fail(err, -r, "cannot write the index");
	git_set(&checkout->git, "GIT_INDEX_FILE", copy);
	r = git_run(&checkout->git, GIT_IO(), err, "-c", "index.sparse=false", "update-index",
		    "--force-write-index");
	if (r < 0)
		return r;
	r = index_load(checkout->index, git, checkout->repo->git_dir);
	return r < 0 ? fail(err, -r, "cannot read the index") : 0;
}

/*
 * While nothing is staged, the index knows the id of its tree. The extension TREE then starts with
 * "\0ENTRIES SUBTREES\n" and that id, and git need read only the trees that differ.
 */
static int find_deltas(struct from_checkout *checkout, const struct oid *commit, struct error *err)
{
	const struct buffer *trees = &checkout->index->extensions;
	const char *root =
		trees->len > 9 && skip_prefix(trees->data, "TREE") ? trees->data + 9 : "";
	const char *id = strchr(root, '\n');
	enum hash_kind hash = checkout->index->hash;
	struct odb *odb;
	struct oid tree;
	int r;

	if (*root == '-' || !id || id + 1 + hash > trees->data + trees->len)
		return diff_index(&checkout->git, commit->hex, &checkout->deltas, err);
	tree = oid_from_bytes((const unsigned char *)id + 1, hash);
	odb = odb_open(&checkout->git, hash, NULL);
	r = diff_trees(odb, commit, &tree, &checkout->deltas, err);
	odb_free(odb);
	return r;
}

/* The walk meets files mostly in the index's order, so `next` is usually the entry. */
static const struct index_entry *find_entry(const struct index *index, size_t *next,
					    const char *path)
{
	const struct index_entry *entry = *next < index->len && streq(index->at[*next].path, path)
						  ? &index->at[*next]
						  : index_find(index, path);

	if (entry)
		*next = entry - index->at + 1;
	return entry;
}

/* Pairs the frozen files with the entries of the index, and lists those that have none. */
static void pair_files(struct from_checkout *checkout, const struct listing *listing,
		       struct buffer *path, size_t *next)
{
	const struct index *index = checkout->index;

	for (size_t i = 0; i < listing->count; i++) {
		const struct manifest_entry *file = &listing->entries[i];
		const struct listing *child = listing_child(listing, file);
		size_t len = path_push(path, entry_name(listing, file));
		const struct index_entry *entry = find_entry(index, next, path->data);
		bool is_gitlink = entry && index_get(entry, INDEX_MODE) == MODE_GITLINK;

		if (entry && !(file->flags & ENTRY_OMITTED) && S_ISDIR(file->mode) == is_gitlink)
			checkout->files[entry - index->at] = file;
		else if (child && index_has_below(index, path->data))
			pair_files(checkout, child, path, next);
		else if (!streq(path->data, ".git"))
			strings_adopt(&checkout->untracked,
				      path_join(checkout->repo->work_tree, path->data));
		buffer_resize(path, len);
	}
}

static const struct listing *find_listing(const struct manifest *manifest, const char *dir)
{
	const struct listing *listing = &manifest->root;
	AUTO_FREE char *names = xstrdup(dir);

	for (char *rest = names, *name; listing && (name = strsep(&rest, "/")) && *name;)
		listing = listing_child(listing, listing_find(listing, name));
	return listing;
}

static void stamp(struct index_entry *entry, const struct manifest_entry *file)
{
	index_set(entry, INDEX_MTIME, file->mtime / NANOSECONDS);
	index_set(entry, INDEX_MTIME_NANOSECONDS, file->mtime % NANOSECONDS);
	index_set(entry, INDEX_SIZE, file->size);
	index_set_frozen(entry, file, geteuid(), getegid());
}

/* A file whose status proves nothing is hashed. To write it again would cost the next build. */
static int verify_file(size_t i, void *context, UNUSED struct error *err)
{
	const struct from_checkout *checkout = context;
	const struct manifest_entry *file = checkout->files[i];
	struct index_entry *entry = &checkout->index->at[i];
	AUTO_FREE char *path = NULL;
	struct oid id, wanted;
	struct version version;

	if (!file || S_ISDIR(file->mode))
		return 0;
	if ((file->mode ^ index_get(entry, INDEX_MODE)) &
	    (S_IFMT | (S_ISREG(file->mode) ? S_IXUSR : 0))) {
		checkout->files[i] = NULL;
		return 0;
	}
	if (index_describes(entry, file->size, file->mtime, file->frozen_ctime) &&
	    index_get(entry, INDEX_INODE) == (uint32_t)file->frozen_inode)
		return 0;
	path = path_join(checkout->repo->work_tree, entry->path);
	wanted = index_oid(checkout->index, entry);
	if (view_find(&checkout->layers->files, path, &version) < 0 ||
	    hash_blob(checkout->index->hash, &version, &id) < 0 || !oid_equal(&id, &wanted))
		checkout->files[i] = NULL;
	else
		stamp(entry, file);
	return 0;
}

/* Hidden, or outside a sparse checkout. */
static bool stays_absent(const struct from_checkout *checkout, const char *path)
{
	const struct index_entry *entry = index_find(checkout->index, path);
	AUTO_FREE char *whole = path_join(checkout->repo->work_tree, path);

	if (entry && entry->extended_flags & INDEX_SKIP_WORKTREE)
		return !mode_at(&checkout->layers->files, whole);
	return policy_hides(checkout->layers->policy, whole, false);
}

/* Adds to `deltas` the entries that are as the commit has them, while their files are not. */
static int find_stale(struct from_checkout *checkout, struct error *err)
{
	const struct index *index = checkout->index;
	const struct listing *top =
		find_listing(&checkout->layers->manifest, checkout->repo->work_tree);
	AUTO(deltas) stale = { 0 };
	AUTO(buffer) path = { 0 };
	size_t next = 0;
	int r;

	checkout->files = xcalloc(index->len + 1, sizeof(const struct manifest_entry *));
	if (top)
		pair_files(checkout, top, &path, &next);
	r = parallel_for(index->len, verify_file, checkout, err);
	if (r < 0)
		return r;
	list_each (entry, index) {
		struct blob blob;

		if (checkout->files[entry - index->at] ||
		    deltas_find(&checkout->deltas, entry->path))
			continue;
		blob = (struct blob){ index_get(entry, INDEX_MODE), index_oid(index, entry) };
		deltas_add(&stale, entry->path, blob, blob);
	}
	list_each (delta, &stale)
		deltas_add(&checkout->deltas, delta->path, delta->old, delta->new);
	deltas_sort(&checkout->deltas);
	return 0;
}

/* Git makes the entries, since it refuses paths such as ".git/config". */
static int make_small_index(struct from_checkout *checkout, struct git *git, struct index *small,
			    struct error *err)
{
	const struct index *index = checkout->index;
	AUTO(buffer) entries = { 0 };
	int r;

	list_each (entry, index)
		if (has_suffix(entry->path, ".gitattributes") &&
		    !deltas_find(&checkout->deltas, entry->path))
			index_info_add(&entries, index->hash, entry->path,
				       &(struct blob){ index_get(entry, INDEX_MODE),
						       index_oid(index, entry) });
	list_each (delta, &checkout->deltas)
		if (delta->old.mode)
			index_info_add(&entries, index->hash, delta->path, &delta->old);
	r = git_run(git, GIT_IO(.input = &entries), err, "update-index", "-z", "--index-info");
	if (r < 0)
		return r;
	r = index_load(small, &checkout->layers->git, SMALL_INDEX);
	return r < 0 && r != -ENOENT ? fail(err, -r, "cannot read the new index") : 0;
}

/* Git would make the directories anew, without their modes. */
static int make_way(const struct from_checkout *checkout, const struct index_entry *entry)
{
	const struct view *files = &checkout->layers->files;
	AUTO_FREE char *path = path_join(checkout->repo->work_tree, entry->path);
	AUTO_FREE char *parent = path_parent(path);
	AUTO_FD int dir = layer_open_dir(
		files->at[0], files, index_get(entry, INDEX_MODE) == MODE_GITLINK ? path : parent);

	return dir < 0 ? dir : 0;
}

/* Leaves in `small` the entries for `deltas`, with the status of the new files. */
static int write_files(struct from_checkout *checkout, struct index *small, struct error *err)
{
	const struct from_layers *layers = checkout->layers;
	AUTO_FREE char *work_tree = path_join(layers->files_path, checkout->repo->work_tree);
	AUTO(git) git = { .dir = checkout->git.dir, .scratch = true };
	AUTO_FD int dir = open_or_make_dir(layers->git.at[0], SMALL_INDEX);
	AUTO(buffer) names = { 0 };
	int r;

	if (dir < 0)
		return fail(err, -dir, "cannot make a directory for git's index");
	strings_adopt(&git.env,
		      format("GIT_INDEX_FILE=%s/" SMALL_INDEX "/index", layers->git_path));
	r = make_small_index(checkout, &git, small, err);
	if (r < 0)
		return r;
	list_each (entry, small) {
		if (!deltas_find(&checkout->deltas, entry->path) ||
		    stays_absent(checkout, entry->path))
			continue;
		r = make_way(checkout, entry);
		if (r < 0)
			return fail(err, -r, "cannot make a place for '%s'", quote(entry->path));
		if (index_get(entry, INDEX_MODE) != MODE_GITLINK)
			buffer_add(&names, entry->path, strlen(entry->path) + 1);
	}
	if (names.len) {
		git_set(&git, "GIT_WORK_TREE", work_tree);
		r = git_run(&git, GIT_IO(.input = &names), err, "checkout-index", "-u", "-z",
			    "--stdin");
		if (r < 0)
			return r;
		index_release(small);
		r = index_load(small, &layers->git, SMALL_INDEX);
	}
	if (r >= 0)
		r = tree_remove(layers->git.at[0], SMALL_INDEX);
	return r < 0 ? fail(err, -r, "cannot read the new index") : 0;
}

/* Takes over the memory of `small`, which the new entries point into. */
static int write_index(struct from_checkout *checkout, struct index *small, struct error *err)
{
	AUTO(strings) paths = { 0 };
	int layer = checkout->layers->git.at[0], r;
	AUTO_FREE char *file = path_join(checkout->repo->git_dir, "index");

	list_each (entry, small)
		if (stays_absent(checkout, entry->path))
			entry->extended_flags |= INDEX_SKIP_WORKTREE;
	list_each (delta, &checkout->deltas)
		strings_add(&paths, delta->path);
	strings_sort(&paths);
	index_replace(checkout->index, &paths, small);
	unlinkat(layer, file, 0);
	r = index_put(checkout->index, layer, checkout->repo->git_dir);
	return r < 0 ? fail(err, -r, "cannot write the index") : 0;
}

/* Lists what is to go at or below `path`, and returns whether anything stays. */
static bool list_unignored(const struct from_checkout *checkout, struct ignore *ignore,
			   const char *path, struct strings *doomed, bool *has_rules)
{
	const struct view *files = &checkout->layers->files;
	const char *inner = path_within(path, checkout->repo->work_tree);
	AUTO_FREE char *git_dir = path_join(path, ".git");
	AUTO(strings) names = { 0 }, below = { 0 };
	mode_t mode = mode_at(files, path);
	bool stays = false, tracks_below;

	if (!mode)
		return false;
	if (index_find(checkout->index, inner))
		return true;
	tracks_below = index_has_below(checkout->index, inner);
	if (!deltas_find(&checkout->deltas, inner) && ignore_check(ignore, path, S_ISDIR(mode)).len)
		return true;
	if (S_ISDIR(mode) && (tracks_below || !mode_at(files, git_dir)))
		view_list(files, path, &names);
	list_each (name, &names) {
		AUTO_FREE char *child = path_join(path, *name);

		stays |= list_unignored(checkout, ignore, child, &below, has_rules);
	}
	*has_rules |= streq(path_name(path), ".gitignore");
	if (stays || tracks_below)
		strings_extend(doomed, &below);
	else
		strings_add(doomed, path);
	return stays || tracks_below;
}

/* Removes what the commit neither has nor ignores. Returns 1 if that has changed the rules. */
static int remove_unignored(const struct from_checkout *checkout, struct error *err)
{
	const struct from_layers *layers = checkout->layers;
	struct ignore *ignore =
		ignore_new(&layers->files, layers->project->path, layers->config->excludes_file,
			   layers->config->fold_case);
	AUTO(strings) doomed = { 0 };
	bool has_rules = false;

	list_each (path, &checkout->untracked)
		list_unignored(checkout, ignore, *path, &doomed, &has_rules);
	ignore_free(ignore);
	list_each (path, &doomed) {
		int r = view_remove(&layers->files, *path);

		if (r < 0)
			return fail(err, -r, "cannot leave out '%s'", quote(*path));
	}
	return has_rules;
}

/* The files that only the user's index has. A directory that loses its last file goes too. */
static void list_removed(struct from_checkout *checkout)
{
	list_each (delta, &checkout->deltas) {
		char *path;

		if (delta->old.mode)
			continue;
		path = xstrdup(delta->path);
		strings_adopt(&checkout->untracked, path_join(checkout->repo->work_tree, path));
		for (char *slash; (slash = strrchr(path, '/'));) {
			*slash = '\0';
			if (index_has_below(checkout->index, path))
				break;
			strings_adopt(&checkout->untracked,
				      path_join(checkout->repo->work_tree, path));
		}
		free(path);
	}
	strings_sort(&checkout->untracked);
}

int from_check_out(const struct from_layers *layers, const struct repo *repo,
		   const struct repository *repository, const struct oid *commit,
		   struct index *index, struct error *err)
{
	AUTO(from_checkout)
	checkout = { layers, repo, { .dir = repository->work_tree, .scratch = true }, index };
	AUTO(index) small = { 0 };
	int r = load_index(&checkout, err);

	if (r < 0)
		return r;
	r = find_deltas(&checkout, commit, err);
	if (r < 0)
		return r;
	r = find_stale(&checkout, err);
	if (r < 0)
		return r;
	r = checkout.deltas.len ? write_files(&checkout, &small, err) : 0;
	if (r < 0)
		return r;
	r = write_index(&checkout, &small, err);
	if (r < 0)
		return r;
	list_removed(&checkout);
	do
		r = remove_unignored(&checkout, err);
	while (r > 0);
	return r;
}
