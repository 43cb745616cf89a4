#include "session/git/trees.h"

#include "session/config/policy.h"
#include "session/git/driver.h"
#include "session/util/process.h"
#include "session/util/text.h"

const struct oid *aliases_find(const struct aliases *aliases, const struct oid *old)
{
	const struct alias *alias = list_search(aliases, old, oid_compare);

	return alias ? &alias->new : NULL;
}

void aliases_release(struct aliases *aliases)
{
	free(take(aliases).at);
}

void settlement_release(struct settlement *settlement)
{
	strings_release(&settlement->paths);
}

int tree_commit(const struct merger *merger, const struct oid *tree, const struct oid *first,
		const struct oid *second, const char *message, struct oid *commit,
		struct error *err)
{
	AUTO(git) git = git_copy(&merger->git);

	git_set(&git, "GIT_AUTHOR_NAME", "session");
	git_set(&git, "GIT_AUTHOR_EMAIL", "");
	git_set(&git, "GIT_COMMITTER_NAME", "session");
	git_set(&git, "GIT_COMMITTER_EMAIL", "");
	return git_id(&git, GIT_IO(), commit, err, "commit-tree", "-m", message, tree->hex,
		      first ? "-p" : NULL, first ? first->hex : NULL, second ? "-p" : NULL,
		      second ? second->hex : NULL);
}

/* A file that merge-tree could not merge. */
struct unmerged_file {
	const char *path;
	struct blob base, ours, theirs;
};

/* What merge-tree said. The paths point into the output. */
struct tree_merge {
	struct buffer output;
	struct oid tree;
	LIST(struct unmerged_file) files;
	bool clean;
	bool only_content; /* no conflict is about a file's name, type or existence */
};

static void tree_merge_release(struct tree_merge *merge)
{
	buffer_release(&merge->output);
	free(merge->files.at);
}

/* A row is "MODE ID STAGE\tPATH". */
static void parse_stage(struct tree_merge *merge, char *row)
{
	const char *path = strchrnul(row, '\t'), *stage;
	struct blob blob = { .mode = strtoul(row, &row, 8) };
	struct unmerged_file *file;

	stage = *path ? oid_parse(row + 1, &blob.id) : NULL;
	if (!stage)
		return;
	if (!merge->files.len || !streq(merge->files.at[merge->files.len - 1].path, path + 1))
		list_push(&merge->files)->path = path + 1;
	file = &merge->files.at[merge->files.len - 1];
	*(stage[1] == '1' ? &file->base : stage[1] == '2' ? &file->ours : &file->theirs) = blob;
}

static int parse_merge(struct tree_merge *merge, struct error *err)
{
	struct fields fields = fields_of(&merge->output);
	char *field;

	if (!oid_parse(fields_take(&fields, '\0') ?: "", &merge->tree))
		return refuse(err, EIO, "'git merge-tree' gave no tree");
	while ((field = fields_take(&fields, '\0')) && *field)
		parse_stage(merge, field);
	/* A message is a count of paths, the paths, an untranslated type, and a text. */
	merge->only_content = merge->files.len;
	while ((field = fields_take(&fields, '\0'))) {
		for (long left = strtol(field, NULL, 10); field && left >= 0; left--)
			field = fields_take(&fields, '\0');
		if (field && skip_prefix(field, "CONFLICT") && !streq(field, "CONFLICT (contents)"))
			merge->only_content = false;
		fields_take(&fields, '\0');
	}
	return 0;
}

/* Asking for the usage needs no repository, and every git that has the option lists it. */
int trees_check_git(struct error *err)
{
	const struct process git =
		PROCESS(.argv = (const char *[]){ "git", "merge-tree", "-h", NULL }, .cwd = "/");
	AUTO(buffer) output = { 0 };
	AUTO(buffer) errors = { 0 };
	int r = process_run(&git, NULL, &output, &errors, err);

	if (r < 0)
		return hint(err, "install git, unless none of your projects uses it");
	if (strstr(buffer_text(&output), "--write-tree") ||
	    strstr(buffer_text(&errors), "--write-tree"))
		return 0;
	refuse(err, ENOSYS,
	       "this git cannot replay a session's commits onto yours: its merge-tree has no "
	       "--write-tree");
	return hint(err, "install git 2.38 or later");
}

