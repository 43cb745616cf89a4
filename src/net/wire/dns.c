#include "net/wire/dns.h"

#include "session/util/cursor.h"

#include <string.h>

/* Where a header's 16-bit fields are. */
enum {
	FLAGS_AT = 2,
	QUESTIONS_AT = 4,
	ANSWERS_AT = 6
};

enum {
	IS_REPLY = 0x8000,
	OPCODE = 0x7800,
	RECURSION_DESIRED = 0x0100,
	RECURSION_AVAILABLE = 0x0080,
	QUESTIONS_NAME = 0xc000 | NS_HFIXEDSZ, /* a pointer to it */
	TTL_SECONDS = 60,
};

static void set_field(struct dns_message *message, size_t at, unsigned int value)
{
	message->bytes[at] = value >> 8;
	message->bytes[at + 1] = value;
}

static void add_field(struct dns_message *message, unsigned int value)
{
	set_field(message, message->len, value);
	message->len += 2;
}

static void add_bytes(struct dns_message *message, const void *bytes, size_t len)
{
	memcpy(message->bytes + message->len, bytes, len);
	message->len += len;
}

/* Joins the labels with dots, and returns the length, or -1. A dot inside a label becomes a NUL. */
static int read_labels(struct cursor *cursor, char text[static NS_MAXCDNAME])
{
	for (int len = 0;;) {
		struct cursor label = cursor_counted(cursor, 1);

		if (!label.left)
			return len;
		if (label.left > NS_MAXLABEL || len + label.left + 1 >= NS_MAXCDNAME)
			return -1;
		for (size_t i = 0; i < label.left; i++)
			text[len++] = label.at[i] == '.' ? '\0' : label.at[i];
		text[len++] = '.';
	}
}

int dns_parse_query(const void *bytes, size_t len, struct dns_query *query)
{
	struct cursor cursor = { .at = bytes, .left = len };
	struct cursor header = cursor_take(&cursor, NS_HFIXEDSZ);
	const uint8_t *question = cursor.at;
	size_t id = cursor_number(&header, 2), flags = cursor_number(&header, 2), class;
	char text[NS_MAXCDNAME];
	int text_len;

	if (header.overrun || flags & IS_REPLY)
		return -1;
	*query = (struct dns_query){ .asked.len = NS_HFIXEDSZ };
	set_field(&query->asked, 0, id);
	set_field(&query->asked, FLAGS_AT, RECURSION_DESIRED);
	if (flags & OPCODE)
		return ns_r_notimpl;
	text_len = read_labels(&cursor, text);
	query->type = cursor_number(&cursor, 2);
	class = cursor_number(&cursor, 2);
	if (cursor_number(&header, 2) != 1 || text_len < 0 || cursor.overrun)
		return ns_r_formerr;
	set_field(&query->asked, QUESTIONS_AT, 1);
	add_bytes(&query->asked, question, cursor.at - question);
	if (class != ns_c_in)
		return ns_r_notimpl;
	return hostname_parse(text, text_len, &query->name) ? ns_r_noerror : ns_r_nxdomain;
}

struct dns_message dns_reply(const struct dns_query *query, int code)
{
	struct dns_message reply = query->asked;

	set_field(&reply, FLAGS_AT, IS_REPLY | RECURSION_DESIRED | RECURSION_AVAILABLE | code);
	return reply;
}

void dns_add_address(struct dns_message *reply, struct address address)
{
	const void *bytes;
	size_t len = address_bytes(&address, &bytes);

	if (reply->len + NS_INT16SZ + NS_RRFIXEDSZ + len > sizeof(reply->bytes))
		return;
	reply->bytes[ANSWERS_AT + 1]++;
	add_field(reply, QUESTIONS_NAME);
	add_field(reply, address_family(address) == AF_INET ? ns_t_a : ns_t_aaaa);
	add_field(reply, ns_c_in);
	add_field(reply, 0);
	add_field(reply, TTL_SECONDS);
	add_field(reply, len);
	add_bytes(reply, bytes, len);
}

size_t dns_frame_size(const void *bytes, size_t len)
{
	struct cursor cursor = { .at = bytes, .left = len };

	return NS_INT16SZ + cursor_number(&cursor, NS_INT16SZ);
}
