#!/usr/bin/env bats
# "log -f" on a run that has a terminal.

load ../lib/common

teardown() {
	session stop s &>/dev/null || true
	scratch_cleanup
}

@test "each line is printed once, as it appears or is drawn anew" {
	session run -d -t -n s -- sh -c 'after() { until [ -e "/tmp/$1" ]; do sleep 0.05; done; }
		seq 1500; printf "same\nbusy\n"; after a; printf "\033[Asame\nidle\n"; after b; echo end'
	eventually sh -c 'session log s | grep -qx busy'
	background session log s -f --output >~/followed
	follower=$!
	eventually grep -qx busy ~/followed
	session exec s touch /tmp/a
	eventually grep -qx idle ~/followed
	session exec s touch /tmp/b || true
	wait "$follower"
	same "$(grep -v -e ^session: -e ^hint: ~/followed)" "$(seq 503 1500; printf '%s\n' same busy same idle end)"
}
