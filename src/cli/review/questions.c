#include "cli/review/questions.h"

#include "cli/term/prompt.h"
#include "cli/view/patch.h"
#include "cli/view/report.h"
#include "session/git/repository.h"
#include "session/merge/named.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void questions_release(struct questions *questions)
{
	strings_release(&questions->in_history);
	selection_release(&questions->selection);
	history_release(&questions->history);
	changeset_release(&questions->changeset);
	session_release(&questions->session);
}

static int stop_on_quit(struct error *err)
{
	return stop(err, "nothing was committed");
}

/* Returns 1 for a yes, and 0 for a no. */
static int ask_yes_or_no(const char *question, const char *yes, const char *no, struct error *err)
{
	AUTO(prompt) prompt = { 0 };
	int key;

	prompt_offer(&prompt, 'y', yes);
	prompt_offer(&prompt, 'n', no);
	prompt_offer(&prompt, 'q', "quit, and commit nothing");
	drop_typed_ahead();
	key = prompt_ask(&prompt, question, err);
	if (key == 'q')
		return stop_on_quit(err);
	return key < 0 ? key : key == 'y';
}

static int ask_about_torn(struct questions *questions, struct commit_request *request,
			  struct error *err)
{
	struct changeset *changeset = &questions->changeset;
	AUTO(report) report = { 0 };
	bool any = false;
	int r;

	report_build(&report, changeset, &request->paths, &questions->selection, REPORT_UNSELECTED);
	list_each (row, &report) {
		if (row->class == CHANGE_HELD && row->change->torn) {
			row_print(row, stdout);
			any = true;
		}
	}
	if (!any)
		return 0;
	r = ask_yes_or_no("Apply these changes all the same", "take them for whole",
			  "leave them in the session", err);
	if (r <= 0)
		return r;
	request->torn = true;
	return changeset_select(changeset, request, &questions->selection, err);
}

static bool awaits_answer(const struct questions *questions, const struct tree_changes *tree,
			  const struct change *change, const struct commit_request *request)
{
	bool was_answered = !request->branch && !request->onto.len &&
			    is_on_branch(&questions->history, tree, change);

	return !was_answered && change->class == CHANGE_HELD &&
	       !selection_has(&questions->selection, change) && !change->torn &&
	       changeset_matches(tree, change, &request->paths);
}

static int copy_held(struct questions *questions, const struct commit_request *request,
		     struct error *err)
{
	struct changeset *changeset = &questions->changeset;

	list_each (tree, &changeset->trees) {
		list_each (change, &tree->changes) {
			if (!awaits_answer(questions, tree, change, request) ||
			    !has_content(&change->new))
				continue;
			if (changeset_store_copy(changeset, &change->new, err) < 0)
				return error_result(err);
			change->same_content = version_same_content(&change->old, &change->new) > 0;
		}
	}
	return 0;
}

/* Whether each commit gives the path the very content that the row shows. */
static bool only_repeat(const struct buffer *patches, const struct row *row, enum hash_kind hash)
{
	struct oid shown = { 0 };
	size_t count = 0;

	if (row->change->new.size > HASH_MAX_SIZE ||
	    hash_blob(hash, &row->change->new, &shown) < 0 || oid_is_null(&shown) ||
	    strlen(buffer_text(patches)) != patches->len)
		return false;
	for (const char *line = buffer_text(patches);
	     *line && (line = strstr(line + 1, "\nindex ")); count++)
		if (!skip_prefix((strstr(line, "..") ?: "..") + 2, shown.hex))
			return false;
	return count > 0;
}

/* A yes lets the commits through too, and an earlier one may have other content than the file. */
static int write_commits(struct patch_writer *writer, const struct history *history,
			 const struct row *row, const char *path, struct error *err)
{
	AUTO(buffer) patches = { 0 };
	int r;

	if (!strings_search(&history->held, path))
		return 0;
	r = history_show_path(history, path, &patches, err);
	if (r < 0 || (row && only_repeat(&patches, row, writer->style.hash)))
		return r;
	patch_write_line(writer, writer->style.header, NOTE_MARGIN "in the session's git commits:");
	buffer_add_visible(&writer->text, buffer_text(&patches), patches.len);
	return 0;
}

/* `row` is NULL for a path that only commits have. */
static int show_path(const struct questions *questions, const struct row *row, const char *path,
		     bool as_text, struct error *err)
{
	AUTO(patch_writer) writer = { .style = patch_style(true, questions->hash) };

	if (row && write_row(&writer, row, (struct reading){ .as_text = as_text }, err) < 0)
		return error_result(err);
	if (write_commits(&writer, &questions->history, row, path, err) < 0)
		return error_result(err);
	putchar('\n');
	show_for_prompt(buffer_text(&writer.text), writer.text.len);
	return 0;
}

