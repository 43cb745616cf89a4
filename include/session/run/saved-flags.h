/*
 * The flags that a session remembers, so that entering it later opens nothing by accident. After
 * "run --net none", both `exec` and a second `run` have no network, unless --net says otherwise.
 */
#pragma once

#include "session/ops/workspace.h"
#include "session/run/request.h"

/* Puts the flags into the settings: first those inherited from the session, then the request's. */
int flags_apply(struct workspace *workspace, const struct session *session,
		const struct run_request *request, struct error *err);
/* Records those flags in the session, which the caller then saves. */
void flags_save(const struct workspace *workspace, struct session *session,
		const struct run_request *request);
/* The last value of a saved flag, or NULL. */
const char *flags_saved_value(const struct session *session, const char *name);
/*
 * For a `resume`: names the variables that the last run set with --env, and this one does not.
 * `env` is the command's environment, which may have them from elsewhere.
 */
void flags_say_unsaved(const struct run_request *request, const struct strings *env);
/* Makes the flags independent of the current directory. `paths` owns their new values. */
void flags_make_absolute(struct run_flags *flags, const char *cwd, struct strings *paths);
/* Whether the session's network is 'none', by its saved flags or else by the settings. */
bool session_is_offline(const struct session *session, const struct settings *settings);
