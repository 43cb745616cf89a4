#include "session/git/work-tree.h"

#include "session/git/repository.h"
#include "session/util/text.h"

char *work_tree_of(int root, const char *root_path, const char *path)
{
	AUTO_FREE char *dir = path_parent(path);
	AUTO_FREE char *entry = path_join(dir, ".git");
	struct stat st;

	if (tree_stat(root, entry, &st) == 0) {
		AUTO_FREE char *whole = path_join(root_path, dir);
		AUTO_REPOSITORY *repository = repository_at(whole);

		if (repository)
			return take(&dir);
	}
	return *dir ? work_tree_of(root, root_path, dir) : NULL;
}
