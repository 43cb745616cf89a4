#include "fs/freeze-file.h"

#include "fs/scan.h"
#include "session/fs/content.h"
#include "session/fs/racy.h"
#include "session/fs/version.h"
#include "session/util/text.h"
#include "session/util/units.h"

/* What changes under this many copies in a row is left out. */
#define COPY_ATTEMPTS 3
/* Longer than the kernel leaves a page dirty, even to spare a laptop's disk. */
#define DIRTY_SECONDS 900
/* A writer that has paused for less may only be waiting for a processor, half way through. */
#define PAUSE_NANOSECONDS (NANOSECONDS / 30)

#define SQLITE_MAGIC "SQLite format 3"
#define SQLITE_MIN_PAGE 512

/* A read lease is how the kernel tells. */
static bool has_recent_writer(int fd, const struct stat *st)
{
	if (time(NULL) - st->st_ctime > DIRTY_SECONDS)
		return false;
	if (lease_fd(fd, F_RDLCK) < 0)
		return errno == EAGAIN;
	fcntl(fd, F_SETLEASE, F_UNLCK);
	return false;
}

/* Afterwards, no write can go on without changing the file's times. */
static void outwait_writer(int fd, int64_t ctime)
{
	ctime_outwait_for(ctime, PAUSE_NANOSECONDS);
	/* A write sets the times as it begins. This seek waits for the lock that it holds. */
	lseek(fd, 0, SEEK_DATA);
	/* A write through a mapping sets them only if the page was clean. */
	fdatasync(fd);
}

static int check_status(int fd, const struct manifest_entry *entry)
{
	struct stat st;

	if (fstat(fd, &st) < 0)
		return or_errno(-1);
	return entry_has_status(entry, &st) ? 0 : -ESTALE;
}

static bool is_database(int fd, const struct stat *st)
{
	char magic[sizeof(SQLITE_MAGIC)];

	return st->st_size && st->st_size % SQLITE_MIN_PAGE == 0 &&
	       pread(fd, magic, sizeof(magic), 0) == sizeof(magic) &&
	       memcmp(magic, SQLITE_MAGIC, sizeof(magic)) == 0;
}

/* -ESTALE if the original did not hold still. */
static int copy_once(int from, const struct stat *st, int to, struct manifest_entry *entry)
{
	bool has_writer;
	int r;

	entry_set_status(entry, st);
	ctime_outwait(entry->ctime);
	has_writer = has_recent_writer(from, st);
	if (has_writer) {
		outwait_writer(from, entry->ctime);
		r = check_status(from, entry);
		if (r < 0)
			return r;
	}
	r = content_copy(from, st, to);
	if (r < 0)
		return r;
	/* On a tmpfs no page is ever clean, so only reading twice shows a write to a mapping. */
	if (has_writer && content_equal(from, to, st->st_size) == 0)
		return -ESTALE;
	if (is_database(from, st))
		entry->flags |= ENTRY_DATABASE;
	return check_status(from, entry);
}

static int copy_file(int from_dir, int to_dir, const char *name, struct manifest_entry *entry,
		     struct stat *frozen)
{
	struct stat st;
	AUTO_FD int from = tree_open_regular(from_dir, name, &st);
	AUTO_FD int to = -1;
	int r;

	if (from < 0)
		return from;
	to = tree_open(to_dir, name, O_RDWR | O_CREAT | O_EXCL);
	if (to < 0)
		return to;
	r = copy_once(from, &st, to, entry);
	if (r == -ESTALE)
		tree_unlink(to_dir, name, 0);
	if (r < 0)
		return r;
	r = entry_stamp(entry, to);
	return r < 0 ? r : or_errno(fstat(to, frozen));
}

static int copy_symlink(int from_dir, int to_dir, const char *name, struct manifest_entry *entry,
			struct stat *frozen)
{
	const struct version link = { .mode = entry->mode, .root = from_dir, .path = name };
	int r;

	ctime_outwait(entry->ctime);
	r = version_copy(&link, to_dir, name);
	if (r < 0)
		return r;
	r = tree_set_mtime(to_dir, name, entry->mtime);
	return r < 0 ? r : tree_stat(to_dir, name, frozen);
}

static bool link_file(int from_dir, int to_dir, const char *name, struct manifest_entry *entry,
		      struct stat *frozen)
{
	if (tree_link(from_dir, name, to_dir, name) < 0 || tree_stat(to_dir, name, frozen) < 0)
		return false;
	entry_set_status(entry, frozen);
	entry->flags |= ENTRY_LINKED;
	return true;
}

static int freeze_once(const struct freeze *freeze, int from, int to, const char *name,
		       struct manifest_entry *entry, struct stat *frozen)
{
	if (from < 0)
		return from;
	if (S_ISLNK(entry->mode))
		return copy_symlink(from, to, name, entry, frozen);
	if (freeze_links(freeze, entry) && link_file(from, to, name, entry, frozen))
		return 0;
	return copy_file(from, to, name, entry, frozen);
}

static void omit_busy(struct manifest_entry *entry)
{
	entry->flags |= ENTRY_OMITTED | ENTRY_BUSY | ENTRY_RACY;
	entry->frozen_inode = 0;
}

int freeze_file(const struct freeze *freeze, int from, int to, const char *name,
		struct manifest_entry *entry)
{
	struct stat frozen = { 0 };
	int r = -ESTALE;