/* Returns the key: 'y', 'n', 'a', 'd' or 'q'. */
static int ask_about_row(const struct questions *questions, const struct row *row,
			 const char *question, struct error *err)
{
	for (bool as_text = false;; as_text = true) {
		AUTO(prompt) prompt = { 0 };
		int key = show_path(questions, row, row->path, as_text, err);

		if (key < 0)
			return key;
		prompt_offer(&prompt, 'y', "apply it");
		prompt_offer(&prompt, 'n', "leave it in the session");
		prompt_offer(&prompt, 'a',
			     "apply it, and the later held changes in its directory, unseen");
		prompt_offer(&prompt, 'd', "leave it, and all later held changes");
		prompt_offer(&prompt, 't', "show it again, even a binary file as text");
		prompt_offer(&prompt, 'q', "quit, and commit nothing");
		drop_typed_ahead();
		key = prompt_ask(&prompt, question, err);
		if (key != 't')
			return key;
	}
}

static int ask_about_files(const struct questions *questions, struct commit_request *request,
			   struct error *err)
{
	AUTO(report) report = { 0 };
	const struct row *all_beside = NULL;
	size_t count = 0, number = 0;

	report_build(&report, &questions->changeset, &request->paths, &questions->selection,
		     REPORT_UNSELECTED);
	list_each (row, &report)
		count +=
			!row->is_group && awaits_answer(questions, row->tree, row->change, request);
	list_each (row, &report) {
		AUTO_FREE char *question = NULL;
		int key;

		if (row->is_group || !awaits_answer(questions, row->tree, row->change, request))
			continue;
		question = format("(%zu/%zu) Apply the HELD change to %s", ++number, count,
				  quote(row->path));
		if (all_beside && same_parent(all_beside->path, row->path))
			key = 'a';
		else
			key = ask_about_row(questions, row, question, err);
		if (key < 0 || key == 'q')
			return key < 0 ? key : stop_on_quit(err);
		if (key == 'd')
			break;
		if (key == 'n')
			continue;
		if (key == 'a')
			all_beside = row;
		commit_request_approve(request, row->tree, row->change);
		if (row->change->renamed)
			commit_request_approve(request, row->tree, row->change->renamed);
	}
	return 0;
}

static bool is_allowed(const struct commit_request *request, const char *path)
{
	list_each (allowed, &request->allowed)
		if (path_within(path, *allowed))
			return true;
	return false;
}

/* A held path that only a commit has, and not the files, has not been asked about yet. */
static int ask_about_history(struct questions *questions, const struct commit_request *request,
			     struct error *err)
{
	struct changeset *changeset = &questions->changeset;

	list_each (path, &questions->history.held) {
		const struct change *change =
			changes_find(&changeset_project_tree(changeset)->changes, *path);
		AUTO_FREE char *whole = path_join(changeset->project->path, *path);
		AUTO_FREE char *question = NULL;
		int r;

		if ((change && change->class == CHANGE_HELD) || is_allowed(request, whole))
			continue;
		r = show_path(questions, NULL, *path, false, err);
		if (r < 0)
			return r;
		question =
			format("Accept the commits, though one has the HELD path %s", quote(*path));
		r = ask_yes_or_no(question, "accept them", "do not; the commit then stops", err);
		if (r <= 0)
			return r;
		strings_add(&questions->in_history, whole);
	}
	return 0;
}

int ask_about_held(struct questions *questions, struct workspace *workspace, const char *name,
		   struct commit_request *request, struct error *err)
{
	struct changeset *changeset = &questions->changeset;
	int r;

	named_refresh();
	r = session_open(&questions->session, &workspace->project, name, err);
	if (r < 0)
		return r;
	r = changeset_load(changeset, &questions->session, workspace->settings, err);
	if (r < 0)
		return r;
	r = changeset_select(changeset, request, &questions->selection, err);
	if (r < 0)
		return r;
	r = ask_about_torn(questions, request, err);
	if (r < 0)
		return r;
	r = copy_held(questions, request, err);
	/* The copies are for maintenance to reclaim. */
	workspace->wrote |= changeset_has_scratch(changeset);
	if (r < 0)
		return r;
	/* With paths, the commits stay in the session. */
	if (!request->paths.len && history_read(&questions->history, changeset, NULL, err) < 0)
		return error_result(err);
	questions->hash = repository_hash(workspace->repository);
	r = ask_about_files(questions, request, err);
	if (r < 0 || session_is_running(&questions->session))
		return r;
	return ask_about_history(questions, request, err);
}

void questions_allow_history(const struct questions *questions, const struct session *session,
			     struct commit_request *request)
{
	if (!streq(questions->changeset.write_epoch.text, session->written.id.text))
		return;
	strings_extend(&request->allowed, &questions->in_history);
	strings_sort(&request->allowed);
}
