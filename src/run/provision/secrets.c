/*
 * Keys that the user wrote into an agent's settings go only to that agent. Any other command finds
 * a read-only copy without them, mounted over the file. The session's own file stays whole, so the
 * agent has its keys on a later run, and a commit cannot lose them.
 */
#include "run/provision/parts.h"

#include "session/config/scrub.h"
#include "session/config/secret.h"
#include "session/util/text.h"

#define SETTINGS_LIMIT ((size_t)1 << 20)
/* Deep enough for "plugins/cache/MARKETPLACE/PLUGIN/VERSION/hooks/.env". */
#define ENV_DEPTH 6

static const char settings_files[] = "*.json *.toml .env";
static const char env_files[] = "*.env .env.*";
static const char not_searched[] = "node_modules .venv .git __pycache__ *.md *.json";

static bool scrub_settings(const char *name, const char *text, struct buffer *out)
{
	if (has_suffix(name, ".json"))
		return scrub_json(text, out);
	return scrub_conf(has_suffix(name, ".toml") ? SETTING_AGENT : SETTING_VARIABLE, text, out);
}

/* A file that we cannot read may have secrets, so an empty file covers it. */
static void cover(const struct visibility *visibility, const char *name, const struct version *file,
		  const char *place)
{
	AUTO(buffer) text = { 0 };
	AUTO(buffer) copy = { 0 };

	/* Several symlinks may lead to one file. */
	list_each (mount, visibility->mounts)
		if (mount->kind == MOUNT_FILE && streq(mount->target, place))
			return;
	if (version_read(file, SETTINGS_LIMIT, &text) < 0 ||
	    scrub_settings(name, buffer_text(&text), &copy))
		mounts_add(visibility->mounts, MOUNT_FILE, place, buffer_text(&copy),
			   "another agent's settings, without their secrets");
}

/* Hooks, skills and plugins keep their keys beside them. The view is mounted at `top`. */
static void cover_env_files(const struct visibility *visibility, const struct view *view,
			    const char *top, const char *dir, int depth)
{
	AUTO(strings) names = { 0 };

	view_list(view, dir, &names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(dir, *name), *place = path_join(top, path);
		struct version file;

		if (matches_any(*name, not_searched) || has_script_suffix(*name) ||
		    view_find(view, path, &file) < 0)
			continue;
		if (S_ISREG(file.mode) && matches_any(*name, env_files))
			cover(visibility, *name, &file, place);
		else if (S_ISDIR(file.mode) && depth < ENV_DEPTH)
			cover_env_files(visibility, view, top, path, depth + 1);
	}
}

/*
 * Covers the target of the user's own symlink, such as one into a repository of dotfiles. A target
 * in the project stays as it is, since the agent is there to work on it.
 */
static void cover_linked(const struct visibility *visibility, const struct agent *agent,
			 const char *link)
{
	AUTO_FREE char *path = path_join(agent->profile->state.path, link);
	AUTO_FREE char *inside = sandbox_path(visibility, path), *real = realpath(path, NULL);
	AUTO_FD int root = open("/", O_PATH | O_CLOEXEC);
	struct version file;

	if (!real || !visibility_has(visibility, inside) ||
	    passes_project(visibility->provision, path) || version_find(root, real + 1, &file) < 0)
		return;
	if (S_ISREG(file.mode) && (matches_any(path_name(link), settings_files) ||
				   matches_any(path_name(link), env_files))) {
		cover(visibility, link, &file, inside);
	} else if (S_ISDIR(file.mode) &&
		   state_judge(agent->policy, link, true).class == PATH_HELD) {
		AUTO(view) view = { 0 };
		int dir = open(real, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		if (dir < 0)
			return;
		*list_push(&view) = dir;
		cover_env_files(visibility, &view, inside, "", 1);
	}
}

/* Covers the settings files in one directory of an agent's state. */
static void cover_below(const struct visibility *visibility, const struct agent *agent,
			const struct tree *tree, const struct view *view, const char *dir)
{
	AUTO(strings) names = { 0 };

	view_list(view, dir, &names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(dir, *name), *place = path_join(tree->path, path);
		struct version file;

		if (!tree->own.len && !state_shows(agent->policy, path, false))
			continue;
		if (matches_any(*name, settings_files) && view_find(view, path, &file) == 0 &&
		    S_ISREG(file.mode) &&
		    state_judge(agent->policy, path, false).class == PATH_HELD)
			cover(visibility, *name, &file, place);
	}
}

/* Gemini keeps the keys of each extension in a file beside it. */
static void cover_tree(const struct visibility *visibility, const struct agent *agent,
		       const struct tree *tree, const struct view *view)
{
	AUTO(strings) names = { 0 }, extensions = { 0 };

	cover_below(visibility, agent, tree, view, "");
	view_list(view, "", &names);
	list_each (name, &names) {
		AUTO_FREE char *child = path_join(*name, "x");

		if (state_judge(agent->policy, child, false).class == PATH_HELD)
			cover_env_files(visibility, view, tree->path, *name, 1);
	}
	view_list(view, "extensions", &extensions);
	list_each (name, &extensions) {
		AUTO_FREE char *dir = path_join("extensions", *name);

		cover_below(visibility, agent, tree, view, dir);
	}
}

void agents_cover_secrets(const struct visibility *visibility, struct project *project)
{
	list_each (agent, &visibility->provision->agents) {
		AUTO_FREE char *path =
			under_real_home(visibility->provision, agent->profile->state.path);
		const struct tree *tree = trees_innermost(visibility->trees, path);
		AUTO(error) ignored = { 0 };
		AUTO(view) view = { 0 };
		AUTO_FD int source = -1;

		if (agent->profile == visibility->provision->profile || !tree ||
		    tree->kind != TREE_STATE)
			continue;
		/*
		 * We read the session's files, since the agent may have moved a key. A preview has
		 * no layers, and reads the host's files that a freeze would copy.
		 */
		if (!tree->own.len)
			source = open(tree->source, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (source >= 0)
			*list_push(&view) = source;
		/* A tree whose layers cannot be opened will not be mounted either. */
		if (stack_view(project, &tree->own, &view, &ignored) == 0)
			cover_tree(visibility, agent, tree, &view);
		list_each (link, &agent->links)
			cover_linked(visibility, agent, *link);
	}
}
