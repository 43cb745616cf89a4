/* Patches as diff and review show them: in colour, and with notes on what they cannot say. */
#pragma once

#include "cli/view/report.h"
#include "session/diff/patch.h"

/* Starts each line that is no part of a patch, and which `git apply` must pass over. */
#define NOTE_MARGIN "# "

/* For stdout. */
struct patch_style patch_style(bool for_people, enum hash_kind hash);

/* How the two sides of a file are compared. */
struct reading {
	bool as_text; /* even if it looks binary */
	bool ignores_space;
};

bool row_ignores_space(const struct row *row, struct reading reading);
/* "held", "ignored" or "". */
const char *class_label(enum change_class class);
/* Adds a note if the row is held, conflicts or merges, or has more to it than git can record. */
void write_row_note(struct patch_writer *writer, const struct row *row);
/* Adds the note and the patches. Those that `git apply` could not apply get the margin too. */
int write_row(struct patch_writer *writer, const struct row *row, struct reading reading,
	      struct error *err);

/* Collects text that is already safe for a terminal, to print it behind the margin. */
struct notes {
	FILE *stream;
	char *text;
	size_t len;
};

/* Returns `stream`. */
FILE *notes_open(struct notes *notes);
void notes_print(struct notes *notes, FILE *out);
void notes_release(struct notes *notes);
