/*
 * The sessions that the dashboard shows. Nothing is polled while they are stopped: inotify tells
 * which rows to read again. A running agent's files cannot be watched so cheaply, and a child
 * process summarizes them, less often the longer the session is quiet.
 *
 * No project stays pinned, so the dashboard never holds up maintenance.
 */
#pragma once

#include "cli/top/child.h"
#include "session/ops/summary.h"
#include "session/ops/workspace.h"
#include "session/sandbox/activity.h"
#include "session/sandbox/usage.h"

#define NEVER INT64_MAX

struct table_row {
	char *name;
	struct project *project;
	struct session session;
	char *problem; /* why the session cannot be opened, or NULL */
	bool running;
	bool has_agent; /* it runs, and not only for an editor over ssh */
	struct activity activity;
	struct usage usage;
	struct summary summary; /* the last one, which may be out of date */
	bool has_summary;
	uint64_t size;	       /* as in `list` */
	struct strings denied; /* the hosts that `allow` would help with, the latest last */
	bool is_marked;	       /* to be compared */

	/* Each grows when there is something new to show, of its logs or of its files. */
	unsigned int logs_version, files_version;

	int watch;
	unsigned int news;
	off_t network_position;
	int64_t due, interval; /* of its next summary */
};

struct table {
	LIST_OF(struct table_row); /* by project, then by name */
	struct workspace *workspace;
	bool all;
	LIST(struct project *) projects;
	int inotify;
	bool must_scan;
	int64_t news_due; /* events gather until then */
	struct child summarizer;
};

/* `all` is for the sessions of every project. */
int table_open(struct table *table, struct workspace *workspace, bool all, struct error *err);
void table_release(struct table *table);

/* Call it when `inotify` is readable. */
void table_read_events(struct table *table);
/* When table_update() next has work, or NEVER. */
int64_t table_deadline(const struct table *table);
/* Does what is due. Rows may move, come and go. */
int table_update(struct table *table, struct error *err);
/* Makes the next table_update() read and summarize everything. */
void table_refresh(struct table *table);
/* Has a running session looked at soon, however quiet it has been. */
void row_attend(struct table_row *row);

/* Where the last thousand or so lines of a session's connection log begin. */
off_t network_log_tail(const struct session *session);

/* NULL if there is none. */
struct table_row *table_find(const struct table *table, const char *project, const char *name);
