/* Getting past the permissions of the user's own files, without changing them. */
#pragma once

/*
 * Makes a system call, and returns its result or -errno. If permission is denied, makes it again
 * from a user namespace, where the owner of a file is never denied.
 */
#define as_owner(number, ...) owner_syscall(number, (const long[6]){ __VA_ARGS__ })
int owner_syscall(long number, const long args[6]);
