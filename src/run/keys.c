#include "session/run/keys.h"

#include "run/certificates.h"
#include "run/provision/confs.h"
#include "run/provision/key-files.h"
#include "run/provision/parts.h"
#include "run/provision/provider-keys.h"
#include "session/config/secret.h"
#include "session/util/environment.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>

static void add_if_secret(const char *assignment, struct strings *values)
{
	AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
	const char *value = skip_prefix(assignment + strlen(name), "=") ?: "";

	if (strlen(value) >= SECRET_MIN && *value != '/' && is_secret_name(name))
		strings_add(values, value);
}

/* Any long word of a command may be the key that it prints. */
static void add_words(const char *command, struct strings *values)
{
	for (size_t len; *command; command += len ?: 1) {
		len = strcspn(command, " \t\"'`=;|&<>()");
		if (len >= SECRET_MIN && *command != '/' && *command != '~')
			strings_adopt(values, xstrndup(command, len));
	}
}

struct strings keys_in_memory(const struct settings *settings)
{
	struct strings values = { 0 };

	for (; settings; settings = settings->other_projects) {
		list_each (assignment, &settings->assignments) {
			if (streq(assignment->key, "env"))
				add_if_secret(assignment->value, &values);
			else if (!assignment->ignored)
				add_words(assignment_private_part(assignment) ?: "", &values);
		}
	}
	for (char **variable = environ; host_environment_was_copied() && *variable; variable++)
		add_if_secret(*variable, &values);
	return values;
}

static int add_token(struct kept_keys *keys, const struct provision *provision,
		     const struct token *token, struct error *err)
{
	const struct settings *settings = provision->workspace->settings;
	AUTO(kept_key)
	key = { .name = xstrdup(token->name),
		.placeholder = format(PLACEHOLDER_PREFIX "%s", token->name),
		.automatic = true };

	list_each (rule, &token->rules) {
		const char *problem = scope_add(&key.scope, *rule);

		if (problem)
			return refuse(err, EINVAL, "%s: token: cannot use '%s': %s",
				      quote(settings_list_origin(settings, "token",
								 token - settings->tokens.at)),
				      quote(*rule), problem);
	}
	if (token_is_available(settings, token))
		*list_push(keys) = take(&key);
	return 0;
}

/* Whether the command will have a key in that variable, which is one of the profile's. */
static bool has_variable(const struct provision *provision, const struct profile *profile,
			 const char *name)
{
	const struct settings *settings = provision->workspace->settings;
	const char *value =
		variable_given(&settings->env, name) ?: variable_given(&profile->env, name);
	bool is_set = strlen(value ?: getenv(name) ?: "") >= KEY_MIN;

	if (profile != provision->profile)
		return is_set && names_variable(&settings->env, name);
	return is_set || variable_given(&settings->env_files, name) ||
	       variable_given(&settings->env_commands, name);
}

static bool is_kept(const struct kept_keys *keys, const char *name)
{
	list_each (key, keys)
		if (streq(key->name, name))
			return true;
	return false;
}

static int add_variables(struct kept_keys *keys, const struct provision *provision,
			 const struct profile *profile, const struct strings *names,
			 struct error *err)
{
	list_each (name, names) {
		struct kept_key *key;
		int r;

		if (tokens_find(&provision->workspace->settings->tokens, *name) ||
		    is_kept(keys, *name) || !has_variable(provision, profile, *name))
			continue;
		key = list_push(keys);
		key->name = xstrdup(*name);
		key->placeholder = format(PLACEHOLDER_PREFIX "%s", *name);
		r = provider_scope(provision, profile, *name, NULL, key, err);
		if (r < 0)
			return r;
	}
	return 0;
}

/*
 * The setting 'env' gives a key to every command, such as the shell of an 'exec' or a test, whose
 * environment the agent can read. So the keys of all profiles count, the command's own first.
 */
static int add_all_variables(struct kept_keys *keys, const struct provision *provision,
			     struct error *err)
{
	AUTO(strings) own = { 0 };
	int r;

