/*
 * Tells each agent that it is in a session, so that it asks the user for what it cannot reach
 * instead of working around it. The text is a mount, at a place where the profile says that the
 * agent looks for instructions. So no file of the project or of the user changes.
 */
#include "run/provision/parts.h"

#include "session/run/spec.h"
#include "session/run/sudo.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define REASON "tells the agent of the session"
#define HOST_FILE_LIMIT ((size_t)1 << 20)
/* Each line is sent with every request that the agent makes. */
#define MAX_MISSING_LINES 20

static const char manifest[] = "{ \"name\": \"session\", \"version\": \"1.0.0\" }\n";

static const char *const networks[] = {
	[NET_PUBLIC] = "You can reach public hosts, but not the user's machine or local network.",
	[NET_ALLOW] = "You can reach only the hosts that the user has allowed.",
	[NET_NONE] = "You have no network.",
	[NET_HOST] = "You have the network of the user's machine.",
};

static void describe_place(struct buffer *text, const struct run_spec *spec,
			   const struct provision *provision, const struct session *session)
{
	const char *root = quote(provision->workspace->root);

	buffer_format(text,
		      "# You are in a sandbox\n\n"
		      "The user runs you with the program `session`, in a session named %s.\n\n",
		      session->name);
	if (session->direct)
		buffer_format(text, "- %s is the user's real project.\n", root);
	else
		buffer_format(
			text,
			"- %s is your own copy of the project. Work and use git as usual. The "
			"user sees your changes when they review and commit the session.\n",
			root);
	buffer_format(text,
		      "- You have the user's tools and settings, but not their other files, "
		      "variables, keys or logins, unless they gave you those. Keep your results in "
		      "the project: /tmp ends with this run.\n"
		      "- %s\n",
		      networks[spec->net]);
}

static void describe_sudo(struct buffer *text, const struct settings *settings)
{
	AUTO(error) refusal = { 0 };

	if (sudo_check(settings, &refusal) < 0)
		buffer_format(text, "- You cannot use `sudo`: %s.\n", refusal.message);
	else
		buffer_add_text(
			text,
			"- `sudo apt-get update && sudo apt-get install -y PACKAGE` works, and "
			"changes only this session. There is no Docker or systemd: install a "
			"server such as PostgreSQL, and use `sudo service NAME start`.\n");
}

static void describe_requests(struct buffer *text, const struct run_spec *spec,
			      const struct session *session)
{
	buffer_add_text(text,
			"\nIf the task needs something that is out of reach, do not work around "
			"that. Say what you need, and ask the user to do this outside:\n\n"
			"- for a file or directory, start you again with `--ro PATH`\n"
			"- for a variable, start you again with `--env NAME`\n");
	if (spec->net == NET_PUBLIC || spec->net == NET_ALLOW)
		buffer_format(text,
			      "- for a host, run `session allow %s HOST`, or `localhost:PORT` as "
			      "HOST for a service on their machine\n",
			      session->name);
	buffer_add_text(text, "- to learn what a failing command lacks, run "
			      "`session trace -- COMMAND`\n");
}

static void describe_missing(struct buffer *text, const struct missing *missing)
{
	if (missing->len)
		buffer_add_text(text, "\nThese parts of the user's set-up are missing here:\n\n");
	for (size_t i = 0; i < missing->len && i < MAX_MISSING_LINES; i++) {
		const struct missing_part *part = &missing->at[i];

		buffer_format(text, "- %s", part->what);
		if (part->fix)
			buffer_format(text, " (the user can %s `%s`)",
				      missing_fix_is_setting(part) ? "set" : "run", part->fix);
		buffer_add_text(text, "\n");
	}
	if (missing->len > MAX_MISSING_LINES)
		buffer_add_text(text, "- more, which the user can list with `session config`\n");
}

/*
 * Whether init can put a file at `inside`, the sandbox's path for `path`. It cannot add one to a
 * directory that is shown from the host, and nothing of ours belongs in the project.
 */
