/*
 * The certificate authorities that the sandbox trusts for its keys' hosts. Their private keys exist
 * only in the keeper's memory, and each CA's certificate limits it to the hosts that it was made
 * for. So there is one CA, and one more for each guest that brings other hosts.
 */
#pragma once

#include "net/keeper/libraries.h"
#include "net/keeper/rewrite.h"

struct authority {
	struct rules hosts;
	gnutls_x509_privkey_t key;
	gnutls_x509_crt_t certificate;
};

/* They last as long as the keeper. */
struct authorities {
	LIST_OF(struct authority);
	struct buffer pem; /* all their certificates */
};

/* Adds a CA for those of the keys' TLS hosts that have none yet. */
int authorities_cover(struct authorities *authorities, const struct keyring *keys,
		      struct error *err);
/* Appends a new private key and its certificate for that server, both in PEM. */
int authorities_issue(const struct authorities *authorities, const struct origin *origin,
		      struct buffer *key, struct buffer *certificate);
