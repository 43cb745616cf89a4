/* A project's own settings, and the user's acceptance of their exact content. */
#pragma once

#include "session/util/buffer.h"
#include "session/util/error.h"

/* Reads .session.ini, which anyone may have written. One that is missing is empty. */
int project_settings_read(const char *root, struct buffer *text, struct error *err);

bool trust_holds(const char *root, const struct buffer *text);
/* `store` is the store's directory. Trusting one content ends the trust in any other. */
int trust_grant(int store, const char *root, const struct buffer *text, struct error *err);
/* Returns 1 if the project was trusted, and 0 if not. */
int trust_revoke(int store, const char *root, struct error *err);
