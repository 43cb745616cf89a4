#include "session/cli/command.h"
#include "session/cli/context.h"
#include "session/cli/message.h"
#include "session/util/units.h"

static int collect(struct context *context, const char *path, uint64_t *freed, struct error *err)
{
	AUTO(project) project = { 0 };
	int r = project_open(&project, &context->store, path, err)
			?: project_lock_and_recover(&project, err);

	project_unlock(&project);
	return r < 0 ? r : upkeep_now(&project, context_trash_limits(context), freed, err);
}

static int run(struct context *context, UNUSED const struct arguments *args, struct error *err)
{
	AUTO(strings) paths = { 0 };
	uint64_t freed = 0;
	int status = 0;
	int r = context_find(context, err) ?: context_store(context, err) ?:
		store_projects(&context->store, &paths, err);

	if (r < 0)
		return r;
	list_each (path, &paths) {
		if (collect(context, *path, &freed, err) >= 0)
			continue;
		say_error(err);
		status = EXIT_FAILED;
	}
	say("freed %s", show_size(freed).text);
	return status;
}

const struct command gc_command = {
	.name = "gc",
	.group = GROUP_SETUP,
	.summary = "free the space that no session and no undo needs, in all projects",
	.operands = "",
	.example = "session gc",
	.run = run,
};
