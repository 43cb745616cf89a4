/* Opening a pull request for a pushed branch, through a forge's own program or else by its URL. */
#include "session/ops/pr.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>

/* Within what forges take, and what fits in one argument of a command. */
#define TITLE_MAX 250
#define DESCRIPTION_MAX 60000

static const struct forge {
	const char *name; /* a part of its hosts' names */
	const char *program, *noun;
	const char *head, *base, *description; /* its program's options */
	const char *create;		       /* one more, or NULL */
	const char *list[2];		       /* those that make it list URLs */
	const char *marker;		       /* a part of a request's URL */
} forges[] = {
	{ "github", "gh", "pr", "--head", "--base", "--body", NULL, { "--json", "url" }, "/pull/" },
	{ "gitlab",
	  "glab",
	  "mr",
	  "--source-branch",
	  "--target-branch",
	  "--description",
	  "--yes",
	  { "--output", "json" },
	  "/merge_requests/" },
};

/* A remote's place on the web. Both are NULL for a directory. */
struct site {
	char *host, *path; /* such as "example.org" and "owner/name" */
};

static void site_release(struct site *site)
{
	free(site->host);
	free(site->path);
}

/* Takes "SCHEME://USER@HOST:PORT/PATH.git" and "USER@HOST:PATH.git". USER may hold a password. */
static void parse_site(struct site *site, const char *url)
{
	const char *scheme = strstr(url, "://"), *host = scheme ? scheme + 3 : url;
	const char *user = memrchr(host, '@', strcspn(host, "/")), *path;
	size_t len;

	host = user ? user + 1 : host;
	path = host + strcspn(host, scheme ? "/" : ":/");
	if (path == host || *path != (scheme ? '/' : ':'))
		return;
	site->host = xstrndup(host, strcspn(host, skip_prefix(url, "http") && scheme ? "/" : ":/"));
	path += 1 + strspn(path + 1, "/");
	for (len = strlen(path); len && path[len - 1] == '/';)
		len--;
	site->path = xstrndup(path, len);
	if (has_suffix(site->path, ".git"))
		site->path[len - strlen(".git")] = '\0';
}

/* The URL as the user wrote it, unless only its rewriting by "insteadOf" names a host. */
static void find_site(struct site *site, const struct pr *pr)
{
	AUTO_FREE char *key = format("remote.%s.url", pr->remote);
	AUTO(buffer) written = { 0 }, real = { 0 };
	AUTO(error) unknown = { 0 };
	struct fields lines;

	git_run(&pr->git, GIT_IO(.output = &real), &unknown, "remote", "get-url", "--", pr->remote);
	lines = fields_of(&real);
	parse_site(site, fields_take(&lines, '\n') ?: "");
	if (site->host)
		return;
	git_run(&pr->git, GIT_IO(.output = &written), &unknown, "config", "--null", key);
	parse_site(site, buffer_text(&written));
}

static void add_url_part(struct buffer *url, const char *before, const char *text)
{
	buffer_add_text(url, before);
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		if ((*c < 0x80 && isalnum(*c)) || strchr("-._/", *c))
			buffer_add(url, c, 1);
		else
			buffer_format(url, "%%%02X", *c);
}

static char *form_url(const struct pr *pr, const struct site *site, const struct forge *forge)
{
	struct buffer url = { 0 };

	buffer_format(&url, "https://%s/%s", site->host, site->path);
	if (streq(forge->name, "gitlab")) {
		add_url_part(&url,
			     "/-/merge_requests/new?merge_request%5Bsource_branch%5D=", pr->branch);
		if (pr->base)
			add_url_part(&url, "&merge_request%5Btarget_branch%5D=", pr->base);
	} else {
		add_url_part(&url, "/compare/", pr->base ?: "");
		add_url_part(&url, pr->base ? "..." : "", pr->branch);
		buffer_add_text(&url, "?expand=1");
	}
	return url.data;
}

/* The last URL in a program's output that has `marker`, or NULL. */
static char *find_url(const char *text, const char *marker)
{
	char *found = NULL;

	for (; (text = strstr(text, "http")); text++) {
		AUTO_FREE char *url = xstrndup(text, strcspn(text, " \t\r\n\"\\"));

		if (strstr(url, "://") && strstr(url, marker))
			swap(&found, &url);
	}
	return found;
}

/* Many forges answer a push with the URL that opens a request. */
static char *url_in_reply(const struct pr *pr)
{
	AUTO_FREE char *lines = xstrdup(buffer_text(&pr->reply));
	char *url = NULL;

	for (char *rest = lines, *line; !url && (line = strsep(&rest, "\n"));)
		if (skip_prefix(line, "remote:"))
			url = find_url(line, "/");
	return url;
}

static char *shorten(const char *text, size_t len, size_t limit)
{
	if (len > limit)
		for (len = limit; len && (text[len] & 0xc0) == 0x80;)
			len--;
	return xstrndup(text, len);
}

/*
 * The agent may have written the text. GitLab takes a line such as "/merge" for a command, and glab
 * takes a lone "-" for the wish to start an editor.
 */
