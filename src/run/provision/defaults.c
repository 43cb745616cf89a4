#include "run/provision/defaults.h"

#include "session/config/members.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* `line` is "MEMBER=VALUE". An administrator's own value stays. */
static void set_default(const char *name, struct buffer *text, const char *line)
{
	AUTO_FREE char *steps = xstrndup(line, strcspn(line, "="));
	json_auto_t *document = document_parse(name, text), *value = NULL;

	if (!line[strlen(steps)])
		return;
	value = json_loads(line + strlen(steps) + 1, JSON_DECODE_ANY, NULL);
	for (char *slash = steps; (slash = strchr(slash, '/'));)
		*slash = *STEP_SEPARATOR;
	if (value && !member_get(document, steps))
		document_set(name, text, steps, value);
}

static void add_defaults(const struct visibility *visibility, const struct own_settings *own)
{
	AUTO(buffer) text = { 0 };
	struct stat st;

	/* Root's rights do not reach into a sandbox, so only a public file is copied. */
	if (stat(own->default_file, &st) == 0 &&
	    (!(st.st_mode & S_IROTH) ||
	     read_file(AT_FDCWD, own->default_file, DOCUMENT_LIMIT, &text) < 0))
		return;
	list_each (line, &own->defaults)
		set_default(own->default_file, &text, *line);
	mounts_add(visibility->mounts, MOUNT_FILE, own->default_file, buffer_text(&text),
		   "an agent's defaults for sessions")
		->optional = true;
}

/* A user namespace cannot show root as an owner, unless root made it. */
static void note_ignored(const struct provision *provision)
{
	const char *path = provision->profile ? provision->profile->own_settings.root_only : NULL;
	struct missing_part *part;

	if (!path || geteuid() == 0 || access(path, F_OK) < 0)
		return;
	part = missing_add(
		provision, NULL,
		"%s ignores your administrator's settings in '%s', since root owns nothing in a sandbox",
		provision->profile->name, quote(path));
	part->is_urgent = true;
}

void agents_add_defaults(const struct visibility *visibility)
{
	note_ignored(visibility->provision);
	list_each (agent, &visibility->provision->agents)
		if (agent->profile->own_settings.default_file)
			add_defaults(visibility, &agent->profile->own_settings);
}

void agents_remove_transient(const struct provision *provision, const struct session *session)
{
	list_each (agent, &provision->agents) {
		const struct tree *tree = session_tree(session, agent->profile->name);
		AUTO(error) gone = { 0 };
		int upper = tree && tree->kind == TREE_STATE
				    ? tree_open_upper(session->project, tree, &gone)
				    : -1;

		list_each (name, &agent->profile->state.transient)
			if (upper >= 0)
				tree_remove(upper, *name);
	}
}
