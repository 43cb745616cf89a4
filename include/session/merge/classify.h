/* Which row of the policy fits each change. */
#pragma once

#include "session/merge/changeset.h"
#include "session/merge/named.h"

/* Sets tree->classifier, and each change's class. Drops the changes that policy drops. */
int classify_changes(struct tree_changes *tree, struct session *session,
		     const struct settings *settings, struct error *err);
/* The same for changes that no commit applies: none is held for what applying it would destroy. */
int classify_differences(struct tree_changes *tree, struct session *session,
			 const struct settings *settings, struct error *err);
/* Finds the changes from `old` to the session's side of `tree`, and does not classify them. */
int tree_changes_load(struct tree_changes *loaded, struct project *project, struct tree *tree,
		      const struct stack *old, struct error *err);
/* Accepts NULL. */
void classifier_free(struct classifier *classifier);

/* Whether the search for a renamed file skips this path of the project. */
bool classifier_overlooks(struct classifier *classifier, const char *path, bool is_dir);
bool classifier_ignores(struct classifier *classifier, const char *path);
/* Whether it is a cache, such as "__pycache__". No change list has those, and any may be deleted.
 */
bool classifier_is_cache(struct classifier *classifier, const char *path, bool is_dir);
/* Whether an edit may follow a file to this path with no further approval. */
bool classifier_lets_follow(const struct classifier *classifier, const char *path);
