#include "session/config/state.h"

#include "session/config/pattern.h"
#include "session/fs/access.h"
#include "session/util/text.h"

#include <ctype.h>
#include <limits.h>

/* A longer name is cut, and gets a hash at its end. */
#define SLUG_MAX 200
/* How far into a file its marker may be. */
#define MARKER_REACH 16384

enum visibility {
	SEEN,
	SEEN_IF_MARKED,
	UNSEEN,
};

#define LIST_AT(name) offsetof(struct agent_state, name)
#define HIDING_RULE 0

/* The first that covers a path decides. */
static const struct rule {
	size_t list;
	enum path_class class;
	enum visibility visibility;
	bool unknown;
} rules[] = {
	{ LIST_AT(hide), PATH_DROP, UNSEEN },
	{ LIST_AT(hold), PATH_HELD, SEEN },
	{ LIST_AT(ordinary), PATH_ORDINARY, SEEN },
	{ LIST_AT(append), PATH_APPEND, UNSEEN },
	{ LIST_AT(keep_marked), PATH_KEEP, SEEN_IF_MARKED },
	{ LIST_AT(keep), PATH_KEEP, SEEN },
	{ LIST_AT(collect), PATH_KEEP, UNSEEN },
	{ LIST_AT(show), PATH_DROP, SEEN },
};

struct state_policy {
	const struct agent_state *state;
	const char *root;
	char *prefix;
	char *slug;	 /* of the root */
	char *main_slug; /* of the main checkout, or NULL */
	char *marker;	 /* "MEMBER":"ROOT, or NULL */
	struct patterns patterns[ARRAY_SIZE(rules)];
};

static const struct strings *list_of(const struct agent_state *state, const struct rule *rule)
{
	return (const struct strings *)((const char *)state + rule->list);
}

/* A dash for each UTF-16 unit that is no ASCII letter or digit. */
static char *slug_of(const char *path)
{
	struct buffer slug = { 0 };

	for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++) {
		if (isascii(*byte) && isalnum(*byte))
			buffer_add(&slug, byte, 1);
		else if ((*byte & 0xc0) != 0x80)
			buffer_add_text(&slug, *byte >= 0xf0 ? "--" : "-");
	}
	return slug.data ?: xstrdup("");
}

static char *marker_of(const char *member, const char *root)
{
	struct buffer marker = { 0 };

	buffer_format(&marker, "\"%s\":\"", member);
	for (; *root; root++)
		buffer_format(&marker, "%s%c", strchr("\"\\", *root) ? "\\" : "", *root);
	return marker.data;
}

/* The path on the first line of one of git's files, after `prefix`, resolved from `dir`. */
static char *read_git_link(const char *dir, const char *name, const char *prefix)
{
	AUTO_FREE char *file = path_join(dir, name), *path = NULL;
	AUTO(buffer) text = { 0 };

	if (read_file(AT_FDCWD, file, PATH_MAX, &text) < 0 ||
	    !skip_prefix(buffer_text(&text), prefix))
		return NULL;
	buffer_resize(&text, strcspn(buffer_text(&text), "\n"));
	path = path_normalize(dir, buffer_text(&text) + strlen(prefix));
	return realpath(path, NULL);
}

/* A downloaded ".git" file can name any repository, so the repository must name it in turn. */
char *main_checkout(const char *root)
{
	AUTO_FREE char *link = path_join(root, ".git");
	AUTO_FREE char *git_dir = read_git_link(root, ".git", "gitdir: ");
	AUTO_FREE char *back = git_dir ? read_git_link(git_dir, "gitdir", "") : NULL;
	AUTO_FREE char *worktrees = NULL, *common = NULL;

	if (!back || !streq(back, link))
		return NULL;
	worktrees = path_parent(git_dir);
	if (!streq(path_name(worktrees), "worktrees"))
		return NULL;
	common = path_parent(worktrees);
	return streq(path_name(common), ".git") ? path_parent(common) : take(&common);
}

