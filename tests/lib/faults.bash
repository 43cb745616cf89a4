# shellcheck shell=bash
# Sweeps: a command meets a fault at its Nth filesystem operation, for every N.

# sweep MODE PREPARE CHECK COMMAND...
#
# Before each try, PREPARE sets the scene. Afterwards CHECK finds the command's $status and $output.
# FIRST_FAULT, if set, is the N to begin with.
# shellcheck disable=SC2154
sweep() {
	local mode=$1 prepare=$2 check=$3 n tried faults=0

	shift 3
	for ((n = ${FIRST_FAULT:-1}; ; n += ${SESSION_TEST_STRIDE:-1})); do
		"$prepare"
		settle
		run fault "$mode" "$n" -- "$@"
		echo "fault $n of '$*' ($mode) gave $status: $output" >"$BATS_TEST_TMPDIR/last-fault"
		# A crash is no refusal.
		[[ $mode = kill || $status =~ ^(0|1|77|125)$ ]]
		tried=$status
		"$check"
		((tried != 77)) || break
		faults=$((faults + 1))
	done
	((faults > 0))
	echo "# $faults faults: $mode, $*" >&3
}

teardown() {
	[ -n "${BATS_TEST_COMPLETED-}" ] || cat "$BATS_TEST_TMPDIR/last-fault"
	scratch_cleanup
	[ -z "${ELSEWHERE-}" ] || rm -r "$ELSEWHERE"
}

# nothing_left: no journal waits, and no lock is held.
nothing_left() {
	local dir

	settle
	for dir in "$STORE"/projects/*/; do
		[ -d "$dir" ] || continue
		[ ! -e "$dir/journal" ]
		flock -n "$dir" flock -n "$dir/layers" true
	done
}
