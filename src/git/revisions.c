#include "session/git/revisions.h"

#include "session/util/text.h"

struct revision_key {
	struct oid id;
	struct revision *revision;
};

/* A few kilobytes of trees can expand to a billion paths. The limits are 1 GB, 256 MB and 5
 * minutes. */
#define LIMITS "ulimit -d 1048576; ulimit -f 524288; ulimit -t 300\n"

static const char read_script[] =
	LIMITS "ids=$(git rev-list --topo-order --reverse --stdin)\n"
	       "[ -n \"$ids\" ] || exit 0\n"
	       "echo \"$ids\" | git cat-file --batch\n"
	       "echo\n"
	       "echo \"$ids\" | git diff-tree --stdin --always --root -r -c -z --raw --no-abbrev "
	       "--no-renames --ignore-submodules=none";

void range_include(struct buffer *range, const struct oid *id)
{
	if (!oid_is_null(id))
		buffer_format(range, "%s\n", id->hex);
}

void range_include_all(struct buffer *range, const struct oids *ids)
{
	list_each (id, ids)
		range_include(range, id);
}

void range_include_blobs(struct buffer *range, const struct deltas *deltas)
{
	list_each (delta, deltas)
		if (delta->new.mode != MODE_GITLINK)
			range_include(range, &delta->new.id);
}

void range_exclude(struct buffer *range, const struct oid *id)
{
	if (!oid_is_null(id))
		buffer_format(range, "^%s\n", id->hex);
}

void range_exclude_all(struct buffer *range, const struct oids *ids)
{
	list_each (id, ids)
		range_exclude(range, id);
}

bool range_is_empty(const struct buffer *range)
{
	AUTO(oids) included = { 0 }, excluded = { 0 };

	for (const char *line = buffer_text(range); *line; line = strchr(line, '\n') + 1)
		oid_parse(line + (*line == '^'), list_push(*line == '^' ? &excluded : &included));
	oids_sort(&excluded);
	list_each (id, &included)
		if (!oids_have(&excluded, id))
			return false;
	return true;
}

static void parse_commit(struct revision *revision, struct fields lines)
{
	revision->author = revision->committer = "";
	for (const char *line, *value; (line = fields_take(&lines, '\n')) && *line;) {
		/* Git heeds these only where they belong, and so must we. */
		if (!*revision->committer && (value = skip_prefix(line, "tree ")))
			oid_parse(value, &revision->tree);
		else if (!*revision->committer && (value = skip_prefix(line, "parent ")))
			oid_parse(value, list_push(&revision->parents));
		else if (!*revision->committer && (value = skip_prefix(line, "author ")))
			revision->author = value;
		else if (!*revision->committer && (value = skip_prefix(line, "committer ")))
			revision->committer = value;
		else if ((value = skip_prefix(line, "encoding ")))
			revision->encoding = value;
	}
	revision->message = lines.next;
}

static void take_commits(struct revisions *revisions, struct fields *fields)
{
	for (const char *header; (header = fields_take(fields, '\n')) && *header;) {
		struct revision *revision = list_push(revisions);
		const char *size = strrchr(header, ' ') ?: "";
		size_t len = strtoull(size, NULL, 10), left = fields->limit - fields->next;
		char *end = fields->next + (len < left ? len : left);

		oid_parse(header, &revision->id);
		*end = '\0';
		parse_commit(revision, (struct fields){ fields->next, end });
		fields->next = end + (end < fields->limit);
	}
}

int revisions_read(struct revisions *revisions, const struct git *git, const struct buffer *range,
		   struct error *err)
{
	struct fields fields;
	int r;

