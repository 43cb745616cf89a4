#include "session/git/seed.h"

#include "session/config/policy.h"
#include "session/git/config.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <inttypes.h>
#include <sys/xattr.h>

#define SEED_NAME "git-seed"
/* As deep as git follows alternates of alternates. */
#define ALTERNATES_DEPTH 5
#define ALTERNATES_MAX_SIZE (1 << 20)

void seed_release(struct seed *seed)
{
	list_each (file, &seed->files) {
		free(file->path);
		free(file->text);
	}
	free(take(&seed->files).at);
	strings_release(&seed->alternates);
}

static struct seed_file *add_file(struct seed *seed, const char *git_dir, const char *name,
				  const struct buffer *text)
{
	struct seed_file *file = list_push(&seed->files);

	file->path = path_join(git_dir, name);
	file->text = xstrdup(buffer_text(text));
	return file;
}

/* Lists an object store, and those that it borrows from, by their paths in a sandbox. */
static void add_store(struct seed *seed, const char *path, int depth, struct buffer *out)
{
	AUTO_FREE char *store = realpath(path, NULL);
	AUTO_FREE char *list = path_join(path, "info/alternates");
	const char *frozen = store ? path_within(store, seed->repository->common_dir) : NULL;
	AUTO(buffer) text = { 0 };

	if (!store)
		return;
	if (frozen)
		buffer_format(out, "%s/%s\n", FROZEN_GIT_PATH, frozen);
	else
		buffer_format(out, "%s\n", store);
	if (!frozen && !strings_contain(&seed->alternates, store))
		strings_add(&seed->alternates, store);
	if (depth == ALTERNATES_DEPTH || read_file(AT_FDCWD, list, ALTERNATES_MAX_SIZE, &text) < 0)
		return;
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		AUTO_FREE char *next = *line == '/' ? xstrdup(line) : path_join(store, line);

		if (*line && *line != '#')
			add_store(seed, next, depth + 1, out);
	}
}

static int gather_git_dir(struct seed *seed, const char *git_dir, struct error *err)
{
	AUTO_FREE char *real = path_join(seed->repository->common_dir, git_dir);
	AUTO_FREE char *objects = path_join(real, "objects");
	AUTO_FREE char *worktree_config = path_join(real, "config.worktree");
	bool has_worktree_config = access(worktree_config, F_OK) == 0;
	AUTO(git_config) config = { 0 };
	AUTO(buffer) stores = { 0 };
	int r = 0;

	add_store(seed, objects, 0, &stores);
	if (stores.len || has_worktree_config)
		r = git_config_load(&config, seed->project, real, err);
	if (stores.len) {
		add_file(seed, git_dir, "objects/info/alternates", &stores)->lists_alternates =
			true;
		add_file(seed, git_dir, "config", &config.local);
	}
	if (has_worktree_config)
		add_file(seed, git_dir, "config.worktree", &config.worktree);
	return r;
}

/* A submodule's name may have slashes, so its git directory can lie at any depth. */
static int gather_below(struct seed *seed, int common_dir, const char *path, struct error *err)
{
	AUTO(strings) names = { 0 };
	int r = 0;

	if (!*path || is_git_directory(common_dir, path)) {
		r = gather_git_dir(seed, path, err);
		strings_add(&names, "modules");
		strings_add(&names, "worktrees");
	} else {
		tree_list_path(common_dir, path, &names);
		strings_sort(&names);
	}
	for (size_t i = 0; r >= 0 && i < names.len; i++) {
		AUTO_FREE char *below = path_join(path, names.at[i]);

		r = gather_below(seed, common_dir, below, err);
	}
	return r;
}

int seed_gather(struct seed *seed, struct error *err)
{
	const char *path = seed->repository->common_dir;
	AUTO_FD int dir = or_errno(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));

	if (dir < 0)
		return fail(err, -dir, "cannot open '%s'", quote(path));
	return gather_below(seed, dir, "", err);
}

static struct oid key_for(const struct seed *seed, struct id git, struct id files)
{
	AUTO(buffer) text = { 0 };

	buffer_format(&text, "%s %s %" PRIx64, git.text, files.text,
		      policy_fingerprint(seed->policy));
	list_each (file, &seed->files) {
		record_text(&text, file->path);
		record_text(&text, file->text);
	}
	return hash_text(text.data);
}

/*
 * A seed that was made for a lower layer of the project still serves: git finds the files that
 * were frozen since by their inodes, and reads only those.
 */
bool seed_recall(const struct seed *seed, struct frozen *frozen)
{
	AUTO(stack) found = { 0 };

	list_each (layer, &frozen->project.stack) {
		const struct oid key = key_for(seed, frozen->git.at[0], *layer);

		if (base_recall(seed->project, SEED_NAME, key.hex, &found)) {
			stack_push(&frozen->git, found.at[0]);
			return true;
		}
	}
	return false;
}

int layer_put(int layer, const char *path, const void *bytes, size_t len)
{
	AUTO_FREE char *parent = path_parent(path);
	AUTO_FD int dir = open_or_make_dir(layer, *parent ? parent : ".");
	AUTO_FD int fd =
		dir < 0 ? dir : tree_open(dir, path_name(path), O_WRONLY | O_CREAT | O_EXCL);

	return fd < 0 ? fd : write_all(fd, bytes, len);
}

/* Git touches a pack whenever it finds an object there, and that would copy the pack up. */
static int hide_frozen_objects(int layer, const char *alternates)
{
	AUTO_FREE char *info = path_parent(alternates);
	AUTO_FREE char *path = path_parent(info);
	AUTO_FD int objects = tree_open(layer, path, O_RDONLY | O_DIRECTORY);

	if (objects < 0)
		return objects;
	return tree_mkdir(objects, "pack", S_IRWXU)
		       ?: or_errno(fsetxattr(objects, "user.overlay.opaque", "y", 1, 0));
}

static int write_files(const struct seed *seed, int layer, struct error *err)
{
	list_each (file, &seed->files) {
		int r = layer_put(layer, file->path, file->text, strlen(file->text));

		if (r >= 0 && file->lists_alternates)
			r = hide_frozen_objects(layer, file->path);
		if (r < 0)
			return fail(err, -r, "cannot write '%s'", quote(file->path));
	}
	return 0;
}

int seed_write(const struct seed *seed, struct frozen *frozen, struct error *err)
{
	const struct oid key = key_for(seed, frozen->git.at[0], frozen->project.stack.at[0]);
	struct id id;
	int layer = layer_create_over(seed->project, &frozen->git, &id, err);
	int r = layer < 0 ? layer : write_files(seed, layer, err);

	if (r >= 0)
		r = seed_indexes(seed, frozen, layer, err);
	if (r < 0)
		return wrap(err, "cannot make a git directory for the session");
	stack_push(&frozen->git, id);
	return base_remember(seed->project, SEED_NAME, key.hex, &frozen->git, err);
}
