"""usage: parting.py SEED

Plays one random story in the current directory, which must be empty: a user leaves edits
uncommitted, an agent edits and commits, and its work is put on a branch, once or twice.
The user may first throw the edits away, and sync the session.

Every line is unique, and starts with who wrote it. Whatever the story, no commit that a ref leads
to may have a line of the user's, and the checkout may not change. The branch must add and remove
the very lines that "session diff" does. Prints "landed", or "stopped" if the two could not be parted.
"""
import random
import subprocess
import sys
from itertools import count

rng = random.Random(int(sys.argv[1]))
numbers = count()
FILES = ["a", "b", "dir/c"]


def sh(script, check=True):
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=False)
    assert not check or done.returncode == 0, (script, done.stderr)
    return done


def new_lines(who, amount):
    return " ".join(f"{who}-{next(numbers)}" for _ in range(amount))


def edit(who, files):
    """The user keeps to the top of a file and the agent to the bottom, though not always."""
    place = rng.randint(1, 8) if (who == "user") == (rng.random() < 0.93) else rng.randint(14, 22)
    action = rng.choice([f"c {new_lines(who, 1)}", f"a {new_lines(who, 1)}", "d"])
    path = rng.choice(files)
    return f"[ ! -f {path} ] || sed -i '{place}{action}' {path}"


def create(who):
    return f"printf '%s\\n' {new_lines(who, 3)} >{who}-file-{next(numbers)}"


def user_step():
    path = rng.choice(FILES)
    return rng.choice(
        [edit("user", FILES)] * 5
        + [create("user"), create("user"), "git add -A", f"git restore -s HEAD {path}"]
    )


def agent_step(files):
    path = rng.choice(files)
    commit = f"git commit -q --allow-empty -m step-{next(numbers)}"
    if rng.random() < 0.08:
        files.append(f"moved-{next(numbers)}")
        return f"[ ! -f {path} ] || mv {path} {files[-1]}"
    return rng.choice(
        [edit("agent", files)] * 5
        + [create("agent"), commit, f"{commit} -a", f"git add -A; {commit}", f"git add -A; {commit}"]
        + [f"[ ! -f {path} ] || {{ git add {path}; {commit} {path}; }}"]
        + ['[ "$(git log -1 --format=%s)" = start ] || git commit -qa --allow-empty --amend --no-edit']
    )


def changed_lines(patch):
    lines = {line for line in patch.splitlines() if line[:1] in "+-" and line[1:2].isalpha()}
    return {line for line in lines if "-+"[line[0] == "-"] + line[1:] not in lines}


def drop_and_sync():
    """The agent settles the conflicts by taking the user's lines out of its files."""
    sh("git reset -q --hard; git clean -qfd; session sync s")
    mend = "sed -i -E '/^([<=>]{7}|user-)/d' $(find * -type f); find * -name '*~session' -delete"
    subprocess.run(["session", "run", "-n", "s", "--", "sh", "-ec", mend], check=True)


def checkout():
    return sh("git rev-parse HEAD; git ls-files -s; git status -s; grep -r . --exclude-dir=.git").stdout


def main():
    sh("mkdir dir;" + ";".join(f"printf '%s\\n' {new_lines('base', 24)} >{path}" for path in FILES))
    sh("git init -q; git add -A; git commit -qm start")
    sh("\n".join(user_step() for _ in range(6)))
    before, files = checkout(), list(FILES)
    for _ in range(rng.randint(1, 2)):
        steps = [create("agent")] + [agent_step(files) for _ in range(7)]
        print(*steps, sep="\n", file=sys.stderr)
        subprocess.run(["session", "run", "-n", "s", "--", "sh", "-ec", "\n".join(steps)], check=True)
        if rng.random() < 0.4:
            drop_and_sync()
            before = checkout()
        shown = changed_lines(sh("session checkpoint s; session diff s").stdout)
        done = sh("session commit s --branch work --allow .", check=False)
        assert checkout() == before
        assert "user-" not in sh("git log --all -m -p --format=").stdout
        if done.returncode:
            assert done.returncode == 1 and "cannot be parted" in done.stderr, done.stderr
            return "stopped"
        landed = changed_lines(sh("git diff main work").stdout)
        # A line of the user's that the agent removed was never on the branch.
        assert landed == {line for line in shown if "user-" not in line}, (landed, shown)
    return "landed"


print(main())
