#include "session/run/missing.h"

#include "session/run/provision.h"
#include "session/util/text.h"

void missing_add(const struct provision *provision, const char *fix, const char *template, ...)
{
	AUTO(buffer) what = { 0 };
	va_list args;

	if (!provision->missing)
		return;
	va_start(args, template);
	buffer_vformat(&what, template, args);
	va_end(args);
	list_each (part, provision->missing)
		if (streq(part->what, what.data))
			return;
	*list_push(provision->missing) =
		(struct missing_part){ xstrdup(what.data), fix ? xstrdup(fix) : NULL };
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
