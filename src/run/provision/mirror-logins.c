#include "run/provision/mirror-logins.h"

#include "run/provision/confs.h"
#include "session/config/secret.h"
#include "session/net/scope.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
/* These need no quoting in a rule, in a pattern of sed's, or between double quotes. */
#define PLAIN ALPHANUMERIC "._-:@~/"
#define NPM_KEY "/:_authToken="

struct login {
	char *server; /* HOST[:PORT], with a path if the login is only for that */
	bool plain;   /* without TLS */
	char *name;   /* of the user's variable that has it, or else NULL and ... */
	char *script; /* ... one for sed, which finds it in the text */
};

static void login_release(struct login *login)
{
	free(login->server);
	free(login->name);
	free(login->script);
}

/* "//npm.example.com/ours/:_authToken=VALUE". Only the rest of `text` tells the scheme. */
static bool parse_npm_token(const char *line, const char *text, struct login *login)
{
	const char *server = skip_prefix(line, "//"), *key = strstr(line, NPM_KEY);
	const char *value = key ? key + strlen(NPM_KEY) : "", *name = skip_prefix(value, "${");
	AUTO_FREE char *url = NULL;

	if (!server || !*value || key <= server || server + strspn(server, PLAIN) < key)
		return false;
	if (name && *name != '}' && streq(name + strspn(name, ALPHANUMERIC "_"), "}"))
		login->name = xstrndup(name, strlen(name) - 1);
	else if (value[strspn(value, PLAIN "+=")])
		return false;
	login->server = xstrndup(server, key - server);
	login->script = format("s|^//%s" NPM_KEY "||p", login->server);
	url = format("http://%.*s", (int)strcspn(server, "/"), server);
	login->plain = strstr(text, url);
	return true;
}

/* A line with one URL, "https://USER:PASSWORD@HOST/PATH". A tool would decode a "%" in the login.
 */
static bool parse_url(const char *line, struct login *login)
{
	const char *mark = strstr(line, "://"), *user = mark ? mark + strlen("://") : "";
	const char *path = strchr(user, '/'), *at = path ? memrchr(user, '@', path - user) : NULL;

	if (!at || !memchr(user, ':', at - user) || strpbrk(line, "%?$#;") || strstr(path, "://") ||
	    at + strspn(at, PLAIN) < path)
		return false;
	login->server = xstrndup(at + 1, path - at - 1);
	login->script = format("s|^[^#;]*://([^/]*)@%s/.*|\\1|p", login->server);
	login->plain = mark > line && mark[-1] != 's';
	return true;
}

static bool has_token(const struct settings *settings, const struct scope_rule *wanted)
{
	AUTO(scope) scope = { 0 };

	list_each (token, &settings->tokens)
		list_each (rule, &token->rules)
			scope_add(&scope, *rule);
	return scope_find(&scope, rule_host(&wanted->host).text, wanted->host.port);
}

static char *token_name(const char *server)
{
	char *name = format("TOKEN_FOR_%s", server);

	for (char *at = name; *at; at++)
		*at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
	return name;
}

/* `input` is the shell's way to give sed the text, and comes before it. */
static bool note_login(const struct provision *provision, const struct login *login,
		       const char *place, const char *input)
{
	const struct settings *settings = provision->workspace->settings;
	AUTO_FREE char *rule = format("GET,HEAD:%s%s%s", login->plain ? "http://" : "",
				      login->server, strchr(login->server, '/') ? "/*" : "");
	AUTO_FREE char *name = token_name(login->server), *fix = NULL;
	AUTO(scope) scope = { 0 };

	if (settings->net == NET_HOST || scope_add(&scope, rule))
		return false;
	if (has_token(settings, scope.at) ||
	    (login->name && (!getenv(login->name) || variable_is_granted(provision, login->name))))
		return true;
	fix = login->name ? format("token = %s %s", login->name, rule)
			  : format("token = %s %s command=%s sed -En \"%s\"", name, rule, input,
				   login->script);
	missing_add(provision, fix, "%s lacks its login for %s", place, login->server);
	return true;
}

void mirror_logins_in_file(const struct provision *provision, const char *path, const char *name,
			   const char *text, struct buffer *rest)
{
	const char *in_home = path_within(path, home_directory());
	AUTO_FREE char *lines = xstrdup(text);
	AUTO(buffer) input = { 0 };

	buffer_add_text(&input, in_home ? "<~/" : "<");
	buffer_add_shell_word(&input, in_home ?: path);
	for (char *next = lines, *line; (line = strsep(&next, "\n"));) {
		const char *start = line + strspn(line, " \t");
		AUTO_FREE char *key = xstrndup(start, strcspn(start, " \t="));
		AUTO(login) login = { 0 };
		bool found = parse_npm_token(line, text, &login) ||
			     (is_mirror_name(key) && parse_url(line, &login));

		if (!found || !note_login(provision, &login, name, input.data))
			buffer_format(rest, "%s%s", line, next ? "\n" : "");
	}
}

bool mirror_login_in_variable(const struct provision *provision, const char *name,
			      const char *value)
{
	AUTO_FREE char *place = format("the mirror in %s", quote(name));
	AUTO_FREE char *input = format("printenv %s |", name);
	AUTO(login) login = { 0 };

	return !name[strspn(name, ALPHANUMERIC "_")] && parse_url(value, &login) &&
	       note_login(provision, &login, place, input);
}
