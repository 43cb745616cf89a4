/*
 * The files of a shared login, in the store:
 *
 *   logins/PROFILE/         mounted in sessions; between runs it holds only the credentials
 *   logins/PROFILE.lock     shared by the sessions that use it
 *   logins/PROFILE.account  whose it was when last seen
 *   logins/PROFILE.key      see login-key.h
 *   logins/PROFILE.answers  see remember_answers() and key-answers.h
 *   logins/PROFILE.settings see answers.c
 */
#include "session/run/login.h"

#include "run/provision/login-key.h"
#include "run/provision/parts.h"
#include "session/sandbox/control.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/file.h>

#define CREDENTIAL_LIMIT ((size_t)256 << 10)
#define ACCOUNT_LIMIT 256

char *login_path(const struct profile *profile, const char *suffix)
{
	return format(STORE_LOGINS "/%s%s", profile->name, suffix);
}

bool login_is_wanted(const struct provision *provision)
{
	return provision->profile && provision->profile->login.file;
}

/* The names of the files that sessions share. */
static struct strings credential_names(const struct profile *profile)
{
	struct strings names = { 0 };

	strings_add(&names, profile->login.file);
	if (profile->login.key_file)
		strings_add(&names, profile->login.key_file);
	return names;
}

static int read_credential(const struct store *store, const struct profile *profile,
			   const char *name, struct buffer *text)
{
	AUTO_FREE char *path = format(STORE_LOGINS "/%s/%s", profile->name, name);

	return tree_read(store->dir, path, CREDENTIAL_LIMIT, text);
}

/* An agent may keep other things in its credential, such as the tokens of MCP servers. */
bool login_has_credential(const struct store *store, const struct profile *profile)
{
	const struct agent_login *login = &profile->login;
	json_auto_t *credential = NULL;
	AUTO(buffer) text = { 0 };

	if (login->key_file && read_credential(store, profile, login->key_file, &text) == 0 &&
	    text.len)
		return true;
	if (read_credential(store, profile, login->file, &text) < 0 || !text.len)
		return false;
	if (!login->token)
		return true;
	credential = json_loadb(text.data, text.len, 0, NULL);
	return json_string_length(json_member(credential, login->token));
}

/*
 * Sessions of every project can write to this directory, and could pass files through it. So when
 * no other session uses it, we remove everything but a well-formed credential file.
 */
static void prune_if_alone(const struct store *store, const struct profile *profile, int lock)
{
	AUTO_FREE char *path = login_path(profile, "");
	AUTO(strings) credentials = credential_names(profile);
	AUTO(strings) names = { 0 };
	AUTO_FD int dir = -1;

	if (lock_fd(lock, LOCK_EX | LOCK_NB) < 0)
		return;
	tree_chmod(store->dir, path, S_IRWXU);
	dir = tree_open(store->dir, path, O_RDONLY | O_DIRECTORY);
	tree_list(dir, &names);
	list_each (name, &names) {
		AUTO(buffer) text = { 0 };
		int r = strings_contain(&credentials, *name)
				? read_credential(store, profile, *name, &text)
				: -EINVAL;

		if (r == -EFBIG || r == -EINVAL || r == -ELOOP)
			tree_remove(dir, *name);
	}
}

/* The tree that the credential is linked into, or NULL. */
static const struct tree *linked_tree(const struct profile *profile, const struct session *session)
{
	const struct tree *tree = session_tree(session, profile->name);

	return tree && tree->kind == TREE_STATE && !profile->login.variable ? tree : NULL;
}

int login_link(const struct provision *provision, const struct session *session, struct error *err)
{
	const struct profile *profile = provision->profile;
	const struct tree *tree = linked_tree(profile, session);
	AUTO(strings) names = credential_names(profile);
	int upper;

	login_key_lend(provision, session);
	if (!tree)
		return 0;
	upper = tree_open_upper(session->project, tree, err);
	if (upper < 0)
		return upper;
	list_each (name, &names) {
		AUTO_FREE char *target = path_join(LOGIN_MOUNT, *name);
		int r = tree_remove(upper, *name);

		if (r == 0)
			r = tree_symlink(target, upper, *name);
		if (r < 0)
			return fail(err, -r, "cannot link the shared login into '%s'",
				    quote(tree->path));
	}
	return 0;
}

void login_add_mount(const struct provision *provision, struct mounts *mounts)
{
	AUTO_FREE char *dir = login_path(provision->profile, "");
	AUTO_FREE char *source = path_join(provision->store, dir);

	mounts_add(mounts, MOUNT_WRITABLE, LOGIN_MOUNT, source, "the login that sessions share");
}

int login_lock(const struct provision *provision, struct error *err)
{
	const struct store *store = &provision->workspace->store;
	AUTO_FREE char *path = login_path(provision->profile, "");
	AUTO_FREE char *lock_path = login_path(provision->profile, ".lock");
	AUTO_FD int dir = open_or_make_dir(store->dir, path);
	/* An agent may have taken away the directory's permissions, which pruning restores. */
	AUTO_FD int lock = dir < 0 && dir != -EACCES
				   ? dir
				   : tree_open(store->dir, lock_path, O_RDWR | O_CREAT);
	int r = lock;

	if (lock >= 0) {
		prune_if_alone(store, provision->profile, lock);
		r = lock_fd(lock, LOCK_SH);
	}
	if (r < 0)
		return fail(err, -r, "cannot use the shared login in '%s/%s'", quote(store->path),
			    path);
	return take_fd(&lock);
}

