#include "run/provision/provider.h"

#include "session/config/keys.h"
#include "session/config/members.h"
#include "session/config/secret.h"
#include "session/net/proxy.h"
#include "session/util/io.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <fnmatch.h>

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"
#define VARIABLE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The settings files in one directory. */
struct source {
	const struct provision *provision;
	const struct profile *profile;
	const char *dir;   /* NULL if there are none */
	json_t *documents; /* by name, read when they are first needed */
	json_t *variables; /* those that the files give to the agent */
};

static void source_release(struct source *source)
{
	json_decref(source->documents);
	json_decref(source->variables);
}

static void find_member(const struct source *source, const char *member, json_t *found)
{
	AUTO_FREE char *file = member_file(member);

	if (source->dir && !json_object_get(source->documents, file))
		json_object_set_new(source->documents, file,
				    document_load(source->dir, file) ?: json_object());
	members_find(json_object_get(source->documents, file), member,
		     source->provision->workspace->root, found);
}

/* Appends the values of those members that are strings, and not empty. */
static void find_strings(const struct source *source, const struct strings *members,
			 struct strings *values)
{
	list_each (member, members) {
		json_auto_t *found = json_object();
		const char *steps;
		json_t *value;

		find_member(source, *member, found);
		json_object_foreach(found, steps, value)
		{
			if (json_string_length(value))
				strings_add(values, json_string_value(value));
		}
	}
}

static const char *last_step(const char *steps)
{
	const char *separator = strrchr(steps, *STEP_SEPARATOR);

	return separator ? separator + 1 : steps;
}

static struct source source_open(const struct provision *provision, const struct profile *profile,
				 const char *dir)
{
	const struct source source = { provision, profile, dir, json_object(), json_object() };
	json_auto_t *found = json_object();
	const char *steps;
	json_t *value;

	list_each (member, &profile->own_settings.env)
		find_member(&source, *member, found);
	json_object_foreach(found, steps, value)
	{
		AUTO_FREE char *text = json_dumps(value, JSON_ENCODE_ANY);

		json_object_set_new(source.variables, last_step(steps),
				    json_string(json_string_value(value) ?: text));
	}
	return source;
}

/* Whether an entry of the setting 'env' passes or sets the variable. */
static bool is_passed(const struct strings *entries, const char *name)
{
	list_each (entry, entries)
		if (getenv(name) && fnmatch(*entry, name, 0) == 0)
			return true;
	return variable_given(entries, name);
}

/* The value that the agent will have, or NULL. One that is yet to be fetched reads as "1". */
static const char *variable(const struct source *source, const char *name)
{
	const struct settings *settings = source->provision->workspace->settings;
	const struct profile *profile = source->profile;
	const char *value = json_string_value(json_object_get(source->variables, name));

	if (!value)
		value = variable_given(&settings->env, name) ?: variable_given(&profile->env, name);
	if (!value && (is_passed(&settings->env, name) || is_passed(&profile->env, name) ||
		       is_passed(&profile->keys, name)))
		value = getenv(name);
	if (!value &&
	    (variable_given(&settings->env_files, name) ||
	     variable_given(&settings->env_commands, name) || tokens_find(&settings->tokens, name)))
		value = "1";
	return value && *value ? value : NULL;
}

static bool has_any(const struct source *source, const struct strings *names)
{
	list_each (name, names)
		if (variable(source, *name))
			return true;
	return false;
}

/* "--option=value" also stands for those two words. */
static bool has_option(const struct strings *command, const char *option)
{
	list_each (word, command) {
		const char *rest = skip_prefix(option, *word);

		if (rest && (!*rest || (*rest == '=' && word[1] && streq(rest + 1, word[1]))))
			return true;
	}
	return false;
}

/* A condition is an option, "MEMBER=VALUE", or a variable that is switched on. */
static bool holds(const struct source *source, const char *condition)
{
	const char *value = strchr(condition, '=');
	AUTO(strings) member = { 0 };
	AUTO(strings) values = { 0 };

	if (*condition == '-')
		return has_option(source->provision->command, condition);
	if (!value) {
		value = variable(source, condition);
		return value && !streq(value, "0") && strcasecmp(value, "false") != 0;
	}
	strings_adopt(&member, xstrndup(condition, value - condition));
	find_strings(source, &member, &values);
	return strings_contain(&values, value + 1);
}

static bool is_chosen(const struct source *source, const struct provider *provider)
{
	list_each (condition, &provider->conditions)
		if (holds(source, *condition))
			return true;
	return false;
}

