/* Deciding what a freeze must write. scan.c finds out what is there, and populate.c writes. */
#include "session/fs/freeze.h"

#include "fs/scan.h"
#include "session/util/text.h"

#include <linux/fs.h>
#include <sys/ioctl.h>

/* About what an inode and its directory entry take. */
#define ENTRY_COST 512

void omissions_release(struct omissions *omissions)
{
	list_each (omission, omissions)
		free(omission->path);
	free(omissions->at);
	free(omissions->root);
	*omissions = (struct omissions){ 0 };
}

void freeze_release(struct freeze *freeze)
{
	manifest_release(&freeze->new);
}

bool freeze_links(const struct freeze *freeze, const struct manifest_entry *entry)
{
	return freeze->links && S_ISREG(entry->mode) && !(entry->flags & ENTRY_FOREIGN) &&
	       entry->action == FREEZE_LINK;
}

uint64_t freeze_cost(const struct freeze *freeze, const struct manifest_entry *entry)
{
	if (freeze->reflinks || freeze_links(freeze, entry) || S_ISDIR(entry->mode))
		return ENTRY_COST;
	if (entry->flags & ENTRY_SPARSE)
		return ENTRY_COST + (uint64_t)entry->pages * ENTRY_PAGE_SIZE;
	return ENTRY_COST + entry->size;
}

/* Leaves in `path` some file with content that the new layer needs. */
static bool find_sample(const struct listing *listing, struct buffer *path)
{
	for (uint32_t i = 0; i < listing->count; i++) {
		const struct manifest_entry *entry = &listing->entries[i];
		const struct listing *child = listing_child(listing, entry);
		size_t len;

		if (!child && !(S_ISREG(entry->mode) && entry->size && entry_awaits_copy(entry)))
			continue;
		len = path_push(path, entry_name(listing, entry));
		if (!child || find_sample(child, path))
			return true;
		buffer_resize(path, len);
	}
	return false;
}

static bool same_mount(int a, int b)
{
	struct statx of_a, of_b;

	return statx(a, "", AT_EMPTY_PATH, STATX_MNT_ID, &of_a) == 0 &&
	       statx(b, "", AT_EMPTY_PATH, STATX_MNT_ID, &of_b) == 0 &&
	       of_a.stx_mnt_id == of_b.stx_mnt_id;
}

