/* The system calls that init can watch. The filters are generated from this table. */
#pragma once

#include <stdbool.h>

struct watched_call {
	const char *name;
	int dir, path; /* which arguments name the file; dir is -1 where it has none */
	bool renames;
};

static const struct watched_call watched_calls[] = {
	{ "rename", -1, 0, true },     { "renameat", 0, 1, true },   { "renameat2", 0, 1, true },
	{ "open", -1, 0, false },      { "openat", 0, 1, false },    { "openat2", 0, 1, false },
	{ "stat", -1, 0, false },      { "lstat", -1, 0, false },    { "newfstatat", 0, 1, false },
	{ "statx", 0, 1, false },      { "access", -1, 0, false },   { "faccessat", 0, 1, false },
	{ "faccessat2", 0, 1, false }, { "readlink", -1, 0, false }, { "readlinkat", 0, 1, false },
	{ "execve", -1, 0, false },    { "execveat", 0, 1, false },  { "chdir", -1, 0, false },
};
