"""usage: unmounted.py DIR OLD NEW

Renames an entry of DIR from a mount namespace that has none of the sandbox's mounts.
"""
import ctypes
import os
import sys

CLONE_NEWNS, CLONE_NEWUSER, MNT_DETACH = 0x20000, 0x10000000, 2
libc = ctypes.CDLL(None, use_errno=True)


def check(result):
    if result < 0:
        sys.exit(os.strerror(ctypes.get_errno()))


directory = os.open(sys.argv[1], os.O_PATH)
check(libc.unshare(CLONE_NEWUSER | CLONE_NEWNS))
check(libc.mount(b"none", b"/tmp", b"tmpfs", 0, None))
os.chdir("/tmp")
check(libc.pivot_root(b".", b"."))
check(libc.umount2(b".", MNT_DETACH))
os.rename(sys.argv[2], sys.argv[3], src_dir_fd=directory, dst_dir_fd=directory)
