/* All that a stopped session's summary depends on, as one hash. */
#include "ops/summary-key.h"

#include "session/config/state.h"
#include "session/git/config.h"
#include "session/git/repository.h"
#include "session/merge/named.h"
#include "session/util/process.h"
#include "session/util/text.h"

/* The fingerprint of a repository's info/exclude on the host. */
struct excludes {
	char *work_tree;
	uint64_t fingerprint;
};

void summary_rules_release(struct summary_rules *rules)
{
	list_each (excludes, &rules->excludes)
		free(excludes->work_tree);
	free(rules->excludes.at);
	profiles_release(&rules->profiles);
}

/* By content, since a file can change twice within one tick of its times. */
static void add_file(struct strings *inputs, const char *path)
{
	AUTO(buffer) text = { 0 };

	read_file(AT_FDCWD, path, CONFIG_MAX_SIZE, &text);
	strings_add(inputs, path);
	strings_add(inputs, buffer_text(&text));
}

static void add_profiles(struct strings *inputs)
{
	AUTO(strings) dirs = { 0 };

	settings_directories(&dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *profiles = path_join(*dir, "profiles");
		AUTO_FD int fd = open(profiles, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		AUTO(strings) names = { 0 };

		if (fd >= 0)
			tree_list(fd, &names);
		strings_sort(&names);
		list_each (name, &names) {
			AUTO_FREE char *path = path_join(profiles, *name);

			if (has_suffix(path, ".ini"))
				add_file(inputs, path);
		}
	}
}

static int add_git_config(struct strings *inputs, const struct project *project, struct error *err)
{
	AUTO_REPOSITORY *repository = repository_at(project->path);
	AUTO(git_config) config = { 0 };
	int r = git_config_load(&config, project, repository ? repository->git_dir : NULL, err);

	if (r < 0)
		return r;
	strings_add(inputs, config.fold_case ? "fold case" : "");
	if (config.excludes_file)
		add_file(inputs, config.excludes_file);
	return 0;
}

/* A path that git ignores counts as a change all the same if something on the host names it. */
static int fingerprint_policy(uint64_t *fingerprint, struct session *session,
			      const struct settings *settings, struct error *err)
{
	struct git_queries *git = NULL;
	struct policy *policy = NULL;
	int r = git_queries_open(&git, session, err);

	if (r < 0)
		return r;
	r = project_policy(&policy, git, settings, err);
	*fingerprint = policy_fingerprint(policy) ^ policy_holds_fingerprint(policy);
	policy_free(policy);
	git_queries_free(git);
	return r;
}

static int read_rules(struct summary_rules *rules, struct session *session)
{
	AUTO(strings) inputs = { 0 };
	AUTO(error) err = { 0 };
	int r = fingerprint_policy(&rules->fingerprint, session, rules->settings, &err);

	if (r < 0)
		return r;
	r = add_git_config(&inputs, session->project, &err);
	if (r < 0)
		return r;
	add_profiles(&inputs);
	strings_add(&inputs, rules->settings->profile ?: "");
	strings_add(&inputs, home_directory() ?: "");
	strings_add(&inputs, SESSION_VERSION);
	rules->fingerprint = fingerprint_add(rules->fingerprint, &inputs);
	rules->is_read = true;
	return 0;
}

static uint64_t fingerprint_excludes(struct summary_rules *rules, const char *work_tree)
{
	AUTO_REPOSITORY *repository = NULL;
	AUTO_FREE char *dir = NULL, *path = NULL;
	AUTO(strings) inputs = { 0 };

	list_each (known, &rules->excludes)
		if (streq(known->work_tree, work_tree))
			return known->fingerprint;
	dir = path_join(rules->settings->root, work_tree);
	repository = repository_at(dir);
	if (repository) {
		path = path_join(repository->common_dir, "info/exclude");
		add_file(&inputs, path);
	}
	*list_push(&rules->excludes) =
		(struct excludes){ xstrdup(work_tree), fingerprint_add(0, &inputs) };
	return rules->excludes.at[rules->excludes.len - 1].fingerprint;
}

struct oid summary_key(const struct summary *summary, struct session *session,
		       struct summary_rules *rules)
{
	AUTO(buffer) inputs = { 0 };

	if (!rules->is_read && read_rules(rules, session) < 0)
		return (struct oid){ 0 };
	session_encode(session, &inputs);
	record_number(&inputs, (int64_t)rules->fingerprint);
	list_each (work_tree, &summary->repositories)
		record_number(&inputs, (int64_t)fingerprint_excludes(rules, *work_tree));
	return hash_text(inputs.data);
}
