"""usage: contain.py SECONDS COMMAND...

Runs one test file, passes its TAP output on, and ends every process that it leaves behind.

bats waits for all that holds its output open, so one forgotten process would hold up the whole
run for ever. Here a file is over soon after its last result, or after SECONDS of silence.
"""
import contextlib
import ctypes
import os
import pathlib
import re
import select
import signal
import sys
import time

PR_SET_CHILD_SUBREAPER = 36
SECONDS_AFTER_LAST_RESULT = 30
SECONDS_FOR_BACKGROUND_WORK = 2

statuses = {}


def reap(*_):
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses[ended[0]] = ended[1]


def start(command):
    output, write_end = os.pipe()
    pid = os.posix_spawnp(command[0], command, os.environ, setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],
                          file_actions=[(os.POSIX_SPAWN_DUP2, write_end, fd) for fd in (1, 2)])
    os.close(write_end)
    return pid, output


def relay(output, patience):
    """Copies the output until it ends or falls silent. Returns whether every result came."""
    text = b""
    complete = False
    while select.select([output], [], [], SECONDS_AFTER_LAST_RESULT if complete else patience)[0]:
        chunk = os.read(output, 65536)
        if not chunk:
            return complete
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
        text += chunk
        plan = re.search(rb"^1\.\.(\d+)$", text, re.MULTILINE)
        results = re.findall(rb"^(?:not )?ok ", text, re.MULTILINE)
        complete = bool(plan) and len(results) >= int(plan[1])
    if not complete:
        print(f"not ok - the file's next test # timeout after {patience}s", flush=True)
    return complete


def children():
    """Describes each child by its id. Orphans are among them, since this is their subreaper."""
    found = {}
    for process in pathlib.Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            state, parent = (process / "stat").read_bytes().rpartition(b")")[2].split()[:2]
            if int(parent) == os.getpid():
                words = (process / "cmdline").read_bytes().replace(b"\0", b" ")
                found[int(process.name)] = ascii(state + b" " + words[:200])[1:]
    return found


def end_descendants():
    deadline = time.monotonic() + SECONDS_FOR_BACKGROUND_WORK
    while children() and time.monotonic() < deadline:
        time.sleep(0.02)
    named = set()
    while left := children():
        for pid in left.keys() - named:
            print(f"# left running, and killed: {pid} {left[pid]}", flush=True)
            named.add(pid)
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.02)


def main():
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        sys.exit("contain.py: cannot become a subreaper")
    signal.signal(signal.SIGCHLD, reap)
    pid, output = start(sys.argv[2:])
    complete = relay(output, int(sys.argv[1]))
    end_descendants()
    reap()
    was_cut_short = os.WIFSIGNALED(statuses[pid]) and os.WTERMSIG(statuses[pid]) == signal.SIGKILL
    sys.exit(0 if complete and (statuses[pid] == 0 or was_cut_short) else 1)


main()
