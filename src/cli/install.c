#include "cli/install.h"

#include "cli/term/pager.h"
#include "cli/term/prompt.h"
#include "cli/view/packages.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static const struct ecosystem {
	const char *lock_file, *command;
	const char *needs; /* a file beside it, without which the command is not the right one */
} ecosystems[] = {
	{ "package-lock.json", "npm install" },
	{ "npm-shrinkwrap.json", "npm install" },
	{ "pnpm-lock.yaml", "pnpm install" },
	{ "yarn.lock", "yarn install" },
	{ "bun.lock", "bun install" },
	{ "bun.lockb", "bun install" },
	{ "deno.lock", "deno install" },
	{ "uv.lock", "uv sync" },
	{ "poetry.lock", "poetry install" },
	{ "pdm.lock", "pdm sync" },
	{ "Pipfile.lock", "pipenv sync" },
	{ "pixi.lock", "pixi install" },
	{ "requirements.txt", ".venv/bin/pip install -r requirements.txt", ".venv/bin/pip" },
	{ "Cargo.lock", "cargo fetch" },
	{ "go.sum", "go mod download" },
	{ "Gemfile.lock", "bundle install" },
	{ "composer.lock", "composer install" },
	{ "mix.lock", "mix deps.get" },
	{ "pubspec.lock", "dart pub get" },
};

/* Fixtures can hold hundreds of lock files. */
#define MAX_OFFERS 5

static const struct ecosystem *ecosystem_of(const struct change *change, const char *dir)
{
	for (size_t i = 0; i < ARRAY_SIZE(ecosystems); i++) {
		AUTO_FREE char *needed = NULL;

		if (!streq(path_name(change->path), ecosystems[i].lock_file))
			continue;
		needed = path_join(dir, ecosystems[i].needs ?: ecosystems[i].lock_file);
		return access(needed, F_OK) == 0 ? &ecosystems[i] : NULL;
	}
	return NULL;
}

/* With --ignored, the packages have come along. */
static bool brought_packages(const struct changes *changes, const struct selection *selection,
			     const struct change *lock_file)
{
	AUTO_FREE char *dir = path_parent(lock_file->path);

	list_each (change, changes)
		if (selection_has(selection, change) &&
		    change->rebuildable == REBUILDABLE_PACKAGES && path_within(change->path, dir))
			return true;
	return false;
}

static char *command_in(const char *dir, const char *cwd, const char *install)
{
	struct buffer command = { 0 };

	if (streq(dir, cwd))
		return xstrdup(install);
	buffer_add_text(&command, "(cd ");
	buffer_add_shell_word(&command, dir);
	buffer_format(&command, " && %s)", install);
	return command.data;
}

static bool user_wants(const char *lock_file, const char *command)
{
	AUTO(buffer) question = { 0 };
	AUTO(prompt) prompt = { .preset = 'n' };
	AUTO(error) no_answer = { 0 };

	buffer_format(&question, "%s has changed. Run '", quote(lock_file));
	buffer_add_visible(&question, command, strlen(command));
	buffer_add_text(&question, "' now, outside the sandbox");
	prompt_offer(&prompt, 'y', "run it; install scripts then run on this machine");
	prompt_offer(&prompt, 'n', "leave that for later");
	drop_typed_ahead();
	return prompt_ask(&prompt, question.data, &no_answer) == 'y';
}

/* The commit stands, so a failure is only a warning. */
static void install(const char *command)
{
	AUTO(error) err = { 0 };
	AUTO_FREE char *whole = format("%s #", command);
	int status = run_users_command(whole, &(struct strings){ 0 }, &err);

	if (status < 0)
		say_error(&err);
	else if (status > 0)
		say("'%s' ended with status %d", command, status);
}

void offer_installs(const struct workspace *workspace, const struct changeset *changeset,
		    const struct selection *selection, bool asks)
{
	const struct tree_changes *tree = changeset->trees.at;
	size_t offers = 0;

	packages_hint(changeset->session);
	if (!changeset->trees.len || tree->tree->kind != TREE_PROJECT)
		return;
	list_each (change, &tree->changes) {
		AUTO_FREE char *whole = NULL, *dir = NULL, *command = NULL;
		const struct ecosystem *ecosystem;

		if (!selection_has(selection, change) || change->rebuildable ||
		    change->same_content || !S_ISREG(change->new.mode))
			continue;
		whole = path_join(workspace->root, change->path);
		dir = path_parent(whole);
		ecosystem = ecosystem_of(change, dir);
		if (!ecosystem || brought_packages(&tree->changes, selection, change))
			continue;
		command = command_in(dir, workspace->cwd, ecosystem->command);
		if (!asks)
			say_hint("%s has changed; '%s' updates the packages", quote(change->path),
				 command);
		else if (user_wants(change->path, command))
			install(command);
		if (++offers == MAX_OFFERS)
			return;
	}
}
