#include "run/provision/login-key.h"

#include "run/provision/answers.h"
#include "run/provision/parts.h"
#include "session/net/keeper.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <inttypes.h>

#define KEY_LIMIT 1024
/* As much of a key as its provider's console shows. */
#define SHOWN_LENGTH 4

static json_t *key_of(json_t *file, const struct profile *profile)
{
	json_t *key = json_object_get(file, profile->login.key_member);

	return json_string_length(key) > SHOWN_LENGTH && json_string_length(key) <= KEY_LIMIT
		       ? json_incref(key)
		       : NULL;
}

static json_t *shared_key(const struct store *store, const struct profile *profile)
{
	AUTO_FREE char *path = login_path(profile, ".key");
	json_auto_t *file = profile->login.key_member ? object_load(store->dir, path) : NULL;

	return key_of(file, profile);
}

bool login_key_is_shared(const struct store *store, const struct profile *profile)
{
	json_auto_t *key = shared_key(store, profile);

	return key;
}

/* This file in the directory of a session has the fingerprint of the key that it was lent. */
static char *receipt_name(const struct profile *profile)
{
	return format("%s.lent", profile->name);
}

static char *fingerprint_of(const json_t *key)
{
	AUTO(strings) text = { 0 };

	strings_add(&text, json_string_value(key) ?: "");
	return format("%" PRIx64, fingerprint_add(0, &text));
}

static json_t *key_to_lend(const struct provision *provision)
{
	const struct profile *profile = provision->profile;
	const struct store *store = &provision->workspace->store;
	json_t *key = shared_key(store, profile);
	json_auto_t *hosts = NULL;

	if (key || !profile->login.key_member || profile->needs_no_login ||
	    login_has_credential(store, profile))
		return key;
	hosts = object_load(AT_FDCWD, profile->file.path);
	return key_of(hosts, profile);
}

static void add_stored(const struct profile *profile, const json_t *key, struct stored_keys *keys)
{
	stored_keys_add(keys, NULL, NULL, profile->login.key_member, json_string_value(key));
}

void login_key_find(const struct provision *provision, struct stored_keys *keys)
{
	json_auto_t *key = key_to_lend(provision);

	add_stored(provision->profile, key, keys);
}

void login_key_lend(const struct provision *provision, const struct session *session)
{
	const struct profile *profile = provision->profile;
	AUTO_FREE char *receipt = receipt_name(profile), *fingerprint = NULL;
	json_auto_t *key = key_to_lend(provision), *placeholder = NULL;
	AUTO(stored_keys) kept = { 0 };

	if (!profile->login.key_member)
		return;
	if (keys_stay_outside(provision->workspace->settings))
		add_stored(profile, key, &kept);
	placeholder = kept.len ? json_string(kept.at[0].placeholder) : NULL;
	/* A run that was killed has not given its key back. */
	if (unlinkat(session->dir, receipt, 0) == 0 && !key)
		agent_file_set(provision, session, profile->login.key_member, NULL);
	if (!key ||
	    agent_file_set(provision, session, profile->login.key_member, placeholder ?: key) < 0)
		return;
	fingerprint = fingerprint_of(key);
	replace_file(session->dir, receipt, fingerprint, strlen(fingerprint), VOLATILE);
}

bool login_key_is_lent(const struct session *session, const struct profile *profile)
{
	AUTO_FREE char *receipt = receipt_name(profile);

	return faccessat(session->dir, receipt, F_OK, 0) == 0;
}

static bool was_lent(const struct session *session, const struct profile *profile,
		     const json_t *key)
{
	AUTO_FREE char *receipt = receipt_name(profile), *fingerprint = fingerprint_of(key);
	AUTO(buffer) text = { 0 };

	return read_file(session->dir, receipt, KEY_LIMIT, &text) == 0 &&
	       streq(buffer_text(&text), fingerprint);
}

void login_key_collect(const struct provision *provision, const struct session *session)
{
	const struct profile *profile = provision->profile;
	const struct store *store = &provision->workspace->store;
	const char *member = profile->login.key_member;
	json_auto_t *file = member ? session_json(provision, session, profile->file.path) : NULL;
	json_auto_t *key = key_of(file, profile), *shared = shared_key(store, profile);
	AUTO_FREE char *path = login_path(profile, ".key");

	/* The agent has logged out, or in by another way. */
	if (file && !key && shared && was_lent(session, profile, shared))
		unlinkat(store->dir, path, 0);
	if (!key)
		return;
	if (!skip_prefix(json_string_value(key), PLACEHOLDER_PREFIX) &&
	    !was_lent(session, profile, key) && !json_equal(key, shared)) {
		json_auto_t *record = json_pack("{sO}", member, key);
		AUTO_FD int dir = open_or_make_dir(store->dir, STORE_LOGINS);

		if (object_save(dir, path_name(path), record) < 0)
			return;
		say("later sessions share this %s key (...%s); 'session logout' clears it",
		    profile->name,
		    quote(json_string_value(key) + json_string_length(key) - SHOWN_LENGTH));
	}
	agent_file_set(provision, session, member, NULL);
}
