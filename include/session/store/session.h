/*
 * A session: a directory whose record, "state", names its layers. Replacing that record is the
 * one atomic step of every change to it. Other modules keep their own files in the directory
 * (work directories, sockets, logs), and those follow it to the trash.
 */
#pragma once

#include "session/store/flush.h"
#include "session/store/layer.h"

enum tree_kind {
	TREE_PROJECT,
	TREE_GIT,
	TREE_STATE,  /* an agent's, such as ~/.claude */
	TREE_HOME,   /* starts empty, and is never committed */
	TREE_CACHE,  /* lies over the live `source`, and is never committed */
	TREE_SYSTEM, /* what `sudo` changed; never committed, and not mounted at `path` */
};

/* A directory under copy-on-write. Its changes are the difference of its two stacks. */
struct tree {
	char *name; /* unique in the session, and fit for a file name */
	enum tree_kind kind;
	char *path;	   /* where the agent sees it */
	char *source;	   /* the real directory on the host, which may not exist yet */
	struct stack own;  /* the top layer is the overlay's upper directory */
	struct stack base; /* the merge base */
};

struct tree tree_copy(const struct tree *tree);
void tree_release(struct tree *tree);
/* The layer that the agent writes to. A checkpoint's trees have no upper layer. */
struct id tree_upper(const struct tree *tree);
/* Opens the upper layer. The project owns the descriptor, so do not close it. */
int tree_open_upper(struct project *project, const struct tree *tree, struct error *err);

struct trees {
	LIST_OF(struct tree);
};

/* The innermost tree that holds an absolute path, or NULL. */
const struct tree *trees_innermost(const struct trees *trees, const char *path);

/* The lists of strings that other modules keep in a session's record. */
enum note_kind {
	/* These confine the session, so a rollback never restores them. */
	NOTE_FLAGS,	    /* the flags of the last run */
	NOTE_ALLOWED_HOSTS, /* what `session allow` added */
	/* This describes the project, so a rollback does not restore it either. */
	NOTE_GIT_BRANCHES, /* where commits have left the branches that they put the work on */

	NOTE_ATTEMPTS, /* the ids of all sessions of its `run --count` */

	/* These belong to the last command, which a rollback leaves alone too. */
	NOTE_DIRECTORY,	   /* where it ran, relative to the project */
	NOTE_CONVERSATION, /* the id of the conversation that it resumed */

	/* These describe the session's base, and a rollback restores them with the base. */
	NOTE_COPIES,	       /* stamps of the files that were copied in or out */
	NOTE_FORKS,	       /* the layers at which the session was forked */
	NOTE_UNRESOLVED,       /* the conflicts that a sync left to the agent */
	NOTE_GIT_FROZEN,       /* the frozen layers of the git directory */
	NOTE_GIT_ALTERNATES,   /* the object stores that those layers borrow from */
	NOTE_GIT_FROZEN_FILES, /* the frozen layers that hold nested repositories */
	NOTE_GIT_STORES,       /* the object stores of the nested repositories */
	NOTE_GIT_WORK_TREES,   /* the work trees of the nested repositories */
	NOTE_GIT_FSMONITOR,    /* the first token of the fsmonitor hook, and its top layer */
	NOTE_GIT_OTHER_BRANCH, /* work trees whose merge base is of a branch that the user left */
	NOTE_GIT_OTHER_BRANCH_LAYERS, /* the layers that moved the merge base to that branch */
	NOTE_GIT_SAVED_EDITS,	      /* commits and stashes that were made of uncommitted edits */
	NOTE_GIT_PURGED,	      /* commits that the user has purged from the project */
	NOTE_GIT_FROM,		      /* the ref of `run --from`, and the commit that it led to */
	NOTE_GIT_SYNC_WITH,	      /* the branch that the last commit did not get onto */
};

struct note {
	char *key;
	struct strings values;
};

/* All that a checkpoint records and a fork shares. */
struct snapshot {
	struct trees trees;
	LIST(struct note) notes;
	int64_t synced; /* when its bases were frozen, in nanoseconds */
};

struct snapshot snapshot_copy(const struct snapshot *snapshot);
struct tree *snapshot_tree(const struct snapshot *snapshot, const char *name);
/* Takes these layers out of its merge bases. Returns whether it had any. */
bool snapshot_unstack(struct snapshot *snapshot, const struct stack *layers);
void snapshot_release(struct snapshot *snapshot);

/* A saved snapshot. Its trees have no upper layer, and the caches are left out. */
struct checkpoint {
	char *label;
	int64_t created;
	struct snapshot snapshot;
};

