#include "session/git/confined.h"

#include "session/sandbox/oneshot.h"
#include "session/util/text.h"

/* Hostile objects can keep git busy for ever. */
#define LIMITS "ulimit -t 3600\n"

/* The agent could have forged any of the caches that git keeps among its objects. */
static const char settings[] = NOTHING_RUNS "'core.commitGraph=false' 'core.multiPackIndex=false' "
					    "'pack.useBitmaps=false' 'core.fsync=none'";

static const char *const fixed_variables[] = {
	"GIT_CONFIG_NOSYSTEM=1", settings, "GIT_NO_REPLACE_OBJECTS=1", "GIT_ALLOW_PROTOCOL=",
	"GIT_WORK_TREE=/tmp",
};

static void mount_prefix(struct mounts *mounts, const char *program)
{
	AUTO_FREE char *bin = path_parent(program);
	AUTO_FREE char *prefix = path_parent(bin);

	if (!path_is_system(program) && !streq(prefix, "/"))
		mounts_add(mounts, MOUNT_READ_ONLY, prefix, NULL, "your git");
}

/* It may be the only git on the machine that knows the repository's format. */
static void mount_users_git(struct mounts *mounts, struct strings *env)
{
	AUTO_FREE char *dirs = xstrdup(getenv("PATH") ?: DEFAULT_PATH);

	strings_adopt(env, format("PATH=%s", dirs));
	for (char *rest = dirs, *dir; (dir = strsep(&rest, ":"));) {
		AUTO_FREE char *program = path_join(dir, "git");
		AUTO_FREE char *real = *dir == '/' ? realpath(program, NULL) : NULL;

		if (!real || access(real, X_OK) < 0)
			continue;
		mount_prefix(mounts, program);
		if (!streq(real, program))
			mount_prefix(mounts, real);
		return;
	}
}

struct confinement {
	struct mounts mounts;
	struct strings env;
};

static void confinement_release(struct confinement *confinement)
{
	mounts_release(&confinement->mounts);
	strings_release(&confinement->env);
}

static int run_script(const struct session *session, const struct module *module,
		      struct confinement *confinement, const char *script, struct git_io io,
		      struct error *err)
{
	/* The script's $0 is where the git directory lies within the common one. */
	const char *const argv[] = { "/bin/sh", "-ec", script,
				     path_within(module->git_dir, module->common_dir) ?: "", NULL };
	struct process process = { .argv = argv, .out = io.out };
	AUTO(buffer) complaints = { 0 };
	int status;

	mounts_add_git(&confinement->mounts, session);
	mount_users_git(&confinement->mounts, &confinement->env);
	for (size_t i = 0; i < ARRAY_SIZE(fixed_variables); i++)
		strings_add(&confinement->env, fixed_variables[i]);
	process.env = (const char *const *)confinement->env.at;
	status = sandbox_run(session->project->store, &confinement->mounts, &process, io.input,
			     io.output, &complaints, err);
	return status > 0 ? git_failure("git", &complaints, err) : status;
}

static void mount_part(struct confinement *confinement, const struct source *source,
		       const struct stack *stack, const char *name, const char *target)
{
	AUTO_FREE char *path = path_join(source->module->common_dir, name);

	mounts_add_view(&confinement->mounts, source->session->project, stack, path, target,
			"a git directory");
}

static int run_on_source(const struct source *source, const char *script, struct git_io io,
			 struct error *err)
{
	AUTO(confinement) confinement = { 0 };

	mount_part(&confinement, source, source->pinned, "", "/git/own");
	mount_part(&confinement, source, source->own, "objects", "/git/objects");
	strings_add(&confinement.env, "GIT_OBJECT_DIRECTORY=/git/objects");
	if (source->base) {
		mount_part(&confinement, source, source->base, "", "/git/base");
		/* The agent may have removed its own list of alternates. */
		if (session_tree(source->session, "git"))
			strings_add(&confinement.env,
				    "GIT_ALTERNATE_OBJECT_DIRECTORIES=/git/base/objects");
	}
	return run_script(source->session, source->module, &confinement, script, io, err);
}

int source_refs(const struct source *source, struct refs *base, struct refs *own, struct error *err)
{
	AUTO_FREE char *script =
		format(LIMITS "for side in %s %s; do\nexport GIT_DIR=\"/git/$side/$0\"\n%sdone",
		       source->base ? "base" : "", own ? "own" : "", LIST_REFS);
	AUTO(buffer) output = { 0 };
	int r = run_on_source(source, script, GIT_IO(.output = &output), err);
	struct fields lines = fields_of(&output);

	if (source->base)
		refs_take(base, &lines);
	if (own)
		refs_take(own, &lines);
	return r;
}

/* What is missing here is passed over: whether the project then lacks it is for the host to say. */
int source_pack(const struct source *source, const struct buffer *range, int out, struct error *err)
{
	static const char script[] = LIMITS
		"export GIT_DIR=\"/git/own/$0\"\n"
		"git rev-list --objects --ignore-missing --missing=allow-any --stdin |\n"
		"git pack-objects --quiet --window=0 --compression=1 --delta-base-offset --stdout";

	return run_on_source(source, script, GIT_IO(.input = range, .out = out), err);
}

int furnish_git_tree(const struct session *session, const struct module *module, struct id scratch,
		     const char *dir, const char *script, struct error *err)
{
	AUTO_FREE char *scratch_path = layer_path(session->project, scratch);
	AUTO(confinement) confinement = { 0 };
	AUTO(stack) inputs = { 0 };
	struct mount *tree;

	stack_push(&inputs, scratch);
	mounts_add_view(&confinement.mounts, session->project, &inputs, dir, "/scratch",
			"what git is to take in");
	tree = mounts_add_view(&confinement.mounts, session->project,
			       &session_tree(session, "git")->own, "", "/git", "a git directory");
	tree->kind = MOUNT_TREE;
	tree->work = format("%s/%s.work", scratch_path, dir);
	strings_adopt(&confinement.env, format("GIT_DIR=/git/%s", module->git_dir));
	return run_script(session, module, &confinement, script, GIT_IO(0), err);
}
