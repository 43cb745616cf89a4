#include "session/run/missing.h"

#include "session/run/provision.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

void missing_add(const struct provision *provision, const char *fix, const char *template, ...)
{
	AUTO(buffer) what = { 0 };
	va_list args;

	va_start(args, template);
	buffer_vformat(&what, template, args);
	va_end(args);
	list_each (part, provision->missing)
		if (streq(part->what, what.data))
			return;
	*list_push(provision->missing) =
		(struct missing_part){ xstrdup(what.data), fix ? xstrdup(fix) : NULL };
}

bool missing_fix_is_setting(const struct missing_part *part)
{
	return skip_prefix(strchrnul(part->fix, ' '), " = ");
}

/* The part that the user can do something about, if there is one. */
static const struct missing_part *first_with_fix(const struct missing *missing)
{
	list_each (part, missing)
		if (part->fix)
			return part;
	return missing->at;
}

void missing_announce(const struct provision *provision)
{
	const struct missing *missing = provision->missing;
	const struct missing_part *part = first_with_fix(missing);
	const struct profile *profile = provision->profile;
	AUTO_FREE char *file = NULL, *option = NULL;

	if (!missing->len)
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
