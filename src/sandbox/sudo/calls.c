/*
 * The namespace of `sudo` has one user, root, so the kernel refuses any call that names another and
 * changes nothing. Every call can therefore run, and only its result needs correcting.
 */
#include "sandbox/sudo/calls.h"

#include "session/fs/entry.h"
#include "session/util/text.h"

#include <limits.h>
#include <linux/magic.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

/* Holds the struct owner that chown() gave a file. */
#define OWNER_ATTRIBUTE "user.session.owner"
#define UNCHANGED UINT32_MAX

struct owner {
	uint32_t uid, gid;
};

static ssize_t peek(const struct call *call, int argument, void *bytes, size_t len)
{
	return process_vm_readv(call->pid, &(struct iovec){ bytes, len }, 1,
				&(struct iovec){ (void *)(uintptr_t)call->args[argument], len }, 1,
				0);
}

static int poke(const struct call *call, int argument, void *bytes, size_t len)
{
	struct iovec theirs = { (void *)(uintptr_t)call->args[argument], len };

	return or_errno(
		process_vm_writev(call->pid, &(struct iovec){ bytes, len }, 1, &theirs, 1, 0));
}

/* The file that a call names, as a path for us. */
struct file {
	char *path;
	bool follow;
};

static void file_release(struct file *file)
{
	free(file->path);
}

static struct file file_of(const struct call *call)
{
	const struct traced_call *known = call->known;
	int dir = known->file.dir < 0 ? AT_FDCWD : (int)call->args[known->file.dir];
	uint64_t flags = known->at_flags ? call->args[known->at_flags] : 0;
	bool follow = known->no_follow ? flags & AT_SYMLINK_FOLLOW : !(flags & AT_SYMLINK_NOFOLLOW);
	char name[PATH_MAX + 1] = "";

	if (known->file.path >= 0)
		peek(call, known->file.path, name, PATH_MAX);
	if (*name == '/')
		return (struct file){ xstrdup(name), follow };
	if (dir == AT_FDCWD)
		return (struct file){ format("/proc/%d/cwd/%s", call->pid, name), follow };
	return (struct file){ format("/proc/%d/fd/%d%s%s", call->pid, dir, *name ? "/" : "", name),
			      follow || !*name };
}

void call_prepare(const struct call *call)
{
	AUTO(file) file = { 0 };
	AUTO_FREE char *path = NULL, *parent = NULL;
	AUTO_FD int dir = -1;

	if (!call->known->changes_file)
		return;
	file = file_of(call);
	path = file.follow ? realpath(file.path, NULL) : take(&file.path);
	if (!path)
		return;
	parent = path_parent(path);
	dir = open(parent, O_PATH | O_CLOEXEC);
	/* If this fails, so does the call, and its caller tells the user. */
	entry_adopt(dir, path_name(path));
}

static struct ids ids_of(const struct call *call, enum id_kind kind)
{
	struct ids ids;

	ids_get(call->pid, kind, &ids);
	return ids;
}

static bool is_root(const struct call *call)
{
	return ids_of(call, ID_USER).effective == 0;
}

/* A file of ours that nobody has given away belongs to whoever asks, who may well have made it. */
static struct owner owner_of(const struct call *call, const struct file *file)
{
	struct owner owner;

	if ((file->follow ? getxattr : lgetxattr)(file->path, OWNER_ATTRIBUTE, &owner,
						  sizeof(owner)) == sizeof(owner))
		return owner;
	return (struct owner){ ids_of(call, ID_USER).effective, ids_of(call, ID_GROUP).effective };
}

/* Any owner but us has no id here, and is taken for root. */
static void correct_owner(const struct call *call, uint32_t *uid, uint32_t *gid)
{
	AUTO(file) file = file_of(call);
	struct owner owner = *uid == 0 ? owner_of(call, &file) : (struct owner){ 0 };

	*uid = owner.uid;
	*gid = owner.gid;
}

static int64_t show_stat(const struct call *call, int64_t result)
{
	struct stat st;

	if (result == 0 && peek(call, call->known->operand, &st, sizeof(st)) > 0) {
		correct_owner(call, &st.st_uid, &st.st_gid);
		poke(call, call->known->operand, &st, sizeof(st));
	}
	return result;
}

