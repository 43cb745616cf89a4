#include "run/certificates.h"

#include "run/provision/parts.h"
#include "session/fs/content.h"
#include "session/sandbox/control.h"
#include "session/util/text.h"

#define PEM_LIMIT ((size_t)4 << 20)
/* In the session's directory, and the start of the files' paths in the sandbox. */
#define DIRECTORY "certificates"
#define MOUNTED "/run/session-"
#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"

/* Node adds a file to its own roots, and would take 30 ms to read the whole bundle. */
enum {
	BUNDLE,
	EXTRA
};

static const char *const file_names[TRUST_FILES] = { "ca-bundle.pem", "ca-extra.pem" };

static const char *const system_bundles[] = {
	"/etc/ssl/certs/ca-certificates.crt",
	"/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/ssl/ca-bundle.pem",
	"/etc/ssl/cert.pem",
};

static const struct {
	const char *name;
	int file;
	bool for_tokens; /* it overrides a tool's own settings, so it is set only if need be */
} variables[] = {
	{ "SSL_CERT_FILE", BUNDLE, false },	 { "CURL_CA_BUNDLE", BUNDLE, false },
	{ "REQUESTS_CA_BUNDLE", BUNDLE, false }, { "NODE_EXTRA_CA_CERTS", EXTRA, false },
	{ "CODEX_CA_CERTIFICATE", EXTRA, true }, { "GIT_SSL_CAINFO", BUNDLE, true },
	{ "npm_config_cafile", BUNDLE, true },	 { "PIP_CERT", BUNDLE, true },
	{ "CARGO_HTTP_CAINFO", BUNDLE, true },
};

static char *system_bundle(void)
{
	char *real = NULL;

	for (size_t i = 0; !real && i < ARRAY_SIZE(system_bundles); i++)
		real = realpath(system_bundles[i], NULL);
	return real;
}

/* Takes only certificates, since a file may have a private key too, and none that is in `known`. */
static void add_certificates(const char *text, const char *known, struct buffer *pem)
{
	size_t known_len = strlen(known);

	for (const char *end; (text = strstr(text, BEGIN)) && (end = strstr(text, END)); text = end)
		if (!memmem(known, known_len, text, end - text))
			buffer_format(pem, "%.*s" END "\n", (int)(end - text), text);
}

void certificates_find_roots(const struct provision *provision, struct buffer *pem)
{
	AUTO_FREE char *system = system_bundle();
	AUTO(strings) paths = { 0 };

	named_certificates(provision, &paths);
	strings_sort(&paths);
	list_each (path, &paths) {
		AUTO_FREE char *real = realpath(*path, NULL);
		AUTO(buffer) text = { 0 };

		if (real && !streq(real, system ?: "") &&
		    read_file(AT_FDCWD, real, PEM_LIMIT, &text) == 0)
			add_certificates(buffer_text(&text), "", pem);
	}
}

/* Opens a new file for appending. The system's bundle may lack its last line break. */
static int create_with_roots(int dir, const char *path, int file)
{
	AUTO_FREE char *system = file == BUNDLE ? system_bundle() : NULL;
	AUTO_FD int fd = tree_open(dir, path, O_RDWR | O_CREAT | O_EXCL);
	AUTO_FD int roots = system ? open(system, O_RDONLY | O_CLOEXEC) : -1;
	struct stat st;
	int r;

	if (fd < 0)
		return fd;
	if (roots < 0 || fstat(roots, &st) < 0)
		return take_fd(&fd);
	r = content_copy(roots, &st, fd);
	if (r == 0)
		r = or_errno(fcntl(fd, F_SETFL, O_APPEND));
	if (r == 0)
		r = write_all(fd, "\n", 1);
	return r < 0 ? r : take_fd(&fd);
}

/* A bind may not show a part of the store, but a view may. */
static void add_mount(const struct session *session, int file, const char *target,
		      struct mounts *mounts)
{
	struct mount *mount =
		mounts_add(mounts, MOUNT_VIEW, target, file_names[file], "the keeper's CA");

	strings_adopt(&mount->layers, session_path(session, DIRECTORY));
}

