#include "cli/view/outside.h"

#include "cli/actions.h"
#include "cli/term/output.h"
#include "session/ops/copy.h"
#include "session/ops/outside.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* A directory with more files than this takes one row. */
#define SMALL_DIRECTORY 5
/* What people are shown. Scripts get every row. */
#define PRINTED_ROWS 20

char *path_with_tilde(const char *path)
{
	const char *home = home_directory();
	AUTO_FREE char *real = home ? realpath(home, NULL) : NULL;
	const char *inside = real ? path_within(path, real) : NULL;

	return inside ? format("~/%s", inside) : xstrdup(path);
}

/* Whether the directory only leads to the project, or to another tree. */
static bool leads_to_tree(const struct session *session, const char *dir)
{
	list_each (tree, &session->now.trees)
		if (path_within(tree->path, dir))
			return true;
	return path_within(session->project->path, dir);
}

/* The topmost directory above a file that may stand for it, or else the file. */
static char *topmost_directory(const struct session *session, const struct tree *tree,
			       const char *path)
{
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
		AUTO_FREE char *dir = xstrndup(path, slash - path);
		AUTO_FREE char *whole = path_join(tree->path, dir);

		if (!leads_to_tree(session, whole))
			return take(&dir);
	}
	return xstrdup(path);
}

static char *common_directory(const char *first, const char *last)
{
	size_t len = 0;

	for (size_t i = 0; first[i] && first[i] == last[i]; i++)
		if (first[i] == '/')
			len = i + 1;
	return xstrndup(first, len);
}

static void add_row(struct outside *outside, const char *top, const char *path, mode_t mode,
		    size_t files)
{
	*list_push(outside) = (struct outside_row){ path_join(top, path), mode, files };
}

static bool is_file(struct change *change, UNUSED void *context)
{
	return has_content(&change->new);
}

static void add_rows(struct outside *outside, const struct session *session,
		     struct tree_changes *tree)
{
	AUTO_FREE char *shown = path_with_tilde(tree->tree->path);

	changes_filter(&tree->changes, is_file, NULL);
	for (size_t start = 0, count; start < tree->changes.len; start += count) {
		const struct change *files = &tree->changes.at[start];
		AUTO_FREE char *top = topmost_directory(session, tree->tree, files->path);

		count = 1;
		while (start + count < tree->changes.len && path_within(files[count].path, top))
			count++;
		if (count > SMALL_DIRECTORY) {
			AUTO_FREE char *dir = common_directory(files->path, files[count - 1].path);

			add_row(outside, shown, dir, 0, count);
			continue;
		}
		for (size_t i = 0; i < count; i++)
			add_row(outside, shown, files[i].path, files[i].new.mode, 1);
	}
}

static int list_rows(struct outside *outside, struct session *session,
		     const struct settings *settings, struct error *err)
{
	AUTO(changeset) files = { 0 };
	int r = outside_load(&files, session, settings, err);

	if (r < 0)
		return r;
	list_each (tree, &files.trees)
		add_rows(outside, session, tree);
	return 0;
}

int outside_list(struct outside *outside, const struct changeset *changeset, struct error *err)
{
	return list_rows(outside, changeset->session, changeset->settings, err);
}

void outside_list_or_warn(struct outside *outside, const struct changeset *changeset)
{
	AUTO(error) err = { 0 };

	if (outside_list(outside, changeset, &err) < 0)
		say_error(&err);
}

void outside_release(struct outside *outside)
{
	list_each (row, outside)
		free(row->path);
	free(take(outside).at);
}

static size_t count_files(const struct outside *outside)
{
	size_t files = 0;

	list_each (row, outside)
		files += row->files;
	return files;
}

char *summarize_with_outside(const struct changeset *changeset, const struct outside *outside)
{
	AUTO_FREE char *inside = summarize_changeset(changeset);
	size_t files = count_files(outside);

	if (!files)
		return take(&inside);
	if (changeset_is_empty(changeset))
		return format("%zu file%s outside the project", files, plural(files));
	return format("%s, %zu outside the project", inside, files);
}

static void print_rows(const struct outside *outside, const char *name, FILE *out)
{
	const char *reset = color(out, COLOR_RESET);

	for (size_t i = 0; i < outside->len && i < PRINTED_ROWS; i++) {
		const struct outside_row *row = &outside->at[i];

		fprintf(out, "  %sA%s %s", color(out, COLOR_GREEN), reset, quote(row->path));
		if (!row->mode)
			fprintf(out, "  %s(%zu files)%s", color(out, COLOR_DIM), row->files, reset);
		fputc('\n', out);
	}
	if (outside->len <= PRINTED_ROWS)
		return;
	fprintf(out, "  and %zu more", outside->len - PRINTED_ROWS);
	if (name)
		fprintf(out, ", which 'session status %s --porcelain' lists", name);
	fputc('\n', out);
}

void buffer_add_session_path(struct buffer *out, const char *name, const char *path)
{
	const char *in_home = skip_prefix(path, "~/");

	buffer_format(out, "%s:%s", name, in_home ? "~/" : "");
	if (*(in_home ?: path))
		buffer_add_shell_word(out, in_home ?: path);
}

/* The current directory, if the file neither replaces one there nor makes the host run code. */
static char *safe_target(const struct changeset *changeset, const struct outside_row *row)
{
	AUTO_FREE char *cwd = getcwd(NULL, 0), *whole = path_normalize("/", row->path);
	AUTO_FREE char *here = path_join(cwd ?: "/", path_name(whole));
	const char *name = changeset->session->name;
	AUTO(copy_guard) guard = { 0 };
	AUTO(error) unknown = { 0 };
	struct stat st;

	if (lstat(here, &st) < 0 &&
	    copy_guard_open(&guard, changeset->session, changeset->settings, &unknown) == 0 &&
	    !copy_guard_holds_name(&guard, here, row->mode ?: S_IFDIR))
		return xstrdup(".");
	for (size_t number = 1;; number++) {
		AUTO_FREE char *target = format("from-%s-%zu", name, number);

		if (lstat(target, &st) < 0)
			return take(&target);
	}
}

void outside_print(const struct outside *outside, const struct changeset *changeset, FILE *out)
{
	const char *name = changeset->session->name;
	AUTO_FREE char *target = NULL;
	AUTO(buffer) source = { 0 };

	if (!outside->len)
		return;
	buffer_add_session_path(&source, name, outside->at->path);
	target = safe_target(changeset, outside->at);
	fprintf(out, "%sOutside the project%s (fetch with 'session cp %s %s'):\n",
		color(out, COLOR_BOLD), color(out, COLOR_RESET), source.data, target);
	print_rows(outside, name, out);
}

void show_outside(const struct changeset *changeset, FILE *out)
{
	AUTO(outside) outside = { 0 };

	outside_list_or_warn(&outside, changeset);
	outside_print(&outside, changeset, out);
}

void say_outside_goes(struct workspace *workspace, const char *name)
{
	AUTO(session) session = { 0 };
	AUTO(outside) outside = { 0 };
	AUTO(error) unreadable = { 0 };
	size_t files;

	if (session_open(&session, &workspace->project, name, &unreadable) < 0 ||
	    list_rows(&outside, &session, workspace->settings, &unreadable) < 0 || !outside.len)
		return;
	files = count_files(&outside);
	say("%zu file%s outside the project %s with '%s'", files, plural(files),
	    files == 1 ? "goes" : "go", name);
	print_rows(&outside, NULL, stderr);
}