static int64_t show_statx(const struct call *call, int64_t result)
{
	struct statx st;

	if (result == 0 && peek(call, call->known->operand, &st, sizeof(st)) > 0) {
		correct_owner(call, &st.stx_uid, &st.stx_gid);
		poke(call, call->known->operand, &st, sizeof(st));
	}
	return result;
}

/* Only an overlay gets the attribute, so that none is left on a file of the host. */
static int64_t change_owner(const struct call *call, int64_t result)
{
	uint32_t uid = call->args[call->known->operand], gid = call->args[call->known->operand + 1];
	AUTO(file) file = file_of(call);
	struct owner owner = owner_of(call, &file);
	struct statfs fs;

	if (result != 0 && result != -EINVAL && result != -EPERM)
		return result;
	owner.uid = uid == UNCHANGED ? owner.uid : uid;
	owner.gid = gid == UNCHANGED ? owner.gid : gid;
	if (statfs(file.path, &fs) == 0 && fs.f_type == OVERLAYFS_SUPER_MAGIC)
		(file.follow ? setxattr : lsetxattr)(file.path, OWNER_ATTRIBUTE, &owner,
						     sizeof(owner), 0);
	return 0;
}

static int64_t get_real(const struct call *call, UNUSED int64_t result)
{
	return ids_of(call, call->known->kind).real;
}

static int64_t get_effective(const struct call *call, UNUSED int64_t result)
{
	return ids_of(call, call->known->kind).effective;
}

static int64_t get_all(const struct call *call, int64_t result)
{
	struct ids ids = ids_of(call, call->known->kind);

	if (result == 0) {
		poke(call, 0, &ids.real, sizeof(ids.real));
		poke(call, 1, &ids.effective, sizeof(ids.effective));
		poke(call, 2, &ids.saved, sizeof(ids.saved));
	}
	return result;
}

static int64_t get_groups(const struct call *call, UNUSED int64_t result)
{
	struct ids ids = ids_of(call, ID_GROUP);

	return call->args[0] && poke(call, 1, &ids.effective, sizeof(ids.effective)) < 0 ? -EFAULT
											 : 1;
}

static int64_t set_groups(UNUSED const struct call *call, UNUSED int64_t result)
{
	return 0;
}

/* Daemons check that they cannot get back what they gave up, so the kernel's rule is kept. */
static int change_ids(const struct call *call, struct ids new)
{
	struct ids old = ids_of(call, call->known->kind);
	uint32_t *wanted[] = { &new.real, &new.effective, &new.saved };
	uint32_t present[] = { old.real, old.effective, old.saved };

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		uint32_t id = *wanted[i] == UNCHANGED ? present[i] : *wanted[i];

		if (id != old.real && id != old.effective && id != old.saved && !is_root(call))
			return -EPERM;
		*wanted[i] = id;
	}
	return ids_set(call->pid, call->known->kind, new);
}

static int64_t set_one(const struct call *call, UNUSED int64_t result)
{
	uint32_t others = is_root(call) ? call->args[0] : UNCHANGED;

	return change_ids(call, (struct ids){ others, call->args[0], others });
}

static int64_t set_two(const struct call *call, UNUSED int64_t result)
{
	struct ids new = { call->args[0], call->args[1], UNCHANGED };

	if (new.real != UNCHANGED)
		new.saved = new.effective;
	return change_ids(call, new);
}

static int64_t set_all(const struct call *call, UNUSED int64_t result)
{
	return change_ids(call, (struct ids){ call->args[0], call->args[1], call->args[2] });
}

/* PostgreSQL admits a local client by this. */
static int64_t show_peer(const struct call *call, int64_t result)
{
	struct ids user, group;
	struct ucred peer;

	if (result < 0 || (int)call->args[1] != SOL_SOCKET || (int)call->args[2] != SO_PEERCRED ||
	    peek(call, 4, &peer.pid, sizeof(socklen_t)) < 0 || peer.pid != sizeof(peer) ||
	    peek(call, 3, &peer, sizeof(peer)) < 0 || !peer.pid)
		return result;
	peer.uid = ids_get(peer.pid, ID_USER, &user) ? user.effective : call->user.uid;
	peer.gid = ids_get(peer.pid, ID_GROUP, &group) ? group.effective : call->user.gid;
	poke(call, 3, &peer, sizeof(peer));
	return result;
}

