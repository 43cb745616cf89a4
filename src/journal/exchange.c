/* Trading staged entries for the old ones, and back. */
#include "session/journal/steps.h"

#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <stdio.h>

/*
 * The two names of a step. Its directories stay open for the next step, which often has the same.
 */
struct site {
	const struct step *step;
	int anchor, parent; /* negative if they are not there */
	struct step_name temporary;
	const char *name;
};

static void site_release(struct site *site)
{
	if (!site->step)
		return;
	close_fd(&site->anchor);
	close_fd(&site->parent);
}

static int site_move(struct site *site, const struct steps *steps, const struct step *step)
{
	const struct step *last = site->step;
	int root = steps->roots.at[step->root].dir;

	if (!last || site->parent < 0 || !step_shares_anchor(last, step) ||
	    !same_parent(last->path, step->path)) {
		site_release(site);
		site->anchor = step_open_anchor(steps, step);
		site->parent = root < 0 ? root : tree_open_parent(root, step->path);
	}
	site->step = step;
	site->temporary = step_temporary(steps, step);
	site->name = path_name(step->path);
	if (site->anchor < 0)
		return site->anchor;
	if (site->parent < 0)
		return site->parent;
	return 0;
}

int step_fail(const struct steps *steps, const struct step *step, int result, const char *verb,
	      struct error *err)
{
	AUTO_FREE char *path = step_full_path(steps, step);

	if (result == -ESTALE)
		return refuse(err, ESTALE, "'%s' changed meanwhile", quote(path));
	return fail(err, -result, "cannot %s '%s'", verb, quote(path));
}

/* 1 if `name` is still `version`, and if that is a directory, an empty one. A rename sets ctime. */
static int holds(int dir, const char *name, const struct version *version)
{
	AUTO(strings) inside = { 0 };
	struct version now;
	int r = dir < 0 ? dir : version_find(dir, name, &now);

	if (r < 0)
		return tree_absent(r) ? !version->mode : r;
	if (now.inode != version->inode || (now.mode ^ version->mode) & S_IFMT)
		return 0;
	if (!S_ISDIR(now.mode))
		return now.size == version->size && now.mtime == version->mtime &&
		       !((now.mode ^ version->mode) & ACCESSPERMS);
	r = tree_list_path(dir, name, &inside);
	if (r < 0)
		return r;
	return !inside.len;
}

/* Exchanges what the two names hold, where either may be nothing. Never overwrites. */
static int exchange(const struct site *site, bool at_name, bool at_temporary)
{
	if (!at_temporary)
		return tree_rename(site->parent, site->name, site->anchor, site->temporary.text,
				   RENAME_NOREPLACE);
	return tree_rename(site->anchor, site->temporary.text, site->parent, site->name,
			   at_name ? RENAME_EXCHANGE : RENAME_NOREPLACE);
}

static int change_mode(const struct site *site, mode_t from, mode_t to)
{
	struct stat st;
	int r = tree_stat(site->parent, site->name, &st);

	if (r < 0)
		return r;
	if ((st.st_mode ^ from) & (S_IFMT | ACCESSPERMS))
		return -ESTALE;
	return tree_chmod(site->parent, site->name,
			  (to & ALLPERMS) | (st.st_mode & (S_ISUID | S_ISGID)));
}

static int exchange_forward(const struct site *site)
{
	const struct step *step = site->step;
	int r;

	if (step->mode_only)
		return change_mode(site, step->old.mode, step->new.mode);
	if (S_ISDIR(step->old.mode)) {
		r = holds(site->parent, site->name, &step->old);
		if (r < 0)
			return r;
		if (r == 0)
			return -ESTALE;
	}
	return exchange(site, step->old.mode, step->new.mode);
}

/* Removals go first, from the leaves up; then the rest, from the root down. */
static const struct step *step_in_turn(const struct steps *steps, size_t turn)
{
	bool removing = turn < steps->len;
	const struct step *step = &steps->at[removing ? steps->len - 1 - turn : turn - steps->len];

	return removing == !step->new.mode ? step : NULL;
}

static int exchange_fail(const struct steps *steps, const struct step *step, int result,
			 const char *session, struct error *err)
{
	AUTO_FREE char *path = step_full_path(steps, step);
	AUTO(buffer) word = { 0 };

	step_fail(steps, step, tree_absent(result) || result == -EEXIST ? -ESTALE : result,
		  "replace", err);
	buffer_add_shell_word(&word, path);
	if (session && (result == -EXDEV || result == -EBUSY))
		return hint(
			err,
			"a commit cannot remove a mount point or a btrfs subvolume; 'session discard %s -- %s' leaves it be",
			session, word.data);
	if (session && result == -EINVAL)
		return hint(
			err,
			"its filesystem cannot exchange two names; 'session diff %s | git apply' needs no such thing",
			session);
	return error_result(err);
}

