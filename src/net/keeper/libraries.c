#include "net/keeper/libraries.h"

#include "sonames.h"

struct gnutls gnutls;
struct microhttpd microhttpd;
struct libcurl libcurl;

#define IN_GNUTLS(name) { #name, (void **)&gnutls.name },
#define IN_MICROHTTPD(name) { #name, (void **)&microhttpd.name },
#define IN_CURL(name) { #name, (void **)&libcurl.name },

int libraries_load_tls(struct error *err)
{
	static const struct symbol symbols[] = { GNUTLS_FUNCTIONS(IN_GNUTLS) };

	return library_load(SONAME_gnutls, symbols, ARRAY_SIZE(symbols), err);
}

int libraries_load_http(struct error *err)
{
	static const struct symbol server[] = { MICROHTTPD_FUNCTIONS(IN_MICROHTTPD) };
	static const struct symbol client[] = { CURL_FUNCTIONS(IN_CURL) };
	int r;

	r = library_load(SONAME_libmicrohttpd, server, ARRAY_SIZE(server), err);
	if (r < 0)
		return r;
	r = library_load(SONAME_libcurl, client, ARRAY_SIZE(client), err);
	if (r < 0)
		return r;
	if (libcurl.curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		return refuse(err, EIO, "cannot start libcurl");
	return 0;
}
