#include "session/run/doctor.h"

#include "run/readiness.h"
#include "session/config/settings.h"
#include "session/diff/libraries.h"
#include "session/git/trees.h"
#include "session/run/limits.h"
#include "session/run/network.h"
#include "session/sandbox/oneshot.h"
#include "session/sandbox/privileges.h"
#include "session/sandbox/spawn.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/prctl.h>
#include <sys/syscall.h>

/* The youngest system calls that we need. Vendors add them to kernels with older numbers. */
static const struct {
	const char *name;
	long number;
} young_calls[] = {
	{ "openat2", SYS_openat2 },
	{ "close_range", SYS_close_range },
	{ "move_mount", SYS_move_mount },
	{ "mount_setattr", SYS_mount_setattr },
};

/* Each call refuses these arguments, if it exists. */
static int check_kernel(UNUSED struct doctor *doctor, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(young_calls); i++) {
		if (or_errno(syscall(young_calls[i].number, -1L, 0L, -1L, 0L, 0L)) != -ENOSYS)
			continue;
		refuse(err, ENOSYS, "the kernel has no %s()", young_calls[i].name);
		return hint(err, "boot Linux 5.15 or later");
	}
	return 0;
}

static int check_settings(struct doctor *doctor, struct error *err)
{
	return workspace_find(doctor->workspace, err);
}

static int check_store(struct doctor *doctor, struct error *err)
{
	static const char *const layers[] = { "upper", "lower", "lower/old" };
	const struct store *store = &doctor->workspace->store;
	int r = workspace_store(doctor->workspace, err);

	if (r < 0)
		return r;
	doctor->scratch = format("%s/doctor-%s", store->path, id_generate().text);
	doctor->dir = open_or_make_dir(AT_FDCWD, doctor->scratch);
	for (size_t i = 0; i < ARRAY_SIZE(layers); i++) {
		r = doctor->dir < 0 ? doctor->dir : tree_mkdir(doctor->dir, layers[i], S_IRWXU);
		if (r < 0)
			return fail(err, -r, "cannot write to '%s'", quote(store->path));
	}
	return 0;
}

static int run_script(struct doctor *doctor, const struct mounts *mounts, const char *script,
		      struct error *err)
{
	AUTO_FREE char *path = format("PATH=%s", getenv("PATH") ?: DEFAULT_PATH);
	const struct process shell =
		PROCESS(.argv = (const char *[]){ "/bin/sh", "-ec", script, NULL },
			.env = (const char *[]){ path, NULL });
	AUTO(buffer) complaints = { 0 };
	int r = sandbox_run(&doctor->workspace->store, mounts, &shell, NULL, NULL, &complaints,
			    err);

	if (r <= 0)
		return r;
	return refuse(err, EIO, "'%s' failed in a sandbox: %.*s", script,
		      (int)strcspn(buffer_text(&complaints), "\n"), buffer_text(&complaints));
}

static int check_sandbox(struct doctor *doctor, struct error *err)
{
	return run_script(doctor, &(struct mounts){ 0 }, ":", err);
}

static int check_overlay(struct doctor *doctor, struct error *err)
{
	AUTO(mounts) mounts = { 0 };
	struct mount *tree = mounts_add(&mounts, MOUNT_TREE, "/trial", NULL, "an overlay");

	strings_adopt(&tree->layers, path_join(doctor->scratch, "upper"));
	strings_adopt(&tree->layers, path_join(doctor->scratch, "lower"));
	tree->work = path_join(doctor->scratch, "work");
	if (run_script(doctor, &mounts, "rmdir /trial/old; mkdir /trial/old", err) == 0)
		return 0;
	if (err->code == ENODEV)
		return hint(err, "'sudo modprobe overlay' loads the filesystem");
	return hint(err, "point XDG_STATE_HOME to a directory on ext4, btrfs or xfs");
}

