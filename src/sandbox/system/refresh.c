/*
 * The host's /usr shows through a session's, so a package that the host gains, upgrades or loses
 * does so in the session too, unless the session has its own version. The lists must say the same.
 */
#include "sandbox/system/parts.h"

#include "sandbox/mount/system.h"
#include "session/config/debian.h"
#include "session/fs/entry.h"
#include "session/util/text.h"

#define ACCOUNTS_LIMIT (16 << 20)
/* Debian's policy gives packages the ids below this one. */
#define FIRST_PERSON 1000

/* The first fields of a line in /etc/passwd or /etc/group are NAME:PASSWORD:ID. */
static void add_system_accounts(const char *path, struct buffer *accounts)
{
	bool groups = streq(path, "/etc/group");
	AUTO(buffer) text = { 0 };

	read_file(AT_FDCWD, path, ACCOUNTS_LIMIT, &text);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		const char *name = strsep(&line, ":"), *id;

		strsep(&line, ":");
		id = strsep(&line, ":");
		if (line && *id && strtoul(id, NULL, 10) < FIRST_PERSON)
			buffer_format(accounts, "%s:x:%s:%s\n", name, id, groups ? "" : line);
	}
}

/* Adds the lines of `wanted` whose names `accounts` lacks. */
static void add_missing(char *wanted, struct buffer *accounts)
{
	for (char *line; (line = strsep(&wanted, "\n"));) {
		AUTO_FREE char *lead = format("\n%.*s:", (int)strcspn(line, ":"), line);
		const char *present = buffer_text(accounts);

		if (*line && !skip_prefix(present, lead + 1) && !strstr(present, lead))
			buffer_format(accounts, "%s\n", line);
	}
}

static int refresh_accounts(int root, const struct mount *generated)
{
	AUTO_FD int etc = tree_open(root, "etc", O_PATH | O_DIRECTORY);
	const char *name = path_name(generated->target);
	AUTO(buffer) accounts = { 0 };
	AUTO(buffer) wanted = { 0 };
	size_t before;

	if (tree_read(etc, name, ACCOUNTS_LIMIT, &accounts) < 0)
		buffer_resize(&accounts, 0);
	before = accounts.len;
	buffer_add_text(&wanted, generated->source);
	add_system_accounts(generated->target, &wanted);
	add_missing(wanted.data, &accounts);
	return accounts.len == before ? 0 : entry_replace(etc, name, &accounts);
}

static int merge_status(int root, const char *old, const char *new)
{
	AUTO_FD int dir = tree_open_parent(root, &DPKG_STATUS[1]);
	AUTO(buffer) merged = { 0 };
	AUTO(buffer) own = { 0 };

	/* If the agent has made it unreadable, there is nothing to keep consistent. */
	if (tree_read(dir, path_name(DPKG_STATUS), DPKG_STATUS_LIMIT, &own) < 0)
		return 0;
	dpkg_merge(old, buffer_text(&own), new, &merged);
	return entry_replace(dir, path_name(DPKG_STATUS), &merged);
}

/* Merging twice does no harm, so a kill may come between the two steps. */
static int refresh_packages(int root, const struct view *layers, int base)
{
	AUTO(buffer) old = { 0 };
	AUTO(buffer) new = { 0 };
	struct version recorded, own;
	int r;

	r = tree_read(base, &DPKG_STATUS[1], DPKG_STATUS_LIMIT, &new);
	if (r < 0)
		return r;
	r = view_find(layers, SYSTEM_HOST_STATUS, &recorded);
	if (r < 0)
		return r;
	r = version_read(&recorded, DPKG_STATUS_LIMIT, &old);
	if (r < 0 || (recorded.mode && streq(buffer_text(&old), buffer_text(&new))))
		return r;
	if (view_find(layers, &DPKG_STATUS[1], &own) == 0 && own.mode) {
		r = merge_status(root, buffer_text(&old), buffer_text(&new));
		if (r < 0)
			return r;
	}
	return entry_replace(layers->at[0], SYSTEM_HOST_STATUS, &new);
}

int system_refresh(int root, const struct view *layers, int base, struct error *err)
{
	AUTO(mounts) accounts = { 0 };
	int r;

	system_add_users(&accounts);
	list_each (file, &accounts) {
		r = refresh_accounts(root, file);
		if (r < 0)
			return fail(err, -r, "cannot update the session's '%s'", file->target);
	}
	r = refresh_packages(root, layers, base);
	return r < 0 ? fail(err, -r, "cannot update the session's list of packages") : 0;
}
