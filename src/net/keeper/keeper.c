/* The keeper's main thread: it takes keys from runs, and connections from the gateway. */
#include "net/gateway/confine.h"
#include "net/keeper/grant.h"
#include "net/keeper/site.h"
#include "net/link.h"
#include "session/net/socket.h"
#include "session/util/local.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <poll.h>

#define SITES_MAX 64
#define ROOTS_MAX (16 << 20)
/* Unless they are wanted sooner, the libraries are loaded while the agent is loading too. */
#define QUIET_MS 20

/* The runs' connections follow these. */
enum {
	POLL_LINK,
	POLL_LISTENER,
	POLL_FILES_WANTED,
	POLL_RUNS
};

struct service {
	struct keeper keeper;
	LIST(struct pollfd) fds;
	LIST(struct site *) sites;
	struct trust_files files; /* leased until they have the CA */
	bool has_tls, has_http;
};

/* Loads GnuTLS, and makes a CA for the hosts that have none yet. */
static int cover_keys(struct service *service, struct error *err)
{
	struct keeper *keeper = &service->keeper;
	int r = service->has_tls ? 0 : libraries_load_tls(err);

	if (r < 0)
		return r;
	service->has_tls = true;
	return authorities_cover(&keeper->authorities, &keeper->keys, err);
}

static int complete_files(struct service *service, struct error *err)
{
	int r;

	if (!service->files.leased)
		return 0;
	r = cover_keys(service, err);
	if (r < 0)
		return r;
	r = trust_files_append(&service->files, &service->keeper.authorities.pem);
	if (r < 0)
		return fail(err, -r, "cannot write the sandbox's certificates");
	trust_files_release(&service->files);
	close_fd(&service->fds.at[POLL_FILES_WANTED].fd);
	return 0;
}

/* The system's bundle takes 30 ms a connection to parse. Its directory is read only on demand. */
static int load_http(struct service *service, struct error *err)
{
	const curl_version_info_data *built;
	int r;

	if (service->has_http)
		return 0;
	r = complete_files(service, err);
	if (r < 0)
		return r;
	r = libraries_load_http(err);
	if (r < 0)
		return r;
	built = libcurl.curl_version_info(CURLVERSION_NOW);
	if (!built->capath && built->cainfo)
		read_file(AT_FDCWD, built->cainfo, ROOTS_MAX, &service->keeper.roots);
	service->has_http = true;
	return 0;
}

static bool is_same_key(const struct kept_key *a, const struct kept_key *b)
{
	AUTO(buffer) first = { 0 };
	AUTO(buffer) second = { 0 };

	grant_write_key(a, &first);
	grant_write_key(b, &second);
	return streq(first.data, second.data);
}

static const struct kept_key *find_key(const struct keyring *keys, const char *placeholder)
{
	list_each (key, keys)
		if (streq(key->placeholder, placeholder))
			return key;
	return NULL;
}

/* Returns the keyring's copy, or NULL if there is no room. A guest never replaces another's key. */
static const struct kept_key *add_key(struct keyring *keys, struct kept_key *key)
{
	AUTO_FREE char *wanted = xstrdup(key->placeholder);
	const struct kept_key *known;

	for (int number = 2; (known = find_key(keys, key->placeholder)); number++) {
		if (is_same_key(known, key))
			return known;
		free(key->placeholder);
		key->placeholder = format("%s-%d", wanted, number);
	}
	if (keys->len == KEYS_MAX)
		return NULL;
	keys->at[keys->len] = take(key);
	return &keys->at[keys->len++];
}

static int grant(struct service *service, struct record *request, struct buffer *answer,
		 struct error *err)
{
	struct keeper *keeper = &service->keeper;
	AUTO(kept_keys) keys = { 0 };
	int r;

	while (record_next(request))
		grant_read_key(list_push(&keys), request);
	if (request->damaged)
		return refuse(err, EBADMSG, "the session was started by another version");
	list_each (key, &keys) {
		const struct kept_key *added = add_key(&keeper->keys, key);

		if (!added)
			return refuse(err, E2BIG, "a session can have only %d keys", KEYS_MAX);
		record_row(answer, "placeholder");
		record_text(answer, added->placeholder);
	}
	r = service->files.leased ? 0 : cover_keys(service, err);
	if (r < 0)
		return r;
	record_row(answer, "certificates");
	record_text(answer, buffer_text(&keeper->authorities.pem));
	return 0;
}

