#include "cli/command.h"
#include "cli/term/json.h"
#include "cli/term/output.h"
#include "session/run/limits.h"
#include "session/run/spec.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define VALUE_COLUMN 44

/* A value that is set in a file is often a key, and this output ends up in bug reports. */
static char *shown_value(const struct assignment *assignment)
{
	const char *rest = assignment_private_part(assignment);

	return rest ? format("%.*s...", (int)(rest - assignment->value), assignment->value)
		    : xstrdup(assignment->value);
}

static void print_row(const char *left, const char *right)
{
	AUTO(buffer) safe = { 0 };

	buffer_add_visible(&safe, left, strlen(left));
	printf("%-*s  %s# %s%s\n", VALUE_COLUMN, safe.data, color(stdout, COLOR_DIM), right,
	       color(stdout, COLOR_RESET));
}

static void print_settings(const struct settings *settings)
{
	list_each (assignment, &settings->assignments) {
		AUTO_FREE char *value = shown_value(assignment);
		AUTO_FREE char *line = format("%s%s = %s", assignment->ignored ? "# " : "",
					      assignment->key, value);
		AUTO_FREE char *origin =
			format("%s%s", quote(assignment->origin),
			       assignment->ignored ? ", ignored until 'session trust'" : "");

		if (!assignment->overridden)
			print_row(line, origin);
	}
}

/* Why a manager makes no cgroup is for `doctor` to say. */
static void explain_limits(const struct settings *settings, struct keeping *keeping)
{
	AUTO(error) ignored = { 0 };

	limits_explain(&settings->limits, keeping, &ignored);
}

static void print_limits(const struct settings *settings)
{
	struct keeping keeping[RESOURCE_COUNT];

	explain_limits(settings, keeping);
	printf("\n%sLimits:%s\n", color(stdout, COLOR_BOLD), color(stdout, COLOR_RESET));
	for (size_t i = 0; i < RESOURCE_COUNT; i++) {
		AUTO_FREE char *line = format("%-14s %s", resource_name(i), keeping[i].limit.text);
		AUTO_FREE char *how =
			format("%s%s", keeping[i].mechanism ? "kept by " : "", keeping[i].how);

		print_row(line, how);
	}
}

static json_t *json_limits(const struct settings *settings)
{
	struct keeping keeping[RESOURCE_COUNT];
	json_t *limits = json_object();

	explain_limits(settings, keeping);
	for (size_t i = 0; i < RESOURCE_COUNT; i++)
		json_object_set_new(limits, resource_name(i),
				    json_pack("{ss ss?}", "limit", keeping[i].limit.text,
					      "mechanism", keeping[i].mechanism));
	return limits;
}

static void print_mounts(const struct profile *profile, const struct mounts *mounts)
{
	printf("\n%sMounts, with %s%s:%s\n", color(stdout, COLOR_BOLD),
	       profile ? "the profile " : "no profile", profile ? profile->name : "",
	       color(stdout, COLOR_RESET));
	list_each (mount, mounts) {
		AUTO_FREE char *line =
			format("%-14s %s", mount_kind_name(mount->kind), quote(mount->target));

		print_row(line, quote(mount->reason));
	}
}

/* Only the names, since a value may be a key. */
static void list_variables(const struct run_spec *spec, struct strings *names)
{
	list_each (variable, &spec->env)
		strings_adopt(names, xstrndup(*variable, strcspn(*variable, "=")));
	strings_sort(names);
}

static void list_hosts(const struct run_spec *spec, struct strings *hosts)
{
	const struct host_ports *ports = &spec->gateway.host_ports;

	list_each (rule, &spec->gateway.policy.rules)
		strings_adopt(hosts, rule_show(rule));
	for (size_t i = 0; i < ports->len; i++)
		strings_adopt(hosts, show_host_and_port("localhost", ports->at[i]));
	strings_sort(hosts);
}

static void print_list(const char *heading, const struct strings *items)
{
	if (items->len)
		printf("\n%s%s:%s\n", color(stdout, COLOR_BOLD), heading,
		       color(stdout, COLOR_RESET));
	list_each (item, items)
		puts(quote(*item));
}

