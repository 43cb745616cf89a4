/* Agents' state directories, as trees of a session. */
#include "run/provision/parts.h"
#include "run/provision/provider-keys.h"
#include "run/provision/provider.h"

#include "session/store/base.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <dirent.h>
#include <inttypes.h>

/* Deep enough for "skills/NAME/SKILL.md", which is where tools for dotfiles put their links. */
#define LINK_DEPTH 3
/* Only this much of the end of a file like history.jsonl is searched for the project's lines. */
#define RECENT_BYTES ((off_t)4 << 20)

static bool is_held(const struct agent *agent, const char *path)
{
	return state_judge(agent->policy, path, false).class == PATH_HELD;
}

/* Only held links count: no session can have put one there without the user's approval. */
static void find_links(struct agent *agent, const char *below, int depth)
{
	AUTO_FREE char *dir = path_join(agent->profile->state.path, below);
	DIR *listing = opendir(dir);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		AUTO_FREE char *path = path_join(below, entry->d_name),
			       *child = path_join(path, "x");

		if (entry->d_type == DT_LNK && is_held(agent, path))
			strings_add(&agent->links, path);
		else if (entry->d_type == DT_DIR && entry->d_name[0] != '.' && depth < LINK_DEPTH &&
			 is_held(agent, child))
			find_links(agent, path, depth + 1);
	}
	closedir(listing);
}

void agents_find(struct provision *provision)
{
	provider_resolve(provision);
	list_each (profile, &provision->profiles) {
		struct agent *agent;

		if (!profile->state.path ||
		    (profile != provision->profile && access(profile->state.path, F_OK) < 0))
			continue;
		agent = list_push(&provision->agents);
		agent->profile = profile;
		agent->policy = state_policy_new(profile, provision->workspace->root, "");
		find_links(agent, "", 1);
	}
}

/*
 * A commit never writes through a symlink. So if "~/.claude/projects" is a symlink, the directory
 * that it leads to needs a tree of its own.
 */
static void plan_link(const struct provision *provision, const struct agent *agent,
		      const char *link, struct trees *trees)
{
	const struct visibility visibility = { provision, trees, &(struct mounts){ 0 } };
	AUTO_FREE char *path = path_join(agent->profile->state.path, link);
	AUTO_FREE char *real = realpath(path, NULL), *inside = sandbox_path(&visibility, path);
	struct stat st;

	if (!real || stat(real, &st) < 0 || !S_ISDIR(st.st_mode) || access(real, W_OK) < 0 ||
	    strchr(link, '/') || strchr(link, STATE_SEPARATOR) ||
	    visibility_has(&visibility, inside) || too_broad(provision, real) ||
	    state_judge(agent->policy, link, true).class != PATH_KEEP)
		return;
	*list_push(trees) = (struct tree){
		.name = state_tree_name(agent->profile, link),
		.kind = TREE_STATE,
		.path = take(&inside),
		.source = take(&real),
	};
}

void agents_plan(const struct provision *provision, struct trees *trees)
{
	list_each (agent, &provision->agents) {
		const char *path = agent->profile->state.path;

		/* A directory of the project is a part of the project, whoever else uses it. */
		if (path_within(path, provision->workspace->root))
			continue;
		*list_push(trees) = (struct tree){
			.name = state_tree_name(agent->profile, ""),
			.kind = TREE_STATE,
			.path = under_real_home(provision, path),
			.source = realpath(path, NULL) ?: under_real_home(provision, path),
		};
		list_each (link, &agent->links)
			plan_link(provision, agent, *link, trees);
	}
}

void agents_show_links(const struct visibility *visibility)
{
	list_each (agent, &visibility->provision->agents) {
		list_each (link, &agent->links) {
			AUTO_FREE char *path = path_join(agent->profile->state.path, *link);
			AUTO_FREE char *inside = sandbox_path(visibility, path);

			if (!visibility_has(visibility, inside) &&
			    state_judge(agent->policy, *link, true).class == PATH_HELD)
				visibility_show(visibility, path, "linked from an agent's state");
		}
	}
}

struct state_freeze {
	struct state_policy *policy;
	struct strings key_files; /* they go into a layer of their own */
};

