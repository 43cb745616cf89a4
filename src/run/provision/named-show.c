/* Shows a path that the user's settings name, with all that it needs in order to run. */
#include "run/provision/parts.h"

#include "run/provision/named-checks.h"
#include "session/config/secret.h"
#include "session/util/links.h"
#include "session/util/text.h"

#include <limits.h>

/* How far below a directory that is shown whole its files are checked for secrets. */
#define MASK_DEPTH 8

/* What a script needs of the package around it. */
static const char *const package_markers[] = { "package.json", "pyproject.toml" };
static const char *const dependencies[] = { "node_modules", ".venv", "uv.lock", ".python-version" };
static const char *const code_dirs[] = { "src", "lib", "dist", "build" };

/* Masks the secrets in a directory that is shown whole. Git's config may have a token in a URL. */
static void mask_secrets(const struct visibility *visibility, const char *dir, int depth)
{
	AUTO(strings) names = { 0 };

	list_directory(dir, &names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(dir, *name);
		struct stat st;

		if (lstat(path, &st) < 0 || S_ISLNK(st.st_mode) ||
		    matches_any(*name, "node_modules .venv __pycache__"))
			continue;
		if (streq(*name, ".git") || entry_may_hold_secret(path, &st))
			mounts_add(visibility->mounts, MOUNT_HIDE, path, NULL, "may hold a secret");
		else if (S_ISDIR(st.st_mode) && depth < MASK_DEPTH)
			mask_secrets(visibility, path, depth + 1);
	}
}

/* Unlike visibility_has(), this knows that a session has only a part of an agent's state. */
static bool is_present(const struct visibility *visibility, const char *path)
{
	const char *below;
	const struct agent *agent = agent_holding(visibility->provision, path, &below);

	if (agent && state_shows(agent->policy, below, file_type(path) == S_IFDIR))
		return true;
	return visibility_has(visibility, path) && !visibility_is_filtered(visibility, path);
}

/* Makes the same symlinks as the host has, since a script may look for its files beside either end.
 */
static void show_links(const struct visibility *visibility, const char *path, const char *reason)
{
	AUTO(strings) steps = { 0 };

	links_trace(path, &steps);
	list_each (step, &steps) {
		AUTO_FREE char *inside = sandbox_path(visibility, *step);
		char target[PATH_MAX] = "";

		if (readlink(*step, target, sizeof(target) - 1) > 0 && streq(inside, *step) &&
		    !is_present(visibility, *step))
			mounts_add(visibility->mounts, MOUNT_SYMLINK, *step, target, reason);
	}
}

/* Returns whether the sandbox has the path afterwards. */
static bool show(const struct visibility *visibility, const char *path, const char *reason)
{
	const struct provision *provision = visibility->provision;
	AUTO_FREE char *real = may_be_shown(provision, path) ? realpath(path, NULL) : NULL;
	size_t shown = visibility->mounts->len;

	if (!real)
		return false;
	if (!is_present(visibility, real)) {
		if (may_hold_secret(provision, real)) {
			AUTO_FREE char *why = format("%s: it may hold a secret", reason);

			missing_add_path(provision, real, why);
			return false;
		}
		if (holds_copy(provision, real))
			return false;
		visibility_show(visibility, real, reason);
		if (visibility->mounts->len == shown)
			return false;
		if (!matches_any(path_name(real), "node_modules .venv"))
			mask_secrets(visibility, real, 0);
	}
	show_links(visibility, path, reason);
	return true;
}

static bool show_entry(const struct visibility *visibility, const char *dir, const char *name,
		       const char *reason)
{
	AUTO_FREE char *path = path_join(dir, name);

	return show(visibility, path, reason);
}

