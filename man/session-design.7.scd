session-design(7)

# NAME

session-design - how session(1) works, its store, its limits and its speed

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

A _tree_ is a directory under copy-on-write: the project, its git directory, an
agent's state, the private home, a cache. A _view_ is a stack of layers, read
without mounting it. Each tree of a session has two views, its own and its _merge
base_, and its changes are their difference. Only the layers that they do not
share are read, so the cost follows the changes and not the project.

The live project is never a lower layer. The kernel leaves that undefined, and in
practice a session then reads stale files and reverts the user's commits.

Every operation is a change of stacks:

*commit*
	Adds the session's accepted bytes, never the merged result, to the merge base
	of a session that stays, and what it has in common with its forks to theirs.
	*undo* takes those layers off. When a merge base has more than 32 such layers,
	the commit squashes them into one, and undoing that commit restores them. So a
	session can be committed any number of times. A session that ends with ignored
	changes left out gets such a layer too, for a later *commit --ignored*.

*checkpoint*, *fork*
	Seal the upper layer under a new one. Open files would go on writing to a
	mounted upper, so a running agent is paused and its upper is copied. So is
	that of a stack deeper than 32.

*discard --* _PATH_
	Puts a layer with the old bytes on top. *undo* merges its opposite.

*sync*
	Merges the changes onto a new base, into a fresh upper. The old one cannot
	serve: an opaque directory in it would hide the user's new files.

# FREEZING

One parallel stat walk compares the project with the manifest of its newest base.
Unchanged directories are not listed again. If anything changed, a thin layer is added.
Starts that race share one walk.

At 8 layers, the lighter ones on top are forgotten and frozen again as one. That _fold_
comes sooner when the upper layers far outweigh the bottom one, as a large build output
that changes before every session makes them. Such files then get a layer of their own, so
the next fold can drop it without copying the sources again.

Several threads for each processor fill a layer, so that reads from a cold disk overlap.
Files are reflinked where the filesystem can, and else copied, with their mtimes
and holes. That includes installed packages. Only git's objects are hard-linked, since git
never changes one.

A file is copied only once the kernel's clock has passed its ctime, so that any
later change shows. If a program has a recent file open for writing, the freeze also waits
until the file has been still for 33 ms. It then syncs the file, since a write through a
mapping changes no time while the page is dirty, and reads it twice. A file that changes
under three copies in a row is left out, and *run* names it.

A SQLite database is whole only with the _-journal_ or _-wal_ file that it had at the same
moment. After copying them, the freeze checks that none has changed, come or gone. The copy
is then what a crash would leave, which SQLite recovers. If three checks fail, the database
is left out with those files, and named. Other data that spans several files gets no such check.

Sockets, FIFOs, devices, setuid bits, ACLs and extended attributes are not frozen,
and hard links within the project become separate files.

Release 0.1.0 hard-linked packages too, and a session that it started keeps those links. If
such a file has been written to since the freeze, it is no merge base: a commit that would
change it stops on a conflict.

# GIT

The git directory is frozen like any tree, and mounted under a generated _seed_
layer. The seed empties the object store and borrows the frozen one read-only,
because git touches a pack whenever it finds an object there, which would copy
the pack up. It also has a config without credentials, and an index restamped
with the frozen files' inodes, so that git hashes nothing again.

Of the files at the top of a git directory, only git's own are frozen, such as _HEAD_ and
_index_. Any other, such as _.git/creds_, may hold a credential.

The git directory of a nested repository is frozen with the files, and all such directories
share a second seed. Repositories that the agent makes are found by their _.git_ in the layers
that it wrote, and its worktrees by git's own list of them. A new repository is made only after
the files have landed, since its directory may be new too; until then its objects wait in the
journal. A worktree's uncommitted edits are made a commit inside a sandbox, and then come out as
any commit does.

Git runs on a session's git directory only inside a sandbox. What comes out is a
pack and a list of refs. The user's own git checks and imports them, so every
format that it knows works. libgit2 diffs and merges text in memory, and is loaded
only when there is text to diff or merge.

# THE SANDBOX

*run* clones an _init_ into new namespaces before it freezes, so that the system's mounts
are made meanwhile. Init then mounts the trees, changes root, drops its capabilities and
checks the result. It starts commands on request, over a socket in the session's directory,
so *run* and *exec* have one confinement.

Read-only directories of the host are shown through overlays, not binds. The kernel finds a
socket or FIFO by its inode, and an overlay has its own, so none leads to the host. Neighbouring
directories share one overlay, and one with mounts below it is shown entry by entry.

Overlayfs cannot rename a lower directory. Init hears of each rename through seccomp, and
first rebuilds such a directory in the upper layer.

The network namespace has only loopback. Its resolver gives each name a stand-in address, and
one nftables rule redirects TCP to the _gateway_, a child of *run* on the host's network. That
resolves the name, checks the address, and relays the bytes.

# COMMITTING

The whole plan is made first. Content is compared, never only times. Then:

