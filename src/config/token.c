#include "session/config/token.h"

#include "session/config/keys.h"
#include "session/util/text.h"

#define BLANKS " \t"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define EXAMPLE "token = GH_TOKEN @github-read command=gh auth token"

static void token_release(struct token *token)
{
	free(token->name);
	free(token->file);
	free(token->command);
	strings_release(&token->rules);
}

/* Takes the next word off the front. */
static char *next_word(const char **text)
{
	char *word = xstrndup(*text, strcspn(*text, BLANKS));

	*text += strlen(word);
	*text += strspn(*text, BLANKS);
	return word;
}

/* A source is the rest of the line. No message quotes a line, in case it holds the token itself. */
static int add_token(void *field, const char *text, const char *dir, struct error *err)
{
	AUTO(token) token = { .name = next_word(&text) };
	const char *file, *command;

	while (*text && *text != '#' && !memchr(text, '=', strcspn(text, BLANKS)))
		strings_adopt(&token.rules, next_word(&text));
	file = skip_prefix(text, "file=");
	command = skip_prefix(text, "command=");
	if (token.name[strspn(token.name, NAME_CHARACTERS)] || !token.rules.len) {
		refuse(err, EINVAL, "it needs a variable's name, and then the hosts that get it");
		return hint(err, "write it like this: " EXAMPLE);
	}
	if (*text && *text != '#' && !*(file ?: command ?: "")) {
		refuse(err, EINVAL, "the source of %s is neither file=PATH nor command=COMMAND",
		       token.name);
		return hint(err, "write it like this: " EXAMPLE);
	}
	if (file && expand_path(file, dir, &token.file, err) < 0)
		return error_result(err);
	token.command = command ? xstrdup(command) : NULL;
	*list_push((struct tokens *)field) = take(&token);
	return 0;
}

static void release_tokens(void *field)
{
	struct tokens *tokens = field;

	list_each (token, tokens)
		token_release(token);
	free(tokens->at);
}

const struct value_type token_values = { add_token, release_tokens, .list = true,
					 .verbatim = true };

const struct token *tokens_find(const struct tokens *tokens, const char *name)
{
	list_each_reverse (token, tokens)
		if (streq(token->name, name))
			return token;
	return NULL;
}
