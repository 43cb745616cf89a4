#include "session/sandbox/spawn.h"

int spawn_terminal(int channel, struct error *err)
{
	AUTO(packet) reply = PACKET();
	int r = channel_ask(channel, &PACKET(.type = PACKET_TERMINAL), &reply, err);

	if (r < 0)
		return r;
	return take_fd(&reply.fds[0]);
}

static void write_words(struct buffer *out, const char *key, const char *const *words)
{
	record_row(out, key);
	for (; words && *words; words++)
		record_text(out, *words);
}

int spawn_request(int channel, const struct spawn *spawn, struct error *err)
{
	struct packet request = {
		.type = PACKET_SPAWN,
		.value = spawn->timeout,
		.fds = { spawn->streams[0], spawn->streams[1], spawn->streams[2] },
	};
	AUTO(packet) reply = PACKET();
	int r;

	record_row(&request.body, "place");
	record_text(&request.body, spawn->cwd);
	record_number(&request.body, spawn->foreground);
	write_words(&request.body, "argv", spawn->argv);
	write_words(&request.body, "env", spawn->env);
	record_end(&request.body);
	r = channel_ask(channel, &request, &reply, err);
	buffer_release(&request.body);
	return r;
}
