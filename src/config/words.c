#include "session/config/words.h"

#include "session/util/text.h"

#define BLANKS " \t\r"
#define BETWEEN_COMMANDS "\n;&|()`="
#define BETWEEN_WORDS BLANKS BETWEEN_COMMANDS "<>,[]"

/* How deep quotes within quotes are read: JSON, then "sh -c", then that shell's own. */
#define MAX_NESTING 4

/* Their values are patterns or prose, and often name the project's sources. */
static const char *const data_keys[] = {
	"allow",   "ask",	  "deny",    "allowedTools", "files", "exclude",
	"include", "glob",	  "matcher", "name",	     "id",    "sources",
	"outputs", "description", "prompt",  "watch_files",
};

/* The word after one of these is a program's name too. */
static const char *const wrappers[] = {
	"!",   "{",    "-",   "if",   "then", "else",  "elif",	"do",  "while",	  "exec",
	"env", "time", "npx", "bunx", "nice", "nohup", "xargs", "run", "command",
};

void words_release(struct words *words)
{
	list_each (word, words)
		free(word->text);
	free(take(words).at);
}

/* The quote that closes the one at `text`, or NULL. An apostrophe in prose has none on its line. */
static const char *closing_quote(const char *text)
{
	if (*text != '"' && *text != '\'')
		return NULL;
	for (const char *end = text + 1; *end && *end != '\n'; end++) {
		if (*end == *text)
			return end;
		end += *text == '"' && *end == '\\' && end[1];
	}
	return NULL;
}

static void add_unquoted(struct buffer *word, const char *open, const char *close)
{
	for (const char *text = open + 1; text < close; text++) {
		bool escaped = *open == '"' && *text == '\\';

		text += escaped;
		buffer_add(word, escaped && strchr("nrt", *text) ? "\n" : text, 1);
	}
}

/* In "run: make" and in JSON a colon ends a key. In "https://" it does not. */
static bool is_key_colon(const char *text, bool after_quote)
{
	return *text == ':' && (after_quote || strchr(BLANKS "\n", text[1]));
}

/* One of JSON or of a shell's group, and not one of "${NAME}" or "{{name}}". */
static bool is_lone_brace(const char *text, const struct buffer *word)
{
	if (*text == '{')
		return !word->len && text[1] != '{';
	return *text == '}' && (!strchr(buffer_text(word), '{') || strchr("\"'", text[-1]));
}

static const char *take_word(const char *text, struct buffer *word)
{
	bool after_quote = false;

	while (!strchr(BETWEEN_WORDS, *text) && !is_key_colon(text, after_quote)) {
		const char *close = closing_quote(text);

		after_quote = close;
		if (close) {
			add_unquoted(word, text, close);
			text = close + 1;
		} else if (strchr("\"'", *text) || is_lone_brace(text, word)) {
			return text + 1;
		} else {
			text += *text == '\\' && text[1] && text[1] != '\n';
			buffer_add(word, text++, 1);
		}
	}
	return text;
}

/* Where the value at `text` ends. With `stop_at_object`, that is where an object begins in it. */
static const char *value_end(const char *text, bool stop_at_object)
{
	int depth = 0;

	for (; *text; text++) {
		text = closing_quote(text) ?: text;
		if ((*text == '{' && stop_at_object) || (!depth && strchr("\n,]}", *text)))
			break;
		depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
	}
	return text;
}

/* If a key has just ended at `text`, where its value begins; else NULL. */
static const char *value_start(const char *text)
{
	text += strspn(text, BLANKS);
	return *text == ':' || *text == '=' ? text + 1 + strspn(text + 1, BLANKS) : NULL;
}

static bool starts_comment(const char *text)
{
	return (*text == '#' && text[1] != '!') || skip_prefix(text, "// ");
}

static void split(struct words *words, const char *text, bool is_settings, int nesting)
{
	bool starts_command = true;
	char redirection = 0;

	while (*text) {
		AUTO(buffer) word = { 0 };
		const char *value;

		if (starts_comment(text)) {
			text = strchrnul(text, '\n');
			continue;
		}
		/* In a makefile, "@" stands before a command that is not to be echoed. */
		if (strchr(BETWEEN_WORDS ":", *text) || (*text == '@' && starts_command) ||
		    skip_prefix(text, "#!")) {
			starts_command |= strchr(BETWEEN_COMMANDS ":", *text) != NULL;
			if (!strchr(BLANKS, *text))
				redirection = strchr("<>", *text) ? *text : 0;
			text += *text == '#' ? 2 : 1;
			continue;
		}
		text = take_word(text, &word);
		if (!word.len)
			continue;
		value = is_settings ? value_start(text) : NULL;
		if (value && is_one_of(word.data, data_keys, ARRAY_SIZE(data_keys))) {
			text = value_end(value, true);
			continue;
		}
		*list_push(words) =
			(struct word){ xstrdup(word.data), starts_command, take(&redirection) };
		if (nesting < MAX_NESTING && strpbrk(word.data, BETWEEN_WORDS "\"'"))
			split(words, word.data, false, nesting + 1);
		starts_command &= *word.data == '-' ||
				  is_one_of(path_name(word.data), wrappers, ARRAY_SIZE(wrappers));
	}
}

void words_of_script(struct words *words, const char *text)
{
	split(words, text, false, 0);
}

void words_of_settings(struct words *words, const char *text)
{
	split(words, text, true, 0);
}

void words_of_key(struct words *words, const char *text, const char *key)
{
	while (*key && (text = strstr(text, key))) {
		const char *start;
		AUTO_FREE char *value = NULL;

		text += strlen(key);
		start = value_start(text + (*text == '"'));
		if (!start)
			continue;
		text = value_end(start, false);
		value = xstrndup(start, text - start);
		words_of_settings(words, value);
	}
}

/* Where the code at `text` ends. A backtick that nothing closes is only a backtick. */
static const char *skip_code(const char *text)
{
	size_t len = strspn(text, "`");
	const char *close = memmem(
		text + len, len < 3 ? strcspn(text + len, "\n") : strlen(text + len), text, len);

	return (close ?: text) + len;
}

void imports_of_markdown(struct strings *paths, const char *text)
{
	for (const char *at = text; (at = strpbrk(at, "@`"));) {
		AUTO(buffer) path = { 0 };

		if (*at == '`') {
			at = skip_code(at);
			continue;
		}
		if (at++ != text && !strchr(BLANKS "\n", at[-2]))
			continue;
		for (; !strchr(BLANKS "\n#", *at); at++) {
			at += skip_prefix(at, "\\ ") != NULL;
			buffer_add(&path, at, 1);
		}
		if (path.len)
			strings_add(paths, path.data);
	}
}
