#include "sandbox/tty/escape.h"

#include <ctype.h>
#include <string.h>

#define MAX_NUMBER 99999U

enum {
	ENQ = 0x05,
	CAN = 0x18,
	SUB = 0x1a,
	ESC = 0x1b,
	DEL = 0x7f,
	C1_LEAD = 0xc2,
};

static bool is_plain(unsigned char byte)
{
	return byte != ESC && byte != '\a' && byte != ENQ && byte != C1_LEAD;
}

/* Follows the characters of UTF-8, since most bytes from 0x80 to 0x9f are only parts of one. */
static bool is_c1(struct escape_reader *reader, unsigned char byte)
{
	unsigned char lead = take(&reader->lead);
	bool overlong = (lead == 0xe0 && byte < 0xa0) || (lead == 0xf0 && byte < 0x90);
	bool continues = reader->awaited && (byte & 0xc0) == 0x80 && !overlong;

	reader->awaited = continues ? reader->awaited - 1 : 0;
	if (byte >= C1_LEAD && byte <= 0xf4) {
		reader->lead = byte;
		reader->awaited = 1 + (byte >= 0xe0) + (byte >= 0xf0);
	}
	return byte >= 0x80 && byte < 0xa0 && (!continues || lead == C1_LEAD);
}

static unsigned add_digit(unsigned number, char digit)
{
	return number > MAX_NUMBER / 10 ? MAX_NUMBER : number * 10 + (digit - '0');
}

static void begin(struct escape_reader *reader, enum escape_state state, char byte)
{
	reader->state = state;
	reader->spoiled = false;
	buffer_resize(&reader->sequence, 0);
	buffer_add(&reader->sequence, &byte, 1);
}

static void keep(struct escape_reader *reader, char byte, size_t limit)
{
	if (reader->sequence.len < limit)
		buffer_add(&reader->sequence, &byte, 1);
	else
		reader->spoiled = true;
}

static bool finish(struct escape_reader *reader, enum token_kind kind, struct token *token)
{
	const struct buffer *sequence = &reader->sequence;

	reader->state = IN_TEXT;
	reader->awaited = 0;
	*token = (struct token){ .kind = kind, .bytes = sequence->data, .len = sequence->len };
	token->final = sequence->data[sequence->len - 1];
	return !reader->spoiled;
}

/* Terminals differ on a CSI whose parts are out of order, so that is refused. */
static bool parse_csi(struct token *token)
{
	const char *at = token->bytes + 2, *end = token->bytes + token->len - 1;
	bool in_subparameter = false;

	if (strchr("<=>?", *at))
		token->prefix = *at++;
	for (token->count = 1; at < end && *at >= '0' && *at <= ';'; at++) {
		unsigned *param = &token->params[token->count - 1];

		if (*at == ';' && token->count++ == ARRAY_SIZE(token->params))
			return false;
		if (!isdigit((unsigned char)*at))
			in_subparameter = *at == ':';
		else if (!in_subparameter)
			*param = add_digit(*param, *at);
	}
	if (at < end && *at < '0')
		token->intermediate = *at++;
	return at == end;
}

static void parse_string(struct token *token)
{
	const char *at = token->bytes + 2;
	const char *end = token->bytes + token->len - (token->final == '\a' ? 1 : 2);
	size_t digits = strspn(at, "0123456789");

	token->prefix = token->bytes[1];
	if (digits && (at[digits] == ';' || at + digits == end)) {
		for (token->count = 1; digits; digits--)
			token->params[0] = add_digit(token->params[0], *at++);
		at += at < end;
	}
	token->body = at;
	token->body_len = end - at;
}

static bool read_sequence_byte(struct escape_reader *reader, unsigned char byte,
			       struct token *token)
{
	bool introduces = reader->state == IN_ESCAPE && reader->sequence.len == 1;

