#include "net/gateway/loop.h"

/* How long a listener stops accepting when descriptors run out. */
#define BACKOFF_MS 100

struct listener {
	struct gateway_loop *loop;
	int fd;
	struct event *ready, *backoff;
	accept_fn *on_accept;
	void *context;
};

struct event *loop_event(struct gateway_loop *loop, int fd, short what, event_callback_fn call,
			 void *context)
{
	struct event *event = event_new(loop->base, fd, what, call, context);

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

static void on_backoff_over(int fd UNUSED, short what UNUSED, void *context)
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
			event_add_ms(listener->backoff, BACKOFF_MS);
			return;
		}
		listener->on_accept(listener->loop, fd, listener->context);
	}
}

struct listener *listener_start(struct gateway_loop *loop, int fd, accept_fn *on_accept,
				void *context)
{
	struct listener *listener = xcalloc(1, sizeof(*listener));

	*listener = (struct listener){
		.loop = loop,
		.fd = fd,
		.ready = loop_event(loop, fd, EV_READ | EV_PERSIST, on_ready, listener),
		.backoff = loop_event(loop, -1, 0, on_backoff_over, listener),
		.on_accept = on_accept,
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
	event_drop(&(*listener)->backoff);
	close_fd(&(*listener)->fd);
	free(take(listener));
}

int loop_inner_socket(struct gateway_loop *loop, struct address address)
{
	struct socket_factory *factory =
		&loop->inner.factories[address_family(address) == AF_INET6];

	return factory->listener < 0 ? -EAFNOSUPPORT : socket_factory_take(factory);
}
