/* The record that says what a transaction is about. */
#include "session/merge/journal.h"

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
	return record_save(&out, dir, "entry", durability);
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
	while (record_next(record)) {
		struct revert *revert = list_push(&entry->reverts);

		revert->tree = xstrdup(record_get_text(record));
		record_next(record);
		stack_read(&revert->stack, record);
		record->damaged |= revert->stack.len < 2;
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

	return record_load(&record, dir, "entry") ?: entry_decode(entry, &record);
}