static void send_error(int run, const struct error *err)
{
	AUTO(buffer) answer = { 0 };

	record_row(&answer, "error");
	record_text(&answer, err->message);
	grant_send(run, &answer);
}

/* Closes the connection once the run has left. */
static void answer_run(struct service *service, int *run)
{
	AUTO(record) request = { 0 };
	AUTO(buffer) answer = { 0 };
	AUTO(error) err = { 0 };

	if (grant_receive(*run, &request, 0) < 0)
		close_fd(run);
	else if (grant(service, &request, &answer, &err) < 0)
		send_error(*run, &err);
	else
		grant_send(*run, &answer);
}

static void accept_run(struct service *service)
{
	struct pollfd run = { socket_accept(service->fds.at[POLL_LISTENER].fd), POLLIN, 0 };

	for (size_t i = POLL_RUNS; i < service->fds.len; i++) {
		if (service->fds.at[i].fd < 0) {
			service->fds.at[i] = run;
			return;
		}
	}
	*list_push(&service->fds) = run;
}

static struct site *find_site(struct service *service, const struct hostname *host, uint16_t port)
{
	struct site *added;

	list_each (site, &service->sites)
		if (streq((*site)->origin.host.text, host->text) && (*site)->origin.port == port)
			return *site;
	added = service->sites.len < SITES_MAX ? site_start(&service->keeper, host, port) : NULL;
	if (added)
		*list_push(&service->sites) = added;
	return added;
}

/* Returns -EPIPE once the gateway has ended. */
static int take_connection(struct service *service, struct error *err)
{
	struct link_message message;
	int r = local_receive(service->keeper.link, &message, sizeof(message), 1);
	struct site *site;

	if (r == -EMFILE)
		return 0;
	if (r < 0)
		return refuse(err, EPIPE, "the gateway has ended");
	r = load_http(service, err);
	if (r < 0)
		return r;
	message.host.text[sizeof(message.host.text) - 1] = '\0';
	site = find_site(service, &message.host, message.port);
	if (site)
		site_serve(site, message.fd);
	else
		socket_reset(&message.fd);
	return 0;
}

static int serve(struct service *service, struct error *err)
{
	int r;

	if (service->files.leased) {
		r = trust_files_watch(&service->files);
		if (r < 0)
			return fail(err, -r, "cannot watch the sandbox's certificates");
		service->fds.at[POLL_FILES_WANTED].fd = r;
	}
	r = confine_keeper();
	if (r < 0)
		return fail(err, -r, "cannot confine the keeper");
	r = service->files.leased ? 0 : cover_keys(service, err);
	if (r < 0)
		return r;
	for (;;) {
		r = poll(service->fds.at, service->fds.len, service->has_http ? -1 : QUIET_MS);
		if (r < 0 && errno != EINTR)
			return fail(err, errno, "cannot wait for connections");
		if (r == 0 && load_http(service, err) < 0)
			return error_result(err);
		for (size_t i = POLL_RUNS; i < service->fds.len; i++)
			if (service->fds.at[i].revents)
				answer_run(service, &service->fds.at[i].fd);
		if (service->fds.at[POLL_FILES_WANTED].revents && complete_files(service, err) < 0)
			return error_result(err);
		if (service->fds.at[POLL_LISTENER].revents)
			accept_run(service);
		if (service->fds.at[POLL_LINK].revents && take_connection(service, err) < 0)
			return error_result(err);
	}
}

void keeper_main(int listener, int link, const struct buffer *roots,
		 const struct trust_files *files)
{
	static struct service service = { .files = TRUST_FILES_INIT };
	struct error err = { 0 };

	if (files->leased)
		service.files = *files;
	close_other_fds((int[]){ listener, link, service.files.fds[0], service.files.fds[1] }, 4);
	service.keeper.link = link;
	buffer_add_text(&service.keeper.roots, buffer_text(roots));
	*list_push(&service.fds) = (struct pollfd){ link, POLLIN, 0 };
	*list_push(&service.fds) = (struct pollfd){ listener, POLLIN, 0 };
	*list_push(&service.fds) = (struct pollfd){ -1, POLLIN, 0 };
	accept_run(&service);
	serve(&service, &err);
	/* A later run of the session must not find this keeper while it exits. */
	close(listener);
	for (size_t i = POLL_RUNS; i < service.fds.len; i++)
		send_error(service.fds.at[i].fd, &err);
	_exit(err.code == EPIPE ? 0 : EXIT_FAILED);
}
