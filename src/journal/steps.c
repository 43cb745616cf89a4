/* The list of steps, and its records. */
#include "session/journal/steps.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <stdio.h>

void steps_release(struct steps *steps)
{
	list_each (step, steps) {
		free(step->path);
		free(step->source);
	}
	list_each (root, &steps->roots) {
		free(root->path);
		close_fd(&root->dir);
	}
	free(steps->at);
	free(steps->roots.at);
	*steps = (struct steps){ 0 };
}

struct step_name step_temporary(const struct steps *steps, const struct step *step)
{
	struct step_name name;

	snprintf(name.text, sizeof(name.text), ".session-%.8s-%td", steps->token.text,
		 step - steps->at);
	return name;
}

struct step_name step_displaced(const struct steps *steps, const struct step *step)
{
	struct step_name name;

	snprintf(name.text, sizeof(name.text), "%td", step - steps->at);
	return name;
}

int step_open_anchor(const struct steps *steps, const struct step *step)
{
	AUTO_FREE char *anchor = xstrndup(step->path, step->anchor);
	int root = steps->roots.at[step->root].dir;

	if (root < 0)
		return root;
	return tree_open(root, anchor, O_PATH | O_DIRECTORY);
}

char *step_full_path(const struct steps *steps, const struct step *step)
{
	return path_join(steps->roots.at[step->root].path, step->path);
}

static void set_source(struct step *step, const char *source)
{
	step->source = streq(source, step->path) ? NULL : xstrdup(source);
	step->new.path = step->source ?: step->path;
	step->old.path = step->path;
}

/* Below a directory that comes or goes, temporary names go where that directory's does. */
static void set_anchors(struct step *first, const struct step *end)
{
	const struct step *outer = NULL;

	for (struct step *step = first; step < end; step++) {
		size_t name = path_name(step->path) - step->path;

		if (outer && outer->root == step->root && path_within(step->path, outer->path)) {
			step->anchor = outer->anchor;
			continue;
		}
		step->anchor = name ? name - 1 : 0;
		if (S_ISDIR(step->old.mode) != S_ISDIR(step->new.mode))
			outer = step;
	}
}

int steps_add(struct steps *steps, const struct project *project, const char *root,
	      const struct changes *edits, struct error *err)
{
	int dir = edits->len ? open_or_make_dir(AT_FDCWD, root) : 0;

	if (dir <= 0)
		return dir < 0 ? fail(err, -dir, "cannot open '%s'", quote(root)) : 0;
	if (!steps->roots.len)
		steps->token = id_generate();
	*list_push(&steps->roots) = (struct root){ xstrdup(root), dir };
	list_each (edit, edits) {
		const struct id *layer = layer_id(project, edit->new.root);
		struct step *step = list_push(steps);

		*step = (struct step){
			.root = steps->roots.len - 1,
			.path = xstrdup(edit->path),
			.old = edit->old,
			.new = edit->new,
			.mode_only = edit->same_content,
		};
		if (layer && step_has_content(step))
			step->layer = *layer;
		set_source(step, *step->layer.text ? edit->new.path : edit->path);
	}
	set_anchors(steps->at + steps->len - edits->len, steps->at + steps->len);
	return 0;
}

bool step_has_content(const struct step *step)
{
	return !step->mode_only && has_content(&step->new);
}

static void encode_stamp(const struct version *version, struct buffer *out)
{
	record_number(out, version->mode);
	record_number(out, version->size);
	record_number(out, version->mtime);
	record_number(out, (int64_t)version->inode);
}

static void decode_stamp(struct version *version, struct record *record)
{
	version->mode = (mode_t)record_get_number(record);
	version->size = record_get_number(record);
	version->mtime = record_get_number(record);
	version->inode = (uint64_t)record_get_number(record);
}

void steps_encode(const struct steps *steps, const struct project *project, struct buffer *out)
{
	record_row(out, "token");
	record_text(out, steps->token.text);
	list_each (step, steps) {
		const char *root = steps->roots.at[step->root].path;

		/* The project is not named, so that it can be moved. */
		if (step == steps->at || step[-1].root != step->root) {
			record_row(out, "root");
			record_text(out, streq(root, project->path) ? "" : root);
		}
		record_row(out, step->mode_only ? "chmod" : "trade");
		record_text(out, step->path);
		encode_stamp(&step->old, out);
		record_number(out, step->new.mode);
		record_text(out, step->layer.text);
		record_text(out, step->source ?: "");
	}
}

