/* The one call in which Nettle 3 and Nettle 4 differ for us. */
#pragma once

#include <nettle/nettle-meta.h>
#include <nettle/version.h>

/* Writes the whole digest: `method->digest_size` bytes. */
static inline void digest_finish(const struct nettle_hash *method, void *state, uint8_t *digest)
{
#if NETTLE_VERSION_MAJOR >= 4
	method->digest(state, digest);
#else
	method->digest(state, method->digest_size, digest);
#endif
}
