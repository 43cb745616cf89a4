session-security(7)

# NAME

session-security - what session(1) protects, and what it does not

# THREAT MODEL

The agent may run any code, and may be hostile. So may all that it writes, until you have
reviewed it, and so may a project's _.session.ini_ until you trust it. You, your settings,
the kernel and the system's programs are trusted.

*session* needs no root, no setuid program and no daemon. Every stage of a start fails
closed, and the sandbox checks itself before the command runs.

These are your own exceptions: *--direct*, *--rw*, *--publish*, *--host-port*, *--net host*,
*ssh-agent* and *gpu*. *--commit* applies ordinary changes that nobody has reviewed.

# CLAIMS

Each has a test with a control, in the file of _tests/_ that is named.

## The sandbox

Your files are out of sight (sandbox/confinement.bats)
	It has the project, the agents' state, read-only system directories and toolchains, and
	a list of files in _/etc_. The home, _/tmp_, _/run_, _/dev_ and _/proc_ are its own. The
	store stays hidden even inside a path that you show.

No socket or FIFO leads to the host (sandbox/confinement.bats, run/toolchains.bats)
	Not in a read-only directory such as _/opt_, whenever it is made. To pass one, name the
	socket itself. Under *--rw* and *--direct*, only the sockets that exist at the start are hidden.

No write reaches the host (sandbox/confinement.bats, run/run.bats)
	Not through a nested namespace, nor through a symlink left where a resumed session mounts.

It has no privileges (sandbox/confinement.bats)
	No capabilities, and no way to gain them. A seccomp filter refuses the keyring, *bpf*,
	*perf_event_open*, *userfaultfd*, io_uring, vsock, and typing into a terminal. Nested user
	namespaces stay allowed, as agents and browsers sandbox themselves.

It inherits nothing (sandbox/confinement.bats, sandbox/terminal.bats)
	No descriptor, no terminal, and only listed variables. It cannot see or signal your
	processes. The helper that renames directories can do no more than the agent
	(sandbox/directory-renames.bats).

Root is confined too (root/confinement.bats)
	Files that only root may read, and _/proc/sys_, are out of reach. A nested sandbox then
	cannot mount its own _/proc_.

## Secrets

Keys and logins go only to their agent (config/settings.bats, run/state.bats, run/secrets.bats)
	That includes keys that you wrote into its settings.
	The host's own login is never visible, copied or spent (agents/login.bats). A project's
	key is never stored.

Other projects' conversations are hidden (run/state.bats)
	So are the secrets in _~/.claude.json_.

Tokens beside tools are hidden (run/toolchains.bats, git/inside.bats)
	So are the credentials in the repository's config. Being on *PATH* never shows the home
	or another checkout.

Copies of your settings have only harmless values (run/secrets.bats)
	*DB=hunter2* stays outside, though nothing marks it as a password. A git filter that may
	need a value that was withheld fails before it runs.

A project cannot loosen its own sandbox (config/settings.bats, run/toolchains.bats)
	Not by its settings, until that exact file is trusted, and not by a symlink.

## The review and the commit

Nothing of the agent's runs on the host unasked (merge/held.bats, merge/named.bats, run/state.bats, history/guards.bats)
	A dot-path is held unless it is known to be inert, and so is whatever the host's settings
	name. That goes for git commits too. The agent's git config and hooks never leave the
	sandbox. Its objects are checked before they enter.

*session* runs nothing from the project (util/host-programs.bats)
	Not git, the pager, the editor or a hook's interpreter, whatever *PATH* says, and not a
	filter or signing program that git would run. Only a hook that you set, and an install
	command that you say yes to, can run the project's files.

A yes is for what you saw (cli/questions.bats)
	If the agent changes a held file after it was shown, it stays held.

Confinement never loosens by itself (ops/checkpoint.bats, merge/held.bats)
	Not by *rollback*, by *fork*, or by an abbreviated option.

The review cannot mislead (diff/diff.bats, cli/review.bats, sandbox/terminal.bats, history/guards.bats)
	On a terminal, no name, content or commit message can hide or forge a line. No summary
	hides a deletion. *review* applies the bytes that it showed, whatever the agent writes next.

A commit stays in the project (merge/merge.bats, journal/apply.bats)
	Nothing is written through a symlink. Setuid bits, FIFOs and sockets do not arrive.

An editor cannot reach the real project (run/open.bats)
	Under *open*, no path leads there, and the agent's symlinks are not followed. Neither
	*PATH* nor a dotfile's symlink leads the editor to the agent's files.

## The network

This machine and private networks are out of reach (net/network.bats)
	The address that is dialled is checked, after resolution and in every IPv6 form. That
	covers cloud metadata (net/policy.c) and other sessions (net/servers.bats).

*allow* lets nothing else out (net/network.bats)
	Not by DNS, by UDP, through the host's proxy, or by naming another host on an allowed address.

The gateway is confined and bounded (net/gateway.bats, net/confine.c)
	It runs under seccomp, and Landlock where the kernel has it. If it dies, the network is closed.

# LIMITS

Out of scope are kernel bugs, side channels, and code that you reviewed and committed. That
includes code that runs when you ask, such as a Makefile, and whatever a language server runs.

*The agent can send what it sees to any host that it may reach.* By default that is the
internet, and it sees the project and its own key. Use *--net allow* and *hide* for less. The
check of names on an allowed address reads only a connection's first message, so a determined
agent can reach other sites on the same server.

There are no limits on processor time, memory or disk. _/tmp_ is in memory. On cgroup v2 without
*nsdelegate*, a nested namespace can reach the control group that you own.

The agent's terminal output is passed on unfiltered, as *ssh*(1) does, clipboard sequences included.
*run* resets the terminal's modes before its question, but not a palette that the agent changed.

What it can read:

- Everything in _/usr_, _/opt_ and the like that you can, and the package caches.
- A hidden file's content, if git has committed it.
- A password that a start-up file passes to a program as a plain argument, as in
  *echo hunter2 | sudo -S*, and one inside a script, a skill or a plugin.
- The store, if you show a second mount of its filesystem.

*session* reads a git filter's command, and not the script that it names. If that script takes its
key from a variable or a file in your home, it must itself fail when the key is missing.

Sessions with one profile share its login, in all projects. An agent can use it, and can replace
it; a change of account is reported when an agent next names the account.

*diff* shows files. A long line wraps, and without colour its rest can look like a line of its own.
Content that only an earlier one of the agent's commits has is pointed out, and shown only if its path
is held. While an agent runs, *open* shows a new held path for a moment.

A tool whose file has no dot, and that neither a list nor your settings name, is not known; *hold*
adds it. Nor is a path that a script only works out as it runs.

A router's outside address, and public addresses behind it, count as public. Behind a proxy, a name
that the host cannot resolve is left to the proxy's rules. Other users of this machine can reach the
agent's servers, as they can any on loopback. A gateway that was taken over could connect wherever
you can.

# SEE ALSO

*session*(1), *session.ini*(5), *session-design*(7)
