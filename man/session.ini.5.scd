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

The common case needs no settings. *session config* shows each value with its
file and line, and the mounts that result. *session trace* finds the settings
that a command lacks.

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

Settings apply in this order. A later value replaces an earlier one, or adds to
a list.

. The system's file.
. The user's file.
. Its sections *[project* _PATH_*]*, for the projects at or below _PATH_.
. The project's _.session.ini_.
. Flags of *session run*.

## Trust

Anyone may have written a project's file, so at first it can only tighten: it can
add to *hide* and *hold*, choose a more closed *net*, and turn a switch off.
Its other lines are ignored, and *run* says so.

*session trust* accepts the file's exact content, for that project's path. Any
change ends the trust, as does *session trust --revoke*. A trusted file can run
commands on the host, so read it first. Trust does not cover the scripts that
it names: a session's changes to them are held, but a *git pull* can change them.
The file must not be a symlink.

## Syntax

A line is _KEY_ *=* _VALUE_, a section's name in brackets, or a comment that
starts with *#* or *;*. Keys stand before the first section, or under
*[session]*. Their letter case does not matter, nor does indentation, a byte
order mark or the kind of line end. A file is UTF-8, and at most 1 MB. A line
may have any length.

Repeat a key to add to a list. Hosts, ports and names of variables may also
share a line, with spaces or commas between them.

A comment may follow a value, after a space. Quotes keep *#* and *;* in a
value, and spaces or commas in a pattern. A command is the whole rest of its
line.

_PATH_
	Relative to the project. It may start with *~*, *$NAME*, *${NAME}* or
	*${NAME:-*_PATH_*}*.

_PATTERN_
	As in *gitignore*(5), from the top of the project. A key takes up to 1000.

_SIZE_, _TIME_
	Such as *500 MB* or *2G*, in powers of 1024; *12h* or *30 days*.

*yes*|*no*
	Also *on*, *off*, *true*, *false*, *1* and *0*.

A mistake stops the command, with the file, the line and the nearest valid key.

# KEYS

## What a session sees

*ro* = _PATH_
	Shows a file or directory of the host, read-only. One that is missing is
	reported and passed over. One that leaves the project by a symlink is refused.
	A directory is shown through an overlay, where the host's sockets do not
	work. If the host replaces a file there that a running session has already
	read, the session may see the old one until its next run.

*rw* = _PATH_
	The same, but writes go straight to the host. No diff shows them, and no
	discard takes them back.

*hide* = _PATTERN_
	Leaves paths of the project out of new sessions, with no stub. A commit
	never touches them. What git has committed can still be read from history.

*env* = _NAME_ | _PREFIX_\* | _NAME_=_VALUE_
	Passes variables, or sets one. Without it, a command gets only those for
	the terminal, the locale, certificates and toolchains, and its profile's.

*env-file* = _NAME_=_PATH_++
*env-command* = _NAME_=_COMMAND_
	Sets a variable to the first line of a file, or of what a shell command
	prints on the host. Every command that starts in a session of the project
	gets it anew, except that a profile's *key* goes only to commands with that
	profile. The value is never stored or logged.

*profile* = _NAME_
	Uses this profile for every command. See *AGENTS*.

*toolchains* = *yes*|*no* (default *yes*)
	See *TOOLCHAINS*. With *no*, a session gets only git's identity, and the
	command's own program.

*ssh-agent* = *yes*|*no* (default *no*)
	Forwards *$SSH_AUTH_SOCK*, and shows _~/.ssh/known_hosts_. The agent cannot
	read your keys, but it can use all of them while it runs.

*gpu* = *yes*|*no* (default *no*)
	Passes the devices for rendering and computing, such as _/dev/dri/renderD128_,
	_/dev/kfd_ and _/dev/nvidia0_. Their drivers are much kernel code for a
	sandbox to reach.

*directory-renames* = *yes*|*no* (default *yes*)
	With *no*, renaming a directory that was there at the start fails with
	EXDEV, and the seccomp listener that makes it work is free for another use.

There is no key for Docker's socket. Whoever can reach it can mount the host's
root in a container, so no sandbox would be left.

## Network

