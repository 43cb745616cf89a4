"""Sandboxes made with bubblewrap. Each function returns words to put before a command."""
from __future__ import annotations

import os
import re
from pathlib import Path

from harness import HOME, sh

ETC = "alternatives ld.so.cache localtime passwd group nsswitch.conf hosts resolv.conf ssl/certs gitconfig"


def bubblewrap(root: Path, name: str, read_only: list[str]) -> list[str]:
    """The namespaces of a session, and its overlays on the project and on .git."""
    layers = HOME / "bwrap" / name
    sh(f"[ ! -d {layers} ] || chmod -R u+rwX {layers}; rm -rf {layers}; mkdir -p {layers}; cd {layers};"
       "mkdir home upper work git-upper git-work")
    command = ("bwrap --unshare-all --die-with-parent --new-session --proc /proc --dev /dev"
               f" --tmpfs /tmp --tmpfs /run --bind {layers}/home {HOME}").split()
    for path in read_only:
        command += ["--ro-bind-try", path, path]
    for link in ("/bin", "/sbin", "/lib", "/lib64"):
        if os.path.islink(link):
            command += ["--symlink", os.readlink(link), link]
    for lower, prefix in ((root, ""), (root / ".git", "git-")):
        command += ["--overlay-src", str(lower), "--overlay", f"{layers}/{prefix}upper", f"{layers}/{prefix}work",
                    str(lower)]
    return command


def bubblewrap_script(root: Path) -> list[str]:
    """What people write by hand: /usr and ten files of /etc."""
    return bubblewrap(root, "script", ["/usr", *(f"/etc/{name}" for name in ETC.split())])


def bubblewrap_twin(root: Path) -> list[str]:
    """With each bind that a session has."""
    targets = [line.split()[4] for line in sh("session run -- cat /proc/self/mountinfo", root).splitlines()]
    own = rf"/$|/(proc|dev|tmp|run|etc$|var/tmp$)|{HOME}($|/trees)"
    return bubblewrap(root, "twin", [target for target in targets if not re.match(own, target)])
