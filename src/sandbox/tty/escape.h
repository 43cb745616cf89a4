/*
 * Splits what a program writes to its terminal into text and whole escape sequences. It keeps no
 * screen, and takes constant time for each byte.
 *
 * What is malformed or too long is dropped, and so are the C1 controls, as bytes and in UTF-8. So a
 * terminal that is given any choice of the tokens splits them as we did, and is never left inside a
 * sequence.
 */
#pragma once

#include "session/util/buffer.h"

/* In bytes. A string can be a whole file that is copied to the clipboard. */
#define ESCAPE_MAX_CSI 256
#define ESCAPE_MAX_STRING (1 << 20)

enum token_kind {
	TOKEN_TEXT,   /* with the controls that move the cursor */
	TOKEN_ALERT,  /* BEL or ENQ */
	TOKEN_ESCAPE, /* ESC 7 */
	TOKEN_CSI,    /* ESC [ ? 25 h */
	TOKEN_STRING, /* ESC ] 0;title BEL, and likewise DCS, APC, PM and SOS */
};

/* It points into the input or the reader, and lasts until the next call. */
struct token {
	enum token_kind kind;
	const char *bytes;
	size_t len;
	char prefix;	   /* of a CSI, such as '?'; or a string's introducer, such as ']' */
	char intermediate; /* or 0 */
	char final;
	unsigned params[32]; /* a missing one is 0; a string's first is its leading number */
	size_t count;
	const char *body; /* of a string, after that number and its ';' */
	size_t body_len;
};

enum escape_state {
	IN_TEXT,
	AFTER_C2, /* in UTF-8, the first byte of a C1 control */
	IN_ESCAPE,
	IN_CSI,
	IN_STRING,
	AT_STRING_END,
};

/* All zeroes is a new reader. */
struct escape_reader {
	enum escape_state state;
	struct buffer sequence;
	bool spoiled;	    /* the sequence will be dropped */
	unsigned char lead; /* the last byte, if it begins a character of UTF-8 */
	unsigned awaited;   /* how many bytes that character lacks */
};

/* Advances `*at` past the next token. Returns false once all is read, and keeps what is begun. */
bool escape_next(struct escape_reader *reader, const char **at, const char *end,
		 struct token *token);
void escape_reader_release(struct escape_reader *reader);

/* Whether it is a CSI with this prefix and final byte, and no intermediate one. */
bool token_is_csi(const struct token *token, char prefix, char final);
bool token_is_osc(const struct token *token, unsigned number);
