#include "session/git/confined.h"

#include "session/sandbox/oneshot.h"
#include "session/util/environment.h"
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

/* The user's own git may be the only one on the machine that knows the repository's format. */
static void mount_users_git(struct mounts *mounts, struct strings *env)
{
	AUTO_FREE char *dirs = host_variable("PATH");
	AUTO_FREE char *program = host_program("git");
	AUTO_FREE char *real = program ? realpath(program, NULL) : NULL;

	strings_adopt(env, format("PATH=%s", dirs ?: DEFAULT_PATH));
	if (!real)
		return;
	mount_prefix(mounts, program);
	if (!streq(real, program))
		mount_prefix(mounts, real);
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

static int run_script(const struct session *session, const struct repo *repo,
		      struct confinement *confinement, const char *script, struct git_io io,
		      struct error *err)
{
	/* The script's $0 is where the git directory lies within the common one. */
	const char *const argv[] = { "/bin/sh", "-ec", script,
				     path_within(repo->git_dir, repo->common_dir) ?: "", NULL };
	struct process process = PROCESS(.argv = argv, .out = io.out);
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
	AUTO_FREE char *path = path_join(source->repo->common_dir, name);

	mounts_add_view(&confinement->mounts, source->session->project, stack, path, target,
			"a git directory");
}

static void mount_source(struct confinement *confinement, const struct source *source)
{
	mount_part(confinement, source, source->refs, "", "/git/own");
	mount_part(confinement, source, source->own, "objects", "/git/objects");
	if (source->base)
		mount_part(confinement, source, source->base, "", "/git/base");
	if (source->snapshots) {
		struct mount *layer = mounts_add(&confinement->mounts, MOUNT_TREE, "/git/snapshots",
						 NULL, "new objects");

		strings_add(&layer->layers, source->snapshots);
		layer->disposable = true;
	}
	strings_adopt(&confinement->env, format("GIT_OBJECT_DIRECTORY=/git/%s",
						source->snapshots ? "snapshots" : "objects"));
	/* The agent may have removed its own list of alternates. */
	strings_adopt(&confinement->env, format("GIT_ALTERNATE_OBJECT_DIRECTORIES=/git/objects%s",
						source->repo->is_new ? "" : ":/git/base/objects"));
}

static int run_on_source(const struct source *source, const char *script, struct git_io io,
			 struct error *err)
{
	AUTO(confinement) confinement = { 0 };

	mount_source(&confinement, source);
	return run_script(source->session, source->repo, &confinement, script, io, err);
}

struct source source_of_base(const struct session *session, const struct repo *repo)
{
	const struct stack *base = &session_tree(session, repo_tree_name(repo))->base;

	return (struct source){
		.session = session, .repo = repo, .base = base, .refs = base, .own = base
	};
}

int source_refs(const struct source *source, struct refs *base, struct refs *own, struct error *err)
{
	bool has_own = source->refs != source->base;
	AUTO_FREE char *script =
		format(LIMITS "for side in %s %s; do\nexport GIT_DIR=\"/git/$side/$0\"\n%sdone",
		       source->base ? "base" : "", has_own ? "own" : "", LIST_REFS);
	AUTO(buffer) output = { 0 };
	int r = run_on_source(source, script, GIT_IO(.output = &output), err);
	struct fields lines = fields_of(&output);

	if (source->base)
		refs_take(base, &lines);
	if (own && has_own)
		refs_take(own, &lines);
	else if (own)
		*own = refs_copy(base);
	return r;
}

/*
 * Prints a line each for the branch, HEAD, the index and the tip. Then it prints the paths that no
 * commit has, an empty path, and the repositories inside the worktree; each ends with a NUL.
 */
static const char snapshot_script[] = LIMITS
	"export GIT_DIR=\"/git/own/$0\"\n"
	"git symbolic-ref -q HEAD || echo\n"
	"head=$(git rev-parse -q --verify HEAD) || head=\n"
	"echo \"$head\"\n"
	"[ -d /work ] || exit 0\n"
	"cd /work\n"
	"fifo=$(find . -type p -path '*/.git*')\n"
	"[ -z \"$fifo\" ] || { echo \"git would wait for ever on $fifo\" >&2; exit 1; }\n"
	/* With a fixed date and author, the same files give the same commits. */
	"date=$(git log -1 --format=%cd --date=raw $head 2>/dev/null) || date='0 +0000'\n"
	"export GIT_AUTHOR_DATE=\"@$date\" GIT_AUTHOR_NAME=session GIT_AUTHOR_EMAIL=\n"
	"export GIT_COMMITTER_DATE=\"@$date\" GIT_COMMITTER_NAME=session GIT_COMMITTER_EMAIL=\n"
	"export GIT_WORK_TREE=/work GIT_INDEX_FILE=/tmp/index\n"
	"set_config() { GIT_CONFIG_PARAMETERS=\"$GIT_CONFIG_PARAMETERS '$1'\"; }\n"
	"set_config core.splitIndex=false\n"
	"set_config core.excludesFile=/git/excludes\n"
	/* LFS would put content where no pack takes it along, so files are stored as they are. */
	"for key in process= clean= required=false; do set_config filter.lfs.$key; done\n"
	"[ ! -f \"$GIT_DIR/index\" ] || cp -p \"$GIT_DIR/index\" /tmp/index\n"
	/* commit MESSAGE PARENT: prints a commit of the index, or PARENT if that is the same. */
	"commit() {\n"
	"tree=$(git write-tree --missing-ok) || return\n"
	"if [ -n \"$2\" ] && [ $tree = $(git rev-parse $2^{tree}) ]; then echo $2\n"
	"else git commit-tree -m \"$1\" ${2:+-p $2} $tree; fi\n"
	"}\n"
	"add() { git update-index -z --add --remove --replace --stdin </tmp/paths; }\n"
	/* A file with a conflict counts as staged the way it is in the worktree. */
	"git diff-files -z --name-only --ignore-submodules=dirty --diff-filter=U >/tmp/paths\n"
	"add\n"
	/* Two flags hide edits from git. Only the absent files of a sparse checkout keep theirs. */
	"git ls-files -v >/tmp/flags\n"
	"sed -n 's/^[hs] //p' /tmp/flags | git update-index --no-assume-unchanged --stdin\n"
	"sed -n 's/^[Ss] //p' /tmp/flags >/tmp/skipped\n"
	"if [ -s /tmp/skipped ]; then\n"
	"git update-index --no-skip-worktree --stdin </tmp/skipped\n"
	"git ls-files --deleted | grep -Fxf /tmp/skipped | git update-index --skip-worktree --stdin\n"
	"fi\n"
	"index=$(commit 'Staged changes' \"$head\")\n"
	"echo $index\n"
	"git diff-files -z --name-only --ignore-submodules=dirty >/tmp/paths\n"
	"git ls-files -z --others --exclude-standard >>/tmp/paths\n"
	"add\n"
	/* If a staged version is neither committed nor in the worktree, its commit is kept. */
	"git diff-tree -r --root --no-commit-id --name-only --diff-filter=d $head $index >/tmp/staged\n"
	"git diff-index --cached --name-only $index >/tmp/edited\n"
	"parent=$head\n"
	"[ ! -s /tmp/staged ] || ! grep -qFxf /tmp/staged /tmp/edited || parent=$index\n"
	"commit 'Uncommitted edits' \"$parent\"\n"
	"git ls-files -z --others --directory --no-empty-directory\n"
	"printf '\\0'\n"
	"find . -name .git -prune ! -path ./.git -print0 2>/dev/null || :\n";

static void mount_worktree(struct confinement *confinement, const struct source *source,
			   const struct layout *layout, const struct worktree *worktree)
{
	mounts_add_view(&confinement->mounts, source->session->project, &worktree->tree.own,
			worktree_dir(worktree), "/work", "a worktree");
	list_each (other, &layout->worktrees) {
		const char *inner = path_within(other->path, worktree->path);
		AUTO_FREE char *target = path_join("/work", inner ?: "");

		if (inner && *inner && worktree_dir(other))
			mounts_add(&confinement->mounts, MOUNT_HIDE, target, NULL,
				   "another worktree");
	}
}

int source_snapshot(const struct source *source, const struct layout *layout,
		    const struct worktree *worktree, const char *excludes_file,
		    struct worktree_snapshot *snapshot, struct error *err)
{
	struct repo linked = *source->repo;
	AUTO(confinement) confinement = { 0 };
	AUTO(buffer) output = { 0 };
	struct fields fields;
	const char *line;
	int r;

	linked.git_dir = worktree->git_dir;
	mount_source(&confinement, source);
	if (worktree_dir(worktree))
		mount_worktree(&confinement, source, layout, worktree);
	if (excludes_file)
		mounts_add(&confinement.mounts, MOUNT_READ_ONLY, "/git/excludes", excludes_file,
			   "what you have git ignore")
			->optional = true;
	r = run_script(source->session, &linked, &confinement, snapshot_script,
		       GIT_IO(.output = &output), err);
	if (r < 0)
		return r;
	fields = fields_of(&output);
	line = fields_take(&fields, '\n') ?: "";
	snapshot->branch = skip_prefix(line, BRANCHES) ? xstrdup(line) : NULL;
	oid_parse(fields_take(&fields, '\n') ?: "", &snapshot->head);
	oid_parse(fields_take(&fields, '\n') ?: "", &snapshot->index);
	oid_parse(fields_take(&fields, '\n') ?: snapshot->head.hex, &snapshot->tip);
	while ((line = fields_take(&fields, '\0')) && *line)
		strings_add(&snapshot->left_out, line);
	while ((line = fields_take(&fields, '\0'))) {
		AUTO_FREE char *dir = path_parent(skip_prefix(line, "./") ?: line);

		strings_adopt(&snapshot->repositories, format("%s/", dir));
	}
	return 0;
}

void worktree_snapshot_release(struct worktree_snapshot *snapshot)
{
	free(snapshot->branch);
	strings_release(&snapshot->left_out);
	strings_release(&snapshot->repositories);
}

/* Missing objects are passed over. The host checks later that it has all that it needs. */
int source_pack(const struct source *source, const struct buffer *range, int out, struct error *err)
{
	static const char script[] = LIMITS
		"export GIT_DIR=\"/git/own/$0\"\n"
		"git rev-list --objects --ignore-missing --missing=allow-any --stdin |\n"
		"git pack-objects --quiet --window=0 --compression=1 --delta-base-offset --stdout";

	return run_on_source(source, script, GIT_IO(.input = range, .out = out), err);
}

int run_in_git_tree(const struct session *session, const struct repo *repo, struct id scratch,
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
			       &session_tree(session, repo_tree_name(repo))->own, "", "/git",
			       "a git directory");
	tree->kind = MOUNT_TREE;
	tree->work = format("%s/%s.work", scratch_path, dir);
	strings_adopt(&confinement.env, format("GIT_DIR=/git/%s", repo->git_dir));
	return run_script(session, repo, &confinement, script, GIT_IO(), err);
}
