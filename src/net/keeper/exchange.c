#include "net/keeper/exchange.h"

#include "net/keeper/upstream.h"
#include "net/keeper/websocket.h"

#include <jansson.h>
#include <string.h>

/* Of a body that the rules must see before it is sent. */
#define JUDGED_BODY_MAX (1 << 20)
#define PIECE (32 << 10)

struct exchange {
	struct site *site;
	struct MHD_Connection *connection;
	char *target;
	struct request request;
	struct buffer body;
	enum rewrite_result result;
	struct forward forward;
	struct upstream upstream;
	struct websocket *websocket;
	struct answer answer;
};

void *exchange_begin(void *site, const char *target, struct MHD_Connection *connection)
{
	struct exchange *exchange = xcalloc(1, sizeof(*exchange));
	const union MHD_ConnectionInfo *info =
		microhttpd.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);

	*exchange = (struct exchange){
		.site = site,
		.connection = connection,
		.target = xstrdup(target ?: ""),
		.upstream = { .site = site,
			      .client = info->connect_fd,
			      .answer = &exchange->answer },
		.answer.secrets = &exchange->forward.secrets,
	};
	return exchange;
}

static enum MHD_Result add_field(void *context, enum MHD_ValueKind kind UNUSED, const char *name,
				 const char *value)
{
	struct request *request = context;

	*list_push(&request->fields) = (struct field){ name, value ?: "" };
	return MHD_YES;
}

static void judge(struct exchange *exchange)
{
	struct site *site = exchange->site;

	forward_release(&exchange->forward);
	exchange->result = rewrite_request(&site->keeper->keys, &site->origin, &exchange->request,
					   &exchange->forward);
	if (exchange->result == REWRITE_DONE && !exchange->forward.websocket)
		upstream_begin(&exchange->upstream, &exchange->request, &exchange->forward);
}

/* A refused request's body is dropped. So is one that is too long to judge, which is then refused.
 */
static void take_piece(struct exchange *exchange, const char *piece, size_t len)
{
	if (exchange->result == REWRITE_DONE)
		upstream_send(&exchange->upstream, piece, len);
	else if (exchange->result == REWRITE_NEEDS_BODY && exchange->body.len <= JUDGED_BODY_MAX)
		buffer_add(&exchange->body, piece, len);
}

static void judge_with_body(struct exchange *exchange)
{
	if (exchange->body.len > JUDGED_BODY_MAX)
		buffer_resize(&exchange->body, 0);
	exchange->request.body = &exchange->body;
	judge(exchange);
	take_piece(exchange, exchange->body.data, exchange->body.len);
}

static enum MHD_Result respond(struct exchange *exchange, unsigned int status,
			       struct MHD_Response *response)
{
	enum MHD_Result result =
		microhttpd.MHD_queue_response(exchange->connection, status, response);

	microhttpd.MHD_destroy_response(response);
	return result;
}

static struct MHD_Response *or_die(struct MHD_Response *response)
{
	if (!response)
		out_of_memory();
	return response;
}

/* In the shapes in which the providers and GitHub report errors, so that their clients show it. */
static enum MHD_Result respond_with_error(struct exchange *exchange, unsigned int status,
					  const char *why)
{
	AUTO_FREE char *message = format("session: %s", why);
	json_auto_t *json =
		json_pack("{ss s{ss}}", "message", message, "error", "message", message);
	AUTO_FREE char *text = json_dumps(json, 0);
	struct MHD_Response *response = or_die(microhttpd.MHD_create_response_from_buffer(
		strlen(text ?: ""), text, MHD_RESPMEM_MUST_COPY));

	microhttpd.MHD_add_response_header(response, "Content-Type", "application/json");
	return respond(exchange, status, response);
}

static enum MHD_Result respond_with_failure(struct exchange *exchange, CURLcode code)
{
	AUTO_FREE char *why = format("cannot reach %s: %s", exchange->site->origin.host.text,
				     libcurl.curl_easy_strerror(code));

	if (code == CURLE_PEER_FAILED_VERIFICATION)
		site_log(exchange->site, DENIED_CERTIFICATE);
	return respond_with_error(exchange, MHD_HTTP_BAD_GATEWAY, why);
}

