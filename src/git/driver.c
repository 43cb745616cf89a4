#include "session/git/driver.h"

#include "session/config/words.h"
#include "session/sandbox/oneshot.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define FILES "/tmp/.merge"

static const char base_file[] = FILES "/base", our_file[] = FILES "/project",
		  their_file[] = FILES "/session";

/* The input is the three files in a row. $1 and $2 are the sizes of the first two. */
static const char script[] = "mkdir " FILES " && cd " FILES " && cat >all || exit\n"
			     "head -c $1 all >base\n"
			     "tail -c +$(($1 + 1)) all | head -c $2 >project\n"
			     "tail -c +$(($1 + $2 + 1)) all >session\n"
			     "rm all\n"
			     "cd \"$3\" 2>/dev/null\n"
			     "ulimit -t 600\n"
			     "/bin/sh -c \"$4\" >&2\n"
			     "status=$?\n"
			     "cat " FILES "/project && exit $status";

void driver_merge_release(struct driver_merge *merge)
{
	buffer_release(&merge->base);
	buffer_release(&merge->ours);
	buffer_release(&merge->theirs);
	buffer_release(&merge->result);
	free(merge->complaint);
}

bool driver_keeps_ours(const struct merge_driver *driver)
{
	static const char *const idle[] = { "true", "/bin/true", "/usr/bin/true", ":", "exit 0" };

	return is_one_of(driver->command, idle, ARRAY_SIZE(idle));
}

/* Fills in the placeholders of gitattributes(5). */
static char *expand_command(const struct driver_merge *merge)
{
	static const char *const words[] = {
		['O'] = base_file, ['A'] = our_file,  ['B'] = their_file, ['S'] = "base",
		['X'] = "project", ['Y'] = "session", ['%'] = "%",
	};
	struct buffer out = { 0 };

	buffer_reserve(&out, 0);
	for (const char *c = merge->rule->driver->command; *c; c++) {
		unsigned char letter = *c == '%' ? c[1] : 0;

		if (letter == 'P') {
			buffer_add_single_quoted(&out, merge->path);
		} else if (letter == 'L') {
			buffer_format(&out, "%u", merge->rule->marker_size ?: DEFAULT_MARKER_SIZE);
		} else if (letter < ARRAY_SIZE(words) && words[letter]) {
			buffer_add_text(&out, words[letter]);
		} else {
			buffer_add(&out, c, 1);
			continue;
		}
		c++;
	}
	return out.data;
}

static void show_file(struct mounts *mounts, const struct project *project, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	struct stat st;

	if (real && stat(real, &st) == 0 && S_ISREG(st.st_mode) && !path_is_system(path) &&
	    !path_within(path, project->path))
		mounts_add(mounts, MOUNT_READ_ONLY, path, real, "a merge driver names it");
}

/* Only the user's own command counts: what a script of the project names must not widen this. */
static void show_named_files(struct mounts *mounts, const struct driver_merge *merge)
{
	AUTO(words) words = { 0 };

	words_of_script(&words, merge->rule->driver->command);
	list_each (word, &words) {
		const char *in_home =
			skip_prefix(word->text, "~/") ?: skip_prefix(word->text, "$HOME/");
		AUTO_FREE char *path = NULL;

		if (*word->text == '/')
			path = xstrdup(word->text);
		else if (in_home && home_directory())
			path = path_join(home_directory(), in_home);
		else if (!strchr(word->text, '/'))
			path = host_program(word->text);
		if (path)
			show_file(mounts, merge->project, path);
	}
}

static void show_project(struct mounts *mounts, const struct driver_merge *merge)
{
	AUTO(stack) stack = { 0 };

	list_each (layer, merge->files)
		*list_push(&stack) = *layer_id(merge->project, *layer);
	if (stack.len)
		mounts_add_view(mounts, merge->project, &stack, "", merge->project->path,
				"the project");
}

static char *describe_failure(const struct merge_driver *driver, int status,
			      const struct buffer *errors)
{
	const char *text = buffer_text(errors);
	AUTO_FREE char *line = xstrndup(text, strcspn(text, "\n"));
	struct buffer out = { 0 };

	buffer_format(&out, "the merge driver '%s' %s", quote(driver->name),
		      status == 126 || status == 127 ? "cannot run in its sandbox"
						     : "did not merge it");
	if (*line)
		buffer_format(&out, ": %.200s", quote(line));
	return out.data;
}

int driver_merge_run(struct driver_merge *merge, struct error *err)
{
	AUTO_FREE char *dir = path_join(merge->project->path, merge->work_tree);
	AUTO_FREE char *base_size = format("%zu", merge->base.len);
	AUTO_FREE char *our_size = format("%zu", merge->ours.len);
	AUTO_FREE char *command = expand_command(merge);
	const char *const argv[] = { "/bin/sh", "-c", script,  "sh", base_size,
				     our_size,	dir,  command, NULL };
	AUTO(buffer) input = { 0 }, errors = { 0 };
	AUTO(mounts) mounts = { 0 };
	AUTO(strings) env = { 0 };
	int status;

	buffer_add(&input, buffer_text(&merge->base), merge->base.len);
	buffer_add(&input, buffer_text(&merge->ours), merge->ours.len);
	buffer_add(&input, buffer_text(&merge->theirs), merge->theirs.len);
	show_project(&mounts, merge);
	show_named_files(&mounts, merge);
	strings_adopt(&env, format("PATH=%s", getenv("PATH") ?: DEFAULT_PATH));
	strings_adopt(&env, format("HOME=%s", home_directory() ?: "/tmp"));
	/* `git merge-file` would fail on a submodule's ".git", which leads nowhere here. */
	strings_add(&env, "GIT_DIR=" FILES);
	status = sandbox_run(merge->project->store, &mounts,
			     &PROCESS(.argv = argv, .env = (const char *const *)env.at), &input,
			     &merge->result, &errors, err);
	if (status < 0)
		return wrap(err, "cannot run the merge driver '%s'",
			    quote(merge->rule->driver->name));
	if (status > 0)
		merge->complaint = describe_failure(merge->rule->driver, status, &errors);
	return status > 0;
}
