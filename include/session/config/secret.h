/*
 * What a secret is, for every copy that a session gets of the user's settings.
 *
 * No list can name every secret: "DB=hunter2" is one. So a value is a secret unless it is known to
 * be harmless, by its form (a switch, a path) or by its name (EDITOR). The signs of a secret, which
 * are a telling name and the shape of a key, only overrule that, and judge what has no name.
 */
#pragma once

#include "session/util/buffer.h"

#include <sys/stat.h>

enum setting_kind {
	SETTING_VARIABLE, /* "EDITOR" */
	SETTING_LOCAL,	  /* a shell function's own variable or argument: "ext", "1" */
	SETTING_TOOL,	  /* of a package manager, with its section: "global.index-url" */
	SETTING_GIT,	  /* "core.autocrlf" */
	SETTING_AGENT,	  /* the path to a member: "mcpServers.notes.env.PORT" */
};

/*
 * `value` has no quotes, and "$" may stand for what a shell would expand. A harmless value may
 * still have a login in a URL, so copy it with add_without_logins().
 */
bool is_harmless(enum setting_kind kind, const char *name, const char *value);

/* Such as "GITHUB_TOKEN" or "--password". */
bool is_secret_name(const char *name);
/* The short option that gives that program a password, or NULL. Elsewhere "-p" may be a port. */
const char *password_option_of(const char *program);
/* Such as "registry" or "PIP_INDEX_URL": its value says where packages come from. */
bool is_mirror_name(const char *name);
/* The first word in text that is shaped like a key, or NULL. */
const char *find_key(const char *text);
/* Whether text has a key, or gives such a name a value, as in "Authorization: abc". */
bool mentions_secret(const char *text);
/* Whether a file's path, or its being closed to others, says that it holds secrets. */
bool is_secret_file(const char *path, const struct stat *st);

/* Adds text without the "USER:PASSWORD@" of its URLs. Returns whether it had any. */
bool add_without_logins(const char *text, struct buffer *out);
/* The same, and without the words that are shaped like keys. */
bool add_without_keys(const char *text, struct buffer *out);
/*
 * The same, and without the queries of its URLs. A mirror's address is never left out whole: its
 * tool would turn to the public registry, where anyone may own a private package's name.
 */
bool add_mirror(const char *text, struct buffer *out);

/* Whether text matches one of these fnmatch(3) patterns, which spaces separate. Case is ignored. */
bool matches_any(const char *text, const char *patterns);
/* Whether each character of the text is in the set. */
bool consists_of(const char *text, const char *set);
/* How many letters, digits, "_" and "-" the text starts with. */
size_t word_length(const char *text);
