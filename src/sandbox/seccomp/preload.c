/*
 * The library that glibc loads into each program in a sandbox. A call that seccomp reports to init
 * is slow, and fails with EINTR if a signal comes before init has received it. Few renames need
 * init, so each is first tried unreported. Init must see every execve(), so that is repeated.
 */
#include "sandbox/seccomp/mark.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A program that has glibc's loader need not have glibc. It then calls none of this. */
#pragma weak syscall
#pragma weak __errno_location
#pragma weak environ
#pragma weak execvpe

static int try_rename(uint64_t mark, int old_dir, const char *old, int new_dir, const char *new,
		      unsigned int flags)
{
	long number = SYS_renameat2;

#ifdef SYS_renameat
	/* A nested sandbox may allow only the older call. */
	if (!flags)
		number = SYS_renameat;
#endif
	return (int)syscall(number, (long)(mark | (uint32_t)old_dir), old, new_dir, new, flags);
}

static int rename_file(int old_dir, const char *old, int new_dir, const char *new,
		       unsigned int flags)
{
	int earlier_errno = errno;
	int r = try_rename(UNREPORTED_MARK, old_dir, old, new_dir, new, flags);

	if (r < 0)
		r = (int)TEMP_FAILURE_RETRY(try_rename(0, old_dir, old, new_dir, new, flags));
	if (r == 0)
		errno = earlier_errno;
	return r;
}

int rename(const char *old, const char *new)
{
	return rename_file(AT_FDCWD, old, AT_FDCWD, new, 0);
}

int renameat(int oldfd, const char *old, int newfd, const char *new)
{
	return rename_file(oldfd, old, newfd, new, 0);
}

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned int flags)
{
	return rename_file(oldfd, old, newfd, new, flags);
}

/*
 * Within glibc these call each other directly, so each needs its own repeat. posix_spawn() needs
 * none, since its child has no signal handlers. execvpe() gets none, since it does our searches.
 */
static int execute(const char *path, char *const argv[], char *const envp[])
{
	return (int)TEMP_FAILURE_RETRY(syscall(SYS_execve, path, argv, envp));
}

static int search_and_execute(const char *file, char *const argv[], char *const envp[])
{
	return (int)TEMP_FAILURE_RETRY(execvpe(file, argv, envp));
}

int execve(const char *path, char *const argv[], char *const envp[])
{
	return execute(path, argv, envp);
}

int execv(const char *path, char *const argv[])
{
	return execute(path, argv, environ);
}

int execvp(const char *file, char *const argv[])
{
	return search_and_execute(file, argv, environ);
}

int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	return (int)TEMP_FAILURE_RETRY(syscall(SYS_execveat, fd, path, argv, envp, flags));
}

int fexecve(int fd, char *const argv[], char *const envp[])
{
	return (int)TEMP_FAILURE_RETRY(syscall(SYS_execveat, fd, "", argv, envp, AT_EMPTY_PATH));
}

/* The arguments end with NULL. The environment may follow them. */
static int execute_list(__typeof__(execute) *how, const char *path, const char *first, va_list rest,
			bool has_envp)
{
	size_t count = 1;
	va_list counted;
	char **argv;

	va_copy(counted, rest);
	for (const char *word = first; word; word = va_arg(counted, const char *))
		count++;
	va_end(counted);
	argv = __builtin_alloca(count * sizeof(*argv));
	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(rest, char *);
	return how(path, argv, has_envp ? va_arg(rest, char **) : environ);
}

#define EXECUTE_LIST(how, path, first, has_envp)                             \
	({                                                                   \
		va_list rest;                                                \
		va_start(rest, first);                                       \
		int result = execute_list(how, path, first, rest, has_envp); \
		va_end(rest);                                                \
		result;                                                      \
	})

int execl(const char *path, const char *arg, ...)
{
	return EXECUTE_LIST(execute, path, arg, false);
}

int execle(const char *path, const char *arg, ...)
{
	return EXECUTE_LIST(execute, path, arg, true);
}

int execlp(const char *file, const char *arg, ...)
{
	return EXECUTE_LIST(search_and_execute, file, arg, false);
}