*net* = *public*|*allow*|*none*|*host* (default *public*)
	*public* reaches the internet, but not this machine or private networks.
	*allow* reaches only the profile's hosts and those listed. *host* shares the
	host's network.

*allow-host* = _HOST_
	A name, \*._SUFFIX_, an address or a CIDR range, each with an optional
	:_PORT_. *@npm*, *@pip* and *@cargo* stand for the registries that those
	tools are set to use. *session allow --save* adds such a line.

*host-port* = _PORT_
	Lets a session reach that port of the host's loopback.

*publish* = _PORT_
	Puts a session's port on the same number at the host's 127.0.0.1.

## Freezing and committing

*hold* = _PATTERN_
	Adds to the *HELD PATHS*. Letter case is ignored, and a pattern applies at
	any depth unless it starts with a slash. *!*_PATTERN_ releases paths, the
	built-in ones too.

*packages* = _PATTERN_
	Names further ignored directories that an install command fills, as it does
	_node_modules_, _.venv_ and _vendor_. They are copied once for all sessions,
	whatever their size, and the trash may drop them.

*copy-limit* = _SIZE_ (default *2 GB*)
	An ignored directory with more than this to copy is left out of sessions, and
	named. Packages and the holes of sparse files do not count. If git tracks a
	file there, such as _data/.gitkeep_, sessions get only that file.

*include* = _PATTERN_
	Copies such a directory whatever its size.

*trash-size* = _SIZE_ (default *2 GB*)
	When the trash is larger than this, or the disk is nearly full, the trash drops
	the caches, packages and build output that git ignores. Entries older than the
	newest two keep only a hundredth of this size in such files. What the newest commit
	left out always stays. Other files are never dropped for their size.

*trash-age* = _TIME_ (default *14 days*)
	How long *session undo* can bring work back. The newest entry always stays.

# HELD PATHS

Some files make the host run code without your asking: direnv runs _.envrc_ when you enter
the directory. A change to such a file is _held_. A commit applies it only after your yes,
or with *--allow*. The rules apply in every directory, and in either letter case. To release
a path for good, write for example *hold = !.github/workflows*.

## By name

A _dot-path_ is a path with a part that starts with a dot, such as _.npmrc_ or
_web/.cursor/environment.json_. Every dot-path is held, unless it is known to be inert:

- Ignore files, _.gitattributes_, _.gitmodules_, _.mailmap_ and _.gitkeep_.
- _.editorconfig_, and formatters' settings that are plain data, such as _.clang-format_. A
  _.prettierrc_ is inert unless it names a plugin or a module.
- Documents and pictures at the top of a dot-directory, or in its _rules_, _docs_, _plans_ and
  the like. So _.claude/notes.md_ lands, and _.claude/commands/ship.md_ is held.
- The sources in _.vitepress_, _.vuepress_ and _.storybook_.
- _.env.example_, _.vscode/extensions.json_, and GitHub's templates and _CODEOWNERS_.
- Packages and build output that git ignores, such as _.venv_. They need *--ignored*.

CI workflows are held, since a push runs them with the repository's secrets. So are the files
of some tools whose names have no dot, such as _Jenkinsfile_, _mise.toml_, _lefthook.yml_,
_hk.pkl_, _rust-toolchain.toml_, _rust-analyzer.toml_, _eslint.config.js_ and _opencode.json_.

A repository's own files are held wherever it lies. That includes a bare repository, and any
file named _HEAD_, which can turn its directory into one.

## By being named

A file is also held if one of these names it:

- git's config at any level, or a git hook. With *filter.nb.clean = tools/strip*, the script
  _tools/strip_ is held.
- An agent's settings, in your home or in the project: hooks, status lines and MCP servers.
- Your hooks and *env-command* in these settings.
- A held file whose commands run unasked, such as _.envrc_ or _.pre-commit-config.yaml_.
- One of your variables, or the start-up file of your shell or editor.
- A symlink that is held, or one among your dotfiles. Every step of the chain is held, even
  if its end does not exist yet.

What such a script goes on to run is held in turn: its interpreter, the scripts and modules
that it names, and the _Makefile_ behind *make*. Documents are not. A _package.json_ behind *npm* is held unless
only its dependencies and its description change. *status* tells what names each path.

A project that is itself a tool's settings, such as _~/.config/nvim_, is held as a whole.

