/* The dotfiles that a session's home starts with. */
#include "run/provision/parts.h"

#include "run/provision/confs.h"
#include "session/config/gitconfig.h"
#include "session/config/scrub.h"
#include "session/util/environment.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define MAX_INCLUDE_DEPTH 3

/* Signing keys stay on the host, which signs the agent's commits when it imports them. */
static const char no_signing[] = "[commit]\n\tgpgSign = false\n[tag]\n\tgpgSign = false\n";

struct seeding {
	const struct provision *provision;
	const struct session *session; /* NULL to write nothing */
	size_t old_trees;
	struct error *err;
};

int seed_file(const struct provision *provision, const struct session *session, size_t old_trees,
	      const char *path, const struct buffer *text, struct error *err)
{
	const struct trees *trees = &session->now.trees;
	AUTO_FREE char *place = under_real_home(provision, path), *parent = path_parent(place);
	const struct tree *tree = trees_innermost(trees, parent);
	const char *below = tree ? path_within(parent, tree->path) : NULL;
	AUTO_FD int dir = -1, fd = -1;
	int r;

	if (!below || tree < trees->at + old_trees ||
	    !(tree->kind == TREE_HOME || (tree->kind == TREE_STATE && !*below)))
		return 0;
	r = tree_open_upper(session->project, tree, err);
	if (r < 0)
		return r;
	dir = open_or_make_dir(r, *below ? below : ".");
	fd = dir < 0 ? dir : tree_open(dir, path_name(place), O_WRONLY | O_CREAT | O_TRUNC);
	r = fd < 0 ? fd : write_all(fd, text->data, text->len);
	return r < 0 ? fail(err, -r, "cannot give the session a copy of '%s'", quote(path)) : 0;
}

static int write_copy(const struct seeding *seeding, const char *path, const struct buffer *text)
{
	if (!seeding->session)
		return 0;
	return seed_file(seeding->provision, seeding->session, seeding->old_trees, path, text,
			 seeding->err);
}

/* Appends the copy of a file's text. */
typedef void scrub_fn(const struct provision *provision, const char *path, const char *text,
		      struct buffer *copy);

static void copy_text(UNUSED const struct provision *provision, UNUSED const char *path,
		      const char *text, struct buffer *copy)
{
	add_without_keys(text, copy);
}

static void copy_script(const struct provision *provision, const char *path, const char *text,
			struct buffer *copy)
{
	AUTO(strings) names = { 0 };
	AUTO(buffer) what = { 0 };
	AUTO(buffer) fix = { 0 };

	scrub_shell(text, has_suffix(path, ".fish"), copy, &names);
	strings_sort(&names);
	list_each (name, &names) {
		if (variable_is_granted(provision, *name))
			continue;
		buffer_format(&what, "%s%s", what.len ? ", " : "the values for ", *name);
		if (getenv(*name))
			buffer_format(&fix, "%s %s", fix.len ? "" : "env =", *name);
	}
	if (what.len)
		conf_note_missing(provision, path, what.data, fix.data);
}

/* Copies each file without its secrets. A file that cannot be read is left out. */
static int seed_scrubbed(const struct seeding *seeding, const struct strings *paths,
			 scrub_fn *scrub)
{
	list_each (path, paths) {
		AUTO(buffer) text = { 0 };
		AUTO(buffer) copy = { 0 };
		int r;

		if (read_file(AT_FDCWD, *path, DOTFILE_LIMIT, &text) < 0)
			continue;
		scrub(seeding->provision, *path, buffer_text(&text), &copy);
		r = write_copy(seeding, *path, &copy);
		if (r < 0)
			return r;
	}
	return 0;
}

/*
 * pnpm looks for a store that it can hard-link from, and no link leaves the project's overlay. It
 * would start a store in the project, and refuse the "node_modules" that the host made. So its
 * settings name the usual store, unless they name one already.
 */
static int seed_pnpm_store(const struct seeding *seeding, const struct tool *pnpm)
{
	const char *store = pnpm->caches.at[0];
	AUTO_FREE char *program = host_program("pnpm");

	if (!program && access(store, F_OK) < 0)
		return 0;
	list_each (path, &pnpm->confs) {
		const char *key = has_suffix(*path, ".yaml") ? "storeDir:" : "store-dir";
		AUTO(conf) conf = { 0 };
		int r;

		conf_read(&conf, *path);
		if (strstr(buffer_text(&conf.copy), key))
			continue;
		buffer_format(&conf.copy, "\n%s %s%s\n", key, has_suffix(key, ":") ? "" : "= ",
			      store);
		r = write_copy(seeding, *path, &conf.copy);
		if (r < 0)
			return r;
	}
	return 0;
}

