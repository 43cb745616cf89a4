"""usage: fsmonitor.py SEED STEPS

Runs in a session. Changes the project at random, and compares `git status` with what a git without
any cache says of a copy of the index.
"""
import os
import random
import shutil
import subprocess
import sys
import time

NAMES = ["a", "b", "c", "a.b", "out"]


def git(*args, env=None):
    return subprocess.run(["git", *args], capture_output=True, text=True, env=env)


def some_path(depth):
    return os.path.join("work", *random.choices(NAMES, k=depth))


def remove(path):
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        os.unlink(path)


def write(path):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.write(f"{random.randrange(10)}\n")


def ignore(path):
    with open(os.path.join(os.path.dirname(path), ".gitignore"), "w") as file:
        file.write(random.choice(NAMES) + "\n")


def away_and_back(path):
    os.rename(path, "away")
    git("checkout", "HEAD~", "--", path)
    shutil.rmtree(path, ignore_errors=True)
    os.rename("away", path)


def restored_then_removed(path):
    git("checkout", "HEAD~", "--", path)
    remove(path)


ACTIONS = 4 * [write] + [
    remove,
    ignore,
    away_and_back,
    restored_then_removed,
    os.makedirs,
    lambda path: os.rename(path, some_path(random.randint(1, 3))),
    lambda path: os.symlink("a", path),
    lambda path: os.link(path, some_path(3)),
    lambda path: os.chmod(path, 0o755),
    lambda path: git("add", "-f", path),
    lambda path: git("rm", "-rq", "--cached", path),
    lambda path: git("checkout", "--", path),
    lambda path: git("clean", "-fdq", path),
    lambda _: git("commit", "-qm", "step"),
    lambda _: git("commit", "-qam", "step"),
    lambda _: git("stash", random.choice(["-u", "pop"])),
    lambda _: git("reset", "-q", random.choice(["--hard", "--mixed"])),
    lambda _: git("-c", "core.fsmonitor=", "status"),
]


def compare(step):
    shutil.copy2(".git/index", "/tmp/index")
    plain = ["-c", "core.fsmonitor=", "-c", "core.untrackedCache=false"]
    expected = git(*plain, "status", "--porcelain", env={**os.environ, "GIT_INDEX_FILE": "/tmp/index"})
    found = git("status", "--porcelain")
    if (found.returncode, found.stdout, found.stderr) != (0, expected.stdout, expected.stderr):
        sys.exit(f"step {step}: expected\n{expected.stdout}found\n{found.stdout}{found.stderr}")


random.seed(sys.argv[1])
for step in range(int(sys.argv[2])):
    try:
        random.choice(ACTIONS)(some_path(random.randint(1, 3)))
    except OSError:
        pass
    # The hook names what changed just before a token anyway, and that would hide its mistakes.
    time.sleep(0.025)
    if random.random() < 0.5:
        compare(step)
compare("last")
