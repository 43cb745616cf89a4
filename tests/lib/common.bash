# shellcheck shell=bash
# Loaded by every bats file. Each test starts in an empty project under a scratch HOME.

bats_require_minimum_version 1.5.0

scratch_home() {
	export HOME=$BATS_TEST_TMPDIR/home
	PROJECT=$HOME/project
	STORE=$HOME/.local/state/session
	mkdir -p "$PROJECT"
	git config --global user.name Tester
	git config --global user.email tester@example.com
	git config --global init.defaultBranch main
	cd "$PROJECT" || return
}

# Waits for the background work that commands leave behind: syncing and reclaiming.
settle() {
	[ ! -d "$STORE/projects" ] || flock "$STORE/projects" true
}

# A run outlives its terminal, so it is found by its socket.
kill_runs_with_terminals() {
	local socket

	for socket in "$STORE"/projects/*/sessions/*/terminal.socket; do
		[ ! -S "$socket" ] || (cd "${socket%/*}" && python3 -c '
import os, struct
from socket import *
link = socket(AF_UNIX, SOCK_SEQPACKET)
link.connect("terminal.socket")
pid = struct.unpack("3i", link.getsockopt(SOL_SOCKET, SO_PEERCRED, 12))[0]
assert pid > 0
os.kill(pid, 9)' 2>/dev/null) || true
	done
}

# Ends what the test left running, so that bats can remove the scratch directory.
scratch_cleanup() {
	local pid

	kill_runs_with_terminals
	for pid in "${STARTED[@]}"; do
		kill -KILL "$pid" 2>/dev/null || true
		wait "$pid" 2>/dev/null || true
	done
	settle
	chmod -R u+rwX "$BATS_TEST_TMPDIR" 2>/dev/null || true
}

setup() {
	scratch_home
}

teardown() {
	scratch_cleanup
}

# background COMMAND...: starts it, with its process id in $!, and ends it with the test.
background() {
	"$@" <&0 3>&- &
	STARTED+=("$!")
}

# eventually COMMAND...: waits up to 30 seconds for it to succeed.
eventually() {
	local deadline=$((SECONDS + 30))

	until "$@"; do
		((SECONDS < deadline)) || { echo "never succeeded: $*" >&2 && return 1; }
		sleep 0.02
	done
}

# agent NAME SCRIPT: runs a shell script in that session.
agent() {
	session run -n "$1" -- sh -ec "$2"
}

# Makes the project a git repository with everything in it committed.
git_project() {
	git init -q "$@"
	git add -A
	git commit -q --allow-empty -m start
}

# snapshot [DIR]: every name, type, mode, link target and content, for comparing trees.
snapshot() (
	cd "${1:-.}" || exit
	find . -printf '%p %y %m %l\n' | LC_ALL=C sort
	find . -type f -readable -print0 | LC_ALL=C sort -z | xargs -0r sha1sum
)

# same ACTUAL EXPECTED
same() {
	[ "$1" = "$2" ] || { diff -u <(echo "$2") <(echo "$1") >&2; return 1; }
}

# says TEXT, lacks TEXT: about the output of the last "run".
# shellcheck disable=SC2154
says() {
	[[ $output == *"$1"* ]] || { printf 'no "%s" in:\n%s\n' "$1" "$output" >&2 && return 1; }
}

lacks() {
	[[ $output != *"$1"* ]] || { printf 'found "%s" in:\n%s\n' "$1" "$output" >&2 && return 1; }
}

# peak_megabytes COMMAND...: the most memory that it held.
peak_megabytes() {
	local figures

	figures=$(ASAN_OPTIONS=quarantine_size_mb=1 measure "$@") && echo $((${figures##* } >> 10))
}
