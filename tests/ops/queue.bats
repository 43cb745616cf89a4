#!/usr/bin/env bats
# The merge queue: several sessions in one commit, and the test of each merged result.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/fake-agent
load ../lib/settings

# The test passes while the names in "uses" are all in "defined".
setup() {
	scratch_home
	echo old | tee defined >uses
	seq 9 >notes
	echo '*.log' >.gitignore
	git_project
	CHECK='! grep -vxFf defined uses'
}

names() {
	session list --json | jq -r '.sessions[].name' | sort | xargs
}

# held_test SESSION [SCRIPT]: commits in the background, with a test that waits for "let_pass".
held_test() {
	background session commit "$1" --test "${2:-true}; touch /tmp/began; until [ -e /tmp/go ]; do sleep 0.02; done" 2>../said
	COMMIT=$!
	test_began "$1" 1
}

# test_began SESSION COUNT
test_began() {
	eventually has_started "$2"
	eventually is_running "test-of-$1"
	eventually session exec "test-of-$1" test -e /tmp/began
}

has_started() {
	[ "$(grep -c 'testing\|runs again' ../said)" = "$1" ]
}

is_running() {
	session list --json | jq -e --arg name "$1" '.sessions[] | select(.name == $name) | .running'
}

let_pass() {
	session exec "test-of-$1" touch /tmp/go || true
}

commit_ends_with() {
	local status=0

	wait "$COMMIT" || status=$?
	same "$status" "$1"
}

@test "of two sessions that pass alone and fail together, the second is skipped and the rest land" {
	agent renames 'echo new | tee defined >uses'
	agent calls 'echo old >more; touch untouched'
	agent last 'touch last'
	session exec calls sh -c '! grep -vxFf defined uses more'
	run -1 session commit renames calls last --test 'cat uses more 2>/dev/null | grep -vxFf defined; [ $? = 1 ]'
	says "cannot commit 'calls': the test failed with status 1"
	says $'\n  old\n'
	says "skipped 'calls'"
	same "$(echo *) $(cat uses) $(names)" "defined last notes uses new calls"
	same "$(cat "$STORE"/projects/*/sessions/calls/test.log)" old
	session undo
	[ ! -e last ]
}

@test "the test sees just what would land, and nothing that it writes is kept" {
	agent s 'sed -i s/1/agent/ notes; rm uses; echo held >.envrc; echo ignored >agent.log; touch left'
	sed -i s/9/user/ notes
	echo warm >build.log
	session commit s --test 'touch dropping ~/dropping; echo test >>notes
		[ "$(xargs <notes)" = "agent 2 3 4 5 6 7 8 user test" ] &&
		[ "$(echo * .env*)" = "build.log defined dropping notes .env*" ]' -- notes uses
	same "$(xargs <notes) $(echo *) $(names)" "agent 2 3 4 5 6 7 8 user build.log defined notes s"
	[ ! -e ~/dropping ]
}

@test "the setting tests every kind of commit, unless --no-test says not to" {
	user_settings "test = $CHECK"
	run -125 session run -n s --commit -- sh -c 'echo unknown >>uses'
	says "the test failed"
	run -0 session review s <<<$'a\nc\nq'
	says "the test failed"
	run -1 session commit s
	same "$(cat uses)" old
	session commit s --no-test
	agent s 'echo unknown >>defined'
	run -0 session review s <<<$'a\nc'
	says "testing 's'"
	same "$(xargs <defined) $(names)" "old unknown "
}

@test "the test is confined as the session was" {
	mkdir ~/data
	session run -n shown --ro ~/data touch one
	agent hidden 'touch two'
	run -1 session commit shown hidden --test 'ls ~/data'
	same "$(names)" hidden
}

@test "if the project moves during the test, it runs again on what would land now" {
	agent s 'echo old >>uses'
	held_test s "$CHECK || exit 3"
	echo new >defined
	let_pass s
	commit_ends_with 1
	grep "'defined' changed during the test" ../said
	grep "status 3" ../said
	same "$(cat uses) $(names)" "old s"
}

@test "what the session gains during the test does not land untested" {
	agent s 'echo old >>uses'
	held_test s "$CHECK || exit 3"
	agent s 'echo unknown >>uses'
	let_pass s
	commit_ends_with 1
	same "$(cat uses)" old
}

@test "an ignored file that changes during the test holds nothing up" {
	agent s 'touch new'
	held_test s
	echo more >>server.log
	let_pass s
	commit_ends_with 0
	has_started 1
	[ -e new ]
}

