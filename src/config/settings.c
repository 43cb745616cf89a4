#include "session/config/settings.h"

#include "session/config/keys.h"
#include "session/config/secret.h"
#include "session/config/trust.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>

static const char *const net_modes[] = {
	[NET_HOST] = "host",
	[NET_PUBLIC] = "public",
	[NET_ALLOW] = "allow",
	[NET_NONE] = "none",
};

static int parse_net(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	for (size_t mode = 0; mode < ARRAY_SIZE(net_modes); mode++) {
		if (strcasecmp(text, net_modes[mode]) == 0) {
			*(enum net_mode *)field = mode;
			return 0;
		}
	}
	return refuse(err, EINVAL, "'%s' is not 'public', 'allow', 'none' or 'host'", quote(text));
}

static const struct value_type net_value = { .parse = parse_net };

/* The letters that are left out are Backspace, Tab and Enter. Ctrl-[ is Esc. */
static int parse_control_key(void *field, const char *text, UNUSED const char *dir,
			     struct error *err)
{
	bool valid = strlen(text) == 6 && strncasecmp(text, "ctrl-", 5) == 0 &&
		     strchr("abcdefgklnopqrstuvwxyz\\]^_", tolower((unsigned char)text[5]));

	if (!valid && !streq(text, "none"))
		return refuse(err, EINVAL,
			      "'%s' is not 'none', or a free key such as 'ctrl-q' or 'ctrl-]'",
			      quote(text));
	*(char *)field = (char)(valid ? text[5] & 0x1f : 0);
	return 0;
}

static const struct value_type control_key_value = { .parse = parse_control_key };

static int parse_keys(void *field, const char *text, UNUSED const char *dir, struct error *err)
{
	*(bool *)field = strcasecmp(text, "inside") == 0;
	if (*(bool *)field || strcasecmp(text, "outside") == 0)
		return 0;
	return refuse(err, EINVAL, "it is either 'outside' or 'inside'");
}

static const struct value_type keys_value = { .parse = parse_keys };

#define FIELD(name) offsetof(struct settings, name)

static const struct key keys[] = {
	{ "profile", &text_value, FIELD(profile), NULL },
	{ "ro", &path_values, FIELD(ro), NULL },
	{ "rw", &path_values, FIELD(rw), NULL },
	{ "env", &variable_values, FIELD(env), NULL },
	{ "env-file", &named_path_values, FIELD(env_files), NULL },
	{ "env-command", &named_command_values, FIELD(env_commands), NULL },
	{ "token", &token_values, FIELD(tokens), NULL },
	{ "keys", &keys_value, FIELD(keys_inside), "outside" },
	{ "mcp", &word_values, FIELD(mcp), NULL },
	{ "toolchains", &flag_value, FIELD(toolchains), "yes" },
	{ "ssh-agent", &flag_value, FIELD(ssh_agent), "no" },
	{ "gpu", &flag_value, FIELD(gpu), "no" },
	{ "directory-renames", &flag_value, FIELD(directory_renames), "yes" },
	{ "sudo", &flag_value, FIELD(sudo), "yes" },
	{ "memory", &memory_limit, FIELD(limits.of[RESOURCE_MEMORY]), NULL },
	{ "cpus", &cpus_limit, FIELD(limits.of[RESOURCE_CPUS]), NULL },
	{ "pids", &pids_limit, FIELD(limits.of[RESOURCE_PIDS]), NULL },
	{ "disk", &disk_limit, FIELD(limits.of[RESOURCE_DISK]), NULL },
	{ "command-log", &flag_value, FIELD(command_log), "yes" },
	{ "deny-program", &program_names, FIELD(denied_programs), NULL },
	{ "hide", &pattern_values, FIELD(hide), NULL },
	{ "hold", &pattern_values, FIELD(hold), NULL },
	{ "packages", &pattern_values, FIELD(packages), NULL },
	{ "include", &pattern_values, FIELD(include), NULL },
	{ "test", &verbatim_value, FIELD(test), NULL },
	{ "copy-limit", &size_value, FIELD(copy_limit), "2 GB" },
	{ "trash-size", &size_value, FIELD(trash_size), "2 GB" },
	{ "trash-age", &duration_value, FIELD(trash_age), "14 days" },
	{ "net", &net_value, FIELD(net), "public" },
	{ "allow-host", &word_values, FIELD(allow_hosts), NULL },
	{ "host-port", &port_values, FIELD(host_ports), NULL },
	{ "publish", &port_values, FIELD(publish), NULL },
	{ "detach-key", &control_key_value, FIELD(detach_key), "ctrl-\\" },
	{ "pre-run", &command_values, FIELD(hooks[HOOK_PRE_RUN]), NULL },
	{ "post-run", &command_values, FIELD(hooks[HOOK_POST_RUN]), NULL },
	{ "pre-commit", &command_values, FIELD(hooks[HOOK_PRE_COMMIT]), NULL },
	{ "post-commit", &command_values, FIELD(hooks[HOOK_POST_COMMIT]), NULL },
	{ "post-discard", &command_values, FIELD(hooks[HOOK_POST_DISCARD]), NULL },
	{ "attention", &command_values, FIELD(hooks[HOOK_ATTENTION]), NULL },
	{ 0 },
};