/* Asks the sandbox itself, since the session does not record which guest or profile started it. */
bool login_is_mounted(const struct provision *provision, const struct session *session)
{
	AUTO_FREE char *path = login_path(provision->profile, "");
	AUTO(error) ended = { 0 };
	AUTO_FD int channel = -1;
	AUTO_FD int root = -1;
	struct stat ours, mounted;

	if (sandbox_join(session, &channel, &ended) < 0 || channel < 0)
		return false;
	root = control_open_root(channel, &ended);
	return root >= 0 && tree_stat(root, path_within(LOGIN_MOUNT, "/"), &mounted) == 0 &&
	       tree_stat(provision->workspace->store.dir, path, &ours) == 0 &&
	       ours.st_dev == mounted.st_dev && ours.st_ino == mounted.st_ino;
}

void login_announce(const struct provision *provision, const struct session *session, bool mounted)
{
	const struct profile *profile = provision->profile;

	if (profile->needs_no_login)
		return;
	if (!mounted) {
		say("%s cannot have its login here: '%s' was started for another command",
		    profile->name, session->name);
		say_hint("'session stop %s' ends that run, and then this command has the login",
			 session->name);
		return;
	}
	if (login_has_credential(&provision->workspace->store, profile) ||
	    login_key_is_lent(session, profile))
		return;
	say("sessions have a %s login of their own, so that the host's is never spent",
	    profile->name);
	say_hint("log in once (%s), and every later session has it",
		 profile->login.how ?: "as you would outside");
}

static char *find_account(const struct provision *provision, const struct session *session,
			  const struct buffer *credential)
{
	const struct agent_login *login = &provision->profile->login;
	json_auto_t *file = login->account_file
				    ? session_json(provision, session, login->account_file)
				    : json_loadb(credential->data, credential->len, 0, NULL);
	const char *name =
		login->account ? json_string_value(json_member(file, login->account)) : NULL;

	return name && *name ? xstrndup(name, ACCOUNT_LIMIT) : NULL;
}

static void report_account(const struct provision *provision, const struct session *session)
{
	const struct store *store = &provision->workspace->store;
	const struct profile *profile = provision->profile;
	AUTO_FREE char *record = login_path(profile, ".account"), *account = NULL;
	AUTO(buffer) credential = { 0 };
	AUTO(buffer) known = { 0 };
	bool first;

	if (!login_has_credential(store, profile))
		return;
	read_credential(store, profile, profile->login.file, &credential);
	account = find_account(provision, session, &credential);
	first = read_file(store->dir, record, ACCOUNT_LIMIT, &known) < 0;
	if (!first && (!account || streq(account, buffer_text(&known))))
		return;
	replace_file(store->dir, record, account ?: "", strlen(account ?: ""), VOLATILE);
	if (known.len) {
		say("the %s login that sessions share has changed from '%s' to '%s'", profile->name,
		    quote(known.data), quote(account));
		say_hint("if that was not you, 'session logout %s' clears it", profile->name);
	} else {
		say("later sessions share this %s login%s%s%s; 'session logout' clears it",
		    profile->name, account ? " (" : "", account ? quote(account) : "",
		    account ? ")" : "");
	}
}

/*
 * Gemini CLI saves its credential by renaming a file over our symlink, so we move that file to the
 * shared login afterwards. The delay does no harm, since Gemini's refresh tokens can be reused.
 */
static int collect_credential(const struct provision *provision, const struct session *session,
			      const char *name, struct error *err)
{
	const struct profile *profile = provision->profile;
	const struct tree *tree = linked_tree(profile, session);
	AUTO_FREE char *path = login_path(profile, "");
	AUTO_FD int shared = -1;
	struct stat st;
	int r, upper;

	if (!tree)
		return 0;
	upper = tree_open_upper(session->project, tree, err);
	if (upper < 0)
		return upper;
	if (tree_stat(upper, name, &st) < 0 || !S_ISREG(st.st_mode))
		return 0;
	shared = tree_open(provision->workspace->store.dir, path, O_PATH | O_DIRECTORY);
	r = shared < 0 ? shared : tree_rename(upper, name, shared, name, 0);
	return r < 0 ? fail(err, -r, "cannot keep the %s login", profile->name) : 0;
}

void login_finish(const struct provision *provision, const struct session *session, int lock)
{
	AUTO(strings) names = credential_names(provision->profile);

	list_each (name, &names) {
		AUTO(error) err = { 0 };

		if (collect_credential(provision, session, *name, &err) < 0)
			say_error(&err);
	}
	login_key_collect(provision, session);
	prune_if_alone(&provision->workspace->store, provision->profile, lock);
	report_account(provision, session);
}

/* The directory itself stays, since running sessions have it mounted. */
int login_clear(const struct store *store, const struct profile *profile, struct error *err)
{
	static const char *const records[] = { ".account", ".key", ".answers", ".settings" };
	bool had_login =
		login_has_credential(store, profile) || login_key_is_shared(store, profile);
	AUTO_FREE char *path = login_path(profile, "");
	AUTO_FD int dir = tree_open(store->dir, path, O_RDONLY | O_DIRECTORY);
	AUTO(strings) names = { 0 };
	int r = dir < 0 ? dir : tree_list(dir, &names);

	list_each (name, &names) {
		if (r < 0)
			break;
		r = tree_remove(dir, *name);
	}
	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot clear '%s/%s'", quote(store->path), path);
	for (size_t i = 0; i < ARRAY_SIZE(records); i++) {
		AUTO_FREE char *record = login_path(profile, records[i]);

		unlinkat(store->dir, record, 0);
	}
	return had_login;
}
