/*
 * A file that one side adds to a directory which the other side renamed. The rules are those of
 * git's "ort" strategy, so that the files agree with the commits that are replayed beside them:
 *
 * - A directory was renamed if no file is left in it. It went where most of its renamed files did.
 * - That matters only if the other side added a file directly to it, or to a renamed one above it.
 * - merge.directoryRenames says whether the file follows, stays, or follows as a conflict.
 */
#include "merge/planner.h"

#include "session/merge/classify.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static const struct version nothing;

struct directory_rename {
	char *old, *new;
	struct change *witness; /* one of the renamed files */
	bool split;		/* as many files went to another directory */
	bool matters;
};

/* What one side did. */
struct side {
	bool is_session;
	LIST(struct directory_rename) renames; /* sorted by their old paths */
	struct strings added;		       /* files that may lie in the other side's renames */
};

static void side_release(struct side *side)
{
	list_each (rename, &side->renames) {
		free(rename->old);
		free(rename->new);
	}
	free(side->renames.at);
	strings_release(&side->added);
}

/* Lists the files below `dir` that git would see, until there are `limit`. */
static void list_files(const struct planner *planner, const struct view *view, const char *dir,
		       size_t limit, struct strings *files)
{
	struct classifier *classifier = planner->tree->classifier;
	AUTO(strings) names = { 0 };

	view_list(view, dir, &names);
	for (size_t i = 0; i < names.len && files->len < limit; i++) {
		AUTO_FREE char *path = path_join(dir, names.at[i]);
		struct version version;

		if (view_find(view, path, &version) < 0 ||
		    classifier_overlooks(classifier, path, S_ISDIR(version.mode)))
			continue;
		if (S_ISDIR(version.mode))
			list_files(planner, view, path, limit, files);
		else if (has_content(&version) && !classifier_ignores(classifier, path))
			strings_adopt(files, take(&path));
	}
}

static bool has_files(const struct planner *planner, const struct view *view, const char *dir)
{
	AUTO(strings) files = { 0 };

	list_files(planner, view, dir, 1, &files);
	return files.len;
}

static int compare_old_paths(const void *a, const void *b)
{
	return path_compare(((const struct directory_rename *)a)->old,
			    ((const struct directory_rename *)b)->old);
}

static int compare_votes(const void *a, const void *b)
{
	return compare_old_paths(a, b)
		       ?: strcmp(((const struct directory_rename *)a)->new,
				 ((const struct directory_rename *)b)->new);
}

/* The move of "a/b/f" to "c/b/f" is a vote that "a/b" became "c/b", and that "a" became "c". */
static void vote(struct side *votes, const char *from, const char *to, struct change *witness)
{
	AUTO_FREE char *old = path_parent(from);
	AUTO_FREE char *new = path_parent(to);

	if (!*old || streq(old, new))
		return;
	if (*new &&streq(path_name(old), path_name(new)))
		vote(votes, old, new, witness);
	*list_push(&votes->renames) = (struct directory_rename){ take(&old), take(&new), witness };
}

/* Counts the sorted votes for one directory, which start at `first`, and returns their end. */
static struct directory_rename *elect(struct directory_rename *first, struct directory_rename *end,
				      struct directory_rename *winner)
{
	struct directory_rename *start = first, *next;
	ptrdiff_t most = 0;

	for (; start < end && streq(start->old, first->old); start = next) {
		for (next = start; next < end && compare_votes(start, next) == 0;)
			next++;
		if (next - start == most)
			winner->split = true;
		if (next - start > most) {
			most = next - start;
			*winner = *start;
		}
	}
	return start;
}

static void find_renames(const struct planner *planner, struct side *side,
			 const struct changes *changes, const struct view *view)
{
	AUTO(side) votes = { 0 };

	list_each (change, changes)
		if (change->renamed && change->new.mode &&
		    (selection_has(planner->selection, change) || !side->is_session))
			vote(&votes, change->renamed->path, change->path, change);
	list_sort(&votes.renames, compare_votes);
	for (size_t i = 0; i < votes.renames.len;) {
		struct directory_rename *all = votes.renames.at, winner = all[i];

		i = elect(all + i, all + votes.renames.len, &winner) - all;
		if (has_files(planner, view, winner.old))
			continue;
		winner.old = xstrdup(winner.old);
		winner.new = xstrdup(winner.new);
		*list_push(&side->renames) = winner;
	}
}

