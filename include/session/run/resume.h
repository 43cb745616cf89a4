/*
 * Starting a session's command again. An agent goes on in the conversation that it had in that
 * session, with the options that it had; its profile says how. Any other command is just repeated.
 *
 *	resume_prepare()	turns a request for a run into one that resumes; run it as usual
 *	resume_record()		called by that run, and by every other main run
 *	resume_started()	once the command has started
 */
#pragma once

#include "session/ops/workspace.h"
#include "session/run/request.h"

/* The kernel takes no argument of more than 128 KiB. */
#define PROMPT_MAX ((size_t)120 << 10)

/* All zeroes is an empty one. It holds no descriptor, since a detached run closes them all. */
struct resumption {
	/* As the session has them on record. */
	char *name;
	struct strings first_command, flags;

	struct strings command;
	char *conversation;   /* its id, or NULL */
	bool committed;	      /* the session is in the trash, so the run makes a new one */
	bool needs_terminal;  /* the command starts an agent's interactive screen */
	size_t delivered;     /* how many bytes of the stored prompt are in the command */
	struct strings paths; /* the values of the request's flags that had to be made absolute */
};

/*
 * Finds the session that `request` names, and points the request at `resumption`, which must
 * outlive it. The agent gets the stored prompt and then `prompt`, which may be NULL. Changes to the
 * directory in which the command ran, so release the workspace before the run uses it.
 */
int resume_prepare(struct resumption *resumption, struct workspace *workspace,
		   struct run_request *request, const char *prompt, struct error *err);
void resumption_release(struct resumption *resumption);

/*
 * For a session that the run has just made. If it continues a committed one, it gets the system
 * that its agent remembers. `resumption` may be NULL. The caller holds the project lock.
 */
int resume_inherit(struct session *session, const struct resumption *resumption, struct error *err);
/* Records what a later resume needs in the session, which the caller then saves. */
void resume_record(const struct workspace *workspace, struct session *session,
		   const struct run_request *request);
/* Forgets the stored prompt that the command was given. Takes the project lock for a moment. */
void resume_started(const struct session *session, const struct resumption *resumption);

/*
 * Adds a paragraph to the prompt that the next resume gives the agent. The session may be running.
 * The caller holds the project lock. Refuses if the whole would exceed PROMPT_MAX.
 */
int resume_store_prompt(const struct session *session, const char *text, struct error *err);
/* Appends the stored prompt. Needs no lock. */
int resume_read_prompt(const struct session *session, struct buffer *text, struct error *err);
/* The caller holds the project lock. */
void resume_clear_prompt(const struct session *session);
/* Whether the session's command is an agent that `resume` can give a prompt. */
bool resume_takes_prompt(const struct session *session, const struct settings *settings);
/* Whether `session resume NAME` would continue a conversation. Works after a commit too. */
bool resume_has_conversation(struct workspace *workspace, const char *name);
