/* One request of the agent's and its answer, as libmicrohttpd's callbacks. */
#pragma once

#include "net/keeper/libraries.h"

/* Returns the exchange, which the other two get as `*state`. */
void *exchange_begin(void *site, const char *target, struct MHD_Connection *connection);
/* Is called with the head, with each piece of the body, and once more for the answer. */
enum MHD_Result exchange_continue(void *site, struct MHD_Connection *connection, const char *path,
				  const char *method, const char *version, const char *piece,
				  size_t *len, void **state);
void exchange_end(void *site, struct MHD_Connection *connection, void **state,
		  enum MHD_RequestTerminationCode reason);
