#!/usr/bin/env bats
# shellcheck disable=SC2016
# A session on a terminal.

load ../lib/common
load ../lib/sandbox
load ../lib/screen

shell() {
	screen_start "PS1='host> ' bash --norc"
	screen_shows 'host> '
}

enter() {
	screen_keys "$1" Enter
}

# asked COUNT: what is typed before a question is shown is thrown away.
asked() {
	[ "$(screen | grep -c 'keep or discard')" = "$1" ]
}

@test "the agent gets a terminal of its own, whichever streams are terminals" {
	cat >devices <<-'EOF'
		for stream in 0 1 2; do
			if [ -t "$stream" ]; then found="$found $(stat -Lc %d "/proc/$$/fd/$stream")"; fi
		done
		echo "devices:$found " >/dev/tty
	EOF
	real=$(stat -c %d /dev/pts)
	for streams in '' '</dev/null' '| cat' '</dev/null 2>/dev/null' '>/dev/null 2>&1'; do
		run -0 on_terminal "sh devices $streams"
		says " $real "
		run -0 on_terminal "session run sh devices $streams"
		[[ $output =~ devices:\ [0-9] ]]
		lacks " $real "
	done
}

@test "size and resizes reach the command" {
	screen_start "session run sh -c 'trap \"stty size\" WINCH; stty size; while :; do sleep 0.05; done'"
	screen_shows '40 100'
	own_tmux resize-window -x 77 -y 33
	screen_shows '33 77'
}

@test "Ctrl-C interrupts the command, and the terminal's modes come back" {
	screen_start "stty -g >../before; session run sh -c 'stty -echo; echo ready; sleep infinity'
		echo \"status \$?\"; stty -g >../after"
	screen_shows ready
	screen_keys C-c
	screen_shows 'status 130'
	screen_shows 'ended: 0'
	cmp ../before ../after
}

@test "Ctrl-Z suspends it, and fg brings it back" {
	shell
	enter "session run sh -c 'echo \$((6 * 7)); read -r line; echo \"got \$line\"'"
	screen_shows 42
	screen_keys C-z
	screen_shows Stopped
	enter 'echo "shell $((1 + 1))"'
	screen_shows 'shell 2'
	enter fg
	enter words
	screen_shows 'got words'
}

@test "in the background it leaves the terminal alone until it needs it" {
	shell
	enter "set -b; session run sh -c 'echo \$((6 * 7)); read -r line; echo \"got \$line\"' &"
	screen_shows 42
	screen_shows Stopped
	enter fg
	enter words
	screen_shows 'got words'
}

@test "in a pipeline, the keyboard is for whoever reads it" {
	screen_start "session run sh -c 'echo ready; exec sleep infinity' |
		{ head -1; read -r line </dev/tty; echo \"pager got \$line\"; }"
	screen_shows ready
	enter first
	screen_shows 'pager got first'
	screen_keys C-c
	own_tmux new-window -c "$PWD" "echo piped | session run sh -c 'cat; read -r line </dev/tty; echo \"agent got \$line\"'; read -r"
	screen_shows piped
	enter second
	screen_shows 'agent got second'
}

@test "a shell in a session has job control" {
	screen_start "session run --env 'PS1=inner> ' bash --norc"
	screen_shows 'inner> '
	enter "sh -c 'echo \$((6 * 7)); exec sleep infinity'"
	screen_shows 42
	screen_keys C-z
	screen_shows Stopped
	enter 'kill -9 %1; wait; exit 3; exit 3'
	screen_shows 'ended: 3'
}

@test "a shell in a session does not notice a checkpoint" {
	screen_start "session run -n s --env 'PS1=inner> ' bash --norc"
	screen_shows 'inner> '
	enter "sh -c 'echo \$((6 * 7)); read -r line; echo \"got \$line\"'"
	screen_shows 42
	for label in one two three; do
		session checkpoint s "$label"
	done
	enter words
	screen_shows 'got words'
	run ! screen_has Stopped
}

@test "closing the terminal ends a run in a pipeline, and keeps its work" {
	screen_start "session run -n s sh -c 'echo work >file; echo ready; sleep infinity' | cat"
	screen_shows ready
	own_tmux kill-server
	run -129 session wait s
	same "$(session exec s cat file)" work
}

@test "the question at the end shows a diff, and commits" {
	screen_start "PAGER=cat session run sh -c 'echo brand-new >file'"
	screen_shows 'keep or discard'
	enter d
	screen_shows '+brand-new'
	eventually asked 2
	enter c
	screen_shows 'ended: 0'
	same "$(cat file)" brand-new
}

@test "the question keeps by default, and can discard" {
	screen_start 'session run -n s touch file; session run -n s echo again'
	screen_shows 'keep or discard'
	screen_keys Enter
	screen_shows "kept 's'"
	eventually asked 2
	enter x
	screen_shows 'ended: 0'
	no_sessions
	[ ! -e file ]
}

@test "a log cannot drive the terminal" {
	session run -d -n d -- printf '\033[31mred\033[0m \033]0;title\a\n'
	session wait d
	[[ $(session log d) = *$'\033]0;title'* ]]
	run -0 on_terminal 'session log d'
	says "red \\"
	lacks $'\033]0'
}

@test "the modes that the agent leaves the terminal in hide nothing of its diff" {
	cat >script <<-'EOF'
		printf '%200s the tail %200s\n' '' . >file
		printf '\033[?7l\033[1;2r'
	EOF
	screen_start 'PAGER=cat session run sh script'
	screen_shows 'keep or discard'
	enter d
	eventually asked 2
	screen_shows 'the tail'
	enter x
	screen_shows 'ended: 0'
}

@test "a shell in a session does not notice the pause in which a busy directory is renamed" {
	mkdir dir
	touch dir/file
	screen_start "session run -n s --env 'PS1=inner> ' bash --norc"
	screen_shows 'inner> '
	enter "sh -c 'touch dir/file; mv dir new; echo \$((6 * 7)); read -r line; echo \"got \$line\"'"
	screen_shows 42
	enter words
	screen_shows 'got words'
	run ! screen_has Stopped
}