## By being found first

A new program in a project directory on your *PATH* is held. So is a changed one that hides
another program of the same name. So is a new library on *LD_LIBRARY_PATH*, and a new Python
module on *PYTHONPATH* or beside a held script that imports modules.

## How often

The last 300 commits of five projects were each replayed in a session, by _tests/survey/holds_
in the source, with no git hook installed. One in eight met a hold, and nearly all of those
changed CI.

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

## What is not held

Code that runs when you ask is not held, such as your sources, and a Makefile that no hook
calls. If a hook of yours builds or tests the project, it runs what you have committed.

# HOOKS

*pre-run*, *post-run*, *pre-commit*, *post-commit*, *post-discard* = _COMMAND_
	Runs a shell command on the host, in the project's directory, with no input
	and with its output on stderr. Several run in order, until one fails.

A *pre-run* or *pre-commit* hook that fails stops the command, with nothing
changed. For the others a failure is a warning. Hooks may call *session*, which
then runs no hooks. They get your environment, less whatever leads into the project. To use a
program of the project, give its path, as in *.venv/bin/ruff*. They also get:

*SESSION_HOOK*
	The hook's key.

*SESSION_HOOK_NAME*, *SESSION_HOOK_PROJECT*
	The session's name, and the project's path.

*SESSION_HOOK_PROGRAM*
	The path of *session* itself.

*SESSION_HOOK_STATUS*
	For *post-run*, the command's exit status.

*SESSION_HOOK_DETACHED*
	Set around a run with *-d*.

Three hooks are installed in _PREFIX/share/session/hooks_:

*test-before-commit* _COMMAND_...
	For *pre-commit*. Runs the tests in a fork of the session, so that nothing
	they write is committed.

*refuse-secrets*
	For *pre-commit*. Stops a diff that adds a private key or a well-known kind
	of token, unless the line says "not a secret". It reads *session diff*, so
	it misses one that a git commit adds and a later one removes.

*notify*
	For *post-run*. Calls *notify-send*(1) when a detached session ends.

# TOOLCHAINS

A session's home starts empty, and then gets:

Programs
	The programs on *PATH*, read-only, with their libraries and the targets of
	their symlinks; and the versions that nvm, fnm, Volta, mise, asdf, rustup,
	pyenv, uv, rbenv and SDKMAN keep. For _~/.tool/bin_, a session also gets
	_lib_, _libexec_, _include_ and _share_ beside it, but not
	_~/.tool/credentials_. The further parts of Go, a JDK, conda and a virtualenv
	are known; use *ro* for those of other tools. The home itself, _~/.local_ and
	the like are never shown for being on *PATH*.

Caches
	Those of npm, pnpm, Yarn, Bun, cargo, pip, uv, Go, Maven and Gradle, as
	overlays whose changes are never committed. A cache is not frozen, and has
	what other projects downloaded. Each takes about 24 KB of a running session,
	so when there are many, those that the project shows no sign of using start
	empty.

Dotfiles
	Copies of git's configuration with its includes, of the shell's start-up
	files, and of the package managers' settings. Signing is off. The copies keep
	a value only if it is known to be harmless: a path, a switch, a small number,
	or that of a known setting such as *EDITOR* or *registry*. Aliases and
	functions stay, by the same rule. Comments and the logins in URLs go. So
	*export DB=hunter2* becomes *export DB*, and *env = DB* passes the value.

Git's settings
	The same rule holds for the repository's config. To pass a setting that is
	withheld, name it in git's own config, where *\** matches any text:
	*git config --add session.share transcrypt.password*.

	While a setting such as that one is withheld, git's filters fail in a session
	and name it, so that nothing is encrypted with an empty password. Those that
	are known to need no secret still run, such as Git LFS, nbstripout and *sed*.

Files that exist to hold tokens, such as _~/.git-credentials_, _~/.netrc_ and
cargo's _credentials.toml_, are never shown.

# AGENTS

A profile tells what an agent needs. It is picked by the command's name, or by
*--profile*. Those for *claude*, *codex* and *gemini* are built in. Every command
gets a snapshot of each agent's state, but only one with the profile gets its
keys and its login.

## State

