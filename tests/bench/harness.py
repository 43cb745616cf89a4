"""Trees, edits and side-by-side timing for the benchmark."""
from __future__ import annotations

import glob
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

HOME = Path.home()
SOURCE = Path(__file__).parents[2]
WORDS = "if else for while return static const struct int char void size len err path name".split()
LINE_BYTES = 28
# A source file of Linux has 17 KB on average.
KILOBYTES = {"": 10, "small": 2.5, "tiny": 0.03}
# Seconds. A side that has used them up, preparation included, is not tried again.
PATIENCE = 10

WORKTREE = HOME / "worktree"
ADD_WORKTREE = ["git", "worktree", "add", "-q", "--detach", str(WORKTREE)]
DROP_WORKTREE = f"rm -rf {WORKTREE}; git worktree prune"
BIN = str(HOME.parent / "bin")
START = ["session", "run", "--", "true"]
RUN = f"session run -d -n s --ro {BIN} -- sleep 3000"
JOIN = ["session", "exec", "s"]
STOP = "session stop s; session discard --purge s"


def sh(script: str, cwd: Path = HOME) -> str:
    done = subprocess.run(["sh", "-ec", script], cwd=cwd, capture_output=True, text=True,
                          stdin=subprocess.DEVNULL)
    if done.returncode:
        raise SystemExit(f"bench: '{script}' failed in {cwd}:\n{done.stderr}")
    return done.stdout


def settle() -> None:
    """Lets background work end and the disk go quiet, so that neither side pays for the other."""
    sh("d=~/.local/state/session/projects; [ ! -d $d ] || flock $d true")
    os.sync()


def generate(root: Path, count: int, kilobytes: float) -> None:
    """Source-like files of that average size, 16 to a directory."""
    dice = random.Random(count)
    stock = ["\t" + " ".join(dice.choices(WORDS, k=dice.randint(2, 8))) + ";\n" for _ in range(5000)]
    for n in range(count):
        directory = root / f"a{n // 4096}" / f"b{n // 256 % 16}" / f"c{n // 16 % 16}"
        if n % 16 == 0:
            directory.mkdir(parents=True)
        text = "".join(dice.choices(stock, k=int(dice.expovariate(LINE_BYTES / 1000 / kilobytes))))
        (directory / f"f{n}.c").write_text(f"/* {n} */\n{text}")


def tree(name: str) -> Path:
    """A git repository: COUNT or COUNT-KIND files, "flat", "modules", "linux", "npm" or "source". Made once."""
    root = HOME / "trees" / name
    if (root / ".git/bench-ready").exists():
        return root
    sh(f"rm -rf {root}; mkdir -p {root}")
    if name.endswith("-peer"):
        sh(f"cp -a {tree(name.removesuffix('-peer'))}/. .; rm .git/bench-ready; sleep 1; git status -s;"
           "touch .git/bench-ready", root)
        return root
    if name == "linux":
        sh(f"tar xf {glob.glob('/usr/src/linux-source-*.tar.xz')[0]} --strip-components=1", root)
        # Debian ends it with rules that ignore everything.
        sh("sed -i '/^# Debian packaging/,$d' .gitignore", root)
    elif name == "modules":
        generate(root, 5000, KILOBYTES[""])
        generate(root / "node_modules", 100_000, KILOBYTES["small"])
        (root / ".gitignore").write_text("node_modules/\n")
    elif name == "flat":
        sh("for n in $(seq 0 2999); do echo $n >f$n.c; done", root)
    elif name == "npm":
        sh("cp ~/../npm/package*.json .; echo node_modules/ >.gitignore", root)
    elif name == "source":
        sh(f"cp -r {SOURCE}/* .; echo build/ >.gitignore", root)
    else:
        count, _, kind = name.partition("-")
        generate(root, int(count), KILOBYTES[kind])
    sh("git init -q -b main; git add -A; git commit -qm start; git gc -q; sleep 1; git status -s;"
       "touch .git/bench-ready", root)
    return root


