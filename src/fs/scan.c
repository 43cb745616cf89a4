#include "fs/scan.h"

#include "session/fs/racy.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/param.h>

/* No setuid, and no setgid for new directories to inherit. */
#define FROZEN_PERMISSIONS (ACCESSPERMS | S_ISVTX)

struct scan {
	struct freeze *freeze;
	bool same_rules;
	uid_t uid;
	gid_t gid;
};

/* A directory to scan. It owns the jobs of its subdirectories. */
struct job {
	char *path;
	struct listing *listing;
	const struct listing *old; /* or NULL */
	bool same_names;	   /* as `old` has, so that it need not be read */
	enum freeze_action action;
	int depth;
	struct job *children;
	uint32_t child_count;
};

static void job_release(struct job *job)
{
	for (uint32_t i = 0; i < job->child_count; i++)
		job_release(&job->children[i]);
	free(job->children);
	free(job->path);
}

void entry_set_status(struct manifest_entry *entry, const struct stat *st)
{
	entry->mode = st->st_mode;
	entry->size = S_ISDIR(st->st_mode) ? 0 : st->st_size;
	entry->mtime = to_nanoseconds(st->st_mtim);
	entry->ctime = to_nanoseconds(st->st_ctim);
	entry->inode = st->st_ino;
}

bool entry_has_status(const struct manifest_entry *entry, const struct stat *st)
{
	return entry->ctime == to_nanoseconds(st->st_ctim) &&
	       entry->mtime == to_nanoseconds(st->st_mtim) && entry->inode == st->st_ino &&
	       entry->mode == st->st_mode && (S_ISDIR(st->st_mode) || entry->size == st->st_size);
}

int entry_stamp(const struct manifest_entry *entry, int fd)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT },
					  from_nanoseconds(entry->mtime) };

	if (fchmod(fd, entry->mode & FROZEN_PERMISSIONS) < 0)
		return or_errno(-1);
	return or_errno(futimens(fd, times));
}

void entry_forget(struct manifest_entry *entry)
{
	entry->flags |= ENTRY_OMITTED;
	entry->inode = entry->frozen_inode = 0;
}

bool entry_awaits_copy(const struct manifest_entry *entry)
{
	return !S_ISDIR(entry->mode) && !entry->frozen_inode && !(entry->flags & ENTRY_OMITTED);
}

bool entry_was_removed(const struct listing *listing, const struct listing *old,
		       const struct manifest_entry *entry)
{
	const struct manifest_entry *now = listing_find(listing, entry_name(old, entry));

	return !(entry->flags & ENTRY_OMITTED) && (!now || now->flags & ENTRY_OMITTED);
}

static enum freeze_action choose_action(const struct scan *scan, const struct job *job,
					const char *name, bool is_dir)
{
	const struct freeze_rules *rules = scan->freeze->rules;
	AUTO_FREE char *path = rules->action ? path_join(job->path, name) : NULL;

	return path ? rules->action(path, is_dir, job->action, rules->context) : FREEZE_COPY;
}

/* Linking changes a ctime, so for a linked file the inode is all that can be compared. */
static bool still_holds(const struct manifest_entry *old, const struct stat *st)
{
	if (old->flags & ENTRY_LINKED)
		return old->inode == st->st_ino && S_ISREG(st->st_mode);
	return !(old->flags & (ENTRY_RACY | ENTRY_THINNED)) && entry_has_status(old, st);
}

static bool still_omitted(const struct scan *scan, const struct job *job, int dir, const char *name)
{
	const struct freeze_rules *rules = scan->freeze->rules;
	AUTO_FREE char *path = path_join(job->path, name);

	return scan->same_rules && rules->expendable &&
	       rules->expendable(path, true, rules->context) &&
	       tree_exceeds(dir, name, rules->copy_limit);
}

static void describe(const struct scan *scan, int dir, const char *name, const struct stat *st,
		     struct manifest_entry *entry)
{
	AUTO_FD int readable = -1;

