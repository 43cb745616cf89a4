session-security(7)

# NAME

session-security - what session(1) protects, and what it does not

# THREAT MODEL

The agent may run any code, and may be hostile. Everything that the agent writes is treated as
hostile until you have reviewed it. A project's _.session.ini_ is treated as hostile until you trust
it. You, your settings, the kernel and the system's programs are trusted.

*session* needs no root, no setuid program and no daemon. If any stage of building the sandbox
fails, the command does not run. The sandbox also checks its own confinement before the command
runs.

You can choose to weaken the sandbox with the options *--direct*, *--rw*, *--publish*,
*--host-port*, *--mcp*, *--keys inside* and *--net host*, and with the settings *ssh-agent* and
*gpu*. The option *--commit* applies ordinary changes that nobody has reviewed.

*GLOSSARY* in *session*(1) defines the terms used here.

# CLAIMS

Each claim names the files in _tests/_ that test it. Each test has a control, which shows that its
probe can succeed when the protection does not apply.

## The sandbox

The agent cannot see your files (sandbox/confinement.bats)
	The sandbox contains the project, the agents' state directories, the system's directories, your
	toolchains, the files that your settings name, and a fixed list of files from _/etc_. It has its
	own home, _/tmp_, _/run_, _/dev_ and _/proc_. The store stays hidden even if you make a
	directory above it visible.

No socket or FIFO leads to the host (sandbox/confinement.bats, run/toolchains.bats)
	A socket in a read-only directory such as _/opt_ does not work, even if it is created after the
	session starts. To pass a socket, give the socket's own path to *--ro*. Under *--rw* and
	*--direct*, the sockets that exist at the start are blocked, but the agent can reach one that is
	created later.

No write reaches the host (sandbox/confinement.bats, run/run.bats, run/sudo.bats)
	The agent cannot get around this with a nested namespace, with *sudo*, or by leaving a symlink
	where the session's next run will mount something.

The agent has no privileges (sandbox/confinement.bats)
	It has no capabilities over the host, and no way to gain them. A seccomp filter refuses the
	keyring, *bpf*, *perf_event_open*, *userfaultfd*, io_uring, vsock, and injecting input into a
	terminal. Nested user namespaces are allowed, because agents and browsers use them for their own
	sandboxes.

The agent inherits nothing (sandbox/confinement.bats, sandbox/terminal.bats)
	It gets none of your file descriptors, and has a terminal of its own. It gets only the
	environment variables that *session config* lists. It cannot see or signal your processes. The
	helper that renames directories can do no more than the agent can
	(sandbox/directory-renames.bats).

The agent cannot read your clipboard through the terminal (sandbox/attach.bats)
	A request for the clipboard gets an empty answer, and never reaches your terminal. Control
	sequences that are not known to be harmless are dropped, such as those that pass through tmux,
	control kitty remotely, or have the terminal type the agent's text. So are modes that could
	not be reset afterwards. If piped output carries a request to the terminal, the content is cut
	out of the answer. Nothing in a sandbox can reach the socket that *attach* uses.

A runaway does not use up the machine (run/limits.bats, root/limits.bats)
	With no settings, your processes outlive a memory hog and a fork bomb, and a session is paused
	before it fills a disk. *make test-kernels* tries all three at full size, under systemd.

The agent cannot alter the command log (sandbox/commands.bats)
	Each line is written before its program starts, to a file that the sandbox does not have.

*sudo* gives no rights (run/sudo.bats, root/sudo.bats, agents/packages.bats)
	It is no setuid program, and uses no subordinate ids. Its command runs in a nested user
	namespace, which the agent could make without it, under the same mounts, limits and network
	rules. The system that it changes is the session's own copy, and *session* never runs git there
	for a review or a commit. After the first *sudo*, any process in the session can change that
	copy.

*sudo* shows only known files of _/etc_ (run/sudo.bats, root/sudo.bats)
	It adds to _/etc_ only the names of the system's accounts, apt's public keys, sources and pins,
	and the files that are still as a package shipped them. Of apt's and dpkg's settings it keeps
	only the fields and options that it knows, and no comments. It leaves out _auth.conf_ and
	_apt.conf_, even if a package brought them, and any source whose address is more than a host, a
	port and a plain path, or holds something shaped like a key.

