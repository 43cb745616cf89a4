"""Trees, edits and side-by-side timing for the benchmark."""
from __future__ import annotations

import glob
import os
import random
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HOME = Path.home()
SOURCE = Path(__file__).parents[2]
WORDS = "if else for while return static const struct int char void size len err path name".split()
LINE_BYTES = 28
# A source file of Linux has 17 KB on average.
KILOBYTES = {"": 10, "peer": 10, "small": 2.5, "tiny": 0.03}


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
    """A git repository: COUNT or COUNT-KIND files, "modules", "linux", "npm" or "source". Made once."""
    root = HOME / "trees" / name
    if (root / ".git/bench-ready").exists():
        return root
    sh(f"rm -rf {root}; mkdir -p {root}")
    if name == "linux":
        sh(f"tar xf {glob.glob('/usr/src/linux-source-*.tar.xz')[0]} --strip-components=1", root)
        # Debian ends it with rules that ignore everything.
        sh("sed -i '/^# Debian packaging/,$d' .gitignore", root)
    elif name == "modules":
        generate(root, 5000, KILOBYTES[""])
        generate(root / "node_modules", 100_000, KILOBYTES["small"])
        (root / ".gitignore").write_text("node_modules/\n")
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


@dataclass
class Side:
    """A command to time. `before` and `after` are shell scripts around each try."""
    command: list[str]
    cwd: Path
    before: str = ""
    after: str = ""
    quiet_disk: bool = True
    in_session: bool = False


@dataclass
class Figures:
    milliseconds: float
    background: float
    megabytes: float


def shell(script: str) -> list[str]:
    return ["sh", "-ec", script]


def try_once(side: Side) -> list[int]:
    if side.before:
        sh(side.before, side.cwd)
        if side.quiet_disk:
            settle()
    entry = ["session", "exec", "s"] if side.in_session else []
    done = subprocess.run([*entry, "measure", *side.command], cwd=side.cwd, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"bench: {side.command} failed in {side.cwd}:\n{done.stderr}")
    if side.after:
        sh(side.after, side.cwd)
        settle()
    return [int(word) for word in done.stdout.split()]


def race(tries: int, *sides: Side) -> list[Figures]:
    """Medians of interleaved tries. Many tries are preceded by one that is not counted."""
    settle()
    rounds = [[try_once(side) for side in sides] for _ in range(tries + (tries > 3))][-tries:]
    return [Figures(statistics.median(r[i][0] for r in rounds) / 1000,
                    statistics.median(r[i][1] for r in rounds) / 1000,
                    max(r[i][2] for r in rounds) / 1024) for i in range(len(sides))]


def print_heading() -> None:
    print(f"{'work':44}{'ms':>9}{'bg ms':>8}{'MB':>6}  {'peer':24}{'ms':>9}{'MB':>6}{'ratio':>8}{'must':>7}")


def show(work: str, ours: Figures, peer: str = "", theirs: Figures | None = None,
         must: float | None = None) -> None:
    """The ratio is the peer's time over ours, and `must` the least that it may be."""
    line = f"{work:44}{ours.milliseconds:9.1f}{ours.background:8.1f}{ours.megabytes:6.0f}"
    if theirs:
        ratio = theirs.milliseconds / ours.milliseconds
        line += f"  {peer:24}{theirs.milliseconds:9.1f}{theirs.megabytes:6.0f}{ratio:8.2f}"
        if must:
            line += f"{must:7.2f}{'' if ratio >= must else '  MISSED'}"
    print(line, flush=True)


ROWS: dict[str, Callable[[], None]] = {}


def row(function: Callable[[], None]) -> Callable[[], None]:
    ROWS[function.__name__] = function
    return function
