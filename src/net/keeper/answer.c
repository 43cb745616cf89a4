#include "net/keeper/answer.h"

#include "net/keeper/rewrite.h"
#include "session/util/text.h"

#define SWITCHING_PROTOCOLS 101

static void overwrite_secrets(struct answer *answer, char *text, size_t len)
{
	list_each (secret, answer->secrets) {
		size_t size = strlen(*secret);

		for (char *at = text; (at = memmem(at, text + len - at, *secret, size));
		     at += size) {
			memset(at, '*', size);
			answer->echoed = true;
		}
	}
}

static void add_field(struct answer *answer, char *line)
{
	char *value = line, *name = strsep(&value, ":");

	if (!value)
		return;
	value += strspn(value, " \t");
	if (strcasecmp(name, "content-length") == 0 && answer->length != BODY_CHUNKED)
		answer->length = strtoll(value, NULL, 10);
	if (strcasecmp(name, "transfer-encoding") == 0)
		answer->length = BODY_CHUNKED;
	if (is_hop_field(name))
		return;
	strings_add(&answer->fields, name);
	strings_add(&answer->fields, value);
}

void answer_add_line(struct answer *answer, struct span line)
{
	AUTO_FREE char *text = xstrndup(line.at, line.len);

	if (answer->has_head)
		return;
	overwrite_secrets(answer, text, strlen(text));
	if (!answer->status) {
		answer->status = strtoul(strchrnul(text, ' '), NULL, 10);
		answer->length = BODY_NONE;
	} else if (line.len) {
		add_field(answer, text);
	} else if (answer->status >= 200 || answer->status == SWITCHING_PROTOCOLS) {
		answer->has_head = true;
		answer->length = answer->length < 0 ? -1 : answer->length;
	} else {
		answer->status = 0;
		strings_release(&answer->fields);
	}
}

/* The length of the longest end of the text that some secret starts with. */
static size_t secret_start(const struct strings *secrets, const char *text, size_t len)
{
	size_t longest = 0;

	list_each (secret, secrets)
		for (size_t size = strnlen(*secret, len); size > longest; size--)
			if (memcmp(text + len - size, *secret, size) == 0)
				longest = size;
	return longest;
}

void answer_add_body(struct answer *answer, const void *bytes, size_t len)
{
	size_t fresh = answer->held + len;
	char *start;

	buffer_add(&answer->body, bytes, len);
	start = answer->body.data + answer->body.len - fresh;
	overwrite_secrets(answer, start, fresh);
	answer->held = secret_start(answer->secrets, start, fresh);
}

/* RFC 6455, 5.2. A server's frames have no mask. */
static void add_to_frame_header(struct answer *answer, uint8_t byte)
{
	size_t short_len, extra;

	answer->frame[answer->frame_len++] = byte;
	short_len = answer->frame[1] & 0x7f;
	extra = short_len < 126 ? 0 : short_len == 126 ? 2 : 8;
	if (answer->frame_len < 2 + extra)
		return;
	answer->payload_left = extra ? 0 : short_len;
	for (size_t i = 0; i < extra; i++)
		answer->payload_left = answer->payload_left << 8 | answer->frame[2 + i];
	answer->frame_len = 0;
}

void answer_add_frames(struct answer *answer, const void *bytes, size_t len)
{
	answer_add_body(answer, bytes, len);
	for (size_t at = 0; at < len;) {
		size_t payload = answer->payload_left < len - at ? answer->payload_left : len - at;

		answer->payload_left -= payload;
		at += payload;
		if (at < len)
			add_to_frame_header(answer, ((const uint8_t *)bytes)[at++]);
	}
	if (!answer->payload_left && !answer->frame_len)
		answer_flush(answer);
}

void answer_flush(struct answer *answer)
{
	answer->held = 0;
}

struct span answer_ready(const struct answer *answer)
{
	return (struct span){ buffer_text(&answer->body) + answer->taken,
			      answer->body.len - answer->taken - answer->held };
}

void answer_skip(struct answer *answer, size_t len)
{
	answer->taken += len;
	if (!answer->taken || answer_ready(answer).len)
		return;
	memmove(answer->body.data, answer->body.data + take(&answer->taken), answer->held);
	buffer_resize(&answer->body, answer->held);
}

void answer_release(struct answer *answer)
{
	strings_release(&answer->fields);
	buffer_release(&answer->body);
}
