#include "session/run/run.h"

#include "cli/term/progress.h"
#include "session/config/settings.h"
#include "session/git/freeze.h"
#include "session/ops/outside.h"
#include "session/sandbox/control.h"
#include "session/util/notice.h"

#include <signal.h>

/* A run learns this much without the lock, so that its sandbox can be built meanwhile. */
static int find_session(struct launch *launch, struct error *err)
{
	struct project *project = &launch->workspace->project;
	int r = launch->name ? session_check_name(launch->name, err) : 0;

	if (r < 0 || (launch->mode == LAUNCH_RUN &&
		      (!launch->name || !session_exists(project, launch->name))))
		return r;
	return session_open(&launch->session, project, launch->name, err);
}

static int begin_sandbox(struct launch *launch, struct error *err)
{
	const struct settings *settings = launch->workspace->settings;
	struct sandbox_options options = {
		.store = launch->workspace->store.path,
		.host_network = settings->net == NET_HOST,
		.seccomp_notify = settings->directory_renames ? NOTIFY_RENAMES : NOTIFY_NOTHING,
		.shared = launch->mode == LAUNCH_GUEST,
	};

	if (launch->traced)
		options.seccomp_notify = NOTIFY_LOOKUPS;
	return sandbox_begin(&launch->sandbox, &options, err);
}

static int create_session(struct launch *launch, struct error *err)
{
	struct workspace *workspace = launch->workspace;
	AUTO(frozen) frozen = { 0 };
	int r = session_create(&launch->session, &workspace->project, launch->name, err);

	launch->fresh = r == 0;
	launch->session.direct = launch->direct;
	if (r < 0 || launch->direct)
		return r;
	r = freeze_project(&frozen, &workspace->project, workspace->repository, workspace->settings,
			   show_progress, err);
	if (r < 0)
		return r;
	show_omissions(&frozen.project.omissions);
	return frozen_add_trees(&frozen, &launch->session, err);
}

static int resume_session(struct launch *launch, struct error *err)
{
	struct session *session = &launch->session;
	int r = session_reload(session, err);

	if (r < 0)
		return r;
	if (launch->mode == LAUNCH_RUN && launch->direct && !session->direct) {
		refuse(err, EINVAL, "'%s' has its own copy of the project, so it cannot be direct",
		       session->name);
		return hint(err, "choose another name");
	}
	if (launch->mode == LAUNCH_RUN && !launch->direct && session->direct) {
		refuse(err, EINVAL, "'%s' works on the real project", session->name);
		return hint(err, "'session run -n %s --direct' resumes it so", session->name);
	}
	if (session->torn)
		say("the power failed while '%s' was in use: its latest files may be incomplete",
		    session->name);
	return 0;
}

/* Returns the control socket. */
static int lock_run(struct launch *launch, struct error *err)
{
	struct session *session = &launch->session;
	AUTO_FD int listener = -1;
	int r;

	if (session_is_running(session)) {
		refuse(err, EBUSY, "'%s' is running already", session->name);
		return hint(err, "'session exec %s sh' joins it; 'session stop %s' ends it",
			    session->name, session->name);
	}
	r = provision_trees(&launch->provision, session, err);
	if (r < 0)
		return r;
	r = launch->fresh ? outside_note_dotfiles(session, err) : 0;
	if (r < 0)
		return r;
	if (launch->mode == LAUNCH_RUN) {
		strings_release(&session->command);
		strings_extend(&session->command, launch->command);
		launch_remember_flags(launch);
	}
	launch->earlier_status = session->status;
	listener = control_listen(session, err);
	return listener < 0 ? listener : session_lock_run(session, err) ?: take_fd(&listener);
}

static int build_sandbox(struct launch *launch, int listener, struct error *err)
{
	struct session *session = &launch->session;
	AUTO(mounts) mounts = { 0 };
	struct sandbox_plan plan = {
		.hostname = session->name,
		.mounts = &mounts,
		.listener = listener,
		.run_lock = session->run_lock,
		.project = session->project->path,
	};
	int r = network_start(&launch->network, launch->workspace->settings,
			      launch->provision.profile, session, err);

	if (r == 0 && session->direct)
		r = direct_mounts(&launch->held, launch->workspace, &mounts, err);
	if (r < 0)
		return r;
	mounts_add_trees(&mounts, session);
	mounts_add_git(&mounts, session);
	launch->channel = launch->sandbox.channel;
	r = provision_mounts(&launch->provision, session, &mounts, err);
	if (r < 0)
		return r;
	launch_note_points(launch, &mounts);
	plan.gateway = launch->network.gateway.link;
	return sandbox_build(&launch->sandbox, &plan, err);
}

