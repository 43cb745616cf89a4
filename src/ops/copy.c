#include "session/ops/copy.h"

#include "session/merge/content-check.h"
#include "session/merge/named.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static int choose_action(const struct copy *copy, struct copy_entry *entry)
{
	int same;

	if (!version_is_copyable(&entry->new))
		return COPY_SPECIAL;
	entry->reason = copy->filter(copy, entry, copy->context);
	if (entry->reason)
		return COPY_REFUSED;
	if (!entry->old.mode)
		return COPY_CREATE;
	if (S_ISDIR(entry->old.mode) != S_ISDIR(entry->new.mode) ||
	    !version_is_copyable(&entry->old))
		return COPY_CLASH;
	same = version_same_content(&entry->old, &entry->new);
	if (same < 0)
		return same;
	return same ? COPY_NOTHING : COPY_REPLACE;
}

/* Takes both paths over. */
static int plan_entry(struct copy *copy, char *source, char *target, int depth, struct error *err)
{
	struct copy_entry *entry = list_push(&copy->entries);
	AUTO(strings) names = { 0 };
	int r;

	*entry = (struct copy_entry){ source, target, .action = COPY_NOTHING };
	r = view_find(&copy->from, source, &entry->new);
	if (r < 0)
		return fail(err, -r, "cannot read '%s'", quote(source));
	/* A running agent may have removed it since. */
	if (!entry->new.mode)
		return 0;
	r = version_find(copy->to, target, &entry->old);
	if (r < 0)
		return fail(err, -r, "cannot look at '/%s'", quote(target));
	r = choose_action(copy, entry);
	if (r < 0)
		return fail(err, -r, "cannot compare '/%s'", quote(target));
	entry->action = r;
	if (!S_ISDIR(entry->new.mode) || (r != COPY_CREATE && r != COPY_NOTHING))
		return 0;
	if (depth > TREE_MAX_DEPTH)
		return refuse(err, ELOOP, "'%.60s...' is more than %d directories deep",
			      quote(source), TREE_MAX_DEPTH);
	r = view_list(&copy->from, source, &names);
	if (r < 0)
		return fail(err, -r, "cannot list '%s'", quote(source));
	list_each (name, &names) {
		r = plan_entry(copy, path_join(source, *name), path_join(target, *name), depth + 1,
			       err);
		if (r < 0)
			return r;
	}
	return 0;
}

int copy_plan(struct copy *copy, struct error *err)
{
	return plan_entry(copy, xstrdup(copy->source), xstrdup(copy->target), 0, err);
}

static int create(const struct version *version, int dir, const char *name)
{
	int r;

	/* The kernel applies the umask, and hands down the parent's group and ACL. */
	if (S_ISDIR(version->mode))
		return tree_mkdir(dir, name, (version->mode & ACCESSPERMS) | S_IRWXU);
	r = version_copy(version, dir, name);
	if (r < 0 && r != -EEXIST)
		tree_unlink(dir, name, 0);
	return r;
}

static int replace(const struct version *version, int dir, const char *name)
{
	AUTO_FREE char *draft = format(".session-%s", id_generate().text);
	int r = create(version, dir, draft);

	if (r < 0)
		return r;
	r = tree_rename(dir, draft, dir, name, 0);
	if (r < 0)
		tree_unlink(dir, draft, 0);
	return r;
}

static int apply_entry(const struct copy *copy, const struct copy_entry *entry, mode_t mask)
{
	AUTO_FD int dir = tree_open_parent(copy->to, entry->target);
	struct version version = entry->new;
	mode_t permissions = S_ISREG(entry->old.mode) ? entry->old.mode : version.mode & ~mask;

	if (dir < 0)
		return dir;
	version.mode = (version.mode & S_IFMT) | (permissions & ACCESSPERMS);
	if (entry->action == COPY_CREATE)
		return create(&version, dir, path_name(entry->target));
	return replace(&version, dir, path_name(entry->target));
}

int copy_apply(const struct copy *copy, struct error *err)
{
	mode_t mask = umask(0);

	umask(mask);
	list_each (entry, &copy->entries) {
		int r;

		if (entry->action != COPY_CREATE && entry->action != COPY_REPLACE)
			continue;
		r = apply_entry(copy, entry, mask);
		if (r < 0)
			return fail(err, -r, "cannot copy to '/%s'", quote(entry->target));
	}
	return 0;
}

void copy_release(struct copy *copy)
{
	list_each (entry, &copy->entries) {
		free(entry->source);
		free(entry->target);
	}
	free(take(&copy->entries).at);
}

int copy_guard_open(struct copy_guard *guard, struct session *session,
		    const struct settings *settings, struct error *err)
{
	struct git_queries *git = NULL;
	int r = git_queries_open(&git, session, err);

	if (r < 0)
		return r;
	guard->root = session->project->path;
	r = project_policy(&guard->policy, git, settings, err);
	git_queries_free(git);
	return r;
}

const char *copy_guard_holds_name(const struct copy_guard *guard, const char *path, mode_t mode)
{
	const char *judged = path_within(path, guard->root) ?: path_name(path);
	struct verdict verdict = policy_judge_change(guard->policy, judged, 0, mode);

	return verdict.class == PATH_ORDINARY && !verdict.check ? NULL : verdict.reason;
}

static bool has_entry(const struct copy *copy, const struct copy_entry *dir, const char *name)
{
	AUTO_FREE char *source = path_join(dir->source, name),
		       *target = path_join(dir->target, name);
	struct version found;

	return (view_find(&copy->from, source, &found) == 0 && found.mode) ||
	       (version_find(copy->to, target, &found) == 0 && found.mode);
}

const char *copy_guard_holds(const struct copy_guard *guard, const struct copy *copy,
			     const struct copy_entry *entry)
{
	const char *judged = path_within(entry->target, guard->root + 1);
	struct change change = { .old = entry->old, .new = entry->new };
	struct verdict verdict;

	if (S_ISDIR(entry->new.mode) && has_entry(copy, entry, "HEAD") &&
	    has_entry(copy, entry, "objects"))
		return IN_REPOSITORY;
	/* The target may be another checkout of the project, with the same hooks. */
	if (!judged && !S_ISDIR(entry->new.mode) && policy_names(guard->policy, entry->source))
		return policy_names(guard->policy, entry->source);
	if (!judged)
		judged = entry->target + (path_name(copy->target) - copy->target);
	if (!*judged)
		return NULL;
	change.path = (char *)judged;
	verdict = policy_judge_change(guard->policy, judged, entry->old.mode, entry->new.mode);
	if (verdict.class == PATH_ORDINARY && content_is_harmless(verdict.check, &change))
		return NULL;
	return verdict.reason;
}

void copy_guard_release(struct copy_guard *guard)
{
	policy_free(guard->policy);
}
