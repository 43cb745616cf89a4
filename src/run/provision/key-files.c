#include "run/provision/key-files.h"

#include "run/provision/answers.h"
#include "run/provision/login-key.h"
#include "run/provision/provider-keys.h"
#include "session/config/members.h"
#include "session/net/keeper.h"
#include "session/run/login.h"
#include "session/store/base.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>
#include <inttypes.h>

bool keys_stay_outside(const struct settings *settings)
{
	return !settings->keys_inside && settings->net != NET_HOST;
}

bool token_is_available(const struct settings *settings, const struct token *token)
{
	return settings->net != NET_HOST && token == tokens_find(&settings->tokens, token->name) &&
	       (token->file || token->command || *(getenv(token->name) ?: ""));
}

void stored_keys_release(struct stored_keys *keys)
{
	list_each (key, keys) {
		free(key->file);
		free(key->steps);
		free(key->name);
		free(key->value);
		free(key->placeholder);
	}
	free(take(keys).at);
}

void stored_keys_add(struct stored_keys *keys, const char *file, const char *steps,
		     const char *name, const char *value)
{
	char *placeholder;

	if (!value || strlen(value) < KEY_MIN || skip_prefix(value, PLACEHOLDER_PREFIX))
		return;
	placeholder = format(PLACEHOLDER_PREFIX "%s-in-%s", steps ?: name, file ?: "login");
	for (char *at = placeholder; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_-.", *at))
			*at = '.';
	*list_push(keys) =
		(struct stored_key){ file ? xstrdup(file) : NULL, steps ? xstrdup(steps) : NULL,
				     xstrdup(name), xstrdup(value), placeholder };
}

static json_t *load_credential(const struct provision *provision, struct buffer *text)
{
	const struct profile *profile = provision->profile;
	AUTO_FREE char *dir = login_path(profile, ""), *path = path_join(provision->store, dir);
	AUTO_FD int login = profile->login.file && profile->login.file_key
				    ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC)
				    : -1;

	if (login < 0 || tree_read(login, profile->login.file, DOCUMENT_LIMIT, text) < 0)
		return NULL;
	return json_loads(buffer_text(text), 0, NULL);
}

/* A credential with an account is a subscription's, which the agent must be able to refresh. */
static void find_in_credential(const struct provision *provision, struct buffer *text,
			       struct stored_keys *keys)
{
	const struct agent_login *login = &provision->profile->login;
	json_auto_t *credential = load_credential(provision, text);

	if (credential && !(login->account && json_member(credential, login->account)))
		stored_keys_add(keys, NULL, NULL, login->file_key,
				json_string_value(json_member(credential, login->file_key)));
}

void stored_keys_find_login(const struct provision *provision, struct stored_keys *keys)
{
	AUTO(buffer) text = { 0 };

	login_key_find(provision, keys);
	find_in_credential(provision, &text, keys);
}

/* Replaces `from` where it is a whole value, and leaves the rest of the text as it was written. */
static bool replace_value(struct buffer *text, const char *from, const char *to)
{
	const char *start = buffer_text(text), *rest = start;
	struct buffer out = { 0 };

	for (const char *at = start; (at = strstr(at, from)); at += strlen(from)) {
		if (at == start || !strchr("\"'= \t", at[-1]) ||
		    !strchr("\"' \t\r\n#", at[strlen(from)]))
			continue;
		buffer_format(&out, "%.*s%s", (int)(at - rest), rest, to);
		rest = at + strlen(from);
	}
	if (rest == start)
		return false;
	buffer_add_text(&out, rest);
	buffer_release(text);
	*text = out;
	return true;
}

/* Rewriting the document is for a value that is written with escapes. */
static bool set_member(const struct stored_key *key, struct buffer *text, const char *from,
		       const char *to)
{
	json_auto_t *document = key->file ? document_parse(key->file, text) : NULL;
	json_auto_t *value = json_string(to);

	if (!document || !streq(json_string_value(member_get(document, key->steps)) ?: "", from))
		return false;
	document_set(key->file, text, key->steps, value);
	return true;
}

/* Puts in the placeholders of one file's keys, or takes them out. Returns whether that changed it.
 */
static bool convert(const struct stored_keys *keys, const char *file, bool outside,
		    struct buffer *text)
{
	bool changed = false;

	list_each (key, keys) {
		const char *from = outside ? key->value : key->placeholder;
		const char *to = outside ? key->placeholder : key->value;

		if (streq(key->file ?: "", file) &&
		    (replace_value(text, from, to) || set_member(key, text, from, to)))
			changed = true;
	}
	return changed;
}

