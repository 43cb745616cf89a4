#!/usr/bin/env bats
# shellcheck disable=SC2016
# Sessions in the background: -d, log, wait, stop, --timeout and exec.

load ../lib/common
load ../lib/sandbox

teardown() {
	session stop d 2>/dev/null || true
	scratch_cleanup
}

until_go='until [ -e /tmp/go ]; do sleep 0.02; done'

@test "a detached session prints its name, logs its output, and keeps its status" {
	name=$(session run -d -- sh -c 'echo out; echo err >&2; exit 3')
	run -3 session wait "$name"
	says "ended with status 3"
	run -0 session log "$name"
	same "${lines[0]} ${lines[1]}" "out err"
}

@test "a detached start that fails says why" {
	run -127 session run -d -- no-such-command
	says "command not found"
	no_sessions
}

@test "a flag that opens a network which is not there is pointed out" {
	run -0 session run --net none --publish 8000 -- true
	says "--publish does nothing"
}

@test "log -f follows until the session ends" {
	session run -d -n d -- sh -c "echo first; $until_go; echo last"
	background session log d -f >../followed
	eventually grep -q first ../followed
	session exec d touch /tmp/go || true
	ends_with 0 "$!"
	same "$(cat ../followed)" $'first\nlast'
}

@test "wait waits for all, and exits as the first that failed" {
	session run -d -n a -- true
	session run -d -n b -- sh -c 'sleep 0.2; touch late; exit 4'
	run -4 session wait a b
	session exec b test -e late
	run -4 session wait b
	run -125 session wait a nobody
}

@test "--commit works in the background, and wait waits for it" {
	mkdir -p ~/.config/session
	echo 'pre-commit = sleep 0.3' >~/.config/session/config.ini
	session run -d -n d --commit -- touch file .envrc
	session wait d
	same "$(ls -A)" file
}

@test "wait fails if a detached run could not commit, and log -f goes on to say why" {
	mkdir -p ~/.config/session
	echo 'pre-commit = sleep 0.3; false' >~/.config/session/config.ini
	session run -d -n d --commit -- touch file
	run -0 session log d -f
	says 'pre-commit hook failed'
	run -125 session wait d
	says "'session log d' tells why"
	agent d true
	session wait d
}

@test "wait and log find a session that has committed or discarded itself" {
	name=$(session run -d --commit -- sh -c 'echo said; touch file')
	eventually no_sessions
	session wait "$name"
	same "$(session log "$name" | head -1)" said
	session run -d -n d --rm -- sh -c 'exit 3'
	eventually no_sessions
	run -3 session wait d
	name=$(session run -d --commit -- true)
	session wait "$name"
	session wait "$name"
}

@test "stop asks first, and keeps the work" {
	start s 'trap "echo saved >file; exit 9" TERM; echo ready; while :; do sleep 0.05; done'
	session stop s
	ends_with 9 "$!"
	same "$(session exec s cat file)" saved
	session stop s
}

@test "stop kills what does not listen, also under a suspended supervisor" {
	start s 'trap "" TERM; echo ready; sleep infinity'
	kill -STOP "$!"
	session stop s
	ends_with 137 "$!"
}

@test "--timeout ends the run with 124" {
	run -124 session run -n s --timeout 0.2s -- sleep infinity
	says 'its --timeout had expired'
	run -124 session wait s
	run -124 session run --timeout 1h -- sh -c 'exit 124'
	lacks expired
	run -0 session run --timeout 1h -- true
}

@test "exec shares a running session's files, processes and /tmp" {
	start s 'echo work >file; touch /tmp/mark; echo ready; exec sleep infinity'
	run -6 session exec s sh -c 'cat file; test -e /tmp/mark && pgrep -x sleep >/dev/null && exit 6'
	same "$output" work
	run -127 session exec s no-such-command
	same "$(echo piped | session exec s cat)" piped
	same "$(session exec s --env ONE=1 printenv ONE)" 1
}

@test "exec into a stopped session has the last run's mounts, and leaves its record alone" {
	mkdir ~/data
	echo shown >~/data/file
	run -3 session run -n s --ro ../data --env KEY=hunter2 -- sh -c 'exit 3'
	same "$(session exec s cat ~/data/file)" shown
	run -3 session wait s
	settle
	run -1 grep -r --exclude-dir=work hunter2 "$STORE"
}

@test "an exec ends with its caller, and with the session" {
	sleeper=$(sleeper)
	start s 'echo ready; sleep infinity'
	# shellcheck disable=SC2086
	background session exec s $sleeper
	eventually alive "$sleeper"
	kill -KILL "$!"
	eventually gone "$sleeper"
	background session exec s sh -c "trap '' TERM; $sleeper"
	eventually alive "$sleeper"
	session stop s
	ends_with 137 "$!"
}

@test "many execs at once all run, in a running or a stopped session" {
	start s 'echo ready; sleep infinity'
	seq 20 | xargs -P 20 -I{} session exec s touch running-{}
	session stop s
	seq 40 | xargs -P 20 -I{} session exec s sh -c 'sleep 0.0{}; touch stopped-{}'
	same "$(session exec s ls | wc -l)" 60
}

@test "an agent that stops its parent still gets the user's signals" {
	start s 'kill -STOP $PPID; echo ready; exec sleep infinity'
	kill -TERM "$!"
	ends_with 143 "$!"
}

@test "a checkpoint sees the agent's files at one moment, and the agent goes on" {
	start s 'for n in $(seq 200); do echo 0 >"filler$n"; done; touch a z; echo ready
		while :; do echo >>a; echo >>z; done'
	for label in one two three; do
		session checkpoint s "$label"
	done
	size=$(session exec s stat -c %s a)
	session exec s sh -c "until [ \$(stat -c %s a) -gt $size ]; do :; done"
	session stop s
	for label in three two one; do
		session rollback s "$label"
		[[ $(session exec s sh -c 'echo $(($(wc -c <a) - $(wc -c <z)))') = [01] ]]
	done
}

@test "a pause leaves stopped processes stopped" {
	start s 'sleep infinity & kill -STOP $!; echo $! >pid; echo ready; wait; sleep infinity'
	session checkpoint s
	session exec s sh -c 'grep "^State:.T" "/proc/$(cat pid)/status"'
}
