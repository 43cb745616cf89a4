/*
 * Forks. The fork point is the top layer that a session and its fork shared. Both record it in
 * NOTE_FORKS, and at least one of them still has that layer in its stack.
 */
#include "session/ops/checkpoint.h"

#include "session/merge/text.h"
#include "session/ops/merge-base.h"
#include "session/sandbox/control.h"
#include "session/util/text.h"

void forks_forget(struct session *session)
{
	session_set_note(session, NOTE_FORKS, NULL);
}

static void note_fork_point(struct session *session, const struct tree *project)
{
	AUTO(strings) fork_points = { 0 };

	strings_extend(&fork_points, session_note(session, NOTE_FORKS));
	strings_add(&fork_points, tree_upper(project).text);
	session_set_note(session, NOTE_FORKS, &fork_points);
}

int fork_session(struct session *session, const char *name, struct error *err)
{
	AUTO(session) fork = { 0 };
	AUTO(pause) pause = PAUSE_INIT;
	const struct tree *project;
	int r = sandbox_pause(&pause, session, err);

	if (r < 0)
		return r;
	r = session_create(&fork, session->project, name, err);
	if (r < 0)
		return r;
	r = snapshot_take(session, &fork.now, err);
	if (r < 0)
		return r;
	strings_extend(&fork.command, &session->command);
	fork.direct = session->direct;
	fork.torn = session->torn;
	project = session_tree(&fork, "project");
	if (project) {
		note_fork_point(session, project);
		note_fork_point(&fork, project);
	}
	list_each (tree, &fork.now.trees)
		if (stack_grow(fork.project, &tree->own, err) < 0)
			return error_result(err);
	/* The layers that they share must be sealed before a second session has them. */
	r = session_save(session, DURABLE, err);
	if (r < 0)
		return r;
	return session_save(&fork, VOLATILE, err);
}

static bool stack_from(const struct tree *tree, const char *top, struct stack *stack)
{
	list_each (layer, &tree->own)
		if (stack->len || streq(layer->text, top))
			*list_push(stack) = *layer;
	return stack->len;
}

/* Finds the stack at the newest fork point that both sessions have. */
static bool common_stack(const struct session *a, const struct session *b, struct stack *stack)
{
	list_each_reverse (fork_point, session_note(a, NOTE_FORKS))
		if (strings_contain(session_note(b, NOTE_FORKS), *fork_point))
			return stack_from(session_tree(a, "project"), *fork_point, stack) ||
			       stack_from(session_tree(b, "project"), *fork_point, stack);
	return false;
}

/* Whether a version includes the shared change: merging that change into it would add nothing. */
static bool builds_on(const struct version *version, const struct change *shared)
{
	AUTO(error) unknown = { 0 };

	if (version_same_content(version, &shared->new) > 0)
		return true;
	return version_same_content(version, &shared->old) == 0 &&
	       text_lacks_change(version, &shared->old, &shared->new, &unknown) == 0;
}

/* Whether this commit applies a shared change that the fork has too, and has not yet committed. */
static bool is_committed_now(const struct tree_changes *committed,
			     const struct selection *selection, const struct view *fork,
			     const struct change *shared)
{
	const struct change *change = changes_find(&committed->changes, shared->path);
	struct version forks;

	return change && selection_has(selection, change) && change->old.mode == shared->old.mode &&
	       version_same_content(&change->old, &shared->old) > 0 &&
	       builds_on(&change->new, shared) && view_find(fork, shared->path, &forks) == 0 &&
	       builds_on(&forks, shared);
}

static int accept_for(struct session *fork, const struct tree_changes *committed,
		      const struct selection *selection, const struct stack *common,
		      struct journal *journal, struct error *err)
{
	struct stack *base = &session_tree(fork, "project")->base;
	AUTO(changes) shared = { 0 };
	AUTO(view) old = { 0 };
	AUTO(view) new = { 0 };
	AUTO(view) own = { 0 };
	AUTO(selection) accepted = { 0 };
	int r = stack_view(fork->project, base, &old, err);

	if (r < 0)
		return r;
	r = stack_view(fork->project, common, &new, err);
	if (r < 0)
		return r;
	r = stack_view(fork->project, &session_tree(fork, "project")->own, &own, err);
	if (r < 0)
		return r;
	r = changes_between(&shared, &old, &new, err);
	if (r < 0)
		return r;
	list_each (change, &shared)
		selection_set(&accepted, &shared, change,
			      is_committed_now(committed, selection, &own, change));
	if (!selection_has_any(&accepted, &shared))
		return 0;
	selection_complete(&accepted, &shared);
	r = changes_push_layer(&shared, &accepted, KEEP_TIMES, fork->project, base, err);
	if (r < 0)
		return r;
	stack_push(&journal->entry.stacked, base->at[0]);
	return merge_base_save_session(journal, fork, err);
}

int forks_accept(const struct changeset *changeset, const struct selection *selection,
		 struct journal *journal, struct error *err)
{
	const struct session *session = changeset->session;
	AUTO(strings) names = { 0 };
	int r;

	if (!session_note(session, NOTE_FORKS)->len)
		return 0;
	r = session_names(changeset->project, &names, err);
	if (r < 0)
		return r;
	list_each (name, &names) {
		AUTO(session) other = { 0 };
		AUTO(error) damaged = { 0 };
		AUTO(stack) common = { 0 };

		if (streq(*name, session->name) ||
		    session_open(&other, changeset->project, *name, &damaged) < 0 ||
		    !session_tree(&other, "project") || !common_stack(session, &other, &common))
			continue;
		r = accept_for(&other, changeset_project_tree(changeset), selection, &common,
			       journal, err);
		if (r < 0)
			return r;
	}
	return 0;
}
