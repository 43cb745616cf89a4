#include "session/config/apt.h"

#include "session/config/secret.h"
#include "session/util/list.h"
#include "session/util/text.h"

#include <ctype.h>
#include <sys/param.h>

#define BLANKS " \t\r"
#define DIGITS "0123456789"
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS
#define HEXADECIMAL DIGITS "abcdefABCDEF"
/* As in "stable/updates", "amd64,i386" and "/repositories/home:/me/$(ARCH)". */
#define PLAIN ALPHANUMERIC "-._~+/:,$()"

#define KEY_BEGINS "-----BEGIN PGP PUBLIC KEY BLOCK-----"
#define KEY_ENDS "-----END PGP PUBLIC KEY BLOCK-----"

/* The lists are those of sources.list(5), apt-transport-mirror(1) and dpkg(1). */
static const char remote_schemes[] =
	"http https ftp tor+http tor+https mirror mirror+http mirror+https";
static const char local_schemes[] = "file copy mirror+file mirror+copy";
/* These have the same name in both formats. */
static const char source_options[] =
	"pdiffs by-hash allow-insecure allow-weak allow-downgrade-to-insecure trusted signed-by "
	"check-valid-until valid-until-min valid-until-max check-date date-max-future inrelease-path "
	"snapshot";
static const char line_options[] = "arch arch[+-] lang lang[+-] target target[+-]";
static const char source_fields[] =
	"types suites components enabled architectures architectures-add architectures-remove languages "
	"languages-add languages-remove targets targets-add targets-remove";
static const char mirror_tags[] = "priority:* type:* arch:* codename:* component:* lang:* suite:*";
static const char dpkg_options[] =
	"path-exclude path-include force-* no-force-* refuse-* no-debsig no-pager no-triggers log";

static struct strings split(const char *text, const char *separators)
{
	AUTO_FREE char *copy = xstrdup(text);
	struct strings words = { 0 };

	for (char *rest = copy, *word; (word = strtok_r(rest, separators, &rest));)
		strings_add(&words, word);
	return words;
}

/* With the empty ones, and without the blanks at their ends. */
static struct strings split_lines(const char *text)
{
	struct strings lines = { 0 };

	while (*text) {
		size_t end = strcspn(text, "\n"), len = end;

		while (len && strchr(BLANKS, text[len - 1]))
			len--;
		strings_adopt(&lines, xstrndup(text, len));
		text += end + !!text[end];
	}
	return lines;
}

static bool is_plain(const char *word)
{
	return consists_of(word, PLAIN) && !find_key(word);
}

/* apt decodes an address before it takes it apart, so only these escapes are surely harmless. */
static bool is_plain_path(const char *path)
{
	for (; *(path += strspn(path, PLAIN)); path += strlen("%2F"))
		if (!matches_any(path, "%20* %2b* %2f* %3a* %7e*"))
			return false;
	return true;
}

/* What follows "HOST" or "HOST:PORT". */
static const char *skip_server(const char *text)
{
	size_t ipv6 = *text == '[' ? 1 + strspn(text + 1, HEXADECIMAL ":.") : 0;

	text += ipv6 && text[ipv6] == ']' ? ipv6 + 1 : strspn(text, ALPHANUMERIC "-._");
	return *text == ':' ? text + 1 + strspn(text + 1, DIGITS) : text;
}

static bool is_plain_address(const char *address)
{
	AUTO_FREE char *scheme = xstrndup(address, strcspn(address, ":"));
	const char *path = skip_prefix(address + strlen(scheme), ":");

	if (path && skip_prefix(path, "//") && matches_any(scheme, remote_schemes))
		path = skip_server(path + strlen("//"));
	else if (!path || !matches_any(scheme, local_schemes))
		return false;
	return (!*path || *path == '/') && is_plain_path(path) && !find_key(address);
}

