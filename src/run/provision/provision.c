#include "session/run/parts.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <glob.h>

static const char *const gpu_devices[] = {
	"/dev/dri/renderD*", "/dev/kfd", "/dev/dxg", "/dev/nvidia*", "/dev/accel",
};

static void mention_untrusted(const struct settings *settings)
{
	AUTO(strings) keys = { 0 };
	AUTO(buffer) list = { 0 };

	list_each (assignment, &settings->assignments) {
		if (assignment->ignored && !strings_contain(&keys, assignment->key)) {
			strings_add(&keys, assignment->key);
			buffer_format(&list, "%s%s", list.len ? ", " : "", assignment->key);
		}
	}
	if (!keys.len)
		return;
	say("ignoring what would loosen the sandbox in " PROJECT_SETTINGS ": %s", list.data);
	say_hint("read the file; 'session trust' then accepts it");
}

int provision_open(struct provision *provision, struct workspace *workspace,
		   const struct strings *command, struct error *err)
{
	const struct settings *settings = workspace->settings;
	int r;

	*provision = (struct provision){ .workspace = workspace, .command = command };
	if (!home_directory() || streq(home_directory(), "/"))
		return refuse(err, EINVAL,
			      "HOME must be the absolute path of a directory below '/'");
	provision->home = realpath(home_directory(), NULL) ?: path_normalize("/", home_directory());
	r = tools_load(&provision->tools, settings, err)
		    ?: profiles_load(&provision->profiles, err)
		    ?: profiles_choose(&provision->profiles, settings,
				       command->len ? command->at[0] : "", &provision->profile, err);
	if (r < 0)
		return r;
	agents_find(provision);
	mention_untrusted(settings);
	return 0;
}

void provision_release(struct provision *provision)
{
	list_each (agent, &provision->agents) {
		state_policy_free(agent->policy);
		strings_release(&agent->links);
	}
	free(provision->agents.at);
	profiles_release(&provision->profiles);
	tools_release(&provision->tools);
	strings_release(&provision->env);
	free(provision->home);
	if (provision->login_lock)
		close(provision->login_lock);
	*provision = (struct provision){ 0 };
}

/*
 * Around a project that is not in the home, the sandbox is read-only, unless the project lies in
 * /tmp or the like. For "/var/tmp/job/app", a tree at "/var/tmp/job" keeps what goes to "../x".
 */
static void plan_surroundings(const char *root, struct trees *trees)
{
	const char *scratch = scratch_dir_of(root);
	const char *end = scratch ? strchr(path_within(root, scratch), '/') : NULL;

	if (!end || tree_holding(trees, root))
		return;
	*list_push(trees) = (struct tree){
		.name = xstrdup("surroundings"),
		.kind = TREE_HOME,
		.path = xstrndup(root, end - root),
		.source = xstrdup(""),
	};
}

void provision_plan(const struct provision *provision, struct trees *trees)
{
	*list_push(trees) = (struct tree){
		.name = xstrdup("home"),
		.kind = TREE_HOME,
		.path = xstrdup(provision->home),
		.source = xstrdup(""),
	};
	plan_surroundings(provision->workspace->root, trees);
	agents_plan(provision, trees);
	caches_plan(provision, trees);
}

/* A tree over a directory that an earlier run made in the home would hide what is in it. */
static bool is_taken(const struct session *session, const struct tree *wanted)
{
	const struct tree *holder = tree_holding(&session->now.trees, wanted->path);
	AUTO(view) view = { 0 };
	AUTO(error) unreadable = { 0 };
	struct version there = { 0 };

	if (session_tree(session, wanted->name) || (holder && streq(holder->path, wanted->path)))
		return true;
	return holder && holder->kind == TREE_HOME &&
	       stack_view(session->project, &holder->own, &view, &unreadable) == 0 &&
	       view_find(&view, path_within(wanted->path, holder->path), &there) == 0 && there.mode;
}

static int add_tree(const struct provision *provision, struct session *session,
		    const struct tree *tree, struct error *err)
{
	AUTO(stack) base = { 0 };
	int r;

	if (is_taken(session, tree))
		return 0;
	r = tree->kind == TREE_STATE ? agents_freeze(provision, tree, &base, err) : 0;
	return r
		       ?: session_add_tree(session, tree->kind, tree->name, tree->path,
					   tree->source, &base, err);
}

