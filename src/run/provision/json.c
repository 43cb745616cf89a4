/* An agent's JSON file: a filtered copy for each session, and the answers that outlast it. */
#include "run/provision/additions.h"
#include "run/provision/answers.h"
#include "run/provision/parts.h"

#include "session/config/members.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <inttypes.h>
#include <sys/file.h>

#define JSON_LIMIT ((size_t)2 << 20)
#define ANSWER_LIMIT 2048
#define JSON_FLAGS (JSON_COMPACT | JSON_ENCODE_ANY)

json_t *json_member(json_t *object, const char *path)
{
	AUTO_FREE char *names = xstrdup(path);

	for (char *rest = names, *name; (name = strsep(&rest, "/"));)
		object = json_object_get(object, name);
	return object;
}

static char *steps_of(const char *path)
{
	char *steps = xstrdup(path);

	for (char *slash = steps; (slash = strchr(slash, '/'));)
		*slash = *STEP_SEPARATOR;
	return steps;
}

void json_member_set(json_t *object, const char *path, json_t *value)
{
	AUTO_FREE char *steps = steps_of(path);

	member_set(object, steps, value);
}

static json_t *parse_file(int dir, const char *path)
{
	AUTO(buffer) text = { 0 };

	if (read_file(dir, path, SIZE_MAX, &text) < 0)
		return NULL;
	return json_loadb(text.data, text.len, JSON_ALLOW_NUL, NULL);
}

json_t *session_json(const struct provision *provision, const struct session *session,
		     const char *path)
{
	AUTO_FREE char *place = under_real_home(provision, path);
	const struct tree *tree = trees_innermost(&session->now.trees, place);
	AUTO(error) gone = { 0 };
	AUTO(buffer) text = { 0 };
	int upper = tree ? tree_open_upper(session->project, tree, &gone) : -1;

	if (upper < 0 || tree_read(upper, path_within(place, tree->path), JSON_LIMIT, &text) < 0)
		return NULL;
	return json_loadb(text.data, text.len, JSON_ALLOW_NUL, NULL);
}

int agent_file_set(const struct provision *provision, const struct session *session,
		   const char *member, json_t *value)
{
	AUTO_FREE char *place = under_real_home(provision, provision->profile->file.path);
	AUTO_FREE char *steps = steps_of(member);
	const struct tree *tree = trees_innermost(&session->now.trees, place);
	const char *name = tree ? path_within(place, tree->path) : NULL;
	AUTO(buffer) text = { 0 };
	int r;

	if (!name || strchr(name, '/') || tree->kind == TREE_PROJECT)
		return -EINVAL;
	r = stack_read_file(session->project, &tree->own, name, &text);
	if (r < 0)
		return r;
	document_set(name, &text, steps, value);
	return tree_replace_file(session->project, tree, name, &text);
}

/* Agents look for a project's entry under its own path, and under those above and below it. */
static bool name_matches(const char *name, const char *pattern, size_t len, const char *root)
{
	if (len == strlen(THE_PROJECT) && skip_prefix(pattern, THE_PROJECT))
		return *name == '/' && (path_within(root, name) || path_within(name, root));
	return strlen(name) == len && strncmp(name, pattern, len) == 0;
}

/* Which members may be copied from one JSON object to another. */
struct copy_rules {
	const char *root;
	size_t limit; /* on a value's text */
	bool scalars_only;
	bool gaps_only; /* a member that the target has already stays, unless the new value is true
			 */
	bool own_project_only; /* and not the directories above it */
};

/* A true value is never replaced, so a dialog that was accepted anywhere stays accepted. */
static bool may_take(const struct copy_rules *rules, const json_t *value, const json_t *old)
{
	if (json_is_true(old) || (old && rules->gaps_only && !json_is_true(value)))
		return false;
	if (rules->scalars_only && (json_is_object(value) || json_is_array(value)))
		return false;
	return json_dumpb(value, NULL, 0, JSON_FLAGS) <= rules->limit;
}

static void copy_member(const struct copy_rules *rules, json_t *from, json_t *to, const char *path)
{
	size_t len = strcspn(path, "/");
	const char *name;
	json_t *value;

	json_object_foreach(from, name, value)
	{
		if (!name_matches(name, path, len, rules->root) ||
		    (rules->own_project_only && *name == '/' && !streq(name, rules->root)))
			continue;
		if (!path[len] && may_take(rules, value, json_object_get(to, name)))
			json_object_set(to, name, value);
		if (!path[len] || !json_is_object(value))
			continue;
		if (!json_is_object(json_object_get(to, name)))
			json_object_set_new(to, name, json_object());
		copy_member(rules, value, json_object_get(to, name), path + len + 1);
	}
}