. The list of steps is made durable in the journal.
. Each new entry is written beside its target as _.session-TOKEN-N_, and the old
  content is linked or copied into the store. All is synced.
. The staged inodes are recorded, durably.
. Each pair of names is exchanged by one *renameat2*(2). All is synced.
. Each displaced file is compared with what the plan saw. If the user saved one
  meanwhile, all is exchanged back and the commit is planned again.
. Git's refs and index move.
. The journal is marked done, durably. This is the point of no return.
. The old entries are removed, the sessions' records are replaced, all is synced,
  and the journal becomes an entry of the trash.

Which name holds which inode tells recovery how far the exchanges got. The
project's filesystem must support *RENAME_EXCHANGE*, as ext4, xfs, btrfs and tmpfs
do and NFS does not. Without it the commit fails with nothing changed.

A program that keeps a replaced file open goes on writing to the old one, as it
does when an editor saves.

*undo* is a merge of the commit's opposite, through the same journal. It too is planned
again if the user saves a file meanwhile.

# THE TRASH

An entry of the trash keeps the layers that its undo needs. Only its age, *gc --trash* or
*discard --purge* removes an entry. To make room, the trash _sheds_: from the layers that only
old entries keep, it deletes the caches, packages and build output that git ignores. The
session's own ignore rules and index decide what git ignores. A git repository inside such a
directory stays.

Those layers are the top of their stacks, so what shows through is an earlier state of the same
directory. If an agent rebuilt _target_, its session comes back with the _target_ that it began
with, or an older one, or none. *undo* leaves a file in the project as it is if it was shed.

The two newest entries are shed only when the trash exceeds *trash-size*, or when the disk has
less than a tenth and less than 1 GB free. Older ones keep a hundredth of *trash-size*. The
ignored changes that the newest commit left out are never shed.

Removing needs no free space: what cannot be moved to _garbage_ is deleted in place.

# POWER CUTS

Overlays are mounted *volatile* and bases are written without syncing, so no start
or exit waits for the disk. Each record names the boot and the _spell_ of writing
in which its layers were last touched. After a command, a short-lived background
process syncs the filesystem and lists the ended spells as flushed. It also trims
the trash and reclaims layers.

A spell of an earlier boot that is not listed may be torn. Such a base is frozen
again. Such a session is marked *torn* for good, and all its changes are held. That
includes one that was still running when the machine shut down.

# THE STORE

_$XDG_STATE_HOME/session_, mode 0700, on a filesystem that overlayfs can write to.
This is format 1. A store of a later format is refused and left as it is.

```
format                      "1"
logins/PROFILE/             the credential that sessions share
trusted/HASH                the SHA-256 of a project's trusted settings
projects/KEY/               KEY is a UUID made from the project's path
  path                      that path, and its inode and birth time
  layers/ID                 a layer, in overlayfs's own format
  layers/ID.manifest        what was frozen; a cache, in native byte order
  layers/ID.usage           the size of a layer in the trash; a cache
  bases/TREE                the newest base of a tree; a cache
  git/                      cached configs, and the ids of replayed commits
  sessions/NAME/state       the session's trees, stacks and checkpoints
  sessions/NAME/claim       locked while it runs; then its exit status
  sessions/NAME/...         logs and sockets
  journal/                  the commit or undo under way
  trash/N-NAME/             what undo reverses; the highest N is the newest
  trash/N-NAME/accepted     the session's record, had it stayed
  trash/N-NAME/shed         there if the entry has been shed
  flushed                   the spells that are on disk
  garbage/                  what is being deleted
```

The small files are _records_: a row a line, fields between spaces, the first of
them the row's key. *%*_XX_ stands for a space, a control or a percent sign, and a
lone *%* for an empty field. The last line is *end*. A record is replaced by rename,
which is the one atomic step of any change to a session.

A row *layers* keeps the layers that it names. Every command holds a shared lock on
_layers_ while it works, and the sweep of the others holds it alone. If a record
cannot be read, nothing in its project is swept. Freezes, commits and changes to
records take turns under a lock on the project's directory. All locks end with their
processes.

# THE SOURCE

Includes point one way, down this list.

