/*
 * Forks. Both sides of one add the layer at which they parted to their note "forks", and at
 * least one of them has that layer in its stack.
 */
#include "session/ops/checkpoint.h"

#include "session/merge/text.h"
#include "session/util/text.h"

#define FORKS_NOTE "forks"

void forks_forget(struct session *session)
{
	session_set_note(session, FORKS_NOTE, NULL);
}

static void note_parting(struct session *session, const struct tree *project)
{
	AUTO(strings) partings = { 0 };

	strings_extend(&partings, session_note(session, FORKS_NOTE));
	strings_add(&partings, project->own.at[0].text);
	session_set_note(session, FORKS_NOTE, &partings);
}

int fork_session(struct session *session, const char *name, struct error *err)
{
	AUTO(session) fork = { 0 };
	const struct tree *project;
	int r = session_create(&fork, session->project, name, err)
			?: snapshot_take(session, &fork.now, err);

	if (r < 0)
		return r;
	strings_extend(&fork.command, &session->command);
	fork.direct = session->direct;
	fork.torn = session->torn;
	project = session_tree(&fork, "project");
	if (project) {
		note_parting(session, project);
		note_parting(&fork, project);
	}
	list_each (tree, &fork.now.trees)
		if (stack_grow(fork.project, &tree->own, err) < 0)
			return error_result(err);
	/* The layers that they share must be sealed before a second session has them. */
	return session_save(session, DURABLE, err) ?: session_save(&fork, VOLATILE, err);
}

static bool stack_from(const struct tree *tree, const char *top, struct stack *stack)
{
	list_each (layer, &tree->own)
		if (stack->len || streq(layer->text, top))
			*list_push(stack) = *layer;
	return stack->len;
}

/* The project as both had it when they last were one. */
static bool common_stack(const struct session *a, const struct session *b, struct stack *stack)
{
	list_each_reverse (parting, session_note(a, FORKS_NOTE))
		if (strings_contain(session_note(b, FORKS_NOTE), *parting))
			return stack_from(session_tree(a, "project"), *parting, stack) ||
			       stack_from(session_tree(b, "project"), *parting, stack);
	return false;
}

/*
 * Whether a version was made from the shared one. If the shared change merges in anew, it was not.
 */
static bool builds_on(const struct version *version, const struct change *shared)
{
	AUTO(error) unknown = { 0 };

	if (version_same_content(version, &shared->new) > 0)
		return true;
	return version_same_content(version, &shared->old) == 0 &&
	       text_lacks_change(version, &shared->old, &shared->new, &unknown) == 0;
}

/* Where the fork's merge base has moved on by a commit of its own, it must not go back. */
static bool lands_now(const struct tree_changes *landing, const struct selection *selection,
		      const struct view *fork, const struct change *shared)
{
	const struct change *change = changes_find(&landing->changes, shared->path);
	struct version forks;

	return change && selection_has(selection, change) && change->old.mode == shared->old.mode &&
	       version_same_content(&change->old, &shared->old) > 0 &&
	       builds_on(&change->new, shared) && view_find(fork, shared->path, &forks) == 0 &&
	       builds_on(&forks, shared);
}

static int accept_for(struct session *fork, const struct tree_changes *landing,
		      const struct selection *selection, const struct stack *common,
		      struct journal *journal, struct error *err)
{
	struct stack *base = &session_tree(fork, "project")->base;
	AUTO(changes) shared = { 0 };
	AUTO(view) old = { 0 };
	AUTO(view) new = { 0 };
	AUTO(view) own = { 0 };
	AUTO(selection) landed = { 0 };
	int r = stack_view(fork->project, base, &old, err) ?: stack_view(fork->project, common, &new, err) ?: stack_view(fork->project, &session_tree(fork, "project")->own, &own, err) ?:
		changes_between(&shared, &old, &new, err);

	list_each (change, &shared)
		selection_set(&landed, &shared, change,
			      lands_now(landing, selection, &own, change));
	if (r < 0 || !selection_has_any(&landed, &shared))
		return r;
	selection_complete(&landed, &shared);
	r = changes_push_layer(&shared, &landed, KEEP_TIMES, fork->project, base, err);
	if (r < 0)
		return r;
	stack_push(&journal->entry.stacked, base->at[0]);
	return journal_save_session(journal, fork, err);
}

int forks_accept(const struct changeset *changeset, const struct selection *selection,
		 struct journal *journal, struct error *err)
{
	const struct session *session = changeset->session;
	AUTO(strings) names = { 0 };
	int r = session_note(session, FORKS_NOTE)->len
			? session_names(changeset->project, &names, err)
			: 0;

	for (size_t i = 0; r >= 0 && i < names.len; i++) {
		AUTO(session) other = { 0 };
		AUTO(error) damaged = { 0 };
		AUTO(stack) common = { 0 };

		if (!streq(names.at[i], session->name) &&
		    session_open(&other, changeset->project, names.at[i], &damaged) == 0 &&
		    session_tree(&other, "project") && common_stack(session, &other, &common))
			r = accept_for(&other, &changeset->trees.at[0], selection, &common, journal,
				       err);
	}
	return r;
}