static void report_echo(struct exchange *exchange)
{
	if (take(&exchange->answer.echoed))
		site_log(exchange->site, DENIED_ECHO);
}

static enum MHD_Result pass_answer(struct exchange *exchange, struct MHD_Response *response)
{
	const struct strings *fields = &exchange->answer.fields;

	report_echo(exchange);
	for (size_t i = 0; i < fields->len; i += 2)
		microhttpd.MHD_add_response_header(response, fields->at[i], fields->at[i + 1]);
	return respond(exchange, exchange->answer.status, response);
}

static ssize_t read_body(void *context, uint64_t position UNUSED, char *room, size_t capacity)
{
	struct exchange *exchange = context;
	struct span ready;

	upstream_await_body(&exchange->upstream);
	report_echo(exchange);
	ready = answer_ready(&exchange->answer);
	if (!ready.len)
		return exchange->upstream.result == CURLE_OK ? MHD_CONTENT_READER_END_OF_STREAM
							     : MHD_CONTENT_READER_END_WITH_ERROR;
	ready.len = ready.len < capacity ? ready.len : capacity;
	memcpy(room, ready.at, ready.len);
	answer_skip(&exchange->answer, ready.len);
	return (ssize_t)ready.len;
}

static enum MHD_Result answer_request(struct exchange *exchange)
{
	const struct answer *answer = &exchange->answer;

	upstream_await_head(&exchange->upstream);
	if (!answer->has_head)
		return respond_with_failure(exchange, exchange->upstream.result);
	return pass_answer(exchange,
			   or_die(microhttpd.MHD_create_response_from_callback(
				   answer->length < 0 ? MHD_SIZE_UNKNOWN : (uint64_t)answer->length,
				   PIECE, read_body, exchange, NULL)));
}

/* If the server declines, the agent gets its status and fields, without the body. */
static enum MHD_Result answer_websocket(struct exchange *exchange)
{
	CURLcode code = websocket_open(&exchange->websocket, exchange->site, &exchange->request,
				       &exchange->forward, &exchange->answer);
	struct MHD_Response *response;

	if (code != CURLE_OK)
		return respond_with_failure(exchange, code);
	if (exchange->answer.status != MHD_HTTP_SWITCHING_PROTOCOLS)
		return pass_answer(exchange, or_die(microhttpd.MHD_create_response_from_buffer(
						     0, NULL, MHD_RESPMEM_PERSISTENT)));
	response = or_die(
		microhttpd.MHD_create_response_for_upgrade(websocket_relay, &exchange->websocket));
	microhttpd.MHD_add_response_header(response, "Upgrade", "websocket");
	return pass_answer(exchange, response);
}

enum MHD_Result exchange_continue(void *site, struct MHD_Connection *connection,
				  const char *path UNUSED, const char *method,
				  const char *version UNUSED, const char *piece, size_t *len,
				  void **state)
{
	struct exchange *exchange = *state;

	if (!exchange->request.method) {
		exchange->request =
			(struct request){ .method = method, .target = exchange->target };
		microhttpd.MHD_get_connection_values(connection, MHD_HEADER_KIND, add_field,
						     &exchange->request);
		judge(exchange);
		/* Its body may have no end that we can find. An early answer closes the connection.
		 */
		if (exchange->result != REWRITE_MALFORMED)
			return MHD_YES;
	}
	if (*len) {
		take_piece(exchange, piece, take(len));
		return MHD_YES;
	}
	if (exchange->result == REWRITE_NEEDS_BODY)
		judge_with_body(exchange);
	if (exchange->result != REWRITE_DONE) {
		site_log(site, DENIED_REQUEST);
		return respond_with_error(exchange, exchange->result, exchange->forward.refusal);
	}
	return exchange->forward.websocket ? answer_websocket(exchange) : answer_request(exchange);
}

void exchange_end(void *site UNUSED, struct MHD_Connection *connection UNUSED, void **state,
		  enum MHD_RequestTerminationCode reason UNUSED)
{
	AUTO_FREE struct exchange *exchange = take(state);

	if (!exchange)
		return;
	upstream_release(&exchange->upstream);
	websocket_free(exchange->websocket);
	answer_release(&exchange->answer);
	forward_release(&exchange->forward);
	buffer_release(&exchange->body);
	free(exchange->request.fields.at);
	free(exchange->target);
}
