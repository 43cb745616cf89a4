/*
 * Shell code. It is split into words as a shell would, and only whole words or values are replaced,
 * so that the copy parses whenever the original does. Quoted text may be code too, as in an alias,
 * and so is read again without its quotes.
 */
#include "session/config/scrub.h"

#include "config/shell-statement.h"
#include "config/shell-syntax.h"
#include "session/util/list.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define WORD_ENDS " \t\r\n;&|<>()"
/* Of quotes and substitutions within each other. What lies deeper is left out. */
#define MAX_DEPTH 12

static const char keywords[] =
	"if then elif else while until do ! time begin and or not builtin command";

struct reader {
	const char *at;
	bool fish;
	bool quoted; /* the text was in quotes, and may be no code at all */
	int depth;
	int functions; /* how many bodies of functions, or other blocks in them, are open */
	struct strings *withheld; /* the variables and commands that lost a value, with repeats */
};

struct word {
	struct buffer source;	/* as written, less the secrets in its expansions */
	struct buffer unquoted; /* the same without its quotes */
	struct buffer literal;	/* the same with "$" for each expansion */
	bool runs;		/* it has a command substitution */
};

static void read_commands(struct reader *reader, bool nested, bool is_prose, struct buffer *out);

static void word_release(struct word *word)
{
	buffer_release(&word->source);
	buffer_release(&word->unquoted);
	buffer_release(&word->literal);
}

static void copy(struct reader *reader, size_t len, struct buffer *out)
{
	len = strnlen(reader->at, len);
	buffer_add(out, reader->at, len);
	reader->at += len;
}

static void note_withheld(const struct reader *reader, const char *name)
{
	bool is_name = *name && !name[strspn(name, NAME_CHARACTERS "-.")] && !mentions_secret(name);

	strings_add(reader->withheld, is_name ? name : "a command");
}

/* By custom, names in capitals are for the environment, and the others are the script's own. */
static enum setting_kind kind_of(const struct reader *reader, const char *name)
{
	bool is_argument = *name >= '0' && *name <= '9';

	return is_argument || (reader->functions && name[strspn(name, CAPITALS)])
		       ? SETTING_LOCAL
		       : SETTING_VARIABLE;
}

/* Reads text that stood in quotes. Returns whether anything was withheld. */
static bool read_again(struct reader *reader, const char *text, bool is_prose, struct buffer *out)
{
	struct reader inner = *reader;
	size_t before = reader->withheld->len;

	inner.at = text;
	inner.quoted = true;
	read_commands(&inner, false, is_prose, out);
	return reader->withheld->len > before;
}

static void read_word(struct reader *reader, const char *ends, struct word *word);

/* In ${NAME:-VALUE} and ${NAME:=VALUE}, the value is as good as assigned. */
static void read_braces(struct reader *reader, struct buffer *out)
{
	size_t len = 1 + bracketed_length(reader->at + 1, "{}");
	AUTO_FREE char *name = xstrndup(reader->at + 2, strspn(reader->at + 2, NAME_CHARACTERS));
	size_t head = 2 + strlen(name) + (reader->at[2 + strlen(name)] == ':');
	struct reader inner = { .depth = reader->depth + 1,
				.functions = reader->functions,
				.withheld = reader->withheld };
	AUTO_FREE char *text = NULL;
	AUTO(word) value = { 0 };

	if (!*name || head + 1 >= len || !strchr("-=", reader->at[head])) {
		copy(reader, len, out);
		return;
	}
	inner.at = text = xstrndup(reader->at + head + 1, len - head - 2);
	if (inner.depth < MAX_DEPTH)
		read_word(&inner, "", &value);
	copy(reader, head + 1, out);
	reader->at += len - head - 1;
	if (is_harmless(kind_of(reader, name), name, buffer_text(&value.literal)))
		buffer_add_text(out, buffer_text(&value.source));
	else
		note_withheld(reader, name);
	buffer_add_text(out, "}");
}

static void read_backquotes(struct reader *reader, struct buffer *out)
{
	size_t len = 0;
	AUTO_FREE char *text = NULL;

	copy(reader, 1, out);
	while (reader->at[len] && reader->at[len] != '`')
		len += 1 + (reader->at[len] == '\\' && reader->at[len + 1]);
	text = xstrndup(reader->at, len);
	read_again(reader, text, false, out);
	reader->at += len;
	copy(reader, 1, out);
}

