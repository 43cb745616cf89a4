#include "session/config/bookkeeping.h"

#include "session/util/text.h"

#define NAME_LIMIT 256
/* Enough for a model such as "opus[1m]" or an ARN. Agents expand "$NAME" in their settings. */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ._-:@/[]"

void bookkeeping_files(const struct agent_state *state, struct strings *files)
{
	list_each (member, &state->remember)
		strings_adopt(files, member_file(*member));
	strings_sort(files);
}

/* A name that starts like a path could make the agent load a file, as a theme may. */
bool is_plain_value(const json_t *value)
{
	const char *name = json_string_value(value);

	if (!name)
		return json_is_boolean(value) || json_is_integer(value);
	return strlen(name) <= NAME_LIMIT && !name[strspn(name, NAME_CHARACTERS)] &&
	       !strchr("./", *name) && !strstr(name, "..") && !has_suffix(name, ".json");
}

json_t *bookkeeping_find(const struct agent_state *state, const char *root, const char *file,
			 json_t *document)
{
	json_t *found = json_object(), *value;
	const char *steps;
	void *next;

	list_each (member, &state->remember)
		if (path_within(*member, file))
			members_find(document, *member, root, found);
	json_object_foreach_safe(found, next, steps, value)
	{
		if (!is_plain_value(value))
			json_object_del(found, steps);
	}
	return found;
}

/* Returns how many members it removed. */
static size_t remove_bookkeeping(const struct agent_state *state, const char *root,
				 const char *file, json_t *document, json_t *other)
{
	json_auto_t *found = bookkeeping_find(state, root, file, document);
	const char *steps;
	json_t *value;

	json_object_foreach(found, steps, value)
	{
		member_set(document, steps, NULL);
		/* The other text may have had an empty table there. */
		if (!member_get(other, steps))
			member_set(other, steps, NULL);
	}
	return json_object_size(found);
}

bool is_only_bookkeeping(const struct agent_state *state, const char *root, const char *file,
			 const struct buffer *old, const struct buffer *new)
{
	json_auto_t *before = document_parse(file, old), *after = document_parse(file, new);
	size_t count = remove_bookkeeping(state, root, file, before, after);

	count += remove_bookkeeping(state, root, file, after, before);
	return count && json_equal(before, after);
}
