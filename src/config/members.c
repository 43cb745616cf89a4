#include "session/config/members.h"

#include "session/config/state.h"
#include "session/config/toml.h"
#include "session/util/io.h"
#include "session/util/text.h"

#include <fnmatch.h>
#include <sys/stat.h>

#define BLANKS " \t"

static json_t *parse_variables(const char *text)
{
	AUTO_FREE char *lines = xstrdup(text);
	json_t *variables = json_object();

	for (char *rest = lines, *line; (line = strsep(&rest, "\r\n"));) {
		char *name = line + strspn(line, BLANKS), *value = strchr(line, '=');

		if (!value || *name == '#')
			continue;
		if (skip_prefix(name, "export "))
			name += strlen("export ");
		value += 1 + strspn(value + 1, BLANKS);
		name[strcspn(name, BLANKS "=")] = '\0';
		if (*value == '"' || *value == '\'') {
			*strchrnul(value + 1, *value) = '\0';
			value++;
		} else {
			value[strcspn(value, BLANKS "#")] = '\0';
		}
		json_object_set_new(variables, name, json_string(value));
	}
	return variables;
}

json_t *document_parse(const char *name, const struct buffer *text)
{
	json_auto_t *document = NULL;

	if (!text->len)
		return json_object();
	if (strlen(text->data) != text->len)
		return NULL;
	if (has_suffix(name, ".toml"))
		return toml_parse(text->data);
	if (has_suffix(name, ".env"))
		return parse_variables(text->data);
	document = json_loads(text->data, JSON_REJECT_DUPLICATES, NULL);
	return json_is_object(document) ? json_incref(document) : NULL;
}

json_t *document_load(const char *dir, const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);
	AUTO_FD int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	AUTO(buffer) text = { 0 };
	struct stat st;

	if (fd < 0 || fstat(fd, &st) < 0 || !S_ISREG(st.st_mode) ||
	    read_all(fd, DOCUMENT_LIMIT, &text) < 0)
		return NULL;
	return document_parse(name, &text);
}

void document_set(const char *name, struct buffer *text, const char *steps, json_t *value)
{
	AUTO_FREE char *names = xstrdup(steps), *dump = NULL;
	json_auto_t *document = NULL;
	AUTO(strings) path = { 0 };

	if (has_suffix(name, ".toml")) {
		for (char *rest = names, *step; (step = strsep(&rest, STEP_SEPARATOR));)
			strings_add(&path, step);
		toml_set(text, &path, value);
		return;
	}
	document = has_suffix(name, ".env") ? NULL : document_parse(name, text);
	if (!document)
		return;
	member_set(document, steps, value);
	dump = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	buffer_resize(text, 0);
	buffer_format(text, "%s\n", dump);
}

char *member_file(const char *member)
{
	return xstrndup(member, strcspn(member, "/"));
}

/* An agent files a project under the directory that it starts in, or under the main checkout. */
static bool step_matches(const char *step, const char *name, const char *root)
{
	AUTO_FREE char *normal = NULL, *checkout = NULL;

	if (strstr(name, STEP_SEPARATOR))
		return false;
	if (!streq(step, THE_PROJECT))
		return fnmatch(step, name, 0) == 0;
	normal = path_normalize("/", name);
	checkout = main_checkout(root);
	return streq(name, normal) && (path_within(name, root) || streq(name, checkout ?: root));
}

static void find_below(json_t *object, const char *path, const char *above, const char *root,
		       json_t *found)
{
	AUTO_FREE char *step = xstrndup(path, strcspn(path, "/"));
	const char *rest = strchr(path, '/'), *name;
	json_t *value;

	json_object_foreach(object, name, value)
	{
		AUTO_FREE char *steps = NULL;

		if (!step_matches(step, name, root))
			continue;
		steps = above ? format("%s" STEP_SEPARATOR "%s", above, name) : xstrdup(name);
		if (rest)
			find_below(value, rest + 1, steps, root, found);
		else
			json_object_set(found, steps, value);
	}
}

void members_find(json_t *document, const char *member, const char *root, json_t *found)
{
	const char *path = strchr(member, '/');

	if (path)
		find_below(document, path + 1, NULL, root, found);
}

json_t *member_get(json_t *document, const char *steps)
{
	AUTO_FREE char *names = xstrdup(steps);

	for (char *rest = names, *name; (name = strsep(&rest, STEP_SEPARATOR));)
		document = json_object_get(document, name);
	return document;
}

void member_set(json_t *document, const char *steps, json_t *value)
{
	AUTO_FREE char *name = xstrndup(steps, strcspn(steps, STEP_SEPARATOR));
	const char *rest = strstr(steps, STEP_SEPARATOR);
	json_t *child;

	if (!rest) {
		if (value)
			json_object_set(document, name, value);
		else
			json_object_del(document, name);
		return;
	}
	if (value && !json_object_get(document, name))
		json_object_set_new(document, name, json_object());
	child = json_object_get(document, name);
	member_set(child, rest + 1, value);
	if (json_is_object(child) && !json_object_size(child))
		json_object_del(document, name);
}
