session.ini(5)

# NAME

session.ini - settings, agent profiles and hooks for session(1)

# SYNOPSIS

_/etc/session/config.ini_++
_$XDG_CONFIG_HOME/session/config.ini_++
_PROJECT/.session.ini_++
_/etc/session/profiles/NAME.ini_++
_$XDG_CONFIG_HOME/session/profiles/NAME.ini_

# DESCRIPTION

Most projects need no settings. *session config* shows each value with the file and line that set
it, and the mounts that result. If a command fails in a session, *session trace* finds the settings
that it needs. *GLOSSARY* in *session*(1) defines the terms used here.

```
# ~/.config/session/config.ini
hide = .env
pre-commit = /usr/share/session/hooks/refuse-secrets

[project ~/work/shop]
net = allow
allow-host = @npm, mirror.example.com
host-port = 5432
ro = ~/work/design-system
env-command = ANTHROPIC_API_KEY=pass show shop/anthropic
```

Settings are read in this order. A later value replaces an earlier one, except that a key which
takes a list, such as *hide*, collects all its values.

. The system's file.
. Your file.
. The sections *[project* _PATH_*]* of your file, which apply to the projects at or below _PATH_.
. The project's _.session.ini_.
. The options of *session run*.

## Trust

Anyone may have written a project's _.session.ini_. So until you trust that file, it can only
tighten the sandbox. It can add to *hide*, *hold* and *deny-program*, choose a more restrictive
*net*, lower a limit such as *memory*, set *keys = outside*, turn *command-log* on, and turn
*ssh-agent*, *gpu* or *sudo* off. Its other lines, such as *rw = ~/.ssh*, are ignored, and *run*
says so.

*session trust* accepts the file's exact content, for the project at that path. Any change to the
file ends the trust, and so does *session trust --revoke*. The file must not be a symlink.

A trusted file can run commands on the host, so read it first. The trust does not cover the scripts
that the file names. A session's changes to those scripts are held, but a *git pull* can change
them.

## Syntax

A line is _KEY_ *=* _VALUE_, a section name in brackets, or a comment that starts with *#* or *;*.
Put keys before the first section, or under *[session]*. The letter case of keys does not matter.
Neither do indentation, a byte order mark or the kind of line ending. A file must be UTF-8 and at
most 1 MB. A line may have any length.

Repeat a key to add to a list. Several hosts, ports or variable names may also share a line, with
spaces or commas between them, as in *host-port = 5432, 6379*. A no-break space, as in text pasted
from a web page, counts as a space.

A comment may follow a value, after a space. Use quotes to keep *#* or *;* in a value, or a space
or a comma in a pattern, as in *hide = "my notes"*. If the value is a command, it is the whole rest
of the line.

_PATH_
	A path, relative to the project. It may start with *~*, *$NAME*, *${NAME}* or
	*${NAME:-*_PATH_*}*.

_PATTERN_
	A pattern as in a *gitignore*(5) file at the top of the project. A key takes up to 1000
	patterns.

_SIZE_
	A size such as *500 MB* or *2G*. The units are powers of 1024.

_TIME_
	A duration such as *12h* or *30 days*.

*yes*|*no*
	A switch. *on*, *off*, *true*, *false*, *1* and *0* work too.

A mistake stops the command. The message gives the file, the line and the most similar valid key.

# SETTINGS

## What a session sees

*ro* = _PATH_
	Makes a file or directory of the host visible, read-only. A missing path is reported and
	skipped. A path in the project that leads out of the project through a symlink is refused.

	A directory is mounted through an overlay, so the host's sockets in it do not work. If the
	host replaces a file that a running session has already read, the session may see the old
	file until its next run.

*rw* = _PATH_
	Like *ro*, but writable. The writes go straight to the host. *diff* does not show them, and
	*discard* does not take them back.

*hide* = _PATTERN_
	Leaves the matching paths of the project out of new sessions. With *hide = .env*, a session
	has no _.env_ at all, and a commit never touches yours. If a hidden file is in git's history,
	the agent can still read it from there.

*env* = _NAME_ | _PREFIX_\* | _NAME_=_VALUE_
	Passes one of your variables, passes all that start with _PREFIX_, or sets a variable. By
	default, a command gets only the variables for the terminal, the locale, certificates and
	toolchains, and those of its profile.

*env-file* = _NAME_=_PATH_++
*env-command* = _NAME_=_COMMAND_
	Sets a variable to the first line of a file, or to the first line that a shell command prints on
	the host. The value is read again for every command that starts in a session of the project, and
	is never stored or logged. If the variable is a profile's *key*, such as *ANTHROPIC_API_KEY*,
	only commands with that profile get it, and as a placeholder.

*token* = _NAME_ _RULE_... [*file=*_PATH_ | *command=*_COMMAND_]
	Lets every command use a token toward some hosts, without being able to read it. See *API KEYS
	AND TOKENS*.

*keys* = *outside*|*inside* (default *outside*)
	With *inside*, an agent gets its API keys themselves, and not placeholders.

*mcp* = _SERVER_...
	The MCP servers that get their secrets, as in *mcp = github*. See *MCP servers*.

*profile* = _NAME_
	Uses this profile for every command. See *AGENTS*.

