#include "session/net/hosts.h"

#include "session/util/io.h"
#include "session/util/text.h"

#define HOSTS_MAX (16 << 20)
#define BLANKS " \t\r"

/* Debian gives the machine's own name to this address. That name still means the host. */
static const struct address own_name = IPV4(127, 0, 1, 1);

static void parse_line(char *line, struct host_aliases *aliases)
{
	char *rest, *word = strtok_r(line, BLANKS, &rest);
	struct address address;
	struct hostname name;

	if (!word || !address_parse(word, &address) || !address_is_loopback(address) ||
	    address_equal(address, own_name))
		return;
	while ((word = strtok_r(NULL, BLANKS, &rest)))
		if (hostname_parse(word, strlen(word), &name) && !streq(name.text, "localhost"))
			*list_push(aliases) = (struct host_alias){ address, xstrdup(name.text) };
}

void host_aliases_parse(char *text, struct host_aliases *aliases)
{
	for (char *line; (line = strsep(&text, "\n"));)
		parse_line(strsep(&line, "#"), aliases);
}

void host_aliases_load(struct host_aliases *aliases)
{
	AUTO(buffer) text = { 0 };

	if (read_file(AT_FDCWD, "/etc/hosts", HOSTS_MAX, &text) >= 0)
		host_aliases_parse(text.data, aliases);
}

void host_aliases_release(struct host_aliases *aliases)
{
	list_each (alias, aliases)
		free(alias->name);
	free(take(aliases).at);
}