static struct directory_rename *find_rename(const struct side *side, const char *dir)
{
	return list_search(&side->renames, &(struct directory_rename){ .old = (char *)dir },
			   compare_old_paths);
}

/* The innermost rename that matters above `path`, or NULL. */
static struct directory_rename *rename_above(const struct side *side, const char *path)
{
	AUTO_FREE char *dir = path_parent(path);
	struct directory_rename *rename = find_rename(side, dir);

	if (!*dir || (rename && rename->matters))
		return rename;
	return rename_above(side, dir);
}

static void list_sessions_additions(const struct planner *planner, struct strings *added)
{
	list_each (change, &planner->tree->changes)
		if (selection_has(planner->selection, change) && !change->old.mode &&
		    has_content(&change->new) &&
		    (change->class == CHANGE_ORDINARY || change->class == CHANGE_HELD))
			strings_add(added, change->path);
}

/* Whether one of the files is directly in a directory that the target has emptied. */
static bool any_lost_directory(const struct planner *planner, const struct strings *added)
{
	const struct tree_changes *tree = planner->tree;
	AUTO(strings) dirs = { 0 };

	list_each (path, added)
		strings_adopt(&dirs, path_parent(*path));
	strings_sort(&dirs);
	list_each (dir, &dirs) {
		const struct change *change = changes_find(&tree->changes, *dir);

		if (**dir && (!change || S_ISDIR(change->old.mode)) &&
		    !has_files(planner, planner->target, *dir) &&
		    has_files(planner, &tree->base, *dir))
			return true;
	}
	return false;
}

static void list_targets_additions(const struct planner *planner, const struct side *session,
				   struct strings *added)
{
	AUTO(strings) files = { 0 };
	const char *listed = NULL;

	list_each (rename, &session->renames) {
		if (listed && path_within(rename->old, listed))
			continue;
		listed = rename->old;
		list_files(planner, planner->target, listed, SIZE_MAX, &files);
	}
	list_each (path, &files) {
		struct version base, now;

		if (view_find(&planner->tree->base, *path, &base) == 0 && !has_content(&base) &&
		    view_find(planner->target, *path, &now) == 0 &&
		    !planner_predates(planner, &now))
			strings_add(added, *path);
	}
}

/* One added file, on its way to the directory's new name. */
struct move {
	const struct side *renamer;
	const struct directory_rename *rename;
	struct change *cause;
	struct version from, to; /* what the target has at both paths */
	struct version file;
	const char *obstacle; /* why it cannot go there, or NULL */
	bool arrived;	      /* the same file is there already */
};

static int look_at_destination(struct planner *planner, struct move *move, struct error *err)
{
	AUTO_FREE char *path =
		path_join(move->rename->new, path_within(move->from.path, move->rename->old));
	const struct edit *edit = planner_find_edit(planner, path);
	const struct version *there = edit && !edit->cancelled ? &edit->change.new : &move->to;
	int r = planner_look(planner, path, &move->to, err);

	if (r < 0)
		return r;
	move->arrived = there->mode && version_same_content(there, &move->file) > 0;
	if (move->rename->split)
		move->obstacle = "to several places";
	else if (!classifier_lets_follow(planner->tree->classifier, path))
		move->obstacle = "to where it would be held";
	else if (!move->arrived && (there->mode || !planner_parents_fit(planner, path)))
		move->obstacle = "to where its name is taken";
	return 0;
}

/* Returns whether the file is to follow. The side that renamed the directory would have it so. */
static bool report_conflict(struct planner *planner, const struct move *move)
{
	const bool by_session = move->renamer->is_session;
	const char *adder = by_session ? "project" : "session";
	const char *renamer = by_session ? "session" : "project";
	const struct conflict sides = {
		.change = move->cause,
		.target = by_session ? move->file : nothing,
		.session = by_session ? nothing : move->file,
	};
	AUTO_FREE char *reason = NULL;
	enum strategy strategy;

	if (move->obstacle) {
		reason = format("added in the %s, but the %s renamed '%s' %s", adder, renamer,
				quote(move->rename->old), move->obstacle);
		planner_conflict(planner, move->from.path, reason, &sides);
		return false;
	}
	reason = format("added in the %s as '%s', in a directory that the %s renamed", adder,
			quote(move->from.path), renamer);
	strategy = planner_conflict(planner, move->to.path, reason, &sides);
	/* What replaces the directory must not push out a file that the session never saw. */
	if (strategy == STRATEGY_SESSION)
		return by_session && !(S_ISDIR(move->cause->old.mode) && move->cause->new.mode);
	return strategy == STRATEGY_MARKERS || (strategy == STRATEGY_PROJECT && !by_session);
}

