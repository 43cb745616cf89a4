/*
 * The user's MCP servers, and their secrets.
 *
 * The agent can read whatever a server is given, so a server gets a secret only if the setting
 * 'mcp' names that server. In a session's copy of ~/.claude.json each secret becomes a variable,
 * such as "${MCP_GITHUB_ENV_TOKEN:-}", which the agent expands. So no secret is stored with the
 * session, and each run decides anew.
 */
#include "run/provision/parts.h"

#include "run/provision/provider.h"
#include "session/config/members.h"
#include "session/config/secret.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>

#define SERVERS "mcpServers"
#define VARIABLE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Where Codex's settings name the variables that a server gets. */
static const char *const variable_keys[] = { "env_vars", "bearer_token_env_var",
					     "env_http_headers" };
/* Of Codex and of Gemini, in their state directories. */
static const char *const settings_files[] = { "config.toml", "settings.json" };

/* Servers take such options from their environment. */
static const char plain_variables[] = "*LOG_LEVEL *_URL *_HOST *_PORT *TRANSPORT *_MODE";

static bool has_login(const char *value)
{
	AUTO(buffer) rest = { 0 };

	return add_without_logins(value, &rest);
}

/* A reference such as "Bearer ${TOKEN}" holds no secret itself. */
static bool is_secret(const char *name, const char *value)
{
	AUTO(buffer) plain = { 0 };
	const char *key = strrchr(name, '.') ?: name;

	for (const char *at = value; *at; at++) {
		at = skip_prefix(at, "Bearer ${") ? strchr(at, '$') : at;
		buffer_add(&plain, at, 1);
		if (skip_prefix(at, "${") && at[2 + strspn(at + 2, VARIABLE)] == '}')
			at = strchr(at, '}');
	}
	value = buffer_text(&plain);
	if (has_login(value))
		return true;
	if (matches_any(key, plain_variables) && !is_secret_name(key))
		return mentions_secret(value);
	return !is_harmless(SETTING_AGENT, name, value);
}

/*
 * Returns a copy of `value` with a variable in place of each secret, and adds those variables to
 * `secrets`. `place` is the path to the value, and `name` is what tells whether it is a secret.
 */
static json_t *withhold(json_t *value, const char *place, const char *name, struct strings *secrets)
{
	json_t *copy = json_copy(value), *member;
	AUTO_FREE char *variable = NULL;
	const char *key, *before = "";
	size_t i;

	json_object_foreach(value, key, member)
	{
		AUTO_FREE char *below = format("%s.%s", place, key);

		json_object_set_new(copy, key, withhold(member, below, below, secrets));
	}
	/* Among a command's arguments, an option names the word after it. */
	json_array_foreach(value, i, member)
	{
		AUTO_FREE char *below = format("%s.%zu", place, i);

		json_array_set_new(
			copy, i, withhold(member, below, *before == '-' ? before : name, secrets));
		before = json_string_value(member) ?: "";
	}
	if (!json_is_string(value) || !is_secret(name, json_string_value(value)))
		return copy;
	variable = format("MCP_%s", place);
	for (char *at = variable; *at; at++)
		*at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
	strings_adopt(secrets, format("%s=%s", variable, json_string_value(value)));
	json_decref(copy);
	return json_sprintf("${%s:-}", variable);
}

static json_t *object_at(json_t *parent, const char *key)
{
	if (!json_is_object(json_object_get(parent, key)))
		json_object_set_new(parent, key, json_object());
	return json_object_get(parent, key);
}

/* A server that the profile's 'copy' has put there already stays whole. */
static void copy_servers(json_t *from, json_t *to)
{
	AUTO(strings) secrets = { 0 };
	const char *name;
	json_t *server;

	json_object_foreach(json_object_get(from, SERVERS), name, server)
	{
		if (!json_object_get(object_at(to, SERVERS), name))
			json_object_set_new(object_at(to, SERVERS), name,
					    withhold(server, name, name, &secrets));
	}
}

void mcp_copy_servers(json_t *whole, json_t *copy, const char *root)
{
	const char *path;
	json_t *project;

	copy_servers(whole, copy);
	json_object_foreach(json_object_get(whole, "projects"), path, project)
	{
		json_t *disabled = json_object_get(project, "disabledMcpServers");

		if (!path_within(path, root))
			continue;
		if (json_object_size(json_object_get(project, SERVERS)))
			copy_servers(project, object_at(object_at(copy, "projects"), path));
		if (json_array_size(disabled))
			json_object_set(object_at(object_at(copy, "projects"), path),
					"disabledMcpServers", disabled);
	}
}

/* All the servers of a JSON file, where the project's entry overrides the user's. */
static json_t *servers_in(json_t *file, const char *root)
{
	json_t *servers = json_object(), *project;
	const char *path;

	json_object_update(servers,
			   json_object_get(file, SERVERS) ?: json_object_get(file, "mcp_servers"));
	json_object_foreach(json_object_get(file, "projects"), path, project)
	{
		if (path_within(path, root))
			json_object_update(servers, json_object_get(project, SERVERS));
	}
	return servers;
}

