/* From one word of a command to the paths that the word may mean. */
#include "config/references-source.h"

#include "session/config/keys.h"
#include "session/config/secret.h"
#include "session/util/environment.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <sys/stat.h>
#include <unistd.h>

static const char *const script_suffixes[] = {
	".sh", ".bash", ".zsh", ".fish", ".py",	 ".js",	 ".mjs", ".cjs",
	".ts", ".mts",	".rb",	".pl",	 ".php", ".lua", ".nix", ".mk",
};

/* What interpreters put after a name that has no ending, in the order in which they try them. */
static const char *const module_endings[] = {
	".js", ".mjs", ".cjs", ".ts", "/index.js", ".py", "/__init__.py", "/__main__.py", ".rb",
};

/* A directory with one of these is a plugin, an extension, or a marketplace of them. */
static const char *const plugin_markers[] = { ".claude-plugin", ".codex-plugin", ".agents/plugins",
					      "gemini-extension.json" };

bool has_script_suffix(const char *path)
{
	return is_one_of(strrchr(path, '.') ?: "", script_suffixes, ARRAY_SIZE(script_suffixes));
}

mode_t file_type(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 ? st.st_mode & S_IFMT : 0;
}

/* A word that names nothing now may be a script that is yet to come, or no path at all. */
static bool looks_like_path(const char *dir, const char *word)
{
	AUTO_FREE char *first = format("%s/%.*s", dir, (int)strcspn(word, "/"), word);

	return !strpbrk(word, " \t\n*$") &&
	       (has_script_suffix(word) || (strchr(word, '/') && file_type(first) == S_IFDIR));
}

static bool is_data(const struct source *source, const char *path)
{
	static const char *const documents[] = { ".md", ".txt", ".rst", ".html", ".css" };

	if (access(path, X_OK) == 0 || has_script_suffix(path))
		return false;
	return source->is_program ||
	       is_one_of(strrchr(path, '.') ?: "", documents, ARRAY_SIZE(documents));
}

/*
 * A guard may name a file in order to keep the agent from it. So data is needed only if it is given
 * as an input, or lies beside the script. Logs and caches are written, which a copy that is
 * read-only would prevent.
 */
static bool is_needed(const struct source *source, const char *path, const char *word)
{
	AUTO_FREE char *normal = path_normalize("/", path);
	AUTO_FREE char *home = realpath(home_directory(), NULL);

	if (has_script_suffix(path) || (access(path, X_OK) == 0 && strchr(word, '/')))
		return true;
	if (!home || !strpbrk(word, "./") || matches_any(normal, "*.log *.jsonl *.db */.cache/*"))
		return false;
	if (source->is_input &&
	    (path_within(normal, home) || path_within(normal, home_directory())))
		return true;
	return source->depth && path_within(normal, source->dir) && !path_within(home, source->dir);
}

static bool is_plugin(const char *dir)
{
	for (size_t i = 0; i < ARRAY_SIZE(plugin_markers); i++) {
		AUTO_FREE char *marker = path_join(dir, plugin_markers[i]);

		if (file_type(marker))
			return true;
	}
	return false;
}

/*
 * Adds the module that `stem` means, and the names that an interpreter would try before it. For
 * example, a new "util.js" would be loaded in place of "util/index.js".
 */
static void add_modules(const struct source *source, const char *stem)
{
	bool is_module = false;

	for (size_t i = ARRAY_SIZE(module_endings); i-- > 0;) {
		AUTO_FREE char *path = format("%s%s", stem, module_endings[i]);

		is_module |= file_type(path) == S_IFREG;
		if (is_module)
			source_add_file(source, path, false);
	}
}

/* `is_run` tells that the word stands where only a file to run can. */
static void add_relative(struct source *source, const char *dir, const char *word, bool is_run)
{
	AUTO_FREE char *path = path_join(dir, word);
	mode_t type = file_type(path);

	if ((type == S_IFREG || (!type && (is_run || looks_like_path(dir, word)))) &&
	    (is_run ||
	     (is_for_showing(source) ? is_needed(source, path, word) : !is_data(source, path))))
		source_add_file(source, path, false);
	if (type != S_IFREG && strchr(word, '/'))
		add_modules(source, path);
	if (type != S_IFDIR)
		return;
	/* An agent loads a plugin's hooks, commands and servers from all over its directory. */
	if (strchr(word, '/') && is_plugin(path))
		references_add_path(source->references, REFERENCE_DIRECTORY, path, source->reason);
	swap(&source->last_dir, &path);
}

