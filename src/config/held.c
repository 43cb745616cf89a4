#include "session/config/held.h"

#include "session/config/settings.h"
#include "session/util/text.h"

/* Each list has patterns with spaces between them. They apply at any depth, and in either case. */
static const struct {
	const char *reason, *patterns;
} known[] = {
	{ "a repository's hooks and settings run code", ".git .hg .jj .sl .svn .bzr _darcs" },
	{ "git runs it as a hook",
	  ".husky .githooks .pre-commit-config.y*ml .lefthook* lefthook*.y*ml lefthook*.toml "
	  "lefthook*.json* .huskyrc* husky.config.* .lintstagedrc* lint-staged.config.* prek.toml "
	  "hk.pkl hk.local.pkl simple-git-hooks.* commitlint.config.* captainhook.json "
	  "grumphp.y*ml cog.toml" },
	{ "a shell runs it on entering the directory",
	  ".envrc .envrc.* .direnv .autoenv* .mise*.toml mise.toml mise.*.toml .mise .config/mise* "
	  "mise/config*.toml mise/conf.d devenv.nix devenv.local.nix devbox.json" },
	{ "it chooses the programs that run in this directory",
	  "rust-toolchain rust-toolchain.toml aqua.y*ml" },
	{ "Python runs it as it starts", "sitecustomize.py usercustomize.py site-packages/*.pth" },
	{ "an agent starts the servers in it",
	  ".mcp.json .cursor/mcp.json .vscode/mcp.json .roo/mcp.json .amazonq/mcp.json" },
	{ "an agent runs commands from it",
	  ".claude/settings*.json .claude/hooks .claude/skills .claude/commands .claude/agents "
	  ".claude/plugins .github/hooks opencode.json* crush.json kilo.json* conductor.json" },
	{ "an editor runs commands from it",
	  ".vscode/tasks.json .vscode/settings.json .vscode/launch.json *.code-workspace .idea "
	  ".zed .helix .devcontainer .devcontainer.json .exrc .*vimrc .nvim.lua .lazy.lua "
	  ".dir-locals*.el *.sublime-project Session.vim rust-analyzer.toml rust-project.json "
	  "eslint.config.* prettier.config.* stylelint.config.*" },
	{ "a push runs it, with the repository's secrets",
	  ".github/workflows .github/actions .gitlab-ci.yml .circleci .travis.yml .buildkite "
	  "Jenkinsfile* azure-pipelines*.y*ml bitbucket-pipelines.yml appveyor.yml "
	  "cloudbuild*.y*ml buildspec*.y*ml codemagic.yaml" },
	{ "it sets up later sessions", PROJECT_SETTINGS },
};

/* Better words for what is held in these directories for being unknown. */
static const struct {
	const char *reason, *patterns;
} owners[] = {
	{ "an agent may act on it",
	  ".claude .codex .gemini .qwen .agents .cursor .windsurf .clinerules .kiro .roo .opencode "
	  ".amazonq .continue .aider*" },
	{ "an editor may act on it", ".vscode .vs .fleet" },
	{ "a push may run it, with the repository's secrets", ".github .gitlab .gitea .forgejo" },
};

/* Files that hold no command, and that choose no program or plugin. */
static const char inert_files[] =
	/* For git, which takes no command from any of them. */
	".*ignore .gitattributes .gitmodules .gitkeep .keep .mailmap .git-blame-ignore-revs "
	/* For formatters and spelling checkers. Prettier's are judged by their content too. */
	".editorconfig .clang-format .rustfmt.toml .ruff.toml .style.yapf .isort.cfg .stylua.toml "
	".taplo.toml .ocamlformat .swift-format .oxfmtrc.json .prettierrc .prettierrc.json "
	".prettierrc.y*ml .prettierrc.toml .markdownlint.json .markdownlint.y*ml .shellcheckrc "
	".yamllint .yamllint.y*ml .codespellrc .typos.toml .browserslistrc "
	/* For people. */
	".env.example .env.sample .env.template .vscode/extensions.json .github/CODEOWNERS "
	".github/FUNDING.yml .github/labeler.yml .github/*_TEMPLATE/*.y*ml .nojekyll .DS_Store "
	/* The sources of a site, which run only when you build it. */
	".vitepress/** .vuepress/** .storybook/** "
	/* Instructions for agents, which are text as CLAUDE.md is. */
	".cursorrules .windsurfrules .cursor/rules/**/*.mdc";

/* A document is inert at the top of a dot-directory. Deeper, it may define a command or a skill. */
static const char *const document_suffixes[] = { ".md", ".txt", ".rst", ".png", ".jpg", ".gif" };
static const char document_dirs[] =
	".*/rules .*/instructions .*/steering .*/plans .*/specs .*/docs "
	".*/notes .*/memory .*/assets .*/images .*/*_templates "
	".*/*_TEMPLATE";

/* The held files whose commands run on this machine without anyone asking for them. */
static const char command_files[] =
	".envrc .envrc.* .autoenv* .husky/* .githooks/* .pre-commit-config.y*ml *lefthook*.y*ml "
	"*lefthook*.toml *lefthook*.json .huskyrc* .lintstagedrc* prek.toml hk*.pkl .mise*.toml "
	"mise.toml mise.*.toml mise/config*.toml .mise/config*.toml .config/mise.toml .mcp.json "
	".*/mcp.json .*/settings*.json .*/hooks.json .*/hooks/*.json .codex/config.toml "
	".cursor/environment.json .claude/scheduled_tasks.json opencode.json* crush.json";