int certificates_add_mounts(const struct session *session, struct mounts *mounts, struct error *err)
{
	AUTO_FREE char *system = system_bundle();
	AUTO_FD int dir = open_or_make_dir(session->dir, DIRECTORY);

	for (int file = 0; file < TRUST_FILES; file++) {
		AUTO_FREE char *target = format(MOUNTED "%s", file_names[file]);
		AUTO_FD int fd = dir < 0 ? dir : create_with_roots(dir, file_names[file], file);

		if (fd < 0)
			return fail(err, -fd, "cannot write the sandbox's certificates");
		add_mount(session, file, target, mounts);
	}
	if (system)
		add_mount(session, BUNDLE, system, mounts);
	return 0;
}

bool certificates_are_mounted(const struct session *session)
{
	return faccessat(session->dir, DIRECTORY, F_OK, 0) == 0;
}

/* A variable may name a file of the project's. The sandbox trusts that, and the keeper does not. */
static void add_projects_roots(const struct provision *provision, const struct strings *env,
			       const char *known, struct buffer *pem)
{
	const struct workspace *workspace = provision->workspace;

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value = variable_given(env, variables[i].name);
		AUTO_FREE char *path = value ? path_normalize(workspace->cwd, value) : NULL;
		const char *inside = path ? path_within(path, workspace->root) : NULL;
		AUTO_FD int root = inside ? open(workspace->root, O_PATH | O_CLOEXEC) : -1;
		AUTO(buffer) text = { 0 };

		if (root >= 0 && tree_read(root, inside, PEM_LIMIT, &text) == 0)
			add_certificates(buffer_text(&text), known, pem);
	}
}

static int open_mounted(const struct session *session, struct trust_files *files, struct error *err)
{
	for (int file = 0; file < TRUST_FILES; file++) {
		AUTO_FREE char *path = path_join(DIRECTORY, file_names[file]);
		/* Unlike tree_open(), this waits for a lease to end. */
		int fd = or_errno(openat(session->dir, path, O_RDWR | O_APPEND | O_CLOEXEC));

		if (fd < 0)
			return fail(err, -fd, "cannot write the sandbox's certificates");
		files->fds[file] = fd;
	}
	return 0;
}

static int create_inside(const struct session *session, const char *prefix,
			 struct trust_files *files, struct error *err)
{
	AUTO_FD int channel = -1;
	AUTO_FD int root = -1;
	int r = sandbox_join(session, &channel, err);

	if (r < 0)
		return r;
	if (channel < 0)
		return refuse(err, ESRCH, "'%s' has ended", session->name);
	root = control_open_root(channel, err);
	if (root < 0)
		return root;
	for (int file = 0; file < TRUST_FILES; file++) {
		AUTO_FREE char *path = format("%s%s", prefix + 1, file_names[file]);
		int fd = create_with_roots(root, path, file);

		if (fd < 0)
			return fail(err, -fd, "cannot write certificates to the sandbox's /tmp");
		files->fds[file] = fd;
	}
	return 0;
}

int certificates_open(struct certificates *certificates, const struct session *session,
		      struct error *err)
{
	if (certificates_are_mounted(session)) {
		certificates->prefix = xstrdup(MOUNTED);
		return open_mounted(session, &certificates->files, err);
	}
	certificates->prefix = format("/tmp/.%s-", id_generate().text);
	return create_inside(session, certificates->prefix, &certificates->files, err);
}

int certificates_install(const struct certificates *certificates, const struct provision *provision,
			 const struct buffer *pem, struct strings *env, struct error *err)
{
	bool has_tokens = provision->workspace->settings->tokens.len;
	AUTO(buffer) known = { 0 }, added = { 0 };
	int r = read_all(certificates->files.fds[EXTRA], SIZE_MAX, &known);

	add_certificates(buffer_text(pem), buffer_text(&known), &added);
	add_projects_roots(provision, env, buffer_text(&known), &added);
	if (r >= 0)
		r = trust_files_append(&certificates->files, &added);
	if (r < 0)
		return fail(err, -r, "cannot write the sandbox's certificates");
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		AUTO_FREE char *path =
			format("%s%s", certificates->prefix, file_names[variables[i].file]);

		if (!variables[i].for_tokens || has_tokens ||
		    variable_given(env, variables[i].name))
			env_set(env, variables[i].name, path);
	}
	return 0;
}

void certificates_release(struct certificates *certificates)
{
	trust_files_release(&certificates->files);
	free(certificates->prefix);
}

void certificates_remove(const struct session *session)
{
	if (certificates_are_mounted(session))
		project_dispose(session->project, session->dir, DIRECTORY);
}
