/*
 * The one format of the store's small files: rows of fields, of which the first is the row's key.
 * A row is a line, with spaces between fields. "%XX" stands for a space, a control or "%", and a
 * lone "%" for an empty field. The last line is "end", so that a torn file is recognised.
 */
#pragma once

#include "session/util/io.h"
#include "session/util/list.h"

/* Writing appends to a buffer: a row, then its fields. */
void record_row(struct buffer *out, const char *key);
void record_text(struct buffer *out, const char *text);
void record_number(struct buffer *out, int64_t number);
/* Ends the record. record_save() does this itself. */
void record_end(struct buffer *out);
int record_save(struct buffer *out, int dir, const char *name, enum durability durability);

/*
 * Reading is a cursor. A field that is missing or malformed reads as "" or 0 and sets `damaged`,
 * so a reader checks once, at the end. Strings last as long as the record.
 */
struct record {
	struct buffer bytes;
	char *rows, *fields;
	bool damaged;
};

/* Both return -EBADMSG for what is no whole record. record_parse() takes the bytes over. */
int record_parse(struct record *record, struct buffer *bytes);
/* An empty file is what a power cut leaves of a VOLATILE record, and counts as none: -ENOENT. */
int record_load(struct record *record, int dir, const char *name);
/* Moves to the next row and returns its key, or NULL at the end. */
const char *record_next(struct record *record);
bool record_has_field(const struct record *record);
const char *record_get_text(struct record *record);
int64_t record_get_number(struct record *record);
/* Appends the row's remaining fields. */
void record_get_rest(struct record *record, struct strings *out);
void record_release(struct record *record);
