#include "merge/planner.h"

#include "session/fs/racy.h"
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

/* Whether an edit from `old` to `new` can change nothing but permissions. */
static bool is_same_entry(const struct version *old, const struct version *new)
{
	if (S_ISDIR(old->mode))
		return S_ISDIR(new->mode);
	return S_ISREG(old->mode) && S_ISREG(new->mode) && old->root == new->root &&
	       old->inode == new->inode;
}

struct edit *planner_edit(struct planner *planner, const char *path, const struct version *old,
			  const struct version *new, struct change *cause)
{
	struct edit *edit = planner_find_edit(planner, path);

	if (edit) {
		edit->change.old = *old;
		edit->change.new = *new;
	} else {
		edit = xcalloc(1, sizeof(*edit));
		edit->change = change_make(path, old, new);
		if (!tsearch(edit, &planner->edits, change_compare))
			out_of_memory();
	}
	edit->change.class = cause->class;
	edit->change.same_content = is_same_entry(old, new);
	edit->change.old.path = edit->change.path;
	edit->cause = cause;
	edit->cancelled = false;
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

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

struct conflict *planner_find_conflict(const struct planner *planner, const char *path)
{
	if (!tfind(path, &planner->conflicted, compare_strings))
		return NULL;
	list_each_reverse (conflict, &planner->plan->conflicts)
		if (streq(conflict->path, path))
			return conflict;
	return NULL;
}

enum strategy planner_conflict(struct planner *planner, const char *path, const char *reason,
			       const struct conflict *sides)
{
	enum strategy strategy = planner->options->strategy;
	const struct change *change = sides->change;
	struct conflict *conflict;

	/* An agent's records are no reason to stop. Both are kept. */
	if (change->class == CHANGE_STATE || change->class == CHANGE_APPEND)
		return STRATEGY_MARKERS;
	/* No agent should be handed markers in thousands of object files. */
	if (planner->options->for_sync && change->class == CHANGE_IGNORED && change->ignored_dir) {
		strings_adopt(&planner->plan->yielded, xstrndup(change->path, change->ignored_dir));
		return STRATEGY_PROJECT;
	}
	/* A later pass may meet the same path again. */
	conflict = planner_find_conflict(planner, path);
	if (!conflict) {
		conflict = list_push(&planner->plan->conflicts);
		*conflict = *sides;
		conflict->path = xstrdup(path);
		conflict->reason = xstrdup(reason);
		if (!tsearch(conflict->path, &planner->conflicted, compare_strings))
			out_of_memory();
	} else if (sides->keeps_project && !conflict->keeps_project) {
		conflict->keeps_project = true;
		free(conflict->reason);
		conflict->reason = xstrdup(reason);
	}
	return strategy == STRATEGY_SESSION && conflict->keeps_project ? STRATEGY_STOP : strategy;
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

int planner_set_aside(struct planner *planner, const char *path, const struct version *version,
		      struct change *cause, struct error *err)
{
	const char *aside;
	int r = planner_aside(planner, path, &aside, err);

	if (r < 0)
		return r;
	planner_edit(planner, aside, &(struct version){ 0 }, version, cause);
	return 0;
}

int planner_preserve(struct planner *planner, struct version *version, struct error *err)
{
	if (planner->options->dry_run || layer_id(planner->changeset->project, version->root))
		return 0;
	return changeset_store_copy(planner->changeset, version, err);
}

bool planner_parents_fit(const struct planner *planner, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);
	const struct edit *edit = planner_find_edit(planner, parent);
	struct version there;

	if (!*parent)
		return true;
	if (view_find(planner->target, parent, &there) < 0)
		return false;
	if (!there.mode)
		return planner_parents_fit(planner, parent);
	return S_ISDIR(there.mode) || (edit && !edit->cancelled && !has_content(&edit->change.new));
}

bool planner_predates(const struct planner *planner, const struct version *version)
{
	const struct session *session = planner->changeset->session;

	return session && planner->plan->is_live && version->ctime < session->now.synced;
}

/* The frozen layers are those that the merge base shares with the session. */
static bool is_base_lost(const struct planner *planner, const struct version *base)
{
	const struct session *session = planner->changeset->session;

	list_each (layer, &planner->tree->own)
		if (*layer == base->root)
			return session && version_changed_since_freeze(base, session->now.synced);
	return false;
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
			       .done = !selection_has(planner->selection, change) };
	if (item->done)
		return 0;
	r = view_find(planner->target, change->path, &item->target);
	if (r >= 0 && planner->options->forecast &&
	    version_looks_frozen(&item->target, &item->base,
				 planner->changeset->session->now.synced)) {
		r = 1;
	} else if (r >= 0 && !change->same_content) {
		if (!S_ISDIR(item->target.mode))
			ctime_outwait(item->target.ctime);
		r = version_same_content(&item->base, &item->target);
	}
	if (r < 0 && !tree_absent(r))
		return fail(err, -r, "cannot read '%s' in the project", quote(change->path));
	item->base_lost = is_base_lost(planner, &item->base);
	item->untouched = r > 0 && !item->base_lost;
	return 0;
}

