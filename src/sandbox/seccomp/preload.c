/*
 * The library that glibc loads into each program in a sandbox. A call that seccomp reports to init
 * is slow, and fails with EINTR if a signal comes before init has received it. Few renames need
 * init, so each is first tried unreported.
 */
#include "sandbox/seccomp/mark.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A program that has glibc's loader need not have glibc. It then calls none of this. */
#pragma weak syscall
#pragma weak __errno_location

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
