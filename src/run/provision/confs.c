#include "run/provision/confs.h"

#include "run/provision/mirror-logins.h"
#include "session/config/scrub.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

int conf_read(struct conf *conf, const char *path)
{
	AUTO(buffer) text = { 0 };
	int r = read_file(AT_FDCWD, path, DOTFILE_LIMIT, &text);

	if (r < 0)
		return r;
	conf->path = path;
	conf->lacks_some = scrub_tool_file(path, buffer_text(&text), &conf->copy);
	return 0;
}

void conf_release(struct conf *conf)
{
	buffer_release(&conf->copy);
}

void confs_read(struct provision *provision)
{
	list_each (tool, &provision->tools) {
		list_each (path, &tool->confs) {
			struct conf conf = { 0 };

			if (conf_read(&conf, *path) == 0)
				*list_push(&provision->confs) = conf;
		}
	}
}

static bool is_shown_whole(const struct settings *settings, const char *path)
{
	list_each (given, &settings->ro)
		if (path_within(path, *given))
			return true;
	list_each (given, &settings->rw)
		if (path_within(path, *given))
			return true;
	return false;
}

static char *short_name(const char *path)
{
	const char *in_home = path_within(path, home_directory());
	AUTO_FREE char *name = in_home ? path_join("~", in_home) : xstrdup(path);

	return xstrdup(quote(name));
}

void conf_note_missing(const struct provision *provision, const char *path, const char *what,
		       const char *fix)
{
	AUTO_FREE char *name = short_name(path);

	if (!is_shown_whole(provision->workspace->settings, path))
		missing_add(provision, fix, "%s lacks %s", name, what);
}

/* To show the whole file is the last resort: it would also hand over a login that can stay out. */
static void note_withheld(const struct provision *provision, const char *path)
{
	AUTO_FREE char *name = short_name(path), *fix = format("ro = %s", name);
	AUTO(buffer) text = { 0 }, rest = { 0 }, copy = { 0 };

	read_file(AT_FDCWD, path, DOTFILE_LIMIT, &text);
	mirror_logins_in_file(provision, path, name, buffer_text(&text), &rest);
	if (rest.len == text.len)
		missing_add(provision, fix,
			    "%s lacks its logins and unknown settings, so that no agent reads them",
			    name);
	else if (scrub_tool_file(path, buffer_text(&rest), &copy))
		missing_add(provision, NULL, "%s lacks other settings that may be secret", name);
}

void conf_show(const struct visibility *visibility, const struct conf *conf, bool is_dotfile)
{
	const struct provision *provision = visibility->provision;
	AUTO_FREE char *inside = NULL;
	bool is_seeded;

	if (is_shown_whole(provision->workspace->settings, conf->path) ||
	    passes_project(provision, conf->path))
		return;
	if (conf->lacks_some)
		note_withheld(provision, conf->path);
	inside = sandbox_path(visibility, conf->path);
	is_seeded = is_dotfile && trees_innermost(visibility->trees, inside);
	if (visibility_has(visibility, inside) ? conf->lacks_some : !is_seeded)
		mounts_add(visibility->mounts, MOUNT_FILE, inside, buffer_text(&conf->copy),
			   "a tool's settings, without their secrets");
}

bool names_variable(const struct strings *entries, const char *name)
{
	list_each (entry, entries) {
		size_t len = strcspn(*entry, "=*");

		if (strncmp(*entry, name, len) == 0 && (!name[len] || (*entry)[len] == '*'))
			return true;
	}
	return false;
}

bool variable_is_granted(const struct provision *provision, const char *name)
{
	const struct settings *settings = provision->workspace->settings;

	list_each (tool, &provision->tools)
		if (names_variable(&tool->env, name))
			return true;
	list_each (profile, &provision->profiles)
		if (names_variable(&profile->keys, name) || names_variable(&profile->env, name))
			return true;
	return tokens_find(&settings->tokens, name) || names_variable(&settings->env, name) ||
	       names_variable(&settings->env_files, name) ||
	       names_variable(&settings->env_commands, name);
}