	if (provision->profile)
		provider_key_variables(provision->profile, &own);
	r = add_variables(keys, provision, provision->profile, &own, err);
	if (r < 0)
		return r;
	list_each (profile, &provision->profiles) {
		r = add_variables(keys, provision, profile, &profile->keys, err);
		if (r < 0)
			return r;
	}
	return 0;
}

static int add_profile_keys(struct run_keys *keys, const struct provision *provision,
			    struct error *err)
{
	AUTO(stored_keys) stored = { 0 };
	int r = add_all_variables(&keys->kept, provision, err);

	keys->variables = keys->kept.len;
	if (r < 0 || !provision->profile)
		return r;
	provider_find_stored(provision, provision->profile, &stored);
	stored_keys_find_login(provision, &stored);
	list_each (found, &stored) {
		struct kept_key *key = list_push(&keys->kept);

		key->name = xstrdup(found->name);
		key->placeholder = xstrdup(found->placeholder);
		key->value = xstrdup(found->value);
		r = provider_scope(provision, provision->profile, found->name, found->steps, key,
				   err);
		if (r < 0)
			return r;
	}
	return 0;
}

static int open_keeper(struct run_keys *keys, const struct provision *provision,
		       const struct session *session, const struct trust_files *files,
		       struct error *err)
{
	int r;

	certificates_find_roots(provision, &keys->trusted);
	r = keeper_open(session->dir, &keys->trusted, files, err);
	if (r < 0)
		return r;
	keys->keeper = r;
	return 0;
}

/*
 * A lease fails those who open a file with O_NONBLOCK, as tar and grep do. An agent in a new
 * sandbox is still loading when it ends, but any other command may be such a program.
 */
static bool starts_agent(const struct provision *provision)
{
	return provision->profile && profile_is_for(provision->profile, provision->command->at[0]);
}

int keys_begin(struct run_keys *keys, const struct provision *provision,
	       const struct session *session, struct error *err)
{
	const struct settings *settings = provision->workspace->settings;
	int r;

	list_each (token, &settings->tokens) {
		r = add_token(&keys->kept, provision, token, err);
		if (r < 0)
			return r;
	}
	keys->variables = keys->kept.len;
	r = keys_stay_outside(settings) ? add_profile_keys(keys, provision, err) : 0;
	if (r < 0 || settings->net == NET_NONE || !keys->kept.len)
		return r;
	keys->needs_keeper = true;
	list_each (key, &keys->kept)
		list_each (rule, &key->scope)
			keys->needs_ca = keys->needs_ca || (!rule->plain && !rule->deny);
	/* A command that will wait for the CA gives the keeper a head start. */
	if (starts_agent(provision))
		return 0;
	return open_keeper(keys, provision, session, &(struct trust_files)TRUST_FILES_INIT, err);
}

int keys_add_mounts(struct run_keys *keys, const struct session *session, struct mounts *mounts,
		    struct error *err)
{
	/* A run that was killed has left its own. */
	certificates_remove(session);
	keys->has_mounts = keys->needs_ca;
	return keys->needs_ca ? certificates_add_mounts(session, mounts, err) : 0;
}

static int fetch_token(const struct provision *provision, const struct token *token,
		       struct strings *env, struct error *err)
{
	const struct settings *settings = provision->workspace->settings;
	int r;

	if (!token->file && !token->command) {
		env_set(env, token->name, getenv(token->name) ?: "");
		return 0;
	}
	r = env_fetch(provision, env, token->name, token->file, token->command, err);
	if (r < 0)
		return wrap(
			err, "%s: cannot get %s",
			quote(settings_list_origin(settings, "token", token - settings->tokens.at)),
			token->name);
	return 0;
}

static bool fits_in_header(const char *value)
{
	for (; *value; value++)
		if (iscntrl((unsigned char)*value))
			return false;
	return true;
}

