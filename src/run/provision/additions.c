#include "run/provision/additions.h"

#include "run/provision/answers.h"
#include "run/provision/parts.h"
#include "session/config/members.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* This file in a session's directory has the entries that are no longer new. */
static char *record_name(const struct profile *profile)
{
	return format("%s.known", profile->name);
}

static json_t *find_entries(const struct session *session, const struct profile *profile,
			    json_t *document)
{
	json_t *found = json_object();

	list_each (member, &profile->file.hold) {
		AUTO_FREE char *entries = format("/%s/*", *member);

		members_find(document, entries, session->project->path, found);
	}
	return found;
}

void additions_begin(const struct session *session, const struct profile *profile, json_t *copy)
{
	AUTO_FREE char *record = record_name(profile);
	json_auto_t *entries = find_entries(session, profile, copy);

	/* A later run that adds a tree leaves the session's copy as it is. */
	if (faccessat(session->dir, record, F_OK, 0) < 0)
		object_save(session->dir, record, entries);
}

static void remove_equal(json_t *entries, const json_t *others)
{
	const char *steps;
	json_t *value;
	void *next;

	json_object_foreach_safe(entries, next, steps, value)
	{
		if (json_equal(value, json_object_get(others, steps)))
			json_object_del(entries, steps);
	}
}

/* Each entry goes under the member that holds it, whichever project that was filed under. */
static int save(const struct session *session, const struct tree *tree, const char *name,
		json_t *entries)
{
	AUTO(buffer) text = { 0 };
	json_auto_t *document = NULL;
	AUTO_FREE char *dump = NULL;
	const char *steps;
	json_t *value;
	int r = stack_read_file(session->project, &tree->own, name, &text);

	if (r < 0)
		return r;
	document = document_parse(name, &text);
	if (!document)
		return -EINVAL;
	json_object_foreach(entries, steps, value)
	{
		const char *last = strrchr(steps, *STEP_SEPARATOR);
		const char *above = memrchr(steps, *STEP_SEPARATOR, last - steps);

		member_set(document, above ? above + 1 : steps, value);
	}
	dump = json_dumps(document, JSON_INDENT(2));
	buffer_resize(&text, 0);
	buffer_format(&text, "%s\n", dump);
	return tree_replace_file(session->project, tree, name, &text);
}

void additions_collect(const struct provision *provision, const struct session *session,
		       const struct profile *profile)
{
	const struct agent_file *file = &profile->file;
	const struct tree *tree = session_tree(session, profile->name);
	json_auto_t *copy = NULL, *all = NULL, *added = NULL, *known = NULL, *hosts = NULL;
	json_auto_t *of_host = NULL;
	AUTO_FREE char *record = record_name(profile), *path = NULL;
	int r;

	if (!file->path || !file->held_in || !tree || tree->kind != TREE_STATE)
		return;
	copy = session_json(provision, session, file->path);
	all = find_entries(session, profile, copy);
	added = json_copy(all);
	known = object_load(session->dir, record);
	remove_equal(added, known);
	if (!json_object_size(added))
		return;

	/* A fork has no record yet. */
	hosts = agent_file_copy(session, profile);
	of_host = find_entries(session, profile, hosts);
	remove_equal(added, of_host);
	path = path_join(tree->path, file->held_in);
	r = json_object_size(added) ? save(session, tree, file->held_in, added) : 0;
	if (r < 0) {
		say("cannot save what %s added to its settings in '%s': %s", profile->name,
		    quote(path), strerror(-r));
		return;
	}
	object_save(session->dir, record, all);
	if (json_object_size(added))
		say("what was added to %s is held in '%s'; once that is committed, %s",
		    quote(path_name(file->path)), quote(path),
		    file->held_how ?: "copy it from there");
}
