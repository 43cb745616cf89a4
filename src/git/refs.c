#include "session/git/refs.h"

#include "session/util/quote.h"
#include "session/util/text.h"

static int compare_refs(const void *a, const void *b)
{
	return strcmp(((const struct ref *)a)->name, ((const struct ref *)b)->name);
}

static void take_branch(struct refs *refs, const char *name)
{
	if (skip_prefix(name, BRANCHES) && !refs->branch)
		refs->branch = xstrdup(name);
}

static void take_ref(struct refs *refs, const char *marked)
{
	struct oid id;
	const char *rest = *marked ? oid_parse(marked + 1, &id) : NULL;

	if (!rest || *rest != ' ')
		return;
	*list_push(refs) = (struct ref){ xstrdup(rest + 1), id };
	if (*marked == '*') {
		refs->head = id;
		take_branch(refs, rest + 1);
	}
}

void refs_take(struct refs *refs, struct fields *lines)
{
	bool in_stashes = false;
	struct oid id;

	for (const char *line; (line = fields_take(lines, '\n')) && !streq(line, "end");) {
		if (skip_prefix(line, "refs/"))
			take_branch(refs, line);
		else if (skip_prefix(line, "ref"))
			take_ref(refs, line + strlen("ref"));
		else if (streq(line, "stashes"))
			in_stashes = true;
		else if (oid_parse(line, &id))
			*(in_stashes ? list_push(&refs->stashes) : &refs->head) = id;
	}
	list_sort(refs, compare_refs);
}

int refs_read(struct refs *refs, const struct git *git, struct error *err)
{
	AUTO(buffer) output = { 0 };
	int r = git_script(git, GIT_IO(.output = &output), LIST_REFS, err);
	struct fields lines = fields_of(&output);

	refs_release(refs);
	refs_take(refs, &lines);
	return r;
}

struct refs refs_copy(const struct refs *refs)
{
	struct refs copy = { .branch = refs->branch ? xstrdup(refs->branch) : NULL,
			     .head = refs->head };

	list_each (ref, refs)
		*list_push(&copy) = (struct ref){ xstrdup(ref->name), ref->id };
	list_each (stash, &refs->stashes)
		*list_push(&copy.stashes) = *stash;
	return copy;
}

void refs_release(struct refs *refs)
{
	list_each (ref, refs)
		free(ref->name);
	free(refs->at);
	free(refs->branch);
	oids_release(&refs->stashes);
	*refs = (struct refs){ 0 };
}

struct oid refs_find(const struct refs *refs, const char *name)
{
	const struct ref key = { .name = (char *)name };
	const struct ref *ref = list_search(refs, &key, compare_refs);

	if (streq(name, "HEAD"))
		return refs->head;
	return ref ? ref->id : key.id;
}

bool refs_clash(const struct refs *refs, const char *name)
{
	list_each (ref, refs) {
		const char *rest = path_within(ref->name, name) ?: path_within(name, ref->name);

		if (rest && *rest)
			return true;
	}
	return false;
}

bool refs_same_branch(const struct refs *a, const struct refs *b)
{
	return streq(a->branch ?: "", b->branch ?: "");
}

void refs_tips(const struct refs *refs, struct oids *tips)
{
	*list_push(tips) = refs->head;
	list_each (ref, refs)
		*list_push(tips) = ref->id;
	list_each (stash, &refs->stashes)
		*list_push(tips) = *stash;
	oids_sort(tips);
}

const char *branch_name(const char *ref)
{
	return quote(ref ? skip_prefix(ref, BRANCHES) ?: ref : "HEAD");
}

int branch_is_checked_out(const struct git *git, const char *branch, struct error *err)
{
	AUTO_FREE char *line = format("\nbranch %s\n", branch);
	AUTO(buffer) output = { 0 };
	int r = git_run(git, GIT_IO(.output = &output), err, "worktree", "list", "--porcelain");

	if (r < 0)
		return r;
	return strstr(buffer_text(&output), line) != NULL;
}

void add_git_command(struct buffer *out, const char *dir, const char *command, const char *argument)
{
	buffer_add_text(out, "git ");
	if (dir) {
		buffer_add_text(out, "-C ");
		buffer_add_shell_word(out, dir);
		buffer_add_text(out, " ");
	}
	buffer_format(out, "%s ", command);
	buffer_add_shell_word(out, argument);
}
