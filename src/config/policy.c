#include "session/config/policy.h"

#include "session/config/held.h"
#include "session/config/pattern.h"
#include "session/config/state.h"
#include "session/util/environment.h"
#include "session/util/text.h"

#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

struct policy {
	struct held_names *held;
	void *named;		     /* a tsearch() tree of struct reference, below the project */
	struct strings file_names;   /* the last parts of those that are files */
	struct strings program_dirs; /* PATH's relative entries, which apply in every directory */
	struct patterns hidden, included, rebuildable;
	uint64_t fingerprint, holds_fingerprint;
	const struct profiles *profiles; /* the settings', or else `loaded` */
	struct profiles loaded;

	bool for_state; /* then only this counts */
	struct state_policy *state;
};

static void add_setting(struct policy *policy, struct patterns *patterns,
			const struct strings *lines)
{
	list_each (line, lines)
		patterns_add(patterns, *line);
	policy->fingerprint = fingerprint_add(policy->fingerprint, lines);
}

/* A pattern that is meant from `dir`, as one from the top. */
static char *pattern_below(const char *dir, const char *pattern)
{
	struct buffer line = { 0 };

	buffer_add_text(&line, *pattern == '!' ? "!/" : "/");
	pattern += *pattern == '!';
	buffer_add_glob_literal(&line, dir);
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
		held_names_add(policy->held, *line, STEERS_AGENT);
}

static int find_profiles(struct policy *policy, const struct settings *settings, struct error *err)
{
	policy->profiles = settings->profiles ?: &policy->loaded;
	return settings->profiles ? 0 : profiles_load(&policy->loaded, err);
}

/* Profiles that cannot be read stop every run, and are reported there. */
static void guard_states(struct policy *policy, const struct settings *settings)
{
	AUTO(error) reported_elsewhere = { 0 };

	find_profiles(policy, settings, &reported_elsewhere);
	list_each (profile, policy->profiles)
		if (profile->state.path)
			guard_state(policy, settings->root, &profile->state);
}

static void find_relative_program_dirs(struct policy *policy)
{
	AUTO(strings) dirs = { 0 };

	split_search_path(getenv("PATH") ?: DEFAULT_PATH, &dirs);
	list_each (dir, &dirs)
		if (**dir != '/')
			strings_adopt(&policy->program_dirs, path_normalize("/", *dir));
}

struct policy *policy_for_project(const struct settings *settings)
{
	struct policy *policy = xcalloc(1, sizeof(*policy));

	policy->held = held_names_new(&settings->hold);
	find_relative_program_dirs(policy);
	policy->holds_fingerprint =
		fingerprint_add(fingerprint_add(0, &settings->hold), &policy->program_dirs);
	add_setting(policy, &policy->hidden, &settings->hide);
	policy->fingerprint = fingerprint_add(policy->fingerprint, &settings->packages);
	add_setting(policy, &policy->included, &settings->include);
	rebuildable_load(&policy->rebuildable, &settings->packages);
	guard_states(policy, settings);
	return policy;
}

int policy_for_state(struct policy **policy, const struct settings *settings, const char *tree,
		     struct error *err)
{
	const struct profile *profile;
	const char *prefix;
	int r;

	*policy = xcalloc(1, sizeof(**policy));
	r = find_profiles(*policy, settings, err);
	if (r < 0) {
		policy_free(take(policy));
		return r;
	}
	(*policy)->for_state = true;
	(*policy)->held = held_names_new(&(struct strings){ 0 });
	profile = state_tree_profile((*policy)->profiles, tree, &prefix);
	if (profile && profile->state.path)
		(*policy)->state = state_policy_new(profile, settings->root, prefix);
	return 0;
}

static void free_reference(void *item)
{
	struct reference *reference = item;

	free(reference->path);
	free(reference->reason);
	free(reference);
}

void policy_free(struct policy *policy)
{
	if (!policy)
		return;
	held_names_free(policy->held);
	tdestroy(policy->named, free_reference);
	strings_release(&policy->file_names);
	strings_release(&policy->program_dirs);
	patterns_release(&policy->hidden);
	patterns_release(&policy->included);
	patterns_release(&policy->rebuildable);
	state_policy_free(policy->state);
	profiles_release(&policy->loaded);
	free(policy);
}

