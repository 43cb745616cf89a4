#include "session/config/mask.h"

#include "session/config/secret.h"
#include "session/util/text.h"

#define BASE64 "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/="
#define ESCAPED_QUOTE "'\\''"
#define BLANKS " \t"
#define VALUE_ENDS BLANKS "\r\n\"';&|"

#define GIT_ID_LENGTH 40

/* What the words so far say of the next one. It carries over from argument to argument. */
struct context {
	char previous[256];
	const char *password_option;
	bool is_setting; /* `previous` came after "set", as in "npm config set NAME VALUE" */
};

const char *secret_of_variable(const char *variable)
{
	const char *equals = strchrnul(variable, '=');
	AUTO_FREE char *name = xstrndup(variable, equals - variable);

	/* Git takes the name of a setting in such a variable. */
	if (skip_prefix(name, "GIT_CONFIG_KEY_"))
		return NULL;
	if (strlen(equals) <= LEAST_KNOWN_LENGTH || !is_secret_name(name) ||
	    is_harmless(SETTING_VARIABLE, name, equals + 1))
		return NULL;
	return equals + 1;
}

/* Returns the offset just past the mask. */
static size_t mask_span(char **text, size_t start, size_t len)
{
	AUTO_FREE char *old = *text;

	*text = format("%.*s" MASK "%s", (int)start, old, old + start + len);
	return start + strlen(MASK);
}

void mask_known(char **text, const struct strings *known)
{
	const char *found;

	list_each (value, known)
		for (size_t at = 0; (found = strstr(*text + at, *value));)
			at = mask_span(text, found - *text, strlen(*value));
}

/* Base64 has slashes and short lines, so not every piece of it is shaped like a key. */
static void mask_private_keys(char **text)
{
	static const char label[] = "PRIVATE KEY-----";
	const char *found;

	for (size_t at = 0; (found = strstr(*text + at, "-----BEGIN "));) {
		const char *body = strstr(found, label), *end;

		if (!body)
			return;
		body += strlen(label);
		end = strstr(body, "-----END ") ?: body + strspn(body, BASE64 "\\\r\n");
		at = end > body ? mask_span(text, body - *text, end - body) : (size_t)(end - *text);
	}
}

/* Over ssh the user's name is no secret. Elsewhere it is often the token. */
static void mask_logins(char **text)
{
	for (const char *mark, *rest = *text; (mark = strstr(rest, "://"));) {
		const char *host = mark + strlen("://");
		const char *at = memrchr(host, '@', strcspn(host, "/\"' \t\n"));
		bool is_ssh = mark - *text >= 3 && skip_prefix(mark - 3, "ssh");
		size_t next = host - *text;

		if (at && (!is_ssh || memchr(host, ':', at - host)))
			next = mask_span(text, next, at - host);
		rest = *text + next;
	}
}

static void mask_keys(char **text)
{
	const char *key;

	for (size_t at = 0; (key = find_key(*text + at));) {
		size_t len = word_length(key);

		if (len == GIT_ID_LENGTH && strspn(key, "0123456789abcdef") == len)
			at = key + len - *text;
		else
			at = mask_span(text, key - *text, len);
	}
}

/* Masks the word, or the quoted text, at `start`. "$TOKEN" holds nothing yet, and stays. */
static size_t mask_value(char **text, size_t start)
{
	const char *value = *text + start;
	/* JSON within a shell's double quotes has its own escaped. */
	size_t quotes = skip_prefix(value, "\\\"") ? 2 : *value == '"' || *value == '\'';
	size_t len = strcspn(value + quotes, quotes ? (char[]){ *value, '\n', 0 } : VALUE_ENDS);

	/* A shell's single quotes go on after a quote of their own. */
	while (*value == '\'' && skip_prefix(value + 1 + len, ESCAPED_QUOTE))
		len += strlen(ESCAPED_QUOTE) +
		       strcspn(value + 1 + len + strlen(ESCAPED_QUOTE), "'\n");
	return len && value[quotes] != '$' ? mask_span(text, start + quotes, len) : start;
}

/* Where the value starts, if `after` follows a name as in "NAME=X" or "NAME: Bearer X"; or NULL. */
static const char *find_value(const char *after)
{
	static const char *const schemes[] = { "Bearer ", "Basic ", "token " };

	after += strspn(after, "\\\"'");
	if (*after == '=')
		return after + 1;
	if (*after != ':' || after[1] == ':')
		return NULL;
	after += 1 + strspn(after + 1, BLANKS);
	for (size_t i = 0; i < ARRAY_SIZE(schemes); i++)
		if (strncasecmp(after, schemes[i], strlen(schemes[i])) == 0)
			return after + strlen(schemes[i]);
	return after;
}

/* No shell reads "PASSWORD=a b" as an argument of env, or "Cookie: a; b" as one of curl's -H. */
static bool is_one_value(const char *previous, char separator)
{
	if (separator == ':')
		return streq(previous, "-H") || streq(previous, "--header");
	return *previous != '-' || !has_suffix(previous, "c");
}

static void mask_named_values(char **text, const char *previous)
{
	for (size_t at = 0; (*text)[at];) {
		size_t len = word_length(*text + at);
		const char *value = len ? find_value(*text + at + len) : NULL;
		AUTO_FREE char *name = value ? xstrndup(*text + at, len) : NULL;

		if (!name || !is_secret_name(name))
			at += len ?: 1;
		else if (at == 0 && *value && is_one_value(previous, (*text)[len]))
			at = mask_span(text, value - *text, strlen(value));
		else
			at = mask_value(text, value - *text);
	}
}

/* The offset in `word` of what the options before it make a secret, or -1. */
static ssize_t find_operand(const struct context *context, const char *word)
{
	const char *previous = context->previous, *option = context->password_option;
	size_t user = strcspn(word, BLANKS ":");

	if (option && skip_prefix(word, option))
		return strlen(option);
	if (*word == '-' || (*previous != '-' && !context->is_setting) || strchr(previous, '=') ||
	    skip_prefix(previous, "--no-"))
		return -1;
	if (streq(previous, "-u") || streq(previous, "--user"))
		return word[user] == ':' ? (ssize_t)user + 1 : -1;
	return (option && streq(previous, option)) || is_secret_name(previous) ? 0 : -1;
}

static void remember(struct context *context, const char *word, size_t len)
{
	context->is_setting = streq(context->previous, "set");
	*context->previous = '\0';
	if (len < sizeof(context->previous))
		strncat(context->previous, word, len);
	if (*word != '-')
		context->password_option =
			password_option_of(context->previous) ?: context->password_option;
}

static void mask_operands(char **text, struct context *context)
{
	size_t at = 0;

	/* An argument of its own is secret as a whole, with its blanks and quotes. */
	if (**text && find_operand(context, *text) == 0)
		mask_span(text, 0, strlen(*text));
	while ((*text)[at += strspn(*text + at, BLANKS "\r\n;&|")]) {
		ssize_t operand = find_operand(context, *text + at);
		size_t len;

		if (operand >= 0)
			mask_value(text, at + operand);
		len = strcspn(*text + at, BLANKS "\r\n;&|");
		remember(context, *text + at, len);
		at += len;
	}
}

void mask_arguments(struct strings *arguments, const struct strings *known)
{
	struct context context = { 0 };

	list_each (argument, arguments) {
		mask_known(argument, known);
		mask_private_keys(argument);
		mask_logins(argument);
		mask_named_values(argument, context.previous);
		mask_operands(argument, &context);
		mask_keys(argument);
	}
}
