#include "session/diff/changes.h"

#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define SET_ID (S_ISUID | S_ISGID)

struct collector {
	struct changes *changes;
	size_t name_bytes;
	struct error *err;
};

struct change change_make(const char *path, const struct version *old, const struct version *new)
{
	return (struct change){ .path = xstrdup(path), .old = *old, .new = *new };
}

struct change *changes_add(struct changes *changes, const char *path, const struct version *old,
			   const struct version *new)
{
	struct change change = change_make(path, old, new);

	change.old.path = change.new.path = change.path;
	*list_push(changes) = change;
	return &changes->at[changes->len - 1];
}

static int too_many(struct error *err)
{
	return refuse(err, E2BIG, "there are more than %d changes, or %d MB of paths", CHANGES_MAX,
		      CHANGES_MAX_NAMES >> 20);
}

static int collect(const char *path, const struct version *old, const struct version *new,
		   void *context)
{
	struct collector *collector = context;
	struct change *change;

	if (S_ISDIR(old->mode) && (old->mode & ~SET_ID) == (new->mode & ~SET_ID))
		return 0;
	collector->name_bytes += strlen(path);
	if (collector->changes->len == CHANGES_MAX || collector->name_bytes > CHANGES_MAX_NAMES)
		return too_many(collector->err);
	change = changes_add(collector->changes, path, old, new);
	change->stripped = SET_ID & new->mode & ~old->mode;
	change->old.mode &= ~SET_ID;
	change->new.mode &= ~SET_ID;
	return 0;
}

/* Overlayfs copies a file up when it is only opened for writing, or touched. */
static int compare_content(size_t index, void *context, struct error *err)
{
	struct change *change = &((struct changes *)context)->at[index];
	int r = version_same_content(&change->old, &change->new);

	/* A running agent may have removed it since. */
	if (r < 0 && !tree_absent(r))
		return fail(err, -r, "cannot read '%s'", quote(change->path));
	change->same_content = r > 0;
	return 0;
}

static bool is_real(struct change *change, UNUSED void *context)
{
	return !change->same_content || change->old.mode != change->new.mode || change->stripped;
}

int changes_between(struct changes *changes, const struct view *old, const struct view *new,
		    struct error *err)
{
	struct collector collector = { .changes = changes, .err = err };
	const struct view_visitor visitor = { .visit = collect, .context = &collector };
	int r = view_compare(old, new, &visitor, err);

	if (r < 0)
		return r;
	r = parallel_for(changes->len, compare_content, changes, err);
	if (r < 0)
		return r;
	changes_filter(changes, is_real, NULL);
	return 0;
}

static void change_release(struct change *change)
{
	free(change->path);
	free(change->resolution);
	free(change->amended);
}

void changes_filter(struct changes *changes, bool (*keep)(struct change *change, void *context),
		    void *context)
{
	size_t kept = 0;

	list_each (change, changes) {
		if (keep(change, context))
			changes->at[kept++] = *change;
		else
			change_release(change);
	}
	changes->len = kept;
}

void changes_release(struct changes *changes)
{
	list_each (change, changes)
		change_release(change);
	free(changes->at);
	*changes = (struct changes){ 0 };
}

int change_compare(const void *a, const void *b)
{
	return path_compare(((const struct change *)a)->path, ((const struct change *)b)->path);
}

struct change *changes_find(const struct changes *changes, const char *path)
{
	const struct change key = { .path = (char *)path };

	return list_search(changes, &key, change_compare);
}

size_t changes_below(const struct changes *changes, const struct change *change)
{
	size_t low = 0, high = changes->at + changes->len - change - 1;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (path_within(change[1 + middle].path, change->path))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void changes_reverse(struct changes *changes)
{
	list_each (change, changes)
		swap(&change->old, &change->new);
}

char change_letter(const struct change *change)
{
	if (change->renamed)
		return 'R';
	if (!change->old.mode)
		return 'A';
	if (!change->new.mode)
		return 'D';
	return (change->old.mode ^ change->new.mode) & S_IFMT ? 'T' : 'M';
}

bool change_is_implied(const struct changes *changes, const struct change *change)
{
	if (change->renamed)
		return !change->new.mode;
	if (change->old.mode && change->new.mode)
		return false;
	return S_ISDIR(change->old.mode | change->new.mode) &&
	       change + 1 < changes->at + changes->len && path_within(change[1].path, change->path);
}