/* At a "$", a backquote, or fish's "(". */
static void read_expansion(struct reader *reader, struct word *word)
{
	const char *start = reader->at;
	AUTO(buffer) text = { 0 };
	bool runs = false;

	if (skip_prefix(start, "$((")) {
		copy(reader, 1 + bracketed_length(start + 1, "()"), &text);
	} else if (skip_prefix(start, "${")) {
		read_braces(reader, &text);
	} else if (*start == '`') {
		read_backquotes(reader, &text);
		runs = true;
	} else if (*start == '(' || start[1] == '(') {
		copy(reader, *start == '(' ? 1 : 2, &text);
		read_commands(reader, true, false, &text);
		copy(reader, 1, &text);
		runs = true;
	} else {
		copy(reader, 1 + strspn(start + 1, NAME_CHARACTERS), &text);
		copy(reader, subscript_length(reader->at), &text);
	}
	buffer_add(&word->source, text.data, text.len);
	buffer_add(&word->unquoted, text.data, text.len);
	/* What only prints its arguments, as in $(echo aHVudGVyMg== | base64 -d), is a literal. */
	if (runs &&
	    matches_any(text.data, "*[(`]echo?[!$\"]* *[(`]printf?[!$\"]* *<<<[!$\"][!$\"]*"))
		buffer_add(&word->literal, text.data, text.len);
	else
		buffer_add_text(&word->literal, "$");
	word->runs |= runs;
}

/* Takes one character, and the `escape` backslashes before it. */
static void read_character(struct reader *reader, bool escape, struct word *word)
{
	buffer_add(&word->unquoted, reader->at + escape, 1);
	buffer_add(&word->literal, reader->at + escape, 1);
	copy(reader, 1 + escape, &word->source);
}

/* At the opening quote. A backslash in it escapes the characters in `escapable`. */
static void read_quoted(struct reader *reader, const char *escapable, struct word *word)
{
	char quote = *reader->at;

	copy(reader, 1, &word->source);
	while (*reader->at && *reader->at != quote) {
		const char *at = reader->at;

		if (quote == '"' && (*at == '$' || (*at == '`' && !reader->fish)))
			read_expansion(reader, word);
		else
			read_character(reader, *at == '\\' && at[1] && strchr(escapable, at[1]),
				       word);
	}
	copy(reader, 1, &word->source);
}

static void read_word(struct reader *reader, const char *ends, struct word *word)
{
	for (const char *at; *(at = reader->at);) {
		if (skip_prefix(at, "$'")) {
			copy(reader, 1, &word->source);
			read_quoted(reader, "\\'", word);
		} else if (*at == '$' || *at == (reader->fish ? '(' : '`')) {
			read_expansion(reader, word);
		} else if (*at == '"') {
			read_quoted(reader, "\\\"$`", word);
		} else if (*at == '\'') {
			read_quoted(reader, reader->fish ? "\\'" : "", word);
		} else if (strchr(ends, *at)) {
			break;
		} else {
			read_character(reader, *at == '\\' && at[1], word);
		}
	}
}

/* A command that fetches a secret would fail in a session, and wipe one that was passed in. */
static bool is_harmless_value(enum setting_kind kind, const char *name, const struct word *value)
{
	return is_harmless(kind, name, buffer_text(&value->literal)) &&
	       !(value->runs && is_secret_name(name));
}

/* Adds a word, in new quotes if what it has in quotes loses anything. */
static void add_word(struct reader *reader, const struct word *word, bool is_code,
		     struct buffer *out)
{
	const char *text = buffer_text(&word->unquoted);
	bool has_quotes = word->unquoted.len < word->source.len;
	AUTO(buffer) kept = { 0 };

	if (has_quotes && strpbrk(text, "=: ") && read_again(reader, text, !is_code, &kept))
		buffer_add_single_quoted(out, buffer_text(&kept));
	else
		buffer_add_text(out, buffer_text(&word->source));
}

static void skip_comment(struct reader *reader)
{
	reader->at = strchrnul(reader->at, '\n');
}

