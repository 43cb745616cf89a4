/* Merging one path: its type, its permissions and its content. */
#include "session/merge/planner.h"

#include "session/merge/append.h"
#include "session/merge/text.h"
#include "session/util/quote.h"
#include "session/util/text.h"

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
	if (!item->moves) {
		planner_edit(planner, item->path, &item->target, &result, item->change);
		return 0;
	}
	/* The target's own file is about to go, and undo must still be able to read it. */
	if (!planner->options->dry_run && !layer_id(planner->work->project, result.root)) {
		int r = work_store_copy(planner->work, &result, err);

		if (r < 0)
			return r;
	}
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
		r = work_store(planner->work, &result, bytes->data, bytes->len, err);
	return r < 0 ? r : place(planner, item, result, err);
}

static int keep_both(struct planner *planner, const struct item *item, struct error *err)
{
	const struct version *session = &item->change->new;
	const char *path = item->path;
	int r = 0;

	/* What a directory holds is moved aside when the directories are fitted. */
	if (!session->mode || S_ISDIR(session->mode))
		return 0;
	/* A sync sets aside even what clashes with a deletion, so that a commit can tell. */
	if ((item->target.mode || planner->options->for_sync) && !item->moves)
		r = planner_aside(planner, item->path, &path, err);
	if (r >= 0)
		planner_edit(planner, path, &nothing, session, item->change);
	return r;
}

static int conflict(struct planner *planner, const struct item *item, const char *reason,
		    struct error *err)
{
	switch (planner_conflict(planner, item->path, item->change, &item->target, reason)) {
	case RESOLVE_SESSION:
		return place(planner, item, item->change->new, err);
	case RESOLVE_MARKERS:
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
	else if (!session->mode)
		reason = xstrdup("changed in the project, deleted in the session");
	else if (!same_type(target, session))
		reason = format("%s in the project, %s in the session", kind_of(target),
				kind_of(session));
	else if (S_ISLNK(target->mode))
		reason = xstrdup("a symlink that both point elsewhere");
	else
		reason = xstrdup(item->change->linked ? "a package's file that both changed"
						      : "both put a different file in its place");
	return conflict(planner, item, reason, err);
}

static int conflict_of_lines(struct planner *planner, const struct item *item,
			     const struct text_merge *merge, struct error *err)
{
	size_t known = planner->plan->conflicts.len;
	AUTO_FREE char *reason = NULL;
	enum resolution resolution;

	if (!item->base.mode)
		reason = xstrdup("both added it, with different content");
	else if (merge->first_line >= merge->last_line)
		reason = format("both changed line %zu", merge->first_line);
	else
		reason = format("both changed lines %zu-%zu", merge->first_line, merge->last_line);
	resolution = planner_conflict(planner, item->path, item->change, &item->target, reason);
	if (planner->plan->conflicts.len == known)
		return resolution == RESOLVE_MARKERS ? keep_both(planner, item, err) : 0;
	planner->plan->conflicts.at[known].textual = true;
	planner->plan->conflicts.at[known].base = item->base;
	return resolution == RESOLVE_STOP ? 0 : place_bytes(planner, item, &merge->content, err);
}

static int merge_lines(struct planner *planner, const struct item *item, struct error *err)
{
	AUTO(text_merge) merge = { 0 };
	int r = text_merge(&merge, &item->base, &item->target, &item->change->new,
			   planner->options->resolution, err);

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
		return conflict(planner, item, "both changed it, and it is too large to merge",
				err);
	}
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
	const struct settlement *settlement = item->change->settlement;
	const struct version *target = &item->target;

	return settlement && settlement->target.mode == target->mode &&
	       settlement->target.inode == target->inode &&
	       settlement->target.ctime == target->ctime;
}

static int follow_settlement(struct planner *planner, const struct item *item, struct error *err)
{
	const struct settlement *settlement = item->change->settlement;

	if (settlement->result.root == settlement->target.root)
		return 0;
	return place(planner, item, settlement->result, err);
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
	if (S_ISREG(target->mode) && S_ISREG(session->mode) && !item->change->linked &&
	    (S_ISREG(base->mode) || !base->mode))
		return merge_lines(planner, item, err);
	return conflict_of_kinds(planner, item, err);
}

int planner_merge_item(struct planner *planner, struct item *item, struct error *err)
{
	const struct version *base = &item->base, *target = &item->target,
			     *session = &item->change->new;
	bool keeps_content = item->change->same_content ||
			     (item->moves && version_same_content(base, session) > 0);

	if (is_settled(item))
		return follow_settlement(planner, item, err);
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
