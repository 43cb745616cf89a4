"""Rows for watching sessions: list, top and attach."""
from __future__ import annotations

import os
import pty
import select
import statistics
import termios
import time
from pathlib import Path

from harness import STOP, Figures, Side, edit_script, inside, race, row, sh, shell, show, tree


class Terminal:
    """A command on a terminal of its own."""

    def __init__(self, command: list[str], cwd: Path) -> None:
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            termios.tcsetwinsize(0, (50, 120))
            os.chdir(cwd)
            os.execvpe(command[0], command, {**os.environ, "TERM": "xterm"})
        os.set_inheritable(self.fd, False)

    def read(self, patience: float) -> bytes:
        return os.read(self.fd, 65536) if select.select([self.fd], [], [], patience)[0] else b""

    def wait_for_quiet(self) -> None:
        while self.read(0.3):
            pass

    def echo(self) -> float:
        """Milliseconds until a key comes back. The pause lets every process go to sleep first."""
        time.sleep(0.005)
        began = time.monotonic()
        os.write(self.fd, b"x")
        if not self.read(10):
            raise SystemExit("bench: a key did not come back")
        return (time.monotonic() - began) * 1000

    def close(self) -> float:
        """Hangs up. Returns the milliseconds of processor time that the command and its children took."""
        os.close(self.fd)
        usage = os.wait4(self.pid, 0)[2]
        return (usage.ru_utime + usage.ru_stime) * 1000


@row
def attach() -> None:
    root = tree("100")
    script = "stty raw -echo; exec cat"
    sh(f"session run -d -t -n s -- sh -c '{script}'", root)
    terminals = Terminal(["session", "attach", "s"], root), Terminal(shell(script), root)
    for terminal in terminals:
        terminal.wait_for_quiet()
        terminal.echo()
        terminal.wait_for_quiet()
    rounds = [[terminal.echo() for terminal in terminals] for _ in range(200)]
    ours, bare = (statistics.median(times) for times in zip(*rounds))
    for terminal in terminals:
        terminal.close()
    sh(STOP, root)
    show("a key echoed through attach, 1 ms at most", Figures(ours), "a bare terminal", Figures(bare), bare / (bare + 1))


def watch_changes(root: Path, count: int) -> float:
    """The processor time of a dashboard under which that many sessions change, one by one."""
    top = Terminal(["session", "top"], root)
    top.wait_for_quiet()
    for n in range(count):
        sh(f"session exec s{n} -- sh -c 'echo more >>a0/b0/c0/f0.c'", root)
        top.wait_for_quiet()
    return top.close()


@row
def overview() -> None:
    root = tree("5000")
    script = edit_script(root, 10)
    command = ["session", "list"]
    [empty] = race(21, Side(command, root))
    for n in range(100):
        sh(inside(f"s{n}", script), root)
    show("list, 100 sessions of 10 changes", race(9, Side(command, root))[0], "an empty list", empty, 1 / 15)
    refresh = (watch_changes(root, 8) - watch_changes(root, 0)) / 8
    show("  a refresh of top, processor time", Figures(refresh), "an empty list", empty, 1 / 15)
    root = tree("flat")
    for n in range(100):
        sh(inside(f"s{n}", "echo more >>f0.c"), root)
    show("  with 3000 files in the changed directory", race(9, Side(command, root))[0], "an empty list", empty, 1 / 15)
