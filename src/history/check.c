/* Working out the new commits, refs and index entries, and stopping where there can be none. */
#include "history/import.h"
#include "session/git/locks.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define PATHS_SHOWN 20

static void add_paths(struct buffer *out, const char *dir, const struct strings *paths)
{
	for (size_t i = 0; i < paths->len && i < PATHS_SHOWN; i++) {
		AUTO_FREE char *path = path_join(dir, paths->at[i]);

		buffer_format(out, "\n  %s", quote(path));
	}
	if (paths->len > PATHS_SHOWN)
		buffer_format(out, "\n  and %zu more", paths->len - PATHS_SHOWN);
}

/* Appends a path of the project as a word that names it from where the user stands. */
static void add_path_word(struct buffer *out, const struct history_import *importer,
			  const char *path)
{
	AUTO_FREE char *whole = path_join(importer->project->path, path);
	AUTO_FREE char *cwd = getcwd(NULL, 0);
	const char *relative = cwd ? path_within(whole, cwd) : NULL;

	if (!relative || *relative == '-')
		buffer_add_shell_word(out, whole);
	else
		buffer_add_shell_word(out, *relative ? relative : ".");
}

static bool has_ordinary_changes(const struct history_import *importer)
{
	list_each (change, importer->changes)
		if (change->class == CHANGE_ORDINARY)
			return true;
	return false;
}

int offer_files_with(const struct history_import *importer, const char *command, struct error *err)
{
	AUTO(buffer) project = { 0 };
	AUTO_FREE char *first = NULL;

	if (!has_ordinary_changes(importer))
		return error_result(err);
	first = take(&err->hint);
	add_path_word(&project, importer, "");
	return hint(err, "%s%s'%s -- %s' applies only the files", first ?: "", first ? "; " : "",
		    command, project.data);
}

int history_import_offer_files(const struct history_import *importer, struct error *err)
{
	AUTO_FREE char *command = format("session commit %s", importer->changeset->session->name);

	return offer_files_with(importer, command, err);
}

static int offer_to_allow(const struct history_import *importer, const struct strings *paths,
			  struct error *err)
{
	AUTO(buffer) options = { 0 };

	list_each (path, paths) {
		buffer_add_text(&options, " --allow ");
		add_path_word(&options, importer, *path);
	}
	return hint(err, "'session commit %s%s' approves %s", importer->changeset->session->name,
		    options.data, paths->len == 1 ? "it" : "them");
}

static int stop_stuck(const struct repo_import *import, const struct history_import *importer,
		      const struct replay *replay, struct error *err)
{
	AUTO_FREE char *subject = revision_subject(replay->stuck);
	AUTO(buffer) paths = { 0 };

	add_paths(&paths, import->repo->work_tree, &replay->conflicts);
	stop(err, "commit %.10s (%.72s) conflicts with new commits on '%s'%s",
	     replay->stuck->id.hex, quote(subject), branch_name(import->own.branch), paths.data);
	error_add_hint(err, "'session sync %s' lets the agent resolve it",
		       importer->changeset->session->name);
	return history_import_offer_files(importer, err);
}

static int find_tip(struct repo_import *import, struct history_import *importer, bool sign,
		    struct error *err)
{
	AUTO(replay)
	replay = {
		.merger = &import->merger,
		.line = &import->branch_commits,
		.from = import->from,
		.onto = import->onto,
		.in_place = import->branch_action == BRANCH_FORWARD,
		.sign = sign,
	};
	int r = replay_run(&replay, &import->own.head, err);

	if (r < 0 || replay.stuck)
		return r < 0 ? r : stop_stuck(import, importer, &replay, err);
	r = repo_import_avoid_purged(import, importer, sign, &replay.tip, err);
	if (r < 0)
		return r;
	if (oid_is_null(&replay.tip))
		replay.tip = import->onto;
	/* Whatever shape the agent gave its history, the user's branch only ever gains commits. */
	r = is_ancestor(&import->merger.git, &import->onto, &replay.tip, err);
	if (r == 0) {
		stop(err, "the session's commits do not lead on from '%s'",
		     branch_name(import->own.branch));
		return history_import_offer_files(importer, err);
	}
	import->tip = replay.tip;
	return r < 0 ? r : 0;
}

