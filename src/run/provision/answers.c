/*
 * Two files of JSON, each of the form {FILE: {STEPS: ...}}:
 *
 *   logins/PROFILE.settings, in the store, has [the host's value, the agent's] for each member,
 *   with null for none. The agent's counts only while the host's stays, so the later choice wins.
 *
 *   PROFILE.given, in a session's directory, has the values that the latest run began with. A run
 *   that merely keeps one must not undo what another session has chosen meanwhile.
 */
#include "run/provision/answers.h"

#include "run/provision/parts.h"
#include "session/config/bookkeeping.h"
#include "session/util/text.h"

#include <sys/file.h>

/* Patterns let an agent make up members, and every start reads them all. */
#define MAX_ANSWERS 1000

json_t *object_load(int dir, const char *name)
{
	AUTO(buffer) text = { 0 };

	if (read_file(dir, name, SIZE_MAX, &text) < 0)
		return json_object();
	return document_parse(".json", &text) ?: json_object();
}

int object_save(int dir, const char *name, const json_t *object)
{
	json_auto_t *old = object_load(dir, name);
	AUTO_FREE char *text = json_equal(old, object) ? NULL : json_dumps(object, JSON_COMPACT);

	return text ? replace_file(dir, name, text, strlen(text), VOLATILE) : 0;
}

static int stack_find(struct project *project, const struct stack *stack, const char *path,
		      struct version *file)
{
	AUTO(error) err = { 0 };
	AUTO(view) view = { 0 };
	int r = stack_view(project, stack, &view, &err);

	if (r < 0)
		return r;
	r = view_find(&view, path, file);
	if (r < 0)
		return r;
	return file->mode && !S_ISREG(file->mode) ? -EINVAL : 0;
}

int stack_read_file(struct project *project, const struct stack *stack, const char *path,
		    struct buffer *text)
{
	struct version file;
	int r = stack_find(project, stack, path, &file);

	return r < 0 ? r : version_read(&file, DOCUMENT_LIMIT, text);
}

int tree_replace_file(struct project *project, const struct tree *tree, const char *name,
		      const struct buffer *text)
{
	AUTO_FREE char *draft = format("%s.session", name);
	AUTO(error) err = { 0 };
	AUTO_FD int fd = -1;
	struct version old;
	int upper = tree_open_upper(project, tree, &err);
	int r = upper < 0 ? upper : stack_find(project, &tree->own, name, &old);

	if (r < 0)
		return r;
	tree_remove(upper, draft);
	fd = tree_open(upper, draft, O_WRONLY | O_CREAT | O_EXCL);
	if (fd < 0)
		return fd;
	if (old.mode)
		fchmod(fd, old.mode & ACCESSPERMS);
	r = write_all(fd, text->data, text->len);
	if (r == 0)
		r = tree_rename(upper, draft, upper, name, 0);
	if (r < 0)
		tree_remove(upper, draft);
	return r;
}

/* One settings file of a session. */
struct settings_file {
	struct buffer text;
	json_t *own, *base; /* its documents */
};

static void settings_file_release(struct settings_file *file)
{
	buffer_release(&file->text);
	json_decref(file->own);
	json_decref(file->base);
}

static bool settings_file_read(struct settings_file *file, struct project *project,
			       const struct tree *tree, const char *name)
{
	AUTO(buffer) base = { 0 };

	if (stack_read_file(project, &tree->own, name, &file->text) < 0 ||
	    stack_read_file(project, &tree->base, name, &base) < 0)
		return false;
	file->own = document_parse(name, &file->text);
	file->base = document_parse(name, &base);
	return file->own && file->base;
}

static json_t *value_or_null(json_t *document, const char *steps)
{
	return member_get(document, steps) ?: json_null();
}

/* Keeps those of a file's answers that are for this project, and that the host has not overruled.
 */