	reader->spoiled |= byte > DEL;
	keep(reader, (char)byte, ESCAPE_MAX_CSI);
	if (introduces && byte == '[') {
		reader->state = IN_CSI;
	} else if (introduces && strchr("]PX^_k", byte)) {
		reader->state = IN_STRING;
	} else if (reader->state == IN_CSI && byte >= '@') {
		return finish(reader, TOKEN_CSI, token) && parse_csi(token);
	} else if (reader->state == IN_ESCAPE && byte >= '0' &&
		   finish(reader, TOKEN_ESCAPE, token)) {
		if (token->len > 2)
			token->intermediate = token->bytes[token->len - 2];
		return true;
	}
	return false;
}

static bool end_string(struct escape_reader *reader, const char *terminator, struct token *token)
{
	buffer_add_text(&reader->sequence, terminator);
	if (!finish(reader, TOKEN_STRING, token))
		return false;
	parse_string(token);
	return true;
}

static bool read_string_byte(struct escape_reader *reader, unsigned char byte, struct token *token)
{
	const struct buffer *sequence = &reader->sequence;

	if (byte == '\a' && sequence->data[1] == ']')
		return end_string(reader, "\a", token);
	if (byte < ' ')
		return false;
	/* A C1 control could end this string, and begin one that we have not seen. */
	reader->spoiled |= is_c1(reader, byte);
	keep(reader, (char)byte, ESCAPE_MAX_STRING);
	return false;
}

static bool single(const char *byte, struct token *token)
{
	*token = (struct token){ .kind = is_plain(*byte) ? TOKEN_TEXT : TOKEN_ALERT,
				 .bytes = byte,
				 .len = 1 };
	return true;
}

/* Returns whether a token is complete. Leaves `*at` where it is to have a byte read again. */
static bool read_byte(struct escape_reader *reader, const char **at, struct token *token)
{
	unsigned char byte = **at;

	if (reader->state == AT_STRING_END && byte != '\\') {
		begin(reader, IN_ESCAPE, ESC);
		return false;
	}
	if (reader->state == AFTER_C2 && (byte & 0xc0) != 0x80) {
		reader->state = IN_TEXT;
		return false;
	}
	++*at;
	if (reader->state == AT_STRING_END)
		return end_string(reader, "\033\\", token);
	if (reader->state == AFTER_C2) {
		keep(reader, (char)byte, 2);
		return finish(reader, TOKEN_TEXT, token) && byte >= 0xa0;
	}
	/* Terminals differ on what follows half a character, and that may be the string's end. */
	if (reader->state == IN_STRING && reader->awaited && (byte & 0xc0) != 0x80)
		reader->spoiled = true;
	if (reader->state != IN_STRING || byte == CAN || byte == SUB)
		reader->awaited = 0;
	if (byte == ESC && reader->state == IN_STRING)
		reader->state = AT_STRING_END;
	else if (byte == ESC)
		begin(reader, IN_ESCAPE, ESC);
	else if (byte == CAN || byte == SUB)
		reader->state = IN_TEXT;
	else if (reader->state == IN_STRING)
		return read_string_byte(reader, byte, token);
	else if (byte < ' ')
		return single(*at - 1, token);
	else if (reader->state == IN_TEXT && byte == C1_LEAD)
		begin(reader, AFTER_C2, (char)byte);
	else if (reader->state != IN_TEXT && byte != DEL)
		return read_sequence_byte(reader, byte, token);
	return false;
}

bool escape_next(struct escape_reader *reader, const char **at, const char *end,
		 struct token *token)
{
	while (*at < end) {
		const char *start = *at;

		while (reader->state == IN_TEXT && *at < end && is_plain(**at) &&
		       !is_c1(reader, **at))
			++*at;
		if (*at > start) {
			*token = (struct token){ TOKEN_TEXT, .bytes = start, .len = *at - start };
			return true;
		}
		if (read_byte(reader, at, token))
			return true;
	}
	return false;
}

void escape_reader_release(struct escape_reader *reader)
{
	buffer_release(&reader->sequence);
}

bool token_is_csi(const struct token *token, char prefix, char final)
{
	return token->kind == TOKEN_CSI && token->prefix == prefix && !token->intermediate &&
	       token->final == final;
}

bool token_is_osc(const struct token *token, unsigned number)
{
	return token->kind == TOKEN_STRING && token->prefix == ']' && token->count &&
	       token->params[0] == number;
}
