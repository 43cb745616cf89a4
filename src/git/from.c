#include "session/git/from.h"

#include "git/from-files.h"
#include "session/config/policy.h"
#include "session/git/refs.h"
#include "session/git/revisions.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* What git keeps of a merge, a rebase or the like that the user is in the middle of. */
static const char *const unfinished_files[] = {
	"MERGE_HEAD",	    "MERGE_MSG",   "MERGE_MODE",   "AUTO_MERGE",   "SQUASH_MSG",
	"CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD",  "rebase-merge", "rebase-apply",
	"sequencer",	    "BISECT_LOG",  "BISECT_START",
};

void from_release(struct from *from)
{
	free(from->ref);
	free(from->branch);
	*from = (struct from){ 0 };
}

/* Prints the commit and the ref's whole name, a line each. That name is "HEAD" for a detached one.
 */
static const char resolve_script[] =
	"id=$(git rev-parse -q --verify --end-of-options \"$FROM\") || exit 1\n"
	"git rev-parse -q --verify \"$id^{commit}\" || exit 1\n"
	"echo \"$(git rev-parse -q --verify --symbolic-full-name --end-of-options \"$FROM\")\"";

/* Returns 1 if there is no such commit. */
static int resolve(struct from *from, const struct repository *repository, const char *name,
		   struct error *err)
{
	AUTO(git) git = { .dir = repository->work_tree };
	const char *ref;
	AUTO(buffer) output = { 0 };
	struct fields lines;
	int r;

	git_set(&git, "FROM", name);
	r = git_script(&git, GIT_IO(.output = &output, .may_say_no = true), resolve_script, err);
	if (r != 0)
		return r;
	lines = fields_of(&output);
	if (!oid_parse(fields_take(&lines, '\n') ?: "", &from->commit))
		return 1;
	ref = fields_take(&lines, '\n') ?: "";
	if (skip_prefix(ref, BRANCHES) || skip_prefix(ref, "refs/remotes/") || streq(ref, "HEAD"))
		from->ref = xstrdup(ref);
	if (skip_prefix(ref, BRANCHES))
		from->branch = xstrdup(ref);
	return 0;
}

int from_resolve(struct from *from, const struct repository *repository, const char *name,
		 struct error *err)
{
	int r;

	if (!name)
		return 0;
	if (!repository)
		return refuse(err, ENOENT,
			      "cannot start from '%s': the project is not a git repository",
			      quote(name));
	r = resolve(from, repository, name, err);
	if (r > 0)
		return refuse(err, ENOENT, "cannot start from '%s': the project has no such commit",
			      quote(name));
	return r;
}

int from_recall(struct from *from, const struct repository *repository,
		const struct session *session, struct error *err)
{
	const struct strings *note = session_note(session, NOTE_GIT_FROM);
	const struct strings *branch = session_note(session, NOTE_GIT_SYNC_WITH);
	int r = branch->len && repository ? resolve(from, repository, branch->at[0], err) : 1;

	if (r > 0 && note->len > 1 && repository)
		r = resolve(from, repository, note->at[1], err);
	if (r <= 0 || !note->len)
		return r < 0 ? r : 0;
	return from_resolve(from, repository, note->at[0], err);
}

void from_remember(const struct from *from, struct session *session)
{
	AUTO(strings) note = { 0 };

	session_set_note(session, NOTE_GIT_SYNC_WITH, NULL);
	if (oid_is_null(&from->commit))
		return;
	strings_add(&note, from->commit.hex);
	if (from->ref)
		strings_add(&note, from->ref);
	session_set_note(session, NOTE_GIT_FROM, &note);
}

static int put_line(int layer, const char *dir, const char *name, const char *prefix,
		    const char *text)
{
	AUTO_FREE char *path = path_join(dir, name), *line = format("%s%s\n", prefix, text);

	return layer_put(layer, path, line, strlen(line));
}

/* The branch is written too, since the user may have moved it during the freeze. */
static int write_head_file(int layer, const struct repo *repo, const struct from *from)
{
	int r;

	if (!from->branch)
		return put_line(layer, repo->git_dir, "HEAD", "", from->commit.hex);
	r = put_line(layer, repo->git_dir, "HEAD", "ref: ", from->branch);
	if (r < 0)
		return r;
	return put_line(layer, repo->common_dir, from->branch, "", from->commit.hex);
}

/* Only git can write a reftable. A copy of the tables gets the least that makes a repository. */
static const char reftable_script[] =
	"cd \"$GIT_DIR\"\n"
	"mkdir refs\n"
	"echo 'ref: refs/heads/.invalid' >HEAD\n"
	"printf '[core]\\nrepositoryformatversion=1\\n[extensions]\\nrefstorage=reftable\\n"
	"objectformat=%s\\n' \"$HASH\" >config\n"
	"if [ \"$BRANCH\" ]; then git symbolic-ref HEAD \"$BRANCH\"; git update-ref HEAD $COMMIT\n"
	"else git update-ref --no-deref HEAD $COMMIT; fi\n"
	"rm -r refs HEAD config";

