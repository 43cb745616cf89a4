#include "session/cli/actions.h"
#include "session/cli/command.h"
#include "session/cli/message.h"
#include "session/merge/discard.h"
#include "session/store/trash.h"
#include "session/util/text.h"

/* Reads no record, so that a damaged session can be discarded too. */
static int check(struct context *context, const char *given, struct strings *names,
		 struct error *err)
{
	char *name = NULL;
	int r = session_resolve(&context->project, given, &name, err);

	if (r < 0)
		return r;
	strings_adopt(names, name);
	if (session_name_is_running(&context->project, name))
		return session_refuse_running(name, "discarding it", err);
	return 0;
}

static int discard_whole(struct context *context, const struct strings *given, bool purge,
			 struct error *err)
{
	AUTO(strings) names = { 0 };
	AUTO(trash) trash = { 0 };
	int r = context_lock(context, err);

	if (r >= 0 && !purge)
		r = trash_list(&trash, &context->project, err);

	for (size_t i = 0; r >= 0 && i < (given->len ?: 1); i++)
		r = check(context, given->len ? given->at[i] : NULL, &names, err);
	strings_sort(&names);
	for (size_t i = 0; r >= 0 && i < names.len; i++) {
		r = purge ? session_purge(&context->project, names.at[i], err)
			  : trash_session(&context->project, &trash, names.at[i], err);
		if (r >= 0)
			say("discarded '%s'%s", names.at[i],
			    purge ? " for good" : "; 'session undo' brings it back");
	}
	for (size_t i = 0; r >= 0 && i < names.len; i++)
		r = context_hook(context, HOOK_POST_DISCARD, names.at[i], err);
	return r;
}

int discard_session(struct context *context, const char *name, struct error *err)
{
	AUTO(strings) names = { 0 };

	strings_add(&names, name);
	return discard_whole(context, &names, false, err);
}

static int discard_paths(struct context *context, const struct arguments *args, struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(strings) paths = { 0 };
	AUTO(work) work = { 0 };
	size_t count = 0;
	int r = context_locked_session(context, arg_name(args, 0), &session, err) ?:
		session_require_stopped(&session, "discarding paths", err) ?:
		work_load(&work, &session, context->settings, err);

	if (r < 0)
		return r;
	context_paths(context, &args->trailing, &paths);
	list_each (tree, &work.trees) {
		list_each (change, &tree->changes) {
			change->selected = work_matches(tree, change, &paths);
			count += change->selected && !change_is_implied(&tree->changes, change);
		}
	}
	r = work_check_paths(&work, &paths, err) ?: discard_selected(&work, err);
	if (r >= 0)
		say("discarded %zu change%s of '%s'; 'session undo' brings %s back", count,
		    plural(count), session.name, count == 1 ? "it" : "them");
	return r;
}

static int run(struct context *context, const struct arguments *args, struct error *err)
{
	if (!args->trailing.len)
		return discard_whole(context, &args->names, arg_given(args, "purge"), err);
	if (args->names.len > 1)
		return misuse(err, "paths can be discarded from one session at a time");
	if (arg_given(args, "purge"))
		return misuse(err, "--purge removes whole sessions, and takes no paths");
	return discard_paths(context, args, err);
}

const struct command discard_command = {
	.name = "discard",
	.group = GROUP_MAIN,
	.summary = "drop sessions, or some of one's changes",
	.operands = "[NAME...] [-- PATH...]",
	.example = "session discard fix-login",
	.options =
		(const struct command_option[]){
			{ "purge", 0, NULL, "skip the trash, so that it cannot be undone" },
			{ 0 },
		},
	.max_names = SIZE_MAX,
	.trailing = TRAILING_PATHS,
	.run = run,
};
