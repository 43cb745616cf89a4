#include "run/provision/provider.h"

#include "run/provision/settings-source.h"
#include "session/config/keys.h"
#include "session/net/rule.h"
#include "session/util/io.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define VARIABLE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static bool has_any(const struct source *source, const struct strings *names)
{
	list_each (name, names)
		if (source_variable(source, *name))
			return true;
	return false;
}

static bool is_shown(const struct settings *settings, const char *path)
{
	list_each (dir, &settings->ro)
		if (path_within(path, *dir) || path_within(*dir, path))
			return true;
	list_each (dir, &settings->rw)
		if (path_within(path, *dir) || path_within(*dir, path))
			return true;
	return path_within(path, settings->root);
}

static void find_credential_files(const struct source *source, const struct provider *provider,
				  struct strings *files)
{
	list_each (pattern, &provider->credential_files) {
		AUTO_FREE char *text = source_expand(source, *pattern, NULL);
		AUTO(error) unset = { 0 };
		char *path = NULL;

		if (expand_path(text, source->provision->workspace->cwd, &path, &unset) == 0)
			strings_adopt(files, path);
	}
}

/* The line of settings that would grant the host's credentials, or NULL if it has none. */
static char *granting_line(const struct provider *provider, const struct strings *files)
{
	AUTO(buffer) names = { 0 };

	list_each (name, &provider->credentials)
		if (getenv(*name))
			buffer_format(&names, " %s", *name);
	if (names.len)
		return format("env =%s", names.data);
	list_each (path, files) {
		const char *in_home = path_within(*path, home_directory());

		if (access(*path, F_OK) == 0)
			return format("ro = %s%s", in_home ? "~/" : "", in_home ?: *path);
	}
	return NULL;
}

/* A cloud's credentials open far more than a model, so only the user can grant them. */
static void check_credentials(const struct source *source, const struct provider *provider)
{
	const struct provision *provision = source->provision;
	AUTO(strings) files = { 0 };
	AUTO_FREE char *fix = NULL;
	struct missing_part *part;

	if ((!provider->credentials.len && !provider->credential_files.len) ||
	    has_any(source, &provider->keys) || has_any(source, &provider->credentials))
		return;
	find_credential_files(source, provider, &files);
	list_each (path, &files)
		if (is_shown(provision->workspace->settings, *path))
			return;
	fix = granting_line(provider, &files);
	if (fix)
		part = missing_add(provision, fix, "%s lacks your credentials for %s",
				   provision->profile->name, quote(provider->name));
	else
		part = missing_add(provision, NULL, "%s has no credentials for %s: there is no %s",
				   provision->profile->name, quote(provider->name),
				   quote(files.len ? files.at[0] : "variable with them"));
	part->is_urgent = true;
}

static void add_provider(const struct source *source, const struct provider *provider,
			 struct profile *profile)
{
	strings_extend(&profile->env, &provider->env);
	strings_extend(&profile->env, &provider->keys);
	list_each (host, &provider->hosts)
		strings_adopt(&profile->hosts, source_expand(source, *host, HOST_CHARACTERS));
	list_each (url, &provider->urls)
		strings_adopt(&profile->urls, source_expand(source, *url, HOST_CHARACTERS));
	check_credentials(source, provider);
	profile->needs_no_login = true;
}

static void find_urls(const struct source *source, struct strings *urls)
{
	const struct profile *profile = source->profile;

	source_find_strings(source, &profile->own_settings.urls, urls);
	list_each (name, &profile->url_variables) {
		const char *url = json_string_value(json_object_get(source->variables, *name));

		if (url)
			strings_add(urls, url);
	}
}

/* The port of this machine that a URL or an allowed host names, or 0. */
static uint16_t local_port(const char *text)
{
	struct rule rule;

	return !rule_parse(text, &rule) && rule_is_loopback(&rule) ? rule.port : 0;
}

uint16_t closed_local_port(const struct provision *provision, const char *url)
{
	const struct settings *settings = provision->workspace->settings;
	uint16_t port = local_port(url);
	AUTO(strings) allowed = { 0 };

	list_each (given, &settings->host_ports)
		if (*given == port)
			return 0;
	profile_urls(provision->profile, settings, &allowed);
	strings_extend(&allowed, &settings->allow_hosts);
	list_each (text, &allowed)
		if (local_port(*text) == port)
			return 0;
	return settings->net == NET_HOST ? 0 : port;
}

/* Anyone may have written the project's settings, so they open no port of this machine. */
static void check_project(const struct provision *provision, const char *name)
{
	AUTO_FREE char *dir = path_join(provision->workspace->root, name);
	AUTO(source) source = source_open(provision, provision->profile, dir);
	AUTO(strings) urls = { 0 };

	find_urls(&source, &urls);
	list_each (url, &urls) {
		uint16_t port = closed_local_port(provision, *url);
		AUTO_FREE char *fix = format("host-port = %u", port);

		if (port)
			missing_add(
				provision, fix,
				"the provider that the project's %s names, on port %u, is out of reach",
				quote(name), port)
				->is_urgent = true;
	}
}

void provider_resolve(struct provision *provision)
{
	struct profile *profile = (struct profile *)provision->profile;
	const struct own_settings *own = profile ? &profile->own_settings : NULL;
	AUTO(source) source = { 0 };
	AUTO(strings) names = { 0 };
	AUTO(strings) keys = { 0 };

	if (!profile)
		return;
	source = source_open_users(provision, profile);
	find_urls(&source, &profile->urls);
	source_find_strings(&source, &own->key_names, &names);
	list_each (name, &names)
		if (!(*name)[strspn(*name, VARIABLE_CHARACTERS)] &&
		    !strings_contain(&profile->keys, *name))
			strings_add(&profile->named_keys, *name);
	strings_extend(&profile->keys, &profile->named_keys);
	source_find_strings(&source, &own->keys, &keys);
	profile->needs_no_login = keys.len || has_any(&source, &profile->keys);
	list_each (provider, &profile->providers)
		if (source_chooses(&source, provider))
			add_provider(&source, provider, profile);
	if (own->in_project)
		check_project(provision, own->in_project);
}
