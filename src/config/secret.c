#include "session/config/secret.h"

#include "session/util/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <sys/param.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERIC SMALL_LETTERS CAPITALS DIGITS
/* The least that services ask for. */
#define PASSWORD_LENGTH 8
#define EXTENSION_LENGTH 3

/* What is harmless. */

static const char switches[] = "true false yes no on off auto always never none 0 1";

static const char harmless_variables[] =
	"*PATH EDITOR VISUAL *_EDITOR *PAGER BROWSER SHELL TERM TERMINAL LANG LANGUAGE LC_* TZ IFS "
	"PS[0-4] RPS1 PROMPT RPROMPT PROMPT_* *_PROMPT HIST* SAVEHIST WORDCHARS KEYTIMEOUT *COLOR* "
	"LESS LESS_* LESSOPEN LESSCLOSE LESSCHARSET MANROFFOPT TIME_STYLE TIMEFORMAT *THEME "
	"plugins *_functions ZSH_* POWERLEVEL9K_* fish_* FZF_* XDG_* GIT_PS1_* GIT_AUTHOR_* "
	"GIT_COMMITTER_* EMAIL CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CGO_* MAKEFLAGS ARCHFLAGS "
	"CMAKE_* RUSTFLAGS RUSTC_WRAPPER RUST_LOG RUST_BACKTRACE GOFLAGS GOPRIVATE "
	"GONOPROXY GOSUMDB GONOSUMDB GOINSECURE GOOS GOARCH GOTOOLCHAIN NODE_OPTIONS NODE_ENV "
	"RAILS_ENV JAVA_OPTS JAVA_TOOL_OPTIONS MAVEN_OPTS GRADLE_OPTS PYTHONIOENCODING "
	"PYTHONWARNINGS *_TOOLCHAIN *_VERSION *_PROXY *_BASE_URL "
	"*_REGION AWS_PROFILE *_MODEL *_TIMEOUT *_TIMEOUT_MS";

static const char mirror_names[] =
	"*registry *RegistryServer *REGISTRY_SERVER *index[-_]url UV_*INDEX CARGO_*_INDEX *find[-_]links "
	"*mirror *_MIRROR_URL GOPROXY RUSTUP_DIST_SERVER RUSTUP_UPDATE_ROOT *_DOWNLOAD_HOST";

static const char harmless_tool_settings[] =
	/* How mirrors are chosen and reached. */
	"index url name default replace-with *trusted[-_]host *proxy protocol index-strategy *insecure[-_]host "
	"unsafeHttpWhitelist "
	/* Maven's. */
	"id mirrorOf layout activeProfile pluginGroup *Policy jdk host port nonProxyHosts maven.* "
	/* How they are fetched and installed. */
	"*timeout *retries *concurrency *jobs maxsockets loglevel *linker save-prefix "
	"defaultSemverRangePrefix *hoist-pattern* omit include audit-level *-strategy init-* "
	"*release-age exclude-newer *-binary link-mode python-preference python-downloads "
	"resolution prerelease format "
	/* Compilers and their versions. */
	"version profile *toolchain default_host_triple auto_self_update overrides.* tools.* "
	"alias.* build.* target.* profile.* term.* unstable.* settings.* whitelist.* "
	"max_size";

/* What functions commonly assign. Any other word of four letters or more may be a password. */
static const char common_words[] =
	"upstream production development localhost requirements packages settings template "
	"markdown disabled frontend database backend main master develop trunk origin head dist "
	"build target test tests debug release staging local default latest work file files branch "
	"docs json yaml toml html text java true false none auto";

/* Other programs keep their keys in git's config too, so a section is unknown unless listed. */
static const char harmless_git_settings[] =
	"add.* advice.* alias.* am.* apply.* author.* blame.* checkout.* clean.* clone.* color.* "
	"column.* commit.* committer.* core.* diff.* difftool.* feature.* fetch.* filter.* "
	"format.* fsck.* gc.* grep.* gui.* help.* hook.* i18n.* index.* init.* interactive.* log.* "
	"mailmap.* maintenance.* merge.* mergetool.* notes.* pack.* pager.* pretty.* protocol.* "
	"pull.* push.* rebase.* receive.* repack.* rerere.* revert.* safe.* sequence.* "
	"splitindex.* ssh.* stash.* status.* tag.* trailer.* transfer.* versionsort.* worktree.* "
	"http.*proxy http.*sslcainfo http.*sslcapath http.*sslbackend http.*version "
	"http.postbuffer http.lowspeed* gpg.format lfs.* delta.* gitflow.* github.user";

