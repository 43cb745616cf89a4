#include "net/gateway/relay.h"

#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

#define TICK_MS 20
#define DELIVERY_TICKS (30000 / TICK_MS)
/* A half-closed connection may be a wholly closed one, which nothing else would end. */
#define HALF_CLOSED_SECONDS 3600

bool relay_init(struct relay *relay, struct gateway_loop *loop, void *owner)
{
	*relay = (struct relay){ .loop = loop, .owner = owner, .inner = -1, .outer = -1 };
	loop->senders++;
	return ++loop->connections <= CONNECTIONS_MAX;
}

static void end_flow(struct relay *relay, struct flow *flow)
{
	if (flow == &relay->out && !flow->ended)
		relay->loop->senders--;
	flow->ended = true;
	splice_buffer_release(&flow->buffer);
	event_drop(&flow->readable);
	event_drop(&flow->writable);
}

static void drop_events(struct relay *relay)
{
	end_flow(relay, &relay->out);
	end_flow(relay, &relay->in);
	event_drop(&relay->awaited);
	event_drop(&relay->timer);
}

static void end_relay(struct relay *relay, void (*close_socket)(int *fd))
{
	drop_events(relay);
	close_socket(&relay->inner);
	close_socket(&relay->outer);
	relay->loop->connections--;
	free(relay->owner);
}

void relay_abort(struct relay *relay)
{
	end_relay(relay, socket_reset);
}

void relay_leave(struct relay *relay)
{
	end_relay(relay, close_fd);
}

static bool is_delivering(int fd)
{
	struct tcp_info info;
	int unsent;

	return getsockopt(fd, SOL_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) }) == 0 &&
	       info.tcpi_state != TCP_CLOSE && ioctl(fd, SIOCOUTQ, &unsent) == 0 && unsent > 0;
}

static void on_tick(int fd UNUSED, short what UNUSED, void *context)
{
	struct relay *relay = context;

	if ((is_delivering(relay->inner) || is_delivering(relay->outer)) &&
	    relay->ticks++ < DELIVERY_TICKS)
		event_add_ms(relay->timer, TICK_MS);
	else
		relay_abort(relay);
}

/* A reset discards what is not yet sent, which may be the answer that explains it. */
static void abort_once_delivered(struct relay *relay)
{
	drop_events(relay);
	relay->timer = loop_event(relay->loop, -1, 0, on_tick, relay);
	event_add_ms(relay->timer, 0);
}

static struct flow *opposite(struct flow *flow)
{
	return flow == &flow->relay->out ? &flow->relay->in : &flow->relay->out;
}

static void await_bytes(struct flow *flow)
{
	if (opposite(flow)->ended)
		event_add_ms(flow->readable, HALF_CLOSED_SECONDS * 1000L);
	else
		event_add(flow->readable, NULL);
}

static void finish_flow(struct flow *flow)
{
	struct relay *relay = flow->relay;
	struct flow *other = opposite(flow);

	end_flow(relay, flow);
	if (other->ended && relay->broken)
		abort_once_delivered(relay);
	else if (other->ended)
		end_relay(relay, close_fd);
	else if (other->readable && event_pending(other->readable, EV_READ, NULL))
		await_bytes(other);
}

static void pass_on(struct flow *flow)
{
	int r = splice_buffer_flush(&flow->buffer, flow->from, flow->to);

	if (r == -EAGAIN) {
		event_del(flow->readable);
		event_add(flow->writable, NULL);
	} else if (r < 0) {
		/* What that socket has already received is still carried the other way. */
		flow->relay->broken = true;
		flow->relay->cut = r != -EPIPE;
		finish_flow(flow);
	}
}

static void on_readable(int fd, short what, void *context)
{
	struct flow *flow = context;
	int len = what & EV_READ ? splice_buffer_fill(&flow->buffer, fd) : -ETIMEDOUT;

	if (len > 0) {
		pass_on(flow);
	} else if (len == 0 && !flow->relay->cut) {
		shutdown(flow->to, SHUT_WR);
		finish_flow(flow);
	} else if (len != -EAGAIN) {
		abort_once_delivered(flow->relay);
	}
}

static void on_writable(int fd UNUSED, short what UNUSED, void *context)
{
	struct flow *flow = context;

	await_bytes(flow);
	on_readable(flow->from, EV_READ, flow);
}

static void carry(struct relay *relay, struct flow *flow, int from, int to)
{
	*flow = (struct flow){
		.relay = relay,
		.from = from,
		.to = to,
		.readable = loop_event(relay->loop, from, EV_READ | EV_PERSIST, on_readable, flow),
		.writable = loop_event(relay->loop, to, EV_WRITE, on_writable, flow),
	};
	/* The sender has already gathered its bytes as it saw fit. */
	socket_set(to, SOL_TCP, TCP_NODELAY, 1);
	await_bytes(flow);
}

void relay_carry_out(struct relay *relay)
{
	/* The agent's own probes would end here, and never notice a peer that is gone. */
	socket_set(relay->outer, SOL_SOCKET, SO_KEEPALIVE, 1);
	socket_set(relay->outer, SOL_TCP, TCP_KEEPIDLE, 60);
	carry(relay, &relay->out, relay->inner, relay->outer);
}

void relay_carry_in(struct relay *relay)
{
	carry(relay, &relay->in, relay->outer, relay->inner);
}

static void await_more(struct relay *relay)
{
	event_add(relay->awaited,
		  relay->timeout_seconds ? &(struct timeval){ relay->timeout_seconds, 0 } : NULL);
}

/* A socket that wakes us with no more bytes than before has reached its end. */
static void on_awaited(int fd, short what UNUSED, void *context)
{
	struct relay *relay = context;
	struct span bytes = splice_buffer_peek(fd);
	bool final = bytes.len <= relay->seen || bytes.len == HEAD_MAX;

	if (relay->seen)
		socket_set(fd, SOL_SOCKET, SO_RCVLOWAT, 1);
	if (relay->reader(relay->owner, bytes, final))
		return;
	relay->seen = bytes.len;
	socket_set(fd, SOL_SOCKET, SO_RCVLOWAT, bytes.len + 1);
	await_more(relay);
}

void relay_await(struct relay *relay, int fd, int seconds, relay_reader *reader)
{
	event_drop(&relay->awaited);
	relay->awaited = loop_event(relay->loop, fd, EV_READ, on_awaited, relay);
	relay->reader = reader;
	relay->timeout_seconds = seconds;
	relay->seen = 0;
	await_more(relay);
}
