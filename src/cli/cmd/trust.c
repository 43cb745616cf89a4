#include "session/config/trust.h"
#include "cli/command.h"
#include "cli/term/output.h"
#include "session/config/settings.h"
#include "session/ops/workspace.h"
#include "session/util/notice.h"
#include "session/util/quote.h"

static int revoke_trust(const struct workspace *workspace, struct error *err)
{
	int r = trust_revoke(workspace->store.dir, workspace->root, err);

	if (r < 0)
		return r;
	say(r ? PROJECT_SETTINGS " may only tighten again" : PROJECT_SETTINGS " was not trusted");
	return 0;
}

/* What is listed comes from the very bytes that are trusted, not from an earlier read. */
static int grant_trust(const struct workspace *workspace, const struct buffer *text,
		       struct settings *accepted, struct error *err)
{
	size_t presets = accepted->assignments.len;
	int r = settings_parse(accepted, text, PROJECT_SETTINGS, SOURCE_TRUSTED_PROJECT, err);

	if (r < 0)
		return r;
	r = trust_grant(workspace->store.dir, workspace->root, text, err);
	if (r < 0)
		return r;
	for (size_t i = presets; i < accepted->assignments.len; i++) {
		const struct assignment *assignment = &accepted->assignments.at[i];
		AUTO_FREE char *line = format("%s = %s\n", assignment->key, assignment->value);

		print_visible(line, stdout);
	}
	say(PROJECT_SETTINGS " is trusted until it changes");
	return 0;
}

static int cmd_trust(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(buffer) text = { 0 };
	struct settings *accepted;
	int r = workspace_open(workspace, err);

	if (r < 0)
		return r;
	r = project_settings_read(workspace->root, &text, err);
	if (r < 0)
		return r;
	if (arg_given(args, "revoke"))
		return revoke_trust(workspace, err);
	if (!text.len)
		return stop(err, "'%s' has no " PROJECT_SETTINGS " to trust",
			    quote(workspace->root));
	accepted = settings_new(workspace->root);
	r = grant_trust(workspace, &text, accepted, err);
	settings_free(accepted);
	return r;
}

const struct command trust_command = {
	.name = "trust",
	.group = GROUP_SETUP,
	.summary = "let the project's " PROJECT_SETTINGS ", as it is now, loosen the sandbox",
	.operands = "",
	.example = "session trust",
	.options =
		(const struct command_option[]){
			{ "revoke", 0, NULL, "end the trust" },
			{ 0 },
		},
	.run = cmd_trust,
};
