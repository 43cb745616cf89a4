#include "session/cli/editor-guard.h"

#include "session/cli/provision-parts.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* An editor, or a program that it calls, runs what is in these as it starts. */
static const char *const settings_in_home[] = { ".vim", ".emacs.d", ".doom.d", ".spacemacs.d" };
static const char *const settings_in_config[] = {
	"",    "nvim",	"vim", "emacs",	    "doom", "helix",
	"kak", "micro", "zed", "Code/User", "fish", "git",
};

/* A relative entry of a search path is looked up from the editor's directory. */
static bool leads_to_agent(const struct provision *provision, const char *name, const char *entry)
{
	return *entry == '/' ? passes_project(provision, entry) : has_suffix(name, "PATH");
}

static void guard_variable(const struct provision *provision, const char *name)
{
	AUTO_FREE char *entries = xstrdup(getenv(name) ?: "");
	AUTO(buffer) kept = { 0 };

	for (char *rest = entries, *entry; (entry = strsep(&rest, ":"));)
		if (!leads_to_agent(provision, name, entry))
			buffer_format(&kept, ":%s", entry);
	if (kept.len)
		setenv(name, kept.data + 1, true);
	else
		unsetenv(name);
}

void guard_environment(const struct provision *provision)
{
	AUTO(strings) names = { 0 };

	for (char **variable = environ; *variable; variable++)
		strings_adopt(&names, xstrndup(*variable, strcspn(*variable, "=")));
	list_each (name, &names)
		guard_variable(provision, *name);
}

static int refuse_settings(const char *root, const char *dir, const char *const *names,
			   size_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *path = path_join(dir, names[i]), *real = realpath(path, NULL);

		if (!real || !streq(real, root))
			continue;
		refuse(err, EPERM,
		       "the project is '%s', so an editor would run what the agent wrote",
		       quote(path));
		return hint(err, "'session exec NAME EDITOR' starts one inside the sandbox");
	}
	return 0;
}

int guard_dotfiles(const struct provision *provision, struct policy *policy, struct error *err)
{
	static const char reason[] = "it is one of your dotfiles";
	const char *root = provision->context->root, *home = provision->home;
	AUTO_FREE char *given = xdg_path("XDG_CONFIG_HOME", ".config", "");
	AUTO_FREE char *config = realpath(given, NULL) ?: xstrdup(given);

	policy_hold_targets(policy, root, home, ".[!.]*", reason);
	policy_hold_targets(policy, root, config, "*", reason);
	return refuse_settings(root, home, settings_in_home, ARRAY_SIZE(settings_in_home), err)
		       ?: refuse_settings(root, config, settings_in_config,
					  ARRAY_SIZE(settings_in_config), err);
}
