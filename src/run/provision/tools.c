/* The user's toolchains and caches, and whatever else is on PATH. */
#include "run/provision/parts.h"

#include "run/provision/confs.h"
#include "session/config/secret.h"
#include "session/util/environment.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <dirent.h>
#include <glob.h>
#include <limits.h>

/*
 * An overlay costs 0.4 ms and 24 KB. So the cache of a tool that the project does not seem to use
 * gets one only while the session has fewer trees than this, besides those of installations.
 */
#define TREE_BUDGET 7
/* A script's interpreter may be a script too. The kernel follows this many. */
#define MAX_INTERPRETERS 4

static const char *const program_dirs[] = { "bin", "sbin", ".bin", "shims", "libexec" };
/* In any other directory on PATH, files with these names are shown along with the programs. */
static const char libraries[] = "*.so *.so.* *.jar *.dll";
static const char venv_names[] = "{.venv,venv}";
/* These may name a mirror, so they lose only their secrets. */
static const char package_settings[] = "npmrc pip.conf settings.xml";
/* Where users put settings, and so perhaps secrets, inside an installation that we show. */
static const char settings_in_prefix[] =
	"{conf/*,pip.conf,etc/npmrc,envs/*/{.condarc,pip.conf,etc/*},{,envs/*/}etc/conda/activate.d/*}";

static bool has_entry(const char *dir, const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);

	return access(path, F_OK) == 0;
}

static bool is_in_use(const struct tool *tool, const struct workspace *workspace)
{
	list_each (sign, &tool->signs)
		if (has_entry(workspace->root, *sign) ||
		    (!streq(workspace->cwd, workspace->root) && has_entry(workspace->cwd, *sign)))
			return true;
	return false;
}

/* A mount point in an agent's state must not lie behind a symlink there. */
static bool has_room(const struct trees *trees, const char *path, const char *real)
{
	const struct tree *holder = trees_innermost(trees, path);
	const char *below = holder ? path_within(real, holder->source) : NULL;

	return !holder || holder->kind == TREE_HOME ||
	       (holder->kind == TREE_STATE && below &&
		streq(below, path_within(path, holder->path)));
}

/* A cache of another user gets no tree, since an overlay could not copy up its files. */
static void plan_tree(const struct provision *provision, const struct tool *tool,
		      const struct strings *paths, size_t index, struct trees *trees)
{
	const char *given = paths->at[index];
	AUTO_FREE char *path = NULL, *real = NULL;
	struct stat st;

	if (stat(given, &st) < 0 || !S_ISDIR(st.st_mode) || st.st_uid != geteuid())
		return;
	path = under_real_home(provision, given);
	real = realpath(given, NULL);
	if (!real || !has_room(trees, path, real) || passes_project(provision, given) ||
	    too_broad(provision, real))
		return;
	*list_push(trees) = (struct tree){
		.name = format("%s.%s%zu", paths == &tool->caches ? "cache" : "install", tool->name,
			       index),
		.kind = TREE_CACHE,
		.path = take(&path),
		.source = take(&real),
	};
}

void caches_plan(const struct provision *provision, struct trees *trees)
{
	size_t before = trees->len, budget;

	list_each (tool, &provision->tools)
		for (size_t i = 0; i < tool->installs.len; i++)
			plan_tree(provision, tool, &tool->installs, i, trees);
	budget = TREE_BUDGET + trees->len - before;
	list_each (tool, &provision->tools) {
		bool is_wanted = tool->caches.len &&
				 (!tool->signs.len || is_in_use(tool, provision->workspace));

		/* Outside the home, a tool could not even start an empty cache. */
		for (size_t i = 0; i < tool->caches.len; i++)
			if (is_wanted || !path_within(tool->caches.at[i], home_directory()))
				plan_tree(provision, tool, &tool->caches, i, trees);
	}
	list_each (tool, &provision->tools)
		for (size_t i = 0; i < tool->caches.len && trees->len < budget; i++)
			plan_tree(provision, tool, &tool->caches, i, trees);
}

static bool is_program_dir(const char *dir)
{
	return is_one_of(path_name(dir), program_dirs, ARRAY_SIZE(program_dirs));
}

