/* Groups a session's files outside the project into rows, so that a list of them stays short. */
#include "session/ops/outside.h"

#include "session/util/process.h"
#include "session/util/text.h"

/* A directory with more files than this takes one row. */
#define SMALL_DIRECTORY 5

char *path_with_tilde(const char *path)
{
	const char *home = home_directory();
	AUTO_FREE char *real = home ? realpath(home, NULL) : NULL;
	const char *inside = real ? path_within(path, real) : NULL;

	return inside ? format("~/%s", inside) : xstrdup(path);
}

/* Whether the directory only leads to the project, or to another tree. */
static bool leads_to_tree(const struct session *session, const char *dir)
{
	list_each (tree, &session->now.trees)
		if (path_within(tree->path, dir))
			return true;
	return path_within(session->project->path, dir);
}

/* The topmost directory above a file that may stand for it, or else the file. */
static char *topmost_directory(const struct session *session, const struct tree *tree,
			       const char *path)
{
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
		AUTO_FREE char *dir = xstrndup(path, slash - path);
		AUTO_FREE char *whole = path_join(tree->path, dir);

		if (!leads_to_tree(session, whole))
			return take(&dir);
	}
	return xstrdup(path);
}

static char *common_directory(const char *first, const char *last)
{
	size_t len = 0;

	for (size_t i = 0; first[i] && first[i] == last[i]; i++)
		if (first[i] == '/')
			len = i + 1;
	return xstrndup(first, len);
}

static void add_row(struct outside *outside, const char *top, const char *path, mode_t mode,
		    size_t files)
{
	*list_push(outside) = (struct outside_row){ path_join(top, path), mode, files };
}

static bool is_file(struct change *change, UNUSED void *context)
{
	return has_content(&change->new);
}

static void add_rows(struct outside *outside, const struct session *session,
		     struct tree_changes *tree)
{
	AUTO_FREE char *shown = path_with_tilde(tree->tree->path);

	changes_filter(&tree->changes, is_file, NULL);
	for (size_t start = 0, count; start < tree->changes.len; start += count) {
		const struct change *files = &tree->changes.at[start];
		AUTO_FREE char *top = topmost_directory(session, tree->tree, files->path);

		count = 1;
		while (start + count < tree->changes.len && path_within(files[count].path, top))
			count++;
		if (count > SMALL_DIRECTORY) {
			AUTO_FREE char *dir = common_directory(files->path, files[count - 1].path);

			add_row(outside, shown, dir, 0, count);
			continue;
		}
		for (size_t i = 0; i < count; i++)
			add_row(outside, shown, files[i].path, files[i].new.mode, 1);
	}
}

int outside_list(struct outside *outside, struct session *session, const struct settings *settings,
		 struct error *err)
{
	AUTO(changeset) files = { 0 };
	int r = outside_load(&files, session, settings, err);

	if (r < 0)
		return r;
	list_each (tree, &files.trees)
		add_rows(outside, session, tree);
	return 0;
}

void outside_release(struct outside *outside)
{
	list_each (row, outside)
		free(row->path);
	free(take(outside).at);
}

size_t outside_count(const struct outside *outside)
{
	size_t files = 0;

	list_each (row, outside)
		files += row->files;
	return files;
}