/* An agent's settings are its own business, but for these, which it hands to other programs. */
static const char agent_variables[] =
	"env env.* *.env *.env.* *headers *headers.* *query_params* shell_environment_policy.set*";

/* The signs of a secret. */

static const char secret_names[] =
	"*token* *secret* *password* *passwd* *passphrase* *credential* *apikey* *cookie* *webhook* "
	"*authorization* *authident* *extraheader* *_key_* *_auth_* *key *pass *auth *_pat *_pw "
	"*_pwd *_dsn pw pin";

/* Options that commonly take a password or a key, and what else they take: ports and packages. */
static const char password_options[] = "-p -pw -a -k";
static const char packages[] = "@*/* *@latest *@[0-9]*.* mcp-* *-mcp *-mcp-*";

/* For any one component of a path. */
static const char secret_files[] =
	".ssh .gnupg .aws .azure gcloud .kube .docker gh glab-cli keyrings .claude* .codex .gemini "
	".netrc *npmrc .yarnrc* .pypirc pip.conf .condarc env_vars.* .pgpass .my.cnf .env .env.* "
	"auth.* id_* *_history settings.xml gradle.properties";

static const char key_prefixes[] =
	"sk-* [sr]k_* gh[opsur]_* github_pat_* glpat-* xox[abprs]-* AKIA* ASIA* AIza* hf_*";

/* Most patterns fail on their first letter, which is quicker to see than to ask fnmatch(). */
static bool may_match(const char *text, const char *pattern)
{
	return !isalpha((unsigned char)*pattern) || strncasecmp(text, pattern, 1) == 0;
}

bool matches_any(const char *text, const char *patterns)
{
	AUTO_FREE char *list = xstrdup(patterns);

	for (char *rest = list, *pattern; (pattern = strsep(&rest, " "));)
		if (may_match(text, pattern) && fnmatch(pattern, text, FNM_CASEFOLD) == 0)
			return true;
	return false;
}

bool consists_of(const char *text, const char *set)
{
	return !text[strspn(text, set)];
}

/* strspn() would build a table of all these letters at each call. */
size_t word_length(const char *text)
{
	size_t len = 0;

	while (isalnum((unsigned char)text[len]) || text[len] == '_' || text[len] == '-')
		len++;
	return len;
}

bool is_secret_name(const char *name)
{
	return matches_any(name, secret_names);
}

const char *password_option_of(const char *program)
{
	const char *name = path_name(program);

	if (matches_any(name, "mysql* mariadb* mongo* sshpass login"))
		return "-p";
	return streq(name, "redis-cli") ? "-a" : NULL;
}

bool is_mirror_name(const char *name)
{
	return matches_any(name, mirror_names) || matches_any(name, "index url");
}

bool is_secret_file(const char *path, const struct stat *st)
{
	AUTO_FREE char *names = xstrdup(path);

	for (char *rest = names, *name; (name = strsep(&rest, "/"));)
		if (is_secret_name(name) || matches_any(name, secret_files))
			return true;
	return S_ISREG(st->st_mode) && !(st->st_mode & (S_IRGRP | S_IROTH));
}

/* Long, and with a stretch that is no word: "nightly-2026-01-01-x86_64-unknown-linux" has none. */
static bool is_key_shaped(const char *text, size_t len)
{
	AUTO_FREE char *word = len >= 20 ? xstrndup(text, len) : NULL;
	size_t digits = 0, stretch = 0, longest = 0;

	if (!word)
		return false;
	for (size_t i = 0; i < len; i++) {
		digits += isdigit((unsigned char)word[i]) != 0;
		stretch = isalnum((unsigned char)word[i]) ? stretch + 1 : 0;
		longest = MAX(longest, stretch);
	}
	return matches_any(word, key_prefixes) || (len >= 32 && digits >= 4 && longest >= 12);
}

