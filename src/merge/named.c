/* Remembering what the search for named paths has found. */
#include "session/merge/named.h"

#include "session/config/held.h"
#include "session/git/object.h"
#include "session/git/references.h"
#include "session/util/record.h"
#include "session/util/text.h"

#define CACHE_NAME "named"
/* Of all the session's files that are read for what they name. */
#define CHANGES_MAX_TEXT (1 << 20)

/* Once named_refresh() has been called, this process believes only its own search. */
static struct {
	bool is_wanted;
	struct references references; /* without a root until the search is made */
} own;

void named_refresh(void)
{
	own.is_wanted = true;
	references_release(&own.references);
}

static bool recall(struct references *references, const struct project *project, const char *key)
{
	AUTO(record) record = { 0 };
	bool current = false;

	if (record_load(&record, project->dir, CACHE_NAME) < 0)
		return false;
	for (const char *row; (row = record_next(&record));) {
		const char *text = record_get_text(&record);

		if (streq(row, "key")) {
			current = streq(text, key);
		} else if (streq(row, "input")) {
			AUTO_FREE char *stamp = file_stamp(text, NULL);

			current = current && streq(stamp, record_get_text(&record));
		} else {
			struct reference *reference = list_push(references);

			reference->path = xstrdup(text);
			reference->kind = (enum reference_kind)record_get_number(&record);
			reference->reason = xstrdup(record_get_text(&record));
		}
	}
	return current && !record.damaged;
}

static void remember(struct references *references, const struct project *project, const char *key)
{
	AUTO(buffer) out = { 0 };

	/* A session that starts later may find a changed project. */
	strings_adopt(&references->inputs, path_join(project->state_path, "sessions"));
	strings_sort(&references->inputs);
	record_row(&out, "key");
	record_text(&out, key);
	list_each (input, &references->inputs) {
		AUTO_FREE char *stamp = file_stamp(*input, NULL);

		record_row(&out, "input");
		record_text(&out, *input);
		record_text(&out, stamp);
	}
	list_each (reference, references) {
		if (!path_within(reference->path, project->path))
			continue;
		record_row(&out, "named");
		record_text(&out, reference->path);
		record_number(&out, reference->kind);
		record_text(&out, reference->reason);
	}
	/* A failure only costs another search. */
	record_save(&out, project->dir, CACHE_NAME, VOLATILE);
}

static void hold_all(struct policy *policy, const struct references *references, const char *root)
{
	list_each (reference, references) {
		const char *path = path_within(reference->path, root);

		if (path)
			policy_hold(policy, reference->kind, path, reference->reason);
	}
}

int project_policy(struct policy **policy, struct git_queries *git, const struct settings *settings,
		   struct error *err)
{
	const struct project *project = git_queries_project(git);
	AUTO(references) recalled = { 0 };
	AUTO(references) found = { .root = project->path };
	AUTO(buffer) start = { 0 };
	struct oid key;

	*policy = policy_for_project(settings);
	if (own.references.root) {
		hold_all(*policy, &own.references, project->path);
		return 0;
	}
	named_describe_start(settings, &start);
	key = hash_text(buffer_text(&start));
	if (!own.is_wanted && recall(&recalled, project, key.hex)) {
		hold_all(*policy, &recalled, project->path);
		return 0;
	}
	if (named_find(&found, *policy, git, settings, err) < 0)
		return error_result(err);
	hold_all(*policy, &found, project->path);
	remember(&found, project, key.hex);
	if (own.is_wanted)
		own.references = take(&found);
	return 0;
}

static bool has_commands(const struct policy *policy, const struct change *change)
{
	struct verdict verdict;

	/* No file of a git directory ever reaches the host. */
	if (!S_ISREG(change->new.mode) || path_within(change->path, ".git") ||
	    strstr(change->path, "/.git/"))
		return false;
	if (!(change->new.mode &S_IXUSR) && !may_hold_commands(change->path))
		return false;
	verdict = policy_judge(policy, change->path, false);
	if (verdict.class != PATH_HELD || verdict.by_default ||
	    policy_rebuildable(policy, change->path, false))
		return false;
	return held_runs_commands(policy_held_names(policy), change->path) ||
	       (change->new.mode &S_IXUSR && !strstr(change->path, ".github/"));
}

/* The user's own git config, with its hooks and relative paths, will apply there too. */
static void add_new_repository(struct references *references, const struct project *project,
			       const char *git_path)
{
	AUTO_FREE char *whole = path_join(project->path, git_path);
	AUTO_FREE char *work_tree = path_parent(whole);
	AUTO(error) no_git = { 0 };

	git_add_references(references, project, project->state_path, project->state_path, work_tree,
			   &no_git);
}

void hold_named_by_changes(struct policy *policy, const struct changes *changes,
			   const struct project *project)
{
	const char *root = project->path;
	AUTO(references) references = { .root = root };
	size_t budget = CHANGES_MAX_TEXT;

	list_each (change, changes) {
		AUTO_FREE char *whole = NULL, *cwd = NULL;
		AUTO(buffer) text = { 0 };

		if (!change->old.mode && streq(path_name(change->path), ".git"))
			add_new_repository(&references, project, change->path);
		if (!has_commands(policy, change) || version_read(&change->new, budget, &text) < 0)
			continue;
		budget -= text.len;
		whole = path_join(root, change->path);
		cwd = strstr(whole + strlen(root), "/.") ? directory_of_commands(root, whole)
							 : xstrdup(root);
		references_add_text(&references, whole, buffer_text(&text), cwd);
	}
	hold_all(policy, &references, root);
}
