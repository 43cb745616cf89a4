#include "session/git/gitdir-overlay.h"

#include "session/config/policy.h"
#include "session/git/fsmonitor.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/xattr.h>

/* As deep as git follows alternates of alternates. */
#define ALTERNATES_DEPTH 5
#define ALTERNATES_MAX_SIZE (1 << 20)

void gitdir_overlay_release(struct gitdir_overlay *overlay)
{
	list_each (file, &overlay->files) {
		free(file->path);
		free(file->text);
	}
	free(take(&overlay->files).at);
	free(overlay->excludes_file);
	strings_release(&overlay->git_dirs);
	strings_release(&overlay->stores);
	strings_release(&overlay->alternates);
}

const char *gitdir_overlay_source(const struct gitdir_overlay *overlay)
{
	return overlay->nested ? overlay->project->path : overlay->repository->common_dir;
}

static const char *gitdir_overlay_name(const struct gitdir_overlay *overlay)
{
	return overlay->nested ? "nested-seed" : "git-seed";
}

static struct stack *stack_under(const struct gitdir_overlay *overlay, struct frozen *frozen)
{
	return overlay->nested ? &frozen->files : &frozen->git;
}

static struct gitdir_overlay_file *add_file(struct gitdir_overlay *overlay, const char *git_dir,
					    const char *name, const struct buffer *text)
{
	struct gitdir_overlay_file *file = list_push(&overlay->files);

	file->path = path_join(git_dir, name);
	file->text = xstrdup(buffer_text(text));
	return file;
}

/* Lists an object store by its path in a sandbox, and notes what must be mounted there. */
static void list_store(struct gitdir_overlay *overlay, const char *store, struct buffer *out)
{
	const char *in_git =
		overlay->repository ? path_within(store, overlay->repository->common_dir) : NULL;
	const char *in_files = overlay->nested ? path_within(store, overlay->project->path) : NULL;

	/* Either tree may lie inside the other, and then the inner one has the store. */
	if (in_files && (!in_git || in_files > in_git)) {
		buffer_format(out, "%s/%s\n", FROZEN_STORES_PATH, hash_text(in_files).hex);
		strings_add(&overlay->stores, in_files);
	} else if (in_git) {
		buffer_format(out, "%s/%s\n", FROZEN_GIT_PATH, in_git);
	} else {
		buffer_format(out, "%s\n", store);
		strings_add(&overlay->alternates, store);
	}
}

/* Lists an object store, and those that it borrows from. */
static void add_store(struct gitdir_overlay *overlay, const char *path, int depth,
		      struct buffer *out)
{
	AUTO_FREE char *store = realpath(path, NULL);
	AUTO_FREE char *list = path_join(path, "info/alternates");
	AUTO(buffer) text = { 0 };

	if (!store)
		return;
	list_store(overlay, store, out);
	if (depth == ALTERNATES_DEPTH || read_file(AT_FDCWD, list, ALTERNATES_MAX_SIZE, &text) < 0)
		return;
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		AUTO_FREE char *next = *line == '/' ? xstrdup(line) : path_join(store, line);

		if (*line && *line != '#')
			add_store(overlay, next, depth + 1, out);
	}
}

static int gather_git_dir(struct gitdir_overlay *overlay, const char *git_dir, struct error *err)
{
	AUTO_FREE char *real = path_join(gitdir_overlay_source(overlay), git_dir);
	AUTO_FREE char *objects = path_join(real, "objects");
	AUTO_FREE char *worktree_config = path_join(real, "config.worktree");
	bool has_worktree_config = access(worktree_config, F_OK) == 0;
	bool is_own = !overlay->nested && !*git_dir;
	AUTO(git_config) config = { 0 };
	AUTO(buffer) stores = { 0 };
	int r = 0;

	add_store(overlay, objects, 0, &stores);
	if (stores.len || has_worktree_config)
		r = git_config_load(&config, overlay->project, real, err);
	/* A damaged repository somewhere in the project is no reason not to start. */
	if (r < 0 && overlay->nested) {
		error_release(err);
		r = 0;
	}
	if (fsmonitor_configure(&config, is_own ? overlay->repository->git_dir : NULL)) {
		overlay->fsmonitor = true;
		overlay->excludes_file = take(&config.excludes_file);
	}
	if (stores.len) {
		add_file(overlay, git_dir, "objects/info/alternates", &stores)->lists_alternates =
			true;
		add_file(overlay, git_dir, "config", &config.local);
	}
	if (has_worktree_config)
		add_file(overlay, git_dir, "config.worktree", &config.worktree);
	return r;
}

