#include "session/journal/journal.h"

#include "session/git/create.h"
#include "session/store/trash.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <signal.h>
#include <stdio.h>

static int journal_fail(const struct journal *journal, int result, struct error *err)
{
	return fail(err, -result, "cannot write '%s/journal'", quote(journal->project->state_path));
}

bool journal_exists(const struct project *project)
{
	return faccessat(project->dir, PROJECT_JOURNAL, F_OK, 0) == 0;
}

int journal_begin(struct journal *journal, struct project *project, enum action action,
		  const char *session, struct error *err)
{
	AUTO_FD int trash = open_or_make_dir(project->dir, PROJECT_TRASH);
	int r;

	*journal = (struct journal){
		.project = project,
		.dir = -1,
		.entry = { .action = action, .session = xstrdup(session) },
	};
	if (trash < 0)
		return journal_fail(journal, trash, err);
	r = tree_mkdir(project->dir, PROJECT_JOURNAL, S_IRWXU);
	if (r < 0)
		return journal_fail(journal, r, err);
	journal->pending = true;
	journal->dir = tree_open(project->dir, PROJECT_JOURNAL, O_RDONLY | O_DIRECTORY);
	return journal->dir < 0 ? journal_fail(journal, journal->dir, err) : 0;
}

static int save_record(const struct journal *journal, const struct session *session)
{
	AUTO(buffer) out = { 0 };
	AUTO_FD int states = -1;

	session_encode(session, &out);
	if (journal->entry.ends_session && streq(session->name, journal->entry.session))
		return replace_file(journal->dir, "accepted", out.data, out.len, VOLATILE);
	states = open_or_make_dir(journal->dir, "states");
	if (states < 0)
		return states;
	return replace_file(states, session->name, out.data, out.len, VOLATILE);
}

int journal_save_session(struct journal *journal, const struct session *session, struct error *err)
{
	int r = save_record(journal, session);

	return r < 0 ? journal_fail(journal, r, err) : 0;
}

static void note_needed(struct entry *entry, struct id layer)
{
	list_each_reverse (known, &entry->needed)
		if (streq(known->text, layer.text))
			return;
	*list_push(&entry->needed) = layer;
}

static int declare(struct journal *journal, struct error *err)
{
	struct project *project = journal->project;
	AUTO(buffer) out = { 0 };
	int r;

	note_needed(&journal->entry, journal->entry.displaced);
	list_each (step, &journal->steps)
		if (step_has_content(step))
			note_needed(&journal->entry, step->layer);
	steps_encode(&journal->steps, project, &out);
	r = entry_save(&journal->entry, journal->dir, VOLATILE);
	if (r < 0)
		return journal_fail(journal, r, err);
	r = record_save(&out, journal->dir, "steps", DURABLE);
	if (r < 0)
		return journal_fail(journal, r, err);
	r = or_errno(fsync(project->dir));
	return r < 0 ? journal_fail(journal, r, err) : 0;
}

static int stage(struct journal *journal, struct error *err)
{
	struct steps *steps = &journal->steps;
	int displaced = layer_create(journal->project, S_IRWXU, &journal->entry.displaced, err);
	AUTO(buffer) out = { 0 };
	int r;

	if (displaced < 0)
		return displaced;
	r = declare(journal, err);
	if (r < 0)
		return r;
	r = steps_stage(steps, displaced, err);
	if (r < 0)
		return r;
	r = steps_sync(steps, journal->dir, err);
	if (r < 0)
		return r;
	steps_encode_staged(steps, &out);
	r = record_save(&out, journal->dir, "staged", DURABLE);
	return r < 0 ? journal_fail(journal, r, err) : 0;
}

static bool is_interrupted(void)
{
	sigset_t pending;

	sigpending(&pending);
	return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM);
}

