/* Getting one module's refs and commits out of a session, and into scratch objects on the host. */
#include "history/import.h"
#include "session/git/import.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void homecoming_release(struct homecoming *home)
{
	free(home->path);
	repository_free(home->repository);
	git_config_release(&home->config);
	free(home->scratch);
	git_release(&home->merger.git);
	deltas_release(&home->merger.absorbed_edits);
	refs_release(&home->base);
	refs_release(&home->own);
	refs_release(&home->project);
	oids_release(&home->known);
	oids_release(&home->former);
	oids_release(&home->purged);
	oids_release(&home->upstream);
	revisions_release(&home->line);
	revisions_release(&home->aside);
	deltas_release(&home->net);
	strings_release(&home->unseen);
	deltas_release(&home->staged);
	deltas_release(&home->staging);
	strings_release(&home->staged_held);
	list_each (worktree, &home->worktrees) {
		worktree_snapshot_release(&worktree->snapshot);
		free(worktree->branch);
	}
	free(home->worktrees.at);
	free(home->snapshots);
	strings_release(&home->linked_branches);
	buffer_release(&home->shallow);
	update_release(&home->update);
}

const char *homecoming_target(const struct homecoming *home)
{
	return home->own.branch ?: "HEAD";
}

/* A linked worktree accounts for its HEAD alone, and its repository for all other refs. */
static bool has_moved(const struct homecoming *home, const struct ref *ref)
{
	const struct oid before = refs_find(&home->base, ref->name);

	return !oid_equal(&ref->id, &before) && !repo_is_linked(home->repo) &&
	       !strings_contain(&home->linked_branches, ref->name);
}

bool homecoming_keeps(const struct homecoming *home, const struct ref *ref)
{
	return (skip_prefix(ref->name, BRANCHES) || skip_prefix(ref->name, "refs/tags/")) &&
	       has_moved(home, ref);
}

bool homecoming_keeps_notes(const struct homecoming *home, const struct ref *ref)
{
	return skip_prefix(ref->name, NOTES) && has_moved(home, ref);
}

bool homecoming_keeps_stash(const struct homecoming *home, const struct oid *stash)
{
	list_each (before, &home->base.stashes)
		if (oid_equal(before, stash))
			return false;
	return !repo_is_linked(home->repo);
}

/* Appends a file of the agent's in the module's git directory. */
static int read_own(const struct homecoming *home, const struct landing *landing, const char *name,
		    struct buffer *text)
{
	const struct sides *sides = layout_sides(&landing->survey.layout, home->repo);
	AUTO_FREE char *path = path_join(home->repo->common_dir, name);
	struct version file;
	int r = view_find(&sides->own, path, &file);

	return r < 0 ? r : version_read(&file, CONFIG_MAX_SIZE, text);
}

/* Appends the commits whose parents a shallow clone lacks, a line each. */
static int read_shallow(const struct homecoming *home, const struct landing *landing,
			struct buffer *lines)
{
	AUTO(buffer) text = { 0 };
	AUTO(oids) ids = { 0 };
	int r = read_own(home, landing, "shallow", &text);

	oids_parse(&ids, buffer_text(&text));
	list_each (id, &ids)
		range_include(lines, id);
	return r;
}

int homecoming_pin_file(const struct homecoming *home, const struct landing *landing,
			const char *dir, const char *name, const char *text, struct error *err)
{
	const struct sides *sides = layout_sides(&landing->survey.layout, home->repo);
	int pin = layer_open(landing->project, landing->pins[home->repo->tree], err);
	AUTO_FD int parent = pin < 0 ? pin : layer_open_dir(pin, &sides->own, dir);
	int r = parent < 0 ? parent : layer_put(parent, name, text, strlen(text));

	return r < 0 ? fail(err, -r, "cannot write '%s/%s'", quote(dir), name) : 0;
}

/* A repository that the agent made has no config of the user's, so it gets the least that works. */
static int pin_config(struct homecoming *home, const struct landing *landing, struct error *err)
{
	const char *dir = home->repo->common_dir;
	AUTO(buffer) config = { 0 };
	struct repository_format made;
	AUTO_FREE char *text = NULL;
	int r = read_own(home, landing, "config", &config);

	if (r >= 0)
		r = read_shallow(home, landing, &home->shallow);
	if (r < 0)
		return fail(err, -r, "cannot read the new repository");
	made = parse_format(buffer_text(&config));
	home->merger.hash = made.hash;
	text = format("[core]\n\trepositoryformatversion = 1\n[extensions]\n%s%s",
		      made.hash == HASH_SHA256 ? "\tobjectformat = sha256\n" : "",
		      made.reftable ? "\trefstorage = reftable\n" : "");
	r = homecoming_pin_file(home, landing, dir, "config", text, err);
	if (r < 0 || !home->shallow.len)
		return r;
	return homecoming_pin_file(home, landing, dir, "shallow", home->shallow.data, err);
}

/* The agent chose the path, and a symlink of the user's there could lead to any repository. */
static int find_repository(struct homecoming *home, const struct landing *landing,
			   struct error *err)
{
	AUTO_FREE char *real = NULL, *entry = NULL;
	struct stat st;

