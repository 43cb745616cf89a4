#include "run/provision/settings-source.h"

#include "session/util/text.h"

#include <fnmatch.h>

void source_release(struct source *source)
{
	json_decref(source->documents);
	json_decref(source->variables);
}

void source_find(const struct source *source, const char *member, json_t *found)
{
	AUTO_FREE char *file = member_file(member);

	if (source->dir && !json_object_get(source->documents, file))
		json_object_set_new(source->documents, file,
				    document_load(source->dir, file) ?: json_object());
	members_find(json_object_get(source->documents, file), member,
		     source->provision->workspace->root, found);
}

void source_find_strings(const struct source *source, const struct strings *members,
			 struct strings *values)
{
	list_each (member, members) {
		json_auto_t *found = json_object();
		const char *steps;
		json_t *value;

		source_find(source, *member, found);
		json_object_foreach(found, steps, value)
		{
			if (json_string_length(value))
				strings_add(values, json_string_value(value));
		}
	}
}

const char *last_step(const char *steps)
{
	const char *separator = strrchr(steps, *STEP_SEPARATOR);

	return separator ? separator + 1 : steps;
}

struct source source_open(const struct provision *provision, const struct profile *profile,
			  const char *dir)
{
	const struct source source = { provision, profile, dir, json_object(), json_object() };
	json_auto_t *found = json_object();
	const char *steps;
	json_t *value;

	list_each (member, &profile->own_settings.env)
		source_find(&source, *member, found);
	json_object_foreach(found, steps, value)
	{
		AUTO_FREE char *text = json_dumps(value, JSON_ENCODE_ANY);

		json_object_set_new(source.variables, last_step(steps),
				    json_string(json_string_value(value) ?: text));
	}
	return source;
}

/* Whether an entry of the setting 'env' passes or sets the variable. */
static bool is_passed(const struct strings *entries, const char *name)
{
	list_each (entry, entries)
		if (getenv(name) && fnmatch(*entry, name, 0) == 0)
			return true;
	return variable_given(entries, name);
}

const char *source_variable(const struct source *source, const char *name)
{
	const struct settings *settings = source->provision->workspace->settings;
	const struct profile *profile = source->profile;
	const char *value = json_string_value(json_object_get(source->variables, name));

	if (!value)
		value = variable_given(&settings->env, name) ?: variable_given(&profile->env, name);
	if (!value && (is_passed(&settings->env, name) || is_passed(&profile->env, name) ||
		       is_passed(&profile->keys, name)))
		value = getenv(name);
	if (!value &&
	    (variable_given(&settings->env_files, name) ||
	     variable_given(&settings->env_commands, name) || tokens_find(&settings->tokens, name)))
		value = "1";
	return value && *value ? value : NULL;
}

/* "--option=value" also stands for those two words. */
static bool has_option(const struct strings *command, const char *option)
{
	list_each (word, command) {
		const char *rest = skip_prefix(option, *word);

		if (rest && (!*rest || (*rest == '=' && word[1] && streq(rest + 1, word[1]))))
			return true;
	}
	return false;
}

/* A condition is an option, "MEMBER=VALUE", or a variable that is switched on. */
static bool holds(const struct source *source, const char *condition)
{
	const char *value = strchr(condition, '=');
	AUTO(strings) member = { 0 };
	AUTO(strings) values = { 0 };

	if (*condition == '-')
		return has_option(source->provision->command, condition);
	if (!value) {
		value = source_variable(source, condition);
		return value && !streq(value, "0") && strcasecmp(value, "false") != 0;
	}
	strings_adopt(&member, xstrndup(condition, value - condition));
	source_find_strings(source, &member, &values);
	return strings_contain(&values, value + 1);
}

bool source_chooses(const struct source *source, const struct provider *provider)
{
	list_each (condition, &provider->conditions)
		if (holds(source, *condition))
			return true;
	return false;
}

char *source_expand(const struct source *source, const char *text, const char *characters)
{
	const char *start = strstr(text, "${"), *middle = start ? strstr(start, ":-") : NULL;
	const char *end = middle ? strchr(middle, '}') : NULL, *value;
	AUTO_FREE char *name = NULL, *fallback = NULL;

	if (!end)
		return xstrdup(text);
	name = xstrndup(start + 2, middle - start - 2);
	fallback = xstrndup(middle + 2, end - middle - 2);
	value = source_variable(source, name);
	if (!value || (characters && value[strspn(value, characters)]))
		value = fallback;
	return format("%.*s%s%s", (int)(start - text), text, value, end + 1);
}

struct source source_open_users(const struct provision *provision, const struct profile *profile)
{
	const char *dir = profile->state.path;

	return source_open(provision, profile,
			   dir && !path_within(dir, provision->workspace->root) ? dir : NULL);
}
