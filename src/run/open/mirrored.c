#include "run/open/mirrored.h"

#include "session/config/members.h"
#include "session/fs/racy.h"
#include "session/merge/content-check.h"
#include "session/util/text.h"

#include <limits.h>

/* In the mirror's directory: a copy of a file that is judged by its content. */
#define CANDIDATE "candidate"
/* Larger files are told apart by their status alone. */
#define HASHED_MAX (1 << 20)

bool is_unchanged(const struct version *a, const struct version *b)
{
	return a->mode == b->mode &&
	       (!has_content(a) ||
		(a->size == b->size && a->mtime == b->mtime && a->inode == b->inode));
}

static bool has_changed(const struct side *side)
{
	return !is_unchanged(&side->now, &side->copied);
}

bool needs_push(const struct mirrored *file)
{
	return has_changed(&file->editor);
}

bool needs_pull(const struct mirrored *file)
{
	return !has_changed(&file->editor) && (file->stale || has_changed(&file->agent));
}

static bool is_equal(const struct version *a, const struct version *b)
{
	return a->mode == b->mode && version_same_content(a, b) > 0;
}

static struct oid content_id(const struct version *version)
{
	struct oid id = { 0 };

	if (version->size > HASHED_MAX || hash_blob(HASH_SHA1, version, &id) < 0)
		return (struct oid){ 0 };
	return id;
}

/* A rename replaces a file or a symlink, but never a directory, nor with one. */
static bool is_in_the_way(const struct version *old, const struct version *new)
{
	return old->mode && (!new->mode || S_ISDIR(old->mode) != S_ISDIR(new->mode));
}

static int remove_entry(int root, const struct version *old)
{
	AUTO_FD int dir = tree_open_parent(root, old->path);
	int r = dir < 0 ? dir
			: tree_unlink(dir, path_name(old->path),
				      S_ISDIR(old->mode) ? AT_REMOVEDIR : 0);

	return tree_absent(r) ? 0 : r;
}

/* An entry that is written beside its target, and then takes its place in one step. */
struct staged {
	int dir;
	char *name;
	struct version version;
	struct oid id;
};

static void staged_release(struct staged *staged)
{
	if (staged->name)
		tree_unlink(staged->dir, staged->name, 0);
	free(staged->name);
	close_fd(&staged->dir);
}

/*
 * `link` is the target of a symlink. The copy keeps the mtime, which lies in the past, so that the
 * next write to either file shows in its status.
 */
static int stage(struct staged *staged, int root, const char *path, const struct version *source,
		 const char *link)
{
	struct version plain = *source;
	int r;

	staged->dir = tree_open_parent(root, path);
	if (staged->dir < 0)
		return staged->dir;
	staged->version = plain;
	if (S_ISDIR(source->mode))
		return 0;
	plain.mode &= S_IFMT | ACCESSPERMS;
	staged->name = format(".session-%s", id_generate().text);
	r = link ? tree_symlink(link, staged->dir, staged->name)
		 : version_copy(&plain, staged->dir, staged->name);
	if (r < 0)
		return r;
	r = tree_set_mtime(staged->dir, staged->name, source->mtime);
	if (r < 0)
		return r;
	r = version_find(staged->dir, staged->name, &staged->version);
	if (r < 0)
		return r;
	staged->id = content_id(&staged->version);
	return 0;
}

static int publish(struct staged *staged, struct mirrored *file, struct side *side)
{
	const char *name = path_name(file->path);
	struct stat st;
	int r;

	if (staged->name) {
		r = tree_rename(staged->dir, staged->name, staged->dir, name, 0);
	} else {
		r = tree_mkdir(staged->dir, name, S_IRWXU);
		if (r == -EEXIST && tree_stat(staged->dir, name, &st) == 0 && S_ISDIR(st.st_mode))
			r = 0;
		if (r == 0)
			r = tree_chmod(staged->dir, name, staged->version.mode & ALLPERMS);
	}
	if (r < 0)
		return r;
	free(take(&staged->name));
	staged->version.path = file->path;
	file->agreed = staged->id;
	side->now = side->copied = staged->version;
	return 0;
}

