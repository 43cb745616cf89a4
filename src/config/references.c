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

static const char *const interpreters[] = { "sh",   "bash", "dash", "zsh", "ksh", "fish",
					    "node", "ruby", "perl", "php", "lua" };
static const char *const script_suffixes[] = {
	".sh", ".bash", ".zsh", ".fish", ".py",	 ".js",	 ".mjs", ".cjs",
	".ts", ".mts",	".rb",	".pl",	 ".php", ".lua", ".nix", ".mk",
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
	bool is_program; /* in a language that is no shell, where most paths are of data */
	char *last_dir;	 /* the last one that a word named, as after "cd" or "--directory" */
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
	strings_release(&references->program_dirs);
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

static bool is_data(const struct source *source, const char *path)
{
	static const char *const documents[] = { ".md", ".txt", ".rst", ".html", ".css" };

	if (access(path, X_OK) == 0 || has_script_suffix(path))
		return false;
	return source->is_program ||
	       is_one_of(strrchr(path, '.') ?: "", documents, ARRAY_SIZE(documents));
}

/* One that is not there yet would be found before those that follow it. */
static void add_modules(const struct source *source, const char *stem)
{
	bool is_module = false;

	for (size_t i = ARRAY_SIZE(module_endings); i-- > 0;) {
		AUTO_FREE char *path = format("%s%s", stem, module_endings[i]);

		is_module |= type_of(path) == S_IFREG;
		if (is_module)
			add_file(source, path, false);
	}
}

/* `is_run` tells that the word stands where only a file to run can. */
static void add_relative(struct source *source, const char *dir, const char *word, bool is_run)
{
	AUTO_FREE char *path = path_join(dir, word);
	AUTO_FREE char *plugin = path_join(path, ".claude-plugin");
	mode_t type = type_of(path);

	if ((type == S_IFREG || (!type && (is_run || looks_like_path(dir, word)))) &&
	    (is_run || !is_data(source, path)))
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
	if (!*relative || streq(relative, "."))
		return;
	if (last_dir)
		add_relative(source, last_dir, relative, false);
	if (!streq(source->dir, source->cwd))
		add_relative(source, source->dir, relative, false);
	add_relative(source, source->cwd, relative, is_run && *word != '/');
}

static void add_implied(const struct source *source, const char *program, const char *dir)
{
	struct source there = { source->references, dir, dir, source->reason, source->depth };

	for (size_t i = 0; i < ARRAY_SIZE(implied); i++) {
		if (!streq(program, implied[i].program))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(implied[i].files) && implied[i].files[j]; j++) {
			AUTO_FREE char *path = path_join(dir, implied[i].files[j]);

			add_file(&there, path, false);
		}
	}
}

/* The absolute path that a word most likely means. */
static char *place_of(const struct source *source, const char *word)
{
	AUTO(error) unset = { 0 };
	char *whole = NULL;

	if (!skip_prefix(word, "$PWD") && expand_path(word, source->cwd, &whole, &unset) == 0)
		return whole;
	return path_normalize(source->cwd, strchr(word, '/') ? without_variable(word) : ".");
}

/* After "PATH=", and in an ".envrc" after "PATH_add". */
static void add_search_path(const struct source *source, const char *list, enum reference_kind kind)
{
	AUTO(strings) dirs = { 0 };

	split_search_path(list, &dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *path = strstr(*dir, "PATH") || strstr(*dir, "_add")
					       ? NULL
					       : place_of(source, *dir);

		if (!path)
			continue;
		references_add_path(source->references, kind, path, source->reason);
		if (kind == REFERENCE_PROGRAMS)
			strings_add(&source->references->program_dirs, path);
	}
}

/* direnv's "layout" puts a language's own directory on PATH, and runs Python in the project. */
static void add_layout(const struct source *source, const char *language)
{
	if (skip_prefix(language, "py"))
		add_search_path(source, ".", REFERENCE_MODULES);
	else
		add_search_path(source, "bin:vendor/bin:node_modules/.bin", REFERENCE_PROGRAMS);
}

