#include "session/run/ssh.h"

#include "session/git/object.h"
#include "session/run/run.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>
#include <pwd.h>
#include <signal.h>

/* In the session's directory. */
#define SSH_DIR "ssh"
#define KEY_MAX 4096

/*
 * The keys come in variables, since other users can read a command line. sshd starts each command
 * with a fresh environment, so the script's own becomes a setting. That cannot hold a newline.
 */
static const char server_script[] =
	"set -e\n"
	"dir=$(mktemp -d)\n"
	"trap 'rm -rf \"$dir\"' EXIT\n"
	"(umask 77; printf %s \"$SSHD_KEY\" >\"$dir/key\")\n"
	"printf %s \"$SSHD_CLIENT\" >\"$dir/client\"\n"
	"unset SSHD_KEY SSHD_CLIENT TERM\n"
	"awk 'BEGIN {\n"
	"	printf \"SetEnv\"\n"
	"	for (name in ENVIRON) {\n"
	"		entry = name \"=\" ENVIRON[name]\n"
	"		gsub(/[\"\\\\]/, \"\\\\\\\\&\", entry)\n"
	"		if (entry !~ /\\n/) printf \" \\\"%s\\\"\", entry\n"
	"	}\n"
	"}' >\"$dir/config\"\n"
	"\"$0\" -i -e -f \"$dir/config\" -h \"$dir/key\" -o \"AuthorizedKeysFile $dir/client\" \\\n"
	"	-o 'AuthenticationMethods publickey' -o 'StrictModes no' -o 'LogLevel ERROR' \\\n"
	"	-o 'PrintMotd no' -o 'AllowAgentForwarding no' -o 'Subsystem sftp internal-sftp'\n";

/* The server is the agent's to tamper with, so it gets nothing of the user's. */
static const char client_settings[] = "\tIdentitiesOnly yes\n"
				      "\tIdentityAgent none\n"
				      "\tPreferredAuthentications publickey\n"
				      "\tStrictHostKeyChecking yes\n"
				      "\tUpdateHostKeys no\n"
				      "\tForwardAgent no\n"
				      "\tForwardX11 no\n"
				      "\tGSSAPIDelegateCredentials no\n"
				      "\tControlPath none\n";

/* Returns NULL, with `err` filled in, if there is none that could run. */
static const char *find_sshd(struct error *err)
{
	static const char *const places[] = { "/usr/sbin/sshd", "/usr/bin/sshd",
					      "/usr/local/sbin/sshd",
					      "/run/current-system/sw/bin/sshd" };

	if (geteuid() == 0) {
		refuse(err, EPERM, "sshd needs privileges to serve root, and a sandbox has none");
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (access(places[i], X_OK) == 0)
			return places[i];
	refuse(err, ENOENT, "OpenSSH's server is not installed");
	hint(err, "install the package openssh-server; its service need not run");
	return NULL;
}

static int make_key(const char *dir, const char *name, struct error *err)
{
	AUTO_FREE char *path = path_join(dir, name), *public = format("%s.pub", path);
	const char *const argv[] = { "ssh-keygen", "-q", "-t", "ed25519", "-N", "",
				     "-C",	   "",	 "-f", path,	  NULL };
	int r;

	if (access(public, F_OK) == 0)
		return 0;
	unlink(path);
	r = process_run(&PROCESS(.argv = argv), NULL, NULL, NULL, err);
	return r > 0 ? refuse(err, EIO, "ssh-keygen cannot make '%s'", quote(path)) : r;
}

static int read_key(const struct session *session, const char *name, struct buffer *key,
		    struct error *err)
{
	AUTO_FREE char *path = path_join(SSH_DIR, name);
	int r = read_file(session->dir, path, KEY_MAX, key);

	if (r == 0)
		return 0;
	fail(err, -r, "cannot read the ssh keys of '%s'", session->name);
	return hint(err, "'session ssh %s' makes them", session->name);
}

/* "fix.shop-39d8.session". Editors use lower case, so only the hash tells "Fix" from "fix". */
static char *host_name(const struct session *session)
{
	const struct project *project = session->project;
	AUTO_FREE char *identity = path_join(path_name(project->state_path), session->name);
	char *name = format("%s.%.32s-%.4s.session", session->name, path_name(project->path),
			    hash_text(identity).hex);

	for (char *c = name; *c; c++)
		*c = (char)(isalnum((uint8_t)*c) || strchr("._", *c) ? tolower((uint8_t)*c) : '-');
	return name;
}

/* Adds text with `escape` before each of the `special` characters. */
static void add_escaped(struct buffer *out, const char *text, const char *special, char escape)
{
	for (; *text; text++) {
		if (strchr(special, *text))
			buffer_add(out, &escape, 1);
		buffer_add(out, text, 1);
	}
}

/* As one argument in ssh_config(5). */
static void add_argument(struct buffer *out, const char *text)
{
	buffer_add_text(out, " \"");
	add_escaped(out, text, "\"\\", '\\');
	buffer_add_text(out, "\"");
}

static void add_path_setting(struct buffer *out, const char *key, const char *dir, const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);

	buffer_format(out, "\t%s", key);
	add_argument(out, path);
	buffer_add_text(out, "\n");
}

