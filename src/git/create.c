#include "session/git/create.h"

#include "session/git/index.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define TEMPLATES "git-templates"

static char *template_path(const struct update *update)
{
	return path_join(TEMPLATES, hash_text(update->work_tree).hex);
}

int template_open(int journal, const struct update *update)
{
	AUTO_FREE char *path = template_path(update);

	return open_or_make_dir(journal, path);
}

bool template_exists(int journal, const struct update *update)
{
	AUTO_FREE char *path = template_path(update);

	return update->creates && faccessat(journal, path, F_OK, 0) == 0;
}

/* The agent chose the path, so no symlink on the way is followed. */
static int open_work_tree(const char *project, const struct update *update)
{
	AUTO_FD int root = or_errno(open(project, O_PATH | O_DIRECTORY | O_CLOEXEC));

	return root < 0 ? root : tree_open(root, update->work_tree, O_RDONLY | O_DIRECTORY);
}

/* The commit that a new repository's HEAD is detached at, or NULL. */
static const struct oid *detached_at(const struct update *update)
{
	list_each (move, &update->moves)
		if (streq(move->name, "HEAD"))
			return oid_is_null(&move->new) ? &move->old : &move->new;
	return NULL;
}

int repository_create(const char *project, int journal, const struct update *update,
		      struct error *err)
{
	AUTO_FREE char *path = path_join(project, update->work_tree);
	AUTO_FREE char *journal_path = realpath(fd_path(journal).text, NULL);
	AUTO_FREE char *name = template_path(update);
	AUTO_FREE char *template = journal_path ? path_join(journal_path, name) : NULL;
	const char *branch = skip_prefix(update->checkout, BRANCHES);
	const char *hash = update->hash == HASH_SHA256 ? "sha256" : "sha1";
	AUTO_FD int dir = template ? open_work_tree(project, update) : or_errno(-1);
	const struct git git = { .dir = path };
	int r = dir < 0 ? dir : or_errno(mkdirat(dir, ".git", ACCESSPERMS));

	if (r == -EEXIST)
		return refuse(err, ESTALE, "'%s' has just become a git repository", quote(path));
	if (r < 0)
		return fail(err, -r, "cannot make a repository in '%s'", quote(path));
	r = git_run(&git, GIT_IO(), err, "init", "--object-format", hash,
		    branch ? "--initial-branch" : NULL, branch);
	if (r < 0)
		return r;
	/* The first run took the user's template. A second one adds the files of ours. */
	r = git_run(&git, GIT_IO(), err, "init", "--object-format", hash, "--template", template);
	if (r < 0 || !detached_at(update))
		return r;
	return git_run(&git, GIT_IO(), err, "update-ref", "--no-deref", "HEAD",
		       detached_at(update)->hex);
}

static bool is_unused(const struct repository *repository, const struct update *update)
{
	AUTO_FD int git_dir = open(repository->git_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	const struct oid *detached = detached_at(update);
	AUTO(error) unknown = { 0 };
	AUTO(index) index = { 0 };
	AUTO(refs) refs = { 0 };

	index_load(&index, &(struct view){ &git_dir, 1, 1 }, "");
	if (refs_read(&refs, &(struct git){ .dir = repository->work_tree }, &unknown) < 0)
		return false;
	return !index.len && !refs.len &&
	       (oid_is_null(&refs.head) || (detached && oid_equal(&refs.head, detached)));
}

static int remove_git_dir(const struct repository *repository)
{
	AUTO_FREE char *path = path_parent(repository->git_dir);
	AUTO_FD int parent = or_errno(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));

	return parent < 0 ? parent : tree_remove(parent, path_name(repository->git_dir));
}

/* A ".git" that is no repository is one that git did not finish making, or we began to remove. */
int repository_remove(const char *project, const struct update *update, struct error *err)
{
	AUTO_FD int dir = open_work_tree(project, update);
	AUTO_REPOSITORY *repository = update_repository(update, project);
	AUTO_FREE char *path = path_join(update->work_tree, ".git");
	int r;

	if (dir < 0 || (repository && !is_unused(repository, update)))
		return 0;
	r = repository ? remove_git_dir(repository) : 0;
	if (r >= 0)
		r = tree_remove(dir, ".git");
	return r < 0 ? fail(err, -r, "cannot remove '%s/%s'", quote(project), quote(path)) : 0;
}

/* A submodule that is not checked out is an empty directory, and must stay one. */
static bool is_tracked(const char *parent, const char *name)
{
	AUTO(error) outside_git = { 0 };
	AUTO(buffer) found = { 0 };

	git_run(&(struct git){ .dir = parent }, GIT_IO(.output = &found), &outside_git,
		"--literal-pathspecs", "ls-files", "--", name);
	return found.len;
}

/* The undo could not remove these directories while a ".git" was in them. */
static void remove_empty_work_tree(const char *project, const struct update *update)
{
	AUTO_FD int dir = open_work_tree(project, update);
	AUTO_FREE char *path = path_join(project, update->work_tree);

	while (dir >= 0 && !streq(path, project)) {
		AUTO_FREE char *parent = path_parent(path);

		if (is_tracked(parent, path_name(path)) || rmdir(path) < 0)
			return;
		swap(&path, &parent);
	}
}

/*
 * Moves a submodule's git directory into that of the repository around it, where git would have
 * put it. Git checks the name, and declines for any other repository, which works as it is.
 */
static void absorb(const char *project, const struct update *update)
{
	AUTO_FREE char *path = path_join(project, update->work_tree);
	AUTO_FREE char *parent = path_parent(path);
	AUTO(error) declined = { 0 };

	if (*update->work_tree && is_tracked(parent, path_name(path)))
		git_run(&(struct git){ .dir = parent }, GIT_IO(), &declined, "--literal-pathspecs",
			"submodule", "absorbgitdirs", "--", path_name(path));
}

int repositories_finish(const char *project, int journal, struct error *err)
{
	AUTO(updates) updates = { 0 };
	int r = updates_load(&updates, journal, err);

	for (size_t i = 0; r >= 0 && i < updates.len; i++) {
		const struct update *update = &updates.at[i];

		if (template_exists(journal, update)) {
			AUTO_FD int template = template_open(journal, update);

			/* The directory stays, to tell a repeated call that this was a commit. */
			tree_remove(template, "objects");
			tree_remove(template, "lfs");
			absorb(project, update);
		} else if (update->creates) {
			r = repository_remove(project, update, err);
			remove_empty_work_tree(project, update);
		}
	}
	return r;
}
