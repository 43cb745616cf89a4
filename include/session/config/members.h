/*
 * An agent's settings files, read as trees of members whatever their format.
 *
 * A profile names a member by its file and its path there, as in "settings.json/ui/theme". A step
 * of the path may be a pattern of fnmatch(3), or THE_PROJECT.
 */
#pragma once

#include "session/config/profile.h"

#include <jansson.h>

#define DOCUMENT_LIMIT ((size_t)2 << 20)
/* Joins the steps of a path that was found, since a step such as a project's may have slashes. */
#define STEP_SEPARATOR "\t"

/*
 * Reads TOML, JSON or lines of NAME=VALUE, as the file's name says. Returns an object, which is
 * empty for empty text, or NULL if the text is malformed.
 */
json_t *document_parse(const char *name, const struct buffer *text);
/* The same for a file of the host. NULL if it is no regular file, or cannot be read. */
json_t *document_load(const char *dir, const char *name);

/* Sets a member in a file's text, or removes it if `value` is NULL. Malformed text stays. */
void document_set(const char *name, struct buffer *text, const char *steps, json_t *value);

/* The file that a profile's member is in. */
ALLOCATOR char *member_file(const char *member);
/*
 * Adds the values that a profile's member matches in its file's document to the object `found`,
 * each under its steps. `root` is the project's path.
 */
void members_find(json_t *document, const char *member, const char *root, json_t *found);
/* The value at those steps, borrowed; or NULL. */
json_t *member_get(json_t *document, const char *steps);
/* Sets it. NULL removes it, with the objects that this leaves empty. */
void member_set(json_t *document, const char *steps, json_t *value);
