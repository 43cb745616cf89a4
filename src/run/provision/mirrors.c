#include "run/provision/mirrors.h"

#include "run/provision/confs.h"
#include "run/provision/mirror-logins.h"
#include "run/provision/parts.h"
#include "session/config/secret.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <fnmatch.h>

static bool is_mirror_variable(const struct tools *tools, const char *name)
{
	list_each (tool, tools)
		list_each (pattern, &tool->mirrors)
			if (fnmatch(*pattern, name, FNM_CASEFOLD) == 0)
				return true;
	return false;
}

void mirrors_variables(const struct provision *provision, struct strings *assignments)
{
	for (char **variable = environ; *variable; variable++) {
		AUTO_FREE char *name = xstrndup(*variable, strcspn(*variable, "=")), *fix = NULL;
		const char *value = skip_prefix(*variable + strlen(name), "=");
		AUTO(buffer) kept = { 0 };

		if (!value || !is_mirror_variable(&provision->tools, name))
			continue;
		if (add_mirror(value, &kept) && !variable_is_granted(provision, name) &&
		    !mirror_login_in_variable(provision, name, value)) {
			fix = format("env = %s", name);
			missing_add(provision, fix, "the mirror in %s lacks its login",
				    quote(name));
		}
		strings_adopt(assignments, format("%s=%s", name, buffer_text(&kept)));
	}
}

/* Reads every syntax alike: as words, where the URLs that follow a name are its values. */
static void find_urls(char *text, struct strings *urls)
{
	bool is_wanted = false;

	for (char *word; (word = strsep(&text, " \t\r\n\"'=,|<>{}"));) {
		if (has_suffix(word, ":"))
			word[strlen(word) - 1] = '\0';
		if (!word[strspn(word, "[]")])
			continue;
		if (!strstr(word, "://"))
			is_wanted = is_mirror_name(word);
		/* Maven's own settings forbid plain HTTP through a mirror at 0.0.0.0. */
		else if (is_wanted && !strstr(word, "://0.0.0.0"))
			strings_add(urls, skip_prefix(word, "sparse+") ?: word);
	}
}

void mirrors_urls(const struct provision *provision, struct strings *urls)
{
	AUTO(strings) texts = { 0 };

	mirrors_variables(provision, &texts);
	list_each (conf, &provision->confs)
		if (!passes_project(provision, conf->path))
			strings_add(&texts, buffer_text(&conf->copy));
	list_each (text, &texts)
		find_urls(*text, urls);
}
