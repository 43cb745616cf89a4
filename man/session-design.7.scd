session-design(7)

# NAME

session-design - how session(1) works, a guide to its source, its limits and its speed

# DESCRIPTION

The sections up to *POWER CUTS* explain the design. *THE STORE* lists the files on disk, and
*GUIDE FOR DEVELOPERS* shows where each part is in the source. *LIMITS* and *SPEED* give the
numbers. *GLOSSARY* in *session*(1) defines the terms that users meet.

# LAYERS

```
project --freeze--> base: immutable layers, shared by all sessions
   ^                  | lowerdir
   |                  v
   |               overlay at the project's real path <-- agent
   |                  | upperdir
   |                  v
   +-- journal <-- plan <-- merge(base, session, project now)
```

A _tree_ is a directory under copy-on-write. A session has several: the project, its git directory,
each agent's state directory, the private home, each package cache, and the system once *sudo* has
run.

A _layer_ is a directory in the format of overlayfs, which records files and deletions. A _view_ is
a stack of layers that *session* reads as one directory, without mounting it.

Each tree of a session has two views. Its own view is what the agent sees, and the top layer of that
view is the overlay's _upper layer_, which takes the agent's writes. Its _merge base_ is what the
agent started from. The tree's changes are the difference between the two views. Only the layers
that the views do not share are read, so the cost depends on the size of the changes and not of the
project.

The live project is never a lower layer. The kernel leaves it undefined what an overlay does when a
lower layer changes. In practice, the session would read stale files and revert the user's git
commits.

Every operation on a session changes its stacks of layers:

*commit*
	If the session stays, the commit adds a layer with the accepted changes to the session's merge
	base, so that they no longer show as changes. That layer has the session's bytes, never the
	merged result. Changes that the session shares with its forks are added to the forks' merge
	bases. If the commit ends the session and leaves out ignored changes, the layer of accepted
	changes is added as well, for a later *commit --ignored*.

	*undo* takes those layers off. When a merge base has more than 32 of them, the commit squashes
	them into one, and undoing that commit restores them. So a session can be committed any number
	of times.

*checkpoint*, *fork*
	These make the upper layer immutable, by putting a new, empty upper layer on top. That does not
	work for a running agent, whose open files would go on writing to the old layer. So a running
	agent is paused, and its upper layer is copied. The upper layer is also copied if the stack is
	deeper than 32.

*discard --* _PATH_
	Puts a layer with the old content of _PATH_ on top. *undo* merges the reverse of that layer.

*sync*
	Freezes a new base, and merges the session's changes onto it, into a fresh upper layer. The old
	upper layer cannot be reused, because an opaque directory in it would hide the user's new files.

# FREEZING

To _freeze_ the project is to copy it into a _base_, a stack of immutable layers. A base has a
_manifest_, which lists the files that were frozen and their *stat*(2) data.

A freeze walks the project once, in parallel, and compares it with the manifest of the newest base.
Unchanged directories are not listed again. If anything changed, the freeze adds a layer with only
the changes. Sessions that start at the same time share one walk.

When a base reaches 8 layers, the freeze drops the top layers that are small beside those below
them, and freezes their files again as one layer. This is called a _fold_. A fold comes sooner if
the higher layers are far larger than the bottom one, as when a large build output changes before
every session. Such files then get a layer of their own, so that the next fold can drop that layer
without copying the sources again.

Several threads for each processor fill a layer, so that reads from a cold disk overlap. Files are
reflinked if the filesystem can do that. Otherwise they are copied, with their mtimes and holes.
Installed packages are treated like other files. Only git's objects are hard-linked, since git never
changes an object.

The project may change during a freeze. A file is copied only after the kernel's clock has passed
the file's ctime, so that any later change gives it a new ctime. If a program has a recently changed
file open for writing, the freeze also waits until the file has not changed for 33 ms. It then syncs
the file and reads it twice. The sync is needed because a write through *mmap*(2) updates no
timestamp while the page is dirty. A file that changes during three copies in a row is left out, and
*run* reports it.

A SQLite database is consistent only together with the _-journal_ or _-wal_ file that it had at the
same moment. After copying these files, the freeze checks that none has changed, appeared or
disappeared. The copy is then what a crash would leave, and SQLite can recover that. If the check
fails three times, the database and those files are left out, and reported. Other data that spans
several files gets no such check.

Sockets, FIFOs, devices, setuid bits, ACLs and extended attributes are not frozen. Hard links within
the project become separate files.

A session that release 0.1.0 started has hard links to the project's packages. If such a file has
been written to since the freeze, its original content is lost, and it cannot serve as a merge base.
A commit that would change the file stops on a conflict.

# GIT

The git directory is frozen like any other tree. A generated layer, the _gitdir overlay_, is mounted
on top of the frozen layers. It does three things:

- It empties the object store, and borrows the frozen objects read-only. Git updates a pack's mtime
  whenever it finds an object there, and that would make overlayfs copy the whole pack up.
- It replaces the config with one that has no credentials.
- It replaces the index with one that has the frozen files' inode numbers, so that git need not hash
  every file again.

Of the files at the top of a git directory, only git's own are frozen, such as _HEAD_ and _index_.
Any other file, such as _.git/creds_, may contain a credential.

The git directory of a nested repository is frozen with the project's files. All such directories
share a second gitdir overlay.

A commit finds the repositories that the agent created by looking for _.git_ in the layers that the
agent wrote. It finds the agent's worktrees in git's own list of worktrees. A new repository is
created in the project only after the files have been applied, since its directory may be new too.
Until then, its objects wait in the journal. A worktree's uncommitted edits are turned into a git
commit inside a sandbox, and are then imported like any other git commit.

Git runs on a session's git directory only inside a sandbox. Only a pack and a list of refs leave
that sandbox. The user's own git checks and imports them, so every format that this git knows works.
libgit2 is used to diff and merge text in memory, and is loaded only when there is text to diff or
merge.

Git's trees are compared and edited one directory at a time, through one *git cat-file* process
(_src/git/odb.c_). Only the changed paths go through a temporary index, where git checks their names
and applies the user's filters. So the cost of making a git commit follows the size of the change.

## Committing to a branch

