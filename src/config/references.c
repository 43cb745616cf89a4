#include "session/config/references.h"

#include "session/config/keys.h"
#include "session/config/words.h"
#include "session/util/environment.h"
#include "session/util/io.h"
#include "session/util/links.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <limits.h>
#include <search.h>
#include <sys/stat.h>

/* A larger script is a bundle, and holds all that it needs. Agents' own files can be larger. */
#define SCRIPT_MAX_SIZE (256 << 10)
#define SETTINGS_MAX_SIZE (64 << 20)
/* Of scripts that run scripts. */
#define MAX_DEPTH 16

static const char *const shells[] = { "sh", "bash", "dash", "zsh", "ksh", "fish" };
static const char *const script_suffixes[] = {
	".sh", ".bash", ".zsh", ".fish", ".py",	 ".js",	 ".mjs", ".cjs",
	".ts", ".mts",	".rb",	".pl",	 ".php", ".lua", ".nix",
};

/* What interpreters put after a name that has no ending, in the order in which they try them. */
static const char *const module_endings[] = {
	".js", ".mjs", ".cjs", ".ts", "/index.js", ".py", "/__init__.py", "/__main__.py", ".rb",
};

/* Programs that take their commands from files which they are not told of. */
static const struct {
	const char *program, *files[3];
} implied[] = {
	{ "make", { "Makefile", "makefile", "GNUmakefile" } },
	{ "just", { "justfile" } },
	{ "task", { "Taskfile.yml", "Taskfile.yaml" } },
	{ "rake", { "Rakefile" } },
	{ "npm", { "package.json" } },
	{ "pnpm", { "package.json" } },
	{ "yarn", { "package.json" } },
	{ "lint-staged", { "package.json" } },
	{ "use_flake", { "flake.nix", "flake.lock" } },
	{ "use_nix", { "shell.nix", "default.nix" } },
	{ "use_devenv", { "devenv.nix", "devenv.yaml" } },
};

/* One command or file, while its words are read. */
struct source {
	struct references *references;
	const char *cwd;
	const char *dir; /* where the file lies; for a command, `cwd` */
	const char *reason;
	int depth;
	char *last_dir; /* the last one that a word named, as after "cd" or "--directory" */
};

static void add_file(const struct source *from, const char *path, bool is_settings);

void references_release(struct references *references)
{
	list_each (reference, references) {
		free(reference->path);
		free(reference->reason);
	}
	free(references->at);
	strings_release(&references->inputs);
	tdestroy(references->seen, free);
	*references = (struct references){ 0 };
}

static int compare_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Takes `key` over. */
static bool is_new(struct references *references, char *key)
{
	char **found = tsearch(key, &references->seen, compare_text);

	if (!found)
		out_of_memory();
	if (*found == key)
		return true;
	free(key);
	return false;
}

void references_add_path(struct references *references, enum reference_kind kind, const char *path,
			 const char *reason)
{
	AUTO(strings) steps = { 0 };

	links_trace(path, &steps);
	list_each (step, &steps) {
		enum reference_kind step_kind = step[1] ? REFERENCE_FILE : kind;

		if (is_new(references, format("%d %s", step_kind, *step)))
			*list_push(references) =
				(struct reference){ step_kind, xstrdup(*step), xstrdup(reason) };
	}
}

static bool has_script_suffix(const char *path)
{
	return is_one_of(strrchr(path, '.') ?: "", script_suffixes, ARRAY_SIZE(script_suffixes));
}

static mode_t type_of(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 ? st.st_mode & S_IFMT : 0;
}

/* A word that names nothing now may be a script that is yet to come, or no path at all. */
static bool looks_like_path(const char *dir, const char *word)
{
	AUTO_FREE char *first = format("%s/%.*s", dir, (int)strcspn(word, "/"), word);

	return !strpbrk(word, " \t\n*$") &&
	       (has_script_suffix(word) || (strchr(word, '/') && type_of(first) == S_IFDIR));
}

static void add_modules(const struct source *source, const char *stem)
{
	for (size_t i = 0; i < ARRAY_SIZE(module_endings); i++) {
		AUTO_FREE char *path = format("%s%s", stem, module_endings[i]);

		if (type_of(path) == S_IFREG)
			add_file(source, path, false);
	}
}

/* `is_run` tells that the word stands where only a file to run can. */
static void add_relative(struct source *source, const char *dir, const char *word, bool is_run)
{
	AUTO_FREE char *path = path_join(dir, word);
	AUTO_FREE char *plugin = path_join(path, ".claude-plugin");
	mode_t type = type_of(path);

	if (type == S_IFREG || (!type && (is_run || looks_like_path(dir, word))))
		add_file(source, path, false);
	if (type != S_IFREG && strchr(word, '/'))
		add_modules(source, path);
	if (type != S_IFDIR)
		return;
	/* An agent loads a plugin's hooks, commands and servers from all over its directory. */
	if (type_of(plugin) && strchr(word, '/'))
		references_add_path(source->references, REFERENCE_DIRECTORY, path, source->reason);
	swap(&source->last_dir, &path);
}

