# shellcheck shell=bash
# Terminals for tests: a bare pty, and a screen that a user could look at and type into.

# on_terminal COMMAND: prints all that a shell command wrote to its pty, and returns its status.
on_terminal() {
	TERM=${TERMINAL:-xterm} SHELL=/bin/bash script -qec "$1" /dev/null </dev/null | sed 's/\r$//'
	return "${PIPESTATUS[0]}"
}

own_tmux() {
	tmux -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

# screen_start COMMAND: runs a shell command on a screen of 100 by 40, then shows "ended: STATUS".
screen_start() {
	background env SHELL=/bin/bash tmux -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" -D </dev/null &>/dev/null
	eventually own_tmux -N set-option -g status off 2>/dev/null
	own_tmux new-session -d -x 100 -y 40 -c "$PWD" "$1; echo \"ended: \$?\"; read -r"
}

screen() {
	own_tmux capture-pane -p -J
}

screen_has() {
	[[ $(screen) == *"$1"* ]]
}

# screen_shows TEXT: waits for it.
screen_shows() {
	eventually screen_has "$1" || { screen >&2 && return 1; }
}

# screen_keys KEY...: text, or tmux's names such as Enter, Tab and C-c.
screen_keys() {
	own_tmux send-keys -- "$@"
}
