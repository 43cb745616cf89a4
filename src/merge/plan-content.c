/* Merging one path: its type, its permissions and its content. */
#include "merge/planner.h"

#include "merge/append.h"
#include "session/git/driver.h"
#include "session/merge/classify.h"
#include "session/merge/text.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define TOO_LARGE "both changed it, and it is too large to merge"

static const struct version nothing;

static bool same_type(const struct version *a, const struct version *b)
{
	return !((a->mode ^ b->mode) & S_IFMT);
}

/* Each permission bit is the target's, unless the session changed it. */
static struct version with_merged_mode(const struct item *item, const struct version *content)
{
	const struct version *session = &item->change->new;
	mode_t changed = item->base.mode ^ session->mode;
	struct version result = *content;

	if (!same_type(&item->target, session))
		return result;
	result.mode = item->target.mode;
	if (same_type(&item->base, session))
		result.mode = (result.mode & ~changed) | (session->mode & changed);
	if (content != &item->target)
		result.mode &= ~(S_ISUID | S_ISGID);
	return result;
}

static int place(struct planner *planner, const struct item *item, struct version result,
		 struct error *err)
{
	int r;

	if (!item->moves) {
		planner_edit(planner, item->path, &item->target, &result, item->change);
		return 0;
	}
	r = planner_preserve(planner, &result, err);
	if (r < 0)
		return r;
	planner_edit(planner, item->target.path, &item->target, &nothing, item->change);
	planner_edit(planner, item->path, &nothing, &result, item->change);
	return 0;
}

static int place_bytes(struct planner *planner, const struct item *item, const struct buffer *bytes,
		       struct error *err)
{
	struct version result = with_merged_mode(item, &item->change->new);
	AUTO(buffer) present = { 0 };
	int r = 0;

	/* A file that would only be written as it is keeps its time, and wakes no build. */
	if ((size_t)item->target.size == bytes->len && S_ISREG(item->target.mode) &&
	    version_read(&item->target, bytes->len, &present) == 0 && present.len == bytes->len &&
	    memcmp(buffer_text(&present), buffer_text(bytes), bytes->len) == 0)
		return place(planner, item, with_merged_mode(item, &item->target), err);
	if (!planner->options->dry_run)
		r = changeset_store(planner->changeset, &result, bytes->data, bytes->len, err);
	if (r < 0)
		return r;
	return place(planner, item, result, err);
}

static int keep_both(struct planner *planner, const struct item *item, struct error *err)
{
	const struct version *session = &item->change->new;

	/* What a directory holds is moved aside when the directories are fitted. */
	if (!session->mode || S_ISDIR(session->mode))
		return 0;
	/* A sync sets aside even what clashes with a deletion, so that a commit can tell. */
	if ((item->target.mode || planner->options->for_sync) && !item->moves)
		return planner_set_aside(planner, item->path, session, item->change, err);
	planner_edit(planner, item->path, &nothing, session, item->change);
	return 0;
}

/* Whether the target renamed a file that the session deleted. */
static bool deletion_meets_rename(const struct item *item)
{
	return !item->change->new.mode && !streq(item->path, item->change->path);
}

/*
 * Whether the project's file must survive even '--prefer session'. The session may replace a file
 * that it never saw only if both sides added that file after the freeze, and git does not ignore
 * it.
 */
static bool keeps_project(const struct planner *planner, const struct item *item)
{
	const struct change *change = item->change;

	if (deletion_meets_rename(item))
		return !classifier_lets_follow(planner->tree->classifier, item->path);
	if (!S_ISREG(item->target.mode) || has_content(&item->base) || change->rebuildable)
		return false;
	return !S_ISREG(change->new.mode) || planner_predates(planner, &item->target) ||
	       (planner_has_classifier(planner) &&
		classifier_ignores(planner->tree->classifier, item->path));
}

static enum strategy add_conflict(struct planner *planner, const struct item *item,
				  const char *reason, bool textual)
{
	const struct conflict sides = {
		.change = item->change,
		.target = item->target,
		.base = item->base,
		.session = item->change->new,
		.textual = textual,
		.keeps_project = keeps_project(planner, item),
	};

	return planner_conflict(planner, item->path, reason, &sides);
}

static int conflict(struct planner *planner, const struct item *item, const char *reason,
		    struct error *err)
{
	switch (add_conflict(planner, item, reason, false)) {
	case STRATEGY_SESSION:
		return place(planner, item, item->change->new, err);
	case STRATEGY_MARKERS:
		return keep_both(planner, item, err);
	default:
		return 0;
	}
}

