#include "run/open/saves.h"

#include "session/sandbox/channel.h"
#include "session/sandbox/control.h"
#include "session/util/text.h"

/* A second overlay on the layers would break the sandbox's. Does nothing if that is ending. */
static int join(struct saves *saves, struct error *err)
{
	AUTO(packet) reply = PACKET();
	int r = sandbox_join(saves->session, &saves->channel, err);

	if (r < 0 || saves->channel < 0)
		return r;
	r = channel_ask(saves->channel, &PACKET(.type = PACKET_HOST_VIEW), &reply, err);
	if (r == -EPIPE) {
		error_release(err);
		close_fd(&saves->channel);
		return 0;
	}
	if (r < 0)
		return r;
	saves->root = take_fd(&reply.fds[2]);
	return 0;
}

static int mount_stopped(struct saves *saves, const struct host_view *host_view, struct error *err)
{
	struct session *session = saves->session;
	AUTO(mounts) trees = { 0 };
	int r;

	saves->earlier = session_last_ending(session);
	r = session_lock_run(session, err);
	if (r < 0)
		return r;
	mounts_add_trees(&trees, session);
	list_each (tree, &trees)
		if (streq(tree->target, session->project->path))
			saves->root = host_view_open_tree(host_view, tree);
	return saves->root < 0 ? fail(err, -saves->root, "cannot mount '%s'", session->name) : 0;
}

int saves_begin(struct saves *saves, const struct host_view *host_view, struct error *err)
{
	int r = session_is_running(saves->session) ? join(saves, err) : 0;

	if (r < 0 || saves->channel >= 0)
		return r;
	r = session_wait(saves->session, err);
	if (r < 0)
		return r;
	return mount_stopped(saves, host_view, err);
}

void saves_release(struct saves *saves)
{
	close_fd(&saves->root);
	close_fd(&saves->channel);
	if (saves->session->run_lock >= 0)
		session_finish(saves->session, saves->earlier);
}