/* Fills in a "${NAME:-DEFAULT}", where the value may have only those characters, or any if NULL. */
static char *expand(const struct source *source, const char *text, const char *characters)
{
	const char *start = strstr(text, "${"), *middle = start ? strstr(start, ":-") : NULL;
	const char *end = middle ? strchr(middle, '}') : NULL, *value;
	AUTO_FREE char *name = NULL, *fallback = NULL;

	if (!end)
		return xstrdup(text);
	name = xstrndup(start + 2, middle - start - 2);
	fallback = xstrndup(middle + 2, end - middle - 2);
	value = variable(source, name);
	if (!value || (characters && value[strspn(value, characters)]))
		value = fallback;
	return format("%.*s%s%s", (int)(start - text), text, value, end + 1);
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
		AUTO_FREE char *text = expand(source, *pattern, NULL);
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

	if ((!provider->credentials.len && !provider->credential_files.len) ||
	    has_any(source, &provider->keys) || has_any(source, &provider->credentials))
		return;
	find_credential_files(source, provider, &files);
	list_each (path, &files)
		if (is_shown(provision->workspace->settings, *path))
			return;
	fix = granting_line(provider, &files);
	if (fix)
		missing_add(provision, fix, "%s lacks your credentials for %s",
			    provision->profile->name, quote(provider->name));
	else
		missing_add(provision, NULL, "%s has no credentials for %s: there is no %s",
			    provision->profile->name, quote(provider->name),
			    quote(files.len ? files.at[0] : "variable with them"));
}

static void add_provider(const struct source *source, const struct provider *provider,
			 struct profile *profile)
{
	strings_extend(&profile->env, &provider->env);
	strings_extend(&profile->env, &provider->keys);
	list_each (host, &provider->hosts)
		strings_adopt(&profile->hosts, expand(source, *host, HOST_CHARACTERS));
	list_each (url, &provider->urls)
		strings_adopt(&profile->urls, expand(source, *url, HOST_CHARACTERS));
	check_credentials(source, provider);
	profile->needs_no_login = true;
}

