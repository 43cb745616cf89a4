/* Settings that are data. scrub-shell.c has those that are code. */
#include "session/config/scrub.h"

#include "session/util/text.h"

#include <jansson.h>

#define BLANKS " \t"
#define SPACE BLANKS "\r\n"

/* Past a string in quotes, of which only TOML's triple ones span lines. */
static const char *skip_string(const char *text)
{
	const char triple[] = { *text, *text, *text, '\0' };
	const char *end;

	if (skip_prefix(text, triple)) {
		end = strstr(text + 3, triple);
		return end ? end + 3 : strchr(text, '\0');
	}
	for (end = text + 1; *end && *end != '\n' && *end != *text; end++)
		end += *end == '\\' && *text == '"' && end[1];
	return end + (*end == *text);
}

/* Past a line's newline, and the lines that a backslash, quotes or brackets join to it. */
static const char *skip_line(const char *text)
{
	int depth = 0;

	while (*text && (*text != '\n' || depth > 0)) {
		if (*text == '"' || *text == '\'') {
			text = skip_string(text);
			continue;
		}
		depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
		text += 1 + (*text == '\\' && text[1]);
	}
	return text + (*text == '\n');
}

static size_t key_length(const char *text)
{
	const char *end = *text == '"' || *text == '\'' ? skip_string(text) : text;

	return end - text + strcspn(end, SPACE "=");
}

/* As in "key = value" and YAML's "key: value". */
static bool starts_with_key(const char *text)
{
	size_t len = key_length(text);

	return len && (text[len - 1] == ':' || text[len + strspn(text + len, BLANKS)] == '=');
}

/* A value goes on in the lines that are indented further and have no key of their own. */
static const char *skip_setting(const char *text)
{
	size_t indent = strspn(text, BLANKS), next;

	text = skip_line(text);
	while ((next = strspn(text, BLANKS)) > indent && !strchr("[#;", text[next]) &&
	       !starts_with_key(text + next))
		text = skip_line(text);
	return text;
}

static char *trimmed(const char *text, size_t len, const char *junk)
{
	for (; len && strchr(junk, *text); len--)
		text++;
	while (len && strchr(junk, text[len - 1]))
		len--;
	return xstrndup(text, len);
}

/* A word on its own is no setting that we know. */
static bool is_harmless_setting(enum setting_kind kind, const char *section, const char *setting)
{
	size_t len = key_length(setting);
	AUTO_FREE char *key = trimmed(setting, len, "\"':");
	AUTO_FREE char *value = trimmed(setting + len, strlen(setting + len), SPACE "=\"'");
	AUTO_FREE char *name = format("%s%s%s", section, *section ? "." : "", key);

	return (*value || starts_with_key(setting)) && is_harmless(kind, name, value);
}

bool scrub_conf(enum setting_kind kind, const char *text, struct buffer *out)
{
	AUTO_FREE char *section = xstrdup("");
	bool withheld = false;

	for (const char *end; *text; text = end) {
		const char *start = text + strspn(text, BLANKS);
		bool is_setting = !strchr("[#;\r\n", *start);
		AUTO_FREE char *lines = NULL;

		end = is_setting ? skip_setting(text) : strchrnul(text, '\n');
		end += !is_setting && *end;
		lines = xstrndup(text, end - text);
		if (*start == '[') {
			free(section);
			section = trimmed(start, strcspn(start, "]\n"), "[" BLANKS);
		}
		if (*start == '#' || *start == ';')
			withheld |= mentions_secret(lines);
		else if (is_setting && !is_harmless_setting(kind, section, lines + (start - text)))
			withheld = true;
		else
			withheld |= add_without_logins(lines, out);
	}
	return withheld;
}

static json_t *scrubbed_value(const char *name, json_t *value);

static json_t *scrubbed_object(const char *name, json_t *object)
{
	json_t *copy = json_object(), *value;
	const char *key;

	json_object_foreach(object, key, value)
	{
		AUTO_FREE char *path = format("%s%s%s", name, *name ? "." : "", key);
		json_t *kept = scrubbed_value(path, value);

		if (kept)
			json_object_set_new(copy, key, kept);
	}
	return copy;
}

/* Among a command's arguments, an option names the word after it. */
static json_t *scrubbed_array(const char *name, json_t *array)
{
	json_t *copy = json_array();
	const char *before = "";

	for (size_t i = 0; i < json_array_size(array); i++) {
		json_t *value = json_array_get(array, i);
		json_t *kept = scrubbed_value(*before == '-' ? before : name, value);

		if (kept)
			json_array_append_new(copy, kept);
		before = json_string_value(value) ?: "";
	}
	return copy;
}

/* NULL if it is withheld. */
static json_t *scrubbed_value(const char *name, json_t *value)
{
	AUTO(buffer) kept = { 0 };

	if (json_is_object(value))
		return scrubbed_object(name, value);
	if (json_is_array(value))
		return scrubbed_array(name, value);
	if (json_is_integer(value))
		buffer_format(&kept, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	else
		add_without_logins(json_string_value(value) ?: "", &kept);
	if (!is_harmless(SETTING_AGENT, name, buffer_text(&kept)))
		return NULL;
	return json_is_string(value) ? json_string(buffer_text(&kept)) : json_incref(value);
}

bool scrub_json(const char *text, struct buffer *out)
{
	json_auto_t *whole = json_loads(text, 0, NULL);
	json_auto_t *copy = whole ? scrubbed_value("", whole) : json_object();
	AUTO_FREE char *dump = json_dumps(copy, JSON_INDENT(2));
	bool withheld = whole ? !json_equal(whole, copy)
			      : mentions_secret(text) || matches_any(text, "*\"env\"* *headers\"*");

	if (withheld)
		buffer_format(out, "%s\n", dump ?: "{}");
	else
		buffer_add_text(out, text);
	return withheld;
}
