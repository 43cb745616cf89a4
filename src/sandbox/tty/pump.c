#include "session/sandbox/pump.h"

#include "session/util/io.h"

/* Together they carry more than the largest pipe holds. */
#define DRAIN_ROUNDS 1024

void pump_begin(struct pump *pump, int from, int to)
{
	pump->from = from;
	pump->to = to;
	pump->failure = 0;
	pump->start = pump->end = 0;
}

static bool is_loaded(const struct pump *pump)
{
	return pump->start < pump->end;
}

bool pump_is_done(const struct pump *pump)
{
	return pump->from < 0 && !is_loaded(pump);
}

struct pollfd pump_event(const struct pump *pump)
{
	return is_loaded(pump) ? (struct pollfd){ pump->to, POLLOUT, 0 }
			       : (struct pollfd){ pump->from, POLLIN, 0 };
}

static bool load(struct pump *pump)
{
	int got = or_errno(read(pump->from, pump->bytes, sizeof(pump->bytes)));

	pump->start = 0;
	pump->end = got > 0 ? got : 0;
	if (got <= 0 && got != -EAGAIN && got != -EINTR)
		pump->from = -1;
	return got > 0;
}

static void unload(struct pump *pump)
{
	int written = or_errno(write(pump->to, pump->bytes + pump->start, pump->end - pump->start));

	if (written >= 0) {
		pump->start += written;
	} else if (written != -EAGAIN && written != -EINTR) {
		pump_begin(pump, -1, -1);
		pump->failure = -written;
	}
}

void pump_step(struct pump *pump)
{
	if (is_loaded(pump) || load(pump))
		unload(pump);
}

void pump_drain(struct pump *pump)
{
	for (int i = 0; i < DRAIN_ROUNDS && (is_loaded(pump) || load(pump)); i++) {
		for (unload(pump); is_loaded(pump); unload(pump)) {
			struct pollfd room = pump_event(pump);

			poll(&room, 1, -1);
		}
	}
}
