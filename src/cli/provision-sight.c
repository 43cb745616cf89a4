/* What the sandbox will have at a path, and adding to that. */
#include "session/cli/provision-parts.h"

#include "session/util/process.h"
#include "session/util/text.h"

#include <limits.h>

#define MAX_LINKS 40

/* Each of these holds much besides any one tool. */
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

const struct tree *tree_holding(const struct trees *trees, const char *path)
{
	const struct tree *holder = NULL;

	list_each (tree, trees)
		if (path_within(path, tree->path) &&
		    (!holder || strlen(tree->path) > strlen(holder->path)))
			holder = tree;
	return holder;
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

/* The host's path for what is at a landing, or NULL. A direct session has no project tree. */
static char *on_host(const struct sight *sight, const char *path)
{
	const struct tree *tree = tree_holding(sight->trees, path);
	const struct mount *mount = mount_holding(sight->mounts, path);

	if (mount && (!tree || strlen(mount->target) >= strlen(tree->path)))
		return mount_is_bind(mount)
			       ? path_join(mount->source, path_within(path, mount->target))
			       : NULL;
	if (tree && tree->kind != TREE_HOME)
		return path_join(tree->source, path_within(path, tree->path));
	return !tree && path_is_system(path) ? xstrdup(path) : NULL;
}

bool sight_has(const struct sight *sight, const char *landing)
{
	AUTO_FREE char *source = on_host(sight, landing);

	return source || path_within(landing, sight->provision->context->root);
}

static bool read_link(const struct sight *sight, const char *path, char target[PATH_MAX])
{
	const struct mount *mount = mount_holding(sight->mounts, path);
	AUTO_FREE char *parent = NULL, *dir = NULL, *source = NULL;
	ssize_t len;

	if (mount && streq(mount->target, path))
		return mount->kind == MOUNT_SYMLINK &&
		       snprintf(target, PATH_MAX, "%s", mount->source) < PATH_MAX;
	parent = path_parent(path);
	dir = on_host(sight, parent);
	source = dir ? path_join(dir, path_name(path)) : NULL;
	len = source ? readlink(source, target, PATH_MAX - 1) : -1;
	target[len > 0 ? len : 0] = '\0';
	return len > 0;
}

static char *land(const struct sight *sight, const char *path, int links)
{
	char *whole = under_real_home(sight->provision, path), target[PATH_MAX];

	for (char *end = whole; *end && links < MAX_LINKS;) {
		AUTO_FREE char *part = xstrndup(whole, (end = strchrnul(end + 1, '/')) - whole);

		if (read_link(sight, part, target)) {
			AUTO_FREE char *parent = path_parent(part);
			AUTO_FREE char *onward = format("%s%s", target, end);
			AUTO_FREE char *followed = path_normalize(parent, onward);

			free(whole);
			return land(sight, followed, links + 1);
		}
	}
	return whole;
}

char *sight_landing(const struct sight *sight, const char *path)
{
	AUTO_FREE char *normal = path_normalize("/", path);

	return land(sight, normal, 0);
}

static bool holds(const char *real, const char *dir, const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);

	return path_within(path, real);
}

bool too_broad(const struct provision *provision, const char *real)
{
	const struct context *context = provision->context;

	for (size_t i = 0; i < ARRAY_SIZE(crowded_in_home); i++)
		if (holds(real, provision->home, crowded_in_home[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(crowded); i++)
		if (path_within(crowded[i], real))
			return true;
	list_each (profile, &provision->profiles)
		if (profile->state.path && path_within(profile->state.path, real))
			return true;
	return path_within(context->root, real) ||
	       (context->store.path &&
		(path_within(context->store.path, real) || path_within(real, context->store.path)));
}

void sight_show(const struct sight *sight, const char *path, const char *reason)
{
	AUTO_FREE char *real = access(path, F_OK) == 0 ? realpath(path, NULL) : NULL;
	AUTO_FREE char *landing = real ? sight_landing(sight, path) : NULL;
	const struct tree *tree = landing ? tree_holding(sight->trees, landing) : NULL;
	const struct mount *mount = landing ? mount_holding(sight->mounts, landing) : NULL;
	/* An agent's state has only what its profile names. */
	bool partial = tree && tree->kind == TREE_STATE &&
		       !(mount && strlen(mount->target) > strlen(tree->path));

	if (landing && (partial || !sight_has(sight, landing)) &&
	    !too_broad(sight->provision, real))
		mounts_add(sight->mounts, MOUNT_READ_ONLY, landing, real, reason)->optional = true;
}
