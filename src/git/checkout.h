/* What git makes of the files in a view of a project, in its repository or in a nested one. */
#pragma once

#include "session/git/config.h"
#include "session/git/ignore.h"
#include "session/git/index.h"

#include <pthread.h>

struct known_index;

struct checkout {
	struct view files;
	struct view git; /* of the common directory; empty outside git */
	const char *root, *git_path;
	bool is_base; /* which no agent writes to, and only one thread asks of */
	struct ignore *ignore;
	pthread_mutex_t lock;
	LIST(struct known_index *) indexes;
	int64_t indexes_size;
};

/* Call it once the views are filled. Borrows the paths, of which `git_path` may be NULL. */
void checkout_begin(struct checkout *checkout, const char *root, const char *git_path,
		    const struct git_config *config);
void checkout_release(struct checkout *checkout);

struct tracking {
	const struct index *index;	 /* of the path's repository; NULL outside any */
	const struct index_entry *entry; /* or NULL */
	bool tracked;			 /* it is, or something below it */
};

/* Any thread may ask. An index is read on first need, and one that is unreadable is empty. */
struct tracking checkout_tracking(struct checkout *checkout, const char *path, bool is_dir);
/* As `len` in struct ignored, but 0 for what is tracked. */
size_t checkout_ignores(struct checkout *checkout, const char *path, bool is_dir);
