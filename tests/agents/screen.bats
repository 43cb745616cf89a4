#!/usr/bin/env bats

load agents
load ../lib/screen

# Claude Code draws a rule across the screen above its prompt.
rule_is() {
	own_tmux capture-pane -p | grep -qxE "(─){$1}"
}

screen_lacks() {
	! screen_has "$1"
}

# insist TEXT COMMAND...: repeats it until the screen shows the text. Claude Code ignores an
# answer that comes sooner than a person could have read the question.
insist() {
	local deadline

	for _ in {1..6}; do
		"${@:2}"
		for ((deadline = SECONDS + 5; SECONDS < deadline; )); do
			screen_has "$1" && return
			sleep 0.05
		done
	done
	screen_shows "$1"
}

# enter LINE TEXT
enter() {
	screen_keys "$1"
	screen_shows "$1"
	insist "$2" screen_keys Enter
}

start_claude() {
	enter clear 'shell>'
	eventually screen_lacks clear
	enter "session run -n $1 --keep claude --dangerously-skip-permissions" "$2"
}

# While it starts, it may draw the question anew, and so take a yes for a no.
trust_folder() {
	! screen_has "isn't trusted" || start_claude first 'Trust this folder?'
	screen_has '❯ Yes' || insist '❯ Yes' screen_keys Down
	screen_keys Enter
}

@test "Claude Code's screen follows a resize and Ctrl-Z, and asks for trust only once" {
	start_provider
	unset ANTHROPIC_API_KEY
	export ANTHROPIC_AUTH_TOKEN=made-up
	mkdir ~/.claude
	echo '{"skipDangerousModePermissionPrompt": true}' >~/.claude/settings.json
	echo '{"hasCompletedOnboarding": true}' >~/.claude.json
	screen_start "PS1='shell> ' bash --norc"
	screen_shows 'shell>'

	start_claude first 'Trust this folder?'
	insist 'bypass permissions on' trust_folder

	eventually rule_is 100
	own_tmux resize-window -x 120 -y 30
	eventually rule_is 120

	screen_keys C-z
	screen_shows Stopped
	enter 'clear; expr 6 "*" 7007' 42042
	enter fg 'bypass permissions on'
	enter 'run <<echo two >notes>>' MOCK_DONE
	enter /exit "kept 'first'"

	same "$(cat notes)" one
	run -0 session commit first
	lacks held
	same "$(cat notes)" two
	grep -qF 'echo two' ~/.claude/history.jsonl

	start_claude second 'bypass permissions on'
	insist 'run <<echo two >notes>>' screen_keys Up
	screen_keys C-u
	enter /exit "kept 'second'"
}