/* One of the user's config files, whose settings are those from `first` to `end` of all. */
struct git_file {
	char *path;
	size_t first, end;
	bool is_included;
};

struct git_files {
	LIST_OF(struct git_file);
	struct gitconfig all;
	struct strings texts; /* the other files that they name */
};

static void git_files_release(struct git_files *files)
{
	list_each (file, files)
		free(file->path);
	free(files->at);
	gitconfig_release(&files->all);
	strings_release(&files->texts);
}

static void read_git_file(struct git_files *files, const char *path, int depth)
{
	AUTO_FREE char *dir = path_parent(path);
	size_t first = files->all.len, end;

	if (depth > MAX_INCLUDE_DEPTH || access(path, R_OK) < 0)
		return;
	gitconfig_read(&files->all, path);
	end = files->all.len;
	*list_push(files) = (struct git_file){ xstrdup(path), first, end, depth > 0 };
	for (size_t i = first; i < end; i++) {
		const char *key = files->all.at[i].key, *value = files->all.at[i].value;
		const char *in_home = skip_prefix(value, "~/");
		AUTO_FREE char *named =
			path_normalize(in_home ? home_directory() : dir, in_home ?: value);

		if (matches_any(key, "include.path includeif.*.path"))
			read_git_file(files, named, depth + 1);
		else if (matches_any(key, "core.excludesfile core.attributesfile commit.template"))
			strings_add(&files->texts, named);
	}
}

/* Logins and signing stay on the host by design, and a key with a URL may hold a login itself. */
static void note_git_setting(const struct provision *provision, const char *key)
{
	AUTO(buffer) fix = { 0 };

	if (matches_any(key, "credential.* core.askpass *.cookiefile user.signingkey gpg.* *://*"))
		return;
	buffer_add_text(&fix, "git config --global --add session.share ");
	buffer_add_single_quoted(&fix, key);
	missing_add(provision, fix.data, "git's config lacks %s", quote(key));
}

/*
 * The first `system` settings come from /etc/gitconfig. The sandbox shows that file unchanged, so
 * this copy overrides those of its settings that would not work there.
 */
static int seed_git_file(const struct seeding *seeding, const struct git_sharing *sharing,
			 const struct git_file *file, size_t system)
{
	const struct git_setting *all = sharing->all->at;
	AUTO(gitconfig) shared = { 0 };
	AUTO(buffer) text = { 0 };

	for (size_t i = 0; i < system; i++)
		if (git_needs_override(sharing, &all[i]))
			git_share(sharing, &all[i], &shared);
	for (size_t i = file->first; i < file->end; i++) {
		size_t before = shared.len;

		git_share(sharing, &all[i], &shared);
		if (shared.len == before)
			note_git_setting(seeding->provision, all[i].key);
	}
	list_each (setting, &shared)
		gitconfig_write(setting->key, setting->value, &text);
	buffer_add_text(&text, file->is_included ? "" : no_signing);
	return write_copy(seeding, file->path, &text);
}

static int seed_git(const struct seeding *seeding, const struct strings *paths)
{
	AUTO(git_files) files = { 0 };
	AUTO(git_sharing) sharing = { 0 };
	size_t system;

	if (!paths->len)
		return 0;
	gitconfig_read(&files.all, "/etc/gitconfig");
	system = files.all.len;
	list_each (path, paths)
		read_git_file(&files, *path, 0);
	sharing = git_sharing_of(&files.all);
	list_each (file, &files) {
		int r = seed_git_file(seeding, &sharing, file, file == files.at ? system : 0);

		if (r < 0)
			return r;
	}
	return seed_scrubbed(seeding, &files.texts, copy_text);
}

static int seed_tool(const struct seeding *seeding, const struct tool *tool)
{
	int r;

	r = seed_scrubbed(seeding, &tool->texts, copy_text);
	if (r < 0)
		return r;
	r = seed_scrubbed(seeding, &tool->scripts, copy_script);
	if (r < 0)
		return r;
	if (streq(tool->name, "pnpm") && tool->caches.len)
		return seed_pnpm_store(seeding, tool);
	return seed_git(seeding, &tool->git_confs);
}

int seed_dotfiles(const struct provision *provision, const struct session *session,
		  size_t old_trees, struct error *err)
{
	const struct seeding seeding = { provision, session, old_trees, err };

	/* conf_show() names what these lack. */
	list_each (conf, &provision->confs) {
		int r = write_copy(&seeding, conf->path, &conf->copy);

		if (r < 0)
			return r;
	}
	list_each (tool, &provision->tools) {
		int r = seed_tool(&seeding, tool);

		if (r < 0)
			return r;
	}
	return 0;
}

void dotfiles_note_missing(const struct provision *provision)
{
	seed_dotfiles(provision, NULL, 0, NULL);
}