static bool has_room(const struct visibility *visibility, const char *path, const char *inside)
{
	const struct tree *tree = trees_innermost(visibility->trees, inside);
	AUTO_FREE char *plain = under_real_home(visibility->provision, path);
	AUTO_FREE char *dir = path_parent(path);

	if (!streq(inside, plain) || path_within(inside, visibility->provision->workspace->root))
		return false;
	list_each (mount, visibility->mounts)
		if (mount_is_bind(mount) && path_within(inside, mount->target) &&
		    (!tree || path_within(mount->target, tree->path)))
			return false;
	if (tree)
		return tree->kind == TREE_STATE && access(path, F_OK) < 0;
	return access(path, F_OK) == 0 || access(dir, F_OK) < 0;
}

/*
 * Our text, and then what an administrator has in that file. Root's rights do not reach into a
 * sandbox, so only a public file is copied.
 */
static bool compose(struct buffer *out, const struct agent_instructions *instructions,
		    const char *path, const char *text)
{
	AUTO(buffer) theirs = { 0 };
	AUTO_FREE char *quoted = NULL;
	struct stat st;
	json_t *string;

	if (stat(path, &st) == 0 &&
	    (!(st.st_mode & S_IROTH) || read_file(AT_FDCWD, path, HOST_FILE_LIMIT, &theirs) < 0))
		return false;
	if (!instructions->toml_key) {
		buffer_format(out, "%s%s%s", text, theirs.len ? "\n" : "", buffer_text(&theirs));
		return true;
	}
	if (strstr(buffer_text(&theirs), instructions->toml_key))
		return false;
	/* A string of JSON is one of TOML too. */
	string = json_string(text);
	quoted = json_dumps(string, JSON_ENCODE_ANY);
	json_decref(string);
	if (!quoted)
		out_of_memory();
	buffer_format(out, "%s = %s\n%s", instructions->toml_key, quoted, buffer_text(&theirs));
	return true;
}

static bool place(const struct visibility *visibility,
		  const struct agent_instructions *instructions, const char *path, const char *text)
{
	AUTO_FREE char *inside = sandbox_path(visibility, path);
	AUTO(buffer) content = { 0 };

	if (!has_room(visibility, path, inside) || !compose(&content, instructions, path, text))
		return false;
	mounts_add(visibility->mounts, MOUNT_FILE, inside, content.data, REASON)->optional = true;
	if (instructions->manifest) {
		AUTO_FREE char *dir = path_parent(inside);
		AUTO_FREE char *beside = path_join(dir, instructions->manifest);

		mounts_add(visibility->mounts, MOUNT_FILE, beside, manifest, REASON)->optional =
			true;
	}
	return true;
}

static void tell(const struct visibility *visibility, const struct profile *profile,
		 const char *text)
{
	const struct strings *paths = &profile->instructions.paths;

	list_each (path, paths)
		if (place(visibility, &profile->instructions, *path, text))
			return;
	if (paths->len && profile == visibility->provision->profile)
		missing_add(visibility->provision, NULL,
			    "%s is not told that it is in a session, since '%s' cannot take that",
			    profile->name, quote(paths->at[0]));
}

void run_spec_add_instructions(struct run_spec *spec, const struct provision *provision,
			       const struct session *session)
{
	const struct visibility visibility = {
		.provision = provision,
		.trees = &session->now.trees,
		.mounts = &spec->mounts,
	};
	AUTO(buffer) raw = { 0 };
	AUTO(buffer) text = { 0 };

	describe_place(&raw, spec, provision, session);
	describe_sudo(&raw, provision->workspace->settings);
	describe_requests(&raw, spec, session);
	describe_missing(&raw, provision->missing);
	buffer_add_visible(&text, raw.data, raw.len);

	/* The others too, since a shell or `session exec` may start them in this sandbox. */
	list_each (agent, &provision->agents)
		if (agent->profile != provision->profile)
			tell(&visibility, agent->profile, text.data);
	if (provision->profile)
		tell(&visibility, provision->profile, text.data);
}
