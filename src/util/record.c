#include "session/util/record.h"

#include "session/util/text.h"

#include <ctype.h>
#include <inttypes.h>

#define RECORD_LIMIT (1U << 30)

static const char last_line[] = "end\n";

static bool needs_escape(unsigned char byte)
{
	return byte <= ' ' || byte == '%' || byte == 0x7f;
}

static void end_line(struct buffer *out)
{
	if (out->len)
		buffer_add_text(out, "\n");
}

void record_row(struct buffer *out, const char *key)
{
	end_line(out);
	buffer_add_text(out, key);
}

void record_text(struct buffer *out, const char *text)
{
	buffer_add_text(out, *text ? " " : " %");
	while (*text) {
		size_t span = 0;

		while (!needs_escape(text[span]))
			span++;
		buffer_add(out, text, span);
		text += span;
		if (*text)
			buffer_format(out, "%%%02X", (unsigned char)*text++);
	}
}

void record_number(struct buffer *out, int64_t number)
{
	buffer_format(out, " %" PRId64, number);
}

void record_end(struct buffer *out)
{
	end_line(out);
	buffer_add_text(out, last_line);
}

int record_save(struct buffer *out, int dir, const char *name, enum durability durability)
{
	record_end(out);
	return replace_file(dir, name, out->data, out->len, durability);
}

int record_parse(struct record *record, struct buffer *bytes)
{
	const char *text = buffer_text(bytes);
	size_t len = bytes->len;

	*record = (struct record){ .bytes = take(bytes) };
	if (strlen(text) != len || !has_suffix(text, last_line))
		return -EBADMSG;
	len -= strlen(last_line);
	if (len && text[len - 1] != '\n')
		return -EBADMSG;
	buffer_resize(&record->bytes, len);
	record->rows = record->bytes.data;
	return 0;
}

int record_load(struct record *record, int dir, const char *name)
{
	AUTO(buffer) bytes = { 0 };
	int r = read_file(dir, name, RECORD_LIMIT, &bytes);

	if (r < 0)
		return r;
	return bytes.len ? record_parse(record, &bytes) : -ENOENT;
}

const char *record_next(struct record *record)
{
	if (!record->rows || !*record->rows)
		return NULL;
	record->fields = strsep(&record->rows, "\n");
	return strsep(&record->fields, " ");
}

bool record_has_field(const struct record *record)
{
	return record->fields;
}

static bool unescape(char *field)
{
	char *out = field;

	for (const char *in = streq(field, "%") ? "" : field; *in; out++) {
		if (*in != '%') {
			*out = *in++;
			continue;
		}
		if (!isxdigit((unsigned char)in[1]) || !isxdigit((unsigned char)in[2]))
			return false;
		*out = (char)strtol((char[]){ in[1], in[2], '\0' }, NULL, 16);
		if (!*out)
			return false;
		in += 3;
	}
	*out = '\0';
	return true;
}

const char *record_get_text(struct record *record)
{
	char *field = strsep(&record->fields, " ");

	if (field && *field && unescape(field))
		return field;
	record->damaged = true;
	return "";
}

int64_t record_get_number(struct record *record)
{
	const char *text = record_get_text(record);
	int64_t number;
	char *end;

	errno = 0;
	number = strtoll(text, &end, 10);
	if (*text && !*end && !errno)
		return number;
	record->damaged = true;
	return 0;
}

void record_get_rest(struct record *record, struct strings *out)
{
	while (record_has_field(record))
		strings_add(out, record_get_text(record));
}

void record_release(struct record *record)
{
	buffer_release(&record->bytes);
	*record = (struct record){ 0 };
}