/* Under the project lock. Returns 1 if it has joined, and 0 if the session is stopped. */
static int join(struct launch *launch, struct error *err)
{
	int r;

	if (!session_is_running(&launch->session))
		return 0;
	r = control_join(&launch->session, err);
	if (r <= 0)
		return r ?: session_wait(&launch->session, err);
	launch->channel = r;
	return 1;
}

static int enter(struct launch *launch, struct error *err)
{
	struct workspace *workspace = launch->workspace;
	AUTO_FD int listener = -1;
	int r = workspace_lock(workspace, err);

	if (r == 0 && launch->mode == LAUNCH_GUEST)
		r = join(launch, err) ?: begin_sandbox(launch, err);
	if (r == 0)
		r = launch->session.project ? resume_session(launch, err)
					    : create_session(launch, err);
	if (r == 0 && (listener = lock_run(launch, err)) < 0)
		r = listener;
	project_unlock(&workspace->project);
	return listener < 0 ? r : build_sandbox(launch, listener, err);
}

int launch_begin(struct launch *launch, struct error *err)
{
	struct workspace *workspace = launch->workspace;
	bool guest = launch->mode == LAUNCH_GUEST;
	int r;

	signal(SIGCHLD, SIG_DFL);
	r = guest ? workspace_lock(workspace, err) : workspace_open(workspace, err);
	r = r ?: find_session(launch, err) ?: launch_apply_flags(launch, err);
	/* As early as can be: init has more to do than we have. */
	if (r == 0 && !guest)
		r = begin_sandbox(launch, err);
	if (r == 0)
		r = provision_open(&launch->provision, workspace, launch->command, err)
			    ?: enter(launch, err);
	if (r < 0)
		return r;
	project_unpin(&workspace->project);
	return 0;
}

int launch_command(struct launch *launch, struct error *err)
{
	struct spawn *spawn = &launch->job.spawn;
	int r = provision_environment(&launch->provision, &launch->session, err);

	if (r < 0)
		return r;
	spawn->argv = (const char *const *)launch->command->at;
	spawn->env = (const char *const *)launch->provision.env.at;
	spawn->cwd = launch->workspace->cwd;
	for (int i = 0; i < 3; i++)
		spawn->streams[i] = spawn->streams[i] ?: i;
	return job_run(&launch->job, launch->channel, err);
}

int launch_purge(struct launch *launch, struct error *err)
{
	struct project *project = &launch->workspace->project;
	int r = project_pin(project, err) ?: workspace_lock(launch->workspace, err);

	if (r == 0 && !session_name_is_running(project, launch->session.name))
		r = session_purge(project, launch->session.name, err);
	project_unlock(project);
	return r;
}

void launch_end(struct launch *launch, int status)
{
	struct session *session = &launch->session;
	AUTO(error) ignored = { 0 };

	if (launch->channel > 0 && !launch->sandbox.init)
		close(launch->channel);
	launch->channel = 0;
	sandbox_release(&launch->sandbox);
	network_release(&launch->network);
	if (session->project && session->run_lock >= 0) {
		launch_clear_points(launch);
		if (launch->job.started)
			provision_finish(&launch->provision, session);
		if (launch->job.started && session->direct)
			direct_report(&launch->held, launch->workspace);
		status = launch->mode == LAUNCH_RUN ? status : launch->earlier_status;
		if (status >= 0)
			session_finish(session, status);
		else
			session_unlock_run(session);
	}
	if (launch->fresh && !launch->job.started)
		launch_purge(launch, &ignored);
}

void launch_release(struct launch *launch)
{
	strings_release(&launch->job.missing);
	strings_release(&launch->points);
	direct_release(&launch->held);
	provision_release(&launch->provision);
	session_release(&launch->session);
}

int launch_status(int result, struct error *err)
{
	int status = err->status;

	if (result >= 0 || (status != EXIT_CANNOT_RUN && status != EXIT_NOT_FOUND))
		return result;
	say_error(err);
	error_release(err);
	return status;
}
