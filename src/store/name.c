/* The names of sessions. They serve as file names, host names and parts of git refs. */
#include "session/store/session.h"

#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>

static const char *const adjectives[] = {
	"amber", "bold",  "brisk", "calm",  "clear", "coral", "crisp", "deft",	"eager", "fair",
	"fleet", "fond",  "glad",  "gold",  "green", "hardy", "jade",  "keen",	"kind",	 "lucid",
	"merry", "mild",  "neat",  "noble", "plain", "proud", "quick", "quiet", "rapid", "ruby",
	"sharp", "sleek", "snug",  "spry",  "stout", "sunny", "swift", "tidy",	"vivid", "wise",
};

static const char *const animals[] = {
	"badger", "bison", "crane", "dingo", "dove", "eagle", "egret", "elk",	"falcon", "finch",
	"fox",	  "gecko", "hare",  "heron", "ibex", "ibis",  "koala", "lark",	"lemur",  "llama",
	"lynx",	  "mole",  "moose", "newt",  "orca", "otter", "owl",   "panda", "puma",	  "quail",
	"raven",  "robin", "seal",  "stoat", "swan", "tapir", "tern",  "vole",	"wren",	  "yak",
};

static bool is_valid(const char *name)
{
	if (!isalnum((unsigned char)*name) || strlen(name) > SESSION_NAME_MAX ||
	    strstr(name, "..") || has_suffix(name, ".") || has_suffix(name, ".lock"))
		return false;
	for (; *name; name++)
		if (!isalnum((unsigned char)*name) && !strchr("-_.", *name))
			return false;
	return true;
}

int session_check_name(const char *name, struct error *err)
{
	if (is_valid(name))
		return 0;
	misuse(err, "'%s' is not a valid name", quote(name));
	return hint(
		err,
		"use up to %d letters, digits, '-', '_' and '.', starting with a letter or digit",
		SESSION_NAME_MAX);
}

bool session_exists(const struct project *project, const char *name)
{
	AUTO_FREE char *record = path_join(name, SESSION_RECORD);
	struct stat st;

	/* The first record is not synced, so a power cut soon after the start leaves it empty. */
	return is_valid(name) && fstatat(project->sessions, record, &st, 0) == 0 && st.st_size;
}

int session_names(const struct project *project, struct strings *names, struct error *err)
{
	AUTO(strings) entries = { 0 };
	int r = tree_list_path(project->sessions, "", &entries);

	if (r < 0)
		return fail(err, -r, "cannot list '%s/sessions'", quote(project->state_path));
	list_each (entry, &entries)
		if (session_exists(project, *entry))
			strings_adopt(names, take(entry));
	strings_sort(names);
	return 0;
}

static char *random_name(void)
{
	unsigned long dice = strtoul(id_generate().text, NULL, 16);

	return format("%s-%s", adjectives[dice % ARRAY_SIZE(adjectives)],
		      animals[dice / ARRAY_SIZE(adjectives) % ARRAY_SIZE(animals)]);
}

char *session_free_name(const struct project *project, const char *like)
{
	AUTO_FREE char *stem = like ? xstrdup(like) : random_name();
	char *name = xstrdup(stem);

	for (int number = 2; session_exists(project, name); number++) {
		free(name);
		name = format("%.*s-%d", SESSION_NAME_MAX - 8, stem, number);
	}
	return name;
}
