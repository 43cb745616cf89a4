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

/*
 * Copies a line without its comment, and the lines that a backslash, quotes or brackets join to it.
 * Returns what follows.
 */
static const char *read_line(const char *text, struct buffer *out)
{
	int depth = 0;

	for (const char *end; *text && (*text != '\n' || depth > 0); text = end) {
		if (skip_prefix(text, " #")) {
			end = text + strcspn(text, "\r\n");
			continue;
		}
		if (*text == '"' || *text == '\'')
			end = skip_string(text);
		else
			end = text + 1 + (*text == '\\' && text[1]);
		depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
		buffer_add(out, text, end - text);
	}
	buffer_add(out, text, *text == '\n');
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
static const char *read_setting(const char *text, struct buffer *out)
{
	size_t indent = strspn(text, BLANKS), next;

	text = read_line(text, out);
	while ((next = strspn(text, BLANKS)) > indent && !strchr("[#;", text[next]) &&
	       !starts_with_key(text + next))
		text = read_line(text, out);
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

/* Returns whether anything was withheld. A word on its own is no setting that we know. */
static bool add_setting(enum setting_kind kind, const char *section, const char *lines,
			struct buffer *out)
{
	const char *setting = lines + strspn(lines, BLANKS);
	size_t len = key_length(setting);
	AUTO_FREE char *key = trimmed(setting, len, "\"':");
	AUTO_FREE char *value = trimmed(setting + len, strlen(setting + len), SPACE "=\"'");
	AUTO_FREE char *name = format("%s%s%s", section, *section ? "." : "", key);
	AUTO(buffer) mirror = { 0 };

	if ((*value || starts_with_key(setting)) && is_harmless(kind, name, value))
		return add_without_logins(lines, out);
	if (kind == SETTING_TOOL && is_mirror_name(key) && add_mirror(lines, &mirror) &&
	    !mentions_secret(buffer_text(&mirror)))
		buffer_add(out, mirror.data, mirror.len);
	return true;
}

bool scrub_conf(enum setting_kind kind, const char *text, struct buffer *out)
{
	AUTO_FREE char *section = xstrdup("");
	bool withheld = false;

	while (*text) {
		size_t indent = strspn(text, BLANKS);
		char first = text[indent];
		bool is_setting = !strchr("[\r\n", first);
		AUTO(buffer) lines = { 0 };

		if (first == '#' || first == ';') {
			buffer_add(&lines, text, strcspn(text, "\n"));
			text += lines.len + (text[lines.len] == '\n');
			withheld |= mentions_secret(lines.data);
			continue;
		}
		if (first == '[') {
			free(section);
			section = trimmed(text, strcspn(text, "]\n"), "[" BLANKS);
		}
		text = is_setting ? read_setting(text, &lines) : read_line(text, &lines);
		if (is_setting)
			withheld |= add_setting(kind, section, lines.data, out);
		else
			withheld |= add_without_logins(lines.data, out);
	}
	return withheld;
}

/* Past the next `end`, or at the end of the text. */
static const char *skip_past(const char *text, const char *end)
{
	const char *found = strstr(text, end);

	return found ? found + strlen(end) : strchr(text, '\0');
}

/* Returns whether anything was withheld. */
static bool add_element_text(const char *element, const char *text, struct buffer *out)
{
	AUTO_FREE char *value = trimmed(text, strlen(text), SPACE);

	if (is_mirror_name(element))
		return add_mirror(text, out);
	if (*value && (is_secret_name(element) || !is_harmless(SETTING_TOOL, element, value)))
		return true;
	return add_without_logins(text, out);
}

bool scrub_xml(const char *text, struct buffer *out)
{
	AUTO_FREE char *element = xstrdup("");
	bool withheld = false, in_servers = false;

	for (const char *end; *text; text = end) {
		const char *data = skip_prefix(text, "<![CDATA[");
		AUTO_FREE char *piece = NULL;

		if (skip_prefix(text, "<!--")) {
			end = skip_past(text, "-->");
			continue;
		}
		end = *text == '<' ? skip_past(text, data ? "]]>" : ">") : strchrnul(text, '<');
		piece = xstrndup(text, end - text);
		in_servers |= streq(piece, "<servers>");
		if (in_servers) {
			withheld |= data || !strchr("<", piece[strspn(piece, SPACE)]);
			in_servers = !streq(piece, "</servers>");
		} else if (*text != '<' || data) {
			withheld |= add_element_text(element, piece, out);
		} else {
			free(element);
			element = xstrndup(piece + 1, strcspn(piece + 1, SPACE "/>"));
			withheld |= add_without_keys(piece, out);
		}
	}
	return withheld;
}

bool scrub_tool_file(const char *path, const char *text, struct buffer *out)
{
	return has_suffix(path, ".xml") ? scrub_xml(text, out)
					: scrub_conf(SETTING_TOOL, text, out);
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
