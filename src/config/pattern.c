#include "session/config/pattern.h"

#include "session/util/text.h"

#include <ctype.h>

static const struct {
	const char *name;
	int (*has)(int);
} classes[] = {
	{ "[:alnum:]", isalnum }, { "[:alpha:]", isalpha }, { "[:blank:]", isblank },
	{ "[:cntrl:]", iscntrl }, { "[:digit:]", isdigit }, { "[:graph:]", isgraph },
	{ "[:lower:]", islower }, { "[:print:]", isprint }, { "[:punct:]", ispunct },
	{ "[:space:]", isspace }, { "[:upper:]", isupper }, { "[:xdigit:]", isxdigit },
};

static unsigned char other_case(unsigned char byte)
{
	return isascii(byte) && isalpha(byte) ? byte ^ ('a' - 'A') : byte;
}

/* Takes one character, which may be escaped. Returns 0, and stays, at the end. */
static unsigned char take_literal(const char **glob)
{
	if (**glob == '\\')
		++*glob;
	return **glob ? *(*glob)++ : 0;
}

/* Takes one member of a set. Returns whether it has `a` or `b`, or -1 if the set never ends. */
static int take_member(const char **glob, unsigned char a, unsigned char b)
{
	unsigned char low, high;

	for (size_t i = 0; **glob == '[' && i < ARRAY_SIZE(classes); i++) {
		const char *rest = skip_prefix(*glob, classes[i].name);

		if (rest) {
			*glob = rest;
			return isascii(a) && (classes[i].has(a) || classes[i].has(b));
		}
	}
	low = high = take_literal(glob);
	if (**glob == '-' && (*glob)[1] != ']') {
		++*glob;
		high = take_literal(glob);
	}
	if (!high)
		return -1;
	return a == low || b == low || (low <= a && a <= high) || (low <= b && b <= high);
}

/* What follows the first item of `glob` if that matches the byte, else NULL. */
static const char *match_byte(const char *glob, unsigned char byte, bool fold_case)
{
	unsigned char twin = fold_case ? other_case(byte) : byte, literal;
	bool negated, found = false;

	if (*glob == '?')
		return glob + 1;
	if (*glob != '[') {
		literal = take_literal(&glob);
		return literal == byte || literal == twin ? glob : NULL;
	}
	negated = glob[1] == '!' || glob[1] == '^';
	glob += 1 + negated;
	do {
		int r = take_member(&glob, byte, twin);

		if (r < 0)
			return NULL;
		found |= r;
	} while (*glob != ']');
	return found != negated ? glob + 1 : NULL;
}

static bool ends_component(const char *text)
{
	return !*text || *text == '/';
}

/*
 * Matches the first component of each, and returns the end of the glob's, or NULL. Only the last
 * star is ever tried again: whatever an earlier one could take, it can take too.
 */
static const char *match_component(const char *glob, const char *name, bool fold_case)
{
	const char *after_star = NULL, *star_end = NULL;

	for (;;) {
		const char *next;

		if (*glob == '*') {
			after_star = ++glob;
			star_end = name;
		} else if (ends_component(name)) {
			return ends_component(glob) ? glob : NULL;
		} else if ((next = match_byte(glob, *name, fold_case))) {
			glob = next;
			name++;
		} else if (after_star) {
			glob = after_star;
			name = ++star_end;
		} else {
			return NULL;
		}
	}
}

static const char *next_component(const char *text)
{
	text = strchrnul(text, '/');
	return *text ? text + 1 : text;
}

static bool is_double_star(const char *glob)
{
	return glob[0] == '*' && glob[1] == '*' && ends_component(glob + strspn(glob, "*"));
}

