/* Which row of the policy fits each change. */
#pragma once

#include "session/merge/work.h"

struct git_facts;
struct policy;

/* The policy of the settings, with the paths that this project and its git make sensitive. */
int project_policy(struct policy **policy, struct git_facts *git, const struct settings *settings,
		   struct error *err);

/* Sets tree->classifier, and each change's class. Drops the changes that policy drops. */
int classify_changes(struct tree_work *tree, struct session *session,
		     const struct settings *settings, struct error *err);
/* Accepts NULL. */
void classifier_free(struct classifier *classifier);

/* Whether a path of the project is no place to look for a renamed file. */
bool classifier_overlooks(struct classifier *classifier, const char *path, bool is_dir);
bool classifier_ignores(struct classifier *classifier, const char *path);
/* Whether an edit may follow a file to this path with no further approval. */
bool classifier_lets_follow(const struct classifier *classifier, const char *path);
