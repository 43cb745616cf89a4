#include "session/config/keys.h"
#include "session/config/settings.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <ctype.h>

/* Each is tried on every path of a project, and a project's own file may add them. */
#define MAX_PATTERNS 1000

static int not_a(const char *text, const char *expected, struct error *err)
{
	return refuse(err, EINVAL, "'%s' is not %s", quote(text), expected);
}

static size_t name_length(const char *text)
{
	size_t len = 0;

	while (isalpha((unsigned char)text[len]) || text[len] == '_' ||
	       (len && isdigit((unsigned char)text[len])))
		len++;
	return len;
}

static int expand_home(const char *text, const char *dir, char **path, struct error *err)
{
	const char *rest = path_within(text, "~");

	if (rest && !home_directory())
		return refuse(err, ENOENT, "'~' needs HOME to be an absolute path");
	*path = rest ? path_normalize(home_directory(), rest + strspn(rest, "/"))
		     : path_normalize(dir, text);
	return 0;
}

int expand_path(const char *text, const char *dir, char **path, struct error *err)
{
	const char *start = skip_prefix(text, "${") ?: skip_prefix(text, "$");
	AUTO_FREE char *name = start ? xstrndup(start, name_length(start)) : NULL;
	AUTO_FREE char *fallback = NULL, *whole = NULL;
	const char *rest, *value;

	if (!name || !*name)
		return expand_home(text, dir, path, err);
	rest = start + strlen(name);
	if (text[1] == '{') {
		const char *end = strchr(rest, '}');

		if (!end || (end != rest && !skip_prefix(rest, ":-")))
			return not_a(text, "a path that starts with ${NAME} or ${NAME:-PATH}", err);
		if (end != rest)
			fallback = xstrndup(rest + 2, end - rest - 2);
		rest = end + 1;
	}
	value = getenv(name);
	if (!value || !*value)
		value = fallback;
	if (!value)
		return refuse(err, ENOENT, "'%s' needs %s to be set", quote(text), name);
	whole = format("%s%s", value, rest);
	return expand_home(whole, dir, path, err);
}

static int parse_flag(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	static const char *const words[] = { "no", "yes", "off", "on", "false", "true", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strcasecmp(text, words[i]) == 0) {
			*(bool *)field = i % 2;
			return 0;
		}
	}
	return not_a(text, "'yes' or 'no'", err);
}

static int parse_bytes(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	return parse_size(text, field) < 0 ? not_a(text, "a size such as '500 MB'", err) : 0;
}

/* A bare number would be seconds, where people mean days. */
static int parse_time(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	if (parse_duration(text, field) < 0 ||
	    (*(uint64_t *)field && !isalpha((unsigned char)text[strlen(text) - 1])))
		return not_a(text, "a time such as '12h' or '30 days'", err);
	return 0;
}

static int parse_text(void *field, const char *text, UNUSED const char *dir,
		      UNUSED struct error *err)
{
	free_pointer(field);
	*(char **)field = xstrdup(text);
	return 0;
}

static int parse_path(void *field, const char *text, const char *dir, struct error *err)
{
	free(take((char **)field));
	return expand_path(text, dir, field, err);
}

static int add_port(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	unsigned long port = strtoul(text, NULL, 10);

	if (text[strspn(text, "0123456789")] || !port || port > UINT16_MAX)
		return not_a(text, "a port from 1 to 65535", err);
	list_each (known, (struct ports *)field)
		if (*known == port)
			return 0;
	*list_push((struct ports *)field) = port;
	return 0;
}

static int add_text(void *field, const char *text, UNUSED const char *dir, UNUSED struct error *err)
{
	strings_add(field, text);
	return 0;
}

static int add_program(void *field, const char *text, const char *dir, struct error *err)
{
	if (strpbrk(text, "/*?"))
		return not_a(text, "the plain name of a program, such as 'curl'", err);
	return add_text(field, text, dir, err);
}

static int add_path(void *field, const char *text, const char *dir, struct error *err)
{
	char *path = NULL;
	int r = expand_path(text, dir, &path, err);

	if (r < 0)
		return r;
	strings_adopt(field, path);
	return 0;
}

static int add_optional_path(void *field, const char *text, const char *dir, struct error *err)
{
	int r = add_path(field, text, dir, err);

	if (r != -ENOENT)
		return r;
	error_release(err);
	return 0;
}

/* To git, "./name" and "~/name" are patterns that match nothing. */
static int add_pattern(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	if (skip_prefix(text, "~/") || skip_prefix(text, "../"))
		return not_a(text, "a pattern for paths inside the directory", err);
	if (((struct strings *)field)->len == MAX_PATTERNS)
		return refuse(err, E2BIG, "there are more than %d patterns", MAX_PATTERNS);
	strings_add(field, text + (skip_prefix(text, "./") ? 1 : 0));
	return 0;
}

static int add_variable(void *field, const char *text, const char *dir, struct error *err)
{
	const char *end = text + name_length(text);

	if (end == text || (*end && *end != '=' && !streq(end, "*")))
		return not_a(text, "NAME, PREFIX* or NAME=VALUE", err);
	return add_text(field, text, dir, err);
}

/* The VALUE of "NAME=VALUE", with or without blanks, or NULL. */
static const char *after_name(const char *text)
{
	const char *end = text + name_length(text);
	const char *value = end == text ? NULL : skip_prefix(end + strspn(end, " \t"), "=");

	return value && *value ? value + strspn(value, " \t") : NULL;
}

static void add_named(struct strings *list, const char *text, const char *value)
{
	strings_adopt(list, format("%.*s=%s", (int)name_length(text), text, value));
}

static int add_named_path(void *field, const char *text, const char *dir, struct error *err)
{
	AUTO_FREE char *path = NULL;
	const char *value = after_name(text);
	int r = value ? expand_path(value, dir, &path, err) : not_a(text, "NAME=PATH", err);

	if (r < 0)
		return r;
	add_named(field, text, path);
	return 0;
}

static int add_named_command(void *field, const char *text, UNUSED const char *dir,
			     struct error *err)
{
	const char *value = after_name(text);

	if (!value)
		return not_a(text, "NAME=COMMAND", err);
	add_named(field, text, value);
	return 0;
}

static void release_ports(void *field)
{
	free(((struct ports *)field)->at);
}

static void release_strings(void *field)
{
	strings_release(field);
}

#define STRINGS .release = release_strings, .list = true

const struct value_type flag_value = { .parse = parse_flag };
const struct value_type size_value = { .parse = parse_bytes };
const struct value_type duration_value = { .parse = parse_time };
const struct value_type text_value = { .parse = parse_text, .release = free_pointer };
const struct value_type verbatim_value = { parse_text, free_pointer, .verbatim = true };
const struct value_type path_value = { .parse = parse_path, .release = free_pointer };
const struct value_type port_values = { add_port, release_ports, .list = true, .words = true };
const struct value_type word_values = { add_text, STRINGS, .words = true };
const struct value_type program_names = { add_program, STRINGS, .words = true };
const struct value_type path_values = { add_path, STRINGS };
const struct value_type optional_path_values = { add_optional_path, STRINGS };
const struct value_type pattern_values = { add_pattern, STRINGS, .one_word = true };
const struct value_type command_values = { add_text, STRINGS, .verbatim = true };
const struct value_type variable_values = { add_variable, STRINGS, .words = true };
const struct value_type named_path_values = { add_named_path, STRINGS };
const struct value_type named_command_values = { add_named_command, STRINGS, .verbatim = true };
