#include "session/config/toml.h"

#include "session/util/text.h"

#include <sys/param.h>

#define BLANKS " \t"
#define BARE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define MAX_DEPTH 32

/* Where toml_set() can put its key. */
struct place {
	const struct strings *path;
	const char *start, *value, *end; /* of the key's own statement, if it has one */
	const char *table;		 /* the line after the header of its table */
	bool closed;			 /* a dotted key or an inline table defines that table */
};

struct parser {
	const char *at;
	json_t *root, *comments;
	json_t *table;	       /* that of the last header */
	struct strings header; /* its path */
	struct place *place;   /* or NULL */
};

static void parser_release(struct parser *parser)
{
	json_decref(parser->root);
	json_decref(parser->comments);
	strings_release(&parser->header);
}

static bool consume(struct parser *parser, const char *token)
{
	const char *rest = skip_prefix(parser->at + strspn(parser->at, BLANKS), token);

	if (rest)
		parser->at = rest;
	return rest;
}

/* Skips blanks, line ends and comments. */
static void skip_space(struct parser *parser)
{
	while (*(parser->at += strspn(parser->at, BLANKS "\r\n")) == '#') {
		size_t len = strcspn(parser->at, "\r\n");

		json_array_append_new(parser->comments, json_stringn_nocheck(parser->at, len));
		parser->at += len;
	}
}

static json_t *as_text(const char *start, const char *end)
{
	return json_pack("[s%]", start, (size_t)(end - start));
}

/* TOML's basic strings are JSON's, but for a few escapes. */
static json_t *read_string(struct parser *parser)
{
	const char *start = parser->at, triple[] = { *start, *start, *start, '\0' };
	const char *mark = skip_prefix(start, triple) ? triple : triple + 2;
	const char *end = start + strlen(mark);

	for (; !skip_prefix(end, mark); end += 1 + (*end == '\\' && *mark == '"' && end[1]))
		if (!*end || (*end == '\n' && mark != triple))
			return NULL;
	parser->at = end + (mark == triple ? strspn(end, triple) : 1);
	if (mark == triple)
		return as_text(start, parser->at);
	if (*mark == '\'')
		return json_stringn(start + 1, end - start - 1);
	return json_loadb(start, parser->at - start, JSON_DECODE_ANY, NULL)
		       ?: as_text(start, parser->at);
}

static bool read_key(struct parser *parser, struct strings *path)
{
	do {
		json_auto_t *name = NULL;
		size_t len;

		parser->at += strspn(parser->at, BLANKS);
		len = strspn(parser->at, BARE);
		if (len)
			name = json_stringn(parser->at, len);
		else if (*parser->at == '"' || *parser->at == '\'')
			name = read_string(parser);
		if (!json_is_string(name) || path->len == MAX_DEPTH)
			return false;
		parser->at += len;
		strings_add(path, json_string_value(name));
	} while (consume(parser, "."));
	return true;
}

/* Makes the tables that are missing. An array of tables stands for its last one. */
static json_t *enter(json_t *table, const struct strings *path, size_t len)
{
	for (size_t i = 0; json_is_object(table) && i < len; i++) {
		if (!json_object_get(table, path->at[i]))
			json_object_set_new(table, path->at[i], json_object());
		table = json_object_get(table, path->at[i]);
		if (json_is_array(table))
			table = json_array_get(table, json_array_size(table) - 1);
	}
	return json_is_object(table) ? table : NULL;
}

static json_t *read_value(struct parser *parser, int depth);

/* Reads "KEY = VALUE" into the table. Returns where the value starts, or NULL. */
static const char *read_pair(struct parser *parser, json_t *table, struct strings *key, int depth)
{
	const char *value, *name;

	if (!read_key(parser, key) || !consume(parser, "="))
		return NULL;
	value = parser->at += strspn(parser->at, BLANKS);
	table = enter(table, key, key->len - 1);
	name = key->at[key->len - 1];
	if (json_object_get(table, name) ||
	    json_object_set_new(table, name, read_value(parser, depth)) < 0)
		return NULL;
	return value;
}

/* The rest of an array or an inline table. */
static json_t *read_items(struct parser *parser, json_t *empty, const char *end, int depth)
{
	json_auto_t *items = empty;

	for (skip_space(parser); !consume(parser, end); skip_space(parser)) {
		AUTO(strings) key = { 0 };

		if (json_is_array(items) ? json_array_append_new(items, read_value(parser, depth))
					 : !read_pair(parser, items, &key, depth))
			return NULL;
		skip_space(parser);
		consume(parser, ",");
	}
	return json_incref(items);
}

