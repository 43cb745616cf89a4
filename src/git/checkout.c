#include "git/checkout.h"

#include "session/git/repository.h"
#include "session/util/text.h"

struct known_index {
	char *work_tree;
	struct index index;
};

void checkout_begin(struct checkout *checkout, const char *root, const char *git_path,
		    const struct git_config *config)
{
	checkout->root = root;
	checkout->git_path = git_path;
	checkout->ignore =
		ignore_new(&checkout->files, root, config->excludes_file, config->fold_case);
	pthread_mutex_init(&checkout->lock, NULL);
}

void checkout_release(struct checkout *checkout)
{
	list_each (known, &checkout->indexes) {
		index_release(&(*known)->index);
		free((*known)->work_tree);
		free(*known);
	}
	free(checkout->indexes.at);
	ignore_free(checkout->ignore);
	view_release(&checkout->files);
	view_release(&checkout->git);
}

/* A submodule's index is in the tree of git. Any other nested repository's is among the files. */
static void load_index(const struct checkout *checkout, struct known_index *known)
{
	AUTO_FREE char *work_tree = path_join(checkout->root, known->work_tree);
	AUTO_FREE char *usual = path_join(known->work_tree, ".git");
	AUTO_REPOSITORY *repository = repository_at(work_tree);
	const char *in_files = repository ? path_within(repository->git_dir, checkout->root) : NULL;
	const char *in_git = repository && checkout->git_path
				     ? path_within(repository->git_dir, checkout->git_path)
				     : NULL;

	if (in_git && checkout->is_base)
		index_map(&known->index, &checkout->git, in_git);
	else if (in_git)
		index_load(&known->index, &checkout->git, in_git);
	else
		index_load(&known->index, &checkout->files, in_files ?: usual);
}

static const struct index *find_index(struct checkout *checkout, const char *path, size_t len)
{
	struct known_index *added;

	list_each_reverse (known, &checkout->indexes)
		if (strncmp((*known)->work_tree, path, len) == 0 && !(*known)->work_tree[len])
			return &(*known)->index;
	added = xcalloc(1, sizeof(*added));
	added->work_tree = xstrndup(path, len);
	/* An agent can make any number of nested repositories. */
	if (checkout->indexes_size < INDEX_MAX_SIZE)
		load_index(checkout, added);
	checkout->indexes_size += added->index.size;
	*list_push(&checkout->indexes) = added;
	return &added->index;
}

static struct tracking look_up(struct checkout *checkout, const struct ignored *place,
			       const char *path, bool is_dir)
{
	const char *inner = path + place->work_tree + (place->work_tree > 0);
	struct tracking tracking = { 0 };

	if (!place->in_repository)
		return tracking;
	pthread_mutex_lock(&checkout->lock);
	tracking.index = find_index(checkout, path, place->work_tree);
	pthread_mutex_unlock(&checkout->lock);
	tracking.entry = index_find(tracking.index, inner);
	tracking.tracked = tracking.entry || (is_dir && index_has_below(tracking.index, inner));
	return tracking;
}

struct tracking checkout_tracking(struct checkout *checkout, const char *path, bool is_dir)
{
	const struct ignored place = ignore_check(checkout->ignore, path, is_dir);

	return look_up(checkout, &place, path, is_dir);
}

size_t checkout_ignores(struct checkout *checkout, const char *path, bool is_dir)
{
	const struct ignored place = ignore_check(checkout->ignore, path, is_dir);

	return place.len && !look_up(checkout, &place, path, is_dir).tracked ? place.len : 0;
}