const char *hook_name(enum hook hook)
{
	const struct key *key = keys;

	while (key->offset != FIELD(hooks) + hook * sizeof(struct strings))
		key++;
	return key->name;
}

static void add_assignment(struct settings *settings, const struct key *key, const char *value,
			   const char *origin, bool ignored)
{
	if (!ignored && !key->type->list)
		list_each_reverse (earlier, &settings->assignments)
			if (earlier->key == key->name && !earlier->ignored) {
				earlier->overridden = true;
				break;
			}
	*list_push(&settings->assignments) = (struct assignment){
		.key = key->name,
		.value = xstrdup(value),
		.origin = xstrdup(origin),
		.ignored = ignored,
	};
}

static int assign(struct settings *settings, const struct key *key, const char *value,
		  const char *dir, const char *origin, struct error *err)
{
	int r = key_set(key, settings, value, dir, err);

	if (r < 0)
		return r;
	add_assignment(settings, key, value, origin, false);
	return 0;
}

struct settings *settings_new(const char *root)
{
	struct settings *settings = xcalloc(1, sizeof(*settings));
	AUTO(error) never = { 0 };

	settings->root = xstrdup(root);
	for (const struct key *key = keys; key->name; key++)
		if (key->preset)
			assign(settings, key, key->preset, root, "default", &never);
	return settings;
}

void settings_free(struct settings *settings)
{
	if (!settings)
		return;
	keys_release(keys, settings);
	list_each (assignment, &settings->assignments) {
		free(assignment->value);
		free(assignment->origin);
	}
	free(settings->assignments.at);
	settings_free(settings->other_projects);
	free(settings->root);
	free(settings);
}

int settings_set(struct settings *settings, const char *name, const char *value, const char *cwd,
		 struct error *err)
{
	const struct key *key;
	AUTO_FREE char *path = NULL;
	int r = key_find(keys, name, &key, err);

	if (r < 0)
		return misuse(err, "--%s", err->message);
	/* The shell has expanded variables already, so a "$" here is part of the name. */
	if (key->type == &path_values && *value == '$')
		value = path = path_normalize(cwd, value);
	r = assign(settings, key, value, cwd, FROM_FLAG, err);
	return r < 0 ? misuse(err, "--%s", err->message) : 0;
}

/*
 * A value that is wrong counts as tightening, so that it is reported and not passed over. Not every
 * "no" tightens. Without 'toolchains', nothing masks the tools' secrets or names their mirrors.
 * Without 'directory-renames', there may be no seccomp listener to guard the disk.
 */
static bool tightens(const struct settings *settings, const struct key *key, const char *value)
{
	AUTO(error) wrong = { 0 };
	enum net_mode mode;
	uint64_t amount;
	bool on;

	switch (key->offset) {
	case FIELD(limits)... FIELD(limits.of[RESOURCE_COUNT - 1]):
		return key->type->parse(&amount, value, NULL, &wrong) < 0 ||
		       limit_tightens(&settings->limits,
				      (key->offset - FIELD(limits)) / sizeof(amount), amount);
	case FIELD(denied_programs):
		return true;
	case FIELD(command_log):
		return flag_value.parse(&on, value, NULL, &wrong) < 0 || on;
	case FIELD(hide):
	case FIELD(hold):
		return *value != '!';
	case FIELD(net):
		return parse_net(&mode, value, NULL, &wrong) < 0 || mode >= settings->net;
	case FIELD(keys_inside):
		return parse_keys(&on, value, NULL, &wrong) < 0 || !on;
	case FIELD(ssh_agent):
	case FIELD(gpu):
	case FIELD(sudo):
		return flag_value.parse(&on, value, NULL, &wrong) < 0 || !on;
	default:
		return false;
	}
}

/* Sections for projects override the rest of a file wherever they stand, so it is read twice. */
struct pass {
	struct settings *settings;
	enum settings_source source;
	bool for_projects;
	struct settings *target; /* of the current section; NULL if it is the other pass's */
};

static int covers_project(const char *operand, const char *root, struct error *err)
{
	static const struct key project = { "project", &verbatim_value, 0, NULL };
	const struct key quoted = { project.name, &text_value, 0, NULL };
	AUTO(strings) names = { 0 };
	AUTO_FREE char *path = NULL, *real = NULL;
	int r = key_split(strchr("\"'", *operand) ? &quoted : &project, operand, &names, err);

	if (r < 0)
		return r;
	if (!*names.at[0] || !strchr("/~$", *names.at[0]))
		return refuse(err, EINVAL,
			      "a project's section needs its whole path, as in "
			      "[project ~/src/app]");
	r = expand_path(names.at[0], "/", &path, err);
	if (r < 0)
		return r;
	real = realpath(path, NULL);
	return path_within(root, real ?: path) != NULL;
}

