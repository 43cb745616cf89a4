/* The system calls that seccomp can report to init. The filters are generated from this table. */
#pragma once

/* What init does about the agent's system calls, besides refusing some. These are bits. */
enum seccomp_notify {
	NOTIFY_NOTHING,
	NOTIFY_RENAMES = 1,  /* copies a directory up before it is renamed */
	NOTIFY_COMMANDS = 2, /* logs the programs that start, and refuses denied ones */
	NOTIFY_LOOKUPS = 4,  /* notes the paths that were not found */
	NOTIFY_EVERYTHING = 7,
};

/* The positions of the arguments that name a file. `dir` is -1 where there is none. */
struct argument {
	int dir, path;
};

struct notified_call {
	const char *name;
	enum seccomp_notify kinds; /* it is reported if init does one of these */
	struct argument file, new_name;
};

static const struct notified_call notified_calls[] = {
	{ "rename", NOTIFY_RENAMES, { -1, 0 }, { -1, 1 } },
	{ "renameat", NOTIFY_RENAMES, { 0, 1 }, { 2, 3 } },
	{ "renameat2", NOTIFY_RENAMES, { 0, 1 }, { 2, 3 } },
	{ "open", NOTIFY_LOOKUPS, { -1, 0 } },
	{ "stat", NOTIFY_LOOKUPS, { -1, 0 } },
	{ "lstat", NOTIFY_LOOKUPS, { -1, 0 } },
	{ "access", NOTIFY_LOOKUPS, { -1, 0 } },
	{ "readlink", NOTIFY_LOOKUPS, { -1, 0 } },
	{ "execve", NOTIFY_LOOKUPS | NOTIFY_COMMANDS, { -1, 0 } },
	{ "chdir", NOTIFY_LOOKUPS, { -1, 0 } },
	{ "openat", NOTIFY_LOOKUPS, { 0, 1 } },
	{ "openat2", NOTIFY_LOOKUPS, { 0, 1 } },
	{ "newfstatat", NOTIFY_LOOKUPS, { 0, 1 } },
	{ "statx", NOTIFY_LOOKUPS, { 0, 1 } },
	{ "faccessat", NOTIFY_LOOKUPS, { 0, 1 } },
	{ "faccessat2", NOTIFY_LOOKUPS, { 0, 1 } },
	{ "readlinkat", NOTIFY_LOOKUPS, { 0, 1 } },
	{ "execveat", NOTIFY_LOOKUPS | NOTIFY_COMMANDS, { 0, 1 } },
	/* It takes disk space faster than the watchdog can look. */
	{ "fallocate", NOTIFY_EVERYTHING },
};
