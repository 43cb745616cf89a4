#include "session/ops/cp.h"

#include "session/ops/outside.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void cp_request_release(struct cp_request *request)
{
	strings_release(&request->sources);
	strings_release(&request->allowed);
}

struct transfer *transfers_add(struct transfers *transfers, const char *source)
{
	struct transfer *transfer = list_push(transfers);

	*transfer = (struct transfer){ .source = xstrdup(source), .dir = -1 };
	return transfer;
}

void transfers_release(struct transfers *transfers)
{
	list_each (transfer, transfers) {
		copy_release(&transfer->copy);
		view_release(&transfer->view);
		close_fd(&transfer->dir);
		free(transfer->source);
		free(transfer->target);
		free(transfer->top);
	}
	free(take(transfers).at);
}

char *cp_session_path(const struct workspace *workspace, const struct session *session,
		      const char *given)
{
	const struct tree *home = session_tree(session, "home");
	const char *in_home = path_within(given, "~");
	AUTO_FREE char *path = path_normalize(workspace->cwd, given);

	if (!in_home && home_directory() && home && !path_within(path, home->path))
		in_home = path_within(path, home_directory());
	return in_home && home ? path_normalize(home->path, in_home) : take(&path);
}

char *cp_shown_path(const char *path)
{
	AUTO_FREE char *cwd = getcwd(NULL, 0);
	const char *near = cwd ? path_within(path, cwd) : NULL;

	if (!near)
		return path_with_tilde(path);
	return xstrdup(*near ? near : ".");
}

static bool is_directory(int root, const char *path)
{
	struct stat st;

	return tree_stat(root, path + 1, &st) == 0 && S_ISDIR(st.st_mode);
}

/* The name that a source has inside a target directory: none for "dir/.", as with cp(1). */
static char *name_in_target(const char *given)
{
	AUTO_FREE char *path = xstrdup(given);
	const char *name;

	for (size_t len = strlen(path); len && path[len - 1] == '/'; len--)
		path[len - 1] = '\0';
	name = path_name(path);
	return xstrdup(streq(name, ".") || streq(name, "..") || streq(path, "~") ? "" : name);
}

int transfer_plan(struct transfer *transfer, const struct cp_request *request, const char *given,
		  int root, const char *target, struct error *err)
{
	bool into = is_directory(root, target) && !request->no_target_directory;
	AUTO_FREE char *name = into ? name_in_target(given) : xstrdup("");
	AUTO_FREE char *parent = path_parent(target);
	struct copy *copy = &transfer->copy;
	int r;

	if (!into && request->sources.len > 1)
		return misuse(err, "'%s' is no directory, so it can take only one source",
			      quote(request->target));
	if (!is_directory(root, parent))
		return refuse(err, ENOENT, "there is no directory to hold '%s'",
			      quote(request->target));
	transfer->target = path_join(target, name);
	copy->from = transfer->view;
	copy->source = path_within(transfer->source, transfer->top);
	copy->to = root;
	copy->target = transfer->target + 1;
	r = copy_plan(copy, err);
	if (r < 0)
		return r;
	if (!into && has_suffix(request->target, "/") && !S_ISDIR(copy->entries.at->new.mode))
		return refuse(err, ENOTDIR, "there is no directory '%s'", quote(request->target));
	return 0;
}

static char *shown_target(const struct copy_entry *entry)
{
	AUTO_FREE char *path = path_join("/", entry->target);

	return cp_shown_path(path);
}

static size_t list_targets(const struct transfers *transfers, enum copy_action action,
			   struct buffer *lines)
{
	size_t count = 0;

	list_each (transfer, transfers) {
		list_each (entry, &transfer->copy.entries) {
			AUTO_FREE char *path = entry->action == action ? shown_target(entry) : NULL;

			if (!path)
				continue;
			buffer_format(lines, "\n  %s", quote(path));
			count++;
		}
	}
	return count;
}

int transfers_check(const struct transfers *transfers, bool may_replace, struct error *err)
{
	AUTO(buffer) lines = { 0 };
	size_t count = list_targets(transfers, COPY_CLASH, &lines);

	if (count)
		return stop(err, "nothing was copied: something of another type is in the way%s",
			    lines.data);
	count = may_replace ? 0 : list_targets(transfers, COPY_REPLACE, &lines);
	if (!count)
		return 0;
	stop(err, "nothing was copied: %zu file%s would be overwritten%s", count, plural(count),
	     lines.data);
	return hint(err, "add --force to replace %s, or give another target",
		    count == 1 ? "it" : "them");
}

static void say_losses(const struct copy_entry *entry)
{
	bool written = entry->action == COPY_CREATE || entry->action == COPY_REPLACE;
	bool stripped = written && S_ISREG(entry->new.mode) && entry->new.mode &(S_ISUID | S_ISGID);
	AUTO_FREE char *path =
		stripped || entry->action == COPY_SPECIAL ? shown_target(entry) : NULL;

	if (stripped)
		say("left off the setuid or setgid bit of '%s'", quote(path));
	else if (path)
		say("left out '%s', which is a FIFO, a socket or a device", quote(path));
}

int transfers_apply(const struct transfers *transfers, struct error *err)
{
	list_each (transfer, transfers) {
		const struct copy_entry *first = transfer->copy.entries.at;

		if (first->action == COPY_SPECIAL)
			return stop(err, "nothing was copied: '%s' is a FIFO, a socket or a device",
				    quote(transfer->source));
	}
	list_each (transfer, transfers) {
		int r = copy_apply(&transfer->copy, err);

		if (r < 0)
			return r;
		list_each (entry, &transfer->copy.entries)
			say_losses(entry);
	}
	return 0;
}

bool cp_is_outside(const struct session *session, const char *path)
{
	const struct tree *tree = trees_innermost(&session->now.trees, path);

	return tree && tree->kind != TREE_PROJECT;
}

int cp_note_copies(struct workspace *workspace, struct session *session,
		   const struct strings *stamps, struct error *err)
{
	int r;

	if (!stamps->len)
		return 0;
	r = workspace_lock(workspace, err);
	if (r < 0)
		return r;
	r = session_reload(session, err);
	if (r < 0)
		return r;
	outside_note_copies(session, stamps);
	return session_save(session, DURABLE, err);
}
