#include "session/fs/view.h"

#include "session/fs/owner.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/syscall.h>

enum side {
	OLD,
	NEW,
	SIDES
};
#define BOTH (1U << OLD | 1U << NEW)

/* One layer's part of a directory, and the set of views that it shows in. */
struct slice {
	int root, dir;
	unsigned int sides;
};

/* A directory as two views have it: each sees its slices in this order. */
struct slices {
	LIST_OF(struct slice);
};

static void slices_release(struct slices *slices)
{
	list_each (slice, slices)
		if (slice->dir != slice->root)
			close(slice->dir);
	free(slices->at);
	*slices = (struct slices){ 0 };
}

void view_release(struct view *view)
{
	free(view->at);
	*view = (struct view){ 0 };
}

static void slices_add_roots(struct slices *slices, const int *roots, size_t from, size_t to,
			     unsigned int sides)
{
	for (size_t i = from; i < to; i++)
		*list_push(slices) = (struct slice){ roots[i], roots[i], sides };
}

static bool is_whiteout(const struct stat *st)
{
	return S_ISCHR(st->st_mode) && st->st_rdev == 0;
}

static int is_opaque(int dir)
{
	char value[2];
	int len = as_owner(SYS_fgetxattr, dir, (long)"user.overlay.opaque", (long)value,
			   sizeof(value));

	if (len == -ENODATA || len == -ERANGE || len == -EOPNOTSUPP)
		return 0;
	return len < 0 ? len : len == 1 && value[0] == 'y';
}

/* Adds a slice for a subdirectory. Returns whether it hides those of the layers below. */
static int descend(const struct slice *slice, const char *name, unsigned int sides, bool is_last,
		   struct slices *below)
{
	int dir = tree_open(slice->dir, name, O_RDONLY | O_DIRECTORY);

	if (dir < 0)
		return tree_absent(dir) ? 0 : dir;
	*list_push(below) = (struct slice){ slice->root, dir, sides };
	return is_last ? 0 : is_opaque(dir);
}

/* Overlayfs's lookup, for both views at once: what each has at `name`, and what is below it. */
static int look_up(const struct slices *slices, const char *name, const char *path,
		   struct version found[SIDES], struct slices *below)
{
	unsigned int searching = BOTH;

	found[OLD] = found[NEW] = (struct version){ .path = path };
	list_each (slice, slices) {
		unsigned int sides = slice->sides & searching;
		struct stat st;
		int r = sides ? tree_stat(slice->dir, name, &st) : -ENOENT;

		if (tree_absent(r))
			continue;
		if (r < 0)
			return r;
		for (enum side side = OLD; side < SIDES; side++)
			if ((sides & 1U << side) && !found[side].mode && !is_whiteout(&st))
				found[side] = version_of(slice->root, path, &st);
		r = 1;
		if (S_ISDIR(st.st_mode))
			r = descend(slice, name, sides, slice == &slices->at[slices->len - 1],
				    below);
		if (r < 0)
			return r;
		if (r)
			searching &= ~sides;
	}
	return 0;
}

static int resolve(const struct view *view, const char *path, struct version *version,
		   struct slices *slices)
{
	AUTO_FREE char *components = xstrdup(path);
	struct version found[SIDES] = { [NEW].path = path };

	slices_add_roots(slices, view->at, 0, view->len, 1U << NEW);
	if (!*path && view->len)
		return version_find(view->at[0], path, version);
	for (char *rest = components, *name; (name = strsep(&rest, "/"));) {
		AUTO(slices) above = take(slices);
		int r = look_up(&above, name, path, found, slices);

		*version = found[NEW];
		if (r < 0)
			return r;
	}
	return 0;
}

/* Whiteouts and opaque directories only hide things, so most paths need no lookup by component. */
int view_find(const struct view *view, const char *path, struct version *version)
{
	AUTO(slices) slices = { 0 };

	*version = (struct version){ .path = path };
	list_each (layer, view) {
		int r = version_find(*layer, path, version);

		if (r == 0 && !version->mode)
			continue;
		if (layer == view->at && !S_ISCHR(version->mode))
			return r;
		return resolve(view, path, version, &slices);
	}
	return 0;
}