/* At the "(" of NAME=(...). */
static void read_array(struct reader *reader, enum setting_kind kind, const char *name,
		       struct buffer *out)
{
	copy(reader, 1, out);
	while (*reader->at && *reader->at != ')') {
		AUTO(word) item = { 0 };

		if (*reader->at == '#') {
			skip_comment(reader);
			continue;
		}
		read_word(reader, " \t\r\n()", &item);
		/* zsh's patterns, as in ~/bin(N). */
		while (*reader->at == '(') {
			copy(reader, bracketed_length(reader->at, "()"), &item.source);
			read_word(reader, " \t\r\n()", &item);
		}
		if (!item.source.len)
			copy(reader, 1, out);
		else if (is_harmless_value(kind, name, &item))
			buffer_add_text(out, item.source.data);
		else
			note_withheld(reader, name);
	}
	copy(reader, 1, out);
}

static void read_assignment(struct reader *reader, const struct statement *statement, size_t len,
			    struct buffer *out)
{
	AUTO_FREE char *name = xstrndup(reader->at, strspn(reader->at, NAME_CHARACTERS "-."));
	bool is_alias = streq(statement_command(statement), "alias");
	bool is_judged =
		!is_alias && (statement_sets_variable(statement, name) || is_secret_name(name));
	bool is_plain = len == strlen(name) + 1 && statement_sets_variable(statement, name) &&
			!reader->quoted;
	enum setting_kind kind = streq(statement_command(statement), "local")
					 ? SETTING_LOCAL
					 : kind_of(reader, name);
	AUTO(word) value = { 0 };

	copy(reader, len, out);
	if (*reader->at == '(' && !reader->fish) {
		read_array(reader, kind, name, out);
		return;
	}
	read_word(reader, WORD_ENDS, &value);
	if (!is_judged) {
		add_word(reader, &value, is_alias, out);
		return;
	}
	if (is_harmless_value(kind, name, &value)) {
		buffer_add_text(out, buffer_text(&value.source));
		return;
	}
	note_withheld(reader, name);
	/* Many programs take an empty variable for a wrong value, so one that is unset stays so. */
	if (is_plain && streq(statement_command(statement), "export"))
		buffer_resize(out, out->len - 1);
	else if (is_plain)
		buffer_format(out, "$%s", name);
}

/* To sh, any braces pass for a function's body. */
static void count_functions(struct reader *reader, const struct statement *statement,
			    const char *word)
{
	const char *openers = reader->functions ? "function if for while switch begin" : "function";

	if (reader->fish ? !statement->words.len && matches_any(word, openers) : streq(word, "{"))
		reader->functions++;
	else if (reader->functions && streq(word, reader->fish ? "end" : "}"))
		reader->functions--;
}

static void read_argument(struct reader *reader, struct statement *statement, struct buffer *out)
{
	const struct strings *words = &statement->words;
	const char *before = words->len ? words->at[words->len - 1] : "";
	const char *variable = reader->fish ? statement_fish_variable(statement) : NULL, *literal;
	AUTO(word) word = { 0 };
	bool is_secret;
	size_t option;

	read_word(reader, WORD_ENDS, &word);
	literal = buffer_text(&word.literal);
	option = statement_password_option(statement, literal);
	if (variable)
		is_secret = !is_harmless_value(kind_of(reader, variable), variable, &word);
	else if (statement->hides_rest ||
		 (*literal != '-' && statement_expects_secret(statement, before)))
		is_secret = !is_harmless(SETTING_VARIABLE, "", literal);
	else if (option)
		is_secret = !is_harmless(SETTING_VARIABLE, "", literal + option);
	else
		is_secret = reader->quoted && !strchr(literal, ' ') && mentions_secret(literal);

	if (!is_secret && variable)
		buffer_add_text(out, buffer_text(&word.source));
	else if (!is_secret)
		add_word(reader, &word,
			 streq(before, "-c") ||
				 matches_any(statement_command(statement), "alias abbr eval"),
			 out);
	else if (variable && variable == before && !variable[strspn(variable, NAME_CHARACTERS)])
		buffer_format(out, "$%s", variable);
	else if (!variable)
		buffer_format(out, "%.*s%s", (int)option, literal, option ? "" : "''");
	if (is_secret)
		note_withheld(reader, variable ?: statement_command(statement));

	if (reader->quoted && has_suffix(literal, ":")) {
		AUTO_FREE char *label = xstrndup(literal, strlen(literal) - 1);

		statement->hides_rest |= is_secret_name(label);
	}
	count_functions(reader, statement, literal);
	if (streq(literal, "{"))
		statement_release(statement);
	else if (words->len || !matches_any(literal, keywords))
		strings_add(&statement->words, literal);
}

