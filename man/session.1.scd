session(1)

# NAME

session - run coding agents in a copy-on-write sandbox, then merge their work

# SYNOPSIS

*session* [*-C* _DIR_] _COMMAND_ [_ARGUMENT_...]++
*session* *--help* | *--version*

# DESCRIPTION

*session run claude* starts the agent in a rootless sandbox. It sees the project at
its real path, as it was at that moment: dirty files, dependencies and build output
included. What it writes stays in the _session_ until *session commit* merges it in
or *session discard* drops it. Any number of sessions can work on one project.

The _project_ is the enclosing git work tree, or else the current directory. The
home directory and those above it are refused. *-C* _DIR_ starts from another
directory. It also reaches the sessions of a project that was deleted; those of one
that is moved within its filesystem follow it.

_NAME_ may be left out where the project has one session. It has up to 63 letters,
digits, dots, dashes and underscores, and starts with a letter or digit. A _PATH_ is
relative to the current directory, and a directory stands for all below it.

Data goes to stdout, and messages to stderr. Every command takes *--help*. A long option
must be written in full.

# RUNNING

## session run [OPTION...] [--] [COMMAND...]

Runs _COMMAND_, or *$SHELL*, in a new session. The host name and *$SESSION_NAME*
say which. When the command ends, so does all that it started.

On a terminal, *run* then lists the changes and asks: diff, review, commit, keep or
discard. Otherwise it keeps the session and says so. An unnamed session that changed
nothing vanishes.

*-n*, *--name* _NAME_
	Names the session, or resumes it with its files and its home. _/tmp_ starts
	empty. Flags hold for one run, but a closed network and allowed hosts carry
	over unless *--net* is given.

*-d*, *--detach*
	Prints the session's name once the command runs, and goes on in the background
	with no input. The session is kept even if it changed nothing.

*--commit*, *--rm*, *--keep*
	Answer the question: commit if the status is 0, discard to the trash, or keep. A
	commit that stops keeps the session, and makes the status 125.

*--timeout* _TIME_
	Stops it as *stop* does, with status 124. _TIME_ is like *90s*, *20m* or *2h*.

*--direct*
	Lets it change the real project, in the same sandbox. Nothing can be diffed or
	undone, so *--commit* and *--rm* are refused. The held paths that exist are
	read-only, git's config among them, and new ones are named at the end. So is a changed
	_package.json_ that a hook reads. Dot-directories
	that git ignores and that no list knows, such as _.next_, stay writable. Resuming needs the flag again.

*--profile* _PROFILE_
	Gives the command this agent's keys, login and hosts. Those for *claude*,
	*codex* and *gemini* are picked by the command's name.

*--ro* _PATH_, *--rw* _PATH_
	Shows a path of the host. Writes under *--rw* go straight to it.

*--env* _NAME_[=_VALUE_]
	Passes or sets a variable.

*--net* *public*|*allow*|*none*|*host*, *--allow-host* _HOST_, *--host-port* _PORT_, *--publish* _PORT_
	See *NETWORK*.

The first time, log the agent in inside a session, or have its API key in the
environment. *session.ini*(5) covers logins, toolchains and agents' state.

Renaming a directory that was there at the start first copies its files, and leaves
a process that stood in it in a deleted directory. If *session* is killed meanwhile,
some files may be left in _.moving-ID_ beside it. The command cannot seek in a file
that is its standard stream.

## session exec [--env NAME[=VALUE]] [NAME] [--] COMMAND...

Runs a further command under the same confinement. In a running session it shares
the processes and _/tmp_, and ends with that run. A stopped session is started with
the mounts and network of its last run. Without _NAME_, the *--* is needed.

## session log [OPTION...] [NAME]

Shows a detached run's output, then the session's connections.

*-f*, *--follow*
	Goes on until the run ends, with its hooks and *--commit*.

*--output*, *--network*, *--json*
	Only the output; only the connections; only those, as JSON.

## session wait [NAME...]

Waits for the sessions, and for a detached run's hooks and *--commit*. Exits with the
first status that is not 0; that of a *--commit* which stopped is 125. *wait* and *log*
also find a session by name in the trash.