/* Until 2.40, the only way to name merge-tree's base is to make it the parent of both sides. */
static int run_merge(const struct merger *merger, const struct three_trees *trees,
		     struct tree_merge *merge, struct error *err)
{
	AUTO(error) too_old = { 0 };
	struct oid base, ours, theirs;
	int r = tree_commit(merger, &trees->base, NULL, NULL, "base", &base, err);

	if (r < 0)
		return r;
	r = tree_commit(merger, &trees->ours, &base, NULL, "ours", &ours, err);
	if (r < 0)
		return r;
	r = tree_commit(merger, &trees->theirs, &base, NULL, "theirs", &theirs, err);
	if (r < 0)
		return r;
	/* To renormalize, git would read the attributes in the trees, which an agent wrote. */
	r = git_run(&merger->git, GIT_IO(.output = &merge->output, .may_say_no = true), err, "-c",
		    "merge.renormalize=false", "merge-tree", "--write-tree", "-z", ours.hex,
		    theirs.hex);
	if (r < 0 && trees_check_git(&too_old) < 0)
		return hint(err, "replaying commits needs git 2.38 or later");
	if (r < 0)
		return r;
	merge->clean = r == 0;
	return parse_merge(merge, err);
}

/* Returns 1 if it is too large for a driver. */
static int read_blob(const struct merger *merger, const struct blob *blob, struct buffer *content,
		     struct error *err)
{
	AUTO(buffer) size = { 0 };
	int r;

	if (!blob->mode)
		return 0;
	r = git_run(&merger->git, GIT_IO(.output = &size), err, "cat-file", "-s", blob->id.hex);
	if (r < 0)
		return r;
	if (strtoull(buffer_text(&size), NULL, 10) > DRIVER_MAX_SIZE)
		return 1;
	return git_run(&merger->git, GIT_IO(.output = content), err, "cat-file", "blob",
		       blob->id.hex);
}

/* Returns 1 if the file is still in conflict. */
static int merge_by_driver(const struct merger *merger, const struct unmerged_file *file,
			   const struct merge_rule *rule, struct blob *result, struct error *err)
{
	AUTO(driver_merge)
	merge = { merger->project, merger->files, merger->work_tree, file->path, rule };
	int r;

	if (rule->method != MERGE_DRIVER || !S_ISREG(file->ours.mode) ||
	    !S_ISREG(file->theirs.mode) ||
	    (!file->base.mode && file->ours.mode != file->theirs.mode))
		return 1;
	*result = file->ours;
	if (file->ours.mode == file->base.mode)
		result->mode = file->theirs.mode;
	if (driver_keeps_ours(rule->driver))
		return 0;
	r = read_blob(merger, &file->base, &merge.base, err);
	if (r != 0)
		return r;
	r = read_blob(merger, &file->ours, &merge.ours, err);
	if (r != 0)
		return r;
	r = read_blob(merger, &file->theirs, &merge.theirs, err);
	if (r != 0)
		return r;
	r = driver_merge_run(&merge, err);
	if (r != 0)
		return r;
	return git_id(&merger->git, GIT_IO(.input = &merge.result), &result->id, err, "hash-object",
		      "-w", "--stdin");
}

/* The git that we run on the host runs no driver, and leaves their files in conflict. */
static int run_drivers(const struct merger *merger, struct tree_merge *merge,
		       struct strings *conflicts, struct error *err)
{
	AUTO_FREE struct merge_rule *rules = xcalloc(conflicts->len, sizeof(*rules));
	AUTO(strings) paths = take(conflicts);
	AUTO(merge_config) config = { 0 };
	AUTO(deltas) merged = { 0 };
	int r = merge_config_read(&config, &merger->git, err);

	if (r < 0)
		return r;
	/* Git falls back on the attributes in its index, which may hold an agent's tree. */
	r = git_run(&merger->git, GIT_IO(), err, "read-tree", "--empty");
	if (r < 0)
		return r;
	r = merge_rules_read(rules, &paths, &merger->git, &config, err);
	if (r < 0)
		return r;
	for (size_t i = 0; i < paths.len; i++) {
		struct blob blob;

		r = merge_by_driver(merger, &merge->files.at[i], &rules[i], &blob, err);
		if (r < 0)
			return r;
		if (r > 0)
			strings_add(conflicts, paths.at[i]);
		else
			deltas_add(&merged, paths.at[i], merge->files.at[i].ours, blob);
	}
	return conflicts->len ? 0 : tree_edit(merger, &merge->tree, &merged, &merge->tree, err);
}

