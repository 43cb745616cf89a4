#include "session/util/links.h"

#include "session/util/text.h"

#include <limits.h>
#include <unistd.h>

/* As many as the kernel follows. */
#define MAX_LINKS 40

void links_trace(const char *path, struct strings *steps)
{
	AUTO_FREE char *place = xstrdup("/");
	AUTO_FREE char *route = xstrdup(path);
	char *rest = route;
	int links = 0;

	for (const char *name; (name = strsep(&rest, "/"));) {
		AUTO_FREE char *next = *name ? path_normalize(place, name) : NULL;
		char target[PATH_MAX];
		ssize_t len;

		if (!next)
			continue;
		len = readlink(next, target, sizeof(target));
		if (len <= 0 || ++links > MAX_LINKS) {
			swap(&place, &next);
			if (!streq(name, ".") && !streq(name, ".."))
				strings_add(steps, place);
			continue;
		}
		strings_add(steps, next);
		if (*target == '/')
			place[1] = '\0';
		rest = format("%.*s/%s", (int)len, target, rest ?: "");
		free(route);
		route = rest;
	}
	if (!steps->len || !streq(steps->at[steps->len - 1], place))
		strings_add(steps, place);
}

bool links_enter(const char *path, const char *dir)
{
	AUTO(strings) steps = { 0 };

	links_trace(path, &steps);
	list_each (step, &steps) {
		const char *below = path_within(*step, dir);

		if (below && (*below || !step[1]))
			return true;
	}
	return false;
}