## session stop [NAME...]

Sends SIGTERM to every process, and SIGKILL 5 seconds later. The work is kept.

## session cp [OPTION...] SOURCE... TARGET

Copies files or directories out of a session or into it, whether it runs or not. One
side is _NAME_:_PATH_, or :_PATH_ where the project has one session. The other is the
host. In a session, *~* is its own home, and _/tmp_ can be reached while it runs.

```
session cp fix:~/report.md .        # out of the session's home
session cp fix:dist ~/preview       # a directory of its project
session cp ~/trace.log fix:/tmp     # into a running session
```

Targets and permissions are as with *cp -r*: a source goes into a _TARGET_ that is a
directory, and _DIR_/. means what _DIR_ holds. A symlink of the session is copied as a
symlink, and never followed. FIFOs, sockets, devices and setuid bits are left out, and
named. A copy of the home leaves out the project and the agents' state in it. Unlike a
commit, a copy merges nothing, and *undo* does not reverse it.

A file that you name is copied even if a commit would hold it. In a directory, held
paths such as _.envrc_ and _.git_ are left out, and named, wherever the target is.

*-f*, *--force*
	Replaces files of the host that differ. Without it, they are named and nothing
	is copied. A copy into a session replaces its files without this.

*--allow* _PATH_
	Copies the held paths that would arrive at or below _PATH_.

*-T*, *--no-target-directory*
	Copies to _TARGET_ itself, even if that is a directory.

*-r*, *--recursive*
	Changes nothing, since directories are always copied whole.

## session open [NAME] [-- EDITOR...]

Starts an editor on the host, by default *$VISUAL* or *$EDITOR*, on the session's live
files. No path that it has leads to the real project. Held paths, git's directory and
what your dotfiles link to are read-only, as the base has them. *PATH* and other variables
lose the entries that lead into the project. A project that is held as a whole,
such as _~/.config/nvim_, is refused.

A held path that a running agent makes is visible for about 0.1 s first, so stop the
session if the editor runs project settings unasked.

The files exist only for that editor and its children. One that hands the path to
an instance that is already running finds a README there; start a new instance. The
session counts as running until the editor ends.

# DECIDING

## session list [--all] [--trash] [--json]

Shows each session's state, age, branch, changes, disk use, servers and command. *OVERLAPS*
names the other sessions that changed one of its paths, and *(project)* if you did.
*-a*, *--all* lists every project.

*--trash* lists instead the commits and discards that *undo* can reverse, the newest
first. *(part)* marks one whose session stayed. *(shed)* marks one that has lost its
caches, packages and build output.

## session status [OPTION...] [NAME]

Lists the agent's git commits, the changes by class, and the checkpoints. It flags
what will merge and what will conflict.

It also lists the files _outside the project_, which no commit applies: those that the
agent wrote in its home, such as _~/report.md_, beside the project, or under a name that
is unknown in its state directory, in _.git_ or at the top of a package cache. They keep the session
until you fetch them with *cp* or drop them with *discard*. Not listed are _/tmp_, _~/.cache_,
package stores, shell histories, the agent's bookkeeping, and your own dotfiles unless the
agent changed them. A directory with more than five files takes one line.

*--porcelain*
	Prints three characters, a space and the path, or "_OLD_ -> _NEW_". The first
	is *A*, *D*, *M*, *T* or *R*. The second is a space, or *h* for held, *i* ignored,
	*s* an agent's records, *x* never applied, *o* outside the project.
	The third is a space, or *m* for
	merges, *C* conflicts. Odd names are quoted as git quotes them.

*-z*, *--null*
	The same with no quoting. A NUL ends each path, and _OLD_ follows _NEW_.

*--json*
	See *JSON*.

## session diff [OPTION...] [NAME] [-- PATH...]

Shows the changes in git's format. Lines that start with *#* are notes: the agent's
commits, conflicts, held and ignored paths, and what git cannot record. Piped, it is
byte-exact, and *git apply* takes it, held files included. On a terminal it is
coloured and paged, and controls and invisible marks are escaped.

