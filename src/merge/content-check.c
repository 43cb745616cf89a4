#include "session/merge/content-check.h"

#include "session/util/text.h"

#include <ctype.h>
#include <jansson.h>

#define MAX_SIZE (1 << 20)

/* The members of a package.json that hold no command, and that choose no program. */
static const char *const package_data[] = {
	"version",
	"description",
	"keywords",
	"license",
	"author",
	"contributors",
	"homepage",
	"bugs",
	"repository",
	"files",
	"dependencies",
	"devDependencies",
	"peerDependencies",
	"peerDependenciesMeta",
	"optionalDependencies",
	"engines",
};

static bool read_text(const struct version *version, struct buffer *text)
{
	return S_ISREG(version->mode) && version_read(version, MAX_SIZE, text) == 0 &&
	       strlen(buffer_text(text)) == text->len;
}

static json_t *read_package_commands(const struct version *version)
{
	AUTO(buffer) text = { 0 };
	const char *start = read_text(version, &text) ? buffer_text(&text) : "";
	json_t *package = json_loads(skip_prefix(start, "\xef\xbb\xbf") ?: start,
				     JSON_REJECT_DUPLICATES, NULL);

	for (size_t i = 0; i < ARRAY_SIZE(package_data); i++)
		json_object_del(package, package_data[i]);
	return package;
}

static bool same_package_commands(const struct change *change)
{
	json_auto_t *old = read_package_commands(&change->old);
	json_auto_t *new = read_package_commands(&change->new);

	return json_equal(old, new);
}

/* Settings that are one string are the name of a module, which Prettier then loads. */
static bool starts_with_key(const char *text)
{
	text = skip_prefix(text, "\xef\xbb\xbf") ?: text;
	for (;;) {
		text += strspn(text, " \t\r\n");
		if (*text != '#' && !skip_prefix(text, "---\n"))
			break;
		text += strcspn(text, "\r\n");
	}
	if (!*text || *text == '{')
		return true;
	while (isalpha((unsigned char)*text))
		text++;
	return skip_prefix(text, ": ") || skip_prefix(text, ":\n") || skip_prefix(text, " = ");
}

/* An escape or a YAML tag could spell the word "plugins" in another way. */
static bool is_plain_prettier(const struct change *change)
{
	AUTO(buffer) text = { 0 };

	if (!change->new.mode)
		return true;
	return read_text(&change->new, &text) && starts_with_key(buffer_text(&text)) &&
	       !strcasestr(buffer_text(&text), "plugin") && !strpbrk(buffer_text(&text), "\\!") &&
	       !strstr(buffer_text(&text), "./");
}

bool content_is_harmless(enum content_check check, const struct change *change)
{
	if (check == CHECK_PACKAGE)
		return same_package_commands(change);
	return check == CHECK_NONE || is_plain_prettier(change);
}
