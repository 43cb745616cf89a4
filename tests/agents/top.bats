#!/usr/bin/env bats
# The dashboard, with real agents behind it.

load agents
load ../lib/screen

teardown() {
	session stop fix docs &>/dev/null || true
	scratch_cleanup
}

row_matches() {
	screen | grep -Eq "$1"
}

# Claude Code ignores a key that comes sooner than a person could have read the question.
answer_until() {
	screen_has "$2" || { screen_keys "$1" && sleep 0.3 && screen_has "$2"; }
}

@test "a prompt of one word is the task" {
	use_codex
	session run -n fix -- "${CLAUDE[@]}" tidy </dev/null
	session run -n docs -- "${CODEX[@]}" document </dev/null
	same "$(session list --json | jq -r '.sessions[].task')" $'document\ntidy'
}

@test "the dashboard starts Claude Code, shows its question, and lets the user answer" {
	use_codex
	unset ANTHROPIC_API_KEY
	export ANTHROPIC_AUTH_TOKEN=made-up
	jq -n --arg p "$PROJECT" '{hasCompletedOnboarding: true,
		projects: {($p): {hasTrustDialogAccepted: true}}}' >~/.claude.json
	session run -d -n docs -- "${CODEX[@]}" 'run <<seq 3 >api>>'
	screen_start 'tmux resize-window -x 80 -y 24; LC_ALL=C.UTF-8 session top'
	screen_shows '? keys'
	screen_keys n 'claude --permission-mode default' Enter 'run <<echo two >notes>>' Enter fix Enter
	eventually row_matches '^> fix +waiting .* run <<echo two'
	eventually row_matches '^  docs +done .* \+3 -0 .* run <<seq 3'
	screen_shows 'The agent says:'
	screen_shows 'Do you want to proceed?'

	screen_keys a
	eventually row_matches '^ Bash command'
	eventually answer_until 1 MOCK_DONE
	screen_keys "C-\\"
	eventually row_matches '^> fix +done .* \+1 -1 '
}
