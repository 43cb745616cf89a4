/* A server's answer on its way to the agent, in which any key is overwritten with asterisks. */
#pragma once

#include "session/net/http.h"
#include "session/util/buffer.h"
#include "session/util/list.h"

/* All zeroes but for `secrets` is an empty one. */
struct answer {
	const struct strings *secrets;
	unsigned int status;
	struct strings fields; /* names and values in turn, without those of is_hop_field() */
	int64_t length;	       /* of the body; -1 if it is not known */
	bool has_head;
	bool echoed; /* a key has been overwritten */

	struct buffer body;
	size_t taken,
		held; /* the bytes at its start that are gone, and at its end that must wait */

	/* Of a websocket's current frame: what has come of its header, and how much is to come. */
	uint8_t frame[10];
	size_t frame_len;
	uint64_t payload_left;
};

/* Takes one line of the head, without its end. An interim head such as a 100 is dropped. */
void answer_add_line(struct answer *answer, struct span line);
/* Bytes that may be the start of a key are held back until the next ones tell. */
void answer_add_body(struct answer *answer, const void *bytes, size_t len);
/* The same for a websocket, whose message must not wait: nothing is held at the end of a frame. */
void answer_add_frames(struct answer *answer, const void *bytes, size_t len);
/* Holds nothing back any longer. */
void answer_flush(struct answer *answer);

/* The bytes that may be passed on now. They stay until they are skipped. */
struct span answer_ready(const struct answer *answer);
void answer_skip(struct answer *answer, size_t len);
void answer_release(struct answer *answer);
