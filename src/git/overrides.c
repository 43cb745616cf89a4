#include "git/overrides.h"

#include "session/config/references.h"
#include "session/git/command.h"
#include "session/util/environment.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <pthread.h>

/* The keys that name what our own git commands can start. */
static const char command_keys[] =
	"^(hook\\..*\\.command|filter\\..*\\.(clean|smudge|process)|merge\\..*\\.driver|"
	"diff\\..*(textconv|command|external)|gpg\\..*(program|defaultkeycommand)|"
	"core\\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\\..*helper|"
	"remote\\..*\\.(upload|receive)pack)$";

static void override(struct buffer *out, const char *key, const char *value)
{
	buffer_add_text(out, " ");
	buffer_add_single_quoted(out, key);
	buffer_format(out, "='%s'", value);
}

static void disable_filter(struct buffer *out, const char *key)
{
	AUTO_FREE char *required = format("%.*s.required", (int)(strrchr(key, '.') - key), key);

	override(out, key, "");
	override(out, required, "false");
}

static char *find_overrides(const char *dir, const char *root, bool unfiltered)
{
	AUTO(error) unreadable = { 0 };
	AUTO(buffer) output = { 0 };
	struct buffer out = { 0 };
	struct fields fields;

	/* A config that cannot be read stops the command that this is for, too. */
	git_run(&(struct git){ .dir = dir }, GIT_IO(.output = &output, .may_say_no = true),
		&unreadable, "config", "--null", "--get-regexp", command_keys);
	fields = fields_of(&output);
	for (char *value; (value = fields_take(&fields, '\0'));) {
		char *key = strsep(&value, "\n");

		if (skip_prefix(key, "hook.")) {
			AUTO_FREE char *enabled =
				format("%.*s.enabled", (int)(strrchr(key, '.') - key), key);

			override(&out, enabled, "false");
		} else if (skip_prefix(key, "merge.")) {
			override(&out, key, "false");
		} else if (unfiltered && skip_prefix(key, "filter.")) {
			disable_filter(&out, key);
		} else if (value && command_runs_project(value, dir, root)) {
			/* Helpers add up, and an empty one clears the list. */
			override(&out, key, has_suffix(key, "helper") ? "" : "false");
		}
	}
	return out.data ?: xstrdup("");
}

const char *git_overrides(const char *dir, bool unfiltered)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct strings all_dirs[2], all_overrides[2];
	struct strings *dirs = &all_dirs[unfiltered], *overrides = &all_overrides[unfiltered];
	const char *found;
	size_t i = 0;

	if (!dir)
		return "";
	pthread_mutex_lock(&lock);
	while (i < dirs->len && !streq(dirs->at[i], dir))
		i++;
	if (i == dirs->len) {
		strings_add(dirs, dir);
		strings_adopt(overrides,
			      find_overrides(dir, environment_excluded() ?: dir, unfiltered));
	}
	found = overrides->at[i];
	pthread_mutex_unlock(&lock);
	return found;
}
