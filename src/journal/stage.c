/* Staging: all the writing of a transaction, done before any name changes. */
#include "session/journal/steps.h"

#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <linux/limits.h>
#include <sys/xattr.h>

#define ACCESS_ACL "system.posix_acl_access"

static int copy_xattr(int from, int to, const char *name)
{
	AUTO_FREE char *value = xrealloc(NULL, XATTR_SIZE_MAX, 1);
	int len = or_errno(fgetxattr(from, name, value, XATTR_SIZE_MAX));
	int r = len < 0 ? len : or_errno(fsetxattr(to, name, value, len, 0));

	/* Those of other namespaces belong to the system, which has given the new file its own. */
	if (r == -EPERM || r == -EACCES || r == -EOPNOTSUPP || r == -ENODATA)
		return streq(name, ACCESS_ACL) && r != -ENODATA ? r : 0;
	return r;
}

static int copy_xattrs(int from, int to)
{
	AUTO_FREE char *names = NULL;
	int len = or_errno(flistxattr(from, NULL, 0));
	int r = 0;

	/* The directory's default ACL is for new files, and this one only replaces another. */
	if (fgetxattr(to, ACCESS_ACL, NULL, 0) > 0 && fremovexattr(to, ACCESS_ACL) < 0)
		return or_errno(-1);
	if (len <= 0)
		return len == -EOPNOTSUPP ? 0 : len;
	names = xrealloc(NULL, XATTR_LIST_MAX, 1);
	len = or_errno(flistxattr(from, names, XATTR_LIST_MAX));
	if (len < 0)
		return len;
	for (const char *name = names; name < names + len; name += strlen(name) + 1) {
		/* Capabilities were granted to the old content, as a setuid bit was. */
		if (streq(name, "security.capability"))
			continue;
		r = copy_xattr(from, to, name);
		if (r < 0)
			return r;
	}
	return 0;
}

/*
 * A file keeps the group, the ACL and the xattrs of the one it replaces; for root, the owner too.
 */
static int inherit(int anchor, const char *name, int to)
{
	struct stat old, new;
	AUTO_FD int from = tree_open_regular(anchor, name, &old);
	uid_t owner;

	if (from < 0)
		return tree_absent(from) || from == -EINVAL ? -ESTALE : from;
	if (fstat(to, &new) < 0)
		return or_errno(-1);
	owner = new.st_uid ?: old.st_uid;
	if ((old.st_gid != new.st_gid || owner != new.st_uid) &&
	    fchown(to, owner, old.st_gid) < 0 && errno != EPERM && errno != EINVAL)
		return or_errno(-1);
	return copy_xattrs(from, to);
}

static int stage_file(struct step *step, int anchor, const char *temporary, struct stat *st)
{
	AUTO_FD int fd = version_create_file(&step->new, anchor, temporary);
	int r;

	if (fd < 0)
		return fd;
	if (S_ISREG(step->old.mode)) {
		r = inherit(anchor, path_name(step->path), fd);
		if (r < 0)
			return r;
	}
	r = or_errno(fchmod(fd, ALLPERMS & step->new.mode));
	if (r < 0)
		return r;
	if (step->new.keeps_mtime) {
		r = tree_set_mtime(anchor, temporary, step->new.mtime);
		if (r < 0)
			return r;
	}
	return or_errno(fstat(fd, st));
}

static int stage_directory(struct step *step, int anchor, const char *temporary, struct stat *st)
{
	int r = tree_mkdir(anchor, temporary, S_IRWXU);

	if (r < 0)
		return r;
	r = tree_stat(anchor, temporary, st);
	if (r < 0)
		return r;
	return tree_chmod(anchor, temporary, (ALLPERMS & step->new.mode) | (st->st_mode & S_ISGID));
}

static int stage_symlink(const struct step *step, int anchor, const char *temporary,
			 struct stat *st)
{
	int r = version_copy(&step->new, anchor, temporary);

	if (r < 0)
		return r;
	return tree_stat(anchor, temporary, st);
}

static int stage_new(struct step *step, int anchor, const char *temporary)
{
	struct stat st = { 0 };
	int r;

	if (S_ISREG(step->new.mode))
		r = stage_file(step, anchor, temporary, &st);
	else if (S_ISDIR(step->new.mode))
		r = stage_directory(step, anchor, temporary, &st);
	else
		r = stage_symlink(step, anchor, temporary, &st);
	if (r < 0)
		return r;
	step->staged = version_of(-1, NULL, &st);
	return 0;
}

/* Done now, and not after the exchange, so that nothing after the exchange needs room on a disk. */
static int keep_old(const struct step *step, int anchor, int displaced, const char *kept)
{
	const char *below = step->path + step->anchor + (step->anchor > 0);
	AUTO_FD int parent = strchr(below, '/') ? tree_open_parent(anchor, below) : dup(anchor);
	struct version old = step->old;
	int r = parent < 0 ? parent : -EMLINK;

	/* Through another name, the user could go on changing what we keep. */
	if (parent >= 0 && !old.has_links)
		r = tree_link(parent, path_name(below), displaced, kept);
	old.root = anchor;
	old.path = below;
	if (r == -EXDEV || r == -EPERM || r == -EMLINK || r == -EACCES)
		r = version_copy(&old, displaced, kept);
	return tree_absent(r) || r == -EINVAL ? -ESTALE : r;
}

struct staging {
	struct steps *steps;
	int displaced;
};

static int stage_step(size_t index, void *context, struct error *err)
{
	const struct staging *staging = context;
	const struct steps *steps = staging->steps;
	struct step *step = &steps->at[index];
	AUTO_FD int anchor = step->mode_only ? -1 : step_open_anchor(steps, step);
	int r = tree_absent(anchor) ? -ESTALE : anchor;

	if (step->mode_only)
		return 0;
	if (r >= 0 && step->new.mode)
		r = stage_new(step, anchor, step_temporary(steps, step).text);
	if (r >= 0 && has_content(&step->old))
		r = keep_old(step, anchor, staging->displaced, step_displaced(steps, step).text);
	return r < 0 ? step_fail(steps, step, r, "write", err) : 0;
}

int steps_stage(struct steps *steps, int displaced, struct error *err)
{
	int r = parallel_for(steps->len, stage_step, &(struct staging){ steps, displaced }, err);

	steps->staged = r >= 0;
	return r;
}
