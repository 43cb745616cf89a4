#include "session/sandbox/channel.h"

#include "session/util/local.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <sys/param.h>
#include <sys/socket.h>

/* The body travels as one more descriptor, so that no socket buffer limits it. */
#define BODY PACKET_FDS
#define SLOTS (PACKET_FDS + 1)

struct message {
	int fds[SLOTS];
	int64_t type, value;
};

int channel_send(int channel, const struct packet *packet)
{
	AUTO_FD int body = packet->body.len ? memory_file(packet->body.data, packet->body.len) : -1;
	struct message message = { .type = packet->type, .value = packet->value };

	if (packet->body.len && body < 0)
		return body;
	for (int slot = 0; slot < PACKET_FDS; slot++)
		message.fds[slot] = packet->fds[slot];
	message.fds[BODY] = body;
	return local_send(channel, &message, sizeof(message), SLOTS, MSG_DONTWAIT);
}

int channel_tell(int channel, enum packet_type type, int64_t value)
{
	return channel_send(channel, &PACKET(.type = type, .value = value));
}

void channel_send_error(int channel, const struct error *err)
{
	AUTO(packet) packet = PACKET(.type = PACKET_FAILED, .value = err->status);

	record_row(&packet.body, "error");
	record_number(&packet.body, err->code);
	record_text(&packet.body, err->message);
	record_text(&packet.body, err->hint ?: "");
	record_end(&packet.body);
	channel_send(channel, &packet);
}

int channel_receive(int channel, struct packet *packet)
{
	struct message message;
	int r = local_receive(channel, &message, sizeof(message), SLOTS);
	AUTO_FD int body = -1;

	if (r < 0 && r != -EMFILE)
		return r;
	packet->type = message.type;
	packet->value = message.value;
	for (int slot = 0; slot < PACKET_FDS; slot++)
		packet->fds[slot] = MAX(message.fds[slot], -1);
	body = message.fds[BODY];
	if (r < 0 || body < 0)
		return r;
	return read_all(body, SIZE_MAX, &packet->body);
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
		close_fd(&packet->fds[slot]);
	buffer_release(&packet->body);
	*packet = PACKET();
}

int channel_ask(int channel, const struct packet *request, struct packet *reply, struct error *err)
{
	int r = channel_send(channel, request);

	if (r < 0 && r != -EPIPE && r != -ECONNRESET)
		return fail(err, -r, "cannot reach the sandbox");
	r = channel_reply(channel, reply, err);
	if (r < 0)
		return r;
	if (reply->type != PACKET_DONE)
		return refuse(err, EPIPE, "the sandbox has ended");
	return 0;
}
