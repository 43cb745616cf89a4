#include "cli/top/table.h"

#include "cli/view/network-log.h"
#include "session/diff/libraries.h"
#include "session/store/editors.h"
#include "session/util/text.h"

#include <sys/inotify.h>
#include <sys/param.h>

/* All in milliseconds. A run's lock goes a moment after the event that tells of its end. */
#define GATHER 150
#define INTERVAL_MIN 2000
#define INTERVAL_MAX 64000

#define DENIED_MAX 16
#define NETWORK_TAIL (64 << 10)
#define NETWORK_LINE_MAX 512

#define DIRECTORY_EVENTS (IN_CREATE | IN_DELETE | IN_MOVE)
#define SESSION_EVENTS (IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO)

enum news {
	NEWS_SESSION = 1,
	NEWS_SUMMARY = 2,
	NEWS_LOGS = 4,
};

static void row_release(struct table_row *row)
{
	free(row->name);
	free(row->problem);
	session_release(&row->session);
	summary_release(&row->summary);
	strings_release(&row->denied);
}

/* On a whole second, so that rows share a child process. */
static void schedule(struct table_row *row)
{
	row->due = MIN(row->due, roundup(top_now() + row->interval, 1000));
}

void row_attend(struct table_row *row)
{
	row->interval = INTERVAL_MIN;
	if (row->running)
		schedule(row);
}

static void forget_denial(struct strings *denied, const char *host)
{
	struct strings others = { 0 };

	list_each (known, denied)
		if (!streq(*known, host))
			strings_add(&others, *known);
	strings_release(denied);
	*denied = others;
}

static void note_connection(const struct log_entry *entry, void *context)
{
	struct strings *denied = context;
	AUTO_FREE char *host = show_host_and_port(entry->host.text, entry->port);

	forget_denial(denied, host);
	if (can_be_allowed(entry))
		strings_add(denied, host);
	if (denied->len > DENIED_MAX)
		forget_denial(denied, denied->at[0]);
}

off_t network_log_tail(const struct session *session)
{
	char block[NETWORK_LINE_MAX];
	struct stat st;
	AUTO_FD int log = tree_open_regular(session->dir, NET_LOG, &st);
	const char *newline;

	if (log < 0 || st.st_size <= NETWORK_TAIL ||
	    pread(log, block, sizeof(block), st.st_size - NETWORK_TAIL) != sizeof(block))
		return 0;
	newline = memchr(block, '\n', sizeof(block)) ?: block;
	return st.st_size - NETWORK_TAIL + (newline + 1 - block);
}

static void read_denials(struct table_row *row)
{
	row->network_position = MAX(row->network_position, network_log_tail(&row->session));
	net_log_read(row->session.dir, &row->network_position, note_connection, &row->denied);
	list_each (host, session_note(&row->session, NOTE_ALLOWED_HOSTS))
		forget_denial(&row->denied, *host);
}

static void reopen(struct table_row *row)
{
	AUTO(error) err = { 0 };

	session_release(&row->session);
	free(take(&row->problem));
	if (session_open(&row->session, row->project, row->name, &err) < 0)
		row->problem = take(&err.message);
	row->running = !row->problem && session_is_running(&row->session);
	row->has_agent = row->running && !session_runs_for_editor(&row->session);
	if (!row->running)
		row->usage = (struct usage){ 0 };
}

static void apply_news(struct table_row *row)
{
	unsigned int news = take(&row->news);

	if (news & NEWS_SESSION) {
		reopen(row);
		row->due = 0;
	}
	if (!news || row->problem)
		return;
	if (news & NEWS_SUMMARY) {
		summary_release(&row->summary);
		row->has_summary = summary_recall(&row->summary, &row->session);
	}
	row->size = row->summary.size;
	tree_usage(row->project->sessions, row->name, &row->size);
	row->activity = activity_read(&row->session);
	read_denials(row);
	row->logs_version++;
	row_attend(row);
}

static int watch(const struct table *table, const char *dir, const char *name, uint32_t events,
		 struct error *err)
{
	AUTO_FREE char *path = path_join(dir, name);
	int r = or_errno(inotify_add_watch(table->inotify, path, events));

	if (r == -ENOSPC)
		return refuse(err, ENOSPC,
			      "cannot watch the store: fs.inotify.max_user_watches is reached");
	/* What has gone meanwhile has left an event in the directory above. */
	return r < 0 ? 0 : r;
}

/* A directory keeps its watch, so that tells a session from a later one of the same name. */
static void add_row(struct table *table, struct table *old, struct project *project,
		    const char *name, int watch)
{
	struct table_row *row = list_push(table);
	struct table_row *known = table_find(old, project->path, name);

	if (known && known->watch == watch) {
		*row = take(known);
		row->project = project;
		reopen(row);
		return;
	}
	*row = (struct table_row){ .name = xstrdup(name),
				   .project = project,
				   .watch = watch,
				   .news = NEWS_SESSION | NEWS_SUMMARY };
}

static int scan_project(struct table *table, struct table *old, const char *path, struct error *err)
{
	struct project *project = *list_push(&table->projects) = xcalloc(1, sizeof(*project));
	AUTO_FREE char *sessions = NULL;
	AUTO(strings) names = { 0 };
	int r = project_open(project, &table->workspace->store, path, err);

	if (r < 0)
		return r;
	project_unpin(project);
	sessions = path_join(project->state_path, PROJECT_SESSIONS);
	r = watch(table, sessions, "", DIRECTORY_EVENTS, err);
	if (r < 0)
		return r;
	tree_list_path(project->sessions, "", &names);
	strings_sort(&names);
	/* A session that is being made has its directory long before its record. */
	list_each (name, &names) {
		r = watch(table, sessions, *name, SESSION_EVENTS, err);
		if (r < 0)
			return r;
		if (session_exists(project, *name))
			add_row(table, old, project, *name, r);
	}
	return 0;
}

