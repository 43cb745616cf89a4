/* The settings files of the user's tools, of which a sandbox gets copies without their secrets. */
#pragma once

#include "run/provision/parts.h"

#define DOTFILE_LIMIT ((size_t)256 << 10)

/* Makes the copy of a package manager's file. Borrows the path. Returns 0 or -errno. */
int conf_read(struct conf *conf, const char *path);
void conf_release(struct conf *conf);
/* Fills `provision->confs` with those of its tools' files that can be read. */
void confs_read(struct provision *provision);

/*
 * Mounts the copy of such a file, unless the sandbox has the file and it holds no secret. If it is
 * a dotfile of tools.ini, the session's home starts with a copy, which needs no mount.
 */
void conf_show(const struct visibility *visibility, const struct conf *conf, bool is_dotfile);

/* Records that the copy of a file lacks `what`, unless the settings show the real one. */
void conf_note_missing(const struct provision *provision, const char *path, const char *what,
		       const char *fix);
/* Records what the copies of the dotfiles would lack. Making them records it too. */
void dotfiles_note_missing(const struct provision *provision);

/* Whether one of the entries, each of which is NAME, PREFIX* or NAME=VALUE, stands for `name`. */
bool names_variable(const struct strings *entries, const char *name);
/* Whether the settings, a tool or an agent's profile give a variable its value. */
bool variable_is_granted(const struct provision *provision, const char *name);