/* An editor may have been started without the variable that moves the store. */
static void add_proxy_command(struct buffer *out, const struct session *session,
			      const char *program)
{
	const char *state = getenv("XDG_STATE_HOME");

	buffer_add_text(out, "\tProxyCommand ");
	if (state) {
		buffer_add_text(out, "env XDG_STATE_HOME=");
		buffer_add_single_quoted(out, state);
		buffer_add_text(out, " ");
	}
	buffer_add_single_quoted(out, program);
	buffer_add_text(out, " -C ");
	buffer_add_single_quoted(out, session->project->path);
	buffer_format(out, " ssh --stdio %s\n", session->name);
}

static int write_settings(const struct session *session, const char *host, int dir,
			  const char *path, struct error *err)
{
	const struct passwd *user = getpwuid(geteuid());
	AUTO_FREE char *program = own_program();
	AUTO(buffer) key = { 0 }, known = { 0 }, plain = { 0 }, config = { 0 };
	int r;

	if (!program)
		return fail(err, errno, "cannot find this program's path");
	if (strchr(program, '\n') || strchr(path, '\n') || strchr(session->project->path, '\n'))
		return refuse(err, EINVAL, "ssh's settings cannot hold a path with a newline");
	r = read_key(session, "host.pub", &key, err);
	if (r < 0)
		return r;
	buffer_format(&known, "%s %s", host, buffer_text(&key));

	buffer_format(&plain, "Host %s\n\tHostName %s\n\tHostKeyAlias %s\n", host, host, host);
	add_proxy_command(&plain, session, program);
	/* As the sandbox's /etc/passwd has it, whatever the user's settings say for all hosts. */
	buffer_add_text(&plain, "\tUser");
	add_argument(&plain, user ? user->pw_name : getenv("USER") ?: "user");
	buffer_add_text(&plain, "\n");
	add_path_setting(&plain, "IdentityFile", path, "client");
	add_path_setting(&plain, "UserKnownHostsFile", path, "known_hosts");
	buffer_add_text(&plain, client_settings);
	add_escaped(&config, plain.data, "%", '%');

	r = replace_file(dir, "known_hosts", known.data, known.len, VOLATILE);
	if (r == 0)
		r = replace_file(dir, "config", config.data, config.len, VOLATILE);
	return r < 0 ? fail(err, -r, "cannot write to '%s'", quote(path)) : 0;
}

int ssh_offer(struct ssh_host *host, struct workspace *workspace, const char *name,
	      struct error *err)
{
	AUTO(session) session = { 0 };
	AUTO(buffer) include = { 0 };
	AUTO_FREE char *path = NULL, *pattern = NULL;
	AUTO_FD int dir = -1;
	int r;

	if (!find_sshd(err))
		return error_result(err);
	r = workspace_locked_session(workspace, name, &session, err);
	if (r < 0)
		return r;
	path = session_path(&session, SSH_DIR);
	dir = open_or_make_dir(session.dir, SSH_DIR);
	if (dir < 0)
		return fail(err, -dir, "cannot make '%s'", quote(path));
	r = make_key(path, "host", err);
	if (r < 0)
		return r;
	r = make_key(path, "client", err);
	if (r < 0)
		return r;
	host->name = host_name(&session);
	pattern = format("%s/" STORE_PROJECTS "/*/" PROJECT_SESSIONS "/*/" SSH_DIR "/config",
			 workspace->store.path);
	buffer_add_text(&include, "Include");
	add_argument(&include, pattern);
	host->include = take(&include.data);
	return write_settings(&session, host->name, dir, path, err);
}

void ssh_host_release(struct ssh_host *host)
{
	free(host->name);
	free(host->include);
}

bool ssh_knows(const struct ssh_host *host)
{
	const char *const argv[] = { "ssh", "-G", host->name, NULL };
	AUTO(buffer) settings = { 0 }, complaints = { 0 };
	AUTO(error) ignored = { 0 };

	return process_run(&PROCESS(.argv = argv), NULL, &settings, &complaints, &ignored) == 0 &&
	       strstr(buffer_text(&settings), " ssh --stdio ");
}

static int run_server(struct run *run, struct error *err)
{
	AUTO(buffer) key = { 0 }, client = { 0 };
	struct strings *env = &run->spec.env;
	int r;

	r = run_start(run, err);
	if (r < 0)
		return r;
	r = read_key(&run->session, "host", &key, err);
	if (r < 0)
		return r;
	r = read_key(&run->session, "client.pub", &client, err);
	if (r < 0)
		return r;
	strings_adopt(env, format("SSHD_KEY=%s", buffer_text(&key)));
	strings_adopt(env, format("SSHD_CLIENT=%s", buffer_text(&client)));
	return run_execute(run, err);
}

int ssh_serve(struct workspace *workspace, const char *name, struct error *err)
{
	AUTO(strings) command = { 0 };
	const struct run_request request = {
		.mode = RUN_GUEST, .name = name, .command = &command, .for_editor = true
	};
	AUTO(run) run = RUN_INIT(workspace, &request);
	const char *sshd = find_sshd(err);
	pid_t child;
	int r;

	if (!sshd)
		return error_result(err);
	/* ssh ends by hanging up on this process, and other connections may share our sandbox. */
	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (child != 0)
		return child < 0 ? fail(err, errno, "cannot start sshd") : process_wait(child);
	setsid();
	strings_add(&command, "/bin/sh");
	strings_add(&command, "-c");
	strings_add(&command, server_script);
	strings_add(&command, sshd);
	r = run_server(&run, err);
	run_end(&run, r);
	return r;
}
