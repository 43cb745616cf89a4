/* A session's notes: lists of strings that other modules keep in the session's record. */
#include "session/store/session.h"

#include "session/util/text.h"

static const struct {
	const char *key; /* part of the store's format */
	bool rolls_back;
} kinds[] = {
	[NOTE_FLAGS] = { "flags", false },
	[NOTE_ALLOWED_HOSTS] = { "allowed-hosts", false },
	[NOTE_ATTEMPTS] = { "attempts", false },
	[NOTE_DIRECTORY] = { "directory", false },
	[NOTE_CONVERSATION] = { "conversation", false },
	[NOTE_GIT_BRANCHES] = { "git-branches", false },
	[NOTE_COPIES] = { "copies", true },
	[NOTE_FORKS] = { "forks", true },
	[NOTE_UNRESOLVED] = { "unresolved", true },
	[NOTE_GIT_FROZEN] = { "git-frozen", true },
	[NOTE_GIT_ALTERNATES] = { "git-alternates", true },
	[NOTE_GIT_FROZEN_FILES] = { "git-frozen-files", true },
	[NOTE_GIT_STORES] = { "git-stores", true },
	[NOTE_GIT_WORK_TREES] = { "git-work-trees", true },
	[NOTE_GIT_FSMONITOR] = { "git-fsmonitor", true },
	[NOTE_GIT_OTHER_BRANCH] = { "git-other-branch", true },
	[NOTE_GIT_OTHER_BRANCH_LAYERS] = { "git-other-branch-layers", true },
	[NOTE_GIT_SAVED_EDITS] = { "git-saved-edits", true },
	[NOTE_GIT_PURGED] = { "git-purged", true },
	[NOTE_GIT_FROM] = { "git-from", true },
	[NOTE_GIT_SYNC_WITH] = { "git-sync-with", true },
};

static const struct strings no_values;

static struct note *find_note(const struct snapshot *snapshot, const char *key)
{
	list_each (note, &snapshot->notes)
		if (streq(note->key, key))
			return note;
	return NULL;
}

static const struct strings *get_note(const struct snapshot *snapshot, const char *key)
{
	const struct note *note = find_note(snapshot, key);

	return note ? &note->values : &no_values;
}

static void set_note(struct snapshot *snapshot, const char *key, const struct strings *values)
{
	struct note *old = find_note(snapshot, key);
	struct strings copy = { 0 };

	/* Copy first, because `values` may be the old note's own list. */
	strings_extend(&copy, values ?: &no_values);
	if (old) {
		free(old->key);
		strings_release(&old->values);
		*old = snapshot->notes.at[--snapshot->notes.len];
	}
	if (copy.len)
		*list_push(&snapshot->notes) = (struct note){ xstrdup(key), copy };
}

const struct strings *session_note(const struct session *session, enum note_kind kind)
{
	return get_note(&session->now, kinds[kind].key);
}

void session_set_note(struct session *session, enum note_kind kind, const struct strings *values)
{
	set_note(&session->now, kinds[kind].key, values);
}

void session_restore_notes(struct session *session, const struct snapshot *then)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].rolls_back)
			set_note(&session->now, kinds[i].key, get_note(then, kinds[i].key));
}
