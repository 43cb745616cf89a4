#include "cli/command.h"
#include "cli/term/json.h"
#include "cli/term/output.h"
#include "session/run/parts.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define VALUE_COLUMN 44

/* A value that is set in a file is often a key, and this output ends up in bug reports. */
static char *shown_value(const struct assignment *assignment)
{
	const char *equals = streq(assignment->key, "env") ? strchr(assignment->value, '=') : NULL;

	return equals ? format("%.*s=...", (int)(equals - assignment->value), assignment->value)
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

static void print_json(const struct settings *settings, const struct profile *profile,
		       const struct mounts *mounts)
{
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
	json_print(json_pack("{ss? so so}", "profile", profile ? profile->name : NULL, "settings",
			     values, "mounts", places));
}

/* The mounts of a session that is never made. */
static int plan_mounts(struct provision *provision, struct mounts *mounts, struct error *err)
{
	struct workspace *workspace = provision->workspace;
	AUTO(snapshot) plan = { 0 };
	struct session imagined = { .project = &workspace->project, .name = workspace->root };
	int r;

	*list_push(&plan.trees) = (struct tree){
		.name = xstrdup("project"),
		.kind = TREE_PROJECT,
		.path = xstrdup(workspace->root),
		.source = xstrdup(workspace->root),
	};
	provision_plan(provision, &plan.trees);
	imagined.now = plan;
	mounts_add_trees(mounts, &imagined);
	r = provision_mounts(provision, &imagined, mounts, err);
	mounts_add_system(mounts);
	return r;
}

static int run(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(provision) provision = { 0 };
	AUTO(mounts) mounts = { 0 };
	const char *profile = arg_value(args, "profile");
	int r = workspace_open(workspace, err);

	if (r >= 0 && profile)
		r = settings_set(workspace->settings, "profile", profile, workspace->cwd, err);
	r = r ?: provision_open(&provision, workspace, &args->trailing, err)
		?: plan_mounts(&provision, &mounts, err);
	if (r < 0)
		return r;
	if (arg_given(args, "json")) {
		print_json(workspace->settings, provision.profile, &mounts);
		return 0;
	}
	output_start_pager();
	print_settings(workspace->settings);
	print_mounts(provision.profile, &mounts);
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
	.run = run,
};
