#include "session/run/resume.h"

#include "run/resume/command.h"
#include "run/resume/conversation.h"
#include "session/ops/packages.h"
#include "session/run/saved-flags.h"
#include "session/store/trash.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* In the session's directory. */
#define STORED_PROMPT "prompt"
/* A headless agent does nothing without a prompt. */
#define DEFAULT_PROMPT "Continue where you left off."

static const char *note_value(const struct session *session, enum note_kind kind)
{
	const struct strings *note = session_note(session, kind);

	return note->len ? note->at[0] : NULL;
}

static void set_note_value(struct session *session, enum note_kind kind, const char *value)
{
	AUTO(strings) note = { 0 };

	if (value)
		strings_add(&note, value);
	session_set_note(session, kind, &note);
}

/* Opens a session from the trash if a commit put it there. NULL means the newest entry. */
static bool open_committed(struct session *session, struct project *project, const char *name)
{
	AUTO(error) unreadable = { 0 };
	AUTO(trash) trash = { 0 };
	const struct trash_entry *entry;

	if (trash_list(&trash, project, &unreadable) < 0 || !trash.len)
		return false;
	entry = trash_find(&trash, name ?: trash.at[0].session);
	return entry && trash_has(&trash, entry, ENTRY_RECORD) &&
	       trash_open_session(session, project, &trash, entry) == 0;
}

static int open_earlier(struct session *session, struct workspace *workspace, const char *name,
			struct error *err)
{
	int r = workspace_session(workspace, name, session, err);

	if (r != -ENOENT || session->project || !workspace->project.path ||
	    !open_committed(session, &workspace->project, name))
		return r;
	error_release(err);
	return 0;
}

static bool takes_prompt(const struct profile *profile)
{
	return profile && (profile->resume.prompt.len || profile->resume.headless_prompt.len);
}

/* The profile of the session's command if that says how to resume it, or else NULL. */
static int find_profile(struct profiles *profiles, const struct session *session,
			const struct settings *settings, const struct profile **profile,
			struct error *err)
{
	const char *named = flags_saved_value(session, "profile") ?: settings->profile;
	int r;

	r = profiles_load(profiles, err);
	if (r < 0)
		return r;
	r = profiles_choose(profiles, &(struct settings){ .profile = (char *)named },
			    session->command.len ? session->command.at[0] : "", profile, err);
	if (r < 0)
		return r;
	if (*profile && !(*profile)->resume.arguments.len && !takes_prompt(*profile))
		*profile = NULL;
	return 0;
}

/* A session that began by resuming a committed one may not have written to the transcript yet. */
static int find_conversation(const struct session *session, const struct profile *profile,
			     char **id, struct error *err)
{
	const char *inherited = note_value(session, NOTE_CONVERSATION);
	int r = conversation_find(session, profile, id, err);

	if (r == 0 && !*id && inherited)
		*id = xstrdup(inherited);
	return r;
}

int resume_read_prompt(const struct session *session, struct buffer *text, struct error *err)
{
	int r = read_file(session->dir, STORED_PROMPT, PROMPT_MAX, text);

	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot read the next prompt of '%s'", session->name);
	return 0;
}

static int add_paragraph(struct buffer *prompt, const char *text, struct error *err)
{
	buffer_format(prompt, "%s%s", prompt->len ? "\n\n" : "", text);
	if (prompt->len > PROMPT_MAX)
		return refuse(err, E2BIG, "the prompt would be longer than %zu KB",
			      PROMPT_MAX >> 10);
	return 0;
}

static int build_agent_command(struct resumption *resumption, const struct session *earlier,
			       const struct profile *profile, const char *prompt, struct error *err)
{
	const struct agent_resume *resume = &profile->resume;
	const struct strings *template = &resume->prompt;
	AUTO(agent_command) command = { 0 };
	int r;

	r = find_conversation(earlier, profile, &resumption->conversation, err);
	if (r < 0)
		return r;
	agent_command_parse(&command, profile, &earlier->command);
	if (prompt && !command.headless && !resume->prompt.len) {
		say("%s takes a prompt only without its screen, so it answers and exits",
		    profile->name);
		command.headless = true;
	}
	resumption->needs_terminal = !command.headless;
	if (resumption->conversation || !resume->transcripts.len) {
		agent_command_add(&command, &resume->arguments, "{id}",
				  resumption->conversation ?: "");
	} else {
		say("'%s' has no conversation yet, so its agent starts one", earlier->name);
		if (!prompt) {
			strings_extend(&resumption->command, &earlier->command);
			return 0;
		}
	}
	if (command.headless && resume->headless_prompt.len)
		template = &resume->headless_prompt;
	if (prompt || command.headless)
		agent_command_add(&command, template, "{prompt}", prompt ?: DEFAULT_PROMPT);
	resumption->command = take(&command.words);
	return 0;
}

static int build_command(struct resumption *resumption, const struct session *earlier,
			 const struct settings *settings, const char *given, struct error *err)
{
	const struct profile *profile;
	AUTO(profiles) profiles = { 0 };
	AUTO(buffer) prompt = { 0 };
	int r;

	if (!earlier->command.len)
		return refuse(err, EINVAL, "'%s' has run no command", earlier->name);
	r = find_profile(&profiles, earlier, settings, &profile, err);
	if (r < 0)
		return r;
	if (given && !takes_prompt(profile)) {
		refuse(err, EINVAL, "'%s' ran '%s', and no profile says how to give that a prompt",
		       earlier->name, quote(earlier->command.at[0]));
		return hint(err, "'session resume %s' runs it again", earlier->name);
	}
	if (!profile) {
		strings_extend(&resumption->command, &earlier->command);
		return 0;
	}
	/* What was stored before a commit is about work that the user has accepted since. */
	if (!resumption->committed && takes_prompt(profile)) {
		r = resume_read_prompt(earlier, &prompt, err);
		if (r < 0)
			return r;
		resumption->delivered = prompt.len;
	}
	r = given ? add_paragraph(&prompt, given, err) : 0;
	if (r < 0)
		return r;
	return build_agent_command(resumption, earlier, profile, prompt.len ? prompt.data : NULL,
				   err);
}