*toolchains* = *yes*|*no* (default *yes*)
	Gives sessions your development tools; see *TOOLCHAINS*. With *no*, a session gets only your
	git identity and the command's own program. It then has none of your package mirrors, and a
	tool that you show with *ro* keeps the secrets in its settings.

*ssh-agent* = *yes*|*no* (default *no*)
	Forwards *$SSH_AUTH_SOCK*, and makes _~/.ssh/known_hosts_ visible. The coding agent cannot
	read your SSH keys, but it can use all of them while it runs.

*gpu* = *yes*|*no* (default *no*)
	Passes the devices for rendering and computing, such as _/dev/dri/renderD128_, _/dev/kfd_ and
	_/dev/nvidia0_. This exposes their drivers, which are a lot of kernel code, to the sandbox.

*directory-renames* = *yes*|*no* (default *yes*)
	With *no*, renaming a directory that existed when the session began fails with EXDEV.

	A sandbox can have only one seccomp listener, and *directory-renames*, *command-log* and
	*deny-program* all use it. Do without all three if a program in the session needs its own.

*sudo* = *yes*|*no* (default *yes*)
	With *no*, *sudo* in a session refuses, and the system stays read-only. A session that has
	installed packages runs without them until the setting is *yes* again. See *SYSTEM PACKAGES*
	in *session*(1).

There is no key for Docker's socket. Whoever can reach that socket can mount the host's root
directory in a container, so no sandbox would be left.

## Limits and commands

*memory* = _SIZE_, *cpus* = _N_, *pids* = _N_, *disk* = _SIZE_
	Limit what a session uses, as in *memory = 8 GB*. *none* lifts a limit that an earlier file
	has set. See *RESOURCE LIMITS* in *session*(1).

*command-log* = *yes*|*no* (default *yes*)
	Records each program that starts, for *session log --commands*.

*deny-program* = _NAME_...
	Makes programs unavailable, in whichever directory they are: *deny-program = terraform kubectl*.
	Starting one fails with "Permission denied", and is logged. A symlink to such a program is
	denied too, but a script whose *#!* line gives the program's path is not.

	This is a guard rail, not a boundary. It stops an agent that reaches for the program by habit.
	An agent that wants to can copy the program to another name, or do the same thing with a
	script. To keep an agent from a service, withhold the credentials or the network.

## Network

*NETWORK* in *session*(1) has the details.

*net* = *public*|*allow*|*none*|*host* (default *public*)
	*public* reaches the internet, but not this machine or private networks. *allow* reaches only
	the profile's hosts and the hosts that you list. *none* reaches nothing. *host* shares the
	host's network.

*allow-host* = _HOST_
	Allows a name, \*._SUFFIX_, an address or a CIDR range, each with an optional :_PORT_. *@npm*,
	*@pip*, *@cargo* and *@apt* stand for the registries that those tools are set to use.
	*session allow --save* adds such a line.

*host-port* = _PORT_
	Lets a session reach that port on the host's loopback interface.

*publish* = _PORT_
	Makes that port of a session reachable on the host, at 127.0.0.1 and the same port number.

## Freezing and committing

*hold* = _PATTERN_
	Holds changes to the matching paths; see *HELD PATHS*. Letter case is ignored, and a pattern
	matches at any depth unless it starts with a slash. *!*_PATTERN_ releases the matching paths,
	even those that a built-in rule holds.

*packages* = _PATTERN_
	Marks ignored directories as ones that an install command fills, in addition to the built-in
	_node_modules_, _.venv_ and _vendor_. Such a directory is copied once for all sessions,
	whatever its size, and the trash may delete it to save space.

*copy-limit* = _SIZE_ (default *2 GB*)
	An ignored directory with more than this much to copy is left out of sessions, and reported.
	Packages and the holes in sparse files do not count. If git tracks a file in the directory,
	such as _data/.gitkeep_, sessions get only that file.

*include* = _PATTERN_
	Copies the matching directories even if they exceed *copy-limit*, as in *include = data*.

*test* = _COMMAND_
	A commit goes ahead only if this shell command succeeds, in a sandbox, on the merged result. An
	example is *test = make check*. See *THE MERGE QUEUE* in *session*(1).

*trash-size* = _SIZE_ (default *2 GB*)
	When the trash is larger than this, or the disk is nearly full, the trash deletes the caches,
	packages and build output that git ignores. Even below this size, only the two newest entries
	keep all such files, and the older ones share a hundredth of _SIZE_ for them. The changes that
	the newest commit left out are always kept. No other kind of file is ever deleted for its size.

*trash-age* = _TIME_ (default *14 days*)
	How long *session undo* can bring work back. The newest entry of the trash is always kept.

## The terminal

*detach-key* = *ctrl-*_KEY_|*none* (default *ctrl-\\*)
	The key that leaves a run in the background, as in *detach-key = ctrl-q*. The command never
	gets this key. _KEY_ is a letter or one of *\\ ] ^ \_*, but not *h*, *i*, *j* or *m*, which
	terminals send for Backspace, Tab and Enter.

# HELD PATHS

Some files make the host run code without your asking. For example, direnv runs _.envrc_ when you
enter its directory. An agent could use such a file to escape the sandbox, so a change to the file
is _held_: a commit applies the change only after your yes, or with *--allow*.

