/* Whether a path that the user's settings name may be shown: whose it is, and what it may hold. */
#include "run/provision/named-checks.h"

#include "session/config/secret.h"
#include "session/util/links.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <elf.h>

/* A larger file is not searched for keys. */
#define CONTENT_LIMIT ((size_t)1 << 20)

/* The sandbox has its own, and gets only certificates from the host's. */
static const char *const private_dirs[] = { "/dev", "/etc", "/proc", "/run", "/sys" };

const struct agent *agent_holding(const struct provision *provision, const char *path,
				  const char **below)
{
	list_each (agent, &provision->agents) {
		AUTO_FREE char *top = realpath(agent->profile->state.path, NULL);

		*below = top ? path_within(path, top) : NULL;
		if (*below)
			return agent;
	}
	return NULL;
}

/* The project, a path of the setting 'rw', and what a commit applies unasked to an agent's state.
 */
static bool agent_may_write(const struct provision *provision, const char *path, bool is_dir)
{
	const char *below;
	const struct agent *agent = agent_holding(provision, path, &below);
	enum path_class class;

	list_each (given, &provision->workspace->settings->rw) {
		AUTO_FREE char *real = realpath(*given, NULL);

		if (real && path_within(path, real))
			return true;
	}
	if (path_within(path, provision->workspace->root))
		return true;
	if (!agent || is_dir)
		return false;
	class = state_judge(agent->policy, below, false).class;
	return class != PATH_HELD && class != PATH_DROP;
}

/* Anyone can leave a file in /tmp. Root's files are as good as the user's. */
static bool is_strangers(const char *path, const struct stat *st)
{
	return st->st_uid != geteuid() && st->st_uid != 0 && scratch_dir_of(path);
}

bool is_users_own(const struct provision *provision, const char *path)
{
	AUTO(strings) steps = { 0 };
	struct stat st;

	if (stat(path, &st) < 0 || is_strangers(path, &st))
		return false;
	links_trace(path, &steps);
	for (size_t i = 0; i < steps.len; i++) {
		bool is_dir = lstat(steps.at[i], &st) == 0 && S_ISDIR(st.st_mode);

		/* A directory that is only passed through has no say in where the path leads. */
		if ((!is_dir || i + 1 == steps.len) &&
		    agent_may_write(provision, steps.at[i], is_dir))
			return false;
	}
	return true;
}

static bool lists_within(const struct provision *provision, const struct strings *paths,
			 const char *dir)
{
	list_each (path, paths) {
		AUTO_FREE char *place = under_real_home(provision, *path);

		if (path_within(place, dir))
			return true;
	}
	return false;
}

bool holds_copy(const struct provision *provision, const char *path)
{
	AUTO_FREE char *normal = path_normalize("/", path);
	AUTO_FREE char *place = under_real_home(provision, normal);

	list_each (tool, &provision->tools)
		if (lists_within(provision, &tool->scripts, place) ||
		    lists_within(provision, &tool->confs, place) ||
		    lists_within(provision, &tool->git_confs, place) ||
		    lists_within(provision, &tool->texts, place))
			return true;
	return false;
}

static bool starts_with(const char *path, const char *magic)
{
	AUTO_FD int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char start[8] = "";

	return fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 && skip_prefix(start, magic);
}

bool is_binary_program(const char *path)
{
	return starts_with(path, ELFMAG);
}

/* Whether a commit holds it as one of an agent's settings, even if it links into a project. */
static bool is_agents_setting(const struct provision *provision, const char *path)
{
	AUTO_FREE char *normal = path_normalize("/", path);

	list_each (agent, &provision->agents) {
		AUTO_FREE char *top = realpath(agent->profile->state.path, NULL);
		const char *below = path_within(normal, agent->profile->state.path);

		if (!below && top)
			below = path_within(normal, top);
		if (below && state_judge(agent->policy, below, false).class == PATH_HELD)
			return true;
	}
	return false;
}

/* Whether each directory in `dir` has an agent's records of one project. */
static bool holds_records(const struct provision *provision, const char *dir)
{
	list_each (agent, &provision->agents) {
		const struct agent_state *state = &agent->profile->state;
		AUTO_FREE char *path =
			state->per_project ? path_join(state->path, state->per_project) : NULL;
		AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;

		if (real && streq(real, dir))
			return true;
	}
	return false;
}

/*
 * The repository, or the agent's records of a project, that has this entry; or NULL. Other sessions
 * and other people write there, so the entry has no say about anything outside.
 */
static char *project_holding(const struct provision *provision, const char *entry)
{
	AUTO_FREE char *dir = path_parent(entry);

	while (!path_within(provision->home, dir)) {
		AUTO_FREE char *git = path_join(dir, ".git"), *parent = path_parent(dir);

		if (file_type(git) || holds_records(provision, parent))
			return take(&dir);
		swap(&dir, &parent);
	}
	return NULL;
}

/* A virtualenv's "bin/python" always leads out, to an installed program. */
static bool stays_in_projects(const struct provision *provision, const char *path)
{
	AUTO(strings) steps = { 0 };
	const char *end;

	links_trace(path, &steps);
	end = steps.at[steps.len - 1];
	list_each (step, &steps) {
		AUTO_FREE char *project = NULL;
		struct stat st;

		if (lstat(*step, &st) < 0 || !S_ISLNK(st.st_mode) ||
		    is_agents_setting(provision, *step))
			continue;
		project = project_holding(provision, *step);
		if (!project || path_within(end, project) || path_is_system(end) ||
		    (matches_any(*step, "*/bin/*") && is_binary_program(end)))
			continue;
		missing_add(provision, NULL, "the symlink '%s' is not followed out of its project",
			    quote(*step));
		return false;
	}
	return true;
}