	if (entry->action == FREEZE_HOLLOW) {
		entry->mode = st->st_mode;
		return;
	}
	entry_set_status(entry, st);
	if (st->st_uid != scan->uid || st->st_gid != scan->gid)
		entry->flags |= ENTRY_FOREIGN;
	if (S_ISREG(st->st_mode) && st->st_blocks < st->st_size / 512) {
		entry->flags |= ENTRY_SPARSE;
		entry->pages = MIN(howmany(st->st_blocks, ENTRY_PAGE_SIZE / 512), UINT32_MAX);
	}
	if (!S_ISDIR(st->st_mode))
		return;
	if (ctime_racy_for(entry->ctime))
		entry->flags |= ENTRY_RACY;
	if (entry->flags & ENTRY_FOREIGN) {
		readable = tree_open(dir, name, O_RDONLY | O_DIRECTORY);
		if (readable == -EACCES || faccessat(readable, ".", X_OK, AT_EACCESS) < 0)
			entry->flags |= ENTRY_OMITTED;
	}
}

/* Fills `entry`, but for its name and child. Returns 0 for what is not frozen at all. */
static int scan_entry(const struct scan *scan, const struct job *job, int dir, const char *name,
		      const struct manifest_entry *old, struct manifest_entry *entry)
{
	enum freeze_action action;
	struct stat st;
	int r;

	if (old && job->same_names && old->flags & ENTRY_LINKED) {
		*entry = *old;
		return 1;
	}
	r = tree_stat(dir, name, &st);
	if (r < 0)
		return tree_absent(r) ? 0 : r;
	if (!S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode) && !S_ISLNK(st.st_mode))
		return 0;
	action = old && job->same_names ? old->action
					: choose_action(scan, job, name, S_ISDIR(st.st_mode));
	if (action == FREEZE_SKIP)
		return 0;
	if (action == FREEZE_HOLLOW && !S_ISDIR(st.st_mode))
		action = FREEZE_COPY;
	if (old && old->action == action && still_holds(old, &st) &&
	    !(S_ISDIR(st.st_mode) && old->flags & ENTRY_OMITTED && old->size &&
	      !still_omitted(scan, job, dir, name))) {
		*entry = *old;
		return 1;
	}
	*entry = (struct manifest_entry){ .action = action };
	describe(scan, dir, name, &st, entry);
	return 1;
}

static bool same_bytes(const void *a, const void *b, size_t len)
{
	return !len || (a && b && memcmp(a, b, len) == 0);
}

static bool same_listing(const struct listing *a, const struct listing *b)
{
	return a->count == b->count && a->names_size == b->names_size &&
	       same_bytes(a->entries, b->entries, a->count * sizeof(*a->entries)) &&
	       same_bytes(a->names, b->names, a->names_size);
}

static int scan_entries(const struct scan *scan, struct job *job, int dir,
			const struct strings *names, struct error *err)
{
	uint32_t count = job->same_names ? job->old->count : names->len;
	struct listing *listing = job->listing;
	struct buffer text = { 0 };
	int r = 0;

	listing->entries = xrealloc(NULL, count, sizeof(*listing->entries));
	listing->owned = true;
	for (uint32_t i = 0; i < count; i++) {
		struct manifest_entry *entry = &listing->entries[listing->count];
		const struct manifest_entry *old = job->same_names
							   ? &job->old->entries[i]
							   : listing_find(job->old, names->at[i]);
		const char *name = job->same_names ? entry_name(job->old, old) : names->at[i];

		r = scan_entry(scan, job, dir, name, old, entry);
		if (r < 0) {
			fail(err, -r, "cannot read '%s' in '%s'", quote(name), quote(job->path));
			break;
		}
		if (r == 0)
			continue;
		entry->name = text.len;
		if (S_ISDIR(entry->mode))
			entry->child = listing->child_count++;
		buffer_add(&text, name, strlen(name) + 1);
		listing->count++;
	}
	listing->names = text.data;
	listing->names_size = text.len;
	if (listing->child_count)
		listing->children = xcalloc(listing->child_count, sizeof(*listing->children));
	return r < 0 ? r : 0;
}

