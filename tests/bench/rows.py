"""What the benchmark times. The argument is a pattern for the names of the rows to run."""
from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from harness import HOME, ROWS, Side, edit_script, print_heading, race, row, settle, sh, shell, show, tree

WORKTREE = HOME / "worktree"
ADD_WORKTREE = ["git", "worktree", "add", "-q", "--detach", str(WORKTREE)]
DROP_WORKTREE = f"rm -rf {WORKTREE}; git worktree prune"
FORGET = "rm -rf ~/.local/state/session/projects/*/bases; session gc"
RUN = "session run -d -n s --ro ~/../bin -- sleep 3000"
STOP = "session stop s; session discard --purge s"
START = ["session", "run", "--", "true"]


def inside(name: str, script: str) -> str:
    """A command that runs a script in a session, with the lists of files to edit in sight."""
    lists = " ".join(f"--ro {path}" for path in HOME.glob("chosen-*"))
    return f"session run -n {name} {lists} -- sh -ec '{script}'"


def worktree_side(root: Path) -> Side:
    return Side(ADD_WORKTREE, root, after=DROP_WORKTREE)


def bubblewrap(root: Path) -> list[str]:
    """The same namespaces, the same overlays, and each bind that a session has."""
    sh("rm -rf bwrap; mkdir -p bwrap/home bwrap/upper bwrap/work bwrap/git-upper bwrap/git-work")
    command = ("bwrap --unshare-all --die-with-parent --new-session --clearenv --proc /proc --dev /dev"
               f" --tmpfs /tmp --tmpfs /run --bind {HOME}/bwrap/home {HOME}").split()
    for line in sh("session run -- cat /proc/self/mountinfo", root).splitlines():
        target = line.split()[4]
        if os.path.exists(target) and not re.match(rf"/$|/(proc|dev|tmp|run|etc$|var/tmp$)|{HOME}($|/trees)", target):
            command += ["--ro-bind", target, target]
    for name in ("bin", "sbin", "lib", "lib64"):
        if os.path.islink(f"/{name}"):
            command += ["--symlink", os.readlink(f"/{name}"), f"/{name}"]
    for lower, prefix in ((root, ""), (root / ".git", "git-")):
        command += ["--overlay-src", str(lower), "--overlay", f"{HOME}/bwrap/{prefix}upper",
                    f"{HOME}/bwrap/{prefix}work", str(lower)]
    return command + ["/usr/bin/true"]


@row
def start() -> None:
    root = tree("100")
    ours, theirs = race(41, Side(START, root), Side(bubblewrap(root), root))
    show("start and exit, 100 files", ours, "bubblewrap", theirs, 1)
    root = tree("5000")
    ours, theirs = race(11, Side(START, root), Side(["srt", "true"], root))
    show("start and exit, 5000 files", ours, "sandbox-runtime", theirs, 10)


@row
def further() -> None:
    for name, tries, must in (("5000", 9, 15), ("100000", 3, 50), ("100000-small", 3, None),
                              ("modules", 5, None), ("linux", 3, 50)):
        root = tree(name)
        sh("session run -- true", root)
        ours, theirs = race(tries, Side(START, root), worktree_side(root))
        show(f"a further session, {name}", ours, "git worktree add", theirs, must)
        ours, edited, status = race(9, Side(START, root, "true"), Side(START, root, edit_script(root, 10)),
                                    Side(["git", "status"], root))
        show("  beside git status", ours, "git status", status, 1 if name == "linux" else None)
        show("  after 10 edits", edited, "unchanged", ours, 1 / 1.5)
        sh("git checkout -q .; sleep 1; git status -s", root)


@row
def first() -> None:
    for name, tries in (("100", 9), ("5000", 5), ("100000", 3), ("modules", 3), ("linux", 3)):
        root = tree(name)
        peer = worktree_side(root)
        if name == "modules":
            peer.command = shell(f"{' '.join(ADD_WORKTREE)}; cp -a node_modules {WORKTREE}")
        ours, theirs = race(tries, Side(START, root, FORGET), peer)
        show(f"first session, {name}", ours, "git worktree add, cp -a", theirs, 1.5)


def changed_pair(name: str, count: int) -> Path:
    """Makes the same changes in the session "s" and in the worktree."""
    root = tree(name)
    script = edit_script(root, count)
    sh(f"{inside('s', script)}; {' '.join(ADD_WORKTREE)}; cd {WORKTREE}; sleep 1; git status -s; {script}", root)
    return root


@row
def status() -> None:
    root = changed_pair("100000", 10)
    ours, theirs = race(11, Side(["session", "status"], root), Side(["git", "status"], WORKTREE))
    show("status, 10 changes in 100000", ours, "git status", theirs, 20)


@row
def diff() -> None:
    for name, count in (("5000", 10), ("5000", 1000), ("100000", 20000)):
        root = changed_pair(name, count)
        ours, theirs = race(7, Side(["session", "diff"], root), Side(["git", "diff"], WORKTREE))
        show(f"diff, {count} changes in {name}", ours, "git diff", theirs, 1.5 if count > 10 else None)
        clean()


