#include "session/git/ignore.h"

#include "session/config/pattern.h"
#include "session/git/repository.h"
#include "session/util/text.h"

#include <pthread.h>
#include <search.h>

/* What is known of a directory. It never changes once made. */
struct directory {
	char *path;
	size_t len;
	const struct directory *parent; /* NULL where a repository starts */
	struct patterns patterns;
	size_t size;		/* of its files and those of the directories above */
	struct ignored verdict; /* for all that it holds, unless patterns say more */
};

struct ignore {
	const struct view *view;
	char *root, *excludes_file;
	bool fold_case;
	struct strings work_trees;
	pthread_mutex_t lock;
	size_t total;
	void *directories; /* of tsearch() */
};

struct ignore *ignore_new(const struct view *view, const char *root, const char *excludes_file,
			  bool fold_case)
{
	struct ignore ignore = {
		.view = view,
		.root = xstrdup(root),
		.excludes_file = xstrdup(excludes_file ?: ""),
		.fold_case = fold_case,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};

	return xmemdup(&ignore, sizeof(ignore));
}

static void directory_free(void *pointer)
{
	struct directory *directory = pointer;

	patterns_release(&directory->patterns);
	free(directory->path);
	free(directory);
}

void ignore_free(struct ignore *ignore)
{
	if (!ignore)
		return;
	tdestroy(ignore->directories, directory_free);
	strings_release(&ignore->work_trees);
	free(ignore->root);
	free(ignore->excludes_file);
	free(ignore);
}

void ignore_add_work_tree(struct ignore *ignore, const char *path)
{
	strings_add(&ignore->work_trees, path);
}

static void add_patterns(struct ignore *ignore, struct directory *directory,
			 const struct buffer *text)
{
	if (directory->size + text->len > IGNORE_MAX_SIZE ||
	    ignore->total + text->len > IGNORE_MAX_TOTAL)
		return;
	directory->size += text->len;
	ignore->total += text->len;
	patterns_parse(&directory->patterns, text->data, text->len);
}

static void add_host_file(struct ignore *ignore, struct directory *directory, const char *path)
{
	AUTO(buffer) text = { 0 };

	if (read_file(AT_FDCWD, path, IGNORE_MAX_SIZE, &text) == 0)
		add_patterns(ignore, directory, &text);
}

/* The host's info/exclude counts, not the session's: the agent's git directory never comes home. */
static void add_excludes(struct ignore *ignore, struct directory *directory)
{
	AUTO_FREE char *work_tree = path_join(ignore->root, directory->path);
	AUTO_REPOSITORY *repository = repository_at(work_tree);
	AUTO_FREE char *own = repository ? path_join(repository->common_dir, "info/exclude") : NULL;

	add_host_file(ignore, directory, ignore->excludes_file);
	if (own)
		add_host_file(ignore, directory, own);
}

static void read_directory(struct ignore *ignore, struct directory *directory)
{
	AUTO_FREE char *git = path_join(directory->path, ".git");
	AUTO_FREE char *rules = path_join(directory->path, ".gitignore");
	AUTO(buffer) text = { 0 };
	struct version found;

	directory->patterns.fold_case = ignore->fold_case;
	if (view_find(ignore->view, git, &found) == 0 && found.mode) {
		directory->parent = NULL;
		directory->size = 0;
		directory->verdict.in_repository = true;
		directory->verdict.work_tree = directory->len;
		add_excludes(ignore, directory);
	}
	if (directory->verdict.in_repository && view_find(ignore->view, rules, &found) == 0 &&
	    S_ISREG(found.mode) && version_read(&found, IGNORE_MAX_SIZE, &text) == 0)
		add_patterns(ignore, directory, &text);
}

static struct ignored judge(const struct directory *parent, const char *path, bool is_dir)
{
	struct ignored verdict = parent->verdict;
	const struct pattern *found = NULL;

	if (verdict.len || streq(path_name(path), ".git"))
		return verdict;
	for (const struct directory *above = parent; above && !found; above = above->parent)
		found = patterns_find(&above->patterns, path + above->len + (above->len > 0),
				      is_dir);
	if (found && !found->negated)
		verdict.len = strlen(path);
	return verdict;
}

static int compare_directories(const void *a, const void *b)
{
	return strcmp(((const struct directory *)a)->path, ((const struct directory *)b)->path);
}

/* The directory that holds `path`. The caller has the lock. */
static const struct directory *find_parent(struct ignore *ignore, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);
	struct directory key = { .path = parent, .len = strlen(parent) }, *directory;
	struct directory **known = tfind(&key, &ignore->directories, compare_directories);

	if (known)
		return *known;
	directory = xmemdup(&key, sizeof(key));
	parent = NULL;
	if (directory->len) {
		directory->parent = find_parent(ignore, directory->path);
		directory->size = directory->parent->size;
		directory->verdict = judge(directory->parent, directory->path, true);
	}
	if (directory->verdict.len && strings_contain(&ignore->work_trees, directory->path))
		directory->verdict = (struct ignored){ 0 };
	if (!directory->verdict.len)
		read_directory(ignore, directory);
	if (!tsearch(directory, &ignore->directories, compare_directories))
		abort();
	return directory;
}

struct ignored ignore_check(struct ignore *ignore, const char *path, bool is_dir)
{
	const struct directory *parent;

	pthread_mutex_lock(&ignore->lock);
	parent = find_parent(ignore, path);
	pthread_mutex_unlock(&ignore->lock);
	return *path ? judge(parent, path, is_dir) : parent->verdict;
}
