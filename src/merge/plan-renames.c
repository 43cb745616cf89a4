/* An edit follows a rename, whichever side made which. */
#include "session/merge/planner.h"

#include "session/merge/classify.h"
#include "session/merge/rename.h"
#include "session/util/text.h"

static struct item *item_of(const struct planner *planner, const struct change *change)
{
	return &planner->items[change - planner->tree->changes.at];
}

static void compare_with_base(struct item *item)
{
	item->untouched = version_same_content(&item->base, &item->target) > 0;
}

static void follow_session(struct planner *planner, struct item *from, struct item *to)
{
	enum resolution resolution;

	if (from->untouched && !((from->target.mode ^ from->base.mode) & ACCESSPERMS))
		return;
	if (!from->target.mode && to->target.mode) {
		to->base = from->base;
		compare_with_base(to);
	} else if (!from->target.mode && !to->change->settlement) {
		resolution = planner_conflict(
			planner, to->path, to->change, &to->target,
			"renamed in the session, and gone from its old place in the project");
		to->done = resolution == RESOLVE_STOP || resolution == RESOLVE_PROJECT;
	} else if (!to->target.mode && S_ISREG(from->target.mode) && S_ISREG(from->base.mode)) {
		to->base = from->base;
		to->target = from->target;
		to->untouched = from->untouched;
		to->moves = from->done = true;
		strings_add(&planner->plan->merged, to->path);
	}
}

/* The session changed a file that the target no longer has there. */
static bool is_orphan(const struct item *item)
{
	return !item->done && !item->target.mode && S_ISREG(item->base.mode) &&
	       S_ISREG(item->change->new.mode) && item->change->class != CHANGE_IGNORED;
}

struct search {
	const struct planner *planner;
	struct changes found;
};

static void search_release(struct search *search)
{
	changes_release(&search->found);
}

static bool skip_path(const char *path, bool is_dir, void *context)
{
	const struct search *search = context;

	return classifier_overlooks(search->planner->tree->classifier, path, is_dir);
}

static int collect(const char *path, const struct version *old, const struct version *new,
		   void *context)
{
	struct search *search = context;
	struct change *change;

	if ((old->mode && new->mode) || !S_ISREG(old->mode | new->mode))
		return 0;
	change = list_push(&search->found);
	*change = (struct change){ .path = xstrdup(path), .old = *old, .new = *new };
	change->old.path = change->new.path = change->path;
	return 0;
}

/* This reads the whole target, but only where the alternative is a conflict. */
static int follow_target(struct planner *planner, struct error *err)
{
	const struct changes *changes = &planner->tree->changes;
	AUTO(search) search = { .planner = planner };
	const struct view_visitor visitor = { skip_path, collect, &search };
	int r = view_compare(&planner->tree->base, planner->target, &visitor, err)
			?: renames_find(&search.found, err);

	for (size_t i = 0; r >= 0 && i < changes->len; i++) {
		struct item *item = &planner->items[i];
		const struct change *gone =
			is_orphan(item) ? changes_find(&search.found, item->path) : NULL;

		if (!gone || !gone->renamed || changes_find(changes, gone->renamed->path) ||
		    !classifier_lets_follow(planner->tree->classifier, gone->renamed->path))
			continue;
		r = planner_look(planner, gone->renamed->path, &item->target, err);
		item->path = item->target.path;
		compare_with_base(item);
		strings_add(&planner->plan->merged, item->change->path);
	}
	return r;
}

int planner_follow_renames(struct planner *planner, struct error *err)
{
	const struct tree_work *tree = planner->tree;
	bool orphans = false;

	list_each (change, &tree->changes) {
		if (change->renamed && change->new.mode && change->selected &&
		    change->renamed->selected)
			follow_session(planner, item_of(planner, change->renamed),
				       item_of(planner, change));
		orphans |= is_orphan(item_of(planner, change));
	}
	return orphans && tree->classifier && tree->tree->kind == TREE_PROJECT
		       ? follow_target(planner, err)
		       : 0;
}
