/* Tables of keys, each of which fills a field of a struct with a value of some type. */
#pragma once

#include "session/config/ini.h"
#include "session/util/list.h"

struct value_type {
	/* Relative paths start at `dir`. */
	int (*parse)(void *field, const char *text, const char *dir, struct error *err);
	void (*release)(void *field); /* may be NULL */
	bool list;		      /* each assignment adds to it */
	bool verbatim;		      /* has no quotes or comment of ours */
	bool words;		      /* a line may hold several, unless it has a '=' */
	bool one_word;		      /* a space needs quotes, so two values are not read as one */
};

extern const struct value_type flag_value, /* bool */
	size_value,			   /* uint64_t */
	duration_value,			   /* uint64_t */
	text_value,			   /* char * */
	verbatim_value,			   /* char * */
	path_value,			   /* char * */
	port_values,			   /* struct ports */
	word_values,			   /* struct strings, as are the rest */
	path_values,			   /* absolute */
	optional_path_values, /* the same, but one that needs an unset variable is left out */
	pattern_values,	      /* gitignore's syntax */
	program_names,	      /* without a directory */
	command_values,	      /* for the shell */
	variable_values,      /* NAME, PREFIX* or NAME=VALUE */
	named_path_values,    /* NAME=PATH */
	named_command_values; /* NAME=COMMAND */

/* A table ends with a NULL name. */
struct key {
	const char *name;
	const struct value_type *type;
	size_t offset;
	const char *preset; /* the default, or NULL */
};

/* Refuses an unknown name, and suggests the nearest. */
int key_find(const struct key *table, const char *name, const struct key **key, struct error *err);
/* The values that the rest of a line stands for. */
int key_split(const struct key *key, const char *line, struct strings *values, struct error *err);
int key_set(const struct key *key, void *object, const char *value, const char *dir,
	    struct error *err);
/* Calls the three functions above for one line of a file. */
int keys_apply(const struct key *table, void *object, const struct ini_entry *entry,
	       const char *dir, struct error *err);
void keys_release(const struct key *table, void *object);

/* Makes a path absolute. It may start with "~", "$NAME", "${NAME}" or "${NAME:-PATH}". */
int expand_path(const char *text, const char *dir, char **path, struct error *err);
