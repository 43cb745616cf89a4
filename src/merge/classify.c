#include "session/merge/classify.h"

#include "merge/overwrite.h"
#include "session/config/bookkeeping.h"
#include "session/config/policy.h"
#include "session/diff/rename.h"
#include "session/git/queries.h"
#include "session/merge/content-check.h"
#include "session/merge/text.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/param.h>

struct classifier {
	struct policy *policy;
	struct git_queries *git; /* NULL for an agent's state */
	const char *root;	 /* the project's */
};

void classifier_free(struct classifier *classifier)
{
	if (!classifier)
		return;
	policy_free(classifier->policy);
	git_queries_free(classifier->git);
	free(classifier);
}

static int classifier_open(struct tree_changes *tree, struct session *session,
			   const struct settings *settings, struct error *err)
{
	struct classifier *classifier = tree->classifier = xcalloc(1, sizeof(*classifier));
	int r;

	classifier->root = session->project->path;
	if (tree->tree->kind == TREE_STATE)
		return policy_for_state(&classifier->policy, settings, tree->tree->name, err);
	r = git_queries_open(&classifier->git, session, err);
	if (r < 0)
		return r;
	return project_policy(&classifier->policy, classifier->git, settings, err);
}

static bool is_directory(const struct change *change)
{
	return S_ISDIR(change->new.mode ?: change->old.mode);
}

static void hold(struct change *change, const char *reason)
{
	change->class = CHANGE_HELD;
	change->reason = reason;
}

static void skip(struct change *change, const char *reason)
{
	change->class = CHANGE_SKIPPED;
	change->reason = reason;
}

/* The store has remembered such a change for later sessions, and the host is not to get it. */
static bool is_bookkeeping(const struct classifier *classifier, const struct agent_state *state,
			   const struct change *change)
{
	AUTO(buffer) old = { 0 };
	AUTO(buffer) new = { 0 };

	return state && S_ISREG(change->new.mode) &&
	       (!change->old.mode || S_ISREG(change->old.mode)) &&
	       version_read(&change->old, DOCUMENT_LIMIT, &old) == 0 &&
	       version_read(&change->new, DOCUMENT_LIMIT, &new) == 0 &&
	       is_only_bookkeeping(state, classifier->root, change->path, &old, &new);
}

/* A skipped change with no reason is one to drop. */
static int apply_policy(size_t index, void *context, UNUSED struct error *err)
{
	static const enum change_class classes[] = {
		[PATH_ORDINARY] = CHANGE_ORDINARY, [PATH_HELD] = CHANGE_HELD,
		[PATH_KEEP] = CHANGE_STATE,	   [PATH_APPEND] = CHANGE_APPEND,
		[PATH_HIDDEN] = CHANGE_SKIPPED,
	};
	const struct tree_changes *tree = context;
	struct change *change = &tree->changes.at[index];
	struct verdict verdict = policy_judge_change(tree->classifier->policy, change->path,
						     change->old.mode, change->new.mode);
	mode_t type = S_IFMT & change->new.mode;

	if (verdict.class == PATH_DROP || (verdict.drops_deletions && !type) ||
	    is_bookkeeping(tree->classifier, verdict.bookkeeping, change) ||
	    (tree->classifier->git && git_owns_path(tree->classifier->git, change->path))) {
		skip(change, NULL);
	} else if (!version_is_copyable(&change->new)) {
		skip(change, type == S_IFIFO	? "a FIFO"
			     : type == S_IFSOCK ? "a socket"
						: "a device");
	} else if (change->same_content && change->old.mode == change->new.mode) {
		skip(change, "only a setuid or setgid bit");
	} else if (type == S_IFLNK && tree->tree->kind == TREE_STATE &&
		   verdict.class != PATH_HELD) {
		hold(change, "the agent on the host would read and write through this symlink");
	} else if (!content_is_harmless(verdict.check, change)) {
		hold(change, verdict.reason);
	} else {
		change->class = classes[verdict.class];
		change->reason = verdict.check ? NULL : verdict.reason;
		change->held_by_default = verdict.by_default;
	}
	return 0;
}

static bool is_shown(struct change *change, UNUSED void *context)
{
	return change->class != CHANGE_SKIPPED || change->reason;
}

