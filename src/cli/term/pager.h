/* The user's pager and editor. Commands page through output_start_pager(). */
#pragma once

#include "session/util/list.h"
#include "session/util/process.h"

#include <signal.h>

/* How we took signals before a program of the user's got the terminal. */
struct foreground {
	struct sigaction interrupt, quit, pipe;
};

struct pager {
	pid_t pid;    /* 0 if none runs */
	int terminal; /* what stdout was */
	int errors;   /* what stderr was, or -1 if that is not paged */
	struct foreground foreground;
};

/* Leaves stdout as it is if the user wants no pager, or theirs cannot be started. */
void pager_start(struct pager *pager);
void pager_end(struct pager *pager);

/* The first of $VISUAL and $EDITOR, or NULL. The caller frees it. */
char *named_editor(void);
/* The first of $GIT_EDITOR, the user's core.editor, $VISUAL, $EDITOR and vi. */
ALLOCATOR char *preferred_editor(void);
/* Runs a shell command of the user's with `words` after it, and returns its status. */
int run_users_command(const char *command, const struct strings *words, struct error *err);
