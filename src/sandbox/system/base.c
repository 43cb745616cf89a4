/* The system bases in the store. Each is named by a hash of what it was made from. */
#include "sandbox/system/parts.h"

#include "session/config/debian.h"
#include "session/sandbox/sudo.h"
#include "session/util/digest.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <sys/file.h>

#define UNFINISHED "new"
#define NAME_BYTES 16

/* What changes when software is installed, with or without dpkg, and how deep to look for that. */
static const struct {
	const char *path;
	int depth;
} watched[] = {
	{ DPKG_STATUS, 0 },
	{ "/etc/apt", 2 },
	{ "/usr/local", 3 },
	{ "/opt", 1 },
	{ "/usr/lib/node_modules", 1 },
};

static void hash_text(struct sha256_ctx *hash, const char *text)
{
	sha256_update(hash, strlen(text) + 1, (const uint8_t *)text);
}

static void hash_times(struct sha256_ctx *hash, int parent, const char *name, int depth)
{
	AUTO(strings) names = { 0 };
	AUTO_FD int dir = -1;
	struct stat st;

	if (fstatat(parent, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return;
	hash_text(hash, name);
	sha256_update(hash, sizeof(st.st_ctim), (const uint8_t *)&st.st_ctim);
	if (!depth || !S_ISDIR(st.st_mode))
		return;
	dir = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	tree_list(dir, &names);
	strings_sort(&names);
	list_each (below, &names)
		hash_times(hash, dir, *below, depth - 1);
}

/* The boot counts too: a base is never synced, so a power cut may have torn an earlier one. */
static char *base_name(const struct system_layout *layout)
{
	char *name = xcalloc(BASE16_ENCODE_LENGTH(NAME_BYTES) + 1, 1);
	uint8_t digest[SHA256_DIGEST_SIZE];
	struct sha256_ctx hash;

	sha256_init(&hash);
	hash_text(&hash, SESSION_VERSION);
	hash_text(&hash, write_epoch_begin().boot.text);
	list_each (path, &layout->over_host)
		hash_text(&hash, *path);
	list_each (path, &layout->split)
		hash_times(&hash, AT_FDCWD, *path, 1);
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		hash_times(&hash, AT_FDCWD, watched[i].path, watched[i].depth);
	list_each (mount, &layout->settings)
		if (mount->kind == MOUNT_READ_ONLY)
			hash_times(&hash, AT_FDCWD, mount->source,
				   path_within(mount->source, "/etc") ? 2 : 0);
	digest_finish(&nettle_sha256, &hash, digest);
	base16_encode_update(name, NAME_BYTES, digest);
	return name;
}

/*
 * Gives a base the name UNFINISHED, unless it is in use or was opened since that time. So a kill
 * while it is deleted leaves no half of one behind.
 */
static bool retire(int bases, const char *name, int64_t idle_since)
{
	AUTO_FD int dir = tree_open(bases, name, O_RDONLY | O_DIRECTORY);
	struct stat st;

	return fstat(dir, &st) == 0 && st.st_mtime < idle_since &&
	       lock_fd(dir, LOCK_EX | LOCK_NB) == 0 &&
	       tree_rename(bases, name, bases, UNFINISHED, 0) == 0;
}

/* Deleting a base can take longer than building one, so that is left to maintenance. */
static void dispose_of_unused(const struct project *project, int bases)
{
	AUTO(strings) names = { 0 };

	tree_remove(bases, UNFINISHED);
	tree_list_path(bases, "", &names);
	list_each (name, &names)
		if (retire(bases, *name, INT64_MAX) &&
		    project_dispose(project, bases, UNFINISHED) < 0)
			tree_remove(bases, UNFINISHED);
}

static int remove_unfinished(int bases, uint64_t *freed)
{
	if (freed)
		tree_usage(bases, UNFINISHED, freed);
	return tree_remove(bases, UNFINISHED);
}

int system_bases_remove_idle(const struct store *store, int64_t idle_since, uint64_t *freed,
			     struct error *err)
{
	AUTO_FD int bases =
		or_errno(openat(store->dir, STORE_SYSTEMS, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	AUTO(strings) names = { 0 };
	int r = bases < 0 ? bases : lock_fd(bases, LOCK_EX);

	if (r == -ENOENT)
		return 0;
	if (r == 0)
		r = remove_unfinished(bases, freed);
	if (r == 0)
		r = tree_list_path(bases, "", &names);
	list_each (name, &names)
		if (r >= 0 && retire(bases, *name, idle_since))
			r = remove_unfinished(bases, freed);
	return r < 0 ? fail(err, -r, "cannot clean '%s/" STORE_SYSTEMS "'", quote(store->path)) : 0;
}

static int build(int bases, const char *name, const struct system_layout *layout, struct error *err)
{
	AUTO_FD int base = open_or_make_dir(bases, UNFINISHED);
	int r;

	if (base < 0)
		return fail(err, -base, "cannot write to the store");
	r = base_add_directories(base, layout, err);
	if (r < 0)
		return r;
	r = base_add_settings(base, layout, err);
	if (r < 0)
		return r;
	r = sudo_add_links(base);
	if (r == 0)
		r = tree_rename(bases, UNFINISHED, bases, name, 0);
	return r < 0 ? fail(err, -r, "cannot write to the store") : 0;
}

int system_base_open(struct system_base *base, const struct project *project, struct error *err)
{
	const struct store *store = project->store;
	AUTO_FD int bases = open_or_make_dir(store->dir, STORE_SYSTEMS);
	AUTO(system_layout) layout = { 0 };
	AUTO_FREE char *name = NULL;
	int r = bases < 0 ? bases : lock_fd(bases, LOCK_EX);

	if (r < 0)
		return fail(err, -r, "cannot write to the store");
	r = system_layout_load(&layout, store, err);
	if (r < 0)
		return r;
	name = base_name(&layout);
	if (faccessat(bases, name, F_OK, 0) < 0) {
		dispose_of_unused(project, bases);
		r = build(bases, name, &layout, err);
		if (r < 0)
			return r;
	}
	base->dir = tree_open(bases, name, O_RDONLY | O_DIRECTORY);
	r = base->dir < 0 ? base->dir : lock_fd(base->dir, LOCK_SH);
	if (r < 0)
		return fail(err, -r, "cannot open the system base");
	futimens(base->dir, NULL);
	base->path = format("%s/" STORE_SYSTEMS "/%s", store->path, name);
	return 0;
}

void system_base_release(struct system_base *base)
{
	free(take(&base->path));
	close_fd(&base->dir);
}
