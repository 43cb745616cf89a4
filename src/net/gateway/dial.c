#include "net/gateway/dial.h"

/* How long an attempt runs before the next one starts beside it, as in RFC 8305. */
#define ATTEMPT_DELAY_MS 250

static void try_next(struct dial *dial);

/* Returns its socket. */
static int end_attempt(struct dial *dial, size_t index)
{
	int fd = event_get_fd(dial->attempts[index]);

	event_drop(&dial->attempts[index]);
	dial->pending--;
	return fd;
}

static void finish(struct dial *dial, int result)
{
	for (size_t i = 0; i < dial->next; i++)
		if (dial->attempts[i])
			close_fd(&(int){ end_attempt(dial, i) });
	event_drop(&dial->delay);
	dial->done(dial->context, result);
}

static void on_answer(int fd, short what UNUSED, void *context)
{
	struct dial *dial = context;
	size_t index = 0;

	while (!dial->attempts[index] || event_get_fd(dial->attempts[index]) != fd)
		index++;
	end_attempt(dial, index);
	if (socket_error(fd) == 0) {
		finish(dial, fd);
		return;
	}
	close_fd(&fd);
	try_next(dial);
}

static void on_attempt_delay(int fd UNUSED, short what UNUSED, void *dial)
{
	try_next(dial);
}

static bool attempt(struct dial *dial, size_t index)
{
	struct address address = dial->addresses.at[index];
	AUTO_FD int fd = dial->open(dial->context, address);

	if (fd < 0 || socket_connect(fd, address, dial->port) < 0)
		return false;
	dial->attempts[index] = loop_event(dial->loop, take_fd(&fd), EV_WRITE, on_answer, dial);
	event_add(dial->attempts[index], NULL);
	dial->pending++;
	return true;
}

static void try_next(struct dial *dial)
{
	while (dial->next < dial->addresses.len)
		if (attempt(dial, dial->next++))
			break;
	if (!dial->pending)
		finish(dial, -EHOSTUNREACH);
	else if (dial->next < dial->addresses.len)
		event_add_ms(dial->delay, ATTEMPT_DELAY_MS);
}

void dial_start(struct gateway_loop *loop, struct dial *dial)
{
	dial->loop = loop;
	dial->delay = loop_event(loop, -1, 0, on_attempt_delay, dial);
	try_next(dial);
}
