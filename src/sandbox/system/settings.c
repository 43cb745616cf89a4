/*
 * The /etc and /var of a system base. Anything in the host's may be a secret, even if all users can
 * read it. So the base gets what every sandbox shows, what dpkg and apt need, and the directories
 * and configuration files that are still as some package shipped them.
 */
#include "sandbox/system/parts.h"

#include "sandbox/mount/superuser.h"
#include "session/config/apt.h"
#include "session/config/debian.h"
#include "session/config/secret.h"
#include "session/fs/entry.h"
#include "session/util/digest.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <glob.h>
#include <nettle/base16.h>
#include <nettle/md5.h>

#define FILE_LIMIT (16 << 20)

static const char *const package_state[] = {
	APT_STATES,	     "/etc/ca-certificates.conf", "/etc/default/locale",
	"/etc/dpkg/origins", "/etc/locale.gen",
};

/* A company's package may ship a login in /etc/apt, so only these are copied for being shipped. */
static const char apt_conffiles[] =
	"/etc/apt/apt.conf.d/01autoremove /etc/apt/apt.conf.d/01-vendor-* /etc/apt/apt.conf.d/70debconf";

static const struct {
	const char *pattern;
	apt_filter *filter;
} filtered[] = {
	{ "/etc/apt/{sources.list,sources.list.d/*.list}", apt_filter_list },
	{ "/etc/apt/sources.list.d/*.sources", apt_filter_sources },
	{ "/etc/apt/{mirrors/*.list,apt-mirrors.txt}", apt_filter_mirrors },
	{ "/etc/apt/{preferences,preferences.d/*}", apt_filter_preferences },
	{ "/etc/apt/{*.gpg,*.asc,trusted.gpg.d/*,keyrings/*,keyrings/*/*}", apt_filter_keyring },
	{ "/etc/dpkg/{dpkg.cfg,dpkg.cfg.d/*}", apt_filter_dpkg_options },
};

static const struct {
	const char *path, *text;
} generated[] = {
	/* There is only one real user, so there is nobody for su to ask or to keep out. */
	{ "/etc/pam.d/common-account", "account required pam_permit.so\n" },
	{ "/etc/pam.d/common-auth", "auth required pam_permit.so\n" },
	{ "/etc/pam.d/common-password", "password required pam_permit.so\n" },
	{ "/etc/pam.d/common-session", "session\trequired pam_permit.so\n" },
	{ "/etc/pam.d/common-session-noninteractive", "session\trequired pam_permit.so\n" },
	/* The gateway has no SRV records, and would report each question as a denied host. */
	{ "/etc/apt/apt.conf.d/00session",
	  "APT::Sandbox::User \"root\";\n"
	  "Acquire::EnableSrvRecords \"false\";\n"
	  "APT::Keep-Downloaded-Packages \"false\";\n"
	  "Binary::apt::APT::Keep-Downloaded-Packages \"false\";\n" },
	{ "/etc/environment", "" },
};

/* Opens a directory of the base by its absolute path, and makes it if need be. */
static int make_dirs(int base, const char *path)
{
	AUTO_FREE char *above = path_parent(path);
	AUTO_FD int parent = -1;
	int r = tree_open(base, path + 1, O_PATH | O_DIRECTORY);

	if (r != -ENOENT)
		return r;
	parent = make_dirs(base, above);
	if (parent < 0)
		return parent;
	if (mkdirat(parent, path_name(path), 0755) < 0 && errno != EEXIST)
		return or_errno(-1);
	return tree_open(parent, path_name(path), O_PATH | O_DIRECTORY);
}

static int make_parent(int base, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);

	return make_dirs(base, parent);
}

/* What we cannot read is left out. Of two entries for one path, the first stays. */
static int check(int result, const char *path, struct error *err)
{
	if (result >= 0 || tree_absent(result) || result == -EACCES || result == -EEXIST)
		return 0;
	return fail(err, -result, "cannot copy '%s'", quote(path));
}