static void release_rows(struct table *table)
{
	list_each (row, table)
		row_release(row);
	free(table->at);
	list_each (project, &table->projects) {
		project_release(*project);
		free(*project);
	}
	free(table->projects.at);
}

static int scan(struct table *table, struct error *err)
{
	const struct workspace *workspace = table->workspace;
	struct table old = { take(&table->at), take(&table->len), take(&table->capacity),
			     .projects = take(&table->projects) };
	AUTO(strings) paths = { 0 };
	int r = 0;

	if (table->all)
		r = store_projects(&workspace->store, &paths, err);
	else
		strings_add(&paths, workspace->root);
	strings_sort(&paths);
	for (size_t i = 0; r >= 0 && i < paths.len; i++)
		r = scan_project(table, &old, paths.at[i], err);
	release_rows(&old);
	return r;
}

struct table_row *table_find(const struct table *table, const char *project, const char *name)
{
	list_each (row, table)
		if (row->name && streq(row->name, name) && streq(row->project->path, project))
			return row;
	return NULL;
}

static void note_event(struct table *table, const struct inotify_event *event)
{
	const char *name = event->len ? event->name : "";

	if (event->mask & IN_Q_OVERFLOW)
		table_refresh(table);
	list_each (row, table) {
		if (row->watch != event->wd)
			continue;
		if (skip_prefix(name, SESSION_SUMMARY))
			row->news |= NEWS_SUMMARY;
		else if (has_suffix(name, ".log") || skip_prefix(name, ACTIVITY_FILE))
			row->news |= NEWS_LOGS;
		else
			row->news |= NEWS_SESSION;
		return;
	}
	table->must_scan |= event->mask & IN_ISDIR || streq(name, SESSION_RECORD);
}

void table_read_events(struct table *table)
{
	_Alignas(struct inotify_event) char block[65536];
	ssize_t len = read(table->inotify, block, sizeof(block));

	for (ssize_t at = 0; at < len;) {
		const struct inotify_event *event = (const void *)(block + at);

		note_event(table, event);
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	table->news_due = MIN(table->news_due, top_now() + GATHER);
}

/* In the child. It opens the project anew, since a pin belongs to the open file. */
static void summarize_project(const struct table *table, const struct project *shown, int64_t now)
{
	AUTO(summary_rules) rules = { 0 };
	AUTO(project) project = { 0 };
	AUTO(error) err = { 0 };
	struct settings *settings = NULL;

	list_each (row, table) {
		AUTO(session) session = { 0 };
		AUTO(summary) summary = { 0 };

		if (row->project != shown || row->due > now)
			continue;
		if (!project.path && project_open(&project, shown->store, shown->path, &err) < 0)
			break;
		if (!settings && settings_load(&settings, shown->path, &err) < 0)
			settings = settings_new(shown->path);
		rules.settings = settings;
		if (session_open(&session, &project, row->name, &err) == 0)
			summary_load(&summary, &session, &rules);
		layers_close(&project);
	}
	settings_free(settings);
}

static int summarize(struct table *table, int64_t now, struct error *err)
{
	pid_t pid = child_fork(&table->summarizer, err);

	if (pid == 0) {
		list_each (project, &table->projects)
			summarize_project(table, *project, now);
		_exit(0);
	}
	list_each (row, table) {
		if (row->due > now)
			continue;
		row->due = NEVER;
		row->files_version++;
		if (!row->running)
			continue;
		usage_read(&row->session, &row->usage);
		schedule(row);
		row->interval = MIN(2 * row->interval, INTERVAL_MAX);
	}
	return pid;
}

static int64_t summaries_due(const struct table *table)
{
	int64_t due = NEVER;

	if (table->summarizer.pid)
		return NEVER;
	list_each (row, table)
		due = MIN(due, row->due);
	return MAX(due, table->summarizer.rest_until);
}

int64_t table_deadline(const struct table *table)
{
	return MIN(table->news_due, summaries_due(table));
}

int table_update(struct table *table, struct error *err)
{
	int64_t now = top_now();

	if (table->news_due <= now) {
		table->news_due = NEVER;
		if (take(&table->must_scan) && scan(table, err) < 0)
			return error_result(err);
		list_each (row, table)
			apply_news(row);
	}
	return summaries_due(table) <= now ? summarize(table, now, err) : 0;
}

void table_refresh(struct table *table)
{
	table->must_scan = true;
	table->news_due = 0;
	list_each (row, table)
		row->news |= NEWS_SESSION | NEWS_SUMMARY;
}

int table_open(struct table *table, struct workspace *workspace, bool all, struct error *err)
{
	AUTO_FD int projects = -1;
	int r = all ? workspace_store(workspace, err) : workspace_open(workspace, err);

	if (r < 0)
		return r;
	if (!all)
		project_unpin(&workspace->project);
	*table = (struct table){ .workspace = workspace, .all = all, .must_scan = true };
	table->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (table->inotify < 0)
		return fail(err, errno, "cannot watch the store with inotify");
	/* Once here, and not in each child that counts lines. */
	r = libgit2_load(err);
	if (r < 0)
		return r;
	/* A new store lacks it. */
	projects = open_or_make_dir(workspace->store.dir, STORE_PROJECTS);
	r = watch(table, workspace->store.path, STORE_PROJECTS, DIRECTORY_EVENTS, err);
	if (r < 0)
		return r;
	return table_update(table, err);
}

void table_release(struct table *table)
{
	if (!table->workspace)
		return;
	child_release(&table->summarizer);
	release_rows(table);
	close_fd(&table->inotify);
}
