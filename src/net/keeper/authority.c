#include "net/keeper/authority.h"

#include "session/util/text.h"

#include <inttypes.h>
#include <time.h>

#define DAY ((time_t)24 * 60 * 60)
#define VALID_DAYS 365
#define PEM_MAX (64 << 10)

/* The functions that return an int here return GnuTLS's codes, which are negative too. */

static int add_identity(gnutls_x509_crt_t certificate, const char *role)
{
	uint8_t id[32];
	size_t len = sizeof(id);
	uint64_t serial;
	AUTO_FREE char *name = NULL;
	int r;

	r = gnutls.gnutls_rnd(GNUTLS_RND_NONCE, &serial, sizeof(serial));
	if (r < 0)
		return r;
	/* A serial number must be positive, and have no leading zero. */
	*(uint8_t *)&serial = 1;
	r = gnutls.gnutls_x509_crt_set_serial(certificate, &serial, sizeof(serial));
	if (r < 0)
		return r;
	name = format("O=session,OU=%s %" PRIx64, role, serial);
	r = gnutls.gnutls_x509_crt_set_dn(certificate, name, NULL);
	if (r < 0)
		return r;
	r = gnutls.gnutls_x509_crt_get_key_id(certificate, 0, id, &len);
	if (r < 0)
		return r;
	return gnutls.gnutls_x509_crt_set_subject_key_id(certificate, id, len);
}

/* Makes a private key, and what all certificates have in common. */
static int begin_certificate(struct authority *made, bool is_ca)
{
	int r;

	if (gnutls.gnutls_x509_privkey_init(&made->key) < 0 ||
	    gnutls.gnutls_x509_crt_init(&made->certificate) < 0)
		out_of_memory();
	r = gnutls.gnutls_x509_privkey_generate(
		made->key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0);
	if (r < 0)
		return r;
	r = gnutls.gnutls_x509_crt_set_key(made->certificate, made->key);
	if (r < 0)
		return r;
	if (gnutls.gnutls_x509_crt_set_version(made->certificate, 3) < 0 ||
	    gnutls.gnutls_x509_crt_set_activation_time(made->certificate, time(NULL) - DAY) < 0 ||
	    gnutls.gnutls_x509_crt_set_expiration_time(made->certificate,
						       time(NULL) + VALID_DAYS * DAY) < 0 ||
	    gnutls.gnutls_x509_crt_set_basic_constraints(made->certificate, is_ca, is_ca ? 0 : -1) <
		    0 ||
	    gnutls.gnutls_x509_crt_set_key_usage(made->certificate,
						 is_ca ? GNUTLS_KEY_KEY_CERT_SIGN
						       : GNUTLS_KEY_DIGITAL_SIGNATURE) < 0)
		return GNUTLS_E_CERTIFICATE_ERROR;
	return add_identity(made->certificate, is_ca ? "CA" : "server");
}

static int sign(gnutls_x509_crt_t certificate, const struct authority *issuer, struct buffer *pem)
{
	size_t len = PEM_MAX;
	int r;

	r = gnutls.gnutls_x509_crt_sign2(certificate, issuer->certificate, issuer->key,
					 GNUTLS_DIG_SHA256, 0);
	if (r < 0)
		return r;
	r = gnutls.gnutls_x509_crt_export(certificate, GNUTLS_X509_FMT_PEM,
					  buffer_reserve(pem, len), &len);
	if (r < 0)
		return r;
	buffer_resize(pem, pem->len + len);
	return 0;
}

static int permit(gnutls_x509_name_constraints_t constraints, const struct rule *host)
{
	uint8_t range[2 * sizeof(struct address)];
	const void *bytes;
	size_t len;

	if (host->kind != RULE_RANGE)
		return gnutls.gnutls_x509_name_constraints_add_permitted(
			constraints, GNUTLS_SAN_DNSNAME,
			&(gnutls_datum_t){ (uint8_t *)host->name.text, strlen(host->name.text) });
	len = address_bytes(&host->range.first, &bytes);
	memcpy(range, bytes, len);
	memset(range + len, 0xff, len);
	return gnutls.gnutls_x509_name_constraints_add_permitted(
		constraints, GNUTLS_SAN_IPADDRESS, &(gnutls_datum_t){ range, 2 * len });
}

