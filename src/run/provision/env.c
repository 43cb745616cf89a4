/* A command's environment: only what a list names. */
#include "session/run/parts.h"

#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define KEY_LIMIT ((size_t)64 << 10)

/* With a network of its own, a session reaches the host's proxy through the gateway. */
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

static void set(struct strings *env, const char *name, const char *value)
{
	AUTO_FREE char *assignment = format("%s=%s", name, value);

	put(env, assignment);
}

/* `entry` is NAME, PREFIX* or NAME=VALUE. */
static void admit(struct strings *env, const char *entry)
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

static void admit_all(struct strings *env, const struct strings *entries)
{
	list_each (entry, entries)
		admit(env, *entry);
}

static int read_key_file(const char *path, UNUSED const char *root, struct buffer *value,
			 struct error *err)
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
	set(env, name, value);
	return 0;
}

static int fetch_keys(struct provision *provision, const char *key, const struct strings *entries,
		      int (*fetch)(const char *, const char *, struct buffer *, struct error *),
		      struct error *err)
{
	const struct settings *settings = provision->workspace->settings;

	for (size_t i = 0; i < entries->len; i++) {
		AUTO_FREE char *name = xstrndup(entries->at[i], strcspn(entries->at[i], "="));
		AUTO(buffer) text = { 0 };

		if (is_another_agents(provision, name))
			continue;
		if (fetch(entries->at[i] + strlen(name) + 1, settings->root, &text, err) < 0 ||
		    set_first_line(&provision->env, name, buffer_text(&text), err) < 0)
			return wrap(err, "%s: cannot get %s",
				    quote(settings_list_origin(settings, key, i)), name);
	}
	return 0;
}

static void admit_profile(struct provision *provision)
{
	const struct profile *profile = provision->profile;

	admit_all(&provision->env, &profile->env);
	admit_all(&provision->env, &profile->keys);
	admit_all(&provision->env, &profile->url_variables);
	if (profile->login.file && profile->login.variable)
		set(&provision->env, profile->login.variable, LOGIN_MOUNT);
	if (profile->login.file)
		login_announce(provision);
}

int provision_environment(struct provision *provision, const struct session *session,
			  struct error *err)
{
	const struct settings *settings = provision->workspace->settings;
	struct strings *env = &provision->env;

	set(env, "PATH", DEFAULT_PATH);
	list_each (tool, &provision->tools)
		admit_all(env, &tool->env);
	for (size_t i = 0; settings->net == NET_HOST && i < ARRAY_SIZE(proxy_variables); i++)
		admit(env, proxy_variables[i]);
	list_each (profile, &provision->profiles)
		if (profile->state.variable)
			admit(env, profile->state.variable);
	if (provision->profile)
		admit_profile(provision);
	set(env, "HOME", home_directory());
	set(env, "SESSION_NAME", session->name);
	if (settings->ssh_agent && getenv("SSH_AUTH_SOCK"))
		set(env, "SSH_AUTH_SOCK", SSH_AGENT_MOUNT);
	admit_all(env, &settings->env);
	return fetch_keys(provision, "env-file", &settings->env_files, read_key_file, err)
		       ?: fetch_keys(provision, "env-command", &settings->env_commands,
				     run_key_command, err);
}
