/* The keeper's libraries for TLS and HTTP. No other process loads them. */
#pragma once

#include "session/util/library.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <gnutls/crypto.h>
#include <gnutls/x509-ext.h>
#include <microhttpd.h>

/* clang-format off */
#define GNUTLS_FUNCTIONS(each) \
	each(gnutls_rnd) \
	each(gnutls_strerror) \
	each(gnutls_x509_crt_deinit) \
	each(gnutls_x509_crt_export) \
	each(gnutls_x509_crt_get_key_id) \
	each(gnutls_x509_crt_init) \
	each(gnutls_x509_crt_set_activation_time) \
	each(gnutls_x509_crt_set_authority_key_id) \
	each(gnutls_x509_crt_set_basic_constraints) \
	each(gnutls_x509_crt_set_dn) \
	each(gnutls_x509_crt_set_expiration_time) \
	each(gnutls_x509_crt_set_key) \
	each(gnutls_x509_crt_set_key_purpose_oid) \
	each(gnutls_x509_crt_set_key_usage) \
	each(gnutls_x509_crt_set_name_constraints) \
	each(gnutls_x509_crt_set_serial) \
	each(gnutls_x509_crt_set_subject_alt_name) \
	each(gnutls_x509_crt_set_subject_key_id) \
	each(gnutls_x509_crt_set_version) \
	each(gnutls_x509_crt_sign2) \
	each(gnutls_x509_name_constraints_add_excluded) \
	each(gnutls_x509_name_constraints_add_permitted) \
	each(gnutls_x509_name_constraints_deinit) \
	each(gnutls_x509_name_constraints_init) \
	each(gnutls_x509_privkey_deinit) \
	each(gnutls_x509_privkey_export) \
	each(gnutls_x509_privkey_generate) \
	each(gnutls_x509_privkey_init)

#define MICROHTTPD_FUNCTIONS(each) \
	each(MHD_add_connection) \
	each(MHD_add_response_header) \
	each(MHD_create_response_for_upgrade) \
	each(MHD_create_response_from_buffer) \
	each(MHD_create_response_from_callback) \
	each(MHD_destroy_response) \
	each(MHD_get_connection_info) \
	each(MHD_get_connection_values) \
	each(MHD_queue_response) \
	each(MHD_start_daemon) \
	each(MHD_upgrade_action)

#define CURL_FUNCTIONS(each) \
	each(curl_easy_cleanup) \
	each(curl_easy_getinfo) \
	each(curl_easy_init) \
	each(curl_easy_pause) \
	each(curl_easy_perform) \
	each(curl_easy_recv) \
	each(curl_easy_send) \
	each(curl_easy_setopt) \
	each(curl_easy_strerror) \
	each(curl_global_init) \
	each(curl_multi_add_handle) \
	each(curl_multi_cleanup) \
	each(curl_multi_info_read) \
	each(curl_multi_init) \
	each(curl_multi_perform) \
	each(curl_multi_poll) \
	each(curl_multi_remove_handle) \
	each(curl_slist_append) \
	each(curl_slist_free_all) \
	each(curl_version_info)
/* clang-format on */

extern struct gnutls {
	GNUTLS_FUNCTIONS(FUNCTION_POINTER)
} gnutls;

extern struct microhttpd {
	MICROHTTPD_FUNCTIONS(FUNCTION_POINTER)
} microhttpd;

extern struct libcurl {
	CURL_FUNCTIONS(FUNCTION_POINTER)
} libcurl;

/* A run waits for its CA, and so for GnuTLS. The others are loaded for the first connection. */
int libraries_load_tls(struct error *err);
int libraries_load_http(struct error *err);
