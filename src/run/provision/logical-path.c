/*
 * The path by which the user came to the project, if it leads through a symlink. Build directories
 * and virtual environments have that path written into them, so it must work in the sandbox too.
 */
#include "run/provision/parts.h"

#include "session/run/spec.h"
#include "session/util/text.h"

/* $PWD, unless it is out of date, as it is after "-C". */
static char *logical_cwd(const struct workspace *workspace)
{
	const char *given = getenv("PWD");
	AUTO_FREE char *path = NULL, *real = NULL;

	if (!given || *given != '/' || streq(given, workspace->cwd))
		return NULL;
	path = path_normalize("/", given);
	real = realpath(path, NULL);
	return real && streq(real, workspace->cwd) ? take(&path) : NULL;
}

/*
 * Only the place where the path enters the project becomes a symlink. If "~/code" leads to "/disk",
 * the sandbox gets "~/code/shop", and "~/code" stays a directory in which more can be mounted.
 */
static void link_entrance(const struct visibility *visibility, const char *path)
{
	for (const char *end = path; *end;) {
		AUTO_FREE char *part = xstrndup(path, (end = strchrnul(end + 1, '/')) - path);
		AUTO_FREE char *real = realpath(part, NULL), *inside = NULL;

		if (!real || !path_within(real, visibility->provision->workspace->root))
			continue;
		inside = sandbox_path(visibility, part);
		if (!visibility_has(visibility, inside))
			mounts_add(visibility->mounts, MOUNT_SYMLINK, inside, real, "$PWD")
				->optional = true;
		return;
	}
}

void run_spec_add_logical_path(struct run_spec *spec, const struct provision *provision,
			       const struct session *session)
{
	const struct visibility visibility = {
		.provision = provision,
		.trees = &session->now.trees,
		.mounts = &spec->mounts,
	};
	AUTO_FREE char *path = logical_cwd(provision->workspace);

	if (!path)
		return;
	link_entrance(&visibility, path);
	strings_adopt(&spec->env, format("PWD=%s", path));
}