/* At "<<". Notes the word that ends the document, which starts on the next line. */
static void read_document_mark(struct reader *reader, struct strings *marks, struct buffer *out)
{
	AUTO(word) mark = { 0 };

	copy(reader, 2 + strspn(reader->at + 2, "- \t"), out);
	read_word(reader, WORD_ENDS, &mark);
	buffer_add_text(out, buffer_text(&mark.source));
	strings_add(marks, buffer_text(&mark.unquoted));
}

/* A here-document may be in any language, so each of its lines is judged alone. */
static void read_document(struct reader *reader, const char *mark, struct buffer *out)
{
	for (bool ended = false; *reader->at && !ended;) {
		AUTO_FREE char *line = xstrndup(reader->at, strcspn(reader->at, "\n"));

		ended = streq(line + strspn(line, "\t"), mark);
		if (ended)
			buffer_add_text(out, line);
		else if (mentions_secret(line))
			strings_add(reader->withheld, "a here-document");
		else
			read_again(reader, line, false, out);
		reader->at += strlen(line);
		copy(reader, 1, out);
	}
}

static bool is_at_comment(const struct reader *reader, const struct buffer *out)
{
	return *reader->at == '#' && !reader->quoted &&
	       (!out->len || strchr(" \t\n;", out->data[out->len - 1]));
}

/* Reads to the end of the text, or if it is `nested` in "$(", up to the matching ")". */
static void read_commands(struct reader *reader, bool nested, bool is_prose, struct buffer *out)
{
	AUTO(statement) statement = { .is_prose = is_prose };
	AUTO(strings) marks = { 0 };
	int parentheses = 0, cases = 0;

	if (++reader->depth > MAX_DEPTH) {
		reader->at = strchr(reader->at, '\0');
		note_withheld(reader, "");
	}
	for (const char *at; *(at = reader->at);) {
		size_t assignment = assignment_length(at);

		if (*at == ')' && nested && !parentheses && !cases)
			break;
		if (is_at_comment(reader, out)) {
			/* To fish, a comment amid continued lines is not the same as an empty line.
			 */
			copy(reader, reader->fish, out);
			skip_comment(reader);
		} else if (strchr(" \t\r", *at) || skip_prefix(at, "\\\n")) {
			copy(reader, 1 + (*at == '\\'), out);
		} else if (skip_prefix(at, "((") && !reader->fish) {
			copy(reader, bracketed_length(at, "()"), out);
		} else if (skip_prefix(at, "<<") && at[2] != '<') {
			read_document_mark(reader, &marks, out);
		} else if (*at == '<' || *at == '>') {
			copy(reader, strspn(at, "<>&"), out);
		} else if (strchr("\n;&|)", *at) || (*at == '(' && !reader->fish)) {
			parentheses += (*at == '(') - (*at == ')' && parentheses);
			statement_release(&statement);
			copy(reader, 1, out);
		} else if (assignment) {
			read_assignment(reader, &statement, assignment, out);
		} else {
			read_argument(reader, &statement, out);
			if (statement.words.len == 1 && !reader->fish)
				cases += streq(statement.words.at[0], "case") -
					 (cases && streq(statement.words.at[0], "esac"));
		}
		if (*at == '\n') {
			list_each (mark, &marks)
				read_document(reader, *mark, out);
			strings_release(&marks);
		}
	}
	reader->depth--;
}

bool scrub_shell(const char *text, bool is_fish, struct buffer *out, struct strings *names)
{
	struct reader reader = { .at = text, .fish = is_fish, .withheld = names };
	size_t before = names->len;
	AUTO(buffer) kept = { 0 };

	read_commands(&reader, false, false, &kept);
	if (add_without_keys(buffer_text(&kept), out))
		strings_add(names, "a key or a login");
	return names->len > before;
}

bool scrub_script(const char *text, struct buffer *out)
{
	AUTO(strings) names = { 0 };

	return scrub_shell(text, false, out, &names);
}
