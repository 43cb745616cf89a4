#include "session/git/config.h"

#include "session/config/gitconfig.h"
#include "session/config/secret.h"
#include "session/git/command.h"
#include "session/util/quote.h"
#include "session/util/record.h"
#include "session/util/text.h"
#include "session/util/units.h"

/* Grows whenever the remembered record would differ for the same files. */
#define CACHE_VERSION 3

/* Keys that matter wherever they are set. */
static const char wanted[] = "core.excludesfile core.hookspath core.ignorecase core.sparsecheckout "
			     "commit.gpgsign user.name user.email";

/* Keys that are known to name no program. Any other may: tools keep their own keys here too. */
static const char plain_data[] =
	"user.* color.* branch.* remote.*.*url remote.*.fetch remote.*.push url.* submodule.*.url "
	"submodule.active core.worktree core.*file core.hookspath include* safe.directory "
	"maintenance.repo commit.template blame.* mailmap.* init.defaultbranch http.*";

/* A session has no signing key, and its objects are mostly borrowed. */
static const char overrides[] = "[commit]\n\tgpgsign = false\n"
				"[tag]\n\tgpgsign = false\n\tforcesignannotated = false\n"
				"[push]\n\tgpgsign = false\n"
				"[gc]\n\tauto = 0\n"
				"[maintenance]\n\tauto = false\n";

int open_git_memory(const struct project *project)
{
	return open_or_make_dir(project->dir, "git");
}

void git_config_release(struct git_config *config)
{
	buffer_release(&config->local);
	buffer_release(&config->worktree);
	strings_release(&config->files);
	strings_release(&config->commands);
	free(config->excludes_file);
	free(config->hooks_path);
	*config = (struct git_config){ 0 };
}

static char *expand_home(const char *path)
{
	const char *rest = skip_prefix(path, "~/");

	return rest && home_directory() ? path_join(home_directory(), rest) : xstrdup(path);
}

static void add_usual_files(struct strings *files, const char *git_dir)
{
	char *xdg = xdg_path("XDG_CONFIG_HOME", ".config", "git/config");

	strings_adopt(files, path_join(git_dir, "config"));
	strings_adopt(files, path_join(git_dir, "config.worktree"));
	strings_add(files, getenv("GIT_CONFIG_SYSTEM") ?: "/etc/gitconfig");
	strings_adopt(files, expand_home(getenv("GIT_CONFIG_GLOBAL") ?: "~/.gitconfig"));
	if (xdg)
		strings_adopt(files, xdg);
}

static void add_files_of(struct strings *files, const char *git_dir, const char *origin,
			 const char *key, const char *value)
{
	AUTO_FREE char *dir = path_parent(origin);
	AUTO_FREE char *target = expand_home(value);

	if (!files->len || !streq(files->at[files->len - 1], origin))
		strings_add(files, origin);
	if (skip_prefix(key, "include") && has_suffix(key, ".path"))
		strings_adopt(files, path_normalize(dir, target));
	if (skip_prefix(key, "includeif.onbranch:"))
		strings_adopt(files, path_join(git_dir, "HEAD"));
}

/* Includes stay outside, as their content is passed on in their place. */
static void write_setting(const struct git_sharing *sharing, const struct git_setting *setting,
			  const char *scope, struct buffer *out)
{
	bool is_own = streq(scope, "local") || streq(scope, "worktree");
	AUTO(gitconfig) shared = { 0 };

	if (matches_any(setting->key, "include.path includeif.*"))
		return;
	if (!is_own && git_needs_override(sharing, setting))
		scope = "local";
	else if (!is_own && !matches_any(setting->key, wanted))
		return;
	git_share(sharing, setting, &shared);
	list_each (item, &shared) {
		record_row(out, "set");
		record_text(out, scope);
		record_text(out, item->key);
		record_text(out, item->value);
	}
}

/* `output` is that of `git config --list`. */
static void write_settings(struct buffer *output, const char *git_dir, struct strings *files,
			   struct buffer *out)
{
	struct fields fields = fields_of(output);
	AUTO(gitconfig) all = { 0 };
	AUTO(git_sharing) sharing = { 0 };
	AUTO(strings) scopes = { 0 };

	for (char *scope, *origin, *value; (scope = fields_take(&fields, '\0')) &&
					   (origin = fields_take(&fields, '\0')) &&
					   (value = fields_take(&fields, '\0'));) {
		const char *key = strsep(&value, "\n");

		if (!skip_prefix(origin, "file:"))
			continue;
		add_files_of(files, git_dir, origin + strlen("file:"), key, value ?: "");
		gitconfig_add(&all, key, value ?: "true");
		strings_add(&scopes, scope);
	}
	sharing = git_sharing_of(&all);
	for (size_t i = 0; i < all.len; i++)
		write_setting(&sharing, &all.at[i], scopes.at[i], out);
}

