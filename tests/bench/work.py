"""Rows for an agent's work inside a session, beside the same work outside."""
from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import BIN, HOME, JOIN, RUN, SOURCE, START, STOP, Side, race, row, sh, show, tree
from peers import bubblewrap_script

RENAMES = """
import os, tempfile
with tempfile.TemporaryDirectory(dir=".") as name:
    os.chdir(name)
    for n in range(100):
        open(f"{n}.0", "w").close()
    for step in range(200):
        for n in range(100):
            os.rename(f"{n}.{step}", f"{n}.{step + 1}")
    os.chdir("..")
"""


def with_setting(line: str) -> list[str]:
    """Words that run a command with that line as the user's settings."""
    directory = HOME / "settings" / line.split()[0]
    (directory / "session").mkdir(parents=True, exist_ok=True)
    (directory / "session/config.ini").write_text(f"{line}\n")
    return ["env", f"XDG_CONFIG_HOME={directory}"]


@row
def git_inside() -> None:
    for name, first_must, later_must in (("5000", 1 / 3, 1 / 1.5), ("100000", 1, 2), ("linux", 1, 2)):
        root = tree(name)
        command = ["git", "status"]
        sh("session run -- true", root)
        ours, native = race(5, Side(command, root, RUN, STOP, entry=JOIN), Side(command, root))
        show(f"first git status inside, {name}", ours, "native", native, first_must)
        sh(RUN, root)
        ours, native = race(9, Side(command, root, entry=JOIN), Side(command, root))
        show(f"later git status inside, {name}", ours, "native", native, later_must)
        sh(STOP, root)


def beside_overlay(work: str, command: list[str], root: Path) -> None:
    """A bare overlay is the floor. It is new at each try, so the command runs twice there."""
    warm_up = ["sh", "-ec", 'shift; "$@" >/dev/null; exec measure "$@"', "sh"]
    bare = [*bubblewrap_script(root), "--ro-bind", BIN, BIN, *warm_up]
    sh(RUN, root)
    ours, native, floor = race(5, Side(command, root, entry=JOIN), Side(command, root), Side(command, root, entry=bare))
    sh(STOP, root)
    show(work, ours, "native", native)
    show("  beside the floor", ours, "a bare overlay", floor)


@row
def search() -> None:
    for command in ("rg", "git grep"):
        beside_overlay(f"{command} inside, linux", [*command.split(), "-l", "copy_file_range", "."], tree("linux"))


@row
def rename() -> None:
    beside_overlay("20000 renames inside", ["/usr/bin/python3", "-c", RENAMES], tree("100"))


@row
def build() -> None:
    for name, command, junk in (("source", "make -j2", "build"), ("npm", "npm ci --offline --no-audit", "node_modules")):
        root = tree(name)
        ours, native = race(3, Side(["session", "run", "--rm", "--", *command.split()], root, "true"),
                            Side(command.split(), root, "true", f"rm -rf {junk}"))
        show(f"{' '.join(command.split()[:2])} inside", ours, "native", native, 1 / 1.15)


@row
def command_log() -> None:
    root = tree("source")
    objects = [f"build/{path.relative_to(root).with_suffix('.o')}" for path in root.glob("src/util/*.c")]
    command = ["session", "run", "--rm", "--", "make", "-j2", *objects]
    on, off = race(5, Side(command, root), Side(command, root, entry=with_setting("command-log = no")))
    show("make -j2 with the command log", on, "without", off)


@contextmanager
def world(server: str) -> Iterator[list[str]]:
    """Words that run a command where that server plays the provider, and nothing else is in reach."""
    with subprocess.Popen([SOURCE / "tests/bench/world", server], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        words = process.stdout.readline().split()
        if not words:
            raise SystemExit("bench: cannot make a private network")
        yield [*words, f"PATH={os.environ['AGENTS']}/node_modules/.bin:{os.environ['PATH']}"]


@row
def claude() -> None:
    root = tree("5000")
    agents, ca = os.environ["AGENTS"], str(HOME / "company.pem")
    turn = ["claude", "--dangerously-skip-permissions", "-p", "run <<echo agent >new>>"]
    with world("provider") as there:
        script = [*bubblewrap_script(root), "--share-net", "--ro-bind", agents, agents, "--ro-bind", ca, ca]
        ours, native, floor = race(
            11, Side(["session", "run", "-n", "s", "--", *turn], root,
                     after="session cp s:new ~/new; rm ~/new; session discard --purge s", entry=there),
            Side(turn, root, after="rm new", entry=there),
            Side([*script, *turn], root, after="rm ~/bwrap/script/upper/new", entry=there))
        show("a turn of Claude Code, its key outside", ours, "native", native, 1 / 1.07)
        show("  beside the floor", ours, "a bubblewrap script", floor)
        subprocess.run([*there, "session", "run", "-n", "s", "--", *turn], cwd=root, check=True, capture_output=True,
                       stdin=subprocess.DEVNULL)
        prompt = "run <<true>>"
        ours, native = race(3, Side(["session", "resume", "s", "--", prompt], root, entry=there),
                            Side([*turn[:-1], "--continue", prompt], root, entry=there))
        show("resume, and one more turn", ours, "claude --continue", native)
    sh("rm -rf .claude .claude.json")


@row
def key() -> None:
    root = tree("100")
    with world("key-server") as there:
        def run(keys: str) -> list[str]:
            return [*there, "session", "run", "--rm", "--profile", "claude", "--keys", keys, "--ro", BIN, "--"]

        for work, count in (("a first request", 1), ("500 requests", 500)):
            command = ["sh", "-c", f'curl -sSf -H "x-api-key: $ANTHROPIC_API_KEY" "https://api.anthropic.com/[1-{count}]"']
            outside, inside = race(5, Side(command, root, entry=run("outside")), Side(command, root, entry=run("inside")))
            show(f"{work} with the key outside", outside, "the key inside", inside)
        # An agent does not wait for the CA, so true(1) plays one too.
        sh("mkdir -p agent; cp /bin/true agent/claude")
        for who, program in (("an agent", HOME / "agent/claude"), ("another command", "true")):
            outside, inside = race(41, *(Side([*run(keys)[len(there):-1], "--ro", f"{HOME}/agent", "--", str(program)],
                                              root, entry=there) for keys in ("outside", "inside")))
            show(f"start of {who}, the key outside", outside, "the key inside", inside)
