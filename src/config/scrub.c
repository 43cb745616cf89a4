#include "session/config/scrub.h"

#include "session/util/text.h"

#include <ctype.h>
#include <sys/param.h>

#define NAME "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define BLANKS " \t"

static const char *const secret_parts[] = {
	"token",  "secret", "password", "passwd",  "passphrase",  "credential",	   "apikey",
	"cookie", "_key_",  "_auth_",	"webhook", "extraheader", "authorization", "authident",
};
static const char *const secret_endings[] = { "key", "pass", "auth", "_pat", "_pwd", "_dsn" };
static const char *const key_prefixes[] = {
	"sk-",	"sk_",	"ghp_", "gho_", "ghs_", "ghu_", "github_pat_",
	"xoxb", "xoxp", "AKIA", "ASIA", "AIza", "hf_",	"glpat-",
};

static bool is_secret_name(const char *text, size_t len)
{
	AUTO_FREE char *name = xstrndup(text, len);

	for (char *letter = name; *letter; letter++)
		*letter = tolower((unsigned char)*letter);
	for (size_t i = 0; i < ARRAY_SIZE(secret_parts); i++)
		if (strstr(name, secret_parts[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(secret_endings); i++)
		if (has_suffix(name, secret_endings[i]))
			return true;
	return false;
}

/* Long, and with a stretch that is no word: "nightly-2026-01-01-x86_64-unknown-linux" has none. */
static bool is_key_shaped(const char *word, size_t len)
{
	size_t digits = 0, stretch = 0, longest = 0;

	for (size_t i = 0; len >= 20 && i < ARRAY_SIZE(key_prefixes); i++)
		if (skip_prefix(word, key_prefixes[i]))
			return true;
	for (size_t i = 0; i < len; i++) {
		digits += isdigit((unsigned char)word[i]) != 0;
		stretch = isalnum((unsigned char)word[i]) ? stretch + 1 : 0;
		longest = MAX(longest, stretch);
	}
	return len >= 32 && digits >= 4 && longest >= 12;
}

/* The length of "USER:PASSWORD@" or "TOKEN@" after a URL's scheme. "git@" is no secret. */
static size_t userinfo_length(const char *text)
{
	size_t len = strcspn(text, "/\"' \t\n");
	const char *at = memrchr(text, '@', len);

	return at && !skip_prefix(text, "git@") ? at + 1 - text : 0;
}

/* What follows a slash is a part of a path, and Nix's look like keys. */
static void add_without_keys(const char *text, struct buffer *out)
{
	for (bool in_path = false; *text;) {
		size_t len = strspn(text, NAME "-");

		if (skip_prefix(text, "://")) {
			buffer_add(out, text, 3);
			text += 3 + userinfo_length(text + 3);
			continue;
		}
		if (!len || in_path || !is_key_shaped(text, len))
			buffer_add(out, text, len ?: 1);
		in_path = *text == '/';
		text += len ?: 1;
	}
}

/* With its newline, and with the lines that a backslash or three quotes join to it. */
static size_t line_length(const char *text)
{
	bool in_quotes = false;
	const char *end = text;

	for (; *end && (*end != '\n' || in_quotes); end++) {
		if (*end == '\\' && end[1]) {
			end++;
		} else if (skip_prefix(end, "\"\"\"") || skip_prefix(end, "'''")) {
			in_quotes = !in_quotes;
			end += 2;
		}
	}
	return end - text + (*end == '\n');
}

static bool sets_secret(const char *line, size_t size)
{
	for (const char *word = line; word < line + size;) {
		size_t len = strspn(word, NAME);
		const char *next = word + len + strspn(word + len, "\"'");

		next += len ? strspn(next, BLANKS) : 0;
		if (len && *next && strchr("=:\"", *next) && is_secret_name(word, len))
			return true;
		word += len ?: 1 + strcspn(word + 1, NAME);
	}
	return false;
}

void scrub_conf(const char *text, struct buffer *out)
{
	AUTO(buffer) kept = { 0 };

	for (size_t len; (len = line_length(text)); text += len) {
		AUTO_FREE char *line = xstrndup(text, len);

		if (line[strspn(line, BLANKS)] == '[' || !sets_secret(line, len))
			buffer_add(&kept, line, len);
	}
	add_without_keys(buffer_text(&kept), out);
}

/* Where a shell's word ends. `outer` is the quote that it stands within, or 0. */
static const char *word_end(const char *text, char outer)
{
	char quote = 0;
	int depth = 0;

	for (; *text; text++) {
		if (*text == '\\' && text[1] && quote != '\'')
			text++;
		else if (quote)
			quote = *text == quote ? 0 : quote;
		else if (*text == outer || (!depth && strchr(BLANKS "\r\n;&|)}", *text)))
			break;
		else if (strchr("\"'`", *text))
			quote = *text;
		else
			depth += (strchr("({", *text) != NULL) - (strchr(")}", *text) != NULL);
	}
	return text;
}

/* As in key="${line%%=*}", which holds nothing, and which a function may need. */
static bool only_expands(const char *value, char outer)
{
	AUTO_FREE char *word = xstrndup(value, word_end(value, outer) - value);

	return word[*word == '"'] == '$' && !strpbrk(word, "('-") && !strstr(word, ":=");
}

/* Whether the line so far is fish's "set", with its options. */
static bool follows_set(const char *line, const char *word)
{
	const char *rest = skip_prefix(line + strspn(line, BLANKS "#"), "set ");

	while (rest && rest < word && (*rest == '-' || isblank((unsigned char)*rest)))
		rest += *rest == '-' ? strcspn(rest, BLANKS "\n") : 1;
	return rest == word;
}

/* Quotes are followed only within a line: an apostrophe in a comment must not hide the rest. */
static const char *scrub_statement(const char *line, struct buffer *out)
{
	const char *text = line;
	char quote = 0;

	while (*text && *text != '\n') {
		int len = strspn(text, NAME);
		bool secret = len && is_secret_name(text, len);

		if (secret && text[len] == '=' && text[len + 1] != '=' &&
		    !only_expands(text + len + 1, quote)) {
			buffer_format(out, "%.*s=$%.*s", len, text, len, text);
			text = word_end(text + len + 1, quote);
		} else if (secret && text[len] == ' ' && follows_set(line, text)) {
			buffer_format(out, "%.*s $%.*s", len, text, len, text);
			text = word_end(text + len + strspn(text + len, BLANKS), quote);
		} else if (*text == '#' && !quote &&
			   (text == line || isblank((unsigned char)text[-1]))) {
			text = strchrnul(text, '\n');
		} else {
			if (quote ? *text == quote : *text == '"' || *text == '\'')
				quote ^= *text;
			len = len ?: 1 + (*text == '\\' && text[1] && text[1] != '\n');
			buffer_add(out, text, len);
			text += len;
		}
	}
	return text;
}

void scrub_script(const char *text, struct buffer *out)
{
	AUTO(buffer) kept = { 0 };

	while (*text) {
		text = scrub_statement(text, &kept);
		if (*text)
			buffer_add(&kept, text++, 1);
	}
	add_without_keys(buffer_text(&kept), out);
}
