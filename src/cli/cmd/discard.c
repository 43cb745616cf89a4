#include "session/ops/discard.h"
#include "cli/actions.h"
#include "cli/command.h"
#include "cli/view/outside.h"
#include "session/ops/outside.h"
#include "session/store/trash.h"
#include "session/util/notice.h"
#include "session/util/text.h"

/* Reads no record, so that a damaged session can be discarded too. */
static int check(struct project *project, const char *given, struct strings *names,
		 struct error *err)
{
	char *name = NULL;
	int r = session_resolve(project, given, &name, err);

	if (r < 0)
		return r;
	strings_adopt(names, name);
	if (session_name_is_running(project, name))
		return session_refuse_running(name, "discarding it", err);
	return 0;
}

/* Sorts the user's names into those of sessions and, if `in_trash` is not NULL, of the trash. */
static int check_all(struct project *project, const struct trash *trash,
		     const struct strings *given, struct strings *names, struct strings *in_trash,
		     struct error *err)
{
	if (!given->len)
		return check(project, NULL, names, err);
	list_each (name, given) {
		bool is_trashed = !session_exists(project, *name) && trash_find(trash, *name);

		if (is_trashed && !in_trash) {
			refuse(err, ENOENT, "'%s' is in the trash already", *name);
			return hint(err, "'session discard --purge %s' removes it for good", *name);
		}
		if (is_trashed)
			strings_add(in_trash, *name);
		else if (check(project, *name, names, err) < 0)
			return error_result(err);
	}
	strings_sort(names);
	return 0;
}

static int discard_one(struct workspace *workspace, const struct trash *trash, const char *name,
		       bool purge, struct error *err)
{
	struct project *project = &workspace->project;
	int r = purge ? discard_purge(project, name, err)
		      : trash_session(project, trash, name, err);

	if (r < 0)
		return r;
	say("discarded '%s'%s", name, purge ? " for good" : "; 'session undo' brings it back");
	if (!purge && store_is_nearly_full(&workspace->store))
		say_hint("the disk is nearly full; 'session discard --purge %s' frees its space",
			 name);
	return 0;
}

static int discard_whole(struct workspace *workspace, const struct strings *given, bool purge,
			 struct error *err)
{
	struct project *project = &workspace->project;
	AUTO(strings) names = { 0 };
	AUTO(strings) in_trash = { 0 };
	AUTO(trash) trash = { 0 };
	uint64_t freed = 0;
	int r = workspace_lock(workspace, err);

	if (r < 0)
		return r;
	r = trash_list(&trash, project, err);
	if (r < 0)
		return r;
	r = check_all(project, &trash, given, &names, purge ? &in_trash : NULL, err);
	strings_sort(&in_trash);
	for (size_t i = 0; r >= 0 && i < in_trash.len; i++)
		r = discard_one(workspace, &trash, in_trash.at[i], purge, err);
	for (size_t i = 0; r >= 0 && i < names.len; i++) {
		say_outside_goes(workspace, names.at[i]);
		r = discard_one(workspace, &trash, names.at[i], purge, err);
	}
	for (size_t i = 0; r >= 0 && i < names.len; i++)
		r = workspace_hook(workspace, HOOK_POST_DISCARD, names.at[i], err);
	if (r < 0 || !purge || !store_is_nearly_full(&workspace->store))
		return r;
	/* The user's next command needs the room, so this is not left to the background. */
	project_unlock(project);
	return maintenance_now(project, workspace_trash_limits(workspace), &freed, err);
}

int discard_session(struct workspace *workspace, const char *name, struct error *err)
{
	AUTO(strings) names = { 0 };

	strings_add(&names, name);
	return discard_whole(workspace, &names, false, err);
}

static int discard_paths(struct workspace *workspace, const struct arguments *args,
			 struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(strings) paths = { 0 };
	AUTO(changeset) changeset = { 0 };
	AUTO(selection) selection = { 0 };
	size_t count = 0;
	int r = workspace_locked_session(workspace, arg_name(args, 0), &session, err) ?:
		session_require_stopped(&session, "discarding paths", err) ?:
		changeset_load(&changeset, &session, workspace->settings, err);

	if (r < 0)
		return r;
	r = outside_add(&changeset, err);
	if (r < 0)
		return r;
	workspace_paths(workspace, &args->trailing, &paths);
	list_each (tree, &changeset.trees) {
		list_each (change, &tree->changes) {
			bool matches = changeset_matches(tree, change, &paths);

			selection_set(&selection, &tree->changes, change, matches);
			count += matches && !change_is_implied(&tree->changes, change);
		}
	}
	r = changeset_check_paths(&changeset, &paths, err)
		    ?: discard_selected(&changeset, &selection, err);
	if (r >= 0)
		say("discarded %zu change%s of '%s'; 'session undo' brings %s back", count,
		    plural(count), session.name, count == 1 ? "it" : "them");
	return r;
}

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	if (!args->trailing.len)
		return discard_whole(workspace, &args->names, arg_given(args, "purge"), err);
	if (args->names.len > 1)
		return misuse(err, "paths can be discarded from one session at a time");
	if (arg_given(args, "purge"))
		return misuse(err, "--purge removes whole sessions, and takes no paths");
	return discard_paths(workspace, args, err);
}

const struct command discard_command = {
	.name = "discard",
	.group = GROUP_MAIN,
	.summary = "drop sessions, or some of one's changes",
	.operands = "[NAME...] [-- PATH...]",
	.example = "session discard fix-login",
	.options =
		(const struct command_option[]){
			{ "purge", 0, NULL, "remove them for good, from the trash too" },
			{ 0 },
		},
	.max_names = SIZE_MAX,
	.trailing = TRAILING_PATHS,
	.run = run,
};
