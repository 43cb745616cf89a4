/* Which words of a command name code, judged by the program and by the word before. */
#include "config/references-source.h"

#include "session/config/secret.h"
#include "session/util/environment.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <limits.h>
#include <sys/stat.h>

static const char *const interpreters[] = { "sh",   "bash", "dash", "zsh", "ksh", "fish",
					    "node", "ruby", "perl", "php", "lua" };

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

static void add_implied(const struct source *source, const char *program, const char *dir)
{
	struct source there = { source->references, dir, dir, source->reason, source->depth };

	for (size_t i = 0; i < ARRAY_SIZE(implied); i++) {
		if (!streq(program, implied[i].program))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(implied[i].files) && implied[i].files[j]; j++) {
			AUTO_FREE char *path = path_join(dir, implied[i].files[j]);

			source_add_file(&there, path, false);
		}
	}
}

/* direnv's "layout" puts a language's own directory on PATH, and runs Python in the project. */
static void add_layout(const struct source *source, const char *language)
{
	if (skip_prefix(language, "py"))
		source_add_search_path(source, ".", REFERENCE_MODULES);
	else
		source_add_search_path(source, "bin:vendor/bin:node_modules/.bin",
				       REFERENCE_PROGRAMS);
}

/* Every match counts, and not only the first: the PATH that finds it may be in another order. */
static void add_program(const struct source *source, const char *name)
{
	AUTO(strings) dirs = { 0 };

	add_implied(source, path_name(name), source->cwd);
	if (source->last_dir)
		add_implied(source, path_name(name), source->last_dir);
	if (strchr(name, '/') ||
	    !references_first_visit(source->references, format("program %s %s", source->cwd, name)))
		return;
	split_search_path(getenv("PATH") ?: DEFAULT_PATH, &dirs);
	strings_add(&dirs, "node_modules/.bin");
	strings_extend(&dirs, &source->references->program_dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *whole_dir = path_normalize(source->cwd, *dir);
		AUTO_FREE char *path = path_join(whole_dir, name);

		if (file_type(path) == S_IFREG && !skip_prefix(path, "/usr/") &&
		    !skip_prefix(path, "/bin/"))
			source_add_file(source, path, false);
	}
}

bool names_python(const char *word)
{
	return strcasestr(path_name(word), "python");
}

static bool is_interpreter(const char *word)
{
	return names_python(word) ||
	       is_one_of(path_name(word), interpreters, ARRAY_SIZE(interpreters));
}

/* Every user of LFS has "git-lfs clean" in their config, and it names no file "clean". */
static bool is_git_subcommand(const char *before, const char *word)
{
	return (streq(before, "git") || streq(before, "git-lfs")) && !strpbrk(word, "./");
}

/* "npm run lint" and "lint-staged" run what package.json has under that name. */
static void add_package_script(const struct source *source, const char *before, const char *word)
{
	static const char *const runners[] = { "npm", "pnpm", "yarn", "run" };
	AUTO_FREE char *path = path_join(source->cwd, "package.json");

	if (streq(word, "lint-staged") || is_one_of(before, runners, ARRAY_SIZE(runners)))
		source_add_key(source, path, word);
}

