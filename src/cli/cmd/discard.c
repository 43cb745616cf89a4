#include "session/ops/discard.h"
#include "cli/actions.h"
#include "cli/command.h"
#include "cli/view/outside.h"
#include "cli/view/pathspec.h"
#include "session/util/notice.h"
#include "session/util/text.h"

static int blame_paths(struct workspace *workspace, const struct strings *given, struct error *err)
{
	list_each (name, given) {
		AUTO(error) unknown = { 0 };
		AUTO_FREE char *found = NULL;

		if (workspace->project.path &&
		    session_resolve(&workspace->project, *name, &found, &unknown) < 0)
			return blame_path(*name, err);
	}
	return error_result(err);
}

static int discard_whole(struct workspace *workspace, const struct strings *given, bool purge,
			 struct error *err)
{
	AUTO(discard) discard = { .purge = purge };
	int r = discard_begin(&discard, workspace, given, err);

	if (r < 0)
		return blame_paths(workspace, given, err);
	list_each (name, &discard.names) {
		say_what_goes(workspace, *name);
		r = discard_one(&discard, workspace, *name, err);
		if (r < 0)
			return r;
		say("discarded '%s'%s", *name,
		    purge ? " for good" : "; 'session undo' brings it back");
		if (!purge && store_is_nearly_full(&workspace->store))
			say_hint(
				"the disk is nearly full; 'session discard --purge %s' frees its space",
				*name);
	}
	return discard_finish(&discard, workspace, err);
}

int discard_sessions(struct workspace *workspace, const struct strings *names, struct error *err)
{
	return discard_whole(workspace, names, false, err);
}

int discard_session(struct workspace *workspace, const char *name, struct error *err)
{
	AUTO(strings) names = { 0 };

	strings_add(&names, name);
	return discard_sessions(workspace, &names, err);
}

static int discard_some(struct workspace *workspace, const struct arguments *args,
			struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(strings) paths = { 0 };
	size_t count = 0;
	int r = workspace_locked_session(workspace, arg_name(args, 0), &session, err);

	if (r < 0)
		return r;
	workspace_paths(workspace, &args->trailing, &paths);
	r = discard_paths(&session, workspace->settings, &paths, &count, err);
	if (r < 0)
		return r;
	say("discarded %zu change%s of '%s'; 'session undo' brings %s back", count, plural(count),
	    session.name, count == 1 ? "it" : "them");
	return 0;
}

static int cmd_discard(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	if (!args->trailing.len)
		return discard_whole(workspace, &args->names, arg_given(args, "purge"), err);
	if (args->names.len > 1)
		return misuse(err, "paths can be discarded from one session at a time");
	if (arg_given(args, "purge"))
		return misuse(err, "--purge removes whole sessions, and takes no paths");
	return discard_some(workspace, args, err);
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
	.run = cmd_discard,
};
