/* INI text, read through inih, with lines of any length and errors that say where. */
#pragma once

#include "session/util/buffer.h"
#include "session/util/error.h"

#define INI_FILE_LIMIT ((size_t)1 << 20)

struct ini_entry {
	const char *section; /* "" before the first */
	const char *key;     /* in lower case, with dashes; NULL on a section's own line */
	const char *value;   /* the rest of the line, with any quotes and comment */
	const char *file;
	size_t line;
};

/* A file that is compiled in. */
struct embedded_ini {
	const char *name, *text;
};

typedef int ini_visitor(const struct ini_entry *entry, void *context, struct error *err);

/* Stops at the first error, and puts "FILE:LINE" before it. */
int ini_read(const char *text, size_t len, const char *file, ini_visitor *visit, void *context,
	     struct error *err);
/* Reads a file of the user's or the system's. One that is missing is empty. */
int ini_load(const char *path, struct buffer *text, struct error *err);
/* What follows `kind` in a section's name such as "project ~/src", or NULL. */
const char *ini_section_operand(const char *section, const char *kind);
