#include "session/run/run.h"

#include "run/mountpoints.h"
#include "run/provision/defaults.h"
#include "run/provision/parts.h"
#include "run/readiness.h"
#include "session/git/freeze.h"
#include "session/git/from.h"
#include "session/ops/give-way.h"
#include "session/ops/outside.h"
#include "session/run/login.h"
#include "session/run/resume.h"
#include "session/run/saved-flags.h"
#include "session/sandbox/control.h"
#include "session/sandbox/transcript.h"
#include "session/store/editors.h"
#include "session/util/notice.h"

#include <signal.h>

/*
 * Opens the session that the request names, if it exists. A main run does not lock the project yet,
 * so that its sandbox can begin while it waits for the lock. A guest needs the lock first, to learn
 * whether it needs a sandbox at all.
 */
static int find_session(struct run *run, struct error *err)
{
	struct workspace *workspace = run->workspace;
	const char *name = run->request->name;
	bool guest = run->request->mode == RUN_GUEST;
	int r;

	r = guest ? workspace_lock(workspace, err) : workspace_open(workspace, err);
	if (r < 0)
		return r;
	r = name ? session_check_name(name, err) : 0;
	if (r < 0)
		return r;
	if (!guest && (!name || !session_exists(&workspace->project, name)))
		return 0;
	return session_open(&run->session, &workspace->project, name, err);
}

/* Sets `joined` if the session's sandbox lets us in. A sandbox that is ending is waited for. */
static int try_to_join(struct run *run, struct error *err)
{
	int r;

	if (run->request->mode != RUN_GUEST || !session_is_running(&run->session))
		return 0;
	r = sandbox_join(&run->session, &run->channel, err);
	if (r < 0)
		return r;
	if (run->channel < 0)
		return session_wait(&run->session, err);
	run->joined = true;
	return 0;
}

static int start_init(struct run *run, struct error *err)
{
	const struct settings *settings = run->workspace->settings;
	const struct watch_options watch = { settings->limits, &settings->denied_programs };
	AUTO(strings) secrets = keys_in_memory(settings);
	struct sandbox_options options = {
		.store = run->workspace->store.path,
		.host_network = settings->net == NET_HOST,
		.seccomp_notify = settings->directory_renames ? NOTIFY_RENAMES : NOTIFY_NOTHING,
		.sudo = true,
		.shared = run->request->mode == RUN_GUEST,
		.watch = &watch,
		.secrets = &secrets,
	};
	int r;

	if (settings_watch_commands(settings))
		options.seccomp_notify |= NOTIFY_COMMANDS;
	if (run->request->traced)
		options.seccomp_notify |= NOTIFY_RENAMES | NOTIFY_LOOKUPS;
	r = sandbox_begin(&run->sandbox, &options, err);
	if (r < 0)
		return r;
	return limiter_confine(&run->limiter, run->sandbox.init, &settings->limits,
			       run->request->direct || run->session.direct, err);
}

static int create_session(struct run *run, struct error *err)
{
	const struct run_request *request = run->request;
	struct workspace *workspace = run->workspace;
	AUTO(frozen) frozen = { 0 };
	AUTO(from) from = { 0 };
	int r;

	r = from_resolve(&from, workspace->repository, request->from, err);
	if (r < 0)
		return r;
	r = session_create(&run->session, &workspace->project, request->name, err);
	if (r < 0)
		return r;
	run->fresh = true;
	run->session.direct = request->direct;
	if (request->direct)
		return 0;
	readiness_warn_once(workspace);
	r = freeze_project(&frozen, &workspace->project, workspace->repository, workspace->settings,
			   request->on_progress, err);
	if (r < 0)
		return r;
	r = from_apply(&from, &frozen, &workspace->project, workspace->repository,
		       workspace->settings, err);
	if (r < 0)
		return r;
	from_remember(&from, &run->session);
	if (request->on_omissions)
		request->on_omissions(&frozen.project.omissions);
	return frozen_add_trees(&frozen, &run->session, err);
}

int run_create(struct run *run, struct error *err)
{
	int r = workspace_lock(run->workspace, err);

	if (r < 0)
		return r;
	r = flags_apply(run->workspace, &run->session, run->request, err);
	if (r < 0)
		return r;
	return create_session(run, err);
}

