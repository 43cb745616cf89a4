# shellcheck shell=bash
# Running sessions in tests. Needs common.bash.

PROBE=$(command -v probe)

# inside SCRIPT [FLAG...]: runs a shell script in a session that leaves nothing. "probe" is there.
inside() {
	session run --rm --net none --ro "$PROBE" "${@:2}" -- sh -c "$1"
}

# start NAME SCRIPT [FLAG...]: leaves that session running in the background, with the id of its
# supervisor in $!. Returns once the script has printed "ready".
start() {
	background session run -n "$1" --net none "${@:3}" -- sh -c "$2" &>"$BATS_TEST_TMPDIR/$1.out"
	eventually printed "$1" ready
}

# printed NAME TEXT: about a session that "start" began.
printed() {
	grep -qs -- "$2" "$BATS_TEST_TMPDIR/$1.out"
}

# ends_with STATUS PID
ends_with() {
	local status=0

	wait "$2" || status=$?
	same "$status" "$1"
}

need_nesting() {
	[ "$(stat -fc %T /usr)" != overlayfs ] || skip '/usr is an overlay, and those stack only two deep'
}

no_sessions() {
	[ -z "$(find "$STORE"/projects/*/sessions -mindepth 1 -maxdepth 1)" ]
}

# alive COMMAND-LINE: processes are found by their words, since they have other ids inside.
alive() {
	pgrep -u "$(id -u)" -xf "$1" >/dev/null
}

gone() {
	! alive "$1"
}

# A command that sleeps for ever, and that no other test runs.
sleeper() {
	echo "sleep 9999.$$$RANDOM"
}