static enum freeze_action state_action(const char *path, bool is_dir,
				       UNUSED enum freeze_action inherited, void *context)
{
	const struct state_freeze *freeze = context;

	return state_shows(freeze->policy, path, is_dir) &&
			       !strings_contain(&freeze->key_files, path)
		       ? FREEZE_COPY
		       : FREEZE_SKIP;
}

static int copy_marked_lines(const struct state_policy *policy, int source, const char *name,
			     int layer)
{
	AUTO(buffer) all = { 0 };
	AUTO(buffer) marked = { 0 };
	struct stat st;
	AUTO_FD int from = tree_open_regular(source, name, &st), to = -1;
	int r;

	if (from < 0)
		return 0;
	if (st.st_size > RECENT_BYTES)
		lseek(from, -RECENT_BYTES, SEEK_END);
	r = read_all(from, 2 * RECENT_BYTES, &all);
	if (r < 0)
		return r;
	for (const char *line = all.data, *end; (end = strchr(line, '\n')); line = end + 1)
		if ((line != all.data || st.st_size <= RECENT_BYTES) &&
		    state_is_marked(policy, line, end - line))
			buffer_add(&marked, line, end + 1 - line);
	if (!marked.len)
		return 0;
	to = tree_open(layer, name, O_WRONLY | O_CREAT | O_EXCL);
	return to < 0 ? to : write_all(to, marked.data, marked.len);
}

/* Finds the files at the top that are appended to, and describes their state in `key`. */
static void find_histories(const struct agent_state *state, int source, struct strings *names,
			   struct buffer *key)
{
	list_each (pattern, &state->append) {
		struct stat st;

		if (path_name(*pattern) != *pattern + 1 || tree_stat(source, *pattern + 1, &st) < 0)
			continue;
		strings_add(names, *pattern + 1);
		buffer_format(key, " %s %" PRId64 " %" PRId64, *pattern, (int64_t)st.st_size,
			      to_nanoseconds(st.st_ctim));
	}
}

/* Puts a layer on the stack with the project's own lines of each history. */
static int add_histories(struct project *project, const struct tree *tree,
			 const struct profile *profile, const struct state_policy *policy,
			 struct stack *stack, struct error *err)
{
	AUTO_FD int source = open(tree->source, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_FREE char *name = format("%s.history", tree->name);
	AUTO(strings) files = { 0 };
	AUTO(buffer) key = { 0 };
	struct id id;
	int layer;

	buffer_add_text(&key, stack->at[0].text);
	find_histories(&profile->state, source, &files, &key);
	if (!files.len || base_recall(project, name, key.data, stack))
		return 0;
	layer = layer_create_over(project, stack, &id, err);
	if (layer < 0)
		return layer;
	list_each (file, &files) {
		int r = copy_marked_lines(policy, source, *file, layer);

		if (r < 0)
			return fail(err, -r, "cannot copy '%s/%s'", quote(tree->source), *file);
	}
	stack_push(stack, id);
	return base_remember(project, name, key.data, stack, err);
}

int agents_freeze(const struct provision *provision, const struct tree *tree, struct stack *stack,
		  struct error *err)
{
	const char *prefix;
	const struct profile *profile =
		state_tree_profile(&provision->profiles, tree->name, &prefix);
	struct project *project = &provision->workspace->project;
	struct state_freeze freeze = { 0 };
	struct freeze_rules rules = { .action = state_action, .context = &freeze };
	AUTO(stored_keys) keys = { 0 };
	AUTO(base) base = { 0 };
	int r;

	if (access(tree->source, F_OK) < 0)
		return 0;
	if (!*prefix && keys_stay_outside(provision->workspace->settings))
		provider_find_stored(provision, profile, &keys);
	key_files_list(&keys, tree->source, &freeze.key_files);
	freeze.policy = state_policy_new(profile, project->path, prefix);
	rules.fingerprint = state_fingerprint(freeze.policy);
	if (freeze.key_files.len)
		rules.fingerprint = fingerprint_add(rules.fingerprint, &freeze.key_files);
	r = base_freeze(&base, project, tree->name, tree->source, &rules, err);
	*stack = take(&base.stack);
	if (r >= 0)
		r = key_files_add_layer(project, tree, &keys, stack, err);
	if (r >= 0 && !*prefix && profile->state.marker)
		r = add_histories(project, tree, profile, freeze.policy, stack, err);
	state_policy_free(freeze.policy);
	strings_release(&freeze.key_files);
	return r;
}