/* "Signed-By" has paths and fingerprints, and a fingerprint is shaped like a key. */
static bool is_plain_value(const char *name, const char *value)
{
	AUTO(strings) words = split(value, BLANKS "\n,");

	list_each (word, &words) {
		bool is_known =
			matches_any(name, "uris") ? is_plain_address(*word) : is_plain(*word);

		if (!is_known &&
		    !(matches_any(name, "signed-by") && consists_of(*word, HEXADECIMAL "!")))
			return false;
	}
	return true;
}

static void add_line_options(const char *text, struct buffer *out)
{
	AUTO(strings) options = split(text, BLANKS);
	AUTO(buffer) kept = { 0 };

	list_each (option, &options) {
		char *value = *option, *name = strsep(&value, "=");

		if (value &&
		    (matches_any(name, source_options) || matches_any(name, line_options)) &&
		    is_plain_value(name, value))
			buffer_format(&kept, " %s=%s", name, value);
	}
	if (kept.len)
		buffer_format(out, " [%s]", kept.data + 1);
}

/* "deb [OPTION=VALUE...] ADDRESS SUITE COMPONENT..." */
static void add_line_source(char *line, struct buffer *out)
{
	AUTO(buffer) kept = { 0 };
	AUTO(strings) words = { 0 };
	const char *type = strtok_r(line, BLANKS, &line);

	if (!type || !matches_any(type, "deb deb-src"))
		return;
	buffer_add_text(&kept, type);
	line += strspn(line, BLANKS);
	if (*line == '[')
		add_line_options(strsep(&line, "]") + 1, &kept);
	words = split(line ?: "", BLANKS "\"");
	if (words.len < 2)
		return;
	list_each (word, &words) {
		if (word == words.at ? !is_plain_address(*word) : !is_plain(*word))
			return;
		buffer_format(&kept, " %s", *word);
	}
	buffer_format(out, "%s\n", kept.data);
}

static void filter_lines(const struct buffer *content, void (*add)(char *line, struct buffer *out),
			 struct buffer *out)
{
	AUTO(strings) lines = split(buffer_text(content), "\n");

	list_each (line, &lines) {
		*strchrnul(*line, '#') = '\0';
		add(*line, out);
	}
}

void apt_filter_list(const struct buffer *content, struct buffer *out)
{
	filter_lines(content, add_line_source, out);
}

static void add_mirror_line(char *line, struct buffer *out)
{
	AUTO(strings) words = split(line, BLANKS);

	if (!words.len || !is_plain_address(words.at[0]))
		return;
	buffer_add_text(out, words.at[0]);
	for (size_t i = 1; i < words.len; i++)
		if (matches_any(words.at[i], mirror_tags) && is_plain(words.at[i]))
			buffer_format(out, "\t%s", words.at[i]);
	buffer_add_text(out, "\n");
}

void apt_filter_mirrors(const struct buffer *content, struct buffer *out)
{
	filter_lines(content, add_mirror_line, out);
}

static void add_dpkg_option(char *line, struct buffer *out)
{
	AUTO(strings) words = split(line, BLANKS "=");

	if (words.len && matches_any(words.at[0], dpkg_options) &&
	    (words.len == 1 || (words.len == 2 && strchr(words.at[1], '/'))))
		buffer_format(out, "%s\n", line);
}

void apt_filter_dpkg_options(const struct buffer *content, struct buffer *out)
{
	filter_lines(content, add_dpkg_option, out);
}

/* Leaves out the armour's headers. In a field, each line is indented, and an empty one is a dot. */
static void add_armoured_keys(const char *text, bool in_field, struct buffer *out)
{
	AUTO(strings) lines = split_lines(text);
	const char *indent = in_field ? " " : "";
	bool in_key = false;

	list_each (item, &lines) {
		const char *line = *item + strspn(*item, BLANKS);

		if (streq(line, KEY_BEGINS))
			buffer_format(out, "%s%s\n%s\n", indent, line, in_field ? " ." : "");
		else if (in_key && *line &&
			 (streq(line, KEY_ENDS) || consists_of(line, ALPHANUMERIC "+/=")))
			buffer_format(out, "%s%s\n", indent, line);
		if (*line == '-')
			in_key = streq(line, KEY_BEGINS);
	}
}

