/* The syntax of git's config files. It is read here because a start must not wait for git. */
#include "session/config/gitconfig.h"

#include "session/util/io.h"
#include "session/util/text.h"

#include <ctype.h>

#define FILE_LIMIT ((size_t)16 << 20)

void gitconfig_add(struct gitconfig *config, const char *key, const char *value)
{
	*list_push(config) = (struct git_setting){ xstrdup(key), xstrdup(value) };
}

void gitconfig_release(struct gitconfig *config)
{
	list_each (setting, config) {
		free(setting->key);
		free(setting->value);
	}
	free(take(config).at);
}

static const char *read_name(const char *text, struct buffer *key)
{
	for (; isalnum((unsigned char)*text) || *text == '-' || *text == '.'; text++)
		buffer_add(key, &(char){ tolower((unsigned char)*text) }, 1);
	return text + strspn(text, " \t");
}

/* After the "[". Leaves "SECTION." or "SECTION.SUBSECTION." in `key`. */
static const char *read_section(const char *text, struct buffer *key)
{
	buffer_resize(key, 0);
	text = read_name(text, key);
	if (*text == '"') {
		buffer_add_text(key, ".");
		for (text++; *text && *text != '"' && *text != '\n'; text++) {
			text += *text == '\\' && text[1];
			buffer_add(key, text, 1);
		}
	}
	buffer_add_text(key, ".");
	return text + strspn(text, "\"]");
}

/* After the backslash. */
static const char *read_escape(const char *text, struct buffer *value)
{
	static const char letters[] = "ntb", meanings[] = "\n\t\b";
	const char *letter = strchr(letters, *text);

	text += skip_prefix(text, "\r\n") != NULL;
	if (*text && *text != '\n')
		buffer_add(value, letter ? &meanings[letter - letters] : text, 1);
	return text + (*text != '\0');
}

/* After the "=". */
static const char *read_value(const char *text, struct buffer *value)
{
	bool quoted = false;
	size_t len = 0; /* without the blanks at its end */

	while (*text && *text != '\n' && (quoted || !strchr("#;", *text))) {
		char next = *text++;
		bool is_blank = !quoted && isspace((unsigned char)next);

		if (next == '\\')
			text = read_escape(text, value);
		else if (next == '"')
			quoted = !quoted;
		else if (!is_blank || value->len)
			buffer_add(value, &next, 1);
		len = is_blank ? len : value->len;
	}
	buffer_resize(value, len);
	return text;
}

void gitconfig_read(struct gitconfig *config, const char *path)
{
	AUTO(buffer) file = { 0 };
	AUTO(buffer) key = { 0 };

	if (read_file(AT_FDCWD, path, FILE_LIMIT, &file) < 0)
		return;
	for (const char *text = buffer_text(&file); *text;) {
		AUTO(buffer) value = { 0 };
		size_t section = key.len;

		if (*text == '[') {
			text = read_section(text + 1, &key);
		} else if (*text == '#' || *text == ';') {
			text = strchrnul(text, '\n');
		} else if (isalpha((unsigned char)*text)) {
			text = read_name(text, &key);
			if (*text == '=')
				text = read_value(text + 1, &value);
			else
				buffer_add_text(&value, "true");
			gitconfig_add(config, key.data, buffer_text(&value));
			buffer_resize(&key, section);
		} else {
			text++;
		}
	}
}

static void add_quoted(struct buffer *out, const char *text, size_t len)
{
	buffer_add_text(out, "\"");
	for (size_t i = 0; i < len; i++) {
		if (strchr("\"\\\n", text[i]))
			buffer_add_text(out, "\\");
		buffer_add(out, text[i] == '\n' ? "n" : &text[i], 1);
	}
	buffer_add_text(out, "\"");
}

void gitconfig_write(const char *key, const char *value, struct buffer *out)
{
	const char *first = strchr(key, '.'), *last = strrchr(key, '.');

	if (!first)
		return;
	buffer_format(out, "[%.*s%s", (int)(first - key), key, first < last ? " " : "");
	if (first < last)
		add_quoted(out, first + 1, last - first - 1);
	buffer_format(out, "]\n\t%s = ", last + 1);
	add_quoted(out, value, strlen(value));
	buffer_add_text(out, "\n");
}
