/* Which of git's settings a session gets, and the filters that must not run without the others. */
#include "session/config/gitconfig.h"

#include "session/config/scrub.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define VARIABLE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Names of refs, files and repositories. They may look like anything, and git needs them exact. */
static const char plain_data[] =
	"branch.*.remote branch.*.pushremote branch.*.merge* branch.*.rebase branch.*.description "
	"branch.sort branch.autosetup* remote.pushdefault remote.*url remote.*.fetch remote.*.push "
	"remote.*.tagopt remote.*.partialclonefilter remotes.* url.*insteadof submodule.*.url "
	"submodule.*.branch submodule.*.update submodule.*.ignore submodule.active extensions.* "
	"core.worktree include.path includeif.*.path user.name user.email session.share";

/* They lead to logins, which a session does not have. */
static const char logins[] = "credential.* core.askpass *.cookiefile";

/* What is withheld here is for reaching servers and for signing, which is no filter's job. */
static const char not_for_filters[] =
	"credential.* core.* alias.* http.* url.* remote.* branch.* submodule.* user.signingkey "
	"gpg.* sendemail.* imap.* github.* gitlab.* hub.* lfs.* diff.* difftool.* merge.* "
	"mergetool.* pager.* pretty.* hook.* web.* browser.* svn-remote.* filter.*.clean "
	"filter.*.smudge filter.*.process";

/* Filters that read no secret from git's config. */
static const char plain_programs[] =
	"git-lfs nbstripout nb-clean jupyter cat sed tr cut sort grep awk expand unexpand iconv "
	"dos2unix unix2dos gzip gunzip zcat jq xmllint indent clang-format gofmt rustfmt black ruff "
	"prettier true";

static const char filter_commands[] = "filter.*.clean filter.*.smudge filter.*.process";

static bool is_shared(const struct git_sharing *sharing, const char *key)
{
	list_each (pattern, &sharing->shared)
		if (matches_any(key, *pattern))
			return true;
	return false;
}

/* Many of git's values are commands, so each is also read as one. */
static bool is_withheld(const struct git_sharing *sharing, const struct git_setting *setting)
{
	AUTO(buffer) value = { 0 };
	AUTO(buffer) scrubbed = { 0 };

	if (is_shared(sharing, setting->key))
		return false;
	if (matches_any(setting->key, plain_data))
		return mentions_secret(strchrnul(setting->value, '?')) &&
		       strstr(setting->value, "://");
	add_without_logins(setting->value + (*setting->value == '!'), &value);
	return matches_any(setting->key, logins) ||
	       !is_harmless(SETTING_GIT, setting->key, buffer_text(&value)) ||
	       scrub_script(buffer_text(&value), &scrubbed);
}

struct git_sharing git_sharing_of(const struct gitconfig *all)
{
	struct git_sharing sharing = { .all = all };

	list_each (setting, all)
		if (streq(setting->key, "session.share"))
			strings_add(&sharing.shared, setting->value);
	list_each (setting, all)
		if (!matches_any(setting->key, not_for_filters) && is_withheld(&sharing, setting) &&
		    !strstr(setting->key, "://"))
			strings_add(&sharing.withheld, setting->key);
	strings_sort(&sharing.withheld);
	return sharing;
}

void git_sharing_release(struct git_sharing *sharing)
{
	strings_release(&sharing->shared);
	strings_release(&sharing->withheld);
}

static bool is_plain_filter(const char *command)
{
	AUTO_FREE char *unquoted = xstrdup(command);

	/* A sed script may have any character, and runs nothing. */
	for (char *open = unquoted, *close;
	     (open = strchr(open, '\'')) && (close = strchr(open + 1, '\'')); open = close + 1)
		for (char *at = open + 1; (at = strpbrk(at, "$`;&|\n")) && at < close;)
			*at = '_';
	if (strpbrk(unquoted, "$`;&\n"))
		return false;
	for (char *rest = unquoted, *stage; (stage = strsep(&rest, "|"));) {
		const char *module = strstr(stage, " -m ");
		const char *start =
			matches_any(stage, "*python*?-m?*") && module ? module + 4 : stage;
		AUTO_FREE char *program = NULL;

		start += strspn(start, " \t\"'");
		program = xstrndup(start, strcspn(start, " \t\"'"));
		if (*program && !matches_any(path_name(program), plain_programs))
			return false;
	}
	return true;
}

/* Adds a step that ends the filter unless `test` holds. */
static void add_check(const char *test, const char *filter, const char *missing, const char *fix,
		      struct buffer *out)
{
	AUTO_FREE char *message =
		format("session: the git filter '%s' may need %s, which sessions do not get\n"
		       "hint: %s passes it to new sessions, where the agent can read it",
		       filter, missing, fix);

	buffer_format(out, "%s || { echo ", test);
	buffer_add_single_quoted(out, message);
	buffer_add_text(out, " >&2; exit 1; }; ");
}