/* A kind of name that the constraints do not mention would be free, so both kinds are mentioned. */
static int fill_constraints(gnutls_x509_name_constraints_t constraints, const struct rules *hosts)
{
	uint8_t everything[2 * sizeof(struct address)] = { 0 };
	bool has_name = false, has_address = false;
	int r;

	list_each (host, hosts) {
		*(host->kind == RULE_RANGE ? &has_address : &has_name) = true;
		r = permit(constraints, host);
		if (r < 0)
			return r;
	}
	if (!has_name)
		return permit(constraints, &(struct rule){ .name.text = "invalid" });
	if (has_address)
		return 0;
	r = gnutls.gnutls_x509_name_constraints_add_excluded(
		constraints, GNUTLS_SAN_IPADDRESS,
		&(gnutls_datum_t){ everything, 2 * sizeof(struct in_addr) });
	if (r < 0)
		return r;
	return gnutls.gnutls_x509_name_constraints_add_excluded(
		constraints, GNUTLS_SAN_IPADDRESS,
		&(gnutls_datum_t){ everything, sizeof(everything) });
}

static int make_authority(struct authority *authority, struct buffer *pem)
{
	gnutls_x509_name_constraints_t constraints;
	int r = begin_certificate(authority, true);

	if (r < 0)
		return r;
	if (gnutls.gnutls_x509_name_constraints_init(&constraints) < 0)
		out_of_memory();
	r = fill_constraints(constraints, &authority->hosts);
	if (r == 0)
		r = gnutls.gnutls_x509_crt_set_name_constraints(authority->certificate, constraints,
								true);
	gnutls.gnutls_x509_name_constraints_deinit(constraints);
	if (r < 0)
		return r;
	return sign(authority->certificate, authority, pem);
}

static bool has_host(const struct rules *hosts, const struct rule *wanted)
{
	list_each (host, hosts)
		if (rule_equal(host, wanted))
			return true;
	return false;
}

int authorities_cover(struct authorities *authorities, const struct keyring *keys,
		      struct error *err)
{
	struct authority added = { 0 };
	int r;

	list_each (key, keys) {
		list_each (rule, &key->scope) {
			bool known = has_host(&added.hosts, &rule->host);

			list_each (authority, authorities)
				known = known || has_host(&authority->hosts, &rule->host);
			if (!known && !rule->deny && !rule->plain)
				*list_push(&added.hosts) = rule->host;
		}
	}
	if (!added.hosts.len)
		return 0;
	r = make_authority(&added, &authorities->pem);
	if (r < 0) {
		rules_release(&added.hosts);
		return refuse(err, EIO, "cannot make a CA: %s", gnutls.gnutls_strerror(r));
	}
	*list_push(authorities) = added;
	return 0;
}

static int name_server(gnutls_x509_crt_t certificate, const char *host)
{
	struct address address;
	const void *bytes = host;
	bool numeric = address_parse(host, &address);
	size_t len = numeric ? address_bytes(&address, &bytes) : strlen(host);

	return gnutls.gnutls_x509_crt_set_subject_alt_name(
		certificate, numeric ? GNUTLS_SAN_IPADDRESS : GNUTLS_SAN_DNSNAME, bytes, len,
		GNUTLS_FSAN_SET);
}

static int make_server(struct authority *server, const struct authority *issuer, const char *host,
		       struct buffer *key, struct buffer *certificate)
{
	uint8_t id[32];
	size_t id_len = sizeof(id), len = PEM_MAX;
	int r = begin_certificate(server, false);

	if (r < 0)
		return r;
	if (name_server(server->certificate, host) < 0 ||
	    gnutls.gnutls_x509_crt_set_key_purpose_oid(server->certificate,
						       GNUTLS_KP_TLS_WWW_SERVER, false) < 0 ||
	    gnutls.gnutls_x509_crt_get_key_id(issuer->certificate, 0, id, &id_len) < 0 ||
	    gnutls.gnutls_x509_crt_set_authority_key_id(server->certificate, id, id_len) < 0 ||
	    gnutls.gnutls_x509_privkey_export(server->key, GNUTLS_X509_FMT_PEM,
					      buffer_reserve(key, len), &len) < 0)
		return GNUTLS_E_CERTIFICATE_ERROR;
	buffer_resize(key, key->len + len);
	return sign(server->certificate, issuer, certificate);
}

static const struct authority *find_issuer(const struct authorities *authorities,
					   const struct origin *origin)
{
	list_each (authority, authorities)
		list_each (host, &authority->hosts)
			if (rule_has_server(host, origin->host.text, origin->port))
				return authority;
	return NULL;
}

int authorities_issue(const struct authorities *authorities, const struct origin *origin,
		      struct buffer *key, struct buffer *certificate)
{
	const struct authority *issuer = find_issuer(authorities, origin);
	struct authority server = { 0 };
	int r;

	if (!issuer)
		return -ENOKEY;
	r = make_server(&server, issuer, origin->host.text, key, certificate);
	gnutls.gnutls_x509_crt_deinit(server.certificate);
	gnutls.gnutls_x509_privkey_deinit(server.key);
	return r < 0 ? -EIO : 0;
}
