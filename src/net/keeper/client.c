/* A run's side of the keeper. */
#include "net/keeper/grant.h"
#include "net/link.h"
#include "session/net/control.h"
#include "session/net/gateway.h"
#include "session/util/local.h"
#include "session/util/text.h"

#include <sys/file.h>

/* The gateway may still be waiting for the sandbox, so this awaits no answer. */
static int open_link(int dir)
{
	AUTO_FD int link = local_connect(dir, NET_CONTROL);

	if (link < 0)
		return link;
	if (send(link, LINK_REQUEST, strlen(LINK_REQUEST), MSG_NOSIGNAL) < 0)
		return or_errno(-1);
	return take_fd(&link);
}

static int start(int dir, const struct buffer *roots, const struct trust_files *files)
{
	AUTO_FD int link = open_link(dir), listener = -1, connection = -1;
	pid_t pid;

	if (link < 0)
		return link;
	listener = local_listen(dir, NET_KEEPER);
	if (listener < 0)
		return listener;
	connection = local_connect(dir, NET_KEEPER);
	if (connection < 0)
		return connection;
	pid = fork();
	if (pid < 0)
		return or_errno(-1);
	if (pid == 0)
		keeper_main(listener, link, roots, files);
	return take_fd(&connection);
}

int keeper_open(int dir, const struct buffer *roots, const struct trust_files *files,
		struct error *err)
{
	/* Two guests must not both start one. */
	AUTO_FD int lock = or_errno(openat(dir, NET_LOG, O_RDONLY | O_CLOEXEC));
	int r = lock < 0 ? lock : lock_fd(lock, LOCK_EX);

	if (r < 0)
		return fail(err, -r, "cannot find the session's gateway");
	r = local_connect(dir, NET_KEEPER);
	if (r == -ENOENT || r == -ECONNREFUSED)
		r = start(dir, roots, files);
	return r < 0 ? fail(err, -r, "cannot start the process that keeps the keys") : r;
}

static int read_answer(struct record *answer, struct kept_keys *keys, struct buffer *certificates,
		       struct error *err)
{
	const char *row = record_next(answer);

	if (row && streq(row, "error"))
		return refuse(err, EIO, "cannot keep the keys outside: %s",
			      record_get_text(answer));
	list_each (key, keys) {
		if (!key->value)
			continue;
		free(key->placeholder);
		key->placeholder = xstrdup(record_get_text(answer));
		record_next(answer);
	}
	buffer_add_text(certificates, record_get_text(answer));
	return answer->damaged ? fail(err, EBADMSG, "cannot keep the keys outside") : 0;
}

int keeper_grant(int keeper, int dir, struct kept_keys *keys, struct buffer *certificates,
		 struct error *err)
{
	AUTO(buffer) request = { 0 };
	AUTO(record) answer = { 0 };
	AUTO(rules) servers = { 0 };
	int r;

	list_each (key, keys) {
		if (!key->value)
			continue;
		grant_write_key(key, &request);
		list_each (rule, &key->scope)
			if (!rule->deny)
				*list_push(&servers) = rule->host;
	}
	/* A keeper that has failed has left the reason as its answer. */
	r = grant_send(keeper, &request);
	if (r < 0 && r != -EPIPE && r != -ECONNRESET)
		return fail(err, -r, "cannot keep the keys outside");
	r = net_control_keep(dir, &servers, err);
	if (r < 0)
		return r;
	r = grant_receive(keeper, &answer, 0);
	if (r == -EPIPE)
		return refuse(err, EPIPE, "cannot keep the keys outside: the keeper was killed");
	if (r < 0)
		return fail(err, -r, "cannot keep the keys outside");
	return read_answer(&answer, keys, certificates, err);
}

int keeper_check(int keeper, struct error *err)
{
	AUTO(record) last = { 0 };
	int r = grant_receive(keeper, &last, MSG_DONTWAIT);

	if (r == -EAGAIN)
		return 0;
	refuse(err, EPIPE, "%s",
	       r == 0 && record_next(&last) ? record_get_text(&last) : "it was killed");
	return wrap(err, "the keeper ended early, and no key was sent from then on");
}
