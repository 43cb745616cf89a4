#include "session/store/project.h"

#include "session/store/layer.h"
#include "session/util/quote.h"
#include "session/util/record.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <stdio.h>
#include <sys/file.h>
#include <uuid.h>

/* The record "path". A directory keeps its inode and birth time when it is moved. */
struct identity {
	char *path;
	int64_t inode, birth;
};

static void identity_release(struct identity *identity)
{
	free(identity->path);
}

static struct identity identify(const char *path)
{
	struct identity identity = { .path = xstrdup(path) };
	struct statx st;

	if (statx(AT_FDCWD, path, 0, STATX_INO | STATX_BTIME, &st) == 0 &&
	    st.stx_mask & STATX_BTIME) {
		identity.inode = (int64_t)st.stx_ino;
		identity.birth = to_nanoseconds(
			(struct timespec){ st.stx_btime.tv_sec, st.stx_btime.tv_nsec });
	}
	return identity;
}

static int identity_load(struct identity *identity, const struct store *store, const char *key)
{
	AUTO_FREE char *path = format(STORE_PROJECTS "/%s/path", key);
	AUTO(record) record = { 0 };
	int r = record_load(&record, store->dir, path);

	if (r < 0)
		return r;
	if (!record_next(&record))
		return -EBADMSG;
	identity->path = xstrdup(record_get_text(&record));
	identity->inode = record_get_number(&record);
	identity->birth = record_get_number(&record);
	return record.damaged ? -EBADMSG : 0;
}

static int identity_save(const struct identity *identity, int dir)
{
	AUTO(buffer) out = { 0 };

	record_row(&out, "path");
	record_text(&out, identity->path);
	record_number(&out, identity->inode);
	record_number(&out, identity->birth);
	return record_save(&out, dir, "path", VOLATILE);
}

int store_projects(const struct store *store, struct strings *paths, struct error *err)
{
	AUTO(strings) keys = { 0 };
	int r = tree_list_path(store->dir, STORE_PROJECTS, &keys);

	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot list '%s/projects'", quote(store->path));
	list_each (key, &keys) {
		AUTO(identity) identity = { 0 };

		if (identity_load(&identity, store, *key) == 0)
			strings_adopt(paths, take(&identity.path));
	}
	strings_sort(paths);
	return 0;
}

static struct id project_key(const char *path)
{
	struct id key;
	uuid_t hash;

	uuid_generate_sha1(hash, *uuid_get_template("url"), path, strlen(path));
	uuid_unparse_lower(hash, key.text);
	return key;
}

static bool same_directory(const struct identity *a, const struct identity *b)
{
	return a->inode == b->inode && a->birth == b->birth;
}

void project_state_remove(const struct store *store, const char *state)
{
	AUTO_FREE char *aside = format("removed-%s", id_generate().text);

	if (renameat(AT_FDCWD, state, store->dir, aside) == 0)
		tree_remove(store->dir, aside);
}

/*
 * The store may still have a project for an earlier directory at the same path. Removes that
 * project, unless it has sessions or is in use.
 */
