#include "session/config/profile.h"

#include "session/config/keys.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <dirent.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define FIELD(name) offsetof(struct profile, name)

static const struct embedded_ini shipped[] = {
#include "profiles.inc"
};

static const struct key general_keys[] = {
	{ "command", &word_values, FIELD(commands), NULL },
	{ "env", &variable_values, FIELD(env), NULL },
	{ "key", &word_values, FIELD(keys), NULL },
	{ "key-host", &word_values, FIELD(key_hosts), NULL },
	{ "url", &word_values, FIELD(url_variables), NULL },
	{ "ro", &optional_path_values, FIELD(ro), NULL },
	{ "host", &word_values, FIELD(hosts), NULL },
	{ "publish", &port_values, FIELD(publish), NULL },
	{ 0 },
};

static const struct key state_keys[] = {
	{ "path", &path_value, FIELD(state.path), NULL },
	{ "variable", &text_value, FIELD(state.variable), NULL },
	{ "per-project", &text_value, FIELD(state.per_project), NULL },
	{ "owner-file", &text_value, FIELD(state.owner_file), NULL },
	{ "marker", &text_value, FIELD(state.marker), NULL },
	{ "hide", &pattern_values, FIELD(state.hide), NULL },
	{ "hold", &pattern_values, FIELD(state.hold), NULL },
	{ "ordinary", &pattern_values, FIELD(state.ordinary), NULL },
	{ "append", &pattern_values, FIELD(state.append), NULL },
	{ "keep-marked", &pattern_values, FIELD(state.keep_marked), NULL },
	{ "keep", &pattern_values, FIELD(state.keep), NULL },
	{ "collect", &pattern_values, FIELD(state.collect), NULL },
	{ "show", &pattern_values, FIELD(state.show), NULL },
	{ "remember", &word_values, FIELD(state.remember), NULL },
	{ "transient", &word_values, FIELD(state.transient), NULL },
	{ 0 },
};

static const struct key file_keys[] = {
	{ "path", &path_value, FIELD(file.path), NULL },
	{ "copy", &word_values, FIELD(file.copy), NULL },
	{ "commands", &word_values, FIELD(file.commands), NULL },
	{ "remember", &word_values, FIELD(file.remember), NULL },
	{ "key-answers", &word_values, FIELD(file.key_answers), NULL },
	{ "key-tail", &size_value, FIELD(file.key_tail), NULL },
	{ "hold", &word_values, FIELD(file.hold), NULL },
	{ "held-in", &text_value, FIELD(file.held_in), NULL },
	{ "how", &verbatim_value, FIELD(file.held_how), NULL },
	{ 0 },
};

static const struct key login_keys[] = {
	{ "file", &text_value, FIELD(login.file), NULL },
	{ "variable", &text_value, FIELD(login.variable), NULL },
	{ "account", &text_value, FIELD(login.account), NULL },
	{ "account-file", &path_value, FIELD(login.account_file), NULL },
	{ "token", &text_value, FIELD(login.token), NULL },
	{ "key-file", &text_value, FIELD(login.key_file), NULL },
	{ "key-member", &text_value, FIELD(login.key_member), NULL },
	{ "file-key", &text_value, FIELD(login.file_key), NULL },
	{ "hostname", &text_value, FIELD(login.hostname), NULL },
	{ "how", &verbatim_value, FIELD(login.how), NULL },
	{ 0 },
};

static const struct key settings_keys[] = {
	{ "env", &word_values, FIELD(own_settings.env), NULL },
	{ "url", &word_values, FIELD(own_settings.urls), NULL },
	{ "key", &word_values, FIELD(own_settings.keys), NULL },
	{ "key-name", &word_values, FIELD(own_settings.key_names), NULL },
	{ "secret", &word_values, FIELD(own_settings.secrets), NULL },
	{ "in-project", &text_value, FIELD(own_settings.in_project), NULL },
	{ "root-only", &path_value, FIELD(own_settings.root_only), NULL },
	{ "default-file", &path_value, FIELD(own_settings.default_file), NULL },
	{ "default", &word_values, FIELD(own_settings.defaults), NULL },
	{ 0 },
};

#define PROVIDER_FIELD(name) offsetof(struct provider, name)

