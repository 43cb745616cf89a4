#include "sandbox/init/init.h"

#include "sandbox/init/commands.h"
#include "sandbox/init/erase.h"
#include "sandbox/init/network.h"
#include "sandbox/init/seccomp-notify.h"
#include "sandbox/init/warm-up.h"
#include "sandbox/init/watchdog.h"
#include "sandbox/mount/mask.h"
#include "sandbox/mount/system.h"
#include "session/sandbox/channel.h"
#include "session/sandbox/privileges.h"
#include "session/sandbox/rootfs.h"
#include "session/sandbox/sudo.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>

/* The usual limit. */
#define DESCRIPTORS_RESERVED 1024

struct init {
	struct service service;
	const struct sandbox_options *options;
	struct identity user;
	struct mounts *system;
	const struct placement *placement;
	struct strings sockets; /* the host's */
	struct stat store;
	struct rootfs rootfs;
	struct network_setup network;
	/* From the plan. */
	struct mounts mounts;
	char *hostname, *project;
	bool warm_up;
	int gateway, run_lock;
};

/* Drops the supervisor's descriptors, terminal and signal handlers, and arranges to die with it. */
static int detach(struct init *init, struct error *err)
{
	int null = open("/dev/null", O_RDWR);
	LIST(int) kept = { 0 };
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || setsid() < 0 || dup2(null, 0) < 0 ||
	    dup2(null, 1) < 0 || dup2(null, 2) < 0)
		return fail(err, errno, "cannot start a sandbox");
	*list_push(&kept) = init->service.supervisor;
	list_each (mount, init->system)
		*list_push(&kept) = mount->prepared;
	close_other_fds(kept.at, kept.len);
	free(kept.at);
	return 0;
}

/* Once a process has threads, each growth of its table of descriptors waits about 10 ms for RCU. */
static int reserve_descriptors(UNUSED struct init *init, UNUSED struct error *err)
{
	close(fcntl(STDIN_FILENO, F_DUPFD, DESCRIPTORS_RESERVED - 1));
	return 0;
}

static int erase_secrets(struct init *init, struct error *err)
{
	int r = init->options->secrets ? erase_from_memory(init->options->secrets) : 0;

	return r < 0 ? fail(err, -r, "cannot erase the keys from the sandbox's memory") : 0;
}

static int map_user(struct init *init, struct error *err)
{
	return namespaces_map(init->user, err);
}

static int volunteer(UNUSED struct init *init, struct error *err)
{
	return watchdog_volunteer(err);
}

/* The list of sockets belongs to a network namespace, so read it while we are in the host's. */
static int find_secrets(struct init *init, struct error *err)
{
	if (stat(init->options->store, &init->store) < 0)
		return fail(err, errno, "cannot find the store");
	return mask_find_sockets(&init->sockets, err);
}

static int enter_namespaces(UNUSED struct init *init, struct error *err)
{
	return namespaces_enter(CLONE_NEWNS | CLONE_NEWIPC | CLONE_NEWUTS, err);
}

/* In a namespace of its own, root could mount the host's control groups, and it owns them. */
static int forbid_cgroups(UNUSED struct init *init, struct error *err)
{
	int r = system_is_ours() ? write_file(AT_FDCWD, "/proc/sys/user/max_cgroup_namespaces", "0")
				 : 0;

	return r < 0 ? fail(err, -r, "cannot keep root from the host's control groups") : 0;
}

static int apply(struct init *init, struct mounts *mounts, struct error *err)
{
	int r = mask_secrets(mounts, &init->sockets, init->options->store, err);

	if (r < 0)
		return r;
	return rootfs_apply(&init->rootfs, mounts, err);
}

static int mount_system(struct init *init, struct error *err)
{
	int r;

	if (!init->system->len)
		mounts_add_system(init->system);
	init->rootfs.size = scratch_size(init->options->watch);
	r = rootfs_begin(&init->rootfs, err);
	if (r < 0)
		return r;
	if (init->options->sudo && (init->service.sudo = sudo_offer(&init->rootfs, err)) < 0)
		return init->service.sudo;
	return apply(init, init->system, err);
}

static int filter_calls(UNUSED struct init *init, struct error *err)
{
	return privileges_filter(err);
}

static int receive_plan(struct init *init, struct error *err)
{
	AUTO(packet) plan = PACKET();
	AUTO(record) record = { 0 };
	int r = channel_receive(init->service.supervisor, &plan);

	if (r < 0)
		return fail(err, -r, "the sandbox got no plan");
	r = record_parse(&record, &plan.body);
	if (r < 0 || !record_next(&record))
		return fail(err, -r, "the sandbox got no plan");
	init->gateway = take_fd(&plan.fds[0]);
	init->service.listener = take_fd(&plan.fds[1]);
	init->run_lock = take_fd(&plan.fds[2]);
	init->hostname = xstrdup(record_get_text(&record));
	init->project = xstrdup(record_get_text(&record));
	init->warm_up = record_get_number(&record);
	system_add_resolver(&init->mounts, init->hostname, init->options->host_network);
	while (record_next(&record))
		mounts_read(&init->mounts, &record);
	return record.damaged ? fail(err, EBADMSG, "the sandbox got no plan") : 0;
}