struct state_policy *state_policy_new(const struct profile *profile, const char *root,
				      const char *prefix)
{
	struct state_policy *policy = xcalloc(1, sizeof(*policy));
	AUTO_FREE char *checkout = profile->state.per_project ? main_checkout(root) : NULL;

	policy->state = &profile->state;
	policy->root = root;
	policy->prefix = xstrdup(prefix);
	policy->slug = slug_of(root);
	policy->main_slug = checkout ? slug_of(checkout) : NULL;
	if (profile->state.marker)
		policy->marker = marker_of(profile->state.marker, root);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		policy->patterns[i].fold_case = rules[i].class == PATH_HELD;
		list_each (line, list_of(policy->state, &rules[i]))
			patterns_add(&policy->patterns[i], *line);
	}
	return policy;
}

void state_policy_free(struct state_policy *policy)
{
	if (!policy)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		patterns_release(&policy->patterns[i]);
	free(policy->prefix);
	free(policy->slug);
	free(policy->main_slug);
	free(policy->marker);
	free(policy);
}

/*
 * Whether `rest`, the end of a slug, leads to a directory below `dir`. An agent that was started
 * in "app/web" has the same kind of name for it as for the project "app-web" beside it.
 */
static bool slug_leads_below(int dir, const char *rest)
{
	AUTO(strings) names = { 0 };

	if (!*rest || *rest++ != '-' || tree_list(dir, &names) < 0)
		return false;
	list_each (name, &names) {
		AUTO_FREE char *slug = slug_of(*name);
		const char *more = skip_prefix(rest, slug);
		AUTO_FD int child = more ? tree_open(dir, *name, O_RDONLY | O_DIRECTORY) : -1;

		if (more && child >= 0 && (!*more || slug_leads_below(child, more)))
			return true;
	}
	return false;
}