@row
def commit() -> None:
    for name, count, tries in (("5000", 10, 7), ("5000", 1000, 7), ("100000", 20000, 3)):
        root, other = tree(name), tree(f"{name}-peer")
        script = edit_script(root, count)
        sh(" ".join(ADD_WORKTREE), other)
        merge = f"git add -A; git commit -qm work; git -C {other} merge -q $(git rev-parse HEAD)"
        rsync = ["rsync", "-a", f"--files-from={HOME}/chosen-{name}-{count}", ".", str(other)]
        ours, git, copy = race(
            tries, Side(["session", "commit"], root, inside("s", script), "git commit -qam work"),
            Side(shell(merge), WORKTREE, script),
            Side(rsync, WORKTREE, script, f"git checkout -q .; git -C {other} checkout -q ."))
        show(f"commit, {count} changes in {name}", ours, "git add, commit, merge", git, 2 if count > 10 else None)
        show("  beside rsync, which does not sync", ours, "rsync -a", copy)
        [undo] = race(3, Side(["session", "undo"], root, f"{inside('s', script)}; session commit",
                              "session discard --purge s"))
        show("  undo", undo)
        clean()
        # As git would have done by itself, so that the next run finds the same trees.
        sh(f"git gc -q --prune=now; git -C {other} gc -q --prune=now", root)


@row
def discard() -> None:
    for name, count, tries in (("5000", 10, 5), ("100000", 20000, 3)):
        root = tree(name)
        ours, theirs = race(tries, Side(["session", "discard"], root, inside("s", edit_script(root, count))),
                            Side(["git", "worktree", "remove", str(WORKTREE)], root, " ".join(ADD_WORKTREE)))
        show(f"discard, {count} changes in {name}", ours, "git worktree remove", theirs, 10)
        clean()


@row
def git_inside() -> None:
    for name in ("5000", "100000"):
        root = tree(name)
        command = ["git", "status"]
        ours, native = race(5, Side(command, root, RUN, STOP, in_session=True), Side(command, root))
        show(f"first git status inside, {name}", ours, "native", native, 1 / 3)
        sh(RUN, root)
        ours, native = race(9, Side(command, root, in_session=True), Side(command, root))
        show(f"later git status inside, {name}", ours, "native", native, 1 / 1.5)
        sh(STOP, root)


@row
def build() -> None:
    for name, command, junk in (("source", "make -j2", "build"), ("npm", "npm ci --offline --no-audit", "node_modules")):
        root = tree(name)
        ours, native = race(3, Side(["session", "run", "--rm", "--", *command.split()], root, "true"),
                            Side(command.split(), root, "true", f"rm -rf {junk}"))
        show(f"{' '.join(command.split()[:2])} inside", ours, "native", native, 1 / 1.15)


@row
def dirty_disk() -> None:
    root = tree("100")
    command = ["session", "run", "--", "touch", "new"]
    dirty = Side(command, root, "head -c 1G /dev/zero >~/unflushed", "rm ~/unflushed", quiet_disk=False)
    ours, quiet = race(7, dirty, Side(command, root, "true"))
    show("exit while 1 GB is unflushed", ours, "a quiet disk", quiet, 1 / 2)


@row
def fleet() -> None:
    root = tree("5000")
    script = edit_script(root, 10)
    sh(inside("s", script), root)
    for work, side in (
            ("checkpoint", Side(["session", "checkpoint", "s"], root, inside("s", script))),
            ("fork", Side(["session", "fork", "s", "copy"], root, after="session discard --purge copy")),
            ("sync", Side(["session", "sync", "s"], root, "date +%N >moving")),
            ("exec, stopped", Side(["session", "exec", "s", "true"], root))):
        show(f"{work}, 10 changes in 5000", race(9, side)[0])
    sh(f"rm moving; {RUN}", root)
    show("exec, running", race(21, Side(["session", "exec", "s", "true"], root))[0])
    sh(STOP, root)
    for n in range(100):
        sh(inside(f"s{n}", script), root)
    show("list, 100 sessions of 10 changes", race(9, Side(["session", "list"], root))[0])


@row
def scale() -> None:
    for count in (10_000, 100_000, 1_000_000):
        root = tree(f"{count}-tiny")
        show(f"first session, {count}", race(1, Side(START, root, FORGET))[0])
        show(f"a further session, {count}", race(3, Side(START, root))[0])
        sh(inside("s", "rm -r a*"), root)
        show(f"status, all {count} deleted", race(1, Side(["session", "status"], root))[0])
        clean()


def clean() -> None:
    settle()
    sh(f"chmod -R u+rwX .local/state 2>/dev/null || true; rm -rf .local/state {WORKTREE};"
       "for tree in trees/*; do [ ! -d $tree/.git ] || git -C $tree worktree prune; done")


def main() -> None:
    # Packing in the background would only slow git down.
    sh("git config --global user.name Bench; git config --global user.email bench@example.com;"
       "git config --global gc.auto 0")
    print(sh("uname -r; nproc; df --output=fstype . | tail -n 1; git --version").replace("\n", "  "))
    print_heading()
    for name, function in ROWS.items():
        if re.search(sys.argv[1], name):
            clean()
            function()
    clean()


main()