static void find_urls(const struct source *source, struct strings *urls)
{
	const struct profile *profile = source->profile;

	find_strings(source, &profile->own_settings.urls, urls);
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

static bool is_open(const struct provision *provision, uint16_t port)
{
	const struct settings *settings = provision->workspace->settings;
	AUTO(strings) allowed = { 0 };

	list_each (given, &settings->host_ports)
		if (*given == port)
			return true;
	profile_urls(provision->profile, settings, &allowed);
	strings_extend(&allowed, &settings->allow_hosts);
	list_each (text, &allowed)
		if (local_port(*text) == port)
			return true;
	return settings->net == NET_HOST;
}

/* Anyone may have written the project's settings, so they open no port of this machine. */
static void check_project(const struct provision *provision, const char *name)
{
	AUTO_FREE char *dir = path_join(provision->workspace->root, name);
	AUTO(source) source = source_open(provision, provision->profile, dir);
	AUTO(strings) urls = { 0 };

	find_urls(&source, &urls);
	list_each (url, &urls) {
		uint16_t port = local_port(*url);
		AUTO_FREE char *fix = format("host-port = %u", port);

		if (port && !is_open(provision, port))
			missing_add(
				provision, fix,
				"the provider that the project's %s names, on port %u, is out of reach",
				quote(name), port);
	}
}

/* A directory in the project is not the user's own, even if the agent keeps its state there. */
static const char *users_directory(const struct provision *provision, const struct profile *profile)
{
	const char *dir = profile->state.path;

	return dir && !path_within(dir, provision->workspace->root) ? dir : NULL;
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
	source = source_open(provision, profile, users_directory(provision, profile));
	find_urls(&source, &profile->urls);
	find_strings(&source, &own->key_names, &names);
	list_each (name, &names)
		if (!(*name)[strspn(*name, VARIABLE_CHARACTERS)] &&
		    !strings_contain(&profile->keys, *name))
			strings_add(&profile->named_keys, *name);
	strings_extend(&profile->keys, &profile->named_keys);
	find_strings(&source, &own->keys, &keys);
	profile->needs_no_login = keys.len || has_any(&source, &profile->keys);
	list_each (provider, &profile->providers)
		if (is_chosen(&source, provider))
			add_provider(&source, provider, profile);
	if (own->in_project)
		check_project(provision, own->in_project);
}

static void find_members(const struct source *source, const struct strings *members, json_t *found)
{
	list_each (member, members)
		find_member(source, *member, found);
}

static void add_key_variables(const struct profile *profile, struct strings *names)
{
	strings_extend(names, &profile->keys);
	list_each (provider, &profile->providers)
		strings_extend(names, &provider->keys);
	strings_sort(names);
}

void provider_key_variables(const struct provision *provision, struct strings *names)
{
	AUTO(strings) all = { 0 };

	add_key_variables(provision->profile, &all);
	list_each (name, &all)
		if (strings_contain(&provision->profile->keys, *name) ||
		    strings_contain(&provision->profile->env, *name))
			strings_add(names, *name);
}

/* Adds the members that are keys by their name, which must be one of `names` unless that is NULL.
 */
static void add_stored(const struct source *source, const struct strings *members,
		       const struct strings *names, struct stored_keys *keys)
{
	list_each (member, members) {
		AUTO_FREE char *file = member_file(*member);
		json_auto_t *found = json_object();
		const char *steps;
		json_t *value;

		find_member(source, *member, found);
		json_object_foreach(found, steps, value)
		{
			const char *name = last_step(steps);

			if (names ? strings_contain(names, name) : is_secret_name(name))
				stored_keys_add(keys, file, steps, name, json_string_value(value));
		}
	}
}

void provider_find_stored(const struct provision *provision, const struct profile *profile,
			  struct stored_keys *keys)
{
	AUTO(source) source = source_open(provision, profile, users_directory(provision, profile));
	AUTO(strings) names = { 0 };

	add_key_variables(profile, &names);
	find_strings(&source, &profile->own_settings.key_names, &names);
	add_stored(&source, &profile->own_settings.env, &names, keys);
	add_stored(&source, &profile->own_settings.secrets, NULL, keys);
}

/* A malformed URL is left for the agent to report. */
static void add_url(struct scope *scope, const char *url)
{
	bool plain = matches_any(url, "http://* ws://*");
	AUTO_FREE char *server = NULL, *text = NULL;
	struct rule rule;

	if (rule_parse(url, &rule) || !rule.port)
		return;
	server = rule_show(&rule);
	text = format("%s%s", plain ? "http://" : "", server);
	scope_add(scope, text);
}

/* Whether a member is in the table that has the URL, as Codex's settings of one provider are. */
static bool is_beside(const char *steps, const char *url_steps)
{
	size_t table = last_step(url_steps) - url_steps;

	return table && strncmp(steps, url_steps, table) == 0;
}

/* Moves the URLs that have a key of their own out of `urls`, and into the scope if it is this key.
 */
static void claim_urls(json_t *urls, json_t *owners, const char *name, const char *steps,
		       struct kept_key *key)
{
	const char *url_steps, *owner_steps;
	json_t *url, *owner;
	void *next;

	json_object_foreach_safe(urls, next, url_steps, url)
	{
		bool is_claimed = false;

		json_object_foreach(owners, owner_steps, owner)
		{
			if (!is_beside(owner_steps, url_steps))
				continue;
			is_claimed = true;
			if (!streq(json_string_value(owner) ?: "", name) &&
			    !streq(owner_steps, steps ?: ""))
				continue;
			add_url(&key->scope, json_string_value(url) ?: "");
			free(key->header);
			key->header = xstrdup(last_step(owner_steps));
		}
		if (is_claimed)
			json_object_del(urls, url_steps);
	}
}

static int add_rules(struct scope *scope, const struct strings *rules,
		     const struct profile *profile, struct error *err)
{
	list_each (rule, rules) {
		const char *problem = scope_add(scope, *rule);

		if (problem && rules == &profile->key_hosts)
			return refuse(err, EINVAL, "profile '%s': key-host: cannot use '%s': %s",
				      profile->name, quote(*rule), problem);
	}
	return 0;
}

static void add_providers_hosts(const struct source *source, const char *name, struct scope *scope)
{
	list_each (provider, &source->profile->providers) {
		if (!strings_contain(&provider->keys, name) || !is_chosen(source, provider))
			continue;
		list_each (host, &provider->hosts) {
			AUTO_FREE char *expanded = expand(source, *host, HOST_CHARACTERS);

			scope_add(scope, expanded);
		}
	}
}

int provider_scope(const struct provision *provision, const char *name, const char *steps,
		   struct kept_key *key, struct error *err)
{
	const struct profile *profile = provision->profile;
	const struct own_settings *own = &profile->own_settings;
	AUTO(source) source = source_open(provision, profile, users_directory(provision, profile));
	json_auto_t *urls = json_object(), *owners = json_object();
	const char *url_steps;
	json_t *url;

	find_members(&source, &own->urls, urls);
	find_members(&source, &own->key_names, owners);
	find_members(&source, &own->secrets, owners);
	claim_urls(urls, owners, name, steps, key);
	if (key->scope.len && (strings_contain(&profile->named_keys, name) ||
			       !strings_contain(&profile->keys, name))) {
		list_each (rule, &profile->key_hosts)
			if (**rule == '!')
				scope_add(&key->scope, *rule);
		return 0;
	}
	json_object_foreach(urls, url_steps, url)
		add_url(&key->scope, json_string_value(url) ?: "");
	list_each (url_variable, &profile->url_variables)
		add_url(&key->scope, variable(&source, *url_variable) ?: getenv(*url_variable) ?: "");
	add_providers_hosts(&source, name, &key->scope);
	return add_rules(&key->scope,
			 profile->key_hosts.len ? &profile->key_hosts : &profile->hosts, profile,
			 err);
}
