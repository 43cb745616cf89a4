/* The pieces that history's notices, errors and hints are made of. */
#include "history/import.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* How many paths a notice names on its one line, and how many an error lists below itself. */
#define NAMES_SHOWN 10
#define PATHS_SHOWN 20

void repo_import_say(const struct repo_import *import, struct strings *lines, const char *template,
		     ...)
{
	struct buffer line = { 0 };
	va_list args;

	if (*import->repo->work_tree)
		buffer_format(&line, "in '%s': ", quote(import->repo->work_tree));
	va_start(args, template);
	buffer_vformat(&line, template, args);
	va_end(args);
	strings_adopt(lines, line.data);
}

void add_path_list(struct buffer *line, const struct strings *paths)
{
	for (size_t i = 0; i < paths->len && i < NAMES_SHOWN; i++)
		buffer_format(line, "%s %s", i ? "," : "", quote(paths->at[i]));
	if (paths->len > NAMES_SHOWN)
		buffer_format(line, " and %zu more", paths->len - NAMES_SHOWN);
}

void repo_import_say_paths(const struct repo_import *import, struct strings *lines,
			   const struct strings *paths, const char *template, ...)
{
	AUTO(buffer) line = { 0 };
	va_list args;

	if (!paths->len)
		return;
	va_start(args, template);
	buffer_vformat(&line, template, args);
	va_end(args);
	add_path_list(&line, paths);
	repo_import_say(import, lines, "%s", line.data);
}

void repo_import_suggest(const struct repo_import *import, struct history *history,
			 const char *command, const char *ref, const char *purpose)
{
	struct buffer line = { 0 };

	buffer_add_text(&line, "'");
	add_git_command(&line, *import->repo->work_tree ? import->path : NULL, command, ref);
	buffer_format(&line, "' %s", purpose);
	strings_adopt(&history->hints, line.data);
}

void add_paths(struct buffer *out, const char *dir, const struct strings *paths)
{
	for (size_t i = 0; i < paths->len && i < PATHS_SHOWN; i++) {
		AUTO_FREE char *path = path_join(dir, paths->at[i]);

		buffer_format(out, "\n  %s", quote(path));
	}
	if (paths->len > PATHS_SHOWN)
		buffer_format(out, "\n  and %zu more", paths->len - PATHS_SHOWN);
}

void add_path_word(struct buffer *out, const struct history_import *importer, const char *path)
{
	AUTO_FREE char *whole = path_join(importer->project->path, path);
	AUTO_FREE char *cwd = getcwd(NULL, 0);
	const char *relative = cwd ? path_within(whole, cwd) : NULL;

	if (!relative || *relative == '-')
		buffer_add_shell_word(out, whole);
	else
		buffer_add_shell_word(out, *relative ? relative : ".");
}

static bool has_ordinary_changes(const struct history_import *importer)
{
	list_each (change, importer->changes)
		if (change->class == CHANGE_ORDINARY)
			return true;
	return false;
}

int offer_files_with(const struct history_import *importer, const char *command, struct error *err)
{
	AUTO(buffer) project = { 0 };
	AUTO_FREE char *first = NULL;

	if (!has_ordinary_changes(importer))
		return error_result(err);
	first = take(&err->hint);
	add_path_word(&project, importer, "");
	return hint(err, "%s%s'%s -- %s' applies only the files", first ?: "", first ? "; " : "",
		    command, project.data);
}

static char *commit_command(const struct history_import *importer)
{
	return importer->landing.command
		       ? xstrdup(importer->landing.command)
		       : format("session commit %s", importer->changeset->session->name);
}

int history_import_offer_files(const struct history_import *importer, struct error *err)
{
	AUTO_FREE char *command = commit_command(importer);

	/* There, the files would become a git commit too. */
	if (history_import_may_land(importer))
		return error_result(err);
	return offer_files_with(importer, command, err);
}

int offer_to_allow(const struct history_import *importer, const struct strings *paths,
		   struct error *err)
{
	AUTO_FREE char *command = commit_command(importer);
	AUTO(buffer) options = { 0 };

	list_each (path, paths) {
		buffer_add_text(&options, " --allow ");
		add_path_word(&options, importer, *path);
	}
	return hint(err, "'%s%s' approves the held path%s", command, options.data,
		    plural(paths->len));
}
