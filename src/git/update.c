/* Updates in memory and in the journal. transaction.c carries them out. */
#include "session/git/update.h"

#include "session/util/record.h"
#include "session/util/text.h"

#define RECORD_NAME "git"

void update_move(struct update *update, const char *name, const struct oid *old,
		 const struct oid *new)
{
	if (!oid_equal(old, new))
		*list_push(&update->moves) = (struct ref_move){ xstrdup(name), *old, *new };
}

void update_ref_names(const struct update *update, struct strings *names)
{
	list_each (move, &update->moves)
		strings_add(names, move->name);
}

bool update_is_empty(const struct update *update)
{
	return !update->moves.len && !update->entries.len && !update->unmerged.len;
}

void update_release(struct update *update)
{
	list_each (unmerged, &update->unmerged)
		free(unmerged->path);
	free(update->unmerged.at);
	list_each (move, &update->moves)
		free(move->name);
	free(update->moves.at);
	deltas_release(&update->entries);
	free(update->work_tree);
	free(update->checkout);
	*update = (struct update){ 0 };
}

void updates_release(struct updates *updates)
{
	list_each (update, updates)
		update_release(update);
	free(take(updates).at);
}

void update_reverse(struct update *update)
{
	list_each (move, &update->moves)
		swap(&move->old, &move->new);
	list_each (entry, &update->entries)
		swap(&entry->old, &entry->new);
	list_each (unmerged, &update->unmerged)
		unmerged->removes = !unmerged->removes;
}

struct repository *update_repository(const struct update *update, const char *project)
{
	AUTO_FREE char *path = path_join(project, update->work_tree);

	return repository_at(path);
}

static void write_blob(struct buffer *out, const struct blob *blob)
{
	record_number(out, blob->mode);
	record_text(out, blob->id.hex);
}

static void write_update(struct buffer *out, const struct update *update)
{
	record_row(out, "repository");
	record_text(out, update->work_tree);
	record_text(out, update->checkout ?: "");
	record_number(out, update->hash);
	record_number(out, update->creates);
	record_number(out, update->sparse);
	list_each (move, &update->moves) {
		record_row(out, "ref");
		record_text(out, move->name);
		record_text(out, move->old.hex);
		record_text(out, move->new.hex);
	}
	list_each (entry, &update->entries) {
		record_row(out, "entry");
		record_text(out, entry->path);
		write_blob(out, &entry->old);
		write_blob(out, &entry->new);
	}
	list_each (unmerged, &update->unmerged) {
		record_row(out, "unmerged");
		record_text(out, unmerged->path);
		record_number(out, unmerged->removes);
		for (size_t i = 0; i < ARRAY_SIZE(unmerged->stages); i++)
			write_blob(out, &unmerged->stages[i]);
	}
}

int updates_save(const struct updates *updates, int journal, struct error *err)
{
	AUTO(buffer) out = { 0 };
	int r;

	list_each (update, updates)
		write_update(&out, update);
	r = record_save(&out, journal, RECORD_NAME, DURABLE);
	return r < 0 ? fail(err, -r, "cannot write git's part of the journal") : 0;
}

static struct oid read_id(struct record *record)
{
	const char *text = record_get_text(record);
	struct oid id;

	if (!oid_parse(text, &id) && *text)
		record->damaged = true;
	return id;
}

static struct blob read_blob(struct record *record)
{
	mode_t mode = record_get_number(record);

	return (struct blob){ mode, read_id(record) };
}

static void read_repository(struct update *update, struct record *record)
{
	const char *checkout;

	update->work_tree = xstrdup(record_get_text(record));
	checkout = record_get_text(record);
	update->checkout = *checkout ? xstrdup(checkout) : NULL;
	update->hash = record_get_number(record) == HASH_SHA256 ? HASH_SHA256 : HASH_SHA1;
	update->creates = record_get_number(record);
	update->sparse = record_get_number(record);
}

static void read_row(struct update *update, const char *row, struct record *record)
{
	const char *name = record_get_text(record);

	if (streq(row, "ref")) {
		const struct oid old = read_id(record), new = read_id(record);

		update_move(update, name, &old, &new);
	} else if (streq(row, "unmerged")) {
		struct unmerged *unmerged = list_push(&update->unmerged);

		unmerged->path = xstrdup(name);
		unmerged->removes = record_get_number(record);
		for (size_t i = 0; i < ARRAY_SIZE(unmerged->stages); i++)
			unmerged->stages[i] = read_blob(record);
	} else {
		const struct blob old = read_blob(record), new = read_blob(record);

		deltas_add(&update->entries, name, old, new);
	}
}

int updates_load(struct updates *updates, int journal, struct error *err)
{
	AUTO(record) record = { 0 };
	int r = record_load(&record, journal, RECORD_NAME);

	for (const char *row; r >= 0 && (row = record_next(&record));) {
		if (streq(row, "repository"))
			read_repository(list_push(updates), &record);
		else if (updates->len)
			read_row(&updates->at[updates->len - 1], row, &record);
		else
			record.damaged = true;
	}
	if (record.damaged)
		r = -EBADMSG;
	return r < 0 && r != -ENOENT ? fail(err, -r, "cannot read git's part of the journal") : 0;
}