A session sees an agent's settings, and this project's conversations and
history. It does not see other projects', nor the host's login. On a commit:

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

Its caches and locks are dropped, as are deletions of records. A file that the profile
does not name at all is not applied either, but *status* lists it as outside the project.
Held entries that are symlinks
into a repository of dotfiles resolve, and are read-only. If the project is that
repository, the login and the records are hidden there too, and the settings are
held.

Keys that you wrote into an agent's settings, such as under *env* in
_~/.claude/settings.json_, go only to commands with its profile. Any other command
finds a read-only copy of that file without them. Your own file keeps them.

Codex on the host resumes a session's conversation by its id. Its *--last* goes by
an index that a commit leaves alone. A new session of Claude Code lacks the plans
and file history of earlier ones.

Each session has a private copy of _~/.claude.json_, with its flags, its
preferences and the trust in this project. It has no keys and no MCP servers,
since those often carry tokens. To pass the servers, put this in
_~/.config/session/profiles/claude.ini_:

```
[file]
copy = mcpServers projects/{project}/mcpServers
```

## Logins

API keys and long-lived tokens pass from the environment. Otherwise, log in once
inside any session. That login serves all later and parallel sessions, of every
project. It is apart from the host's, because a refresh token works only once:
a copy would log the host out.

Between runs only the credential is kept, in the store. When the agent names
another account than before, *run* says so. An agent that swaps the credential
and hides it is noticed only when an agent next names the account.
*session logout* clears the login, and the few answers that sessions remember for
each other, such as the trust in a folder.

# PROFILES

A file _profiles/NAME.ini_ adds a profile, or adds to the one of that name.

```
command = helper
key = HELPER_API_KEY
host = api.helper.example

[state]
path = ~/.helper
hold = /config.toml
collect = /chats/*
```

*command* = _NAME_...
	The programs that it is picked for.

*env* = ...
	As in the settings.

*key* = _NAME_...
	Variables that pass, and that make a login needless.

*url* = _NAME_...
	Variables that pass, and that hold the provider's base URL. The network
	allows it, even on loopback or a private address.

*host* = _HOST_...
	What it reaches with *net = allow*.

*publish* = _PORT_...
	For a login's callback.

*ro* = _PATH_
	Shown if it exists.

## [state]

*path* = _PATH_
	The agent's directory.

*variable* = _NAME_
	A variable that moves it, and so passes to every command.

*per-project* = _DIRECTORY_
	Holds a directory for each project. In patterns, *{project}* stands for this
	project's. That is the one named after its path, with a dash for each
	character that is no letter or digit.

*owner-file* = _NAME_
	Or else the one where this file holds the project's path.

*marker* = _MEMBER_
	The member that holds the project's path in a line of JSON.

The other keys are patterns. The first in this table that matches a path
decides, and *hide* is the default. *hide* can also name a directory among the
projects' that is none of theirs.

[[ *Key*
:[ *A session sees*
:[ *A commit*
|  *hide*
:  nothing
:  drops it
|  *hold*
:  all
:  holds it
|  *ordinary*
:  all
:  shows and applies it
|  *append*
:  recent lines with the marker
:  adds the new lines
|  *keep-marked*
:  files whose first line has the marker
:  applies it
|  *keep*
:  all
:  applies it
|  *collect*
:  nothing
:  applies it
|  *show*
:  all
:  drops it

## [file]

*path* = _PATH_
	A JSON file of which each session gets a private copy. The copy has the
	booleans and numbers at its top.

*copy* = _MEMBER_...
	Further members, as paths such as *projects/{project}/trusted*.

*commands* = _NAME_...
	Members, at any depth, that hold commands. The project's files that they name are held.

*remember* = _MEMBER_...
	Answers given in one session that later sessions get too.

## [login]

*file* = _NAME_
	The credential, in the directory that sessions share at _/run/login_.

*variable* = _NAME_
	Tells the agent of that directory. Without it, the credential is a symlink
	in the agent's state, and a file that replaces it is shared when the run ends.

*account* = _MEMBER_++
*account-file* = _PATH_
	What names the account: in the credential, or in this JSON file.

*how* = _TEXT_
	How to log in, for the first run's hint.

# SEE ALSO

*session*(1), *session-security*(7), *gitignore*(5)