/* Whether a path of `a` is one of `b`, or lies below one. */
static bool reaches(const struct deltas *a, const struct deltas *b)
{
	list_each (delta, a) {
		AUTO_FREE char *path = xstrdup(delta->path);

		for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
			*end = '\0';
			if (deltas_find(b, path))
				return true;
		}
	}
	return false;
}

/* The index is a third side: what the user has staged stays staged, on top of the new commits. */
static int merge_staged(struct repo_import *import, const struct deltas *staged, struct error *err)
{
	AUTO(deltas) changes = take(&import->update.entries);
	struct three_trees trees = { .changes = &changes };
	const struct aliases none = { 0 };
	struct merger merger = import->merger;
	AUTO(strings) conflicts = { 0 };
	AUTO(buffer) paths = { 0 };
	int r;

	merger.submodules = &none;
	r = tree_of(&merger, &import->onto, &trees.base, err) ?:
	    tree_of(&merger, &import->tip, &trees.theirs, err) ?:
	    tree_edit(&merger, &trees.base, staged, &trees.ours, err) ?:
	    trees_merge(&merger, &trees, &import->index_tree, &conflicts, err);
	if (r < 0 || !conflicts.len)
		return r < 0 ? r
			     : diff_trees(&merger.git, merger.hash, &trees.ours,
					  &import->index_tree, &import->update.entries, err);
	add_paths(&paths, import->repo->work_tree, &conflicts);
	stop(err, "the session's commits conflict with what you have staged%s", paths.data);
	return hint(err, "commit or unstage that first");
}

static int plan_index(struct repo_import *import, struct error *err)
{
	const struct oid head =
		oid_is_null(&import->onto) ? empty_tree(import->merger.hash) : import->onto;
	struct deltas *entries = &import->update.entries;
	const struct git project = { .dir = import->path };
	AUTO(deltas) staged = { 0 };
	int r = diff_trees(&import->merger.git, import->merger.hash, &import->onto, &import->tip,
			   entries, err);

	if (!import->repository)
		return r;
	import->update.checkout = xstrdup(repo_import_target(import));
	if (r >= 0)
		r = diff_index(&project, head.hex, &staged, err);
	if (r < 0 || !(reaches(&staged, entries) || reaches(entries, &staged)))
		return r;
	list_each (delta, &staged)
		if (delta->unmerged)
			return stop(err, "'%s' has a conflict of git's that you have not resolved",
				    quote(delta->path));
	return merge_staged(import, &staged, err);
}

/* An earlier session of the same name may have left refs, and those too only ever gain commits. */
int repo_import_keep(struct repo_import *import, const struct history_import *importer,
		     const char *name, const struct oid *commit, char **kept, struct error *err)
{
	const char *session = importer->changeset->session->name;
	struct oid id = *commit;
	int r = repo_import_avoid_purged(import, importer, false, &id, err);

	if (r < 0 || oid_is_null(&id))
		return r;
	for (unsigned int number = 1; number < 1000; number++) {
		AUTO_FREE char *ref =
			number == 1 ? format("refs/sessions/%s/%s", session, name)
				    : format("refs/sessions/%s.%u/%s", session, number, name);
		const struct oid old = refs_find(&import->project, ref);

		r = oid_is_null(&old) ? !refs_clash(&import->project, ref) : oid_equal(&old, &id);
		if (!r && !oid_is_null(&old) && !skip_prefix(name, "tags/"))
			r = is_ancestor(&import->merger.git, &old, &id, err);
		if (r > 0) {
			update_move(&import->update, ref, &old, &id);
			*kept = take(&ref);
		}
		if (r)
			return r < 0 ? r : 0;
	}
	stop(err, "there is no free name below 'refs/sessions/%s'", session);
	return hint(err, "'git for-each-ref refs/sessions' lists what earlier sessions left");
}

int repo_import_plan(struct repo_import *import, struct history_import *importer, bool sign,
		     struct error *err)
{
	int r = 0;