static int settle_file(const struct merger *merger, const struct unmerged_file *file,
		       struct blob *result, struct error *err)
{
	AUTO(buffer) base = { 0 }, ours = { 0 }, theirs = { 0 }, text = { 0 };
	int r = S_ISREG(file->ours.mode) && S_ISREG(file->theirs.mode) ? 0 : 1;

	*result = file->ours;
	if (r == 0 && S_ISREG(file->base.mode))
		r = read_blob(merger, &file->base, &base, err);
	if (r == 0)
		r = read_blob(merger, &file->ours, &ours, err);
	if (r == 0)
		r = read_blob(merger, &file->theirs, &theirs, err);
	if (r == 0)
		r = merger->settlement->merge_text(&base, &ours, &theirs, &text, err);
	if (r != 0)
		return r;
	if (file->ours.mode == file->base.mode)
		result->mode = file->theirs.mode;
	return git_id(&merger->git, GIT_IO(.input = &text), &result->id, err, "hash-object", "-w",
		      "--stdin");
}

/* Where a file meets a directory, git moves it to PATH~COMMIT. Neither side wants that name. */
static char *path_before_move(const char *path)
{
	const char *tilde = strrchr(path, '~');
	struct oid commit;

	return tilde && oid_parse(tilde + 1, &commit) ? xstrndup(path, tilde - path) : NULL;
}

static int settle(const struct merger *merger, struct tree_merge *merge, struct strings *conflicts,
		  struct error *err)
{
	AUTO(deltas) settled = { 0 };
	const struct blob none = { 0 };

	list_each (file, &merge->files) {
		AUTO_FREE char *origin = path_before_move(file->path);
		struct blob blob = none;

		if (!origin && settle_file(merger, file, &blob, err) < 0)
			return error_result(err);
		deltas_add(&settled, file->path, file->ours, blob);
		if (origin && file->ours.mode)
			deltas_add(&settled, origin, none, file->ours);
		strings_add(&merger->settlement->paths, origin ?: file->path);
	}
	strings_release(conflicts);
	return tree_edit(merger, &merge->tree, &settled, &merge->tree, err);
}

/* What the base and theirs are made to agree on is no change of theirs. */
static int merge_once(const struct merger *merger, struct three_trees trees,
		      const struct deltas *base_edits, bool settles, struct oid *result,
		      struct strings *conflicts, struct error *err)
{
	AUTO(tree_merge) merge = { 0 };
	int r = tree_edit(merger, &trees.base, base_edits, &trees.base, err);

	if (r < 0)
		return r;
	r = run_merge(merger, &trees, &merge, err);
	if (r < 0)
		return r;
	strings_release(conflicts);
	list_each (file, &merge.files)
		strings_add(conflicts, file->path);
	if (!merge.clean && !conflicts->len)
		strings_add(conflicts, ".");
	if (settles)
		r = settle(merger, &merge, conflicts, err);
	else if (merge.only_content)
		r = run_drivers(merger, &merge, conflicts, err);
	*result = merge.tree;
	return r;
}

/* The user approves the paths that a commit changed, not those where renames then take them. */
static int check_followed(const struct merger *merger, const struct three_trees *trees,
			  struct oid *result, struct strings *conflicts, struct error *err)
{
	AUTO(deltas) landed = { 0 }, reverts = { 0 };
	int r = diff_trees(merger->odb, &trees->ours, result, &landed, err);

	list_each (delta, &landed) {
		AUTO_FREE char *path = NULL;
		struct verdict verdict;

		if (deltas_find(trees->changes, delta->path))
			continue;
		path = path_join(merger->work_tree, delta->path);
		verdict =
			policy_judge_change(merger->policy, path, delta->old.mode, delta->new.mode);
		if (verdict.class != PATH_ORDINARY || verdict.check)
			deltas_add(&reverts, delta->path, delta->new, delta->old);
	}
	list_each (delta, &reverts)
		strings_add(merger->settlement ? &merger->settlement->paths : conflicts,
			    delta->path);
	if (r < 0 || !merger->settlement)
		return r;
	return tree_edit(merger, result, &reverts, result, err);
}