const struct held_names *policy_held_names(const struct policy *policy)
{
	return policy->held;
}

const struct profiles *policy_profiles(const struct policy *policy)
{
	return policy->profiles;
}

/* The project may lie on a filesystem that ignores case. */
static int compare_references(const void *a, const void *b)
{
	const struct reference *left = a, *right = b;

	if (left->kind != right->kind)
		return left->kind < right->kind ? -1 : 1;
	return strcasecmp(left->path, right->path);
}

/* The reason of the reference to the first `len` bytes of `path`, or NULL. */
static const char *named_as(const struct policy *policy, enum reference_kind kind, const char *path,
			    size_t len)
{
	AUTO_FREE char *start = xstrndup(path, len);
	const struct reference key = { kind, start };
	struct reference **found = tfind(&key, &policy->named, compare_references);

	return found ? (*found)->reason : NULL;
}

void policy_hold(struct policy *policy, enum reference_kind kind, const char *path,
		 const char *reason)
{
	struct reference *reference;

	if (named_as(policy, kind, path, strlen(path)))
		return;
	if (kind == REFERENCE_FILE)
		strings_add(&policy->file_names, path_name(path));
	reference = xmemdup(&(struct reference){ kind, xstrdup(path), xstrdup(reason) },
			    sizeof(*reference));
	if (!tsearch(reference, &policy->named, compare_references))
		out_of_memory();
	/* A sum, since the order in which references are found does not matter. */
	policy->holds_fingerprint +=
		fingerprint_add(kind, &(struct strings){ &reference->path, 1 });
}

/* The same for the path or any directory above it, the project's top included. */
static const char *named_at_or_above(const struct policy *policy, enum reference_kind kind,
				     const char *path)
{
	const char *reason = named_as(policy, kind, path, 0);

	for (const char *end = path; *end && !reason;) {
		end = strchrnul(end + 1, '/');
		reason = named_as(policy, kind, path, end - path);
	}
	return reason;
}

static const char *why_named(const struct policy *policy, const char *path, bool is_dir)
{
	const char *reason = named_at_or_above(policy, REFERENCE_DIRECTORY, path);

	/* A file or a symlink in the place of a directory that is searched counts too. */
	for (enum reference_kind kind = REFERENCE_FILE; kind <= REFERENCE_MODULES; kind++)
		if (!reason && !is_dir)
			reason = named_as(policy, kind, path, strlen(path));
	return reason;
}

const char *policy_names(const struct policy *policy, const char *path)
{
	return held_is_released(policy->held, path, false) ? NULL : why_named(policy, path, false);
}

bool policy_may_name(const struct policy *policy, const char *path)
{
	const char *name = path_name(path);

	/* A project has many of these, and the name says nothing about which one it is. */
	if (skip_prefix(name, "__init__.") || skip_prefix(name, "index."))
		return false;
	return strings_contain(&policy->file_names, name) &&
	       !held_is_released(policy->held, path, false);
}

static enum content_check content_check_for(const char *path)
{
	if (strcasecmp(path_name(path), "package.json") == 0)
		return CHECK_PACKAGE;
	return strncasecmp(path_name(path), ".prettierrc", strlen(".prettierrc")) == 0
		       ? CHECK_PRETTIER
		       : CHECK_NONE;
}

static struct verdict judge_in_project(const struct policy *policy, const char *path, bool is_dir)
{
	const struct hold hold = held_by_name(policy->held, path, is_dir);
	const char *named = why_named(policy, path, is_dir);
	enum content_check check = is_dir ? CHECK_NONE : content_check_for(path);

	if ((!hold.reason && !named && check != CHECK_PRETTIER) ||
	    held_is_released(policy->held, path, is_dir))
		return (struct verdict){ PATH_ORDINARY };
	if (hold.reason && !(hold.by_default && named))
		return (struct verdict){ PATH_HELD, hold.reason, .by_default = hold.by_default };
	if (!named)
		return (struct verdict){ PATH_ORDINARY, "it has the formatter load code",
					 .check = CHECK_PRETTIER };
	if (!hold.reason && check == CHECK_PACKAGE)
		return (struct verdict){ PATH_ORDINARY, named, .check = CHECK_PACKAGE };
	return (struct verdict){ PATH_HELD, named };
}

