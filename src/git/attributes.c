#include "session/git/attributes.h"

#include "session/util/text.h"

/* Every conflict has three markers, so their size must be bounded for a merge's to be. */
#define MAX_MARKER_SIZE 256

void merge_config_release(struct merge_config *config)
{
	list_each (driver, &config->drivers) {
		free(driver->name);
		free(driver->command);
	}
	free(config->drivers.at);
	free(config->default_driver);
}

static enum directory_renames parse_directory_renames(const char *value)
{
	static const char *const yes[] = { "true", "yes", "on", "1" };
	static const char *const no[] = { "false", "no", "off", "0" };

	for (size_t i = 0; i < ARRAY_SIZE(yes); i++) {
		if (strcasecmp(value, yes[i]) == 0)
			return DIRECTORY_RENAMES_FOLLOW;
		if (strcasecmp(value, no[i]) == 0)
			return DIRECTORY_RENAMES_IGNORE;
	}
	return DIRECTORY_RENAMES_CONFLICT;
}

static void read_setting(struct merge_config *config, const char *key, const char *value)
{
	const char *name = strchr(key, '.') + 1, *last = strrchr(name, '.');

	if (last && streq(last, ".driver")) {
		*list_push(&config->drivers) =
			(struct merge_driver){ xstrndup(name, last - name), xstrdup(value) };
	} else if (streq(name, "default")) {
		free(config->default_driver);
		config->default_driver = xstrdup(value);
	} else if (streq(name, "directoryrenames")) {
		config->directory_renames = parse_directory_renames(value);
	} else if (streq(name, "conflictstyle")) {
		config->shows_base = has_suffix(value, "diff3");
	}
}

int merge_config_read(struct merge_config *config, const struct git *git, struct error *err)
{
	AUTO(buffer) output = { 0 };
	struct fields fields;
	int r = git_run(git, GIT_IO(.output = &output, .may_say_no = true), err, "config", "-z",
			"--get-regexp", "^merge\\.");

	if (r < 0)
		return r;
	fields = fields_of(&output);
	for (char *value; (value = fields_take(&fields, '\0'));) {
		const char *key = strsep(&value, "\n");

		read_setting(config, key, value ?: "true");
	}
	return 0;
}

/* As in git, the user's drivers go before the built-in ones, and an unknown name means text. */
static struct merge_rule rule_for(const struct merge_config *config, const char *name)
{
	if (streq(name, "set"))
		return (struct merge_rule){ MERGE_TEXT };
	if (streq(name, "unset"))
		return (struct merge_rule){ MERGE_BINARY };
	if (streq(name, "unspecified") && config->default_driver)
		name = config->default_driver;
	list_each_reverse (driver, &config->drivers)
		if (streq(driver->name, name))
			return (struct merge_rule){ MERGE_DRIVER, driver };
	if (streq(name, "union"))
		return (struct merge_rule){ MERGE_UNION };
	return (struct merge_rule){ streq(name, "binary") ? MERGE_BINARY : MERGE_TEXT };
}

/* Each answer is a path, an attribute and its value. */
static const char *take_value(struct fields *fields)
{
	fields_take(fields, '\0');
	fields_take(fields, '\0');
	return fields_take(fields, '\0');
}

int merge_rules_read(struct merge_rule *rules, const struct strings *paths, const struct git *git,
		     const struct merge_config *config, struct error *err)
{
	AUTO(buffer) input = { 0 }, output = { 0 };
	struct fields fields;
	int r;

	list_each (path, paths)
		buffer_add(&input, *path, strlen(*path) + 1);
	r = git_run(git, GIT_IO(.input = &input, .output = &output), err, "check-attr", "-z",
		    "--stdin", "merge", "conflict-marker-size");
	if (r < 0)
		return r;
	fields = fields_of(&output);
	for (size_t i = 0; i < paths->len; i++) {
		const char *merge = take_value(&fields), *size = take_value(&fields);
		long marker_size;

		if (!merge || !size)
			return refuse(err, EIO, "'git check-attr' gave too few answers");
		rules[i] = rule_for(config, merge);
		rules[i].shows_base = config->shows_base;
		marker_size = strtol(size, NULL, 10);
		if (marker_size > 0)
			rules[i].marker_size =
				marker_size < MAX_MARKER_SIZE ? marker_size : MAX_MARKER_SIZE;
	}
	return 0;
}
