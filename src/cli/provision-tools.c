/* The user's toolchains and caches, and whatever else is on PATH. */
#include "session/cli/provision-parts.h"

#include "session/util/process.h"
#include "session/util/text.h"

#include <dirent.h>
#include <glob.h>

/* An overlay costs 0.4 ms and 24 KB, so caches that the project shows no sign of stop here. */
#define TREE_BUDGET 7
/* As many scripts as the kernel lets name each other for an interpreter. */
#define MAX_INTERPRETERS 4

static const char *const program_dirs[] = { "bin", "sbin", ".bin", "shims", "libexec" };
static const char *const library_dirs[] = { "lib", "lib64", "libexec" };

static bool has_entry(const char *dir, const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);

	return access(path, F_OK) == 0;
}

static bool is_in_use(const struct tool *tool, const struct context *context)
{
	list_each (sign, &tool->signs)
		if (has_entry(context->root, *sign) || has_entry(context->cwd, *sign))
			return true;
	return false;
}

/* A mount point in an agent's state must not lie behind a symlink there. */
static bool has_room(const struct trees *trees, const char *path, const char *real)
{
	const struct tree *holder = tree_holding(trees, path);
	const char *below = holder ? path_within(real, holder->source) : NULL;

	return !holder || holder->kind == TREE_HOME ||
	       (holder->kind == TREE_STATE && below &&
		streq(below, path_within(path, holder->path)));
}

/* An overlay cannot copy up what belongs to someone else. */
static void plan_cache(const struct provision *provision, const struct tool *tool, size_t index,
		       struct trees *trees)
{
	const char *given = tool->caches.at[index];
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
		.name = format("cache.%s%zu", tool->name, index),
		.kind = TREE_CACHE,
		.path = take(&path),
		.source = take(&real),
	};
}

void caches_plan(const struct provision *provision, struct trees *trees)
{
	list_each (tool, &provision->tools)
		if (tool->caches.len && (!tool->signs.len || is_in_use(tool, provision->context)))
			for (size_t i = 0; i < tool->caches.len; i++)
				plan_cache(provision, tool, i, trees);
	list_each (tool, &provision->tools)
		for (size_t i = 0; i < tool->caches.len && trees->len < TREE_BUDGET; i++)
			plan_cache(provision, tool, i, trees);
}

static bool is_program_dir(const char *dir)
{
	return is_one_of(path_name(dir), program_dirs, ARRAY_SIZE(program_dirs));
}

/*
 * What a "bin" directory's programs need is beside it. A prefix with libraries is an installation,
 * and is shown whole, unless it is also someone's checkout.
 */
static void show_prefix(const struct sight *sight, const char *bin, const char *reason)
{
	AUTO_FREE char *prefix = path_parent(bin);
	bool is_checkout = has_entry(prefix, ".git");

	for (size_t i = 0; !too_broad(sight->provision, prefix) && i < ARRAY_SIZE(library_dirs);
	     i++) {
		AUTO_FREE char *libraries = path_join(prefix, library_dirs[i]);

		if (access(libraries, F_OK) == 0)
			sight_show(sight, is_checkout ? libraries : prefix, reason);
	}
}

/* Node looks for a package's dependencies in every "node_modules" above it. */
static bool show_node_modules(const struct sight *sight, const char *real, const char *reason)
{
	const char *found = strstr(real, "/node_modules/");
	AUTO_FREE char *top = found ? xstrndup(real, found - real + strlen("/node_modules")) : NULL;

	if (top)
		sight_show(sight, top, reason);
	return top;
}

/* Lets `path` lead to `real` in the sandbox too, if a symlink on its way is out of sight. */
static void show_route(const struct sight *sight, const char *path, const char *real,
		       const char *reason)
{
	AUTO_FREE char *landing = sight_landing(sight, path);

	if (!streq(landing, real) && !sight_has(sight, landing) && sight_has(sight, real))
		mounts_add(sight->mounts, MOUNT_SYMLINK, landing, real, reason);
}

static bool is_program(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && S_ISREG(st.st_mode) && st.st_mode & S_IXUSR;
}

