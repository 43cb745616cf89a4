/* The record that says what a transaction is about. */
#include "session/journal/journal.h"

#include "session/util/text.h"

static const char *const action_names[] = {
	[ACTION_COMMIT] = "commit",
	[ACTION_UNDO] = "undo",
	[ACTION_DISCARD] = "discard",
};

const char *action_name(enum action action)
{
	return action_names[action];
}

void entry_release(struct entry *entry)
{
	free(entry->session);
	free(entry->undoes);
	list_each (revert, &entry->reverts) {
		free(revert->tree);
		stack_release(&revert->stack);
	}
	free(entry->reverts.at);
	list_each (squash, &entry->squashes)
		stack_release(&squash->parts);
	free(entry->squashes.at);
	stack_release(&entry->stacked);
	stack_release(&entry->needed);
	*entry = (struct entry){ 0 };
}

int entry_save(const struct entry *entry, int dir, enum durability durability)
{
	AUTO(buffer) out = { 0 };

	record_row(&out, action_name(entry->action));
	record_text(&out, entry->session);
	record_text(&out, entry->owner.text);
	record_number(&out, entry->ends_session);
	record_text(&out, entry->undoes ?: "");
	record_text(&out, entry->displaced.text);
	stack_write(&entry->stacked, &out);
	stack_write(&entry->needed, &out);
	list_each (revert, &entry->reverts) {
		record_row(&out, "revert");
		record_text(&out, revert->tree);
		stack_write(&revert->stack, &out);
	}
	list_each (squash, &entry->squashes) {
		record_row(&out, "squash");
		record_text(&out, squash->layer.text);
		stack_write(&squash->parts, &out);
	}
	return record_save(&out, dir, ENTRY_RECORD, durability);
}

static void decode_revert(struct revert *revert, struct record *record)
{
	revert->tree = xstrdup(record_get_text(record));
	record_next(record);
	stack_read(&revert->stack, record);
	record->damaged |= revert->stack.len < 2;
}

static void decode_squash(struct squash *squash, struct record *record)
{
	if (!id_parse(record_get_text(record), &squash->layer))
		record->damaged = true;
	record_next(record);
	stack_read(&squash->parts, record);
}

int entry_decode(struct entry *entry, struct record *record)
{
	const char *action = record_next(record) ?: "";

	while (entry->action < ARRAY_SIZE(action_names) - 1 &&
	       !streq(action, action_name(entry->action)))
		entry->action++;
	entry->session = xstrdup(record_get_text(record));
	id_parse(record_get_text(record), &entry->owner);
	entry->ends_session = record_get_number(record);
	entry->undoes = xstrdup(record_get_text(record));
	id_parse(record_get_text(record), &entry->displaced);
	record_next(record);
	stack_read(&entry->stacked, record);
	if (!record_next(record))
		return -EBADMSG;
	stack_read(&entry->needed, record);
	for (const char *key; (key = record_next(record));) {
		if (streq(key, "squash"))
			decode_squash(list_push(&entry->squashes), record);
		else
			decode_revert(list_push(&entry->reverts), record);
	}
	if (!streq(action, action_name(entry->action)) || !*entry->session ||
	    *entry->session == '.' || strchr(entry->session, '/') || *entry->undoes == '.' ||
	    strchr(entry->undoes, '/'))
		return -EBADMSG;
	return record->damaged ? -EBADMSG : 0;
}

int entry_load(struct entry *entry, int dir)
{
	AUTO(record) record = { 0 };
	int r = record_load(&record, dir, ENTRY_RECORD);

	if (r < 0)
		return r;
	return entry_decode(entry, &record);
}
