#include "session/config/ini.h"
#include "session/config/settings.h"
#include "session/util/io.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/file.h>

static int note_section(const struct ini_entry *entry, void *last, UNUSED struct error *err)
{
	free_pointer(last);
	*(char **)last = xstrdup(entry->section);
	return 0;
}

static bool is_saved(const struct settings *settings, const char *key, const char *value)
{
	list_each (assignment, &settings->assignments)
		if (streq(assignment->key, key) && streq(assignment->value, value) &&
		    !streq(assignment->origin, FROM_FLAG))
			return true;
	return false;
}

/* Adds to the file's text, and reads the result back, since a path may not fit in a line. */
static int compose(struct buffer *text, const char *file, const char *root, const char *key,
		   const char *value, struct error *err)
{
	AUTO_FREE char *section = format("project %s", root), *last = NULL;
	int r = ini_read(buffer_text(text), text->len, file, note_section, &last, err);

	if (r < 0)
		return r;
	if (text->len && text->data[text->len - 1] != '\n')
		buffer_add_text(text, "\n");
	if (!last || !streq(last, section))
		buffer_format(text, "%s[%s]\n", text->len ? "\n" : "", section);
	buffer_format(text, "%s = %s\n", key, value);
	if (strpbrk(value, "\r\n") ||
	    ini_read(text->data, text->len, file, note_section, &last, err) < 0 || !last ||
	    !streq(last, section))
		return refuse(err, EINVAL, "a line of '%s' cannot hold '%s' for '%s'", quote(file),
			      quote(value), quote(root));
	return 0;
}

/* Returns whether the file's text has the line already. */
static int check_text(const struct buffer *text, const char *file, const char *root,
		      const char *key, const char *value, struct error *err)
{
	struct settings *saved = settings_new(root);
	int r = settings_parse(saved, text, file, SOURCE_USER, err);
	bool found = is_saved(saved, key, value);

	settings_free(saved);
	return r < 0 ? r : found;
}

/* Opens the user's file, which is made if it is missing, locks it and reads it. */
static int open_locked(const char *file, struct buffer *text)
{
	AUTO_FREE char *parent = path_parent(file);
	AUTO_FD int dir = open_or_make_dir(AT_FDCWD, parent);
	AUTO_FD int fd = -1;
	int r;

	if (dir < 0)
		return dir;
	fd = or_errno(openat(dir, USER_SETTINGS, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
	if (fd < 0)
		return fd;
	r = lock_fd(fd, LOCK_EX);
	if (r < 0)
		return r;
	r = read_all(fd, INI_FILE_LIMIT, text);
	if (r < 0)
		return r;
	return take_fd(&fd);
}

/* Appends in place, so that a symlink into a repository of dotfiles stays one. */
int settings_save(const struct settings *settings, const char *key, const char *value,
		  struct error *err)
{
	AUTO_FREE char *file = settings_user_file();
	AUTO(buffer) text = { 0 };
	AUTO_FD int fd = file ? open_locked(file, &text) : -ENOENT;
	size_t old_len = text.len;
	int r;

	if (fd < 0)
		return fail(err, -fd, "cannot change '%s'", quote(file ?: USER_SETTINGS));
	r = check_text(&text, file, settings->root, key, value, err);
	if (r != 0)
		return r < 0 ? r : 0;
	r = compose(&text, file, settings->root, key, value, err);
	if (r < 0)
		return r;
	r = check_text(&text, file, settings->root, key, value, err);
	if (r < 0)
		return r;
	r = write_all(fd, text.data + old_len, text.len - old_len);
	if (r < 0 && ftruncate(fd, old_len) < 0)
		r = or_errno(-1);
	return r < 0 ? fail(err, -r, "cannot change '%s'", quote(file)) : 0;
}