/* "$TOP/x" and "$(dirname $0)/x" begin with what only a shell knows, so "x" is tried everywhere. */
static const char *without_variable(const char *word)
{
	const char *slash = strchr(word, '/');

	return slash && strchr("/${", *word) ? slash + 1 : word;
}

static void add_word(struct source *source, const char *word, bool is_run)
{
	AUTO_FREE char *last_dir = source->last_dir ? xstrdup(source->last_dir) : NULL;
	AUTO_FREE char *whole = NULL;
	AUTO(error) unset = { 0 };
	const char *relative = without_variable(word);

	if (strchr("/~$", *word) && expand_path(word, source->cwd, &whole, &unset) == 0) {
		add_relative(source, "/", whole + 1, is_run);
		if (type_of(whole))
			return;
	}
	if (!*relative)
		return;
	if (last_dir)
		add_relative(source, last_dir, relative, false);
	if (!streq(source->dir, source->cwd))
		add_relative(source, source->dir, relative, false);
	add_relative(source, source->cwd, relative, is_run && *word != '/');
}

static void add_implied(const struct source *source, const char *program)
{
	for (size_t i = 0; i < ARRAY_SIZE(implied); i++) {
		if (!streq(program, implied[i].program))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(implied[i].files) && implied[i].files[j]; j++) {
			AUTO_FREE char *path = path_join(source->cwd, implied[i].files[j]);

			references_add_path(source->references, REFERENCE_FILE, path,
					    source->reason);
		}
	}
}

/* Every match counts, and not only the first: the PATH that finds it may be in another order. */
static void add_program(const struct source *source, const char *name)
{
	AUTO(strings) dirs = { 0 };

	add_implied(source, path_name(name));
	if (strchr(name, '/') ||
	    !is_new(source->references, format("program %s %s", source->cwd, name)))
		return;
	split_search_path(getenv("PATH") ?: DEFAULT_PATH, &dirs);
	strings_add(&dirs, "node_modules/.bin");
	list_each (dir, &dirs) {
		AUTO_FREE char *whole_dir = path_normalize(source->cwd, *dir);
		AUTO_FREE char *path = path_join(whole_dir, name);

		if (type_of(path) == S_IFREG && !skip_prefix(path, "/usr/") &&
		    !skip_prefix(path, "/bin/"))
			add_file(source, path, false);
	}
}

/* Python looks in that directory first, even for the modules of its own library. */
static void add_python_module(const struct source *source, const char *dir, const char *name)
{
	AUTO_FREE char *stem = path_join(dir, name + strspn(name, "."));

	references_add_path(source->references, REFERENCE_MODULES, dir, source->reason);
	for (char *dot = stem + strlen(dir); (dot = strchr(dot, '.')); *dot = '/') {
		*dot = '\0';
		add_modules(source, stem);
	}
	add_modules(source, stem);
}

/* "for hook in hooks.d/ *" and "run-parts hooks.d" run whatever is there. */
static void add_all_in(const struct source *source, const char *word)
{
	const char *relative = without_variable(word);
	AUTO_FREE char *dir = strchr(relative, '*') ? path_parent(relative) : xstrdup(relative);
	AUTO_FREE char *path = path_join(source->cwd, dir);

	if (*dir && !streq(dir, "."))
		references_add_path(source->references, REFERENCE_DIRECTORY, path, source->reason);
}

static bool is_python(const char *word)
{
	return strcasestr(path_name(word), "python");
}

static bool is_shell(const char *word)
{
	return is_one_of(path_name(word), shells, ARRAY_SIZE(shells));
}

/* Every user of LFS has "git-lfs clean" in their config, and it names no file "clean". */
static bool is_git_subcommand(const char *before, const char *word)
{
	return (streq(before, "git") || streq(before, "git-lfs")) && !strpbrk(word, "./");
}

/* What a word means, given the word before it and the program that the command runs. */
static void add_operand(struct source *source, const char *program, const char *before,
			const char *word)
{
	bool is_sourced = streq(before, ".") || skip_prefix(before, "source");

	if (is_python(program) && streq(before, "-m"))
		add_python_module(source, source->cwd, word);
	else if (is_python(program) && (skip_prefix(word, "-m") || streq(word, "-c")))
		add_python_module(source, source->cwd, word + 2);
	else if (streq(before, "run-parts") || (streq(before, "in") && has_suffix(word, "/*")) ||
		 (streq(before, "in") && has_suffix(word, "/*.sh")))
		add_all_in(source, word);
	else if (*word != '-' && !is_git_subcommand(before, word))
		add_word(source, word, streq(before, program) && (is_sourced || is_shell(before)));
}

static void add_words(struct source *source, const struct words *words)
{
	const char *program = "", *before = "";

	list_each (word, words) {
		AUTO_FREE char *function = format("%s_%s", before, word->text);

		if (strlen(word->text) >= PATH_MAX)
			continue;
		if (word->starts_command || is_python(word->text) || is_shell(word->text))
			program = word->text;
		if (word->starts_command)
			add_program(source, word->text);
		/* In an ".envrc", "use flake" calls use_flake. */
		add_implied(source, function);
		add_operand(source, program, before, word->text);
		before = word->text;
	}
	free(take(&source->last_dir));
}