/* Some registries take a token as a part of their address, and those can be short. */
static bool is_token_in_url(const char *text, size_t len)
{
	AUTO_FREE char *word = xstrndup(text, len);

	return len >= 16 && strpbrk(word, DIGITS) && strpbrk(word, CAPITALS) &&
	       strpbrk(word, SMALL_LETTERS);
}

/* Nix's paths look like keys, and are none. */
const char *find_key(const char *text)
{
	bool in_url = false, in_path = false;

	for (size_t len; *text; text += len ?: 1) {
		len = word_length(text);
		if ((!in_path && is_key_shaped(text, len)) ||
		    (in_url && is_token_in_url(text, len)))
			return text;
		in_url = skip_prefix(text, "://") || (in_url && !isspace((unsigned char)*text));
		in_path = *text == '/' && !in_url;
	}
	return NULL;
}

bool add_without_logins(const char *text, struct buffer *out)
{
	bool found = false;

	for (const char *mark; (mark = strstr(text, "://"));) {
		const char *host = mark + strlen("://");
		const char *at = memrchr(host, '@', strcspn(host, "/\"' \t\n"));
		/* Over ssh the user's name is no secret. Elsewhere it is often the token. */
		bool is_ssh = mark - text >= 3 && skip_prefix(mark - 3, "ssh");
		const char *user_end = at && is_ssh ? host + strcspn(host, ":@") : host;

		buffer_add(out, text, user_end - text);
		text = !at ? host : is_ssh ? at : at + 1;
		found |= text != user_end;
	}
	buffer_add_text(out, text);
	return found;
}

bool add_without_keys(const char *text, struct buffer *out)
{
	AUTO(buffer) kept = { 0 };
	bool found = add_without_logins(text, &kept);

	text = buffer_text(&kept);
	for (const char *key; (key = find_key(text)); found = true) {
		buffer_add(out, text, key - text);
		text = key + word_length(key);
	}
	buffer_add_text(out, text);
	return found;
}

/* Whether the word is followed by "=VALUE" or ": VALUE", or is an option with an argument. */
static bool is_given_value(const char *word, size_t len)
{
	const char *next = word + len + strspn(word + len, "\"' \t");

	if (*next == '=' || *next == ':')
		next += 1 + strspn(next + 1, "\"' \t");
	else if (*word != '-' || *next == '-')
		return false;
	/* "--token=*" and "gh auth:*" are patterns, and "$TOKEN" holds nothing yet. */
	return !strchr("$*) \t\r\n", *next);
}

bool mentions_secret(const char *text)
{
	AUTO(buffer) kept = { 0 };

	add_without_logins(text, &kept);
	text = buffer_text(&kept);
	for (const char *word = text; *word;) {
		size_t len = word_length(word);
		AUTO_FREE char *name =
			len && is_given_value(word, len) ? xstrndup(word, len) : NULL;

		if (name && is_secret_name(name))
			return true;
		word += len ?: 1;
	}
	return find_key(text);
}

bool add_mirror(const char *text, struct buffer *out)
{
	AUTO(buffer) kept = { 0 };
	bool found = add_without_keys(text, &kept);

	text = buffer_text(&kept);
	for (const char *query; (query = strchr(text, '?')); found = true) {
		buffer_add(out, text, query - text);
		text = query + strcspn(query, "\"',| \t\r\n");
	}
	buffer_add_text(out, text);
	return found;
}

/* A key in base64 may start with a slash too, but not with a word or a directory that exists. */
static bool is_path(const char *value)
{
	AUTO_FREE char *top = xstrndup(value, *value == '/' ? 1 + strcspn(value + 1, "/:") : 0);

	if (strstr(value, " -") || strchr(value, '\n'))
		return false;
	if (strlen(top) > 3 && consists_of(top + 1, SMALL_LETTERS) && value[strlen(top)] == '/')
		return true;
	return matches_any(value, "~/* $/* $:/* $:$/* ./* ../*") ||
	       (strlen(top) > 1 && access(top, F_OK) == 0);
}

/* Too small to be a PIN, or a version such as "3.12". */
static bool is_small_number(const char *value)
{
	return consists_of(value, DIGITS ".") && strcspn(value, ".") <= 3;
}

