/* An edit follows a rename, and a deletion conflicts with one, whichever side made which. */
#include "merge/planner.h"

#include "session/diff/rename.h"
#include "session/merge/classify.h"
#include "session/util/text.h"

static struct item *item_of(const struct planner *planner, const struct change *change)
{
	return &planner->items[change - planner->tree->changes.at];
}

static void compare_with_base(struct item *item)
{
	item->untouched = !item->base_lost && version_same_content(&item->base, &item->target) > 0;
}

static void follow_session(struct planner *planner, struct item *from, struct item *to)
{
	enum strategy strategy;

	if (from->untouched && !((from->target.mode ^ from->base.mode) & ACCESSPERMS))
		return;
	if (!from->target.mode && to->target.mode) {
		to->base = from->base;
		to->base_lost = from->base_lost;
		compare_with_base(to);
	} else if (!from->target.mode && !to->change->resolution) {
		const struct conflict sides = { .change = to->change,
						.target = to->target,
						.base = from->base,
						.session = to->change->new };

		strategy = planner_conflict(
			planner, to->path,
			"renamed in the session, and gone from its old place in the project",
			&sides);
		to->done = strategy == STRATEGY_STOP || strategy == STRATEGY_PROJECT;
	} else if (!to->target.mode && S_ISREG(from->target.mode) && S_ISREG(from->base.mode)) {
		to->base = from->base;
		to->base_lost = from->base_lost;
		to->target = from->target;
		to->untouched = from->untouched;
		to->moves = from->done = true;
		strings_add(&planner->plan->merged, to->path);
	}
}

/* The session changed or deleted a file that the target no longer has there. */
static bool is_orphan(const struct item *item)
{
	const struct change *change = item->change;

	if (item->done || item->target.mode || change->class == CHANGE_IGNORED)
		return false;
	if (!change->new.mode)
		return has_content(&item->base) && !change->renamed;
	return S_ISREG(item->base.mode) && S_ISREG(change->new.mode);
}

bool planner_has_classifier(const struct planner *planner)
{
	return planner->tree->classifier && planner->tree->tree->kind == TREE_PROJECT;
}

static bool skip_path(const char *path, bool is_dir, void *context)
{
	const struct planner *planner = context;

	return classifier_overlooks(planner->tree->classifier, path, is_dir);
}

static int collect(const char *path, const struct version *old, const struct version *new,
		   void *context)
{
	struct planner *planner = context;

	if (!(old->mode && new->mode) && has_content(old->mode ? old : new))
		changes_add(&planner->target_changes, path, old, new);
	return 0;
}

int planner_scan_target(struct planner *planner, struct error *err)
{
	const struct view_visitor visitor = { skip_path, collect, planner };
	int r;

	if (planner->scanned)
		return 0;
	planner->scanned = true;
	r = view_compare(&planner->tree->base, planner->target, &visitor, err);
	if (r < 0)
		return r;
	return renames_find(&planner->target_changes, err);
}

static int follow_target(struct planner *planner, struct item *item, struct error *err)
{
	struct classifier *classifier = planner->tree->classifier;
	bool deletes = !item->change->new.mode;
	const struct change *gone;
	const char *path;
	int r = planner_scan_target(planner, err);

	if (r < 0)
		return r;
	gone = changes_find(&planner->target_changes, item->path);
	path = gone && gone->renamed ? gone->renamed->path : NULL;
	if (!path || changes_find(&planner->tree->changes, path))
		return 0;
	/* To git, a file that was moved to an ignored name is deleted too. */
	if (deletes ? classifier_ignores(classifier, path)
		    : !classifier_lets_follow(classifier, path))
		return 0;
	r = planner_look(planner, path, &item->target, err);
	if (r < 0)
		return r;
	item->path = item->target.path;
	if (!deletes) {
		compare_with_base(item);
		strings_add(&planner->plan->merged, item->change->path);
	}
	return 0;
}

int planner_follow_renames(struct planner *planner, struct error *err)
{
	const struct changes *changes = &planner->tree->changes;
	int r = 0;

	list_each (change, changes)
		if (change->renamed && selection_has(planner->selection, change) &&
		    change->new.mode &&selection_has(planner->selection, change->renamed))
			follow_session(planner, item_of(planner, change->renamed),
				       item_of(planner, change));
	for (size_t i = 0; i < changes->len; i++) {
		if (!is_orphan(&planner->items[i]) || !planner_has_classifier(planner))
			continue;
		r = follow_target(planner, &planner->items[i], err);
		if (r < 0)
			return r;
	}
	return 0;
}
