#include "session/ops/compare.h"

#include "session/merge/classify.h"
#include "session/ops/checkpoint.h"
#include "session/util/text.h"

/* The session's own merge base still decides what git ignores, as it does for a commit. */
static int compare_tree(struct changeset *changeset, const struct stack *old, struct tree *new,
			struct error *err)
{
	struct tree_changes *tree = list_push(&changeset->trees);
	int r = tree_changes_load(tree, changeset->project, new, old, err);

	if (r < 0 || !tree->changes.len)
		return r;
	return classify_differences(tree, changeset->session, changeset->settings, err);
}

static int compare_projects(struct changeset *changeset, const char *old_name,
			    const struct snapshot *old, struct session *new,
			    const struct settings *settings, struct error *err)
{
	const struct tree *from = snapshot_tree(old, "project");
	struct tree *to = session_tree(new, "project");

	*changeset = (struct changeset){
		.project = new->project, .settings = settings, .session = new, .scratch = -1
	};
	if (!from || !to)
		return refuse(err, EINVAL,
			      "'%s' works on the project itself, so it has no files to compare",
			      from ? new->name : old_name);
	return compare_tree(changeset, &from->own, to, err);
}

int compare_sessions(struct changeset *changeset, const struct session *old, struct session *new,
		     const struct settings *settings, struct error *err)
{
	return compare_projects(changeset, old->name, &old->now, new, settings, err);
}

int compare_since(struct changeset *changeset, struct session *session, const char *label,
		  const struct settings *settings, struct error *err)
{
	const struct checkpoint *checkpoint = checkpoint_find(session, label);
	int r;

	if (!checkpoint)
		return checkpoint_refuse_missing(session, label, err);
	r = compare_projects(changeset, session->name, &checkpoint->snapshot, session, settings,
			     err);
	if (r < 0)
		return r;
	list_each (tree, &session->now.trees) {
		const struct tree *then = snapshot_tree(&checkpoint->snapshot, tree->name);

		if (tree->kind != TREE_STATE)
			continue;
		/* A tree that came later began as its merge base. */
		r = compare_tree(changeset, then ? &then->own : &tree->base, tree, err);
		if (r < 0)
			return r;
	}
	return 0;
}

bool have_same_base(const struct snapshot *a, const struct snapshot *b)
{
	return streq(snapshot_tree(a, "project")->base.at[0].text,
		     snapshot_tree(b, "project")->base.at[0].text);
}
