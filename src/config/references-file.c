/* Reading the scripts and files of settings that are named, to find what they name in turn. */
#include "config/references-source.h"

#include "session/config/keys.h"
#include "session/config/secret.h"
#include "session/util/io.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <dirent.h>
#include <sys/stat.h>

/* A larger script is a bundle, and holds all that it needs. Agents' own files can be larger. */
#define SCRIPT_MAX_SIZE (256 << 10)
#define SETTINGS_MAX_SIZE (64 << 20)
/* How far a chain of scripts that run scripts is followed. */
#define MAX_DEPTH 16

/* Agents read these in every directory above the project. */
static const char *const inherited_files[] = {
	"CLAUDE.md", "CLAUDE.local.md",	   ".claude/CLAUDE.md",
	"AGENTS.md", "AGENTS.override.md", "GEMINI.md",
};

static const char *const instruction_keys[] = { "instructions_file", "config_file" };

void paths_of_key(const char *text, const char *key, struct strings *paths)
{
	AUTO(words) words = { 0 };

	words_of_key(&words, text, key);
	list_each (word, &words) {
		AUTO(error) unset = { 0 };
		char *path = NULL;

		if (matches_any(word->text, "/* ~/* $HOME/* ${HOME}/*") &&
		    expand_path(word->text, "/", &path, &unset) == 0)
			strings_adopt(paths, path);
	}
}

void list_directory(const char *dir, struct strings *names)
{
	DIR *listing = opendir(dir);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			strings_add(names, entry->d_name);
	closedir(listing);
	strings_sort(names);
}

char *reason_for(const char *root, const char *path)
{
	AUTO_FREE char *normal = path_normalize("/", path);
	const char *in_home = home_directory() ? path_within(normal, home_directory()) : NULL;

	if (path_within(normal, root))
		return format("%s names it", quote(path_within(normal, root)));
	return format("%s%s names it", in_home ? "~/" : "", quote(in_home ?: normal));
}

static bool is_makefile(const char *path)
{
	return strcasestr(path_name(path), "makefile") || has_suffix(path, ".mk");
}

static bool is_shell_script(const char *path, const char *first_line)
{
	if (skip_prefix(first_line, "#!"))
		return strstr(first_line, "sh ") || has_suffix(first_line, "sh");
	return has_suffix(path, "sh") || (!strchr(path_name(path) + 1, '.') && !is_makefile(path));
}

static bool is_settings_file(const char *path)
{
	static const char *const formats[] = { ".json", ".jsonc", ".toml", ".yaml", ".yml",
					       ".pkl",	".lua",	  ".vim",  ".el",   ".conf" };

	return is_one_of(strrchr(path, '.') ?: "", formats, ARRAY_SIZE(formats));
}

/*
 * Installed packages and the user's own programs are read no further than their first line: they
 * are large, and load only their own files. A shell script may name the project's, wherever it is.
 * A script that is to be shown needs those files of its own too.
 */
static bool is_worth_reading(const struct source *source, const char *path, const char *first_line)
{
	if (strstr(path, "/node_modules/") || strstr(path, "/site-packages/"))
		return false;
	return is_shell_script(path, first_line) ||
	       ((is_for_showing(source) || path_within(path, source->references->root)) &&
		(has_script_suffix(path) || is_makefile(path) || skip_prefix(first_line, "#!")));
}

/* `path` is the file as it was named, and `real` is where that leads. */
static void add_text(const struct source *from, const char *path, const char *real,
		     const char *text, bool is_settings)
{
	const char *root = from->references->root;
	AUTO_FREE char *first_line = xstrndup(text, strcspn(text, "\r\n"));
	AUTO_FREE char *dir = path_parent(real), *reason = reason_for(root, path);
	AUTO_FREE char *packages = path_join(dir, "node_modules");
	struct source source = { from->references, from->cwd, dir, reason, from->depth + 1 };
	bool has_interpreter = skip_prefix(first_line, "#!");
	AUTO(words) words = { 0 };

	source.is_program = !is_settings && !is_shell_script(real, first_line);
	if (is_settings)
		words_of_settings(&words, text);
	else if (is_worth_reading(&source, real, first_line))
		words_of_script(&words, text);
	else if (has_interpreter)
		words_of_script(&words, first_line);
	if (has_suffix(real, ".py") || (has_interpreter && names_python(first_line)))
		source_add_imports(&source, &words);
	/* Node would look there before it looks at the installed packages. */
	if (has_suffix(real, "js") && !file_type(packages) && !streq(dir, root))
		references_add_path(from->references, REFERENCE_DIRECTORY, packages, reason);
	source_add_words(&source, &words);
}

/* Adds the file. If it is text that has not been read yet, reads it and returns its real path. */
static char *add_and_read(const struct source *from, const char *path, struct buffer *text)
{
	struct references *references = from->references;
	AUTO_FREE char *real = NULL;

	if (!references_may_use(references, path))
		return NULL;
	real = realpath(path, NULL);
	references_add_path(references, REFERENCE_FILE, path, from->reason);
	if (!real || from->depth >= MAX_DEPTH || file_type(real) != S_IFREG ||
	    skip_prefix(real, "/proc/") ||
	    !references_first_visit(references, format("read %s %s", from->cwd, real)))
		return NULL;
	strings_add(&references->inputs, path);
	if (read_file(AT_FDCWD, real, SCRIPT_MAX_SIZE, text) < 0 ||
	    strlen(buffer_text(text)) != text->len)
		return NULL;
	return take(&real);
}

