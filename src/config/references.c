/* The list of references, which holds each path once. */
#include "config/references-source.h"

#include "session/util/links.h"
#include "session/util/text.h"

#include <search.h>

void references_release(struct references *references)
{
	list_each (reference, references) {
		free(reference->path);
		free(reference->reason);
	}
	free(references->at);
	strings_release(&references->inputs);
	strings_release(&references->program_dirs);
	tdestroy(references->seen, free);
	*references = (struct references){ 0 };
}

static int compare_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

bool references_first_visit(struct references *references, char *key)
{
	char **found = tsearch(key, &references->seen, compare_text);

	if (!found)
		out_of_memory();
	if (*found == key)
		return true;
	free(key);
	return false;
}

bool references_may_use(const struct references *references, const char *path)
{
	return !references->may_show || references->may_show(references->context, path);
}

void references_add_path(struct references *references, enum reference_kind kind, const char *path,
			 const char *reason)
{
	AUTO(strings) steps = { 0 };

	if (!references->may_show)
		links_trace(path, &steps);
	else if (references_may_use(references, path))
		strings_add(&steps, path);
	list_each (step, &steps) {
		enum reference_kind step_kind = step[1] ? REFERENCE_FILE : kind;

		if (references_first_visit(references, format("%d %s", step_kind, *step)))
			*list_push(references) =
				(struct reference){ step_kind, xstrdup(*step), xstrdup(reason) };
	}
}
