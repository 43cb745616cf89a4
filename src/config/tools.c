#include "session/config/tools.h"

#include "session/config/keys.h"
#include "session/util/text.h"

#define FIELD(name) offsetof(struct tool, name)

static const struct embedded_ini table[] = {
#include "tools.inc"
};

static const struct key keys[] = {
	{ "env", &variable_values, FIELD(env), NULL },
	{ "mirror", &word_values, FIELD(mirrors), NULL },
	{ "install", &optional_path_values, FIELD(installs), NULL },
	{ "glob", &optional_path_values, FIELD(globs), NULL },
	{ "ro", &optional_path_values, FIELD(ro), NULL },
	{ "cache", &optional_path_values, FIELD(caches), NULL },
	{ "conf", &optional_path_values, FIELD(confs), NULL },
	{ "script", &optional_path_values, FIELD(scripts), NULL },
	{ "git", &optional_path_values, FIELD(git_confs), NULL },
	{ "text", &optional_path_values, FIELD(texts), NULL },
	{ "check", &optional_path_values, FIELD(checks), NULL },
	{ "marker", &word_values, FIELD(markers), NULL },
	{ "part", &word_values, FIELD(parts), NULL },
	{ "sign", &word_values, FIELD(signs), NULL },
	{ 0 },
};

struct loading {
	struct tools *tools;
	bool toolchains;
};

static int apply_entry(const struct ini_entry *entry, void *context, struct error *err)
{
	const struct loading *loading = context;
	struct tools *tools = loading->tools;

	if (!entry->key) {
		list_push(tools)->name = xstrdup(entry->section);
		return 0;
	}
	if (tools->len > 1 && !loading->toolchains && !streq(entry->key, "marker") &&
	    !streq(entry->key, "part"))
		return 0;
	return keys_apply(keys, &tools->at[tools->len - 1], entry, "/", err);
}

int tools_load(struct tools *tools, const struct settings *settings, struct error *err)
{
	struct loading loading = { tools, settings->toolchains };

	list_push(tools)->name = xstrdup("");
	return ini_read(table->text, strlen(table->text), table->name, apply_entry, &loading, err);
}

void tools_release(struct tools *tools)
{
	list_each (tool, tools) {
		keys_release(keys, tool);
		free(tool->name);
	}
	free(take(tools).at);
}