static void print_missing(const struct missing *missing)
{
	AUTO(buffer) text = { 0 };
	AUTO(buffer) safe = { 0 };

	if (!missing->len)
		return;
	list_each (part, missing) {
		buffer_format(&text, "%s\n", part->what);
		if (part->fix)
			buffer_format(&text, "    %s: %s\n",
				      missing_fix_is_setting(part) ? "set" : "run", part->fix);
	}
	buffer_add_visible(&safe, text.data, text.len);
	printf("\n%sMissing from a session:%s\n%s", color(stdout, COLOR_BOLD),
	       color(stdout, COLOR_RESET), safe.data);
}

static json_t *json_missing(const struct missing *missing)
{
	json_t *list = json_array();

	list_each (part, missing)
		json_array_append_new(
			list, json_pack("{so so?}", "what", json_from_text(part->what), "fix",
					part->fix ? json_from_text(part->fix) : NULL));
	return list;
}

static json_t *json_list(const struct strings *items)
{
	json_t *list = json_array();

	list_each (item, items)
		json_array_append_new(list, json_from_text(*item));
	return list;
}

static void print_json(const struct provision *provision, const struct mounts *mounts,
		       const struct strings *variables, const struct strings *hosts)
{
	const struct settings *settings = provision->workspace->settings;
	const struct profile *profile = provision->profile;
	json_t *values = json_array(), *places = json_array();

	list_each (assignment, &settings->assignments) {
		AUTO_FREE char *value = shown_value(assignment);

		if (!assignment->overridden)
			json_array_append_new(values,
					      json_pack("{ss so so sb}", "key", assignment->key,
							"value", json_from_text(value), "origin",
							json_from_text(assignment->origin),
							"ignored", assignment->ignored));
	}
	list_each (mount, mounts)
		json_array_append_new(places,
				      json_pack("{ss so so}", "kind", mount_kind_name(mount->kind),
						"path", json_from_text(mount->target), "reason",
						json_from_text(mount->reason)));
	json_print(json_pack("{ss? so so so so so so}", "profile", profile ? profile->name : NULL,
			     "settings", values, "mounts", places, "variables",
			     json_list(variables), "hosts", json_list(hosts), "missing",
			     json_missing(provision->missing), "limits", json_limits(settings)));
}

static int cmd_config(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	const char *profile = arg_value(args, "profile");
	AUTO(provision) provision = { 0 };
	AUTO(run_spec) spec = { 0 };
	AUTO(strings) variables = { 0 };
	AUTO(strings) hosts = { 0 };
	int r;

	r = workspace_find(workspace, err);
	if (r < 0)
		return r;
	r = profile ? settings_set(workspace->settings, "profile", profile, workspace->cwd, err)
		    : 0;
	if (r < 0)
		return r;
	r = provision_open(&provision, workspace, &args->trailing, err);
	if (r < 0)
		return r;
	r = workspace_check_root(workspace, provision.store, err);
	if (r < 0)
		return r;
	r = run_spec_preview(&spec, &provision, err);
	if (r < 0)
		return r;
	list_variables(&spec, &variables);
	list_hosts(&spec, &hosts);

	if (arg_given(args, "json")) {
		print_json(&provision, &spec.mounts, &variables, &hosts);
		return 0;
	}
	output_start_pager();
	print_settings(workspace->settings);
	print_limits(workspace->settings);
	print_mounts(provision.profile, &spec.mounts);
	print_list("Variables", &variables);
	print_list("Hosts that are allowed by name", &hosts);
	print_missing(provision.missing);
	return 0;
}

const struct command config_command = {
	.name = "config",
	.group = GROUP_SETUP,
	.summary = "show each setting, where it came from, and what a session would see",
	.operands = "[[--] COMMAND...]",
	.example = "session config claude",
	.options =
		(const struct command_option[]){
			{ "profile", 0, "PROFILE", "as for a command with this profile" },
			{ "json", 0, NULL, "print JSON" },
			{ 0 },
		},
	.trailing = TRAILING_COMMAND,
	.run = cmd_config,
};
