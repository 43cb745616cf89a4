/* What the files behind history.h share. */
#pragma once

#include "session/git/config.h"
#include "session/git/confined.h"
#include "session/git/replay.h"
#include "session/git/update.h"
#include "session/merge/history-survey.h"
#include "session/merge/history.h"

/* What becomes of the branch on which the agent ended. Only the first two move it. */
enum course {
	COURSE_FORWARD,
	COURSE_REPLAY,
	COURSE_STAY,	  /* it is where it began */
	COURSE_REWRITTEN, /* it has lost commits that the user's has */
	COURSE_DETACHED,  /* there is none */
	COURSE_GONE,	  /* the user has deleted it */
	COURSE_TAKEN,	  /* the project has got another of that name */
	COURSE_IN_USE,	  /* a work tree that this commit does not touch has it checked out */
};

/* The way home of one module. */
struct homecoming {
	const struct module *module;
	struct source source;
	char *path;		       /* of its work tree on the host */
	struct repository *repository; /* NULL if the commit is to make it */
	struct git_config config;
	char *scratch;	      /* a directory on the host */
	struct merger merger; /* its git has the session's objects, and writes only to scratch */

	struct refs base, own, project;
	struct oids known;	/* what the base points to, and the project still has */
	struct revisions line;	/* the agent's commits on its last branch */
	struct revisions aside; /* its others */
	struct deltas net;	/* from the base's HEAD to the session's */
	struct strings unseen;	/* paths where the last commit has what no file shows */

	enum course course;
	struct oid from, onto; /* that branch in the base, and in the project */
	bool nested_out;       /* it lies within a module that keeps its files out */
	bool keeps_out;
	struct oid tip;	       /* where the branch is to go; null until it is worked out */
	struct oid index_tree; /* of the next index, if that took a merge */
	struct update update;
};

struct landing {
	struct work *work;
	struct project *project;
	struct survey survey;
	struct tree tree; /* a copy of the survey's */
	struct stack pinned;
	struct id scratch, pin; /* layers, removed at the end unless empty by then */
	struct git_facts *facts;
	struct aliases aliases;
	/* Each after its submodules. */
	LIST(struct homecoming) homecomings;
	char *problem; /* why the history cannot be read, or NULL */
	const char *unfinished;
};

/* history-read.c: fills all of a homecoming but its course. */
int homecoming_read(struct homecoming *home, struct landing *landing, struct error *err);
void homecoming_release(struct homecoming *home);
/* The ref that the agent ended on: a branch, or "HEAD". */
const char *homecoming_target(const struct homecoming *home);
/* Whether a ref of the session's is news that is to be kept. */
bool homecoming_keeps(const struct homecoming *home, const struct ref *ref);
bool homecoming_keeps_stash(const struct homecoming *home, const struct oid *stash);

/* history-compare.c: fills `net`, `unseen` and the merger's `swept`. */
int homecoming_compare(struct homecoming *home, const struct landing *landing, struct error *err);

/* history-course.c: from `project` and `nested_out`. */
int homecoming_choose(struct homecoming *home, const struct landing *landing, struct error *err);
/* Sets `onto`, and marks the commits that it has already. */
int homecoming_aim(struct homecoming *home, const struct landing *landing, struct oid onto,
		   struct error *err);
/* Whether `onto` is a commit that the session's HEAD descends from. */
bool homecoming_is_ahead(const struct homecoming *home);
/* Appends a phrase for the course, unless there is nothing to say. */
void homecoming_describe(const struct homecoming *home, struct strings *lines);
/* Appends a line, which names the module if it is a submodule. */
PRINTF(3, 4)
void homecoming_say(const struct homecoming *home, struct strings *lines, const char *template,
		    ...);

/* history-describe.c: fills the commits, the held paths and the notices. */
int history_describe(struct history *history, const struct settings *settings, struct error *err);

/* history-check.c */
int landing_require_readable(const struct landing *landing, struct error *err);
/* Works out `tip` if need be, and fills `update` anew. Stops on a conflict. */
int homecoming_plan(struct homecoming *home, struct landing *landing, bool sign, struct error *err);
/* Adds a ref below refs/sessions to the update. The caller frees `kept`, which is its name. */
int homecoming_keep(struct homecoming *home, const struct landing *landing, const char *name,
		    const struct oid *id, char **kept, struct error *err);

/* history-stash.c: a stash of the edits that are kept out; the null id if there are none. */
int homecoming_stash(const struct homecoming *home, const struct landing *landing,
		     struct oid *stash, struct error *err);
/* history-stage.c: into a common directory, or a layer that stands for one. */
int homecoming_import_lfs(const struct homecoming *home, const struct landing *landing,
			  int common_dir, struct error *err);
