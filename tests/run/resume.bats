#!/usr/bin/env bats
# shellcheck disable=SC2016
# Starting an agent again. tests/agents/resume.bats does it with the real ones.

load ../lib/common
load ../lib/fake-agent
load ../lib/sandbox
load ../lib/screen

setup() {
	scratch_home
	fake_agent
}

# The agent's arguments in the last "run", with ID for the conversation's id.
arguments() {
	sed -nE 's/[0-9a-f-]{36}/ID/; s/^arguments: //p' <<<"$output"
}

@test "an agent keeps its options and its conversation, but not its first prompt" {
	session run -n s ai --model big -q first --level=3 --dirs a b
	run -0 session resume
	same "$(arguments)" '--model big -q --level=3 --dirs a b --load ID'
	run -0 session resume s -- --second '$one'
	same "$(arguments)" '--model big -q --level=3 --dirs a b --load ID -- --second $one'
	says 'history: first|--second $one'
	same "$(session list --json | jq -r '.sessions[0].command[4]')" first
}

@test "a headless agent is told to continue" {
	session run -n s ai -p first
	run -0 session resume s
	says 'history: first|Continue'
}

@test "each session resumes its own conversation, before and after a commit" {
	session run -n a ai '!touch a'
	session run -n b ai '!touch b'
	session commit a
	session commit b
	no_sessions
	run -0 session resume a
	says 'history: !touch a'
	# That run wrote nothing to the conversation, and the other one is newer.
	run -0 session resume a -- '!ls'
	says $'history: !touch a|!ls\na\nb'
	run -0 session resume b -- more
	says 'history: !touch b|more'
}

@test "the conversation outlasts a sync, a fork and a commit that keeps the session" {
	session run -n s ai '!touch one two'
	session commit s -- one
	touch users
	run -0 session resume --sync s -- '!ls'
	says $'history: !touch one two|!ls\none\ntwo\nusers'
	session fork s other
	run -0 session resume other -- forked
	says '|!ls|forked'
	run -0 session resume s
	lacks forked
}

@test "the run's flags and its directory come back, also after a commit" {
	git_project
	mkdir web ~/data ~/more
	echo shown | tee ~/data/file ~/more/file
	cp ~/bin/ai ~/bin/wrapper
	(cd web && session run -n s --commit --profile ai --ro ~/data --net none --env A=secret wrapper first)
	run -0 session resume --ro ../more -- '!pwd; cat ~/data/file ~/more/file; echo "${A-unset}"'
	says "$PROJECT/web"$'\nshown\nshown\nunset'
	says 'A is not set'
	same "$(grep -rls secret "$STORE" --include state)" ''
}

@test "a variable from --env that now comes another way is not said to be unset" {
	session run -n s --net none --env A=1 --env B=1 --env C=1 ai first
	mkdir -p ~/.config/session
	echo 'token = A other.test' >~/.config/session/config.ini
	A=made-up-token run -0 session resume --env B=2 -- '!echo "$A"'
	says placeholder-for-A
	says 'A comes from your settings or your environment this time'
	lacks 'session: B'
	says 'C is not set'
}

@test "an agent that had no conversation yet starts one" {
	session run -n s ai -q
	run -0 session resume s -- first
	says 'no conversation yet'
	same "$(arguments)" '-q -- first'
}

@test "any other command runs again, and takes no prompt" {
	agent s 'echo again >>file'
	session resume s
	same "$(session exec s cat file)" $'again\nagain'
	run -125 session resume s -- more
	says 'no profile says how'
}

@test "a running or discarded session is not resumed" {
	start s 'echo ready; sleep infinity'
	run -125 session resume s
	says 'running already'
	session stop s
	session discard s
	run -125 session resume s
	says 'session undo s'
}

@test "resume goes into the background" {
	session run -n s ai -p first
	same "$(session resume -d s -- second)" s
	session wait s
	run -0 session log s
	says 'history: first|second'
}

@test "an agent that had a screen gets a terminal in the background" {
	session run -n s ai first
	session resume -d s -- '![ -t 0 ] && touch had-terminal'
	session wait s
	session exec s test -e had-terminal
}

@test "the last line on a terminal is the command that resumes" {
	for ending in --keep --commit; do
		run -0 on_terminal "session run -n s $ending ai '!touch file'"
		[[ ${lines[-1]} = *"'session resume s'"* ]]
	done
	run -0 on_terminal 'session run -n s --rm ai first'
	lacks 'session resume'
}

@test "a shell in between does not make resume forget the agent" {
	session run -n s ai first
	session run -n s <<<'touch looked'
	run -0 session resume s -- second
	says 'history: first|second'
}
