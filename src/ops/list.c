#include "session/ops/list.h"

#include "session/util/text.h"

#include <search.h>

#define WORD_BITS 64

/* A file that some sessions have changed. */
struct shared_file {
	const char *tree, *path;
	bool is_found;
	struct version live; /* the host's, once it is found; `root` is not kept open */
	uint64_t sessions[]; /* a bit for each item of the overview */
};

static int compare_files(const void *a, const void *b)
{
	const struct shared_file *left = a, *right = b;

	return strcmp(left->path, right->path) ?: strcmp(left->tree, right->tree);
}

/* `files` is a tsearch() tree. The file is added to it if need be. */
static struct shared_file *find_file(void **files, const struct summary_file *file, size_t words)
{
	const struct shared_file key = { file->tree, file->path };
	struct shared_file **known = tfind(&key, files, compare_files), *added;

	if (known)
		return *known;
	added = xcalloc(1, sizeof(*added) + words * sizeof(*added->sessions));
	*added = key;
	if (!tsearch(added, files, compare_files))
		out_of_memory();
	return added;
}

static bool differs_from(struct project *project, const struct stack *stack, const char *path,
			 const struct version *live)
{
	AUTO(error) unreadable = { 0 };
	AUTO(view) view = { 0 };
	struct version version;

	return stack_view(project, stack, &view, &unreadable) == 0 &&
	       view_find(&view, path, &version) == 0 && version_same_content(&version, live) == 0;
}

/* The directory of the host that was last looked into. Changed files come in runs of neighbours. */
struct host_dir {
	char *source, *path;
	int fd; /* or the error */
};

static void host_dir_release(struct host_dir *dir)
{
	free(dir->source);
	free(dir->path);
	close_fd(&dir->fd);
}

/* The version borrows from `dir`, until the next call. */
static int find_on_host(struct host_dir *dir, const char *source, const char *path,
			struct version *live)
{
	AUTO_FREE char *parent = path_parent(path);

	if (!dir->path || !streq(dir->path, parent) || !streq(dir->source, source)) {
		AUTO_FD int root = open(source, O_PATH | O_DIRECTORY | O_CLOEXEC);

		if (root < 0)
			return or_errno(-1);
		host_dir_release(dir);
		dir->fd = tree_open(root, parent, O_PATH | O_DIRECTORY);
		dir->source = xstrdup(source);
		dir->path = take(&parent);
	}
	if (dir->fd >= 0)
		return version_find(dir->fd, path_name(path), live);
	*live = (struct version){ 0 };
	return tree_absent(dir->fd) ? 0 : dir->fd;
}

static bool looks_untouched(const struct version *live, const struct version *old, int64_t synced)
{
	return (!live->mode && !old->mode) || version_looks_frozen(live, old, synced);
}

/* The host's files can change at any time, so no summary has this. */
static bool host_changed_too(const struct session *session, const struct summary_file *file,
			     struct shared_file *shared, struct host_dir *dir)
{
	const struct tree *tree = session_tree(session, file->tree);
	struct version *live = &shared->live;

	if (!tree || (shared->is_found && looks_untouched(live, &file->old, session->now.synced)))
		return false;
	shared->is_found = find_on_host(dir, tree->source, file->path, live) == 0;
	return shared->is_found && !looks_untouched(live, &file->old, session->now.synced) &&
	       differs_from(session->project, &tree->base, file->path, live) &&
	       differs_from(session->project, &tree->own, file->path, live);
}

static void find_overlaps(struct overview *overview)
{
	size_t words = overview->len / WORD_BITS + 1;
	AUTO(host_dir) dir = { .fd = -1 };
	void *files = NULL;

	for (size_t i = 0; i < overview->len; i++) {
		struct overview_item *item = &overview->at[i];

		list_each (file, &item->summary.files) {
			struct shared_file *shared = find_file(&files, file, words);

			shared->sessions[i / WORD_BITS] |= UINT64_C(1) << i % WORD_BITS;
			if (!item->overlaps_project)
				item->overlaps_project =
					host_changed_too(&item->session, file, shared, &dir);
		}
		if (item->summary.files.len)
			layers_close(item->session.project);
	}
	list_each (item, overview) {
		AUTO_FREE uint64_t *others = xcalloc(words, sizeof(*others));

		list_each (file, &item->summary.files) {
			const struct shared_file *shared = find_file(&files, file, words);

			for (size_t word = 0; word < words; word++)
				others[word] |= shared->sessions[word];
		}
		for (size_t i = 0; i < overview->len; i++)
			if (others[i / WORD_BITS] >> i % WORD_BITS & 1 && &overview->at[i] != item)
				strings_add(&item->overlaps, overview->at[i].name);
	}
	tdestroy(files, free);
}

static void load_item(struct overview_item *item, struct project *project,
		      struct summary_rules *rules)
{
	AUTO(error) err = { 0 };

	if (session_open(&item->session, project, item->name, &err) < 0) {
		item->problem = take(&err.message);
		return;
	}
	summary_load(&item->summary, &item->session, rules);
	if (item->summary.problem) {
		item->problem = xstrdup(item->summary.problem);
		return;
	}
	item->size = item->summary.size;
	tree_usage(project->sessions, item->name, &item->size);
	item->activity = activity_read(&item->session);
	if (!session_is_running(&item->session))
		return;
	servers_list(item->session.dir, &item->servers);
	usage_read(&item->session, &item->usage);
}

int overview_load(struct overview *overview, struct project *project,
		  const struct settings *settings, struct error *err)
{
	AUTO(summary_rules) rules = { .settings = settings };
	AUTO(strings) names = { 0 };
	int r = session_names(project, &names, err);

	if (r < 0)
		return r;
	list_each (name, &names) {
		struct overview_item *item = list_push(overview);

		item->name = take(name);
		load_item(item, project, &rules);
		layers_close(project);
	}
	find_overlaps(overview);
	return 0;
}

void overview_release(struct overview *overview)
{
	list_each (item, overview) {
		free(item->name);
		free(item->problem);
		summary_release(&item->summary);
		session_release(&item->session);
		servers_release(&item->servers);
		strings_release(&item->overlaps);
	}
	free(overview->at);
}
