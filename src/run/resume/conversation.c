#include "run/resume/conversation.h"

#include "session/config/pattern.h"
#include "session/config/state.h"
#include "session/fs/view.h"
#include "session/util/text.h"

#include <ctype.h>

#define UUID_SHAPE "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

struct search {
	struct patterns transcripts;
	const char *prefix; /* of the tree, in the state directory */
	char *id;
	int64_t mtime;
};

static char *find_uuid(const char *text)
{
	for (; *text; text++) {
		size_t len = 0;

		while (UUID_SHAPE[len] &&
		       (UUID_SHAPE[len] == '-' ? text[len] == '-' : isxdigit((uint8_t)text[len])))
			len++;
		if (!UUID_SHAPE[len])
			return xstrndup(text, len);
	}
	return NULL;
}

static char *read_uuid(const struct version *transcript)
{
	AUTO_FD int fd = tree_open_file(transcript->root, transcript->path);
	char start[1024] = { 0 };

	return fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 ? find_uuid(start) : NULL;
}

static bool is_elsewhere(const char *path, bool is_dir, void *context)
{
	const struct search *search = context;
	AUTO_FREE char *whole = path_join(search->prefix, path);
	const struct pattern *pattern = patterns_find(&search->transcripts, whole, false);

	if (is_dir)
		return !patterns_lead_below(&search->transcripts, whole);
	return !pattern || pattern->negated;
}

static int consider(const char *path, UNUSED const struct version *old, const struct version *new,
		    void *context)
{
	struct search *search = context;
	char *id;

	if (!S_ISREG(new->mode) || (search->id && new->mtime <= search->mtime))
		return 0;
	id = find_uuid(path_name(path)) ?: read_uuid(new);
	if (!id)
		return 0;
	free(search->id);
	search->id = id;
	search->mtime = new->mtime;
	return 0;
}

static int search_tree(struct search *search, struct project *project, const struct tree *tree,
		       struct error *err)
{
	AUTO(view) base = { 0 };
	AUTO(view) own = { 0 };
	int r;

	r = stack_view(project, &tree->base, &base, err);
	if (r < 0)
		return r;
	r = stack_view(project, &tree->own, &own, err);
	if (r < 0)
		return r;
	return view_compare(&base, &own, &(struct view_visitor){ is_elsewhere, consider, search },
			    err);
}

int conversation_find(const struct session *session, const struct profile *profile, char **id,
		      struct error *err)
{
	struct search search = { 0 };
	int r = 0;

	list_each (line, &profile->resume.transcripts)
		patterns_add(&search.transcripts, *line);
	list_each (tree, &session->now.trees) {
		const char *rest = skip_prefix(tree->name, profile->name);

		if (r < 0 || tree->kind != TREE_STATE || !rest ||
		    (*rest && *rest != STATE_SEPARATOR))
			continue;
		search.prefix = *rest ? rest + 1 : "";
		r = search_tree(&search, session->project, tree, err);
	}
	patterns_release(&search.transcripts);
	*id = search.id;
	return r;
}
