#include "net/gateway/loop.h"

/* How long a listener rests when descriptors run out. */
#define REST_MS 100

struct listener {
	struct gate *gate;
	int fd;
	struct event *ready, *rested;
	listener_taker *taker;
	void *context;
};

struct event *gate_event(struct gate *gate, int fd, short what, event_callback_fn call,
			 void *context)
{
	struct event *event = event_new(gate->base, fd, what, call, context);

	if (!event)
		out_of_memory();
	return event;
}

void event_add_ms(struct event *event, long milliseconds)
{
	event_add(event, &(struct timeval){ milliseconds / 1000, milliseconds % 1000 * 1000 });
}

void event_drop(struct event **event)
{
	if (*event)
		event_free(take(event));
}

static void on_rested(int fd UNUSED, short what UNUSED, void *context)
{
	struct listener *listener = context;

	event_add(listener->ready, NULL);
}

/* Takes all that wait: a gateway that is stopping must know of every one. */
static void on_ready(int listening, short what UNUSED, void *context)
{
	struct listener *listener = context;

	for (int count = 0; count < SOMAXCONN; count++) {
		int fd = socket_accept(listening);

		if (fd == -EAGAIN)
			return;
		if (fd < 0) {
			event_del(listener->ready);
			event_add_ms(listener->rested, REST_MS);
			return;
		}
		listener->taker(listener->gate, fd, listener->context);
	}
}

struct listener *listener_start(struct gate *gate, int fd, listener_taker *taker, void *context)
{
	struct listener *listener = xcalloc(1, sizeof(*listener));

	*listener = (struct listener){
		.gate = gate,
		.fd = fd,
		.ready = gate_event(gate, fd, EV_READ | EV_PERSIST, on_ready, listener),
		.rested = gate_event(gate, -1, 0, on_rested, listener),
		.taker = taker,
		.context = context,
	};
	event_add(listener->ready, NULL);
	return listener;
}

int listener_fd(const struct listener *listener)
{
	return listener->fd;
}

void listener_drop(struct listener **listener)
{
	if (!*listener)
		return;
	event_drop(&(*listener)->ready);
	event_drop(&(*listener)->rested);
	close_fd(&(*listener)->fd);
	free(take(listener));
}

int gate_inner_socket(struct gate *gate, struct address address)
{
	struct nursery *nursery = &gate->inner.nurseries[address_family(address) == AF_INET6];

	return nursery->listener < 0 ? -EAFNOSUPPORT : nursery_socket(nursery);
}