static void add_description(struct buffer *out, const char *text)
{
	for (text += strspn(text, "\n"); *text;) {
		int len = (int)strcspn(text, "\n");

		buffer_format(out, "%s%.*s\n", *text == '/' ? "\\" : "", len, text);
		text += len + (text[len] == '\n');
	}
}

/* The title is the first line of the message, or of the first commit. Several commits are listed.
 */
static void add_texts(struct strings *args, const struct pr *pr, const struct forge *forge)
{
	const char *first = pr->messages.data, *end = first + pr->messages.len;
	const char *message = pr->message ?: first;
	bool several = first + strlen(first) + 1 < end;
	AUTO(buffer) description = { 0 };

	message += strspn(message, "\n");
	strings_add(args, "--title");
	strings_adopt(args, shorten(message, strcspn(message, "\n"), TITLE_MAX));
	add_description(&description, strchrnul(message, '\n'));
	if (several && description.len)
		buffer_add_text(&description, "\n");
	for (const char *text = first; several && text < end; text += strlen(text) + 1)
		buffer_format(&description, "- %.*s\n", (int)strcspn(text, "\n"), text);
	buffer_add_text(&description, description.len ? "" : "\n");
	strings_add(args, forge->description);
	strings_adopt(args, shorten(description.data, description.len, DESCRIPTION_MAX));
}

static int create(struct pr *pr, const struct site *site, const struct forge *forge,
		  struct buffer *output, struct error *err)
{
	AUTO(strings) args = { 0 };

	strings_add(&args, forge->program);
	strings_add(&args, forge->noun);
	strings_add(&args, "create");
	strings_add(&args, forge->head);
	/* With a second remote, gh may aim at that one, and must be told whose branch it is. */
	if (streq(forge->program, "gh") && site->path && pr->remotes.len > 1)
		strings_adopt(&args, format("%.*s:%s", (int)strcspn(site->path, "/"), site->path,
					    pr->branch));
	else
		strings_add(&args, pr->branch);
	if (pr->base) {
		strings_add(&args, forge->base);
		strings_add(&args, pr->base);
	}
	add_texts(&args, pr, forge);
	if (pr->draft)
		strings_add(&args, "--draft");
	if (forge->create)
		strings_add(&args, forge->create);
	return git_run_program(&pr->git, GIT_IO(.output = output), (const char *const *)args.at,
			       err);
}

static int open_with(struct pr *pr, const struct site *site, const struct forge *forge,
		     struct error *err)
{
	const char *const list[] = { forge->program, forge->noun,    "list",	     forge->head,
				     pr->branch,     forge->list[0], forge->list[1], NULL };
	AUTO(buffer) listed = { 0 }, created = { 0 };
	AUTO(error) unknown = { 0 };
	int r;

	/* If the list fails, the creation says why, or that the request exists. */
	if (pr->was_pushed &&
	    git_run_program(&pr->git, GIT_IO(.output = &listed), list, &unknown) == 0)
		pr->url = find_url(buffer_text(&listed), forge->marker);
	if (pr->url) {
		pr->outcome = PR_UPDATED;
		return 0;
	}
	r = create(pr, site, forge, &created, err);
	if (r < 0)
		return r;
	pr->outcome = PR_OPENED;
	pr->url = find_url(buffer_text(&created), "/");
	return 0;
}

/* host_program() looks in the system's directories too, but these programs are the user's choice.
 */
static bool is_on_path(const char *name)
{
	AUTO_FREE char *program = host_program(name), *list = host_variable("PATH");
	AUTO(strings) dirs = { 0 };

	split_search_path(list ?: DEFAULT_PATH, &dirs);
	list_each (dir, &dirs) {
		AUTO_FREE char *path = path_join(*dir, name);

		if (program && streq(path, program))
			return true;
	}
	return false;
}

int pr_open(struct pr *pr, struct error *err)
{
	const struct forge *known = NULL;
	AUTO(buffer) failures = { 0 };
	AUTO(site) site = { 0 };
	int r = 0;

	find_site(&site, pr);
	for (size_t i = 0; i < ARRAY_SIZE(forges); i++)
		if (site.host && strstr(site.host, forges[i].name))
			known = &forges[i];
	/* A company's own host can have any name, and only the programs know which is theirs. */
	for (const struct forge *forge = forges; forge < forges + ARRAY_SIZE(forges); forge++) {
		if ((known && known != forge) || !is_on_path(forge->program))
			continue;
		error_release(err);
		r = open_with(pr, &site, forge, err);
		if (r == 0)
			return 0;
		buffer_format(&failures, "%s%s", failures.len ? "\n" : "", err->message);
	}
	pr->url = known ? form_url(pr, &site, known) : url_in_reply(pr);
	if (r < 0 && !known && pr->url) {
		error_release(err);
		return 0;
	}
	if (r == 0)
		return 0;
	return refuse(err, -r, "cannot open a pull request for '%s': %s", quote(pr->branch),
		      failures.data);
}