	if (range_is_empty(range))
		return 0;
	r = git_script(git, GIT_IO(.input = range, .output = &revisions->text), read_script, err);
	if (r < 0)
		return wrap(err, "cannot list what the commits change");
	fields = fields_of(&revisions->text);
	take_commits(revisions, &fields);
	revisions->keys = xcalloc(revisions->len + 1, sizeof(*revisions->keys));
	list_each (revision, revisions) {
		const char *id = fields_take(&fields, '\0');

		if (!id || !streq(id, revision->id.hex))
			return refuse(err, EBADMSG, "git did not say what %s changes",
				      revision->id.hex);
		deltas_take(&revision->deltas, &fields);
		revisions->keys[revision - revisions->at] =
			(struct revision_key){ revision->id, revision };
	}
	qsort(revisions->keys, revisions->len, sizeof(*revisions->keys), oid_compare);
	return 0;
}

struct revision *revisions_find(const struct revisions *revisions, const struct oid *id)
{
	const struct revision_key *key = NULL;

	if (revisions->keys)
		key = bsearch(id, revisions->keys, revisions->len, sizeof(*key), oid_compare);
	return key ? key->revision : NULL;
}

void revisions_release(struct revisions *revisions)
{
	list_each (revision, revisions) {
		oids_release(&revision->parents);
		deltas_release(&revision->deltas);
	}
	free(revisions->at);
	free(revisions->keys);
	buffer_release(&revisions->text);
	*revisions = (struct revisions){ 0 };
}

int write_patch_between(const struct git *git, enum hash_kind hash, const struct oid *old,
			const struct oid *new, const char *path, struct buffer *out,
			struct error *err)
{
	const struct oid from = oid_is_null(old) ? empty_tree(hash) : *old;
	AUTO_FREE char *script =
		format(LIMITS "git --literal-pathspecs diff-tree -p -M --no-ext-diff --no-textconv "
			      "%s %s -- ${ONLY:+\"$ONLY\"}",
		       from.hex, new->hex);
	AUTO(git) limited = git_copy(git);
	AUTO(buffer) patch = { 0 };
	int r;

	git_set(&limited, "ONLY", path ?: "");
	r = git_script(&limited, GIT_IO(.output = &patch), script, err);
	buffer_add(out, buffer_text(&patch), patch.len);
	return r;
}

char *revision_subject(const struct revision *revision)
{
	const char *start = revision->message + strspn(revision->message, "\n");

	return xstrndup(start, strcspn(start, "\n"));
}

char *person_name(const char *person)
{
	size_t len = strcspn(person, "<");

	return xstrndup(person, len - (len > 0));
}

static int run_for_ids(const struct git *git, const struct buffer *input, const char *command,
		       const char *option, struct oids *ids, struct error *err)
{
	AUTO(buffer) output = { 0 };
	int r = 0;

	if (!range_is_empty(input))
		r = git_run(git, GIT_IO(.input = input, .output = &output), err, command, option);
	ids->len = 0;
	oids_parse(ids, buffer_text(&output));
	oids_sort(ids);
	return r;
}

int list_commits(const struct git *git, const struct buffer *range, struct oids *ids,
		 struct error *err)
{
	return run_for_ids(git, range, "rev-list", "--stdin", ids, err);
}

int keep_present(const struct git *git, struct oids *ids, struct error *err)
{
	AUTO(git) offline = git_copy(git);
	AUTO(buffer) input = { 0 };

	git_set(&offline, "GIT_ALLOW_PROTOCOL", "");
	git_set(&offline, "GIT_NO_LAZY_FETCH", "1");
	list_each (id, ids)
		range_include(&input, id);
	return run_for_ids(&offline, &input, "cat-file", "--batch-check=%(objectname)", ids, err);
}

int is_ancestor(const struct git *git, const struct oid *old, const struct oid *new,
		struct error *err)
{
	int r;

	if (oid_is_null(old) || oid_is_null(new) || oid_equal(old, new))
		return oid_is_null(old) || oid_equal(old, new);
	r = git_run(git, GIT_IO(.may_say_no = true), err, "merge-base", "--is-ancestor", old->hex,
		    new->hex);
	if (r < 0)
		return r;
	return !r;
}