One three-way merge of git trees separates the agent's work from the user's uncommitted edits
(_src/history/users-edits.c_). Its base is the user's files at the freeze. One side is the user's
*HEAD*, and the other is a git commit of the agent's, or the session's files.

Git passes over a path that it does not allow, without an error. So _src/history/work.c_ checks the
finished tree against the session's changes, and stops the commit if one is missing.

A sync replaces the frozen files, which alone show which lines are the user's. So
_src/history/sync-edits.c_ first makes that merge for each of the agent's branches, and settles its
conflicts in favour of the user's *HEAD*.

A sync onto a branch that has the session's earlier work first makes that work the merge base, so
only newer work meets what others have added there. Git commits that a sync kept through a conflict
land with one more that has the resolution (_src/history/resolution.c_).

For *--branch*, _src/history/land-branch.c_ builds a series of such git commits in a scratch object
store. The last has the changes that *diff* shows. The import then goes on as if the agent had made
that series on the branch, so held paths, signing, the journal and *undo* need no special case. The
session's merge base does not move. The session notes where the series ended, and a later commit
extends it.

## Starting from a git commit

*run --from* freezes the project as usual, and puts one more layer on the files and one on the git
directory. The manifest and the index tell which frozen files are as the git commit has them, so only
the others are read or written. The user's git checks those out, and their entries replace the old
ones in the index. Both layers are reused until the project or the ref changes. See
_src/git/from.c_.

## Fast git status

Through an overlay, each *stat*(2) costs more than outside. But all changes are in the upper layer,
so git need not look elsewhere. In a repository whose index has 256 KB or more, about 2,500 files,
the gitdir overlay turns on git's untracked cache and names *session* as the fsmonitor hook
(_src/git/fsmonitor.c_). The hook runs in the sandbox, where the upper layer is mounted read-only.

Git passes the hook a token from its last call, and the hook answers with the paths that may have
changed since. The token has the time and a hash of the stack. The hook names:

- Each entry of the upper layer with a newer ctime. It skips ignored directories, of which git
  remembers nothing.
- All that the index has in a directory with a newer ctime, since a file that was made and deleted
  leaves no other trace.
- Each file of the upper layer whose mode is not the index's, since a command with
  *core.fileMode=false* may have marked it as clean.
- Everything, once, after a checkpoint, a rollback or a step of the clock. The same happens if files
  have changed on the host since the git directory last did.

A session's first index already has a token and an untracked cache, written from the manifest
(_src/git/fsmonitor-seed.c_), so even the first *git status* is fast.

The hook does not serve the agent's other worktrees, submodules, sparse checkouts, *core.ignoreCase*,
or a session with a mount among the project's files. Claude Code and Codex turn it off for the git
commands that they run for themselves, and so does *session*.

# THE SANDBOX

*run* clones a process, _init_, into new namespaces before the freeze, so that init can mount the
system's directories in the meantime. Init then mounts the session's trees, changes its root, drops
its capabilities and checks its own confinement. After that, init starts commands on request. Other
processes reach it over a socket in the session's directory, so the commands of *run* and of *exec*
have the same confinement.

Read-only directories of the host are mounted through overlays, and not as bind mounts. The kernel
finds a socket or FIFO by its inode, and an overlay has its own inodes, so no socket or FIFO leads
to the host. Neighbouring directories share one overlay. A directory with mounts below it is mounted
entry by entry.

The first lookup of a name in an overlay is slow. So while an agent is loading, a thread of init
(_src/sandbox/init/warm-up.c_) looks up the project's first 20,000 names, apart from those of
packages and build output. It is left out under *--pids*, which would count it.

## Renames

Overlayfs cannot rename a directory of a lower layer. So seccomp notifies init of each rename, and
init first rebuilds such a directory in the upper layer, unless it foresees that the kernel will
refuse the rename. Unlike ptrace, this leaves room for debuggers.

A signal interrupts a notification until init has received it, and no flag changes that. So the
thread that receives notifications never waits for a copy, and most renames send none.
_/etc/ld.so.preload_ names a library (_src/sandbox/seccomp/preload.c_) that first tries each rename
with a mark in an argument, which the filter lets through. Only if that fails does the library
repeat the rename for init to see, and again after each EINTR.

## The gateway

The network namespace has only a loopback interface. One nftables rule redirects TCP to the
_gateway_, a child process of *run* on the host's network. The gateway is also the DNS resolver. It
gives an allowed name its public IPv4 addresses, and remembers which names got which. Any other name
gets a fake IP address of its own. For each connection, the gateway maps the address back to the
name, resolves the name, checks the real address, and relays the bytes.

Several names may share an address. On ports 80 and 443, HTTP's Host field or TLS's server name then
tells which is meant. On other ports it is the allowed name that was looked up last. In *allow*
mode, a connection whose first bytes ask for an unlisted name is reset.

## The keeper

```
agent --TLS--> keeper --TLS--> server     the gateway provides both sockets
```

A run that has keys forks the _keeper_ while init mounts, and sends it the keys over
_keeper.socket_ just before the command starts. *exec* and *ssh* send their keys too, and start the
keeper if there is none. The keeper ends when the gateway does.

The gateway passes the agent's socket to the keeper if the connection is for a key's host.
libmicrohttpd parses the requests, on a thread for each connection. _src/net/keeper/rewrite.c_ checks
each one and puts the key in, and libcurl sends it anew, so the server never sees the agent's own
framing. libcurl gets its connections from the gateway, which applies the policy and the proxy, and
logs them.

An agent's start does not wait for the keeper's libraries or its CA. The run takes a lease on the two files of
certificates that the sandbox trusts, and the keeper inherits it. A program that opens one then waits
in the kernel, which tells the keeper. The keeper makes the CA with GnuTLS, appends it and ends the
lease. If nothing asks for 20 ms, it does that anyway, and loads the HTTP libraries too. Until then,
an *open*(2) with *O_NONBLOCK* fails, and *tar*(1) and *grep*(1) open files that way. So a command
that is not a profile's agent takes no lease, and waits for the CA. So does a guest, and a run where
the kernel gives no leases.

