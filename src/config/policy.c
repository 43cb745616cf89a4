#include "session/config/policy.h"

#include "session/config/keys.h"
#include "session/config/pattern.h"
#include "session/config/state.h"
#include "session/util/text.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_NAMES 16
#define BETWEEN_WORDS " \t;&|()<>=`\"'"

/* What makes the host run code unasked. Each applies in every directory, in either case. */
static const struct {
	const char *reason;
	const char *paths[MAX_NAMES];
} held[] = {
	{ "a repository's hooks and settings run code", { ".git", ".hg", ".jj", ".sl" } },
	{ "git runs it as a hook",
	  { ".husky", ".githooks", ".pre-commit-config.yaml", ".lefthook*", "lefthook*.yml",
	    "lefthook*.yaml", "lefthook*.toml", "lefthook*.json", ".huskyrc*", ".lintstagedrc*",
	    "lint-staged.config.*", "prek.toml" } },
	{ "a shell runs it on entering the directory",
	  { ".envrc", ".envrc.*", ".direnv", ".autoenv*", ".mise*.toml", "mise.toml", "mise.*.toml",
	    ".mise", ".config/mise*" } },
	{ "an agent starts the servers in it",
	  { ".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".roo/mcp.json",
	    ".amazonq/mcp.json", ".kiro/settings" } },
	{ "an agent runs commands from it",
	  { ".claude/settings*.json", ".claude/hooks", ".claude/skills", ".claude/commands",
	    ".claude/agents", ".claude/plugins", ".claude/scripts", ".claude/*.sh", ".claude/*.js",
	    ".claude/*.py" } },
	{ "an agent runs commands from it",
	  { ".codex", ".gemini", ".qwen", ".agents", ".cursor/hooks*", ".windsurf/hooks*",
	    ".clinerules/hooks", ".github/hooks", ".kiro/hooks", ".opencode", "opencode.json*",
	    ".aider.conf.yml" } },
	{ "an editor runs commands from it",
	  { ".vscode/tasks.json", ".vscode/settings.json", ".vscode/launch.json",
	    "*.code-workspace", ".idea", ".zed", ".helix", ".devcontainer", ".devcontainer.json",
	    ".exrc", ".*vimrc", ".nvim.lua", ".lazy.lua", ".dir-locals*.el" } },
	{ "it sets up later sessions", { PROJECT_SETTINGS } },
};

static const char *const package_dirs[] = { "node_modules/", ".venv/" };

/* Tools keep caches and records among packages, under names with a dot, and write them in place. */
static const char *const package_caches[] = {
	"**/node_modules/.*",	 "!**/node_modules/.bin",  "!**/node_modules/.pnpm",
	"!**/node_modules/.bun", "!**/node_modules/.deno", "**/.venv/pyvenv.cfg",
};

struct policy {
	/* Held. A pattern's tag is its index in `reasons`. */
	struct patterns rooted;	  /* matched against the whole path */
	struct patterns anywhere; /* against each tail of it */
	struct patterns dotted;	  /* against each tail that starts with a dot, which few do */
	struct patterns released; /* by the user's "!" */
	LIST(const char *) reasons;
	struct patterns hidden, packages, caches, included, rebuildable;
	uint64_t fingerprint;
	struct profiles profiles;

	bool for_state; /* then only this counts */
	struct state_policy *state;
};

static void add_held(struct policy *policy, struct patterns *list, const char *line,
		     const char *reason)
{
	struct pattern *pattern = patterns_add(list, line);

	list->fold_case = true;
	if (!pattern)
		return;
	pattern->anchored |= list != &policy->rooted;
	pattern->tag = policy->reasons.len;
	*list_push(&policy->reasons) = reason;
}