/* What a word means, given the word before it and the program that the command runs. */
static void add_operand(struct source *source, const char *program, const char *before,
			const char *word)
{
	bool is_run = streq(before, ".") || skip_prefix(before, "source") || is_interpreter(before);
	bool is_script = word == program && strchr(word, '/') && !source->is_program &&
			 !strpbrk(word, " \t\n*");

	add_package_script(source, before, word);
	if (streq(before, "PATH") || streq(program, "PATH_add") || streq(program, "fish_add_path"))
		source_add_search_path(source, word, REFERENCE_PROGRAMS);
	else if (streq(before, "PYTHONPATH") || streq(before, "LD_LIBRARY_PATH"))
		source_add_search_path(source, word, REFERENCE_MODULES);
	else if (streq(before, "layout"))
		add_layout(source, word);
	else if (streq(before, "run-parts") || (streq(before, "in") && has_suffix(word, "/*")) ||
		 (streq(before, "in") && strstr(word, "/*.") && has_suffix(word, "sh")))
		source_add_directory(source, word);
	else if (*word != '-' && !is_git_subcommand(before, word))
		source_add_word(source, word, (is_run && streq(before, program)) || is_script);
	/* As in "uv --directory DIR run server", which runs the package that is there. */
	if (is_for_showing(source) && source->last_dir &&
	    matches_any(before, "--directory --project --prefix"))
		references_add_path(source->references, REFERENCE_MODULES, source->last_dir,
				    source->reason);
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
			source_add_python_module(source, source->cwd, word[1].text);
		else if (skip_prefix(word->text, "-m"))
			source_add_python_module(source, source->cwd, word->text + 2);
		else if (streq(word->text, "-c") || streq(word->text, "-") ||
			 streq(word->text, "EOF"))
			source_add_search_path(source, ".", REFERENCE_MODULES);
	}
}

/* As in "--config FILE", "grep -f FILE" and "cat FILE". */
static bool is_input(const char *before, const struct word *word)
{
	return word->redirection == '<' || streq(before, "cat") ||
	       matches_any(before, "-f --file --*config* --rules*");
}

/* Most words of a program in Python or JavaScript are no file's name, and each costs a lookup. */
static bool may_need(const struct source *source, const struct word *word)
{
	return word->redirection != '>' && !(source->is_program && strpbrk(word->text, " \n")) &&
	       (!source->is_program || strchr(word->text, '/') || has_script_suffix(word->text) ||
		matches_any(strrchr(word->text, '.') ?: "", ".json .toml .y*ml .txt .md"));
}

void source_add_words(struct source *source, const struct words *words)
{
	const char *program = "", *before = "";

	list_each (word, words) {
		AUTO_FREE char *function = format("%s_%s", before, word->text);

		if (strlen(word->text) >= PATH_MAX ||
		    (is_for_showing(source) && !may_need(source, word)))
			continue;
		source->is_input = is_for_showing(source) && is_input(before, word);
		if (word->starts_command || is_interpreter(word->text))
			program = word->text;
		if (word->starts_command)
			add_program(source, word->text);
		if (names_python(word->text))
			add_python_options(source, word, words->at + words->len);
		/* In an ".envrc", "use flake" calls use_flake. */
		add_implied(source, function, source->cwd);
		add_operand(source, program, before, word->text);
		before = word->text;
	}
	free(take(&source->last_dir));
}

/* The project is often installed, so its top is searched too. */
void source_add_imports(const struct source *source, const struct words *words)
{
	const char *statement = "", *package = "";

	list_each (word, words) {
		AUTO_FREE char *name = format("%s.%s", package, word->text);

		if (word->starts_command) {
			statement = word->text;
			package = "";
		} else if (streq(statement, "import") || streq(statement, "from")) {
			source_add_python_module(source, source->dir, name);
			source_add_dotted_module(source, source->cwd, name);
			if (!*package && streq(statement, "from"))
				package = word->text;
		}
	}
}

void references_add_command(struct references *references, const char *command, const char *cwd,
			    const char *reason)
{
	struct source source = { references, cwd, cwd, reason };
	AUTO(words) words = { 0 };

	/* With a "!", git gives an alias or a credential helper to the shell. */
	words_of_script(&words, command + (*command == '!'));
	source_add_words(&source, &words);
}

bool command_runs_project(const char *command, const char *cwd, const char *root)
{
	AUTO(references) references = { .root = root };

	references_add_command(&references, command, cwd, "");
	list_each (reference, &references) {
		const char *path = reference->path;

		if (path_within(path, root) && !strstr(path + strlen(root), "/.git/") &&
		    file_type(path) == S_IFREG)
			return true;
	}
	return false;
}
