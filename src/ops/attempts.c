#include "session/ops/attempts.h"

#include "session/ops/checkpoint.h"
#include "session/util/text.h"

struct copies {
	LIST_OF(struct session);
};

static void copies_release(struct copies *copies)
{
	list_each (session, copies)
		session_release(session);
	free(copies->at);
}

static const char *first_taken(const struct project *project, const struct strings *names)
{
	list_each (name, names)
		if (session_exists(project, *name))
			return *name;
	return NULL;
}

int attempts_name(const struct project *project, const char *stem, size_t count,
		  struct strings *names, struct error *err)
{
	do {
		AUTO_FREE char *start = stem ? xstrdup(stem) : session_free_name(project, NULL);

		strings_release(names);
		for (size_t number = 1; number <= count; number++)
			strings_adopt(names, format("%s-%zu", start, number));
	} while (!stem && first_taken(project, names));
	if (!first_taken(project, names))
		return session_check_name(names->at[count - 1], err);
	refuse(err, EEXIST, "there is a session named '%s' already", first_taken(project, names));
	return hint(err, "choose another name");
}

static int copy_session(struct session *copy, struct session *first, const char *name,
			struct error *err)
{
	int r = session_create(copy, first->project, name, err);

	if (r < 0)
		return r;
	r = snapshot_take(first, &copy->now, err);
	if (r < 0)
		return r;
	list_each (tree, &copy->now.trees) {
		r = stack_grow(copy->project, &tree->own, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int attempts_create(struct session *first, const struct strings *names, struct error *err)
{
	AUTO(copies) copies = { 0 };
	AUTO(strings) ids = { 0 };
	int r;

	strings_add(&ids, first->id.text);
	for (size_t i = 1; i < names->len; i++) {
		struct session *copy = list_push(&copies);

		r = copy_session(copy, first, names->at[i], err);
		if (r < 0)
			return r;
		strings_add(&ids, copy->id.text);
	}
	list_each (copy, &copies) {
		session_set_note(copy, NOTE_ATTEMPTS, &ids);
		r = session_save(copy, VOLATILE, err);
		if (r < 0)
			return r;
	}
	session_set_note(first, NOTE_ATTEMPTS, &ids);
	return session_save(first, VOLATILE, err);
}

int attempts_find_others(const struct session *session, struct strings *names, struct error *err)
{
	const struct strings *ids = session_note(session, NOTE_ATTEMPTS);
	AUTO(strings) all = { 0 };
	int r;

	if (!ids->len)
		return misuse(err, "'%s' was not started with --count, so it has no other attempts",
			      session->name);
	r = session_names(session->project, &all, err);
	if (r < 0)
		return r;
	list_each (name, &all) {
		AUTO(session) other = { 0 };
		AUTO(error) damaged = { 0 };

		if (!streq(*name, session->name) &&
		    session_open(&other, session->project, *name, &damaged) == 0 &&
		    strings_contain(ids, other.id.text))
			strings_add(names, *name);
	}
	return 0;
}