/* Every match counts, and not only the first: the PATH that finds it may be in another order. */
static void add_program(const struct source *source, const char *name)
{
	AUTO(strings) dirs = { 0 };

	add_implied(source, path_name(name), source->cwd);
	if (source->last_dir)
		add_implied(source, path_name(name), source->last_dir);
	if (strchr(name, '/') ||
	    !is_new(source->references, format("program %s %s", source->cwd, name)))
		return;
	split_search_path(getenv("PATH") ?: DEFAULT_PATH, &dirs);
	strings_add(&dirs, "node_modules/.bin");
	strings_extend(&dirs, &source->references->program_dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *whole_dir = path_normalize(source->cwd, *dir);
		AUTO_FREE char *path = path_join(whole_dir, name);

		if (type_of(path) == S_IFREG && !skip_prefix(path, "/usr/") &&
		    !skip_prefix(path, "/bin/"))
			add_file(source, path, false);
	}
}

/* "a.b" is "a/b.py", after "a/__init__.py". */
static void add_dotted_module(const struct source *source, const char *dir, const char *name)
{
	AUTO_FREE char *stem = path_join(dir, name + strspn(name, "."));

	for (char *dot = stem + strlen(dir); (dot = strchr(dot, '.')); *dot = '/') {
		*dot = '\0';
		add_modules(source, stem);
	}
	add_modules(source, stem);
}

/* Python looks in that directory first, even for the modules of its own library. */
static void add_python_module(const struct source *source, const char *dir, const char *name)
{
	references_add_path(source->references, REFERENCE_MODULES, dir, source->reason);
	add_dotted_module(source, dir, name);
}

/* "for hook in hooks.d/ *" and "run-parts hooks.d" run whatever is there. */
static void add_all_in(const struct source *source, const char *word)
{
	AUTO_FREE char *place = place_of(source, word);
	AUTO_FREE char *dir = strchr(word, '*') ? path_parent(place) : xstrdup(place);

	if (!path_within(source->cwd, dir))
		references_add_path(source->references, REFERENCE_DIRECTORY, dir, source->reason);
}

static bool is_python(const char *word)
{
	return strcasestr(path_name(word), "python");
}

static bool is_interpreter(const char *word)
{
	return is_python(word) ||
	       is_one_of(path_name(word), interpreters, ARRAY_SIZE(interpreters));
}

/* Every user of LFS has "git-lfs clean" in their config, and it names no file "clean". */
static bool is_git_subcommand(const char *before, const char *word)
{
	return (streq(before, "git") || streq(before, "git-lfs")) && !strpbrk(word, "./");
}

static void add_key(const struct source *from, const char *path, const char *key);

/* "npm run lint" and "lint-staged" run what package.json has under that name. */
static void add_package_script(const struct source *source, const char *before, const char *word)
{
	static const char *const runners[] = { "npm", "pnpm", "yarn", "run" };
	AUTO_FREE char *path = path_join(source->cwd, "package.json");

	if (streq(word, "lint-staged") || is_one_of(before, runners, ARRAY_SIZE(runners)))
		add_key(source, path, word);
}

/* What a word means, given the word before it and the program that the command runs. */
static void add_operand(struct source *source, const char *program, const char *before,
			const char *word)
{
	bool is_run = streq(before, ".") || skip_prefix(before, "source") || is_interpreter(before);

	add_package_script(source, before, word);
	if (streq(before, "PATH") || streq(program, "PATH_add") || streq(program, "fish_add_path"))
		add_search_path(source, word, REFERENCE_PROGRAMS);
	else if (streq(before, "PYTHONPATH") || streq(before, "LD_LIBRARY_PATH"))
		add_search_path(source, word, REFERENCE_MODULES);
	else if (streq(before, "layout"))
		add_layout(source, word);
	else if (streq(before, "run-parts") || (streq(before, "in") && has_suffix(word, "/*")) ||
		 (streq(before, "in") && strstr(word, "/*.") && has_suffix(word, "sh")))
		add_all_in(source, word);
	else if (*word != '-' && !is_git_subcommand(before, word))
		add_word(source, word, is_run && streq(before, program));
	if (streq(before, "-C") && source->last_dir)
		add_implied(source, path_name(program), source->last_dir);
}

/* Given a module or a text in place of a script, Python looks for modules where it runs. */
static void add_python_options(const struct source *source, const struct word *python,
			       const struct word *end)
{
	/* In a file of settings, the key "args" stands between. */
	for (const struct word *word = python + 1; word < end && word <= python + 3; word++) {
		if (streq(word->text, "-m") && word + 1 < end)
			add_python_module(source, source->cwd, word[1].text);
		else if (skip_prefix(word->text, "-m"))
			add_python_module(source, source->cwd, word->text + 2);
		else if (streq(word->text, "-c") || streq(word->text, "-") ||
			 streq(word->text, "EOF"))
			add_search_path(source, ".", REFERENCE_MODULES);
	}
}