int provision_trees(struct provision *provision, struct session *session, struct error *err)
{
	size_t old_trees = session->now.trees.len;
	bool new_home = !session_tree(session, "home");
	AUTO(snapshot) plan = { 0 };
	int r = 0;

	provision_plan(provision, &plan.trees);
	list_each (tree, &plan.trees)
		r = r ?: add_tree(provision, session, tree, err);
	if (r >= 0 && new_home)
		r = seed_dotfiles(provision, session, old_trees, err);
	list_each (profile, &provision->profiles)
		if (r >= 0 && profile->file.path && session->now.trees.len > old_trees)
			r = seed_agent_file(provision, session, old_trees, profile, err);
	if (r >= 0 && provision->profile && provision->profile->login.file)
		r = login_link(provision, session, err);
	return r;
}

static int refuse_project(const char *key, const char *path, struct error *err)
{
	refuse(err, EINVAL, "%s: '%s' is the project, which changes only at a commit", key,
	       quote(path));
	return hint(err, "'--direct' lets a session write to the real project");
}

static int refuse_way_out(const char *origin, const char *path, const char *real, struct error *err)
{
	refuse(err, ELOOP,
	       "%s: '%s' leads through a symlink in the project, which anyone may change",
	       quote(origin), quote(path));
	return hint(err, "if you mean '%s', write that", quote(real));
}

/* A file's path may be for another machine, but a flag's is meant now. */
static int show_given(const struct visibility *visibility, enum mount_kind kind, const char *key,
		      const struct strings *paths, struct error *err)
{
	const struct workspace *workspace = visibility->provision->workspace;

	for (size_t i = 0; i < paths->len; i++) {
		const char *origin = settings_list_origin(workspace->settings, key, i);
		AUTO_FREE char *real = realpath(paths->at[i], NULL), *landing = NULL;

		if (!real && streq(origin, FROM_FLAG))
			return fail(err, errno, "--%s: cannot use '%s'", key, quote(paths->at[i]));
		if (!real) {
			say("%s: passing over '%s': %s", quote(origin), quote(paths->at[i]),
			    strerror(errno));
			continue;
		}
		if (!streq(origin, FROM_FLAG) && !path_within(real, workspace->root) &&
		    passes_project(visibility->provision, paths->at[i]))
			return refuse_way_out(origin, paths->at[i], real, err);
		if (kind == MOUNT_WRITABLE && streq(real, workspace->root))
			return refuse_project(key, real, err);
		landing = visibility_landing(visibility, paths->at[i]);
		mounts_add(visibility->mounts, kind, landing, real, origin);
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

static void add_home_link(const struct visibility *visibility)
{
	AUTO_FREE char *given = path_normalize("/", home_directory());

	if (!streq(given, visibility->provision->home) && !visibility_has(visibility, given))
		mounts_add(visibility->mounts, MOUNT_SYMLINK, given, visibility->provision->home,
			   "$HOME");
}

int provision_mounts(struct provision *provision, const struct session *session,
		     struct mounts *mounts, struct error *err)
{
	const struct visibility visibility = { provision, &session->now.trees, mounts };
	const struct settings *settings = provision->workspace->settings;
	const struct profile *profile = provision->profile;
	int r = show_given(&visibility, MOUNT_READ_ONLY, "ro", &settings->ro, err)
			?: show_given(&visibility, MOUNT_WRITABLE, "rw", &settings->rw, err);

	if (r < 0)
		return r;
	add_home_link(&visibility);
	for (size_t i = 0; profile && i < profile->ro.len; i++)
		visibility_show(&visibility, profile->ro.at[i], "the agent's profile");
	agents_show_links(&visibility);
	agents_cover_secrets(&visibility, session->project);
	tools_show(&visibility);
	command_show(&visibility);
	if (settings->gpu)
		add_gpus(mounts);
	if (settings->ssh_agent)
		add_ssh_agent(&visibility);
	return profile && profile->login.file ? login_mount(provision, mounts, err) : 0;
}

void provision_finish(struct provision *provision, const struct session *session)
{
	if (provision->profile)
		remember_answers(provision, session);
	if (provision->login_lock)
		login_finish(provision, session);
}
