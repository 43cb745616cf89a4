"""usage: accounted.py SEED

An agent writes files wherever it can: it finds the places itself, from its table of mounts. Each
file must then land at a commit, or be named by "status" and come out whole by "cp", or lie where
this test's own short list says that nothing is lost. While a named file is outside the project,
the session must stay, and once all are fetched or discarded, it must go.
"""
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HOME, PROJECT = Path.home(), Path.cwd()
DIRECTORIES = ["out", "a b", "build", "data", "notes", "src", ".hidden", ".config", ".cache", "__pycache__"]
NAMES = ["report.md", "x", ".rc", "it's", "new\nline", "-f", "é.txt", "out.log", "a:b"]


def write_everywhere(seed):
    """The agent's side. Prints what it wrote."""
    dice = random.Random(seed)
    mounts = [line.split() for line in Path("/proc/self/mountinfo").read_text().splitlines()]
    tops = {Path(re.sub(r"\\(\d{3})", lambda m: chr(int(m[1], 8)), fields[4])) for fields in mounts}
    places = sorted(p for p in tops | set(PROJECT.parents) if p.parts[1:2] not in [("proc",), ("sys",)])
    written = {}
    for place in places * 4:
        path = place.joinpath(*dice.choices(DIRECTORIES, k=dice.choice([0, 0, 1, 2])), dice.choice(NAMES))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            for sibling in range(dice.choice([1, 1, 1, 8])):
                file, text = Path(f"{path}{sibling or ''}"), f"{seed} {dice.random()}"
                file.write_text(text)
                written[str(file)] = text
        except OSError:
            continue
    json.dump(written, sys.stdout)


def session(*args):
    done = subprocess.run(["session", *args], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, (args, done.returncode, done.stderr)
    return done.stdout


def is_expendable(path):
    """Caches, package stores, and scratch space that is not around the home or the project."""
    if {".cache", "__pycache__"} & set(path.parts):
        return True
    store = HOME / ".m2/repository"
    if store in path.parents:
        return path.parent != store or path.name.startswith(".")
    for scratch in map(Path, ["/tmp", "/var/tmp", "/run", "/dev/shm"]):
        if scratch in path.parents:
            job = scratch / path.relative_to(scratch).parts[0]
            return HOME not in path.parents and (job not in PROJECT.parents or HOME in PROJECT.parents)
    return False


def listed(name):
    changes = json.loads(session("status", "--json", name))["changes"]
    return {PROJECT / os.path.expanduser(change["path"]): change["class"] for change in changes}


def class_of(path, rows):
    """The row for an agent's records is its whole directory, and names nothing else in it."""
    return next((rows[p] for p in [path, *path.parents] if rows.get(p, "state") != "state"), None)


def fetch(name, path):
    with tempfile.TemporaryDirectory() as place:
        session("cp", f"{name}:{path}", f"{place}/fetched")
        return Path(place, "fetched").read_text()


def names():
    return [found["name"] for found in json.loads(session("list", "--json"))["sessions"]]


def check(seed):
    dice, written, name = random.Random(seed), {}, "s"
    for turn in range(2):
        agent = ["--", "python3", "-c", Path(__file__).read_text(), "--agent", f"{seed}.{turn}"]
        written.update(json.loads(session("run", "--net", "none", "-n", name, *agent)))
        if dice.random() < 0.5:
            session("sync", name)
    written = {Path(path): text for path, text in written.items() if not is_expendable(Path(path))}
    rows = listed(name)
    classes = {path: class_of(path, rows) for path in written}
    assert all(classes.values()), ("not named", [path for path in written if not classes[path]])
    assert {"ordinary", "outside"} <= set(classes.values()), "the agent reached too little"

    outside = [path for path in written if classes[path] == "outside"]
    for path in dice.sample([path for path in written if PROJECT in path.parents and path not in outside], 2):
        assert fetch(name, path) == written[path], path
    session("commit", name)
    for path in written:
        assert path.exists() == (classes[path] == "ordinary"), path
        assert not path.exists() or path.read_text() == written[path], path

    dice.shuffle(outside)
    for path in outside[3:]:
        assert fetch(name, path) == written[path], path
    session("discard", name, "--", *map(str, outside[:3]))
    rows = listed(name)
    assert not [path for path in outside if rows.get(path)], ("still named", rows)
    if rows:
        session("discard", name, "--", "/")
    session("commit", name)
    assert name not in names()


if sys.argv[1] == "--agent":
    write_everywhere(sys.argv[2])
else:
    check(sys.argv[1])