*--stat*, *--name-status*, *--exit-code*, *-a*, *--text*, *--color* *always*|*never*|*auto*
	As in *git-diff*(1).

*--ignored*
	Shows ignored files as patches too.

*--tool* _CMD_
	Runs "_CMD OLD NEW_" through the shell for each file, on temporary copies.

## session review [NAME]

Gives an overview, then asks about each hunk, mode and rename, as *git add -p* does.
*?* lists the keys. *e* edits the file, and the edit counts as your own change. Held
files and single ignored files each need their own yes. Conflicts are settled after
*c*, which commits exactly the bytes that were shown. The rest stays in the session.

The agent's git commits land only if the session is stopped and every ordinary change
is accepted unedited.

## session commit [OPTION...] [NAME] [-- PATH...]

Merges the changes into the project three ways: content, modes, types and renames,
with or without git. A conflict changes nothing, and names each path. A file that you
save meanwhile is merged too. Replaced files keep their group, ACL and extended
attributes.

A commit is all or nothing. After a kill, a full disk or a power cut, the next
command in the project finishes it or rolls it back, and says which. If you edited
one of its files in between, that stays, and what it replaced is kept beside it.

The first class that fits a path decides:

[[ *Class*
:[ *A commit*
|  an agent's login and locks; caches that git ignores
:  drops it
|  hidden paths, FIFOs, sockets, setuid bits
:  never applies it, and says so
|  held: it can make the host run code unasked
:  needs a yes, or *--allow*
|  held: it throws away work that you had not committed to git
:  needs a yes, or *--allow*
|  held: a power cut may have damaged it
:  needs a yes, or *--accept-torn*
|  an agent's records
:  applies it, by the profile
|  ignored by git
:  needs *--ignored*
|  ordinary
:  applies it

On a terminal, *commit* shows the patch of each held change, and asks whether to apply it.
A yes is only for the bytes that you were shown. Elsewhere, and under *run --commit*, held
changes stay in the session. *session.ini*(5) says which paths are held for running code.

To throw work away is to delete, empty or overwrite a file that git could not give back:
one that is untracked, dirty, staged or ignored. To take all your edits out of a file, as
*git stash* does, counts too. An edit that keeps a quarter of the file is no overwrite.
Packages and build output are nobody's work.

What is left out is listed. The session then goes to the trash, unless it is running, has
checkpoints, or has anything left but packages and build output. With paths, only those
are applied, and the session and its git commits stay. A session that stays can be resumed
and committed again.

Packages stay in the session, so a commit that changes a lock file names the command that
installs them, such as *npm install*. On a terminal it offers to run that command.

*--dry-run*
	Shows the plan.

*--allow* _PATH_
	Applies the held changes at or below _PATH_, and names each.

*--onto* _BRANCH_
	Applies work that began on another branch to _BRANCH_, which you have checked out. See *GIT*.

*--accept-torn*
	Applies the ordinary changes of a session that a power cut may have damaged. What is
	held for another reason stays held.

*--ignored*
	Applies what git ignores. It also works after a commit has sent the session to the
	trash. The files are dated before the session began, so that your next build makes
	again whatever depends on a later edit.

*--markers*
	Leaves conflicts in the files, between markers. Where there can be none, the
	session's version arrives as _PATH~session_, and a changed file outlives its
	deletion. Git's index gets the base and both sides of each file, so *git status*
	lists the conflicts and *git mergetool* opens them; *git add* marks one resolved.
	An ignored file gets no such entries, nor does one whose staged content would be lost.

*--prefer* *project*|*session*
	Settles conflicts for that side; in text, only the lines that conflict. It never
	removes what the session did not see. If the session replaced the directory _app_
	with a symlink, and _app_ holds a hidden, left-out, held or new file, the commit stops.

## session discard [--purge] [NAME...] [-- PATH...]

Moves stopped sessions to the trash. With paths, puts only those back as they were;
a file outside the project is removed from the session.

*--purge* removes the sessions for good. It also finds a session that is in the trash
already; if a commit sent it there, that commit can no longer be undone. So if the agent
in _fix_ has filled the disk, *session discard --purge fix* frees it.

## session undo [--markers] [NAME]

Reverses the project's last commit or discard, git's refs and index too, and brings
the session back. Repeat it to go further. Edits made since are kept. If they
conflict, it stops, or with *--markers* leaves the conflicts in the files. It also
stops if the branch has moved on. With _NAME_, it reverses the last commit or discard
of that session, whatever came after. One *undo* brings back both sessions of *session
discard a b*.

The trash keeps your work for 14 days, however much there is, and always keeps the
newest entry. To make room it drops only what git ignores and a tool can make again,
such as _node_modules_ and _target_. A session then comes back without its own changes
there, and undoing *commit --ignored* leaves those files as they are. See *trash-size*
in *session.ini*(5).

# MOVING IN TIME

## session sync [NAME]

Moves a stopped session onto the project as it is now. Conflicts become markers inside
it, for the agent to resolve, and *commit* refuses any that remain. In ignored
directories the project's version wins. Sources that are new to either side get the
present time, so that builds notice. The agent's commits are replayed onto the project's. From the first that conflicts they become uncommitted
changes, and the branch *before-sync* has the originals. The session's git config,
remote refs and staging are reset.

## session checkpoint [NAME [LABEL]]

Records the session's files, git directory and home. The default label is a number.
A running agent is paused meanwhile.

## session rollback [NAME [LABEL]]

Returns a stopped session to a checkpoint, by default your newest. Its mounts and its
network stay as you last set them. What was committed
since then shows as a change that takes it back. *sync* and *rollback* each first take
a checkpoint, *before-sync* or *before-rollback*. Earlier ones get a number, and ten
are kept.

## session fork NAME NEW

Copies a session, running or not. What the two have in common lands once.

# MERGING

*commit* and *sync* merge files, and replay commits, as *git merge* would. The attributes
and settings are the project's as it is now, and never ones that the agent wrote. See
*gitattributes*(5).

[[ *When both sides changed a file with*
:[ *Result*
|  *merge=union*
:  the lines of both are kept
|  *-merge* or *binary*
:  a conflict
|  *merge=*_NAME_
:  *merge.*_NAME_*.driver* merges it; without that setting, it is text
|  *conflict-marker-size*
:  markers of that length; *merge.conflictStyle* can add the base

So *merge=ours* needs *git config merge.ours.driver true*, as in git. A driver runs in a
sandbox with no network. It sees the system, the project as the session got it, and the
files that its command names, and can write only to _/tmp_. If it fails or needs more, the
file conflicts, with the driver's message.

An edit follows a file that the other side renamed. A deletion conflicts with a rename.
If one side renames _old/_ to _new/_ and the other adds _old/x_, that is a conflict too,
and *--markers* or *sync* puts the file at _new/x_. With *git config merge.directoryRenames true*
it moves there with no conflict, and with *false* it stays. Nothing follows a rename into
a held path.

A SQLite database conflicts while a program on the host has it open, or while it has a
_-wal_ or _-journal_ file there, even with *--prefer session*. Close the program first. A
log that a crash left goes once you open the database and close it again.

# GIT

A session has a private git directory, without credentials or signing. *commit* brings
back its objects and refs, and never its files, config or hooks. Where the agent ended
decides what happens to your branch:

[[ *The agent ended*
:[ *Result*
|  on your branch, which has not moved
:  fast-forward
|  on your branch, which has moved
:  its commits are replayed on top; a conflict stops
|  there, but rewrote commits that you have
:  the branch stays, and the changes arrive uncommitted
|  on another branch, or you have switched
:  that branch is made or advanced, and your checkout stays
|  on a branch that you have otherwise, or detached
:  kept under _refs/sessions/_ only
|  in a repository of its own *git init*
:  the project gets a new one with those commits

Uncommitted work on both sides stays uncommitted, and what you staged stays staged.
What the agent staged, with *git add* or *git rm --cached*, arrives staged, unless it is held
or you have staged or committed another version. Its git notes are added to yours.
Dirty files that several agents committed land once. With *commit.gpgSign*, the commits of the
branch where the agent ended are signed on the way in.

Uncommitted work is for the branch on which the session began. If you have switched from _main_
to _release_ since, the commit stops, and either of these goes on:

```
git switch main && session commit fix
session commit fix --onto release
```

If you remove a commit from history after a session began, say with *git reset* or
*git filter-repo*, committing the session does not bring it back. The agent's commits that build
on it are replayed without it, on every branch, and a conflict stops. A commit counts as removed
once no branch, tag, stash or remote branch of yours leads to it.

The agent's branches, tags and stashes are kept under _refs/sessions/NAME/_, as are its
uncommitted edits on another branch. They never expire. To remove them:

```
git for-each-ref --format='delete %(refname)' refs/sessions |
	git update-ref --stdin
```

A commit stops on a held path in any of the agent's commits, on a rebase or merge that
is under way on either side, and on a git lock. *session commit* _NAME_ *-- .* applies
the files alone.

Linked work trees, submodules, shallow, partial and sparse clones, LFS, SHA-256 and
reftable all work. Replaying needs git 2.38.

## Several repositories

All of the above holds for each repository in the project: a submodule, a nested repository,
or one of several in a plain folder. *status* shows a commit in _web/_ as *[web]*. Nothing
inside any _.git_ is ever merged or copied, and yours stays if the agent deletes it.

A repository that the agent makes, clones or adds as a submodule is made anew in the project,
with its branches and tags, and without its config, remotes and hooks. *undo* removes it, unless
you have used it since. If git ignores its directory, it arrives only with *--ignored*. So do
the commits in a clone among packages or build output, such as _build/\_deps/fmt_.

## The agent's worktrees

An agent may work in a worktree of its own, made by *git worktree add* or *claude --worktree*.
You get no checkout of it, but a branch. Edits that were not committed there become one last
commit, "Uncommitted edits", which *git reset HEAD~* takes apart again.

```
$ session run -n fix -- sh -c 'git worktree add -b feat ../feat; echo x >>../feat/a'
$ session commit fix
$ git merge feat
```

*status* lists the worktree's files, and *diff* shows their patch behind a *#* margin, which
*git apply* passes over. If you have another branch _feat_, the work goes to _feat-2_. A detached
worktree _../try_ of the session _fix_ goes to _fix-try_. Ignored files in a worktree are named,
and keep the session; *cp* fetches them. Files that belong in LFS are stored as they are until the
agent has committed them.

# NETWORK

*public*
	The default. The internet, but not this machine, its LAN, or private, link-local
	and carrier-grade ranges.

*allow*
	Only the agent's provider and the hosts that you list.

*none*, *host*
	Only the session's own loopback; the host's whole network. Neither has a log, and
	the rest of this section does not apply to them.

Every TCP client works, with the host's name resolution and through the host's *http://*
proxy if it has one. UDP and ICMP do not leave, so QUIC falls back to TCP. Inside, names
resolve to addresses in 198.18.0.0/15. A connection that is denied opens and is
then reset. The kernel needs nftables with NAT; without it these two modes refuse to start.

A _HOST_ is a name, \*._SUFFIX_, an address or a CIDR range, each with an optional :_PORT_;
or *@npm*, *@pip* or *@cargo*, for the registries that your own tools are set to use. In
both modes, a private address needs your exact name for it or a range. One of this machine
needs a port too, and a link-local one needs that very address. If your resolver itself
hands out 198.18.0.0/15, as some VPNs do, allow that range.

A port that the agent listens on becomes reachable at a loopback address and port of the
session's own, which *list* shows. *--publish* _PORT_ puts it on the same number at
127.0.0.1. *--host-port* _PORT_ lets the agent reach that port of the host's loopback.

## session allow [--save] [NAME] HOST

Lets a session reach a host, at once and in later runs. *--save* adds it to your settings
for the project. The end of a run names the hosts that were denied.

# SETTING UP

## session doctor [--apparmor]

Tries each thing that sessions need, and prints the fix for what fails. Ubuntu 24.04 allows
user namespaces only under an AppArmor profile; *--apparmor* prints one for this program.

## session trace [OPTION...] [--] COMMAND...

Runs a command in a throwaway session, and prints the settings that would show it what it
looked for and the sandbox hides. Lines for secrets are comments. It takes *run*'s options
from *--profile* on.

## session config [--profile PROFILE] [--json] [[--] COMMAND...]

Shows each setting with its origin, and the mounts that _COMMAND_ would get.

## session trust [--revoke]

Lets the project's _.session.ini_, as it is now, loosen the sandbox; or ends that.

## session logout [PROFILE]

Clears the logins that sessions share. The host's own stay.

## session gc [--trash]

Frees, in all projects, the bases that no session uses and the trash beyond its bounds.
Commands also do this in the background, keeping a base for as long as the trash.

*--trash* also empties the trash of every project, so that nothing can be undone.

## session completion bash|zsh|fish

Prints the shell's script for tab completion.

## session help [COMMAND]

Lists the commands, or one's options.

# JSON

Each object is one line of ASCII, with *version* 1. That grows only when a member goes or
changes its meaning. Text that is not UTF-8 is *{"base64":* ...*}* in place of a string.

A session
	*name*, *id*, *project*, *created* (seconds), *command*, *running*, *exit_status* (or
	null), *direct*, *torn*, *branch* (or null), and *checkpoints* with *label* and *created*.

*list*
	*sessions*, each also with *changes*, *outside* (a count of files), *size* (bytes), *overlaps*, *overlaps_project*,
	and *servers* with *port* and *address*. An unreadable one has only *name*, *project*
	and *error*.

*list --trash*
	*trash*, each entry with *name*, *project*, *action* (commit or discard), *created*
	(seconds), *size* (bytes), *has_session*, *shed* and *command*.

*status*
	*session*; *commits* with *id*, *author*, *subject* and *repository*; the agent's *worktrees*
	with *path*, *branch* and the changed *files*; and *changes* with
	*path*, *from*, *change* (a letter), *class* (ordinary, held, ignored, state, skipped or outside),
	*reason*, *old_mode*, *new_mode*, *conflict*, *merges*, and the counts *added*, *changed*
	and *deleted*, which exceed 1 for a directory that stands for its files.

*log*
	An object for each connection: *time_ms*, *outcome* (allowed, denied or failed), *reason*
	(null, unlisted, private, link-local, host, reserved, greeting, unresolved, unreachable,
	proxy, limit or log-full), *host*, *port* and *address*.

*config*
	*profile*; *settings* with *key*, *value*, *origin* and *ignored*; *mounts* with *kind*,
	*path* and *reason*.

# EXIT STATUS

Of *run*, *exec*, *open* and *trace*: the command's, 128 and the number for a signal,
124 for a timeout, 125 for a failure of *session* or a wrong command line, 126 and 127
for a command that cannot run or is not found.

Of the rest: 0 done, 1 stopped with nothing changed, 2 a wrong command line, 125 a failure.
*wait* passes on that of a run, and *doctor* gives 1 if a check fails.

# ENVIRONMENT

*XDG_STATE_HOME*, *XDG_CONFIG_HOME*
	Hold the store and the settings, in _session/_. The store must be outside the project,
	on a local filesystem with extended attributes that is not itself an overlay.

*SESSION_PAGER*, *GIT_PAGER*, *PAGER*
	Choose the pager as in git. An empty one means none.

*GIT_EDITOR*, *VISUAL*, *EDITOR*
	Choose the editor of *review* as in git.

*PATH* and all others
	No program that *session* starts on the host comes from the project: not git, the
	pager, the editor, or a hook's interpreter. Those programs get a *PATH* without its
	relative entries and those in the project, such as _.venv/bin_. Any other variable
	that names a file of the project is left out. A command of git's config that lies in
	the project, such as a signing program, fails.

*NO_COLOR*
	Turns colour off.

# SEE ALSO

*session.ini*(5), *session-security*(7), *session-design*(7)
