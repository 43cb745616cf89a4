/* The places on the host that can name a file of the project, each handed to the resolver. */
#include "session/merge/named.h"

#include "session/config/held.h"
#include "session/config/ini.h"
#include "session/config/keys.h"
#include "session/config/state.h"
#include "session/config/words.h"
#include "session/fs/access.h"
#include "session/git/references.h"
#include "session/git/repository.h"
#include "session/util/links.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/record.h"
#include "session/util/text.h"

#include <dirent.h>
#include <glob.h>

static const char by_settings[] = "a command in your settings names it";
static const char a_dotfile[] = "it is one of your dotfiles";

static const char *const library_paths[] = { "LD_LIBRARY_PATH", "PYTHONPATH" };
/* Of shells, editors and terminal multiplexers, in the home. */
static const char *const startup_files[] = {
	".profile",
	".bash_profile",
	".bashrc",
	".zshenv",
	".zprofile",
	".zshrc",
	".config/fish/config.fish",
	".config/fish/conf.d/*",
	".bash_aliases",
	".*shrc.d/*",

	".vimrc",
	".vim/vimrc",
	".config/nvim/init.lua",
	".config/nvim/init.vim",
	".emacs",
	".emacs.d/init.el",
	".config/Code/User/settings.json",
	".config/zed/settings.json",
	".config/helix/languages.toml",
	".tmux.conf",
};
/* direnv runs these in the project, before each ".envrc". */
static const char *const direnv_files[] = { ".direnvrc", ".config/direnv/direnvrc",
					    ".config/direnv/lib/*" };
/* Their tools read these in every directory above the project too. */
static const char *const inherited_files[] = { ".envrc", ".mcp.json", "mise.toml", ".mise.toml" };

struct search {
	struct references *references;
	const struct policy *policy;
	struct git_queries *git;
	const char *root;
	struct strings repositories; /* the directories that have a ".git", as absolute paths */
	struct strings links;	     /* held symlinks whose directories have been walked */
};

static void search_release(struct search *search)
{
	strings_release(&search->repositories);
	strings_release(&search->links);
}

/* Such as PAGER or NODE_OPTIONS. The shell's own say only where we are. */
static bool may_name_project(const char *variable, const char *root)
{
	return (strstr(variable, root) || strstr(variable, "./") ||
		skip_prefix(variable, "BASH_ENV=")) &&
	       strchr(variable, '=') && !skip_prefix(variable, "PWD=") &&
	       !skip_prefix(variable, "OLDPWD=") && !skip_prefix(variable, "_=");
}

static void list_variables(const char *root, struct strings *variables)
{
	for (char **variable = environ; *variable; variable++)
		if (may_name_project(*variable, root))
			strings_add(variables, *variable);
}

static void list_commands(const struct settings *settings, struct strings *commands)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings->hooks); i++)
		strings_extend(commands, &settings->hooks[i]);
	strings_extend(commands, &settings->env_commands);
}

void named_describe_start(const struct settings *settings, struct buffer *out)
{
	AUTO(strings) texts = { 0 };

	list_commands(settings, &texts);
	strings_extend(&texts, &settings->hold);
	strings_add(&texts, getenv("PATH") ?: "");
	for (size_t i = 0; i < ARRAY_SIZE(library_paths); i++)
		strings_add(&texts, getenv(library_paths[i]) ?: "");
	list_variables(settings->root, &texts);
	list_each (text, &texts)
		record_text(out, *text);
}

static void add_search_path(const struct search *search, const char *name, enum reference_kind kind)
{
	const char *list = getenv(name);
	AUTO_FREE char *reason = format("your %s leads to it", name);
	AUTO(strings) dirs = { 0 };

	if (list && *list)
		split_search_path(list, &dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *path = **dir == '/' ? xstrdup(*dir) : path_join(search->root, *dir);

		references_add_path(search->references, kind, path, reason);
	}
}

