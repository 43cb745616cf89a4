/* Carrying out a journal's updates, forward or back, and after a kill at any point. */
#include "session/git/create.h"
#include "session/git/import.h"
#include "session/git/locks.h"
#include "session/git/update.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/file.h>

/* This file is in the journal while git may be running on the project, and locked while git is. */
#define BUSY_FILE "git-busy"

struct transaction {
	const char *project;
	int journal;
	bool back;
	bool only_new;	     /* passes over the repositories that the project had already */
	int64_t interrupted; /* when an earlier attempt began that did not end; or 0 */
};

/*
 * Opens and locks BUSY_FILE. Git inherits the descriptor, so after a kill this waits for a git that
 * is still running, before its lock files are removed.
 */
static int mark_busy(struct transaction *transaction, int journal)
{
	AUTO_FD int fd = or_errno(openat(journal, BUSY_FILE, O_RDONLY));
	struct stat st;
	int r;

	if (fd == -ENOENT) {
		fd = or_errno(openat(journal, BUSY_FILE, O_RDONLY | O_CREAT, 0600));
		if (fd < 0)
			return fd;
		if (fsync(journal) < 0)
			return or_errno(-1);
	} else {
		if (fd < 0)
			return fd;
		if (fstat(fd, &st) < 0)
			return or_errno(-1);
		transaction->interrupted = to_nanoseconds(st.st_mtim);
	}
	r = lock_fd(fd, LOCK_EX);
	if (r < 0)
		return r;
	return take_fd(&fd);
}

static void remove_leftovers(const struct repository *repository)
{
	AUTO_FREE char *next = path_join(repository->git_dir, NEXT_INDEX);
	AUTO_FREE char *its_lock = format("%s.lock", next);

	unlink(its_lock);
	unlink(next);
	import_clean(repository->common_dir);
}

static int refuse_moved(const char *name, struct error *err)
{
	return refuse(err, ESTALE, "'%s' moved while it was being updated", branch_name(name));
}

/*
 * Writes the input for `git update-ref`. Returns 1 if the index is to be updated too, which it is
 * if the checked-out branch ends where it should.
 */
static int list_moves(const struct transaction *transaction, const struct update *update,
		      const struct refs *refs, struct buffer *input, struct error *err)
{
	bool follows = update->checkout && streq(update->checkout, refs->branch ?: "HEAD");

	if (update->checkout && !follows && !transaction->back)
		return refuse_moved("HEAD", err);
	list_each (move, &update->moves) {
		const struct oid now = refs_find(refs, move->name);
		bool is_head = streq(move->name, "HEAD");

		/* Git knows a repository by its HEAD, which therefore is never deleted. */
		if (oid_equal(&now, &move->new) ||
		    (is_head && (!follows || oid_is_null(&move->new))))
			continue;
		if (oid_equal(&now, &move->old))
			buffer_format(input, "%supdate %s %s %s\n",
				      is_head ? "option no-deref\n" : "", move->name,
				      oid_or_zeroes(&move->new, update->hash),
				      oid_or_zeroes(&move->old, update->hash));
		else if (!transaction->back)
			return refuse_moved(move->name, err);
		else if (follows && streq(move->name, update->checkout))
			follows = false;
	}
	return follows;
}