static void clear_predecessor(const struct store *store, const char *key)
{
	AUTO_FREE char *state = format("%s/" STORE_PROJECTS "/%s", store->path, key);
	AUTO_FD int dir = open(state, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_FD int layers = dir < 0 ? dir : tree_open(dir, PROJECT_LAYERS, O_RDONLY | O_DIRECTORY);

	if (layers >= 0 && lock_fd(layers, LOCK_EX | LOCK_NB) == 0 &&
	    tree_is_empty(dir, PROJECT_SESSIONS))
		project_state_remove(store, state);
}

/* If the project is one that the store knew under another path, its sessions follow it. */
static void adopt_moved(const struct store *store, const struct identity *now, const char *key)
{
	AUTO_FD int projects = tree_open(store->dir, STORE_PROJECTS, O_RDONLY | O_DIRECTORY);
	AUTO(strings) keys = { 0 };

	if (projects < 0 || tree_list(projects, &keys) < 0)
		return;
	list_each (other, &keys) {
		AUTO(identity) known = { 0 };
		AUTO(identity) there = { 0 };

		if (identity_load(&known, store, *other) < 0 || !same_directory(&known, now))
			continue;
		there = identify(known.path);
		if (same_directory(&there, now))
			continue;
		clear_predecessor(store, key);
		tree_rename(projects, *other, projects, key, RENAME_NOREPLACE);
	}
}

static bool is_known(const struct store *store, const struct identity *now, const char *key)
{
	AUTO(identity) known = { 0 };

	return identity_load(&known, store, key) == 0 && streq(known.path, now->path) &&
	       (!now->birth || same_directory(&known, now));
}

static int update_identity(struct project *project, const struct identity *now)
{
	int r = lock_fd(project->dir, LOCK_EX);

	if (r < 0)
		return r;
	r = identity_save(now, project->dir);
	lock_fd(project->dir, LOCK_UN);
	return r;
}

static void close_directories(struct project *project)
{
	close_fd(&project->dir);
	close_fd(&project->layers);
	close_fd(&project->sessions);
}

/* -ENOENT if gc removed the project, as an unused one, while we waited to pin it. */
static int open_directories(struct project *project, const char *state)
{
	struct stat ours, named;

	close_directories(project);
	project->dir = open_or_make_dir(project->store->dir, state);
	if (project->dir < 0)
		return project->dir;
	project->layers = open_or_make_dir(project->dir, PROJECT_LAYERS);
	if (project->layers < 0)
		return project->layers;
	if (lock_fd(project->layers, LOCK_SH) < 0 || fstat(project->dir, &ours) < 0 ||
	    fstatat(project->store->dir, state, &named, 0) < 0)
		return or_errno(-1);
	if (ours.st_ino != named.st_ino)
		return -ENOENT;
	project->sessions = open_or_make_dir(project->dir, PROJECT_SESSIONS);
	return project->sessions < 0 ? project->sessions : 0;
}

int project_open(struct project *project, const struct store *store, const char *path,
		 struct error *err)
{
	const struct id key = project_key(path);
	AUTO_FREE char *state = path_join(STORE_PROJECTS, key.text);
	AUTO(identity) identity = identify(path);
	int r = -ENOENT;

	*project = (struct project){
		.store = store,
		.path = xstrdup(path),
		.state_path = path_join(store->path, state),
		.dir = -1,
		.layers = -1,
		.sessions = -1,
		.opened = clock_now(CLOCK_REALTIME),
	};
	if (identity.birth && !is_known(store, &identity, key.text))
		adopt_moved(store, &identity, key.text);
	for (int attempt = 0; r == -ENOENT && attempt < 10; attempt++)
		r = open_directories(project, state);
	if (r < 0)
		return fail(err, -r, "cannot use '%s'", quote(project->state_path));
	if (is_known(store, &identity, key.text))
		return 0;
	r = update_identity(project, &identity);
	return r < 0 ? fail(err, -r, "cannot use '%s'", quote(project->state_path)) : 0;
}

void project_release(struct project *project)
{
	if (!project->path)
		return;
	project_unlock(project);
	layers_close(project);
	free(project->open_layers.at);
	close_directories(project);
	free(project->path);
	free(project->state_path);
	*project = (struct project){ 0 };
}

int project_dispose(const struct project *project, int dir, const char *name)
{
	AUTO_FD int garbage = open_or_make_dir(project->dir, PROJECT_GARBAGE);
	int r = garbage < 0 ? garbage : tree_rename(dir, name, garbage, id_generate().text, 0);

	/* On a full disk there may be no room to move it, and this is how room is made. */
	return r == -ENOSPC || r == -EDQUOT ? tree_remove(dir, name) : r;
}

void project_unpin(struct project *project)
{
	lock_fd(project->layers, LOCK_UN);
}

int project_pin(struct project *project, struct error *err)
{
	int r = lock_fd(project->layers, LOCK_SH);

	return r < 0 ? fail(err, -r, "cannot lock '%s/layers'", quote(project->state_path)) : 0;
}

int project_lock(struct project *project, struct error *err)
{
	int r;

	if (project->locked)
		return 0;
	r = lock_fd(project->dir, LOCK_EX);
	if (r < 0)
		return fail(err, -r, "cannot lock '%s'", quote(project->state_path));
	project->locked = true;
	project->locked_at = clock_now(CLOCK_REALTIME);
	return 0;
}

void project_unlock(struct project *project)
{
	if (take(&project->locked))
		lock_fd(project->dir, LOCK_UN);
}