static bool named_after_project(const struct state_policy *policy, const char *name)
{
	const char *rest = skip_prefix(name, policy->slug);
	AUTO_FD int root = -1;

	if (strlen(policy->slug) > SLUG_MAX)
		return strncmp(name, policy->slug, SLUG_MAX) == 0;
	if (!rest || !*rest)
		return rest;
	root = open(policy->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return root >= 0 && slug_leads_below(root, rest);
}

/* A directory that the host lacks was created by the session. */
static bool owned_by_project(const struct state_policy *policy, const char *name)
{
	const struct agent_state *state = policy->state;
	AUTO_FREE char *dir = format("%s/%s/%s", state->path, state->per_project, name);
	AUTO_FREE char *file = path_join(dir, state->owner_file);
	AUTO(buffer) owner = { 0 };

	if (read_file(AT_FDCWD, file, PATH_MAX, &owner) < 0)
		return access(dir, F_OK) < 0;
	buffer_resize(&owner, strcspn(buffer_text(&owner), "\n"));
	return path_within(buffer_text(&owner), policy->root);
}

/* What the patterns call a directory under `per_project`. */
static const char *placeholder_for(const struct state_policy *policy, const char *name)
{
	if (policy->state->owner_file)
		return owned_by_project(policy, name) ? THE_PROJECT : "another";
	if (named_after_project(policy, name))
		return THE_PROJECT;
	if (policy->main_slug && strncmp(name, policy->main_slug, SLUG_MAX) == 0)
		return THE_MAIN_CHECKOUT;
	return "another";
}

/*
 * The path from the top of the state directory, with THE_PROJECT for the project's directory. One
 * that the profile hides by its own name is no project's, and so no session can claim it.
 */
static char *as_patterns_see(const struct state_policy *policy, const char *path, bool is_dir)
{
	const struct agent_state *state = policy->state;
	AUTO_FREE char *whole = path_join(policy->prefix, path), *name = NULL;
	const char *rest = state->per_project ? path_within(whole, state->per_project) : NULL;

	if (!rest || !*rest || patterns_cover(&policy->patterns[HIDING_RULE], whole, is_dir))
		return take(&whole);
	name = xstrndup(rest, strcspn(rest, "/"));
	return format("%s/%s%s", state->per_project, placeholder_for(policy, name),
		      rest + strlen(name));
}

/*
 * What only leads to other paths is kept if it is a directory. Anything else there is held: a
 * symlink would send what the agent writes on the host wherever it points.
 */
static struct rule find_rule(const struct state_policy *policy, const char *path, bool is_dir)
{
	AUTO_FREE char *whole = as_patterns_see(policy, path, is_dir);

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (patterns_cover(&policy->patterns[i], whole, is_dir))
			return rules[i];
	for (size_t i = HIDING_RULE + 1; i < ARRAY_SIZE(rules); i++) {
		if (!patterns_lead_below(&policy->patterns[i], whole))
			continue;
		if (rules[i].class == PATH_DROP)
			return (struct rule){ .class = PATH_DROP,
					      .visibility = is_dir ? SEEN : UNSEEN };
		return (struct rule){ .class = is_dir ? PATH_KEEP : PATH_HELD, .visibility = SEEN };
	}
	return (struct rule){ .class = PATH_DROP, .visibility = UNSEEN, .unknown = true };
}

bool state_knows(const struct state_policy *policy, const char *path, bool is_dir)
{
	return !find_rule(policy, path, is_dir).unknown;
}

static bool has_bookkeeping(const struct state_policy *policy, const char *path)
{
	if (*policy->prefix || !*path || strchr(path, '/'))
		return false;
	list_each (member, &policy->state->remember)
		if (path_within(*member, path))
			return true;
	return false;
}

struct verdict state_judge(const struct state_policy *policy, const char *path, bool is_dir)
{
	enum path_class class = find_rule(policy, path, is_dir).class;

	return (struct verdict){
		.class = class,
		.reason = class == PATH_HELD ? STEERS_AGENT : NULL,
		.drops_deletions = class != PATH_HELD && class != PATH_ORDINARY,
		.bookkeeping = has_bookkeeping(policy, path) ? policy->state : NULL,
	};
}

bool state_is_marked(const struct state_policy *policy, const char *text, size_t len)
{
	size_t size = policy->marker ? strlen(policy->marker) : 0;
	const char *found = size && len ? memmem(text, len - 1, policy->marker, size) : NULL;

	return found && (found[size] == '"' || found[size] == '/');
}

static bool file_is_marked(const struct state_policy *policy, const char *path)
{
	AUTO_FREE char *whole = format("%s/%s/%s", policy->state->path, policy->prefix, path);
	AUTO_FD int fd = open(whole, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char start[MARKER_REACH];
	ssize_t len = fd < 0 ? -1 : read(fd, start, sizeof(start));
	const char *end = len > 0 ? memchr(start, '\n', len) : NULL;

	return len > 0 && state_is_marked(policy, start, end ? end - start : len);
}

bool state_shows(const struct state_policy *policy, const char *path, bool is_dir)
{
	enum visibility visibility = find_rule(policy, path, is_dir).visibility;

	return visibility == SEEN || (visibility == SEEN_IF_MARKED && file_is_marked(policy, path));
}

/* FNV-1a, over each string with its NUL, and then a byte that ends the list. */
uint64_t fingerprint_add(uint64_t fingerprint, const struct strings *list)
{
	const uint64_t prime = 0x100000001b3;

	list_each (text, list)
		for (size_t i = 0, len = strlen(*text); i <= len; i++)
			fingerprint = (fingerprint ^ (unsigned char)(*text)[i]) * prime;
	return (fingerprint ^ 0xff) * prime;
}

uint64_t state_fingerprint(const struct state_policy *policy)
{
	const struct agent_state *state = policy->state;
	AUTO(strings) names = { 0 };
	uint64_t fingerprint = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		fingerprint = fingerprint_add(fingerprint, list_of(state, &rules[i]));
	strings_add(&names, state->per_project ?: "");
	strings_add(&names, state->owner_file ?: "");
	strings_add(&names, state->marker ?: "");
	if (policy->main_slug)
		strings_add(&names, policy->main_slug);
	return fingerprint_add(fingerprint, &names);
}

char *state_tree_name(const struct profile *profile, const char *prefix)
{
	return *prefix ? format("%s%c%s", profile->name, STATE_SEPARATOR, prefix)
		       : xstrdup(profile->name);
}

const struct profile *state_tree_profile(const struct profiles *profiles, const char *name,
					 const char **prefix)
{
	const char *end = strchrnul(name, STATE_SEPARATOR);
	AUTO_FREE char *profile = xstrndup(name, end - name);

	*prefix = *end ? end + 1 : end;
	return profiles_find(profiles, profile);
}