bool may_be_imported(const struct provision *provision, const char *file, const char *path)
{
	AUTO_FREE char *from = realpath(file, NULL), *to = realpath(path, NULL), *project = NULL;

	if (!from || !to)
		return false;
	if (is_agents_setting(provision, file))
		return true;
	project = project_holding(provision, from);
	if (!project || (path_within(to, project) && !strstr(to, "/.git/")))
		return true;
	if (!path_within(to, provision->workspace->root))
		missing_add(provision, NULL, "what '%s' imports from outside its project is hidden",
			    quote(from));
	return false;
}

static bool has_text(const char *path, const char *wanted)
{
	AUTO(buffer) content = { 0 };

	return file_type(path) == S_IFREG &&
	       read_file(AT_FDCWD, path, CONTENT_LIMIT, &content) >= 0 &&
	       strstr(buffer_text(&content), wanted);
}

bool has_certificate(const char *path)
{
	return has_text(path, "CERTIFICATE-----") || has_text(path, "X509 CRL-----");
}

/* By its name too, since a file of settings may have a certificate beside its passwords. */
static bool is_certificate(const char *path)
{
	return matches_any(path, "*.pem *.crt *.cer *.[0-9] *.r[0-9]") && has_certificate(path);
}

bool may_be_shown(const struct provision *provision, const char *path)
{
	if (!file_type(path) || path_is_system(path))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(private_dirs); i++)
		if (path_within(path, private_dirs[i]) && !path_within(path, provision->home) &&
		    !is_certificate(path))
			return false;
	return (file_type(path) == S_IFDIR || !holds_copy(provision, path)) &&
	       is_users_own(provision, path) && stays_in_projects(provision, path);
}

/*
 * Code and prose are often named for the secrets that they deal with, as "find-secrets.py" is, and
 * so are a package's dependencies. A shell's file that is only sourced may well be a list of keys.
 */
static bool is_code_or_prose(const char *path)
{
	return matches_any(path_name(path),
			   "*.md package.json pyproject.toml uv.lock .python-version") ||
	       (has_script_suffix(path) && !has_suffix(path, "sh")) || starts_with(path, "#!") ||
	       is_binary_program(path);
}

/* Under a umask of 077 every file is private, and that says nothing. */
static bool looks_secret(const char *path, const char *names)
{
	AUTO_FREE char *parent = path_parent(path);
	struct stat st, dir;

	if (stat(path, &st) < 0 || stat(parent, &dir) < 0)
		return true;
	if (!(dir.st_mode & (S_IRWXG | S_IRWXO)))
		st.st_mode |= S_IROTH;
	return is_secret_file(names, &st) || has_suffix(path, ".env");
}

/* Such as "~/.ssh" and "~/.password-store", where not even a script is shown. */
static bool is_in_store(const char *names)
{
	AUTO_FREE char *copy = xstrdup(names);
	const struct stat dir = { .st_mode = S_IFDIR };

	for (char *rest = copy, *name; (name = strsep(&rest, "/"));)
		if (*name == '.' && !matches_any(name, ".claude* .codex .gemini") &&
		    is_secret_file(name, &dir))
			return true;
	return false;
}

/* Such as "~/.netrc", a file in "~/.config/gh", or a private key. */
static bool is_known_secret(const char *path, const char *names)
{
	AUTO_FREE char *parent = path_parent(names);

	return is_in_store(names) || is_secret_file(parent, &(struct stat){ .st_mode = S_IFDIR }) ||
	       has_text(path, "PRIVATE KEY-----");
}

void missing_add_path(const struct provision *provision, const char *path, const char *why)
{
	const char *in_home = path_within(path, provision->home);
	AUTO_FREE char *name = in_home ? format("~/%s", in_home) : xstrdup(path);
	AUTO_FREE char *fix = format("ro = %s", name);
	bool is_advisable = streq(quote(name), name) && !is_known_secret(path, name);

	missing_add(provision, is_advisable ? fix : NULL, "'%s' is hidden, though %s", quote(name),
		    why);
}

static bool has_secret_text(const char *path)
{
	AUTO(buffer) content = { 0 };
	const char *text;

	if (read_file(AT_FDCWD, path, CONTENT_LIMIT, &content) < 0)
		return true;
	text = buffer_text(&content);
	return strstr(text, "PRIVATE KEY") ||
	       (!strstr(text, "BEGIN CERTIFICATE") && mentions_secret(text));
}

bool may_hold_secret(const struct provision *provision, const char *real)
{
	const char *names, *name = path_name(real);
	const struct agent *agent = agent_holding(provision, real, &names);
	bool is_dir = file_type(real) == S_IFDIR;
	AUTO_FREE char *top = agent ? xstrndup(names, strcspn(names, "/")) : NULL;

	/* Where the profile has a say, what it leaves out is a login or another project's record.
	 */
	if (agent && state_knows(agent->policy, top, is_dir || !streq(top, names)))
		return !state_shows(agent->policy, names, is_dir);
	if (!agent)
		names = path_within(real, provision->home) ?: real;
	if (is_in_store(names))
		return true;
	if (is_dir)
		return matches_any(names, ".config/* .local/share/*") && looks_secret(real, names);
	if (is_code_or_prose(real))
		return false;
	if (is_certificate(real))
		return has_text(real, "PRIVATE KEY");
	/* A file such as "~/.work" says nothing of what it is, and users keep passwords in those.
	 */
	return looks_secret(real, names) || (*name == '.' && !strchr(name + 1, '.')) ||
	       has_secret_text(real);
}

bool entry_may_hold_secret(const char *path, const struct stat *st)
{
	const char *name = path_name(path);

	return is_in_store(name) ||
	       (S_ISREG(st->st_mode) && looks_secret(path, name) && !is_code_or_prose(path));
}