static void add_imports(const struct source *source, const struct words *words)
{
	const char *statement = "";

	list_each (word, words) {
		if (word->starts_command)
			statement = word->text;
		else if (streq(statement, "import") || streq(statement, "from"))
			add_python_module(source, source->dir, word->text);
	}
}

static char *names_it(const char *root, const char *path)
{
	AUTO_FREE char *normal = path_normalize("/", path);
	const char *in_home = home_directory() ? path_within(normal, home_directory()) : NULL;

	if (path_within(normal, root))
		return format("%s names it", quote(path_within(normal, root)));
	return format("%s%s names it", in_home ? "~/" : "", quote(in_home ?: normal));
}

/*
 * Installed packages and the user's own programs are read no further than their first line: they
 * are large, and load only their own files. A shell script may name the project's, wherever it is.
 */
static bool is_worth_reading(const char *root, const char *real, const char *first_line)
{
	bool is_shell_script = has_suffix(real, "sh") || !strchr(path_name(real) + 1, '.');

	if (skip_prefix(first_line, "#!"))
		is_shell_script = strstr(first_line, "sh ") || has_suffix(first_line, "sh");
	if (strstr(real, "/node_modules/") || strstr(real, "/site-packages/"))
		return false;
	return is_shell_script || (path_within(real, root) &&
				   (has_script_suffix(real) || skip_prefix(first_line, "#!")));
}

static void add_file(const struct source *from, const char *path, bool is_settings)
{
	struct references *references = from->references;
	struct source source = { references, from->cwd, .depth = from->depth + 1 };
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_FREE char *dir = NULL, *reason = NULL, *first_line = NULL;
	AUTO(buffer) text = { 0 };
	AUTO(words) words = { 0 };

	references_add_path(references, REFERENCE_FILE, path, from->reason);
	if (!real || from->depth == MAX_DEPTH || type_of(real) != S_IFREG ||
	    skip_prefix(real, "/proc/") ||
	    !is_new(references, format("read %s %s", from->cwd, real)))
		return;
	strings_add(&references->inputs, path);
	if (read_file(AT_FDCWD, real, SCRIPT_MAX_SIZE, &text) < 0 ||
	    strlen(buffer_text(&text)) != text.len)
		return;

	source.dir = dir = path_parent(real);
	source.reason = reason = names_it(references->root, path);
	first_line = xstrndup(buffer_text(&text), strcspn(buffer_text(&text), "\r\n"));
	if (is_settings)
		words_of_settings(&words, buffer_text(&text));
	else if (is_worth_reading(references->root, real, first_line))
		words_of_script(&words, buffer_text(&text));
	else if (skip_prefix(first_line, "#!"))
		words_of_script(&words, first_line);
	if (has_suffix(real, ".py") ||
	    (skip_prefix(first_line, "#!") && strstr(first_line, "python")))
		add_imports(&source, &words);
	add_words(&source, &words);
}

void references_add_command(struct references *references, const char *command, const char *cwd,
			    const char *reason)
{
	struct source source = { references, cwd, cwd, reason };
	AUTO(words) words = { 0 };

	/* With a "!", git gives an alias or a credential helper to the shell. */
	words_of_script(&words, command + (*command == '!'));
	add_words(&source, &words);
}

void references_add_file(struct references *references, const char *path, const char *cwd,
			 const char *reason)
{
	static const char *const formats[] = { ".lua",	 ".vim",  ".el",   ".conf", ".json",
					       ".jsonc", ".toml", ".yaml", ".yml",  ".pkl" };
	const struct source source = { references, cwd, cwd, reason };

	strings_add(&references->inputs, path);
	add_file(&source, path, is_one_of(strrchr(path, '.') ?: "", formats, ARRAY_SIZE(formats)));
}

void references_add_key(struct references *references, const char *path, const char *key,
			const char *cwd)
{
	AUTO_FREE char *reason = names_it(references->root, path);
	struct source source = { references, cwd, cwd, reason };
	AUTO(buffer) text = { 0 };
	AUTO(words) words = { 0 };

	references_add_path(references, REFERENCE_FILE, path, reason);
	strings_add(&references->inputs, path);
	if (read_file(AT_FDCWD, path, SETTINGS_MAX_SIZE, &text) < 0)
		return;
	words_of_key(&words, buffer_text(&text), key);
	add_words(&source, &words);
}

bool command_runs_project(const char *command, const char *cwd, const char *root)
{
	AUTO(references) references = { .root = root };

	references_add_command(&references, command, cwd, "");
	list_each (reference, &references) {
		const char *path = reference->path;

		if (path_within(path, root) && !strstr(path + strlen(root), "/.git/") &&
		    type_of(path) == S_IFREG)
			return true;
	}
	return false;
}