static int run_anywhere(struct init *init, UNUSED struct error *err)
{
	placement_release(init->placement, 0);
	return 0;
}

static int start_network(struct init *init, struct error *err)
{
	if (sethostname(init->hostname, strlen(init->hostname)) < 0)
		return fail(err, errno, "cannot set the host name");
	if (init->options->host_network)
		return 0;
	return network_setup_start(&init->network, init->gateway, err);
}

static int mount_plan(struct init *init, struct error *err)
{
	return apply(init, &init->mounts, err);
}

static int join_network(struct init *init, struct error *err)
{
	return init->options->host_network ? 0 : network_setup_join(&init->network, err);
}

static int leave_host(struct init *init, struct error *err)
{
	int r = rootfs_enter(&init->rootfs, err);
	int null;

	if (r < 0)
		return r;
	/* Commands inherit these, and the host's own /dev/null is on a writable mount. */
	null = open("/dev/null", O_RDWR);
	if (dup2(null, 0) < 0 || dup2(null, 1) < 0 || dup2(null, 2) < 0)
		return fail(err, errno, "cannot open /dev/null in the sandbox");
	close_other_fds((int[]){ init->service.supervisor, init->service.listener, init->run_lock,
				 watchdog_score_file(), init->service.sudo },
			5);
	return 0;
}

/* Once the agent runs, it can rename the directories above the project, and put others there. */
static int hold_project(struct init *init, struct error *err)
{
	if (*init->project && (init->service.project = open(init->project, O_PATH | O_CLOEXEC)) < 0)
		return fail(err, errno, "cannot find the project in the sandbox");
	return 0;
}

/* They may hold keys, and any process can read our arguments. */
static int forget_caller(UNUSED struct init *init, UNUSED struct error *err)
{
	forget_arguments_and_environment("session");
	return 0;
}

static int drop_privileges(UNUSED struct init *init, struct error *err)
{
	return privileges_drop(err);
}

static int check_self(struct init *init, struct error *err)
{
	int r = privileges_verify(err);

	if (r < 0)
		return r;
	return mask_verify(init->options->store, &init->store, err);
}

static int start_watch(struct init *init, struct error *err)
{
	const struct watch_options *watch = init->options->watch;
	struct watch_plan plan;
	int link;

	if (!watch)
		return 0;
	link = watch_accept(init->service.supervisor, &plan, err);
	if (link < 0)
		return link;
	commands_start(plan.commands, watch->denied);
	return watchdog_start(link, &plan, &watch->limits, &init->mounts, init->run_lock, err);
}

static int start_warm_up(struct init *init, UNUSED struct error *err)
{
	if (init->warm_up)
		warm_up_start(init->service.project);
	return 0;
}

static int start_seccomp_notify(struct init *init, struct error *err)
{
	return seccomp_notify_start(init->options->seccomp_notify, err);
}

static int (*const stages[])(struct init *init, struct error *err) = {
	/* While the supervisor freezes the project: */
	detach,
	reserve_descriptors,
	map_user,
	erase_secrets,
	volunteer,
	find_secrets,
	enter_namespaces,
	forbid_cgroups,
	mount_system,
	filter_calls,
	/* Once the supervisor has sent the plan: */
	receive_plan,
	run_anywhere,
	start_network,
	mount_plan,
	join_network,
	leave_host,
	hold_project,
	forget_caller,
	drop_privileges,
	check_self,
	start_watch,
	start_warm_up,
	start_seccomp_notify,
};

/* If init exited at once, the supervisor could get EPIPE on its next request, not the error. */
static _Noreturn void give_up(int supervisor, const struct error *err)
{
	channel_send_error(supervisor, err);
	for (;;) {
		AUTO(packet) ignored = PACKET();

		if (channel_receive(supervisor, &ignored) < 0)
			_exit(EXIT_FAILED);
	}
}

void init_main(int supervisor, const struct sandbox_options *options, struct identity user,
	       struct mounts *system, const struct placement *placement)
{
	struct init init = { .service = { .supervisor = supervisor,
					  .listener = -1,
					  .project = -1,
					  .sudo = -1,
					  .shared = options->shared },
			     .options = options,
			     .user = user,
			     .system = system,
			     .placement = placement,
			     .gateway = -1,
			     .run_lock = -1 };
	struct error err = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		if (stages[i](&init, &err) < 0)
			give_up(supervisor, &err);
	init_serve(&init.service);
	_exit(0);
}