A session that root starts is confined too (root/confinement.bats)
	The agent cannot write to _/proc/sys_, or read the host's files that only root may read. In
	such a session, a nested sandbox cannot mount its own _/proc_.

## Secrets

An agent can use its API key, but not read it (net/keys.bats, agents/keys.bats)
	No file, environment or memory in the sandbox has the key, and it is not stored with the session.
	It is sent only in a header for authentication, to its own hosts, once their certificate has been
	checked. A redirect, a false Host field and another allowed host get the placeholder. The same
	holds for each *token*. See *What a key still allows*.

The keeper, which has the keys, is confined (net/keys.bats, net/confine.c)
	It can open no socket, and connects only through the gateway. If the kernel has Landlock, it
	reads only the system's files. If it dies, no key is sent.

Keys and logins serve only their agent (config/settings.bats, run/state.bats, run/secrets.bats)
	That includes keys that you wrote into the agent's settings. The host's own subscription login
	is never visible or copied, and its refresh token is never used (agents/login.bats). Only Claude
	Code can use the key of the host's Console login. A key that you set for a project is never
	stored.

Other projects' conversations are hidden (run/state.bats)
	The secrets in _~/.claude.json_ are hidden too.

Tokens stored beside tools are hidden (run/toolchains.bats, git/inside.bats, run/masks.bats)
	For example, a session gets cargo but not its _credentials.toml_, and cannot rename that file
	into view. Credentials in the repository's config are hidden too. An entry in *PATH* never
	exposes your home or another checkout.

A setting that names a secret does not expose it (run/named.bats, run/mcp.bats)
	The files that your settings name are visible, but not if they are known to hold secrets. An MCP
	server gets the secrets in _~/.claude.json_ or in your environment only with *--mcp*. A
	password among its arguments is recognized only in the forms that *session.ini*(5) lists.

One project cannot widen the sessions of another (run/named.bats, merge/named.bats)
	A change to a file that your instructions import is held. An import or a symlink in another
	repository, or among an agent's records, makes nothing outside that place visible.

Copies of your settings contain only harmless values (run/secrets.bats)
	The value in *DB=hunter2* is withheld, although nothing marks it as a password. If a git filter
	may need a withheld value, the filter fails before it runs.

A project cannot loosen its own sandbox (config/settings.bats, run/toolchains.bats)
	Its _.session.ini_ cannot do so until you trust that exact file, and a symlink in the project
	cannot do so at all.

## The review and the commit

The host runs nothing of the agent's unless you ask (merge/held.bats, merge/named.bats, run/state.bats, history/guards.bats)
	A change to a dot-path such as _.envrc_ is held for your approval, unless the path is known to
	run nothing. A change to a file that the host's settings name is held too. The same rules apply
	inside the agent's git commits. The agent's git config and hooks never leave the sandbox, and
	its git objects are checked before they enter your repository.

*session* runs nothing from the project (util/host-programs.bats)
	It never takes git, the pager, the editor or a hook's interpreter from the project, whatever
	*PATH* says. Nor does it let git run a filter or a signing program from the project. Only a hook
	that you set, and an install command that you approve, can run the project's files.

A branch gets none of your uncommitted edits (history/branch.bats, history/parting.bats, history/pr.bats)
	*commit --branch* and *pr* take them back out of the agent's git commits, or stop. Text of
	yours that the agent copied to another place is the agent's change, and *diff* shows it as
	such. *pr* pushes one branch, whose name the agent does not choose, and never by force. The
	agent gets no credential for it, and no git hook runs. The forge's CI does run the agent's
	code once it is pushed, so review the session first.

Your yes covers only what you saw (cli/questions.bats)
	If the agent changes a held file after it was shown to you, the file stays held.

Confinement never loosens by itself (ops/checkpoint.bats, merge/held.bats)
	For example, *rollback* and *fork* do not reopen a network that you closed. Long options cannot
	be abbreviated, so you cannot give one by accident.