void key_files_list(const struct stored_keys *keys, const char *dir, struct strings *names)
{
	list_each (key, keys) {
		AUTO_FREE char *path = path_join(dir, key->file);
		struct stat st;

		if (lstat(path, &st) == 0 && S_ISREG(st.st_mode))
			strings_add(names, key->file);
	}
	strings_sort(names);
}

static int write_copy(int layer, const char *name, const char *source, const char *text)
{
	AUTO_FREE char *path = path_join(source, name);
	AUTO_FD int fd = tree_open(layer, name, O_WRONLY | O_CREAT | O_EXCL);
	struct stat st;

	if (fd < 0)
		return fd;
	if (stat(path, &st) < 0 || fchmod(fd, st.st_mode & ACCESSPERMS) < 0)
		return or_errno(-1);
	return write_all(fd, text, strlen(text));
}

int key_files_add_layer(struct project *project, const struct tree *tree,
			const struct stored_keys *keys, struct stack *stack, struct error *err)
{
	AUTO_FREE char *name = format("%s.placeholders", tree->name), *version = NULL;
	AUTO(strings) files = { 0 };
	AUTO(strings) texts = { 0 };
	struct id id;
	int layer;

	key_files_list(keys, tree->source, &files);
	if (!files.len)
		return 0;
	list_each (file, &files) {
		AUTO_FREE char *path = path_join(tree->source, *file);
		AUTO(buffer) text = { 0 };
		int r = read_file(AT_FDCWD, path, DOCUMENT_LIMIT, &text);

		if (r < 0)
			return fail(err, -r, "cannot read '%s'", quote(path));
		convert(keys, *file, true, &text);
		strings_add(&texts, buffer_text(&text));
	}
	version = format("%s %" PRIx64, stack->at[0].text,
			 fingerprint_add(fingerprint_add(0, &files), &texts));
	if (base_recall(project, name, version, stack))
		return 0;
	layer = layer_create_over(project, stack, &id, err);
	if (layer < 0)
		return layer;
	for (size_t i = 0; i < texts.len; i++) {
		int r = write_copy(layer, files.at[i], tree->source, texts.at[i]);

		if (r < 0)
			return fail(err, -r, "cannot copy '%s/%s'", quote(tree->source),
				    files.at[i]);
	}
	stack_push(stack, id);
	return base_remember(project, name, version, stack, err);
}

static void cover(const struct visibility *visibility, const char *place, const struct buffer *text)
{
	mounts_add(visibility->mounts, MOUNT_FILE, place, buffer_text(text),
		   "an agent's file, with or without its keys");
}

/* A symlink's target in the project stays as it is, since the agent is there to work on it. */
static void cover_settings(const struct visibility *visibility, struct project *project,
			   const struct stored_keys *keys, const char *file)
{
	const struct provision *provision = visibility->provision;
	AUTO_FREE char *path = path_join(provision->profile->state.path, file);
	AUTO_FREE char *place = sandbox_path(visibility, path);
	const struct tree *tree = trees_innermost(visibility->trees, place);
	AUTO(buffer) text = { 0 };
	int r;

	if (passes_project(provision, path) || !visibility_has(visibility, place))
		return;
	if (tree && tree->kind == TREE_STATE)
		r = stack_read_file(project, &tree->own, path_within(place, tree->path), &text);
	else
		r = read_file(AT_FDCWD, path, DOCUMENT_LIMIT, &text);
	if (r >= 0 && convert(keys, file, keys_stay_outside(provision->workspace->settings), &text))
		cover(visibility, place, &text);
}

static void cover_credential(const struct visibility *visibility)
{
	const struct provision *provision = visibility->provision;
	AUTO(stored_keys) keys = { 0 };
	AUTO(buffer) text = { 0 };
	AUTO_FREE char *place = NULL;

	find_in_credential(provision, &text, &keys);
	if (!convert(&keys, "", true, &text))
		return;
	place = path_join(LOGIN_MOUNT, provision->profile->login.file);
	cover(visibility, place, &text);
}

void key_files_cover(const struct visibility *visibility, struct project *project)
{
	const struct provision *provision = visibility->provision;
	AUTO(stored_keys) keys = { 0 };
	AUTO(strings) files = { 0 };

	if (!provision->profile)
		return;
	provider_find_stored(provision, provision->profile, &keys);
	list_each (key, &keys)
		strings_add(&files, key->file);
	strings_sort(&files);
	list_each (file, &files)
		cover_settings(visibility, project, &keys, *file);
	if (keys_stay_outside(provision->workspace->settings))
		cover_credential(visibility);
}
