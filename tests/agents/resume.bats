#!/usr/bin/env bats

load agents
load ../lib/screen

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