/* The setting is looked for each time, so that one which is set inside the session counts. */
static void check_setting(const char *filter, const char *key, bool is_own_command,
			  struct buffer *out)
{
	AUTO(buffer) word = { 0 };
	AUTO_FREE char *test = NULL, *fix = NULL;

	buffer_add_single_quoted(&word, key);
	test = is_own_command ? xstrdup("false")
			      : format("git config --get %s >/dev/null", word.data);
	fix = format("on the host, \"git config --add session.share %s\"", word.data);
	add_check(test, filter, word.data, fix, out);
}

/* As in "-pass env:NAME" or "$NAME". */
static void check_variables(const char *filter, const char *command, struct buffer *out)
{
	for (const char *at = command; *at; at++) {
		const char *start = skip_prefix(at, "${") ?: skip_prefix(at, "$") ?: skip_prefix(at, "env:") ?: "";
		AUTO_FREE char *name = xstrndup(start, strspn(start, VARIABLE));
		AUTO_FREE char *assignment = format("%s=", name), *test = NULL, *fix = NULL;

		if (!is_secret_name(name) || strstr(command, assignment))
			continue;
		test = format("test -n \"$%s\"", name);
		fix = format("'session run --env %s'", name);
		add_check(test, filter, name, fix, out);
	}
}

/* As in "$(cat ~/.key)", which is empty if the file is missing. */
static void check_files(const char *filter, const char *command, struct buffer *out)
{
	for (const char *at = command; *at; at++) {
		const char *start = skip_prefix(at, "~/") ?: skip_prefix(at, "$HOME/");
		int len = start ? strspn(start, VARIABLE "./-") : 0;
		AUTO_FREE char *path = NULL, *test = NULL, *fix = NULL;

		/* A file that it writes, or whose name is computed, need not exist. */
		if (!len || !strchr(" \"')`;|", start[len]) || memchr(command, '>', at - command))
			continue;
		path = format("~/%.*s", len, start);
		test = format("test -e %s", path);
		fix = format("'session run --ro %s'", path);
		add_check(test, filter, path, fix, out);
	}
}

/* NAME in "filter.NAME.clean". */
static char *filter_of(const char *key)
{
	const char *name = key + strlen("filter.");

	return xstrndup(name, strrchr(key, '.') - name);
}

/* Adds the shell commands that must succeed before a filter's command may run, if any. */
static void add_checks(const struct git_sharing *sharing, const struct git_setting *command,
		       struct buffer *out)
{
	AUTO_FREE char *filter = filter_of(command->key);

	if (is_withheld(sharing, command)) {
		check_setting(filter, command->key, true, out);
		return;
	}
	if (is_plain_filter(command->value))
		return;
	check_variables(filter, command->value, out);
	check_files(filter, command->value, out);
	list_each (key, &sharing->withheld)
		check_setting(filter, *key, false, out);
}

/* Whether the key is of a filter that has a command with checks. */
static bool is_checked(const struct git_sharing *sharing, const char *key)
{
	AUTO(buffer) checks = { 0 };
	size_t len;

	if (!matches_any(key, "filter.*.*"))
		return false;
	len = strrchr(key, '.') + 1 - key;
	list_each (setting, sharing->all)
		if (strncmp(setting->key, key, len) == 0 &&
		    matches_any(setting->key, filter_commands))
			add_checks(sharing, setting, &checks);
	return checks.len;
}

bool git_needs_override(const struct git_sharing *sharing, const struct git_setting *setting)
{
	return is_shared(sharing, setting->key) || is_checked(sharing, setting->key);
}

/* Git stores a file unfiltered when a filter fails, unless that is required and has both ways. */
static void require_filter(const struct git_sharing *sharing, const char *key,
			   struct gitconfig *out)
{
	static const char *const ways[] = { "clean", "smudge" };
	AUTO_FREE char *filter = filter_of(key);
	AUTO_FREE char *required = format("filter.%s.required", filter);

	gitconfig_add(out, required, "true");
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		AUTO_FREE char *way = format("filter.%s.%s", filter, ways[i]);
		bool is_set = false;

		list_each (setting, sharing->all)
			is_set |= streq(setting->key, way);
		if (!is_set)
			gitconfig_add(out, way, "cat");
	}
}

void git_share(const struct git_sharing *sharing, const struct git_setting *setting,
	       struct gitconfig *out)
{
	AUTO(buffer) key = { 0 };
	AUTO(buffer) value = { 0 };
	bool withheld = is_withheld(sharing, setting);

	if (matches_any(setting->key, filter_commands))
		add_checks(sharing, setting, &value);
	if (is_shared(sharing, setting->key)) {
		buffer_add_text(&key, setting->key);
		buffer_add_text(&value, setting->value);
	} else {
		add_without_logins(setting->key, &key);
		add_without_logins(withheld ? "" : setting->value, &value);
	}
	if (!withheld || value.len)
		gitconfig_add(out, buffer_text(&key), buffer_text(&value));
	if (is_checked(sharing, setting->key))
		require_filter(sharing, setting->key, out);
}
