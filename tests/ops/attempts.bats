#!/usr/bin/env bats
# Several attempts at one task: run --count, comparing them, and keeping the best.
# shellcheck disable=SC2016

load ../lib/common

setup() {
	scratch_home
	seq 9 >notes
	git_project
}

teardown() {
	names | xargs -r session stop
	scratch_cleanup
}

names() {
	session list --json | jq -r '.sessions[].name' | sort | xargs
}

three_attempts() {
	session run --count 3 -n try -- sh -c 'sed -i "s/5/$SESSION_NAME/" notes'
	session wait
}

@test "attempts begin with the same files, and each has its own changes" {
	echo dirty >untracked
	run -0 --separate-stderr session run --count 3 -n try -- sh -c 'cat untracked >$SESSION_NAME'
	same "$output" $'try-1\ntry-2\ntry-3'
	session wait
	for name in try-1 try-2 try-3; do
		same "$(session diff --name-status "$name")" $'A\t'"$name"
		same "$(session exec "$name" cat "$name")" dirty
	done
}

@test "attempts that have no name share one that is made up" {
	run -0 --separate-stderr session run --count 2 true
	same "${lines[1]}" "${lines[0]%-1}-2"
}

@test "attempts that cannot start say so once, and leave nothing" {
	run -127 session run --count 3 no-such-command
	same "$(grep -c 'command not found' <<<"$output")" 1
	for options in '--count 0' '--count 101' '--count 2x' '--count 2 --commit' '--count 2 --direct' \
		'--count 2 --net nonsense' '--count 2 -n a/b'; do
		# shellcheck disable=SC2086
		run -125 session run $options true
	done
	same "$(names)" ""
	agent try-2 'touch mine'
	run -125 session run --count 3 -n try true
	says "named 'try-2' already"
	same "$(names)" try-2
}

@test "a bare wait waits for every session, and tells of one that failed" {
	session wait
	agent early 'touch file'
	session fork early never-run
	session wait
	session run --count 2 -n try -- sh -c 'sleep 0.2; touch done; [ $SESSION_NAME = try-1 ] || exit 7'
	run -7 session wait
	says "'try-2' ended with status 7"
	same "$(session diff --name-status try-1)" $'A\tdone'
}

@test "the diff of two sessions leads from the files of one to those of the other" {
	three_attempts
	agent try-1 'echo only >first'
	agent try-3 'git checkout notes; echo evil >.envrc'
	session diff try-1 try-2 >../patch
	session diff try-1 | git apply
	git apply ../patch
	same "$(ls) $(grep try notes)" "notes try-2"
	session diff try-2 try-2 --exit-code
	run -0 session diff try-1 try-3
	says "held: A .envrc"
	lacks "throws away"
	lacks "conflict"
	lacks "different bases"
	agent later true
	run -0 session diff try-1 later
	says "different bases"
}

@test "a diff since a checkpoint has only the later changes, whatever the agent has told git to ignore" {
	agent s 'echo one >first; echo second >.gitignore'
	session checkpoint s seen
	agent s 'echo two >second; rm first'
	same "$(session diff s --since seen --name-status)" "$(printf 'D\tfirst\n' && session diff s --name-status -- second)"
	run -125 session diff s --since unknown
	says "no checkpoint 'unknown'"
	run -2 session diff s s --since seen
}

@test "one step commits the winner and discards the other attempts, even one that still runs" {
	agent try-4 'touch bystander'
	three_attempts
	session fork try-1 mine
	session run -d -n try-3 sleep 1000
	session commit try-2 --discard-others
	same "$(grep try notes) $(names)" "try-2 mine try-4"
	session undo
	same "$(grep try notes) $(names)" "try-2 mine try-1 try-3 try-4"
}

@test "the other attempts stay if the winner does not land, and a namesake is no attempt" {
	three_attempts
	session discard try-3
	agent try-3 'touch namesake'
	run -2 session commit try-3 --discard-others
	says "not started with --count"
	run -1 session commit try-1 --discard-others --test false
	session commit try-1 --discard-others --dry-run
	same "$(names)" "try-1 try-2 try-3"
	session commit try-1 --discard-others
	same "$(names)" try-3
}