static bool is_plain_path(const char *path)
{
	AUTO_FREE char *normal = path_normalize("/", path);

	return *path && streq(normal + 1, path);
}

static void decode_step(struct steps *steps, bool mode_only, struct record *record)
{
	struct step *step = list_push(steps);
	const char *layer, *source;

	step->root = steps->roots.len - 1;
	step->mode_only = mode_only;
	step->path = xstrdup(record_get_text(record));
	decode_stamp(&step->old, record);
	step->new.mode = (mode_t)record_get_number(record);
	layer = record_get_text(record);
	source = record_get_text(record);
	set_source(step, *source ? source : step->path);
	if (!is_plain_path(step->path) ||
	    (step_has_content(step) && !id_parse(layer, &step->layer)))
		record->damaged = true;
}

int steps_decode(struct steps *steps, const struct project *project, struct record *record)
{
	for (const char *key; !record->damaged && (key = record_next(record));) {
		if (streq(key, "token")) {
			id_parse(record_get_text(record), &steps->token);
		} else if (streq(key, "root")) {
			const char *root = record_get_text(record);

			*list_push(&steps->roots) =
				(struct root){ xstrdup(*root ? root : project->path), -1 };
		} else if (steps->roots.len && (streq(key, "trade") || streq(key, "chmod"))) {
			decode_step(steps, streq(key, "chmod"), record);
		} else {
			record->damaged = true;
		}
	}
	if (record->damaged || (steps->len && !*steps->token.text))
		return -EBADMSG;
	if (steps->len)
		set_anchors(steps->at, steps->at + steps->len);
	return 0;
}

void steps_encode_staged(const struct steps *steps, struct buffer *out)
{
	list_each (step, steps) {
		record_row(out, "staged");
		encode_stamp(&step->staged, out);
	}
}

int steps_decode_staged(struct steps *steps, struct record *record)
{
	list_each (step, steps) {
		record_next(record);
		decode_stamp(&step->staged, record);
	}
	steps->staged = !record->damaged && !record_next(record);
	return steps->staged ? 0 : -EBADMSG;
}

static int load_records(struct steps *steps, const struct project *project, int dir)
{
	AUTO(record) list = { 0 };
	AUTO(record) staged = { 0 };
	int r = record_load(&list, dir, "steps");

	if (r < 0)
		return r;
	r = steps_decode(steps, project, &list);
	if (r < 0)
		return r;
	r = record_load(&staged, dir, "staged");
	if (r < 0)
		return r;
	return steps_decode_staged(steps, &staged);
}

int steps_load(struct steps *steps, const struct project *project, int dir, struct error *err)
{
	int r = load_records(steps, project, dir);

	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot read the journal in '%s'", quote(project->state_path));
	list_each (root, &steps->roots) {
		root->dir = or_errno(open(root->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
		if (root->dir < 0 && !tree_absent(root->dir))
			return fail(err, -root->dir, "cannot open '%s'", quote(root->path));
	}
	return 0;
}

struct devices {
	LIST_OF(dev_t);
};

static void devices_release(struct devices *devices)
{
	free(devices->at);
}

static int sync_once(int dir, struct devices *synced)
{
	AUTO_FD int readable = -1;
	struct stat st;

	if (fstat(dir, &st) < 0)
		return or_errno(-1);
	list_each (device, synced)
		if (*device == st.st_dev)
			return 0;
	*list_push(synced) = st.st_dev;
	readable = tree_open(dir, "", O_RDONLY | O_DIRECTORY);
	if (readable < 0)
		return readable;
	return or_errno(syncfs(readable));
}

bool step_shares_anchor(const struct step *a, const struct step *b)
{
	return a->root == b->root && a->anchor == b->anchor && !memcmp(a->path, b->path, a->anchor);
}

/* One syncfs() costs what one fsync() does, and a commit may have thousands of files. */
int steps_sync(const struct steps *steps, int also, struct error *err)
{
	AUTO(devices) synced = { 0 };
	int r = sync_once(also, &synced);

	for (size_t i = 0; r >= 0 && i < steps->len; i++) {
		AUTO_FD int anchor = -1;

		if (i && step_shares_anchor(&steps->at[i - 1], &steps->at[i]))
			continue;
		anchor = step_open_anchor(steps, &steps->at[i]);
		if (!tree_absent(anchor))
			r = anchor < 0 ? anchor : sync_once(anchor, &synced);
	}
	return r < 0 ? fail(err, -r, "cannot write the changes to disk") : 0;
}
