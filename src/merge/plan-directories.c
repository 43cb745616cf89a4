/* Paths are merged one by one. This makes the results fit together as a tree. */
#include "merge/planner.h"

#include "session/merge/classify.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static const struct version nothing;

static bool is_removed(const struct planner *planner, const char *path)
{
	const struct edit *edit = planner_find_edit(planner, path);

	return edit && !edit->cancelled && !edit->change.new.mode;
}

/* The paths in a directory of the target that the plan does not remove. */
static int find_survivors(const struct planner *planner, const char *dir, struct strings *paths,
			  struct error *err)
{
	AUTO(strings) names = { 0 };
	int r = view_list(planner->target, dir, &names);

	if (r < 0)
		return fail(err, -r, "cannot list '%s' in the project", quote(dir));
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(dir, *name);

		if (!is_removed(planner, path))
			strings_adopt(paths, take(&path));
	}
	return 0;
}

/* What survives in a directory that the session removed. */
struct leftovers {
	struct strings paths;
	char *kept; /* the first that must stay, where the search ended; or NULL */
};

static void leftovers_release(struct leftovers *leftovers)
{
	strings_release(&leftovers->paths);
	free(leftovers->kept);
}

static bool is_cache(const struct planner *planner, const struct version *version)
{
	struct classifier *classifier = planner->tree->classifier;

	return planner_has_classifier(planner) &&
	       classifier_is_cache(classifier, version->path, S_ISDIR(version->mode)) &&
	       !classifier_overlooks(classifier, version->path, false);
}

/* Caches need not stay. Nor need empty directories, if the session has a file for their place. */
static int find_leftovers(struct planner *planner, const char *dir, bool replaced,
			  struct leftovers *leftovers, struct error *err)
{
	AUTO(strings) paths = { 0 };
	int r = find_survivors(planner, dir, &paths, err);

	if (r < 0)
		return r;
	for (size_t i = 0; !leftovers->kept && i < paths.len; i++) {
		size_t before = leftovers->paths.len;
		struct version there;

		r = planner_look(planner, paths.at[i], &there, err);
		if (r < 0)
			return r;
		if (S_ISDIR(there.mode))
			r = find_leftovers(planner, paths.at[i], replaced, leftovers, err);
		if (r < 0 || leftovers->kept)
			break;
		if (leftovers->paths.len > before || (replaced && S_ISDIR(there.mode)) ||
		    is_cache(planner, &there))
			strings_add(&leftovers->paths, paths.at[i]);
		else
			leftovers->kept = xstrdup(paths.at[i]);
	}
	return r;
}

static int keep_directory(struct planner *planner, struct edit *edit, const char *kept,
			  struct error *err)
{
	struct change *change = &edit->change;
	const struct conflict sides = { .change = edit->cause,
					.target = change->old,
					.keeps_project = true };
	AUTO_FREE char *reason = NULL;

	edit->cancelled = true;
	if (!change->new.mode)
		return 0;
	reason = format(
		"is no directory in the session, but holds other files in the project, such as '%s'",
		quote(kept));
	if (planner_conflict(planner, change->path, reason, &sides) != STRATEGY_MARKERS)
		return 0;
	return planner_set_aside(planner, change->path, &change->new, edit->cause, err);
}

/* What the user has put in a directory since is not the session's to remove. */
static int fit_removal(struct planner *planner, struct edit *edit, struct error *err)
{
	AUTO(leftovers) leftovers = { 0 };
	int r = find_leftovers(planner, edit->change.path, edit->change.new.mode, &leftovers, err);

	if (r < 0)
		return r;
	if (leftovers.kept)
		return keep_directory(planner, edit, leftovers.kept, err);
	list_each (path, &leftovers.paths) {
		struct version there;

		r = planner_look(planner, *path, &there, err);
		if (r < 0)
			return r;
		planner_edit(planner, *path, &there, &nothing, edit->cause);
	}
	return 0;
}

/* The last path that was in the way of a new entry, and where such entries go instead. */
struct obstacle {
	const char *path, *aside;
};