static bool is_program(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && S_ISREG(st.st_mode) && st.st_mode & S_IXUSR;
}

/* Appends the paths that match a glob below `dir`, whose own name is taken as it is. */
static void find_matches(const char *dir, const char *pattern, struct strings *paths)
{
	AUTO(buffer) whole = { 0 };
	glob_t found;

	for (; *dir; dir++)
		buffer_format(&whole, "%s%c", strchr("\\*?[{", *dir) ? "\\" : "", *dir);
	buffer_format(&whole, "%s%s", whole.len ? "/" : "", pattern);
	if (glob(whole.data, GLOB_BRACE, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		strings_add(paths, found.gl_pathv[i]);
	globfree(&found);
}

static void mask(const struct visibility *visibility, const char *path)
{
	AUTO_FREE char *inside = sandbox_path(visibility, path);

	if (visibility_has(visibility, inside) &&
	    !path_within(inside, visibility->provision->workspace->root))
		mounts_add(visibility->mounts, MOUNT_HIDE, inside, NULL, "may hold a secret");
}

static bool is_in_private_dir(const char *path)
{
	AUTO_FREE char *dir = path_parent(path);
	struct stat st;

	return stat(dir, &st) == 0 && !(st.st_mode & (S_IRWXG | S_IRWXO));
}

/* For a file in a directory that is shown whole. A program is never masked, whatever its name. */
static void mask_if_secret(const struct visibility *visibility, const char *path)
{
	struct stat st;

	if (lstat(path, &st) < 0 || !S_ISREG(st.st_mode) || st.st_mode & S_IXUSR)
		return;
	if (matches_any(path_name(path), package_settings) && st.st_size < (off_t)DOTFILE_LIMIT) {
		AUTO(conf) conf = { 0 };

		if (conf_read(&conf, path) == 0)
			conf_show(visibility, &conf, false);
		return;
	}
	/* Under a umask of 077 every file is private, and that says nothing. */
	if (is_in_private_dir(path))
		st.st_mode |= S_IROTH;
	if (is_secret_file(path_name(path), &st))
		mask(visibility, path);
}

static bool is_installed_at(const struct tool *tool, const char *prefix)
{
	list_each (marker, &tool->markers)
		if (has_entry(prefix, *marker))
			return true;
	return false;
}

/* Shows only the programs and libraries of an installation, which may also hold logins. */
static void show_prefix(const struct visibility *visibility, const char *prefix, const char *reason)
{
	AUTO(strings) parts = { 0 };
	AUTO(strings) settings = { 0 };
	AUTO(strings) states = { 0 };
	size_t shown = visibility->mounts->len;

	if (too_broad(visibility->provision, prefix))
		return;
	list_each (tool, &visibility->provision->tools)
		if (is_installed_at(tool, prefix))
			list_each (pattern, &tool->parts)
				find_matches(prefix, *pattern, &parts);
	list_each (part, &parts)
		visibility_show(visibility, *part, reason);
	if (visibility->mounts->len == shown)
		return;
	find_matches(prefix, settings_in_prefix, &settings);
	list_each (path, &settings)
		mask_if_secret(visibility, *path);
	/* There, "conda env config vars" keeps its values. */
	find_matches(prefix, "{,envs/*/}conda-meta/state", &states);
	list_each (path, &states)
		mask(visibility, *path);
}

/* Node looks for a package's dependencies in every "node_modules" above it. */
static bool show_node_modules(const struct visibility *visibility, const char *real,
			      const char *reason)
{
	const char *found = strstr(real, "/node_modules/");
	AUTO_FREE char *top = found ? xstrndup(real, found - real + strlen("/node_modules")) : NULL;

	if (top)
		visibility_show(visibility, top, reason);
	return top;
}

/* Whether the sandbox has that path, or some of what is in it. */
static bool visibility_has_any(const struct visibility *visibility, const char *path)
{
	list_each (mount, visibility->mounts)
		if (mount_is_bind(mount) && path_within(mount->target, path))
			return true;
	return visibility_has(visibility, path);
}

/* Lets `path` lead to `real` in the sandbox too, if a symlink on its way is out of sight. */
static void show_route(const struct visibility *visibility, const char *path, const char *real,
		       const char *reason)
{
	AUTO_FREE char *inside = sandbox_path(visibility, path);

	if (!streq(inside, real) && !visibility_has(visibility, inside) &&
	    visibility_has_any(visibility, real))
		mounts_add(visibility->mounts, MOUNT_SYMLINK, inside, real, reason);
}

static void show_program(const struct visibility *visibility, const char *path, bool project_chose,
			 const char *reason)
{
	AUTO_FREE char *real = is_program(path) ? realpath(path, NULL) : NULL;
	AUTO_FREE char *dir = real ? path_parent(real) : NULL;
	AUTO_FREE char *prefix = dir ? path_parent(dir) : NULL;

	/* The project may name an installed program, as a virtualenv does, but no other file. */
	if (!real || (!is_program_dir(dir) &&
		      (project_chose || passes_project(visibility->provision, path))))
		return;
	if (!visibility_has(visibility, real) && !show_node_modules(visibility, real, reason) &&
	    is_program_dir(dir))
		show_prefix(visibility, prefix, reason);
	visibility_show(visibility, real, reason);
	show_route(visibility, path, real, reason);
}

void program_show(const struct visibility *visibility, const char *path, const char *reason)
{
	show_program(visibility, path, false, reason);
}

static bool is_link_to_sibling(const char *path, const struct dirent *entry)
{
	char target[PATH_MAX];
	ssize_t len = entry->d_type == DT_LNK ? readlink(path, target, sizeof(target)) : -1;

	return len > 0 && !memchr(target, '/', len);
}

/*
 * Goes through a directory on PATH. One such as "bin" is shown already. Any other may hold anything
 * besides its programs, which are shown one by one.
 */
static void show_programs_in(const struct visibility *visibility, const char *dir,
			     const char *reason)
{
	bool is_whole = visibility_has(visibility, dir);
	DIR *listing = opendir(dir);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		AUTO_FREE char *path = path_join(dir, entry->d_name);

		if (entry->d_type == DT_DIR || (is_whole && is_link_to_sibling(path, entry)))
			continue;
		if (is_whole)
			mask_if_secret(visibility, path);
		else if (is_program(path) || matches_any(entry->d_name, libraries))
			visibility_show(visibility, path, reason);
		/* Installers such as pipx, uv and Claude Code's put only a symlink on PATH. */
		if (entry->d_type != DT_REG)
			show_program(visibility, path, false, "a program on PATH");
	}
	closedir(listing);
}

static void show_path_entry(const struct visibility *visibility, const char *dir)
{
	static const char reason[] = "on PATH";
	const struct provision *provision = visibility->provision;
	AUTO_FREE char *inside = sandbox_path(visibility, dir), *real = NULL, *prefix = NULL;

	if (visibility_has(visibility, inside) ||
	    !(path_within(inside, provision->home) || is_program_dir(inside)) ||
	    !(real = realpath(dir, NULL)) || too_broad(provision, real) ||
	    passes_project(provision, dir))
		return;
	if (!visibility_has(visibility, real) && !show_node_modules(visibility, real, reason)) {
		prefix = is_program_dir(real) ? path_parent(real) : xstrdup(real);
		if (is_program_dir(real))
			visibility_show(visibility, real, reason);
		show_prefix(visibility, prefix, reason);
		show_programs_in(visibility, real, reason);
	}
	show_route(visibility, dir, real, reason);
}

/* The command's PATH, as absolute paths. Unlike host_program()'s, it may lead into the project. */
static void command_search_path(const struct provision *provision, struct strings *dirs)
{
	const char *given = variable_given(&provision->workspace->settings->env, "PATH");
	AUTO(strings) entries = { 0 };

	split_search_path(given ?: getenv("PATH") ?: DEFAULT_PATH, &entries);
	list_each (entry, &entries)
		strings_adopt(dirs, path_normalize(provision->workspace->cwd, *entry));
}

/*
 * A virtualenv's Python is a symlink, perhaps into a conda environment that is not on PATH. The
 * project chose it, so it counts only if it leads to an installation of Python.
 */
static void show_python_of(const struct visibility *visibility, const char *venv)
{
	AUTO_FREE char *path = path_join(venv, "bin/python"), *real = realpath(path, NULL);
	AUTO_FREE char *prefix = real ? path_normalize(real, "../..") : NULL;
	AUTO(strings) landmarks = { 0 };

	if (!real || visibility_has(visibility, real) || !skip_prefix(path_name(real), "python"))
		return;
	find_matches(prefix, "lib/python*/os.py", &landmarks);
	if (landmarks.len)
		show_program(visibility, path, true, "the Python of the project's virtualenv");
}

static void show_programs(const struct visibility *visibility)
{
	const struct workspace *workspace = visibility->provision->workspace;
	AUTO(strings) dirs = { 0 };
	AUTO(strings) venvs = { 0 };

	command_search_path(visibility->provision, &dirs);
	list_each (dir, &dirs)
		show_path_entry(visibility, *dir);
	find_matches(workspace->root, venv_names, &venvs);
	if (!streq(workspace->cwd, workspace->root))
		find_matches(workspace->cwd, venv_names, &venvs);
	list_each (venv, &venvs)
		show_python_of(visibility, *venv);
}

/* An installation that got no tree, as when another user owns it, is shown read-only. */
static void show_tool(const struct visibility *visibility, const struct tool *tool)
{
	AUTO(strings) paths = { 0 };

	strings_extend(&paths, &tool->installs);
	strings_extend(&paths, &tool->ro);
	list_each (pattern, &tool->globs)
		find_matches("", *pattern, &paths);
	list_each (path, &paths)
		visibility_show(visibility, *path,
				*tool->name ? "a toolchain" : "the user's set-up");
}

static void withhold_secrets(const struct visibility *visibility, const struct tool *tool)
{
	AUTO(strings) suspects = { 0 };

	list_each (pattern, &tool->checks)
		find_matches("", *pattern, &suspects);
	list_each (path, &suspects)
		mask_if_secret(visibility, *path);
}

void tools_show(const struct visibility *visibility)
{
	const struct provision *provision = visibility->provision;

	list_each (tool, &provision->tools)
		show_tool(visibility, tool);
	if (provision->workspace->settings->toolchains)
		show_programs(visibility);
	list_each (conf, &provision->confs)
		conf_show(visibility, conf, true);
	list_each (tool, &provision->tools)
		withhold_secrets(visibility, tool);
}

static char *find_program(const struct provision *provision, const char *name)
{
	AUTO(strings) dirs = { 0 };

	if (strchr(name, '/'))
		return path_normalize(provision->workspace->cwd, name);
	command_search_path(provision, &dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *path = path_join(*dir, name);

		if (is_program(path))
			return take(&path);
	}
	return NULL;
}

/* The program that a script's first line names, looking through env(1); or NULL. */
static char *interpreter_of(const char *path)
{
	AUTO_FD int fd = is_program(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	char line[256] = "", *rest = line + 2, *word;

	if (fd < 0 || read(fd, line, sizeof(line) - 1) < 2 || !skip_prefix(line, "#!"))
		return NULL;
	line[strcspn(line, "\r\n")] = '\0';
	word = strtok_r(rest, " \t", &rest);
	if (word && streq(path_name(word), "env"))
		do
			word = strtok_r(NULL, " \t", &rest);
		while (word && (*word == '-' || strchr(word, '=')));
	return word ? xstrdup(word) : NULL;
}

void command_show(const struct visibility *visibility)
{
	const struct strings *command = visibility->provision->command;
	AUTO_FREE char *name = command->len ? xstrdup(command->at[0]) : NULL;
	bool project_chose = false;

	for (int depth = 0; name && depth <= MAX_INTERPRETERS; depth++) {
		AUTO_FREE char *path = find_program(visibility->provision, name);

		if (!path)
			return;
		show_program(visibility, path, project_chose && strchr(name, '/'),
			     depth ? "the command's interpreter" : "the command");
		project_chose |= passes_project(visibility->provision, path);
		free(name);
		name = interpreter_of(path);
	}
}
