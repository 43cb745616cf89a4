/* What a freeze copies, links and leaves out, of a project and of its git directory. */
#pragma once

#include "git/checkout.h"
#include "session/fs/freeze.h"
#include "session/git/repository.h"

struct policy;
struct settings;

/* It points into itself, and so must not be moved. */
struct rulebook {
	struct freeze_rules project, git;
	struct policy *policy;
	struct checkout live;
	int files_dir, git_dir;
	/* Where one of the two trees lies inside the other, or NULL. */
	const char *git_in_files, *files_in_git;
};

/* Borrows `repository`, which may be NULL. */
int rulebook_open(struct rulebook *book, const struct project *project,
		  const struct repository *repository, const struct settings *settings,
		  struct error *err);
void rulebook_release(struct rulebook *book);
