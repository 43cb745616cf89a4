/*
 * One request to the real server, through libcurl. It checks the server's certificate before it
 * sends anything, and follows no redirect. Each call blocks until it has what it is for, so a slow
 * reader on either side holds the writer back.
 */
#pragma once

#include "net/keeper/answer.h"
#include "net/keeper/site.h"

struct upstream {
	struct site *site;
	int client; /* the agent's socket: if it hangs up, the request is dropped */
	struct answer *answer;

	/* Zeroes to begin with. */
	CURLM *multi;
	CURL *easy;
	struct curl_slist *lines;
	struct span unsent;
	bool paused, sent_all, done;
	CURLcode result; /* once it is done */
};

/* A new handle that connects to the site, through the gateway. */
CURL *upstream_handle(const struct site *site, const char *url);

void upstream_begin(struct upstream *upstream, const struct request *request,
		    const struct forward *forward);
/* Sends a piece of the body, or drops it if the server wants no more. */
void upstream_send(struct upstream *upstream, const void *bytes, size_t len);
/* Ends the body. Returns with the answer's head, or done. */
void upstream_await_head(struct upstream *upstream);
/* Returns with some of the answer's body ready, or done. */
void upstream_await_body(struct upstream *upstream);
/* Keeps the connection for a later request, if it can. */
void upstream_release(struct upstream *upstream);
