#include "sandbox/init/program.h"

#include "session/sandbox/spawn.h"
#include "session/sandbox/sudo.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

/* No agent can put a program in these, until it has used sudo. */
static const char *const system_bins[] = { "/usr/bin", "/usr/sbin", "/usr/local/bin", "/bin",
					   "/sbin" };

int program_failure(const char *name, int code, struct error *err)
{
	if (code != ENOENT)
		return error_make(err, code, EXIT_CANNOT_RUN, true, "cannot run '%s'", quote(name));
	error_make(err, code, EXIT_NOT_FOUND, false, "command not found: %s", quote(name));
	return hint(err, "if the host has it, '--ro PATH' shows it to the session");
}

static int check_executable(const char *path)
{
	struct stat st;

	if (stat(path, &st) < 0)
		return or_errno(-1);
	return S_ISDIR(st.st_mode) ? -EISDIR : or_errno(access(path, X_OK));
}

/* As in a shell, a match that cannot be executed is reported only if no later one can be. */
static int search(const char *name, char **found)
{
	AUTO(strings) dirs = { 0 };
	int result = -ENOENT;

	if (!*name || strchr(name, '/')) {
		*found = xstrdup(name);
		return check_executable(name);
	}
	split_search_path(getenv("PATH") ?: DEFAULT_PATH, &dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *path = path_join(*dir, name);
		int r = check_executable(path);

		if (r == 0) {
			*found = take(&path);
			return 0;
		}
		if (r == -EACCES && access(path, F_OK) == 0)
			result = r;
	}
	return result;
}

static bool system_is_writable(void)
{
	struct statvfs usr;

	return statvfs("/usr", &usr) < 0 || !(usr.f_flag & ST_RDONLY);
}

static bool is_system_program(const char *path)
{
	AUTO_FREE char *dir = path_parent(path);

	return is_one_of(dir, system_bins, ARRAY_SIZE(system_bins)) && !system_is_writable();
}

/*
 * A script that begins with "#!/proc/self/exe" runs the program that executed it. If that were
 * `session`, the agent could open our binary on the host, which the user may own. So we execute env
 * as the host has it, which then executes the command.
 */
static void add_exec_wrapper(struct program *program, const char *name)
{
	static const char *const env[] = { "/usr/bin/env", "--", NULL };
	static const char *const shell[] = { "/usr/bin/env", "/bin/sh", "-c", "exec \"$0\" \"$@\"",
					     NULL };

	/* To env, a name with "=" is a variable. */
	for (const char *const *word = strchr(name, '=') ? shell : env; *word; word++)
		strings_add(&program->argv, *word);
	free(program->path);
	program->path = xstrdup(system_is_writable() ? PRISTINE_ENV : program->argv.at[0]);
}

int program_find(struct program *program, const struct strings *command, struct error *err)
{
	int r = search(command->at[0], &program->path);

	if (r < 0)
		return program_failure(command->at[0], -r, err);
	if (!is_system_program(program->path))
		add_exec_wrapper(program, command->at[0]);
	strings_extend(&program->argv, command);
	return 0;
}

void program_release(struct program *program)
{
	free(program->path);
	strings_release(&program->argv);
}
