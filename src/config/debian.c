#include "session/config/debian.h"

#include "session/util/text.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyz0123456789"
/* All of Debian has a third as many. A list that an agent made could cost gigabytes without it. */
#define PACKAGE_LIMIT 200000

struct package {
	char *key; /* NAME:ARCHITECTURE */
	char *paragraph;
};

struct packages {
	LIST_OF(struct package);
};

static void packages_release(struct packages *packages)
{
	list_each (package, packages) {
		free(package->key);
		free(package->paragraph);
	}
	free(packages->at);
}

/* Returns the next paragraph with a newline at each end, or NULL at the end. */
static char *next_paragraph(const char **text)
{
	const char *start = *text + strspn(*text, "\n"), *end = start;

	while (*end && !(*end == '\n' && (!end[1] || end[1] == '\n')))
		end = strchrnul(end + 1, '\n');
	*text = end;
	return *start ? format("\n%.*s\n", (int)(end - start), start) : NULL;
}

static char *field(const char *paragraph, const char *name)
{
	AUTO_FREE char *lead = format("\n%s: ", name);
	const char *found = strstr(paragraph, lead);
	const char *value = found ? found + strlen(lead) : "";

	return xstrndup(value, strcspn(value, "\n"));
}

static int compare_packages(const void *a, const void *b)
{
	return strcmp(((const struct package *)a)->key, ((const struct package *)b)->key);
}

static struct packages parse(const char *text)
{
	struct packages packages = { 0 };

	for (char *paragraph;
	     packages.len < PACKAGE_LIMIT && (paragraph = next_paragraph(&text));) {
		AUTO_FREE char *name = field(paragraph, "Package");
		AUTO_FREE char *architecture = field(paragraph, "Architecture");

		*list_push(&packages) =
			(struct package){ format("%s:%s", name, architecture), paragraph };
	}
	list_sort(&packages, compare_packages);
	return packages;
}

/* The paragraph that `packages` has for the same package, or "". */
static const char *find(const struct packages *packages, const struct package *like)
{
	const struct package *found = list_search(packages, like, compare_packages);

	return found ? found->paragraph : "";
}

void dpkg_merge(const char *base, const char *ours, const char *theirs, struct buffer *out)
{
	AUTO(packages) in_base = parse(base);
	AUTO(packages) in_ours = parse(ours);
	AUTO(packages) in_theirs = parse(theirs);

	list_each (package, &in_theirs)
		if (streq(find(&in_ours, package), find(&in_base, package)))
			buffer_format(out, "%s\n", package->paragraph + 1);
	list_each (package, &in_ours)
		if (!streq(package->paragraph, find(&in_base, package)))
			buffer_format(out, "%s\n", package->paragraph + 1);
}

static bool is_installed(const char *paragraph)
{
	AUTO_FREE char *status = field(paragraph, "Status");

	return has_suffix(status, " installed");
}

/* To apt, "NAME-" means to remove a package. */
static bool is_package_name(const char *name)
{
	return strspn(name, ALPHANUMERIC) && !name[strspn(name, ALPHANUMERIC "+-.")] &&
	       !has_suffix(name, "-");
}

void dpkg_added(const char *old, const char *new, const char *states, struct strings *names)
{
	AUTO(packages) in_old = parse(old);
	AUTO(packages) in_new = parse(new);
	AUTO(packages) marks = parse(states);
	AUTO(strings) automatic = { 0 };

	/* By name, since apt files a package for all architectures under the machine's own. */
	list_each (mark, &marks)
		if (strstr(mark->paragraph, "\nAuto-Installed: 1\n"))
			strings_adopt(&automatic, field(mark->paragraph, "Package"));
	strings_sort(&automatic);
	list_each (package, &in_new) {
		AUTO_FREE char *name = field(package->paragraph, "Package");

		if (is_installed(package->paragraph) && !is_installed(find(&in_old, package)) &&
		    is_package_name(name) && !strings_search(&automatic, name))
			strings_add(names, name);
	}
	strings_sort(names);
}

void dpkg_conffiles(const char *status, struct strings *conffiles)
{
	AUTO(packages) packages = parse(status);

	list_each (package, &packages) {
		const char *line = strstr(package->paragraph, "\nConffiles:\n");

		while (line && skip_prefix(line = strchrnul(line + 1, '\n'), "\n /"))
			strings_adopt(conffiles, xstrndup(line + 2, strcspn(line + 2, "\n")));
	}
}
