#!/usr/bin/env bats
# shellcheck disable=SC2016

load ../lib/common
load ../lib/settings

HOOKS=$BATS_TEST_DIRNAME/../../hooks

@test "each hook runs at its moment, on the host, and is told of the session" {
	note='echo $SESSION_HOOK $SESSION_HOOK_NAME $SESSION_HOOK_STATUS $(ls) >>~/log'
	user_settings {pre-run,post-run,pre-commit,post-commit,post-discard}" = $note" \
		'pre-run = test "$SESSION_HOOK_PROJECT" = "$PWD"'
	run -3 agent a 'touch file; exit 3'
	session commit a --dry-run
	session commit a
	agent b 'touch other'
	session discard b
	same "$(cat ~/log)" "pre-run a
post-run a 3
pre-commit a
post-commit a file
pre-run b file
post-run b 0 file
post-discard b file"
}

@test "a hook that fails before a run or a commit stops it, and one after only warns" {
	user_settings 'pre-run = false'
	run -125 agent s 'echo ran'
	says 'pre-run hook failed'
	lacks ran

	user_settings 'post-run = false' 'pre-commit = test -e ~/ok' 'post-commit = false'
	run -125 session run -n s --commit touch file
	run -1 session commit s
	says 'config.ini:2'
	[ ! -e file ]
	touch ~/ok
	run -0 session commit s
	says 'post-commit hook failed'
	[ -e file ]
}

@test "test-before-commit runs the tests in the sandbox, and commits nothing of theirs" {
	program check 'touch dropping ~/ran; grep -q good result'
	user_settings "pre-commit = $HOOKS/test-before-commit ./check"
	agent s 'echo bad >result'
	run -1 session commit s
	agent s 'echo good >result'
	session commit s
	same "$(ls)" $'check\nresult'
	[ ! -e ~/ran ]
	run -0 session list
	lacks tests-
}

@test "test-before-commit tests the merged result" {
	user_settings "pre-commit = $HOOKS/test-before-commit test ! -e one -o ! -e two"
	agent a 'touch one'
	agent b 'touch two'
	session commit a
	run -1 session commit b
	rm one
	session commit b
	session run --direct -n direct true
	session commit direct
}

@test "refuse-secrets names the files that gain a secret, and not the secret" {
	key=ghp_$(printf 'a%.0s' {1..36})
	put old "$key"
	user_settings "pre-commit = $HOOKS/refuse-secrets"
	agent s "rm old; echo plain >a; printf 'x\ntoken=%s\n' $key >'my conf'"
	run -1 session commit s
	says '  my conf'
	lacks "$key"
	lacks '  old'
	agent s "echo '$key # not a secret' >'my conf'"
	session commit s
}

@test "notify tells of a detached session's end, and of no other" {
	program ~/bin/notify-send 'echo "$3" >>~/notified'
	PATH=~/bin:$PATH
	user_settings "post-run = $HOOKS/notify"
	agent attached true
	session run -d -n away -- sh -c 'exit 3'
	eventually test -s ~/notified
	same "$(cat ~/notified)" 'away failed with status 3'
	session run -d -n long -- sleep 100
	session stop long
	eventually grep -qx 'long was stopped' ~/notified
}

@test "the project's scripts that hooks name are held, so a commit does not run the agent's" {
	program scripts/after 'echo users >>~/ran'
	program real 'echo made-up'
	ln -s real key
	user_settings 'post-commit = "scripts/after" scripts; test ! -e ./later || sh ./later' \
		'env-command = KEY=sh key'
	agent s 'echo "echo agents >>~/ran" | tee scripts/after scripts/plain later real'
	run -0 session commit s
	says 'a command in your settings names it'
	same "$(cat ~/ran)" users
	same "$(grep -rl agents .)" ./scripts/plain
	session commit s --allow scripts/after
	same "$(cat ~/ran)" $'users\nagents'
}
