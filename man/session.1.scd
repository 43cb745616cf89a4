session(1)

# NAME

session - run coding agents in a copy-on-write sandbox, then merge their work

# SYNOPSIS

*session* [*-C* _DIR_] _COMMAND_ [_ARGUMENT_...]++
*session* *--help* | *--version*

# DESCRIPTION

*session run claude* starts the agent in a rootless sandbox. The agent sees the project at
its real path, as it was at that moment, with your uncommitted files, dependencies and build
output. What the agent writes is stored in a _session_, and the project does not change.
*session commit* merges the session's changes into the project, and *session discard* drops
them. Any number of sessions can work on one project.

Some changes are _held_: a commit leaves them in the session until you approve each one. For
example, a change to _.envrc_ is held, because direnv would run that file on your machine.

This page is the reference, and *session-tutorial*(7) is the place to start. On this page, a
"commit" is a *session commit* and a "git commit" is git's. The _host_ is your machine outside
the sandbox. *GLOSSARY* defines the other terms.

[[ *Section*
:[ *Commands*
|  RUNNING
:  run, attach, resume, exec, wait, stop
|  WATCHING
:  list, top, log
|  FILES AND EDITORS
:  cp, open, ssh
|  REVIEWING AND COMMITTING
:  status, diff, review, commit, discard, undo
|  SYNCING, CHECKPOINTS AND FORKS
:  sync, checkpoint, rollback, fork
|  BRANCHES AND PULL REQUESTS
:  pr
|  NETWORK
:  allow
|  SETTING UP
:  doctor, trace, config, trust, logout, gc, completion, help

The _project_ is the git work tree that contains the current directory. Outside git, it is the
current directory. Your home directory and the directories above it cannot be projects. If you
move a project within its filesystem, its sessions follow it.

*-C* _DIR_ acts as if *session* were started in _DIR_. If you have deleted a project, *-C* with
its old path still reaches its sessions. The commands in hints repeat the option.

_NAME_ is a session's name. You may leave it out if the project has only one session. A name has
up to 63 letters, digits, dots, dashes and underscores, and starts with a letter or digit. A
_PATH_ is relative to the current directory, and a directory stands for everything below it.

Data goes to stdout, and messages go to stderr. Every command takes *--help*. Long options
cannot be abbreviated.

# RUNNING

## session run [OPTION...] [--] [COMMAND...]

Runs _COMMAND_ in a new session. The default command is *$SHELL*. When the command ends, every
process that it started is ended too. *INSIDE A SESSION* describes what the command finds.

On a terminal, *run* then lists the changes and asks whether to diff, review, commit, keep or
discard them. Without a terminal, *run* keeps the session and says so. A session that you did not
name is removed if it changed nothing, not even a system file with *sudo*.

A run on a terminal outlives that terminal. Close the window, or press *Ctrl-\\* to _detach_, and
the command goes on in the background until you return with *session attach*. This needs all three
standard streams to be the terminal, so a run in a pipeline ends when its terminal closes. Killing
a *run* that has not detached, with SIGTERM or SIGKILL, ends the command.

*-n*, *--name* _NAME_
	Names the session. If the session exists, _COMMAND_ runs in it, with its files and its home
	directory, and with an empty _/tmp_. Of the last run's options, only these carry over:
	*--net none*, *--net allow* and the allowed hosts until you give *--net* again, and each limit
	until you give that again. To repeat all options and continue the conversation, use *resume*.

*-d*, *--detach*
	Runs the command in the background, with no input. Prints the session's name once the
	command has started. The session is kept even if it changed nothing.

*-t*, *--terminal*
	With *-d* or *--count*, gives the command a terminal of 80 by 24 to attach to later.
	*session run -d -t -n fix claude* starts an interactive agent in the background.

*--from* _REF_
	Starts a new session on the git commit _REF_, and not on your checkout. *session run --from
	main -n hotfix claude* works on a clean _main_ while you stay on your branch. Your packages
	and build output come along. See *BRANCHES AND PULL REQUESTS*.

*--count* _N_
	Starts _N_ _attempts_ at one task, up to 100, as with *-d*. They all begin with the same
	files, from one pass over the project. *session run --count 3 -n try claude -p "fix the
	login"* starts _try-1_, _try-2_ and _try-3_, and prints those names. *--commit*, *--direct*
	and *--publish* are refused.

*--commit*, *--rm*, *--keep*
	Say in advance what to do with the changes, so that *run* does not ask. *--commit* commits the
	session if the command exits with 0. If that commit stops, say on a conflict, the session is
	kept and *run* exits with 125. *--rm* moves the session to the trash. *--keep* keeps the
	session.

*--timeout* _TIME_
	Stops the session after _TIME_, as *stop* does, and exits with 124. Examples of _TIME_ are
	*90s*, *20m* and *2h*.

*--direct*
	Lets the command change the real project. The rest of the sandbox is the same. The changes
	cannot be diffed or undone, so *--commit* and *--rm* are refused. Give *--direct* again for each
	later *run* of the session.

	Held paths that already exist, such as _.git/config_, are read-only. At the end, *run* lists the
	held paths that are new or have changed. It also lists _package.json_ if the command changed it
	and a hook on the host reads it. A dot-directory such as _.next_ stays writable if git ignores
	it and no list of held paths names it.

*--profile* _PROFILE_
	Gives the command an agent's API keys, login and allowed hosts. The commands *claude*,
	*codex* and *gemini* get their profiles without this option. A wrapper script needs it, as
	in *session run --profile claude ./agent.sh*.

*--ro* _PATH_, *--rw* _PATH_
	Makes a path of the host visible in the sandbox, read-only or writable. Writes under *--rw*
	go straight to the host.

*--env* _NAME_[=_VALUE_]
	Passes one of your environment variables to the command, or sets one.

*--mcp* _SERVER_
	Gives one of your MCP servers its secrets. The agent can then read them too.

*--keys* *outside*|*inside*
	By default the agent gets placeholders for its API keys, and can use the keys but not read
	them. With *inside* it gets the keys themselves. See *API KEYS AND TOKENS* in *session.ini*(5).

*--memory* _SIZE_, *--cpus* _N_, *--pids* _N_, *--disk* _SIZE_
	See *RESOURCE LIMITS*.

*--net* *public*|*allow*|*none*|*host*, *--allow-host* _HOST_, *--host-port* _PORT_, *--publish* _PORT_
	See *NETWORK*.

Sessions do not use the agent's subscription login on the host. Log the agent in once inside a session, or
put its API key in your environment. See *AGENTS* in *session.ini*(5).

If a part of your set-up cannot come along, such as the token of an MCP server, *run* says so before
the command starts, with the command or setting that fixes it. If several parts are missing, it names
one, and *config* lists them all. Each part is named only once in a session, except that every run
warns of a model provider that is out of reach, and of an administrator's settings that do not apply.

## session attach [NAME]

Connects your terminal to a running session's command. Its recent output is drawn again, and modes
such as mouse reports are set again. *Ctrl-\\* detaches, and *attach* then exits with 0. The setting
*detach-key* chooses another key. *Ctrl-Z* suspends the command, and *fg* or another *attach*
continues it.

Up to 8 terminals can be attached at once. All can type, and the command gets the size of the
smallest. The command waits if its output is 512 KB ahead of the fastest terminal. A terminal that
takes no output for a second, as over a dead connection, holds nothing up, and its size no longer
counts. If it falls 2 MB behind, it skips to the recent output when it recovers.

When the command ends, *attach* exits as *run* would have. The question of what to do with the
changes goes to the terminal that typed last. With no terminal attached, the session is kept.
*--commit* and *--rm* apply either way.

## session resume [OPTION...] [NAME] [-- PROMPT]

Starts a stopped session's agent again, in the conversation that it had in that session. After
*session run -n fix --net allow codex -m big*, the command *session resume fix* brings back
Codex with the same model, the same network and the same directory. Words after *--* are the
agent's next prompt: *session resume fix -- now add a test*.

The agent keeps its own options, but does not get its first prompt again. It does get the comments
from your last *review*, and any failure from the merge queue. A command that is no known agent is
simply run again. A shell from a bare *session run -n fix* does not count as the command.
See *[resume]* in *session.ini*(5).

An interactive agent comes back interactive, and for it *-d* implies *-t*, so that you can *attach*
later. A _headless_ agent, such as *claude -p*, comes back headless, and is told to continue if you
give no prompt. Gemini CLI always runs headless if it gets a prompt, because its interactive mode
would send the prompt before it has loaded the conversation.

If a commit has ended the session, *resume* starts a new one of the same name on the project as it
is now, and continues the conversation there. That works for as long as the commit is in the trash.

An agent may print a command of its own for resuming. That command would run outside the sandbox,
so on a terminal *run* prints the *resume* command last.

*--sync*
	Runs *session sync* first. The agent starts even if that leaves conflicts.

*resume* remembers these options of the last *run*, and adds any that you give: *--profile*, *--ro*,
*--rw*, *--env*, *--keys*, *--mcp*, *--memory*, *--cpus*, *--pids*, *--disk*, *--net*,
*--allow-host*, *--host-port* and *--publish*. The value in *--env* _NAME_=_VALUE_ is never stored,
so give it again. *resume* also takes *--detach*, *--terminal*, *--commit*, *--rm*, *--keep* and
*--timeout*, which it does not remember.

## session exec [-d] [--env NAME[=VALUE]] [NAME] [--] [COMMAND...]

Runs another command in an existing session, under the same confinement. For example,
*session exec fix make test* tests the agent's work. If you leave out _NAME_, the *--* is required.
The default command is *$SHELL*. The command cannot be detached from, and ends with its terminal.

With *-d* or *--detach*, as in *session exec -d fix npm run dev*, *exec* returns once the command has
started, and *log* shows its output.

If the session is running, the command shares its processes and its _/tmp_, and ends when that
run ends. If the session is stopped, it is started with the mounts and the network of its last run.

In a stopped session, an agent that you *exec* has its login. In a running session, it has its login
only if the run was started for that same agent. For example, *session exec fix claude* has no login
while _fix_ runs a shell, and *exec* says so.

## session wait [NAME...]

Waits until the sessions have ended, including a detached run's hooks and its *--commit*. With no
name, it takes all sessions of the project in alphabetical order, even those that have ended already.

*wait* exits with 0 if every run did, and otherwise with the status of the first one named that
did not. A run whose *--commit* stopped has the status 125. If you give a name, *wait* and *log* also
find a session that is in the trash.

## session stop [NAME...]

Sends SIGTERM to every process in the sessions, and SIGKILL 5 seconds later. The sessions keep
their changes, and *list* shows their activity as *stopped*.

# WATCHING

## session list [--all] [--trash] [--json]

Shows a row for each session. A column with nothing in it is left out. On a narrow terminal, so are
*MEMORY*, *SIZE*, *CPU*, *AGE*, *BRANCH*, *SERVERS*, *OVERLAPS* and *STATE*, in that order, until
the rows fit. *session list | less -S* shows them all.

```
NAME  STATE    ACTIVITY  AGE  BRANCH  CHANGES  LINES    SIZE    TASK
docs  stopped  done      25m  main    2        +80 -3   96 KB   document the API
fix   running  waiting   4m   main    5        +31 -12  1.2 MB  fix the login
```

*ACTIVITY*
	What the agent is doing: *working*, *waiting* for your input, *done* with its turn, or *failed*.
	A session that has run out of disk space is *paused*. The hook *attention* can tell you when an
	agent needs you: see *session.ini*(5).

	Claude Code and Codex report their activity with the escape sequence OSC 7501. Any other program
	counts as waiting once it has printed nothing for two seconds, if it reads single keys or has
	left a prompt such as "Continue?". A run without a terminal is working until it ends. A session
	that runs only for *ssh* is done.

	A session whose command you ended with *stop*, or from *top*, is *stopped*. Any other that has
	ended is done if its command succeeded, and has failed if not.

*CHANGES*, *LINES*
	The changed files, and the lines added and removed, as *diff --stat* counts them.

*SIZE*, *MEMORY*, *CPU*
	*SIZE* is the disk space that the session does not share with others. *MEMORY* and *CPU* are
	what it uses while it runs, where 100% is one processor.

*OVERLAPS*
	The other sessions that changed a path which this session changed too. It says *(project)* if
	you changed such a path.

*SERVERS*
	Each port that the agent listens on, and the address at which you reach it.

*TASK*
	The prompt on the command line of Claude Code, Codex or Gemini CLI, or else the first one that
	you typed since the last commit. If there is none, this is the command.

*-a*, *--all*
	Lists the sessions of every project.

*--trash*
	Lists instead the commits and discards that *undo* can reverse, the newest first. *(part)*
	marks a commit or discard after which the session still existed. *(shed)* marks an entry
	whose caches, packages and build output were deleted to save space.

*--json*
	See *JSON*.

## session top [--all]

Opens a live dashboard. It has a row for each session, with the main columns of *list*. *FILES* is
the number of changes. The row of a stopped session is dim. A *!* after the activity means that the
session was denied a host.

Below the rows are the selected session's question, denied host and servers, and one of five panes:
its recent output, its changes, its diff, its connections, and the programs that it ran. A pane
shows the end of a long log, and the first megabyte of a long diff. Control characters in the
agent's text are shown as escapes, such as *\\033*.

*-a*, *--all*
	Shows the sessions of every project. A new session then starts in the project of the selected one.

These keys move around:

[[ *Down*, *Up*, *j*, *k*
:[ select a session
|  *g*
:  go to the next running session that waits, has finished its turn, or was denied a host
|  *Tab*, *Right*, *Left*, *1* to *5*
:  choose a pane
|  *PgDn*, *PgUp*, *Space*, *-*, *Home*, *End*
:  scroll the pane
|  *Ctrl-L*
:  read everything again
|  *?*
:  list the keys
|  *q*, *Ctrl-C*
:  quit; the sessions go on

Each of the other keys runs a command, with its hooks and its questions. A key that commits,
discards, stops or allows something asks first, and *Escape* cancels. *Enter* attaches to a running
session, and resumes a stopped one. From an attached session, *Ctrl-\\* returns to the dashboard.

[[ *n*
:[ *run -d -t*; it asks for the agent, the task and a name
|  *a*, *e*
:  *attach*, *resume*
|  *!*
:  *exec*, for a shell
|  *s*
:  *stop*
|  *h*
:  *allow*; it offers each denied host, the latest first
|  *d*, *r*
:  *diff*, *review*
|  *m*, then *=* on another session
:  *diff* between the two
|  *c*, *t*, *b*
:  *commit*, *commit --test*, *commit --branch*
|  *p*
:  *pr*
|  *w*
:  *commit --discard-others*, to keep the winner of a *run --count*
|  *x*, *u*
:  *discard*, after *stop* if the session is running; *undo*

Where the dashboard asks for text, *Left*, *Right*, *Home*, *End*, *Backspace*, *Delete*, *Ctrl-A*,
*Ctrl-E*, *Ctrl-K*, *Ctrl-U* and *Ctrl-W* edit it as in a shell. You can paste a task of several
lines. Pasted text never counts as a key or a yes. If an agent does not start, *n* brings back what
you typed.

A session's row is updated within a few seconds while the session prints or starts programs. For a
quiet session, that slows to once a minute.

## session log [OPTION...] [NAME]

Shows the output of a detached run, and then the session's network connections. If the run has a
terminal, its output is the last 1,000 lines on that terminal, as plain text. *-f* then looks at the
terminal twice a second, and prints the lines that are new. It leaves out a line that keeps changing,
such as a spinner, and misses lines if more than 1,000 come between two looks.

*-f*, *--follow*
	Keeps printing until the run has ended, including its hooks and its *--commit*.

*--output*, *--network*, *--json*
	Shows only the output, only the connections, or only the connections as JSON.

*--commands*
	Shows instead each program that the session has started, in all its runs. *--json* prints them
	as JSON. A directory in the project is shown from the project's top:

```
2026-03-01 14:05:09 . $ bash -c 'cd web && npm test'
2026-03-01 14:05:09 web $ npm test
2026-03-01 14:05:31 web $ curl -H 'Authorization: Bearer ***' https://example.com/
```

A shell's built-in commands, such as *cd* and *echo*, start no program. This _command log_ keeps 16
KB of each command's arguments. Of a very long log, it keeps the first 64 MB and the last 16 MB, and
marks the gap. If a full disk keeps programs off the log, the log says so at the next program that
it can record.

These secrets are masked before they reach the command log:

- the value of any variable with a name such as *API_TOKEN*, if it has 8 characters or more;
- what the arguments give to a variable, option or header with such a name;
- logins in URLs, private keys, and words that are shaped like keys.

Any other secret is logged.

# FILES AND EDITORS

## session cp [OPTION...] SOURCE... TARGET

Copies files or directories between the host and a session, running or stopped. Write a path in
a session as _NAME_:_PATH_, or as :_PATH_ if the project has only one session. In such a path, *~*
is the session's own home. The session's _/tmp_ exists only while the session runs.

```
session cp fix:~/report.md .        # out of the session's home
session cp fix:dist ~/preview       # a directory of its project
session cp ~/trace.log fix:/tmp     # into a running session
```

Targets and permissions work as with *cp -r*. If _TARGET_ is a directory, the sources are copied
into it, and _DIR_/. stands for the contents of _DIR_. Unlike a commit, a copy merges nothing, and
*undo* does not reverse it.

A symlink in the session is copied as a symlink, and is never followed. FIFOs, sockets, devices
and setuid bits are left out and reported. A copy of the session's home leaves out the project
and the agents' state directories.

A held file is copied if you name it, as in *session cp fix:.envrc .* When you copy a directory,
the held paths in it, such as _.envrc_ and _.git_, are left out and reported. That is so even if
the target is outside the project.

*-f*, *--force*
	Replaces files on the host that differ from their sources. Without this option, *cp* lists
	such files and copies nothing. Files in a session are replaced without this option.

*--allow* _PATH_
	Also copies the held paths whose destination is at or below _PATH_.

*-T*, *--no-target-directory*
	Copies to _TARGET_ itself, even if _TARGET_ is a directory.

*-r*, *--recursive*
	Has no effect, since directories are always copied whole.

## session open [NAME] [-- EDITOR...]

Lets an editor on the host edit a session's files. The editor works on a _mirror_, a copy that
*open* keeps in step with the session, and gets the mirror's path as its last argument. The default
editor is *$VISUAL* or *$EDITOR*; a value that would run a file of the project is skipped.

What you save reaches the session at once. The agent's changes reach the editor within about a tenth
of a second, or a few seconds if the session has changed very many files. If you both write _app.c_
in that time, or you save it during a *sync* that changes it, your version keeps the name. The other
becomes _app.c.conflict-1_, and *open* says so. Take what you need from that file, and delete it.
Caches such as _\_\_pycache\_\__ are not mirrored. Renaming a directory can fail with EXDEV, as it
does between filesystems; *mv* then copies it.

The editor can stay open while you *resume*, *sync*, *stop* or *commit* the session, and follows
along. A commit keeps a session that is open. A *discard* ends the editor.

The editor cannot reach the real project by any path, and paths into the project are removed from
its *PATH* and its other variables. It never sees the agent's version of a held path, such as
_.vscode/tasks.json_, or of a project file that your dotfiles link to. It sees the version that the
session began with instead. *open* refuses a project in which every file is held, such as
_~/.config/nvim_.

The editor's git directory is read-only and has no config. It dates from the session's start or last
sync, so the agent's git commits show as uncommitted changes.

You can save a held file, unless the agent has changed it. If a save cannot reach the session,
*open* says so at once, and on a full disk keeps trying. If the save has still not arrived when the
editor ends, *open* says where the file is kept, and exits with 125. If *open* is killed, a commit
keeps the session, and the next *open* names the saves that were not copied.

Symlinks within the project work, such as _node_modules/.bin/tsc_. So does a link to a file of the
host that the sandbox shows too, such as _.venv/bin/python_, but that file is read-only. Any other
link, even one of your own, leads nowhere: a link to _~/.ssh_ reads _/dev/null/home/you/.ssh_.

Packages and source files are shown as the agent left them. If your editor runs code from them, as a
language server in _node_modules_ does, that code runs on the host. *session ssh* keeps it in the
sandbox.

Only the editor and its child processes can see the session's files. Some editors hand the path
to an instance that is already running, and at that path the instance finds only a README. Tell such
an editor to start a new instance.

## session ssh [--stdio] [NAME]

Makes a session a host for *ssh*(1), and prints the host's name. VS Code, Zed and JetBrains Gateway
can then open the session as a remote machine, so that their language servers, tasks and terminals
run inside the sandbox. No port is opened: ssh talks to an *sshd*(8) in the sandbox through a pipe.
OpenSSH's server must be installed, but its service need not run. It does not work for root.

The first time, add the *Include* line that *session ssh* prints to the top of _~/.ssh/config_. Then,
for a project in _/home/you/shop_:

```
host=$(session ssh fix)
code --remote ssh-remote+$host /home/you/shop
zed ssh://$host/home/you/shop
ssh $host
```

In JetBrains Gateway, give the host's name, and choose the authentication type that uses OpenSSH's
config. Each editor installs its server in the session's private home, and may need the network to
download it.

A connection behaves like *session exec*. It ends when the session's run ends, and the editor then
reconnects. If the session is stopped, the connection starts its sandbox. *resume*, *run*, *sync*,
*rollback* and *discard* do not wait for the editor: they end a sandbox that only *ssh* started,
with all that runs in it.

The editor sees all of the agent's files, held ones too, and the agent can tamper with the editor's
server. See *session-security*(7).

*--stdio*
	Serves one connection on the standard streams. This is the host's *ProxyCommand*.

# REVIEWING AND COMMITTING

## session status [OPTION...] [NAME]

Lists the agent's git commits, the session's changes by class (see *commit*), and the
checkpoints. Where the project has changed too, *status* says whether the changes will merge or
conflict.

*status* also lists the files _outside the project_. A commit never applies these files, and the
session is kept until you fetch them with *cp* or drop them with *discard*. They are the files
that the agent wrote:

- in the session's home, such as _~/report.md_, or beside the project;
- in the agent's state directory, under a name that the agent's profile does not list;
- in _.git_, under a name that git does not use;
- directly in a package cache's own directory, such as _~/.npm_.

Not listed are _/tmp_, _~/.cache_, what package managers download, shell histories, the agent's own
bookkeeping, and the dotfiles that the agent did not change. A directory with more than five files
takes one line.

*--porcelain*
	Prints a line for each change: three characters, a space, and the path. A rename has
	"_OLD_ -> _NEW_" as its path. Unusual names are quoted as git quotes them.

	The first character is *A* (added), *D* (deleted), *M* (modified), *T* (type changed) or *R*
	(renamed). The second is a space (ordinary), *h* (held), *i* (ignored), *s* (an agent's
	records), *x* (never applied), *o* (outside the project) or *w* (in a worktree that the agent
	added). The third is a space, *m* (will merge) or *C* (will conflict). So a new _.envrc_ starts
	with *Ah*.

*-z*, *--null*
	Like *--porcelain*, but with no quoting. A NUL ends each path, and _OLD_ follows _NEW_.

*--json*
	See *JSON*.

## session diff [OPTION...] [NAME [OTHER]] [-- PATH...]

Shows the session's changes in git's patch format. Lines that start with *#* are notes. They
report the agent's git commits, conflicts, held and ignored paths, and changes that git's format
cannot express.

In a pipe, the patch is byte-exact and *git apply* accepts it. The patch includes held files. On a
terminal, the patch is coloured and paged, and control characters and invisible characters are
escaped.

A _PATH_ may be a glob, in which *\** also matches a slash: *session diff fix -- '\*.c'*. As in git,
*:!*_PATH_ leaves a path out: *session diff fix -- ':!\*.lock'*. If a _PATH_ matches no change, *diff*
says so on standard error.

With two names, as in *session diff try-1 try-2*, the patch leads from the files of the first
session to those of the second. Git commits and worktrees are not compared. If the sessions began
with different versions of the project, a note says so.

*--since* _CHECKPOINT_
	Shows only how the session's files have changed since that checkpoint.

*--stat*, *--numstat*, *--name-status*, *--name-only*, *-U*, *--unified* _LINES_, *--exit-code*, *-a*, *--text*, *--color* *always*|*never*|*auto*, *--no-color*
	As in *git-diff*(1).

*-w*, *--ignore-all-space*
	Hides changes of white space. Those can change what a program does, so a note names each file
	that has some, and *--exit-code* still counts them. A held file is always shown in full.

*--word-diff*
	Marks the changed words, as in "the [-old-]{+new+} word". Unlike git, it also marks changed
	white space, starts each line with a space, and puts a backslash into any such mark that the
	file itself contains. The output of *-w* and *--word-diff* is not for *git apply*.

*--ignored*
	Also shows patches for the files that git ignores.

*--tool* _CMD_
	Runs "_CMD OLD NEW_" through the shell for each file. _OLD_ and _NEW_ are temporary copies.

## session review [NAME] [-- PATH...]

Shows an overview of the changes, with the lines that each adds and removes. Then it asks about each
hunk, mode change and rename, as *git add -p* does. Each held file, and each ignored file that is
not in an ignored directory, needs its own yes.

The key *?* lists the keys. *e* lets you edit the version that will be committed. The session's
own file stays as it is, and a later commit does not take your edit back. *c*
commits exactly the bytes that you saw and accepted, and first asks how to resolve any conflicts.
The changes that you did not accept stay in the session.

A long change is shown a screenful at a time, and Enter shows the next.
You can answer at any point. *v* opens the change in your pager.

Your answers and edits are remembered if you quit. An answer holds only for the very lines that you
saw, so after the agent's next turn you are asked only about what it has changed. *f* in the
overview forgets them all.

*m* rejects a hunk and takes a line of comment. The next *session resume* gives the agent your
comments, each with its hunk.

With paths or globs, as for *diff*, only those changes are reviewed. All else stays in the session,
and so do the git commits.

The agent's git commits reach the project only if the session is stopped and you accept every
ordinary change without editing it.

## session commit [OPTION...] [NAME...] [-- PATH...]

Applies the session's changes to the project by a three-way merge. The merge covers content,
modes, file types and renames, and works with or without git. If there is a conflict, *commit*
lists the conflicting paths and changes nothing. A file that you save during the commit is merged
too. A replaced file keeps its group, its ACL and its extended attributes.

A commit is all or nothing. If a kill, a full disk or a power cut interrupts it, the next
*session* command in the project finishes the commit or rolls it back, and says which. If you
have edited one of the commit's files in between, your edit stays, and the version that the
commit had replaced is kept beside it.

Each change has a _class_. The first row that fits decides:

[[ *Class*
:[ *What a commit does*
|  an agent's login and locks; caches that git ignores
:  drops it
|  hidden paths, FIFOs, sockets, setuid bits
:  never applies it, and says so
|  held, since it can make the host run code
:  needs a yes, or *--allow*
|  held, since it destroys your uncommitted work
:  needs a yes, or *--allow*
|  held, since a power cut may have damaged it
:  needs a yes, or *--accept-torn*
|  an agent's records, such as transcripts
:  applies it, as the profile says
|  ignored by git
:  needs *--ignored*
|  ordinary
:  applies it

On a terminal, *commit* shows the patch of each held change and asks whether to apply it. Your
yes covers only the bytes that you were shown. Without a terminal, and under *run --commit*, held
changes stay in the session. *HELD PATHS* in *session.ini*(5) lists the files that can make the
host run code.

A change destroys your uncommitted work if it deletes, empties or overwrites a file that git
could not restore: an untracked, modified, staged or ignored file. For example, the deletion of
your untracked _notes.txt_ is held. Removing all your edits from a file, as *git stash* does,
counts too. An edit that keeps at least a quarter of the file is not an overwrite. Packages and build
output do not count as work.

Afterwards, *commit* lists the changes that it left out, and moves the session to the trash. The
session stays instead if it is running, is open in an editor, has checkpoints or files outside the
project, or still has changes other than packages and build output. A session that stays can be
resumed and committed again.

With paths, as in *session commit fix -- src*, only the changes to those paths are applied. The
session stays, and keeps its git commits. With several names, the sessions are committed in turn:
see *THE MERGE QUEUE*.

Packages that the agent installed are not applied without *--ignored*. So if a commit changes a lock
file, it prints the command that installs the packages, such as *npm install*. On a terminal it
offers to run that command.

*-m*, *--message* _MESSAGE_
	Also makes the agent's uncommitted work a git commit, after those that the agent made. That
	git commit has none of your own uncommitted edits, even in the same files. For the agent's own
	git commits, see *GIT*. Each further *-m* adds a paragraph. See *BRANCHES AND PULL REQUESTS*.

*-b*, *--branch* _BRANCH_
	Puts all of the session's work on _BRANCH_, and leaves your checkout as it is.

*--test* _COMMAND_, *--no-test*
	Commits only if _COMMAND_ succeeds on the merged result. These options override the setting
	*test*. See *THE MERGE QUEUE*.

*--discard-others*
	After the commit, discards the other attempts that the same *run --count* started, and first
	stops those that still run. If the commit stops, they all stay. One *undo* brings them back,
	and a second undoes the commit.

*--dry-run*
	Shows what the commit would do, and changes nothing. It runs no test.

*--allow* _PATH_
	Applies the held changes at or below _PATH_, and lists each of them.

*--onto* _BRANCH_
	Applies work that began on another branch to _BRANCH_, which you must have checked out.
	It moves only files. If the agent made git commits for the other branch, add *-- .* to leave
	them in the session. See *GIT*.

*--accept-torn*
	Applies the ordinary changes of a _torn_ session, one that a power cut may have damaged.
	Changes that are held for another reason stay held.

*--ignored*
	Also applies the changes to files that git ignores. This works even after a commit has
	moved the session to the trash. The files get a modification time from before the session
	began, so that your next build remakes whatever depends on a later edit.

*--markers*
	Commits in spite of conflicts, and leaves them in the files between conflict markers. If a
	file cannot have markers, as a binary file cannot, the session's version is written to
	_PATH~session_. If one side changed a file and the other deleted it, the changed file is kept.

	Git's index gets the base and both sides of each conflicting file. So *git status* lists the
	conflicts, *git mergetool* opens them, and *git add* marks one as resolved. An ignored file
	gets no such index entries, nor does a file whose staged content they would replace.

	This option and *--prefer* settle files, and no git commit of the agent's. If one of those
	conflicts, use *sync*, or apply only the files with *session commit* _NAME_ *--markers -- .*

*--prefer* *project*|*session*
	Resolves conflicts in favour of that side. In a text file, this affects only the lines that
	conflict. *--prefer* never removes a file that the session did not see. Suppose that the
	session replaced the directory _app_ with a symlink. If your _app_ contains a file that is
	hidden, left out of the session, held or new, the commit stops.

## session discard [--purge] [NAME...] [-- PATH...]

Moves stopped sessions to the trash, from where *undo* can bring them back.

With paths, as in *session discard fix -- README.md*, it reverts only the session's changes to
those paths. If such a path is a file outside the project, the file is removed from the session.

*--purge*
	Deletes the sessions for good. For example, if the agent in _fix_ has filled the disk,
	*session discard --purge fix* frees the space. This also deletes a session that is already in
	the trash. If a commit moved that session there, the commit can no longer be undone.

## session undo [--markers] [NAME]

Reverses the project's last commit or discard, and brings the session back. Git's refs and index
are restored too. Run *undo* again to reverse the commit or discard before that. One *undo* brings
back both sessions of *session discard a b*.

With _NAME_, *undo* reverses the last commit or discard of that session, even if other sessions
were committed or discarded later.

The edits that you made after the commit are kept. If they conflict with the undo, *undo* stops.
With *--markers*, it leaves the conflicts in the files instead. *undo* also stops if the commit
moved a git branch, and that branch has moved again since.

The trash keeps work of any size for 14 days, and keeps its newest entry even after that. To
save space, the trash deletes only files that git ignores and that a tool can rebuild, such as
_node_modules_ and _target_. The session then comes back without its changes to those files, and
undoing a *commit --ignored* leaves those files as they are. See *trash-size* in *session.ini*(5).

# SYNCING, CHECKPOINTS AND FORKS

## session sync [NAME]

Brings the project's latest changes into a stopped session, much as *git rebase* does for a
branch. The project does not change.

Conflicts are left in the session's files between markers, for the agent to resolve. *commit*
refuses a file that still has those markers, and *status* shows it as a conflict. In ignored
directories, the project's version wins.
Source files that either side added or changed get the current time, so that builds notice them.

The agent's git commits are replayed on top of the project's, even if they conflict. As with
*git rebase -X theirs*, each keeps its own version of the lines that conflict. The markers are only in
the session's files, so the resolution becomes a change on top of those git commits. If the agent
leaves it uncommitted, *commit* adds a git commit of just those files, "Resolve the conflicts in
_FILE_". So the history that lands never lacks your side of a conflict that the resolution kept. In a
submodule or a nested repository, *commit* stops until the resolution is committed inside.

Git in the session shows such a file as unmerged. As in a rebase, it refuses *git stash* and
*git checkout* _FILE_ until *git add* or *git commit -a* marks the file as resolved.

A replayed git commit leaves a path as the project has it if the conflict is not about lines: a binary
or deleted file, or a file on one side and a directory on the other. It does the same if its change
would follow a rename to a held path. A git commit that then changes nothing is left out, and *sync*
names it.

If the agent rewrote git commits that you have, its changes become uncommitted, and the session's
branch *before-sync* keeps its commits. The session's git config and remote-tracking refs are reset.
What the agent staged stays staged, unless the project has changed the same file.

## session checkpoint [NAME [LABEL]]

Records the current state of the session's files, git directory and home, so that *rollback* can
return to it. The default label is a number. The labels *before-sync* and *before-rollback* are
reserved, alone or with a number, as in *before-sync.2*. A running agent is paused while the
checkpoint is taken.

## session rollback [NAME [LABEL]]

Returns a stopped session to a checkpoint. The default is the newest checkpoint that you took. The
session's mounts and network stay as you last set them.

*rollback* does not change the project. If you committed a new file after the checkpoint, the
session now shows that file as deleted.

*sync* and *rollback* first take a checkpoint themselves, labelled *before-sync* or
*before-rollback*. An earlier checkpoint with that label gets a number added, and the session keeps
ten such checkpoints in all.

## session fork NAME NEW

Copies the session _NAME_, running or stopped, to a new session _NEW_. If you commit both sessions,
the changes from before the fork are applied only once.

# BRANCHES AND PULL REQUESTS

[[ *Command*
:[ *Where the work goes*
|  *commit*
:  your checkout; the agent's uncommitted work stays uncommitted
|  *commit -m* _MESSAGE_
:  your checkout; the agent's uncommitted work becomes a git commit
|  *commit --branch* _BRANCH_
:  that branch; your checkout stays as it is
|  *pr*
:  a branch, which is pushed for a pull request

The new git commits are in your name, and are signed if you have set *commit.gpgSign*. No git hook
runs for them. Held paths need your approval as in any commit, and *undo* takes the git commits
back. They are made only in the project's own repository: *-m* leaves a submodule's changes
uncommitted, and *--branch* refuses them. With paths, as in *session commit fix -m docs -- man*, the
git commit has only those, and the agent must have made no git commit.

The git commit of the agent's files has what *git add -A* would give in the session. So a submodule
that the agent removed leaves git, and so does a file that it untracked and ignored. If the work goes
to a branch, the edits to such a file stay in the session. A path that git does not allow, such as a
symlink named _.gitmodules_, stops the commit. So does a submodule that the agent moved.

Your clean filters apply, and one that fails stops the commit. A filter whose program is a file of
the project never runs on the host, so it counts as failing.

## session pr [OPTION...] [NAME]

Puts the session's work on a branch as *commit --branch* does, pushes the branch, opens a pull
request, and prints its URL. The branch is named as the session. The session stays, so that the
agent can answer a review. Another *pr* then adds the new work to the same request.

```
session pr fix -m 'Fix the login'
session resume fix -- add a test
session pr fix -m 'Test the login'
```

Your own git pushes, on the host and with your credentials. The push goes to the remote that *git push*
would choose, or else to the one that the work began on, or to _origin_. It is never forced. It runs
no hook, not even _pre-push_, since hooks often run the project's files; *git lfs push* is called
directly. If the push fails, the branch and the session keep the work, and the same command tries
again. *undo* takes back the branch, but not the push.

If the work builds on git commits of yours that no remote has, *pr* says so, and on a terminal asks
before it pushes them.

A later *pr* first fetches its branch, and puts the new work on top of what the remote has. So a
reviewer's suggestion or a bot's git commit stays in the request, though the session does not get it.
If both sides have new git commits, or you have the branch checked out, merge them with git first.

If the new work conflicts with such a git commit, *pr* stops. *session sync fix* then moves the
session onto the branch, with markers for the conflict, and the next *pr* updates the same request.
From then on the session behaves as if started with *--from* that branch, so *diff* shows only
newer work.

*gh* opens the request on GitHub, and *glab* on GitLab. For a host with neither word in its name,
both are tried. If the program is not on your *PATH*, *pr* prints the URL of the page that opens
a request.

*-m*, *--message* _MESSAGE_
	The message for the uncommitted work. It is also the title and the description of a new
	request, which otherwise come from the first git commit.

*--base* _BRANCH_
	The remote's branch that is asked to take the work. The default is the branch that the
	session began on, if the remote has it, and otherwise the remote's default branch.

*--draft*
	Opens the request as a draft.

*--discard-others*
	After the request is open, discards the other attempts of the session's *run --count*.

*-b*, *--branch* _BRANCH_, *--allow* _PATH_, *--test* _COMMAND_, *--no-test*
	As for *commit*. The test runs even if the branch has all of the work already.

## Your uncommitted edits

A session begins with your uncommitted edits, but they are not its work. A branch gets exactly the
changes that *diff* shows. Suppose that you had changed line 1 of _app.c_, and the agent changed
line 40 and ran *git commit -a*. On the branch, that git commit has only line 40. A git commit with
none of your edits keeps its id, and one with only your edits is dropped. A copy of your file, such
as _app.c.bak_, is left out too, if the agent committed it and later removed it. Lines of yours that
the agent wrote into any other file count as its work.

If the agent changed a line that you had edited, or one next to it, or a file that you had not yet
added to git, your edit and its work cannot be separated. The same holds if it put something in the
place of a file that you had deleted. *-m* and *--branch* then list the files
and change nothing. Commit your edits with git, run *session sync*, and commit again.
*run --from HEAD* starts a session without your edits in the first place.

*sync* takes your edits out of the agent's branches in the same way, and unstages those files,
unless you have committed the edits. Where the two cannot be separated, it does not stop: the
agent's lines there become uncommitted changes, and *sync* names the files.

## The branch

A new branch starts at the git commit that the session began on. A branch that exists gets the work
on top, unless that conflicts, or the branch is checked out. _BRANCH_ is a local branch, so
_origin/main_ is refused. Work that the agent had not committed
becomes one last git commit, whose message is "Add the work of session _NAME_" unless you give *-m*.

If the session stays, *diff* goes on showing all of its work, and later commits go to the same
branch for as long as that exists. They only add to it, so no push needs force. If the agent amends
a git commit that the branch has, the difference becomes a new git commit. After a *sync*, the next
commit first merges the new base into the branch, in a git commit that has no other work. A
*rollback* to before that sync does not take the merge back. To put the work into your checkout of
_main_ after all, use *session commit fix --onto main*.

## Starting from a git commit

*run --from* _REF_ takes a branch, a tag, or any other name of a git commit. The session is a clean
checkout of it, with none of your uncommitted edits and untracked files. The files that git ignores
under _REF_'s own rules stay, such as _node\_modules_ and _target_. Files that are the same in _REF_
keep their times, so a build remakes only what differs. Submodules move to the git commits that
_REF_ names, if you have fetched those.

```
session run --from origin/main -n hotfix --keep claude
session commit hotfix -m 'Fix the crash'    # makes the branch "hotfix"
```

A commit puts such a session's work on a new branch named as the session, or _NAME_-2 if that name
is taken. *--branch* names another, such as _REF_ itself if that is a local branch.
If _REF_ is _HEAD_ or a local branch, and you are still there, the work goes to your checkout as
usual. Any other _REF_ starts the session on no branch, even if yours is at the same git commit.

*sync* follows _REF_ if that is a branch or a remote-tracking branch. So *git fetch*, and then
*session sync hotfix*, brings the session up to date with _origin/main_.

# THE MERGE QUEUE

Two sessions can each pass the tests, and still break the project together. To prevent that, test
each one's merged result:

```
session commit login search docs --test 'make check'
```

This takes the sessions in the order named. For each, it runs the command in a throwaway session
that has the project as the commit would leave it, and commits only if the command succeeds. Each
*undo* reverses one of those commits. The setting *test* gives a command for every commit, including
those of *review*, *pr* and *run --commit*.

The command runs through */bin/sh* in the project's top directory, with no input, and with the
mounts, network and limits of the session's last run. Meanwhile *list* shows a session named
*test-of-*_NAME_. Nothing that the test writes is kept. A commit that changes no file is not tested.

The test sees your uncommitted edits, packages and build output, with the session's work as further
uncommitted edits. It sees no held change, none of the agent's build output, and not the session's
home. Work that goes to a branch is tested in a clean checkout of the branch's new git commit
instead.

If the work changes a file that declares packages, such as _package.json_, _pyproject.toml_ or a
lock file, the test gets the agent's _node\_modules_, _.venv_ and the like in place of yours. So a
test fails if the work needs a package that it has not declared. The test always gets what the agent
installed with *sudo*. A commit applies none of these packages, so the next session in the queue is
tested without them. To avoid that, let the test install its own, as in *npm ci && npm test*.

You and other agents can go on working during a test. If the merged result has changed when the
test ends, the test runs again, and after three runs the commit stops. Changes to files that git
ignores do not count.

If a test fails or a session conflicts, that session stays as it is and the queue goes on with the
next. *commit* then exits with 1. It shows the end of the test's output, and names the file that has
all of it. The failure becomes the agent's next prompt:

```
session resume --sync search   # the agent gets the merged result and the failure
session commit search --test 'make check'
```

That sync normally brings in your checkout, or the ref of *run --from*. But if *commit --branch*
stopped on a branch that has other work, the sync brings in that branch, and the session then
behaves as if started with *--from* that branch. After *pr*, or if the session has put work on the
branch before, only a conflict with later git commits there has that effect.

# MERGING

*commit* and *sync* merge files, and replay git commits, as *git merge* would. They use the
project's current git attributes and settings, and never those that the agent wrote. If both sides
changed a file, its attributes decide as follows. See *gitattributes*(5).

[[ *Attribute*
:[ *Result*
|  *merge=union*
:  the lines of both sides are kept
|  *-merge* or *binary*
:  a conflict
|  *merge=*_NAME_
:  *merge.*_NAME_*.driver* merges it; with no driver, it is merged as text
|  *conflict-marker-size*
:  markers of that length; *merge.conflictStyle* can add the base

So *merge=ours* needs *git config merge.ours.driver true*, as it does in git.

A merge driver runs in a sandbox with no network. It can read the system, the project as the
session got it, and the files that its command names. It can write only to _/tmp_. If the driver
fails, or needs more than that, the file is a conflict and the driver's message is shown.

If one side renamed a file and the other edited it, the edit is applied under the new name. If the
other side deleted the file, that is a conflict.

If one side renames _old/_ to _new/_ and the other adds _old/x_, that is a conflict too, and
*--markers* or *sync* puts the file at _new/x_. With *git config merge.directoryRenames true*, the
file moves there with no conflict. With *false*, it stays at _old/x_. If a rename leads to a held path,
the other side's changes are not carried over to that path.

A changed SQLite database is a conflict while a program on the host has it open, or while it has
a _-wal_ or _-journal_ file on the host. That is so even with *--prefer session*. Close the program
first. If a crash left such a file behind, open the database and close it again.

# GIT

A session has a private copy of the git directory, with no credentials and with signing turned
off. *commit* imports the objects and refs from that copy. It never imports the config, the hooks
or any other file. What happens to your branch depends on where the agent's *HEAD* is:

[[ *The agent ended*
:[ *Result*
|  on your branch, which has not moved
:  your branch is fast-forwarded
|  on your branch, which has moved
:  its git commits are replayed on top; a conflict stops the commit
|  on your branch, but rewrote git commits that you have
:  your branch stays, and the changes arrive uncommitted
|  on another branch, or you have switched branches
:  the agent's branch is created or advanced, and your checkout stays; for uncommitted work, see below
|  detached, or on another branch that you have changed or checked out elsewhere
:  its git commits are kept only under _refs/sessions/_
|  in a repository that it made with *git init*
:  the project gets a new repository with those git commits

Uncommitted work on both sides stays uncommitted, and what you staged stays staged. What the agent
staged, with *git add* or *git rm --cached*, arrives staged, unless the path is held or you have
staged or committed another version of it. The agent's git notes are added to yours.

An agent's *git commit -a* takes in the edits that you had not committed when the session began.
*status* and *commit* name those files. If several agents each did so, the edit is applied only once.
To keep your edits out, see *Your uncommitted edits*.

If you have set *commit.gpgSign*, the git commits of the branch where the agent ended are signed as
they are imported.

The agent's uncommitted work belongs to the branch on which the session began. If the session
began on _main_ and you have since switched to _release_, the commit stops. Use one of these:

```
git switch main && session commit fix
session commit fix --onto release
```

Work that went to another branch is applied only once. If you switch to that branch and revert the work,
a later commit of the session does not bring it back. *commit --ignored* always puts ignored files
in your checkout, whichever branch the agent ended on.

If you remove a git commit from history after a session began, say with *git reset* or
*git filter-repo*, committing the session does not bring it back. The agent's git commits that
build on the removed one are replayed without it, on every branch. A conflict in that replay stops
the commit. A git commit counts as removed once none of your branches, tags, stashes or
remote-tracking branches leads to it.

The agent's branches, tags and stashes are kept under _refs/sessions/NAME/_. So are its uncommitted
edits, if it ended on another branch. These refs never expire. To remove them:

```
git for-each-ref --format='delete %(refname)' refs/sessions |
	git update-ref --stdin
```

A commit stops if any of the agent's git commits changes a held path that you have not approved.
It also stops if a rebase or a merge is under way in the project or in the session, or if git holds
a lock such as _index.lock_. To apply the files without the git commits, use
*session commit* _NAME_ *-- .*

Linked worktrees, submodules, shallow, partial and sparse clones, LFS, SHA-256 and reftable all
work. Replaying git commits needs git 2.38.

## Several repositories

The rules above apply to each repository in the project: a submodule, a nested repository, or one
of several repositories in a plain directory. *status* marks a git commit in _web/_ with *[web]*.
No file inside any _.git_ is ever merged or copied. If the agent deletes a _.git_, yours stays.

If the agent creates or clones a repository, or adds a submodule, the commit creates that
repository anew in the project. The new repository has the agent's branches and tags, but not its
config, remotes or hooks. *undo* removes the repository, unless you have changed it since,
for example by adding a remote or a hook.

A new repository in a directory that git ignores arrives only with *--ignored*. So do git commits
in a clone that lies among packages or build output, such as _build/\_deps/fmt_.

## The agent's worktrees

An agent may work in a worktree of its own, made by *git worktree add* or *claude --worktree*. A
commit gives you the worktree's branch, and no checkout. Uncommitted edits in the worktree become
one last git commit, "Uncommitted edits", which *git reset HEAD~* turns back into edits.

```
$ session run -n fix -- sh -c 'git worktree add -b feat ../feat; echo x >>../feat/a'
$ session commit fix
$ git merge feat
```

A version that only the worktree's index has becomes the git commit "Staged changes". If the agent
later commits its edits itself, the next commit of the session replaces "Uncommitted edits", unless
you have checked the branch out or committed on it. A submodule or a clone inside a worktree is
listed, and keeps the session; *cp* fetches it.

If you already have a different branch _feat_, the work goes to _feat-2_. If the session _fix_ has a
detached worktree _../try_, its work goes to the branch _fix-try_.

*status*, *diff --stat* and *diff --name-status* list the worktree's changed files, and *list*
counts them, as in "3 (3 in worktrees)". *diff* shows their patch with a *#* before each line, so
that *git apply* skips it. *session diff fix -- src* also shows _src_ in each worktree. *discard*
names the worktrees that it drops.

*review* shows the patch, and asks one question for all worktrees. If you answer no, all of the
agent's git history stays in the session.

Ignored files in a worktree are listed but not applied. The session stays, so that you can
fetch them with *cp*. A file that belongs in LFS is stored as a plain git object if the agent
has not committed it.

# INSIDE A SESSION

The host name and *$SESSION_NAME* tell you which session you are in. For Gemini CLI the host name is
always _session_, since Gemini encrypts a key that you type with that name.

The project is at its real path. If you came to it through a symlink, as with _~/code/shop_ for
_/disk/code/shop_, both paths work. The home directory is the session's own: *TOOLCHAINS* in
*session.ini*(5) says what it starts with.

Claude Code, Codex and Gemini CLI are told that they are in a session, what they cannot reach, what
is missing, and what to ask you for. No file of yours or of the project changes for that. To read
the text, run *session run --rm --profile claude cat /etc/claude-code/CLAUDE.md*.

These things differ from the host:

- Looking up a file takes longer. But in a repository of more than about 2,500 files, *git status*
  looks only at what the session has changed, and is faster than on the host.
- Git reads the project's history from _/run/session_, so a nested sandbox that runs git must keep
  that directory.
- Root's files seem to belong to _nobody_. Gemini CLI therefore ignores an administrator's settings
  and policies in _/etc/gemini-cli_, and *run* says so.
- *perf*, *bpf*(2) and io_uring are refused. Debuggers, sanitizers and valgrind work.
- The command cannot seek in its standard streams, even if you redirect them to files.

## Renaming a directory

Renaming a directory that existed when the session began first copies its files. A process whose
working directory was inside it is left in a deleted directory. If the directory was written to in
the last ten seconds, the session's other processes are paused while its files move. If *session* is
killed during the copy, some files may be left in a sibling directory named _.moving-ID_.

The project's own _.git_ is a mount point, so *mv .git old* fails.

## The preloaded library

The sandbox intercepts renames, each start of a program, and each *fallocate*(2) of 256 KB or more.
That slows those calls, and a signal that arrives just as one begins can make it fail with EINTR,
unless the signal's handler has SA_RESTART. Such a call has changed nothing.

So each program that uses glibc loads one more small library, which *ldd* lists. The library keeps
renames as fast as overlayfs allows, and repeats an interrupted rename or *execve*(2). It does not repeat
*execvpe*(3) or *fallocate*(2). A program without the library, such as a static one, takes 1.7 times
as long for a rename, and can get EINTR from any of these calls.

The setting *directory-renames = no* leaves renames alone, and *command-log = no* leaves the start
of programs alone. With both, and no *deny-program*, nothing is intercepted and no library is loaded.

# NETWORK

*--net* chooses one of four modes:

*public*
	The default. The session can reach the internet. It cannot reach this machine, its LAN, or
	any private, link-local or carrier-grade NAT address.

*allow*
	The session can reach only the agent's provider and the hosts that you list.

*none*
	The session has only its own loopback interface.

*host*
	The session shares the host's whole network.

In every mode, a name that _/etc/hosts_ gives to loopback, as in *127.0.0.1 myapp.test*, means the
session's own loopback. To reach your own server by that name, pass its port to *--host-port*.

The rest of this section applies only to *public* and *allow*, and only these two modes log
connections. They need a kernel that has nftables with NAT, and refuse to start without it.

Every TCP client works. UDP and ICMP do not leave the sandbox, so QUIC falls back to TCP. A denied
connection opens and is then reset.

Names resolve as on the host, and a public name gets its real IPv4 addresses. Any other name gets a
placeholder address in 198.18.0.0/15: one that is private, has only IPv6 addresses, is known only to
your proxy, or is not allowed. In *allow* mode, a name that is not listed is never looked up.

Connections use the host's proxy, from *https_proxy*, *http_proxy* or *all_proxy*. It may be an
*http://*, *socks5://* or *socks5h://* proxy, as in *all_proxy=socks5h://127.0.0.1:1080*. The agent
sees neither the proxy nor its password.

*--allow-host* takes a _HOST_ in one of these forms. All but the last may end in :_PORT_.

[[ *Form*
:[ *Example*
|  a name
:  example.com
|  all names with a suffix
:  \*.example.com
|  an address, or a CIDR range
:  10.0.0.7, 10.0.0.0/24
|  the registries that your tools are set to use
:  @npm, @pip, @cargo, @apt

In both modes, a private address is reachable only if you allow its exact name, or a range that
contains it. To allow a service on this machine, give its exact name or address and its port, as in
*192.168.1.5:5432*. To allow a link-local address, give exactly that address. If your own resolver
hands out addresses in 198.18.0.0/15, as some VPNs do, allow that range.

When the agent listens on a port, you can reach its server at a loopback address and port that
belong to that session. *list* shows the address. So two agents can both listen on port 3000.
*--publish 3000* also makes the server reachable at 127.0.0.1:3000. In the other direction,
*--host-port 5432* lets the agent reach port 5432 on the host's loopback interface.

A run tells you of a denied host, and of a new server's address, when they happen:

```
session: denied db.example:5432: not on the list; to allow it: session allow fix db.example:5432
session: the server on port 3000 is at 127.77.3.9:61234
```

While a full-screen agent has the terminal, the line is sent as a notification (OSC 9), which some
terminals show and the others ignore. The hook *attention* gets it too, and *top* shows it. A run
tells of its first ten hosts and ten servers, and of no server on a port from 32768 up.

## session allow [--save] [NAME] HOST

Lets a session reach _HOST_, at once and in its later runs. *--save* also adds _HOST_ to your
settings for the project. At its end, *run* lists the hosts that were denied. *allow* refuses a
session whose network is *none*.

# RESOURCE LIMITS

Even with no settings, a _watchdog_ in each session stops a runaway agent from using up the machine:

Memory
	When the machine is about to run out, the session's largest process is killed. The agent
	usually survives, and sees its command fail. If the kernel gets there first, it kills the
	session's processes before any of yours. _/tmp_, _/var/tmp_, _/run_ and _/dev/shm_ are in
	memory, and together hold a quarter of it at most.

Processes
	A session may have an eighth of the processes and threads that the machine allows, and 32,768
	at most. *config* shows the number. When the session comes near it, its largest process group
	is killed.

Disk
	A session is paused when a disk that it writes to has only a reserve left: a tenth of its size
	or 2 GB, whichever is less. Running out of inodes pauses it too. A *fallocate*(2) that would
	leave the disk nearly full fails with "No space left on device", and takes nothing.

	If the disk was nearly full at the start, the session may take half of what was left. If
	something else fills the disk later, the session goes on until it has written as much as is
	left, or only a quarter of the reserve remains. On btrfs, a session that root starts may be
	paused too late, since it cannot read that filesystem's counters in _/sys_.

A paused session says so on its terminals or in its log, and goes on by itself once there is room.
Nothing is lost meanwhile. You can free space on the host, delete files with *exec*, *commit* the
session or *stop* it. *checkpoint* and *fork* need room for a copy of what it wrote. To go on with a
higher limit, stop it and give that limit to *resume*.

Four options of *run*, and the settings of the same names, set limits of your own. The value *none*
lifts one.

```
session run --memory 4G --cpus 2 --pids 500 --disk 10G claude
```

*--memory* _SIZE_
	Past it, the largest process is killed. The files in _/tmp_ count, and may take half of it.

*--cpus* _N_
	The session gets the time of _N_ processors at most, such as *2* or *0.5*.

*--pids* _N_
	With _N_ processes and threads, the session can start no more, and neither can *exec*. This
	replaces the default.

*--disk* _SIZE_
	Past it, the session is paused. What counts is the size that *list* shows, which leaves out
	writes under *--rw*. A direct session cannot have this limit.

The end of the run says which limits were hit:

```
session: 'fix' hit its limit 'memory = 4.0 GB', and 'node' was killed at 3.9 GB
```

If you have a systemd user manager, as most desktops and ssh logins do, a cgroup enforces the first
three limits exactly. Otherwise, as in a container, they are enforced as follows. *doctor* and
*config* say which method applies.

[[ *Limit*
:[ *Without a cgroup*
|  memory
:  The watchdog looks up to 20 times a second, so a session can be over the limit for a moment.
|  cpus
:  The session is confined to _N_ of the processors. A fraction is refused.
|  pids
:  RLIMIT_NPROC. A brief hit may go unreported. For root, the watchdog kills the largest process group instead.

*--disk* is always enforced by the watchdog. A fast writer goes on for about 50 ms past the limit,
or for a second on btrfs, and for longer if the session has written very many files. One
*fallocate*(2) can pass the limit by any amount.

# SYSTEM PACKAGES

On Debian and Ubuntu, a session can install packages for itself. You need no root, and your machine
does not change:

```
session run -n db -- sh -c 'sudo apt-get update && sudo apt-get install -y redis-server'
session exec db redis-server --version
```

The first *sudo* of a session makes its _/usr_, _/opt_, _/etc_ and _/var_ writable, also for the
programs that are running already. So *dpkg -i*, upgrades, removals, *sudo make install* and
*sudo npm install -g* work too. A session that root starts needs *sudo* as well. The setting
*sudo = no* turns it off.

This *sudo* asks for no password, because it gives no rights. Its command only seems to run as root.
It takes the usual options, such as *-u* _USER_, *-g* _GROUP_, *-i*, *-s*, *-b*, *-D* _DIR_ and
_NAME_=_VALUE_. It keeps the caller's variables and *PATH*, and root keeps the session's home.

Downloads follow the session's network rules. *@apt* stands for the mirrors that your machine's apt
is set to use, so a mirror on a private address needs *--allow-host @apt*, and so does any mirror
under *--net allow*. A source with a password or token in its address is left out.

Run *sudo apt-get update* first. A session starts without package lists, and has no _/etc/apt_ until
the first *sudo*, so apt would say that it is unable to locate the package.

The first *sudo* after a reboot, or after your machine's packages have changed, takes about a second,
and about 100 MB in the store's directory _systems_, which all sessions share. That is only a cache:
*session gc* removes it unless a running session uses it, and no session loses a package by that.

The changes belong to the session, so *run* keeps a session that has changed a system file, even an
unnamed one that changed no file of the project. The changes are there when you resume it, even after
a commit, and they follow *checkpoint*, *rollback* and *fork*. They are never committed. *run* and
*status* count them, as in "kept 'db': 212 system files". *status*, *commit* and *pr* name the
packages, but not the files that came another way, such as by *sudo make install*:

```
System packages, never committed; to have them on this machine:
  sudo apt install redis-server
```

The session goes on seeing your machine's own packages. If you install, upgrade or remove one, the
session's list of packages follows at its next start. Where the session has its own version of a
package, it keeps that. If a dependency then no longer fits, apt says so, and
*sudo apt-get install -f* in the session mends it.

Some things differ from a real root:

- There is no *sudoedit* or *sudo -e*. Run the editor itself under *sudo*.
- No service starts by itself, and there is no systemd. Use *sudo service* _NAME_ *start* in each run.
- _/home_, _/root_ and _/srv_ start empty and are writable too, but nothing can be added to _/_ itself.
- A file in _/etc_ that you or an administrator changed is missing, unless every session sees it.
- _/etc/hosts_ is made anew for each run. While your keys stay outside the session, the bundle
  _/etc/ssl/certs/ca-certificates.crt_ keeps its content, whatever *update-ca-certificates* says.
- Owners are only for show: every user in the session can read and write the same files.
- *mount*, kernel modules, *sysctl*, firewall rules and ports below 1024 stay out of reach.
- *sudo* uses *ptrace*(2). So *gdb* and *strace* work neither under it nor around it, and under
  *session trace* it does not show owners or change root's files in place.

## Other distributions

*dnf* and *pacman* are not supported. On a system without apt, *sudo* says that it cannot help, and the
agent is told so beforehand. Install the package on your machine, and every session sees it.
*SUDO* in *session-design*(7) says what a port would need.

## If your tests need Docker

A session cannot use your Docker, since Docker's socket is as good as root. Most tests want Docker
for a database or a cache. Run the real server in the session instead:

```
sudo apt-get update && sudo apt-get install -y postgresql redis-server
sudo service postgresql start && sudo service redis-server start
sudo -u postgres createuser --createdb "$(id -un)"
createdb app_test && DATABASE_URL=postgresql:///app_test make test
```

Each session has its own ports and data, so parallel sessions do not disturb each other. If your
machine has PostgreSQL too, the session has its programs but not its data. Make a cluster first, with
*sudo pg_createcluster* _VERSION_ *main*.

Podman installs in a session, and under *sudo* it can store an image. It cannot start a container,
which needs subordinate ids or mounts that a session does not have.

For a service that exists only as an image, start the container on the host, and pass its port with
*--host-port* _PORT_.

# SETTING UP

## session doctor [--apparmor]

Tests each feature that sessions need, and prints the fix for any that fails. Ubuntu 24.04 allows
user namespaces only under an AppArmor profile. *--apparmor* prints such a profile for this program.

*doctor* also warns if the project's filesystem cannot take a commit, as on NFS, or if your git
cannot replay commits, as on Ubuntu 22.04. The first *run* in a project says the same, before the
command starts. An unfamiliar filesystem is tried in a scratch directory beside the project, so the
project does not change.

## session trace [OPTION...] [--] COMMAND...

Finds out why a command works on the host and fails in a session. *trace* runs the command in a
throwaway session, and records what the command looked for that the sandbox hides. It then prints
the settings that would make those things visible. Lines that would expose a secret are commented
out. *trace* takes these options of *run*: *--profile*, *--ro*, *--rw*, *--env*, *--keys*, *--mcp*,
*--memory*, *--cpus*, *--pids*, *--disk*, *--net*, *--allow-host*, *--host-port* and *--publish*.

If the command followed a symlink, such as one that *npm link* made, *trace* names the place where
that leads.

## session config [--profile PROFILE] [--json] [[--] COMMAND...]

Shows each setting and where it was set. It also shows what _COMMAND_ would get in a new session:
the mounts, the names of the environment variables, and the allowed hosts. It says how each limit is
enforced. *config* creates nothing, so it omits the mounts that are found only when a session
starts: git's alternates and the objects of nested repositories. It prints *...* for a value of *env*
and for the command of *env-command* or *token*, since a key may be written there.

Last, *config* lists each part of your set-up that a session would lack, with its fix.

## session trust [--revoke]

Lets the project's _.session.ini_, with its current content, loosen the sandbox. *--revoke*
withdraws that trust. See *Trust* in *session.ini*(5).

## session logout [PROFILE]

Clears the logins that sessions share, or only the login of _PROFILE_. The agents stay logged in on
the host.

## session gc [--trash]

Frees disk space in all projects. It deletes the bases that no session uses, and the files that
*sudo* has prepared unless a running session uses them. It trims the trash to *trash-age* and
*trash-size*. Other commands do the same in the background, except that they keep such unused files
for as long as *trash-age*.

*--trash* also empties the trash of every project. After that, nothing can be undone.

## session completion bash|zsh|fish

Prints the tab completion script for that shell.

## session help [COMMAND]

Lists the commands, or the options of _COMMAND_.

# JSON

Each object is printed as one line of ASCII, and has the member *version*, which is 1. The version
increases only when a member is removed or changes its meaning. Text that is not UTF-8 appears as
*{"base64":* ...*}* in place of a string.

A session object
	Has *name*, *id*, *project*, *created* (seconds), *command*, *running*, *exit_status* (or
	null), *direct*, *torn*, *branch* (or null) and *checkpoints*. Each checkpoint has *label*
	and *created*.

*list*
	Prints *sessions*, an array of session objects. Each also has *changes*, *in_worktrees* (how
	many of those changes are in the agent's worktrees), *outside* (a count of files), *size*
	(bytes), *overlaps*, *overlaps_project* and *servers*. Each server has *port* and *address*. A
	session that cannot be read has only *name*, *project* and *error*.

	The others also have *activity* (working, waiting, done, failed or paused), *message* (the
	agent's question, or null), *task* (or null), *lines_added*, *lines_removed* and *usage*. That
	is null for a stopped session, and else has *memory* (bytes), *cpu_percent* and *pids*.

	Where the table shows the activity *stopped*, *stopped_by_user* is true, and *activity* is done
	or failed, by the exit status.

*list --trash*
	Prints *trash*. Each entry has *name*, *project*, *action* (commit or discard), *created*
	(seconds), *size* (bytes), *has_session*, *shed* and *command*.

*status*
	Prints *session*, *commits*, *worktrees*, *changes*, and *packages*, the names of the system
	packages that the session installed. Each git commit has *id*, *author*,
	*subject* and *repository*. Each worktree has *path*, *branch* and the changed *files*.

	Each change has *path*, *from*, *change* (a letter), *class* (ordinary, held, ignored, state,
	skipped, outside or worktree), *reason*, *old_mode*, *new_mode*, *conflict* and *merges*. It
	also has the counts *added*, *changed* and *deleted*, which can exceed 1 if the change is a
	directory that stands for all its files.

*log*
	Prints an object for each connection, with *time_ms*, *outcome* (allowed, denied or failed),
	*reason*, *host*, *port* and *address*. The reason is null, unlisted, private, link-local, host,
	reserved, greeting, request, certificate, echo, keeper, unresolved, unreachable, proxy, limit or
	log-full.

	The reason greeting means that the connection's first message named a host that is not allowed.
	Four reasons concern API keys: request (the key may not be used for this request), certificate
	(the host's is not trusted), echo (the host sent the key back) and keeper (that process has
	ended).

*log --commands*
	Prints an object for each program, with *time_ms*, *outcome*, *directory*, *program* (its path as
	it was given), *arguments* (from the program's name on) and *truncated*. The outcome is started,
	denied, unreadable (*program* is then the name of the caller), log-full, lost (the log could not
	be written), or unwatched (a run whose programs are not on record).

*config*
	Prints *profile*, *settings*, *mounts*, *variables*, *hosts*, *missing* and *limits*. Each
	setting has *key*, *value*, *origin* and *ignored*. Each mount has *kind*, *path* and *reason*.
	Each missing part has *what* and *fix*, which is a command, a line for your settings, or null.
	*limits* has *memory*, *cpus*, *pids* and *disk*, each with *limit* (as text) and *mechanism*,
	which says what enforces it (cgroup, watchdog, affinity, rlimit or null).

# EXIT STATUS

*run*, *resume*, *attach*, *exec*, *open* and *trace* exit with the status of the command, or with
one of these:

[[ 124
:[ the timeout expired
|  125
:  *session* itself failed, or its command line is wrong
|  126
:  the command cannot be run
|  127
:  the command was not found
|  128 + _N_
:  the signal _N_ killed the command

The other commands exit with one of these:

[[ 0
:[ success
|  1
:  the command stopped and changed nothing, as on a conflict
|  2
:  the command line is wrong
|  125
:  a failure

*wait* passes on the status of a run. *doctor* exits with 1 if a check fails. A *commit* of several
sessions exits with 1 if it skipped one, though it has committed the others.

# ENVIRONMENT

*XDG_STATE_HOME*, *XDG_CONFIG_HOME*
	Say where the store and the settings are. See *FILES*.

*SESSION_PAGER*, *GIT_PAGER*, *PAGER*
	Choose the pager, as in git. An empty value means no pager.

*GIT_EDITOR*, *VISUAL*, *EDITOR*
	Choose the editor for *review*, as in git. *open* uses the last two.

*NO_COLOR*
	Turns colour off.

*PATH* and all other variables
	When *session* starts a program on the host, such as git, the pager, the editor or a hook's
	interpreter, it never takes that program from the project. The program gets a *PATH* without
	relative entries and without entries in the project, such as _.venv/bin_. Any other variable
	that names a file of the project is left out. If git's config names a command in the project,
	such as a signing program, that command fails.

# FILES

_$XDG_STATE_HOME/session/_
	The store, by default _~/.local/state/session_. It must be outside the project, on a local
	filesystem that has extended attributes and is not itself an overlay. *session-design*(7)
	lists its files.

_/etc/session/config.ini_, _$XDG_CONFIG_HOME/session/config.ini_
	The system's settings, and yours, by default _~/.config/session/config.ini_.

_/etc/session/profiles/_, _$XDG_CONFIG_HOME/session/profiles/_
	Profiles for more agents, and additions to the built-in profiles.

_PROJECT/.session.ini_
	The project's settings.

_PREFIX/share/session/hooks/_
	Ready-made hooks. *session.ini*(5) describes the hooks, the profiles and the settings.

# EXAMPLES

Run an agent with its permission prompts off, test its work, and apply it:

```
session run -n fix --keep claude --dangerously-skip-permissions
session exec fix make test
session commit fix
```

Run an agent in the background for at most 20 minutes, and commit if it succeeds:

```
session run -d -n docs --timeout 20m --commit -- codex exec 'document the API'
session log -f docs
```

Let an agent reach only its provider, your npm registry and your local database:

```
session run --net allow --allow-host @npm --host-port 5432 claude
```

Start an interactive agent in the background, answer it later, and continue after it has exited:

```
session run -d -t -n fix claude
session attach fix
session resume fix -- now add a test
```

Commit three agents' work, each only if the merged result passes the tests:

```
session commit login search docs --test 'make check'
```

Try a second approach from the same point, and keep that one:

```
session fork fix other
session run -n other --keep claude
session commit other
session discard fix
```

Let three agents try a fix on the latest _main_, and propose the best:

```
session run --from origin/main --count 3 -n try claude -p 'fix the login'
session wait
session diff try-1 try-2
session pr try-2 --discard-others
```

Apply only the changes under _src_, and one held file:

```
session commit fix --allow .envrc -- src .envrc
```

# GLOSSARY

*attempt*
	One of the sessions that *run --count* starts for the same task.

*base*
	The frozen copy of the project that a session starts from. Sessions share bases.

*checkpoint*
	A saved state of a session, to which *rollback* can return.

*commit*
	To merge a session's changes into the project. It is not a git commit, though it also
	imports the agent's git commits.

*detached*
	Said of a run that goes on in the background, after *-d* or after its terminal has left.

*freeze*
	To copy the project into a base, so that your later edits do not show in the session.

*gateway*
	The process that checks and relays a session's network connections.

*headless*
	Said of an agent that answers one prompt and exits, as *claude -p* does.

*held*
	Said of a change that a commit applies only with your approval. The change could make the
	host run code, would destroy your uncommitted work, or is in a torn session.

*hidden*
	Said of a project path that the setting *hide* keeps out of sessions.

*host*
	Your machine, outside the sandbox.

*keeper*
	The process outside the sandbox that has the API keys, and puts them into the agent's requests.

*placeholder*
	The text that a session gets in place of an API key or token.

*profile*
	A description of what one agent needs: its keys, login, hosts and state directory.

*project*
	The directory that sessions work on, usually a git work tree.

*records*
	The transcripts, plans and prompt history that an agent keeps in its state directory.

*run*
	One start of a session's sandbox. A session that you resume has several runs.

*session*
	A named, private, copy-on-write version of the project, with its own home directory.

*shed*
	To delete caches, packages and build output from an entry of the trash.

*state directory*
	The directory where an agent keeps its settings and records, such as _~/.claude_.

*store*
	The directory that contains all bases, sessions, logins and the trash.

*torn*
	Said of a session whose files may not have reached the disk before the machine went down.

*trash*
	The past commits and discards that *undo* can reverse.

*watchdog*
	The part of a sandbox that watches its memory, processes and disk space.

# SEE ALSO

*session-tutorial*(7), *session.ini*(5), *session-security*(7), *session-design*(7)
