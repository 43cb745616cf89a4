#!/usr/bin/env bats

load agents
load ../lib/screen

teardown() {
	session stop s &>/dev/null || true
	scratch_cleanup
}

# resumes_its_own AGENT...: beside a newer conversation of another session, and after a commit.
resumes_its_own() {
	session run -n a -- "$@" 'run <<echo a >>notes>>'
	session run -n b --commit -- "$@" 'run <<touch b>>'
	session resume --commit a -- '- run <<echo c >>notes>>'
	remembers 'echo a >>notes' 'echo c >>notes'
	session resume b -- 'run <<cp notes b>>'
	remembers 'touch b' 'cp notes b'
	same "$(session exec b cat b)" $'one\na\nc'
}

@test "Claude Code resumes its own conversation" {
	start_provider
	resumes_its_own "${CLAUDE[@]}"
}

@test "Codex resumes its own conversation" {
	use_codex
	resumes_its_own codex exec --sandbox danger-full-access
}

@test "Gemini CLI resumes its own conversation" {
	use_gemini
	resumes_its_own "${GEMINI[@]}"
}

# resumes_on_screen COMMAND: with a new prompt, after a stop.
resumes_on_screen() {
	screen_start "session run -n s --keep $1 'run <<echo a >>notes>>'
		session resume --keep -- 'run <<echo b >>notes>>'"
	screen_shows MOCK_DONE
	session stop s
	eventually grep -q 'echo b' "$REQUESTS"
	eventually remembers 'echo a >>notes' 'echo b >>notes'
	session stop s
	screen_shows 'ended: '
	screen | grep . | tail -2 | grep "'session resume s'"
}

@test "Claude Code's screen resumes with a new prompt" {
	start_provider
	unset ANTHROPIC_API_KEY
	export ANTHROPIC_AUTH_TOKEN=made-up
	mkdir ~/.claude
	echo '{"skipDangerousModePermissionPrompt": true}' >~/.claude/settings.json
	jq -n --arg p "$PROJECT" '{hasCompletedOnboarding: true,
		projects: {($p): {hasTrustDialogAccepted: true}}}' >~/.claude.json
	resumes_on_screen 'claude --dangerously-skip-permissions'
}

@test "Codex's screen resumes with a new prompt" {
	use_codex
	resumes_on_screen 'codex -a never --sandbox danger-full-access'
}

@test "Gemini's screen comes back with its conversation, and a prompt does without the screen" {
	use_gemini
	screen_start "session run -n s --keep gemini --skip-trust --yolo -m gemini-2.5-flash -i 'run <<touch a>>'
		clear; touch ~/cleared; session resume --keep"
	screen_shows MOCK_DONE
	session stop s
	eventually test -e ~/cleared
	screen_shows 'Type your message'
	screen_shows 'run <<touch a>>'
	session stop s
	run -0 session resume s -- 'run <<touch b>>'
	says 'answers and exits'
	remembers 'touch a' 'touch b'
}
