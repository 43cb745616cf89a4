/*
 * The user's settings that can name a file for a session to see, each handed to the resolver. They
 * are read on the host, and never from a session's copy, which the agent can change.
 */
#include "run/provision/parts.h"

#include "session/config/gitconfig.h"
#include "session/config/keys.h"
#include "session/config/secret.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define SETTINGS_LIMIT ((size_t)1 << 20)
#define MAX_INCLUDE_DEPTH 3

/* In an agent's state. */
static const char settings_files[] = "settings*.json hooks.json config.toml "
				     "plugins/known_marketplaces.json extensions/*-install.json";
/* In an agent's settings, keys that end so have a command, or the directory of a plugin. */
static const char *const agent_keys[] = {
	"command", "Command", "args", "notify", "path", "source"
};
/* Of npm, pip, Cargo and Yarn. */
static const char *const certificate_keys[] = { "cafile", "cert", "cainfo", "CaFilePath" };
/* Every sandbox has these. */
static const char system_certificates[] =
	"/etc/ssl/certs /etc/ssl/certs/* /etc/pki/tls/certs /etc/pki/tls/certs/*";
static const char *const certificate_variables[] = {
	"SSL_CERT_FILE",  "SSL_CERT_DIR",   "NODE_EXTRA_CA_CERTS",  "REQUESTS_CA_BUNDLE",
	"CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "CODEX_CA_CERTIFICATE",
};

struct search {
	const struct provision *provision;
	struct references references;
	struct strings *certificates; /* if set, only these are looked for */
};

static bool may_show(const void *provision, const char *path)
{
	return may_be_shown(provision, path);
}

static bool may_import(const void *provision, const char *file, const char *path)
{
	return may_be_imported(provision, file, path);
}

static void add_agent_settings(struct search *search, const char *path)
{
	struct references *references = &search->references;
	AUTO_FREE char *reason = reason_for(references->root, path);
	AUTO(buffer) text = { 0 };

	if (read_file(AT_FDCWD, path, SETTINGS_LIMIT, &text) < 0)
		return;
	if (!is_users_own(search->provision, path)) {
		if (strstr(buffer_text(&text), "command"))
			missing_add(
				search->provision, NULL,
				"what '%s' runs may be hidden, since agents can change that file",
				quote(path));
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(agent_keys); i++)
		references_add_values(references, buffer_text(&text), agent_keys[i],
				      references->root, reason);
	references_add_named_instructions(references, buffer_text(&text), reason);
}

/* An extension that someone else wrote is no file of the user's, but the record of its source is.
 */
static void add_state(struct search *search, const struct agent *agent, const char *below)
{
	AUTO_FREE char *dir = path_join(agent->profile->state.path, below);
	AUTO(strings) names = { 0 };

	list_directory(dir, &names);
	list_each (name, &names) {
		AUTO_FREE char *entry = path_join(below, *name), *path = path_join(dir, *name);

		if (matches_any(entry, "rules plugins extensions") ||
		    (streq(below, "extensions") && file_type(path) == S_IFDIR))
			add_state(search, agent, entry);
		else if (has_suffix(*name, ".md") && !skip_prefix(below, "extensions"))
			references_add_instructions(&search->references, path, STEERS_AGENT);
		else if (matches_any(entry, settings_files))
			add_agent_settings(search, path);
	}
}

static void add_servers(struct search *search, json_t *servers)
{
	struct references *references = &search->references;
	const char *name;
	json_t *server;

	json_object_foreach(servers, name, server)
	{
		AUTO_FREE char *reason = format("the MCP server '%s' needs it", quote(name));
		AUTO_FREE char *text = json_dumps(server, JSON_ENCODE_ANY);
		AUTO(strings) dirs = { 0 };
		const char *cwd;

		paths_of_key(text, "cwd", &dirs);
		cwd = dirs.len ? dirs.at[0] : references->root;
		references_add_path(references, REFERENCE_MODULES, cwd, reason);
		references_add_values(references, text, "command", cwd, reason);
		references_add_values(references, text, "args", cwd, reason);
	}
}

/* Whether the path is shown, or is a package whose code is. */
static bool is_provided(const struct visibility *visibility, const struct references *references,
			const char *path)
{
	AUTO_FREE char *inside = sandbox_path(visibility, path);

	list_each (reference, references)
		if (streq(reference->path, path))
			return true;
	return visibility_has(visibility, inside);
}

/* A server's data, such as the directory that it serves, is for the user to show. */
static void mention_hidden_data(const struct visibility *visibility,
				const struct references *references, json_t *servers)
{
	const char *name;
	json_t *server;

	json_object_foreach(servers, name, server)
	{
		AUTO_FREE char *why = format("the MCP server '%s' names it", quote(name));
		AUTO(strings) values = { 0 };

		mcp_server_values(server, "args", &values);
		mcp_server_values(server, "env", &values);
		list_each (value, &values)
			if (path_within(*value, home_directory()) && file_type(*value) &&
			    !too_broad(visibility->provision, *value) &&
			    !is_provided(visibility, references, *value))
				missing_add_path(visibility->provision, *value, why);
	}
}

