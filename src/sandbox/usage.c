#include "session/sandbox/usage.h"

#include "session/util/local.h"

#include <poll.h>

#define PATIENCE_MS 500

bool usage_read(const struct session *session, struct usage *usage)
{
	AUTO_FD int watchdog = local_connect(session->dir, USAGE_SOCKET);

	if (watchdog >= 0 && poll(&(struct pollfd){ watchdog, POLLIN, 0 }, 1, PATIENCE_MS) > 0 &&
	    local_receive(watchdog, usage, sizeof(*usage), 0) == 0)
		return true;
	*usage = (struct usage){ 0 };
	return false;
}

uint64_t usage_of_layers(const struct session *session)
{
	uint64_t bytes = 0;

	list_each (tree, &session->now.trees) {
		AUTO(stack) unshared = stack_copy(&tree->own);

		list_each (layer, &tree->base)
			stack_remove(&unshared, *layer);
		list_each (layer, &unshared)
			tree_usage(session->project->layers, layer->text, &bytes);
	}
	return bytes;
}

uint64_t usage_of_disk(const struct session *session)
{
	uint64_t bytes = usage_of_layers(session);

	tree_usage(session->project->sessions, session->name, &bytes);
	return bytes;
}