static void show_program(const struct sight *sight, const char *path, bool project_chose,
			 const char *reason)
{
	AUTO_FREE char *real = is_program(path) ? realpath(path, NULL) : NULL;
	AUTO_FREE char *dir = real ? path_parent(real) : NULL;

	/* The project may name an installed program, as a virtualenv does, but no other file. */
	if (!real ||
	    (!is_program_dir(dir) && (project_chose || passes_project(sight->provision, path))))
		return;
	if (!sight_has(sight, real) && !show_node_modules(sight, real, reason) &&
	    is_program_dir(dir))
		show_prefix(sight, dir, reason);
	sight_show(sight, real, reason);
	show_route(sight, path, real, reason);
}

/* Installers such as pipx, uv and Claude Code's put only a symlink on PATH. */
static void show_link_targets(const struct sight *sight, const char *dir)
{
	DIR *listing = opendir(dir);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		AUTO_FREE char *path = entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN
					       ? path_join(dir, entry->d_name)
					       : NULL;

		if (path)
			show_program(sight, path, false, "a program on PATH");
	}
	closedir(listing);
}

static void show_path_entry(const struct sight *sight, const char *dir)
{
	static const char reason[] = "on PATH";
	const struct provision *provision = sight->provision;
	AUTO_FREE char *landing = sight_landing(sight, dir), *real = NULL;

	if (sight_has(sight, landing) ||
	    !(path_within(landing, provision->home) || is_program_dir(landing)) ||
	    !(real = realpath(dir, NULL)) || too_broad(provision, real) ||
	    passes_project(provision, dir))
		return;
	if (!sight_has(sight, real) && is_program_dir(real) &&
	    !show_node_modules(sight, real, reason))
		show_prefix(sight, real, reason);
	if (!sight_has(sight, real)) {
		sight_show(sight, real, reason);
		show_link_targets(sight, real);
	}
	show_route(sight, dir, real, reason);
}

static void split_path(const struct provision *provision, struct strings *dirs)
{
	const char *given = variable_given(&provision->context->settings->env, "PATH");
	AUTO_FREE char *list = xstrdup(given ?: getenv("PATH") ?: DEFAULT_PATH);

	for (char *rest = list, *dir; (dir = strsep(&rest, ":"));)
		strings_adopt(dirs, path_normalize(provision->context->cwd, dir));
}

/* These lie inside installations, which are shown whole. */
static void mask_tokens(const struct sight *sight, const char *pattern)
{
	glob_t found;

	if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		AUTO_FREE char *landing = sight_landing(sight, found.gl_pathv[i]);

		mounts_add(sight->mounts, MOUNT_HIDE, landing, NULL, "may hold a token");
	}
	globfree(&found);
}

void tools_show(const struct sight *sight)
{
	AUTO(strings) dirs = { 0 };

	list_each (tool, &sight->provision->tools)
		list_each (path, &tool->ro)
			sight_show(sight, *path, *tool->name ? "a toolchain" : "the user's set-up");
	if (sight->provision->context->settings->toolchains)
		split_path(sight->provision, &dirs);
	list_each (dir, &dirs)
		show_path_entry(sight, *dir);
	list_each (tool, &sight->provision->tools)
		list_each (pattern, &tool->masks)
			mask_tokens(sight, *pattern);
}

static char *find_program(const struct provision *provision, const char *name)
{
	AUTO(strings) dirs = { 0 };

	if (strchr(name, '/'))
		return path_normalize(provision->context->cwd, name);
	split_path(provision, &dirs);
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

void command_show(const struct sight *sight)
{
	const struct strings *command = sight->provision->command;
	AUTO_FREE char *name = command->len ? xstrdup(command->at[0]) : NULL;
	bool project_chose = false;

	for (int depth = 0; name && depth <= MAX_INTERPRETERS; depth++) {
		AUTO_FREE char *path = find_program(sight->provision, name);

		if (!path)
			return;
		show_program(sight, path, project_chose && strchr(name, '/'),
			     depth ? "the command's interpreter" : "the command");
		project_chose |= passes_project(sight->provision, path);
		free(name);
		name = interpreter_of(path);
	}
}