static void probe_sharing(struct freeze *freeze)
{
	AUTO(buffer) path = { 0 };
	AUTO_FD int from = -1;
	AUTO_FD int to = -1;

	freeze->links = same_mount(freeze->source, freeze->scratch);
	if (!find_sample(&freeze->new.root, &path))
		return;
	from = tree_open_file(freeze->source, path.data);
	to = openat(freeze->scratch, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	freeze->reflinks = from >= 0 && to >= 0 && ioctl(to, FICLONE, from) == 0;
}

/* The bytes that count against the copy limit, at and below an entry. */
static uint64_t limited_cost(const struct freeze *freeze, const struct listing *listing,
			     const struct manifest_entry *entry)
{
	const struct listing *child = listing_child(listing, entry);
	uint64_t total = 0;

	if (entry->action == FREEZE_PACKAGES || entry->flags & ENTRY_OMITTED)
		return 0;
	if (!child)
		return freeze_cost(freeze, entry) - ENTRY_COST;
	for (uint32_t i = 0; i < child->count; i++)
		total += limited_cost(freeze, child, &child->entries[i]);
	return total;
}

static bool is_expendable(const struct freeze *freeze, struct buffer *dir, const char *name,
			  bool is_dir)
{
	size_t len = path_push(dir, name);
	bool expendable = freeze->rules->expendable(dir->data, is_dir, freeze->rules->context);

	buffer_resize(dir, len);
	return expendable;
}

/* Adds up the cost of the expendable entries at any depth, and omits them if `omit` is set. */
static uint64_t thin_out(const struct freeze *freeze, struct listing *listing, struct buffer *path,
			 bool omit)
{
	uint64_t total = 0;

	if (omit)
		listing_own(listing);
	for (uint32_t i = 0; i < listing->count; i++) {
		struct manifest_entry *entry = &listing->entries[i];
		struct listing *child = listing_child(listing, entry);
		const char *name = entry_name(listing, entry);

		if (entry->action == FREEZE_PACKAGES)
			continue;
		if (is_expendable(freeze, path, name, S_ISDIR(entry->mode))) {
			total += limited_cost(freeze, listing, entry);
			if (omit && child)
				listing_release(child);
			if (omit)
				entry_forget(entry);
		} else if (child) {
			size_t len = path_push(path, name);

			total += thin_out(freeze, child, path, omit);
			buffer_resize(path, len);
		}
	}
	return total;
}

static void set_omitted(struct listing *listing, uint32_t index, enum entry_flags how,
			uint64_t size)
{
	listing_own(listing);
	listing->entries[index].flags |= how;
	listing->entries[index].size = (int64_t)size;
}

static void omit_large(const struct freeze *freeze, struct listing *listing, struct buffer *path)
{
	uint64_t limit = freeze->rules->copy_limit;

	for (uint32_t i = 0; i < listing->count; i++) {
		struct listing *child = listing_child(listing, &listing->entries[i]);
		uint64_t cost = child ? limited_cost(freeze, listing, &listing->entries[i]) : 0;
		size_t len;

		if (cost <= limit)
			continue;
		if (is_expendable(freeze, path, entry_name(listing, &listing->entries[i]), true)) {
			listing_release(child);
			set_omitted(listing, i, ENTRY_OMITTED, cost);
			continue;
		}
		/* A tracked ".gitkeep" keeps a directory from being ignored, but not its contents.
		 */
		len = path_push(path, entry_name(listing, &listing->entries[i]));
		if (is_expendable(freeze, path, "*", false) &&
		    thin_out(freeze, child, path, false) > limit)
			set_omitted(listing, i, ENTRY_THINNED, thin_out(freeze, child, path, true));
		else
			omit_large(freeze, child, path);
		buffer_resize(path, len);
	}
}

static void defer_recent(struct listing *listing, int64_t until)
{
	for (uint32_t i = 0; listing->owned && i < listing->count; i++)
		if (entry_awaits_copy(&listing->entries[i]) && listing->entries[i].ctime > until)
			entry_forget(&listing->entries[i]);
	for (uint32_t i = 0; i < listing->child_count; i++)
		defer_recent(&listing->children[i], until);
}

static bool any_changed(const struct listing *listing)
{
	for (uint32_t i = 0; !listing->owned && i < listing->child_count; i++)
		if (any_changed(&listing->children[i]))
			return true;
	return listing->owned;
}

static bool lost_entries(const struct listing *listing, const struct listing *old)
{
	for (uint32_t i = 0; old && i < old->count; i++)
		if (entry_was_removed(listing, old, &old->entries[i]))
			return true;
	return false;
}

/* Marks the directories that the new layer needs, and adds up what they cost. */
static bool mark_stale(struct freeze *freeze, struct listing *listing, const struct listing *old)
{
	bool shared = old && listing->entries == old->entries;

	listing->stale = !old || (!shared && lost_entries(listing, old));
	for (uint32_t i = 0; i < listing->count; i++) {
		const struct manifest_entry *entry = &listing->entries[i], *before;
		struct listing *child = listing_child(listing, entry);

		if (child) {
			before = shared ? entry : listing_find(old, entry_name(listing, entry));
			if (!mark_stale(freeze, child, listing_child(old, before)))
				child->stale = before->mode != entry->mode;
		}
		if (child ? child->stale : entry_awaits_copy(entry)) {
			listing->stale = true;
			freeze->new.header.weight += freeze_cost(freeze, entry);
		}
	}
	return listing->stale;
}

static uint64_t weight_above(const struct freeze *freeze, const struct listing *listing,
			     const struct listing *base)
{
	uint64_t total = 0;

	for (uint32_t i = 0; i < listing->count; i++) {
		const struct manifest_entry *entry = &listing->entries[i];
		const struct manifest_entry *below = listing_find(base, entry_name(listing, entry));
		const struct listing *child = listing_child(listing, entry);

		if (child)
			total += weight_above(freeze, child, listing_child(base, below));
		else if (entry->frozen_inode &&
			 (!below || below->frozen_inode != entry->frozen_inode))
			total += freeze_cost(freeze, entry);
	}
	return total;
}

uint64_t freeze_weight_above(const struct freeze *freeze, const struct manifest *base)
{
	return weight_above(freeze, &freeze->new.root, &base->root);
}

int freeze_scan(struct freeze *freeze, struct error *err)
{
	const struct manifest_header *old = &freeze->old->header;
	struct manifest *new = &freeze->new;
	AUTO(buffer) path = { 0 };
	int r = scan_source(freeze, err);

	if (r < 0)
		return r;
	freeze->needs_layer = old->root.mode != new->header.root.mode;
	freeze->needs_manifest = any_changed(&new->root) || old->rules != new->header.rules ||
				 memcmp(&old->root, &new->header.root, sizeof(old->root)) != 0;
	if (!freeze->needs_manifest)
		return 0;
	probe_sharing(freeze);
	if (freeze->rules->expendable)
		omit_large(freeze, &new->root, &path);
	if (freeze->until)
		defer_recent(&new->root, freeze->until);
	if (mark_stale(freeze, &new->root, &freeze->old->root))
		freeze->needs_layer = true;
	if (!freeze->needs_layer)
		new->header.weight = old->weight;
	return 0;
}

static enum omission_cause omission_cause(const struct manifest_entry *entry)
{
	if (entry->flags & ENTRY_THINNED)
		return OMITTED_IGNORED;
	if (entry->flags & ENTRY_BUSY)
		return OMITTED_BUSY;
	return S_ISDIR(entry->mode) && entry->size ? OMITTED_LARGE : OMITTED_UNREADABLE;
}

static void collect_omissions(const struct listing *listing, struct buffer *path,
			      struct omissions *omissions)
{
	for (uint32_t i = 0; i < listing->count; i++) {
		const struct manifest_entry *entry = &listing->entries[i];
		const struct listing *child = listing_child(listing, entry);
		bool is_named = entry->flags & (ENTRY_OMITTED | ENTRY_THINNED) && entry->inode;
		size_t len;

		if (!child && !is_named)
			continue;
		len = path_push(path, entry_name(listing, entry));
		if (is_named)
			*list_push(omissions) = (struct omission){
				.path = xstrdup(path->data),
				.cause = omission_cause(entry),
				.size = entry->size,
			};
		if (child)
			collect_omissions(child, path, omissions);
		buffer_resize(path, len);
	}
}

void manifest_omissions(const struct manifest *manifest, struct omissions *omissions)
{
	AUTO(buffer) path = { 0 };

	collect_omissions(&manifest->root, &path, omissions);
}
