/* The dotfiles that a session's home starts with. */
#include "session/cli/provision-parts.h"

#include "session/config/keys.h"
#include "session/config/scrub.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define DOTFILE_LIMIT ((size_t)256 << 10)
#define MAX_INCLUDE_DEPTH 3

/* The keys stay on the host, where commits are signed as they come in. */
static const char no_signing[] = "\n[commit]\n\tgpgSign = false\n[tag]\n\tgpgSign = false\n";

struct seeding {
	const struct provision *provision;
	const struct session *session;
	size_t old_trees;
	struct error *err;
};

int seed_file(const struct provision *provision, const struct session *session, size_t old_trees,
	      const char *path, const struct buffer *text, struct error *err)
{
	const struct trees *trees = &session->now.trees;
	AUTO_FREE char *place = under_real_home(provision, path), *parent = path_parent(place);
	const struct tree *tree = tree_holding(trees, parent);
	const char *below = tree ? path_within(parent, tree->path) : NULL;
	AUTO_FD int dir = -1, fd = -1;
	int r;

	if (!below || tree < trees->at + old_trees ||
	    !(tree->kind == TREE_HOME || (tree->kind == TREE_STATE && !*below)))
		return 0;
	r = layer_open(session->project, tree->own.at[0], err);
	if (r < 0)
		return r;
	dir = open_or_make_dir(r, *below ? below : ".");
	fd = dir < 0 ? dir : tree_open(dir, path_name(place), O_WRONLY | O_CREAT | O_TRUNC);
	r = fd < 0 ? fd : write_all(fd, text->data, text->len);
	return r < 0 ? fail(err, -r, "cannot give the session a copy of '%s'", quote(path)) : 0;
}

/* Leaves the copy's text in `copy`. A file that cannot be read is as good as none. */
static bool read_scrubbed(const char *path, void (*scrub)(const char *, struct buffer *),
			  struct buffer *copy)
{
	AUTO(buffer) text = { 0 };

	if (read_file(AT_FDCWD, path, DOTFILE_LIMIT, &text) < 0)
		return false;
	scrub(buffer_text(&text), copy);
	return true;
}

static int plant(const struct seeding *seeding, const char *path, const struct buffer *text)
{
	return seed_file(seeding->provision, seeding->session, seeding->old_trees, path, text,
			 seeding->err);
}

static int seed_all(const struct seeding *seeding, const struct strings *paths,
		    void (*scrub)(const char *, struct buffer *))
{
	list_each (path, paths) {
		AUTO(buffer) copy = { 0 };
		int r = read_scrubbed(*path, scrub, &copy) ? plant(seeding, *path, &copy) : 0;

		if (r < 0)
			return r;
	}
	return 0;
}

/* The file that a line of git's configuration names, or NULL. */
static char *file_named_by(char *line, const char *dir)
{
	static const struct key keys[] = {
		{ .name = "path", .type = &path_value },
		{ .name = "excludesfile", .type = &path_value },
		{ .name = "attributesfile", .type = &path_value },
		{ .name = "template", .type = &path_value },
	};
	const char *name = strtok_r(line, " \t=", &line);
	AUTO(error) not_ours = { 0 };
	AUTO(strings) values = { 0 };
	char *path = NULL;

	for (size_t i = 0; name && i < ARRAY_SIZE(keys); i++)
		if (strcasecmp(name, keys[i].name) == 0 &&
		    key_split(&keys[i], line + strspn(line, " \t="), &values, &not_ours) == 0)
			key_set(&keys[i], &path, values.at[0], dir, &not_ours);
	return path;
}

static int seed_git_conf(const struct seeding *seeding, const char *path, int depth)
{
	AUTO_FREE char *dir = path_parent(path);
	AUTO(buffer) copy = { 0 };
	int r;

	if (depth > MAX_INCLUDE_DEPTH || !read_scrubbed(path, scrub_conf, &copy))
		return 0;
	if (depth == 0)
		buffer_add_text(&copy, no_signing);
	r = plant(seeding, path, &copy);
	for (char *rest = copy.data, *line; r >= 0 && (line = strsep(&rest, "\r\n"));) {
		AUTO_FREE char *named = file_named_by(line, dir);

		r = named ? seed_git_conf(seeding, named, depth + 1) : 0;
	}
	return r;
}

int seed_dotfiles(const struct provision *provision, const struct session *session,
		  size_t old_trees, struct error *err)
{
	const struct seeding seeding = { provision, session, old_trees, err };

	list_each (tool, &provision->tools) {
		int r = seed_all(&seeding, &tool->confs, scrub_conf)
				?: seed_all(&seeding, &tool->scripts, scrub_script);

		for (size_t i = 0; r >= 0 && i < tool->git_confs.len; i++)
			r = seed_git_conf(&seeding, tool->git_confs.at[i], 0);
		if (r < 0)
			return r;
	}
	return 0;
}