struct held_names {
	/* A pattern's tag is its index in `reasons`. */
	struct patterns rooted;	  /* matched against the whole path */
	struct patterns anywhere; /* against each tail of it */
	struct patterns dotted;	  /* against each tail that starts with a dot, which few do */
	struct patterns owners, inert, document_dirs, command_files; /* against tails too */
	struct patterns released;
	LIST(const char *) reasons;
};

static void add_pattern(struct held_names *names, struct patterns *list, const char *line,
			const char *reason)
{
	struct pattern *pattern = patterns_add(list, line);

	list->fold_case = true;
	if (!pattern)
		return;
	pattern->anchored |= list != &names->rooted;
	pattern->tag = names->reasons.len;
	*list_push(&names->reasons) = reason;
}

static struct patterns *list_for(struct held_names *names, const char *line)
{
	const char *slash = strchr(line, '/');

	if (*line == '.')
		return &names->dotted;
	return slash && slash != line && slash[1] ? &names->anywhere : &names->rooted;
}

/* With a NULL `list`, each pattern goes to the list of held names that suits it. */
static void add_patterns(struct held_names *names, struct patterns *list, const char *patterns,
			 const char *reason)
{
	AUTO_FREE char *copy = xstrdup(patterns);

	for (char *rest = copy, *line; (line = strsep(&rest, " "));)
		add_pattern(names, list ?: list_for(names, line), line, reason);
}

struct held_names *held_names_new(const struct strings *patterns)
{
	struct held_names *names = xcalloc(1, sizeof(*names));

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		add_patterns(names, NULL, known[i].patterns, known[i].reason);
	for (size_t i = 0; i < ARRAY_SIZE(owners); i++)
		add_patterns(names, &names->owners, owners[i].patterns, owners[i].reason);
	add_patterns(names, &names->inert, inert_files, NULL);
	add_patterns(names, &names->document_dirs, document_dirs, NULL);
	add_patterns(names, &names->command_files, command_files, NULL);
	list_each (line, patterns) {
		if (**line == '!')
			patterns_add(&names->released, *line + 1);
		else
			add_pattern(names, list_for(names, *line), *line, "your settings hold it");
	}
	return names;
}

void held_names_free(struct held_names *names)
{
	if (!names)
		return;
	patterns_release(&names->rooted);
	patterns_release(&names->anywhere);
	patterns_release(&names->dotted);
	patterns_release(&names->owners);
	patterns_release(&names->inert);
	patterns_release(&names->document_dirs);
	patterns_release(&names->command_files);
	patterns_release(&names->released);
	free(names->reasons.at);
	free(names);
}

void held_names_add(struct held_names *names, const char *pattern, const char *static_reason)
{
	add_pattern(names, &names->rooted, pattern, static_reason);
}

/* The tails of "a/b/c" are itself, "b/c" and "c". */
static const char *next_tail(const char *tail)
{
	return skip_prefix(strchrnul(tail, '/'), "/");
}

static const char *reason_in(const struct held_names *names, const struct patterns *list,
			     const char *path, bool is_dir)
{
	const struct pattern *found = patterns_cover(list, path, is_dir);

	if (found)
		return names->reasons.at[found->tag];
	if (!is_dir && patterns_lead_below(list, path))
		return "it takes the place of a directory with held paths";
	return NULL;
}

static const char *known_reason(const struct held_names *names, const char *path, bool is_dir)
{
	const char *reason = reason_in(names, &names->rooted, path, is_dir);

	for (const char *tail = path; tail && !reason; tail = next_tail(tail)) {
		if (*tail == '.')
			reason = reason_in(names, &names->dotted, tail, is_dir);
		if (!reason)
			reason = reason_in(names, &names->anywhere, tail, is_dir);
	}
	/* Git takes any directory with this file for a repository, and obeys its "config". */
	if (!reason && !is_dir && streq(path_name(path), "HEAD"))
		return "it can make its directory a repository";
	return reason;
}

static bool is_inert_file(const struct held_names *names, const char *tail)
{
	const char *below = next_tail(tail);

	if (patterns_find(&names->inert, tail, false))
		return true;
	if (!below)
		return false;
	/* Such as ".claude/.gitignore". */
	if (*path_name(tail) == '.')
		return patterns_find(&names->inert, path_name(tail), false);
	return is_one_of(strrchr(tail, '.'), document_suffixes, ARRAY_SIZE(document_suffixes)) &&
	       (!next_tail(below) || patterns_cover(&names->document_dirs, tail, false));
}

struct hold held_by_name(const struct held_names *names, const char *path, bool is_dir)
{
	const char *reason = known_reason(names, path, is_dir);

	if (reason)
		return (struct hold){ reason };
	for (const char *tail = path; tail; tail = next_tail(tail)) {
		/* Where git ignores these, as it nearly always does, they need only --ignored. */
		if (path_within(tail, "__pycache__") || path_within(tail, "site-packages"))
			return (struct hold){ "any Python program may load it",
					      .by_default = true };
		if (*tail != '.' || (!is_dir && is_inert_file(names, tail)))
			continue;
		reason = reason_in(names, &names->owners, tail, true);
		if (reason)
			return (struct hold){ reason };
		return (struct hold){ "a tool may act on a dot-path unasked", .by_default = true };
	}
	return (struct hold){ 0 };
}

bool held_is_released(const struct held_names *names, const char *path, bool is_dir)
{
	return patterns_cover(&names->released, path, is_dir);
}

bool may_hold_commands(const char *path)
{
	return *path == '.' || strstr(path, "/.") || has_suffix(path, "ml") ||
	       strstr(path, ".json") || has_suffix(path, ".pkl");
}

bool held_runs_commands(const struct held_names *names, const char *path)
{
	for (const char *tail = path; tail; tail = next_tail(tail))
		if (patterns_find(&names->command_files, tail, false))
			return true;
	return false;
}
