/* The sandbox's /etc: what programs need of the host's, and nothing that holds a secret. */
#include "sandbox/mount/system.h"

#include "session/net/hosts.h"
#include "session/net/inside.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <fnmatch.h>
#include <glob.h>
#include <grp.h>
#include <pwd.h>

#define COPY_LIMIT (4 << 20)
#define NOBODY 65534

/* Patterns for names in /etc itself. */
static const char *const shown_names[] = {
	/* The system. */
	"alternatives",
	"ld.so.cache",
	"ld.so.conf",
	"ld.so.conf.d",
	"ld-musl-*",
	"static",
	"*-release",
	"debian_version",
	"localtime",
	"timezone",
	"locale.alias",
	"locale.conf",
	"protocols",
	"services",
	"gai.conf",
	"mime.types",
	"terminfo",
	"fonts",
	/* Certificates. */
	"ca-certificates",
	"crypto-policies",
	"gnutls",
	/* Shells and editors. */
	"profile",
	"profile.d",
	"bash.bashrc",
	"bashrc",
	"zsh",
	"zshenv",
	"zshrc",
	"fish",
	"shells",
	"inputrc",
	"vim",
	"vimrc",
	"nanorc",
	"man_db.conf",
	"manpath.config",
	"groff",
	/* Languages and tools. */
	"gitconfig",
	"gitattributes",
	"java*",
	"maven",
	"perl",
	"php",
	"php.*",
	"python3*",
	"R",
	"mono",
	"texmf",
	"xml",
	"ImageMagick*",
	"chromium",
	"chromium.d",
	"fpc*.cfg",
	"gnucobol",
};

/* What administrators impose on agents. These stay read-only under sudo. */
static const char *const policies[] = { "/etc/claude-code", "/etc/codex", "/etc/gemini-cli" };

/* Parts of directories that also hold private keys. */
static const char *const shown_paths[] = {
	"/etc/ssl/certs",	  "/etc/ssl/cert.pem",	      "/etc/ssl/ca-bundle.pem",
	"/etc/ssl/openssl.cnf",	  "/etc/pki/ca-trust",	      "/etc/pki/java",
	"/etc/pki/tls/certs",	  "/etc/pki/tls/cert.pem",    "/etc/pki/tls/openssl.cnf",
	"/etc/pki/tls/openssl.d", "/etc/ssh/ssh_known_hosts",
};

/* Root's files seem to be nobody's in a sandbox, and ssh includes only root's or the user's. */
static const char *const ssh_config[] = {
	"/etc/ssh/ssh_config",
	"/etc/ssh/ssh_config.d/*.conf",
	"/etc/crypto-policies/back-ends/openssh.config",
};

static bool is_shown(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(shown_names); i++)
		if ((*shown_names[i] == *name || *shown_names[i] == '*') &&
		    fnmatch(shown_names[i], name, 0) == 0)
			return true;
	return false;
}

static void add_shown(struct mounts *mounts)
{
	AUTO_FD int etc = open("/etc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO(strings) names = { 0 };

	tree_list(etc, &names);
	strings_sort(&names);
	list_each (name, &names) {
		AUTO_FREE char *path = is_shown(*name) ? path_join("/etc", *name) : NULL;

		if (path)
			system_add_path(mounts, path, "system settings");
	}
	for (size_t i = 0; i < ARRAY_SIZE(shown_paths); i++)
		system_add_path(mounts, shown_paths[i], "system settings");
	for (size_t i = 0; i < ARRAY_SIZE(policies); i++)
		system_add_path(mounts, policies[i], "system settings");
}

bool system_is_policy(const char *path)
{
	return is_one_of(path, policies, ARRAY_SIZE(policies));
}

static int read_public(const char *path, struct buffer *text)
{
	struct stat st;

	if (stat(path, &st) < 0 || !(st.st_mode & S_IROTH))
		return -EACCES;
	return read_file(AT_FDCWD, path, COPY_LIMIT, text);
}

static void add_ssh_config(struct mounts *mounts)
{
	glob_t found = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(ssh_config); i++)
		glob(ssh_config[i], i ? GLOB_APPEND : 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		AUTO(buffer) text = { 0 };

		if (read_public(found.gl_pathv[i], &text) == 0)
			mounts_add(mounts, MOUNT_FILE, found.gl_pathv[i], buffer_text(&text),
				   "a copy that ssh accepts");
	}
	globfree(&found);
}

static const char *field_or(const char *text, const char *otherwise)
{
	return text && *text && !strpbrk(text, ":\n") ? text : otherwise;
}

/* The user may be known only to a directory service, or not at all. */
void system_add_users(struct mounts *mounts)
{
	const struct passwd *user = getpwuid(geteuid()) ?: &(struct passwd){ 0 };
	const struct group *group = getgrgid(getegid()) ?: &(struct group){ 0 };
	const char *name = field_or(user->pw_name, field_or(getenv("USER"), "user"));
	AUTO(buffer) users = { 0 };
	AUTO(buffer) groups = { 0 };

	buffer_format(&users, "%s:x:%u:%u:%s:%s:%s\n", name, geteuid(), getegid(),
		      field_or(user->pw_gecos, ""), field_or(home_directory(), "/"),
		      field_or(user->pw_shell, "/bin/sh"));
	buffer_format(&groups, "%s:x:%u:\n", field_or(group->gr_name, name), getegid());
	if (geteuid() != 0)
		buffer_add_text(&users, "root:x:0:0::/root:/bin/sh\n");
	if (getegid() != 0)
		buffer_add_text(&groups, "root:x:0:\n");
	buffer_format(&users, "nobody:x:%d:%d::/:/bin/false\n", NOBODY, NOBODY);
	buffer_format(&groups, "nogroup:x:%d:\n", NOBODY);
	mounts_add(mounts, MOUNT_FILE, "/etc/passwd", users.data, "only the user");
	mounts_add(mounts, MOUNT_FILE, "/etc/group", groups.data, "only the user's group");
}

void system_add_etc(struct mounts *mounts)
{
	add_shown(mounts);
	add_ssh_config(mounts);
	system_add_users(mounts);
	mounts_add(mounts, MOUNT_FILE, "/etc/nsswitch.conf",
		   "passwd: files\ngroup: files\nhosts: files dns\n", "no directory services");
}

static void add_loopback_aliases(struct buffer *hosts)
{
	AUTO(host_aliases) aliases = { 0 };

	host_aliases_load(&aliases);
	list_each (alias, &aliases)
		buffer_format(hosts, "%s %s\n", address_show(alias->address).text, alias->name);
}

void system_add_resolver(struct mounts *mounts, const char *hostname, bool host_network)
{
	AUTO_FREE char *line = format("%s\n", hostname);
	AUTO(buffer) hosts = { 0 };

	buffer_format(&hosts, "127.0.0.1 localhost\n::1 localhost\n127.0.0.1 %s", line);
	if (host_network) {
		read_public("/etc/hosts", &hosts);
		system_add_path(mounts, "/etc/resolv.conf", "the host's resolver");
	} else {
		add_loopback_aliases(&hosts);
		mounts_add(mounts, MOUNT_FILE, "/etc/resolv.conf", NET_RESOLV_CONF, "the gateway");
	}
	mounts_add(mounts, MOUNT_FILE, "/etc/hosts", hosts.data, "the sandbox's name");
	mounts_add(mounts, MOUNT_FILE, "/etc/hostname", line, "the sandbox's name");
}
