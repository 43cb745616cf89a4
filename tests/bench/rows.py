"""Runs the benchmark. The argument is a pattern for the names of the rows to run."""
import re
import sys

# Importing these registers their rows.
import sessions
import terminals
import work
from harness import ROWS, clean, print_heading, sh


def main() -> None:
    # Packing in the background would only slow git down.
    sh("git config --global user.name Bench; git config --global user.email bench@example.com;"
       "git config --global gc.auto 0")
    print(sh("uname -r; nproc; df --output=fstype . | tail -n 1; git --version").replace("\n", "  "))
    print_heading()
    for name, function in ROWS.items():
        if re.search(sys.argv[1], name):
            clean()
            function()
    clean()


main()
