/* Reading one repository's refs and commits from a session into scratch objects on the host. */
#include "history/import.h"
#include "session/git/import.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void repo_import_release(struct repo_import *import)
{
	odb_free(import->merger.odb);
	free(import->path);
	repository_free(import->repository);
	git_config_release(&import->config);
	free(import->scratch);
	git_release(&import->merger.git);
	deltas_release(&import->merger.absorbed_edits);
	refs_release(&import->base);
	refs_release(&import->own);
	refs_release(&import->project);
	oids_release(&import->known);
	oids_release(&import->former);
	oids_release(&import->purged);
	oids_release(&import->upstream);
	revisions_release(&import->branch_commits);
	revisions_release(&import->other_commits);
	deltas_release(&import->net);
	strings_release(&import->absorbed);
	strings_release(&import->unseen);
	deltas_release(&import->staged);
	deltas_release(&import->staging);
	deltas_release(&import->tracking);
	deltas_release(&import->stashed);
	strings_release(&import->staged_held);
	list_each (worktree, &import->worktrees) {
		worktree_snapshot_release(&worktree->snapshot);
		free(worktree->branch);
	}
	free(import->worktrees.at);
	free(import->snapshots);
	strings_release(&import->linked_branches);
	buffer_release(&import->shallow);
	update_release(&import->update);
}

const char *repo_import_target(const struct repo_import *import)
{
	return import->own.branch ?: "HEAD";
}

/* A linked worktree of the user's imports only its own branch. Its repository imports the rest. */
static bool has_moved(const struct repo_import *import, const struct ref *ref)
{
	const struct oid before = refs_find(&import->base, ref->name);

	return !oid_equal(&ref->id, &before) && !repo_is_linked(import->repo) &&
	       !strings_contain(&import->linked_branches, ref->name);
}

bool repo_import_keeps(const struct repo_import *import, const struct ref *ref)
{
	return (skip_prefix(ref->name, BRANCHES) || skip_prefix(ref->name, "refs/tags/")) &&
	       has_moved(import, ref);
}

bool repo_import_keeps_notes(const struct repo_import *import, const struct ref *ref)
{
	return skip_prefix(ref->name, NOTES) && has_moved(import, ref);
}

bool repo_import_keeps_stash(const struct repo_import *import, const struct oid *stash)
{
	list_each (before, &import->base.stashes)
		if (oid_equal(before, stash))
			return false;
	return !repo_is_linked(import->repo);
}

/* Appends the content of a file in the session's git directory. */
static int read_own(const struct repo_import *import, const struct history_import *importer,
		    const char *name, struct buffer *text)
{
	const struct sides *sides = layout_sides(&importer->scan.layout, import->repo);
	AUTO_FREE char *path = path_join(import->repo->common_dir, name);
	struct version file;
	int r = view_find(&sides->own, path, &file);

	if (r < 0)
		return r;
	return version_read(&file, CONFIG_MAX_SIZE, text);
}

/* Appends the commits whose parents a shallow clone lacks, a line each. */
static int read_shallow(const struct repo_import *import, const struct history_import *importer,
			struct buffer *lines)
{
	AUTO(buffer) text = { 0 };
	AUTO(oids) ids = { 0 };
	int r = read_own(import, importer, "shallow", &text);

	oids_parse(&ids, buffer_text(&text));
	list_each (id, &ids)
		range_include(lines, id);
	return r;
}

int repo_import_put_file(const struct repo_import *import, const struct history_import *importer,
			 const char *dir, const char *name, const char *text, struct error *err)
{
	const struct sides *sides = layout_sides(&importer->scan.layout, import->repo);
	int layer = layer_open(importer->project, importer->ref_layers[import->repo->tree], err);
	AUTO_FD int parent = -1;
	int r;

	if (layer < 0)
		return layer;
	parent = layer_open_dir(layer, &sides->own, dir);
	if (parent < 0)
		return fail(err, -parent, "cannot write '%s/%s'", quote(dir), name);
	r = layer_put(parent, name, text, strlen(text));
	if (r < 0)
		return fail(err, -r, "cannot write '%s/%s'", quote(dir), name);
	return 0;
}