The review cannot mislead you (diff/diff.bats, cli/review.bats, sandbox/terminal.bats, history/guards.bats)
	On a terminal, no file name, file content or commit message can hide or forge a line. No summary
	hides a deletion. *review* applies the bytes that it showed, whatever the agent writes
	afterwards, and a remembered answer holds only for the lines that it was given for. *-w* names
	each file in which it hides something, and no file can forge the marks of *--word-diff*.

An agent's text cannot drive the dashboard's terminal (cli/top.bats, run/notify.bats)
	*top* shows controls and reordering marks as escapes, and keeps each text in its place. It names
	the session or the whole host before it acts. The hook *notify* escapes markup in a question.

A commit's test runs in a sandbox, on the bytes that are then committed (ops/queue.bats)
	Nothing that the test writes reaches the project. The agent can edit the tests themselves, and
	the packages that they get from it, so a pass is no substitute for a review.

A commit stays inside the project (merge/merge.bats, journal/apply.bats)
	Nothing is written through a symlink. Setuid bits, FIFOs and sockets are not applied.

## Editors

An editor under *open* cannot reach the real project, and never sees a held path (run/open.bats)
	The editor works on a mirror, and each change of the agent's is checked before it is copied
	there. No path leads the editor to the real project. No symlink in the project leads it to a
	file that the sandbox hides, or lets it write to the host. Neither *PATH* nor a symlink among
	your dotfiles leads the editor to the agent's files.

Under *session ssh*, the editor's server runs in the sandbox (run/ssh.bats)
	So do the language servers, tasks and terminals that it starts. No port listens, and your ssh
	keys, your ssh agent and your display are not forwarded, provided that the *Include* line comes
	first in _~/.ssh/config_.

## The network

The agent cannot reach this machine or private networks (net/network.bats)
	The gateway, which relays every connection, checks the address that it is about to connect to.
	It does so after name resolution, and for every IPv6 form of an address. The check covers cloud
	metadata services (net/policy.c) and other sessions (net/servers.bats). The exceptions are the
	hosts that you allow, and those that your own settings name: the agent's provider, the hosts of
	a *token*, and with *--net public* your package mirrors (run/mirrors.bats). The project's files
	open nothing.

*--net allow* lets nothing else out (net/network.bats)
	The agent cannot reach an unlisted host through DNS, through UDP, through the host's proxy, or
	by naming another site in its first message to an allowed address. Later messages are not
	checked; see *What the agent can send*.

The gateway is confined, and its resources are bounded (net/gateway.bats, net/confine.c)
	The gateway runs under seccomp, and under Landlock if the kernel has it. If the gateway dies,
	the session has no network.

# LIMITS

Kernel bugs, side channels, and code that you reviewed and committed are out of scope. That includes
code that runs when you ask, such as a Makefile, and whatever a language server runs.

## What the agent can send

*The agent can send whatever it sees to any host that it may reach.* By default it may reach the
internet, and it sees the project. Use *--net allow* and *hide* to narrow both.

To check which site a connection asks for, the gateway reads only the connection's first message. So
a determined agent can reach other sites that share a server with an allowed site.

## What a key still allows

While a sandbox runs, every process in it can spend its keys, within their rules. That includes a key
that *exec* has brought in. Rules that deny endpoints cannot know those that a provider adds later,
so give a token no more rights than the agent needs.

If a server sends a key back, the keeper overwrites it with asterisks, and *run* tells you. That
catches a key of 16 characters or more, as it was sent. It misses one that the server encodes,
compresses or cuts up. So grant a token only for hosts that you trust with it.

These still enter the sandbox:

- A subscription's login, which the agent must refresh itself.
- A key that you type into an agent, during that run. Gemini CLI saves such a key in a private,
  encrypted format, so it enters later runs of Gemini CLI too, until *session logout gemini*. A key
  in _~/.gemini/.env_ stays outside.
- What Claude Code's *apiKeyHelper* prints. Use *env-command* instead.
- A variable that no profile lists as a *key*, such as a cloud's credentials that you pass with *env*
  or *--mcp*, or *ANTHROPIC_CUSTOM_HEADERS*.
- A key in the project's own files.

A commit merges the agent's changes to its settings with your file, which keeps its keys. If the line
with a key conflicts and you take the session's side, your file gets the placeholder; *undo* brings
the key back.

## What the agent can read