_src/run/keys.c_ decides which keys a command has. An agent's settings file with a key is left out of
the freeze, and a copy with placeholders is put on top, in a layer of its own. Placeholders depend only
on where a key came from, so they stay valid when the key changes.

## The watchdog

The _watchdog_ is a thread of init (_src/sandbox/init/watchdog.c_). It compares the machine's free
memory, each disk's free space and the number of new process ids with its thresholds. It looks once
a second, and more often as the room shrinks. It reads the session's processes only when something
is short or a limit is set. It reports to the _supervisor_, the process of *run* on the host, which
tells the user. It also answers *list* on _usage.socket_.

Init has an *oom_score_adj* of 900, and commands have 1000. A command can lower its own, but not
init's, and the sandbox ends with init. The watchdog kills when the machine's free memory is below
an eighth of what its session holds. So of several sessions, the largest goes first.

Only a run with a limit loads libsystemd. *scope_enter*() has the user manager move init into a new
scope, and then reads from the kernel which limits it has. The watchdog enforces the others. The
supervisor stays outside the scope. Init cannot see the store, so under *--disk* a child of the
supervisor measures the session, whenever the disk has shrunk by as much as the session has left.

Seccomp notifies init of each large *fallocate*(2), which could fill a disk between two looks of the
watchdog. What the calls in progress have yet to take counts as taken. To tell who has filled a disk,
the watchdog adds up _/proc/PID/io_ of the session.

## The command log

Seccomp notifies init of each *execve*(2). _src/sandbox/init/commands.c_ reads the arguments from the
caller's memory, masks them and appends a line, before the call goes on. It passes over a file that
does not exist, since a search of *PATH* tries many. The preloaded library repeats a call that a
signal has interrupted. A full log gets a hole between its first 64 MB and its last 16 MB, so that
the positions of its readers stay valid.

# RESUMING

*resume_prepare*() in _src/run/resume/resume.c_ turns the session's record into an ordinary request
for a run. A session also sees the conversations that were committed before it began, so an agent's
"continue the latest" could pick the wrong one. *conversation_find*() takes the transcript that was
written last in the session's own layers, and only a UUID from it reaches the command line. After a
commit, it reads those layers from the trash.

# EDITORS

*open* gives the editor a _mirror_: an overlay of its own on the session's base, in a mount
namespace where it also covers the real project. No process of the sandbox can reach the mirror.
*open* compares the mirror and the session with that base, ten times a second, and copies what has
changed. Each change of the agent's is classified before it is copied, so the editor never sees a
held one, even for a moment. A filtering FUSE view would need _/dev/fuse_, which containers and some
systems withhold.

Saves are written through the sandbox's own overlay while the session runs. Otherwise *open* mounts
the session for a moment under the project lock. So the session does not count as running.

Just before a save replaces a file, *open* looks at that file again. If it has content that the
mirror never got, *open* first links it to a second name. Whenever an update has copied every save,
the mirror's record gets the time at which that update began. So if *open* is killed, the files that
have changed since then are the saves to keep (_src/run/open/leftovers.c_).

Each symlink in the mirror is safe by itself, whatever the others are. It keeps its text only if that
is relative, has *..* only at its start, and climbs no higher than the project. Any other link gets an
absolute target: in the project, or a file that the sandbox shows, or a path below _/dev/null_.

_src/run/open/filter.c_ has those rules, _src/run/open/mirror.c_ finds what to copy, and
_src/run/open/mirrored.c_ copies one path. _src/run/open/ssh.c_ runs *sshd -i* in the sandbox, as
*exec* would.

# SUDO

Inside a sandbox, _/usr/bin/sudo_ leads to the program *session* itself. It connects to a socket, and
the _sudo helper_ on the host answers once the system is writable. The helper is a child of the
supervisor that sleeps until then. It reads nothing from the socket.

The helper joins init's user namespace, and mounts an overlay on each of _/usr_, _/opt_, _/etc_ and
_/var_ (_src/sandbox/system_). It first assembles each elsewhere, with clones of the mounts below it,
so that no hidden file shows, even for a moment. The session's layers are its tree _system_. Below them is
the _system base_, which all sessions share, and below that the host's _/usr_ or _/opt_.

An overlay in a user namespace cannot copy up what root owns. So the system base has an empty copy of
each directory of _/usr_, which makes the directory the user's. A file of root's is replaced by a
copy just before a call changes it. The base is built again after a reboot, and when the host's
packages or settings have changed. A directory with a mount below it cannot be a layer, so the base
has copies of its files, and each directory in it gets an overlay of its own.

A secret file is _masked_ by a mount on top of it. But a mount holds a file in place only in its own
namespace, and from another the agent could rename the file into view. So these overlays, like those
of toolchains, get one more layer for each run, with an empty file wherever one is masked.

The tree keeps a copy of the host's _/var/lib/dpkg/status_. At the next start, that is the merge base
between the session's list of packages and the host's. *status* compares with it too.

Mounting the system writes mountpoints, _/etc/hosts_ and the accounts to the tree. Its file _scaffold_
has the mode, size and mtime of each. Every other entry counts as a change that the agent made.

The command runs in a nested user namespace that has only root. A tracer (_src/sandbox/sudo_) stops it
at the calls that concern ids and owners, or that change a file, and corrects their results. The
pretended ids are kept in two resource limits that Linux ignores, so that children inherit them. A
pretended owner is kept in the file's attribute _user.session.owner_.

The writable system and the pretended root do not depend on Debian. Three other parts read the files
of dpkg and apt, and a port to rpm or pacman would need its own:

- Showing only the files of _/etc_ that are as a package shipped them takes the packages' checksums.
- Leaving out the sources that hold a password or token takes knowing their format.
- Merging the lists of packages works on dpkg's text file, while rpm has a database.

# COMMITTING

A commit first makes its whole _plan_: the list of edits to the project. Planning compares content,
and never only timestamps. The edits then become _steps_ in the _journal_, a directory in the store:

. The list of steps is written to the journal, and synced.
. Each new entry is _staged_: it is written beside its target, as _.session-TOKEN-N_. The old
  content is linked or copied into the store. Everything is synced.