/*
 * Such as "ts", "--oneline", "*.log" or "origin/main". A password has a digit, a capital or a sign
 * amid its letters, or else is long.
 */
static bool is_plain_word(const char *word)
{
	const char *rest = word + (*word && strchr(CAPITALS, *word));

	if (skip_prefix(word, "--"))
		return consists_of(word, SMALL_LETTERS "-");
	if (strlen(word) >= PASSWORD_LENGTH)
		return matches_any(word, common_words);
	return consists_of(rest, SMALL_LETTERS "-") || consists_of(word, CAPITALS "-") ||
	       is_small_number(word + (*word == '-'));
}

static bool is_plain_text(const char *value)
{
	AUTO_FREE char *words = xstrdup(value);

	for (char *rest = words, *word; (word = strsep(&rest, " $%*+,./:=_"));)
		if (!is_plain_word(word) ||
		    (strlen(word) > EXTENSION_LENGTH && isalpha((unsigned char)*word) &&
		     !matches_any(word, common_words)))
			return false;
	return true;
}

static bool may_be_password(const char *word)
{
	if (consists_of(word, DIGITS ".:"))
		return strcspn(word, ".:") > strlen("65535");
	return !strchr("-$", *word) && !is_path(word) && !matches_any(word, packages);
}

/*
 * Whether an argument, which may be a whole command for a shell, has "-p WORD", "-pWORD" or
 * "NAME=WORD". A variable is judged as it would be in the environment.
 */
static bool passes_secret(const char *before, const char *argument)
{
	AUTO_FREE char *words = xstrdup(argument);
	char *rest = NULL;

	for (char *word = strtok_r(words, " \t\n;&|\"'", &rest); word;
	     before = word, word = strtok_r(NULL, " \t\n;&|\"'", &rest)) {
		size_t len = strspn(word, CAPITALS DIGITS "_");

		if (matches_any(before, password_options) && may_be_password(word))
			return true;
		if (skip_prefix(word, "-p") && !is_plain_word(word + 2) &&
		    may_be_password(word + 2))
			return true;
		if (!len || word[len] != '=' || word[len + 1] == '$')
			continue;
		word[len] = '\0';
		/* A value in quotes has been split off, and is not known to be harmless. */
		if (!word[len + 1] || !is_harmless(SETTING_VARIABLE, word, word + len + 1))
			return true;
	}
	return false;
}

static bool is_harmless_for_agent(const char *name, const char *key, const char *value)
{
	if (matches_any(key, "*tokens *limit"))
		return consists_of(value, DIGITS);
	/* These name the variable that has the key. */
	if (matches_any(key, "env_key *_env_var"))
		return consists_of(value, CAPITALS DIGITS "_");
	if (is_secret_name(key))
		return false;
	return !matches_any(name, agent_variables) || is_harmless(SETTING_VARIABLE, key, value);
}

bool is_harmless(enum setting_kind kind, const char *name, const char *value)
{
	const char *dot = strrchr(name, '.'), *key = dot ? dot + 1 : name;

	if (!strpbrk(value, ALPHANUMERIC) && strlen(value) < 4)
		return true;
	if (consists_of(value, "$ :/") || matches_any(value, switches))
		return true;
	if (mentions_secret(value))
		return false;
	if (kind == SETTING_AGENT && (*name == '-' || streq(key, "args")) &&
	    passes_secret(name, value))
		return false;
	if (is_path(value))
		return true;
	if (kind == SETTING_AGENT)
		return is_harmless_for_agent(name, key, value);
	if (is_secret_name(key))
		return false;
	if (is_small_number(value))
		return true;
	if (kind == SETTING_LOCAL && (is_plain_text(value) || (matches_any(key, "port *_port") &&
							       consists_of(value, DIGITS))))
		return true;
	if (kind == SETTING_GIT)
		return matches_any(name, harmless_git_settings);
	return matches_any(key, harmless_variables) || matches_any(key, mirror_names) ||
	       (kind == SETTING_TOOL && (matches_any(key, harmless_tool_settings) ||
					 matches_any(name, harmless_tool_settings)));
}