/* A virtualenv's Python is a symlink to another installation, and finds its packages beside it. */
static void show_virtualenv(const struct visibility *visibility, const char *dir,
			    const char *reason)
{
	AUTO_FREE char *marker = path_join(dir, "pyvenv.cfg"),
		       *python = path_join(dir, "bin/python");

	if (!file_type(marker) || !may_be_shown(visibility->provision, marker) ||
	    too_broad(visibility->provision, dir))
		return;
	visibility_show(visibility, dir, reason);
	program_show(visibility, python, reason);
	show_links(visibility, python, reason);
}

/*
 * If `dir` is a package, shows its dependencies, and the directory of code that has `script`, or
 * without a script all such directories. A program loads files by names that it computes.
 */
static void show_package(const struct visibility *visibility, const char *dir, const char *script,
			 const char *reason)
{
	AUTO_FREE char *virtualenv = path_join(dir, ".venv");
	bool is_package = false;

	for (size_t i = 0; i < ARRAY_SIZE(package_markers); i++)
		is_package |= show_entry(visibility, dir, package_markers[i], reason);
	if (!is_package)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(dependencies); i++)
		show_entry(visibility, dir, dependencies[i], reason);
	show_virtualenv(visibility, virtualenv, reason);
	for (size_t i = 0; i < ARRAY_SIZE(code_dirs); i++) {
		AUTO_FREE char *code = path_join(dir, code_dirs[i]);

		if ((!script || path_within(script, code)) &&
		    !too_broad(visibility->provision, dir))
			show(visibility, code, reason);
	}
}

/* The resolver has read a script for what it needs. These may need more than it can tell. */
static void show_surroundings(const struct visibility *visibility, const char *real,
			      const char *reason)
{
	AUTO_FREE char *dir = xstrdup(real);

	if (is_binary_program(real) || strstr(real, "/node_modules/"))
		program_show(visibility, real, reason);
	if (!matches_any(real, "*js *.ts *.mts *.py"))
		return;
	for (char *slash; (slash = strrchr(dir, '/')) && slash != dir;) {
		*slash = '\0';
		show_package(visibility, dir, real, reason);
	}
}

static void show_file(const struct visibility *visibility, const char *path, const char *reason)
{
	AUTO_FREE char *real = realpath(path, NULL), *bin = path_parent(path);
	AUTO_FREE char *prefix = path_parent(bin);

	if (streq(path_name(bin), "bin"))
		show_virtualenv(visibility, prefix, reason);
	if (real && !is_present(visibility, real) && !may_hold_secret(visibility->provision, real))
		show_surroundings(visibility, real, reason);
	show(visibility, path, reason);
}

/* A marketplace may be a corner of a larger repository, so only its plugins are shown. */
static void show_directory_or_plugins(const struct visibility *visibility, const char *dir,
				      const char *reason)
{
	AUTO_FREE char *path = path_join(dir, ".claude-plugin/marketplace.json");
	AUTO_FREE char *top = realpath(dir, NULL), *real_path = NULL;
	json_auto_t *marketplace = json_load_file(path, 0, NULL);
	json_t *plugin;
	size_t i;

	if (!marketplace || !top) {
		show(visibility, dir, reason);
		return;
	}
	json_array_foreach(json_object_get(marketplace, "plugins"), i, plugin)
	{
		const char *source = json_string_value(json_object_get(plugin, "source"));
		AUTO_FREE char *place = source ? path_normalize(dir, source) : NULL;
		AUTO_FREE char *real = place ? realpath(place, NULL) : NULL;

		if (real && path_within(real, top))
			show(visibility, place, reason);
	}
	real_path = realpath(path, NULL);
	if (real_path && path_within(real_path, top))
		visibility_show(visibility, path, reason);
}

void reference_show(const struct visibility *visibility, const struct reference *reference)
{
	if (reference->kind == REFERENCE_DIRECTORY)
		show_directory_or_plugins(visibility, reference->path, reference->reason);
	else if (reference->kind == REFERENCE_MODULES)
		show_package(visibility, reference->path, NULL, reference->reason);
	else if (file_type(reference->path) == S_IFREG)
		show_file(visibility, reference->path, reference->reason);
}