/* Everything up to the point of no return. */
static int carry_out(struct journal *journal, struct error *err)
{
	struct steps *steps = &journal->steps;
	const char *session =
		journal->entry.action == ACTION_COMMIT ? journal->entry.session : NULL;
	int r = stage(journal, err);

	if (r < 0)
		return r;
	if (is_interrupted())
		return refuse(err, EINTR, "interrupted");
	r = steps_exchange(steps, session, err);

	if (r < 0)
		return r;
	r = steps_sync(steps, journal->dir, err);
	if (r < 0)
		return r;
	r = steps_verify(steps, err);
	if (r < 0)
		return r;
	r = updates_apply(journal->project->path, journal->dir, err);
	if (r < 0)
		return r;
	r = tree_symlink("done", journal->dir, "done");
	return r < 0 ? journal_fail(journal, r, err) : 0;
}

static int install_states(const struct journal *journal)
{
	AUTO_FD int states = tree_open(journal->dir, "states", O_RDONLY | O_DIRECTORY);
	AUTO(strings) names = { 0 };
	int r = states < 0 ? states : tree_list(states, &names);

	for (size_t i = 0; (r >= 0 || r == -ENOENT) && i < names.len; i++) {
		AUTO_FD int session =
			tree_open(journal->project->sessions, names.at[i], O_PATH | O_DIRECTORY);

		r = session < 0 ? session
				: tree_rename(states, names.at[i], session, SESSION_RECORD, 0);
	}
	return r == -ENOENT ? 0 : r;
}

static int retire_undone(struct journal *journal, const struct trash *trash, struct error *err)
{
	const struct entry *entry = &journal->entry;
	AUTO_FD int undone = tree_open(trash->dir, entry->undoes, O_RDONLY | O_DIRECTORY);
	int r;

	if (undone == -ENOENT)
		return 0;
	if (undone < 0)
		return journal_fail(journal, undone, err);
	if (faccessat(undone, ENTRY_SESSION, F_OK, 0) == 0) {
		r = trash_restore(journal->project, undone, entry->session, &journal->restored,
				  err);
		if (r < 0)
			return r;
	}
	r = project_dispose(journal->project, trash->dir, entry->undoes);
	return r < 0 ? journal_fail(journal, r, err) : 0;
}

static int remove_journal(const struct journal *journal)
{
	/* Without its steps it is inert, however little of the rest can be removed. */
	int r = tree_remove(journal->dir, "steps");

	if (r < 0)
		return r;
	r = tree_remove(journal->dir, "staged");
	if (r < 0)
		return r;
	return tree_remove(journal->project->dir, PROJECT_JOURNAL);
}

/* Each part of this can be done twice. */
static int finish(struct journal *journal, struct error *err)
{
	const struct entry *entry = &journal->entry;
	struct project *project = journal->project;
	AUTO(trash) trash = { 0 };
	AUTO_FREE char *name = NULL;
	int r;

	if (fsync(journal->dir) < 0)
		return journal_fail(journal, or_errno(-1), err);
	r = steps_clean(&journal->steps, err);
	if (r < 0)
		return r;
	r = repositories_finish(project->path, journal->dir, err);
	if (r < 0)
		return r;
	r = trash_list(&trash, project, err);
	if (r < 0)
		return r;
	if (entry->action == ACTION_UNDO) {
		r = retire_undone(journal, &trash, err);
		if (r < 0)
			return r;
	}
	r = install_states(journal);
	if (r >= 0 && entry->ends_session && faccessat(journal->dir, ENTRY_SESSION, F_OK, 0) < 0)
		r = tree_rename(project->sessions, entry->session, journal->dir, ENTRY_SESSION,
				RENAME_NOREPLACE);
	if (r < 0 && r != -ENOENT)
		return journal_fail(journal, r, err);
	if (steps_sync(&journal->steps, journal->dir, err) < 0)
		return error_result(err);
	name = trash_next_name(&trash, entry->session);
	if (entry->action == ACTION_UNDO)
		r = project_dispose(project, project->dir, PROJECT_JOURNAL);
	else
		r = tree_rename(project->dir, PROJECT_JOURNAL, trash.dir, name, RENAME_NOREPLACE);
	return r < 0 ? journal_fail(journal, r, err) : 0;
}