/* A repository that the agent made has no config of the user's, so it gets a minimal one. */
static int write_config(struct repo_import *import, const struct history_import *importer,
			struct error *err)
{
	const char *dir = import->repo->common_dir;
	AUTO(buffer) config = { 0 };
	struct repository_format made;
	AUTO_FREE char *text = NULL;
	int r = read_own(import, importer, "config", &config);

	if (r < 0)
		return fail(err, -r, "cannot read the new repository");
	r = read_shallow(import, importer, &import->shallow);
	if (r < 0)
		return fail(err, -r, "cannot read the new repository");
	made = parse_format(buffer_text(&config));
	import->merger.hash = made.hash;
	text = format("[core]\n\trepositoryformatversion = 1\n[extensions]\n%s%s",
		      made.hash == HASH_SHA256 ? "\tobjectformat = sha256\n" : "",
		      made.reftable ? "\trefstorage = reftable\n" : "");
	r = repo_import_put_file(import, importer, dir, "config", text, err);
	if (r < 0 || !import->shallow.len)
		return r;
	return repo_import_put_file(import, importer, dir, "shallow", import->shallow.data, err);
}

/* The agent chose the path, and a symlink of the user's there could lead to any repository. */
static int find_repository(struct repo_import *import, const struct history_import *importer,
			   struct error *err)
{
	AUTO_FREE char *real = NULL, *entry = NULL;
	struct stat st;

	import->path = path_join(importer->project->path, import->repo->work_tree);
	real = realpath(import->path, NULL);
	entry = path_join(import->path, ".git");
	if (real && !streq(real, import->path))
		return refuse(err, ELOOP, "'%s' leads through a symlink", quote(import->path));
	import->repository = repository_at(import->path);
	if (import->repository || (import->repo->is_new && lstat(entry, &st) < 0))
		return 0;
	return refuse(err, ENOENT, "'%s' is not a git repository now", quote(import->path));
}

/* Whether the session has written nothing of git's state, or only the index. */
static bool has_base_refs(const struct repo *repo, const struct tree_scan *tree)
{
	AUTO_FREE char *index = path_join(repo->git_dir, "index");

	list_each (change, &tree->state)
		if (!streq(change->path, index))
			return false;
	return true;
}

static int read_refs(struct repo_import *import, const struct history_import *importer,
		     struct error *err)
{
	struct source source = import->source;

	if (source.base && has_base_refs(import->repo, &importer->scan.trees[import->repo->tree]))
		source.refs = source.base;
	return source_refs(&source, &import->base, &import->own, err);
}

static int find_source(struct repo_import *import, const struct history_import *importer,
		       struct error *err)
{
	const struct repo *repo = import->repo;
	const struct tree_scan *tree = &importer->scan.trees[repo->tree];
	AUTO_FREE char *path = path_join(repo->git_dir, "HEAD");
	struct version head;

	import->source = (struct source){
		.session = importer->changeset->session,
		.repo = repo,
		.refs = &importer->ref_stacks[repo->tree],
		.own = &tree->own,
	};
	view_find(&layout_sides(&importer->scan.layout, repo)->base, path, &head);
	if (head.mode && import->repository)
		import->source.base = &tree->base;
	return repo->is_new ? write_config(import, importer, err) : 0;
}

static int borrow_project_objects(struct repo_import *import, const struct history_import *importer,
				  struct error *err)
{
	AUTO_FREE char *list = path_join(import->scratch, "objects/info/alternates");
	AUTO_FREE char *line = format("%s/objects\n", import->repository->common_dir);
	const struct git project = { .dir = import->path };
	int r = layer_put(AT_FDCWD, list, line, strlen(line));

	if (r < 0)
		return fail(err, -r, "cannot write '%s'", quote(list));
	strings_adopt(&import->merger.git.env,
		      format("GIT_OBJECT_DIRECTORY=%s/objects", import->scratch));
	r = git_config_load(&import->config, importer->project, import->repository->git_dir, err);
	import->merger.hash = import->config.hash;
	if (r < 0)
		return r;
	return refs_read(&import->project, &project, err);
}

