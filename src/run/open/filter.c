#include "run/open/filter.h"

#include "session/git/queries.h"
#include "session/merge/named.h"
#include "session/run/saved-flags.h"
#include "session/util/text.h"

/* No path below it can ever exist. */
#define NOWHERE "/dev/null"
/* Each takes a mount. */
#define PROTECTED_MAX 1000

static int preview_sandbox(struct filter *filter, struct workspace *workspace,
			   const struct session *session, struct error *err)
{
	AUTO(provision) provision = { 0 };
	AUTO(strings) shell = { 0 };
	int r;

	strings_add(&shell, "/bin/sh");
	r = flags_apply(workspace, session, &(struct run_request){ .mode = RUN_GUEST }, err);
	if (r < 0)
		return r;
	r = provision_open(&provision, workspace, &shell, err);
	if (r < 0)
		return r;
	return run_spec_preview(&filter->sandbox, &provision, err);
}

int filter_open(struct filter *filter, struct workspace *workspace, struct session *session,
		struct error *err)
{
	struct git_queries *git = NULL;
	int r;

	filter->project = session->project->path;
	filter->superuser = geteuid() == 0;
	r = preview_sandbox(filter, workspace, session, err);
	if (r < 0)
		return r;
	named_refresh();
	r = git_queries_open(&git, session, err);
	if (r == 0)
		r = project_policy(&filter->policy, git, workspace->settings, err);
	git_queries_free(git);
	return r;
}

void filter_release(struct filter *filter)
{
	policy_free(filter->policy);
	run_spec_release(&filter->sandbox);
	strings_release(&filter->protected);
}

bool filter_skips(const struct filter *filter, const char *path, bool is_dir)
{
	AUTO_FREE char *whole = format("/%s/", path);

	return strstr(whole, "/.git/") ||
	       policy_rebuildable(filter->policy, path, is_dir) == REBUILDABLE_CACHE;
}

struct verdict filter_judge(const struct filter *filter, const char *path, mode_t old, mode_t new)
{
	const struct policy *policy = filter->policy;
	bool is_dir = S_ISDIR(new ?: old);
	struct verdict verdict = policy_judge(policy, path, is_dir);

	/* ".venv" and "node_modules/.bin" are no unknown dot-paths, as in a commit. */
	if (verdict.by_default && policy_rebuildable(policy, path, is_dir) == REBUILDABLE_PACKAGES)
		return (struct verdict){ PATH_ORDINARY };
	/* A symlink can stand for a directory as well as for a file. */
	verdict = policy_judge(policy, path, true);
	if (S_ISLNK(new) && verdict.class != PATH_ORDINARY)
		return verdict;
	return policy_judge_change(policy, path, old, new);
}

/*
 * Whether ".." comes only at the start, and there climbs no higher than the project. After any
 * other component it would climb from wherever that one leads.
 */
static bool stays_below(const char *path, const char *target)
{
	AUTO_FREE char *rest = NULL;

	while (path_within(target, "..")) {
		path = strchr(path, '/');
		if (!path++)
			return false;
		target += 2 + strspn(target + 2, "/");
	}
	rest = format("/%s/", target);
	return !strstr(rest, "/../");
}

static const struct mount *innermost_mount(const struct mounts *mounts, const char *path)
{
	const struct mount *found = NULL;

	list_each (mount, mounts)
		if (path_within(path, mount->target) &&
		    (!found || strlen(mount->target) >= strlen(found->target)))
			found = mount;
	return found;
}

/* No directory counts, since the host's own links in it lead on to anywhere. */
static bool sandbox_shows(const struct filter *filter, const char *real)
{
	const struct mount *mount = innermost_mount(&filter->sandbox.mounts, real);
	struct stat st;

	if (stat(real, &st) < 0 || !S_ISREG(st.st_mode) || path_within(real, "/sys") ||
	    (filter->superuser && !(st.st_mode & S_IROTH)))
		return false;
	return mount && (mount->kind == MOUNT_READ_ONLY || mount->kind == MOUNT_WRITABLE) &&
	       streq(mount->source, mount->target);
}

/* Or else saving "notes" could change the user's Python, if the agent has linked the two. */
static bool protect(struct filter *filter, const struct host_view *host_view, const char *real)
{
	if (strings_contain(&filter->protected, real))
		return true;
	if (filter->protected.len == PROTECTED_MAX || host_view_protect(host_view, real) < 0)
		return false;
	strings_add(&filter->protected, real);
	return true;
}

char *filter_link(struct filter *filter, const struct host_view *host_view, const char *path,
		  const char *target)
{
	AUTO_FREE char *parent = path_parent(path), *dir = path_join(filter->project, parent);
	AUTO_FREE char *whole = path_normalize(dir, target), *real = NULL;

	if (*target != '/' && stays_below(path, target))
		return xstrdup(target);
	if (path_within(whole, filter->project))
		return take(&whole);
	real = realpath(whole, NULL);
	if (real && (path_within(real, filter->project) ||
		     (sandbox_shows(filter, real) && protect(filter, host_view, real))))
		return take(&real);
	return format(NOWHERE "%s", whole);
}

const char *filter_original_link(const char *target)
{
	return skip_prefix(target, NOWHERE "/") ? target + strlen(NOWHERE) : target;
}