static json_t *read_value(struct parser *parser, int depth)
{
	const char *start = parser->at;
	size_t len = strcspn(start, ",]}#\r\n");

	if (depth > MAX_DEPTH)
		return NULL;
	if (*start == '"' || *start == '\'')
		return read_string(parser);
	if (consume(parser, "["))
		return read_items(parser, json_array(), "]", depth + 1);
	if (consume(parser, "{"))
		return read_items(parser, json_object(), "}", depth + 1);
	while (len && strchr(BLANKS, start[len - 1]))
		len--;
	if (!len)
		return NULL;
	parser->at += len;
	return json_loadb(start, len, JSON_DECODE_ANY, NULL) ?: as_text(start, parser->at);
}

/* How many names two paths share at their start. */
static size_t common_length(const struct strings *a, const struct strings *b)
{
	size_t len = 0;

	while (len < a->len && len < b->len && streq(a->at[len], b->at[len]))
		len++;
	return len;
}

/* The rest of "[TABLE]" or "[[TABLE]]". */
static bool read_header(struct parser *parser)
{
	struct strings *path = &parser->header;
	struct place *place = parser->place;
	bool repeats = consume(parser, "[");

	strings_release(path);
	if (!read_key(parser, path) || !consume(parser, repeats ? "]]" : "]"))
		return false;
	if (repeats) {
		json_t *parent = enter(parser->root, path, path->len - 1);
		const char *name = path->at[path->len - 1];

		if (!json_object_get(parent, name))
			json_object_set_new(parent, name, json_array());
		if (json_array_append_new(json_object_get(parent, name), json_object()) < 0)
			return false;
	}
	if (place && path->len + 1 == place->path->len &&
	    common_length(path, place->path) == path->len) {
		place->table = strchrnul(parser->at, '\n');
		place->table += *place->table == '\n';
	}
	parser->table = enter(parser->root, path, path->len);
	return parser->table;
}

static bool read_statement(struct parser *parser)
{
	struct place *place = parser->place;
	AUTO(strings) key = { 0 };
	AUTO(strings) whole = { 0 };
	const char *start = parser->at, *value = read_pair(parser, parser->table, &key, 0);
	size_t common, table_len;

	if (!value || !place)
		return value;
	strings_extend(&whole, &parser->header);
	strings_extend(&whole, &key);
	common = common_length(&whole, place->path);
	table_len = place->path->len - 1;
	if (common == whole.len && common == place->path->len) {
		place->start = start;
		place->value = value;
		place->end = parser->at;
	} else if (parser->header.len < table_len && common >= MIN(whole.len, table_len)) {
		place->closed = true;
	}
	return true;
}

static json_t *parse(const char *text, struct place *place)
{
	AUTO(parser) parser = { text, json_object(), json_array(), .place = place };

	parser.table = parser.root;
	for (skip_space(&parser); *parser.at; skip_space(&parser))
		if (!(consume(&parser, "[") ? read_header(&parser) : read_statement(&parser)))
			return NULL;
	if (json_array_size(parser.comments))
		json_object_set(parser.root, "#", parser.comments);
	return take(&parser.root);
}

json_t *toml_parse(const char *text)
{
	return parse(text, NULL);
}

static void add_value(struct buffer *out, const json_t *value)
{
	AUTO_FREE char *text = json_dumps(value, JSON_ENCODE_ANY);

	buffer_add_text(out, text);
}

static void add_name(struct buffer *out, const char *name)
{
	json_auto_t *quoted = json_string(name);

	if (*name && !name[strspn(name, BARE)])
		buffer_add_text(out, name);
	else
		add_value(out, quoted);
}

/* Adds the key at the top of its table, which goes at the end of the text if it is new. */
static void add_statement(struct buffer *out, const char *text, const struct place *place,
			  const json_t *value)
{
	const struct strings *path = place->path;
	const char *rest = place->table ?: strchr(text, '\0');

	buffer_add(out, text, rest - text);
	if (rest > text && rest[-1] != '\n')
		buffer_add_text(out, "\n");
	if (!place->table) {
		for (size_t i = 0; i < path->len - 1; i++) {
			buffer_add_text(out, i ? "." : "\n[");
			add_name(out, path->at[i]);
		}
		buffer_add_text(out, "]\n");
	}
	add_name(out, path->at[path->len - 1]);
	buffer_add_text(out, " = ");
	add_value(out, value);
	buffer_format(out, "\n%s", rest);
}

void toml_set(struct buffer *text, const struct strings *path, const json_t *value)
{
	const char *old = buffer_text(text);
	struct place place = { path, .table = path->len == 1 ? old : NULL };
	json_auto_t *parsed = parse(old, &place);
	AUTO(buffer) new = { 0 };

	if (!parsed || (!place.start && (!value || place.closed)))
		return;
	if (place.start) {
		buffer_add(&new, old, (value ? place.value : place.start) - old);
		if (value)
			add_value(&new, value);
		buffer_add_text(&new, place.end + (!value && *place.end == '\n'));
	} else {
		add_statement(&new, old, &place, value);
	}
	swap(text, &new);
}