json_t *mcp_servers(const struct provision *provision, const struct session *session,
		    const struct profile *profile)
{
	const char *root = provision->workspace->root;
	json_auto_t *file = NULL;

	if (profile->file.path) {
		if (file_type(profile->file.path) && !passes_project(provision, profile->file.path))
			file = agent_file_copy(session, profile);
		return servers_in(file, root);
	}
	for (size_t i = 0; profile->state.path && !file && i < ARRAY_SIZE(settings_files); i++) {
		AUTO_FREE char *path = path_join(profile->state.path, settings_files[i]);

		if (is_users_own(provision, path))
			file = document_load(profile->state.path, settings_files[i]);
	}
	return servers_in(file, root);
}

static void add_strings(json_t *value, struct strings *strings)
{
	const char *key;
	json_t *member;
	size_t i;

	if (json_is_string(value))
		strings_add(strings, json_string_value(value));
	json_array_foreach(value, i, member) add_strings(member, strings);
	json_object_foreach(value, key, member) add_strings(member, strings);
}

void mcp_server_values(json_t *server, const char *key, struct strings *values)
{
	add_strings(json_object_get(server, key), values);
}

static void list_variables(json_t *server, struct strings *names)
{
	AUTO(strings) values = { 0 };

	add_strings(server, &values);
	list_each (value, &values) {
		for (const char *at = *value; (at = strchr(at, '$'));) {
			at += 1 + (at[1] == '{');
			strings_adopt(names, xstrndup(at, strspn(at, VARIABLE)));
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(variable_keys); i++)
		mcp_server_values(server, variable_keys[i], names);
	strings_sort(names);
}

/* The values of the variables that withhold() has put into a server's settings. */
static void read_secrets(const struct provision *provision, const char *name,
			 struct strings *secrets)
{
	const char *path = provision->profile->file.path;
	json_auto_t *file = path ? json_load_file(path, JSON_ALLOW_NUL, NULL) : NULL;
	json_auto_t *servers = servers_in(file, provision->workspace->root);

	json_decref(withhold(json_object_get(servers, name), name, name, secrets));
}

static bool is_given(const struct settings *settings, const struct strings *env, const char *name)
{
	return variable_given(env, name) || variable_given(&settings->env_files, name) ||
	       variable_given(&settings->env_commands, name);
}

static void mention_secrets(const struct provision *provision, const char *name)
{
	const struct strings *command = provision->command;
	AUTO(buffer) fix = { 0 };

	buffer_add_text(&fix, "session run --mcp ");
	buffer_add_shell_word(&fix, name);
	if (provision->workspace->settings->profile) {
		buffer_add_text(&fix, " --profile ");
		buffer_add_shell_word(&fix, provision->profile->name);
	}
	if (command->len) {
		buffer_add_text(&fix, " ");
		buffer_add_shell_word(&fix, command->at[0]);
	}
	missing_add(provision, fix.data, "the MCP server '%s' lacks its secrets", quote(name));
}

/* A server on the host runs outside the sandbox, and could change the real project for the agent.
 */
static void mention_port(const struct provision *provision, const char *name, json_t *server)
{
	const struct settings *settings = provision->workspace->settings;
	const char *url = json_string_value(json_object_get(server, "url")
						    ?: json_object_get(server, "httpUrl"));
	uint16_t port = url ? closed_local_port(provision, url) : 0;
	AUTO_FREE char *fix = format("host-port = %u", port);

	if (!port || settings->net == NET_NONE)
		return;
	missing_add(provision, fix, "the MCP server '%s' runs on the host, outside the sandbox",
		    quote(name));
}

/* A variable that the host lacks too is not missing, and one that is harmless needs no grant. */
static void provide(const struct provision *provision, const char *name, json_t *server,
		    struct strings *env)
{
	const struct settings *settings = provision->workspace->settings;
	bool is_granted = strings_contain(&settings->mcp, name);
	AUTO_FREE char *text = json_dumps(server, JSON_ENCODE_ANY);
	AUTO(strings) variables = { 0 }, secrets = { 0 };

	list_variables(server, &variables);
	if (is_granted)
		read_secrets(provision, name, &secrets);
	list_each (variable, &variables) {
		AUTO_FREE char *reference = format("${%s:-}", *variable);
		bool is_withheld = skip_prefix(*variable, "MCP_") && strstr(text, reference);
		const char *value = variable_given(&secrets, *variable) ?: getenv(*variable);

		if (is_given(settings, env, *variable) || (!value && !is_withheld))
			continue;
		if (value && (is_granted || (is_harmless(SETTING_VARIABLE, *variable, value) &&
					     !has_login(value))))
			strings_adopt(env, format("%s=%s", *variable, value));
		else if (!is_granted)
			mention_secrets(provision, name);
	}
}

void mcp_add_environment(const struct provision *provision, const struct session *session,
			 struct strings *env)
{
	const struct settings *settings = provision->workspace->settings;
	json_auto_t *servers = NULL;
	const char *name;
	json_t *server;

	if (!provision->profile)
		return;
	servers = mcp_servers(provision, session, provision->profile);
	json_object_foreach(servers, name, server)
	{
		if (json_is_false(json_object_get(server, "enabled")))
			continue;
		provide(provision, name, server, env);
		mention_port(provision, name, server);
	}
	list_each (given, &settings->mcp)
		if (!json_object_get(servers, *given) &&
		    streq(settings_origin(settings, "mcp", *given), FROM_FLAG))
			say("--mcp: your settings for %s have no server '%s'",
			    provision->profile->name, quote(*given));
}
