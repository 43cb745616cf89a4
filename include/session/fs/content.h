/* The bytes of open regular files, in constant memory, and in time that holes do not add to. */
#pragma once

#include <sys/stat.h>

/* Fills the empty file `to` from `from`, whose status is `st`: by reflink, or else by copy. */
int content_copy(int from, const struct stat *st, int to);
/* 1 if the first `size` bytes are equal, else 0, or -errno. */
int content_equal(int a, int b, off_t size);