	home->path = path_join(landing->project->path, home->repo->work_tree);
	real = realpath(home->path, NULL);
	entry = path_join(home->path, ".git");
	if (real && !streq(real, home->path))
		return refuse(err, ELOOP, "'%s' leads through a symlink", quote(home->path));
	home->repository = repository_at(home->path);
	if (home->repository || (home->repo->is_new && lstat(entry, &st) < 0))
		return 0;
	return refuse(err, ENOENT, "'%s' is not a git repository now", quote(home->path));
}

static int find_source(struct homecoming *home, const struct landing *landing, struct error *err)
{
	const struct repo *repo = home->repo;
	const struct tree_survey *tree = &landing->survey.trees[repo->tree];
	AUTO_FREE char *path = path_join(repo->git_dir, "HEAD");
	struct version head;

	home->source = (struct source){
		.session = landing->changeset->session,
		.repo = repo,
		.pinned = &landing->pinned[repo->tree],
		.own = &tree->own,
	};
	view_find(&layout_sides(&landing->survey.layout, repo)->base, path, &head);
	if (head.mode && home->repository)
		home->source.base = &tree->base;
	return repo->is_new ? pin_config(home, landing, err) : 0;
}

static int borrow_from_project(struct homecoming *home, const struct landing *landing,
			       struct error *err)
{
	AUTO_FREE char *list = path_join(home->scratch, "objects/info/alternates");
	AUTO_FREE char *line = format("%s/objects\n", home->repository->common_dir);
	const struct git project = { .dir = home->path };
	int r = layer_put(AT_FDCWD, list, line, strlen(line));

	if (r < 0)
		return fail(err, -r, "cannot write '%s'", quote(list));
	strings_adopt(&home->merger.git.env,
		      format("GIT_OBJECT_DIRECTORY=%s/objects", home->scratch));
	r = git_config_load(&home->config, landing->project, home->repository->git_dir, err);
	home->merger.hash = home->config.hash;
	return r < 0 ? r : refs_read(&home->project, &project, err);
}

static int stand_in_for_project(struct homecoming *home, struct error *err)
{
	const struct git nowhere = { .dir = "/", .scratch = true };
	AUTO_FREE char *shallow = path_join(home->scratch, "shallow");
	AUTO(buffer) signs = { 0 };
	int r = git_run(&nowhere, GIT_IO(), err, "init", "--bare", "--template=", "--object-format",
			home->merger.hash == HASH_SHA256 ? "sha256" : "sha1", home->scratch);

	if (r < 0)
		return r;
	home->merger.git.dir = home->scratch;
	git_set(&home->merger.git, "GIT_DIR", home->scratch);
	home->project.branch = home->own.branch ? xstrdup(home->own.branch) : NULL;
	list_each (ref, &home->own)
		if (skip_prefix(ref->name, "refs/remotes/"))
			*list_push(&home->upstream) = ref->id;
	if (home->shallow.len)
		r = layer_put(AT_FDCWD, shallow, home->shallow.data, home->shallow.len);
	if (r < 0)
		return fail(err, -r, "cannot write '%s'", quote(shallow));
	r = git_run(&home->merger.git, GIT_IO(.output = &signs), err, "config", "--type=bool",
		    "--default=false", "commit.gpgSign");
	home->config.signs = skip_prefix(buffer_text(&signs), "true");
	return r;
}

static int open_host(struct homecoming *home, const struct landing *landing, struct error *err)
{
	AUTO_FREE char *scratch = layer_path(landing->project, landing->scratch);

	home->scratch = format("%s/%s", scratch, hash_text(home->repo->work_tree).hex);
	home->merger.git = (struct git){ .dir = home->path, .scratch = true };
	home->merger.files = &landing->changeset->trees.at[0].base;
	home->merger.work_tree = home->repo->work_tree;
	home->merger.project = landing->project;
	home->merger.submodules = &landing->aliases;
	strings_adopt(&home->merger.git.env, format("GIT_INDEX_FILE=%s/index", home->scratch));
	if (home->repository)
		return borrow_from_project(home, landing, err);
	return stand_in_for_project(home, err);
}

/* All but HEAD. */
static void include_kept(const struct homecoming *home, struct buffer *range)
{
	list_each (ref, &home->own)
		if (homecoming_keeps(home, ref) && !oid_equal(&ref->id, &home->own.head))
			range_include(range, &ref->id);
	list_each (stash, &home->own.stashes)
		if (homecoming_keeps_stash(home, stash))
			range_include(range, stash);
	list_each (worktree, &home->worktrees)
		range_include(range, &worktree->snapshot.tip);
}

/* All that a commit or a sync may need of the session's objects. */
static void include_wanted(const struct homecoming *home, struct buffer *range)
{
	range_include(range, &home->own.head);
	include_kept(home, range);
	list_each (ref, &home->own)
		if (homecoming_keeps_notes(home, ref))
			range_include(range, &ref->id);
	list_each (worktree, &home->worktrees) {
		range_include(range, &worktree->snapshot.head);
		range_include(range, &worktree->snapshot.index);
	}
}

