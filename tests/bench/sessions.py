"""Rows for the life of a session: its start, the review of its work, and its end."""
from __future__ import annotations

import os
from pathlib import Path

from harness import (ADD_WORKTREE, DROP_WORKTREE, HOME, JOIN, RUN, START, STOP, WORKTREE, Figures, Side, clean,
                     edit_script, inside, race, row, sh, shell, show, tree, worktree_side)
from peers import bubblewrap_script, bubblewrap_twin

FORGET = "rm -rf ~/.local/state/session/projects/*/bases; session gc"


@row
def start() -> None:
    root = tree("100")
    ours, script, twin = race(41, Side(START, root), Side([*bubblewrap_script(root), "true"], root),
                              Side([*bubblewrap_twin(root), "true"], root))
    show("start and exit, 100 files", ours, "a bubblewrap script", script, 0.9)
    show("  beside the same mounts", ours, "bubblewrap", twin, 1)
    root = tree("5000")
    ours, theirs = race(11, Side(START, root), Side(["srt", "true"], root))
    show("start and exit, 5000 files", ours, "sandbox-runtime", theirs, 10)


def further_session(name: str, must: float | None) -> None:
    root = tree(name)
    sh("session run -- true", root)
    ours, theirs = race(9, Side(START, root), worktree_side(root))
    show(f"a further session, {name}", ours, "git worktree add", theirs, must)
    ours, edited, status = race(9, Side(START, root, "true"), Side(START, root, edit_script(root, 10)),
                                Side(["git", "status"], root))
    show("  beside git status", ours, "git status", status, 1 if name == "linux" else None)
    show("  after 10 edits", edited, "unchanged", ours, 1 / 1.5)
    sh("git checkout -q .; sleep 1; git status -s", root)


@row
def further() -> None:
    further_session("5000", 15)
    further_session("100000", 50)


@row
def other_trees() -> None:
    further_session("100000-small", None)
    further_session("modules", None)
    further_session("linux", 50)


@row
def from_and_count() -> None:
    count = ["session", "run", "--count", "10", "-n", "try", "--", "true"]
    end = "for n in $(seq 10); do session discard --purge try-$n; done"
    for name, from_must, count_must in (("5000", None, None), ("100000", 15, 50)):
        root = tree(name)
        sh(f"git checkout -qB other; {edit_script(root, 100)}; git commit -qam other; git checkout -q main;"
           "sleep 1; git status -s; session run -- true", root)
        other, ten, theirs = race(5, Side(["session", "run", "--from", "other", "--", "true"], root),
                                  Side(count, root, after=end), worktree_side(root))
        show(f"--from, 100 files away in {name}", other, "git worktree add", theirs, from_must)
        show(f"--count 10, {name}", ten, "10 times that", Figures(10 * theirs.milliseconds), count_must)


@row
def first() -> None:
    for name, tries in (("100", 9), ("5000", 5), ("100000", 3), ("modules", 3), ("linux", 3)):
        root = tree(name)
        peer = worktree_side(root)
        if name == "modules":
            peer.command = shell(f"{' '.join(ADD_WORKTREE)}; cp -a node_modules {WORKTREE}")
        ours, theirs = race(tries, Side(START, root, FORGET), peer)
        show(f"first session, {name}", ours, "git worktree add, cp -a", theirs,
             None if name == "100" else 1.5)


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


def time_diff(name: str, count: int) -> None:
    root = changed_pair(name, count)
    ours, theirs = race(7, Side(["session", "diff"], root), Side(["git", "diff"], WORKTREE))
    show(f"diff, {count} changes in {name}", ours, "git diff", theirs, 1.5 if count > 10 else None)
    clean()


@row
def diff() -> None:
    time_diff("5000", 10)
    time_diff("5000", 1000)


def time_commit(name: str, count: int, tries: int) -> None:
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
def commit() -> None:
    time_commit("5000", 10, 7)
    time_commit("5000", 1000, 7)