int steps_exchange(const struct steps *steps, const char *session, struct error *err)
{
	AUTO(site) site = { 0 };

	for (size_t turn = 0; turn < 2 * steps->len; turn++) {
		const struct step *step = step_in_turn(steps, turn);
		int r;

		if (!step)
			continue;
		r = site_move(&site, steps, step);
		if (r >= 0)
			r = exchange_forward(&site);
		if (r < 0)
			return exchange_fail(steps, step, r, session, err);
	}
	return 0;
}

/* Looking before a rename would leave a gap. What the rename displaced is the truth. */
static int verify_step(size_t index, void *context, struct error *err)
{
	const struct steps *steps = context;
	const struct step *step = &steps->at[index];
	AUTO_FD int anchor = -1;
	int r;

	if (!step->old.mode || step->mode_only)
		return 0;
	anchor = step_open_anchor(steps, step);
	r = holds(anchor, step_temporary(steps, step).text, &step->old);
	return r <= 0 ? step_fail(steps, step, r ?: -ESTALE, "check", err) : 0;
}

int steps_verify(const struct steps *steps, struct error *err)
{
	return parallel_for(steps->len, verify_step, (void *)steps, err);
}

static int remove_temporary(int anchor, const char *name)
{
	int r = anchor < 0 ? anchor : tree_unlink(anchor, name, 0);

	if (r == -EISDIR)
		r = tree_unlink(anchor, name, AT_REMOVEDIR);
	return tree_absent(r) ? 0 : r;
}

/* Gives what is under the temporary name a name that the user will notice. */
static int set_aside(const struct steps *steps, const struct site *site, struct strings *kept)
{
	const struct step *step = site->step;
	AUTO_FREE char *name = format("%.200s~%s", site->name, site->temporary.text + 1);
	AUTO_FREE char *anchor = xstrndup(step->path, step->anchor);
	AUTO_FREE char *path = path_join(anchor, name);
	int r = tree_rename(site->anchor, site->temporary.text, site->anchor, name,
			    RENAME_NOREPLACE);

	if (r < 0)
		return r;
	if (kept)
		strings_adopt(kept, path_join(steps->roots.at[step->root].path, path));
	return 0;
}

static int clean_step(size_t index, void *context, struct error *err)
{
	const struct steps *steps = context;
	const struct step *step = &steps->at[index];
	AUTO(site) site = { 0 };
	AUTO_FD int anchor = -1;
	int r;

	if (!step->old.mode || step->mode_only)
		return 0;
	anchor = step_open_anchor(steps, step);
	r = remove_temporary(anchor, step_temporary(steps, step).text);
	/* Someone who was standing in the old directory has put a file there. */
	if (r == -ENOTEMPTY) {
		site_move(&site, steps, step);
		r = set_aside(steps, &site, NULL);
	}
	return r < 0 ? step_fail(steps, step, r, "remove the old version of", err) : 0;
}

int steps_clean(const struct steps *steps, struct error *err)
{
	return parallel_for(steps->len, clean_step, (void *)steps, err);
}

static int exchange_back(const struct site *site)
{
	const struct step *step = site->step;
	struct version spare;
	int r;

	if (step->mode_only) {
		r = change_mode(site, step->new.mode, step->old.mode);
		return r == -ESTALE ? 0 : r;
	}
	r = version_find(site->anchor, site->temporary.text, &spare);
	if (r < 0)
		return r;
	if (step->old.mode ? !spare.mode || spare.inode == step->staged.inode : spare.mode)
		return 0;
	r = holds(site->parent, site->name, &step->staged);
	return r <= 0 ? r : exchange(site, step->new.mode, step->old.mode);
}

/* Only what we staged is ours to delete. */
static int drop_staged(const struct steps *steps, const struct site *site, struct strings *kept)
{
	int r = steps->staged ? holds(site->anchor, site->temporary.text, &site->step->staged) : 1;

	if (r < 0)
		return r;
	if (r == 0)
		return set_aside(steps, site, kept);
	return remove_temporary(site->anchor, site->temporary.text);
}

int steps_revert(const struct steps *steps, struct strings *kept, struct error *err)
{
	AUTO(site) site = { 0 };

	for (size_t turn = 2 * steps->len; turn--;) {
		const struct step *step = step_in_turn(steps, turn);
		int r;

		if (!step)
			continue;
		r = site_move(&site, steps, step);
		if (r >= 0 && steps->staged)
			r = exchange_back(&site);
		if ((r >= 0 || tree_absent(r)) && site.anchor >= 0 && !step->mode_only)
			r = drop_staged(steps, &site, kept);
		if (r < 0 && !tree_absent(r))
			return step_fail(steps, step, r, "restore", err);
	}
	return 0;
}
