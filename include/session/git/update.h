/*
 * What a commit does to repositories, as a journal records it. Each ref and each entry of an index
 * is changed only from its old value to its new one, so doing it twice does no harm, and neither
 * does taking back what was never done.
 */
#pragma once

#include "session/git/diff.h"
#include "session/git/index.h"
#include "session/git/refs.h"
#include "session/git/repository.h"

struct ref_move {
	char *name;
	struct oid old, new;
};

/* A path in conflict. */
struct unmerged {
	char *path;
	/* By git's numbers: what the index has without the conflict; the base, ours and theirs. */
	struct blob stages[4];
	bool removes; /* the update takes the conflict out of the index, and does not put it in */
};

struct update {
	char *work_tree; /* below the project */
	/* The ref that is checked out and moves, "HEAD" if that is detached; or NULL. */
	char *checkout;
	enum hash_kind hash;
	bool creates; /* the repository itself */
	bool sparse;
	LIST(struct ref_move) moves;
	struct deltas entries;
	LIST(struct unmerged) unmerged; /* none of these paths is among the entries */
};

struct updates {
	LIST_OF(struct update);
};

void update_move(struct update *update, const char *name, const struct oid *old,
		 const struct oid *new);
void update_ref_names(const struct update *update, struct strings *names);
/* Whether it changes no ref and no entry of the index. */
bool update_is_empty(const struct update *update);
void update_release(struct update *update);
/* Makes each change its opposite. */
void update_reverse(struct update *update);
/* The repository that it is for, or NULL. */
struct repository *update_repository(const struct update *update, const char *project);

int updates_save(const struct updates *updates, int journal, struct error *err);
/* Leaves none if the journal has no record of git's. */
int updates_load(struct updates *updates, int journal, struct error *err);
void updates_release(struct updates *updates);

/* Going forward fails if a ref has neither value. Going back leaves such a ref as it is. */
int updates_apply(const char *project, int journal, struct error *err);
int updates_revert(const char *project, int journal, struct error *err);

/* The name in the git directory of the next index. Freezing passes over this ending. */
#define NEXT_INDEX "session-index.lock"

/* What an entry stages: nothing if it is NULL, or was only added with `git add -N`. */
struct blob entry_blob(const struct index *index, const struct index_entry *entry);

/* Writes the next index, under the caller's lock. Returns 0, and writes none, if it is the same. */
int update_prepare_index(const struct update *update, const struct repository *repository,
			 struct error *err);