static int roll_back(struct journal *journal, struct strings *kept, struct error *err)
{
	int r = updates_revert_new(journal->project->path, journal->dir, err);

	if (r < 0)
		return r;
	r = steps_revert(&journal->steps, kept, err);
	if (r < 0)
		return r;
	r = updates_revert(journal->project->path, journal->dir, err);
	if (r < 0)
		return r;
	if (journal->steps.len) {
		r = steps_sync(&journal->steps, journal->dir, err);
		if (r < 0)
			return r;
	}
	/* It links to files of the project, and on a full disk it may be what must go. */
	if (*journal->entry.displaced.text)
		tree_remove(journal->project->layers, journal->entry.displaced.text);
	r = remove_journal(journal);
	return r < 0 ? journal_fail(journal, r, err) : 0;
}

static int run(struct journal *journal, struct error *err)
{
	AUTO(error) second = { 0 };
	int r = carry_out(journal, err);

	if (r < 0) {
		if (roll_back(journal, &journal->kept, &second) >= 0)
			return r;
		refuse(err, EIO, "%s\n  and while rolling back: %s", err->message, second.message);
		return hint(err, "the next session command in this project rolls back the rest");
	}
	if (finish(journal, err) < 0) {
		wrap(err, "the %s took effect, but is not tidied up",
		     action_name(journal->entry.action));
		return hint(err, "the next session command in this project finishes it");
	}
	return 0;
}

int journal_run(struct journal *journal, struct error *err)
{
	sigset_t held, before, arrived;
	int r;

	/* Ctrl-C would be survived, but should not leave the project waiting for a recovery. */
	sigemptyset(&held);
	sigaddset(&held, SIGINT);
	sigaddset(&held, SIGTERM);
	sigaddset(&held, SIGHUP);
	sigprocmask(SIG_BLOCK, &held, &before);
	journal->pending = false;
	r = run(journal, err);
	sigpending(&arrived);
	sigandset(&arrived, &arrived, &held);
	if (r == 0 && !sigisemptyset(&arrived))
		say("the signal came too late to cancel: every change has been made");
	sigprocmask(SIG_SETMASK, &before, NULL);
	return r;
}

void journal_release(struct journal *journal)
{
	AUTO(error) left_to_recovery = { 0 };

	if (!journal->project)
		return;
	if (journal->pending &&
	    (journal->dir < 0 ||
	     updates_revert(journal->project->path, journal->dir, &left_to_recovery) >= 0))
		tree_remove(journal->project->dir, PROJECT_JOURNAL);
	close_fd(&journal->dir);
	entry_release(&journal->entry);
	steps_release(&journal->steps);
	strings_release(&journal->kept);
	free(journal->restored);
	*journal = (struct journal){ 0 };
}

int journal_recover(struct project *project, struct recovery *recovery, struct error *err)
{
	AUTO(journal) journal = { .project = project };
	struct stat st;
	int r, entry;

	journal.dir = tree_open(project->dir, PROJECT_JOURNAL, O_RDONLY | O_DIRECTORY);
	if (journal.dir < 0)
		return journal.dir == -ENOENT ? 0 : journal_fail(&journal, journal.dir, err);
	r = tree_stat(journal.dir, "done", &st);
	if (r < 0 && r != -ENOENT)
		return journal_fail(&journal, r, err);
	entry = entry_load(&journal.entry, journal.dir);
	*recovery = (struct recovery){
		.needed = true,
		.finished = r == 0,
		.action = entry < 0 ? ACTION_COMMIT : journal.entry.action,
		.session = entry < 0 ? NULL : xstrdup(journal.entry.session),
	};
	if (recovery->finished && entry < 0)
		r = fail(err, -entry, "cannot read '%s/journal/entry'", quote(project->state_path));
	else
		r = steps_load(&journal.steps, project, journal.dir, err);
	if (r >= 0)
		r = recovery->finished ? finish(&journal, err)
				       : roll_back(&journal, &recovery->kept, err);
	return r < 0 ? wrap(err, "cannot recover an interrupted %s", action_name(recovery->action))
		     : 0;
}

void recovery_release(struct recovery *recovery)
{
	free(recovery->session);
	strings_release(&recovery->kept);
}