static int init_scratch_repository(struct repo_import *import, struct error *err)
{
	const struct git nowhere = { .dir = "/", .scratch = true };
	AUTO_FREE char *shallow = path_join(import->scratch, "shallow");
	AUTO(buffer) signs = { 0 };
	int r = git_run(&nowhere, GIT_IO(), err, "init", "--bare", "--template=", "--object-format",
			import->merger.hash == HASH_SHA256 ? "sha256" : "sha1", import->scratch);

	if (r < 0)
		return r;
	import->merger.git.dir = import->scratch;
	git_set(&import->merger.git, "GIT_DIR", import->scratch);
	import->project.branch = import->own.branch ? xstrdup(import->own.branch) : NULL;
	list_each (ref, &import->own)
		if (skip_prefix(ref->name, "refs/remotes/"))
			*list_push(&import->upstream) = ref->id;
	if (import->shallow.len)
		r = layer_put(AT_FDCWD, shallow, import->shallow.data, import->shallow.len);
	if (r < 0)
		return fail(err, -r, "cannot write '%s'", quote(shallow));
	r = git_run(&import->merger.git, GIT_IO(.output = &signs), err, "config", "--type=bool",
		    "--default=false", "commit.gpgSign");
	import->config.signs = skip_prefix(buffer_text(&signs), "true");
	return r;
}

static int open_host(struct repo_import *import, const struct history_import *importer,
		     struct error *err)
{
	AUTO_FREE char *scratch = layer_path(importer->project, importer->scratch);
	int r;

	import->scratch = format("%s/%s", scratch, hash_text(import->repo->work_tree).hex);
	import->merger.scratch = import->scratch;
	import->merger.git = (struct git){ .dir = import->path, .scratch = true };
	import->merger.files = &changeset_project_tree(importer->changeset)->base;
	import->merger.work_tree = import->repo->work_tree;
	import->merger.project = importer->project;
	import->merger.submodules = &importer->aliases;
	strings_adopt(&import->merger.git.env, format("GIT_INDEX_FILE=%s/index", import->scratch));
	r = import->repository ? borrow_project_objects(import, importer, err)
			       : init_scratch_repository(import, err);
	if (r < 0)
		return r;
	import->merger.odb = odb_open(&import->merger.git, import->merger.hash, import->scratch);
	return 0;
}

/* Adds the tips of the refs, stashes and worktrees that are to be kept, except for HEAD. */
static void include_kept(const struct repo_import *import, struct buffer *range)
{
	list_each (ref, &import->own)
		if (repo_import_keeps(import, ref) && !oid_equal(&ref->id, &import->own.head))
			range_include(range, &ref->id);
	list_each (stash, &import->own.stashes)
		if (repo_import_keeps_stash(import, stash))
			range_include(range, stash);
	list_each (worktree, &import->worktrees)
		range_include(range, &worktree->snapshot.tip);
}

/* All that a commit or a sync may need of the session's objects. */
static void include_wanted(const struct repo_import *import, struct buffer *range)
{
	range_include(range, &import->own.head);
	include_kept(import, range);
	list_each (ref, &import->own)
		if (repo_import_keeps_notes(import, ref))
			range_include(range, &ref->id);
	list_each (worktree, &import->worktrees) {
		range_include(range, &worktree->snapshot.head);
		range_include(range, &worktree->snapshot.index);
	}
}

static void list_former(struct repo_import *import)
{
	list_each (id, session_note(import->source.session, NOTE_GIT_PURGED))
		oid_parse(*id, list_push(&import->former));
	refs_tips(&import->base, &import->former);
}