static int resume_session(struct run *run, struct error *err)
{
	const struct run_request *request = run->request;
	struct session *session = &run->session;
	int r;

	r = session_reload(session, err);
	if (r < 0)
		return r;
	if (request->from && !request->prepared) {
		refuse(err, EEXIST, "'%s' exists already, and only a new session takes --from",
		       session->name);
		return hint(err, "choose another name, or leave --from out to resume it");
	}
	if (request->mode == RUN_MAIN && request->direct && !session->direct) {
		refuse(err, EINVAL, "'%s' has its own copy of the project, so it cannot be direct",
		       session->name);
		return hint(err, "choose another name");
	}
	if (request->mode == RUN_MAIN && !request->direct && session->direct) {
		refuse(err, EINVAL, "'%s' works on the real project", session->name);
		return hint(err, "'session run -n %s --direct' resumes it so", session->name);
	}
	if (session->torn)
		say("the power failed while '%s' was in use: its latest files may be incomplete",
		    session->name);
	r = request->mode == RUN_MAIN ? editor_give_way(session, err) : 0;
	if (r < 0)
		return r;
	if (session_is_running(session)) {
		refuse(err, EBUSY, "'%s' is running already", session->name);
		if (attach_is_possible(session))
			return hint(err, "'session attach %s' returns to it", session->name);
		return hint(err, "'session exec %s sh' joins it; 'session stop %s' ends it",
			    session->name, session->name);
	}
	run->fresh = request->prepared;
	return 0;
}

/* Saves the session as running. Returns the socket on which its init will accept guests. */
static int mark_running(struct run *run, struct error *err)
{
	struct session *session = &run->session;
	AUTO_FD int listener = -1;
	int r;

	r = run->fresh ? outside_note_dotfiles(session, err) : 0;
	if (r < 0)
		return r;
	r = run->fresh ? resume_inherit(session, run->request->resumption, err) : 0;
	if (r < 0)
		return r;
	if (run->request->mode == RUN_MAIN) {
		resume_record(run->workspace, session, run->request);
		flags_save(run->workspace, session, run->request);
		unlinkat(session->dir, TERMINAL_LOG, 0);
	}
	/* A supervisor that was killed has left them. */
	attach_remove_files(session->dir);
	run->earlier = session_last_ending(session);
	listener = control_listen(session, err);
	if (listener < 0)
		return listener;
	r = session_lock_run(session, err);
	if (r < 0)
		return r;
	r = session_mark_for_editor(session, run->request->for_editor, err);
	if (r < 0)
		return r;
	return take_fd(&listener);
}

/* Sends the spec's mounts to init, which makes them while we go on. */
static int build_sandbox(struct run *run, int listener, struct error *err)
{
	const struct profile *profile = run->provision.profile;
	const struct limits *limits = &run->workspace->settings->limits;
	const struct sandbox_plan plan = {
		.hostname = (profile ? profile->login.hostname : NULL) ?: run->session.name,
		.mounts = &run->spec.mounts,
		.gateway = run->network.gateway.link,
		.listener = listener,
		.run_lock = run->session.run_lock,
		.project = run->session.project->path,
		.warm_up = profile && !run->session.direct && !limits->of[RESOURCE_PIDS],
	};

	if (login_is_wanted(&run->provision)) {
		int lock = login_lock(&run->provision, err);

		if (lock < 0)
			return lock;
		run->login_lock = lock;
	}
	mountpoints_find(&run->mountpoints, &run->session, &run->spec.mounts);
	run->channel = run->sandbox.channel;
	return sandbox_build(&run->sandbox, &plan, err);
}

int run_start(struct run *run, struct error *err)
{
	struct workspace *workspace = run->workspace;
	struct provision *provision = &run->provision;
	struct session *session = &run->session;
	struct run_spec *spec = &run->spec;
	AUTO_FD int listener = -1;
	int r;

	/* If whoever started us ignores SIGCHLD, we could not wait for our children. */
	signal(SIGCHLD, SIG_DFL);
	r = find_session(run, err);
	if (r < 0)
		return r;
	r = flags_apply(workspace, session, run->request, err);
	if (r < 0)
		return r;
	r = try_to_join(run, err);
	if (r < 0)
		return r;

	/* Init starts as early as it can, and makes its namespaces while we freeze the project. */
	r = run->joined ? 0 : start_init(run, err);
	if (r < 0)
		return r;
	r = provision_open(provision, workspace, run->request->command, err);
	if (r < 0)
		return r;
	if (run->joined) {
		project_unlock(&workspace->project);
		project_unpin(&workspace->project);
		return 0;
	}

	/* Under the project lock, the session gets its trees and is marked as running. */
	r = workspace_lock(workspace, err);
	if (r < 0)
		return r;
	r = session->project ? resume_session(run, err) : create_session(run, err);
	if (r < 0)
		return r;
	run_spec_add_trees(spec, provision, session);
	r = provision_create_trees(provision, &spec->trees, session, err);
	if (r < 0)
		return r;
	listener = mark_running(run, err);
	if (listener < 0)
		return listener;
	project_unlock(&workspace->project);

	/* The gateway is a fork, so it starts before we read the agents' settings and keys. */
	r = run_spec_add_network(spec, provision, session, err);
	if (r < 0)
		return r;
	r = network_start(&run->network, spec->net, &spec->gateway, session->dir, err);
	if (r < 0)
		return r;
	r = keys_begin(&run->keys, provision, session, err);
	if (r < 0)
		return r;

	r = run_spec_add_contents(spec, provision, session, err);
	if (r < 0)
		return r;
	key_answers_give(&run->key_answers, provision, session, &run->keys.kept, &spec->env);
	r = keys_add_mounts(&run->keys, session, &spec->mounts, err);
	if (r < 0)
		return r;
	r = build_sandbox(run, listener, err);
	if (r < 0)
		return r;
	r = limiter_watch(&run->limiter, run->channel, session, workspace->settings, err);
	if (r < 0)
		return r;
	project_unpin(&workspace->project);
	return sudo_helper_start(&run->sudo, workspace, session, run->channel, err);
}

