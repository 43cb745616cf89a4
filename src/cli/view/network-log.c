/* The connection log as people and programs read it, and its summary at the end of a run. */
#include "cli/view/network-log.h"
#include "cli/term/json.h"
#include "session/net/log.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#define SUMMARY_HOSTS 10

struct denials {
	struct denial {
		struct log_entry entry;
		size_t count;
	} at[SUMMARY_HOSTS];
	size_t len, others;
};

void describe_connection(struct buffer *out, const struct log_entry *entry)
{
	AUTO_FREE char *target = show_host_and_port(entry->host.text, entry->port);
	const char *phrase = verdict_texts[entry->verdict].phrase;

	buffer_add_text(out, target);
	if (*entry->address.text && !streq(entry->address.text, entry->host.text))
		buffer_format(out, " (%s)", entry->address.text);
	if (*phrase)
		buffer_format(out, ": %s", phrase);
}

static void print_text(const struct log_entry *entry, void *out)
{
	AUTO(buffer) text = { 0 };

	describe_connection(&text, entry);
	fprintf(out, "%s %-7s %s\n", show_time(entry->time).text,
		verdict_texts[entry->verdict].outcome, text.data);
}

static void print_json(const struct log_entry *entry, void *out UNUSED)
{
	const struct verdict_text *verdict = &verdict_texts[entry->verdict];

	json_print(json_pack(
		"{s:I, s:s, s:s?, s:s, s:o?, s:s?}", "time_ms", (json_int_t)entry->time, "outcome",
		verdict->outcome, "reason", entry->verdict == ALLOWED ? NULL : verdict->word,
		"host", entry->host.text, "port", entry->port ? json_integer(entry->port) : NULL,
		"address", *entry->address.text ? entry->address.text : NULL));
}

int network_show_log(const struct session *session, off_t *position, bool json, FILE *out,
		     struct error *err)
{
	int r = net_log_read(session->dir, position, json ? print_json : print_text, out);

	return r < 0 ? fail(err, -r, "cannot read the connection log of '%s'", session->name) : 0;
}

static void count_denial(const struct log_entry *entry, void *context)
{
	struct denials *denials = context;

	if (!streq(verdict_texts[entry->verdict].outcome, "denied") && entry->verdict != LOG_FULL)
		return;
	list_each (known, denials) {
		if (known->entry.port == entry->port &&
		    streq(known->entry.host.text, entry->host.text)) {
			known->count++;
			return;
		}
	}
	if (denials->len < SUMMARY_HOSTS)
		denials->at[denials->len++] = (struct denial){ *entry, 1 };
	else
		denials->others++;
}

/* No good reason leads to the other denials. */
bool can_be_allowed(const struct log_entry *entry)
{
	return entry->verdict == DENIED_UNLISTED || entry->verdict == DENIED_PRIVATE ||
	       entry->verdict == DENIED_HOST;
}

static void suggest_allowing(const struct log_entry *entry, const char *how)
{
	AUTO_FREE char *target = show_host_and_port(entry->host.text, entry->port);
	AUTO(buffer) word = { 0 };

	if (!can_be_allowed(entry))
		return;
	buffer_add_shell_word(&word, target);
	say_hint("session allow %s %s", how, word.data);
}

void network_summarize(const struct network *network, const struct session *session, bool kept)
{
	struct denials denials = { 0 };
	AUTO(buffer) text = { 0 };
	off_t position = network->log_start;

	if (network->gateway.failed)
		say("the network gateway ended early, and the session had no network from then on");
	if (position < 0 || net_log_read(session->dir, &position, count_denial, &denials) < 0 ||
	    !denials.len)
		return;
	list_each (denial, &denials) {
		buffer_add_text(&text, "\n  ");
		describe_connection(&text, &denial->entry);
		if (denial->count > 1)
			buffer_format(&text, ", %zu times", denial->count);
	}
	if (denials.others)
		buffer_format(&text, "\n  and %zu more", denials.others);
	say("connections were denied:%s", text.data);
	list_each (denial, &denials)
		suggest_allowing(&denial->entry, kept ? session->name : "--save");
}
