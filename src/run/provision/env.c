/* A command's environment. A variable of the host is passed on only if some list names it. */
#include "run/provision/parts.h"

#include "run/provision/key-files.h"
#include "run/provision/mirrors.h"
#include "session/net/keeper.h"
#include "session/run/login.h"
#include "session/run/spec.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define KEY_LIMIT ((size_t)64 << 10)

/* Passed on only with '--net host'. In the other modes the gateway uses the host's proxy. */
static const char *const proxy_variables[] = {
	"http_proxy", "https_proxy", "all_proxy", "no_proxy",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
};

static void put(struct strings *env, const char *assignment)
{
	size_t len = strcspn(assignment, "=") + 1;

	list_each (item, env) {
		if (strncmp(*item, assignment, len) == 0) {
			free(*item);
			*item = xstrdup(assignment);
			return;
		}
	}
	strings_add(env, assignment);
}

void env_set(struct strings *env, const char *name, const char *value)
{
	AUTO_FREE char *assignment = format("%s=%s", name, value);

	put(env, assignment);
}

/* Passes on the host's variable NAME, or all that match PREFIX*, or sets NAME=VALUE. */
static void pass(struct strings *env, const char *entry)
{
	size_t len = strcspn(entry, "=*");

	if (entry[len] == '=') {
		put(env, entry);
		return;
	}
	for (char **variable = environ; *variable; variable++)
		if (**variable == *entry && strncmp(*variable, entry, len) == 0 &&
		    (entry[len] == '*' ? strchr(*variable, '=') != NULL : (*variable)[len] == '='))
			put(env, *variable);
}

static void pass_all(struct strings *env, const struct strings *entries)
{
	list_each (entry, entries)
		pass(env, *entry);
}

static int read_key_file(const char *path, struct buffer *value, struct error *err)
{
	int r = read_file(AT_FDCWD, path, KEY_LIMIT, value);

	return r < 0 ? fail(err, -r, "cannot read '%s'", quote(path)) : 0;
}

static int run_key_command(const char *command, const char *root, struct buffer *value,
			   struct error *err)
{
	const char *const argv[] = { "/bin/sh", "-c", command, NULL };
	int status = process_run(&PROCESS(.argv = argv, .cwd = root), NULL, value, NULL, err);

	return status > 0 ? refuse(err, EIO, "its command failed with status %d", status) : status;
}

static bool is_another_agents(const struct provision *provision, const char *name)
{
	if (provision->profile && strings_contain(&provision->profile->keys, name))
		return false;
	list_each (profile, &provision->profiles)
		if (strings_contain(&profile->keys, name))
			return true;
	return false;
}

/* Only the first line counts: password managers put notes after it. */
static int set_first_line(struct strings *env, const char *name, const char *text,
			  struct error *err)
{
	const char *start = skip_prefix(text, "\xef\xbb\xbf") ?: text;
	AUTO_FREE char *value = xstrndup(start, strcspn(start, "\r\n"));

	if (!*value)
		return refuse(err, EINVAL, "the value is empty");
	env_set(env, name, value);
	return 0;
}

int env_fetch(const struct provision *provision, struct strings *env, const char *name,
	      const char *file, const char *command, struct error *err)
{
	AUTO(buffer) text = { 0 };
	int r = file ? read_key_file(file, &text, err)
		     : run_key_command(command, provision->workspace->root, &text, err);

	if (r < 0)
		return r;
	return set_first_line(env, name, buffer_text(&text), err);
}

/* Each entry of the setting `key` is NAME=SOURCE. */
static int fetch_keys(const struct provision *provision, struct strings *env, const char *key,
		      const struct strings *entries, struct error *err)
{
	const struct settings *settings = provision->workspace->settings;

	for (size_t i = 0; i < entries->len; i++) {
		AUTO_FREE char *name = xstrndup(entries->at[i], strcspn(entries->at[i], "="));
		const char *source = entries->at[i] + strlen(name) + 1;

		if (is_another_agents(provision, name))
			continue;
		if (env_fetch(provision, env, name, entries == &settings->env_files ? source : NULL,
			      source, err) < 0)
			return wrap(err, "%s: cannot get %s",
				    quote(settings_list_origin(settings, key, i)), name);
	}
	return 0;
}

int provision_fetch_keys(const struct provision *provision, struct strings *env, struct error *err)
{
	const struct settings *settings = provision->workspace->settings;
	int r;

	r = fetch_keys(provision, env, "env-file", &settings->env_files, err);
	if (r < 0)
		return r;
	return fetch_keys(provision, env, "env-command", &settings->env_commands, err);
}

/* A token has rules that only the keeper can enforce, so it is never passed in its place. */
static void add_tokens(const struct provision *provision, struct strings *env)
{
	const struct settings *settings = provision->workspace->settings;

	list_each (token, &settings->tokens) {
		AUTO_FREE char *placeholder = format(PLACEHOLDER_PREFIX "%s", token->name);

		if (token_is_available(settings, token))
			env_set(env, token->name, placeholder);
		else if (settings->net == NET_HOST)
			missing_add(provision, NULL,
				    "the token %s does not work with the host's network",
				    token->name);
		else if (token == tokens_find(&settings->tokens, token->name))
			missing_add(provision, NULL,
				    "the token %s has no value, since that variable is not set",
				    token->name);
	}
}

void run_spec_add_environment(struct run_spec *spec, const struct provision *provision,
			      const struct session *session, bool has_login)
{
	const struct settings *settings = provision->workspace->settings;
	const struct profile *own = provision->profile;
	struct strings *env = &spec->env;
	AUTO(strings) mirrors = { 0 };

	env_set(env, "PATH", DEFAULT_PATH);
	list_each (tool, &provision->tools)
		pass_all(env, &tool->env);
	mirrors_variables(provision, &mirrors);
	list_each (assignment, &mirrors)
		put(env, *assignment);
	for (size_t i = 0; settings->net == NET_HOST && i < ARRAY_SIZE(proxy_variables); i++)
		pass(env, proxy_variables[i]);
	list_each (profile, &provision->profiles)
		if (profile->state.variable)
			pass(env, profile->state.variable);
	if (own) {
		pass_all(env, &own->env);
		pass_all(env, &own->keys);
		pass_all(env, &own->url_variables);
		if (has_login && own->login.variable)
			env_set(env, own->login.variable, LOGIN_MOUNT);
	}
	env_set(env, "HOME", home_directory());
	env_set(env, "SESSION_NAME", session->name);
	/* An owner that the sandbox does not map gives EINVAL, and fakeroot forgives only EPERM. */
	env_set(env, "FAKEROOTDONTTRYCHOWN", "1");
	if (settings->ssh_agent && getenv("SSH_AUTH_SOCK"))
		env_set(env, "SSH_AUTH_SOCK", SSH_AGENT_MOUNT);
	pass_all(env, &settings->env);
	add_tokens(provision, env);
	mcp_add_environment(provision, session, env);
}
