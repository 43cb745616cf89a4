/* A websocket to the real server. Only its opening request has a key; the rest is relayed. */
#pragma once

#include "net/keeper/answer.h"
#include "net/keeper/site.h"

struct websocket;

/* Sends the request, and reads the answer's head into `answer`. The caller ends `*opened`. */
CURLcode websocket_open(struct websocket **opened, const struct site *site,
			const struct request *request, const struct forward *forward,
			struct answer *answer);
/*
 * For MHD_create_response_for_upgrade(), with the address of the caller's pointer. Takes the
 * websocket over, and relays it on a thread of its own.
 */
void websocket_relay(void *pointer, struct MHD_Connection *connection, void *exchange,
		     const char *early, size_t early_len, int client,
		     struct MHD_UpgradeResponseHandle *handle);
/* Accepts NULL. */
void websocket_free(struct websocket *websocket);