def edit_script(root: Path, count: int) -> str:
    """A command that adds a new line to `count` files, spread over the tree."""
    files = [path for path in sh("git ls-files '*.c'", root).split("\n") if path]
    chosen = HOME / f"chosen-{root.name}-{count}"
    chosen.write_text("\n".join(random.Random(count).sample(files, count)) + "\n")
    return f"stamp=$(date +%N); while read -r f; do echo \"/* $stamp */\" >>\"$f\"; done <{chosen}"


def inside(name: str, script: str) -> str:
    """A command that runs a script in a session, with the lists of files to edit in sight."""
    lists = " ".join(f"--ro {path}" for path in HOME.glob("chosen-*"))
    return f"session run -n {name} {lists} -- sh -ec '{script}'"


def clean() -> None:
    settle()
    sh(f"chmod -R u+rwX .local/state 2>/dev/null || true; rm -rf .local/state {WORKTREE};"
       "for tree in trees/*; do [ ! -d $tree/.git ] || git -C $tree worktree prune; done")


@dataclass
class Side:
    """A command to time. `before` and `after` are shell scripts around each try. `entry` leads to
    where the command runs, and is not timed."""
    command: list[str]
    cwd: Path
    before: str = ""
    after: str = ""
    quiet_disk: bool = True
    entry: Sequence[str] = ()


@dataclass
class Figures:
    milliseconds: float
    background: float = 0
    megabytes: float = 0


def shell(script: str) -> list[str]:
    return ["sh", "-ec", script]


def worktree_side(root: Path) -> Side:
    return Side(ADD_WORKTREE, root, after=DROP_WORKTREE)


def try_once(side: Side) -> list[int]:
    if side.before:
        sh(side.before, side.cwd)
        if side.quiet_disk:
            settle()
    done = subprocess.run([*side.entry, "measure", *side.command], cwd=side.cwd, capture_output=True, text=True,
                          stdin=subprocess.DEVNULL)
    if done.returncode:
        raise SystemExit(f"bench: {side.command} failed in {side.cwd}:\n{done.stderr}")
    if side.after:
        sh(side.after, side.cwd)
        settle()
    return [int(word) for word in done.stdout.split()]


def race(tries: int, *sides: Side) -> list[Figures]:
    """Medians of interleaved tries. Many tries are preceded by one that is not counted."""
    settle()
    results: list[list[list[int]]] = [[] for _ in sides]
    spent = [0.0 for _ in sides]
    for _ in range(tries + (tries > 3)):
        for i, side in enumerate(sides):
            if spent[i] < PATIENCE:
                began = time.monotonic()
                results[i].append(try_once(side))
                spent[i] += time.monotonic() - began
    return [summarize(result[len(result) > 3:]) for result in results]


def summarize(tries: list[list[int]]) -> Figures:
    elapsed, background, memory = zip(*tries)
    return Figures(statistics.median(elapsed) / 1000, statistics.median(background) / 1000, max(memory) / 1024)


def print_heading() -> None:
    print(f"{'work':44}{'ms':>9}{'bg ms':>8}{'MB':>6}  {'peer':24}{'ms':>9}{'MB':>6}{'ratio':>8}{'must':>7}")


def show(work: str, ours: Figures, peer: str = "", theirs: Figures | None = None,
         must: float | None = None) -> None:
    """The ratio is the peer's time over ours, and `must` the least that it may be."""
    line = f"{work:44}{ours.milliseconds:9.2f}{ours.background:8.1f}{ours.megabytes:6.0f}"
    if theirs:
        ratio = theirs.milliseconds / ours.milliseconds
        line += f"  {peer:24}{theirs.milliseconds:9.2f}{theirs.megabytes:6.0f}{ratio:8.2f}"
        if must:
            line += f"{must:7.2f}{'' if ratio >= must else '  MISSED'}"
    print(line, flush=True)


ROWS: dict[str, Callable[[], None]] = {}


def row(function: Callable[[], None]) -> Callable[[], None]:
    ROWS[function.__name__] = function
    return function