struct adjustments {
	struct deltas base, result;
	struct deltas doubtful; /* absorbed, and changed further by the agent */
};

static void adjustments_release(struct adjustments *adjustments)
{
	deltas_release(&adjustments->base);
	deltas_release(&adjustments->result);
	deltas_release(&adjustments->doubtful);
}

static void adjust(const struct merger *merger, const struct delta *change,
		   const struct deltas *moved, struct adjustments *out)
{
	const struct delta *absorbed_edits = deltas_find(&merger->absorbed_edits, change->path);
	const struct oid *alias = change->new.mode == MODE_GITLINK
					  ? aliases_find(merger->submodules, &change->new.id)
					  : NULL;

	if (alias) {
		deltas_add(&out->base, change->path, change->old, change->new);
		deltas_add(&out->result, change->path, change->new,
			   (struct blob){ MODE_GITLINK, *alias });
	} else if (absorbed_edits && blob_equal(&absorbed_edits->old, &change->old) &&
		   deltas_find(moved, change->path)) {
		deltas_add(oid_equal(&absorbed_edits->new.id, &change->new.id) ? &out->base
									       : &out->doubtful,
			   change->path, absorbed_edits->old, absorbed_edits->new);
	}
}

/* The user's version was never committed as it stood, so git does not have it yet. */
static int add_users_version(const struct merger *merger, const struct delta *absorbed_edits,
			     struct deltas *edits, struct error *err)
{
	AUTO_FREE char *path = path_join(merger->work_tree, absorbed_edits->path);
	AUTO(git) git = git_copy(&merger->git);
	struct blob blob = absorbed_edits->new;
	struct version version;
	AUTO_FD int fd = -1;
	int r;

	if (view_find(merger->files, path, &version) < 0)
		return 0;
	fd = tree_open_file(version.root, path);
	if (fd < 0)
		return 0;
	git.unfiltered = true;
	r = git_id(&git, GIT_IO(.in = fd), &blob.id, err, "hash-object", "-w", "--stdin", "--path",
		   absorbed_edits->path);
	deltas_add(edits, absorbed_edits->path, absorbed_edits->old, blob);
	return r;
}

/* The agent may have committed only its own hunks, so its edit to the user's is a second guess. */
static int merge_twice(const struct merger *merger, const struct three_trees *trees,
		       struct adjustments *adjustments, struct oid *result,
		       struct strings *conflicts, struct error *err)
{
	size_t certain = adjustments->base.len;
	int r = merge_once(merger, *trees, &adjustments->base, false, result, conflicts, err);

	if (r < 0)
		return r;
	list_each (path, conflicts) {
		const struct delta *absorbed = deltas_find(&adjustments->doubtful, *path);

		if (!absorbed)
			continue;
		r = add_users_version(merger, absorbed, &adjustments->base, err);
		if (r < 0)
			return r;
	}
	if (adjustments->base.len == certain)
		return r;
	return merge_once(merger, *trees, &adjustments->base, false, result, conflicts, err);
}

int trees_merge(const struct merger *merger, const struct three_trees *trees, struct oid *result,
		struct strings *conflicts, struct error *err)
{
	AUTO(adjustments) adjustments = { 0 };
	AUTO(deltas) moved = { 0 };
	int r = 0;

	if (merger->absorbed_edits.len) {
		r = diff_trees(merger->odb, &trees->base, &trees->ours, &moved, err);
		if (r < 0)
			return r;
	}
	list_each (change, trees->changes)
		adjust(merger, change, &moved, &adjustments);
	*result = trees->theirs;
	if (!oid_equal(&trees->base, &trees->ours)) {
		r = merge_twice(merger, trees, &adjustments, result, conflicts, err);
		if (r < 0)
			return r;
		if (conflicts->len && merger->settlement) {
			r = merge_once(merger, *trees, &adjustments.base, true, result, conflicts,
				       err);
			if (r < 0)
				return r;
		}
		if (!conflicts->len)
			r = check_followed(merger, trees, result, conflicts, err);
	}
	if (r < 0 || conflicts->len)
		return r;
	return tree_edit(merger, result, &adjustments.result, result, err);
}