/* How a session's last command ended. */
struct ending {
	int status; /* -1 if that is not known */
	bool stopped_by_user;
};

struct session {
	struct project *project; /* NULL in a closed session */
	char *name;
	int dir;
	int run_lock; /* see session_lock_run() */
	struct id id;
	int64_t created; /* seconds */
	struct strings command;
	int status;  /* of the last command, or -1 if that is not known */
	bool direct; /* works on the real project, and has no tree for it */
	bool torn;   /* a power cut came before its files were known to be on disk */
	struct write_epoch written;
	struct snapshot now;
	LIST(struct checkpoint) checkpoints;
};

#define SESSION_NAME_MAX 63
/* Ends the name of an overlay's work directory in a session's, which lasts only for a run. */
#define WORK_SUFFIX ".work"

int session_check_name(const char *name, struct error *err);
/* A readable name that is free: `like` with a number if need be, or any if it is NULL. */
ALLOCATOR char *session_free_name(const struct project *project, const char *like);
/* Sorted. */
int session_names(const struct project *project, struct strings *names, struct error *err);
bool session_exists(const struct project *project, const char *name);

/*
 * Starts a session, which nobody else sees until session_save(). A NULL name gets a readable one.
 * The caller holds the project lock until it has saved.
 */
int session_create(struct session *session, struct project *project, const char *name,
		   struct error *err);
/* The name of the session that the user means, which exists. NULL means the only one. */
int session_resolve(const struct project *project, const char *given, char **name,
		    struct error *err);
/* Resolves the name, and loads that session. */
int session_open(struct session *session, struct project *project, const char *name,
		 struct error *err);
/* Loads the session with this id, if there is one. */
bool session_find(struct session *session, struct project *project, struct id id);
/* Reads the record again. Do so after taking the project lock, before changing anything. */
int session_reload(struct session *session, struct error *err);
/* The caller holds the project lock. */
int session_save(const struct session *session, enum durability durability, struct error *err);
/* The record as bytes, for a caller that puts it in place itself. */
void session_encode(const struct session *session, struct buffer *out);
/* Fills a session that has its project and name. -EBADMSG if the record is damaged. */
int session_decode(struct session *session, struct record *record);
/* The same, from the record in the session's open directory. */
int session_load_record(struct session *session);
/* Removes it for good, at once; its layers are left to gc. The caller holds the project lock. */
int session_purge(struct project *project, const char *name, struct error *err);
void session_release(struct session *session);
/* The absolute path of the file `name` in the session's directory. */
ALLOCATOR char *session_path(const struct session *session, const char *name);

/*
 * Adds a tree with an empty upper layer over `base`, which may be empty. Pointers to the other
 * trees of the session become invalid.
 */
int session_add_tree(struct session *session, enum tree_kind kind, const char *name,
		     const char *path, const char *source, const struct stack *base,
		     struct error *err);
/* NULL if there is none. The project's tree is "project", and git's is "git". */
struct tree *session_tree(const struct session *session, const char *name);

/* An empty list if the session has no such note. */
const struct strings *session_note(const struct session *session, enum note_kind kind);
/* Copies `values`. NULL or an empty list removes the note. */
void session_set_note(struct session *session, enum note_kind kind, const struct strings *values);
/* Sets the notes that a rollback restores to what they are in `then`, and keeps the others. */
void session_restore_notes(struct session *session, const struct snapshot *then);

/*
 * Marks the session as running and as being written to, and saves it; refuses if it runs
 * already. It runs until session_unlock_run(), or until every copy of `run_lock` is closed. The
 * caller holds the project lock, so whoever else holds that knows that a stopped session stays
 * stopped.
 */
int session_lock_run(struct session *session, struct error *err);
void session_unlock_run(struct session *session);
/* Records the ending if it has a status, then drops the run lock. Needs no lock, and waits for no
 * disk. */
void session_finish(struct session *session, struct ending ending);
bool session_is_running(const struct session *session);
bool session_name_is_running(const struct project *project, const char *name);
/* Refuses a running session, saying that `action` needs it stopped. */
int session_require_stopped(const struct session *session, const char *action, struct error *err);
int session_refuse_running(const char *name, const char *action, struct error *err);
/* Reads it anew, so this works on a session that has ended meanwhile. */
struct ending session_last_ending(const struct session *session);
/* Whether a stopped session ended badly or was killed. A fork that never ran has done neither. */
bool session_has_failed(const struct session *session);
/* Blocks until it does not run. */
int session_wait(const struct session *session, struct error *err);