/* In an agent's state, a new directory with no change in it was most likely made to mount on. */
static void drop_empty_directories(struct changes *changes)
{
	const char *next_shown = "";

	list_each_reverse (change, changes) {
		if (S_ISDIR(change->new.mode) && !change->old.mode &&
		    !path_within(next_shown, change->path))
			skip(change, NULL);
		if (is_shown(change, NULL))
			next_shown = change->path;
	}
}

/*
 * Packages and build output are full of names such as ".vscode" that nothing on the host reads
 * there. They stay in their directory's line, and are held only if that is asked for.
 */
static bool is_buried(const struct classifier *classifier, const struct change *change)
{
	AUTO_FREE char *dir = xstrndup(change->path, change->ignored_dir);
	struct verdict verdict;

	if (!*dir)
		return false;
	verdict = policy_judge(classifier->policy, dir, true);
	return verdict.class != PATH_HELD || verdict.by_default;
}

/* A tool's directory often ignores itself, by a ".gitignore" inside that ignores everything. */
static bool is_ignored(const struct classifier *classifier, const char *path, bool is_dir,
		       size_t *dir_len)
{
	AUTO_FREE char *inside = is_dir ? path_join(path, ".gitignore") : NULL;

	if (git_ignores(classifier->git, path, is_dir, dir_len))
		return true;
	if (!is_dir || !policy_rebuildable(classifier->policy, path, true) ||
	    !git_ignores(classifier->git, inside, false, dir_len))
		return false;
	*dir_len = strlen(path);
	return true;
}

/* Python runs these in place of the source, so they are a cache even where git tracks them. */
static bool is_bytecode(const struct classifier *classifier, const char *path)
{
	AUTO_FREE char *whole = format("/%s/", path);

	return strstr(whole, "/__pycache__/") &&
	       policy_rebuildable(classifier->policy, path, true) == REBUILDABLE_CACHE;
}

static void apply_ignore_rules(const struct classifier *classifier, struct change *change)
{
	if (change->class == CHANGE_SKIPPED)
		return;
	if (is_bytecode(classifier, change->path)) {
		skip(change, NULL);
		return;
	}
	if (!is_ignored(classifier, change->path, is_directory(change), &change->ignored_dir))
		return;
	change->rebuildable =
		policy_rebuildable(classifier->policy, change->path, is_directory(change));
	if (change->rebuildable == REBUILDABLE_CACHE) {
		skip(change, NULL);
		return;
	}
	/* What is known to be a tool's output, such as ".venv", is no unknown dot-path. */
	if (change->rebuildable && change->held_by_default) {
		change->class = CHANGE_ORDINARY;
		change->reason = NULL;
	}
	if (change->class == CHANGE_ORDINARY || is_buried(classifier, change))
		change->class = CHANGE_IGNORED;
}

/* A session can make a bare repository, whose config git would obey once its HEAD is there. */
static void hold_new_repositories(const struct tree_changes *tree)
{
	list_each (change, &tree->changes) {
		AUTO_FREE char *dir = NULL, *objects = NULL;
		struct version there;

		if (!has_content(&change->new) || !streq(path_name(change->path), "HEAD") ||
		    git_owns_path(tree->classifier->git, change->path))
			continue;
		dir = path_parent(change->path);
		objects = path_join(dir, "objects");
		if (*dir && view_find(&tree->own, objects, &there) == 0 && there.mode)
			policy_hold(tree->classifier->policy, REFERENCE_DIRECTORY, dir,
				    IN_REPOSITORY);
	}
}

/* As after `git stash` or `git checkout .`, when the agent has gone on to edit or move the file. */
static int drops_users_edit(const struct classifier *classifier, const struct change *change,
			    struct error *err)
{
	const struct change *source = change->renamed ?: change;
	AUTO(buffer) committed = { 0 };

	if (!S_ISREG(source->old.mode) || !S_ISREG(change->new.mode) ||
	    source->old.size > TEXT_MAX_SIZE ||
	    !git_committed_text(classifier->git, source->path,
				change->renamed ? change->path : NULL, &source->old, &committed))
		return 0;
	return text_drops_change(&change->new, &committed, &source->old, err);
}

/* 1 if the file has uncommitted work, and the change leaves next to nothing of the file. */
static int overwrites_work(const struct classifier *classifier, const struct change *change)
{
	int r;

	if (!has_content(&change->old) || !has_content(&change->new))
		return 0;
	r = git_discards_work(classifier->git, change->path, &change->old, &(struct version){ 0 });
	return r <= 0 ? r : is_overwritten(&change->old, &change->new);
}

