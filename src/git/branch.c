#include "session/git/branch.h"

#include "session/git/confined.h"
#include "session/util/text.h"

#include <limits.h>

/* What HEAD's file names where the refs are in reftables. */
#define REFTABLE_BRANCH ".invalid"

static char *parse_head(const struct buffer *text)
{
	const char *name = skip_prefix(buffer_text(text), "ref: " BRANCHES);

	return name ? xstrndup(name, strcspn(name, "\r\n")) : NULL;
}

static char *short_branch(const struct refs *refs)
{
	return refs->branch ? xstrdup(refs->branch + strlen(BRANCHES)) : NULL;
}

/* Git must not read the agent's refs before they are checked, so this reads the base's. */
static char *reftable_branch(const struct session *session, const struct repo *repo)
{
	const struct source source = source_of_base(session, repo);
	AUTO(error) unknown = { 0 };
	AUTO(refs) refs = { 0 };

	source_refs(&source, &refs, NULL, &unknown);
	return short_branch(&refs);
}

char *stack_branch(const struct session *session, const struct repo *repo,
		   const struct stack *stack)
{
	AUTO_FREE char *path = path_join(repo->git_dir, "HEAD");
	AUTO_FREE char *branch = NULL;
	AUTO(error) unknown = { 0 };
	AUTO(buffer) text = { 0 };
	AUTO(view) view = { 0 };
	struct version head;

	if (stack_view(session->project, stack, &view, &unknown) < 0 ||
	    view_find(&view, path, &head) < 0 || version_read(&head, PATH_MAX, &text) < 0)
		return NULL;
	branch = parse_head(&text);
	if (branch && streq(branch, REFTABLE_BRANCH))
		return reftable_branch(session, repo);
	return take(&branch);
}

char *session_branch(const struct session *session)
{
	const struct tree *git = session_tree(session, "git");
	AUTO(inventory) inventory = { 0 };
	AUTO(error) unknown = { 0 };
	AUTO(view) base = { 0 };
	const struct repo *top;

	if (!git || stack_view(session->project, &git->base, &base, &unknown) < 0)
		return NULL;
	inventory_load(&inventory, &base, "");
	top = repos_find(&inventory.repos, "");
	return top ? stack_branch(session, top, &git->own) : NULL;
}

char *host_branch(const struct repository *repository)
{
	AUTO_FREE char *path = path_join(repository->git_dir, "HEAD");
	AUTO_FREE char *branch = NULL;
	AUTO(error) unknown = { 0 };
	AUTO(buffer) text = { 0 };
	AUTO(refs) refs = { 0 };

	read_file(AT_FDCWD, path, PATH_MAX, &text);
	branch = parse_head(&text);
	if (!branch || !streq(branch, REFTABLE_BRANCH))
		return take(&branch);
	refs_read(&refs, &(struct git){ .dir = repository->work_tree }, &unknown);
	return short_branch(&refs);
}
