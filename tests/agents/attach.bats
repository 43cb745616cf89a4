#!/usr/bin/env bats
# Real agents lose their terminal in the midst of a task.

load agents
load ../lib/screen

teardown() {
	session stop s &>/dev/null || true
	session wait s &>/dev/null || true
	scratch_cleanup
}

# terminal NAME COLUMNS ROWS COMMAND: opens another one, which the screen_ functions then use.
terminal() {
	own_tmux new-session -d -s "$1" -x "$2" -y "$3" -c "$PWD" "$4; echo \"ended: \$?\"; read -r"
}

activity_is() {
	[ "$(session list --json | jq -r '.sessions[0].activity')" = "$1" ]
}

# press KEY CONDITION...: agents ignore a key that comes sooner than a person could have read.
press() {
	local deadline=$((SECONDS + 3))

	screen_keys "$1"
	until "${@:2}"; do
		((SECONDS < deadline)) || return
		sleep 0.05
	done
}

enter() {
	screen_keys "$1"
	screen_shows "$1"
	eventually press Enter "${@:2}"
}

screen_lacks() {
	! screen_has "$1"
}

# Both agents draw a rule across the screen.
rule_is() {
	own_tmux capture-pane -p | grep -qxE "(─){$1}"
}

# Claude Code's permission prompt. Above it, a spinner turns.
dialog() {
	own_tmux capture-pane -p | sed -n '/^ Bash command/,$p'
}

dialog_is() {
	[ "$(dialog)" = "$1" ]
}

@test "Claude Code waits at a permission prompt, outlives its terminal, and finishes on another" {
	start_provider
	unset ANTHROPIC_API_KEY
	export ANTHROPIC_AUTH_TOKEN=made-up
	jq -n --arg p "$PROJECT" '{hasCompletedOnboarding: true,
		projects: {($p): {hasTrustDialogAccepted: true}}}' >~/.claude.json
	mkdir -p ~/.config/session
	# shellcheck disable=SC2016
	echo 'attention = echo "$SESSION_HOOK_REASON: $SESSION_HOOK_MESSAGE" >>../calls' >~/.config/session/config.ini
	screen_start 'sleep infinity'
	terminal first 100 40 'session run -n s claude --permission-mode default'
	screen_shows 'for shortcuts'
	enter 'run <<echo two >notes>>' grep -q 'echo two' "$REQUESTS"
	screen_shows 'Do you want to proceed?'

	# Its answer to a key shows that it has had the processor since it asked, whatever the load.
	eventually press Down screen_lacks '❯ 1. Yes'
	answered=$(date +%s)
	eventually activity_is waiting
	read -r _ since _ < <(cat "$STORE"/projects/*/sessions/s/activity)
	((since <= answered + 1))
	eventually grep -s '^waiting: .*echo two >notes' ../calls
	rm ../calls # a commit would hold what a hook's file names
	screen_shows 'esc to cancel'
	before=$(dialog)

	own_tmux kill-session -t first
	terminal second 70 30 'session attach s'
	eventually rule_is 70
	screen_shows 'Do you want to proceed?'
	own_tmux kill-session -t second
	terminal third 100 40 'session attach s'
	eventually dialog_is "$before"

	eventually press 1 screen_has MOCK_DONE
	eventually activity_is 'done'
	enter /exit screen_has 'keep or discard'
	screen_keys c Enter
	screen_shows 'ended: 0'
	same "$(cat notes)" two
	same "$(screen | grep -B1 '^ended' | head -1)" "hint: 'session resume s' continues the conversation"
}

# Codex's whole screen, but for the line with its spinner and its clock.
steady_screen() {
	own_tmux capture-pane -p | sed 's/.*esc to interrupt.*/Working/'
}

steady_screen_is() {
	[ "$(steady_screen)" = "$1" ]
}

@test "Codex outlives its terminal in the midst of a command, and finishes on another" {
	task='run <<touch started; until test -e /tmp/go; do sleep 0.1; done>>'
	use_codex
	screen_start 'sleep infinity'
	terminal first 100 40 'session run -n s codex --dangerously-bypass-approvals-and-sandbox'
	screen_shows 'YOLO mode'
	enter "$task" session exec s test -e started
	eventually activity_is working
	screen_shows 'Running touch started'
	screen_shows '· run <<'
	before=$(steady_screen)

	own_tmux kill-session -t first
	terminal second 80 24 'session attach s'
	eventually rule_is 80
	screen_shows "$task"
	own_tmux kill-session -t second
	terminal third 100 40 'session attach s'
	eventually steady_screen_is "$before"
	session exec s touch /tmp/go
	screen_shows MOCK_DONE
	eventually activity_is 'done'
	same "$(screen | grep -cF "$task")" 1
	enter /quit screen_has 'keep or discard'
	screen_keys c Enter
	screen_shows 'ended: 0'
	[ -e started ]
}