/* Its skills are often symlinks into a repository of dotfiles. */
static void add_shared_skills(struct search *search)
{
	static const char reason[] = "all agents read it";
	AUTO_FREE char *top = path_join(search->provision->home, ".agents");
	AUTO_FREE char *skills = path_join(top, "skills");
	AUTO(strings) names = { 0 };

	references_add_path(&search->references, REFERENCE_DIRECTORY, top, reason);
	references_add_path(&search->references, REFERENCE_DIRECTORY, skills, reason);
	list_directory(skills, &names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(skills, *name);

		references_add_path(&search->references, REFERENCE_DIRECTORY, path, reason);
	}
}

static void add_certificate(struct search *search, const char *path, const char *reason)
{
	if (search->certificates)
		strings_add(search->certificates, path);
	else if (!path_is_system(path) && !matches_any(path, system_certificates))
		references_add_path(&search->references, REFERENCE_FILE, path, reason);
}

/* Keys often lie beside certificates, so a directory is never shown whole. */
static void add_certificates(struct search *search, const char *path, const char *reason)
{
	AUTO(strings) names = { 0 };

	if (!is_users_own(search->provision, path))
		return;
	if (file_type(path) == S_IFREG)
		add_certificate(search, path, reason);
	if (matches_any(path, system_certificates))
		return;
	list_directory(path, &names);
	list_each (name, &names) {
		AUTO_FREE char *entry = path_join(path, *name);

		if (has_certificate(entry))
			add_certificate(search, entry, reason);
	}
}

static void add_certificate_variable(struct search *search, const char *name)
{
	AUTO_FREE char *reason = format("%s names it", name);
	AUTO(strings) paths = { 0 };

	split_search_path(getenv(name) ?: "", &paths);
	list_each (path, &paths)
		if (**path == '/')
			add_certificates(search, *path, reason);
}

static void add_git_config(struct search *search, const char *path, int depth)
{
	struct references *references = &search->references;
	AUTO_FREE char *dir = path_parent(path), *reason = reason_for(references->root, path);
	AUTO(gitconfig) config = { 0 };

	if (depth <= MAX_INCLUDE_DEPTH)
		gitconfig_read(&config, path);
	list_each (setting, &config) {
		bool is_include = matches_any(setting->key, "include.path includeif.*.path");
		bool is_command = matches_any(setting->key, "hook.*.command");
		AUTO_FREE char *named = NULL;
		AUTO(error) unset = { 0 };

		if (!(is_include || is_command ||
		      matches_any(setting->key, "core.hookspath http.*sslca*")) ||
		    !is_users_own(search->provision, path) ||
		    expand_path(setting->value, is_include ? dir : references->root, &named,
				&unset) < 0)
			continue;
		if (is_include)
			add_git_config(search, named, depth + 1);
		else if (!is_command && !streq(setting->key, "core.hookspath"))
			add_certificates(search, named, reason);
		else if (search->certificates)
			continue;
		else if (is_command)
			references_add_command(references, setting->value, references->root,
					       reason);
		else if (may_be_shown(search->provision, named))
			references_add_hooks(references, named, references->root, reason);
	}
}

static void add_tool_config(struct search *search, const char *path)
{
	AUTO_FREE char *reason = reason_for(search->references.root, path);
	AUTO(strings) certificates = { 0 };
	AUTO(buffer) text = { 0 };

	if (read_file(AT_FDCWD, path, SETTINGS_LIMIT, &text) < 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(certificate_keys); i++)
		paths_of_key(buffer_text(&text), certificate_keys[i], &certificates);
	list_each (file, &certificates)
		if (is_users_own(search->provision, path))
			add_certificates(search, *file, reason);
}

static void add_tools(struct search *search)
{
	for (size_t i = 0; i < ARRAY_SIZE(certificate_variables); i++)
		add_certificate_variable(search, certificate_variables[i]);
	add_git_config(search, "/etc/gitconfig", 0);
	list_each (tool, &search->provision->tools)
		list_each (path, &tool->git_confs)
			add_git_config(search, *path, 0);
	list_each (conf, &search->provision->confs)
		add_tool_config(search, conf->path);
}

void named_certificates(const struct provision *provision, struct strings *paths)
{
	struct search search = { provision, { .root = provision->workspace->root }, paths };

	add_tools(&search);
}

void named_show(const struct visibility *visibility, const struct session *session)
{
	const struct provision *provision = visibility->provision;
	struct search search = {
		.provision = provision,
		.references = { .root = provision->workspace->root,
				.may_show = may_show,
				.may_import = may_import,
				.context = provision },
	};
	json_auto_t *own_servers = NULL;

	/* Every agent's, since one that is started from a session's shell must not lack its guards.
	 */
	list_each (agent, &provision->agents)
		add_state(&search, agent, "");
	list_each (profile, &provision->profiles) {
		json_auto_t *servers = mcp_servers(provision, session, profile);

		add_servers(&search, servers);
		if (profile == provision->profile)
			own_servers = json_incref(servers);
	}
	references_add_inherited_instructions(&search.references);
	add_shared_skills(&search);
	add_tools(&search);

	list_each (reference, &search.references)
		reference_show(visibility, reference);
	mention_hidden_data(visibility, &search.references, own_servers);
	references_release(&search.references);
}
