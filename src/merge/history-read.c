/* Getting one module's refs and commits out of a session, and into scratch objects on the host. */
#include "session/git/import.h"
#include "session/merge/history-landing.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void homecoming_release(struct homecoming *home)
{
	free(home->path);
	repository_free(home->repository);
	git_config_release(&home->config);
	free(home->scratch);
	git_release(&home->merger.git);
	deltas_release(&home->merger.swept);
	refs_release(&home->base);
	refs_release(&home->own);
	refs_release(&home->project);
	oids_release(&home->known);
	revisions_release(&home->line);
	revisions_release(&home->aside);
	deltas_release(&home->net);
	strings_release(&home->unseen);
	update_release(&home->update);
}

const char *homecoming_target(const struct homecoming *home)
{
	return home->own.branch ?: "HEAD";
}

bool homecoming_keeps(const struct homecoming *home, const struct ref *ref)
{
	const struct oid before = refs_find(&home->base, ref->name);

	return (skip_prefix(ref->name, BRANCHES) || skip_prefix(ref->name, "refs/tags/")) &&
	       !oid_equal(&ref->id, &before);
}

bool homecoming_keeps_stash(const struct homecoming *home, const struct oid *stash)
{
	list_each (before, &home->base.stashes)
		if (oid_equal(before, stash))
			return false;
	return true;
}

static int read_format(const struct landing *landing, struct repository_format *format)
{
	AUTO(buffer) text = { 0 };
	struct version config;
	int r = view_find(&landing->survey.own, ".git/config", &config)
			?: version_read(&config, CONFIG_MAX_SIZE, &text);

	*format = parse_format(buffer_text(&text));
	return r;
}

/* A repository that the agent made has no config of the user's, so it gets the least that works. */
static int pin_config(struct homecoming *home, const struct landing *landing, struct error *err)
{
	int pin = layer_open(landing->project, landing->pin, err);
	struct repository_format made;
	AUTO_FREE char *text = NULL;
	int r = pin < 0 ? pin : read_format(landing, &made);

	if (r >= 0) {
		text = format("[core]\n\trepositoryformatversion = 1\n[extensions]\n%s%s",
			      made.hash == HASH_SHA256 ? "\tobjectformat = sha256\n" : "",
			      made.reftable ? "\trefstorage = reftable\n" : "");
		home->merger.hash = made.hash;
		r = layer_put(pin, ".git/config", text, strlen(text));
	}
	return r < 0 ? fail(err, -r, "cannot read the new repository's config") : 0;
}

static int find_source(struct homecoming *home, const struct landing *landing, struct error *err)
{
	struct version head = { .mode = S_IFREG };

	home->source = (struct source){
		.session = landing->work->session,
		.module = home->module,
		.pinned = &landing->pinned,
		.own = &landing->tree.own,
	};
	if (landing->tree.kind == TREE_PROJECT)
		view_find(&landing->survey.base, ".git/HEAD", &head);
	if (head.mode)
		home->source.base = &landing->tree.base;
	return landing->tree.kind == TREE_PROJECT ? pin_config(home, landing, err) : 0;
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

	git_set(&home->merger.git, "GIT_DIR", home->scratch);
	home->project.branch = home->own.branch ? xstrdup(home->own.branch) : NULL;
	return git_run(&nowhere, GIT_IO(0), err, "init", "--bare", "--template=", "--object-format",
		       home->merger.hash == HASH_SHA256 ? "sha256" : "sha1", home->scratch);
}

static int open_host(struct homecoming *home, const struct landing *landing, struct error *err)
{
	AUTO_FREE char *scratch = layer_path(landing->project, landing->scratch);
	AUTO_FREE char *entry = NULL;
	struct stat st;

	home->path = path_join(landing->project->path, home->module->work_tree);
	home->scratch = format("%s/%s", scratch, hash_text(home->module->work_tree).hex);
	home->repository = repository_at(home->path);
	home->merger.git = (struct git){ .dir = home->path, .scratch = true };
	home->merger.files = &landing->work->trees.at[0].base;
	home->merger.work_tree = home->module->work_tree;
	home->merger.submodules = &landing->aliases;
	strings_adopt(&home->merger.git.env, format("GIT_INDEX_FILE=%s/index", home->scratch));
	if (home->repository)
		return borrow_from_project(home, landing, err);
	entry = path_join(home->path, ".git");
	if (landing->tree.kind == TREE_PROJECT && lstat(entry, &st) < 0)
		return stand_in_for_project(home, err);
	return refuse(err, ENOENT, "'%s' is not a git repository now", quote(home->path));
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
	range_include(&range, &home->own.head);
	range_include(&range, &home->base.head);
	range_include(&range, &home->from);
	include_kept(home, &range);
	range_exclude_all(&range, &home->known);
	return r < 0 ? r : source_pack(&home->source, &range, pack, err) ?:
			   quarantine_pack(&home->merger.git, pack, err);
}

/* The pack came from the sandbox, and may leave out what it likes. */
static int check_complete(const struct homecoming *home, struct error *err)
{
	AUTO(buffer) range = { 0 };

	range_include(&range, &home->own.head);
	include_kept(home, &range);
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
		range_exclude_all(&line, &home->known);
	r = revisions_read(&home->line, &home->merger.git, &line, err);
	if (r >= 0 && home->config.signs)
		r = mark_published(home, &line, err);
	include_kept(home, &aside);
	if (r < 0 || !aside.len)
		return r;
	range_exclude(&aside, &home->own.head);
	range_exclude_all(&aside, &home->known);
	return revisions_read(&home->aside, &home->merger.git, &aside, err);
}

int homecoming_read(struct homecoming *home, struct landing *landing, struct error *err)
{
	int r = find_source(home, landing, err)
			?: source_refs(&home->source, &home->base, &home->own, err);

	if (r < 0)
		return r;
	if (!home->own.branch && oid_is_null(&home->own.head))
		return refuse(err, EINVAL, "its HEAD leads nowhere");
	if (!home->source.base && home->own.branch)
		home->base.branch = xstrdup(home->own.branch);
	if (home->own.branch || !home->base.branch)
		home->from = refs_find(&home->base, homecoming_target(home));
	if (open_host(home, landing, err) < 0 || fetch_objects(home, err) < 0 ||
	    read_commits(home, err) < 0)
		return error_result(err);
	return check_complete(home, err) ?: homecoming_compare(home, landing, err);
}
