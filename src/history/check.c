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
static void add_path_word(struct buffer *out, const struct landing *landing, const char *path)
{
	AUTO_FREE char *whole = path_join(landing->project->path, path);
	AUTO_FREE char *cwd = getcwd(NULL, 0);
	const char *relative = cwd ? path_within(whole, cwd) : NULL;

	if (!relative || *relative == '-')
		buffer_add_shell_word(out, whole);
	else
		buffer_add_shell_word(out, *relative ? relative : ".");
}

int landing_offer_files(const struct landing *landing, struct error *err)
{
	AUTO_FREE char *first = take(&err->hint);
	AUTO(buffer) project = { 0 };

	add_path_word(&project, landing, "");
	return hint(err, "%s%s'session commit %s -- %s' applies only the files", first ?: "",
		    first ? "; " : "", landing->changeset->session->name, project.data);
}

static int offer_to_allow(const struct landing *landing, const struct strings *paths,
			  struct error *err)
{
	AUTO(buffer) options = { 0 };

	list_each (path, paths) {
		buffer_add_text(&options, " --allow ");
		add_path_word(&options, landing, *path);
	}
	return hint(err, "'session commit %s%s' approves %s", landing->changeset->session->name,
		    options.data, paths->len == 1 ? "it" : "them");
}

static int stop_stuck(const struct homecoming *home, const struct landing *landing,
		      const struct replay *replay, struct error *err)
{
	AUTO_FREE char *subject = revision_subject(replay->stuck);
	AUTO(buffer) paths = { 0 };

	add_paths(&paths, home->repo->work_tree, &replay->conflicts);
	stop(err, "commit %.10s (%.72s) conflicts with new commits on '%s'%s",
	     replay->stuck->id.hex, quote(subject), branch_name(home->own.branch), paths.data);
	error_add_hint(err, "'session sync %s' lets the agent resolve it",
		       landing->changeset->session->name);
	return landing_offer_files(landing, err);
}

