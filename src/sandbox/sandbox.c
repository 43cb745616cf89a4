#include "session/sandbox/sandbox.h"

#include "sandbox/init/init.h"
#include "sandbox/mount/superuser.h"
#include "sandbox/mount/system.h"
#include "sandbox/namespaces.h"
#include "session/sandbox/channel.h"
#include "session/util/text.h"

#include <sys/socket.h>
#include <sys/wait.h>

/*
 * Init would erase a secret from the texts that it needs too. The sandbox can read all of those, so
 * whatever is a part of one is no secret there.
 */
static bool is_needed(const char *secret, const struct sandbox_options *options,
		      const struct mounts *system)
{
	const char *const texts[] = { options->store, getenv("HOME"), getenv("USER") };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (texts[i] && strstr(texts[i], secret))
			return true;
	list_each (mount, system)
		if (strstr(mount->target, secret) || strstr(mount->source ?: "", secret))
			return true;
	for (size_t i = 0; options->watch && i < options->watch->denied->len; i++)
		if (strstr(options->watch->denied->at[i], secret))
			return true;
	return false;
}

static _Noreturn void become_init(int supervisor, struct sandbox_options options,
				  struct identity user, struct mounts *system,
				  const struct placement *placement)
{
	struct strings secrets = { 0 };

	for (size_t i = 0; options.secrets && i < options.secrets->len; i++)
		if (!is_needed(options.secrets->at[i], &options, system))
			strings_add(&secrets, options.secrets->at[i]);
	options.secrets = &secrets;
	init_main(supervisor, &options, user, system, placement);
}

int sandbox_begin(struct sandbox *sandbox, const struct sandbox_options *options, struct error *err)
{
	struct identity user = { geteuid(), getegid() };
	AUTO_FD int ours = -1, theirs = -1;
	AUTO(mounts) system = { 0 };
	struct placement placement;
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return fail(err, errno, "cannot start a sandbox");
	ours = ends[0];
	theirs = ends[1];
	/* Only root must prepare these mounts out here. For other users, init lists them itself. */
	if (system_is_ours()) {
		mounts_add_system(&system);
		if (superuser_restrict(&system, err) < 0)
			return error_result(err);
	}
	placement = placement_find();
	pid = namespaces_fork(err);
	if (pid < 0)
		return pid;
	placement_move_away(&placement, pid);
	if (pid == 0)
		become_init(theirs, *options, user, &system, &placement);
	*sandbox = (struct sandbox){ pid, take_fd(&ours) };
	return 0;
}

int sandbox_build(struct sandbox *sandbox, const struct sandbox_plan *plan, struct error *err)
{
	AUTO(buffer) body = { 0 };
	int r;

	record_row(&body, "names");
	record_text(&body, plan->hostname);
	record_text(&body, plan->project ?: "");
	record_number(&body, plan->warm_up);
	mounts_write(plan->mounts, &body);
	record_end(&body);
	r = channel_send(sandbox->channel,
			 &(struct packet){ .type = PACKET_PLAN,
					   .fds = { plan->gateway, plan->listener, plan->run_lock },
					   .body = body });
	return r < 0 ? fail(err, -r, "cannot reach the sandbox") : 0;
}

void sandbox_release(struct sandbox *sandbox)
{
	if (!sandbox->init)
		return;
	/* Init then ends the sandbox, and closes its side once every other process is dead. */
	shutdown(sandbox->channel, SHUT_WR);
	for (int r = 0; r >= 0;) {
		AUTO(packet) packet = PACKET();

		r = channel_receive(sandbox->channel, &packet);
	}
	close(sandbox->channel);
	waitpid(sandbox->init, NULL, WNOHANG);
	*sandbox = (struct sandbox){ 0 };
}
