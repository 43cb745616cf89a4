#include "cli/term/temp-copy.h"

#include "cli/term/pager.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>
#include <sys/param.h>

/* Of the name, whose end tells a viewer the language. */
#define MAX_NAME 100

static int make_directory(struct temp_copy *temp_copy, struct error *err)
{
	const char *parent = getenv("TMPDIR") ?: "";
	AUTO_FREE char *path = path_join(*parent == '/' ? parent : "/tmp", "session-XXXXXX");

	if (!mkdtemp(path))
		return fail(err, errno, "cannot make '%s'", quote(path));
	temp_copy->path = take(&path);
	temp_copy->dir = or_errno(open(temp_copy->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	return temp_copy->dir < 0
		       ? fail(err, -temp_copy->dir, "cannot open '%s'", quote(temp_copy->path))
		       : 0;
}

/* Viewers print names as they are, and some pass them to a shell. */
static char *harmless_name(const char *role, const char *name)
{
	size_t len = strlen(path_name(name));
	char *result = format("%s-%s", role, path_name(name) + len - MIN(len, MAX_NAME));

	for (char *letter = result; *letter; letter++)
		if (!isalnum((unsigned char)*letter) && !strchr(".-+", *letter))
			*letter = '_';
	return result;
}

static int write_copy(int dir, const char *name, const struct version *version)
{
	AUTO(buffer) target = { 0 };
	AUTO_FD int fd = -1;

	if (!S_ISREG(version->mode)) {
		int r = version_read(version, SIZE_MAX, &target);

		if (r < 0)
			return r;
		return replace_file(dir, name, target.data, target.len, VOLATILE);
	}
	fd = version_create_file(version, dir, name);
	return MIN(fd, 0);
}

int temp_copy_add(struct temp_copy *temp_copy, const char *role, const char *name,
		  const struct version *version, struct strings *paths, struct error *err)
{
	AUTO_FREE char *file = harmless_name(role, name);
	int r = temp_copy->path ? 0 : make_directory(temp_copy, err);

	if (r < 0)
		return r;
	r = write_copy(temp_copy->dir, file, version);
	if (r < 0)
		return fail(err, -r, "cannot copy '%s' to '%s'", quote(name),
			    quote(temp_copy->path));
	strings_adopt(paths, path_join(temp_copy->path, file));
	return 0;
}

void temp_copy_release(struct temp_copy *temp_copy)
{
	AUTO(strings) names = { 0 };

	if (!temp_copy->path)
		return;
	tree_list(temp_copy->dir, &names);
	list_each (name, &names)
		tree_remove(temp_copy->dir, *name);
	close_fd(&temp_copy->dir);
	rmdir(temp_copy->path);
	free(take(&temp_copy->path));
}

static bool takes_line_number(const char *editor)
{
	static const char *const known[] = { "vi",    "vim",	     "nvim",  "nano",
					     "emacs", "emacsclient", "micro", "kak" };
	AUTO_FREE char *program = xstrndup(editor, strcspn(editor, " "));

	return is_one_of(path_name(program), known, ARRAY_SIZE(known));
}

int edit_text(struct buffer *text, const char *name, size_t line, struct error *err)
{
	AUTO_FREE char *editor = preferred_editor();
	AUTO_FREE char *file = harmless_name("edit", name);
	AUTO(temp_copy) temp_copy = { 0 };
	AUTO(strings) words = { 0 };
	int r = make_directory(&temp_copy, err);

	if (r < 0)
		return r;
	r = replace_file(temp_copy.dir, file, text->data, text->len, VOLATILE);
	if (r < 0)
		return fail(err, -r, "cannot write to '%s'", quote(temp_copy.path));
	if (takes_line_number(editor))
		strings_adopt(&words, format("+%zu", line));
	strings_adopt(&words, path_join(temp_copy.path, file));
	r = run_users_command(editor, &words, err);
	if (r > 0)
		say("'%s' ended with status %d, so the edit is dropped", editor, r);
	if (r)
		return MIN(r, 0);
	buffer_resize(text, 0);
	r = read_file(temp_copy.dir, file, SIZE_MAX, text);
	if (r < 0)
		say("cannot read the edited file: %s", strerror(-r));
	return r >= 0;
}