static void borrow_if_unchanged(struct listing *listing, const struct listing *old)
{
	if (!old || !same_listing(listing, old))
		return;
	free(listing->entries);
	free(listing->names);
	listing->entries = old->entries;
	listing->names = old->names;
	listing->owned = false;
}

static bool same_names(const struct scan *scan, const struct manifest_entry *old,
		       const struct manifest_entry *new)
{
	return scan->same_rules && !(old->flags & ENTRY_RACY) && old->action == new->action &&
	       old->inode == new->inode && old->ctime == new->ctime && old->mtime == new->mtime;
}

static void queue_children(struct queue *queue, const struct scan *scan, struct job *job)
{
	const struct listing *listing = job->listing;

	if (listing->child_count)
		job->children = xcalloc(listing->child_count, sizeof(*job->children));
	for (uint32_t i = 0; job->children && i < listing->count; i++) {
		const struct manifest_entry *entry = &listing->entries[i], *old;
		const char *name = entry_name(listing, entry);
		struct job *child = &job->children[job->child_count];

		if (!listing_child(listing, entry) || entry->action == FREEZE_HOLLOW)
			continue;
		old = listing->owned ? listing_find(job->old, name) : entry;
		*child = (struct job){
			.path = path_join(job->path, name),
			.listing = listing_child(listing, entry),
			.old = listing_child(job->old, old),
			.action = entry->action,
			.depth = job->depth + 1,
		};
		child->same_names = child->old && same_names(scan, old, entry);
		job->child_count++;
		queue_add(queue, child);
	}
}

/* Such a listing can be borrowed whole: it has no children, which only one manifest may own. */
static bool has_only_links(const struct listing *listing)
{
	for (uint32_t i = 0; i < listing->count; i++)
		if (!(listing->entries[i].flags & ENTRY_LINKED))
			return false;
	return !listing->child_count;
}

static int scan_directory(struct queue *queue, void *pointer, void *context, struct error *err)
{
	const struct scan *scan = context;
	struct job *job = pointer;
	AUTO(strings) names = { 0 };
	AUTO_FD int dir = -1;
	int r;

	if (job->same_names && has_only_links(job->old)) {
		*job->listing = *job->old;
		return 0;
	}
	dir = tree_open(scan->freeze->source, job->path,
			O_DIRECTORY | (job->same_names ? O_PATH : O_RDONLY));
	r = dir < 0 || job->same_names ? dir : tree_list(dir, &names);
	if (tree_absent(r)) {
		job->listing->owned = true;
		return 0;
	}
	if (r < 0)
		return fail(err, -r, "cannot list '%s'", quote(job->path));
	if (job->depth > TREE_MAX_DEPTH)
		return refuse(err, ELOOP, "'%.60s...' is more than %d directories deep",
			      quote(job->path), TREE_MAX_DEPTH);
	strings_sort(&names);
	r = scan_entries(scan, job, dir, &names, err);
	if (r < 0)
		return r;
	borrow_if_unchanged(job->listing, job->old);
	queue_children(queue, scan, job);
	return 0;
}

int scan_source(struct freeze *freeze, struct error *err)
{
	const struct manifest_header *old = &freeze->old->header;
	struct manifest_header *new = &freeze->new.header;
	struct scan scan = { freeze, old->rules == freeze->rules->fingerprint, geteuid(),
			     getegid() };
	AUTO(job)
	root = { .path = xstrdup(""), .listing = &freeze->new.root, .old = &freeze->old->root };
	struct stat st;

	if (fstat(freeze->source, &st) < 0)
		return fail(err, errno, "cannot read it");
	new->rules = freeze->rules->fingerprint;
	entry_set_status(&new->root, &st);
	new->root.flags = ctime_racy_for(new->root.ctime) ? ENTRY_RACY : 0;
	root.same_names = same_names(&scan, &old->root, &new->root);
	return queue_run(JOBS_BRIEF, &root, scan_directory, &scan, err);
}
