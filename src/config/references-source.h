/*
 * What the parts of the resolver share. They call each other in a circle: a file has commands
 * (references-file.c), a command has words (references-command.c), and a word may name another file
 * (references-path.c). references_first_visit() and a limit on depth end the recursion.
 */
#pragma once

#include "session/config/references.h"
#include "session/config/words.h"

/* One command or file, while its words are read. */
struct source {
	struct references *references;
	const char *cwd;
	const char *dir; /* where the file lies; for a command, `cwd` */
	const char *reason;
	int depth;
	bool is_program; /* in a language that is no shell, where most paths are of data */
	char *last_dir;	 /* the last one that a word named, as after "cd" or "--directory" */
	bool is_input;	 /* the word at hand stands where a file to read would */
};

/* True only the first time that it sees this key. Takes ownership of `key`. */
bool references_first_visit(struct references *references, char *key);

bool references_may_use(const struct references *references, const char *path);

/* Whether the references are for showing, and so must be few. */
static inline bool is_for_showing(const struct source *source)
{
	return source->references->may_show;
}

/* Adds the file, and reads it for what it names. */
void source_add_file(const struct source *from, const char *path, bool is_settings);
/* Adds what the values of one key name, such as the script "lint" in package.json. */
void source_add_key(const struct source *from, const char *path, const char *key);

/* Adds what the commands in `words` name. */
void source_add_words(struct source *source, const struct words *words);
/* Adds the modules that the import statements of a Python script name. */
void source_add_imports(const struct source *source, const struct words *words);
bool names_python(const char *word);

/* Adds each file that `word` may mean. `is_run` says that only a file to run can stand there. */
void source_add_word(struct source *source, const char *word, bool is_run);
/* Adds each directory in a list such as "bin:tools". */
void source_add_search_path(const struct source *source, const char *list,
			    enum reference_kind kind);
/* Adds the files under `dir` that importing a module such as "a.b" would load. */
void source_add_dotted_module(const struct source *source, const char *dir, const char *name);
/* The same, and adds `dir` as a directory that is searched for modules. */
void source_add_python_module(const struct source *source, const char *dir, const char *name);
/* Adds a directory, all of whose files are run. */
void source_add_directory(const struct source *source, const char *word);
