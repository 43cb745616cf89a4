/*
 * Copies of the user's dotfiles, without what looks secret: the values of names such as
 * GITHUB_TOKEN, passwords in URLs, and words shaped like keys. This goes by looks, and so it is
 * only for files that are meant to hold none.
 */
#pragma once

#include "session/util/buffer.h"

/* For "KEY = VALUE" and its like. A line with a secret name is left out. */
void scrub_conf(const char *text, struct buffer *out);
/* For a shell's files, which must stay valid. A secret variable keeps the value that it has. */
void scrub_script(const char *text, struct buffer *out);