	for (int attempt = 0; r == -ESTALE && attempt < COPY_ATTEMPTS; attempt++)
		r = freeze_once(freeze, from, to, name, entry, &frozen);
	entry->frozen_inode = frozen.st_ino;
	entry->frozen_ctime = to_nanoseconds(frozen.st_ctim);
	if (tree_absent(r) || r == -EINVAL) /* It went away, or became something else. */
		entry_forget(entry);
	else if (r == -EACCES)
		entry->flags |= ENTRY_OMITTED;
	else if (r == -ESTALE)
		omit_busy(entry);
	else
		return r;
	return 0;
}

/* The files of a database, in the order in which they are checked. */
enum part {
	JOURNAL,
	LOG,
	MAIN,
	LOG_INDEX, /* which SQLite makes again, so that it need not match the rest */
	PARTS
};

static const char *const suffixes[PARTS] = { "-journal", "-wal", "", "-shm" };

struct database {
	char *names[PARTS];
	struct manifest_entry *entries[PARTS]; /* NULL for a file that the scan did not find */
};

static void database_release(struct database *database)
{
	for (enum part part = 0; part < PARTS; part++)
		free(database->names[part]);
}

static struct manifest_entry *find_file(struct listing *listing, const char *name)
{
	const struct manifest_entry *found = listing_find(listing, name);

	return found && S_ISREG(found->mode) ? &listing->entries[found - listing->entries] : NULL;
}

/* Whether the base has the file as it is now, or rightly lacks it. */
static bool is_current(int from, const char *name, const struct manifest_entry *entry)
{
	struct stat st;

	if (tree_stat(from, name, &st) < 0 || !S_ISREG(st.st_mode))
		return !entry || entry->flags & ENTRY_OMITTED;
	return entry && !(entry->flags & ENTRY_OMITTED) && entry_has_status(entry, &st);
}

/* If each file is still as it was copied, then there was a moment when all of them were. */
static bool is_consistent(const struct database *database, int from)
{
	for (enum part part = 0; part <= MAIN; part++)
		if (!is_current(from, database->names[part], database->entries[part]))
			return false;
	return true;
}

static int copy_changed_parts(const struct freeze *freeze, const struct database *database,
			      int from, int to)
{
	for (enum part part = 0; part <= MAIN; part++) {
		struct manifest_entry *entry = database->entries[part];
		int r;

		if (!entry || is_current(from, database->names[part], entry))
			continue;
		entry->flags &= ~(ENTRY_OMITTED | ENTRY_BUSY);
		r = tree_remove(to, database->names[part]);
		if (r < 0)
			return r;
		r = freeze_file(freeze, from, to, database->names[part], entry);
		if (r < 0)
			return r;
	}
	return 0;
}

/* Only the main file is named to the user. */
static int omit_database(const struct database *database, int to)
{
	for (enum part part = 0; part < PARTS; part++) {
		struct manifest_entry *entry = database->entries[part];
		int r;

		if (!entry)
			continue;
		r = tree_remove(to, database->names[part]);
		if (r < 0)
			return r;
		if (part == MAIN)
			omit_busy(entry);
		else
			entry_forget(entry);
	}
	return 0;
}

static int freeze_database(const struct freeze *freeze, int from, int to, struct listing *listing,
			   const struct manifest_entry *main)
{
	AUTO(database) database = { 0 };

	for (enum part part = 0; part < PARTS; part++) {
		database.names[part] = format("%s%s", entry_name(listing, main), suffixes[part]);
		database.entries[part] = find_file(listing, database.names[part]);
	}
	for (int attempt = 1; !is_consistent(&database, from); attempt++) {
		const struct timespec pause = from_nanoseconds(PAUSE_NANOSECONDS);
		int r;

		if (attempt == COPY_ATTEMPTS || main->flags & ENTRY_BUSY)
			return omit_database(&database, to);
		nanosleep(&pause, NULL);
		r = copy_changed_parts(freeze, &database, from, to);
		if (r < 0)
			return r;
	}
	return 0;
}

/* An encrypted database has no magic, and is known only by the file beside it. */
static void mark_main_file(struct listing *listing, const char *name, const char *suffix)
{
	AUTO_FREE char *stem = xstrndup(name, strlen(name) - strlen(suffix));
	struct manifest_entry *main = find_file(listing, stem);

	if (main)
		main->flags |= ENTRY_DATABASE;
}

int freeze_databases(const struct freeze *freeze, int from, int to, struct listing *listing)
{
	if (!listing->owned)
		return 0;
	for (uint32_t i = 0; i < listing->count; i++) {
		const char *name = entry_name(listing, &listing->entries[i]);

		for (enum part part = 0; part < MAIN; part++)
			if (has_suffix(name, suffixes[part]))
				mark_main_file(listing, name, suffixes[part]);
	}
	for (uint32_t i = 0; i < listing->count; i++) {
		const struct manifest_entry *entry = &listing->entries[i];
		int r = 0;

		if (entry->flags & ENTRY_DATABASE &&
		    (entry->frozen_inode || entry->flags & ENTRY_BUSY))
			r = freeze_database(freeze, from, to, listing, entry);
		if (r < 0)
			return r;
	}
	return 0;
}