static int enter_section(struct pass *pass, const char *section, struct error *err)
{
	const char *operand = ini_section_operand(section, "project");
	int r;

	if (strcasecmp(section, "session") == 0) {
		pass->target = pass->for_projects ? NULL : pass->settings;
		return 0;
	}
	if (!operand || pass->source != SOURCE_USER) {
		refuse(err, EINVAL, "unknown section [%s]", quote(section));
		return hint(err, "keys go at the top, under [session]%s",
			    pass->source == SOURCE_USER ? " or under [project PATH]" : "");
	}
	pass->target = NULL;
	if (!pass->for_projects)
		return 0;
	r = covers_project(operand, pass->settings->root, err);
	if (r == 0 && !pass->settings->other_projects)
		pass->settings->other_projects = settings_new("/");
	pass->target = r > 0 ? pass->settings : pass->settings->other_projects;
	return r < 0 ? r : 0;
}

static int apply_entry(const struct ini_entry *entry, void *context, struct error *err)
{
	struct pass *pass = context;
	struct settings *settings = pass->target;
	AUTO(strings) values = { 0 };
	AUTO_FREE char *origin = NULL;
	const struct key *key;
	int r;

	if (!entry->key)
		return enter_section(pass, entry->section, err);
	if (!settings)
		return 0;
	origin = format("%s:%zu", entry->file, entry->line);
	r = key_find(keys, entry->key, &key, err);
	if (r < 0)
		return r;
	if (key->type == &token_values && pass->source != SOURCE_USER) {
		refuse(err, EPERM, "a project's file cannot grant a token");
		return hint(err,
			    "move that line to your own " USER_SETTINGS ", under [project PATH]");
	}
	r = key_split(key, entry->value, &values, err);
	if (r < 0)
		return r;
	list_each (value, &values) {
		if (pass->source == SOURCE_PROJECT && !tightens(settings, key, *value)) {
			add_assignment(settings, key, *value, origin, true);
			continue;
		}
		r = assign(settings, key, *value, settings->root, origin, err);
		if (r < 0)
			return r;
	}
	return 0;
}

int settings_parse(struct settings *settings, const struct buffer *text, const char *file,
		   enum settings_source source, struct error *err)
{
	struct pass general = { .settings = settings, .source = source, .target = settings };
	struct pass projects = { .settings = settings, .source = source, .for_projects = true };
	int r = ini_read(buffer_text(text), text->len, file, apply_entry, &general, err);

	if (r < 0 || source != SOURCE_USER)
		return r;
	return ini_read(buffer_text(text), text->len, file, apply_entry, &projects, err);
}

void settings_directories(struct strings *dirs)
{
	char *user = xdg_path("XDG_CONFIG_HOME", ".config", "session");

	strings_add(dirs, "/etc/session");
	if (user)
		strings_adopt(dirs, user);
}

char *settings_user_file(void)
{
	return xdg_path("XDG_CONFIG_HOME", ".config", "session/" USER_SETTINGS);
}

static int load_user_file(struct settings *settings, const char *dir, struct error *err)
{
	AUTO_FREE char *path = path_join(dir, USER_SETTINGS);
	AUTO(buffer) text = { 0 };
	int r = ini_load(path, &text, err);

	if (r < 0)
		return r;
	return settings_parse(settings, &text, path, SOURCE_USER, err);
}

static int load_project_file(struct settings *settings, struct error *err)
{
	AUTO_FREE char *path = path_join(settings->root, PROJECT_SETTINGS);
	AUTO(buffer) text = { 0 };
	int r = project_settings_read(settings->root, &text, err);

	if (r < 0 || !text.len)
		return r;
	return settings_parse(
		settings, &text, path,
		trust_holds(settings->root, &text) ? SOURCE_TRUSTED_PROJECT : SOURCE_PROJECT, err);
}

static int load_files(struct settings *settings, struct error *err)
{
	AUTO(strings) dirs = { 0 };

	settings_directories(&dirs);
	list_each (dir, &dirs) {
		int r = load_user_file(settings, *dir, err);

		if (r < 0)
			return r;
	}
	return load_project_file(settings, err);
}

int settings_load(struct settings **settings, const char *root, struct error *err)
{
	int r;

	*settings = settings_new(root);
	r = load_files(*settings, err);
	if (r < 0)
		settings_free(take(settings));
	return r;
}

const char *assignment_private_part(const struct assignment *assignment)
{
	const char *value = assignment->value, *mark = strpbrk(value, "=#");

	if (!mark || !matches_any(assignment->key, "env env-command token"))
		return NULL;
	if (streq(assignment->key, "token") &&
	    memmem(value, mark + 1 - value, " file=", strlen(" file=")))
		return NULL;
	return mark + 1;
}

const char *settings_origin(const struct settings *settings, const char *key, const char *value)
{
	list_each_reverse (assignment, &settings->assignments)
		if (!assignment->ignored && streq(assignment->key, key) &&
		    streq(assignment->value, value))
			return assignment->origin;
	return "default";
}

const char *settings_list_origin(const struct settings *settings, const char *key, size_t index)
{
	list_each (assignment, &settings->assignments)
		if (!assignment->ignored && streq(assignment->key, key) && index-- == 0)
			return assignment->origin;
	return "default";
}
