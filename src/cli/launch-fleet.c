#include "session/cli/fleet.h"

int fleet_open(struct fleet *fleet, struct context *context, const struct arguments *args,
	       struct error *err)
{
	int r = context_open(context, err);

	if (r < 0)
		return r;
	for (size_t i = 0; r == 0 && i < (args->names.len ?: 1); i++)
		r = session_open(list_push(fleet), &context->project, arg_name(args, i), err);
	project_unpin(&context->project);
	return r;
}

void fleet_release(struct fleet *fleet)
{
	list_each (session, fleet)
		session_release(session);
	free(take(fleet).at);
}
