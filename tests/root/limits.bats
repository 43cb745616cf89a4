#!/usr/bin/env bats
# RLIMIT_NPROC spares root, so the watchdog keeps its limit.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/sandbox

@test "root's process group past --pids is killed" {
	script='setsid -w sh -c "for i in \$(seq 30); do sleep $0 & done; wait"; echo crowd=$?'
	run -0 session run --rm --net none --pids 50 -- sh -c "$script" 0.3
	says crowd=0
	run -0 session run --rm --net none --pids 15 -- sh -c "$script" 60
	says crowd=137
	says "hit its limit 'pids = 15'"
}