static int add_content(int base, const char *path, const struct buffer *content, struct error *err)
{
	AUTO_FD int dir = make_parent(base, path);

	return check(dir < 0 ? dir : entry_replace(dir, path_name(path), content), path, err);
}

static int add_text(int base, const char *path, const char *text, struct error *err)
{
	return add_content(base, path, &(struct buffer){ (char *)text, strlen(text) }, err);
}

/* The entries of a directory that is being copied. */
struct copy {
	int from, to;
	struct strings names;
};

static int copy_entry(int from, const char *source, int to, const char *name, struct error *err);

static int copy_listed(size_t index, void *context, struct error *err)
{
	const struct copy *copy = context;

	return copy_entry(copy->from, copy->names.at[index], copy->to, copy->names.at[index], err);
}

static int copy_entry(int from, const char *source, int to, const char *name, struct error *err)
{
	AUTO_FD int original = -1, made = -1;
	AUTO(strings) names = { 0 };
	struct version version;
	int r = version_find(from, source, &version);

	if (r == 0 && superuser_withholds(version.mode))
		return 0;
	if (r < 0 || !S_ISDIR(version.mode))
		return check(r == 0 && has_content(&version) ? entry_copy(&version, to, name) : r,
			     source, err);
	if (mkdirat(to, name, 0755) < 0 && errno != EEXIST)
		return check(or_errno(-1), source, err);
	made = tree_open(to, name, O_PATH | O_DIRECTORY);
	original = made < 0 ? made : tree_open(from, source, O_RDONLY | O_DIRECTORY);
	r = original < 0 ? original : tree_list(original, &names);
	if (r < 0)
		return check(r, source, err);
	return parallel_for(names.len, copy_listed, &(struct copy){ original, made, names }, err);
}

/* Copies what `path` leads to, with all below it. */
static int add_copy(int base, const char *path, struct error *err)
{
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_FD int host = open("/", O_PATH | O_CLOEXEC);
	AUTO_FD int dir = real ? make_parent(base, path) : -ENOENT;

	if (dir < 0)
		return check(dir, path, err);
	return copy_entry(host, real + 1, dir, path_name(path), err);
}

static int add_symlink(int base, const char *path, const char *target, struct error *err)
{
	AUTO_FD int dir = make_parent(base, path);

	return check(dir < 0 ? dir : tree_symlink(target, dir, path_name(path)), path, err);
}

static int add_shown(int base, const struct mount *mount, struct error *err)
{
	/* They depend on the user's home, so each session gets them from system_refresh(). */
	if (streq(mount->target, "/etc/passwd") || streq(mount->target, "/etc/group"))
		return 0;
	if (mount->kind == MOUNT_FILE)
		return add_text(base, mount->target, mount->source, err);
	if (mount->kind == MOUNT_SYMLINK)
		return add_symlink(base, mount->target, mount->source, err);
	return add_copy(base, mount->target, err);
}

/* A file of which nothing is known is left out. One that the base has already stays. */
static int add_filtered(int base, const char *pattern, apt_filter *filter, struct error *err)
{
	glob_t found = { 0 };
	int r = 0;

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; r == 0 && i < found.gl_pathc; i++) {
		const char *path = found.gl_pathv[i];
		AUTO(buffer) content = { 0 };
		AUTO(buffer) kept = { 0 };
		struct stat st;

		if (tree_stat(base, path + 1, &st) == 0 || stat(path, &st) < 0 ||
		    !S_ISREG(st.st_mode) || superuser_withholds(st.st_mode) ||
		    read_file(AT_FDCWD, path, FILE_LIMIT, &content) < 0)
			continue;
		filter(&content, &kept);
		if (kept.len)
			r = add_content(base, path, &kept, err);
	}
	globfree(&found);
	return r;
}

static bool has_checksum(const char *path, const char *checksum)
{
	char text[BASE16_ENCODE_LENGTH(MD5_DIGEST_SIZE) + 1] = "";
	uint8_t digest[MD5_DIGEST_SIZE];
	AUTO(buffer) content = { 0 };
	struct md5_ctx hash;

	if (read_file(AT_FDCWD, path, FILE_LIMIT, &content) < 0)
		return false;
	md5_init(&hash);
	md5_update(&hash, content.len, (const uint8_t *)buffer_text(&content));
	digest_finish(&nettle_md5, &hash, digest);
	base16_encode_update(text, sizeof(digest), digest);
	return skip_prefix(checksum, text);
}