/* Clients trim a key before they send it, and a key from a file often ends in a line break. */
static void trim(char *value)
{
	size_t start = strspn(value, " \t\r\n"), len = strlen(value + start);

	while (len && isspace((unsigned char)value[start + len - 1]))
		len--;
	memmove(value, value + start, len);
	value[len] = '\0';
}

static int read_values(struct run_keys *keys, const struct provision *provision,
		       struct strings *env, struct error *err)
{
	for (size_t i = 0; i < keys->variables; i++) {
		struct kept_key *key = &keys->kept.at[i];
		const struct token *token =
			tokens_find(&provision->workspace->settings->tokens, key->name);
		const char *value;

		if (token && fetch_token(provision, token, env, err) < 0)
			return error_result(err);
		value = variable_given(env, key->name) ?: "";
		if (token || strlen(value) >= KEY_MIN)
			key->value = xstrdup(value);
	}
	return 0;
}

static int check_values(const struct kept_keys *keys, struct error *err)
{
	list_each (key, keys) {
		if (!key->value)
			continue;
		trim(key->value);
		if (!*key->value || !fits_in_header(key->value))
			return refuse(err, EINVAL,
				      "%s is no key: it is blank, or has a control character",
				      quote(key->name));
		if (!key->scope.len)
			say("%s cannot be used: its profile has no 'key-host' to send it to",
			    quote(key->name));
	}
	return 0;
}

/* Another variable may hold the same key, such as one for an MCP server. */
static void replace_copies(const struct kept_key *key, struct strings *env)
{
	list_each (variable, env) {
		const char *value = strchr(*variable, '=');
		const char *found =
			strlen(key->value) >= SECRET_MIN ? strstr(value, key->value) : NULL;
		AUTO_FREE char *old = found ? *variable : NULL;

		if (found)
			*variable = format("%.*s%s%s", (int)(found - old), old, key->placeholder,
					   found + strlen(key->value));
	}
}

static int hand_over(struct run_keys *keys, const struct provision *provision,
		     const struct session *session, struct trust_files *files, struct error *err)
{
	int r;

	if (keys->keeper < 0) {
		if (keys->has_mounts)
			trust_files_lease(files);
		r = open_keeper(keys, provision, session, files, err);
		if (r < 0)
			return r;
	}
	r = keeper_grant(keys->keeper, session->dir, &keys->kept, &keys->trusted, err);
	keys->granted = r >= 0;
	return r;
}

int keys_withhold(struct run_keys *keys, const struct provision *provision,
		  const struct session *session, struct strings *env, struct error *err)
{
	/* A guest without keys may still connect to the hosts of the sandbox's. */
	bool has_ca = keys->needs_ca || certificates_are_mounted(session);
	AUTO(certificates) certificates = { .files = TRUST_FILES_INIT };
	int r;

	r = read_values(keys, provision, env, err);
	if (r < 0)
		return r;
	r = check_values(&keys->kept, err);
	if (r < 0)
		return r;
	r = has_ca ? certificates_open(&certificates, session, err) : 0;
	if (r < 0)
		return r;
	r = keys->needs_keeper ? hand_over(keys, provision, session, &certificates.files, err) : 0;
	if (r < 0)
		return r;
	for (size_t i = 0; i < keys->variables; i++)
		if (keys->kept.at[i].value)
			env_set(env, keys->kept.at[i].name, keys->kept.at[i].placeholder);
	list_each (key, &keys->kept)
		if (key->value)
			replace_copies(key, env);
	return has_ca ? certificates_install(&certificates, provision, &keys->trusted, env, err)
		      : 0;
}

void keys_end(struct run_keys *keys, const struct session *session, bool joined)
{
	AUTO(error) err = { 0 };

	/* A guest may outlive the sandbox that it joined, and so its keeper. */
	if (keys->granted && !joined && keeper_check(keys->keeper, &err) < 0)
		say_error(&err);
	if (keys->has_mounts)
		certificates_remove(session);
	close_fd(&keys->keeper);
	kept_keys_release(&keys->kept);
	buffer_release(&keys->trusted);
}
