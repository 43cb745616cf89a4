#include "net/keeper/rewrite.h"

#include "session/config/secret.h"
#include "session/net/proxy.h"
#include "session/util/text.h"

#include <ctype.h>
#include <nettle/base64.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define TOKEN_CHARACTERS ALPHANUMERIC "!#$%&'*+-.^_`|~"

static const char credential_fields[] =
	"authorization *-authorization *api-key *apikey *subscription-key *-token *-auth";
static const char hop_fields[] = "connection keep-alive proxy-* te trailer transfer-encoding "
				 "upgrade expect content-length http2-settings alt-svc";
/* With these, a server may act on another method, path or host than the rules saw. To CGI and its
 * heirs, "_" is "-". */
static const char overriding_fields[] =
	"*method?override x?http?method x?original?ur[il] x?rewrite?url x?forwarded?host x?host forwarded";
/* TRACE would send the key back. */
static const char refused_methods[] = "TRACE TRACK CONNECT WEBSOCKET GRAPHQL";

bool is_hop_field(const char *name)
{
	return matches_any(name, hop_fields);
}

static enum rewrite_result turn_down(struct forward *forward, enum rewrite_result result, char *why)
{
	forward->refusal = why;
	return result;
}

static bool is_token(const char *text)
{
	return *text && !text[strspn(text, TOKEN_CHARACTERS)];
}

static bool has_control(const char *text)
{
	for (; *text; text++)
		if (iscntrl((unsigned char)*text) && *text != '\t')
			return true;
	return false;
}

static size_t count_fields(const struct request *request, const char *name)
{
	size_t count = 0;

	list_each (field, &request->fields)
		count += strcasecmp(field->name, name) == 0;
	return count;
}

/* The value of the first field with that name, or "". */
static const char *field_value(const struct request *request, const char *name)
{
	list_each (field, &request->fields)
		if (strcasecmp(field->name, name) == 0)
			return field->value;
	return "";
}

static bool is_well_formed(const struct request *request)
{
	list_each (field, &request->fields)
		if (!is_token(field->name) || has_control(field->value))
			return false;
	return is_token(request->method) &&
	       !strpbrk(request->method, "abcdefghijklmnopqrstuvwxyz") &&
	       !matches_any(request->method, refused_methods) && !has_control(request->target) &&
	       !strpbrk(request->target, " \t") && count_fields(request, "host") == 1 &&
	       count_fields(request, "content-type") <= 1;
}

/* False if the fields allow two readings. */
static bool find_length(const struct request *request, int64_t *length)
{
	size_t chunked = count_fields(request, "transfer-encoding");
	size_t counted = count_fields(request, "content-length");
	const char *digits = field_value(request, "content-length");

	if (chunked + counted > 1)
		return false;
	if (chunked) {
		*length = BODY_CHUNKED;
		return strcasecmp(field_value(request, "transfer-encoding"), "chunked") == 0;
	}
	*length = counted ? strtoll(digits, NULL, 10) : BODY_NONE;
	return !counted ||
	       (*digits && !digits[strspn(digits, "0123456789")] && strlen(digits) < 19);
}

/* The URL of the server in the Host field, or NULL if that is not the connection's. */
static char *find_url(const struct origin *origin, const struct request *request)
{
	const char *host = field_value(request, "host");
	AUTO_FREE char *authority = NULL;
	struct rule named;

	if (strpbrk(host, "/*") || rule_parse(host, &named))
		return NULL;
	named.port = named.port ?: origin->plain ? HTTP_PORT : HTTPS_PORT;
	if (*request->target != '/' || !rule_has_server(&named, origin->host.text, origin->port))
		return NULL;
	authority = show_host_and_port(origin->host.text, origin->port);
	return format("%s://%s/", origin->plain ? "http" : "https", authority);
}

/* The "USER:PASSWORD" of Basic authentication, or NULL. */
static char *decode_basic(const char *value)
{
	struct base64_decode_ctx base64;
	size_t len = BASE64_DECODE_LENGTH(strlen(value));
	AUTO_FREE char *plain = NULL;

	if (strncasecmp(value, "basic ", strlen("basic ")) != 0)
		return NULL;
	value += strlen("basic ");
	plain = xcalloc(len + 1, 1);
	base64_decode_init(&base64);
	if (!base64_decode_update(&base64, &len, (uint8_t *)plain, strlen(value), value))
		return NULL;
	return take(&plain);
}

/* One placeholder may be the start of another. */
static const char *find_placeholder(const char *text, const char *placeholder)
{
	const char *found = strstr(text, placeholder);

	return found && !strspn(found + strlen(placeholder), ALPHANUMERIC "_-.") ? found : NULL;
}

static char *basic_value(const char *plain, struct forward *forward)
{
	char *encoded = encode_basic(plain);

	strings_adopt(&forward->secrets, encoded);
	return format("Basic %s", encoded);
}

/* The field's value with the key in its placeholder's place, or NULL if it has no such. */
static char *swap_in(const struct kept_key *key, const struct field *field, struct forward *forward)
{
	AUTO_FREE char *basic = NULL, *swapped = NULL;
	const char *text, *found;

	if (!matches_any(field->name, credential_fields) &&
	    strcasecmp(field->name, key->header ?: "") != 0)
		return NULL;
	basic = decode_basic(field->value);
	text = basic ?: field->value;
	found = find_placeholder(text, key->placeholder);
	if (!found)
		return NULL;
	swapped = format("%.*s%s%s", (int)(found - text), text, key->value,
			 found + strlen(key->placeholder));
	return basic ? basic_value(swapped, forward) : take(&swapped);
}