The rules below apply in every directory, and ignore letter case. To release a path for good, write
for example *hold = !.github/workflows*.

## Paths held for their names

A _dot-path_ is a path with a component that starts with a dot, such as _.npmrc_ or
_web/.cursor/environment.json_. Every dot-path is held, except for these, which are known to run
nothing:

- Ignore files, _.gitattributes_, _.gitmodules_, _.mailmap_ and _.gitkeep_.
- _.editorconfig_, and formatter settings that are plain data, such as _.clang-format_. A
  _.prettierrc_ is held only if it names a plugin or a module.
- Documents and pictures at the top of a dot-directory, or in its subdirectories _rules_, _docs_,
  _plans_ and the like. So _.claude/notes.md_ is applied, and _.claude/commands/ship.md_ is held.
- The sources in _.vitepress_, _.vuepress_ and _.storybook_.
- _.env.example_, _.vscode/extensions.json_, and GitHub's templates and _CODEOWNERS_.
- Packages and build output that git ignores, such as _.venv_. They need *--ignored* instead.

CI workflows are held, because a push runs them with the repository's secrets. Some files without a
dot are held too, such as _Jenkinsfile_, _mise.toml_, _lefthook.yml_, _hk.pkl_,
_rust-toolchain.toml_, _rust-analyzer.toml_, _eslint.config.js_ and _opencode.json_.

The internal files of a git repository are held wherever the repository is, even if it is bare. Any
file named _HEAD_ is held, because that file can turn its directory into a repository.

## Paths held because a setting names them

A project file is also held if one of these names it:

- Git's config at any level, or a git hook. With *filter.nb.clean = tools/strip*, the script
  _tools/strip_ is held.
- A hook, status line or MCP server in an agent's settings, in your home or in the project.
- A hook or an *env-command* in the settings that this page describes.
- A held file whose commands run automatically, such as _.pre-commit-config.yaml_. If _.envrc_ has
  *source env.sh*, then _env.sh_ is held.
- One of your environment variables, or the start-up file of your shell or editor.
- An *@* import in your own instructions, such as _~/.claude/CLAUDE.md_ or an _AGENTS.md_ above the
  project. If one imports _rules.md_ in the project, or links to it, _rules.md_ is held.
- A held symlink, or a symlink among your dotfiles. If _~/.bashrc_ links to _bashrc_ in the project,
  _bashrc_ is held. Every link in a chain is held, even if the final target does not exist yet.

If a file held in this way is a script, whatever it runs is held too: its interpreter, the scripts
and modules that it names, and the _Makefile_ if it calls *make*. Documents that it names are not
held. If the script calls *npm*, a change to _package.json_ is held, unless it changes only the
dependencies and the description. For each held path, *session status* shows the setting or file
that names it.

If the project is itself a tool's settings directory, such as _~/.config/nvim_, every file in it is
held.

On another branch than yours, a changed file is held if it has the same file name as one of these.
A rename or a symlink on that branch could make the two the same file.

## Paths held because they are on a search path

If a directory of the project, say _bin_, is on your *PATH*, a new program in that directory is
held. A changed program there is held if it shadows another program of the same name, as _bin/ls_
would. Likewise, a new library on *LD_LIBRARY_PATH* is held. A new Python module is held if it is on
*PYTHONPATH*, or beside a held script that imports modules.

## What is not held

Code that runs only when you ask is not held. That includes your source files, and a Makefile that
no hook calls. Source files are not held even if one of your hooks builds or tests the project, so
that hook runs the source files that you have committed from a session.

## How often changes are held

The script _tests/survey/holds_ in the source replayed the last 300 git commits of five projects,
each commit in a session, with no git hook installed. One commit in eight had a held change, and
nearly all of those commits changed CI.

