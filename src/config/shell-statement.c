#include "config/shell-statement.h"

#include "config/shell-syntax.h"
#include "session/config/secret.h"
#include "session/util/text.h"

static const char declarations[] = "export local declare typeset readonly env sudo";

/* Short options that take a password. */
static const struct {
	const char *programs, *option;
} password_options[] = {
	{ "mysql* mariadb* mongo* sshpass login", "-p" },
	{ "curl", "-u" },
	{ "curl", "--user" },
	{ "redis-cli", "-a" },
};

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

size_t statement_password_option(const struct statement *statement, const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(password_options); i++) {
		const char *rest = skip_prefix(word, password_options[i].option);

		for (size_t k = 0; rest && *rest != '-' && k < statement->words.len; k++)
			if (matches_any(path_name(statement->words.at[k]),
					password_options[i].programs))
				return rest - word;
	}
	return 0;
}

bool statement_expects_secret(const struct statement *statement, const char *before)
{
	return *before == '-' && (is_secret_name(before) ||
				  statement_password_option(statement, before) == strlen(before));
}