static const struct key provider_keys[] = {
	{ "when", &word_values, PROVIDER_FIELD(conditions), NULL },
	{ "env", &variable_values, PROVIDER_FIELD(env), NULL },
	{ "host", &word_values, PROVIDER_FIELD(hosts), NULL },
	{ "url", &word_values, PROVIDER_FIELD(urls), NULL },
	{ "key", &word_values, PROVIDER_FIELD(keys), NULL },
	{ "credential", &word_values, PROVIDER_FIELD(credentials), NULL },
	{ "credential-file", &word_values, PROVIDER_FIELD(credential_files), NULL },
	{ 0 },
};

static const struct key instructions_keys[] = {
	{ "path", &path_values, FIELD(instructions.paths), NULL },
	{ "toml-key", &text_value, FIELD(instructions.toml_key), NULL },
	{ "manifest", &text_value, FIELD(instructions.manifest), NULL },
	{ 0 },
};

static const struct key resume_keys[] = {
	{ "transcript", &pattern_values, FIELD(resume.transcripts), NULL },
	{ "arguments", &word_values, FIELD(resume.arguments), NULL },
	{ "prompt", &word_values, FIELD(resume.prompt), NULL },
	{ "headless-prompt", &word_values, FIELD(resume.headless_prompt), NULL },
	{ "headless", &word_values, FIELD(resume.headless), NULL },
	{ "switch", &word_values, FIELD(resume.switches), NULL },
	{ "list", &word_values, FIELD(resume.lists), NULL },
	{ "drop", &word_values, FIELD(resume.dropped), NULL },
	{ 0 },
};

static const struct section {
	const char *name;
	const struct key *keys;
} sections[] = {
	{ "", general_keys },
	{ "state", state_keys },
	{ "file", file_keys },
	{ "login", login_keys },
	{ "instructions", instructions_keys },
	{ "resume", resume_keys },
	{ "settings", settings_keys },
};

static struct provider *provider_named(struct profile *profile, const char *name)
{
	struct provider *added;

	list_each (provider, &profile->providers)
		if (streq(provider->name, name))
			return provider;
	added = list_push(&profile->providers);
	added->name = xstrdup(name);
	return added;
}

static int apply_entry(const struct ini_entry *entry, void *profile, struct error *err)
{
	const char *provider = ini_section_operand(entry->section, "provider");

	if (provider && !entry->key)
		return 0;
	if (provider)
		return keys_apply(provider_keys, provider_named(profile, provider), entry, "/",
				  err);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (strcasecmp(entry->section, sections[i].name) == 0)
			return entry->key ? keys_apply(sections[i].keys, profile, entry, "/", err)
					  : 0;
	refuse(err, EINVAL, "unknown section [%s]", quote(entry->section));
	return hint(err, "session.ini(5) lists the sections of a profile");
}

const struct profile *profiles_find(const struct profiles *profiles, const char *name)
{
	list_each (profile, profiles)
		if (streq(profile->name, name))
			return profile;
	return NULL;
}

/* Whether it names an entry of a directory, or is not set. */
static bool is_name(const char *text)
{
	return !text || (!strchr(text, '/') && !streq(text, ".") && !streq(text, ".."));
}

static int check_profile(const struct profile *profile, const char *file, struct error *err)
{
	const struct agent_login *login = &profile->login;

	if (!*profile->name || profile->name[strspn(profile->name, NAME_CHARACTERS)])
		return refuse(err, EINVAL, "%s: a profile's name has letters, digits, '-' and '_'",
			      quote(file));
	if (!is_name(login->file) || !is_name(login->key_file))
		return refuse(err, EINVAL, "%s: the login's file is a name, not a path",
			      quote(file));
	if (login->file && !login->variable && !profile->state.path)
		return refuse(err, EINVAL,
			      "%s: a login needs a variable, or a state to be linked into",
			      quote(file));
	if (!is_name(profile->file.held_in))
		return refuse(err, EINVAL, "%s: held-in is a name, not a path", quote(file));
	list_each (name, &profile->state.transient)
		if (!is_name(*name))
			return refuse(err, EINVAL, "%s: transient takes names, not paths",
				      quote(file));
	if (login->key_member && !profile->file.path)
		return refuse(err, EINVAL, "%s: the login's key-member needs a [file]",
			      quote(file));
	return 0;
}

