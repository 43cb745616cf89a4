#include "session/git/config.h"

#include "session/config/scrub.h"
#include "session/git/command.h"
#include "session/util/quote.h"
#include "session/util/record.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <fnmatch.h>
#include <inttypes.h>

/* Grows whenever the remembered record would differ for the same files. */
#define CACHE_VERSION 2

/* Keys that stay outside: secrets, and includes, whose content is passed on in their place. */
static const char *const withheld[] = {
	"credential.*", "core.askpass", "*.extraheader", "*.cookiefile",
	"*pass",	"*password",	"*token",	 "*secret",
	"*apikey",	"*api-key",	"include.path",	 "includeif.*",
};

/* Keys that matter wherever they are set. */
static const char *const wanted[] = {
	"core.excludesfile", "core.hookspath", "core.ignorecase", "core.sparsecheckout",
	"commit.gpgsign",    "user.name",      "user.email",
};

/* Keys that are known to name no program. Any other may: tools keep their own keys here too. */
static const char *const plain_data[] = {
	"user.*",
	"color.*",
	"branch.*",
	"remote.*.*url",
	"remote.*.fetch",
	"remote.*.push",
	"url.*",
	"submodule.*.url",
	"submodule.active",
	"core.worktree",
	"core.*file",
	"core.hookspath",
	"include*",
	"safe.directory",
	"maintenance.repo",
	"commit.template",
	"blame.*",
	"mailmap.*",
	"init.defaultbranch",
	"http.*",
};

/* A session has no signing key and no daemon, and its objects are mostly borrowed. */
static const char overrides[] = "[commit]\n\tgpgsign = false\n"
				"[tag]\n\tgpgsign = false\n\tforcesignannotated = false\n"
				"[push]\n\tgpgsign = false\n"
				"[gc]\n\tauto = 0\n"
				"[maintenance]\n\tauto = false\n"
				"[core]\n\tfsmonitor =\n";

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

static bool is_among(const char *key, const char *const *globs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fnmatch(globs[i], key, 0) == 0)
			return true;
	return false;
}

/* Over ssh the user's name is no secret. Elsewhere it is often the token. */
static void strip_logins(char *text)
{
	for (char *host = text; (host = strstr(host, "://"));) {
		bool is_ssh = host - text >= 3 && skip_prefix(host - 3, "ssh");
		char *at;

		host += strlen("://");
		at = memrchr(host, '@', strcspn(host, "/ "));
		if (at && is_ssh)
			memmove(host + strcspn(host, ":@"), at, strlen(at) + 1);
		else if (at)
			memmove(host, at + 1, strlen(at + 1) + 1);
	}
}

static char *expand_home(const char *path)
{
	const char *rest = skip_prefix(path, "~/");

	return rest && home_directory() ? path_join(home_directory(), rest) : xstrdup(path);
}

static char *stamp_of(const char *path, int64_t *ctime)
{
	struct stat st = { 0 };

	stat(path, &st);
	*ctime = to_nanoseconds(st.st_ctim);
	return format("%" PRIu64 ":%" PRId64, (uint64_t)st.st_ino, *ctime);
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

static void write_setting(struct buffer *out, const char *scope, char *key, char *value)
{
	bool is_own = streq(scope, "local") || streq(scope, "worktree");

	if (is_own ? is_among(key, withheld, ARRAY_SIZE(withheld))
		   : !is_among(key, wanted, ARRAY_SIZE(wanted)))
		return;
	strip_logins(key);
	strip_logins(value);
	record_row(out, "set");
	record_text(out, scope);
	record_text(out, key);
	record_text(out, value);
}

static void write_command(struct buffer *out, const char *key, const char *value)
{
	AUTO(buffer) scrubbed = { 0 };

	if (is_among(key, plain_data, ARRAY_SIZE(plain_data)) || fnmatch("*password", key, 0) == 0)
		return;
	scrub_script(value, &scrubbed);
	record_row(out, "command");
	record_text(out, buffer_text(&scrubbed));
}

/* Writes a record. Returns 1 if a file is so new that its stamp could miss a change. */
static int ask_git(const char *git_dir, struct strings *files, struct buffer *out,
		   struct error *err)
{
	int64_t began = clock_now(CLOCK_REALTIME_COARSE), ctime;
	AUTO(git) git = { .dir = "/" };
	AUTO(buffer) output = { 0 };
	struct fields fields;
	int r;

	git_set(&git, "GIT_DIR", git_dir);
	git_set(&git, "GIT_WORK_TREE", git_dir);
	r = git_run(&git, GIT_IO(.output = &output), err, "config", "--list", "-z", "--show-scope",
		    "--show-origin");
	if (r < 0)
		return wrap(err, "cannot read the settings of '%s'", quote(git_dir));
	fields = fields_of(&output);
	for (char *scope, *origin, *value; (scope = fields_take(&fields, '\0')) &&
					   (origin = fields_take(&fields, '\0')) &&
					   (value = fields_take(&fields, '\0'));) {
		char *key = strsep(&value, "\n"), implied[] = "true";

		if (!skip_prefix(origin, "file:"))
			continue;
		add_files_of(files, git_dir, origin + strlen("file:"), key, value ?: "");
		write_command(out, key, value ?: "");
		write_setting(out, scope, key, value ?: implied);
	}
	strings_sort(files);
	list_each (file, files) {
		AUTO_FREE char *stamp = stamp_of(*file, &ctime);

		record_row(out, "file");
		record_text(out, *file);
		record_text(out, stamp);
		r |= ctime >= began;
	}
	record_end(out);
	return r;
}

static void add_quoted(struct buffer *out, const char *text, size_t len)
{
	buffer_add_text(out, "\"");
	for (size_t i = 0; i < len; i++) {
		if (strchr("\"\\\n", text[i]))
			buffer_add_text(out, "\\");
		buffer_add(out, text[i] == '\n' ? "n" : &text[i], 1);
	}
	buffer_add_text(out, "\"");
}

static void add_line(struct buffer *out, const char *key, const char *value)
{
	const char *first = strchr(key, '.'), *last = strrchr(key, '.');

	if (!first)
		return;
	buffer_format(out, "[%.*s%s", (int)(first - key), key, first < last ? " " : "");
	if (first < last)
		add_quoted(out, first + 1, last - first - 1);
	buffer_format(out, "]\n\t%s = ", last + 1);
	add_quoted(out, value, strlen(value));
	buffer_add_text(out, "\n");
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
		add_line(&config->worktree, key, value);
	else if (streq(scope, "local") || skip_prefix(key, "user."))
		add_line(&config->local, key, value);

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

/* Returns whether the record is still true. */
static bool read_record(struct git_config *config, struct record *record)
{
	bool current = true;
	int64_t ctime;

	set_defaults(config);
	for (const char *row; (row = record_next(record));) {
		if (streq(row, "file")) {
			const char *file = record_get_text(record);
			AUTO_FREE char *stamp = stamp_of(file, &ctime);

			strings_add(&config->files, file);
			current &= streq(stamp, record_get_text(record));
		} else if (streq(row, "command")) {
			strings_add(&config->commands, record_get_text(record));
		} else {
			read_setting(config, record);
		}
	}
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