static void add_ours(const struct search *search, const struct settings *settings)
{
	AUTO(strings) commands = { 0 }, variables = { 0 };

	list_commands(settings, &commands);
	list_each (command, &commands)
		references_add_command(search->references, *command, search->root, by_settings);
	references_add_command(search->references, "git; less; vi", search->root,
			       "your PATH leads to it");
	add_search_path(search, "PATH", REFERENCE_PROGRAMS);
	for (size_t i = 0; i < ARRAY_SIZE(library_paths); i++)
		add_search_path(search, library_paths[i], REFERENCE_MODULES);
	list_variables(search->root, &variables);
	list_each (variable, &variables)
		references_add_command(search->references, strchr(*variable, '=') + 1, search->root,
				       "one of your variables names it");
}

static void find_matches(const char *dir, const char *pattern, struct strings *paths)
{
	AUTO(buffer) whole = { 0 };
	glob_t found;

	buffer_add_glob_literal(&whole, dir);
	path_push(&whole, pattern);
	if (glob(whole.data, GLOB_NOSORT, NULL, &found) == 0)
		for (size_t i = 0; i < found.gl_pathc; i++)
			strings_add(paths, found.gl_pathv[i]);
	globfree(&found);
}

static bool is_link(const char *path)
{
	struct stat st;

	return lstat(path, &st) == 0 && S_ISLNK(st.st_mode);
}

/* A link named "ls" runs the project's file whenever anyone means the real ls. */
static void add_links_on_path(const struct search *search)
{
	AUTO(strings) dirs = { 0 }, programs = { 0 };

	split_search_path(getenv("PATH") ?: "", &dirs);
	list_each (dir, &dirs)
		if (**dir == '/' && access(*dir, W_OK) == 0 && !skip_prefix(*dir, "/usr/") &&
		    !streq(*dir, "/bin") && !streq(*dir, "/sbin"))
			find_matches(*dir, "*", &programs);
	list_each (path, &programs) {
		AUTO_FREE char *hidden = NULL;

		if (is_link(*path) && links_enter(*path, search->root))
			hidden = host_program(path_name(*path));
		if (hidden)
			references_add_path(search->references, REFERENCE_FILE, *path,
					    "a link on your PATH leads to it");
	}
}

static void add_agent_settings(const struct search *search, const char *path)
{
	AUTO(buffer) text = { 0 };

	references_add_file(search->references, path, search->root, STEERS_AGENT);
	if (read_file(AT_FDCWD, path, INI_FILE_LIMIT, &text) >= 0)
		references_add_named_instructions(search->references, buffer_text(&text),
						  STEERS_AGENT);
}

/* "CLAUDE.md" and the like are often links into a repository of dotfiles, a project too. */
static void add_agent(const struct search *search, const struct profile *profile)
{
	AUTO(strings) entries = { 0 }, below = { 0 };

	list_each (key, &profile->file.commands)
		references_add_key(search->references, profile->file.path, *key, search->root);
	if (!profile->state.path)
		return;
	strings_add(&search->references->inputs, profile->state.path);
	list_each (line, &profile->state.hold)
		if (**line == '/')
			find_matches(profile->state.path, *line + 1, &entries);
	list_each (entry, &entries) {
		find_matches(*entry, "*", &below);
		if (has_suffix(*entry, ".json") || has_suffix(*entry, ".toml"))
			add_agent_settings(search, *entry);
	}
	strings_extend(&entries, &below);
	list_each (entry, &entries) {
		if (is_link(*entry))
			references_add_path(search->references, REFERENCE_DIRECTORY, *entry,
					    STEERS_AGENT);
		if (has_suffix(*entry, ".md"))
			references_add_instructions(search->references, *entry, STEERS_AGENT);
	}
}

static bool is_agents_state(const struct search *search, const char *path)
{
	list_each (profile, policy_profiles(search->policy))
		if (profile->state.path && streq(profile->state.path, path))
			return true;
	return false;
}

