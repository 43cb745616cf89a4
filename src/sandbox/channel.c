#include "session/sandbox/channel.h"

#include "session/util/process.h"
#include "session/util/text.h"

#include <sys/socket.h>

/* The body travels as one more descriptor, so that no socket buffer limits it. */
#define SLOTS (PACKET_FDS + 1)

struct header {
	int64_t value;
	int type;
	unsigned int filled; /* a bit for each slot that has a descriptor */
};

struct envelope {
	struct header header;
	struct iovec part;
	struct msghdr message;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(SLOTS * sizeof(int))];
};

static void envelope_init(struct envelope *envelope)
{
	*envelope = (struct envelope){
		.part = { &envelope->header, sizeof(envelope->header) },
		.message = { .msg_iov = &envelope->part,
			     .msg_iovlen = 1,
			     .msg_control = envelope->control,
			     .msg_controllen = sizeof(envelope->control) },
	};
}

int channel_send(int channel, const struct packet *packet)
{
	AUTO_FD int body = packet->body.len ? memory_file(packet->body.data, packet->body.len) : -1;
	struct envelope envelope;
	struct cmsghdr *rights = (struct cmsghdr *)envelope.control;
	size_t size = 0;

	if (packet->body.len && body < 0)
		return body;
	envelope_init(&envelope);
	envelope.header = (struct header){ packet->value, packet->type, 0 };
	for (int slot = 0; slot < SLOTS; slot++) {
		int fd = slot < PACKET_FDS ? packet->fds[slot] : body;

		if (fd <= 0)
			continue;
		envelope.header.filled |= 1U << slot;
		memcpy(CMSG_DATA(rights) + size, &fd, sizeof(fd));
		size += sizeof(fd);
	}
	rights->cmsg_len = CMSG_LEN(size);
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	envelope.message.msg_controllen = size ? CMSG_SPACE(size) : 0;
	return sendmsg(channel, &envelope.message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0 ? or_errno(-1)
										    : 0;
}

int channel_tell(int channel, enum packet_type type, int64_t value)
{
	return channel_send(channel, &(struct packet){ .type = type, .value = value });
}

void channel_send_error(int channel, const struct error *err)
{
	AUTO(packet) packet = { .type = PACKET_FAILED, .value = err->status };

	record_row(&packet.body, "error");
	record_number(&packet.body, err->code);
	record_text(&packet.body, err->message);
	record_text(&packet.body, err->hint ?: "");
	record_end(&packet.body);
	channel_send(channel, &packet);
}

static int unpack(struct envelope *envelope, struct packet *packet)
{
	const struct cmsghdr *rights = CMSG_FIRSTHDR(&envelope->message);
	size_t size = rights ? rights->cmsg_len - CMSG_LEN(0) : 0, used = 0;
	AUTO_FD int body = -1;

	packet->type = envelope->header.type;
	packet->value = envelope->header.value;
	for (int slot = 0; slot < SLOTS; slot++) {
		if (!(envelope->header.filled & 1U << slot))
			continue;
		if (used == size)
			return -EMFILE;
		memcpy(slot < PACKET_FDS ? &packet->fds[slot] : &body, CMSG_DATA(rights) + used,
		       sizeof(int));
		used += sizeof(int);
	}
	return body < 0 ? 0 : read_all(body, SIZE_MAX, &packet->body);
}

int channel_receive(int channel, struct packet *packet)
{
	struct envelope envelope;
	int r;

	/* A peer that left something unread causes one reset, ahead of its last words. */
	do {
		envelope_init(&envelope);
		r = or_errno(recvmsg(channel, &envelope.message, MSG_CMSG_CLOEXEC));
	} while (r == -EINTR || r == -ECONNRESET);
	if (r <= 0)
		return r ?: -EPIPE;
	return unpack(&envelope, packet);
}

static int read_error(struct packet *packet, struct error *err)
{
	AUTO(record) record = { 0 };
	const char *next_step;
	int code;

	if (record_parse(&record, &packet->body) < 0 || !record_next(&record))
		return fail(err, EBADMSG, "the sandbox failed");
	code = record_get_number(&record);
	error_set(err, code, packet->value, false, "%s", record_get_text(&record));
	next_step = record_get_text(&record);
	return *next_step ? hint(err, "%s", next_step) : error_result(err);
}

int channel_reply(int channel, struct packet *packet, struct error *err)
{
	int r = channel_receive(channel, packet);

	if (r == -EPIPE)
		return refuse(err, EPIPE, "the sandbox has ended");
	if (r < 0)
		return fail(err, -r, "cannot hear from the sandbox");
	return packet->type == PACKET_FAILED ? read_error(packet, err) : 0;
}

void packet_release(struct packet *packet)
{
	for (int slot = 0; slot < PACKET_FDS; slot++)
		if (packet->fds[slot] > 0)
			close(packet->fds[slot]);
	buffer_release(&packet->body);
	*packet = (struct packet){ 0 };
}

int channel_ask(int channel, const struct packet *request, struct packet *reply, struct error *err)
{
	int r = channel_send(channel, request);

	if (r < 0 && r != -EPIPE && r != -ECONNRESET)
		return fail(err, -r, "cannot reach the sandbox");
	r = channel_reply(channel, reply, err);
	if (r == 0 && reply->type != PACKET_DONE)
		return refuse(err, EPIPE, "the sandbox has ended");
	return r;
}
