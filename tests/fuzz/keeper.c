/* Rules for a key, a request that the keeper rewrites, and an answer that it searches for the key.
 */
#include "fuzz.h"

#include "net/keeper/answer.h"
#include "net/keeper/rewrite.h"
#include "session/util/text.h"

#define KEY "made-up-key-0123456789"
#define OTHER_KEY "made-up-key-of-another-host"

static void add_key(struct keyring *keys, const char *name, const char *value, char *rules)
{
	struct kept_key *key = &keys->at[keys->len++];

	*key = (struct kept_key){ xstrdup(name), format(PLACEHOLDER_PREFIX "%s", name),
				  xstrdup(value), .automatic = true };
	for (char *rule; (rule = strsep(&rules, " "));)
		scope_add(&key->scope, rule);
}

static void check_forward(const struct forward *forward, bool may_show_keys)
{
	require(streq(forward->url, "https://a.test:443/"));
	list_each (line, &forward->lines) {
		require(!strpbrk(*line, "\r\n"));
		require(may_show_keys || !strstr(*line, OTHER_KEY));
		require(may_show_keys || !strstr(*line, KEY) || !skip_prefix(*line, "x-note:"));
	}
}

/* The text is a line each of rules, the method and the target, then fields, and then the body. */
static void try_request(char *text)
{
	static struct keyring keys;
	const struct origin origin = { { "a.test" }, 443, false };
	bool may_show_keys = strstr(text, "made-up");
	AUTO(forward) forward = { 0 };
	AUTO(buffer) body = { 0 };
	struct request request = { .body = &body };

	add_key(&keys, "A", KEY, strsep(&text, "\n"));
	add_key(&keys, "B", OTHER_KEY, (char[]){ "b.test a.test:444" });
	request.method = strsep(&text, "\n") ?: "";
	request.target = strsep(&text, "\n") ?: "";
	for (char *value; (value = strsep(&text, "\n")) && *value;) {
		const char *name = strsep(&value, "=");

		*list_push(&request.fields) = (struct field){ name, value ?: "" };
	}
	buffer_add_text(&body, text ?: "");
	if (rewrite_request(&keys, &origin, &request, &forward) == REWRITE_DONE)
		check_forward(&forward, may_show_keys);
	else
		require(forward.refusal && !forward.lines.len);
	free(request.fields.at);
	list_each (key, &keys)
		kept_key_release(key);
	keys.len = 0;
}

/* However the body is cut up, all of it arrives, and the key does not. */
static void try_answer(struct span text, size_t piece,
		       void (*add)(struct answer *, const void *, size_t))
{
	AUTO(strings) secrets = { 0 };
	AUTO(answer) answer = { .secrets = &secrets };
	AUTO(buffer) passed = { 0 };
	struct span head = http_head(text.at, text.len);

	strings_add(&secrets, KEY);
	while (head.len)
		answer_add_line(&answer, http_next_line(&head));
	list_each (field, &answer.fields)
		require(!strstr(*field, KEY));
	for (size_t at = 0; at < text.len; at += piece) {
		add(&answer, text.at + at, text.len - at < piece ? text.len - at : piece);
		if (at + piece >= text.len)
			answer_flush(&answer);
		buffer_add(&passed, answer_ready(&answer).at, answer_ready(&answer).len);
		answer_skip(&answer, answer_ready(&answer).len);
	}
	require(passed.len == text.len);
	/* Here, a frame may end in the middle of the key. */
	require(add == answer_add_frames ||
		!memmem(buffer_text(&passed), passed.len, KEY, strlen(KEY)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);

	try_request(text);
	try_answer((struct span){ (const char *)data, size }, size % 29 + 1, answer_add_body);
	try_answer((struct span){ (const char *)data, size }, size % 29 + 1, answer_add_frames);
	return 0;
}