/* Agents look for a conversation among those of the current directory. */
static int change_directory(const struct session *earlier, struct error *err)
{
	const char *root = earlier->project->path;
	AUTO_FREE char *path = path_normalize(root, note_value(earlier, NOTE_DIRECTORY) ?: "");
	AUTO_FREE char *real = realpath(path, NULL);

	if (real && streq(real, path) && chdir(path) == 0)
		return 0;
	say("'%s' is gone, so '%s' resumes at the top of the project", quote(path), earlier->name);
	return chdir(root) < 0 ? fail(err, errno, "cannot enter '%s'", quote(root)) : 0;
}

int resume_prepare(struct resumption *resumption, struct workspace *workspace,
		   struct run_request *request, const char *prompt, struct error *err)
{
	AUTO(session) earlier = { 0 };
	int r;

	r = open_earlier(&earlier, workspace, request->name, err);
	if (r < 0)
		return r;
	resumption->name = xstrdup(earlier.name);
	resumption->committed = !session_exists(earlier.project, earlier.name);
	strings_extend(&resumption->first_command, &earlier.command);
	strings_extend(&resumption->flags, session_note(&earlier, NOTE_FLAGS));
	r = build_command(resumption, &earlier, workspace->settings, prompt, err);
	if (r < 0)
		return r;
	request->resumption = resumption;
	request->name = resumption->name;
	request->command = &resumption->command;
	request->direct = earlier.direct;
	flags_make_absolute(&request->flags, workspace->cwd, &resumption->paths);
	return change_directory(&earlier, err);
}

void resumption_release(struct resumption *resumption)
{
	free(resumption->name);
	strings_release(&resumption->first_command);
	strings_release(&resumption->flags);
	strings_release(&resumption->command);
	free(resumption->conversation);
	strings_release(&resumption->paths);
}

int resume_inherit(struct session *session, const struct resumption *resumption, struct error *err)
{
	AUTO(session) earlier = { 0 };

	if (!resumption || !open_committed(&earlier, session->project, session->name))
		return 0;
	return session_inherit_system(session, &earlier, err);
}

void resume_record(const struct workspace *workspace, struct session *session,
		   const struct run_request *request)
{
	const struct resumption *resumption = request->resumption;

	/* A look around with a shell must not make `resume` forget the agent. */
	if (request->is_shell && session->command.len)
		return;
	/* The first command stays on record, since its prompt says what the session is for. */
	strings_release(&session->command);
	strings_extend(&session->command,
		       resumption ? &resumption->first_command : request->command);
	set_note_value(session, NOTE_CONVERSATION, resumption ? resumption->conversation : NULL);
	set_note_value(session, NOTE_DIRECTORY, path_within(workspace->cwd, workspace->root));
}

void resume_started(const struct session *session, const struct resumption *resumption)
{
	AUTO(error) ignored = { 0 };
	AUTO(buffer) text = { 0 };
	const char *rest;

	if (!resumption->delivered || project_lock(session->project, &ignored) < 0)
		return;
	/* More may have been stored since the command was built. */
	if (resume_read_prompt(session, &text, &ignored) == 0 &&
	    text.len >= resumption->delivered) {
		rest = text.data + resumption->delivered;
		rest += strspn(rest, "\n");
		replace_file(session->dir, STORED_PROMPT, rest, strlen(rest), VOLATILE);
	}
	project_unlock(session->project);
}

int resume_store_prompt(const struct session *session, const char *text, struct error *err)
{
	AUTO(buffer) prompt = { 0 };
	int r;

	r = resume_read_prompt(session, &prompt, err);
	if (r < 0)
		return r;
	r = add_paragraph(&prompt, text, err);
	if (r < 0)
		return r;
	r = replace_file(session->dir, STORED_PROMPT, prompt.data, prompt.len, DURABLE);
	return r < 0 ? fail(err, -r, "cannot store the next prompt of '%s'", session->name) : 0;
}

void resume_clear_prompt(const struct session *session)
{
	unlinkat(session->dir, STORED_PROMPT, 0);
}

bool resume_takes_prompt(const struct session *session, const struct settings *settings)
{
	const struct profile *profile;
	AUTO(profiles) profiles = { 0 };
	AUTO(error) ignored = { 0 };

	return find_profile(&profiles, session, settings, &profile, &ignored) == 0 &&
	       takes_prompt(profile);
}

bool resume_has_conversation(struct workspace *workspace, const char *name)
{
	const struct profile *profile;
	AUTO(profiles) profiles = { 0 };
	AUTO(session) session = { 0 };
	AUTO(error) ignored = { 0 };
	AUTO_FREE char *id = NULL;

	return open_earlier(&session, workspace, name, &ignored) == 0 &&
	       find_profile(&profiles, &session, workspace->settings, &profile, &ignored) == 0 &&
	       profile && find_conversation(&session, profile, &id, &ignored) == 0 && id;
}