/* "$TOP/x" and "$(dirname $0)/x" begin with what only a shell knows, so "x" is tried everywhere. */
static const char *without_variable(const char *word)
{
	const char *slash = strchr(word, '/');

	return slash && strchr("/${", *word) ? slash + 1 : word;
}

void source_add_word(struct source *source, const char *word, bool is_run)
{
	AUTO_FREE char *last_dir = source->last_dir ? xstrdup(source->last_dir) : NULL;
	AUTO_FREE char *whole = NULL;
	AUTO(error) unset = { 0 };
	const char *relative = without_variable(word);

	if (strchr("/~$", *word) && expand_path(word, source->cwd, &whole, &unset) == 0) {
		add_relative(source, "/", whole + 1, is_run);
		if (file_type(whole))
			return;
	}
	if (!*relative || streq(relative, "."))
		return;
	/* is_needed() would refuse a plain word, so it is not looked up. */
	if (is_for_showing(source) && !is_run && !strpbrk(word, "./"))
		return;
	if (last_dir)
		add_relative(source, last_dir, relative, false);
	if (!streq(source->dir, source->cwd))
		add_relative(source, source->dir, relative, false);
	/* What lies in the project is never shown. */
	if (!is_for_showing(source) || !streq(source->cwd, source->references->root) ||
	    skip_prefix(relative, "../"))
		add_relative(source, source->cwd, relative, is_run && *word != '/');
}

/* The absolute path that a word most likely means. */
static char *likely_path(const struct source *source, const char *word)
{
	AUTO(error) unset = { 0 };
	char *whole = NULL;

	if (!skip_prefix(word, "$PWD") && expand_path(word, source->cwd, &whole, &unset) == 0)
		return whole;
	return path_normalize(source->cwd, strchr(word, '/') ? without_variable(word) : ".");
}

/* After "PATH=", and in an ".envrc" after "PATH_add". */
void source_add_search_path(const struct source *source, const char *list, enum reference_kind kind)
{
	AUTO(strings) dirs = { 0 };

	split_search_path(list, &dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *path = strstr(*dir, "PATH") || strstr(*dir, "_add")
					       ? NULL
					       : likely_path(source, *dir);

		if (!path)
			continue;
		references_add_path(source->references, kind, path, source->reason);
		if (kind == REFERENCE_PROGRAMS)
			strings_add(&source->references->program_dirs, path);
	}
}

/* "a.b" is "a/b.py", after "a/__init__.py". */
void source_add_dotted_module(const struct source *source, const char *dir, const char *name)
{
	AUTO_FREE char *stem = path_join(dir, name + strspn(name, "."));

	for (char *dot = stem + strlen(dir); (dot = strchr(dot, '.')); *dot = '/') {
		*dot = '\0';
		add_modules(source, stem);
	}
	add_modules(source, stem);
}

/* Python looks in that directory first, even for the modules of its own library. */
void source_add_python_module(const struct source *source, const char *dir, const char *name)
{
	references_add_path(source->references, REFERENCE_MODULES, dir, source->reason);
	source_add_dotted_module(source, dir, name);
}

/* "for hook in hooks.d/ *" and "run-parts hooks.d" run whatever is there. */
void source_add_directory(const struct source *source, const char *word)
{
	AUTO_FREE char *place = likely_path(source, word);
	AUTO_FREE char *dir = strchr(word, '*') ? path_parent(place) : xstrdup(place);
	AUTO(strings) names = { 0 };

	if (path_within(source->cwd, dir))
		return;
	if (is_for_showing(source))
		list_directory(dir, &names);
	else
		references_add_path(source->references, REFERENCE_DIRECTORY, dir, source->reason);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(dir, *name);

		if (file_type(path) == S_IFREG &&
		    (has_script_suffix(path) || access(path, X_OK) == 0))
			source_add_file(source, path, false);
	}
}