static void add_words(struct source *source, const struct words *words)
{
	const char *program = "", *before = "";

	list_each (word, words) {
		AUTO_FREE char *function = format("%s_%s", before, word->text);

		if (strlen(word->text) >= PATH_MAX)
			continue;
		if (word->starts_command || is_interpreter(word->text))
			program = word->text;
		if (word->starts_command)
			add_program(source, word->text);
		if (is_python(word->text))
			add_python_options(source, word, words->at + words->len);
		/* In an ".envrc", "use flake" calls use_flake. */
		add_implied(source, function, source->cwd);
		add_operand(source, program, before, word->text);
		before = word->text;
	}
	free(take(&source->last_dir));
}

/* The project is often installed, so its top is searched too. */
static void add_imports(const struct source *source, const struct words *words)
{
	const char *statement = "", *package = "";

	list_each (word, words) {
		AUTO_FREE char *name = format("%s.%s", package, word->text);

		if (word->starts_command) {
			statement = word->text;
			package = "";
		} else if (streq(statement, "import") || streq(statement, "from")) {
			add_python_module(source, source->dir, name);
			add_dotted_module(source, source->cwd, name);
			if (!*package && streq(statement, "from"))
				package = word->text;
		}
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
 */
static bool is_worth_reading(const char *root, const char *path, const char *first_line)
{
	if (strstr(path, "/node_modules/") || strstr(path, "/site-packages/"))
		return false;
	return is_shell_script(path, first_line) ||
	       (path_within(path, root) &&
		(has_script_suffix(path) || is_makefile(path) || skip_prefix(first_line, "#!")));
}

/* `path` is the file as it was named, and `real` is where that leads. */
static void add_text(const struct source *from, const char *path, const char *real,
		     const char *text, bool is_settings)
{
	const char *root = from->references->root;
	AUTO_FREE char *first_line = xstrndup(text, strcspn(text, "\r\n"));
	AUTO_FREE char *dir = path_parent(real), *reason = names_it(root, path);
	AUTO_FREE char *packages = path_join(dir, "node_modules");
	struct source source = { from->references, from->cwd, dir, reason, from->depth + 1 };
	bool has_interpreter = skip_prefix(first_line, "#!");
	AUTO(words) words = { 0 };

	source.is_program = !is_settings && !is_shell_script(real, first_line);
	if (is_settings)
		words_of_settings(&words, text);
	else if (is_worth_reading(root, real, first_line))
		words_of_script(&words, text);
	else if (has_interpreter)
		words_of_script(&words, first_line);
	if (has_suffix(real, ".py") || (has_interpreter && is_python(first_line)))
		add_imports(&source, &words);
	/* Node would look there before it looks at the installed packages. */
	if (has_suffix(real, "js") && !type_of(packages) && !streq(dir, root))
		references_add_path(from->references, REFERENCE_DIRECTORY, packages, reason);
	add_words(&source, &words);
}

static void add_file(const struct source *from, const char *path, bool is_settings)
{
	struct references *references = from->references;
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO(buffer) text = { 0 };

	references_add_path(references, REFERENCE_FILE, path, from->reason);
	if (!real || from->depth >= MAX_DEPTH || type_of(real) != S_IFREG ||
	    skip_prefix(real, "/proc/") ||
	    !is_new(references, format("read %s %s", from->cwd, real)))
		return;
	strings_add(&references->inputs, path);
	if (read_file(AT_FDCWD, real, SCRIPT_MAX_SIZE, &text) == 0 &&
	    strlen(buffer_text(&text)) == text.len)
		add_text(from, path, real, buffer_text(&text), is_settings);
}

static void add_key(const struct source *from, const char *path, const char *key)
{
	AUTO_FREE char *reason = names_it(from->references->root, path);
	struct source source = { from->references, from->cwd, from->cwd, reason, from->depth + 1 };
	AUTO(buffer) text = { 0 };
	AUTO(words) words = { 0 };

	if (from->depth >= MAX_DEPTH || !is_new(from->references, format("key %s %s", key, path)))
		return;
	strings_add(&from->references->inputs, path);
	if (read_file(AT_FDCWD, path, SETTINGS_MAX_SIZE, &text) < 0)
		return;
	words_of_key(&words, buffer_text(&text), key);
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
	strings_add(&references->inputs, path);
	add_file(&(struct source){ references, cwd, cwd, reason }, path, is_settings_file(path));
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
	add_key(&(struct source){ references, cwd, cwd }, path, key);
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
