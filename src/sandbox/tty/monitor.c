#include "sandbox/tty/monitor.h"

#include "sandbox/tty/route.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <nettle/base64.h>
#include <sys/param.h>
#include <termios.h>
#include <time.h>

#define SILENCE_MS 2000 /* longer than any spinner rests */
#define ECHO_MS 250
#define ABSENCE_MS 5000 /* a user who typed more recently is still looking */
#define SAVE_INTERVAL_MS 100
#define CALL_INTERVAL_MS 1000
#define MAX_REPORT 4096 /* the protocol's limit */

static const struct {
	const char *word;
	enum activity_state state;
	bool needs_user;
} states[] = {
	{ "working", ACTIVITY_WORKING, false }, { "idle", ACTIVITY_WAITING, false },
	{ "blocked", ACTIVITY_WAITING, true },	{ "done", ACTIVITY_DONE, true },
	{ "error", ACTIVITY_FAILED, true },
};

static void change(struct monitor *monitor, struct activity new, bool needs_user)
{
	struct activity *old = &monitor->activity;

	if (new.state == old->state && streq(new.message, old->message))
		return;
	new.since = new.state == old->state ? old->since : time(NULL);
	*old = new;
	monitor->unsaved = true;
	monitor->needs_user = needs_user;
}

static void decode_message(const char *encoded, struct activity *activity)
{
	char text[BASE64_DECODE_LENGTH(MAX_REPORT)];
	struct base64_decode_ctx decoder;
	size_t len = sizeof(text), used = 0;

	base64_decode_init(&decoder);
	if (!base64_decode_update(&decoder, &len, (uint8_t *)text, strlen(encoded), encoded))
		return;
	for (size_t i = 0, step; i < len && used + 4 < sizeof(activity->message); i += step ?: 1) {
		step = printable_length(text + i, len - i);
		memcpy(activity->message + used, step ? text + i : " ", step ?: 1);
		used += step ?: 1;
	}
}

/* "state=blocked:kind=permission:msg=BASE64". A report with an id is about a part of the work. */
static void read_report(struct monitor *monitor, const struct token *token)
{
	AUTO_FREE char *body = xstrndup(token->body, token->body_len);
	const char *word = "", *message = "";
	struct activity activity = { 0 };

	for (char *rest = body, *pair; (pair = strsep(&rest, ":"));) {
		if (skip_prefix(pair, "id="))
			return;
		word = skip_prefix(pair, "state=") ?: word;
		message = skip_prefix(pair, "msg=") ?: message;
	}
	if (streq(word, "clear"))
		monitor->reports = false;
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		if (!streq(word, states[i].word))
			continue;
		activity.state = states[i].state;
		if (states[i].needs_user)
			decode_message(message, &activity);
		monitor->reports = true;
		monitor->silent_at = 0;
		change(monitor, activity, states[i].needs_user);
	}
}

void monitor_output(struct monitor *monitor, const struct token *token, int64_t now)
{
	size_t len = token->len;

	if (token_is_osc(token, OSC_PROGRAM_STATUS) && token->len <= MAX_REPORT)
		read_report(monitor, token);
	if (token->kind != TOKEN_TEXT || monitor->reports)
		return;
	while (len && token->bytes[len - 1] == ' ')
		len--;
	if (len)
		monitor->last_character = token->bytes[len - 1];
	monitor->silent_at = now + SILENCE_MS;
	if (now - monitor->typed_at > ECHO_MS)
		change(monitor, (struct activity){ .state = ACTIVITY_WORKING }, false);
}

/* It reads single keys, or has left the cursor behind something like "Continue? [y/n]". */
static bool is_at_prompt(const struct monitor *monitor, int pty)
{
	struct termios modes;

	return (tcgetattr(pty, &modes) == 0 && !(modes.c_lflag & ICANON)) ||
	       (monitor->last_character && strchr("?:>$#])", monitor->last_character));
}

int64_t monitor_deadline(const struct monitor *monitor)
{
	int64_t deadline = monitor->silent_at ?: INT64_MAX;

	if (monitor->unsaved)
		deadline = MIN(deadline, monitor->saved_at + SAVE_INTERVAL_MS);
	else if (monitor->needs_user)
		deadline = MIN(deadline, monitor->called_at + CALL_INTERVAL_MS);
	return deadline;
}

bool monitor_step(struct monitor *monitor, int dir, int pty, int64_t now)
{
	if (monitor->silent_at && now >= monitor->silent_at) {
		struct activity guess = { .state = ACTIVITY_WORKING };
		bool waits = is_at_prompt(monitor, pty);

		if (waits)
			guess.state = ACTIVITY_WAITING;
		change(monitor, guess, waits && now - monitor->typed_at >= ABSENCE_MS);
		monitor->silent_at = 0;
	}
	if (monitor->unsaved && now - monitor->saved_at >= SAVE_INTERVAL_MS) {
		activity_write(&monitor->activity, dir);
		monitor->unsaved = false;
		monitor->saved_at = now;
	}
	if (!monitor->needs_user || monitor->unsaved || now - monitor->called_at < CALL_INTERVAL_MS)
		return false;
	monitor->needs_user = false;
	monitor->called_at = now;
	return true;
}
