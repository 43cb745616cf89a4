#include "session/net/scope.h"

#include "session/config/secret.h"
#include "session/net/proxy.h"
#include "session/util/text.h"

#include <fnmatch.h>
#include <jansson.h>

#define METHOD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ,"

/* With these a token could make a credential that is not kept outside. */
#define GITHUB_MINTING                                                                         \
	"!POST:api.github.com/*keys !POST:api.github.com/*token !POST:api.github.com/*tokens " \
	"!POST:api.github.com/*/generate-jitconfig !api.github.com/authorizations* "           \
	"!api.github.com/applications/* !api.github.com/copilot_internal/* !github.com/login/*"

static const struct {
	const char *name, *rules;
} sets[] = {
	{ "@github",
	  "github.com api.github.com uploads.github.com raw.githubusercontent.com " GITHUB_MINTING },
	{ "@github-read",
	  "GET,HEAD:github.com GET,HEAD:api.github.com GET,HEAD:raw.githubusercontent.com "
	  "POST:github.com/*/git-upload-pack GRAPHQL:api.github.com/graphql "
	  "!POST:github.com/*/git-receive-pack !GET:api.github.com/graphql " GITHUB_MINTING },
};

static void scope_rule_release(struct scope_rule *rule)
{
	free(rule->text);
	strings_release(&rule->methods);
	free(rule->path);
}

/* Returns what follows the methods. In "HOST:8080" there are none. */
static const char *parse_methods(const char *text, struct strings *methods)
{
	size_t len = strspn(text, METHOD_CHARACTERS);
	const char *rest = skip_prefix(text + len, ":");
	AUTO_FREE char *list = xstrndup(text, len);

	if (!len || !rest || strspn(rest, "0123456789") == strcspn(rest, "/"))
		return text;
	for (char *words = list, *word; (word = strsep(&words, ","));)
		strings_add(methods, word);
	return rest;
}

static const char *add_rule(struct scope *scope, const char *text)
{
	AUTO(scope_rule) rule = { .text = xstrdup(text), .deny = *text == '!' };
	const char *rest = parse_methods(text + rule.deny, &rule.methods), *problem;
	AUTO_FREE char *authority = NULL, *path = NULL;

	rule.plain = skip_prefix(rest, "http://");
	rest = skip_prefix(rest, rule.plain ? "http://" : "https://") ?: rest;
	if (strstr(rest, "://"))
		return "its scheme is neither https:// nor http://";
	authority = xstrndup(rest, strcspn(rest, "/"));
	problem = rule_parse(authority, &rule.host);
	if (problem)
		return problem;
	rule.host.port = rule.host.port ?: rule.plain ? HTTP_PORT : HTTPS_PORT;
	rest += strlen(authority);
	if (strchr(rest, '?'))
		return "paths are compared without their query";
	path = url_unescape(rest, rest + strlen(rest));
	if (*path && !streq(path, "/"))
		rule.path = format("%s%s", path, has_suffix(path, "/") ? "*" : "");
	*list_push(scope) = take(&rule);
	return NULL;
}

const char *scope_add(struct scope *scope, const char *text)
{
	if (*text != '@')
		return add_rule(scope, text);
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		AUTO_FREE char *rules = streq(text, sets[i].name) ? xstrdup(sets[i].rules) : NULL;

		for (char *rest = rules, *rule; (rule = strsep(&rest, " "));)
			add_rule(scope, rule);
		if (rules)
			return NULL;
	}
	return "the sets are @github and @github-read";
}

void scope_release(struct scope *scope)
{
	list_each (rule, scope)
		scope_rule_release(rule);
	free(take(scope).at);
}

const struct scope_rule *scope_find(const struct scope *scope, const char *host, uint16_t port)
{
	list_each (rule, scope)
		if (!rule->deny && rule_has_server(&rule->host, host, port))
			return rule;
	return NULL;
}

/* A request's path, decoded. */
struct path {
	char *text;
	bool doubtful;	/* servers may disagree on where it leads... */
	size_t certain; /* ...but not on so many bytes at its start */
};

static void path_release(struct path *path)
{
	free(path->text);
}

static struct path read_path(const char *target)
{
	static const char *const doubts[] = { "\\", ";",  "%",	"?",   "#",  "\t",
					      "\r", "\n", "//", "/./", "/.." };
	const char *end = strchrnul(target, '?');
	struct path path = { url_unescape(target, end) };
	size_t len = strlen(path.text);
	bool has_nul = memmem(target, end - target, "%00", 3);