	update_release(&import->update);
	import->index_tree = (struct oid){ 0 };
	import->update = (struct update){
		.work_tree = xstrdup(import->repo->work_tree),
		.hash = import->merger.hash,
		.creates = !import->repository,
		.sparse = import->config.sparse,
	};
	if (!import->repository)
		import->update.checkout = xstrdup(repo_import_target(import));
	if (import->branch_action > BRANCH_REPLAY)
		return 0;
	if (sign || oid_is_null(&import->tip))
		r = find_tip(import, importer, sign, err);
	aliases_add_line(&importer->aliases, &import->branch_commits);
	if (r < 0 || oid_equal(&import->tip, &import->onto))
		return r;
	update_move(&import->update, repo_import_target(import), &import->onto, &import->tip);
	return import->keeps_out ? 0 : plan_index(import, err);
}

int history_import_require_readable(const struct history_import *importer, struct error *err)
{
	const char *name = importer->changeset->session->name;

	if (importer->unfinished) {
		stop(err, "the session is in the middle of %s", importer->unfinished);
		return hint(err, "finish or abort it inside, with 'session run -n %s'", name);
	}
	if (!importer->problem)
		return 0;
	stop(err, "the session's git history cannot be read: %s", importer->problem);
	return history_import_offer_files(importer, err);
}

static bool is_approved(const struct history_import *importer, const struct strings *allowed,
			const char *path)
{
	const struct change *change = changes_find(importer->changes, path);
	AUTO_FREE char *whole = path_join(importer->project->path, path);

	for (size_t i = 0; allowed && i < allowed->len; i++)
		if (path_within(whole, allowed->at[i]))
			return true;
	return change && change->class == CHANGE_HELD && selection_has(importer->selection, change);
}

static int check_held(const struct history *history, const struct strings *allowed,
		      struct error *err)
{
	AUTO(strings) waiting = { 0 };
	AUTO(buffer) paths = { 0 };

	list_each (path, &history->held)
		if (!is_approved(history->importer, allowed, *path))
			strings_add(&waiting, *path);
	if (!waiting.len)
		return 0;
	add_paths(&paths, "", &waiting);
	stop(err, "the session's git commits have %zu held path%s%s", waiting.len,
	     plural(waiting.len), paths.data);
	/* What the user has approved already must be named again. */
	offer_to_allow(history->importer, &history->held, err);
	return history_import_offer_files(history->importer, err);
}

/* A new repository is made in its work tree, which the project must have or get. */
static int check_new(const struct repo_import *import, const struct history_import *importer,
		     struct error *err)
{
	const struct change *change = changes_find(importer->changes, import->repo->work_tree);
	AUTO(strings) held = { 0 };
	AUTO(buffer) path = { 0 };
	struct stat st;

	if ((change && selection_has(importer->selection, change)) ||
	    (lstat(import->path, &st) == 0 && S_ISDIR(st.st_mode)))
		return 0;
	stop(err, "the session has made a repository in '%s', which %s",
	     quote(import->repo->work_tree), change ? "is held" : "the project has lost");
	strings_add(&held, import->repo->work_tree);
	if (change)
		return offer_to_allow(importer, &held, err);
	add_path_word(&path, importer, import->repo->work_tree);
	return hint(err, "'mkdir -p %s' gives it a place", path.data);
}

static int check_project(const struct repo_import *import, const struct history_import *importer,
			 struct error *err)
{
	AUTO(strings) refs = { 0 };
	const char *unfinished;

	if (!import->repository)
		return check_new(import, importer, err);
	unfinished = unfinished_on_host(import->repository->git_dir);
	if (unfinished) {
		stop(err, "'%s' is in the middle of %s", quote(import->path), unfinished);
		return hint(err, "finish or abort it first");
	}
	strings_add(&refs, repo_import_target(import));
	return locks_await(import->repository, &refs, err);
}

int history_check(struct history *history, const struct strings *allowed, struct error *err)
{
	struct history_import *importer = history->importer;
	int r;

	if (!importer)
		return 0;
	strings_release(&history->report);
	strings_release(&history->hints);
	describe_left_behind(history);
	if (history_is_empty(history))
		return 0;

	r = history_import_require_readable(importer, err);
	if (r < 0)
		return r;
	r = check_held(history, allowed, err);
	if (r < 0)
		return r;
	list_each (import, &importer->repos) {
		r = check_project(import, importer, err);
		if (r < 0)
			return r;
		r = repo_import_plan(import, importer, false, err);
		if (r < 0)
			return r;
	}
	return 0;
}
