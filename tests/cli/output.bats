#!/usr/bin/env bats
# Help, colour, pagers, and output that cannot be written.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/screen

commands() {
	basename -s .c "$BATS_TEST_DIRNAME"/../../src/cli/cmd/*.c
}

@test "every command is listed, and has help with an example that fits the screen" {
	overview=$(session --help)
	same "$(session help)" "$overview"
	for command in $(commands); do
		grep -q "^  $command " <<<"$overview"
		run -0 session "$command" --help
		says "usage: session $command"
		sed -n '/^Example/,$p' <<<"$output" | grep -q "session .*$command"
		same "$(session help "$command")" "$output"
		same "$(session "$command" -h)" "$output"
		same "$(grep '.\{81\}' <<<"$output"$'\n'"$overview")" ""
	done
	[ ! -e "$STORE" ]
}

@test "a mistyped command or option gets a suggestion" {
	run -2 session comit
	says "did you mean 'session commit'?"
	run -2 session help reveiw
	says "did you mean 'session review'?"
	run -2 session diff --stats
	says "did you mean --stat?"
	run -2 session xyzzy
	lacks "did you mean"
}

@test "what other tools call a command suggests ours" {
	for pair in rm:discard ls:list show:diff merge:commit; do
		run -2 session "${pair%:*}"
		says "did you mean 'session ${pair#*:}'?"
	done
}

@test "colour is for terminals that can show it, unless NO_COLOR is set" {
	agent s 'echo new >a'
	export PAGER=cat
	run -0 on_terminal 'session diff s'
	says $'\033[32m+new'
	run -0 on_terminal 'NO_COLOR= session diff s'
	says $'\033[32m+new'
	run -0 session diff s --color=always
	says $'\033[32m+new'
	for plain in 'NO_COLOR=1 session diff s' 'TERM=dumb session diff s' 'session diff s | cat' \
		'session diff s --color=never' 'NO_COLOR=1 session status s'; do
		run -0 on_terminal "$plain"
		lacks $'\033'
	done
	run -2 session diff s --color=blue
}

paged_by() {
	run -0 on_terminal 'session diff s'
	says "$1:"
}

@test "the pager is chosen as git chooses it, but never by a repository" {
	git_project
	agent s 'echo new >a'
	export PAGER='sed s/^/plain:/'
	git config core.pager 'sed s/^/repository:/'
	paged_by plain
	git config --global core.pager 'sed s/^/setting:/'
	paged_by setting
	export GIT_PAGER='sed s/^/git:/'
	paged_by git
	export SESSION_PAGER='sed "s/^/$LESS:/"'
	paged_by FRX
	says $'\033[32m+new'
	run -0 session diff s
	lacks "FRX:"
}

@test "a pager that is missing, or quits early, loses nothing and is no error" {
	agent s 'seq 100000 >a'
	run -0 on_terminal 'PAGER=no-such-pager session diff s --stat'
	says "cannot run 'no-such-pager'"
	says "1 file changed"
	run -0 on_terminal 'PAGER="head -1" session diff s'
	same "${#lines[@]}" 1
}

@test "session waits for its pager, also through Ctrl-C" {
	agent s 'seq -f "line %g." 200 >a'
	screen_start 'trap : INT; session diff s'
	screen_shows "+line 1."
	screen_keys C-c
	eventually eval 'screen_keys G; screen_has "+line 200."'
	run ! screen_has ended
	screen_keys q
	screen_shows "ended: 0"
}

@test "a reader that goes away ends session quietly, even if SIGPIPE was ignored" {
	agent s 'seq 100000 >a'
	run -141 bash -c 'trap "" PIPE; session diff s | head -c 0; exit "${PIPESTATUS[0]}"'
	same "$output" ""
}

@test "a full stdout is an error" {
	agent s 'seq 100000 >a'
	for command in --help 'diff s' 'diff s --exit-code' 'status s' 'list --json'; do
		run -125 bash -c "session $command >/dev/full"
		says "cannot write to standard output"
	done
}

@test "JSON has a version, is ASCII, and keeps names that are not UTF-8" {
	agent s 'touch "$(printf "bad\377")" "$(printf "\303\274\033")"'
	run -0 session status s --json
	says '{"version": 1, '
	says "{\"base64\": \"$(printf 'bad\377' | base64)\"}"
	says '"\u00FC\u001B"'
}
