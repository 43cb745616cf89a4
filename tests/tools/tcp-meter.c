/*
 * usage: tcp-meter serve | connect | look-up | download | upload HOST PORT
 *
 * Both ends of the gateway's benchmark. "connect" prints the median microseconds from connecting
 * to the first answer, "look-up" the same with the name's lookup, and the others print MB/s.
 */
#include "session/util/io.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>

#define CONNECTIONS 2001
#define STREAM_SIZE (INT64_C(2) << 30)

static char block[256 << 10];

static struct addrinfo *look_up(char **argv)
{
	struct addrinfo *found;
	int code = getaddrinfo(argv[2], argv[3], &(struct addrinfo){ .ai_socktype = SOCK_STREAM },
			       &found);

	if (code)
		errx(1, "%s: %s", argv[2], gai_strerror(code));
	return found;
}

static void pour(int fd)
{
	for (int64_t left = STREAM_SIZE; left > 0; left -= sizeof(block))
		if (write_all(fd, block, sizeof(block)) < 0)
			err(1, "write");
}

static void drain(int fd, int64_t left)
{
	for (ssize_t got; left > 0; left -= got) {
		got = read(fd, block, sizeof(block));
		if (got <= 0)
			errx(1, "the stream was cut short");
	}
}

/* A client sends the first letter of its mode, and the server's last word is one byte. */
static _Noreturn void serve(const struct addrinfo *at)
{
	int listener = socket(at->ai_family, SOCK_STREAM, 0);

	if (bind(listener, at->ai_addr, at->ai_addrlen) < 0 || listen(listener, SOMAXCONN) < 0)
		err(1, "listen");
	for (char mode;;) {
		AUTO_FD int fd = accept(listener, NULL, NULL);

		if (read(fd, &mode, 1) != 1)
			continue;
		if (mode == 'd')
			pour(fd);
		if (mode == 'u')
			drain(fd, STREAM_SIZE);
		write_all(fd, &mode, 1);
	}
}

/* Returns the nanoseconds that it took. */
static int64_t visit(const struct addrinfo *at, char **argv)
{
	int64_t start = clock_now(CLOCK_MONOTONIC);
	AUTO_FD int fd = socket(at->ai_family, SOCK_STREAM, 0);
	char mode = *argv[1];

	if (mode == 'l')
		freeaddrinfo(look_up(argv));
	if (connect(fd, at->ai_addr, at->ai_addrlen) < 0 || write_all(fd, &mode, 1) < 0)
		err(1, "connect");
	if (mode == 'u')
		pour(fd);
	drain(fd, mode == 'd' ? STREAM_SIZE + 1 : 1);
	return clock_now(CLOCK_MONOTONIC) - start;
}

static int compare_times(const void *a, const void *b)
{
	int64_t difference = *(const int64_t *)a - *(const int64_t *)b;

	return (difference > 0) - (difference < 0);
}

int main(int argc, char **argv)
{
	static int64_t times[CONNECTIONS];
	struct addrinfo *at;

	if (argc != 4)
		errx(2, "usage: tcp-meter MODE HOST PORT");
	at = look_up(argv);
	if (streq(argv[1], "serve"))
		serve(at);
	if (has_suffix(argv[1], "load")) {
		printf("%lld\n", (long long)(STREAM_SIZE * 1000 / visit(at, argv)));
	} else {
		for (size_t i = 0; i < CONNECTIONS; i++)
			times[i] = visit(at, argv);
		qsort(times, CONNECTIONS, sizeof(*times), compare_times);
		printf("%lld\n", (long long)times[CONNECTIONS / 2] / 1000);
	}
	freeaddrinfo(at);
	return 0;
}