static int install_index(const struct repository *repository, struct error *err)
{
	AUTO_FD int dir = or_errno(open(repository->git_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	int r = dir < 0 ? dir : tree_rename(dir, NEXT_INDEX, dir, "index", 0);

	return r < 0 ? fail(err, -r, "cannot replace the index in '%s'", quote(repository->git_dir))
		     : 0;
}

static int change_repository(const struct transaction *transaction, const struct update *update,
			     const struct repository *repository, struct error *err)
{
	const struct git git = { .dir = repository->work_tree };
	AUTO(buffer) input = { 0 };
	AUTO(refs) refs = { 0 };
	bool has_new_index = false;
	int r;

	if (update->checkout) {
		r = index_lock(repository, transaction->project, err);
		if (r < 0)
			return r;
	}
	r = refs_read(&refs, &git, err);
	if (r < 0)
		return r;
	r = list_moves(transaction, update, &refs, &input, err);
	if (r < 0)
		return r;
	if (r > 0) {
		r = update_prepare_index(update, repository, err);
		if (r < 0)
			return r;
		has_new_index = r > 0;
	}
	if (input.len) {
		r = git_run(&git, GIT_IO(.input = &input, .minds_locks = true), err, "update-ref",
			    "-m", transaction->back ? "session: roll back" : "session", "--stdin");
		if (r < 0)
			return r;
	}
	return has_new_index ? install_index(repository, err) : 0;
}

/* Git does not sync the directories in which it renames. */
static int sync_repository(const struct repository *repository, struct error *err)
{
	AUTO_FD int dir =
		or_errno(open(repository->common_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	int r = dir < 0 ? dir : or_errno(syncfs(dir));

	return r < 0 ? fail(err, -r, "cannot sync '%s'", quote(repository->common_dir)) : 0;
}

static int carry_out(const struct transaction *transaction, const struct update *update,
		     const struct repository *repository, struct error *err)
{
	AUTO(strings) names = { 0 };
	int r = 0;

	update_ref_names(update, &names);
	if (transaction->interrupted)
		locks_sweep(repository, &names, transaction->interrupted);
	remove_leftovers(repository);
	if (!update_is_empty(update))
		r = change_repository(transaction, update, repository, err);
	remove_leftovers(repository);
	if (r < 0)
		return r;
	r = index_unlock(repository, transaction->project, err);
	if (r < 0)
		return r;
	return sync_repository(repository, err);
}

static int run_one(const struct transaction *transaction, struct update *update, struct error *err)
{
	bool is_new = template_exists(transaction->journal, update);
	AUTO_REPOSITORY *repository = NULL;
	int r;

	if (transaction->only_new && !is_new)
		return 0;
	if (transaction->back) {
		update_reverse(update);
	} else if (is_new) {
		r = repository_create(transaction->project, transaction->journal, update, err);
		if (r < 0)
			return r;
	}

	repository = update_repository(update, transaction->project);
	if (!repository && !transaction->back)
		return refuse(err, ENOENT, "'%s/%s' is no longer a git repository",
			      quote(transaction->project), quote(update->work_tree));
	if (repository) {
		r = carry_out(transaction, update, repository, err);
		if (r < 0)
			return r;
	}
	if (transaction->back && is_new)
		return repository_remove(transaction->project, transaction->journal, update, err);
	return 0;
}

static int run(struct transaction transaction, int journal, struct error *err)
{
	AUTO(updates) updates = { 0 };
	AUTO_FD int busy = -1;
	int r = updates_load(&updates, journal, err);
	bool needed = false;

	list_each (update, &updates)
		needed |= !transaction.only_new || update->creates;
	if (r < 0 || !needed)
		return r;
	transaction.journal = journal;
	busy = mark_busy(&transaction, journal);
	if (busy < 0)
		return fail(err, -busy, "cannot write git's part of the journal");
	list_each (update, &updates) {
		r = run_one(&transaction, update, err);
		if (r < 0)
			return r;
	}
	if (!transaction.only_new)
		unlinkat(journal, BUSY_FILE, 0);
	return 0;
}

int updates_apply(const char *project, int journal, struct error *err)
{
	return run((struct transaction){ .project = project }, journal, err);
}

int updates_revert(const char *project, int journal, struct error *err)
{
	return run((struct transaction){ .project = project, .back = true }, journal, err);
}

int updates_revert_new(const char *project, int journal, struct error *err)
{
	const struct transaction transaction = { .project = project,
						 .back = true,
						 .only_new = true };

	return run(transaction, journal, err);
}
