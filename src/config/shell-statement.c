#include "config/shell-statement.h"

#include "config/shell-syntax.h"
#include "session/config/secret.h"
#include "session/util/text.h"

static const char declarations[] = "export local declare typeset readonly env sudo";

void statement_release(struct statement *statement)
{
	strings_release(&statement->words);
	*statement = (struct statement){ .is_prose = statement->is_prose };
}

const char *statement_command(const struct statement *statement)
{
	return statement->words.len ? statement->words.at[0] : "";
}

bool statement_sets_variable(const struct statement *statement, const char *name)
{
	if (name[strspn(name, NAME_CHARACTERS)])
		return false;
	if (!name[strspn(name, CAPITALS)] ||
	    matches_any(statement_command(statement), declarations))
		return true;
	return !statement->words.len && !statement->is_prose;
}

const char *statement_fish_variable(const struct statement *statement)
{
	if (!matches_any(statement_command(statement), "set setenv"))
		return NULL;
	for (size_t i = 1; i < statement->words.len; i++) {
		const char *word = statement->words.at[i];

		if (*word != '-')
			return word;
		if (matches_any(word, "-[qe]* -?[qe] --query --erase"))
			break;
	}
	return NULL;
}

static size_t option_length(const char *word, const char *option)
{
	const char *rest = option ? skip_prefix(word, option) : NULL;

	return rest && *rest != '-' ? rest - word : 0;
}

size_t statement_password_option(const struct statement *statement, const char *word)
{
	if (*word != '-')
		return 0;
	list_each (program, &statement->words) {
		size_t len = streq(path_name(*program), "curl")
				     ? option_length(word, "-u") ?: option_length(word, "--user")
				     : option_length(word, password_option_of(*program));

		if (len)
			return len;
	}
	return 0;
}

bool statement_expects_secret(const struct statement *statement, const char *before)
{
	return *before == '-' && (is_secret_name(before) ||
				  statement_password_option(statement, before) == strlen(before));
}
