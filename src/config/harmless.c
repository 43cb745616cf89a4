#include "session/config/harmless.h"

#include "session/util/process.h"
#include "session/util/text.h"

/* Patterns of gitignore(5), with spaces between them. */
static const char *const harmless[] = {
	/* Shells, pagers, editors and interpreters. */
	"/.*_history /.history /.histfile /.zcompdump* /.zsh_sessions/ /.lesshst /.viminfo "
	"/.wget-hsts /.rnd /.local/share/fish/ /.config/fish/fish_variables /.local/state/lesshst "
	"/.local/state/nvim/ /.ssh/known_hosts /.pki/nssdb/ /.config/procps/",
	/* Caches, wherever they are. */
	".cache/ __pycache__/ node_modules/ site-packages/ CACHEDIR.TAG /.ccache/ /.nv/",
	/* JavaScript. */
	"/.npm/_* /.node-gyp/ /.pnpm-store/ /.local/share/pnpm/store/ /.local/state/pnpm/ "
	"/.yarn/berry/ /.bun/install/ /.config/configstore/ /.config/*-nodejs/ "
	"/.local/share/pnpm/.tools/ /.local/share/pnpm/package-manager-store/ /.nvm/versions/",
	/* Rust and Go. */
	"/.cargo/registry/*/ /.cargo/git/*/ /.cargo/.* /.rustup/*/ /.rustup/settings.toml /go/pkg/mod/*/ /go/pkg/sumdb/ "
	"/.config/go/telemetry/",
	/* Python, and the managers of versions. mise touches its settings as it installs. */
	"/.local/share/uv/ /.local/share/virtualenv/ /.conda/pkgs/ /.pyenv/shims/ /.rbenv/shims/ "
	"/.local/state/mise/ /.local/share/mise/ /.local/share/direnv/ "
	"/.config/mise/config.toml",
	/* Other languages. */
	"/.m2/repository/*/ /.m2/wrapper/ /.gradle/*/ /.ivy2/cache/ /.bundle/cache/ /.gem/*/ "
	"/.local/share/gem/ /.nuget/packages/ /.dotnet/ /.pub-cache/ /.hex/packages/",
	/* Claude Code's counters and answers, its installer's locks, and its handler for links. */
	"/.claude.json* /.local/state/claude/ /.local/share/applications/claude-code-* "
	"/.local/share/applications/mime* /.config/mimeapps.list",
	/* Codex's links to itself. */
	"/.codex/tmp/",
};

/* Git's own files, which come home as history or are made again. Its states end in capitals. */
static const char git_files[] =
	"/*[A-Z] /objects /refs /reftable /packed-refs /logs /index* /sharedindex.* /shallow /config* "
	"/commondir /gitdir /description /info /hooks/*.sample /modules /worktrees /lfs /rr-cache "
	"/rebase-* /sequencer /filter-repo /gc.* /fsmonitor--* /session-* /*.lock /*.pid";

static void add_words(struct patterns *list, const char *words)
{
	AUTO_FREE char *lines = xstrdup(words);

	for (char *rest = lines, *line; (line = strsep(&rest, " "));)
		patterns_add(list, line);
}

void harmless_load_git(struct patterns *list)
{
	add_words(list, git_files);
}

void harmless_load(struct patterns *list)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = home_directory();
	const char *moved = cache && home ? path_within(cache, home) : NULL;

	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		add_words(list, harmless[i]);
	if (moved && *moved) {
		AUTO_FREE char *line = format("/%s", moved);

		patterns_add(list, line);
	}
}
