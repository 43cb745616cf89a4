/*
 * Git's settings, and what a session gets of them.
 *
 * A setting that is not known to be harmless is withheld, unless "session.share" names it. A filter
 * could read such a setting, find nothing, and encrypt with an empty password. So a filter that is
 * not known to do without them is made to fail for as long as one is missing.
 */
#pragma once

#include "session/util/buffer.h"
#include "session/util/list.h"

/* As `git config --list` prints it: the section and the name are in lower case. */
struct git_setting {
	char *key, *value;
};

struct gitconfig {
	LIST_OF(struct git_setting);
};

void gitconfig_add(struct gitconfig *config, const char *key, const char *value);
/* Appends the settings of one file, and follows no include. One that cannot be read has none. */
void gitconfig_read(struct gitconfig *config, const char *path);
/* Appends a setting in the syntax of a file. */
void gitconfig_write(const char *key, const char *value, struct buffer *out);
void gitconfig_release(struct gitconfig *config);

/* What is decided from the settings of all levels together. */
struct git_sharing {
	const struct gitconfig *all;
	struct strings shared;	 /* the patterns of "session.share" */
	struct strings withheld; /* the keys that a filter might read */
};

/* Borrows `all`. */
struct git_sharing git_sharing_of(const struct gitconfig *all);
void git_sharing_release(struct git_sharing *sharing);
/* Appends what a session gets for a setting: nothing, a copy, or a filter that checks first. */
void git_share(const struct git_sharing *sharing, const struct git_setting *setting,
	       struct gitconfig *out);
/* Whether a copy of the setting's own file may not do: it is shared by name, or such a filter's. */
bool git_needs_override(const struct git_sharing *sharing, const struct git_setting *setting);
