#include "session/merge/planner.h"

#include "session/tree/racy.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <search.h>

struct edit *planner_find_edit(const struct planner *planner, const char *path)
{
	const struct change key = { .path = (char *)path };
	struct edit **found = tfind(&key, &planner->edits, change_compare);

	return found ? *found : NULL;
}

struct edit *planner_edit(struct planner *planner, const char *path, const struct version *old,
			  const struct version *new, struct change *cause)
{
	struct edit *edit = planner_find_edit(planner, path);

	if (!edit) {
		edit = xcalloc(1, sizeof(*edit));
		edit->change.path = xstrdup(path);
		if (!tsearch(edit, &planner->edits, change_compare))
			out_of_memory();
	}
	edit->change = (struct change){
		.path = edit->change.path,
		.old = *old,
		.new = *new,
		.class = cause->class,
		.same_content = S_ISDIR(old->mode) ? S_ISDIR(new->mode)
						   : S_ISREG(old->mode) && S_ISREG(new->mode) &&
							     old->root == new->root &&
							     old->inode == new->inode,
		.selected = true,
	};
	edit->change.old.path = edit->change.path;
	edit->cause = cause;
	return edit;
}

static void gather_edit(const void *node, VISIT visit, void *context)
{
	if (visit == postorder || visit == leaf)
		*list_push((struct edits *)context) = *(struct edit *const *)node;
}

struct edits planner_edits(const struct planner *planner)
{
	struct edits edits = { 0 };

	twalk_r(planner->edits, gather_edit, &edits);
	return edits;
}

void edits_release(struct edits *edits)
{
	free(edits->at);
}

static bool has_conflict(const struct plan *plan, const char *path)
{
	list_each_reverse (conflict, &plan->conflicts)
		if (streq(conflict->path, path))
			return true;
	return false;
}

enum resolution planner_conflict(struct planner *planner, const char *path, struct change *change,
				 const struct version *target, const char *reason)
{
	enum resolution resolution = planner->options->resolution;

	/* An agent's records are no reason to stop. Both are kept. */
	if (change->class == CHANGE_STATE || change->class == CHANGE_APPEND)
		return RESOLVE_MARKERS;
	/* No agent should be handed markers in thousands of object files. */
	if (planner->options->for_sync && change->class == CHANGE_IGNORED && change->ignored_dir) {
		strings_adopt(&planner->plan->yielded, xstrndup(change->path, change->ignored_dir));
		return RESOLVE_PROJECT;
	}
	/* A clash of a file with a directory is met again when the directories are fitted. */
	if ((S_ISDIR(target->mode) || !streq(path, change->path)) &&
	    has_conflict(planner->plan, path))
		return resolution;
	*list_push(&planner->plan->conflicts) = (struct conflict){
		.path = xstrdup(path),
		.reason = xstrdup(reason),
		.change = change,
		.target = *target,
	};
	return resolution;
}

int planner_look(struct planner *planner, const char *path, struct version *version,
		 struct error *err)
{
	struct strings *names = &planner->plan->names;
	int r;

	strings_add(names, path);
	r = view_find(planner->target, names->at[names->len - 1], version);
	if (r < 0)
		return fail(err, -r, "cannot read '%s' in the project", quote(path));
	ctime_outwait(version->ctime);
	return 0;
}

int planner_aside(struct planner *planner, const char *path, const char **aside, struct error *err)
{
	/* Leaves room for the suffix in the longest name. */
	int stem = (int)(path_name(path) - path + strnlen(path_name(path), 230));

	for (int number = 1;; number++) {
		AUTO_FREE char *name = number == 1
					       ? format("%.*s" ASIDE_SUFFIX, stem, path)
					       : format("%.*s~%d" ASIDE_SUFFIX, stem, path, number);
		struct version there;
		int r = planner_look(planner, name, &there, err);

		*aside = there.path;
		if (r < 0 || (!there.mode && !planner_find_edit(planner, name) &&
			      !changes_find(&planner->tree->changes, name)))
			return r;
	}
}