int run_execute(struct run *run, struct error *err)
{
	const struct provision *provision = &run->provision;
	struct spawn *spawn = &run->job.spawn;
	bool has_login = false;
	int r;

	if (login_is_wanted(provision)) {
		has_login = !run->joined || login_is_mounted(provision, &run->session);
		login_announce(provision, &run->session, has_login);
	}
	if (run->joined)
		run_spec_add_environment(&run->spec, provision, &run->session, has_login);
	if (run->request->mode == RUN_MAIN)
		missing_announce(provision, &run->session);
	r = run->joined ? keys_begin(&run->keys, provision, &run->session, err) : 0;
	if (r < 0)
		return r;
	r = provision_fetch_keys(provision, &run->spec.env, err);
	if (r < 0)
		return r;
	r = keys_withhold(&run->keys, provision, &run->session, &run->spec.env, err);
	if (r < 0)
		return r;
	if (run->request->resumption)
		flags_say_unsaved(run->request, &run->spec.env);

	spawn->argv = (const char *const *)run->request->command->at;
	spawn->env = (const char *const *)run->spec.env.at;
	spawn->cwd = run->workspace->cwd;
	spawn->timeout = run->request->timeout;
	run->job.alarms = &run->limiter.listener;
	r = job_run(&run->job, run->channel, err);
	if (r < 0 && (err->status == EXIT_CANNOT_RUN || err->status == EXIT_NOT_FOUND)) {
		r = (int)err->status;
		say_error(err);
		error_release(err);
	}
	return r;
}

/* Collects what later sessions share, and warns of what a direct session has left on the host. */
static void after_command(struct run *run)
{
	remember_answers(&run->provision, &run->session);
	key_answers_collect(&run->key_answers, &run->provision, &run->session);
	agents_remove_transient(&run->provision, &run->session);
	if (run->login_lock >= 0)
		login_finish(&run->provision, &run->session, run->login_lock);
	close_fd(&run->login_lock);
	if (run->session.direct)
		direct_report(&run->spec.direct, run->workspace);
}

void run_end(struct run *run, int status)
{
	struct session *session = &run->session;
	struct ending ending = { status, run->job.stopped_by_user };
	AUTO(error) ignored = { 0 };

	/* A start that failed may still hold the lock. */
	project_unlock(&run->workspace->project);
	if (run->joined)
		close(run->channel);
	run->channel = -1;
	sudo_helper_release(&run->sudo);
	sandbox_release(&run->sandbox);
	keys_end(&run->keys, session, run->joined);
	network_release(&run->network);
	limiter_end(&run->limiter, status);

	if (session->project && session->run_lock >= 0) {
		mountpoints_remove(&run->mountpoints, session);
		if (run->job.started)
			after_command(run);
		session_finish(session, run->request->mode == RUN_GUEST ? run->earlier : ending);
	}
	if (run->fresh && !run->job.started)
		run_purge(run, &ignored);
}

int run_purge(struct run *run, struct error *err)
{
	struct project *project = &run->workspace->project;
	int r;

	r = project_pin(project, err);
	if (r < 0)
		return r;
	r = workspace_lock(run->workspace, err);
	if (r == 0 && !session_name_is_running(project, run->session.name))
		r = session_purge(project, run->session.name, err);
	project_unlock(project);
	return r;
}

void run_release(struct run *run)
{
	close_fd(&run->login_lock);
	strings_release(&run->job.missing);
	strings_release(&run->mountpoints);
	key_answers_release(&run->key_answers);
	run_spec_release(&run->spec);
	provision_release(&run->provision);
	session_release(&run->session);
}
