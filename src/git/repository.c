#include "session/git/repository.h"

#include "session/util/io.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <limits.h>
#include <sys/stat.h>

static bool has(int dir, const char *path, const char *name)
{
	AUTO_FREE char *whole = path_join(path, name);

	return faccessat(dir, whole, F_OK, 0) == 0;
}

bool is_git_directory(int dir, const char *path)
{
	return has(dir, path, "HEAD") && ((has(dir, path, "objects") && has(dir, path, "refs")) ||
					  has(dir, path, "commondir"));
}

bool path_in_git_dir(const char *path)
{
	return path_within(path, ".git") || has_suffix(path, "/.git") || strstr(path, "/.git/");
}

static const char *first_line(struct buffer *content)
{
	buffer_resize(content, strcspn(buffer_text(content), "\r\n"));
	return buffer_text(content);
}

static char *resolve(const char *dir, const char *path)
{
	AUTO_FREE char *whole = *path == '/' ? xstrdup(path) : path_join(dir, path);

	return realpath(whole, NULL);
}

static char *find_git_dir(const char *dir)
{
	AUTO_FREE char *entry = path_join(dir, ".git");
	AUTO(buffer) content = { 0 };
	int r = read_file(AT_FDCWD, entry, PATH_MAX, &content);
	const char *target = r < 0 ? NULL : skip_prefix(first_line(&content), "gitdir: ");

	if (r == -EISDIR)
		return realpath(entry, NULL);
	return target ? resolve(dir, target) : NULL;
}

static char *find_common_dir(const char *git_dir)
{
	AUTO_FREE char *link = path_join(git_dir, "commondir");
	AUTO(buffer) content = { 0 };

	if (read_file(AT_FDCWD, link, PATH_MAX, &content) < 0)
		return xstrdup(git_dir);
	return resolve(git_dir, first_line(&content));
}

struct repository *repository_at(const char *dir)
{
	AUTO_FREE char *git_dir = find_git_dir(dir);
	struct repository found = { 0 };

	if (git_dir && is_git_directory(AT_FDCWD, git_dir))
		found.common_dir = find_common_dir(git_dir);
	if (!found.common_dir)
		return NULL;
	found.git_dir = take(&git_dir);
	found.work_tree = xstrdup(dir);
	return xmemdup(&found, sizeof(found));
}

static bool is_ceiling(const char *dir)
{
	AUTO_FREE char *list = xstrdup(getenv("GIT_CEILING_DIRECTORIES") ?: "");

	for (char *rest = list, *entry; (entry = strsep(&rest, ":"));) {
		AUTO_FREE char *real = *entry == '/' ? realpath(entry, NULL) : NULL;

		if (real && streq(real, dir))
			return true;
	}
	return false;
}

int repository_find(struct repository **repository, const char *dir, struct error *err)
{
	AUTO_FREE char *entry = path_join(dir, ".git");
	AUTO_FREE char *parent = path_parent(dir);
	struct stat st;

	*repository = NULL;
	if (stat(entry, &st) == 0) {
		*repository = repository_at(dir);
		if (*repository)
			return 0;
		/* As in git, a directory that is no repository is passed over, but not a file. */
		if (!S_ISDIR(st.st_mode)) {
			refuse(err, ENOENT, "'%s' does not lead to a git repository", quote(entry));
			return hint(err,
				    "if the repository has moved, run 'git worktree repair' in it");
		}
	}
	if (streq(dir, "/") || is_ceiling(parent))
		return 0;
	return repository_find(repository, parent, err);
}

void repository_free(struct repository *repository)
{
	if (!repository)
		return;
	free(repository->work_tree);
	free(repository->git_dir);
	free(repository->common_dir);
	free(repository);
}

static bool has_line(const char *config, const char *key, const char *value)
{
	const char *rest = strcasestr(config, key);

	if (!rest)
		return false;
	rest += strlen(key);
	return skip_prefix(rest + strspn(rest, " \t=\""), value);
}

struct repository_format parse_format(const char *config)
{
	const char *extensions = strcasestr(config, "[extensions]") ?: "";

	return (struct repository_format){
		.hash = has_line(extensions, "objectformat", "sha256") ? HASH_SHA256 : HASH_SHA1,
		.reftable = has_line(extensions, "refstorage", "reftable"),
	};
}

enum hash_kind repository_hash(const struct repository *repository)
{
	AUTO_FREE char *path = repository ? path_join(repository->common_dir, "config") : NULL;
	AUTO(buffer) config = { 0 };

	if (path)
		read_file(AT_FDCWD, path, CONFIG_MAX_SIZE, &config);
	return parse_format(buffer_text(&config)).hash;
}
