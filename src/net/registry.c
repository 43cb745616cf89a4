#include "session/net/registry.h"

#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <glob.h>

#define FILE_LIMIT (1 << 20)

/* pip keeps the files of its default index on a second host, which only its code knows. */
static const char pip_script[] =
	"from pip._internal.commands import create_command\n"
	"from pip._internal.models.index import PyPI\n"
	"options = create_command('install').parse_args([])[0]\n"
	"urls = [options.index_url, *options.extra_index_urls, *options.find_links]\n"
	"if any(PyPI.netloc in url for url in urls):\n"
	"    urls.append('https://' + PyPI.file_storage_domain)\n"
	"print('index =', *urls)\n";

static int ask(const char *const *argv, struct buffer *text, struct error *err)
{
	AUTO(buffer) errors = { 0 };
	int status = process_run(&PROCESS(.argv = argv, .cwd = "/"), NULL, text, &errors, err);

	if (status <= 0)
		return status;
	return refuse(err, EINVAL, "'%s' ended with status %d", argv[0], status);
}

static int ask_npm(struct buffer *text, struct error *err)
{
	return ask((const char *[]){ "npm", "config", "list", "--long", NULL }, text, err);
}

static int ask_pip(struct buffer *text, struct error *err)
{
	return ask((const char *[]){ "python3", "-c", pip_script, NULL }, text, err);
}

static int ask_apt(struct buffer *text, struct error *err)
{
	return ask((const char *[]){ "apt-get", "indextargets", "--no-release-info", "--format",
				     "source $(REPO_URI)", NULL },
		   text, err);
}

static void add_file(struct buffer *text, const char *dir, const char *name)
{
	AUTO_FREE char *path = path_join(dir, name);

	read_file(AT_FDCWD, path, FILE_LIMIT, text);
	buffer_add_text(text, "\n");
}

/* Each sparse index that cargo has used is kept as HOST-HASH, and names where its crates are. */
static void add_cargo_indexes(struct buffer *text, const char *home)
{
	AUTO_FREE char *pattern = path_join(home, "registry/index/*.*-*/config.json");
	glob_t found;

	if (glob(pattern, 0, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		AUTO_FREE char *dir = path_parent(found.gl_pathv[i]);
		const char *name = path_name(dir);

		buffer_format(text, "index = https://%.*s\n", (int)(strrchr(name, '-') - name),
			      name);
		add_file(text, dir, "config.json");
	}
	globfree(&found);
}

/* Stable cargo has no command that prints its settings. */
static int ask_cargo(struct buffer *text, struct error *err UNUSED)
{
	const char *moved = getenv("CARGO_HOME");
	AUTO_FREE char *home =
		moved ? xstrdup(moved) : path_join(home_directory() ?: "/", ".cargo");

	add_file(text, home, "config");
	add_file(text, home, "config.toml");
	add_cargo_indexes(text, home);
	for (char **variable = environ; *variable; variable++)
		if (skip_prefix(*variable, "CARGO_REGISTRIES_") && strstr(*variable, "_INDEX="))
			buffer_format(text, "index %s\n", strchr(*variable, '='));
	return 0;
}

static const struct registry {
	const char *tool;
	int (*ask)(struct buffer *text, struct error *err);
	const char *keys[4];
	const char *advice;
} registries[] = {
	{ "npm", ask_npm, { "registry" }, "see 'npm config get registry'" },
	{ "pip", ask_pip, { "index" }, "see 'python3 -m pip config list'" },
	{ "cargo",
	  ask_cargo,
	  { "registry", "index", "dl" },
	  "run 'cargo fetch' once outside a session, so that cargo records its registry" },
	{ "apt", ask_apt, { "source" }, "see /etc/apt/sources.list and /etc/apt/sources.list.d" },
};

static bool is_key(const char *word, const char *const *keys)
{
	for (; *keys; keys++)
		if (streq(word, *keys) ||
		    (*word == '@' && strchr(word, ':') && streq(strchr(word, ':') + 1, *keys)))
			return true;
	return false;
}

/* Reads INI, TOML and JSON alike: as words, where the URLs that follow a key are its values. */
static void scan_line(char *line, const char *const *keys, struct rules *rules)
{
	bool wanted = false;

	for (char *word; (word = strsep(&line, " \t\r\"'=,{}")) && !strchr("#;", *word ?: ' ');) {
		struct rule rule;

		if (!*word || streq(word, ":"))
			continue;
		if (!strstr(word, "://"))
			wanted = is_key(word, keys);
		else if (wanted && !rule_parse(skip_prefix(word, "sparse+") ?: word, &rule) &&
			 rule.port)
			*list_push(rules) = rule;
	}
}

void registry_scan(const char *text, const char *const *keys, struct rules *rules)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
		scan_line(line, keys, rules);
}

static int find_rules(const struct registry *registry, struct rules *rules, struct error *err)
{
	AUTO(buffer) text = { 0 };
	size_t before = rules->len;

	if (registry->ask(&text, err) < 0)
		return wrap(err, "cannot find the registries of %s", registry->tool);
	registry_scan(buffer_text(&text), registry->keys, rules);
	if (rules->len > before)
		return 0;
	refuse(err, ENOENT, "%s is not set to use any registry", registry->tool);
	return hint(err, "%s", registry->advice);
}

int registry_rules(const char *tool, struct rules *rules, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(registries); i++)
		if (streq(tool, registries[i].tool))
			return find_rules(&registries[i], rules, err);
	return misuse(err, "'@%s' is none of @npm, @pip, @cargo and @apt", quote(tool));
}
