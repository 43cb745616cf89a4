/*
 * The protocol between init and its clients, over a SOCK_SEQPACKET socket. A client sends a
 * request, and init answers with PACKET_DONE or PACKET_FAILED. Once a client has started a command,
 * it talks to the job leader of that command on the same socket.
 */
#pragma once

#include "session/util/record.h"

enum packet_type {
	/* To init. */
	PACKET_PLAN,
	PACKET_JOIN,
	PACKET_TERMINAL,
	PACKET_SPAWN,
	PACKET_PAUSE,
	PACKET_STOP,
	PACKET_HOST_VIEW,
	/* To a command's job leader. */
	PACKET_SIGNAL,
	PACKET_FOREGROUND,
	/* From init or a job leader. */
	PACKET_DONE,
	PACKET_FAILED,
	PACKET_SUSPENDED,
	PACKET_WANTS_TERMINAL,
	PACKET_LINGERING,
	PACKET_EXITED,
	/* To init. New types go last, since a running session may be of an earlier version. */
	PACKET_SUDO_LISTENER,
	/* To the supervisor, just before PACKET_EXITED. */
	PACKET_TIMED_OUT,
	PACKET_STOPPED,
};

#define PACKET_FDS 3

/* A packet that was received owns its descriptors and its body. */
struct packet {
	enum packet_type type;
	int64_t value;
	int fds[PACKET_FDS];
	struct buffer body; /* of any size */
};

/* A struct packet with these members. Its descriptors are -1 unless they are given. */
#define PACKET(...) ((struct packet){ .fds = { -1, -1, -1 }, __VA_ARGS__ })

/* Never blocks. */
int channel_send(int channel, const struct packet *packet);
/* The same for a packet with no body and no descriptors. */
int channel_tell(int channel, enum packet_type type, int64_t value);
void channel_send_error(int channel, const struct error *err);

/* -EPIPE once the other side has gone. */
int channel_receive(int channel, struct packet *packet);
/* The same, and it also turns PACKET_FAILED back into the error. */
int channel_reply(int channel, struct packet *packet, struct error *err);
void packet_release(struct packet *packet);

/* Sends a request, and returns with its reply. */
int channel_ask(int channel, const struct packet *request, struct packet *reply, struct error *err);
