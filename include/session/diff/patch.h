/* A change in git's patch format: exact for `git apply`, or safe for a terminal. */
#pragma once

#include "session/diff/changes.h"
#include "session/diff/lines.h"
#include "session/git/object.h"

#include <stdio.h>

/* A file with more is treated as binary. */
#define PATCH_MAX_SIZE (16 << 20)
#define PATCH_MAX_LINES 1000000
/* A binary file with more is only named, so that `git apply` refuses the patch. */
#define PATCH_MAX_BINARY (256 << 20)

/* The unchanged lines around a change, unless the user asks for another number. */
#define PATCH_CONTEXT 3

enum patch_kind {
	PATCH_SAME, /* only the name or the mode differs */
	PATCH_TEXT,
	PATCH_BINARY,
	PATCH_LARGE,
};

/* Between files or symlinks. One side may be absent. */
struct patch {
	char *old_name, *new_name;
	struct version old, new;
	unsigned int similarity; /* 0 unless it is a rename */
	enum patch_kind kind;
	struct buffer old_text, new_text; /* these three are for PATCH_TEXT */
	struct line_diff diff;
	bool hides_space; /* `diff` lacks some changes of white space */
};

/* Git has no patch for a directory, and two for a file that changes its type. */
struct patches {
	struct patch at[2];
	size_t len;
};

/* `change` is not the deleted half of a rename. `as_text` overlooks NUL bytes. */
int patches_load(struct patches *patches, const struct change *change, const char *prefix,
		 bool as_text, struct error *err);
/* Compares the lines again, without their white space. The result is not for `git apply`. */
int patches_ignore_space(struct patches *patches, struct error *err);
void patches_release(struct patches *patches);
/* Whether all that differs is permissions which git does not record. */
bool patch_is_empty(const struct patch *patch);

/* The mode as git records it. */
mode_t git_mode(mode_t mode);
/* Whether git would refuse to write there, as it does below ".git" and past PATH_MAX. */
bool git_refuses_path(const char *path, mode_t mode);

struct patch_style {
	/* Escapes all that a terminal would obey, and leaves binary content out. */
	bool for_people;
	enum hash_kind hash;
	/* Goes before each line. "# " makes `git apply` pass over the patch. */
	const char *margin;
	const char *header, *range, *removed, *added, *escape, *reset; /* colours, or "" */
	size_t context;						       /* lines */
	bool by_word; /* marks the changed words, and not whole lines */
};

struct patch_writer {
	struct patch_style style;
	struct buffer text;
	FILE *stream; /* if set, `text` is emptied into it whenever it has grown large */
};

int patch_write(struct patch_writer *writer, const struct patch *patch, struct error *err);
/* Its parts. A hunk is a range of the patch's replacements; any range makes one. */
void patch_write_header(struct patch_writer *writer, const struct patch *patch);
struct range patch_hunk_from(const struct patch *patch, size_t first, size_t context);
void patch_write_hunk(struct patch_writer *writer, const struct patch *patch, struct range hunk);

/* Adds a line of our own words, which are not escaped. */
PRINTF(3, 4)
void patch_write_line(struct patch_writer *writer, const char *color, const char *template, ...);
/* Empties `text` into the stream. */
void patch_writer_flush(struct patch_writer *writer);
void patch_writer_release(struct patch_writer *writer);