/* The names in the slices that only one view has. No other name can differ. */
static int unshared_names(const struct slices *slices, struct strings *names)
{
	list_each (slice, slices) {
		int r = 0;

		/* A root is shared with other threads, and its offset with it. */
		if (slice->sides != BOTH)
			r = slice->dir == slice->root ? tree_list_path(slice->root, "", names)
						      : tree_list(slice->dir, names);
		if (r < 0)
			return r;
	}
	strings_sort(names);
	return 0;
}

int view_list(const struct view *view, const char *path, struct strings *names)
{
	AUTO(strings) candidates = { 0 };
	AUTO(slices) slices = { 0 };
	struct version found[SIDES];
	int r = resolve(view, path, &found[NEW], &slices);

	if (r < 0)
		return r;
	r = unshared_names(&slices, &candidates);
	if (r < 0)
		return r;
	for (size_t i = 0; i < candidates.len; i++) {
		AUTO(slices) below = { 0 };

		r = look_up(&slices, candidates.at[i], "", found, &below);
		if (r < 0)
			return r;
		if (found[NEW].mode)
			strings_adopt(names, take(&candidates.at[i]));
	}
	return 0;
}

struct comparison {
	const struct view_visitor *visitor;
	struct buffer path;
	struct error *err;
};

static int compare_directory(struct comparison *comparison, const struct slices *slices, int depth);

static int compare_entry(struct comparison *comparison, const struct slices *slices,
			 const char *name, int depth)
{
	const struct view_visitor *visitor = comparison->visitor;
	const char *path = comparison->path.data;
	AUTO(slices) below = { 0 };
	struct version found[SIDES];
	int r = look_up(slices, name, path, found, &below);

	if (r < 0)
		return fail(comparison->err, -r, "cannot read '%s'", quote(path));
	if (visitor->skip && visitor->skip(path, below.len > 0, visitor->context))
		return 0;
	if (found[OLD].root != found[NEW].root)
		r = visitor->visit(path, &found[OLD], &found[NEW], visitor->context);
	return r || !below.len ? r : compare_directory(comparison, &below, depth + 1);
}

static int compare_directory(struct comparison *comparison, const struct slices *slices, int depth)
{
	AUTO(strings) names = { 0 };
	int r = unshared_names(slices, &names);

	if (r < 0)
		return fail(comparison->err, -r, "cannot list '%s'",
			    quote(buffer_text(&comparison->path)));
	if (depth > TREE_MAX_DEPTH)
		return refuse(comparison->err, ELOOP, "'%.60s...' is more than %d directories deep",
			      quote(comparison->path.data), TREE_MAX_DEPTH);
	for (size_t i = 0; i < names.len; i++) {
		size_t len = path_push(&comparison->path, names.at[i]);

		r = compare_entry(comparison, slices, names.at[i], depth);
		buffer_resize(&comparison->path, len);
		if (r != 0)
			return r;
	}
	return 0;
}

int view_compare(const struct view *old, const struct view *new, const struct view_visitor *visitor,
		 struct error *err)
{
	struct comparison comparison = { .visitor = visitor, .err = err };
	size_t only_old = old->len, only_new = new->len;
	AUTO(slices) roots = { 0 };
	int r;

	while (only_old && only_new && old->at[only_old - 1] == new->at[only_new - 1]) {
		only_old--;
		only_new--;
	}
	slices_add_roots(&roots, old->at, 0, only_old, 1U << OLD);
	slices_add_roots(&roots, new->at, 0, only_new, 1U << NEW);
	slices_add_roots(&roots, new->at, only_new, new->len, BOTH);
	r = compare_directory(&comparison, &roots, 0);
	buffer_release(&comparison.path);
	return r;
}
