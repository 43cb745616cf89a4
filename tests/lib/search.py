"""usage: search.py "PID..." TEXT...

Prints "TEXT PLACE" for each place that has a text: the processes' memory, which holds their environments and
arguments too, and the files that the first one sees, apart from the host's own programs.
"""

import ctypes
import errno
import os
import re
import sys
from pathlib import Path

NOT_SEARCHED = ("usr", "proc", "sys", "dev", "opt", "nix", "node_modules")
PIDS, TEXTS = sys.argv[1].split(), sys.argv[2:]
LIBC = ctypes.CDLL(None, use_errno=True)
PAGE = os.sysconf("SC_PAGE_SIZE")


def used_ranges(pid, limit):
    """Only memory with pages of its own: runtimes and sanitizers reserve terabytes."""
    with open(f"/proc/{pid}/smaps", encoding="utf-8", errors="replace") as maps:
        for line in maps:
            first, *rest = line.split()
            if not first.endswith(":"):
                start, end = (int(address, 16) for address in first.split("-"))
            elif first == "Anonymous:" and int(rest[0]) and end - start < limit:
                yield start, end


def read_memory(pid, at, size):
    """Unlike /proc/PID/mem, this works for a process that is not dumpable."""
    piece = ctypes.create_string_buffer(size)
    vector = ctypes.c_size_t * 2
    one, none = ctypes.c_ulong(1), ctypes.c_ulong(0)
    local, remote = vector(ctypes.addressof(piece), size), vector(at, size)
    if LIBC.process_vm_readv(int(pid), local, one, remote, one, none) < 0:
        assert ctypes.get_errno() in (errno.EFAULT, errno.ESRCH)
    return piece.raw


def touched_ranges(pid, start, end):
    """The runs of pages that are present or swapped, and not a file's."""
    with open(f"/proc/{pid}/pagemap", "rb", 0) as pages:
        flags = os.pread(pages.fileno(), (end - start) // PAGE * 8, start // PAGE * 8)[7::8]
    for run in re.finditer(rb"[\x40-\x5f\x80-\x9f]+", flags):
        yield start + run.start() * PAGE, start + run.end() * PAGE


def memory_pieces(pid):
    has_pagemap = os.access(f"/proc/{pid}/pagemap", os.R_OK)
    for used in used_ranges(pid, 1 << (35 if has_pagemap else 27)):
        for start, end in touched_ranges(pid, *used) if has_pagemap else [used]:
            yield read_memory(pid, start, end - start)


def search(pieces, place):
    found = set()
    for piece in pieces:
        found.update(text for text in TEXTS for code in ("utf-8", "utf-16-le") if text.encode(code) in piece)
    for text in found:
        print(text, place)


def main():
    root = f"/proc/{PIDS[0]}/root"
    for pid in PIDS:
        try:
            search(memory_pieces(pid), "memory of " + Path(f"/proc/{pid}/comm").read_text().strip())
        except (FileNotFoundError, ProcessLookupError):  # it has ended
            assert pid != PIDS[0]
    for parent, dirs, files in os.walk(root + "/"):
        dirs[:] = [name for name in dirs if name not in NOT_SEARCHED]
        for path in (Path(parent, name) for name in files):
            try:
                if not path.is_symlink() and path.is_file():
                    search([path.read_bytes()], str(path).removeprefix(root))
            except (FileNotFoundError, PermissionError):
                pass


main()
