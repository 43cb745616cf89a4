#!/usr/bin/env bats

load agents
load ../lib/screen

# Claude Code draws a rule across the screen above its prompt.
rule_is() {
	screen | grep -qxE "(─){$1}"
}

type_line() {
	screen_keys -l "$1"
	screen_shows "$1"
	screen_keys Enter
}

start_claude() {
	type_line "session run -n $1 claude --dangerously-skip-permissions"
}

start_shell() {
	start_provider
	jq -n --arg key "${ANTHROPIC_API_KEY: -20}" '{hasCompletedOnboarding: true, theme: "dark",
		bypassPermissionsModeAccepted: true, customApiKeyResponses: {approved: [$key]}}' >~/.claude.json
	screen_start "PS1='shell> ' bash --norc"
	screen_shows 'shell>'
}

@test "Claude Code's screen follows a resize and Ctrl-Z, and asks for trust only once" {
	start_shell
	start_claude first
	screen_shows 'trust this folder'
	screen >&2
	false
}
