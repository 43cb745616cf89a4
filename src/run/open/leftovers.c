#include "run/open/leftovers.h"

#include "run/open/mirrored.h"
#include "session/store/editors.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

static const char *describe(int failure)
{
	return failure == -EPERM ? "held, and the session has another version" : strerror(-failure);
}

size_t leftovers_report(struct mirror *mirror)
{
	size_t pending = 0;

	list_each (entry, &mirror->paths) {
		struct mirrored *file = *entry;

		if (file->set_aside) {
			say("'%s' changed in the session as you saved it; that version is now '%s'",
			    quote(file->path), quote(file->set_aside));
			strings_adopt(&mirror->set_aside, take(&file->set_aside));
		}
		/* A file that is gone or replaced by now was only a step of a save. */
		if (file->failure && file->failure != file->reported && !tree_absent(file->failure))
			say("your save of '%s' has not reached '%s': %s", quote(file->path),
			    mirror->session->name, describe(file->failure));
		file->reported = file->failure;
		pending += needs_push(file);
	}
	return pending;
}

void leftovers_say_set_aside(const struct mirror *mirror)
{
	AUTO(buffer) lines = { 0 };
	struct stat st;

	list_each (path, &mirror->set_aside) {
		AUTO_FD int dir = tree_open_parent(mirror->host_view.tree, *path);

		if (dir >= 0 && tree_stat(dir, path_name(*path), &st) == 0)
			buffer_format(&lines, "\n  %s", quote(*path));
	}
	if (lines.len)
		say("your saves replaced these versions, which stay in '%s' until you delete them:%s",
		    mirror->session->name, lines.data);
}

/* Without its record, a mirror is only a directory of files that the user knows of. */
static void retire(int mirror)
{
	unlinkat(mirror, MIRROR_RECORD, 0);
	tree_remove(mirror, MIRROR_WORK);
}

static void list_unsaved(const struct mirror *mirror, struct buffer *lines)
{
	list_each (entry, &mirror->paths) {
		const struct mirrored *file = *entry;

		if (!has_content(&file->editor.now) || !needs_push(file))
			continue;
		buffer_format(lines, "\n  %s", quote(file->path));
		if (file->failure)
			buffer_format(lines, "  %s", describe(file->failure));
	}
}

int leftovers_keep(const struct mirror *mirror, int result, struct error *err)
{
	const struct session *session = mirror->session;
	AUTO_FREE char *name = path_join(SESSION_MIRRORS, path_name(mirror->path));
	/* A discard has moved it to the trash. */
	AUTO_FREE char *path = realpath(fd_path(mirror->dir).text, NULL);
	AUTO(buffer) unsaved = { 0 };

	list_unsaved(mirror, &unsaved);
	if (!unsaved.len || !path) {
		project_dispose(session->project, session->dir, name);
		return result;
	}
	retire(mirror->dir);
	if (result < 0)
		say_error(err);
	error_release(err);
	return refuse(err, EIO,
		      "these saves did not reach '%s', and are kept in '%s/" MIRROR_FILES "'%s",
		      session->name, quote(path), unsaved.data);
}

static void clear_abandoned(const struct session *session, const char *id)
{
	AUTO_FREE char *name = path_join(SESSION_MIRRORS, id), *path = session_path(session, name);
	AUTO_FD int dir = tree_open(session->dir, name, O_RDONLY | O_DIRECTORY);
	AUTO(strings) saves = { 0 };
	AUTO(buffer) lines = { 0 };

	mirror_list_late_saves(session, id, &saves);
	if (!saves.len) {
		project_dispose(session->project, session->dir, name);
		return;
	}
	list_each (save, &saves)
		buffer_format(&lines, "\n  %s", quote(*save));
	say("an earlier 'open' was killed; these saves may not have reached '%s', "
	    "and are kept in '%s/" MIRROR_FILES "'%s",
	    session->name, quote(path), lines.data);
	retire(dir);
}

void leftovers_clear_abandoned(const struct session *session)
{
	AUTO(strings) names = { 0 };

	tree_list_path(session->dir, SESSION_MIRRORS, &names);
	list_each (name, &names)
		if (mirror_is_abandoned(session, *name))
			clear_abandoned(session, *name);
}