/* The same method one level up, with "**" for the star and components for bytes. */
static bool match_path(const char *glob, const char *path, bool fold_case)
{
	const char *after_star = NULL, *star_end = NULL;

	while (*path) {
		const char *end;

		if (is_double_star(glob)) {
			after_star = glob = next_component(glob);
			star_end = path;
			if (!*glob)
				return true;
		} else if ((end = match_component(glob, path, fold_case))) {
			glob = next_component(end);
			path = next_component(path);
		} else if (after_star) {
			glob = after_star;
			path = star_end = next_component(star_end);
		} else {
			return false;
		}
	}
	return !*glob;
}

static size_t without_trailing_spaces(const char *line)
{
	size_t len = 0;

	for (const char *next = line; *next;) {
		bool is_space = *next == ' ';

		take_literal(&next);
		if (!is_space)
			len = next - line;
	}
	return len;
}

struct pattern *patterns_add(struct patterns *patterns, const char *line)
{
	struct pattern pattern = { .negated = *line == '!' };
	const char *glob = line + pattern.negated;
	size_t len = without_trailing_spaces(glob);

	pattern.dir_only = len && glob[len - 1] == '/';
	len -= pattern.dir_only;
	pattern.anchored = memchr(glob, '/', len);
	if (len && *glob == '/') {
		glob++;
		len--;
	}
	if (*line == '#' || !len || glob[len - 1] == '/')
		return NULL;
	pattern.glob = xstrndup(glob, len);
	*list_push(patterns) = pattern;
	return &patterns->at[patterns->len - 1];
}

void patterns_parse(struct patterns *patterns, const char *text, size_t len)
{
	static const char mark[] = "\xef\xbb\xbf";
	size_t start = len >= strlen(mark) && !memcmp(text, mark, strlen(mark)) ? strlen(mark) : 0;

	while (start < len) {
		const char *newline = memchr(text + start, '\n', len - start);
		size_t end = newline ? (size_t)(newline - text) : len;
		AUTO_FREE char *line = xstrndup(
			text + start, end - start - (end > start && text[end - 1] == '\r'));

		patterns_add(patterns, line);
		start = end + 1;
	}
}

void patterns_release(struct patterns *patterns)
{
	list_each (pattern, patterns)
		free(pattern->glob);
	free(patterns->at);
	*patterns = (struct patterns){ 0 };
}

/* Most patterns fail at their first byte, and every path of a project is tried on all of them. */
static bool starts_otherwise(const char *glob, const char *text)
{
	bool is_literal = *glob != '*' && *glob != '?' && *glob != '[' && *glob != '\\';

	/* The bit for a letter's case is left to the full match. */
	return is_literal && (*glob ^ *text) & ~('a' ^ 'A');
}

const struct pattern *patterns_find(const struct patterns *patterns, const char *path, bool is_dir)
{
	const char *name = path_name(path);

	list_each_reverse (pattern, patterns) {
		const char *text = pattern->anchored ? path : name;

		if ((pattern->dir_only && !is_dir) || starts_otherwise(pattern->glob, text))
			continue;
		if (match_path(pattern->glob, text, patterns->fold_case))
			return pattern;
	}
	return NULL;
}

const struct pattern *patterns_cover(const struct patterns *patterns, const char *path, bool is_dir)
{
	AUTO_FREE char *prefix = patterns->len ? xstrdup(path) : NULL;

	for (char *slash = prefix; slash;) {
		const struct pattern *found;

		slash = strchr(slash, '/');
		if (slash)
			*slash = '\0';
		found = patterns_find(patterns, prefix, slash || is_dir);
		if (found && !found->negated)
			return found;
		if (slash)
			*slash++ = '/';
	}
	return NULL;
}

static bool leads_below(const char *glob, const char *dir, bool fold_case)
{
	for (; *dir && !is_double_star(glob); dir = next_component(dir)) {
		glob = match_component(glob, dir, fold_case);
		if (!glob)
			return false;
		glob = next_component(glob);
	}
	return *glob;
}

bool patterns_lead_below(const struct patterns *patterns, const char *dir)
{
	list_each (pattern, patterns)
		if (pattern->anchored && !pattern->negated &&
		    leads_below(pattern->glob, dir, patterns->fold_case))
			return true;
	return false;
}
