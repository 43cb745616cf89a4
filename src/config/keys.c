#include "session/config/keys.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>

int key_find(const struct key *table, const char *name, const struct key **key, struct error *err)
{
	AUTO(strings) names = { 0 };
	const char *nearest;

	for (*key = table; (*key)->name; ++*key)
		if (streq((*key)->name, name))
			return 0;
	for (; table->name; table++)
		strings_add(&names, table->name);
	nearest = nearest_word(name, (const char *const *)names.at, names.len);
	refuse(err, EINVAL, "unknown key '%s'", quote(name));
	return nearest ? hint(err, "did you mean '%s'?", nearest)
		       : hint(err, "session.ini(5) lists the keys");
}

/* The length of a text without the comment and the blanks at its end. */
static size_t before_comment(const char *text)
{
	size_t len = 0;

	for (size_t i = 0; text[i]; i++) {
		if ((text[i] == '#' || text[i] == ';') &&
		    (!i || isblank((unsigned char)text[i - 1])))
			break;
		if (!isblank((unsigned char)text[i]))
			len = i + 1;
	}
	return len;
}

static int unquote(const char *line, struct buffer *text, struct error *err)
{
	const char *end = strchr(line + 1, *line);

	if (!end)
		return refuse(err, EINVAL, "a quote is not closed");
	if (before_comment(end + 1)) {
		refuse(err, EINVAL, "there is more after the closing quote");
		return hint(err, "give each value a line of its own");
	}
	buffer_add(text, line + 1, end - line - 1);
	return 0;
}

static int uncomment(const struct value_type *type, const char *line, struct buffer *out,
		     struct error *err)
{
	const char *text;

	buffer_add(out, line, before_comment(line));
	text = buffer_text(out);
	if (type->words && strchr(text, '=') && !streq(text, line)) {
		refuse(err, EINVAL, "is '%s' a comment or a part of the value?",
		       quote(line + strlen(text) + 1));
		return hint(err, "put the value in double quotes");
	}
	if (type->one_word && strpbrk(text, ", \t")) {
		refuse(err, EINVAL, "is '%s' one value or several?", quote(text));
		return hint(err, "give each a line of its own, or put one in double quotes");
	}
	/* Pasted from a web page, these would make a pattern that hides nothing. */
	if (type->one_word &&
	    (strstr(text, "\u00a0") || strstr(text, "\u201c") || strstr(text, "\u2018"))) {
		refuse(err, EINVAL, "'%s' has a no-break space or a curly quote", quote(text));
		return hint(err, "if it is a part of the name, put the value in double quotes");
	}
	return 0;
}

/* The length of the Unicode space, such as a no-break space, at the start of text, or 0. */
static size_t unicode_space_length(const char *text)
{
	static const char *const spaces[] = { "\u00a0", "\u2002", "\u2003", "\u2004", "\u2005",
					      "\u2006", "\u2007", "\u2008", "\u2009", "\u200a",
					      "\u202f", "\u205f", "\u3000" };

	if (isascii(*text))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++)
		if (skip_prefix(text, spaces[i]))
			return strlen(spaces[i]);
	return 0;
}

/*
 * A list that was pasted from a web page may have no-break spaces between its words. No host, port
 * or variable has one in its name, so they become plain spaces. The VALUE of NAME=VALUE is kept.
 */
static void add_with_plain_spaces(struct buffer *out, const char *line)
{
	for (const char *end = line; *end && *end != '=';) {
		size_t space = unicode_space_length(end);

		if (space) {
			buffer_format(out, "%.*s ", (int)(end - line), line);
			line = end + space;
		}
		end += space ?: 1;
	}
	buffer_add_text(out, line);
}

int key_split(const struct key *key, const char *line, struct strings *values, struct error *err)
{
	AUTO(buffer) plain = { 0 };
	AUTO(buffer) text = { 0 };
	int r;

	if (key->type->verbatim) {
		strings_add(values, line);
		return 0;
	}
	if (key->type->words) {
		add_with_plain_spaces(&plain, line);
		line = buffer_text(&plain) + strspn(buffer_text(&plain), " \t");
	}
	r = *line == '"' || *line == '\'' ? unquote(line, &text, err)
					  : uncomment(key->type, line, &text, err);
	if (r < 0)
		return wrap(err, "%s", key->name);
	if (!key->type->words || strchr(buffer_text(&text), '='))
		strings_add(values, buffer_text(&text));
	else
		for (char *rest = text.data, *word; (word = strtok_r(rest, ", \t", &rest));)
			strings_add(values, word);
	if (!values->len)
		strings_add(values, "");
	return 0;
}

int key_set(const struct key *key, void *object, const char *value, const char *dir,
	    struct error *err)
{
	int r = *value ? key->type->parse((char *)object + key->offset, value, dir, err)
		       : refuse(err, EINVAL, "the value is missing");

	return r < 0 ? wrap(err, "%s", key->name) : 0;
}

int keys_apply(const struct key *table, void *object, const struct ini_entry *entry,
	       const char *dir, struct error *err)
{
	AUTO(strings) values = { 0 };
	const struct key *key;
	int r = key_find(table, entry->key, &key, err);

	if (r < 0)
		return r;
	r = key_split(key, entry->value, &values, err);
	if (r < 0)
		return r;
	list_each (value, &values) {
		r = key_set(key, object, *value, dir, err);
		if (r < 0)
			return r;
	}
	return 0;
}

void keys_release(const struct key *table, void *object)
{
	for (; table->name; table++)
		if (table->type->release)
			table->type->release((char *)object + table->offset);
}