/* The user may well enter a directory of records, where a ".git" or an ".envrc" would then run. */
static struct verdict judge_in_state(const struct policy *policy, const char *path, bool is_dir)
{
	const struct verdict verdict = state_judge(policy->state, path, is_dir);
	struct hold hold;

	if (verdict.class != PATH_KEEP && verdict.class != PATH_ORDINARY)
		return verdict;
	hold = held_by_name(policy->held, path, is_dir);
	if (!hold.reason || hold.by_default)
		return verdict;
	return (struct verdict){ PATH_HELD, hold.reason, verdict.drops_deletions };
}

struct verdict policy_judge(const struct policy *policy, const char *path, bool is_dir)
{
	if (policy->state)
		return judge_in_state(policy, path, is_dir);
	if (policy->for_state)
		return (struct verdict){ .class = PATH_HELD, .reason = "its profile is gone" };
	if (policy_hides(policy, path, is_dir))
		return (struct verdict){ PATH_HIDDEN, "it is hidden from sessions", true };
	return judge_in_project(policy, path, is_dir);
}

static bool is_program(mode_t mode)
{
	return S_ISLNK(mode) || (S_ISREG(mode) && mode & (S_IXUSR | S_IXGRP | S_IXOTH));
}

static bool is_on_path(const struct policy *policy, const char *dir)
{
	AUTO_FREE char *whole = path_join("/", dir);

	list_each (entry, &policy->program_dirs)
		if (streq(*entry, "/") || has_suffix(whole, *entry))
			return true;
	return named_as(policy, REFERENCE_PROGRAMS, dir, strlen(dir));
}

/* The user asks for a program of their own by its name. One that hides another runs unasked. */
static const char *why_program_is_held(const struct policy *policy, const char *path, mode_t old,
				       mode_t new)
{
	AUTO_FREE char *dir = is_program(new) ? path_parent(path) : NULL;
	AUTO_FREE char *hidden = NULL;

	if (!dir)
		return NULL;
	if (!is_on_path(policy, dir))
		return S_ISLNK(new) && is_on_path(policy, path) ? "it is a directory on your PATH"
								: NULL;
	if (!is_program(old))
		return "it is a new program on your PATH";
	hidden = host_program(path_name(path));
	return hidden ? "it hides another program on your PATH" : NULL;
}

/* A new module is found before the installed one of the same name. */
static bool is_new_module(const struct policy *policy, const char *path, mode_t new)
{
	const char *name = path_name(path);
	AUTO_FREE char *dir = path_parent(path);
	AUTO_FREE char *above = path_parent(dir);

	if (has_suffix(name, ".so") || strstr(name, ".so."))
		return named_at_or_above(policy, REFERENCE_MODULES, dir);
	if (*dir && skip_prefix(name, "__init__.py"))
		return named_as(policy, REFERENCE_MODULES, above, strlen(above));
	return (has_suffix(name, ".py") || has_suffix(name, ".pyc") || S_ISLNK(new)) &&
	       named_as(policy, REFERENCE_MODULES, dir, strlen(dir));
}

struct verdict policy_judge_change(const struct policy *policy, const char *path, mode_t old,
				   mode_t new)
{
	bool is_dir = S_ISDIR(new ?: old);
	struct verdict verdict = policy_judge(policy, path, is_dir);
	const char *reason;

	if (old && S_ISDIR(old) != is_dir) {
		struct verdict before = policy_judge(policy, path, !is_dir);

		if (before.class == PATH_HELD || before.class == PATH_HIDDEN)
			return before;
	}
	if (policy->for_state || is_dir || (verdict.class != PATH_ORDINARY && !verdict.by_default))
		return verdict;
	reason = why_program_is_held(policy, path, old, new);
	if (!reason && !old && is_new_module(policy, path, new))
		reason = "a program on the host would load it in the place of its own";
	if (!reason || held_is_released(policy->held, path, false))
		return verdict;
	return (struct verdict){ PATH_HELD, reason };
}

enum rebuildable policy_rebuildable(const struct policy *policy, const char *path, bool is_dir)
{
	return rebuildable_kind(&policy->rebuildable, path, is_dir);
}

bool policy_hides(const struct policy *policy, const char *path, bool is_dir)
{
	return patterns_cover(&policy->hidden, path, is_dir);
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

uint64_t policy_holds_fingerprint(const struct policy *policy)
{
	return policy->holds_fingerprint;
}
