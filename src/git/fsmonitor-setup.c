/* What a session needs for the fsmonitor hook: git's settings, and the mounts. */
#include "session/git/fsmonitor.h"

#include "session/util/record.h"
#include "session/util/text.h"

/* About 2,500 files. With fewer, starting the hook takes longer than what it saves. */
#define SMALLEST_INDEX (256 << 10)

static const char with_hook[] = "[core]\n"
				"\tfsmonitor = " FSMONITOR_PROGRAM "\n"
				"\tfsmonitorHookVersion = 2\n"
				"\tuntrackedCache = true\n"
				"\tsplitIndex = false\n";
/* The user's own monitor watches the real project. */
static const char without_hook[] = "[core]\n\tfsmonitor =\n";

bool fsmonitor_configure(struct git_config *config, const char *git_dir)
{
	AUTO_FREE char *index = git_dir ? path_join(git_dir, "index") : NULL;
	struct stat st;
	/* The hook knows neither another letter case nor a directory as an entry. */
	bool wanted = index && !config->fold_case && !config->sparse && stat(index, &st) == 0 &&
		      st.st_size >= SMALLEST_INDEX;

	buffer_add_text(&config->local, wanted ? with_hook : without_hook);
	buffer_add_text(&config->worktree, wanted ? with_hook : without_hook);
	return wanted;
}

void fsmonitor_note(struct session *session, const struct frozen *frozen)
{
	AUTO(strings) note = { 0 };

	if (frozen->fsmonitor)
		strings_add(&note, frozen->project.stack.at[0].text);
	if (frozen->fsmonitor && !frozen->from_commit)
		strings_add(&note, frozen->files.at[0].text);
	session_set_note(session, NOTE_GIT_FSMONITOR, &note);
}

/* What changes there does not show in the upper layer. */
static bool has_mount_among_files(const struct mounts *mounts, const struct tree *project,
				  const struct tree *git)
{
	list_each (mount, mounts) {
		const char *inside = path_within(mount->target, project->path);

		if (inside && *inside && !path_within(mount->target, git->path))
			return true;
	}
	return false;
}

static void add_upper(struct mounts *mounts, const struct session *session,
		      const struct tree *project, const struct strings *note)
{
	struct id upper = tree_upper(project);
	/* The first token holds only while nothing lies between the frozen files and the upper. */
	bool is_first = note->len == 2 && streq(project->own.at[1].text, note->at[1]);
	AUTO(buffer) layers = { 0 }, facts = { 0 };

	list_each (layer, &project->own)
		buffer_add_text(&layers, layer->text);
	record_row(&facts, "project");
	record_text(&facts, project->path);
	record_text(&facts, hash_text(layers.data).hex);
	record_text(&facts, is_first ? note->at[0] : "");
	record_end(&facts);
	mounts_add(mounts, MOUNT_FILE, FSMONITOR_FACTS, facts.data, "git's fsmonitor");
	mounts_add_view(mounts, session->project, &(struct stack){ &upper, 1, 1 }, "",
			FSMONITOR_UPPER, "git's fsmonitor");
}

void mounts_add_fsmonitor(struct mounts *mounts, const struct session *session)
{
	const struct strings *note = session_note(session, NOTE_GIT_FSMONITOR);
	const struct tree *project = session_tree(session, "project");
	const struct tree *git = session_tree(session, "git");
	AUTO_FREE char *self = note->len ? own_program() : NULL;

	if (!self || !project || !git)
		return;
	mounts_add(mounts, MOUNT_READ_ONLY, FSMONITOR_PROGRAM, self, "git's fsmonitor")->optional =
		true;
	if (!has_mount_among_files(mounts, project, git))
		add_upper(mounts, session, project, note);
}