/* Start-up files load much else, so only those that speak of the project are resolved in full. */
static void add_startup_file(const struct search *search, const char *home, const char *path)
{
	AUTO(buffer) text = { 0 };
	AUTO(words) words = { 0 };

	if (strings_contain(&search->references->inputs, path))
		return;
	strings_add(&search->references->inputs, path);
	if (read_file(AT_FDCWD, path, INI_FILE_LIMIT, &text) < 0)
		return;
	if (strstr(buffer_text(&text), path_name(search->root)))
		references_add_file(search->references, path, home, a_dotfile);
	words_of_script(&words, buffer_text(&text));
	for (size_t i = 1; i < words.len; i++) {
		const char *before = words.at[i - 1].text;
		AUTO_FREE char *sourced = NULL;
		AUTO(error) unset = { 0 };

		if ((streq(before, ".") || streq(before, "source")) &&
		    expand_path(words.at[i].text, home, &sourced, &unset) == 0 &&
		    path_within(sourced, home))
			add_startup_file(search, home, sourced);
	}
}

/* The project may be one, as "~/.config/nvim" is, or hold the targets of their symlinks. */
static void add_dotfiles(const struct search *search, const char *home)
{
	AUTO_FREE char *config = xdg_path("XDG_CONFIG_HOME", ".config", "");
	AUTO(strings) paths = { 0 }, startup = { 0 }, direnv = { 0 };

	find_matches(home, ".[!.]*", &paths);
	find_matches(config, "*", &paths);
	find_matches(config, "*/*", &paths);
	list_each (path, &paths) {
		bool may_be_project = streq(path_name(*path), path_name(search->root));

		if ((may_be_project || is_link(*path)) && !is_agents_state(search, *path))
			references_add_path(search->references, REFERENCE_DIRECTORY, *path,
					    a_dotfile);
	}
	for (size_t i = 0; i < ARRAY_SIZE(startup_files); i++)
		find_matches(home, startup_files[i], &startup);
	list_each (path, &startup)
		add_startup_file(search, home, *path);
	for (size_t i = 0; i < ARRAY_SIZE(direnv_files); i++)
		find_matches(home, direnv_files[i], &direnv);
	list_each (path, &direnv)
		references_add_file(search->references, *path, search->root, a_dotfile);
}

static void add_inherited(const struct search *search)
{
	AUTO_FREE char *dir = xstrdup(search->root);

	for (char *slash; (slash = strrchr(dir, '/')) && slash != dir;) {
		*slash = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(inherited_files); i++) {
			AUTO_FREE char *path = path_join(dir, inherited_files[i]);

			references_add_file(search->references, path, dir, a_dotfile);
		}
	}
}

/* A repository whose config git cannot read runs nothing. */
static void add_git_dir(const struct search *search, const char *git_dir, const char *common_dir,
			const char *cwd)
{
	AUTO(error) unreadable = { 0 };

	git_add_references(search->references, git_queries_project(search->git), git_dir,
			   common_dir, cwd, &unreadable);
}

static void add_bare_repository(const struct search *search, const char *path)
{
	references_add_path(search->references, REFERENCE_DIRECTORY, path, IN_REPOSITORY);
	add_git_dir(search, path, path, path);
}

static void walk(struct search *search, int dir, struct buffer *path, int depth);

