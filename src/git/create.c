#include "session/git/create.h"

#include "session/git/index.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define TEMPLATES "git-templates"
/* Has a line for each new repository: the hash of its settings, as the commit left them. */
#define SETTINGS_FILE "git-settings"
#define SETTINGS_MAX_SIZE (16 << 20)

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

	if (root < 0)
		return root;
	return tree_open(root, update->work_tree, O_RDONLY | O_DIRECTORY);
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
	int r;

	if (dir < 0)
		return fail(err, -dir, "cannot make a repository in '%s'", quote(path));
	r = or_errno(mkdirat(dir, ".git", ACCESSPERMS));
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

/* Whether a file changes as git works, or holds history. Git's states have names in capitals. */
static bool is_history(const char *path, UNUSED bool is_dir, UNUSED void *context)
{
	static const char *const names[] = { "objects", "refs",	 "packed-refs", "reftable",
					     "logs",	"index", "lfs",		"modules" };
	const char *name = path_name(path);

	return is_one_of(name, names, ARRAY_SIZE(names)) || has_suffix(name, "HEAD") ||
	       has_suffix(name, ".lock") || skip_prefix(name, "sharedindex.");
}

static int list_setting(const char *path, UNUSED const struct version *old,
			const struct version *new, void *list)
{
	struct oid id;

	if (has_content(new) && hash_blob(HASH_SHA256, new, &id) == 0)
		buffer_format(list, "%s %s\n", id.hex, quote(path));
	return 0;
}

/* A hash of all in a git directory that is no history: its config, its hooks and any other file. */
static struct oid hash_settings(const struct repository *repository, const struct update *update)
{
	AUTO_FD int dir = open(repository->git_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO(buffer) list = { 0 };
	AUTO(error) unreadable = { 0 };
	const struct view_visitor visitor = { is_history, list_setting, &list };

	buffer_format(&list, "%s\n", quote(update->work_tree));
	if (dir >= 0)
		view_compare(&(struct view){ 0 }, &(struct view){ &dir, 1, 1 }, &visitor,
			     &unreadable);
	return hash_text(list.data);
}

static int record_settings(const char *project, int journal, const struct updates *updates,
			   struct error *err)
{
	AUTO(buffer) lines = { 0 };
	int r;

	if (faccessat(journal, SETTINGS_FILE, F_OK, 0) == 0)
		return 0;
	list_each (update, updates) {
		AUTO_REPOSITORY *repository = NULL;

		if (template_exists(journal, update))
			repository = update_repository(update, project);
		if (repository)
			buffer_format(&lines, "%s\n", hash_settings(repository, update).hex);
	}
	if (!lines.len)
		return 0;
	r = replace_file(journal, SETTINGS_FILE, lines.data, lines.len, DURABLE);
	return r < 0 ? fail(err, -r, "cannot write git's part of the journal") : 0;
}

int repositories_stage_undo(int done, int journal, struct error *err)
{
	int r = tree_link(done, SETTINGS_FILE, journal, SETTINGS_FILE);

	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot write git's part of the journal");
	return 0;
}

/* A commit that is rolled back has recorded no settings yet. */
static bool was_configured(const struct repository *repository, int journal,
			   const struct update *update)
{
	AUTO(buffer) lines = { 0 };

	if (tree_read(journal, SETTINGS_FILE, SETTINGS_MAX_SIZE, &lines) == -ENOENT)
		return false;
	return !strstr(buffer_text(&lines), hash_settings(repository, update).hex);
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
	/* A submodule that the user has changed keeps its git directory in "modules". */
	return !index.len && !refs.len && tree_is_empty(git_dir, "modules") &&
	       (oid_is_null(&refs.head) || (detached && oid_equal(&refs.head, detached)));
}

/*
 * HEAD goes first. After a kill the rest is then no repository, and is not taken for one that the
 * user has changed.
 */
static int remove_git_dir(const struct repository *repository)
{
	AUTO_FREE char *path = path_parent(repository->git_dir);
	AUTO_FREE char *head = path_join(repository->git_dir, "HEAD");
	AUTO_FD int parent = or_errno(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));

	if (parent < 0)
		return parent;
	if (unlink(head) < 0)
		return -errno;
	return tree_remove(parent, path_name(repository->git_dir));
}

/* A ".git" that is no repository is one that git did not finish making, or we began to remove. */
int repository_remove(const char *project, int journal, const struct update *update,
		      struct error *err)
{
	AUTO_FD int dir = open_work_tree(project, update);
	AUTO_REPOSITORY *repository = update_repository(update, project);
	AUTO_FREE char *path = path_join(project, update->work_tree);
	int r;

	if (dir < 0)
		return 0;
	if (repository) {
		if (!is_unused(repository, update) || was_configured(repository, journal, update)) {
			say("left the repository in '%s', since you have changed it", quote(path));
			return 0;
		}
		r = remove_git_dir(repository);
		if (r < 0)
			return fail(err, -r, "cannot remove '%s'", quote(repository->git_dir));
	}
	r = tree_remove(dir, ".git");
	return r < 0 ? fail(err, -r, "cannot remove '%s/.git'", quote(path)) : 0;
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

	if (r < 0 || !updates.len)
		return r;
	list_each (update, &updates) {
		if (template_exists(journal, update)) {
			AUTO_FD int template = template_open(journal, update);

			/* The directory stays, to tell a repeated call that this was a commit. */
			tree_remove(template, "objects");
			tree_remove(template, "lfs");
			absorb(project, update);
		} else if (update->creates) {
			r = repository_remove(project, journal, update, err);
			if (r < 0)
				return r;
			remove_empty_work_tree(project, update);
		}
	}
	return record_settings(project, journal, &updates, err);
}
