/* What the words of a shell command so far say about its next word. */
#pragma once

#include "session/util/list.h"

/* A simple command, as far as it has been read. */
struct statement {
	struct strings words; /* from the command's name on, as literals */
	bool is_prose;	      /* quoted text, in which "a=b" is more likely an option */
	bool hides_rest;      /* as after "Authorization:" */
};

void statement_release(struct statement *statement);
const char *statement_command(const struct statement *statement);
/* Among a command's arguments, "CC=gcc" sets a variable, but "status=progress" is an option. */
bool statement_sets_variable(const struct statement *statement, const char *name);
/* The variable that fish's "set -gx NAME" is about to get a value for, or NULL. */
const char *statement_fish_variable(const struct statement *statement);
/* The length of the option that starts `word`, if it gives a program its password. */
size_t statement_password_option(const struct statement *statement, const char *word);
/* Whether the word before says that the next is a secret. */
bool statement_expects_secret(const struct statement *statement, const char *before);