static int find_tip(struct homecoming *home, struct landing *landing, bool sign, struct error *err)
{
	AUTO(replay)
	replay = {
		.merger = &home->merger,
		.line = &home->line,
		.from = home->from,
		.onto = home->onto,
		.in_place = home->course == COURSE_FORWARD,
		.sign = sign,
	};
	int r = replay_run(&replay, &home->own.head, err);

	if (r < 0 || replay.stuck)
		return r < 0 ? r : stop_stuck(home, landing, &replay, err);
	r = homecoming_avoid_purged(home, landing, sign, &replay.tip, err);
	if (r < 0)
		return r;
	if (oid_is_null(&replay.tip))
		replay.tip = home->onto;
	/* Whatever shape the agent gave its history, the user's branch only ever gains commits. */
	r = is_ancestor(&home->merger.git, &home->onto, &replay.tip, err);
	if (r == 0) {
		stop(err, "the session's commits do not lead on from '%s'",
		     branch_name(home->own.branch));
		return landing_offer_files(landing, err);
	}
	home->tip = replay.tip;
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
static int merge_staged(struct homecoming *home, const struct deltas *staged, struct error *err)
{
	AUTO(deltas) changes = take(&home->update.entries);
	struct three_trees trees = { .changes = &changes };
	const struct aliases none = { 0 };
	struct merger merger = home->merger;
	AUTO(strings) conflicts = { 0 };
	AUTO(buffer) paths = { 0 };
	int r;

	merger.submodules = &none;
	r = tree_of(&merger, &home->onto, &trees.base, err) ?:
	    tree_of(&merger, &home->tip, &trees.theirs, err) ?:
	    tree_edit(&merger, &trees.base, staged, &trees.ours, err) ?:
	    trees_merge(&merger, &trees, &home->index_tree, &conflicts, err);
	if (r < 0 || !conflicts.len)
		return r < 0 ? r
			     : diff_trees(&merger.git, merger.hash, &trees.ours, &home->index_tree,
					  &home->update.entries, err);
	add_paths(&paths, home->repo->work_tree, &conflicts);
	stop(err, "the session's commits conflict with what you have staged%s", paths.data);
	return hint(err, "commit or unstage that first");
}

static int plan_index(struct homecoming *home, struct error *err)
{
	const struct oid head =
		oid_is_null(&home->onto) ? empty_tree(home->merger.hash) : home->onto;
	struct deltas *entries = &home->update.entries;
	const struct git project = { .dir = home->path };
	AUTO(deltas) staged = { 0 };
	int r = diff_trees(&home->merger.git, home->merger.hash, &home->onto, &home->tip, entries,
			   err);

	if (!home->repository)
		return r;
	home->update.checkout = xstrdup(homecoming_target(home));
	if (r >= 0)
		r = diff_index(&project, head.hex, &staged, err);
	if (r < 0 || !(reaches(&staged, entries) || reaches(entries, &staged)))
		return r;
	list_each (delta, &staged)
		if (delta->unmerged)
			return stop(err, "'%s' has a conflict of git's that you have not resolved",
				    quote(delta->path));
	return merge_staged(home, &staged, err);
}

/* An earlier session of the same name may have left refs, and those too only ever gain commits. */
int homecoming_keep(struct homecoming *home, const struct landing *landing, const char *name,
		    const struct oid *commit, char **kept, struct error *err)
{
	const char *session = landing->changeset->session->name;
	struct oid id = *commit;
	int r = homecoming_avoid_purged(home, landing, false, &id, err);

	if (r < 0 || oid_is_null(&id))
		return r;
	for (unsigned int number = 1; number < 1000; number++) {
		AUTO_FREE char *ref =
			number == 1 ? format("refs/sessions/%s/%s", session, name)
				    : format("refs/sessions/%s.%u/%s", session, number, name);
		const struct oid old = refs_find(&home->project, ref);

		r = oid_is_null(&old) ? !refs_clash(&home->project, ref) : oid_equal(&old, &id);
		if (!r && !oid_is_null(&old) && !skip_prefix(name, "tags/"))
			r = is_ancestor(&home->merger.git, &old, &id, err);
		if (r > 0) {
			update_move(&home->update, ref, &old, &id);
			*kept = take(&ref);
		}
		if (r)
			return r < 0 ? r : 0;
	}
	stop(err, "there is no free name below 'refs/sessions/%s'", session);
	return hint(err, "'git for-each-ref refs/sessions' lists what earlier sessions left");
}

int homecoming_plan(struct homecoming *home, struct landing *landing, bool sign, struct error *err)
{
	int r = 0;

	update_release(&home->update);
	home->index_tree = (struct oid){ 0 };
	home->update = (struct update){
		.work_tree = xstrdup(home->repo->work_tree),
		.hash = home->merger.hash,
		.creates = !home->repository,
		.sparse = home->config.sparse,
	};
	if (!home->repository)
		home->update.checkout = xstrdup(homecoming_target(home));
	if (home->course > COURSE_REPLAY)
		return 0;
	if (sign || oid_is_null(&home->tip))
		r = find_tip(home, landing, sign, err);
	aliases_add_line(&landing->aliases, &home->line);
	if (r < 0 || oid_equal(&home->tip, &home->onto))
		return r;
	update_move(&home->update, homecoming_target(home), &home->onto, &home->tip);
	return home->keeps_out ? 0 : plan_index(home, err);
}

int landing_require_readable(const struct landing *landing, struct error *err)
{
	const char *name = landing->changeset->session->name;

	if (landing->unfinished) {
		stop(err, "the session is in the middle of %s", landing->unfinished);
		return hint(err, "finish or abort it inside, with 'session run -n %s'", name);
	}
	if (!landing->problem)
		return 0;
	stop(err, "the session's git history cannot be read: %s", landing->problem);
	return landing_offer_files(landing, err);
}

static bool is_approved(const struct landing *landing, const struct strings *allowed,
			const char *path)
{
	const struct change *change = changes_find(&landing->changeset->trees.at[0].changes, path);
	AUTO_FREE char *whole = path_join(landing->project->path, path);

	for (size_t i = 0; allowed && i < allowed->len; i++)
		if (path_within(whole, allowed->at[i]))
			return true;
	return change && change->class == CHANGE_HELD && selection_has(landing->selection, change);
}

static int check_held(const struct history *history, const struct strings *allowed,
		      struct error *err)
{
	AUTO(strings) waiting = { 0 };
	AUTO(buffer) paths = { 0 };

	list_each (path, &history->held)
		if (!is_approved(history->landing, allowed, *path))
			strings_add(&waiting, *path);
	if (!waiting.len)
		return 0;
	add_paths(&paths, "", &waiting);
	stop(err, "the session's git commits have %zu held path%s%s", waiting.len,
	     plural(waiting.len), paths.data);
	/* What the user has approved already must be named again. */
	offer_to_allow(history->landing, &history->held, err);
	return landing_offer_files(history->landing, err);
}

/* A new repository is made in its work tree, which the project must have or get. */
static int check_new(const struct homecoming *home, const struct landing *landing,
		     struct error *err)
{
	const struct change *change =
		changes_find(&landing->changeset->trees.at[0].changes, home->repo->work_tree);
	AUTO(strings) held = { 0 };
	AUTO(buffer) path = { 0 };
	struct stat st;

	if ((change && selection_has(landing->selection, change)) ||
	    (lstat(home->path, &st) == 0 && S_ISDIR(st.st_mode)))
		return 0;
	stop(err, "the session has made a repository in '%s', which %s",
	     quote(home->repo->work_tree), change ? "is held" : "the project has lost");
	strings_add(&held, home->repo->work_tree);
	if (change)
		return offer_to_allow(landing, &held, err);
	add_path_word(&path, landing, home->repo->work_tree);
	return hint(err, "'mkdir -p %s' gives it a place", path.data);
}

static int check_project(const struct homecoming *home, const struct landing *landing,
			 struct error *err)
{
	AUTO(strings) refs = { 0 };
	const char *unfinished;

	if (!home->repository)
		return check_new(home, landing, err);
	unfinished = unfinished_on_host(home->repository->git_dir);
	if (unfinished) {
		stop(err, "'%s' is in the middle of %s", quote(home->path), unfinished);
		return hint(err, "finish or abort it first");
	}
	strings_add(&refs, homecoming_target(home));
	return locks_await(home->repository, &refs, err);
}

int history_check(struct history *history, const struct strings *allowed, struct error *err)
{
	struct landing *landing = history->landing;
	int r;

	if (history_is_empty(history))
		return 0;
	r = landing_require_readable(landing, err) ?: check_held(history, allowed, err);
	for (size_t i = 0; r >= 0 && i < landing->homecomings.len; i++)
		r = check_project(&landing->homecomings.at[i], landing, err)
			    ?: homecoming_plan(&landing->homecomings.at[i], landing, false, err);
	return r;
}
