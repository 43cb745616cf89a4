/*
 * From the host into a session. A mounted overlay must not have its layers written to behind its
 * back, so the files go through the sandbox's own mounts. A stopped session gets one for that.
 */
#include "cli/cp.h"

#include "session/ops/outside.h"
#include "session/run/run.h"
#include "session/sandbox/control.h"
#include "session/sandbox/rootfs.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

struct delivery {
	const struct cp_request *request;
	const struct session *session;
	bool was_running;
	int root; /* the sandbox's */
	struct transfers transfers;
};

static void delivery_release(struct delivery *delivery)
{
	transfers_release(&delivery->transfers);
	close_fd(&delivery->root);
}

static bool on_same_mount(int root, const char *a, const char *b)
{
	AUTO_FD int first = tree_open(root, a + 1, O_PATH), second = tree_open(root, b + 1, O_PATH);
	uint64_t first_id, second_id;

	return mount_id(first, &first_id) == 0 && mount_id(second, &second_id) == 0 &&
	       first_id == second_id;
}

/* Through a mount that is not the session's own, as that of --rw is, we would write to the host. */
static const char *filter(const struct copy *copy, const struct copy_entry *entry, void *context)
{
	const struct delivery *delivery = context;
	AUTO_FREE char *path = path_join("/", entry->target), *parent = path_parent(path);
	const struct tree *tree = trees_innermost(&delivery->session->now.trees, path);
	const char *own = tree ? tree->path : scratch_dir_of(path);

	if (!entry->old.mode && entry != copy->entries.at)
		return NULL;
	if (!own || !on_same_mount(delivery->root, own, entry->old.mode ? path : parent))
		return "it is the host's, and not the session's own";
	return tree || delivery->was_running ? NULL : "it lasts only while the session runs";
}

static int plan_source(struct delivery *delivery, const char *given, const char *target,
		       struct error *err)
{
	AUTO_FREE char *source = realpath(given, NULL);
	const struct copy_entry *first;
	struct transfer *transfer;
	int r;

	if (!source)
		return fail(err, errno, "cannot read '%s'", quote(given));
	transfer = transfers_add(&delivery->transfers, source);
	transfer->top = path_parent(source);
	transfer->dir = open(transfer->top, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (transfer->dir < 0)
		return fail(err, errno, "cannot read '%s'", quote(given));
	*list_push(&transfer->view) = transfer->dir;
	transfer->copy.filter = filter;
	transfer->copy.context = delivery;
	r = transfer_plan(transfer, delivery->request, given, delivery->root, target, err);
	if (r < 0)
		return r;
	first = transfer->copy.entries.at;
	if (first->action == COPY_REFUSED)
		return refuse(err, EINVAL, "cannot copy to '%s': %s", quote(transfer->target),
			      first->reason);
	return 0;
}

/* The host has the originals, so these are no reason to keep the session. */
static void review_sent(const struct delivery *delivery, const struct transfer *transfer,
			struct strings *stamps)
{
	list_each (entry, &transfer->copy.entries) {
		AUTO_FREE char *path = path_join("/", entry->target);
		struct version sent;

		if (entry->action == COPY_REFUSED)
			say("left out '%s': %s", quote(path), entry->reason);
		else if (has_content(&entry->new) && cp_is_outside(delivery->session, path) &&
			 version_find(delivery->root, entry->target, &sent) == 0)
			outside_stamp(stamps, path, &sent);
	}
}

static int deliver(const struct cp_request *request, const struct run *run, struct strings *stamps,
		   struct error *err)
{
	AUTO(delivery) delivery = { request, &run->session, run->joined, -1 };
	AUTO_FREE char *target =
		cp_session_path(request->workspace, &run->session, request->target);
	int r = delivery.root = control_open_root(run->channel, err);

	if (r < 0)
		return r;
	list_each (source, &request->sources) {
		r = plan_source(&delivery, *source, target, err);
		if (r < 0)
			return r;
	}
	r = transfers_check(&delivery.transfers, true, err);
	if (r < 0)
		return r;
	r = transfers_apply(&delivery.transfers, err);
	if (r < 0)
		return r;
	list_each (transfer, &delivery.transfers)
		review_sent(&delivery, transfer, stamps);
	return 0;
}

int cp_send(const struct cp_request *request, struct error *err)
{
	struct workspace *workspace = request->workspace;
	const struct strings no_command = { 0 };
	const struct run_request guest = { .mode = RUN_GUEST,
					   .name = request->name,
					   .command = &no_command };
	AUTO(run) run = RUN_INIT(workspace, &guest);
	AUTO(strings) stamps = { 0 };
	int r = run_start(&run, err);

	if (r >= 0)
		r = deliver(request, &run, &stamps, err);
	run_end(&run, r);
	if (r < 0)
		return r;
	r = project_pin(&workspace->project, err);
	if (r < 0)
		return r;
	return cp_note_copies(workspace, &run.session, &stamps, err);
}
