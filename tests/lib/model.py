"""usage: model.py SEED STEPS

Several workers run random commands on one project at once, and each checks them against a model.
A worker has its own directory and sessions, so only undo, which is anyone's, needs the others still.
"""
import random
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FILES = "abcde"


def session(*args, status=(0,)):
    done = subprocess.run(["session", *args], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode in status, (args, done.returncode, done.stderr)
    return done


def merge(base, ours, theirs):
    """Of dictionaries from names to lines. None on a conflict."""
    result = {}
    for name in FILES:
        old, mine, other = base.get(name), ours.get(name), theirs.get(name)
        if old != mine and old != other and mine != other:
            return None
        result[name] = other if mine == old else mine
    return {name: line for name, line in result.items() if line}


class Worker:
    def __init__(self, name, seed):
        self.name, self.dice, self.serial = name, random.Random(f"{seed}{name}"), 0
        self.project, self.sessions, self.witnesses, self.trash = {}, {}, {}, []
        self.busy = threading.Lock()
        Path(name).mkdir()

    def fresh(self):
        self.serial += 1
        return f"{self.name}-{self.serial}"

    def edit(self, files):
        """Changes the model, and returns the script that does the same."""
        name = self.dice.choice(FILES)
        if self.dice.random() < 0.25:
            files.pop(name, None)
            return f"rm -f {self.name}/{name}"
        files[name] = self.fresh()
        return f"echo {files[name]} >{self.name}/{name}"

    def run(self, name, script, expected):
        listing = session("run", "-n", name, "--", "sh", "-c", f"{script}; cd {self.name}; grep -r . || true").stdout
        assert dict(line.split(":") for line in listing.split()) == expected, (name, listing, expected)

    def check_project(self):
        found = {path.name: path.read_text().strip() for path in Path(self.name).iterdir()}
        assert found == self.project, (found, self.project)

    def start(self, _):
        name, own = self.fresh(), dict(self.project)
        self.sessions[name] = {"base": dict(self.project), "own": own}
        self.run(name, self.edit(own), own)

    def user_edits(self, _):
        subprocess.run(["sh", "-c", self.edit(self.project)], check=True)

    def resume(self, name):
        own = self.sessions[name]["own"]
        self.run(name, self.edit(own), own)

    def merged(self, name):
        return merge(self.sessions[name]["base"], self.project, self.sessions[name]["own"])

    def commit(self, name):
        result = self.merged(name)
        session("commit", name, status=(1 if result is None else 0,))
        if result is not None:
            self.trash.append((name, self.sessions.pop(name), self.project, dict(result)))
            self.project = result

    def discard(self, name):
        session("discard", name)
        self.trash.append((name, self.sessions.pop(name), {}, {}))

    def sync(self, name):
        result = self.merged(name)
        if result is not None:
            session("sync", name)
            self.sessions[name] = {"base": dict(self.project), "own": result}

    def fork(self, name):
        """The fork takes a detour through a checkpoint, and must show the same to the end."""
        fork, own = self.fresh(), dict(self.sessions[name]["own"])
        self.witnesses[fork] = dict(own)
        session("fork", name, fork)
        session("checkpoint", fork)
        self.run(fork, self.edit(own), own)
        session("rollback", fork)

    def gc(self, _):
        done = session("gc", status=(0, 125))
        assert done.returncode == 0 or "another command is using" in done.stderr, done.stderr

    def step(self):
        name = self.dice.choice(sorted(self.sessions)) if self.sessions else None
        actions = [self.start, self.start, self.user_edits, self.gc]
        if name:
            actions += [self.resume, self.resume, self.commit, self.commit, self.discard, self.sync, self.fork]
        with self.busy:
            self.dice.choice(actions)(name)
            self.check_project()

    def undone(self, done):
        name, state, before, after = self.trash[-1]
        result = merge(after, self.project, before)
        assert f"'{name}'" in done.stderr and (result is None) == bool(done.returncode), done.stderr
        if result is not None:
            self.project, self.sessions[name] = result, state
            self.trash.pop()
        self.check_project()


def undo(workers):
    for worker in workers.values():
        worker.busy.acquire()
    try:
        done = session("undo", status=(0, 1))
        if "nothing to undo" not in done.stderr:
            workers[re.search(r"'(w\d)-", done.stderr)[1]].undone(done)
    finally:
        for worker in workers.values():
            worker.busy.release()


def main(seed, steps):
    workers = {f"w{n}": Worker(f"w{n}", seed) for n in range(4)}

    def live(worker):
        for _ in range(steps):
            undo(workers) if worker.dice.random() < 0.1 else worker.step()

    with ThreadPoolExecutor(len(workers)) as pool:
        list(pool.map(live, workers.values()))
    listed = {line.split()[0] for line in session("list").stdout.splitlines()[1:]}
    assert listed == {name for w in workers.values() for name in [*w.sessions, *w.witnesses]}
    for worker in workers.values():
        for name, own in [*worker.witnesses.items(), *((n, s["own"]) for n, s in worker.sessions.items())]:
            worker.run(name, "true", own)


main(sys.argv[1], int(sys.argv[2]))
