#include "session/run/key-answers.h"

#include "run/provision/answers.h"
#include "run/provision/key-files.h"
#include "run/provision/parts.h"
#include "session/util/text.h"

#include <sys/file.h>
#include <sys/param.h>

/* An agent can make up entries, and every start reads them all. */
#define MAX_TAILS 64

static const char *tail_of(const struct agent_file *file, const char *key)
{
	return key + strlen(key) - MIN(strlen(key), file->key_tail);
}

static void add_key(json_t *tails, const struct agent_file *file, const char *key, const char *seen)
{
	json_object_set_new(tails, tail_of(file, seen), json_string(tail_of(file, key)));
}

/* NULL if the variable is unset, or is fetched only once the sandbox is built. */
static const char *known_value(const struct settings *settings, const struct strings *env,
			       const char *name)
{
	if (variable_given(&settings->env_files, name) ||
	    variable_given(&settings->env_commands, name))
		return NULL;
	return variable_given(env, name);
}

/* The answer about a key that is not known yet is filed under its placeholder. */
static json_t *find_tails(const struct provision *provision, const struct kept_keys *kept,
			  const struct strings *env)
{
	const struct settings *settings = provision->workspace->settings;
	const struct profile *profile = provision->profile;
	json_t *tails = json_object();

	list_each (key, kept) {
		const char *value = key->value ?: known_value(settings, env, key->name);

		add_key(tails, &profile->file, value ?: key->placeholder, key->placeholder);
	}
	list_each (name, &profile->keys) {
		const char *value = known_value(settings, env, *name);

		if (value && !keys_stay_outside(settings))
			add_key(tails, &profile->file, value, value);
	}
	return tails;
}

/* The index of `tail` in the list, or -1. */
static ssize_t position(const json_t *list, const json_t *tail)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		if (json_equal(json_array_get(list, i), tail))
			return (ssize_t)i;
	return -1;
}

static void add_once(json_t *list, json_t *tail)
{
	if (position(list, tail) < 0)
		json_array_append(list, tail);
}

static json_t *list_copy(json_t *document, const char *member)
{
	json_t *list = json_array();

	json_array_extend(list, json_member(document, member));
	return list;
}

void key_answers_give(struct key_answers *answers, const struct provision *provision,
		      const struct session *session, const struct kept_keys *kept,
		      const struct strings *env)
{
	const struct profile *profile = provision->profile;
	bool outside = keys_stay_outside(provision->workspace->settings);
	json_auto_t *hosts = NULL, *stored = NULL, *own = NULL;
	AUTO_FREE char *path = NULL;

	if (!profile || !profile->file.path || !profile->file.key_answers.len)
		return;
	path = login_path(profile, ".answers");
	stored = object_load(provision->workspace->store.dir, path);
	hosts = agent_file_copy(session, profile);
	own = session_json(provision, session, profile->file.path);
	answers->tails = find_tails(provision, kept, env);
	answers->given = json_object();
	list_each (member, &profile->file.key_answers) {
		/* Where keys are passed, the agent may have any of those that a session has had. */
		json_auto_t *list = list_copy(outside ? NULL : stored, *member);
		json_auto_t *old = list_copy(own, *member);
		const char *seen;
		json_t *tail;

		json_object_foreach(answers->tails, seen, tail)
		{
			json_auto_t *entry = json_string(seen);

			if (position(json_member(hosts, *member), tail) >= 0 ||
			    position(json_member(stored, *member), tail) >= 0)
				add_once(list, entry);
		}
		if (json_equal(old, list) || agent_file_set(provision, session, *member, list) == 0)
			json_object_set(answers->given, *member, list);
	}
}

static json_t *real_tail(const struct key_answers *answers, json_t *seen)
{
	return json_object_get(answers->tails, json_string_value(seen)) ?: seen;
}

/* Only changes count, so an answer that came from the host lasts only while the host has it. */
static void record_changes(const struct key_answers *answers, const struct agent_file *file,
			   const json_t *before, const json_t *after, json_t *stored)
{
	json_t *seen;
	size_t i;

	json_array_foreach(before, i, seen)
	{
		ssize_t at = position(stored, real_tail(answers, seen));

		if (at >= 0 && position(after, seen) < 0)
			json_array_remove(stored, at);
	}
	json_array_foreach(after, i, seen)
	{
		if (json_is_string(seen) && json_string_length(seen) <= file->key_tail &&
		    strlen(json_string_value(seen)) == json_string_length(seen) &&
		    position(before, seen) < 0)
			add_once(stored, real_tail(answers, seen));
		if (json_array_size(stored) > MAX_TAILS)
			json_array_remove(stored, 0);
	}
}

void key_answers_collect(const struct key_answers *answers, const struct provision *provision,
			 const struct session *session)
{
	const struct profile *profile = provision->profile;
	json_auto_t *own = NULL, *stored = NULL;
	AUTO_FREE char *path = NULL;
	AUTO_FD int dir = -1;
	const char *member;
	json_t *before;

	own = answers->given ? session_json(provision, session, profile->file.path) : NULL;
	if (!own)
		return;
	dir = open_or_make_dir(provision->workspace->store.dir, STORE_LOGINS);
	if (dir < 0 || lock_fd(dir, LOCK_EX) < 0)
		return;
	path = login_path(profile, ".answers");
	stored = object_load(dir, path_name(path));
	json_object_foreach(answers->given, member, before)
	{
		json_auto_t *list = list_copy(stored, member);

		record_changes(answers, &profile->file, before, json_member(own, member), list);
		json_member_set(stored, member, json_array_size(list) ? list : NULL);
	}
	object_save(dir, path_name(path), stored);
}

void key_answers_release(struct key_answers *answers)
{
	json_decref(take(&answers->tails));
	json_decref(take(&answers->given));
}