static int make_directory(struct planner *planner, const char *path, const struct version *there,
			  struct change *cause, struct error *err)
{
	struct version model;
	int r = view_find(&planner->tree->own, path, &model);

	if (r < 0)
		return fail(err, -r, "cannot read '%s'", quote(path));
	model = (struct version){ .mode = S_ISDIR(model.mode) ? model.mode & (S_IFMT | ACCESSPERMS)
							      : S_IFDIR | 0755 };
	planner_edit(planner, path, there, &model, cause);
	return 0;
}

static int meet_obstacle(struct planner *planner, const struct version *there, struct change *cause,
			 struct obstacle *obstacle, struct error *err)
{
	const char *reason = S_ISLNK(there->mode)
				     ? "a symlink in the project, a directory in the session"
				     : "a file in the project, a directory in the session";
	const struct conflict sides = { .change = cause,
					.target = *there,
					.keeps_project = S_ISREG(there->mode) };
	enum strategy strategy = planner_conflict(planner, there->path, reason, &sides);
	int r;

	if (strategy == STRATEGY_SESSION)
		return make_directory(planner, there->path, there, cause, err);
	*obstacle = (struct obstacle){ .path = there->path };
	if (strategy != STRATEGY_MARKERS)
		return 0;
	r = planner_aside(planner, there->path, &obstacle->aside, err);
	if (r < 0)
		return r;
	return make_directory(planner, obstacle->aside, &nothing, cause, err);
}

/* Makes sure that the parents of `path` will be directories, or else sets the obstacle. */
static int fit_parents(struct planner *planner, const char *path, struct change *cause,
		       struct obstacle *obstacle, struct error *err)
{
	AUTO_FREE char *parent = path_parent(path);
	struct edit *edit = planner_find_edit(planner, parent);
	struct version there;
	int r;

	if (!*parent || (edit && !edit->cancelled && S_ISDIR(edit->change.new.mode)))
		return 0;
	r = planner_look(planner, parent, &there, err);
	if (r < 0 || S_ISDIR(there.mode))
		return r;
	r = fit_parents(planner, parent, cause, obstacle, err);
	if (r < 0 || (obstacle->path && path_within(path, obstacle->path)))
		return r;
	if (there.mode && !is_removed(planner, parent))
		return meet_obstacle(planner, &there, cause, obstacle, err);
	return make_directory(planner, parent, &there, cause, err);
}

static int fit_addition(struct planner *planner, struct edit *edit, struct obstacle *obstacle,
			struct error *err)
{
	struct change *change = &edit->change;
	AUTO_FREE char *moved = NULL;
	int r = 0;

	if (!obstacle->path || !path_within(change->path, obstacle->path))
		r = fit_parents(planner, change->path, edit->cause, obstacle, err);
	if (r < 0 || !obstacle->path || !path_within(change->path, obstacle->path))
		return r;
	edit->cancelled = true;
	if (!obstacle->aside)
		return 0;
	moved = path_join(obstacle->aside, path_within(change->path, obstacle->path));
	planner_edit(planner, moved, &nothing, &change->new, edit->cause);
	return fit_parents(planner, moved, edit->cause, &(struct obstacle){ 0 }, err);
}

int planner_fit_directories(struct planner *planner, struct error *err)
{
	AUTO(edits) edits = planner_edits(planner);
	struct obstacle obstacle = { 0 };
	const char *fitted = "";
	int r = 0;

	for (size_t i = edits.len; i--;) {
		const struct change *change = &edits.at[i]->change;

		if (!S_ISDIR(change->old.mode) || S_ISDIR(change->new.mode))
			continue;
		r = fit_removal(planner, edits.at[i], err);
		if (r < 0)
			return r;
	}
	for (size_t i = 0; i < edits.len; i++) {
		struct change *change = &edits.at[i]->change;

		if (edits.at[i]->cancelled || change->old.mode || !change->new.mode ||
		    same_parent(change->path, fitted))
			continue;
		r = fit_addition(planner, edits.at[i], &obstacle, err);
		if (r < 0)
			return r;
		if (!edits.at[i]->cancelled)
			fitted = change->path;
	}
	return r;
}