@row
def land() -> None:
    root = tree("5000")
    script = edit_script(root, 10)
    start = sh("git rev-parse HEAD", root).strip()
    sh("rm -rf ~/remote.git; git clone -q --bare . ~/remote.git; git remote remove origin || true;"
       "git remote add origin ~/remote.git; git fetch -q", root)
    back = (f"git -C {root} reset -q --hard {start}; git update-ref -d refs/heads/s;"
            "git -C ~/remote.git update-ref -d refs/heads/s; git update-ref -d refs/remotes/origin/s")
    save = "git add -A; git commit -qm work"
    merge = f"git -C {root} merge -q $(git rev-parse HEAD)"
    sh(" ".join(ADD_WORKTREE), root)
    # The forge's own time is not ours, so a script plays it.
    sh("mkdir -p forge; printf '#!/bin/sh\\necho https://forge.example/pull/1\\n' >forge/gh; chmod +x forge/gh")
    with_forge = ["env", f"PATH={HOME}/forge:{os.environ['PATH']}"]
    for command, peer, steps in (
            ("commit -m work", "git add, commit, merge", f"{save}; {merge}"),
            ("commit -m work --branch s", "git add, commit, branch", f"{save}; git branch s"),
            ("commit -m work --test true", "git add, commit, merge", f"{save}; sh -c true; {merge}"),
            ("pr -m work", "git add, commit, push", f"{save}; git push -q origin HEAD:refs/heads/s")):
        ours, theirs = race(
            5, Side(["session", *command.split()], root, inside("s", script),
                    f"session discard --purge s || true; {back}", entry=with_forge),
            Side(shell(steps), WORKTREE, script, f"git reset -q --hard {start}; {back}"))
        show(f"{command}, 10 in 5000", ours, peer, theirs)
    sh(f"git remote remove origin; {DROP_WORKTREE}", root)


@row
def compare() -> None:
    root = tree("5000")
    sh(f"{inside('a', edit_script(root, 100))}; {inside('b', edit_script(root, 200))};"
       f"{' '.join(ADD_WORKTREE)}; cd {WORKTREE}; {edit_script(root, 100)}", root)
    ours, theirs = race(7, Side(["session", "diff", "a", "b"], root),
                        Side(shell(f"diff -ru -x .git . {WORKTREE} || [ $? = 1 ]"), root))
    show("diff A B, 300 changes in 5000", ours, "diff -ru", theirs)


@row
def cp() -> None:
    root = tree("5000")
    sh(inside("s", "cp -r a0/b0 made"), root)
    for work, source, twin in (("a file", "made/c0/f0.c", "a0/b0/c0/f0.c"), ("256 files", "made", "a0/b0")):
        ours, theirs = race(7, Side(["session", "cp", f"s:{source}", f"{HOME}/copy"], root, after="rm -r ~/copy"),
                            Side(["cp", "-a", twin, f"{HOME}/copy"], root, after="rm -r ~/copy"))
        show(f"cp, {work} out", ours, "cp -a", theirs)
    [ours] = race(7, Side(["session", "cp", "a0/b0", "s:copy"], root, after="session exec s -- rm -r copy"))
    show("cp, 256 files in", ours, "cp -a", theirs)


@row
def editor() -> None:
    root = tree("5000")
    sh(inside("s", edit_script(root, 10)), root)
    show("open and close, 10 changes in 5000", race(5, Side(["session", "open", "s", "--", "true"], root))[0])


@row
def sudo() -> None:
    root = tree("100")
    command = ["session", "run", "--rm", "--", "sudo", "true"]
    forget = "d=~/.local/state/session/systems; [ ! -d $d ] || { chmod -R u+rwX $d; rm -r $d; }"
    show("the first sudo of all", race(3, Side(command, root, forget))[0])
    ours, plain = race(7, Side(command, root), Side(START, root))
    show("a session's first sudo", ours, "a start without", plain)
    sh(RUN, root)
    show("a later sudo", race(9, Side(["sudo", "true"], root, entry=JOIN))[0])
    sh(STOP, root)


def time_discard(name: str, count: int, tries: int) -> None:
    root = tree(name)
    ours, theirs = race(tries, Side(["session", "discard"], root, inside("s", edit_script(root, count))),
                        Side(["git", "worktree", "remove", str(WORKTREE)], root, " ".join(ADD_WORKTREE)))
    show(f"discard, {count} changes in {name}", ours, "git worktree remove", theirs, 10)
    clean()


@row
def discard() -> None:
    time_discard("5000", 10, 5)


@row
def many_changes() -> None:
    time_diff("100000", 20000)
    time_commit("100000", 20000, 3)
    time_discard("100000", 20000, 3)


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


@row
def scale() -> None:
    for count in (10_000, 100_000, 1_000_000):
        root = tree(f"{count}-tiny")
        show(f"first session, {count}", race(1, Side(START, root, FORGET))[0])
        show(f"a further session, {count}", race(3, Side(START, root))[0])
        sh(inside("s", "rm -r a*"), root)
        show(f"status, all {count} deleted", race(1, Side(["session", "status"], root))[0])
        clean()
