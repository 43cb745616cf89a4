#include "session/git/import.h"

#include "session/git/revisions.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* In the common directory. Freezing passes over a name with this ending. */
#define INCOMING "session-object.lock"

int quarantine_pack(const struct git *git, int pack, struct error *err)
{
	if (lseek(pack, 0, SEEK_SET) < 0)
		return fail(err, errno, "cannot read a pack");
	return git_run(git, GIT_IO(.in = pack), err, "index-pack", "--stdin", "--fsck-objects");
}

void import_clean(const char *common_dir)
{
	AUTO_FREE char *path = path_join(common_dir, INCOMING);

	unlink(path);
}

/* The copy is what gets checked, since a running agent can change the original. */
static int check_copy(int common_dir, const struct oid *expected)
{
	AUTO_FD int copy = tree_open_file(common_dir, INCOMING);
	struct oid found;
	int r;

	if (copy < 0)
		return copy;
	r = hash_file(copy, &found);
	if (r < 0)
		return r;
	return oid_equal(&found, expected) ? 0 : -EBADMSG;
}

static int copy_checked(const struct version *file, int common_dir, const struct oid *expected)
{
	AUTO_FD int copy = -1;
	int r = tree_remove(common_dir, INCOMING);

	if (r < 0)
		return r;
	copy = version_create_file(file, common_dir, INCOMING);
	if (copy < 0)
		return copy;
	if (fchmod(copy, 0444) < 0 || fsync(copy) < 0)
		return or_errno(-1);
	return expected ? check_copy(common_dir, expected) : 0;
}

static int install(const struct version *file, int common_dir, const char *dir_path,
		   const struct oid *expected)
{
	AUTO_FD int dir = open_or_make_dir(common_dir, dir_path);
	int r;

	if (dir < 0)
		return dir;
	r = copy_checked(file, common_dir, expected);
	if (r >= 0)
		r = tree_rename(common_dir, INCOMING, dir, path_name(file->path), 0);
	if (r < 0) {
		tree_remove(common_dir, INCOMING);
		return r;
	}
	return or_errno(fsync(dir));
}

static int install_pack(int scratch, const struct oid *name, int common_dir)
{
	/* Git finds a pack by its index, which therefore comes last. */
	static const char *const endings[] = { "pack", "idx" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		AUTO_FREE char *path = format("pack-%s.%s", name->hex, endings[i]);
		struct version file;
		int r = version_find(scratch, path, &file);

		if (r < 0)
			return r;
		r = install(&file, common_dir, "objects/pack", NULL);
		if (r < 0)
			return r;
	}
	return 0;
}

int import_range(const struct git *git, const struct buffer *range, const char *scratch,
		 int common_dir, struct error *err)
{
	AUTO_FD int dir = or_errno(open(scratch, O_PATH | O_DIRECTORY | O_CLOEXEC));
	AUTO_FREE char *stem = path_join(scratch, "pack");
	struct oid name;
	int r;

	if (range_is_empty(range))
		return 0;
	r = git_id(git, GIT_IO(.input = range), &name, err, "-c", "pack.packSizeLimit=0",
		   "pack-objects", "--revs", "--quiet", "--non-empty", "--window=0",
		   "--delta-base-offset", "--missing=allow-promisor", stem);
	if (r < 0 || oid_is_null(&name))
		return r;
	r = dir < 0 ? dir : install_pack(dir, &name, common_dir);
	return r < 0 ? fail(err, -r, "cannot add a pack to the repository") : 0;
}

int import_lfs_object(const struct version *file, int common_dir, struct error *err)
{
	const char *name = path_name(file->path);
	AUTO_FREE char *dir = NULL, *path = NULL;
	struct oid id;
	int r;

	if (!S_ISREG(file->mode) || strlen(name) != 2 * HASH_SHA256 ||
	    oid_parse(name, &id) != name + strlen(name))
		return 0;
	dir = format("lfs/objects/%.2s/%.2s", name, name + 2);
	path = path_join(dir, name);
	if (faccessat(common_dir, path, F_OK, 0) == 0)
		return 0;
	r = install(file, common_dir, dir, &id);
	if (r == -EBADMSG)
		return refuse(err, -r, "the LFS object '%s' is not what its name says",
			      quote(name));
	return r < 0 ? fail(err, -r, "cannot copy the LFS object '%s'", quote(name)) : 0;
}