/* Writes a record. Returns 1 if a file is so new that its stamp could miss a change. */
static int ask_git(const char *git_dir, struct strings *files, struct buffer *out,
		   struct error *err)
{
	int64_t began = clock_now(CLOCK_REALTIME_COARSE), ctime;
	AUTO(git) git = { .dir = "/" };
	AUTO(buffer) output = { 0 };
	int r;

	git_set(&git, "GIT_DIR", git_dir);
	git_set(&git, "GIT_WORK_TREE", git_dir);
	r = git_run(&git, GIT_IO(.output = &output), err, "config", "--list", "-z", "--show-scope",
		    "--show-origin");
	if (r < 0)
		return wrap(err, "cannot read the settings of '%s'", quote(git_dir));
	write_settings(&output, git_dir, files, out);
	strings_sort(files);
	list_each (file, files) {
		AUTO_FREE char *stamp = file_stamp(*file, &ctime);

		record_row(out, "file");
		record_text(out, *file);
		record_text(out, stamp);
		r |= ctime >= began;
	}
	record_end(out);
	return r;
}

static bool is_true(const char *value)
{
	return !strcasecmp(value, "true") || !strcasecmp(value, "yes") ||
	       !strcasecmp(value, "on") || strtol(value, NULL, 0);
}

static void set_path(char **path, const char *value)
{
	free(*path);
	*path = expand_home(value);
}

static void read_setting(struct git_config *config, struct record *record)
{
	const char *scope = record_get_text(record), *key = record_get_text(record);
	const char *value = record_get_text(record);

	if (streq(scope, "worktree"))
		gitconfig_write(key, value, &config->worktree);
	else if (streq(scope, "local") || skip_prefix(key, "user."))
		gitconfig_write(key, value, &config->local);

	if (streq(key, "core.excludesfile"))
		set_path(&config->excludes_file, value);
	else if (streq(key, "core.hookspath"))
		set_path(&config->hooks_path, value);
	else if (streq(key, "core.ignorecase"))
		config->fold_case = is_true(value);
	else if (streq(key, "core.sparsecheckout"))
		config->sparse = is_true(value);
	else if (streq(key, "commit.gpgsign"))
		config->signs = is_true(value);
	else if (streq(key, "extensions.objectformat"))
		config->hash = streq(value, "sha256") ? HASH_SHA256 : HASH_SHA1;
}

static void set_defaults(struct git_config *config)
{
	git_config_release(config);
	config->hash = HASH_SHA1;
	config->excludes_file = xdg_path("XDG_CONFIG_HOME", ".config", "git/ignore");
}

/* Any word of these may be a secret, so they are read anew each time, and never stored. */
static void read_commands(struct git_config *config)
{
	AUTO(gitconfig) all = { 0 };

	list_each (file, &config->files)
		gitconfig_read(&all, *file);
	list_each (setting, &all)
		if (!matches_any(setting->key, plain_data))
			strings_add(&config->commands, setting->value);
}

/* Returns whether the record is still true. */
static bool read_record(struct git_config *config, struct record *record)
{
	bool current = true;

	set_defaults(config);
	for (const char *row; (row = record_next(record));) {
		if (streq(row, "file")) {
			const char *file = record_get_text(record);
			AUTO_FREE char *stamp = file_stamp(file, NULL);

			strings_add(&config->files, file);
			current &= streq(stamp, record_get_text(record));
		} else {
			read_setting(config, record);
		}
	}
	read_commands(config);
	buffer_add_text(&config->local, overrides);
	buffer_add_text(&config->worktree, overrides);
	return current && !record->damaged;
}

static struct oid name_for(const struct strings *files)
{
	AUTO(buffer) text = { 0 };

	record_number(&text, CACHE_VERSION);
	list_each (file, files)
		record_text(&text, *file);
	return hash_text(buffer_text(&text));
}

int git_config_load(struct git_config *config, const struct project *project, const char *git_dir,
		    struct error *err)
{
	AUTO(strings) files = { 0 };
	AUTO(record) record = { 0 };
	AUTO(buffer) bytes = { 0 };
	AUTO_FD int memory = -1;
	struct oid name;
	int r;

	if (!git_dir) {
		set_defaults(config);
		return 0;
	}
	add_usual_files(&files, git_dir);
	name = name_for(&files);
	memory = open_git_memory(project);
	if (record_load(&record, memory, name.hex) == 0 && read_record(config, &record))
		return 0;
	r = ask_git(git_dir, &files, &bytes, err);
	if (r < 0)
		return r;
	/* Writers that race write the same bytes, and a failure only costs another process. */
	unlinkat(memory, name.hex, 0);
	if (r == 0)
		replace_file(memory, name.hex, bytes.data, bytes.len, VOLATILE);
	record_release(&record);
	record_parse(&record, &bytes);
	read_record(config, &record);
	return 0;
}
