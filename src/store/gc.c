#include "session/store/gc.h"

#include "session/store/editors.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static int compare_ids(const void *a, const void *b)
{
	return memcmp(a, b, ID_SIZE - 1);
}

void marks_release(struct marks *marks)
{
	stack_release(&marks->layers);
	free(marks->write_epochs.at);
}

bool marks_have(struct marks *marks, struct id layer)
{
	if (marks->sorted != marks->layers.len)
		list_sort(&marks->layers, compare_ids);
	marks->sorted = marks->layers.len;
	return list_search(&marks->layers, &layer, compare_ids);
}

bool marks_add(struct marks *marks, struct id layer)
{
	struct stack *layers = &marks->layers;
	size_t place = layers->len;

	if (marks_have(marks, layer))
		return false;
	list_push(layers);
	for (; place && compare_ids(&layers->at[place - 1], &layer) > 0; place--)
		layers->at[place] = layers->at[place - 1];
	layers->at[place] = layer;
	marks->sorted++;
	return true;
}

void mark_record(struct marks *marks, int dir, const char *path)
{
	AUTO(record) record = { 0 };
	int r = record_load(&record, dir, path);

	if (r < 0) {
		marks->damaged |= r != -ENOENT;
		return;
	}
	for (const char *key; (key = record_next(&record));) {
		if (streq(key, "layers"))
			stack_read(&marks->layers, &record);
		else if (streq(key, "written"))
			write_epoch_read(list_push(&marks->write_epochs), &record);
	}
	if (record.damaged)
		marks->damaged = true;
}

static void list_for_marks(struct marks *marks, int dir, const char *path, struct strings *names)
{
	int r = tree_list_path(dir, path, names);

	if (r < 0 && r != -ENOENT)
		marks->damaged = true;
}

static void mark_mirrors(struct marks *marks, const struct project *project, const char *session)
{
	AUTO_FREE char *mirrors = path_join(session, SESSION_MIRRORS);
	AUTO(strings) names = { 0 };

	list_for_marks(marks, project->sessions, mirrors, &names);
	list_each (name, &names) {
		AUTO_FREE char *path = format("%s/%s/" MIRROR_RECORD, mirrors, *name);

		mark_record(marks, project->sessions, path);
	}
}

void mark_sessions(struct marks *marks, const struct project *project)
{
	AUTO(strings) names = { 0 };

	list_for_marks(marks, project->sessions, "", &names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(*name, SESSION_RECORD);
		size_t ended = marks->write_epochs.len;

		/* In this order: a run takes its lock before the record names its epoch. */
		mark_record(marks, project->sessions, path);
		if (session_name_is_running(project, *name))
			marks->write_epochs.len = ended;
		mark_mirrors(marks, project, *name);
	}
}

/* A base is only a cache, so a damaged record of one protects nothing. */
void mark_bases(struct marks *marks, const struct project *project)
{
	AUTO(strings) names = { 0 };
	bool damaged = marks->damaged;

	list_for_marks(marks, project->dir, PROJECT_BASES, &names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(PROJECT_BASES, *name);

		mark_record(marks, project->dir, path);
	}
	marks->damaged = damaged;
}

void mark_entry(struct marks *marks, int dir, const char *path)
{
	AUTO_FREE char *states = path_join(path, "states");
	AUTO_FREE char *entry = path_join(path, ENTRY_RECORD);
	AUTO_FREE char *session = path_join(path, ENTRY_SESSION "/" SESSION_RECORD);
	AUTO(strings) names = { 0 };

	mark_record(marks, dir, entry);
	mark_record(marks, dir, session);
	list_for_marks(marks, dir, states, &names);
	list_each (name, &names) {
		AUTO_FREE char *record = path_join(states, *name);

		mark_record(marks, dir, record);
	}
}

void mark_undo(struct marks *marks, const struct project *project)
{
	AUTO(strings) names = { 0 };

	mark_entry(marks, project->dir, PROJECT_JOURNAL);
	list_for_marks(marks, project->dir, PROJECT_TRASH, &names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(PROJECT_TRASH, *name);

		mark_entry(marks, project->dir, path);
	}
}

