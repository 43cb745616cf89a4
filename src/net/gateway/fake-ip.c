#include "net/gateway/fake-ip.h"

#include "net/gateway/workers.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <netdb.h>
#include <search.h>

/* Fake IPs are handed out in turn from 198.18.0.0/15, which the internet does not route. */
#define FIRST_FAKE_IP 0xc6120000U
#define FAKE_IPS (1U << 17)
/* Only the newest names are kept. There are more slots than lookups that can be pending. */
#define NAMES_MAX (1U << 14)
_Static_assert(NAMES_MAX > CONNECTIONS_MAX + QUERIES_MAX, "an idle name can always be found");

/* getaddrinfo() tells no time to live. Behind a proxy, failure is usual and may be slow. */
#define ANSWER_SECONDS 10
#define FAILURE_SECONDS 1
#define PROXIED_FAILURE_SECONDS 60

struct name {
	struct hostname name; /* first, so that one can stand for the other in the tree */
	struct gateway_loop *loop;
	struct address fake_ip;
	int code;
	struct addresses addresses;
	int64_t expires;
	struct worker_task task;
	struct lookup *waiting; /* not NULL while the task runs */
};

struct names {
	void *tree;
	struct name *slots[NAMES_MAX];
	uint32_t serial;
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static struct name **next_idle_slot(struct names *names)
{
	struct name **slot;

	do {
		names->serial = (names->serial + 1) % FAKE_IPS;
		slot = &names->slots[names->serial % NAMES_MAX];
	} while (*slot && (*slot)->waiting);
	return slot;
}

static struct name *intern(struct gateway_loop *loop, const struct hostname *text)
{
	struct name **slot, *name;
	struct names *names;

	if (!loop->names)
		loop->names = xcalloc(1, sizeof(*loop->names));
	names = loop->names;
	slot = tfind(text, &names->tree, compare_names);
	if (slot)
		return *slot;
	slot = next_idle_slot(names);
	if (*slot)
		tdelete(*slot, &names->tree, compare_names);
	else
		*slot = xcalloc(1, sizeof(*name));
	name = *slot;
	*name = (struct name){ .name = *text, .loop = loop };
	name->fake_ip =
		address_from_bytes(AF_INET, &(uint32_t){ htonl(FIRST_FAKE_IP + names->serial) });
	if (!tsearch(name, &names->tree, compare_names))
		out_of_memory();
	return name;
}

struct address names_fake_ip(struct gateway_loop *loop, const struct hostname *name)
{
	return intern(loop, name)->fake_ip;
}

const struct hostname *names_find(struct gateway_loop *loop, struct address fake_ip)
{
	size_t low_bits = fake_ip.bytes[14] << 8 | fake_ip.bytes[15];
	const struct name *name = loop->names ? loop->names->slots[low_bits % NAMES_MAX] : NULL;

	return name && address_equal(name->fake_ip, fake_ip) ? &name->name : NULL;
}

/* The families take turns, so that a broken one costs a single attempt. */
static void interleave(const struct addrinfo *found, struct addresses *addresses)
{
	const struct addrinfo *next[FAMILIES] = { found, found };

	for (size_t turn = 0; (next[0] || next[1]) && addresses->len < ADDRESSES_MAX; turn ^= 1) {
		const struct addrinfo *info = next[turn];

		while (info && (info->ai_family != found->ai_family) != turn)
			info = info->ai_next;
		if (info)
			addresses->at[addresses->len++] = address_from_socket(info->ai_addr, NULL);
		next[turn] = info ? info->ai_next : NULL;
	}
}

static void resolve(void *context)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *found;
	struct name *name = context;

	name->addresses.len = 0;
	name->code = getaddrinfo(name->name.text, NULL, &hints, &found);
	if (name->code)
		return;
	interleave(found, &name->addresses);
	freeaddrinfo(found);
}

static int seconds_to_keep(const struct name *name)
{
	if (!name->code)
		return ANSWER_SECONDS;
	return proxy_for(&name->loop->plan->proxies, name->name.text, 0) ? PROXIED_FAILURE_SECONDS
									 : FAILURE_SECONDS;
}

static void on_resolved(void *context)
{
	struct name *name = context;
	/* A waiter may ask for another name, which may take this one's slot. */
	struct addresses addresses = name->addresses;
	int code = name->code;

	name->expires = clock_now(CLOCK_BOOTTIME) + seconds_to_keep(name) * NANOSECONDS;
	for (struct lookup *lookup = take(&name->waiting), *next; lookup; lookup = next) {
		next = lookup->next;
		lookup->done(lookup->context, code, &addresses);
	}
}

static void await_answer(struct name *name, struct lookup *lookup)
{
	lookup->next = name->waiting;
	name->waiting = lookup;
	if (lookup->next)
		return;
	name->task = (struct worker_task){ .work = resolve, .done = on_resolved, .context = name };
	workers_add(name->loop, &name->task);
}

void names_look_up(struct gateway_loop *loop, const struct hostname *name, struct lookup *lookup)
{
	struct addresses addresses = { .len = 1 };
	int code = 0;

	if (!address_parse(name->text, &addresses.at[0])) {
		struct name *known = intern(loop, name);

		if (known->waiting || known->expires <= clock_now(CLOCK_BOOTTIME)) {
			await_answer(known, lookup);
			return;
		}
		addresses = known->addresses;
		code = known->code;
	}
	lookup->done(lookup->context, code, &addresses);
}