static const char *kind_of(const struct version *version)
{
	if (S_ISDIR(version->mode))
		return "a directory";
	if (S_ISLNK(version->mode))
		return "a symlink";
	return S_ISREG(version->mode) ? "a file" : "a special file";
}

static int conflict_of_kinds(struct planner *planner, const struct item *item, struct error *err)
{
	const struct version *target = &item->target, *session = &item->change->new;
	AUTO_FREE char *reason = NULL;

	if (!target->mode)
		reason = xstrdup("deleted in the project, changed in the session");
	else if (deletion_meets_rename(item))
		reason = format("renamed from '%s' in the project, deleted in the session",
				quote(item->change->path));
	else if (!session->mode)
		reason = xstrdup("changed in the project, deleted in the session");
	else if (!same_type(target, session))
		reason = format("%s in the project, %s in the session", kind_of(target),
				kind_of(session));
	else if (S_ISLNK(target->mode))
		reason = xstrdup("a symlink that both point elsewhere");
	else if (item->base_lost)
		reason = xstrdup("a package's file that both changed");
	else
		reason = xstrdup("both put a different file in its place");
	return conflict(planner, item, reason, err);
}

static int conflict_of_lines(struct planner *planner, const struct item *item,
			     const struct text_merge *merge, struct error *err)
{
	size_t known = planner->plan->conflicts.len;
	AUTO_FREE char *reason = NULL;
	enum strategy strategy;

	if (!item->base.mode)
		reason = xstrdup("both added it, with different content");
	else if (merge->first_line >= merge->last_line)
		reason = format("both changed line %zu", merge->first_line);
	else
		reason = format("both changed lines %zu-%zu", merge->first_line, merge->last_line);
	strategy = add_conflict(planner, item, reason, true);
	if (planner->plan->conflicts.len == known)
		return strategy == STRATEGY_MARKERS ? keep_both(planner, item, err) : 0;
	return strategy == STRATEGY_STOP ? 0 : place_bytes(planner, item, &merge->content, err);
}

static int merge_lines(struct planner *planner, const struct item *item, struct error *err)
{
	AUTO(text_merge) merge = { .rule = item->rule };
	int r;

	/* A commit must know a sync's markers again, and shorter ones occur in ordinary text. */
	if (planner->options->for_sync && merge.rule.marker_size < DEFAULT_MARKER_SIZE)
		merge.rule.marker_size = 0;
	r = text_merge(&merge, &item->base, &item->target, &item->change->new,
		       planner->options->strategy, err);
	if (r < 0)
		return wrap(err, "cannot merge '%s'", quote(item->path));
	switch (merge.outcome) {
	case TEXT_CLEAN:
		strings_add(&planner->plan->merged, item->change->path);
		return place_bytes(planner, item, &merge.content, err);
	case TEXT_CONFLICT:
		return conflict_of_lines(planner, item, &merge, err);
	case TEXT_BINARY:
		return conflict(planner, item, "a binary file that both changed", err);
	default:
		return conflict(planner, item, TOO_LARGE, err);
	}
}

static int read_driver_input(const struct item *item, struct driver_merge *merge)
{
	int r = version_read(&item->base, DRIVER_MAX_SIZE, &merge->base);

	if (r < 0)
		return r;
	r = version_read(&item->target, DRIVER_MAX_SIZE, &merge->ours);
	if (r < 0)
		return r;
	return version_read(&item->change->new, DRIVER_MAX_SIZE, &merge->theirs);
}

static int merge_by_driver(struct planner *planner, const struct item *item, struct error *err)
{
	AUTO(driver_merge)
	merge = {
		.project = planner->changeset->project,
		.files = planner->options->for_sync ? planner->target : &planner->tree->base,
		.work_tree = item->repository->work_tree,
		.path = path_within(item->path, item->repository->work_tree),
		.rule = &item->rule,
	};
	int r = read_driver_input(item, &merge);

	if (r == -EFBIG)
		return conflict(planner, item, TOO_LARGE, err);
	if (r < 0)
		return fail(err, -r, "cannot read '%s'", quote(item->path));
	r = driver_merge_run(&merge, err);
	if (r < 0)
		return wrap(err, "cannot merge '%s'", quote(item->path));
	if (r == 0) {
		strings_add(&planner->plan->merged, item->change->path);
		return place_bytes(planner, item, &merge.result, err);
	}
	if (planner->options->strategy != STRATEGY_MARKERS || !merge.result.len)
		return conflict(planner, item, merge.complaint, err);
	/* Its attempt is left in the file, as in git. That may lack the session's side. */
	if (add_conflict(planner, item, merge.complaint, false) != STRATEGY_MARKERS)
		return 0;
	r = place_bytes(planner, item, &merge.result, err);
	if (r < 0)
		return r;
	return planner_set_aside(planner, item->path, &item->change->new, item->change, err);
}

