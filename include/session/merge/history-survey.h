/* What has changed in a session's git directory, as far as can be told without running git. */
#pragma once

#include "session/git/seed.h"
#include "session/merge/changes.h"

struct survey {
	/* "git"; or "project", if the agent made the repository; or NULL, if there is none. */
	const struct tree *tree;
	struct view base, own;
	struct inventory inventory;
	/* Of the files that say where refs point and what is staged. No other is ever taken. */
	struct changes state;
	struct strings marks;	    /* of operations that the agent left unfinished */
	struct strings new_modules; /* git directories of submodules that the base lacks */
	bool reconfigured;	    /* a config or a hook has changed */
	char *unfit;		    /* a path in `state` that git would not have made; or NULL */
};

int survey_read(struct survey *survey, struct session *session, struct error *err);
void survey_release(struct survey *survey);

/* Whether the module's refs may have changed. */
bool survey_is_pending(const struct survey *survey, const struct module *module);
/* "a rebase" or the like, or NULL. */
const char *survey_unfinished(const struct survey *survey, const struct module *module);
/* The same of a git directory on the host. */
const char *unfinished_on_host(const char *git_dir);

/* Appends, as selected changes, all that differs below the directory `dir` of the tree. */
int survey_below(const struct survey *survey, const char *dir, struct changes *changes,
		 struct error *err);
