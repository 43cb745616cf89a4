/* Whole reads and writes, on files that we trust. Others are opened with tree_open(). */
#pragma once

#include "session/util/buffer.h"
#include "session/util/error.h"

#include <fcntl.h>
#include <sys/types.h>
#include <unistd.h>

int write_all(int fd, const void *bytes, size_t len);

/* Appends the rest of `fd`; -EFBIG if that is more than `limit` bytes. */
int read_all(int fd, size_t limit, struct buffer *out);
int read_file(int dir, const char *path, size_t limit, struct buffer *out);

/* Text that changes whenever the file does, even by coming or going. `ctime` may be NULL. */
ALLOCATOR char *file_stamp(const char *path, int64_t *ctime);

/* Makes a file that does not exist yet. */
int create_file(int dir, const char *name, const void *bytes, size_t len);
/* Writes into a file that exists, as /proc wants. */
int write_file(int dir, const char *path, const char *text);

enum durability {
	VOLATILE, /* survives a kill */
	DURABLE,  /* survives a power cut too */
};

/* Puts a file in place whole, by rename. Writers of one name must take turns. */
int replace_file(int dir, const char *name, const void *bytes, size_t len,
		 enum durability durability);

/* The same in steps. A draft that is released unpublished leaves nothing. */
struct draft {
	int dir, fd;
	const char *name;
	char *temporary;
};

int draft_open(struct draft *draft, int dir, const char *name);
int draft_publish(struct draft *draft, enum durability durability);
void draft_release(struct draft *draft);

/* Opens a directory, making it and its parents with mode 0700 if need be. */
int open_or_make_dir(int dir, const char *path);

/* flock() that goes on after a signal. */
int lock_fd(int fd, int operation);
/* F_SETLEASE. Its breaking is signalled with SIGURG, which is ignored, as SIGIO would end us. */
int lease_fd(int fd, int type);

/* "/proc/self/fd/N", for calls that take no descriptor. */
struct fd_path {
	char text[32];
};
struct fd_path fd_path(int fd);