static void free_edit(void *pointer)
{
	struct edit *edit = pointer;

	free(edit->change.path);
	free(edit);
}

static void keep_path(UNUSED void *path)
{
}

static void planner_release(struct planner *planner)
{
	planner_forget_repositories(planner);
	changes_release(&planner->target_changes);
	tdestroy(planner->conflicted, keep_path);
	tdestroy(planner->edits, free_edit);
	free(planner->items);
}

static int compare_conflicts(const void *a, const void *b)
{
	return path_compare(((const struct conflict *)a)->path, ((const struct conflict *)b)->path);
}

/* If the session renamed a to b, and the project's own b wins, then a must not be removed. */
static int cancel_lost_renames(struct planner *planner, UNUSED struct error *err)
{
	if (planner->options->strategy != STRATEGY_PROJECT)
		return 0;
	list_each (change, &planner->tree->changes) {
		struct edit *arrival, *removal;
		bool lost;

		if (!change->renamed || !change->new.mode)
			continue;
		arrival = planner_find_edit(planner, change->path);
		removal = planner_find_edit(planner, change->renamed->path);
		if (arrival && !arrival->cancelled && !arrival->change.same_content)
			lost = !planner_parents_fit(planner, change->path);
		else
			lost = planner_find_conflict(planner, change->path);
		if (removal && lost)
			removal->cancelled = true;
	}
	return 0;
}

static void publish_edits(struct planner *planner)
{
	AUTO(edits) edits = planner_edits(planner);

	list_each (edit, &edits) {
		struct change *change = &(*edit)->change;

		if (!(*edit)->cancelled && (change->old.mode || change->new.mode) &&
		    (!change->same_content || change->old.mode != change->new.mode))
			*list_push(&planner->plan->edits) = take(change);
	}
}

static int stop_on_unseen(const struct planner *planner, struct error *err)
{
	AUTO(buffer) lines = { 0 };

	list_each (conflict, &planner->plan->conflicts)
		if (conflict->keeps_project)
			buffer_format(&lines, "\n  %s%s  %s", quote(planner->tree->prefix),
				      quote(conflict->path), conflict->reason);
	if (!lines.len)
		return 0;
	stop(err, "'--prefer session' would destroy what the session never saw%s", lines.data);
	return hint(err, "'session commit %s --markers' keeps both sides",
		    planner->changeset->session->name);
}

int plan_onto(struct plan *plan, struct changeset *changeset, struct tree_changes *tree,
	      const struct selection *selection, const struct view *target,
	      const struct plan_options *options, struct error *err)
{
	static int (*const passes[])(struct planner *, struct error *) = {
		planner_follow_renames,	    planner_read_rules,	     planner_merge_items,
		planner_follow_directories, planner_guard_databases, cancel_lost_renames,
		planner_fit_directories,
	};
	size_t count = tree->changes.len;
	AUTO(planner)
	planner = { plan,
		    changeset,
		    tree,
		    target,
		    options,
		    selection,
		    .items = xcalloc(count, sizeof(struct item)) };
	int r = parallel_for(count, look_at_target, &planner, err);

	if (r < 0)
		return r;
	for (size_t i = 0; i < ARRAY_SIZE(passes); i++) {
		r = passes[i](&planner, err);
		if (r < 0)
			return r;
	}
	if (!options->forecast)
		publish_edits(&planner);
	list_sort(&plan->conflicts, compare_conflicts);
	strings_sort(&plan->merged);
	strings_sort(&plan->yielded);
	return options->strategy == STRATEGY_SESSION ? stop_on_unseen(&planner, err) : 0;
}

int plan_commit(struct plan *plan, struct changeset *changeset, struct tree_changes *tree,
		const struct selection *selection, const struct plan_options *options,
		struct error *err)
{
	const char *source = tree->tree->source;
	int root = or_errno(open(source, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	const struct view live = { .at = &plan->root, .len = root >= 0 };

	/* An agent's directory need not exist yet, and is made when there is something for it. */
	if (root < 0 && (root != -ENOENT || tree->tree->kind == TREE_PROJECT))
		return fail(err, -root, "cannot open '%s'", quote(source));
	plan->root = root < 0 ? -1 : root;
	plan->is_live = root >= 0;
	plan->unmerged = options->strategy == STRATEGY_MARKERS && tree->tree->kind == TREE_PROJECT;
	return plan_onto(plan, changeset, tree, selection, &live, options, err);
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
	if (plan->is_live)
		close(plan->root);
	*plan = (struct plan){ 0 };
}
