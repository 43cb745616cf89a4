#include "git/rules.h"

#include "session/config/policy.h"
#include "session/util/quote.h"
#include "session/util/record.h"
#include "session/util/text.h"

#include <fnmatch.h>

/* Changes with the rules below. */
#define RULES_VERSION 3

/*
 * Git's own files at the top of a git directory, and the directories that may be symlinks there.
 * Any other file may be a credential store. The gitdir overlay has a config without secrets.
 */
static const char *const own_files[] = {
	"HEAD",	     "*_HEAD",	   "*_MSG",	  "*EDITMSG",	   "MERGE_*",	  "BISECT_*",
	"NOTES_*",   "AUTO_MERGE", "index",	  "sharedindex.*", "packed-refs", "shallow",
	"commondir", "gitdir",	   "description", "locked",	   "hooks",	  "info",
	"logs",	     "objects",	   "refs",	  "rr-cache",	   "lfs",	  "modules",
};

static bool parent_is_git_directory(int dir, const char *path)
{
	AUTO_FREE char *parent = path_parent(path);

	return is_git_directory(dir, parent);
}

static bool is_private_file(int dir, const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(own_files); i++)
		if (fnmatch(own_files[i], path_name(path), 0) == 0)
			return false;
	return parent_is_git_directory(dir, path);
}

/* Git's own, or one beside it, such as lfs/objects. */
static bool is_object_store(int dir, const char *path, bool is_dir)
{
	AUTO_FREE char *parent =
		is_dir && streq(path_name(path), "objects") ? path_parent(path) : NULL;

	if (!parent || streq(path_name(parent), "refs"))
		return false;
	return is_git_directory(dir, parent) || parent_is_git_directory(dir, parent);
}

/* For a path in any git directory below `dir`: the project's own, or a nested repository's. */
static enum freeze_action git_file_action(int dir, const char *path, bool is_dir,
					  enum freeze_action inherited)
{
	if (!is_dir && has_suffix(path, ".lock"))
		return FREEZE_SKIP;
	if (inherited == FREEZE_LINK)
		return skip_prefix(path_name(path), "tmp_") || has_suffix(path, "/info/alternates")
			       ? FREEZE_SKIP
			       : FREEZE_LINK;
	if (!is_dir && is_private_file(dir, path))
		return FREEZE_SKIP;
	return is_object_store(dir, path, is_dir) ? FREEZE_LINK : FREEZE_COPY;
}

static enum freeze_action project_action(const char *path, bool is_dir,
					 enum freeze_action inherited, void *context)
{
	struct rulebook *book = context;

	if (book->git_in_files && streq(path, book->git_in_files))
		return FREEZE_HOLLOW;
	if (policy_hides(book->policy, path, is_dir))
		return FREEZE_SKIP;
	if (path_in_git_dir(path))
		return git_file_action(book->files_dir, path, is_dir, inherited);
	if (inherited == FREEZE_PACKAGES ||
	    (is_dir && policy_rebuildable(book->policy, path, true) == REBUILDABLE_PACKAGES &&
	     checkout_ignores(&book->live, path, true)))
		return FREEZE_PACKAGES;
	return FREEZE_COPY;
}

static bool is_expendable(const char *path, bool is_dir, void *context)
{
	struct rulebook *book = context;

	return !policy_includes(book->policy, path) && checkout_ignores(&book->live, path, is_dir);
}

static bool is_work_tree(int dir, const char *path)
{
	AUTO_FREE char *git = path_join(path, ".git");

	return faccessat(dir, git, F_OK, 0) == 0;
}

static enum freeze_action git_action(const char *path, bool is_dir, enum freeze_action inherited,
				     void *context)
{
	const struct rulebook *book = context;

	if (book->files_in_git && streq(path, book->files_in_git))
		return FREEZE_HOLLOW;
	/* People keep work trees inside a bare repository, and those are other projects. */
	if (is_dir && inherited != FREEZE_LINK && is_work_tree(book->git_dir, path))
		return FREEZE_SKIP;
	return git_file_action(book->git_dir, path, is_dir, inherited);
}

static int open_live(const char *path, int *dir, struct view *view, struct error *err)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return fail(err, errno, "cannot open '%s'", quote(path));
	*list_push(view) = *dir = fd;
	return 0;
}

static uint64_t fingerprint_text(const struct buffer *text)
{
	unsigned char digest[HASH_SHA1];
	uint64_t fingerprint;

	hash_bytes(HASH_SHA1, buffer_text(text), text->len, digest);
	memcpy(&fingerprint, digest, sizeof(fingerprint));
	return fingerprint;
}

/* Deeper files of patterns are left out: finding them would take the walk that this is to spare. */
static uint64_t fingerprint_project(const struct rulebook *book)
{
	AUTO(buffer) text = { 0 };

	record_number(&text, (int64_t)policy_fingerprint(book->policy));
	record_number(&text, (int64_t)book->project.copy_limit);
	record_text(&text, book->live.git_path ?: "");
	tree_read(book->files_dir, ".gitignore", IGNORE_MAX_SIZE, &text);
	return fingerprint_text(&text) + RULES_VERSION;
}

int rulebook_open(struct rulebook *book, const struct project *project,
		  const struct repository *repository, const struct settings *settings,
		  struct error *err)
{
	const char *git_path = repository ? repository->common_dir : NULL;
	AUTO(git_config) config = { 0 };
	int r = git_config_load(&config, project, repository ? repository->git_dir : NULL, err);

	if (r < 0)
		return r;
	r = open_live(project->path, &book->files_dir, &book->live.files, err);
	if (r < 0)
		return r;
	if (git_path) {
		r = open_live(git_path, &book->git_dir, &book->live.git, err);
		if (r < 0)
			return r;
		book->git_in_files = path_within(git_path, project->path);
		book->files_in_git = path_within(project->path, git_path);
	}
	checkout_begin(&book->live, project->path, git_path, &config);
	book->policy = policy_for_project(settings);
	book->project = (struct freeze_rules){
		.action = project_action,
		.expendable = is_expendable,
		.copy_limit = settings->copy_limit,
		.context = book,
	};
	book->project.fingerprint = fingerprint_project(book);
	book->git = (struct freeze_rules){
		.action = git_action,
		.fingerprint = RULES_VERSION,
		.context = book,
	};
	return 0;
}

void rulebook_release(struct rulebook *book)
{
	if (book->live.files.len)
		close(book->files_dir);
	if (book->live.git.len)
		close(book->git_dir);
	checkout_release(&book->live);
	policy_free(book->policy);
}
