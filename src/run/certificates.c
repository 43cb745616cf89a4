#include "run/certificates.h"

#include "run/provision/parts.h"
#include "session/sandbox/control.h"
#include "session/util/text.h"

#include <sys/sendfile.h>

#define PEM_LIMIT ((size_t)4 << 20)
/* In the session's directory, and the start of the files' paths in the sandbox. */
#define DIRECTORY "certificates"
#define MOUNTED "/run/session-"
#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"

/* Node adds a file to its own roots, and would take 30 ms to read the whole bundle. */
enum {
	BUNDLE,
	EXTRA,
	FILES
};

static const char *const file_names[FILES] = { "ca-bundle.pem", "ca-extra.pem" };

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

/* Takes only the certificates, since a file may have a private key too. */
static void add_certificates(const char *text, struct buffer *pem)
{
	for (const char *end; (text = strstr(text, BEGIN)) && (end = strstr(text, END)); text = end)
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
			add_certificates(buffer_text(&text), pem);
	}
}

/* Writes the file as it is before the keeper's CA is added. */
static int start_file(int dir, const char *path, int file)
{
	AUTO_FREE char *system = file == BUNDLE ? system_bundle() : NULL;
	AUTO_FD int fd = tree_open(dir, path, O_WRONLY | O_CREAT | O_EXCL);
	AUTO_FD int roots = system ? open(system, O_RDONLY | O_CLOEXEC) : -1;
	ssize_t sent = 0;

	if (fd < 0)
		return fd;
	while (roots >= 0 && (sent = sendfile(fd, roots, NULL, PEM_LIMIT)) > 0)
		continue;
	return or_errno(sent);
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

	for (int file = 0; file < FILES; file++) {
		AUTO_FREE char *target = format(MOUNTED "%s", file_names[file]);
		int r = dir < 0 ? dir : start_file(dir, file_names[file], file);

		if (r < 0)
			return fail(err, -r, "cannot write the sandbox's certificates");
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
			       struct buffer *pem)
{
	const struct workspace *workspace = provision->workspace;

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value = variable_given(env, variables[i].name);
		AUTO_FREE char *path = value ? path_normalize(workspace->cwd, value) : NULL;
		const char *inside = path ? path_within(path, workspace->root) : NULL;
		AUTO_FD int root = inside ? open(workspace->root, O_PATH | O_CLOEXEC) : -1;
		AUTO(buffer) text = { 0 };

		if (root >= 0 && tree_read(root, inside, PEM_LIMIT, &text) == 0)
			add_certificates(buffer_text(&text), pem);
	}
}

static int append(int dir, const char *path, const struct buffer *pem)
{
	AUTO_FD int fd = tree_open(dir, path, O_WRONLY | O_APPEND);

	return fd < 0 ? fd : write_all(fd, pem->data, pem->len);
}

static int write_mounted(const struct session *session, const struct buffer *pem, struct error *err)
{
	AUTO_FD int dir = tree_open(session->dir, DIRECTORY, O_PATH | O_DIRECTORY);
	AUTO(buffer) known = { 0 };
	int r = dir < 0 ? dir : tree_read(dir, file_names[EXTRA], SIZE_MAX, &known);
	bool is_new = !strstr(buffer_text(&known), buffer_text(pem));

	for (int file = 0; r >= 0 && is_new && file < FILES; file++)
		r = append(dir, file_names[file], pem);
	return r < 0 ? fail(err, -r, "cannot write the sandbox's certificates") : 0;
}

static int write_inside(const struct session *session, const struct buffer *pem, const char *prefix,
			struct error *err)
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
	for (int file = 0; file < FILES; file++) {
		AUTO_FREE char *path = format("%s%s", prefix + 1, file_names[file]);

		r = start_file(root, path, file);
		if (r >= 0)
			r = append(root, path, pem);
		if (r < 0)
			return fail(err, -r, "cannot write certificates to the sandbox's /tmp");
	}
	return 0;
}

int certificates_install(const struct provision *provision, const struct session *session,
			 const struct buffer *pem, struct strings *env, struct error *err)
{
	bool has_tokens = provision->workspace->settings->tokens.len;
	AUTO(buffer) added = { 0 };
	bool mounted = certificates_are_mounted(session);
	AUTO_FREE char *prefix =
		mounted ? xstrdup(MOUNTED) : format("/tmp/.%s-", id_generate().text);
	int r;

	buffer_format(&added, "\n%s", buffer_text(pem));
	add_projects_roots(provision, env, &added);
	r = mounted ? write_mounted(session, &added, err)
		    : write_inside(session, &added, prefix, err);
	if (r < 0)
		return r;
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		AUTO_FREE char *path = format("%s%s", prefix, file_names[variables[i].file]);

		if (!variables[i].for_tokens || has_tokens ||
		    variable_given(env, variables[i].name))
			env_set(env, variables[i].name, path);
	}
	return 0;
}

void certificates_remove(const struct session *session)
{
	if (certificates_are_mounted(session))
		project_dispose(session->project, session->dir, DIRECTORY);
}
