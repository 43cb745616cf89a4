#include "session/config/ini.h"

#include "session/util/io.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>

#define BLANKS " \t"

/*
 * inih cuts lines at 200 bytes and section names at 50, without a word. So it is shown only the
 * start of each line, and values and section names are taken from the whole.
 */
struct reader {
	char *rest, *line;
	const char *window; /* inih's copy of `line` */
	bool understood;
	struct ini_entry entry;
	ini_visitor *visit;
	void *context;
	struct error *err;
	int result;
};

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isblank((unsigned char)end[-1]))
		*--end = '\0';
	return text + strspn(text, BLANKS);
}

static char *cut_line(char **rest)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");

	*rest = end + (skip_prefix(end, "\r\n") ? 2 : *end != '\0');
	*end = '\0';
	return trim(line);
}

static bool is_comment(const char *text)
{
	return strchr("#;", text[strspn(text, BLANKS)]);
}

static int enter_section(struct reader *reader)
{
	char *end = reader->line;

	do
		end = strchr(end + 1, ']');
	while (end && !is_comment(end + 1));
	if (!end)
		return refuse(reader->err, EINVAL, "a section's line must end with ']'");
	*end = '\0';
	reader->entry.section = trim(reader->line + 1);
	reader->entry.key = reader->entry.value = NULL;
	return reader->visit(&reader->entry, reader->context, reader->err);
}

static char *next_line(char *window, int size, void *pointer)
{
	struct reader *reader = pointer;

	if (!reader->understood)
		reader->result = refuse(reader->err, EINVAL, "expected 'KEY = VALUE', not '%.60s'",
					quote(reader->line));
	while (reader->result >= 0 && *reader->rest) {
		reader->line = cut_line(&reader->rest);
		reader->entry.line++;
		if (*reader->line == '[') {
			reader->result = enter_section(reader);
		} else if (!is_comment(reader->line)) {
			snprintf(window, size, "%.*s\n", size - 3, reader->line);
			reader->window = window;
			reader->understood = false;
			return window;
		}
	}
	return NULL;
}

static int take_pair(void *pointer, UNUSED const char *section, const char *name, const char *value)
{
	struct reader *reader = pointer;
	AUTO_FREE char *key = xstrdup(name);
	const char *whole = reader->line + strnlen(reader->line, value - reader->window);

	for (char *letter = key; *letter; letter++)
		*letter = *letter == '_' ? '-' : tolower((unsigned char)*letter);
	reader->understood = true;
	reader->entry.key = key;
	reader->entry.value = whole + strspn(whole, BLANKS);
	reader->result = reader->visit(&reader->entry, reader->context, reader->err);
	return true;
}

int ini_read(const char *text, size_t len, const char *file, ini_visitor *visit, void *context,
	     struct error *err)
{
	AUTO_FREE char *copy = xstrndup(text, len);
	struct reader reader = {
		.rest = copy + (skip_prefix(copy, "\xef\xbb\xbf") ? 3 : 0),
		.understood = true,
		.entry = { .section = "", .file = file },
		.visit = visit,
		.context = context,
		.err = err,
	};

	if (strlen(copy) != len) {
		refuse(err, EILSEQ, "%s: it has NUL bytes, as UTF-16 does", quote(file));
		return hint(err, "save it as UTF-8");
	}
	ini_parse_stream(next_line, &reader, take_pair, &reader);
	return reader.result < 0 ? wrap(err, "%s:%zu", quote(file), reader.entry.line) : 0;
}

int ini_load(const char *path, struct buffer *text, struct error *err)
{
	int r = read_file(AT_FDCWD, path, INI_FILE_LIMIT, text);

	return r >= 0 || r == -ENOENT || r == -ENOTDIR
		       ? 0
		       : fail(err, -r, "cannot read '%s'", quote(path));
}

const char *ini_section_operand(const char *section, const char *kind)
{
	size_t len = strcspn(section, BLANKS);

	if (len != strlen(kind) || strncasecmp(section, kind, len) != 0)
		return NULL;
	return section + len + strspn(section + len, BLANKS);
}
