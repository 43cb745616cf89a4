#include "session/net/scope.h"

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
	  "!github.com/*/git-receive-pack " GITHUB_MINTING },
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
	AUTO_FREE char *authority = NULL;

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
	if (*rest && !streq(rest, "/"))
		rule.path = xstrdup(rest);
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

/* The decoded path without a final slash, or NULL if servers may disagree on where it leads. */
static char *plain_path(const char *target)
{
	const char *end = strchrnul(target, '?');
	AUTO_FREE char *path = url_unescape(target, end);

	if (memmem(target, end - target, "%00", 3) || strpbrk(path, "\\;%?#\t\r\n") ||
	    strstr(path, "//") || strstr(path, "/./") || strstr(path, "/..") ||
	    has_suffix(path, "/.") || has_suffix(path, " "))
		return NULL;
	if (strlen(path) > 1 && has_suffix(path, "/"))
		path[strlen(path) - 1] = '\0';
	return take(&path);
}

/* A doubtful path matches every "!" rule, and no other rule that names a path. */
static bool has_path(const struct scope_rule *rule, const char *path)
{
	if (!rule->path)
		return true;
	if (!path)
		return rule->deny;
	return fnmatch(rule->path, path, rule->deny ? FNM_CASEFOLD : 0) == 0;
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
	if (!rule->methods.len || strings_contain(&rule->methods, request->method))
		return rule->deny ? SCOPE_DENIED : SCOPE_INSIDE;
	if (rule->deny || !strings_contain(&rule->methods, "GRAPHQL") ||
	    !streq(request->method, "POST") || !request->is_json || strchr(request->target, '?'))
		return SCOPE_OUTSIDE;
	if (!request->body)
		return SCOPE_NEEDS_BODY;
	return is_graphql_query(request->body) ? SCOPE_INSIDE : SCOPE_OUTSIDE;
}

enum scope_verdict scope_judge(const struct scope *scope, const struct scope_request *request)
{
	const struct origin *origin = request->origin;
	AUTO_FREE char *path = plain_path(request->target);
	enum scope_verdict best = SCOPE_OUTSIDE;

	list_each (rule, scope) {
		enum scope_verdict verdict;

		if (!rule_has_server(&rule->host, origin->host.text, origin->port) ||
		    (origin->plain && !rule->plain && !rule->deny) || !has_path(rule, path))
			continue;
		verdict = judge_method(rule, request);
		if (verdict == SCOPE_DENIED)
			return verdict;
		if (verdict != SCOPE_OUTSIDE && best != SCOPE_INSIDE)
			best = verdict;
	}
	return best;
}