[[ *Project*
:] *Commits held*
:] *For CI workflows*
:[ *Other reasons*
|  ripgrep
:  16
:  15
:  _.nvim.lua_
|  Vite
:  27
:  22
:  _eslint.config.js_, _.github/renovate.json5_
|  FastAPI
:  33
:  31
:  bots' settings in _.github_, a pre-commit hook's files
|  Gin
:  51
:  41
:  _.golangci.yml_, _.goreleaser.yaml_
|  curl
:  53
:  46
:  _.github/scripts_

# HOOKS

*pre-run*, *post-run*, *pre-commit*, *post-commit*, *post-discard* = _COMMAND_
	Runs a shell command on the host, in the project's directory. The command has no input, and
	its output goes to stderr. Several hooks for one key run in order, until one fails.

*attention* = _COMMAND_
	Runs when an agent on a terminal asks a question, finishes a turn or fails, at most once a
	second. It also runs when any run is denied a host, or starts a server. Nothing waits for the
	command, and its output is thrown away. For example: *attention = notify-send
	"$SESSION_HOOK_NAME" -- "$SESSION_HOOK_MESSAGE"*.

If a *pre-run* or *pre-commit* hook fails, the run or the commit stops and nothing is changed. The
failure of any other hook is only a warning. A hook may call *session*, and that call runs no hooks.

Hooks get your environment, without the entries that lead into the project. To use a program in the
project, give its path, as in *.venv/bin/ruff*. Hooks also get these variables:

*SESSION_HOOK*
	The hook's key, such as *pre-commit*.

*SESSION_HOOK_NAME*, *SESSION_HOOK_PROJECT*
	The session's name, and the project's path.

*SESSION_HOOK_PROGRAM*
	The path of the *session* program.

*SESSION_HOOK_STATUS*
	The command's exit status. Only *post-run* hooks get it.

*SESSION_HOOK_DETACHED*
	Set for the hooks of a run with *-d*, or of one that has been detached. For *attention*, set if
	no terminal is attached.

*SESSION_HOOK_REASON*, *SESSION_HOOK_MESSAGE*
	For *attention*: *waiting*, *done* or *failed*, and the agent's question if it gave one. The
	agent wrote the message, so quote it. The reasons *denied* and *server* come with a line that
	names the host or the server's address.

Three ready-made hooks are installed in _PREFIX/share/session/hooks_:

*test-before-commit* _COMMAND_...
	A *pre-commit* hook that runs your tests in a synced fork of the session. They see the merged
	result, and nothing that they write is committed. Prefer the setting *test*, which tests again
	if the project changes meanwhile. Use this hook if your tests need the agent's ignored files or
	held changes.

*refuse-secrets*
	A *pre-commit* hook that stops a commit which adds a private key or a well-known kind of
	token, unless that line says "not a secret". The hook reads *session diff*, so it misses a
	secret that one git commit adds and a later one removes.

*notify*
	Shows a desktop notification, with *notify-send*(1). As an *attention* hook, it tells you that
	an agent needs you, was denied a host or has started a server. As a *post-run* hook, it tells
	you that a detached session has ended. You can set it for both.

# TOOLCHAINS

A session does not see your home directory. Its own home starts empty, and gets the following.

Programs
	The programs on your *PATH*, read-only, with their libraries and the targets of their
	symlinks. The versions that nvm, fnm, Volta, mise, asdf, rustup, pyenv, uv, rbenv and SDKMAN
	have installed are included. These tools can install more, such as a version that the project
	pins. What they install stays in the session, and is never committed. If the project's _.venv_
	uses the Python of a conda environment, that environment is included even if it is not active.

	If _~/.tool/bin_ is on *PATH*, a session also gets _lib_, _libexec_, _include_ and _share_ in
	_~/.tool_, but not _~/.tool/credentials_. *session* knows which other directories Go, a JDK,
	conda and a virtualenv need. For other tools, add them with *ro*. Broad directories, such as
	your home and _~/.local_, never become visible because they are on *PATH*.

Caches
	The caches of npm, npx, pnpm, Yarn, Bun, cargo, pip, uv, Poetry, Go, Maven, Gradle, ccache,
	pre-commit, Puppeteer and Cypress. A session can write to them through overlays, and those
	writes are never committed. A cache is not frozen, and contains what your other projects
	downloaded. Each cache costs a running session about 24 KB. So if there are many caches, a cache
	starts empty unless the project shows signs of using it. Playwright's browsers are read-only,
	and their profiles are hidden.

Mirrors
	A session uses your package mirrors, whether a variable such as *PIP_INDEX_URL* or *GOPROXY* names
	them, or a file such as _~/.npmrc_, _/etc/pip.conf_ or Maven's _settings.xml_. Logins and tokens
	are removed, but the address stays. So a mirror that needs a login refuses the tool, and the tool
	does not turn to the public registry.

	For npm's *\_authToken*, or a _USER_:_PASSWORD_ in a mirror's URL, *run* prints a *token* line.
	With that line, tools can download from the mirror, but cannot publish or read the login; see
	*Your own tokens*. Any other login, such as Maven's, needs *ro = ~/.m2/settings.xml* or
	*env = PIP_INDEX_URL*, and the agent can then read it.

	With *net = public*, the host and port of each mirror are reachable, even at a private address or
	on this machine. A mirror that only the project's files name needs *allow-host*.

Dotfiles
	Copies of git's config with its includes, of your shell's start-up files, and of the package
	managers' settings. Git's signing is turned off. An _.envrc_ that you have allowed is allowed
	inside too, so *direnv exec . make* runs with its variables.

	The copies keep a value only if it is known to be harmless: a path, a switch, a small number, or
	the value of a known setting such as *EDITOR* or *registry*. For example, *export DB=hunter2*
	becomes *export DB*. To pass that value, set *env = DB*. Aliases and functions are kept, and the
	same rule applies to the values in them. Comments are removed, and so are user names and
	passwords in URLs. A function's own variables and default arguments also keep common words and
	those of up to three letters, as in *local ext=ts* and *${1:-main}*. *session config* lists what
	each copy lacks.

Git's settings
	The same rule applies to the repository's config. To pass a setting that is withheld, name it
	in git's config: *git config --add session.share transcrypt.password*. In that name, *\**
	matches any text.

	While a setting such as that password is withheld, git's filters fail in a session, with a
	message that names the setting. Otherwise a filter could encrypt files with an empty password.
	Filters that are known to need no secret still run, such as Git LFS, nbstripout and *sed*.

Files whose purpose is to store tokens are never visible. Examples are _~/.git-credentials_,
_~/.netrc_ and cargo's _credentials.toml_.

# AGENTS

A _profile_ describes what an agent needs. The command's name picks the profile, unless you give
*--profile*. Profiles for *claude*, *codex* and *gemini* are built in.

Every command gets a snapshot of each agent's _state directory_, such as _~/.claude_. Only a command
with the agent's profile gets that agent's keys and login.

## State

In the state directory, a session sees the agent's settings, and this project's conversations and
history. It does not see other projects' conversations, or the host's login. A commit treats the
changes there as follows:

[[ *Claude Code*
:[ *Codex*
:[ *Gemini CLI*
:[ *Result*
|  transcripts, plans, tasks, file history
:  rollouts
:  chats
:  applied
|  _history.jsonl_
:  _history.jsonl_
:  -
:  new lines added
|  the project's memory
:  -
:  the project's memory
:  shown as a patch, applied
|  settings, _CLAUDE.md_, hooks, skills, plugins
:  _config.toml_, _AGENTS.md_, hooks, rules, skills
:  settings, _GEMINI.md_, commands, extensions
:  held

A commit drops the agent's caches and locks, and does not delete a record that the agent deleted. A
session does not see a file of yours that the profile does not name. If the agent writes such a
file, a commit does not apply it, and *status* lists it as outside the project.

An agent's bookkeeping in its settings, such as a dialog's answer or the model that you chose, is
remembered for later sessions, and is not a change. The host's file stays as it is, and if you later
choose otherwise there, that wins. Any other change to the file is held. If the file is a symlink, it
is read-only and nothing is remembered.

Your settings may be symlinks into a dotfiles repository, as when _~/.claude/settings.json_ links to
_~/dotfiles/claude.json_. Such symlinks work in a session, and their targets are read-only. If the
project is that dotfiles repository, the login and the records are hidden in the project too, and
changes to the settings are held.

Keys that you wrote into an agent's settings, say under *env* in _~/.claude/settings.json_, serve
only commands with that agent's profile, which see placeholders there. Any other command sees a
read-only copy of the file without the keys. Your own file keeps them.

After a commit, Codex on the host can resume the session's conversation by its id. Codex's *--last*
does not find the conversation, because it uses an index that a commit does not update. In a new
session, Claude Code does not have the plans and file history of earlier sessions.

Each session has a private copy of _~/.claude.json_, with Claude Code's flags, its preferences and
its trust in this project. Codex starts without its daemon, which would end with the run.

## What your settings name

A session sees, read-only, the files that your own settings name:

- an agent's hooks, status line, MCP servers and local plugins
- the *@* imports of _CLAUDE.md_ and _GEMINI.md_
- git's global *core.hooksPath*
- the certificates in the settings of git, npm and pip, and in variables such as *SSL_CERT_FILE*; of
  a directory, only the certificates

It also sees _~/.agents_, and each _CLAUDE.md_, _AGENTS.md_ and _GEMINI.md_ above the project.

A script comes with what it needs to run: its interpreter, the scripts and modules that it loads, its
package's dependencies, and the data that it names beside itself. If a hook runs
_~/guards/check.sh_, which sources _lib.sh_, the session has those two files and no other in
_~/guards_. A path that a script computes is not found. *session trace* names it, and *ro* shows it.

Only your own files count. A setting or a symlink makes nothing visible if it is in the project, or
if the agent wrote it in a session. A file that may hold a secret, such as one in _~/.ssh_, stays
hidden even if it is named, and *run* says so. So does a certificate's file that also has a private
key.

Instructions in another git repository, or among an agent's records of a project, can import only
files in the same place. If _~/.claude/CLAUDE.md_ imports _~/work/api/rules.md_, that file can import
_docs/style.md_ but not _~/notes.md_. Nor is a symlink there followed to the outside. An agent's own
settings, such as _~/.claude/CLAUDE.md_, can import any file, even if they link into a repository.

Only the agent itself sees the secrets in a _.env_ file beside its hooks, skills or plugins. Other
commands get a copy without them.

## MCP servers

Your MCP servers for Claude Code, Codex and Gemini CLI start in a session, without the secrets in
_~/.claude.json_ or in your environment. *session config claude* names each server that lacks one.
*session run --mcp github claude* gives the server *github* its secrets, which are not stored with
the session. For a remote server, a *token* is safer, since the agent cannot read it. A secret that
is written out in Codex's or Gemini's own settings file goes to that agent, like any other key
there.

Among a server's arguments, a secret is a word that is shaped like a key, the value of an option such
as *--token* or *-p*, or a variable such as *DB=hunter2*. A password that stands alone, or after an
unknown option, is not recognized. Put it in the server's *env*.

A server that *claude mcp add* adds in a session is held, as _~/.claude/added-mcp-servers.json_. Once
you have committed that file, *claude --mcp-config ~/.claude/added-mcp-servers.json* loads it.

A server that listens on the host, such as _http://localhost:8112_, runs outside the sandbox and
could change the real project. So it is reached only with *host-port = 8112*. A directory that a
server is told to serve needs *ro*.

## Logins

An agent with an API key needs no login; see *API KEYS AND TOKENS*. Otherwise log in once inside any
session: with a subscription, a Console login, or a key typed into Gemini CLI. All later and
concurrent sessions, of every project, share that login. The agent can read a subscription's login,
and a key that was typed into Gemini CLI. To keep that key outside, run *session logout gemini*, and
write *GEMINI_API_KEY=*_KEY_ into _~/.gemini/.env_.

Sessions cannot use a copy of the host's subscription login: a refresh token works only once, so the
copy would log the host out. Keys do not have that problem. So Claude Code can use the key of the
host's Console login, and Gemini CLI the one in _~/.gemini/.env_. Other commands get neither.

Between runs, the store keeps only the credential file. If the agent reports a different account
than before, *run* tells you. An agent could replace the credential and hide that it did. The change
is then noticed only when an agent next records the account (see *account* under *[login]*).

*session logout* clears the login. It also clears the few answers that sessions remember for each
other, such as your trust in a folder.

## Providers

A provider that your own settings name works with no options: *env* in _~/.claude/settings.json_,
*model_providers* in _~/.codex/config.toml_, or _~/.gemini/.env_. So does *session run codex --oss*,
for Ollama. A project's settings open no port of your machine. *run* names the line that would, such
as *host-port = 8111*.

Credentials for Bedrock and Vertex open more than a model, so you grant them yourself. *run* names
the line, such as *env = AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY* or *ro = ~/.aws*.

# API KEYS AND TOKENS

An agent can use its API key, but cannot read it. Inside the session, *ANTHROPIC_API_KEY* has the
value _placeholder-for-ANTHROPIC_API_KEY_. Connections to the key's hosts go to the _keeper_, a
process outside the sandbox, which puts the key in the placeholder's place. Other connections are
not decrypted.

This needs no settings. It covers the variables that a profile lists under *key*, wherever they are
set: in your environment, by *env*, *env-file* or *env-command*, or in the agent's own settings. It
also covers Codex's *experimental_bearer_token* and secret *http_headers*, and the key of a Console
login or of *codex login*. To replace the key of *codex login*, run *session logout codex* first. A
value of fewer than 8 characters is taken for a dummy, and is passed as it is.

If *env* passes such a variable to another command, such as a shell or a test, that command gets the
placeholder too, and the key works toward the same hosts.

A key goes to the agent's provider (*key-host* in its profile), and to a base URL in your variables
or in the agent's settings, even a plain _http://localhost:4000_. A key that Codex's settings name
beside a *base_url* goes only there. A URL that only the agent's command line or the project's files
name gets the placeholder, and not the key.

The key is put only into a header for authentication: *Authorization*, Basic included, or one whose
name ends in *api-key*, *apikey*, *subscription-key*, *-token*, *-auth* or *-authorization*. In a
URL or a body, the placeholder stays.

With *keys = inside* or *--net host*, the agent gets its keys themselves. If that changes between
the runs of one session, the agent's settings files that have keys are read-only.

## Your own tokens

One line gives every command the use of a token:

```
token = GH_TOKEN @github-read command=gh auth token
token = NPM_TOKEN npm.example.com file=~/.config/npm-token
token = LINEAR_TOKEN mcp.linear.app
```

The line names the variable, then the requests that may carry the token, and last its source. The
source is the first line of a file, or of what a command prints on the host. Without a source, the
value is your own variable's. The hosts are allowed, even with *net = allow*.

A program such as *gh*, or an MCP server with the header _Bearer ${LINEAR_TOKEN}_, finds the
placeholder in the variable. A request with no credential at all gets the token too, so *git fetch*
over HTTPS and *npm install* need no login inside. It is sent as a bearer token, or as Basic
authentication if the request is git's or the value has the form _USER_:_PASSWORD_.

Only your own and the system's settings can have *token*. A project's file cannot, even if you trust
it; use a *[project]* section. A token never enters a session: *keys = inside* does not pass it, and
with *--net host* there is none. A session can have 64 keys and tokens.

## Rules

A rule is [*!*][_METHOD_,...*:*][*http://*]_HOST_[*:*_PORT_][_/PATH_]. A request gets the token if it
matches some rule, and no rule that starts with *!*. Otherwise a request with the placeholder is
answered with status 403, and *session log* shows it.

[[ *Rule*
:[ *Matches*
|  api.example.com
:  every request over HTTPS, on port 443
|  \*.example.com:8443
:  every name below example.com, on that port
|  http://localhost:4000
:  plain HTTP to that port of this machine
|  GET,HEAD:example.com/v1/\*
:  reading below /v1; the \* matches slashes too
|  !example.com/admin/\*
:  keeps the token from everything below /admin
|  GRAPHQL:example.com/graphql
:  a POST of JSON, up to 1 MB, whose query lacks the word "mutation"
|  WEBSOCKET:example.com
:  opening a websocket, which GET does not cover
|  @github
:  git and the API, but for the REST endpoints that add keys or make tokens
|  @github-read
:  fetching, GET and HEAD, and GraphQL queries

Paths are compared after decoding, and without their query. A final slash, as in _example.com/v1/_,
means everything below.

A *!* rule errs toward refusing. It ignores case, a final slash and an extension, so
_!example.com/keys_ covers _/Keys/_ and _/keys.json_. Its GET covers HEAD and WEBSOCKET, and its
GRAPHQL covers every POST.

Servers may read a path such as _/a/../b_ or _/a;b_ in several ways. Such a path matches every *!*
rule that it might lead to, and no other rule that has a path. A query with _\_method=_ makes the
method uncertain in the same way. Headers that override the method or path are removed. A form's
body is not searched, so for a server that takes _\_method_ there, allow no POST.

## Certificates and proxies

The keeper makes a certificate authority (CA) for each run, which can vouch only for the keys'
hosts. The session has it in the system's bundle, and in the files named by variables such as
*SSL_CERT_FILE* and *NODE_EXTRA_CA_CERTS*. A program with its own list of CAs, such as Java, cannot
reach the keys' hosts. Nor can one that needs HTTP/2, as gRPC does, or a client certificate.

The keeper checks each server's certificate against the system's CAs, and against those that these
variables or your settings for git, npm, pip and Cargo name. A file in the project does not count. It
connects through your proxy, if you have one.

# PROFILES

A file _profiles/NAME.ini_ defines the profile _NAME_, or adds to an existing profile of that name.
This one is for an agent named *helper*:

```
command = helper
key = HELPER_API_KEY
host = api.helper.example

[state]
path = ~/.helper
hold = /config.toml
collect = /chats/*
```

A _MEMBER_ of a settings file is written as the file's name in the state directory, and then the path
in it, as in *settings.json/ui/theme*. The file may be JSON, TOML or _.env_. A step may be a pattern,
or *{project}*.

*command* = _NAME_...
	The commands that get this profile.

*env* = ...
	Variables to pass or set, as under *SETTINGS*.

*key* = _NAME_...
	Variables that contain an API key. The agent gets placeholders for them, and if one is set, no
	login is needed.

*key-host* = _RULE_...
	The requests that may carry those keys, besides those to a base URL; see *Rules*. The default
	is *host*. The shipped profiles deny the endpoints that make new keys.

*url* = _NAME_...
	Variables that contain the provider's base URL. They are passed, and the session may connect
	to that URL even if it is on loopback or at a private address.

*host* = _HOST_...
	The hosts that the agent may reach with *net = allow*.

*publish* = _PORT_...
	Ports to publish, so that your browser can reach the agent's login callback.

*ro* = _PATH_
	A path to make visible, read-only, if it exists.

## [state]

*path* = _PATH_
	The agent's state directory.

*variable* = _NAME_
	A variable that relocates the state directory, such as *CLAUDE_CONFIG_DIR*. Every command
	gets this variable, since every command gets the directory.

*per-project* = _DIRECTORY_
	A subdirectory in which the agent keeps one directory for each project. In the patterns below,
	*{project}* stands for this project's directory. By default, its name is the project's path with
	a dash for each character that is not a letter or digit: _/src/shop_ has _-src-shop_. In a
	linked worktree, *{main}* stands for the directory of the main checkout.

*owner-file* = _NAME_
	For an agent that names those directories in another way. This project's directory is the one
	in which the file _NAME_ contains the project's path.

*marker* = _MEMBER_
	For records that are lines of JSON. A line belongs to this project if its member _MEMBER_
	contains the project's path.

*remember* = _MEMBER_...
	Members of the agent's settings that are only bookkeeping. If the value is a boolean, an integer
	or a short name, later sessions get it, and a change to nothing else is not shown.

*transient* = _NAME_...
	Entries of the state directory that are removed from the session when a run ends.

The other keys take patterns. The first key in this table that matches a path decides, and the
default is *hide*. If the *per-project* directory has a subdirectory that belongs to no project,
name that subdirectory in *hide*.

[[ *Key*
:[ *A session sees*
:[ *What a commit does with a change*
|  *hide*
:  nothing
:  drops it
|  *hold*
:  everything
:  holds it
|  *ordinary*
:  everything
:  shows it and applies it
|  *append*
:  the recent lines that have this project's marker
:  adds the new lines
|  *keep-marked*
:  the files whose first line has that marker
:  applies it
|  *keep*
:  everything
:  applies it
|  *collect*
:  nothing
:  applies it
|  *show*
:  everything
:  drops it

## [file]

*path* = _PATH_
	A JSON file of which each session gets a private copy, such as _~/.claude.json_. By default,
	the copy has only the top-level booleans and numbers.

*copy* = _MEMBER_...
	More members to copy. Write a nested member as a path, such as *projects/{project}/trusted*.

*commands* = _NAME_...
	Members, at any depth, that contain commands, such as *mcpServers*. The project files that
	those commands name are held.

*remember* = _MEMBER_...
	Members that one session passes on to later sessions, such as the theme that you chose.

*key-answers* = _MEMBER_...++
*key-tail* = _LENGTH_
	Lists in which the agent records your answer to "use this API key?", by the key's last _LENGTH_
	characters. An answer that you gave about a key, on the host or in a session, counts for its
	placeholder. The session's lists name only the placeholders, and the host's never change.

	A key from *env-file* or *env-command* is read too late for this. The agent asks about its
	placeholder once, and later sessions get that answer.

*hold* = _MEMBER_...++
*held-in* = _NAME_++
*how* = _TEXT_
	What a session adds to these members is written to the file _NAME_ in the state directory, which
	a *hold* pattern under *[state]* should name. _TEXT_ tells the user how to use that file.

## [login]

*file* = _NAME_
	The name of the credential file. Sessions share the file in the directory _/run/login_.

*variable* = _NAME_
	A variable that tells the agent to keep its credential in _/run/login_. Without this key, the
	state directory gets a symlink to the shared credential. If the agent replaces that symlink
	with a file, the file becomes the shared credential when the run ends.

*account* = _MEMBER_++
*account-file* = _PATH_
	The JSON member that names the logged-in account. It is read from *account-file*, or by
	default from the credential.

*how* = _TEXT_
	How to log in, such as "type /login". The first run prints this text in a hint.

*token* = _MEMBER_
	The credential counts as a login only if it has this member.

*key-file* = _NAME_
	A second file that sessions share, with a key that the user typed.

*key-member* = _NAME_
	A top-level member of the *[file]* that holds an API key. Sessions share it, and have the host's
	if they have no login.

*file-key* = _MEMBER_
	A member of the credential that holds an API key. Unless the credential has an *account*, later
	runs get a read-only copy with a placeholder.

*hostname* = _NAME_
	The sandbox's host name, for an agent that encrypts its key with that.

## [settings]

Where the agent's own settings choose its provider. Only the user's files count.

*env* = _MEMBER_...
	Variables that the agent gives itself, such as those under *env* in _settings.json_.

*url* = _MEMBER_...
	Base URLs, which the session may connect to.

*key* = _MEMBER_...
	If one of these is set, no login is needed.

*key-name* = _MEMBER_...
	Members whose value is the name of a variable with a key. That variable counts as a *key*.

*secret* = _MEMBER_...
	Members whose value is a key, if their name says so, as *Authorization* does. They get
	placeholders.

*in-project* = _DIRECTORY_
	A directory of the project with files of the same names. If these name a port of this machine,
	*run* says how to allow it.

*root-only* = _PATH_
	An administrator's settings that the agent reads only if root owns them. Root owns nothing in an
	ordinary user's sandbox, so if _PATH_ exists, *run* says that they are ignored.

*default-file* = _PATH_++
*default* = _MEMBER_=_VALUE_
	The agent's system-wide settings file, and a value for the sandbox's copy of it, such as
	*features/daemon_auto_start=false*.

## [provider NAME]

Another way to reach a model. The other keys apply only if a *when* holds.

*when* = _CONDITION_
	A variable that is switched on, an option of the command such as *--oss*, or _MEMBER_=_VALUE_.

*env*, *key*, *host*
	As at the top of a profile. A host may contain one *${NAME:-DEFAULT}*, for a region.

*url* = _URL_
	A URL that the session may connect to, even on loopback. It may contain a variable too.

*credential* = _NAME_...++
*credential-file* = _PATH_
	What only the user can grant. If the agent has none of these and no *key*, *run* names the
	setting that grants them.

## [resume]

How *session resume* rewrites the agent's last command line. It keeps the options, removes the
prompt, and appends *arguments* and the new prompt. With this profile, *ai -q fix the bug* becomes
*ai -q --load* _ID_ *--* _PROMPT_:

```
[resume]
transcript = /chats/*.json
arguments = --load {id}
prompt = -- {prompt}
switch = -q
drop = --load
```

*transcript* = _PATTERN_
	The files in the state directory that each hold a conversation. The session's conversation is the
	one that was written last in the session. Its id is the UUID in the file's name, or else the
	first one in the file. Leave this out if the agent needs no id.

*arguments* = _WORD_...
	The words that continue a conversation. *{id}* stands for its id.

*prompt*, *headless-prompt* = _WORD_...
	The words that give the agent a prompt, which *{prompt}* stands for. *headless-prompt* is needed
	only if they differ for a headless agent. Without *prompt*, an agent that is given a prompt
	always runs headless.

*headless* = _WORD_...
	The options and subcommands with which the agent answers one prompt and exits.

*switch*, *list* = _OPTION_...
	The options that take no value, and those that take several. Any other option takes the next word,
	unless that is an option too. The remaining words are the old prompt. So if an agent gains an
	option without a value, add it here.

*drop* = _OPTION_...
	The options to remove, because they give a prompt or choose a conversation.

## [instructions]

A session tells the agent where it is, what it cannot reach, and what to ask you for. The text is a
read-only file that exists only in the sandbox. If no *path* can take the file, *run* says so.

*path* = _PATH_
	A file from which the agent reads instructions, such as _/etc/claude-code/CLAUDE.md_. If you
	give several, the first that can take the file is used. A directory that is mounted from the
	host cannot take a new file. If the host has the file in _/etc_, its text follows the session's.
	A path in the state directory needs a *hide* pattern under *[state]*, or it would count as a
	change.

*toml-key* = _NAME_
	Makes the file TOML, with the text as the value of this key.

*manifest* = _NAME_
	Puts a JSON file of this name beside it, which declares an extension named *session*.

# EXAMPLES

A _.session.ini_ that needs no trust, since it only tightens the sandbox:

```
hide = secrets/
hold = deploy/
net = allow
```

Your own settings, to run one project's tests before each commit and give it a large data set:

```
[project ~/work/shop]
test = make test
ro = ~/datasets/catalogue
```

Your own settings, to limit every session, let it read from GitHub, and be told when it needs you:

```
memory = 8 GB
token = GH_TOKEN @github-read command=gh auth token
attention = /usr/share/session/hooks/notify
```

# SEE ALSO

*session*(1), *session-tutorial*(7), *session-security*(7), *gitignore*(5)