/*
 * A session whose keys stay outside has its bundle of certificates mounted. Were it an error that
 * update-ca-certificates cannot replace that, no upgrade of its package could finish.
 */
static int64_t spare_bundle(const struct call *call, int64_t result)
{
	AUTO(file) file = { 0 };

	if (result != -EBUSY)
		return result;
	file = file_of(call);
	return has_suffix(file.path, "/ca-certificates.crt.new") ? or_errno(unlink(file.path))
								 : result;
}

#define BY_PATH .file = { -1, 0 }
#define BY_FD .file = { 0, -1 }
#define BY_BOTH .file = { 0, 1 }
#define CHANGES .changes_file = true
#define FOR_WRITING .mask = (O_WRONLY | O_RDWR)

const struct traced_call traced_calls[] = {
	{ "open", BY_PATH, CHANGES, .operand = 1, FOR_WRITING },
	{ "openat", BY_BOTH, CHANGES, .operand = 2, FOR_WRITING },
	{ "creat", BY_PATH, CHANGES },
	{ "truncate", BY_PATH, CHANGES },
	{ "chmod", BY_PATH, CHANGES },
	{ "fchmodat", BY_BOTH, CHANGES },
	{ "utime", BY_PATH, CHANGES },
	{ "utimes", BY_PATH, CHANGES },
	{ "utimensat", BY_BOTH, CHANGES, .at_flags = 3 },
	{ "setxattr", BY_PATH, CHANGES },
	{ "link", BY_PATH, CHANGES, .no_follow = true },
	{ "linkat", BY_BOTH, CHANGES, .no_follow = true, .at_flags = 4 },
	/* If init is notified of renames, the kernel tells only init, which does the same. */
	{ "rename", spare_bundle, BY_PATH, CHANGES, .no_follow = true },
	{ "renameat", spare_bundle, BY_BOTH, CHANGES, .no_follow = true },
	{ "renameat2", spare_bundle, BY_BOTH, CHANGES, .no_follow = true },

	{ "chown", change_owner, BY_PATH, CHANGES, .operand = 1 },
	{ "lchown", change_owner, BY_PATH, CHANGES, .no_follow = true, .operand = 1 },
	{ "fchown", change_owner, BY_FD, .operand = 1 },
	{ "fchownat", change_owner, BY_BOTH, CHANGES, .at_flags = 4, .operand = 2 },
	{ "stat", show_stat, BY_PATH, .operand = 1 },
	{ "lstat", show_stat, BY_PATH, .no_follow = true, .operand = 1 },
	{ "fstat", show_stat, BY_FD, .operand = 1 },
	{ "newfstatat", show_stat, BY_BOTH, .at_flags = 3, .operand = 2 },
	{ "statx", show_statx, BY_BOTH, .at_flags = 2, .operand = 4 },

	{ "getuid", get_real, .kind = ID_USER },
	{ "getgid", get_real, .kind = ID_GROUP },
	{ "geteuid", get_effective, .kind = ID_USER },
	{ "getegid", get_effective, .kind = ID_GROUP },
	{ "getresuid", get_all, .kind = ID_USER },
	{ "getresgid", get_all, .kind = ID_GROUP },
	{ "setuid", set_one, .kind = ID_USER },
	{ "setgid", set_one, .kind = ID_GROUP },
	{ "setreuid", set_two, .kind = ID_USER },
	{ "setregid", set_two, .kind = ID_GROUP },
	{ "setresuid", set_all, .kind = ID_USER },
	{ "setresgid", set_all, .kind = ID_GROUP },
	{ "getgroups", get_groups },
	{ "setgroups", set_groups },
	{ "getsockopt", show_peer },
};

const size_t traced_call_count = ARRAY_SIZE(traced_calls);