static void list_former(struct homecoming *home)
{
	list_each (id, session_note(home->source.session, NOTE_PURGED))
		oid_parse(*id, list_push(&home->former));
	refs_tips(&home->base, &home->former);
}

/* The project may have pruned the commits that the session began on, so those are asked for too. */
static int fetch_objects(struct homecoming *home, struct error *err)
{
	AUTO_FREE char *path = path_join(home->scratch, "fetched");
	AUTO_FD int pack = or_errno(open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
	AUTO(buffer) range = { 0 };
	int r;

	if (pack < 0)
		return fail(err, -pack, "cannot write '%s'", quote(path));
	unlink(path);
	refs_tips(&home->base, &home->known);
	r = keep_present(&home->merger.git, &home->known, err);
	if (r < 0)
		return r;
	list_former(home);
	include_wanted(home, &range);
	range_include_all(&range, &home->former);
	range_include_all(&range, &home->upstream);
	range_include_blobs(&range, &home->staged);
	range_exclude_all(&range, &home->known);
	r = source_pack(&home->source, &range, pack, err);
	if (r >= 0)
		r = quarantine_pack(&home->merger.git, pack, err);
	if (r >= 0)
		r = keep_present(&home->merger.git, &home->former, err);
	if (r >= 0 && home->upstream.len)
		r = keep_present(&home->merger.git, &home->upstream, err);
	return r;
}

/* The pack came from the sandbox, and may leave out what it likes. */
static int check_complete(const struct homecoming *home, struct error *err)
{
	AUTO(buffer) range = { 0 };

	include_wanted(home, &range);
	range_exclude_all(&range, &home->known);
	return git_run(&home->merger.git, GIT_IO(.input = &range), err, "rev-list", "--objects",
		       "--quiet", "--missing=allow-promisor", "--stdin");
}

/* Commits that the agent did not make but took in from elsewhere, or sent there. */
static int mark_published(struct homecoming *home, const struct buffer *line, struct error *err)
{
	AUTO(oids) remote = { 0 }, unpublished = { 0 };
	AUTO(buffer) range = { 0 };
	int r;

	list_each (ref, &home->own)
		if (skip_prefix(ref->name, "refs/remotes/"))
			*list_push(&remote) = ref->id;
	r = keep_present(&home->merger.git, &remote, err);
	buffer_add(&range, line->data, line->len);
	range_exclude_all(&range, &remote);
	range_exclude_all(&range, &home->known);
	if (r >= 0)
		r = list_commits(&home->merger.git, &range, &unpublished, err);
	list_each (revision, &home->line)
		revision->published = !oids_have(&unpublished, &revision->id);
	return r;
}

static int read_commits(struct homecoming *home, struct error *err)
{
	AUTO(buffer) line = { 0 }, aside = { 0 };
	int r;

	range_include(&line, &home->own.head);
	range_exclude(&line, &home->from);
	if (oid_is_null(&home->from))
		range_exclude_all(&line, &home->former);
	/* A clone's history is not the agent's work, and may be very long. */
	range_exclude_all(&line, &home->upstream);
	r = revisions_read(&home->line, &home->merger.git, &line, err);
	if (r >= 0 && home->config.signs)
		r = mark_published(home, &line, err);
	include_kept(home, &aside);
	if (r < 0 || !aside.len)
		return r;
	range_exclude(&aside, &home->own.head);
	range_exclude_all(&aside, &home->former);
	range_exclude_all(&aside, &home->upstream);
	list_each (worktree, &home->worktrees)
		if (!worktree->branch)
			range_exclude(&aside, &worktree->snapshot.tip);
	return revisions_read(&home->aside, &home->merger.git, &aside, err);
}

int homecoming_read(struct homecoming *home, struct landing *landing, struct error *err)
{
	int r = find_repository(home, landing, err);

	if (r >= 0)
		r = find_source(home, landing, err);
	if (r >= 0)
		r = source_refs(&home->source, &home->base, &home->own, err);
	if (r < 0)
		return r;
	if (!home->own.branch && oid_is_null(&home->own.head))
		return refuse(err, EINVAL, "its HEAD leads nowhere");
	if (!home->source.base && home->own.branch)
		home->base.branch = xstrdup(home->own.branch);
	if (home->own.branch || !home->base.branch)
		home->from = refs_find(&home->base, homecoming_target(home));
	r = open_host(home, landing, err);
	if (r >= 0)
		r = homecoming_snapshot(home, landing, err);
	if (r >= 0)
		r = fetch_objects(home, err);
	if (r >= 0)
		r = homecoming_name_branches(home, landing, err);
	if (r >= 0)
		r = read_commits(home, err);
	if (r >= 0)
		r = check_complete(home, err);
	if (r >= 0)
		r = homecoming_check_notes(home, err);
	if (r >= 0)
		r = homecoming_find_purged(home, err);
	if (r >= 0)
		r = homecoming_read_staged(home, err);
	return r < 0 ? r : homecoming_compare(home, landing, err);
}