static int check_renames(UNUSED struct doctor *doctor, struct error *err)
{
	pid_t child = fork();
	int code;

	if (child == 0) {
		int listener;

		if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
			_exit(errno);
		listener = privileges_report(NOTIFY_RENAMES);
		_exit(listener < 0 ? -listener : 0);
	}
	code = child < 0 ? errno : process_wait(child);
	if (code == 0)
		return 0;
	if (code == EBUSY)
		refuse(err, code,
		       "an outer sandbox watches system calls, and the kernel allows only one");
	else
		fail(err, code, "cannot watch system calls");
	return hint(
		err,
		"renaming one of the project's directories fails with EXDEV; 'mv' copes, 'git mv' does not; "
		"the command log stays empty");
}

static int try_gateway(struct doctor *doctor, int link, struct error *err)
{
	const struct sandbox_plan plan =
		SANDBOX_PLAN(.hostname = "doctor", .mounts = &(struct mounts){ 0 },
			     .gateway = link);
	const struct sandbox_options options = { .store = doctor->workspace->store.path };
	AUTO(sandbox) sandbox = { 0 };
	AUTO_FD int terminal = -1;
	int r;

	r = sandbox_begin(&sandbox, &options, err);
	if (r < 0)
		return r;
	r = sandbox_build(&sandbox, &plan, err);
	if (r < 0)
		return r;

	/* Any answer means that every stage has succeeded. */
	terminal = spawn_terminal(sandbox.channel, err);
	return terminal < 0 ? terminal : 0;
}

static int check_network(struct doctor *doctor, struct error *err)
{
	char name[] = "doctor";
	const struct session session = { .name = name, .dir = doctor->dir, .id = id_generate() };
	struct settings *defaults = settings_new(doctor->scratch);
	struct network network = NETWORK_INIT;
	AUTO(gateway_plan) plan = { 0 };
	int r;

	r = network_plan(&plan, defaults, NULL, &session, err);
	if (r == 0)
		r = network_start(&network, defaults->net, &plan, doctor->dir, err);
	if (r == 0)
		r = try_gateway(doctor, network.gateway.link, err);

	network_release(&network);
	settings_free(defaults);
	return r;
}

static int check_limits(struct doctor *doctor, struct error *err)
{
	struct keeping keeping[RESOURCE_COUNT];
	int r = limits_explain(NULL, keeping, err);

	for (size_t i = 0; i < RESOURCE_COUNT; i++)
		strings_adopt(&doctor->findings,
			      format("--%s is kept by %s", resource_name(i), keeping[i].how));
	return r;
}

/* Without a project, the check of the settings has failed already. */
static int check_project(struct doctor *doctor, struct error *err)
{
	return doctor->workspace->root ? readiness_check_filesystem(doctor->workspace, err) : 0;
}

static int check_git(UNUSED struct doctor *doctor, struct error *err)
{
	return trees_check_git(err);
}

static int check_libraries(UNUSED struct doctor *doctor, struct error *err)
{
	return libgit2_load(err);
}

const struct check checks[] = {
	{ "kernel", .run = check_kernel },
	{ "settings", .run = check_settings },
	{ "store", check_store, .blocks_sandbox = true },
	{ "sandbox", check_sandbox, .needs_sandbox = true, .blocks_sandbox = true },
	{ "copy-on-write", check_overlay, .needs_sandbox = true },
	{ "network gateway", check_network, .needs_sandbox = true },
	{ "directory renames", check_renames, .optional = true },
	{ "limits", check_limits, .optional = true },
	{ "project's filesystem", check_project, .optional = true },
	{ "git", check_git, .optional = true },
	{ "diff and merge", .run = check_libraries },
	{ 0 },
};

void doctor_release(struct doctor *doctor)
{
	if (!doctor->scratch)
		return;
	tree_remove(doctor->workspace->store.dir, path_name(doctor->scratch));
	close_fd(&doctor->dir);
	free(doctor->scratch);
}