static void hold_pattern(struct policy *policy, const char *line, const char *reason)
{
	const char *slash = strchr(line, '/');

	if (*line == '.')
		add_held(policy, &policy->dotted, line, reason);
	else if (slash && slash != line && slash[1])
		add_held(policy, &policy->anywhere, line, reason);
	else
		add_held(policy, &policy->rooted, line, reason);
}

static void add_all(struct patterns *patterns, const char *const *lines, size_t count)
{
	for (size_t i = 0; i < count; i++)
		patterns_add(patterns, lines[i]);
}

static void add_setting(struct policy *policy, struct patterns *patterns,
			const struct strings *lines)
{
	add_all(patterns, (const char *const *)lines->at, lines->len);
	policy->fingerprint = fingerprint_add(policy->fingerprint, lines);
}

static void add_escaped(struct buffer *glob, const char *path)
{
	for (; *path; path++)
		buffer_format(glob, "%s%c", strchr("*?[\\ ", *path) ? "\\" : "", *path);
}

/* A pattern that is meant from `dir`, as one from the top. */
static char *pattern_below(const char *dir, const char *pattern)
{
	struct buffer line = { 0 };

	buffer_add_text(&line, *pattern == '!' ? "!/" : "/");
	pattern += *pattern == '!';
	add_escaped(&line, dir);
	path_push(&line, pattern + (*pattern == '/'));
	return line.data;
}

static void add_below(struct strings *lines, const char *dir, const struct strings *patterns)
{
	list_each (pattern, patterns)
		strings_adopt(lines, pattern_below(dir, *pattern));
}

/* People keep ~/.claude in git. In that project too, the login is hidden and the hooks are held. */
static void guard_state(struct policy *policy, const char *root, const struct agent_state *state)
{
	AUTO_FREE char *real = access(state->path, F_OK) == 0 ? realpath(state->path, NULL) : NULL;
	const char *dir = real ? path_within(real, root) : NULL;
	AUTO(strings) hidden = { 0 };
	AUTO(strings) steering = { 0 };

	if (!dir)
		return;
	add_below(&hidden, dir, &state->hide);
	add_below(&hidden, dir, &state->append);
	add_below(&hidden, dir, &state->keep_marked);
	add_below(&hidden, dir, &state->collect);
	if (state->per_project)
		strings_adopt(&hidden, pattern_below(dir, state->per_project));
	add_setting(policy, &policy->hidden, &hidden);
	add_below(&steering, dir, &state->hold);
	list_each (line, &steering)
		add_held(policy, &policy->rooted, *line, STEERS_AGENT);
}

/* Profiles that cannot be read stop every run, and are reported there. */
static void guard_states(struct policy *policy, const char *root)
{
	AUTO(error) reported_elsewhere = { 0 };

	profiles_load(&policy->profiles, &reported_elsewhere);
	list_each (profile, &policy->profiles)
		if (profile->state.path)
			guard_state(policy, root, &profile->state);
}

void policy_hold(struct policy *policy, const char *path, const char *static_reason)
{
	AUTO_FREE char *line = pattern_below(path, "");

	add_held(policy, &policy->rooted, line, static_reason);
}

static void hold_target(struct policy *policy, const char *root, const char *path,
			const char *reason)
{
	AUTO_FREE char *real = realpath(path, NULL);
	const char *inside = real ? path_within(real, root) : NULL;

	if (inside && *inside && !streq(real, path))
		policy_hold(policy, inside, reason);
}

/* A word with a slash may be a script that the command runs once it is there. */
static void hold_named_file(struct policy *policy, const char *root, const char *word)
{
	static const char reason[] = "a command in your settings names it";
	const char *name = skip_prefix(word, "$SESSION_HOOK_PROJECT/") ?: word;
	AUTO(error) no_path = { 0 };
	AUTO_FREE char *path = NULL;
	struct stat st;

	if (expand_path(name, root, &path, &no_path) < 0 ||
	    (stat(path, &st) == 0 ? !S_ISREG(st.st_mode) : !strchr(word, '/')))
		return;
	if (path_within(path, root))
		policy_hold(policy, path_within(path, root), reason);
	hold_target(policy, root, path, reason);
}