void source_add_file(const struct source *from, const char *path, bool is_settings)
{
	AUTO(buffer) text = { 0 };
	AUTO_FREE char *real = add_and_read(from, path, &text);

	if (real)
		add_text(from, path, real, buffer_text(&text), is_settings);
}

/* A file that is yet to come is held too. */
static bool follows_import(const struct references *references, const char *file, const char *path)
{
	if (!references->may_import)
		return file_type(path) != S_IFDIR;
	return file_type(path) == S_IFREG &&
	       references->may_import(references->context, file, path);
}

/* Agents differ on whether an import is relative to a symlink or to its target, so both count. */
static void add_instructions(const struct source *from, const char *path)
{
	AUTO(buffer) text = { 0 };
	AUTO_FREE char *real = add_and_read(from, path, &text);
	AUTO_FREE char *reason = reason_for(from->references->root, path);
	const struct source source = { from->references, "", "", reason, from->depth + 1 };
	const char *const places[] = { path, real };
	AUTO(strings) imports = { 0 };

	imports_of_markdown(&imports, real ? buffer_text(&text) : "");
	list_each (import, &imports) {
		for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
			AUTO_FREE char *dir = path_parent(places[i]), *imported = NULL;
			AUTO(error) unset = { 0 };

			if (expand_path(*import, dir, &imported, &unset) == 0 &&
			    follows_import(from->references, path, imported))
				add_instructions(&source, imported);
		}
	}
}

void references_add_instructions(struct references *references, const char *path,
				 const char *reason)
{
	add_instructions(&(struct source){ references, "", "", reason }, path);
}

void references_add_inherited_instructions(struct references *references)
{
	const char *root = references->root;

	for (const char *slash = root; (slash = strchr(slash + 1, '/'));) {
		for (size_t i = 0; i < ARRAY_SIZE(inherited_files); i++) {
			AUTO_FREE char *path =
				format("%.*s/%s", (int)(slash - root), root, inherited_files[i]);

			strings_add(&references->inputs, path);
			references_add_instructions(references, path, "it applies to the project");
		}
	}
}

void references_add_named_instructions(struct references *references, const char *settings,
				       const char *reason)
{
	AUTO(strings) files = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(instruction_keys); i++)
		paths_of_key(settings, instruction_keys[i], &files);
	list_each (file, &files)
		references_add_instructions(references, *file, reason);
}

void references_add_hooks(struct references *references, const char *hooks, const char *cwd,
			  const char *reason)
{
	AUTO(strings) names = { 0 };

	references_add_path(references, REFERENCE_DIRECTORY, hooks, reason);
	strings_add(&references->inputs, hooks);
	list_directory(hooks, &names);
	list_each (name, &names) {
		AUTO_FREE char *hook = path_join(hooks, *name);

		/* A hook often runs all that is in a directory such as "pre-commit.d". */
		if (has_suffix(*name, ".d") && !has_suffix(hooks, ".d"))
			references_add_hooks(references, hook, cwd, reason);
		else if (!has_suffix(*name, ".sample") &&
			 (!references->may_show || access(hook, X_OK) == 0))
			references_add_file(references, hook, cwd, reason);
	}
}

void source_add_key(const struct source *from, const char *path, const char *key)
{
	AUTO_FREE char *reason = reason_for(from->references->root, path);
	struct source source = { from->references, from->cwd, from->cwd, reason, from->depth + 1 };
	AUTO(buffer) text = { 0 };
	AUTO(words) words = { 0 };

	if (from->depth >= MAX_DEPTH || !references_may_use(from->references, path) ||
	    !references_first_visit(from->references, format("key %s %s", key, path)))
		return;
	strings_add(&from->references->inputs, path);
	if (read_file(AT_FDCWD, path, SETTINGS_MAX_SIZE, &text) < 0)
		return;
	words_of_key(&words, buffer_text(&text), key);
	source_add_words(&source, &words);
}

void references_add_file(struct references *references, const char *path, const char *cwd,
			 const char *reason)
{
	strings_add(&references->inputs, path);
	source_add_file(&(struct source){ references, cwd, cwd, reason }, path,
			is_settings_file(path));
}

void references_add_text(struct references *references, const char *path, const char *text,
			 const char *cwd)
{
	add_text(&(struct source){ references, cwd, cwd }, path, path, text,
		 is_settings_file(path));
}

void references_add_key(struct references *references, const char *path, const char *key,
			const char *cwd)
{
	source_add_key(&(struct source){ references, cwd, cwd }, path, key);
}

void references_add_values(struct references *references, const char *text, const char *key,
			   const char *cwd, const char *reason)
{
	AUTO(words) words = { 0 };

	words_of_key(&words, text, key);
	source_add_words(&(struct source){ references, cwd, cwd, reason }, &words);
}