static int fetch_range(struct repo_import *import, const struct buffer *range, struct error *err)
{
	AUTO_FREE char *path = path_join(import->scratch, "fetched");
	AUTO_FD int pack = or_errno(open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
	int r;

	if (pack < 0)
		return fail(err, -pack, "cannot write '%s'", quote(path));
	unlink(path);
	r = source_pack(&import->source, range, pack, err);
	if (r < 0)
		return r;
	return quarantine_pack(&import->merger.git, pack, err);
}

/* The project may have pruned the commits that the session began on, so those are asked for too. */
static int fetch_objects(struct repo_import *import, struct error *err)
{
	AUTO(buffer) range = { 0 };
	int r;

	refs_tips(&import->base, &import->known);
	r = keep_present(&import->merger.git, &import->known, err);
	if (r < 0)
		return r;
	list_former(import);
	include_wanted(import, &range);
	range_include_all(&range, &import->former);
	range_include_all(&range, &import->upstream);
	range_include_blobs(&range, &import->staged);
	range_exclude_all(&range, &import->known);
	if (range_is_empty(&range))
		return 0;
	r = fetch_range(import, &range, err);
	if (r < 0)
		return r;
	r = keep_present(&import->merger.git, &import->former, err);
	if (r < 0)
		return r;
	return keep_present(&import->merger.git, &import->upstream, err);
}

/* The pack came from the sandbox, so it may lack objects. */
static int check_complete(const struct repo_import *import, struct error *err)
{
	AUTO(buffer) range = { 0 };

	include_wanted(import, &range);
	range_exclude_all(&range, &import->known);
	if (range_is_empty(&range))
		return 0;
	return git_run(&import->merger.git, GIT_IO(.input = &range), err, "rev-list", "--objects",
		       "--quiet", "--missing=allow-promisor", "--stdin");
}

/* Marks the commits that a remote has. Signing must not give those new ids. */
static int mark_published(struct repo_import *import, const struct buffer *on_branch,
			  struct error *err)
{
	AUTO(oids) remote = { 0 }, unpublished = { 0 };
	AUTO(buffer) range = { 0 };
	int r;

	list_each (ref, &import->own)
		if (skip_prefix(ref->name, "refs/remotes/"))
			*list_push(&remote) = ref->id;
	r = keep_present(&import->merger.git, &remote, err);
	if (r < 0)
		return r;
	buffer_add(&range, on_branch->data, on_branch->len);
	range_exclude_all(&range, &remote);
	range_exclude_all(&range, &import->known);
	r = list_commits(&import->merger.git, &range, &unpublished, err);
	if (r < 0)
		return r;
	list_each (revision, &import->branch_commits)
		revision->published = !oids_have(&unpublished, &revision->id);
	return 0;
}

int repo_import_read_commits(struct repo_import *import, struct error *err)
{
	AUTO(buffer) on_branch = { 0 }, others = { 0 };
	int r;

	revisions_release(&import->branch_commits);
	revisions_release(&import->other_commits);
	range_include(&on_branch, &import->own.head);
	range_exclude(&on_branch, &import->from);
	if (oid_is_null(&import->from) || import->to_branch)
		range_exclude_all(&on_branch, &import->former);
	/* A clone's history is not the agent's work, and may be very long. */
	range_exclude_all(&on_branch, &import->upstream);
	r = revisions_read(&import->branch_commits, &import->merger.git, &on_branch, err);
	if (r < 0)
		return r;
	if (import->config.signs) {
		r = mark_published(import, &on_branch, err);
		if (r < 0)
			return r;
	}
	include_kept(import, &others);
	range_exclude(&others, &import->own.head);
	range_exclude_all(&others, &import->former);
	range_exclude_all(&others, &import->upstream);
	list_each (worktree, &import->worktrees)
		if (!worktree->branch)
			range_exclude(&others, &worktree->snapshot.tip);
	return revisions_read(&import->other_commits, &import->merger.git, &others, err);
}

int repo_import_read(struct repo_import *import, struct history_import *importer, struct error *err)
{
	int r = find_repository(import, importer, err);

	if (r < 0)
		return r;
	r = find_source(import, importer, err);
	if (r < 0)
		return r;
	r = read_refs(import, importer, err);
	if (r < 0)
		return r;
	if (!import->own.branch && oid_is_null(&import->own.head))
		return refuse(err, EINVAL, "its HEAD leads nowhere");
	if (!import->source.base && import->own.branch)
		import->base.branch = xstrdup(import->own.branch);
	if (import->own.branch || !import->base.branch)
		import->from = refs_find(&import->base, repo_import_target(import));
	r = open_host(import, importer, err);
	if (r < 0)
		return r;
	r = repo_import_snapshot(import, importer, err);
	if (r < 0)
		return r;
	r = fetch_objects(import, err);
	if (r < 0)
		return r;
	r = repo_import_name_branches(import, importer, err);
	if (r < 0)
		return r;
	r = repo_import_read_commits(import, err);
	if (r < 0)
		return r;
	r = check_complete(import, err);
	if (r < 0)
		return r;
	r = repo_import_check_notes(import, err);
	if (r < 0)
		return r;
	r = repo_import_find_purged(import, err);
	if (r < 0)
		return r;
	r = repo_import_read_staged(import, err);
	if (r < 0)
		return r;
	r = repo_import_read_stash(import, importer, err);
	if (r < 0)
		return r;
	return repo_import_compare(import, importer, err);
}
