#include "cli/view/trace.h"

#include "session/config/policy.h"
#include "session/config/secret.h"
#include "session/util/notice.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <stdio.h>

/* The sandbox has its own, and the host's would be of no use in it. */
static const char *const own_dirs[] = { "/proc", "/dev/pts", "/dev/fd", "/etc/ld.so.preload" };

/* Why a line that shows it should not be copied without thought, or NULL. */
static const char *caution(const char *path, const struct stat *st)
{
	if (S_ISSOCK(st->st_mode))
		return "a socket: the agent could use the service behind it";
	if (S_ISCHR(st->st_mode) || S_ISBLK(st->st_mode))
		return "a device, which 'ro' does not open; see the setting 'gpu'";
	if (is_secret_file(path, st))
		return "SECRET: the agent could read it and send it away";
	return S_ISDIR(st->st_mode) ? "a whole directory: look at what it holds" : NULL;
}

static bool is_reportable(const struct workspace *workspace, const struct policy *policy,
			  const char *path)
{
	const char *in_project = path_within(path, workspace->root);
	struct stat st;

	for (size_t i = 0; i < ARRAY_SIZE(own_dirs); i++)
		if (path_within(path, own_dirs[i]))
			return false;
	if (path_within(path, workspace->store.path) || stat(path, &st) < 0 ||
	    access(path, R_OK) < 0)
		return false;
	/* What else the project lacks, the command has removed. */
	return !in_project || policy_hides(policy, in_project, S_ISDIR(st.st_mode));
}

static void add_setting(struct buffer *out, const char *path)
{
	const char *home = home_directory();
	const char *in_home = home ? path_within(path, home) : NULL;
	const char *mark = strchr(path, '"') ? "'" : strpbrk(path, " \t,#;") ? "\"" : "";

	buffer_format(out, "ro = %s%s%s%s", mark, in_home ? "~/" : "", in_home ?: path, mark);
}

static void add_line(struct buffer *out, const struct workspace *workspace, const char *path)
{
	AUTO(buffer) line = { 0 };
	const char *warning;
	struct stat st;

	if (stat(path, &st) < 0)
		return;
	warning = caution(path, &st);
	/* The agent chose the path, so it gets no line of its own into the user's settings. */
	if (path_within(path, workspace->root) || strpbrk(path, "\n$")) {
		buffer_format(&line, "# %s", quote(path));
		warning = path_within(path, workspace->root) ? "kept out by a 'hide' setting"
							     : "only '--ro' can name it";
	} else {
		buffer_add_text(&line, warning ? "# " : "");
		add_setting(&line, path);
	}
	if (warning)
		buffer_format(&line, "    # %s", warning);
	buffer_add_visible(out, line.data, line.len);
	buffer_add_text(out, "\n");
}

static int compare_paths(const void *a, const void *b)
{
	return path_compare(*(char *const *)a, *(char *const *)b);
}

void show_trace(const struct workspace *workspace, struct strings *missing)
{
	struct policy *policy = policy_for_project(workspace->settings);
	AUTO_FREE char *file = settings_user_file();
	AUTO(strings) found = { 0 };
	AUTO(buffer) lines = { 0 };

	strings_sort(missing);
	list_each (path, missing)
		if (is_reportable(workspace, policy, *path))
			strings_add(&found, *path);
	policy_free(policy);
	list_sort(&found, compare_paths);
	/* A directory on the way to something else need not be shown whole. */
	for (size_t i = 0; i < found.len; i++)
		if (i + 1 == found.len || !path_within(found.at[i + 1], found.at[i]))
			add_line(&lines, workspace, found.at[i]);
	if (!lines.len) {
		say("the command looked for nothing that the host has and the sandbox hides");
		return;
	}
	say("the command looked for paths that the host has and the sandbox hides");
	say_hint("these lines in '%s' would show them; most commands need only a few",
		 quote(file ?: "config.ini"));
	fprintf(stderr, "[project %s]\n%s", quote(workspace->root), lines.data);
}