static void hold_named_files(struct policy *policy, const char *root,
			     const struct strings *commands)
{
	list_each (command, commands) {
		AUTO_FREE char *words = xstrdup(*command);

		for (char *rest = words, *word; (word = strtok_r(rest, BETWEEN_WORDS, &rest));)
			hold_named_file(policy, root, word);
	}
}

static void hold_scripts(struct policy *policy, const struct settings *settings)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings->hooks); i++)
		hold_named_files(policy, settings->root, &settings->hooks[i]);
	hold_named_files(policy, settings->root, &settings->env_commands);
}

struct policy *policy_for_project(const struct settings *settings)
{
	struct policy *policy = xcalloc(1, sizeof(*policy));

	for (size_t i = 0; i < ARRAY_SIZE(held); i++)
		for (size_t j = 0; j < MAX_NAMES && held[i].paths[j]; j++)
			hold_pattern(policy, held[i].paths[j], held[i].reason);
	list_each (line, &settings->hold) {
		if (**line == '!')
			patterns_add(&policy->released, *line + 1);
		else
			hold_pattern(policy, *line, "your settings hold it");
	}
	add_all(&policy->packages, package_dirs, ARRAY_SIZE(package_dirs));
	add_all(&policy->caches, package_caches, ARRAY_SIZE(package_caches));
	add_setting(policy, &policy->hidden, &settings->hide);
	add_setting(policy, &policy->packages, &settings->packages);
	add_setting(policy, &policy->included, &settings->include);
	rebuildable_load(&policy->rebuildable, &settings->packages);
	guard_states(policy, settings->root);
	hold_scripts(policy, settings);
	return policy;
}

int policy_for_state(struct policy **policy, const struct settings *settings, const char *tree,
		     struct error *err)
{
	AUTO(profiles) profiles = { 0 };
	const struct profile *profile;
	const char *prefix;
	int r = profiles_load(&profiles, err);

	*policy = NULL;
	if (r < 0)
		return r;
	*policy = xcalloc(1, sizeof(**policy));
	(*policy)->for_state = true;
	(*policy)->profiles = take(&profiles);
	profile = state_tree_profile(&(*policy)->profiles, tree, &prefix);
	if (profile && profile->state.path)
		(*policy)->state = state_policy_new(profile, settings->root, prefix);
	return 0;
}

void policy_free(struct policy *policy)
{
	if (!policy)
		return;
	patterns_release(&policy->rooted);
	patterns_release(&policy->anywhere);
	patterns_release(&policy->dotted);
	patterns_release(&policy->released);
	patterns_release(&policy->hidden);
	patterns_release(&policy->packages);
	patterns_release(&policy->caches);
	patterns_release(&policy->included);
	patterns_release(&policy->rebuildable);
	free(policy->reasons.at);
	state_policy_free(policy->state);
	profiles_release(&policy->profiles);
	free(policy);
}

void policy_hold_targets(struct policy *policy, const char *root, const char *dir,
			 const char *pattern, const char *static_reason)
{
	AUTO(buffer) whole = { 0 };
	glob_t found;

	add_escaped(&whole, dir);
	path_push(&whole, pattern);
	if (glob(whole.data, GLOB_NOSORT, NULL, &found) == 0) {
		path_push(&whole, "*");
		glob(whole.data, GLOB_NOSORT | GLOB_APPEND, NULL, &found);
	}
	for (size_t i = 0; i < found.gl_pathc; i++)
		hold_target(policy, root, found.gl_pathv[i], static_reason);
	globfree(&found);
}

/* "CLAUDE.md" and the like are often links into a repository of dotfiles, a project too. */
static void hold_agents_targets(struct policy *policy, const char *root)
{
	list_each (profile, &policy->profiles)
		list_each (line, &profile->state.hold)
			if (profile->state.path && **line == '/')
				policy_hold_targets(policy, root, profile->state.path, *line + 1,
						    STEERS_AGENT);
}