. The inode numbers of the staged entries are recorded, and synced.
. Each staged entry is exchanged with its target, by one *renameat2*(2). Everything is synced.
. Each displaced file is compared with what the plan saw. If the user has saved one in the meantime,
  all entries are exchanged back, and the commit is planned again.
. Git's refs and index are updated.
. The journal is marked as done, and synced. This is the point of no return.
. The old entries are removed, the sessions' _state_ files are replaced, and everything is synced. The
  journal becomes an entry of the trash.

After a crash, recovery finishes a journal that is marked as done, and rolls back any other. It
learns how far the exchanges got by looking at which name has which inode.

The project's filesystem must support *RENAME_EXCHANGE*. ext4, xfs, btrfs and tmpfs do, and NFS does
not. Without it, the commit fails and changes nothing.

A program that has a replaced file open goes on writing to the old file, as it does when an editor
saves.

*undo* merges the reverse of the commit, through the same journal. An undo too is planned again if
the user saves a file in the meantime.

# THE TRASH

An entry of the trash keeps the layers that its undo needs. An entry is removed only for its age, by
*gc --trash*, or by *discard --purge*.

To make room, the trash _sheds_ entries: it deletes the caches, packages and build output that git
ignores, from the layers that only those entries use. The session's own ignore rules and index
decide what git ignores. A git repository inside such a directory is kept.

Those layers are at the top of their stacks, so shedding uncovers an earlier state of the same
directory. If an agent rebuilt _target_, its session comes back with the _target_ that it began
with, or an older one, or none. If a file was shed, *undo* leaves the project's version of that file
as it is.

The two newest entries are shed only when the trash exceeds *trash-size*, or when the disk has less
than a tenth and less than 1 GB free. Older entries keep only a hundredth of *trash-size* in such
files. The ignored changes that the newest commit left out are never shed.

Removing an entry needs no free space. What cannot be moved to the directory _garbage_ is deleted in
place.

# POWER CUTS

Overlays are mounted *volatile*, and bases are written without syncing, so that no start or exit
waits for the disk. A power cut can therefore leave a layer incomplete, or _torn_.

To detect that, the store notes for each session and each base the boot and the _write epoch_ in which
its layers were last written. A write epoch is one period of writing, such as one run. After a
command, a short-lived background process does _maintenance_: it syncs the filesystem, and lists the
epochs that have ended in the file _flushed_. It also trims the trash and deletes unused layers.

If an epoch belongs to an earlier boot and is not listed, its layers may be torn. Such a base is
frozen again. Such a session is marked *torn* for good, and all its changes are held. That includes
a session that was still running when the machine shut down.

# THE STORE

The store is _$XDG_STATE_HOME/session_. It has mode 0700, and must be on a filesystem that overlayfs
can write to. This is format 2, which added the tree _system_. A store of format 1 is migrated by
writing the new number. A store of a later format is refused, and left as it is.

```
format                 "2"; its mtime dates the last daily maintenance
logins/PROFILE/        the credential that sessions share
logins/PROFILE.lock    locked by the runs that use the login
logins/PROFILE.account the account that was last seen
logins/PROFILE.answers answers that sessions pass on to each other
trusted/HASH           the SHA-256 of a project's trusted settings
systems/HASH/          a system base, for sudo; a cache
doctor-ID/             scratch space while "doctor" runs
removed-ID/            a project's directory, while it is being deleted
projects/KEY/          KEY is a UUID made from the project's path
  path                 that path, with its inode and birth time
  layers/ID/           a layer
  layers/ID.manifest   what was frozen; a cache, in native byte order
  layers/ID.usage      the size of a layer in the trash; a cache
  bases/TREE           the newest base of a tree; a cache
  bases/PROFILE.json   an agent's filtered JSON file; a cache
  bases/from           the layers of the last "run --from"; a cache
  checked              exists once a run has checked the filesystem and git
  named                the paths that the host's settings name; a cache
  git/HASH             a repository's config; a cache
  git/replayed         the old and new ids of replayed git commits
  flushed              the write epochs that are on disk
  garbage/             what is being deleted
  sessions/NAME/       a session
    state              its trees, stacks, checkpoints and saved options
    claim              the run lock; then the exit status, and "stopped"
    control            the socket of init
    network.socket     the socket of the gateway
    keeper.socket      the socket of the keeper
    certificates/      the CAs that the sandbox trusts, during a run with keys
    network.log        the connections
    usage.socket       the socket of the watchdog
    commands.log       the programs that ran
    mirrors/ID/        an editor's mirror: its upper layer, and the layers below it
    for-editor         exists if "session ssh" started the last sandbox
    ssh/               the keys and the ssh_config of "session ssh"
    missing            the missing parts of the set-up that a run has named
    prompt             what the next "resume" tells the agent
    summary            what "list" shows of its changes; a cache
    terminal.socket    the socket to attach by
    terminal.log       the recent output of a run with a terminal
    activity           what the agent of such a run is doing
    output.log         the output of a detached run
    test.log           the output of a test that failed
    test-owner         in a test's session: locked by its commit
    failure            what the queue has added to the agent's next prompt
    review/HASH        a review's answers about one path
    review/HASH.edit   the user's edit of that path
    failed             a detached run's --commit or --rm failed
    TREE.work/         an overlay's work directory, during a run
  journal/             the commit or undo that is under way
    entry              the action, the session, and the layers for undo
    steps              the file operations
    staged             the inodes of the staged files
    states/NAME        a session's next record
    accepted           the record that an ending session would have if it stayed
    git                the updates to refs and indexes
    git-busy           exists while git may be running on the project
    git-settings       hashes of the config and hooks of new repositories
    git-templates/     the objects of new repositories
    done               the point of no return
  trash/N-NAME/        a finished journal, or a discard
    session/           the session's directory, if the session ended
    shed               exists if the entry has been shed
```

In the trash, the entry with the highest _N_ is the newest. A gitdir overlay's layer also has the
file _session-inventory_, which lists the project's repositories and what was staged at the freeze.
During a commit, git's temporary files are in a layer of their own, which the next sweep removes.