static int throws_away_work(const struct classifier *classifier, const struct change *change,
			    struct error *err)
{
	int r = 0;

	if (!change->renamed) {
		r = git_discards_work(classifier->git, change->path, &change->old, &change->new);
		if (r == 0)
			r = overwrites_work(classifier, change);
	}
	if (r < 0 && !tree_absent(r))
		return fail(err, -r, "cannot compare '%s' with git", quote(change->path));
	if (r == 0 && change->class == CHANGE_ORDINARY)
		r = drops_users_edit(classifier, change, err);
	/* A running agent may have removed the file since. */
	return tree_absent(r) ? 0 : r;
}

static int protect_work(const struct classifier *classifier, struct change *change,
			struct error *err)
{
	static const char reason[] = "throws away work that you had not committed";
	int r;

	if (change->same_content || change->rebuildable || change->reason)
		return 0;
	r = throws_away_work(classifier, change, err);
	if (r <= 0)
		return r;
	/* In an ignored directory it stays in that one's line, until --ignored asks for it. */
	if (change->class == CHANGE_IGNORED && change->ignored_dir)
		change->reason = reason;
	else
		hold(change, reason);
	if (change->renamed)
		hold(change->renamed, reason);
	return 0;
}

/* What is held for another reason keeps that one. */
static void distrust(struct change *change)
{
	if (change->reason)
		return;
	change->torn = true;
	change->class_if_whole = change->class;
	change->reason = "a power cut may have damaged it";
	if (change->class != CHANGE_IGNORED)
		change->class = CHANGE_HELD;
}

int classify_differences(struct tree_changes *tree, struct session *session,
			 const struct settings *settings, struct error *err)
{
	struct changes *changes = &tree->changes;
	int r = classifier_open(tree, session, settings, err);

	if (r < 0)
		return r;
	if (tree->classifier->git) {
		hold_new_repositories(tree);
		hold_named_by_changes(tree->classifier->policy, changes, session->project);
	}
	r = parallel_for(changes->len, apply_policy, tree, err);
	if (r < 0)
		return r;
	for (size_t i = 0; tree->classifier->git && i < changes->len; i++)
		apply_ignore_rules(tree->classifier, &changes->at[i]);
	if (tree->tree->kind == TREE_STATE)
		drop_empty_directories(changes);
	changes_filter(changes, is_shown, NULL);
	return renames_find(changes, err);
}

int classify_changes(struct tree_changes *tree, struct session *session,
		     const struct settings *settings, struct error *err)
{
	struct changes *changes = &tree->changes;
	int r = classify_differences(tree, session, settings, err);

	if (r < 0)
		return r;
	for (size_t i = 0; tree->classifier->git && i < changes->len; i++) {
		r = protect_work(tree->classifier, &changes->at[i], err);
		if (r < 0)
			return r;
	}
	for (size_t i = 0; session->torn && i < changes->len; i++)
		distrust(&changes->at[i]);
	return 0;
}

bool classifier_overlooks(struct classifier *classifier, const char *path, bool is_dir)
{
	size_t dir_len;

	return streq(path_name(path), ".git") || policy_hides(classifier->policy, path, is_dir) ||
	       (is_dir && git_ignores(classifier->git, path, true, &dir_len));
}

bool classifier_ignores(struct classifier *classifier, const char *path)
{
	size_t dir_len;

	return git_ignores(classifier->git, path, false, &dir_len);
}

bool classifier_is_cache(struct classifier *classifier, const char *path, bool is_dir)
{
	size_t dir_len;

	if (classifier->git && is_bytecode(classifier, path))
		return true;
	return classifier->git &&
	       policy_rebuildable(classifier->policy, path, is_dir) == REBUILDABLE_CACHE &&
	       is_ignored(classifier, path, is_dir, &dir_len);
}

bool classifier_lets_follow(const struct classifier *classifier, const char *path)
{
	/* Whatever the file is, it may be a program, and its content has not been checked there. */
	struct verdict verdict =
		policy_judge_change(classifier->policy, path, S_IFREG | S_IRWXU, S_IFREG | S_IRWXU);

	return verdict.class == PATH_ORDINARY && !verdict.check;
}
