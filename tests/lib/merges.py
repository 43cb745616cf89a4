"""usage: merges.py FIRST_SEED COUNT

Makes random changes in a session and in its project, and holds the commit to what `git merge` makes
of the same two sides. Directories are renamed, and the files have attributes.
"""
import collections
import random
import shutil
import subprocess
import sys
from pathlib import Path

ATTRIBUTES = "*.union merge=union\n*.lock -merge\n*.ours merge=ours\n*.sorted merge=sort\n"
DRIVERS = {"ours": "true", "sort": "sort -u -o %A %A %B"}
SUFFIXES = ["txt", "txt", "union", "lock", "ours", "sorted"]


def run(*args, cwd, status=(0,)):
    done = subprocess.run(args, cwd=cwd, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode in status, (args, done.returncode, done.stdout, done.stderr)
    return done


class Side:
    """A tree as a dictionary from paths to lines. No two lines are alike, so renames are plain."""

    def __init__(self, name, dice, files):
        self.name, self.dice, self.files, self.serial = name, dice, dict(files), 0

    def fresh(self):
        self.serial += 1
        return f"{self.name}{self.serial}"

    def directories(self):
        return sorted({str(parent) for path in self.files for parent in Path(path).parents} - {"."})

    def place(self):
        directory = self.dice.choice(["", *(f"{d}/" for d in self.directories() * 2)])
        return directory + (f"{self.fresh()}/" if self.dice.random() < 0.25 else "")

    def pick(self):
        """Favours the same few files on both sides."""
        paths = sorted(self.files, key=lambda path: self.files[path][-1])
        return self.dice.choice(paths[: self.dice.choice([2, len(paths)])])

    def add(self):
        path = f"{self.place()}{self.fresh()}.{self.dice.choice(SUFFIXES)}"
        self.files[path] = [f"line {self.fresh()}" for _ in range(20)]

    def edit(self):
        path = self.pick()
        lines = self.files[path] = list(self.files[path])
        lines[self.dice.choice([0, 10])] = f"line {self.fresh()}"

    def delete(self):
        del self.files[self.pick()]

    def rename(self):
        path = self.pick()
        self.files[f"{self.place()}{self.fresh()}{Path(path).suffix}"] = self.files.pop(path)

    def rename_directory(self):
        if self.directories():
            old, new = self.dice.choice(self.directories()) + "/", f"{self.place()}{self.fresh()}/"
            self.files = {new + p[len(old):] if p.startswith(old) else p: t for p, t in self.files.items()}

    def change(self):
        actions = [self.add] * 4 + [self.edit] * 4 + [self.delete, self.rename] + [self.rename_directory] * 2
        for _ in range(self.dice.randint(1, 4)):
            self.dice.choice(actions)()
        return self.files


def read(root):
    paths = (path for path in root.glob("**/*") if path.is_file() and "/.git" not in str(path))
    return {str(path.relative_to(root)): path.read_text().splitlines() for path in paths}


def write(root, files):
    for entry in root.glob("[!.]*"):
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    for path, lines in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("".join(f"{line}\n" for line in lines))


def commit(root, files):
    write(root, files)
    run("sh", "-c", "git add -A && git commit -q --allow-empty -m change", cwd=root)


def check(seed, top):
    dice = random.Random(seed)
    base = Side("base", dice, {})
    for _ in range(10):
        base.add()
    agents, users = Side("agent", dice, base.files).change(), Side("user", dice, base.files).change()
    policy, route = dice.choice(["true", "true", "conflict", "false"]), dice.choice(["files", "commits", "sync"])

    project, oracle, wanted = top / "project", top / "oracle", top / "wanted"
    run("git", "init", "-q", project, cwd=top)
    (project / ".gitattributes").write_text(ATTRIBUTES)
    for name, command in DRIVERS.items():
        run("git", "config", f"merge.{name}.driver", command, cwd=project)
    run("git", "config", "merge.directoryRenames", policy, cwd=project)
    commit(project, base.files)

    shutil.copytree(project, oracle)
    run("git", "checkout", "-qb", "agent", cwd=oracle)
    commit(oracle, agents)
    run("git", "checkout", "-q", "main", cwd=oracle)
    commit(oracle, users)
    theirs = run("git", "merge", "agent", "-m", "merge", cwd=oracle, status=(0, 1))

    write(wanted, agents)
    script = f"rm -r ./*; cp -r '{wanted}'/* ." + ("; git add -A; git commit -qm agent" if route == "commits" else "")
    run("session", "run", "-n", "s", "--net", "none", "--ro", wanted, "--", "sh", "-c", script, cwd=project)
    commit(project, users) if route == "commits" else write(project, users)
    if route == "sync":
        ours = run("session", "sync", "s", cwd=project)
        stopped = "conflict" in ours.stderr
        if not stopped:
            run("session", "commit", "s", "--allow", ".", cwd=project)
    else:
        ours = run("session", "commit", "s", cwd=project, status=(0, 1))
        stopped = bool(ours.returncode)

    story = (seed, policy, route, theirs.stdout, ours.stderr)
    assert stopped == bool(theirs.returncode), story
    assert read(project) == (users if stopped else read(oracle)), story
    if route == "commits":
        assert not run("git", "status", "--porcelain", cwd=project).stdout, story
    return ["stopped" if stopped else "merged", *(["followed"] if "that was renamed" in theirs.stdout else [])]


def main(first, count):
    seen = collections.Counter()
    for seed in range(first, first + count):
        top = Path.home() / f"merge{seed}"
        top.mkdir()
        seen.update(check(seed, top))
    print(dict(seen))
    assert len(seen) == 3, seen


main(int(sys.argv[1]), int(sys.argv[2]))