/* A submodule's name may have slashes, so its git directory can lie at any depth. */
static int gather_below(struct gitdir_overlay *overlay, int common_dir, const char *path,
			struct error *err)
{
	AUTO(strings) names = { 0 };
	int r;

	if (!*path || is_git_directory(common_dir, path)) {
		r = gather_git_dir(overlay, path, err);
		if (r < 0)
			return r;
		strings_add(&names, "modules");
		strings_add(&names, "worktrees");
	} else {
		tree_list_path(common_dir, path, &names);
		strings_sort(&names);
	}
	list_each (name, &names) {
		AUTO_FREE char *below = path_join(path, *name);

		r = gather_below(overlay, common_dir, below, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int gitdir_overlay_gather(struct gitdir_overlay *overlay, struct error *err)
{
	const char *path = gitdir_overlay_source(overlay);
	AUTO_FD int dir = or_errno(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
	int r;

	if (dir < 0)
		return fail(err, -dir, "cannot open '%s'", quote(path));
	if (!overlay->nested) {
		r = gather_below(overlay, dir, "", err);
		if (r < 0)
			return r;
	}
	for (size_t i = 0; i < overlay->git_dirs.len; i++) {
		r = gather_below(overlay, dir, overlay->git_dirs.at[i], err);
		if (r < 0)
			return r;
	}
	strings_sort(&overlay->stores);
	strings_sort(&overlay->alternates);
	return 0;
}

/*
 * A layer has a directory only if something in it has changed, so the topmost layer that has a git
 * directory names its state. The gitdir overlay has the modes of the directories above it too.
 */
static void describe_git_dir(const struct gitdir_overlay *overlay, const struct view *files,
			     const char *git_dir, struct buffer *out)
{
	AUTO_FREE char *path = xstrdup(git_dir);
	struct version dir;

	if (view_find(files, path, &dir) == 0 && dir.mode)
		record_text(out, layer_id(overlay->project, dir.root)->text);
	for (char *slash; (slash = strrchr(path, '/'));) {
		*slash = '\0';
		view_find(files, path, &dir);
		record_number(out, dir.mode);
	}
}

/* All that a gitdir overlay is made from, but for the frozen files that its indexes describe. */
static struct oid fingerprint(const struct gitdir_overlay *overlay, const struct frozen *frozen)
{
	AUTO(error) unreadable = { 0 };
	AUTO(buffer) text = { 0 };
	AUTO(view) files = { 0 };

	record_number(&text, (int64_t)policy_fingerprint(overlay->policy));
	if (overlay->nested)
		stack_view(overlay->project, &frozen->project.stack, &files, &unreadable);
	else
		record_text(&text, frozen->git.at[0].text);
	list_each (git_dir, &overlay->git_dirs)
		describe_git_dir(overlay, &files, *git_dir, &text);
	list_each (file, &overlay->files) {
		record_text(&text, file->path);
		record_text(&text, file->text);
	}
	/* The indexes tell git not to look for these. */
	list_each (omission, &frozen->project.omissions)
		record_text(&text, omission->path);
	return hash_text(text.data);
}

/*
 * A gitdir overlay that was made for a lower layer of the project still serves: git finds the files
 * that were frozen since by their inodes, and reads only those.
 */
bool gitdir_overlay_recall(const struct gitdir_overlay *overlay, struct frozen *frozen)
{
	const struct oid made_from = fingerprint(overlay, frozen);
	AUTO(stack) found = { 0 };

	list_each (layer, &frozen->project.stack) {
		AUTO_FREE char *key = format("%s.%s", made_from.hex, layer->text);

		if (base_recall(overlay->project, gitdir_overlay_name(overlay), key, &found)) {
			stack_push(stack_under(overlay, frozen), found.at[0]);
			return true;
		}
	}
	return false;
}

int layer_open_dir(int layer, const struct view *like, const char *path)
{
	int dir = tree_open(layer, path, O_PATH | O_DIRECTORY);
	AUTO_FREE char *parent_path = NULL;
	AUTO_FD int parent = -1;
	struct version model;
	int r;

	if (dir != -ENOENT)
		return dir;
	parent_path = path_parent(path);
	parent = layer_open_dir(layer, like, parent_path);
	if (parent < 0)
		return parent;
	r = view_find(like, path, &model);
	if (r < 0)
		return r;
	if (!S_ISDIR(model.mode))
		model.mode = S_IFDIR | 0755;
	r = version_copy(&model, parent, path_name(path));
	if (r < 0)
		return r;
	return tree_open(parent, path_name(path), O_PATH | O_DIRECTORY);
}

int layer_put(int layer, const char *path, const void *bytes, size_t len)
{
	AUTO_FREE char *parent = path_parent(path);
	AUTO_FD int dir = open_or_make_dir(layer, *parent ? parent : ".");
	AUTO_FD int fd = -1;

	if (dir < 0)
		return dir;
	fd = tree_open(dir, path_name(path), O_WRONLY | O_CREAT | O_EXCL);
	if (fd < 0)
		return fd;
	return write_all(fd, bytes, len);
}

/* Git touches a pack whenever it finds an object there, and that would copy the pack up. */
static int hide_frozen_objects(int layer, const char *alternates)
{
	AUTO_FREE char *info = path_parent(alternates);
	AUTO_FREE char *path = path_parent(info);
	AUTO_FD int objects = tree_open(layer, path, O_RDONLY | O_DIRECTORY);
	int r;

	if (objects < 0)
		return objects;
	r = tree_mkdir(objects, "pack", S_IRWXU);
	if (r < 0)
		return r;
	return or_errno(fsetxattr(objects, "user.overlay.opaque", "y", 1, 0));
}

static int write_files(const struct gitdir_overlay *overlay, int layer, struct error *err)
{
	list_each (file, &overlay->files) {
		int r = layer_put(layer, file->path, file->text, strlen(file->text));

		if (r >= 0 && file->lists_alternates)
			r = hide_frozen_objects(layer, file->path);
		if (r < 0)
			return fail(err, -r, "cannot write '%s'", quote(file->path));
	}
	return 0;
}

/* These are directories of the project, whose modes the agent sees. */
static int make_git_dirs(const struct gitdir_overlay *overlay, const struct stack *below, int layer,
			 struct error *err)
{
	AUTO(view) view = { 0 };
	int r = stack_view(overlay->project, below, &view, err);

	if (r < 0)
		return r;
	list_each (git_dir, &overlay->git_dirs) {
		AUTO_FD int dir = layer_open_dir(layer, &view, *git_dir);

		if (dir < 0)
			return fail(err, -dir, "cannot make '%s'", quote(*git_dir));
	}
	return 0;
}

static int push_layer(const struct gitdir_overlay *overlay, const struct frozen *frozen,
		      struct stack *stack, struct error *err)
{
	struct id id;
	int r, layer = layer_create_over(overlay->project, stack, &id, err);

	if (layer < 0)
		return layer;
	r = make_git_dirs(overlay, stack, layer, err);
	if (r < 0)
		return r;
	r = write_files(overlay, layer, err);
	if (r < 0)
		return r;
	r = gitdir_overlay_indexes(overlay, frozen, layer, err);
	if (r < 0)
		return r;
	stack_push(stack, id);
	return 0;
}

int gitdir_overlay_write(const struct gitdir_overlay *overlay, struct frozen *frozen,
			 struct error *err)
{
	AUTO_FREE char *key =
		format("%s.%s", fingerprint(overlay, frozen).hex, frozen->project.stack.at[0].text);
	struct stack *stack = stack_under(overlay, frozen);
	int r = push_layer(overlay, frozen, stack, err);

	if (r < 0)
		return wrap(err, "cannot make a git directory for the session");
	return base_remember(overlay->project, gitdir_overlay_name(overlay), key, stack, err);
}