static int merge_content(struct planner *planner, const struct item *item, struct error *err)
{
	if (item->rule.method == MERGE_BINARY)
		return conflict(planner, item, "both changed it, and its attributes forbid a merge",
				err);
	if (item->rule.method != MERGE_DRIVER)
		return merge_lines(planner, item, err);
	if (!driver_keeps_ours(item->rule.driver))
		return merge_by_driver(planner, item, err);
	strings_add(&planner->plan->merged, item->change->path);
	return place(planner, item, with_merged_mode(item, &item->target), err);
}

static int merge_log(struct planner *planner, const struct item *item, struct error *err)
{
	struct version result = with_merged_mode(item, &item->change->new);
	AUTO(buffer) merged = { 0 };
	int r = append_new_lines(&item->base, &item->target, &result, &merged);

	if (r == -EFBIG)
		return conflict(planner, item, "too large to add to", err);
	if (r < 0)
		return fail(err, -r, "cannot add to '%s'", quote(item->path));
	return r ? place_bytes(planner, item, &merged, err) : 0;
}

static bool is_log(const struct item *item)
{
	const struct change *change = item->change;

	if (!S_ISREG(change->new.mode) || (item->target.mode && !S_ISREG(item->target.mode)))
		return false;
	return change->class == CHANGE_APPEND ||
	       (change->class == CHANGE_STATE && !item->untouched &&
		has_suffix(item->path, ".jsonl"));
}

static bool is_settled(const struct item *item)
{
	const struct resolution *resolution = item->change->resolution;
	const struct version *target = &item->target;

	return resolution && resolution->target.mode == target->mode &&
	       resolution->target.inode == target->inode &&
	       resolution->target.ctime == target->ctime;
}

static int follow_resolution(struct planner *planner, const struct item *item, struct error *err)
{
	const struct resolution *resolution = item->change->resolution;

	if (resolution->result.root == resolution->target.root)
		return 0;
	return place(planner, item, resolution->result, err);
}

/* As for git, a directory is no file: one that comes or goes beside a deletion clashes with
 * nothing. */
static bool has_file(const struct version *version)
{
	return version->mode && !S_ISDIR(version->mode);
}

static int merge_both_changed(struct planner *planner, const struct item *item, struct error *err)
{
	const struct version *base = &item->base, *target = &item->target,
			     *session = &item->change->new;
	int same = version_same_content(target, session);

	if (same < 0 && !tree_absent(same))
		return fail(err, -same, "cannot read '%s'", quote(item->path));
	if (same > 0 && S_ISREG(session->mode) && !base->mode &&
	    (target->mode ^ session->mode) & S_IXUSR)
		return conflict(planner, item, "both added it, and only one made it executable",
				err);
	if (same > 0)
		return S_ISLNK(target->mode) && !item->moves
			       ? 0
			       : place(planner, item, with_merged_mode(item, target), err);
	if (!session->mode && has_file(base) != has_file(target))
		return 0;
	if (!target->mode && has_file(base) != has_file(session))
		return place(planner, item, *session, err);
	if (S_ISREG(target->mode) && S_ISREG(session->mode) && !item->base_lost &&
	    (S_ISREG(base->mode) || !base->mode))
		return merge_content(planner, item, err);
	return conflict_of_kinds(planner, item, err);
}

static int merge_item(struct planner *planner, const struct item *item, struct error *err)
{
	const struct version *base = &item->base, *target = &item->target,
			     *session = &item->change->new;
	bool keeps_content = item->change->same_content ||
			     (item->moves && version_same_content(base, session) > 0);

	if (is_settled(item))
		return follow_resolution(planner, item, err);
	if (is_log(item))
		return merge_log(planner, item, err);
	if (keeps_content && same_type(base, target))
		return place(planner, item, with_merged_mode(item, target), err);
	/* An undo has no content for a change of mode. */
	if (keeps_content)
		return S_ISDIR(base->mode) || !session->path
			       ? 0
			       : conflict_of_kinds(planner, item, err);
	if (!item->untouched)
		return merge_both_changed(planner, item, err);
	if (S_ISREG(base->mode) && !S_ISREG(session->mode) && (base->mode ^ target->mode) & S_IXUSR)
		return conflict_of_kinds(planner, item, err);
	return place(planner, item, with_merged_mode(item, session), err);
}

int planner_merge_items(struct planner *planner, struct error *err)
{
	for (size_t i = 0; i < planner->tree->changes.len; i++) {
		const struct item *item = &planner->items[i];
		int r = item->done ? 0 : merge_item(planner, item, err);

		if (r < 0)
			return r;
	}
	return 0;
}
