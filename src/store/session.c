#include "session/store/session.h"

#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

static void forget_record(struct session *session)
{
	strings_release(&session->command);
	snapshot_release(&session->now);
	list_each (checkpoint, &session->checkpoints) {
		free(checkpoint->label);
		snapshot_release(&checkpoint->snapshot);
	}
	free(take(&session->checkpoints).at);
	session->direct = session->torn = false;
}

void session_release(struct session *session)
{
	if (!session->project)
		return;
	forget_record(session);
	close_fd(&session->run_lock);
	close_fd(&session->dir);
	free(session->name);
	*session = (struct session){ 0 };
}

static void begin(struct session *session, struct project *project, char *name)
{
	*session = (struct session){
		.project = project,
		.name = name,
		.dir = -1,
		.run_lock = -1,
		.status = -1,
	};
}

/* A directory that is there already has no record: a start that was killed left it behind. */
static int make_directory(const struct project *project, const char *name)
{
	int r = tree_mkdir(project->sessions, name, S_IRWXU);

	if (r == -EEXIST) {
		r = project_dispose(project, project->sessions, name);
		if (r < 0)
			return r;
		r = tree_mkdir(project->sessions, name, S_IRWXU);
	}
	if (r < 0)
		return r;
	return tree_open(project->sessions, name, O_RDONLY | O_DIRECTORY);
}

int session_create(struct session *session, struct project *project, const char *name,
		   struct error *err)
{
	int r = name ? session_check_name(name, err) : 0;

	if (r < 0)
		return r;
	if (name && session_exists(project, name))
		return refuse(err, EEXIST, "there is a session named '%s' already", name);
	begin(session, project, session_free_name(project, name));
	session->id = id_generate();
	session->now.synced = clock_now(CLOCK_REALTIME);
	session->created = session->now.synced / NANOSECONDS;
	session->written = write_epoch_begin();
	session->dir = make_directory(project, session->name);
	if (session->dir < 0)
		return fail(err, -session->dir, "cannot create the session '%s'", session->name);
	return 0;
}

static int no_such_session(const struct project *project, const char *name, struct error *err)
{
	AUTO(strings) names = { 0 };
	const char *nearest;
	int r = session_names(project, &names, err);

	if (r < 0)
		return r;
	nearest = nearest_word(name, (const char *const *)names.at, names.len);
	refuse(err, ENOENT, "no session named '%s' in '%s'", name, quote(project->path));
	if (nearest)
		return hint(err, "did you mean '%s'?", nearest);
	return hint(err, "'session list --all' shows the sessions of every project");
}

int session_resolve(const struct project *project, const char *given, char **name,
		    struct error *err)
{
	AUTO(strings) names = { 0 };
	int r = given ? session_check_name(given, err) : session_names(project, &names, err);

	if (r < 0)
		return r;
	if (given && !session_exists(project, given))
		return no_such_session(project, given, err);
	if (!given && names.len == 0) {
		refuse(err, ENOENT, "'%s' has no sessions", quote(project->path));
		return hint(err, "'session run' starts one");
	}
	if (names.len > 1) {
		misuse(err, "this project has %zu sessions, so name one", names.len);
		return hint(err, "'session list' shows them");
	}
	*name = xstrdup(given ?: names.at[0]);
	return 0;
}

int session_open(struct session *session, struct project *project, const char *name,
		 struct error *err)
{
	char *resolved = NULL;
	int r = session_resolve(project, name, &resolved, err);

	if (r < 0)
		return r;
	begin(session, project, resolved);
	session->dir = tree_open(project->sessions, resolved, O_RDONLY | O_DIRECTORY);
	if (session->dir < 0)
		return fail(err, -session->dir, "cannot open the session '%s'", resolved);
	return session_reload(session, err);
}

bool session_find(struct session *session, struct project *project, struct id id)
{
	AUTO(strings) names = { 0 };
	AUTO(error) damaged = { 0 };

	session_names(project, &names, &damaged);
	list_each (name, &names) {
		if (session_open(session, project, *name, &damaged) == 0 &&
		    streq(session->id.text, id.text))
			return true;
		session_release(session);
	}
	return false;
}

static bool is_listed(const struct session *session)
{
	struct stat ours, named;

	return fstat(session->dir, &ours) == 0 &&
	       tree_stat(session->project->sessions, session->name, &named) == 0 &&
	       ours.st_ino == named.st_ino;
}

int session_reload(struct session *session, struct error *err)
{
	int r;

	forget_record(session);
	r = session_load_record(session);
	if (!is_listed(session))
		return refuse(err, ENOENT, "'%s' was committed or discarded meanwhile",
			      session->name);
	if (r == -EBADMSG) {
		refuse(err, EBADMSG, "the record of '%s' is damaged: '%s/sessions/%s/state'",
		       session->name, quote(session->project->state_path), session->name);
		return hint(
			err,
			"its files are kept in the layers beside it until 'session discard --purge %s'",
			session->name);
	}
	if (r < 0)
		return fail(err, -r, "cannot read the session '%s'", session->name);
	session->torn |= !write_epoch_is_intact(session->project, &session->written);
	session->status = session_last_ending(session).status;
	return 0;
}

int session_save(const struct session *session, enum durability durability, struct error *err)
{
	AUTO(buffer) out = { 0 };
	int r;

	session_encode(session, &out);
	r = replace_file(session->dir, SESSION_RECORD, out.data, out.len, durability);
	return r < 0 ? fail(err, -r, "cannot save the session '%s'", session->name) : 0;
}

char *session_path(const struct session *session, const char *name)
{
	return format("%s/" PROJECT_SESSIONS "/%s/%s", session->project->state_path, session->name,
		      name);
}

int session_purge(struct project *project, const char *name, struct error *err)
{
	int r = project_dispose(project, project->sessions, name);

	return r < 0 ? fail(err, -r, "cannot remove the session '%s'", name) : 0;
}
