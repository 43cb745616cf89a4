#include "session/git/replay.h"

#include "session/git/config.h"
#include "session/util/record.h"
#include "session/util/text.h"

#define ALIASES_FILE "replayed"
#define ALIASES_MAX 5000

void replay_release(struct replay *replay)
{
	strings_release(&replay->conflicts);
}

static const struct oid *successor(const struct replay *replay, const struct oid *id)
{
	const struct revision *known = revisions_find(replay->line, id);

	if (known && !known->landed)
		return &known->replayed;
	return !replay->in_place && (known || oid_equal(id, &replay->from)) ? &replay->onto : id;
}

/* The trees of a commit and of its successor. */
static int trees_of(const struct replay *replay, const struct oid *id, struct three_trees *trees,
		    struct error *err)
{
	const struct revision *known = revisions_find(replay->line, id);
	int r;

	if (known && !known->landed) {
		trees->base = known->tree;
		trees->ours = known->replayed_tree;
		return 0;
	}
	r = tree_of(replay->merger->odb, id, &trees->base, err);
	if (r < 0)
		return r;
	return tree_of(replay->merger->odb, successor(replay, id), &trees->ours, err);
}

static void set_person(struct git *git, const char *role, const char *person, bool with_date)
{
	const char *open = strchrnul(person, '<'), *close = strchrnul(open, '>');
	AUTO_FREE char *name = person_name(person);

	if (!*close)
		return;
	strings_adopt(&git->env, format("GIT_%s_NAME=%s", role, name));
	strings_adopt(&git->env,
		      format("GIT_%s_EMAIL=%.*s", role, (int)(close - open - 1), open + 1));
	if (with_date)
		strings_adopt(&git->env,
			      format("GIT_%s_DATE=@%s", role, close + 1 + (close[1] == ' ')));
}

static int write_commit(const struct git *git, const struct oid *tree, const struct oids *parents,
			const char *text, const char *encoding, bool sign, struct oid *commit,
			struct error *err)
{
	const struct buffer message = { (char *)text, strlen(text), 0 };
	AUTO(strings) args = { 0 };

	if (encoding) {
		strings_add(&args, "-c");
		strings_adopt(&args, format("i18n.commitEncoding=%s", encoding));
	}
	strings_add(&args, "commit-tree");
	strings_add(&args, sign ? "-S" : "--no-gpg-sign");
	strings_add(&args, tree->hex);
	list_each (parent, parents) {
		if (oid_is_null(parent))
			continue;
		strings_add(&args, "-p");
		strings_add(&args, parent->hex);
	}
	return git_idv(git, GIT_IO(.input = &message), (const char *const *)args.at, commit, err);
}

int revision_write(const struct merger *merger, struct revision *revision,
		   const struct oids *parents, bool sign, struct error *err)
{
	AUTO(git) git = git_copy(&merger->git);

	set_person(&git, "AUTHOR", revision->author, true);
	/* Git finds the key by the committer, who must therefore be the user. */
	if (!sign)
		set_person(&git, "COMMITTER", revision->committer, false);
	return write_commit(&git, &revision->replayed_tree, parents, revision->message,
			    revision->encoding ?: "UTF-8", sign, &revision->replayed, err);
}

int commit_as_user(const struct merger *merger, const struct oid *tree, const struct oids *parents,
		   const char *message, bool sign, struct oid *commit, struct error *err)
{
	static const char *const author[] = { "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL",
					      "GIT_AUTHOR_DATE" };
	AUTO_FREE char *text = format("%s%s", message, has_suffix(message, "\n") ? "" : "\n");
	AUTO(git) git = git_copy(&merger->git);

	for (size_t i = 0; i < ARRAY_SIZE(author); i++) {
		const char *value = getenv(author[i]);

		if (value)
			git_set(&git, author[i], value);
	}
	return write_commit(&git, tree, parents, text, NULL, sign, commit, err);
}

static void add_parent(struct oids *parents, const struct oid *id)
{
	list_each (parent, parents)
		if (oid_equal(parent, id))
			return;
	if (!oid_is_null(id))
		*list_push(parents) = *id;
}

