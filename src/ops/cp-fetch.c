/* From a session to the host. The layers are read as they lie, so nothing has to be mounted. */
#include "session/ops/cp.h"

#include "session/merge/named.h"
#include "session/ops/outside.h"
#include "session/sandbox/control.h"
#include "session/sandbox/rootfs.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void fetch_release(struct fetch *fetch)
{
	transfers_release(&fetch->transfers);
	close_fd(&fetch->sandbox);
	close_fd(&fetch->channel);
	close_fd(&fetch->host);
	strings_release(&fetch->allowed);
	copy_guard_release(&fetch->guard);
	session_release(&fetch->session);
}

/* A real path. A symlink at its end is followed only if it leads to a directory. */
static char *host_path(const struct workspace *workspace, const char *given)
{
	AUTO_FREE char *real = realpath(given, NULL), *whole = NULL, *parent = NULL;
	struct stat st;

	if (real && stat(real, &st) == 0 && S_ISDIR(st.st_mode))
		return take(&real);
	whole = path_normalize(workspace->cwd, given);
	parent = path_parent(whole);
	free(real);
	real = realpath(parent, NULL);
	return real ? path_join(real, path_name(whole)) : take(&whole);
}

static bool is_allowed(const struct fetch *fetch, const struct copy_entry *entry)
{
	list_each (path, &fetch->allowed)
		if (path_within(entry->target, *path + 1) ||
		    (S_ISDIR(entry->new.mode) && path_within(*path + 1, entry->target)))
			return true;
	return false;
}

/* To name a file is to ask for it. To name a directory is not to ask for the hooks in it. */
static const char *filter(const struct copy *copy, const struct copy_entry *entry, void *context)
{
	const struct fetch *fetch = context;
	bool is_named = entry == copy->entries.at && !S_ISDIR(entry->new.mode);

	return is_named || is_allowed(fetch, entry) ? NULL
						    : copy_guard_holds(&fetch->guard, copy, entry);
}

static int view_tree(struct fetch *fetch, struct transfer *transfer, const struct tree *tree,
		     struct error *err)
{
	int r = stack_view(fetch->session.project, &tree->own, &transfer->view, err);

	transfer->top = xstrdup(tree->path);
	if (tree->kind == TREE_CACHE)
		transfer->dir = open(tree->source, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (transfer->dir >= 0)
		*list_push(&transfer->view) = transfer->dir;
	return r;
}

static int open_sandbox_root(struct fetch *fetch, const char *wanted, struct error *err)
{
	int r = sandbox_join(&fetch->session, &fetch->channel, err);

	if (r < 0)
		return r;
	if (fetch->channel < 0)
		return refuse(err, ENOENT, "'%s' is stopped, and '%s' lasted only for its run",
			      fetch->session.name, quote(wanted));

	fetch->sandbox = control_open_root(fetch->channel, err);
	return fetch->sandbox;
}

/* What lies in no tree, as /tmp does, exists only in the sandbox. */
static int view_sandbox(struct fetch *fetch, struct transfer *transfer, struct error *err)
{
	int r = fetch->sandbox < 0 ? open_sandbox_root(fetch, transfer->source, err) : 0;

	if (r < 0)
		return r;
	transfer->top = path_parent(transfer->source);
	transfer->dir = tree_open(fetch->sandbox, transfer->top + 1, O_PATH | O_DIRECTORY);
	if (transfer->dir >= 0)
		*list_push(&transfer->view) = transfer->dir;
	return 0;
}

static int require_source(const struct fetch *fetch, const struct transfer *transfer,
			  const char *given, struct error *err)
{
	AUTO_FREE char *path = xstrdup(path_within(transfer->source, transfer->top));
	struct version version;
	int r = view_find(&transfer->view, path, &version);

	if (r < 0)
		return fail(err, -r, "cannot read '%s'", quote(given));
	if (version.mode)
		return 0;
	for (char *slash; (slash = strrchr(path, '/'));) {
		*slash = '\0';
		if (view_find(&transfer->view, path, &version) == 0 && S_ISLNK(version.mode))
			return refuse(err, ELOOP,
				      "'%s' lies behind the symlink '%s', which is not followed",
				      quote(given), quote(path));
	}
	return refuse(err, ENOENT, "'%s' has no file '%s'", fetch->session.name, quote(given));
}

static int plan_source(struct fetch *fetch, const char *given, const char *target,
		       struct error *err)
{
	const struct session *session = &fetch->session;
	AUTO_FREE char *source = cp_session_path(fetch->request->workspace, session, given);
	const struct tree *tree = trees_innermost(&session->now.trees, source);
	struct transfer *transfer = transfers_add(&fetch->transfers, source);
	int r;

	if (session->direct && path_within(source, session->project->path))
		return refuse(err, EINVAL, "'%s' works on the real project, where '%s' is already",
			      session->name, quote(given));
	if (!tree && !scratch_dir_of(source))
		return refuse(err, ENOENT, "a session keeps no files at '%s'", quote(given));
	r = tree ? view_tree(fetch, transfer, tree, err) : view_sandbox(fetch, transfer, err);
	if (r < 0)
		return r;
	r = require_source(fetch, transfer, given, err);
	if (r < 0)
		return r;
	transfer->copy.filter = filter;
	transfer->copy.context = fetch;
	return transfer_plan(transfer, fetch->request, given, fetch->host, target, err);
}

static void stamp_fetched(const struct fetch *fetch, const struct transfer *transfer,
			  struct strings *stamps)
{
	list_each (entry, &transfer->copy.entries) {
		AUTO_FREE char *path = path_join(transfer->top, entry->source);

		if (has_content(&entry->new) && entry->action != COPY_REFUSED &&
		    cp_is_outside(&fetch->session, path))
			outside_stamp(stamps, path, &entry->new);
	}
}

int fetch_plan(struct fetch *fetch, const struct cp_request *request, struct error *err)
{
	struct workspace *workspace = request->workspace;
	AUTO_FREE char *target = NULL;
	int r = workspace_session(workspace, request->name, &fetch->session, err);

	if (r < 0)
		return r;
	fetch->request = request;
	named_refresh();
	r = copy_guard_open(&fetch->guard, &fetch->session, workspace->settings, err);
	if (r < 0)
		return r;
	list_each (path, &request->allowed)
		strings_adopt(&fetch->allowed, host_path(workspace, *path));
	target = host_path(workspace, request->target);
	fetch->host = open("/", O_PATH | O_CLOEXEC);
	list_each (source, &request->sources) {
		r = plan_source(fetch, *source, target, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int fetch_apply(struct fetch *fetch, struct error *err)
{
	AUTO(strings) stamps = { 0 };
	int r = transfers_check(&fetch->transfers, fetch->request->force, err);

	if (r < 0)
		return r;
	r = transfers_apply(&fetch->transfers, err);
	if (r < 0)
		return r;
	list_each (transfer, &fetch->transfers)
		stamp_fetched(fetch, transfer, &stamps);
	return cp_note_copies(fetch->request->workspace, &fetch->session, &stamps, err);
}
