#include "session/git/trees.h"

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

int tree_of(const struct merger *merger, const struct oid *commit, struct oid *tree,
	    struct error *err)
{
	AUTO_FREE char *name = format("%s^{tree}", commit->hex);

	*tree = empty_tree(merger->hash);
	if (oid_is_null(commit))
		return 0;
	return git_id(&merger->git, GIT_IO(0), tree, err, "rev-parse", "--verify", name);
}

static int load_index(const struct merger *merger, const struct oid *tree,
		      const struct deltas *edits, struct error *err)
{
	AUTO(buffer) input = { 0 };

	list_each (edit, edits)
		index_info_add(&input, merger->hash, edit->path, &edit->new);
	return git_run(&merger->git, GIT_IO(0), err, "read-tree", tree->hex)
		       ?: git_run(&merger->git, GIT_IO(.input = &input), err, "update-index", "-z",
				  "--index-info");
}

int tree_edit(const struct merger *merger, const struct oid *tree, const struct deltas *edits,
	      struct oid *result, struct error *err)
{
	return load_index(merger, tree, edits, err)
		       ?: git_id(&merger->git, GIT_IO(0), result, err, "write-tree",
				 "--missing-ok");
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
	return git_id(&git, GIT_IO(0), commit, err, "commit-tree", "-m", message, tree->hex,
		      first ? "-p" : NULL, first ? first->hex : NULL, second ? "-p" : NULL,
		      second ? second->hex : NULL);
}

/* Until 2.40, the only way to name merge-tree's base is to make it the parent of both sides. */
static int run_merge(const struct merger *merger, const struct three_trees *trees,
		     struct buffer *output, struct error *err)
{
	struct oid base, ours, theirs;
	int r = tree_commit(merger, &trees->base, NULL, NULL, "base", &base, err) ?:
		tree_commit(merger, &trees->ours, &base, NULL, "ours", &ours, err) ?:
		tree_commit(merger, &trees->theirs, &base, NULL, "theirs", &theirs, err);

	if (r < 0)
		return r;
	r = git_run(&merger->git, GIT_IO(.output = output, .may_say_no = true), err, "-c",
		    "merge.directoryRenames=false", "merge-tree", "--write-tree", "-z",
		    "--name-only", "--no-messages", ours.hex, theirs.hex);
	if (r < 0 && strstr(err->message, "--write-tree"))
		return hint(err, "replaying commits needs git 2.38 or later");
	return r;
}

/* What the base and theirs are made to agree on is no change of theirs. */
static int merge_once(const struct merger *merger, struct three_trees trees,
		      const struct deltas *base_edits, struct oid *result,
		      struct strings *conflicts, struct error *err)
{
	AUTO(buffer) output = { 0 };
	struct fields fields;
	int r = base_edits->len ? tree_edit(merger, &trees.base, base_edits, &trees.base, err) : 0;

	strings_release(conflicts);
	if (r >= 0)
		r = run_merge(merger, &trees, &output, err);
	if (r < 0)
		return r;
	fields = fields_of(&output);
	if (!oid_parse(fields_take(&fields, '\0') ?: "", result))
		return refuse(err, EIO, "'git merge-tree' gave no tree");
	for (const char *path; (path = fields_take(&fields, '\0')) && *path;)
		strings_add(conflicts, path);
	if (r > 0 && !conflicts->len)
		strings_add(conflicts, ".");
	return 0;
}

struct adjustments {
	struct deltas base, result;
	struct deltas doubtful; /* swept up, and changed further by the agent */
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
	const struct delta *swept = deltas_find(&merger->swept, change->path);
	const struct oid *alias = change->new.mode == MODE_GITLINK
					  ? aliases_find(merger->submodules, &change->new.id)
					  : NULL;

	if (alias) {
		deltas_add(&out->base, change->path, change->old, change->new);
		deltas_add(&out->result, change->path, change->new,
			   (struct blob){ MODE_GITLINK, *alias });
	} else if (swept && blob_equal(&swept->old, &change->old) &&
		   deltas_find(moved, change->path)) {
		deltas_add(oid_equal(&swept->new.id, &change->new.id) ? &out->base : &out->doubtful,
			   change->path, swept->old, swept->new);
	}
}

/* The user's version was never committed as it stood, so git does not have it yet. */
static int add_users_version(const struct merger *merger, const struct delta *swept,
			     struct deltas *edits, struct error *err)
{
	AUTO_FREE char *path = path_join(merger->work_tree, swept->path);
	struct blob blob = swept->new;
	struct version version;
	AUTO_FD int fd =
		view_find(merger->files, path, &version) ?: tree_open_file(version.root, path);
	int r;

	if (fd < 0)
		return 0;
	r = git_id(&merger->git, GIT_IO(.in = fd), &blob.id, err, "hash-object", "-w", "--stdin",
		   "--path", swept->path);
	deltas_add(edits, swept->path, swept->old, blob);
	return r;
}

/* The agent may have committed only its own hunks, so its edit to the user's is a second guess. */
static int merge_twice(const struct merger *merger, const struct three_trees *trees,
		       struct adjustments *adjustments, struct oid *result,
		       struct strings *conflicts, struct error *err)
{
	size_t certain = adjustments->base.len;
	int r = merge_once(merger, *trees, &adjustments->base, result, conflicts, err);

	for (size_t i = 0; r >= 0 && i < conflicts->len; i++) {
		const struct delta *swept = deltas_find(&adjustments->doubtful, conflicts->at[i]);

		if (swept)
			r = add_users_version(merger, swept, &adjustments->base, err);
	}
	if (r < 0 || adjustments->base.len == certain)
		return r;
	return merge_once(merger, *trees, &adjustments->base, result, conflicts, err);
}

int trees_merge(const struct merger *merger, const struct three_trees *trees, struct oid *result,
		struct strings *conflicts, struct error *err)
{
	AUTO(adjustments) adjustments = { 0 };
	AUTO(deltas) moved = { 0 };
	int r = 0;

	if (merger->swept.len)
		r = diff_trees(&merger->git, merger->hash, &trees->base, &trees->ours, &moved, err);
	list_each (change, trees->changes)
		adjust(merger, change, &moved, &adjustments);
	*result = trees->theirs;
	if (r >= 0 && !oid_equal(&trees->base, &trees->ours))
		r = merge_twice(merger, trees, &adjustments, result, conflicts, err);
	if (r < 0 || conflicts->len || !adjustments.result.len)
		return r;
	return tree_edit(merger, result, &adjustments.result, result, err);
}