static void give_file(const struct provision *provision, const struct tree *tree, const char *name,
		      json_t *answers, json_t *given)
{
	const struct agent_state *state = &provision->profile->state;
	struct project *project = &provision->workspace->project;
	json_auto_t *all = json_object(), *ours = NULL, *now = NULL;
	AUTO(settings_file) file = { 0 };
	bool changed = false;
	const char *steps;
	json_t *answer;

	if (!settings_file_read(&file, project, tree, name))
		return;
	json_object_foreach(answers, steps, answer) member_set(all, steps, json_true());
	ours = bookkeeping_find(state, project->path, name, all);
	json_object_foreach(answers, steps, answer)
	{
		json_t *old = value_or_null(file.own, steps), *new = json_array_get(answer, 1);

		if (!json_object_get(ours, steps) || json_equal(old, new) ||
		    !(json_is_null(old) || is_plain_value(old)) ||
		    !json_equal(value_or_null(file.base, steps), json_array_get(answer, 0)))
			continue;
		document_set(name, &file.text, steps, json_is_null(new) ? NULL : new);
		changed = true;
	}
	if (changed && tree_replace_file(project, tree, name, &file.text) == 0)
		now = document_parse(name, &file.text);
	json_object_set_new(given, name,
			    bookkeeping_find(state, project->path, name, now ?: file.own));
}

static void record(json_t *answers, const struct settings_file *file, const char *steps,
		   json_t *value)
{
	json_t *hosts = value_or_null(file->base, steps);

	if (json_object_get(answers, steps) || json_object_size(answers) < MAX_ANSWERS)
		json_object_set_new(answers, steps, json_pack("[OO]", hosts, value));
}

static void collect_file(const struct provision *provision, const struct tree *tree,
			 const char *name, json_t *answers, json_t *given)
{
	struct project *project = &provision->workspace->project;
	json_t *before = json_object_get(given, name), *value;
	AUTO(settings_file) file = { 0 };
	json_auto_t *after = NULL;
	const char *steps;

	if (!before || !settings_file_read(&file, project, tree, name))
		return;
	after = bookkeeping_find(&provision->profile->state, project->path, name, file.own);
	json_object_foreach(after, steps, value)
	{
		if (!json_equal(value, json_object_get(before, steps)))
			record(answers, &file, steps, value);
	}
	json_object_foreach(before, steps, value)
	{
		if (!member_get(file.own, steps))
			record(answers, &file, steps, json_null());
	}
}

/* Calls `step` for each file, with that file's answers. */
static void each_file(const struct provision *provision, const struct session *session,
		      json_t *answers,
		      void (*step)(const struct provision *, const struct tree *, const char *,
				   json_t *, json_t *))
{
	const struct profile *profile = provision->profile;
	const struct tree *tree = session_tree(session, profile->name);
	AUTO_FREE char *name = format("%s.given", profile->name);
	json_auto_t *given = object_load(session->dir, name);
	AUTO(strings) files = { 0 };

	if (!tree || tree->kind != TREE_STATE)
		return;
	bookkeeping_files(&profile->state, &files);
	list_each (file, &files) {
		json_auto_t *of_file =
			json_incref(json_object_get(answers, *file)) ?: json_object();

		step(provision, tree, *file, of_file, given);
		if (json_object_size(of_file))
			json_object_set(answers, *file, of_file);
	}
	object_save(session->dir, name, given);
}

void answers_give(const struct provision *provision, const struct session *session)
{
	AUTO_FREE char *path = login_path(provision->profile, ".settings");
	json_auto_t *answers = object_load(provision->workspace->store.dir, path);

	each_file(provision, session, answers, give_file);
}

void answers_collect(const struct provision *provision, const struct session *session)
{
	AUTO_FREE char *name = format("%s.settings", provision->profile->name);
	AUTO_FD int dir = open_or_make_dir(provision->workspace->store.dir, STORE_LOGINS);
	json_auto_t *answers = NULL;

	if (dir < 0 || lock_fd(dir, LOCK_EX) < 0)
		return;
	answers = object_load(dir, name);
	each_file(provision, session, answers, collect_file);
	object_save(dir, name, answers);
}