/* Where ".claude" is a link to "shared", "shared/settings.json" is held before it exists. */
static void hold_below_link(struct policy *policy, const char *root, const char *pattern,
			    const char *reason)
{
	AUTO_FREE char *parent = path_parent(pattern), *link = path_join(root, parent);
	AUTO_FREE char *real = *parent ? realpath(link, NULL) : NULL;
	AUTO_FREE char *line = NULL;

	if (!real || streq(real, link) || !path_within(real, root))
		return;
	line = pattern_below(path_within(real, root), path_name(pattern));
	add_held(policy, &policy->rooted, line, reason);
}

void policy_follow_links(struct policy *policy, const char *root)
{
	for (size_t i = 0; i < ARRAY_SIZE(held); i++) {
		for (size_t j = 0; j < MAX_NAMES && held[i].paths[j]; j++) {
			policy_hold_targets(policy, root, root, held[i].paths[j], held[i].reason);
			hold_below_link(policy, root, held[i].paths[j], held[i].reason);
		}
	}
	hold_agents_targets(policy, root);
}

static const char *held_by(const struct policy *policy, const struct patterns *list,
			   const char *path, bool is_dir)
{
	const struct pattern *found = patterns_cover(list, path, is_dir);

	if (found)
		return policy->reasons.at[found->tag];
	if (!is_dir && patterns_lead_below(list, path))
		return "it takes the place of a directory with held paths";
	return NULL;
}

static const char *why_held(const struct policy *policy, const char *path, bool is_dir)
{
	const char *reason = held_by(policy, &policy->rooted, path, is_dir);

	for (const char *tail = path; !reason && tail;
	     tail = skip_prefix(strchrnul(tail, '/'), "/"))
		reason = (*tail == '.' ? held_by(policy, &policy->dotted, tail, is_dir) : NULL)
				 ?: held_by(policy, &policy->anywhere, tail, is_dir);
	/* Git takes any directory with this file for a repository, and obeys its "config". */
	if (!reason && !is_dir && streq(path_name(path), "HEAD"))
		reason = "it can make its directory a repository";
	return reason && !patterns_cover(&policy->released, path, is_dir) ? reason : NULL;
}

struct verdict policy_judge(const struct policy *policy, const char *path, bool is_dir)
{
	const char *reason;

	if (policy->state)
		return state_judge(policy->state, path, is_dir);
	if (policy->for_state)
		return (struct verdict){ .class = PATH_HELD, .reason = "its profile is gone" };
	if (policy_hides(policy, path, is_dir))
		return (struct verdict){ PATH_HIDDEN, "it is hidden from sessions", true };
	reason = why_held(policy, path, is_dir);
	return (struct verdict){ .class = reason ? PATH_HELD : PATH_ORDINARY, .reason = reason };
}

enum rebuildable policy_rebuildable(const struct policy *policy, const char *path, bool is_dir)
{
	return rebuildable_kind(&policy->rebuildable, path, is_dir);
}

bool policy_hides(const struct policy *policy, const char *path, bool is_dir)
{
	return patterns_cover(&policy->hidden, path, is_dir);
}

bool policy_is_packages(const struct policy *policy, const char *path, bool is_dir)
{
	bool has_dot_name = strstr(path, "/.") || *path == '.';

	return patterns_cover(&policy->packages, path, is_dir) &&
	       !(has_dot_name && patterns_cover(&policy->caches, path, is_dir));
}

bool policy_includes(const struct policy *policy, const char *dir)
{
	return patterns_cover(&policy->included, dir, true) ||
	       patterns_lead_below(&policy->included, dir);
}

uint64_t policy_fingerprint(const struct policy *policy)
{
	return policy->fingerprint;
}
