/* Making a frozen work tree and its index a clean checkout of a commit, in new layers. */
#pragma once

#include "session/git/config.h"
#include "session/git/gitdir-overlay.h"
#include "session/git/index.h"

struct policy;

/* The two layers that are being written, and what lies below them. */
struct from_layers {
	struct project *project;
	const struct policy *policy;
	const struct git_config *config;
	struct manifest manifest;    /* of the frozen files */
	struct view files, git;	     /* each with its new layer on top */
	char *files_path, *git_path; /* of the new layers, on the host */
};

/* Does it for one repository. `index` gets the new index, which names the submodules' commits. */
int from_check_out(const struct from_layers *layers, const struct repo *repo,
		   const struct repository *repository, const struct oid *commit,
		   struct index *index, struct error *err);
/* Makes a path absent from a view, by writing to its top layer. */
int view_remove(const struct view *view, const char *path);