@test "a project that never rests stops the commit after three tests" {
	agent s 'touch new'
	held_test s
	for round in 1 2 3; do
		test_began s "$round"
		echo "$round" >>notes
		let_pass s
	done
	commit_ends_with 1
	grep "each of 3 runs of the test; the last was 'notes'" ../said
	[ ! -e new ]
}

@test "a signal ends the test, and leaves no trace of it" {
	agent s 'touch new'
	held_test s
	kill "$COMMIT"
	commit_ends_with 143
	same "$(names)" s
	[ ! -e new ]
}

@test "a kill ends the test too, and the next command removes its session" {
	only_s() { [ "$(names)" = s ]; }
	agent s 'touch new'
	session run -n test-of-mine --keep true
	held_test s
	kill -9 "$COMMIT"
	commit_ends_with 137
	session discard test-of-mine
	eventually only_s
	[ ! -e new ]
}

@test "the test gets the agent's packages, whole, if the work declares any" {
	echo node_modules >>.gitignore
	git commit -qam ignore
	mkdir -p node_modules/old
	agent s 'mkdir node_modules/new; echo new >node_modules/new/index.js; touch uses-new agent.log'
	mkdir node_modules/users
	run -1 session commit s --test 'cat node_modules/new/index.js'
	lacks 'with its packages'
	agent s 'echo new >package.json'
	run -0 session commit s --test 'cat node_modules/new/index.js && [ ! -e agent.log ] &&
		[ "$(ls node_modules | xargs)" = "new old" ]'
	says 'with its packages'
	same "$(echo node_modules/*)" 'node_modules/old node_modules/users'
}

@test "a branch that moves just before the commit is tested again" {
	agent s 'touch new'
	git switch -qc theirs
	git commit -q --allow-empty -m empty
	touch breaks
	git add breaks
	git commit -qm breaks
	git switch -q main
	git branch all theirs~
	# The commit holds the index from the moment that its test is accepted.
	mkdir ~/bin
	cat >~/bin/git <<-EOF
		#!/bin/sh
		[ ! -L "$PROJECT/.git/index.lock" ] || cp "$PROJECT"/.git/refs/heads/theirs "$PROJECT"/.git/refs/heads/all
		exec $(command -v git) "\$@"
	EOF
	chmod +x ~/bin/git
	PATH=~/bin:$PATH run -1 session commit s --branch all --test '[ ! -e breaks ]'
	says "'breaks' changed during the test"
	same "$(git rev-parse all)" "$(git rev-parse theirs)"
}

@test "a failure goes to the agent once, with the merged result and the latest output" {
	fake_agent
	session run -n s ai -p '!echo old >>uses'
	echo new >defined
	run -1 session commit s --test 'echo first output; false'
	run -1 session commit s --test "$CHECK"
	says "'session resume --sync s'"
	run -0 session resume --sync s
	says "with status 1: $CHECK"
	says "ended with:|  old|  old"
	lacks "first output"
	same "$(session exec s cat defined)" new
}

@test "a conflict is skipped and goes to the agent, in files or in git commits" {
	fake_agent
	agent first 'sed -i s/5/first/ notes; git commit -qam first'
	session run -n files ai -p '!sed -i s/5/files/ notes'
	session run -n commits ai -p '!sed -i s/5/commits/ notes; git commit -qam second'
	agent last 'touch last'
	run -1 session commit first files commits last
	same "$(names)" "commits files"
	for name in files commits; do
		run -0 session resume --sync "$name"
		says "Your work conflicts"
		session exec "$name" grep '^<<<<<<<' notes
	done
}

@test "the commands that settle a conflict keep the test, unless they leave markers" {
	agent s 'sed -i s/5/agent/ notes'
	sed -i s/5/user/ notes
	run -1 session commit s --test false
	says "'session commit s --test false --prefer session'"
	says "'session commit s --markers --no-test'"
}

@test "a wrong queue commits nothing" {
	agent a 'touch a'
	agent b 'touch b'
	run -125 session commit a typo
	run -2 session commit a a
	for command in commit diff; do
		run -2 session "$command" a notes
		says "paths go after '--'"
	done
	run -2 session commit a b -- a
	run -2 session commit a b --discard-others
	run -2 session commit a --test ' '
	run -2 session commit a --test true --no-test
	same "$(names)" "a b"
}

@test "work for a branch is tested as that branch will have it" {
	echo dirty >>notes
	agent a 'touch one'
	agent b 'touch two'
	agent c 'touch three'
	run -1 session commit a b c -m work --branch all --test 'echo * $(tail -1 notes); [ ! -e one ] || [ ! -e two ]'
	says "defined notes one two uses 9"
	same "$(git ls-tree --name-only all | xargs)" ".gitignore defined notes one three uses"
	same "$(echo *) $(names)" "defined notes uses b"
}