static int write_head_table(const struct from_layers *layers, const struct repo *repo,
			    const struct repository *repository, const struct strings *tables,
			    const struct from *from, struct error *err)
{
	AUTO_FREE char *path = path_join(repo->git_dir, "reftable");
	AUTO_FD int dir = layer_open_dir(layers->git.at[0], &layers->git, path);
	AUTO(git) git = { .dir = repository->work_tree, .scratch = true };

	list_each (name, tables) {
		AUTO_FREE char *file = path_join(path, *name);
		struct version table;
		int r = dir < 0 ? dir : view_find(&layers->git, file, &table);

		if (r >= 0)
			r = version_copy(&table, dir, *name);
		if (r < 0)
			return fail(err, -r, "cannot copy '%s'", quote(file));
	}
	strings_adopt(&git.env, format("GIT_DIR=%s/%s", layers->git_path, repo->git_dir));
	strings_adopt(&git.env, format("GIT_OBJECT_DIRECTORY=%s/objects", repository->common_dir));
	git_set(&git, "HASH", layers->config->hash == HASH_SHA256 ? "sha256" : "sha1");
	git_set(&git, "BRANCH", from->branch ?: "");
	git_set(&git, "COMMIT", from->commit.hex);
	return git_script(&git, GIT_IO(), reftable_script, err);
}

static int write_head(const struct from_layers *layers, const struct repo *repo,
		      const struct repository *repository, const struct from *from,
		      struct error *err)
{
	AUTO_FREE char *reftable = path_join(repo->git_dir, "reftable");
	AUTO(strings) tables = { 0 };
	int r;

	for (size_t i = 0; i < ARRAY_SIZE(unfinished_files); i++) {
		AUTO_FREE char *path = path_join(repo->git_dir, unfinished_files[i]);

		r = view_remove(&layers->git, path);
		if (r < 0)
			return fail(err, -r, "cannot leave out '%s'", quote(path));
	}
	view_list(&layers->git, reftable, &tables);
	if (tables.len)
		return write_head_table(layers, repo, repository, &tables, from, err);
	r = write_head_file(layers->git.at[0], repo, from);
	return r < 0 ? fail(err, -r, "cannot write HEAD") : 0;
}

static int switch_repo(const struct from_layers *layers, const struct repos *repos,
		       const struct repo *repo, const struct from *from, struct error *err);

/* Its git directory is among the project's modules, or else it is a ".git" among the files. */
static int switch_submodule(const struct from_layers *layers, const struct repos *repos,
			    const struct repo *outer, const struct index *index,
			    const struct index_entry *entry, struct error *err)
{
	AUTO_FREE char *work_tree = path_join(outer->work_tree, entry->path);
	AUTO_FREE char *git_dir = path_join(work_tree, ".git");
	AUTO_FREE char *inventory = path_join(git_dir, INVENTORY_FILE);
	const struct from from = { .commit = index_oid(index, entry) };
	const struct repo *module = repos_find(repos, work_tree);
	const struct repo embedded = { work_tree, TREE_PROJECT, git_dir, git_dir, false };
	struct from_layers in_files = *layers;
	AUTO(buffer) rows = { 0 };
	struct version found;
	int r;

	if (module)
		return switch_repo(layers, repos, module, &from, err);
	if (view_find(&layers->files, inventory, &found) < 0 || !found.mode)
		return 0;
	in_files.git = layers->files;
	in_files.git_path = layers->files_path;
	r = switch_repo(&in_files, &(struct repos){ 0 }, &embedded, &from, err);
	if (r <= 0)
		return r;
	inventory_add_repo(&rows, work_tree, git_dir, git_dir);
	record_end(&rows);
	r = layer_put(layers->files.at[0], inventory, rows.data, rows.len);
	return r < 0 ? fail(err, -r, "cannot write to the store") : 0;
}

/* Returns 1, or 0 for a submodule that has not fetched its commit, and so stays as it is. */
static int switch_repo(const struct from_layers *layers, const struct repos *repos,
		       const struct repo *repo, const struct from *from, struct error *err)
{
	AUTO_FREE char *path = path_join(layers->project->path, repo->work_tree);
	AUTO_REPOSITORY *repository = repository_at(path);
	AUTO(index) index = { 0 };
	AUTO(oids) present = { 0 };
	AUTO_FD int git_dir = -1;
	int r;

	if (!repository)
		return refuse(err, ENOENT, "'%s' is no longer a git repository", quote(path));
	/* The directories on the way keep their modes. */
	git_dir = layer_open_dir(layers->git.at[0], &layers->git, repo->git_dir);
	if (git_dir < 0)
		return fail(err, -git_dir, "cannot write to the store");
	*list_push(&present) = from->commit;
	r = *repo->work_tree ? keep_present(&(struct git){ .dir = path }, &present, err) : 0;
	if (r < 0 || !present.len)
		return r;
	r = from_check_out(layers, repo, repository, &from->commit, &index, err);
	if (r < 0)
		return r;
	list_each (entry, &index) {
		if (index_get(entry, INDEX_MODE) != MODE_GITLINK)
			continue;
		r = switch_submodule(layers, repos, repo, &index, entry, err);
		if (r < 0)
			return r;
	}
	r = write_head(layers, repo, repository, from, err);
	return r < 0 ? r : 1;
}

