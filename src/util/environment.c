#include "session/util/environment.h"

#include "session/util/links.h"
#include "session/util/text.h"

#include <sys/stat.h>
#include <unistd.h>

#define BETWEEN_WORDS " \t\n:;,=|&<>()`\"'"

static char *excluded;
#ifdef __SANITIZE_ADDRESS__
static _Atomic bool was_copied = true; /* by the sanitizer's runtime */
#else
static _Atomic bool was_copied;
#endif

void environment_exclude(const char *project)
{
	free(excluded);
	excluded = xstrdup(project);
}

const char *environment_excluded(void)
{
	return excluded;
}

void split_search_path(const char *list, struct strings *dirs)
{
	AUTO_FREE char *copy = xstrdup(list);

	for (char *rest = copy, *dir; (dir = strsep(&rest, ":"));)
		strings_add(dirs, *dir ? dir : ".");
}

/* Hooks and git run in the project, so that is where a relative path starts. */
static bool leads_to_project(const char *path)
{
	return excluded && (*path != '/' || links_enter(path, excluded));
}

static bool is_search_path(const char *name)
{
	return has_suffix(name, "PATH") || has_suffix(name, "_DIRS") || streq(name, "PERL5LIB") ||
	       streq(name, "RUBYLIB");
}

static char *filter_search_path(const char *list)
{
	AUTO(strings) dirs = { 0 };
	struct buffer kept = { 0 };

	split_search_path(list, &dirs);
	list_each (dir, &dirs)
		if (!leads_to_project(*dir))
			buffer_format(&kept, "%s%s", kept.len ? ":" : "", *dir);
	return kept.data;
}

/* "tools/pager" is a path if the project has "tools", and "Europe/Berlin" is none. */
static bool word_names_project(const char *word)
{
	AUTO_FREE char *first = NULL;

	if (*word == '/')
		return leads_to_project(word);
	if (!strchr(word, '/'))
		return false;
	first = format("%s/%.*s", excluded, (int)strcspn(word, "/"), word);
	return access(first, F_OK) == 0;
}

static bool names_project(const char *name, const char *value)
{
	AUTO_FREE char *words = xstrdup(value);
	AUTO_FREE char *prefix = format("%s/", excluded);

	/* A shell runs the file in these as it starts. */
	if (streq(name, "BASH_ENV") || streq(name, "ZDOTDIR"))
		return leads_to_project(value);
	if (streq(value, excluded))
		return false;
	/* The project's own path may have a space. */
	if (strstr(value, prefix))
		return true;
	for (char *rest = words, *word; (word = strsep(&rest, BETWEEN_WORDS));)
		if (word_names_project(word))
			return true;
	return false;
}

static char *filter_variable(const char *name, const char *value)
{
	if (!excluded)
		return xstrdup(value);
	if (is_search_path(name))
		return filter_search_path(value);
	return names_project(name, value) ? NULL : xstrdup(value);
}

char *host_variable(const char *name)
{
	const char *value = getenv(name);

	return value ? filter_variable(name, value) : NULL;
}

void host_environment(struct strings *env)
{
	bool has_path = false;

	was_copied = true;
	for (char **variable = environ; *variable; variable++) {
		const char *equals = strchrnul(*variable, '=');
		AUTO_FREE char *name = xstrndup(*variable, equals - *variable);
		AUTO_FREE char *value = *equals ? filter_variable(name, equals + 1) : NULL;

		if (!value)
			continue;
		strings_adopt(env, format("%s=%s", name, value));
		has_path |= streq(name, "PATH");
	}
	/* Without one, some shells search the current directory. */
	if (!has_path)
		strings_add(env, "PATH=" DEFAULT_PATH);
}

bool host_environment_was_copied(void)
{
	return was_copied;
}

static bool is_host_program(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && S_ISREG(st.st_mode) && access(path, X_OK) == 0 &&
	       !leads_to_project(path);
}

char *host_program(const char *name)
{
	AUTO(strings) dirs = { 0 };

	if (strchr(name, '/'))
		return is_host_program(name) ? xstrdup(name) : NULL;
	split_search_path(getenv("PATH") ?: "", &dirs);
	split_search_path(DEFAULT_PATH, &dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *path = path_join(*dir, name);

		if (is_host_program(path))
			return take(&path);
	}
	return NULL;
}