static void drop_idle_bases(const struct project *project, struct marks *used, int64_t idle_since)
{
	AUTO_FD int bases = tree_open(project->dir, PROJECT_BASES, O_RDONLY | O_DIRECTORY);
	AUTO(strings) names = { 0 };

	if (bases < 0 || tree_list(bases, &names) < 0)
		return;
	list_each (name, &names) {
		AUTO(marks) base = { 0 };
		struct stat st;

		if (tree_stat(bases, *name, &st) < 0 || st.st_mtime >= idle_since)
			continue;
		mark_record(&base, bases, *name);
		if (!base.layers.len || !marks_have(used, base.layers.at[base.layers.len - 1]))
			tree_unlink(bases, *name, 0);
	}
}

/*
 * Whether to keep a name in the directory of layers. A layer stays while a record names it. Its
 * manifest stays only while the layer is part of a base. The file with its size stays only while no
 * session can write to the layer.
 */
static bool is_needed(const char *name, struct marks *used, struct marks *live, struct marks *bases)
{
	AUTO_FREE char *stem = xstrndup(name, ID_SIZE - 1);
	struct id id;

	if (!id_parse(stem, &id))
		return true;
	if (has_suffix(name, USAGE_SUFFIX) && marks_have(live, id))
		return false;
	return marks_have(bases, id) || (marks_have(used, id) && !strstr(name, ".manifest"));
}

static int dispose_unneeded(const struct project *project, struct marks *used, struct marks *live,
			    struct marks *bases)
{
	AUTO(strings) layers = { 0 };
	AUTO(strings) sessions = { 0 };
	int r = tree_list_path(project->layers, "", &layers);

	if (r < 0)
		return r;
	r = tree_list_path(project->sessions, "", &sessions);
	if (r < 0)
		return r;
	list_each (name, &layers) {
		if (is_needed(*name, used, live, bases))
			continue;
		r = project_dispose(project, project->layers, *name);
		if (r < 0)
			return r;
	}
	list_each (name, &sessions) {
		if (session_exists(project, *name))
			continue;
		r = project_dispose(project, project->sessions, *name);
		if (r < 0)
			return r;
	}
	return 0;
}

int gc_sweep(struct project *project, int64_t idle_since, struct error *err)
{
	AUTO(marks) used = { 0 };
	AUTO(marks) live = { 0 };
	AUTO(marks) bases = { 0 };
	int r;

	mark_sessions(&used, project);
	live.layers = stack_copy(&used.layers);
	mark_undo(&used, project);
	if (used.damaged) {
		refuse(err, EBADMSG,
		       "a record in '%s' cannot be read, so no layer there is reclaimed",
		       quote(project->state_path));
		return hint(err, "'session list' in '%s' names damaged sessions",
			    quote(project->path));
	}
	drop_idle_bases(project, &used, idle_since);
	mark_bases(&bases, project);
	r = dispose_unneeded(project, &used, &live, &bases);
	return r < 0 ? fail(err, -r, "cannot clean '%s'", quote(project->state_path)) : 0;
}

int gc_empty(const struct project *project, uint64_t *freed, struct error *err)
{
	AUTO_FD int garbage = tree_open(project->dir, PROJECT_GARBAGE, O_RDONLY | O_DIRECTORY);
	AUTO(strings) names = { 0 };
	int r = garbage < 0 ? garbage : tree_list(garbage, &names);

	if (r < 0)
		return r == -ENOENT ? 0
				    : fail(err, -r, "cannot empty '%s/garbage'",
					   quote(project->state_path));
	list_each (name, &names) {
		if (freed)
			tree_usage(garbage, *name, freed);
		r = tree_remove(garbage, *name);
		if (r < 0)
			return fail(err, -r, "cannot empty '%s/garbage'",
				    quote(project->state_path));
	}
	return 0;
}