static void from_layers_release(struct from_layers *layers)
{
	manifest_release(&layers->manifest);
	view_release(&layers->files);
	view_release(&layers->git);
	free(layers->files_path);
	free(layers->git_path);
}

static int add_layer(struct project *project, struct stack *stack, struct view *view, char **path,
		     struct error *err)
{
	int r = stack_grow(project, stack, err);

	if (r < 0)
		return r;
	*path = layer_path(project, stack->at[0]);
	return stack_view(project, stack, view, err);
}

static bool has_work_tree(const struct view *files, const char *work_tree)
{
	AUTO_FREE char *path = path_join(work_tree, ".git");
	struct version entry;

	return !*work_tree || (view_find(files, path, &entry) == 0 && entry.mode);
}

static int write_layers(struct from_layers *layers, const struct from *from, struct frozen *frozen,
			struct error *err)
{
	struct project *project = layers->project;
	AUTO(inventory) inventory = { 0 };
	AUTO(buffer) rows = { 0 };
	const struct repo *top;
	int r = base_manifest(&frozen->project, project, &layers->manifest, err);

	if (r < 0)
		return r;
	r = add_layer(project, &frozen->files, &layers->files, &layers->files_path, err);
	if (r < 0)
		return r;
	r = add_layer(project, &frozen->git, &layers->git, &layers->git_path, err);
	if (r < 0)
		return r;
	inventory_load(&inventory, &layers->git, "");
	top = repos_find(&inventory.repos, "");
	if (!top)
		return refuse(err, ENOENT, "cannot find the project's git directory");
	r = switch_repo(layers, &inventory.repos, top, from, err);
	if (r < 0)
		return r;
	/* Nothing is staged now. */
	list_each (repo, &inventory.repos)
		if (has_work_tree(&layers->files, repo->work_tree))
			inventory_add_repo(&rows, repo->work_tree, repo->git_dir, repo->common_dir);
	r = record_save(&rows, layers->git.at[0], INVENTORY_FILE, VOLATILE);
	return r < 0 ? fail(err, -r, "cannot write to the store") : 0;
}

static int make_layers(const struct from *from, struct frozen *frozen, struct project *project,
		       const struct repository *repository, const struct settings *settings,
		       struct error *err)
{
	AUTO(git_config) config = { 0 };
	AUTO(from_layers) layers = { .project = project, .config = &config };
	struct policy *policy;
	int r = git_config_load(&config, project, repository->git_dir, err);

	if (r < 0)
		return r;
	layers.policy = policy = policy_for_project(settings);
	r = write_layers(&layers, from, frozen, err);
	policy_free(policy);
	return r;
}

/* A nested repository that the commit neither has nor ignores is gone. */
static int forget_work_trees(struct frozen *frozen, struct project *project, struct error *err)
{
	AUTO(strings) all = take(&frozen->work_trees);
	AUTO(view) files = { 0 };
	int r = stack_view(project, &frozen->files, &files, err);

	if (r < 0)
		return r;
	list_each (work_tree, &all)
		if (has_work_tree(&files, *work_tree))
			strings_add(&frozen->work_trees, *work_tree);
	return 0;
}

int from_apply(const struct from *from, struct frozen *frozen, struct project *project,
	       const struct repository *repository, const struct settings *settings,
	       struct error *err)
{
	AUTO(stack) made = { 0 };
	AUTO_FREE char *key = NULL;
	int r = 0;

	if (oid_is_null(&from->commit))
		return 0;
	key = format("%s.%s.%s.%s.%s", frozen->project.stack.at[0].text, frozen->files.at[0].text,
		     frozen->git.at[0].text, from->commit.hex, from->branch ?: "");
	frozen->from_commit = true;
	if (base_recall(project, "from", key, &made) && made.len == 2) {
		stack_push(&frozen->files, made.at[0]);
		stack_push(&frozen->git, made.at[1]);
	} else if (make_layers(from, frozen, project, repository, settings, err) < 0) {
		return wrap(err, "cannot check out commit %.10s", from->commit.hex);
	} else {
		stack_push(&made, frozen->git.at[0]);
		stack_push(&made, frozen->files.at[0]);
		r = base_remember(project, "from", key, &made, err);
	}
	if (r < 0)
		return r;
	return forget_work_trees(frozen, project, err);
}
