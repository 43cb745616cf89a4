/*
 * A session's record. After the rows about the session come those of its present snapshot, then
 * for each checkpoint a row "checkpoint" and those of its snapshot. Each row "tree" is followed
 * by two rows "layers": its own stack, and its merge base.
 */
#include "session/store/session.h"

#include "session/util/text.h"

static const char *const kind_names[] = {
	[TREE_PROJECT] = "project", [TREE_GIT] = "git",	    [TREE_STATE] = "state",
	[TREE_HOME] = "home",	    [TREE_CACHE] = "cache", [TREE_SYSTEM] = "system",
};

static void record_texts(struct buffer *out, const struct strings *texts)
{
	list_each (text, texts)
		record_text(out, *text);
}

static void encode_snapshot(const struct snapshot *snapshot, struct buffer *out)
{
	record_row(out, "synced");
	record_number(out, snapshot->synced);
	list_each (tree, &snapshot->trees) {
		record_row(out, "tree");
		record_text(out, kind_names[tree->kind]);
		record_text(out, tree->name);
		record_text(out, tree->path);
		record_text(out, tree->source);
		stack_write(&tree->own, out);
		stack_write(&tree->base, out);
	}
	list_each (note, &snapshot->notes) {
		record_row(out, "note");
		record_text(out, note->key);
		record_texts(out, &note->values);
	}
}

void session_encode(const struct session *session, struct buffer *out)
{
	record_row(out, "session");
	record_text(out, session->id.text);
	record_number(out, session->created);
	record_text(out, session->project->path);
	record_row(out, "command");
	record_texts(out, &session->command);
	if (session->direct)
		record_row(out, "direct");
	if (session->torn)
		record_row(out, "torn");
	write_epoch_write(&session->written, out);
	encode_snapshot(&session->now, out);
	list_each (checkpoint, &session->checkpoints) {
		record_row(out, "checkpoint");
		record_text(out, checkpoint->label);
		record_number(out, checkpoint->created);
		encode_snapshot(&checkpoint->snapshot, out);
	}
	record_end(out);
}

struct decoder {
	struct session *session;
	struct record *record;
	struct snapshot *snapshot;
	const char *root; /* where the project was when the record was written */
};

static void expect_row(struct record *record, const char *key)
{
	if (!streq(record_next(record) ?: "", key))
		record->damaged = true;
}

/* A path in the project moves with it. */
static char *decode_path(const struct decoder *decoder)
{
	const char *path = record_get_text(decoder->record);
	const char *inside = path_within(path, decoder->root);

	return inside ? path_join(decoder->session->project->path, inside) : xstrdup(path);
}

static void decode_tree(const struct decoder *decoder)
{
	struct record *record = decoder->record;
	struct tree *tree = list_push(&decoder->snapshot->trees);
	const char *kind = record_get_text(record);

	while (tree->kind < ARRAY_SIZE(kind_names) - 1 && !streq(kind, kind_names[tree->kind]))
		tree->kind++;
	tree->name = xstrdup(record_get_text(record));
	tree->path = decode_path(decoder);
	tree->source = decode_path(decoder);
	expect_row(record, "layers");
	stack_read(&tree->own, record);
	expect_row(record, "layers");
	stack_read(&tree->base, record);
	if (!streq(kind, kind_names[tree->kind]) ||
	    (!tree->own.len && decoder->snapshot == &decoder->session->now) || *tree->path != '/')
		record->damaged = true;
}

static void decode_row(struct decoder *decoder, const char *key)
{
	struct session *session = decoder->session;
	struct record *record = decoder->record;

	if (streq(key, "command")) {
		record_get_rest(record, &session->command);
	} else if (streq(key, "direct")) {
		session->direct = true;
	} else if (streq(key, "torn")) {
		session->torn = true;
	} else if (streq(key, "written")) {
		write_epoch_read(&session->written, record);
	} else if (streq(key, "synced")) {
		decoder->snapshot->synced = record_get_number(record);
	} else if (streq(key, "tree")) {
		decode_tree(decoder);
	} else if (streq(key, "note")) {
		struct note *note = list_push(&decoder->snapshot->notes);

		note->key = xstrdup(record_get_text(record));
		record_get_rest(record, &note->values);
	} else if (streq(key, "checkpoint")) {
		struct checkpoint *checkpoint = list_push(&session->checkpoints);

		checkpoint->label = xstrdup(record_get_text(record));
		checkpoint->created = record_get_number(record);
		decoder->snapshot = &checkpoint->snapshot;
	} else {
		record->damaged = true;
	}
}

int session_decode(struct session *session, struct record *record)
{
	struct decoder decoder = { session, record, &session->now, NULL };

	expect_row(record, "session");
	if (!id_parse(record_get_text(record), &session->id))
		return -EBADMSG;
	session->created = record_get_number(record);
	decoder.root = record_get_text(record);
	for (const char *key; !record->damaged && (key = record_next(record));)
		decode_row(&decoder, key);
	return record->damaged || !*session->written.id.text ? -EBADMSG : 0;
}

int session_load_record(struct session *session)
{
	AUTO(record) record = { 0 };
	int r = record_load(&record, session->dir, SESSION_RECORD);

	if (r < 0)
		return r;
	return session_decode(session, &record);
}
