/*
 * libgit2 is loaded on first use. Linking it would add 10 ms to every command, and
 * most never diff or merge text. It is used on buffers alone, so it reads no git configuration.
 */
#pragma once

#include "session/util/library.h"

#include <git2.h>

#define LIBGIT2_FUNCTIONS(each)                                                                 \
	each(git_libgit2_init) each(git_error_last) each(git_diff_buffers) each(git_merge_file) \
		each(git_merge_file_result_free)

extern struct libgit2 {
	LIBGIT2_FUNCTIONS(FUNCTION_POINTER)
} libgit2;

/* Fills in `libgit2` once, whichever threads call it. */
int libgit2_load(struct error *err);

/* Why this thread's last call of libgit2 failed. */
const char *libgit2_error(void);
