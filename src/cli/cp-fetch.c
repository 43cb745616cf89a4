/* What `session cp` says about a copy from a session to the host. */
#include "cli/cp.h"

#include "cli/view/outside.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static void add_line(struct buffer *lines, const struct copy_entry *entry, const char *reason)
{
	AUTO_FREE char *path = path_join("/", entry->target), *shown = cp_shown_path(path);

	buffer_format(lines, "\n  %s%s  (%s)", quote(shown), S_ISDIR(entry->new.mode) ? "/" : "",
		      reason);
}

static void say_released(const struct fetch *fetch, const struct transfer *transfer)
{
	AUTO(buffer) lines = { 0 };
	const char *named = NULL;

	list_each (entry, &transfer->copy.entries) {
		const char *reason;

		if ((entry->action != COPY_CREATE && entry->action != COPY_REPLACE) ||
		    (named && path_within(entry->target, named)))
			continue;
		reason = copy_guard_holds(&fetch->guard, &transfer->copy, entry);
		if (!reason)
			continue;
		add_line(&lines, entry, reason);
		named = entry->target;
	}
	if (lines.len)
		say("copied, as you asked, what a commit would hold:%s", lines.data);
}

/* The command that copies the rest to the same place. What has arrived is no obstacle to it. */
static char *command_for_held(const struct fetch *fetch, const struct transfer *transfer)
{
	AUTO_FREE char *source = path_with_tilde(transfer->source);
	const char *near = path_within(transfer->target, fetch->request->workspace->cwd);
	AUTO_FREE char *target = near ? path_join(".", near) : xstrdup(transfer->target);
	struct buffer command = { 0 };

	buffer_format(&command, "session cp -T%s --allow ", fetch->request->force ? "f" : "");
	buffer_add_shell_word(&command, target);
	buffer_add_text(&command, " ");
	buffer_add_session_path(&command, fetch->session.name, source);
	buffer_add_text(&command, " ");
	buffer_add_shell_word(&command, target);
	return command.data;
}

static void say_left_out(const struct fetch *fetch, const struct transfer *transfer)
{
	AUTO_FREE char *command = NULL;
	AUTO(buffer) lines = { 0 };

	list_each (tree, &fetch->session.now.trees) {
		const char *below = path_within(tree->path, transfer->source);
		AUTO_FREE char *shown = path_with_tilde(tree->path);

		if (below && *below && tree->kind != TREE_GIT && tree->kind != TREE_CACHE)
			say("left out '%s', which is copied only when it is named", quote(shown));
	}
	list_each (entry, &transfer->copy.entries)
		if (entry->action == COPY_REFUSED)
			add_line(&lines, entry, entry->reason);
	if (!lines.len)
		return;
	command = command_for_held(fetch, transfer);
	say("left out what a commit would hold:%s", lines.data);
	say_hint("once you have read it, '%s' copies that too", command);
}

static int stop_on_held_source(const struct fetch *fetch, struct error *err)
{
	list_each (transfer, &fetch->transfers) {
		const struct copy_entry *first = transfer->copy.entries.at;
		AUTO_FREE char *shown = NULL, *command = NULL;

		if (first->action != COPY_REFUSED)
			continue;
		shown = cp_shown_path(transfer->target);
		command = command_for_held(fetch, transfer);
		stop(err, "nothing was copied: '%s' is held, since %s", quote(shown),
		     first->reason);
		return hint(err, "once you have read it, '%s' copies it", command);
	}
	return 0;
}

int cp_fetch(const struct cp_request *request, struct error *err)
{
	AUTO(fetch) fetch = FETCH_INIT;
	int r = fetch_plan(&fetch, request, err);

	if (r < 0)
		return r;
	r = stop_on_held_source(&fetch, err);
	if (r < 0)
		return r;
	r = fetch_apply(&fetch, err);
	if (r < 0)
		return r;
	if (fetch.session.torn)
		say("the power failed while '%s' was in use: its latest files may be incomplete",
		    fetch.session.name);
	list_each (transfer, &fetch.transfers) {
		say_released(&fetch, transfer);
		say_left_out(&fetch, transfer);
	}
	return 0;
}