/* Returns the first old parent that has changed, or NULL. A root commit's is the null id. */
static const struct oid *find_parents(const struct replay *replay, const struct revision *revision,
				      struct oids *parents)
{
	static const struct oid none;
	const struct oid *changed = NULL;

	for (size_t i = 0; i == 0 || i < revision->parents.len; i++) {
		const struct oid *old = revision->parents.len ? &revision->parents.at[i] : &none;

		add_parent(parents, successor(replay, old));
		if (!changed && !oid_equal(old, successor(replay, old)))
			changed = old;
	}
	return changed;
}

static bool follows_submodule(const struct replay *replay, const struct revision *revision)
{
	list_each (delta, &revision->deltas)
		if (delta->new.mode == MODE_GITLINK &&
		    aliases_find(replay->merger->submodules, &delta->new.id))
			return true;
	return false;
}

static int replay_one(struct replay *replay, struct revision *revision, struct error *err)
{
	struct three_trees trees = { .theirs = revision->tree, .changes = &revision->deltas };
	AUTO(oids) parents = { 0 };
	const struct oid *changed = find_parents(replay, revision, &parents);
	int r;

	revision->replayed = revision->id;
	revision->replayed_tree = revision->tree;
	if (!changed && (!replay->sign || revision->published) &&
	    !follows_submodule(replay, revision))
		return 0;
	if (changed) {
		r = trees_of(replay, changed, &trees, err);
		if (r < 0)
			return r;
	}
	r = trees_merge(replay->merger, &trees, &revision->replayed_tree, &replay->conflicts, err);
	if (r < 0)
		return r;
	if (replay->conflicts.len) {
		replay->stuck = revision;
		replay->tip = changed ? *successor(replay, changed) : replay->onto;
	} else if (parents.len == 1 && oid_equal(&revision->replayed_tree, &trees.ours) &&
		   !oid_equal(&trees.base, &trees.theirs)) {
		revision->replayed = parents.at[0];
		revision->emptied = true;
	} else {
		r = revision_write(replay->merger, revision, &parents, replay->sign, err);
	}
	return r;
}

int replay_run(struct replay *replay, const struct oid *tip, struct error *err)
{
	list_each (revision, replay->line) {
		int r = revision->landed ? 0 : replay_one(replay, revision, err);

		if (r < 0)
			return wrap(err, "cannot %s commit %.10s", replay->sign ? "sign" : "replay",
				    revision->id.hex);
		if (replay->stuck)
			return 0;
	}
	replay->tip = *successor(replay, tip);
	return 0;
}

void aliases_add_line(struct aliases *aliases, const struct revisions *line)
{
	list_each (revision, line)
		if (!oid_is_null(&revision->replayed) &&
		    !oid_equal(&revision->replayed, &revision->id))
			*list_push(aliases) = (struct alias){ revision->id, revision->replayed };
	list_sort(aliases, oid_compare);
}

void aliases_recall(const struct project *project, struct aliases *aliases)
{
	AUTO_FD int memory = open_git_memory(project);
	AUTO(record) record = { 0 };

	if (record_load(&record, memory, ALIASES_FILE) < 0)
		return;
	while (record_next(&record)) {
		struct alias *alias = list_push(aliases);

		oid_parse(record_get_text(&record), &alias->old);
		oid_parse(record_get_text(&record), &alias->new);
	}
}

static void write_alias(struct buffer *out, const struct alias *alias)
{
	record_row(out, "alias");
	record_text(out, alias->old.hex);
	record_text(out, alias->new.hex);
}

int aliases_remember(const struct project *project, const struct aliases *aliases,
		     struct error *err)
{
	AUTO_FD int memory = open_git_memory(project);
	AUTO(aliases) earlier = { 0 };
	AUTO(buffer) out = { 0 };
	int r;

	if (!aliases->len)
		return 0;
	aliases_recall(project, &earlier);
	list_each (alias, aliases)
		write_alias(&out, alias);
	for (size_t i = 0; i < earlier.len && i < ALIASES_MAX; i++)
		write_alias(&out, &earlier.at[i]);
	r = memory < 0 ? memory : record_save(&out, memory, ALIASES_FILE, VOLATILE);
	return r < 0 ? fail(err, -r, "cannot record which commits were replayed") : 0;
}