int profiles_parse(struct profiles *profiles, const char *name, const char *text, size_t len,
		   const char *file, struct error *err)
{
	struct profile *profile = (struct profile *)profiles_find(profiles, name);
	int r;

	if (!profile) {
		profile = list_push(profiles);
		profile->name = xstrdup(name);
	}
	r = ini_read(text, len, file, apply_entry, profile, err);
	if (r < 0)
		return r;
	return check_profile(profile, file, err);
}

static int load_file(struct profiles *profiles, const char *dir, const char *file,
		     struct error *err)
{
	AUTO_FREE char *name = xstrndup(file, strlen(file) - strlen(".ini"));
	AUTO_FREE char *path = path_join(dir, file);
	AUTO(buffer) text = { 0 };
	int r = ini_load(path, &text, err);

	if (r < 0)
		return r;
	return profiles_parse(profiles, name, buffer_text(&text), text.len, path, err);
}

static int is_profile(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && has_suffix(entry->d_name, ".ini");
}

static int load_directory(struct profiles *profiles, const char *parent, struct error *err)
{
	AUTO_FREE char *dir = path_join(parent, "profiles");
	AUTO_FREE struct dirent **entries = NULL;
	int count = or_errno(scandir(dir, &entries, is_profile, alphasort));
	AUTO(strings) files = { 0 };

	if (count < 0 && count != -ENOENT && count != -ENOTDIR)
		return fail(err, -count, "cannot list '%s'", quote(dir));
	for (int i = 0; i < count; i++) {
		strings_add(&files, entries[i]->d_name);
		free(entries[i]);
	}
	list_each (file, &files) {
		int r = load_file(profiles, dir, *file, err);

		if (r < 0)
			return r;
	}
	return 0;
}

int profiles_load(struct profiles *profiles, struct error *err)
{
	AUTO(strings) dirs = { 0 };
	int r;

	for (size_t i = 0; i < ARRAY_SIZE(shipped); i++) {
		r = profiles_parse(profiles, shipped[i].name, shipped[i].text,
				   strlen(shipped[i].text), shipped[i].name, err);
		if (r < 0)
			return r;
	}
	settings_directories(&dirs);
	list_each (dir, &dirs) {
		r = load_directory(profiles, *dir, err);
		if (r < 0)
			return r;
	}
	return 0;
}

void profiles_release(struct profiles *profiles)
{
	list_each (profile, profiles) {
		for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
			keys_release(sections[i].keys, profile);
		list_each (provider, &profile->providers) {
			keys_release(provider_keys, provider);
			free(provider->name);
		}
		free(profile->providers.at);
		strings_release(&profile->urls);
		strings_release(&profile->named_keys);
		free(profile->name);
	}
	free(take(profiles).at);
}

int profiles_get(const struct profiles *profiles, const char *name, const struct profile **profile,
		 struct error *err)
{
	AUTO(buffer) names = { 0 };

	*profile = profiles_find(profiles, name);
	if (*profile)
		return 0;
	list_each (known, profiles)
		buffer_format(&names, "%s%s", names.len ? ", " : "", known->name);
	misuse(err, "there is no profile named '%s'", quote(name));
	return hint(err, "there are %s; session.ini(5) tells how to add one", names.data);
}

bool profile_is_for(const struct profile *profile, const char *program)
{
	return strings_contain(&profile->commands, path_name(program));
}

int profiles_choose(const struct profiles *profiles, const struct settings *settings,
		    const char *program, const struct profile **profile, struct error *err)
{
	*profile = NULL;
	if (settings->profile)
		return profiles_get(profiles, settings->profile, profile, err);
	list_each (candidate, profiles)
		if (profile_is_for(candidate, program))
			*profile = candidate;
	return 0;
}

const char *variable_given(const struct strings *list, const char *name)
{
	list_each_reverse (item, list) {
		const char *rest = skip_prefix(*item, name);

		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

static const char *given_value(const struct profile *profile, const struct settings *settings,
			       const char *name)
{
	const char *value =
		variable_given(&settings->env, name) ?: variable_given(&profile->env, name);

	value = value ?: getenv(name);
	return value && *value ? value : NULL;
}

void profile_urls(const struct profile *profile, const struct settings *settings,
		  struct strings *urls)
{
	strings_extend(urls, &profile->urls);
	list_each (name, &profile->url_variables) {
		const char *url = given_value(profile, settings, *name);

		if (url)
			strings_add(urls, url);
	}
}