/* The agent may have removed the directory of a file that the editor saves. */
static void make_parents(int root, const char *path)
{
	for (const char *end = path; (end = strchr(end, '/')); end++) {
		AUTO_FREE char *above = xstrndup(path, end - path);
		AUTO_FD int dir = tree_open_parent(root, above);

		if (dir >= 0)
			tree_mkdir(dir, path_name(above), ACCESSPERMS);
	}
}

static bool is_held(const struct mirror *mirror, const struct mirrored *file)
{
	const struct verdict verdict =
		filter_judge(mirror->filter, file->path, file->lower.mode, file->agent.now.mode);

	return verdict.class != PATH_ORDINARY || verdict.check;
}

/*
 * Whether the session has, at this moment, content that the mirror never got. A commit gives the
 * same content another inode, and a sync another mtime too.
 */
static bool is_overtaken(const struct mirrored *file, int root)
{
	const struct version *known = &file->agent.copied;
	struct version now;
	struct oid id;

	if (version_find(root, file->path, &now) < 0 || !has_content(&now) ||
	    (has_content(known) && now.size == known->size && now.mtime == known->mtime))
		return false;
	id = content_id(&now);
	return oid_is_null(&id) || !oid_equal(&id, &file->agreed);
}

/* With a link, the path is never missing, and what the agent is still writing is kept too. */
static int set_aside(struct mirrored *file, int dir)
{
	for (unsigned int n = 1;; n++) {
		AUTO_FREE char *path = format("%s.conflict-%u", file->path, n);
		int r = tree_link(dir, path_name(file->path), dir, path_name(path));

		if (r == 0)
			file->set_aside = take(&path);
		if (r != -EEXIST)
			return r;
	}
}

static int push_version(struct mirrored *file, int root)
{
	const struct version *source = &file->editor.now;
	AUTO(staged) staged = { .dir = -1 };
	AUTO(buffer) link = { 0 };
	int r;

	r = S_ISLNK(source->mode) ? version_read(source, PATH_MAX, &link) : 0;
	if (r < 0)
		return r;
	make_parents(root, file->path);
	r = stage(&staged, root, file->path, source,
		  link.data ? filter_original_link(link.data) : NULL);
	if (r < 0)
		return r;
	r = has_content(source) && is_overtaken(file, root) ? set_aside(file, staged.dir) : 0;
	if (r < 0)
		return r;
	return publish(&staged, file, &file->agent);
}

/* Work that the editor has not shown is never removed. It then comes to the mirror again. */
static void push_removal(struct mirrored *file, int root, bool unseen)
{
	const struct version *old = &file->agent.now;

	if (!is_in_the_way(old, &file->editor.now))
		return;
	if (unseen || is_overtaken(file, root) || remove_entry(root, old) < 0)
		file->stale = true;
	else
		file->agent.now = file->agent.copied = (struct version){ 0 };
}

void mirrored_push(struct mirrored *file, enum pass pass, const struct mirror *mirror, int root)
{
	const struct version *source = &file->editor.now;
	bool unseen = file->concealed || (has_changed(&file->agent) && is_held(mirror, file));

	if (pass == PASS_REMOVE) {
		push_removal(file, root, unseen);
		return;
	}
	file->tried = *source;
	file->failure = 0;
	ctime_outwait(source->ctime);
	if (!source->mode || is_equal(source, &file->agent.now))
		file->agreed = content_id(source);
	else
		file->failure = unseen && has_content(source) ? -EPERM : push_version(file, root);
	if (file->failure)
		return;
	file->editor.copied = *source;
	/* A link that was moved may lead elsewhere now. */
	file->stale |= S_ISLNK(source->mode) && !is_held(mirror, file);
}

/* The agent can rewrite its file at any time, so a copy is what gets checked, and then shown. */
static bool passes_check(const struct mirror *mirror, enum content_check check,
			 const struct version *base, struct version *version)
{
	tree_unlink(mirror->dir, CANDIDATE, 0);
	if (version->mode) {
		if (!S_ISREG(version->mode) || version->size > (int64_t)DOCUMENT_LIMIT)
			return false;
		ctime_outwait(version->ctime);
		if (version_copy(version, mirror->dir, CANDIDATE) < 0 ||
		    version_find(mirror->dir, CANDIDATE, version) < 0)
			return false;
	}
	return content_is_harmless(check, &(struct change){ .old = *base, .new = *version });
}

