/* The mounts of a spec. */
#include "run/provision/defaults.h"
#include "run/provision/key-files.h"
#include "run/provision/parts.h"

#include "session/git/fsmonitor.h"
#include "session/run/login.h"
#include "session/run/spec.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <glob.h>

static const char *const gpu_devices[] = {
	"/dev/dri/renderD*", "/dev/kfd", "/dev/dxg", "/dev/nvidia*", "/dev/accel",
};

/*
 * Mounts the paths of the setting 'ro' or 'rw'. A missing path is an error in a flag, but only a
 * warning in a settings file, which may be shared between machines.
 */
static int show_given(const struct visibility *visibility, enum mount_kind kind, const char *key,
		      const struct strings *paths, struct error *err)
{
	const struct workspace *workspace = visibility->provision->workspace;

	for (size_t i = 0; i < paths->len; i++) {
		const char *origin = settings_list_origin(workspace->settings, key, i);
		AUTO_FREE char *real = realpath(paths->at[i], NULL), *inside = NULL;

		if (!real && streq(origin, FROM_FLAG))
			return fail(err, errno, "--%s: cannot use '%s'", key, quote(paths->at[i]));
		if (!real) {
			say("%s: passing over '%s': %s", quote(origin), quote(paths->at[i]),
			    strerror(errno));
			continue;
		}
		if (!streq(origin, FROM_FLAG) && !path_within(real, workspace->root) &&
		    passes_project(visibility->provision, paths->at[i])) {
			refuse(err, ELOOP,
			       "%s: '%s' leads through a symlink in the project, which anyone may change",
			       quote(origin), quote(paths->at[i]));
			return hint(err, "if you mean '%s', write that", quote(real));
		}
		if (kind == MOUNT_WRITABLE && streq(real, workspace->root)) {
			refuse(err, EINVAL,
			       "%s: '%s' is the project, which changes only at a commit", key,
			       quote(real));
			return hint(err, "'--direct' lets a session write to the real project");
		}
		inside = sandbox_path(visibility, paths->at[i]);
		mounts_add(visibility->mounts, kind, inside, real, origin);
	}
	return 0;
}

static void add_gpus(struct mounts *mounts)
{
	glob_t found = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(gpu_devices); i++)
		glob(gpu_devices[i], i ? GLOB_APPEND : 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		mounts_add(mounts, MOUNT_DEVICE, found.gl_pathv[i], NULL, "a GPU");
	if (!found.gl_pathc)
		say("'gpu' is set, but this machine has no GPU device");
	globfree(&found);
}

static void add_ssh_agent(const struct visibility *visibility)
{
	AUTO_FREE char *hosts = path_join(home_directory(), ".ssh/known_hosts");
	const char *socket = getenv("SSH_AUTH_SOCK");
	struct stat st;

	if (socket && stat(socket, &st) == 0 && S_ISSOCK(st.st_mode))
		mounts_add(visibility->mounts, MOUNT_READ_ONLY, SSH_AGENT_MOUNT, socket,
			   "the ssh agent");
	else
		say("'ssh-agent' is set, but SSH_AUTH_SOCK names no socket");
	visibility_show(visibility, hosts, "the ssh agent");
}

/* If $HOME leads through a symlink, the sandbox has the real path, and needs that symlink too. */
static void add_home_link(const struct visibility *visibility)
{
	AUTO_FREE char *given = path_normalize("/", home_directory());

	if (!streq(given, visibility->provision->home) && !visibility_has(visibility, given))
		mounts_add(visibility->mounts, MOUNT_SYMLINK, given, visibility->provision->home,
			   "$HOME");
}

int run_spec_add_mounts(struct run_spec *spec, const struct provision *provision,
			const struct session *session, struct error *err)
{
	struct mounts *mounts = &spec->mounts;
	const struct visibility visibility = { provision, &session->now.trees, mounts };
	const struct settings *settings = provision->workspace->settings;
	const struct profile *profile = provision->profile;
	int r;

	r = session->direct ? direct_mounts(&spec->direct, provision->workspace, mounts, err) : 0;
	if (r < 0)
		return r;
	mounts_add_trees(mounts, session);
	mounts_add_git(mounts, session);
	r = show_given(&visibility, MOUNT_READ_ONLY, "ro", &settings->ro, err);
	if (r < 0)
		return r;
	r = show_given(&visibility, MOUNT_WRITABLE, "rw", &settings->rw, err);
	if (r < 0)
		return r;
	add_home_link(&visibility);
	for (size_t i = 0; profile && i < profile->ro.len; i++)
		visibility_show(&visibility, profile->ro.at[i], "the agent's profile");
	agents_show_links(&visibility);
	agents_add_defaults(&visibility);
	agents_cover_secrets(&visibility, session->project);
	tools_show(&visibility);
	command_show(&visibility);
	named_show(&visibility, session);
	if (settings->directory_renames || settings_watch_commands(settings))
		mounts_add(mounts, MOUNT_PRELOAD, "/etc/ld.so.preload", NULL, "watched calls");
	if (settings->gpu)
		add_gpus(mounts);
	if (settings->ssh_agent)
		add_ssh_agent(&visibility);
	if (login_is_wanted(provision))
		login_add_mount(provision, mounts);
	mounts_add_fsmonitor(mounts, session);
	key_files_cover(&visibility, session->project);
	return 0;
}