[[ *Module*
:[ *Job*
:[ *Libraries*
|  cli
:  commands, and all printing
:  jansson
|  merge
:  changes, patches, plans, the journal, upkeep
:  libgit2, zlib
|  git
:  a session's git directory
:  nettle, the user's git
|  sandbox
:  mounts, namespaces, seccomp, init
:  libmount, libseccomp
|  net
:  the gateway and its policy
:  libevent
|  store
:  bases, sessions, locks, the trash
:  libuuid
|  config
:  settings, profiles, the path policy
:  inih
|  tree
:  walking, copying, views
:  -
|  util
:  errors, containers, processes
:  -

_config/secret.c_ defines a secret for every copy of the user's settings: any value that is not
known to be harmless.

Trees that an agent wrote are entered only through a descriptor and *openat2*(2),
never through a symlink. Where the agent left mode 000, the call is repeated from a
user namespace, in which the owner is never denied.

# LIMITS

Past a limit, a command refuses at once and loses nothing, unless the table says otherwise.

[[ *What*
:[ *Limit*
|  depth of directories
:  1,000; paths may have any length
|  changes in a session
:  2,000,000, with 256 MB of paths; each takes about 1 KB of memory
|  layers in a stack
:  160, which commits never reach; *sync* merges the project's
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
:  256 KB for a path, 8 MB in all; past it, they count as empty
|  git's index
:  512 MB
|  listing what git commits change
:  1 GB of memory, 5 minutes
|  connections
:  4,096 at once, to 16,384 names
|  servers, host ports
:  256, 64
|  the network log
:  64 MB; past it, it says so and stops

libgit2 has no histogram diff. In text made of a few repeated lines, it stops on a few merges
that git makes, and makes a few that git stops on.

# SPEED

*make bench* times each row beside its peer, interleaved, as an ordinary user with default
settings, and prints medians. It takes about 30 minutes and 25 GB; *ROWS=*_PATTERN_ narrows it.
These figures are from a virtual machine with 2 cores of an AMD EPYC, 24 GB, Linux 7.3, and
ext4 without a journal or reflinks. The peers are git 2.39.5, bubblewrap 0.12 with the same
mounts, rsync 3.5 and sandbox-runtime 0.0.78. Ratios move by about a tenth between runs, and
those of a first session by more, with the page cache.

Trees are named by their number of files, which average 10 KB. Those of _small_ average 2.5 KB.
_modules_ is 5,000 files and an ignored node_modules of 100,000. _linux_ is the source of Linux
6.1, 78,000 files. A session runs *true*(1), and its time includes start and exit. _After_ is
the whole processor time of the processes that outlive the command, the sandbox's init among
them. Times are in milliseconds, and MB is the command's peak memory. The rows _under load_
were timed at a load average of 6 to 9, where the first session's ratio ranged from 0.9 to 1.7.

```
                            time  after  MB  peer                time ratio
start, 100                   8.6    8.0   4  bubblewrap          15.4   1.8
start, 5,000                12.7    8.7   5  sandbox-runtime      230    18

further session, 5,000      15.2     11   4  git worktree add     248    16
  100,000                     95     12  12                     5,078    54
  100,000 small               93     10  12                     3,066    33
  modules, under load        156     11  12  (sources only)       506   3.2
  linux                       68     10  11                     5,412    79
  linux                       69     11  11  git status           156   2.3
  100,000, after 10 edits     87     10  19  unchanged             80   0.9

first session, 100          16.2     11   5  git worktree add    12.6   0.8
  5,000                      109     12   6                       238   2.2
  100,000                  3,041     50  37                     4,662   1.5
  modules, under load      7,431     13  22  (and cp -a)        9,995   1.3
  linux                    3,118     33  36                     5,441   1.7

status, 10 of 100,000        3.3      0  12  git status           130    39
diff, 10 of 5,000            3.5      0   4  git diff             8.5   2.5
  1,000 of 5,000              31      0   5                       151   5.0
  20,000 of 100,000          598      0  31                     2,951   4.9
commit, 10 of 5,000          6.9    1.2   4  git add, commit,      40   5.7
  1,000 of 5,000             103    5.9   5    and merge          472   4.6
  20,000 of 100,000        1,726     99  37                     8,439   4.9
  1,000 of 5,000             103    5.9   5  rsync -a             236   2.3
  20,000 of 100,000        1,726     99  37                     4,011   2.3
discard, 10 of 5,000         1.6    0.9   3  git worktree remove  510   320
  20,000 of 100,000          2.0     63   3                     9,296 4,700

first git status, 5,000       25             outside a session   10.4   0.4
  100,000                    376                                  152   0.4
later git status, 5,000     14.7                                 10.5   0.7
  100,000                    216                                  142   0.7
make -j2                   9,174                                9,364   1.0
npm ci                     1,583                                1,427   0.9
exit, 1 GB unflushed        11.7     12   4  a quiet disk        11.4   1.0

undo, 10 of 5,000            4.9    2.0   3
  20,000 of 100,000        1,371    920  29
checkpoint, 10 of 5,000      3.2    1.0   3
fork                         3.4    1.2   4
sync                        15.3    1.5   6
exec, stopped               11.6     12   4
exec, running                4.0    0.8   4
list, 100 such sessions      160      0   5
```

Time and memory follow the number of files, here of a line or two each:

```
                             10,000       100,000      1,000,000
first session             315    7 MB  3,180  37 MB  46,644  347 MB
further session            16    4 MB     79  12 MB     835   90 MB
status, all deleted        86   12 MB    924  90 MB  12,122  878 MB
```

The gateway adds 0.7 ms to a start and 0.1 ms to a connection, and moves 1.6 GB/s each way.

A further session spends its time on one *stat*(2) a file, spread over the processors. A first
session of a very small project is slower than a worktree, since most of it is the sandbox's
start. What *git status* loses inside is overlayfs's second lookup and permission check.

# SEE ALSO

*session*(1), *session.ini*(5), *session-security*(7)