- Everything that you can read in _/usr_, _/opt_ and the like, and the package caches. Go's build cache
  and ccache hold code that was compiled from your other projects.
- The content of a hidden file, if that file is in git's history.
- A password that a start-up file passes to a program as a plain argument, as in
  *echo hunter2 | sudo -S*.
- A password of up to seven plain letters, in a shell function's variable with an ordinary name.
- With *sudo*, a token that looks like a plain word in the path of one of apt's sources.
- A password inside a script, a skill or a plugin.
- Under *--direct*, a hidden file, in the run after one that renamed it.
- The store, if its filesystem is also mounted at a second path and you make that path visible.

*session* inspects a git filter's command, but not the script that the command names. If that script
takes its key from a variable or from a file in your home, the script itself must fail when the key
is missing.

All sessions with the same profile share one login, across projects. An agent can use that login,
and can replace it. A change of account is reported only when an agent next names the account.

## What the resource limits miss

The watchdog is made for accidents. An agent that tries can get past it in these ways:

- It can hide memory, as in a *memfd_create*(2) file that no process has mapped, and so exceed a
  *--memory* that no cgroup enforces. If the machine then runs out, the kernel still kills the
  session first.
- Calls of *fallocate*(2) in several sessions at the same moment can take a whole disk before the
  pause. So can a single one from a 32-bit program, or in a session with no seccomp listener: see
  *directory-renames* in *session.ini*(5).
- Files that are deleted but still open do not count against *--disk*.
- On cgroup v2 without *nsdelegate*, a nested namespace can reach the cgroup that you own, and raise
  its limits.

By default a session may keep every processor busy.

## What the command log misses

The command log shows what an agent ran, and not all that it did. An agent that tries can keep a
program off the log in these ways:

- It can fill the log before and after the program. The log shows that it was full.
- It can change the arguments from a second thread. That gets past *deny-program* too.
- It can start the program from a process that has closed its memory to others. That is logged as an
  unknown program, and gets past *deny-program* too.
- It can give the words of a command a secret's name, so that they are masked.

If *session* itself runs in a sandbox that has a seccomp listener, the log says only that the run is
not on record.

## What the agent can do to your terminal

The agent can write to your clipboard, set the title and send notifications, if your terminal allows
that. Output that you pipe, as in *session run claude -p hi | cat*, reaches the terminal unfiltered.
The filter assumes a terminal that reads UTF-8; any other may take a part of a character for a
control. *run* resets the terminal's modes before its final question, but does not reset a colour
palette that the agent changed.

The agent reports its own activity, and can lie about it. Up to 1 MB of what it showed on a terminal
stays in the session's directory, with any secret that it printed.

## What --direct allows

Under *--direct*, mounts keep held paths read-only and hidden ones empty. From a nested mount
namespace, an agent that tries can still rename or replace such a path, even _.git/config_. *run*
names that path at the end.

## What the review can miss

In *diff*, a long line wraps. Without colour, the wrapped part can look like a line of its own.

*diff* compares the final files. If one of the agent's git commits adds content and a later one
removes it, *diff* points that out, but shows the content only if its path is held.

*session* does not know every tool. A tool's file is not held if its path has no leading dot, is on
no built-in list, and is not named by your settings. Add such a file with *hold*. A path that a
script computes as it runs is not held either.

## What an editor risks

An editor under *open* runs on the host. Packages such as _node_modules_ and _.venv_ are not held, and
neither are build scripts, so a language server that runs them runs the agent's code unconfined.

*session ssh* confines the editor's server, and not the editor. The agent controls that server, and
the editor trusts it. VS Code lets a remote machine run code on the local one, so there *session ssh*
guards against accidents and not against an agent that attacks the editor. Assume the same of other
editors. The agent can also take what the editor sends: its git credentials, the tokens of its
extensions, and ports that your own ssh settings forward with *RemoteForward*.

## What the network rules miss

Your router's external address counts as public, and so do public addresses behind the router. If
you use a proxy, a name that the host cannot resolve is left to the proxy's own rules.

Other users of this machine can reach the agent's servers, as they can reach any server on loopback.
An attacker who took over the gateway could connect wherever you can.

# SEE ALSO

*session*(1), *session.ini*(5), *session-design*(7)
