#include "config/shell-syntax.h"

#include <string.h>

/* 0 if the line has none. */
static size_t distance_to_closing_quote(const char *quote)
{
	const char *end = quote + 1;

	while (*end && *end != '\n' && *end != *quote)
		end += 1 + (*end == '\\' && *quote == '"' && end[1]);
	return *end == *quote ? end - quote : 0;
}

size_t bracketed_length(const char *text, const char pair[2])
{
	const char *end = text;
	int depth = 0;

	do {
		end += *end == '"' || *end == '\'' ? distance_to_closing_quote(end) : 0;
		depth += (*end == pair[0]) - (*end == pair[1]);
		end += 1 + (*end == '\\' && end[1]);
	} while (*end && depth > 0);
	return end - text;
}

size_t subscript_length(const char *text)
{
	size_t len = *text == '[' ? 1 + strspn(text + 1, NAME_CHARACTERS "$-.,@*") : 0;

	return len && text[len] == ']' ? len + 1 : 0;
}

size_t assignment_length(const char *text)
{
	size_t len = strspn(text, NAME_CHARACTERS "-.");

	if (!len)
		return 0;
	if (text[len] == '[' && text[len + strcspn(text + len, "] \t\n")] == ']')
		len += strcspn(text + len, "]") + 1;
	len += text[len] == '+';
	return text[len] == '=' && text[len + 1] != '=' ? len + 1 : 0;
}