static void copy_members(const struct copy_rules *rules, json_t *from, json_t *to,
			 const struct strings *paths)
{
	list_each (path, paths)
		copy_member(rules, from, to, *path);
}

/* Flags and counters at the top need no list: they hold no secret, and new versions add many. */
static json_t *filter_file(const struct agent_file *file, const char *root)
{
	const struct copy_rules rules = { .root = root, .limit = SIZE_MAX };
	json_auto_t *whole = parse_file(AT_FDCWD, file->path);
	json_t *copy = json_object(), *value;
	const char *name;

	json_object_foreach(whole, name, value) if (json_is_boolean(value) || json_is_number(value))
		json_object_set(copy, name, value);
	copy_members(&rules, whole, copy, &file->copy);
	copy_members(&rules, whole, copy, &file->key_answers);
	mcp_copy_servers(whole, copy, root);
	return copy;
}

/* The host's file grows to megabytes, so the filtered copy is kept until it changes. */
static json_t *host_copy(const struct project *project, const struct profile *profile)
{
	AUTO_FREE char *name = format(PROJECT_BASES "/%s.json", profile->name), *key = NULL,
		       *text = NULL;
	json_auto_t *kept = NULL;
	struct stat st;

	if (stat(profile->file.path, &st) < 0)
		return json_object();
	key = format("%" PRIx64 " %" PRId64 " %" PRId64 " %" PRIu64,
		     fingerprint_add(fingerprint_add(0, &profile->file.copy),
				     &profile->file.key_answers),
		     to_nanoseconds(st.st_ctim), (int64_t)st.st_size, (uint64_t)st.st_ino);
	kept = parse_file(project->dir, name);
	if (!json_is_object(json_object_get(kept, key))) {
		json_decref(kept);
		kept = json_pack("{so}", key, filter_file(&profile->file, project->path));
		text = json_dumps(kept, JSON_FLAGS);
		unlinkat(project->dir, name, 0);
		replace_file(project->dir, name, text, strlen(text), VOLATILE);
	}
	return json_incref(json_object_get(kept, key));
}

json_t *agent_file_copy(const struct session *session, const struct profile *profile)
{
	/* A preview has no store. */
	if (session->dir < 0)
		return filter_file(&profile->file, session->project->path);
	return host_copy(session->project, profile);
}

int seed_agent_file(const struct provision *provision, const struct session *session,
		    size_t old_trees, const struct profile *profile, struct error *err)
{
	/* An answer that is a list may quote API keys, so only the agent itself gets those. */
	const struct copy_rules rules = { provision->workspace->root, ANSWER_LIMIT,
					  .scalars_only = profile != provision->profile,
					  .gaps_only = true };
	AUTO_FREE char *name = login_path(profile, ".answers");
	json_auto_t *answers = parse_file(provision->workspace->store.dir, name);
	json_auto_t *copy = host_copy(session->project, profile);
	AUTO(buffer) text = { 0 };

	list_each (member, &profile->file.key_answers)
		json_member_set(copy, *member, NULL);
	copy_members(&rules, answers, copy, &profile->file.remember);
	if (!json_object_size(copy))
		return 0;
	additions_begin(session, profile, copy);
	text.data = json_dumps(copy, JSON_INDENT(2));
	text.len = strlen(text.data);
	return seed_file(provision, session, old_trees, profile->file.path, &text, err);
}

/* Errors are ignored: if an answer is lost, the agent only asks again. */
static void remember_file(const struct provision *provision, const struct session *session)
{
	const struct copy_rules rules = { provision->workspace->root, ANSWER_LIMIT,
					  .own_project_only = true };
	const struct agent_file *file = &provision->profile->file;
	json_auto_t *given = file->path ? session_json(provision, session, file->path) : NULL;
	AUTO_FD int dir =
		given ? open_or_make_dir(provision->workspace->store.dir, STORE_LOGINS) : -1;
	AUTO_FREE char *name = login_path(provision->profile, ".answers"), *text = NULL;
	json_auto_t *known = NULL, *answers = NULL;

	if (dir < 0 || lock_fd(dir, LOCK_EX) < 0)
		return;
	known = parse_file(dir, path_name(name)) ?: json_object();
	answers = json_deep_copy(known);
	copy_members(&rules, given, answers, &file->remember);
	text = json_equal(known, answers) ? NULL : json_dumps(answers, JSON_FLAGS);
	if (text)
		replace_file(dir, path_name(name), text, strlen(text), VOLATILE);
}

void remember_answers(const struct provision *provision, const struct session *session)
{
	list_each (agent, &provision->agents)
		additions_collect(provision, session, agent->profile);
	if (!provision->profile)
		return;
	remember_file(provision, session);
	answers_collect(provision, session);
}