/* A commit compares content: going by times, it would lose a file that only looks the same. */
static int look_at_target(size_t index, void *context, struct error *err)
{
	const struct planner *planner = context;
	struct change *change = &planner->tree->changes.at[index];
	struct item *item = &planner->items[index];
	int r;

	*item = (struct item){ .change = change,
			       .path = change->path,
			       .base = change->old,
			       .done = !change->selected };
	if (item->done)
		return 0;
	r = view_find(planner->target, change->path, &item->target);
	if (r >= 0 && planner->options->forecast &&
	    version_looks_frozen(&item->target, &item->base, planner->work->session->now.synced)) {
		r = 1;
	} else if (r >= 0 && !change->same_content) {
		if (!S_ISDIR(item->target.mode))
			ctime_outwait(item->target.ctime);
		r = version_same_content(&item->base, &item->target);
	}
	if (r < 0 && !tree_absent(r))
		return fail(err, -r, "cannot read '%s' in the project", quote(change->path));
	item->untouched = r > 0;
	/* An edit in place changed the base along with the project. */
	if (change->linked && item->target.inode == item->base.inode &&
	    item->target.mtime > planner->work->session->now.synced)
		item->untouched = false;
	return 0;
}

static void free_edit(void *pointer)
{
	struct edit *edit = pointer;

	free(edit->change.path);
	free(edit);
}

static void planner_release(struct planner *planner)
{
	tdestroy(planner->edits, free_edit);
	free(planner->items);
}

static int compare_conflicts(const void *a, const void *b)
{
	return path_compare(((const struct conflict *)a)->path, ((const struct conflict *)b)->path);
}

/* A file whose new name goes to the project's keeps its old one. */
static void cancel_lost_renames(const struct planner *planner)
{
	list_each (conflict, &planner->plan->conflicts) {
		const struct change *change = conflict->change;
		struct edit *arrival, *removal;

		if (!change->renamed || !change->new.mode)
			continue;
		arrival = planner_find_edit(planner, change->path);
		removal = planner_find_edit(planner, change->renamed->path);
		if (removal && (!arrival || arrival->change.same_content))
			removal->change.selected = false;
	}
}

static void publish_edits(struct planner *planner)
{
	AUTO(edits) edits = planner_edits(planner);

	list_each (edit, &edits) {
		struct change *change = &(*edit)->change;

		if (change->selected && (change->old.mode || change->new.mode) &&
		    (!change->same_content || change->old.mode != change->new.mode))
			*list_push(&planner->plan->edits) = take(change);
	}
}

int plan_onto(struct plan *plan, struct work *work, struct tree_work *tree,
	      const struct view *target, const struct plan_options *options, struct error *err)
{
	size_t count = tree->changes.len;
	AUTO(planner)
	planner = {
		plan, work, tree, target, options, .items = xcalloc(count, sizeof(struct item))
	};
	int r = parallel_for(count, look_at_target, &planner, err)
			?: planner_follow_renames(&planner, err);

	for (size_t i = 0; r >= 0 && i < count; i++)
		if (!planner.items[i].done)
			r = planner_merge_item(&planner, &planner.items[i], err);
	if (options->resolution == RESOLVE_PROJECT)
		cancel_lost_renames(&planner);
	if (r >= 0)
		r = planner_fit_directories(&planner, err);
	if (r >= 0 && !options->forecast)
		publish_edits(&planner);
	list_sort(&plan->conflicts, compare_conflicts);
	strings_sort(&plan->merged);
	strings_sort(&plan->yielded);
	return r;
}

int plan_commit(struct plan *plan, struct work *work, struct tree_work *tree,
		const struct plan_options *options, struct error *err)
{
	const char *source = tree->tree->source;
	int root = or_errno(open(source, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	const struct view live = { .at = &plan->root, .len = root >= 0 };

	/* An agent's directory need not exist yet, and is made when there is something for it. */
	if (root < 0 && (root != -ENOENT || tree->tree->kind == TREE_PROJECT))
		return fail(err, -root, "cannot open '%s'", quote(source));
	plan->root = root < 0 ? 0 : root;
	return plan_onto(plan, work, tree, &live, options, err);
}

void plan_release(struct plan *plan)
{
	changes_release(&plan->edits);
	list_each (conflict, &plan->conflicts) {
		free(conflict->path);
		free(conflict->reason);
	}
	free(plan->conflicts.at);
	strings_release(&plan->merged);
	strings_release(&plan->yielded);
	strings_release(&plan->names);
	if (plan->root > 0)
		close(plan->root);
	*plan = (struct plan){ 0 };
}
