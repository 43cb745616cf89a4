/*
 * Making the repositories that an agent has made, and taking them away again.
 *
 * The work tree of a new repository may itself be new, so the repository is made after the files
 * have landed. Until then its objects wait in the journal, in a template for `git init`.
 */
#pragma once

#include "session/git/update.h"

/* Opens the template of an update that creates its repository, and makes it if need be. */
int template_open(int journal, const struct update *update);
/* An undo's journal has none: there, `creates` says that the commit had made the repository. */
bool template_exists(int journal, const struct update *update);

/* Makes it with the user's own config and hooks, and the template's objects. It has no ref yet. */
int repository_create(const char *project, int journal, const struct update *update,
		      struct error *err);
/*
 * Removes the repository once the update is taken back. It stays if the user has changed it since,
 * for example by adding a branch, a remote or a hook.
 */
int repository_remove(const char *project, int journal, const struct update *update,
		      struct error *err);
/* Tells an undo's journal how the commit whose journal is `done` left its new repositories. */
int repositories_stage_undo(int done, int journal, struct error *err);
/* updates_revert() for the new repositories alone, which must go before their work trees can. */
int updates_revert_new(const char *project, int journal, struct error *err);

/*
 * After the point of no return: drops a commit's templates and puts its submodules in place, or
 * removes the repositories that an undo has emptied. May be repeated.
 */
int repositories_finish(const char *project, int journal, struct error *err);