/* Sets `shown` to the agent's version, or to the base's if that one is held. */
static int choose(struct mirrored *file, const struct mirror *mirror, const struct views *views,
		  struct version *shown)
{
	struct version base;
	struct verdict verdict;
	int r = view_find(&views->base, file->path, &base);

	if (r < 0)
		return r;
	*shown = file->agent.now;
	file->concealed = false;
	verdict = filter_judge(mirror->filter, file->path, base.mode, shown->mode);
	if (verdict.class == PATH_ORDINARY &&
	    (!verdict.check || passes_check(mirror, verdict.check, &base, shown)))
		return 0;
	*shown = base;
	file->concealed = !is_equal(&base, &file->agent.now);
	/* So that the editor says at once that it cannot be saved. */
	if (file->concealed && S_ISREG(base.mode))
		shown->mode &= ~(mode_t)(S_IWUSR | S_IWGRP | S_IWOTH);
	return 0;
}

static bool links_to(const struct version *version, const char *target)
{
	AUTO(buffer) text = { 0 };

	return S_ISLNK(version->mode) && version_read(version, PATH_MAX, &text) == 0 &&
	       streq(text.data, target);
}

/* The editor may have saved the file since the scan. The next update then copies that. */
static int check_unsaved(const struct mirrored *file, const struct views *views)
{
	struct version now;
	int r = view_find(&views->mirror, file->path, &now);

	return r < 0 || is_unchanged(&now, &file->editor.copied) ? r : -ESTALE;
}

static int pull_version(struct mirrored *file, struct mirror *mirror, const struct views *views,
			const struct version *source)
{
	AUTO(staged) staged = { .dir = -1 };
	AUTO(buffer) target = { 0 };
	AUTO_FREE char *link = NULL;
	int r;

	if (S_ISLNK(source->mode)) {
		r = version_read(source, PATH_MAX, &target);
		if (r < 0)
			return r;
		link = filter_link(mirror->filter, &mirror->host_view, file->path, target.data);
	}
	ctime_outwait(source->ctime);
	if (link ? links_to(&file->editor.now, link) : is_equal(source, &file->editor.now)) {
		file->agreed = content_id(&file->editor.now);
		return 0;
	}
	r = stage(&staged, mirror->host_view.tree, file->path, source, link);
	if (r < 0)
		return r;
	r = check_unsaved(file, views);
	if (r < 0)
		return r;
	return publish(&staged, file, &file->editor);
}

/* A directory stays while it has a held file of the base's, or a file that the editor has saved. */
static int pull_removal(struct mirrored *file, struct mirror *mirror, const struct views *views)
{
	int r = check_unsaved(file, views);

	if (r < 0)
		return r;
	r = remove_entry(mirror->host_view.tree, &file->editor.now);
	if (r < 0)
		return r == -ENOTEMPTY ? 0 : r;
	file->editor.now = file->editor.copied = (struct version){ 0 };
	file->agreed = (struct oid){ 0 };
	return 0;
}

int mirrored_pull(struct mirrored *file, enum pass pass, struct mirror *mirror,
		  const struct views *views)
{
	struct version shown;
	int r;

	if (pass == PASS_REMOVE && !file->editor.now.mode)
		return 0;
	r = choose(file, mirror, views, &shown);
	if (r < 0)
		return r;
	if (pass == PASS_REMOVE)
		return is_in_the_way(&file->editor.now, &shown) ? pull_removal(file, mirror, views)
								: 0;
	if (is_in_the_way(&file->editor.now, &shown) &&
	    (shown.mode || has_content(&file->editor.now)))
		return -EEXIST;
	r = shown.mode ? pull_version(file, mirror, views, &shown) : 0;
	if (r < 0)
		return r;
	file->agent.copied = file->agent.now;
	file->stale = false;
	return 0;
}
