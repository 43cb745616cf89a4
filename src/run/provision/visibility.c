/* Predicting what the sandbox will have at a path, and showing more of the host in it. */
#include "run/provision/parts.h"

#include "session/util/process.h"
#include "session/util/text.h"

#include <limits.h>

#define MAX_LINKS 40

/* These hold the files of many programs, so none is ever shown whole for the sake of one tool. */
static const char *const crowded_in_home[] = {
	".local/share", ".local/state", ".config", ".cache", ".ssh", ".gnupg", ".aws", ".cargo",
};
static const char *const crowded[] = { "/tmp", "/var/tmp", "/run/user", "/etc", "/mnt", "/srv" };

char *under_real_home(const struct provision *provision, const char *path)
{
	AUTO_FREE char *given = path_normalize("/", home_directory());
	const char *rest = path_within(path, given);

	return rest && !path_within(path, provision->home) ? path_join(provision->home, rest)
							   : xstrdup(path);
}

static const struct mount *mount_holding(const struct mounts *mounts, const char *path)
{
	const struct mount *holder = NULL;

	list_each (mount, mounts)
		if (mount->kind != MOUNT_TREE && path_within(path, mount->target) &&
		    (!holder || strlen(mount->target) >= strlen(holder->target)))
			holder = mount;
	return holder;
}

/* The host's path for what the sandbox has at `path`, or NULL if that is not from the host. */
static char *on_host(const struct visibility *visibility, const char *path)
{
	const struct tree *tree = trees_innermost(visibility->trees, path);
	const struct mount *mount = mount_holding(visibility->mounts, path);

	if (mount && (!tree || strlen(mount->target) >= strlen(tree->path)))
		return mount_is_bind(mount)
			       ? path_join(mount->source, path_within(path, mount->target))
			       : NULL;
	if (tree && tree->kind != TREE_HOME)
		return path_join(tree->source, path_within(path, tree->path));
	return !tree && path_is_system(path) ? xstrdup(path) : NULL;
}

bool visibility_has(const struct visibility *visibility, const char *inside)
{
	AUTO_FREE char *source = on_host(visibility, inside);

	return source || path_within(inside, visibility->provision->workspace->root);
}

static bool read_link(const char *path, char target[PATH_MAX])
{
	ssize_t len = readlink(path, target, PATH_MAX - 1);

	target[len > 0 ? len : 0] = '\0';
	return len > 0;
}

static bool read_seen_link(const struct visibility *visibility, const char *path,
			   char target[PATH_MAX])
{
	const struct mount *mount = mount_holding(visibility->mounts, path);
	AUTO_FREE char *parent = path_parent(path), *dir = on_host(visibility, parent);
	AUTO_FREE char *source = dir ? path_join(dir, path_name(path)) : NULL;

	if (mount && streq(mount->target, path))
		return mount->kind == MOUNT_SYMLINK &&
		       snprintf(target, PATH_MAX, "%s", mount->source) < PATH_MAX;
	return source && read_link(source, target);
}

/*
 * Resolves a path by the symlinks that `visibility` has, or without one by all the host's. Stops
 * early inside `barrier`, if that is given.
 */
static char *resolve(const struct provision *provision, const struct visibility *visibility,
		     const char *path, const char *barrier, int links)
{
	AUTO_FREE char *normal = path_normalize("/", path);
	AUTO_FREE char *whole = under_real_home(provision, normal);
	char target[PATH_MAX];

	for (const char *end = whole; *end && links < MAX_LINKS;) {
		AUTO_FREE char *part = xstrndup(whole, (end = strchrnul(end + 1, '/')) - whole);
		AUTO_FREE char *onward = NULL;

		if (barrier && path_within(part, barrier))
			break;
		if (!(visibility ? read_seen_link(visibility, part, target)
				 : read_link(part, target)))
			continue;
		onward = *target == '/' ? format("%s%s", target, end)
					: format("%s/../%s%s", part, target, end);
		return resolve(provision, visibility, onward, barrier, links + 1);
	}
	return take(&whole);
}

char *sandbox_path(const struct visibility *visibility, const char *path)
{
	return resolve(visibility->provision, visibility, path, NULL, 0);
}

bool passes_project(const struct provision *provision, const char *path)
{
	AUTO_FREE char *reached = resolve(provision, NULL, path, provision->workspace->root, 0);

	return path_within(reached, provision->workspace->root);
}

static bool holds(const char *real, const char *dir, const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);

	return path_within(path, real);
}

bool too_broad(const struct provision *provision, const char *real)
{

	for (size_t i = 0; i < ARRAY_SIZE(crowded_in_home); i++)
		if (holds(real, provision->home, crowded_in_home[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(crowded); i++)
		if (path_within(crowded[i], real))
			return true;
	list_each (profile, &provision->profiles)
		if (profile->state.path && path_within(profile->state.path, real))
			return true;
	return path_within(provision->workspace->root, real) ||
	       path_within(provision->store, real) || path_within(real, provision->store);
}

bool visibility_is_filtered(const struct visibility *visibility, const char *inside)
{
	const struct tree *tree = trees_innermost(visibility->trees, inside);
	const struct mount *mount = mount_holding(visibility->mounts, inside);

	return tree && tree->kind == TREE_STATE &&
	       !(mount && strlen(mount->target) >= strlen(tree->path));
}

void visibility_show(const struct visibility *visibility, const char *path, const char *reason)
{
	AUTO_FREE char *inside = NULL, *real = NULL;
	struct stat st;

	if (stat(path, &st) < 0 || !(S_ISDIR(st.st_mode) || S_ISREG(st.st_mode)))
		return;
	inside = sandbox_path(visibility, path);
	if (visibility_has(visibility, inside) && !visibility_is_filtered(visibility, inside))
		return;
	real = realpath(path, NULL);
	if (real && !too_broad(visibility->provision, real) &&
	    !passes_project(visibility->provision, path))
		mounts_add(visibility->mounts, MOUNT_READ_ONLY, inside, real, reason)->optional =
			true;
}