/* Git's servers want Basic authentication, and take a token as the password of any user. */
static char *authorization_for(const struct kept_key *key, const char *target,
			       struct forward *forward)
{
	AUTO_FREE char *login = NULL;

	if (strchr(key->value, ':'))
		return basic_value(key->value, forward);
	if (!matches_any(target, "*/info/refs?service=* */git-*-pack */info/lfs/*"))
		return format("Bearer %s", key->value);
	login = format("x-access-token:%s", key->value);
	return basic_value(login, forward);
}

struct rewriting {
	const struct keyring *keys;
	const struct request *request;
	struct scope_request asked;
	struct forward *forward;
	struct strings lines;
	bool has_key, has_credential;
};

static enum rewrite_result forbid(struct rewriting *state, const struct kept_key *key)
{
	return turn_down(state->forward, REWRITE_FORBIDDEN,
			 format("%s may not be used for this request", key->name));
}

static enum rewrite_result rewrite_field(struct rewriting *state, const struct field *field)
{
	const struct origin *origin = state->asked.origin;

	list_each (key, state->keys) {
		AUTO_FREE char *value = NULL;
		enum scope_verdict verdict;

		if (scope_find(&key->scope, origin->host.text, origin->port))
			value = swap_in(key, field, state->forward);
		if (!value)
			continue;
		verdict = scope_judge(&key->scope, &state->asked);
		if (verdict == SCOPE_NEEDS_BODY)
			return REWRITE_NEEDS_BODY;
		if (verdict != SCOPE_INSIDE)
			return forbid(state, key);
		state->has_key = true;
		strings_adopt(&state->lines, format("%s: %s", field->name, value));
		return REWRITE_DONE;
	}
	if (matches_any(field->name, credential_fields))
		state->has_credential = true;
	strings_adopt(&state->lines, format("%s: %s", field->name, field->value));
	return REWRITE_DONE;
}

/* Tools such as git and npm have no login in the sandbox, and so send no placeholder. */
static enum rewrite_result add_automatic_key(struct rewriting *state)
{
	const struct kept_key *denied = NULL;

	list_each (key, state->keys) {
		enum scope_verdict verdict =
			key->automatic ? scope_judge(&key->scope, &state->asked) : SCOPE_OUTSIDE;
		AUTO_FREE char *value = NULL;

		if (verdict == SCOPE_NEEDS_BODY)
			return REWRITE_NEEDS_BODY;
		if (verdict == SCOPE_DENIED)
			denied = key;
		if (verdict != SCOPE_INSIDE)
			continue;
		value = authorization_for(key, state->request->target, state->forward);
		strings_adopt(&state->lines, format("Authorization: %s", value));
		state->has_key = true;
		return REWRITE_DONE;
	}
	return denied ? forbid(state, denied) : REWRITE_DONE;
}

static enum rewrite_result rewrite_fields(struct rewriting *state)
{
	list_each (field, &state->request->fields) {
		enum rewrite_result result =
			is_hop_field(field->name) ? REWRITE_DONE : rewrite_field(state, field);

		if (result != REWRITE_DONE)
			return result;
	}
	return state->has_key || state->has_credential ? REWRITE_DONE : add_automatic_key(state);
}

/* An answer is searched for the key, so it must not be compressed. */
static void pass_lines(const struct rewriting *state)
{
	list_each (line, &state->lines) {
		AUTO_FREE char *name = xstrndup(*line, strcspn(*line, ":"));

		if (!state->has_key ||
		    !(matches_any(name, overriding_fields) ||
		      matches_any(name, "accept-encoding sec-websocket-extensions")))
			strings_add(&state->forward->lines, *line);
	}
	if (state->has_key)
		strings_add(&state->forward->lines, "Accept-Encoding: identity");
}

enum rewrite_result rewrite_request(const struct keyring *keys, const struct origin *origin,
				    const struct request *request, struct forward *forward)
{
	struct rewriting state = { .keys = keys, .request = request, .forward = forward };
	enum rewrite_result result;

	if (!is_well_formed(request) || !find_length(request, &forward->length))
		return turn_down(forward, REWRITE_MALFORMED, xstrdup("the request is malformed"));
	forward->url = find_url(origin, request);
	if (!forward->url)
		return turn_down(forward, REWRITE_MISDIRECTED,
				 format("this connection is only for %s", origin->host.text));
	forward->websocket = streq(request->method, "GET") && forward->length == BODY_NONE &&
			     strcasecmp(field_value(request, "upgrade"), "websocket") == 0;
	state.asked = (struct scope_request){
		.origin = origin,
		.method = forward->websocket ? "WEBSOCKET" : request->method,
		.target = request->target,
		.is_json = matches_any(field_value(request, "content-type"),
				       "application/json application/json;*") &&
			   !count_fields(request, "content-encoding"),
		.body = request->body,
	};
	result = rewrite_fields(&state);
	if (result == REWRITE_DONE)
		pass_lines(&state);
	strings_release(&state.lines);
	list_each (key, keys)
		if (strlen(key->value) >= SECRET_MIN &&
		    scope_find(&key->scope, origin->host.text, origin->port))
			strings_add(&forward->secrets, key->value);
	return result;
}

void forward_release(struct forward *forward)
{
	free(forward->url);
	strings_release(&forward->lines);
	strings_release(&forward->secrets);
	free(forward->refusal);
	*forward = (struct forward){ 0 };
}