/* The size of the OpenPGP packet at `at` if it is a part of a public key, or 0. See RFC 9580, 4.2.
 */
static size_t public_packet_size(const unsigned char *at, size_t left)
{
	/* A signature, a key, trust, a user's id, a subkey and a user's picture. */
	static const uint64_t public_types =
		1 << 2 | 1 << 6 | 1 << 12 | 1 << 13 | 1 << 14 | 1 << 17;
	bool is_legacy = !(*at & 0x40);
	size_t start = 1, header = 2;
	uint64_t len = 0;

	if (left < 2 || !(*at & 0x80) ||
	    !(public_types >> (is_legacy ? *at >> 2 & 0xf : *at & 0x3f) & 1))
		return 0;
	if (is_legacy) {
		header = 1 + (1 << (*at & 3));
	} else if (at[1] == 255) {
		start = 2;
		header = 6;
	} else if (at[1] >= 192) {
		header = 3;
	}
	for (size_t i = start; i < MIN(header, left); i++)
		len = len << 8 | at[i];
	if (!is_legacy && header == 3)
		len = len - (192 << 8) + 192;
	return header <= left && len <= left - header ? header + len : 0;
}

void apt_filter_keyring(const struct buffer *content, struct buffer *out)
{
	size_t len = 0, size = 1;

	while (size && len < content->len) {
		size = public_packet_size((const unsigned char *)content->data + len,
					  content->len - len);
		len += size;
	}
	if (len)
		buffer_add(out, content->data, len);
	else
		add_armoured_keys(buffer_text(content), false, out);
}

/* Adds a field if it is known. Returns false if its whole paragraph must be left out. */
typedef bool field_filter(const char *name, const char *value, struct buffer *out);

static void add_paragraph(const struct buffer *paragraph, field_filter *add, struct buffer *out)
{
	AUTO(buffer) kept = { 0 };

	for (const char *field = buffer_text(paragraph), *end; *field; field = end + 1) {
		AUTO_FREE char *text = NULL;
		char *value, *name;

		for (end = strchr(field, '\n'); isblank((unsigned char)end[1]);)
			end = strchr(end + 1, '\n');
		value = text = xstrndup(field, end - field);
		name = strsep(&value, ":");
		if (value && !add(name, value, &kept))
			return;
	}
	if (kept.len)
		buffer_format(out, "%s\n", kept.data);
}

static void filter_paragraphs(const struct buffer *content, field_filter *add, struct buffer *out)
{
	AUTO(strings) lines = split_lines(buffer_text(content));
	AUTO(buffer) paragraph = { 0 };

	strings_add(&lines, "");
	list_each (line, &lines) {
		if (!**line) {
			add_paragraph(&paragraph, add, out);
			buffer_resize(&paragraph, 0);
			continue;
		}
		*strchrnul(*line, '#') = '\0';
		if (!consists_of(*line, BLANKS))
			buffer_format(&paragraph, "%s\n", *line);
	}
}

static bool add_source_field(const char *name, const char *value, struct buffer *out)
{
	if (matches_any(name, "signed-by") && strstr(value, KEY_BEGINS)) {
		buffer_format(out, "%s:\n", name);
		add_armoured_keys(value, true, out);
		return true;
	}
	if (!matches_any(name, "uris") && !matches_any(name, source_fields) &&
	    !matches_any(name, source_options))
		return true;
	buffer_format(out, "%s:%s\n", name, value);
	return is_plain_value(name, value);
}

void apt_filter_sources(const struct buffer *content, struct buffer *out)
{
	filter_paragraphs(content, add_source_field, out);
}

/* Their values are patterns, which may have any character. */
static bool add_pin_field(const char *name, const char *value, struct buffer *out)
{
	if (!matches_any(name, "package pin pin-priority"))
		return true;
	buffer_format(out, "%s:%s\n", name, value);
	return !strpbrk(value, "@%") && !find_key(value);
}

void apt_filter_preferences(const struct buffer *content, struct buffer *out)
{
	filter_paragraphs(content, add_pin_field, out);
}