/* Whatever a held symlink leads to is what its tool would find under the held name. */
static void follow_held_link(struct search *search, struct buffer *path, const char *whole,
			     int depth)
{
	AUTO_FREE char *reason = format("%s leads to it", quote(path->data));
	AUTO_FREE char *real = realpath(whole, NULL);
	AUTO_FD int dir = -1;

	references_add_path(search->references, REFERENCE_DIRECTORY, whole, reason);
	if (!real || !path_within(real, search->root) || strings_contain(&search->links, real))
		return;
	strings_add(&search->links, real);
	dir = open(real, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (dir >= 0)
		walk(search, take_fd(&dir), path, depth + 1);
}

char *directory_of_commands(const char *root, const char *whole)
{
	const char *dot = strstr(whole + strlen(root), "/.");

	return dot ? xstrndup(whole, dot - whole) : path_parent(whole);
}

static void look_at_file(struct search *search, struct buffer *path, bool is_symlink, int depth)
{
	const struct held_names *names = policy_held_names(search->policy);
	AUTO_FREE char *whole = path_join(search->root, path->data);

	if (is_symlink && held_by_name(names, path->data, false).reason &&
	    !held_is_released(names, path->data, false))
		follow_held_link(search, path, whole, depth);
	if (held_runs_commands(names, path->data)) {
		AUTO_FREE char *cwd = directory_of_commands(search->root, whole);

		references_add_file(search->references, whole, cwd, "a held path leads to it");
	}
}

/* No tool looks for its settings among packages or build output, and those are large. */
static bool is_worth_walking(const struct search *search, const char *path)
{
	enum rebuildable kind = policy_rebuildable(search->policy, path, true);
	size_t ignored_dir;

	if ((kind && *path_name(path) == '.') || streq(path_name(path), "node_modules"))
		return false;
	return kind == NOT_REBUILDABLE || !git_ignores(search->git, path, true, &ignored_dir);
}

static void look_at_entry(struct search *search, int dir, const struct dirent *entry,
			  struct buffer *path, int depth)
{
	unsigned char type = entry->d_type;
	struct stat st;

	if (type == DT_UNKNOWN && tree_stat(dir, entry->d_name, &st) == 0)
		type = IFTODT(st.st_mode);
	if (type == DT_DIR && is_worth_walking(search, path->data)) {
		int child = tree_open(dir, entry->d_name, O_RDONLY | O_DIRECTORY);

		if (child >= 0)
			walk(search, child, path, depth + 1);
	} else if (type == DT_LNK || (type == DT_REG && may_hold_commands(path->data))) {
		look_at_file(search, path, type == DT_LNK, depth);
	}
}

/* Takes `dir` over. Reads names alone, which is many times faster than a stat of each file. */
static void walk(struct search *search, int dir, struct buffer *path, int depth)
{
	AUTO_FREE char *whole = path_join(search->root, buffer_text(path));
	DIR *listing = depth < TREE_MAX_DEPTH ? fdopendir(dir) : NULL;

	if (!listing) {
		close(dir);
		return;
	}
	for (const struct dirent *entry; (entry = readdir(listing));) {
		size_t len;

		if (streq(entry->d_name, ".") || streq(entry->d_name, ".."))
			continue;
		if (streq(entry->d_name, ".git")) {
			strings_add(&search->repositories, whole);
			continue;
		}
		if (streq(entry->d_name, "HEAD") && is_git_directory(dir, ""))
			add_bare_repository(search, whole);
		len = path_push(path, entry->d_name);
		look_at_entry(search, dir, entry, path, depth);
		buffer_resize(path, len);
	}
	closedir(listing);
}

static int add_repositories(struct search *search, struct error *err)
{
	const struct project *project = git_queries_project(search->git);
	AUTO_REPOSITORY *top = repository_at(search->root);
	AUTO(strings) known = { 0 };

	git_queries_work_trees(search->git, &known);
	list_each (path, &known)
		strings_adopt(&search->repositories, path_join(search->root, *path));
	strings_sort(&search->repositories);
	list_each (path, &search->repositories) {
		AUTO_REPOSITORY *nested = streq(*path, search->root) ? NULL : repository_at(*path);

		if (nested)
			add_git_dir(search, nested->git_dir, nested->common_dir, nested->work_tree);
	}
	if (top)
		return git_add_references(search->references, project, top->git_dir,
					  top->common_dir, top->work_tree, err);
	/* Asked about a directory that is no repository, git lists the user's own settings. */
	add_git_dir(search, project->state_path, project->state_path, search->root);
	return 0;
}

int named_find(struct references *references, const struct policy *policy, struct git_queries *git,
	       const struct settings *settings, struct error *err)
{
	AUTO(search) search = { references, policy, git, references->root };
	AUTO(buffer) path = { 0 };
	/* The sessions of a project that is gone can still be shown. */
	int dir = open(search.root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	add_ours(&search, settings);
	add_links_on_path(&search);
	list_each (profile, policy_profiles(policy))
		add_agent(&search, profile);
	if (home_directory())
		add_dotfiles(&search, home_directory());
	add_inherited(&search);
	references_add_inherited_instructions(references);
	strings_add(&references->inputs, search.root);
	if (dir >= 0)
		walk(&search, dir, &path, 0);
	return add_repositories(&search, err);
}