	path.certain = len - has_suffix(path.text, " ") - 2 * has_suffix(path.text, "/.");
	for (size_t i = 0; i < ARRAY_SIZE(doubts); i++) {
		const char *found = strstr(path.text, doubts[i]);

		if (found && (size_t)(found - path.text) < path.certain)
			path.certain = found - path.text;
	}
	path.doubtful = has_nul || path.certain < len;
	/* With these it may lead back up, perhaps after a second decoding. */
	if (has_nul || matches_any(path.text, "*..* *%[0-9a-f][0-9a-f]* *[\t\r\n]*"))
		path.certain = 0;
	return path;
}

/* Servers commonly take "/keys/" and "/keys.json" for "/keys", and the reverse. */
static bool denies_path(const char *pattern, const struct path *path)
{
	AUTO_FREE char *text = NULL;
	size_t literal = strcspn(pattern, "*[\\");
	char *end;

	if (path->doubtful)
		return strncasecmp(pattern, path->text,
				   literal < path->certain ? literal : path->certain) == 0;
	text = format("%s%s", path->text, has_suffix(path->text, "/") ? "" : "/");
	if (fnmatch(pattern, text, FNM_CASEFOLD) == 0)
		return true;
	for (end = strrchr(text, '/'); end && !strchr(end + 1, '/'); end = strrchr(text, '.')) {
		*end = '\0';
		if (fnmatch(pattern, text, FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

static bool allows_path(const char *pattern, const struct path *path)
{
	AUTO_FREE char *bare =
		xstrndup(path->text, strlen(path->text) - has_suffix(path->text, "/"));

	return !path->doubtful &&
	       (fnmatch(pattern, path->text, 0) == 0 || fnmatch(pattern, bare, 0) == 0);
}

static bool has_path(const struct scope_rule *rule, const struct path *path)
{
	if (!rule->path)
		return true;
	return rule->deny ? denies_path(rule->path, path) : allows_path(rule->path, path);
}

/* Web frameworks, and Google's servers, let the query name another method. */
static bool overrides_method(const char *target)
{
	const char *start = strchrnul(target, '?');
	AUTO_FREE char *query = url_unescape(start, start + strlen(start));

	return strstr(start, "%00") || matches_any(query, "*[?&;]_method=* *[?&;]$httpMethod=*");
}

/* A server answers HEAD, and an upgrade that it does not know, as it answers GET. */
static bool denies_method(const struct strings *methods, const char *method)
{
	return strings_contain(methods, method) ||
	       (strings_contain(methods, "GET") && matches_any(method, "HEAD WEBSOCKET")) ||
	       (strings_contain(methods, "GRAPHQL") && streq(method, "POST"));
}

/* A mutation cannot be written without that word, so this errs only toward refusing. */
static bool is_graphql_query(const struct buffer *body)
{
	json_auto_t *json = json_loadb(buffer_text(body), body->len, JSON_REJECT_DUPLICATES, NULL);
	const char *query = json_string_value(json_object_get(json, "query"));

	return query && !strcasestr(query, "mutation");
}

static enum scope_verdict judge_method(const struct scope_rule *rule,
				       const struct scope_request *request)
{
	if (!rule->methods.len)
		return rule->deny ? SCOPE_DENIED : SCOPE_INSIDE;
	if (overrides_method(request->target))
		return rule->deny ? SCOPE_DENIED : SCOPE_OUTSIDE;
	if (rule->deny)
		return denies_method(&rule->methods, request->method) ? SCOPE_DENIED
								      : SCOPE_OUTSIDE;
	if (strings_contain(&rule->methods, request->method))
		return SCOPE_INSIDE;
	if (!strings_contain(&rule->methods, "GRAPHQL") || !streq(request->method, "POST") ||
	    !request->is_json || strchr(request->target, '?'))
		return SCOPE_OUTSIDE;
	if (!request->body)
		return SCOPE_NEEDS_BODY;
	return is_graphql_query(request->body) ? SCOPE_INSIDE : SCOPE_OUTSIDE;
}

enum scope_verdict scope_judge(const struct scope *scope, const struct scope_request *request)
{
	const struct origin *origin = request->origin;
	AUTO(path) path = read_path(request->target);
	enum scope_verdict best = SCOPE_OUTSIDE;

	list_each (rule, scope) {
		enum scope_verdict verdict;

		if (!rule_has_server(&rule->host, origin->host.text, origin->port) ||
		    (origin->plain && !rule->plain && !rule->deny) || !has_path(rule, &path))
			continue;
		verdict = judge_method(rule, request);
		if (verdict == SCOPE_DENIED)
			return verdict;
		if (verdict != SCOPE_OUTSIDE && best != SCOPE_INSIDE)
			best = verdict;
	}
	return best;
}