/* The directories that were made for the file go too, unless fitting finds them still needed. */
static int leave_directories(struct planner *planner, const struct move *move, const char *path,
			     struct error *err)
{
	AUTO_FREE char *dir = path_parent(path);
	struct edit *edit = planner_find_edit(planner, dir);
	struct version there;

	if (streq(dir, move->rename->old))
		return 0;
	if (edit && !edit->change.old.mode) {
		edit->cancelled = true;
	} else if (!edit && move->renamer->is_session) {
		int r = planner_look(planner, dir, &there, err);

		if (r < 0)
			return r;
		planner_edit(planner, dir, &there, &nothing, move->cause);
	}
	return leave_directories(planner, move, dir, err);
}

static int carry_out(struct planner *planner, struct move *move, struct error *err)
{
	int r = planner_preserve(planner, &move->file, err);

	if (r < 0)
		return r;
	planner_edit(planner, move->from.path, &move->from, &nothing, move->cause);
	if (!move->renamer->is_session)
		strings_add(&planner->plan->merged, move->cause->path);
	if (!move->arrived)
		planner_edit(planner, move->to.path, &move->to, &move->file, move->cause);
	return leave_directories(planner, move, move->from.path, err);
}

static bool is_to_follow(struct planner *planner, const struct move *move,
			 enum directory_renames policy)
{
	const struct resolution *resolution = move->cause->resolution;

	/* In a review, to take the session's side is to put the file where the session would. */
	if (resolution)
		return !move->obstacle && move->renamer->is_session &&
		       resolution->result.inode != resolution->target.inode;
	if (move->obstacle || policy == DIRECTORY_RENAMES_CONFLICT)
		return report_conflict(planner, move);
	return true;
}

static int follow(struct planner *planner, struct move *move, const char *path, struct error *err)
{
	const struct edit *edit = planner_find_edit(planner, path);
	const struct merge_repository *repository;
	enum directory_renames policy;
	int r = planner_repository(planner, path, &repository, err);

	if (r < 0)
		return r;
	policy = repository ? repository->config.directory_renames : DIRECTORY_RENAMES_CONFLICT;
	if (policy == DIRECTORY_RENAMES_IGNORE || planner_find_conflict(planner, path))
		return 0;
	r = planner_look(planner, path, &move->from, err);
	if (r < 0)
		return r;
	move->file = edit ? edit->change.new : move->from;
	if (move->renamer->is_session)
		move->cause = changes_find(&planner->tree->changes, move->rename->old)
				      ?: move->rename->witness;
	else if (edit)
		move->cause = edit->cause;
	if (!move->cause || !has_content(&move->file))
		return 0;
	r = look_at_destination(planner, move, err);
	if (r < 0)
		return r;
	return is_to_follow(planner, move, policy) ? carry_out(planner, move, err) : 0;
}

static int follow_side(struct planner *planner, struct side *renamer, const struct side *adder,
		       struct error *err)
{
	if (!renamer->renames.len)
		return 0;
	list_each (path, &adder->added) {
		AUTO_FREE char *dir = path_parent(*path);
		struct directory_rename *rename = find_rename(renamer, dir);

		if (rename)
			rename->matters = true;
	}
	list_each (rename, &renamer->renames)
		rename->matters |= rename_above(renamer, rename->old) != NULL;
	list_each (path, &adder->added) {
		struct move move = { renamer, rename_above(renamer, *path) };

		/* A file does not follow into a directory that its own side renamed away. */
		if (move.rename && (move.rename->split || !find_rename(adder, move.rename->new)) &&
		    follow(planner, &move, *path, err) < 0)
			return error_result(err);
	}
	return 0;
}

int planner_follow_directories(struct planner *planner, struct error *err)
{
	AUTO(side) session = { .is_session = true }, target = { 0 };
	int r;

	if (!planner_has_classifier(planner))
		return 0;
	find_renames(planner, &session, &planner->tree->changes, &planner->tree->own);
	list_targets_additions(planner, &session, &target.added);
	list_sessions_additions(planner, &session.added);
	if (target.added.len || any_lost_directory(planner, &session.added)) {
		r = planner_scan_target(planner, err);
		if (r < 0)
			return r;
		find_renames(planner, &target, &planner->target_changes, planner->target);
	}
	r = follow_side(planner, &target, &session, err);
	if (r < 0)
		return r;
	return follow_side(planner, &session, &target, err);
}
