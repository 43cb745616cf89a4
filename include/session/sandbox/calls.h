/* The system calls that seccomp can report to init. The filters are generated from this table. */
#pragma once

#include <stdbool.h>

/* The positions of the arguments that name a file. `dir` is -1 where there is none. */
struct argument {
	int dir, path;
};

struct notified_call {
	const char *name;
	struct argument file, new_name;
};

static const struct notified_call notified_calls[] = {
	{ "rename", { -1, 0 }, { -1, 1 } },  { "renameat", { 0, 1 }, { 2, 3 } },
	{ "renameat2", { 0, 1 }, { 2, 3 } }, { "open", .file = { -1, 0 } },
	{ "stat", .file = { -1, 0 } },	     { "lstat", .file = { -1, 0 } },
	{ "access", .file = { -1, 0 } },     { "readlink", .file = { -1, 0 } },
	{ "execve", .file = { -1, 0 } },     { "chdir", .file = { -1, 0 } },
	{ "openat", .file = { 0, 1 } },	     { "openat2", .file = { 0, 1 } },
	{ "newfstatat", .file = { 0, 1 } },  { "statx", .file = { 0, 1 } },
	{ "faccessat", .file = { 0, 1 } },   { "faccessat2", .file = { 0, 1 } },
	{ "readlinkat", .file = { 0, 1 } },  { "execveat", .file = { 0, 1 } },
};

static inline bool call_renames(const struct notified_call *call)
{
	return call->new_name.path > 0;
}