static int add_pristine_conffiles(int base, struct error *err)
{
	AUTO(strings) conffiles = { 0 };
	AUTO(buffer) status = { 0 };
	int r = read_file(AT_FDCWD, DPKG_STATUS, DPKG_STATUS_LIMIT, &status);

	if (r < 0)
		return fail(err, -r, "cannot read '" DPKG_STATUS "'");
	dpkg_conffiles(buffer_text(&status), &conffiles);
	for (size_t i = 0; r == 0 && i < conffiles.len; i++) {
		char *checksum = conffiles.at[i], *path = strsep(&checksum, " ");

		if (path_within(path, "/etc/apt") && !matches_any(path, apt_conffiles))
			continue;
		if (checksum && path_within(path, "/etc") && has_checksum(path, checksum))
			r = add_copy(base, path, err);
	}
	return r;
}

static void list_shipped(const struct system_layout *layout, struct strings *paths)
{
	glob_t found = { 0 };

	strings_extend(paths, &layout->copied);
	glob("/var/lib/dpkg/info/*.list", GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		AUTO(buffer) text = { 0 };

		read_file(AT_FDCWD, found.gl_pathv[i], FILE_LIMIT, &text);
		for (char *rest = text.data, *path; (path = strsep(&rest, "\n"));)
			list_each (dir, &layout->copied)
				if (path_within(path, *dir))
					strings_add(paths, path);
	}
	globfree(&found);
	strings_sort(paths);
}

/* Directories come empty. A symlink says nothing that its package does not. */
static int add_shipped(int base, const char *path, struct error *err)
{
	AUTO(buffer) target = { 0 };
	AUTO_FD int host = open("/", O_PATH | O_CLOEXEC), dir = -1;
	struct stat st;

	if (tree_readlink(host, path + 1, &target) == 0)
		return add_symlink(base, path, target.data, err);
	if (stat(path, &st) < 0 || !S_ISDIR(st.st_mode))
		return 0;
	dir = make_dirs(base, path);
	return check(dir, path, err);
}

/* The package "sudo" then puts its program, which cannot work in a sandbox, beside ours. */
static int divert_sudo(int base, struct error *err)
{
	static const char path[] = "/var/lib/dpkg/diversions";
	AUTO(buffer) diversions = { 0 };

	read_file(AT_FDCWD, path, FILE_LIMIT, &diversions);
	if (!strstr(buffer_text(&diversions), "/usr/bin/sudo\n"))
		buffer_add_text(&diversions, "/usr/bin/sudo\n/usr/bin/sudo.distrib\n:\n");
	return add_text(base, path, diversions.data, err);
}

int base_add_settings(int base, const struct system_layout *layout, struct error *err)
{
	AUTO(strings) shipped = { 0 };
	int r = 0;

	for (size_t i = 0; r == 0 && i < layout->settings.len; i++)
		r = add_shown(base, &layout->settings.at[i], err);
	for (size_t i = 0; r == 0 && i < ARRAY_SIZE(package_state); i++)
		r = add_copy(base, package_state[i], err);
	for (size_t i = 0; r == 0 && i < ARRAY_SIZE(generated); i++)
		r = add_text(base, generated[i].path, generated[i].text, err);
	list_shipped(layout, &shipped);
	for (size_t i = 0; r == 0 && i < shipped.len; i++)
		r = add_shipped(base, shipped.at[i], err);
	if (r < 0)
		return r;
	r = divert_sudo(base, err);
	if (r < 0)
		return r;
	r = add_pristine_conffiles(base, err);
	for (size_t i = 0; r == 0 && i < ARRAY_SIZE(filtered); i++)
		r = add_filtered(base, filtered[i].pattern, filtered[i].filter, err);
	return r;
}