Most of the small files are _records_. (They are unrelated to an agent's records, such as its
transcripts.) A record has one row on each line, with spaces between the fields. The first field is
the row's key. *%*_XX_ stands for a space, a control character or a percent sign, and a lone *%*
stands for an empty field. The last line is *end*. A record is replaced by a rename, and that rename
is the one atomic step of any change to a session.

A layer is in use if some record names it in a row with the key *layers*. Maintenance _sweeps_ away
the other layers. If any record cannot be read, nothing in that project is swept.

# GUIDE FOR DEVELOPERS

## Modules

Each module is a directory in _src_, with its tests under the same name in _tests_. A module may
include only the modules below it in this table, and _tests/check-includes_ enforces that. Headers
that other modules use are in _include/session_. A header beside its source file is private to its
module.

[[ *Module*
:[ *Job*
:[ *Libraries*
|  cli
:  parsing, prompts and printing; _src/cli/cmd_ has a file for each command
:  jansson, ncurses, nettle
|  run
:  from a request to a running command; what a sandbox gets; resume, limits, editors
:  jansson, libsystemd
|  ops
:  what commands do to a session: commit, pr, undo, sync, fork, maintenance
:  jansson
|  history
:  importing the agent's git commits, refs and worktrees
:  -
|  journal
:  applying a plan atomically, and recovery
:  -
|  merge
:  classifying changes, and planning the three-way merge
:  jansson
|  diff
:  changes between views, renames, patches
:  libgit2, zlib
|  git
:  running git, reading its files, and freezing a git directory
:  nettle, the user's git
|  sandbox
:  namespaces, mounts, seccomp, init, the watchdog, terminals, sudo
:  libseccomp, nettle
|  net
:  the gateway, its policy, and the keeper
:  libevent, libseccomp, nettle, jansson, GnuTLS, libcurl, libmicrohttpd
|  store
:  layers, bases, sessions, locks, the trash
:  libuuid
|  config
:  settings, profiles, held paths, secrets
:  inih, jansson, nettle
|  fs
:  walking and copying directories, manifests, views
:  -
|  util
:  errors, memory, lists, records, processes
:  nettle

To keep the start fast, *library_load*() loads these on first use: libgit2, ncurses, libsystemd,
GnuTLS, libcurl, libmicrohttpd and libseccomp. The seccomp filters are generated at build time, so
only *sudo* needs libseccomp at run time.

Two rules apply in all modules:

- A tree that an agent wrote is entered only through *tree_open*() and the other functions of
  _include/session/fs/access.h_. They use a directory descriptor and *openat2*(2), and never follow
  a symlink. If the agent left mode 000 on the way, they repeat the call from a user namespace, in
  which the owner is never denied.
- In every copy of the user's settings, a secret is any value that is not known to be harmless.
  _src/config/secret.c_ decides that.

## The process tree

```
session run           the supervisor: relays streams and signals
|- disk meter         only with --disk
|- session-sudo       makes the system writable at the first sudo
|- session-gateway    on the host's network: DNS and all TCP
|- session-keeper     has the keys, if there are any
`- init               pid 1 in the sandbox's namespaces
   |- job leader      one for each command
   |  `- the command  the agent and its children
   `- job leader      for a "session exec"
      `- its command
```

The _supervisor_ is the process that the user started, or its child under *-d* or on a terminal.
It stays on the host. With *--net none* or *--net host*, there is no gateway and no keeper.

Init (_src/sandbox/init/init.c_) has new user, pid, mount, IPC and UTS namespaces, and a new network
namespace except with *--net host*. While init mounts the session's trees, a short-lived thread
(_src/sandbox/init/network.c_) makes that namespace. It creates the gateway's sockets there and
passes them out, so the gateway never enters the sandbox. A second thread of init
(_src/sandbox/init/seccomp-notify.c_) receives seccomp's notifications: it logs commands, records
missing paths for *trace*, and starts a thread to copy a directory up before a rename. A third
thread is the watchdog.

A _job leader_ (_src/sandbox/init/job-leader.c_) leads its command's terminal session, passes
signals on, and reports Ctrl-Z. The streams of a *session exec* are relayed by that command's own
process on the host.

*exec*, *ssh*, *stop*, *open* and *cp* reach init through the socket _control_. So do *checkpoint*,
*fork* and *commit*, to pause the agent. *allow* and *list* reach the gateway through
_network.socket_, and *attach* reaches the supervisor through _terminal.socket_.

When the first command ends, init kills the remaining processes and exits. If *exec*, *ssh* or *cp*
started the sandbox, init first waits for the commands that joined it. Init and the gateway die with
the supervisor, and the kernel kills the rest of the pid namespace with init.

## Terminals

Init dies with its parent, so a supervisor cannot fork when the user detaches. On a terminal,
*detach_prepare*() therefore forks first. The shell waits for the parent, which exits on a detach.
Until then the supervisor shares the parent's terminal and process group. It keeps SIGHUP blocked,
as do the git commands that it runs, so a hang-up during the start or the commit cuts neither short.

The supervisor holds the command's pty, in _src/sandbox/tty/console.c_. *session attach* passes it a
terminal's descriptor, so no process is added to the path of a key. The supervisor keeps no model of
the screen. *escape_next*() splits the output into tokens, and *route_of*() sends each to all
terminals, to the one that answers queries, or nowhere. Tokens that only draw are also recorded, up
to 384 KB for each of the two screens.

A new terminal gets that recording and the current modes. If the recording is cut off, or was made at
another size, the pty is also made one column narrower for 1.5 seconds, since agents redraw only
for a real change of size. *transcript_lines*() lays the recording out as plain lines, in the process
that wants them.

## The path of a run

Every command starts in *main*() in _src/cli/main.c_, and gets a *struct workspace*: the project,
its settings and the store. A run is described by two more values. *struct run_request* says what
the user asked for. *struct run_spec* says what the sandbox gets: trees, network, mounts and
environment. Building a spec changes nothing, so *session config* can print one, from
*run_spec_preview*().

*run_start*() in _src/run/run.c_ does steps 2 to 7. The functions that build the spec are in
_src/run/spec.c_.

. *run_request_from*() fills the request from the command line. For *resume*, *resume_prepare*()
  adds to it. Under *-d*, *detach_begin*() forks, and on a terminal *detach_prepare*() does.
. *flags_apply*() adds the session's saved options, and then the request's options, to the settings.
  *exec*, *ssh* and *cp* are _guests_: if the session is running, a guest calls *sandbox_join*()
  and goes on at step 8.
. *sandbox_begin*() clones init, which begins to build the sandbox. If the run has a limit,
  *limiter_confine*() applies it to init. *provision_open*() finds the profile, the toolchains and
  the agents' state.
. Under the project lock, the session is resumed, or *session_create*() and *freeze_project*() make
  a new one. For *--from*, *from_apply*() adds its layers.
. *run_spec_add_trees*() lists the other trees, such as the home, and *provision_create_trees*()
  creates those that are missing. *session_lock_run*() takes the run lock and saves the session. The
  project lock is released.
. *run_spec_add_network*() works out the network policy, and *network_start*() forks the gateway. If
  the run has keys, *keys_begin*() forks the keeper.
. *run_spec_add_contents*() lists the mounts and the environment. It records with *missing_add*()
  whatever it leaves out of the user's set-up, and adds the files that tell the agents so.
  *sandbox_build*() sends the mounts to init, which mounts them, changes its root, drops its
  privileges and checks itself. *limiter_watch*() and *sudo_helper_start*() start the remaining
  helpers.
. *session run* calls the *pre-run* hooks. *run_execute*() says what is missing and fetches the
  keys. *keys_withhold*() sends those to the keeper, and leaves placeholders in the environment.
  *job_run*() in _src/sandbox/job.c_ has init start the command, and relays its streams until it
  ends.
. *run_end*() ends init, the gateway and the helpers, keeps the login, records the exit status and
  releases the run lock.
. The *post-run* hooks are called. *run_conclude*() in _src/cli/exit-action.c_ asks, commits,
  discards or keeps.
. Last, *main*() calls *maintenance_in_background*(), as it does after every command that wrote to
  the store.

## The path of a commit

A *struct changeset* has the changes of all of a session's trees. A *struct selection* says which of
those changes to apply. A *struct plan* has the resulting edits to one tree, and its conflicts.

_src/cli/commit.c_ asks and prints, and _src/ops/commit.c_ does the work. There, *commit_load*()
does steps 3 and 4, and *commit_apply*() does steps 5 to 7. *session review* makes its own
selection, and joins this path through *commit_reviewed*(). With several names, *commit_in_turn*()
takes the path once for each.

. *commit_requested*() opens the session. On a terminal, *ask_about_held*() asks about each held
  change. Then the *pre-commit* hooks run. The project is not locked yet.
. *workspace_lock*() takes the project lock. Like *workspace_open*(), it first has
  *journal_recover*() finish or roll back an earlier commit that was interrupted.
. *changeset_load*() in _src/merge/changeset.c_ compares each tree's own view with its merge base,
  and _src/merge/classify.c_ gives each change its class. *changeset_select*() makes the selection
  from the user's paths and options.
. *commit_read_history*() calls *history_read_to_land*(), which reads the agent's git commits and
  refs in a sandbox. A running agent is paused for steps 3 and 4, until *changeset_copy_content*()
  has copied the selected files.
. *commit_plan*() calls *history_check*(), which stops on a held path in a git commit, for example.
  It then calls *plan_commit*() in _src/merge/plan.c_ for each tree, to merge the base, the session
  and the live project. *commit_check_conflicts*() stops on a conflict. A dry run ends here, and a
  test begins here: see *The merge queue*.
. *journal_begin*() starts the journal. *history_stage*() prepares the updates to git, *steps_add*()
  adds the plans' edits, and *merge_base_accept*() extends the merge base of a session that stays.
. *journal_run*() in _src/journal/journal.c_ does what *COMMITTING* lists, through *steps_stage*(),
  *steps_exchange*(), *steps_verify*(), *updates_apply*() and *steps_clean*(). If the user has saved
  a file in the meantime, it rolls back and returns *-ESTALE*. The commit then reads the history and
  plans again, for three attempts in all.
. *commit_and_report*() prints the outcome, releases the project lock, and runs the *post-commit*
  hooks.

Step 6 already writes the new objects into the user's repository. Nothing refers to them until step
7, so after a rollback they are only garbage for git to prune. Step 6 also takes git's own
_index.lock_. That lock outlives a crash, so recovery removes it, and *locks_sweep*() removes the
locks of refs that a killed git has left. *why_session_stays*() decides whether the session ends.

## The merge queue

A test runs without the project lock, so nothing that was read before it can be relied on. The
commit is planned again after the test, and the two results are compared.

*merge_test_check*() in _src/ops/merge-test.c_ runs between steps 5 and 6 of a commit. It freezes
the project, and puts the plan's edits on top as one layer. Unless that view has just passed the
test, it saves the view as a new session and returns *-EINPROGRESS*. *run_merge_test*() in
_src/cli/queue.c_ then releases the lock and runs *session exec* there. The commit starts again at
step 2.

The test dies with the commit. The commit holds a lock on _test-owner_ in the test's session, so
after a kill the next command finds that file unlocked, and removes the session.

## Summaries and the dashboard

*list* and *top* show a _summary_ of each session: its counts, branch, task and changed paths. The
last summary is stored in the session's directory. Its key is a hash of the session's record and of
the host's rules: the settings, the profiles, git's ignore files and the named paths. Only a run
writes to a layer that a record names, and a run replaces the record first. So a stopped session's
summary is valid while its key matches. Shedding is the exception, and deletes the summary. Whether
the user has changed the same paths is never stored.

*top* is in _src/cli/top_, and loads ncurses when it starts. It changes nothing itself: each key runs
*session* as a child process, and so do the panes of changes and of the diff. It sleeps until
*inotify*(7) reports a change in a session's directory. A child process makes the summaries, so that
a large session never delays a key. All text passes through *screen_clean*() on its way to the
terminal.

## Locks

Each of our own locks is a kernel lock on a file or directory, so it ends with the processes that
hold it. The run lock is an open file description lock (see *fcntl*(2)), and the others use
*flock*(2). A process that needs several of the following four takes them in this order:

. The _maintenance lock_, on _sessions/_. It lets one process at a time do a project's maintenance.
. The _pin_, on _layers/_. Every command holds it shared, from *project_open*() on, so that no layer
  is swept while the command works. The sweep needs it exclusively, and gives up if it cannot soon
  get it. A command that waits for long, as *run* does, calls *project_unpin*() first. After
  *project_pin*(), it must reload its sessions.
. The _project lock_, on _projects/KEY/_. Freezes, commits and all changes to a session's record
  take turns under it. Take it with *workspace_lock*(), which also recovers an interrupted commit,
  and then call *session_reload*(). Hooks run without it.
. The _run lock_, on a session's _claim_. A session is running exactly while this lock is held. It
  is taken under the project lock, so whoever holds the project lock knows that a stopped session
  stays stopped. A run keeps the run lock after it has released the others.

Each project has the first three locks, and each session has a run lock. The other locks each guard
one thing:

[[ *Lock on*
:[ *Purpose*
|  the store's directory
:  held while a new store gets its _format_
|  _projects/_
:  shared by background maintenance, so that tests can wait for it
|  _garbage/_
:  held by the one process that may queue for the maintenance lock
|  _logins/PROFILE.lock_
:  shared by runs; a run that is the only holder deletes all but the credential from _logins/PROFILE/_
|  _logins/_
:  held while remembered answers are updated
|  _output.log_
:  shared by a detached run until its hooks and its commit have ended
|  _systems/_
:  held while a system base is built or removed
|  _systems/HASH/_
:  shared by the runs that use that base, so that *gc* keeps it
|  _network.log_
:  held while a command finds or starts the keeper, so that there is only one
|  a session's directory
:  held while its summary is written
|  _mirrors/ID/layers_
:  held by *open* while its editor runs
|  _test-owner_
:  held by a commit while its test runs
|  the user's _config.ini_
:  held while *allow --save* adds a line
|  _git-busy_
:  inherited by git, so that recovery waits for a git that outlived a commit

## Errors and macros

A function that can fail returns a negative errno value. If it takes a *struct error*, it also fills
that in. *cli* prints the error, once. The macros are in _error.h_, _memory.h_ and _list.h_ in
_include/session/util_.

```
AUTO_FD int fd = tree_open(dir, name, O_RDONLY);

if (fd < 0)
	return fail(err, -fd, "cannot open '%s'", quote(name));
file->fd = take_fd(&fd);
```

*fail*(), *refuse*()
	Fill in an error with exit status 125, and return the negative code. *fail*() adds the text for
	the errno value to the message, and *refuse*() does not.

*stop*(), *misuse*()
	Do the same for something that the user must decide, such as a conflict (status 1), and for a
	wrong command line (status 2).

*wrap*(), *hint*()
	Add context, or the next command to try, to an error that is already filled in. They return its
	code again.

*or_errno*()
	Turns a system call's -1 into the negative errno value.

*AUTO*(), *AUTO_FD*, *AUTO_FREE*
	Clean a variable up at the end of its scope. *AUTO(buffer) text* declares a *struct buffer*,
	which *buffer_release*() ends. The other two close a descriptor and free a pointer. "No
	descriptor" is -1.

*take*(), *take_fd*()
	Move a value out of a variable, so that its cleanup does nothing. *take*() leaves zeroes, and
	*take_fd*() leaves -1.

*LIST*(), *LIST_OF*()
	Declare a growing array with the members *at* and *len*, as a type or as the members of a
	struct. All zeroes is an empty list.

*list_push*(), *list_each*()
	Append a zeroed item and return its address, and loop with a pointer to each item. Appending may
	move the items.

*ALLOCATOR*
	Marks a function whose result is never NULL and must be used. Running out of memory ends the
	program, which is as safe as a kill.

*PROCESS*(), *GIT_IO*(), *PACKET*()
	Build a struct whose descriptors are -1 unless you set them.

# LIMITS

Past a limit, a command refuses at once and loses nothing, unless the table says otherwise.
*RESOURCE LIMITS* in *session*(1) covers the agent's memory, processes and disk space.

[[ *What*
:[ *Limit*
|  depth of directories
:  1,000; paths may have any length
|  changes in a session
:  2,000,000, with 256 MB of paths; each takes about 1 KB of memory
|  layers in a stack
:  160, which commits never reach; *sync* merges the layers of the project's stack
|  text to merge
:  8 MB and 100,000 lines; past it, a conflict
|  a file for a merge driver
:  64 MB; past it, a conflict
|  text to diff
:  16 MB and 1,000,000 lines; past it, binary
|  a binary patch
:  256 MB; past it, the file is only named
|  renames by similarity
:  8 MB a file, 256 MB in all; past it, exact copies only
|  ignore files
:  256 KB for all the files that apply to one path, 8 MB for the project; past it, they count as empty
|  git's index
:  512 MB
|  listing what git commits change
:  1 GB of memory, 5 minutes
|  connections
:  4,096 at once, to 16,384 names
|  keys, hosts with keys
:  64, 64; 512 connections to each host
|  servers, host ports
:  256, 64
|  the network log
:  64 MB; past it, it says so and stops
|  the command log
:  64 MB; past it, it says so and keeps only the last 16 MB more
|  terminals attached to a run
:  8
|  attempts of one *run --count*
:  100

libgit2 has no histogram diff. So in text that consists of a few repeated lines, *session* reports a
few conflicts that git would merge, and merges a few changes that git would report as conflicts.

# SPEED

*make bench* times each row and a comparable tool, its _peer_, in alternation. It runs as an
ordinary user with default settings, and prints medians. It takes about 30 minutes and 25 GB of
disk. *ROWS=*_PATTERN_ selects some of the rows.

These figures are from a virtual machine with 2 cores of an AMD EPYC, 24 GB of memory, Linux 7.3,
and ext4 without reflinks. The peers are git 2.39.5, bubblewrap, rsync and sandbox-runtime. The
_script_ is bubblewrap as people write it by hand, with _/usr_, ten files of _/etc_ and two
overlays. A side that has used 10 seconds is not tried again. Ratios vary by about a tenth between
runs. Those of a first session vary more, because they depend on the page cache.

A test project is named by its number of files, which average 10 KB. _modules_ has 5,000 files and an
ignored node_modules of 100,000. _linux_ is the source of Linux 6.1, with 78,000 files. "10 of 5,000"
means 10 changed files in a project of 5,000. A session runs *true*(1), and its time includes start
and exit. *--from* starts on a commit that differs in 100 files, and *pr* has a script for its forge.

Times are in milliseconds. _after_ is the total processor time of the processes that outlive the
command, including the sandbox's init. _MB_ is the command's peak memory. _ratio_ is the peer's time
divided by that of *session*, so below 1 the peer is faster.

```
                            time  after  MB  peer                time ratio
start, 100                   9.6     10   4  the script           6.2   0.6
  100                        9.6     10   4  bubblewrap, same    17.6   1.8
  5,000                     17.1     13   4  sandbox-runtime      273    16

first session, 100          21.9     14   5  git worktree add    13.2   0.6
  5,000                      131     19   6                       272   2.1
  100,000                  3,149     56  40                     5,287   1.7
  linux                    3,967     36  37                     6,000   1.5
  modules                  3,511     46  22  and cp -a          3,593   1.0
further session, 5,000      16.8     13   4  git worktree add     245    15
  100,000                     86     12  12                     7,906    92
--from, 5,000               21.7     12   4                       252    12
  100,000                     92     12  12                     6,596    72
--count 10, 5,000             88    145   4  ten times that     2,524    29
  100,000                    166    157  12                    65,958   398

status, 10 of 100,000        3.7      0  12  git status           170    45
diff, 10 of 5,000            5.1      0   4  git diff            12.7   2.5
  1,000 of 5,000              57      0   5                       186   3.3
  20,000 of 100,000          784      0  32                     2,335   3.0
diff A B, 300 of 5,000      16.9      0   4  diff -ru              99   5.9
commit, 10 of 5,000         16.5    2.7   4  git add, commit,      55   3.4
  1,000 of 5,000             132     16   6    and merge          535   4.1
  20,000 of 100,000        2,416    273  38                    13,335   5.5
  1,000 of 5,000             132     16   6  rsync -a             277   2.1
commit -m, 10 of 5,000        84     14   6  the same with git     52   0.6
  --branch                   110     17   6                        40   0.4
  --test true                167     45   6                        57   0.3
pr, 10 of 5,000              169     26   8                        69   0.4
undo, 10 of 5,000            5.4    2.6   3
discard, 10 of 5,000         2.5    2.5   3  git worktree remove  668   267
  20,000 of 100,000           53    211   3                    12,936   242
cp, a file out               7.0      0   4  cp -a                1.2   0.2
  256 files out             19.9      0   4                      12.7   0.6
exit, 1 GB unflushed        16.5     17   4  a quiet disk        15.8   1.0

first git status, 5,000      7.4             outside a session   12.0   1.6
  100,000                     58                                  160   2.8
  linux                       91                                  195   2.2
later git status, 5,000      6.1                                  9.9   1.6
  100,000                     33                                  178   5.3
  linux                       48                                  272   5.7
make -j2                  24,392                               24,866  1.02
npm ci                     1,916                                1,727  0.90
a turn of Claude Code        431                                  387  0.90
resume, and a turn           366                                  354  0.97
rg, linux                    591                                  368  0.62
git grep, linux              660                                  456  0.69
20,000 renames               476                                  325  0.68
a turn of Claude Code        431             the script           426  0.99
rg, linux                    591                                  507  0.86
git grep, linux              660                                  646  0.98
20,000 renames               476                                  472  0.99

list, 100 sessions          11.6      0   5  an empty list        1.6
a refresh of top            11.1
a key echoed by attach      0.36             a bare terminal     0.16
checkpoint, 10 of 5,000      2.6    0.9   3
fork                         2.9    1.0   3
sync                        15.5    1.4   5
open and close              25.3    1.7   5
exec, running                3.8    0.7   4
the first sudo of all        495    903   5
a session's first sudo      22.7     26   4  a start without      9.6
a later sudo                 3.5    0.4   3
```

Time and memory grow with the number of files. In this table, each file has a line or two.

```
                             10,000       100,000      1,000,000
first session             190    8 MB  1,843  40 MB  40,771  351 MB
further session            21    4 MB     87  12 MB     774   90 MB
status, all deleted       101   13 MB  1,014  97 MB  11,866  943 MB
```

The gateway adds 0.8 ms to a start and 0.1 ms to a connection, and moves 1.5 GB/s each way.

The command log takes init about 0.1 ms for each program. A build of *session* itself starts 2,450
programs, and the log costs it 0.9%. That is the time that *perf*(1) finds in init's thread, plus
the time that the processors stand idle, since the build's own duration varies by several percent.
The benchmark's build of a few small C files gets 2 to 4% slower. The watchdog of an idle session
takes 0.01% of a processor.

The keeper adds 0.2 ms to a request on an open connection, as the mean of 500. It adds 0.8 to 1.5 ms
to an agent's start. Any other command waits for GnuTLS and the CA, and takes 2 to 3 ms longer. A
first request with *curl*(1) takes 26 ms longer. Most of that is in the client, which then reads the
system's whole bundle of certificates in place of the benchmark's single one.

In a start, init mounts the system while the supervisor gathers the user's set-up, and then mounts
the session's trees. Init is the longer of the two. A trial build had only the script's part of
_/etc_, and none of the agents' state, toolchains, caches, dotfiles and *sudo*. It took 8.9 ms, where
the script took 7.3 and the real build 11.0, as medians of 200 tries. What remains is the project's
freeze, the session's records and the network.

A further session spends its time on one *stat*(2) for each file, spread over the processors. A
first session of a very small project is slower than a worktree, because most of its time goes to
starting the sandbox. *rg* is slower inside a session because overlayfs does a second lookup and
permission check for each file, as it does for the script. A turn of Claude Code, against a mock
API in the project of 5,000 files, pays that price in its calls of git, so the script is hardly
faster. *cp* first searches the project for the paths that are held. *commit -m* and *pr* spend
their time on starting git, about 15 and 28 times, and on waiting for the disk.

# SEE ALSO

*session*(1), *session.ini*(5), *session-security*(7), *session-tutorial*(7)
