#include "run/provision/provider-keys.h"

#include "run/provision/settings-source.h"
#include "session/config/secret.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static void find_members(const struct source *source, const struct strings *members, json_t *found)
{
	list_each (member, members)
		source_find(source, *member, found);
}

static void add_key_variables(const struct profile *profile, struct strings *names)
{
	strings_extend(names, &profile->keys);
	list_each (provider, &profile->providers)
		strings_extend(names, &provider->keys);
	strings_sort(names);
}

void provider_key_variables(const struct profile *profile, struct strings *names)
{
	AUTO(strings) all = { 0 };

	add_key_variables(profile, &all);
	list_each (name, &all)
		if (strings_contain(&profile->keys, *name) || strings_contain(&profile->env, *name))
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

		source_find(source, *member, found);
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
	AUTO(source) source = source_open_users(provision, profile);
	AUTO(strings) names = { 0 };

	add_key_variables(profile, &names);
	source_find_strings(&source, &profile->own_settings.key_names, &names);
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
		if (!strings_contain(&provider->keys, name) || !source_chooses(source, provider))
			continue;
		list_each (host, &provider->hosts) {
			AUTO_FREE char *expanded = source_expand(source, *host, HOST_CHARACTERS);

			scope_add(scope, expanded);
		}
	}
}

int provider_scope(const struct provision *provision, const struct profile *profile,
		   const char *name, const char *steps, struct kept_key *key, struct error *err)
{
	const struct own_settings *own = &profile->own_settings;
	AUTO(source) source = source_open_users(provision, profile);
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
		add_url(&key->scope, source_variable(&source, *url_variable) ?: getenv(*url_variable) ?: "");
	add_providers_hosts(&source, name, &key->scope);
	return add_rules(&key->scope,
			 profile->key_hosts.len ? &profile->key_hosts : &profile->hosts, profile,
			 err);
}
