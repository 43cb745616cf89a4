#include "session/run/missing.h"

#include "session/run/provision.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/record.h"
#include "session/util/text.h"

#define SAID_FILE "missing"

struct missing_part *missing_add(const struct provision *provision, const char *fix,
				 const char *template, ...)
{
	AUTO(buffer) what = { 0 };
	va_list args;

	va_start(args, template);
	buffer_vformat(&what, template, args);
	va_end(args);
	list_each (part, provision->missing)
		if (streq(part->what, what.data))
			return part;
	*list_push(provision->missing) = (struct missing_part){ .what = xstrdup(what.data),
								.fix = fix ? xstrdup(fix) : NULL };
	return &provision->missing->at[provision->missing->len - 1];
}

bool missing_fix_is_setting(const struct missing_part *part)
{
	return skip_prefix(strchrnul(part->fix, ' '), " = ");
}

/* Among equals, the user would rather hear of a part that has a fix. */
static int rank(const struct missing_part *part)
{
	return 2 * part->is_urgent + (part->fix != NULL);
}

/* The part to name, or NULL if the session has told of them all. It has from now on. */
static const struct missing_part *take_news(const struct missing *missing,
					    const struct session *session)
{
	const struct missing_part *best = NULL;
	AUTO(record) record = { 0 };
	AUTO(strings) said = { 0 };
	AUTO(buffer) out = { 0 };

	if (missing->len && record_load(&record, session->dir, SAID_FILE) == 0 &&
	    record_next(&record))
		record_get_rest(&record, &said);
	list_each (part, missing) {
		bool is_new = !strings_contain(&said, part->what);

		if (is_new)
			strings_add(&said, part->what);
		if ((is_new || part->is_urgent) && (!best || rank(part) > rank(best)))
			best = part;
	}
	if (!best)
		return NULL;
	record_row(&out, "said");
	list_each (what, &said)
		record_text(&out, *what);
	/* After a failure, the user only hears it again. */
	record_save(&out, session->dir, SAID_FILE, VOLATILE);
	return best;
}

void missing_announce(const struct provision *provision, const struct session *session)
{
	const struct missing *missing = provision->missing;
	const struct missing_part *part = take_news(missing, session);
	const struct profile *profile = provision->profile;
	AUTO_FREE char *file = NULL, *option = NULL;

	if (!part)
		return;
	option = profile ? format(" --profile %s", profile->name) : xstrdup("");
	if (missing->len == 1)
		say("%s", part->what);
	else
		say("%s; 'session config%s' lists %zu more that %s missing", part->what, option,
		    missing->len - 1, missing->len == 2 ? "is" : "are");
	if (!part->fix)
		return;
	file = settings_user_file();
	if (missing_fix_is_setting(part))
		say_hint("add '%s' to '%s'", part->fix, quote(file ?: "config.ini"));
	else
		say_hint("to fix that, run: %s", part->fix);
}

void missing_free(struct missing *missing)
{
	if (!missing)
		return;
	list_each (part, missing) {
		free(part->what);
		free(part->fix);
	}
	free(missing->at);
	free(missing);
}
